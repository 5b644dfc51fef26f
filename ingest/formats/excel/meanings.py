"""Gives a table's cells the meaning that only their whole column shows: that of their formats, and of damaged dates.

This comes after the table is found, so that titles and headers are left alone and totals are checked on bare numbers.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from ingest.blocks import Cells, Field, Notice
from ingest.formats.excel import amounts, dates
from ingest.formats.excel.sheet import Sheet
from ingest.formats.serial_dates import SERIALS_OFFERED, SERIALS_READ, could_be_serials, is_chosen, serials_as_dates
from ingest.options import Options
from ingest.problems import Problem

_HIDDEN_COLUMN = Problem(
    "hidden-columns", "This column is hidden, and is read too.", "Leave it out if it is not wanted."
)
_MIXED_CURRENCIES = Problem(
    "mixed-currencies",
    "The cells are formatted in different currencies, so each amount is read together with its currency.",
    "Give the currency a column of its own.",
)
_PER_CENT = Problem("per-cent-cells", "Percentages are read as fractions, so 12.5% becomes 0.125.")
_MAY_BE_SWAPPED = Problem(
    "open-question",
    "Excel converted only the dates up to the 12th of a month, so it may have swapped their day and month.",
    setting="swapped_dates",
)
_SWAPPED_BACK = Problem(
    "dates-swapped", "The day and month of the date cells are swapped back.", setting="swapped_dates"
)


@dataclass
class ColumnMeaning:
    """The cells of one column that mean more than they store, and what to tell the person about them."""

    source: Field
    top: int
    """The sheet's row, from 0, at which `cells` and `rewritten` begin."""
    cells: pl.Series
    rewritten: pl.Series | None = None
    """The text to read in place of each cell, with null for one that stays as it is."""
    has_decimal_point: bool = False
    notices: list[Notice] = field(default_factory=list)

    def read_labels(self, sheet: Sheet, position: int, options: Options) -> None:
        """Write each number with the label that its format shows, where the label is part of its meaning."""
        labelled = sheet.labelled.filter(pl.col("column") == position).with_columns(pl.col("row") - self.top)
        labelled = labelled.filter(pl.col("row").is_between(0, len(self.cells), closed="left"))
        labelled = labelled.filter(self.cells.gather(labelled["row"]).cast(pl.Float64, strict=False).is_not_null())
        rows = {sheet.labels[index]: some["row"] for (index,), some in labelled.group_by("label", maintain_order=True)}
        for label in amounts.labels_to_write(list(rows), as_text=bool(options.all_strings)):
            texts = amounts.with_label(self.cells.gather(rows[label]), label)
            self._rewrite(self.cells.clear(len(self.cells)).scatter(rows[label], texts))
            self.has_decimal_point |= label.places > 0
        currencies = [label for label in rows if label.kind == "currency"]
        if others := [rows[label] for label in currencies if label.text != currencies[0].text]:
            self._note(_MIXED_CURRENCIES, pl.concat(others))
        if fractions := [rows[label] for label in rows if label.kind == "fraction"]:
            self._note(_PER_CENT, pl.concat(fractions))

    def read_serials(self, sheet: Sheet, position: int, options: Options) -> None:
        """Read serial numbers as dates where the person or the other cells say so, and else offer to."""
        found = None
        if is_chosen(self.source, options):
            found = serials_as_dates(self.cells, sheet.epoch)
        elif options.stored_values or options.all_strings or position not in sheet.with_numbers:
            return
        elif position in sheet.with_dates:
            found = dates.serials_among_dates(self.cells, sheet.epoch)
        elif self.rewritten is None and could_be_serials(self.cells, self.source.header, sheet.epoch):
            self.notices.append(Notice(replace(SERIALS_OFFERED, column=self.source.label)))
        if found is not None and found.count():
            self._rewrite(found)
            self._note(SERIALS_READ, found.is_not_null().arg_true())

    def read_swapped_dates(self, answer: str | None) -> None:
        """Ask whether dates that Excel half converted have their day and month swapped, or follow the answer."""
        cells = self.cells if self.rewritten is None else self.rewritten.fill_null(self.cells)
        if answer == "keep" or (place := dates.first_swappable(cells)) is None:
            return
        swapped = dates.swapped(cells)
        if answer == "swap":
            self._rewrite(swapped)
            self._note(_SWAPPED_BACK, swapped.is_not_null().arg_true())
        else:
            answers = (("swap", dates.in_words(swapped[place])), ("keep", dates.in_words(cells[place])))
            problem = replace(_MAY_BE_SWAPPED, column=self.source.label, value=cells[place])
            self.notices.append(Notice(problem, key=self.source.key, answers=answers))

    def _rewrite(self, texts: pl.Series) -> None:
        """Read these texts in place of the cells. Null leaves a cell as it is."""
        self.rewritten = texts if self.rewritten is None else texts.fill_null(self.rewritten)

    def _note(self, problem: Problem, places: pl.Series) -> None:
        """Add a notice about the cells at these places."""
        row = self.top + places.sort()[0] + 1
        self.notices.append(Notice(replace(problem, column=self.source.label, row=row), len(places)))


@dataclass(frozen=True)
class Meanings:
    """The meaning of each column of a table in a sheet, by the column's key."""

    columns: Mapping[str, ColumnMeaning]

    @classmethod
    def of(cls, sheet: Sheet, fields: Mapping[int, Field], rows: range, options: Options) -> Self:
        """Look at the columns at these positions, in the `rows` below the table's header."""
        columns, labelled = {}, set(sheet.labelled["column"].unique())
        for position, each in fields.items():
            if position >= len(sheet.columns):
                continue
            column = ColumnMeaning(each, rows.start, sheet.columns[position][rows.start : rows.stop])
            if any(position in hidden for hidden in sheet.hidden_columns):
                column.notices.append(Notice(replace(_HIDDEN_COLUMN, column=each.label)))
            if position in labelled:
                column.read_labels(sheet, position, options)
            column.read_serials(sheet, position, options)
            if position in sheet.with_dates:
                column.read_swapped_dates(options.swapped_dates)
            columns[each.key] = column
        return cls(columns)

    def applied_to(self, cells: Cells, start: int) -> Cells:
        """Return a block with its cells rewritten. It begins at the sheet's row `start`; the first gets the notices."""
        columns, numbers, notices = dict(cells.columns), set(cells.numbers), list(cells.notices)
        for each, values in cells.columns.items():
            if (column := self.columns.get(each.key)) is None:
                continue
            if column.rewritten is not None:
                places = cells.row_numbers() + (start - 1 - column.top)
                places = places.set(~places.is_between(0, len(column.rewritten), closed="left"), None)
                columns[each] = column.rewritten.gather(places).fill_null(values)
            if column.has_decimal_point:
                numbers.add(each.key)
            notices += () if start else column.notices
        return replace(cells, columns=columns, numbers=frozenset(numbers), notices=tuple(notices))
