"""Turn rows that each hold a name and a value into one row for each record.

Field  Value        Name  Age
Name   Ada     →    Ada   36
Age    36           Bo    41
Name   Bo
Age    41
"""

from dataclasses import dataclass, replace
from typing import Annotated

import polars as pl

from ingest import blocks, limits
from ingest.blocks import Cells, Field, fields_for
from ingest.problems import Problem
from ingest.steps.cells import columns_for, empty_as_null, or_false, parents_of, text_column, with_columns
from ingest.steps.fields import about
from ingest.steps.step import IncomingRows, Step, in_sentence


@dataclass(frozen=True)
class _Records:
    """What the step learned from the whole file."""

    names: Field
    values: Field
    others: list[Field]
    columns: dict[str, Field]
    """The new column for each name, in the order first seen."""

    @property
    def begin_with_first_name(self) -> bool:
        """Whether only the first name tells where a record begins, since the file has no other column."""
        return all(each.made_from == () for each in self.others)


class RowsIntoColumns(Step, frozen=True, tag="rows_into_columns"):
    """The step that makes a column for each name.

    A record is a run of rows that agree in all the other columns. If the table has no other columns, a record begins
    wherever the file's first name comes again.
    """

    names_from: Annotated[str, about("Column of names", "Each of its values becomes a header.", "columns")]
    values_from: Annotated[str, about("Column of values", "Its values go under those headers.", "columns")]

    title = "Name and value rows into columns"
    in_order = True

    def __post_init__(self) -> None:
        if self.names_from.casefold() == self.values_from.casefold():
            raise ValueError("The names and the values must be in different columns")

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        names, values = in_sentence(self.names_from), in_sentence(self.values_from)
        return f"Make a column for each name in {names}, with the values in {values}."

    def start(self, rows: IncomingRows) -> _Records:
        """Read every row once to learn the names."""
        names, values = rows.fields([self.names_from, self.values_from])
        seen: dict[str, None] = {}
        others: dict[str, Field] = {}
        for cells in rows.blocks():
            others |= {each.key: each for each in cells.columns if each.key not in (names.key, values.key)}
            seen |= dict.fromkeys(_names(cells, names, values).drop_nulls().unique(maintain_order=True))
            limits.COLUMNS.enforce(len(others) + len(seen))
        fields = (replace(each, made_from=values.parents) for each in fields_for([*others, *seen])[len(others) :])
        return _Records(names, values, list(others.values()), dict(zip(seen, fields, strict=True)))

    def headers_from(self, carry: _Records) -> tuple[str, ...]:
        """Return the column of names and its parents."""
        return parents_of([carry.names])

    def group_starts(self, cells: Cells, carry: _Records) -> pl.Series:
        """Tell for each row whether a record begins with it."""
        starts = pl.int_range(cells.height, eager=True) == 0
        if carry.begin_with_first_name:  # A reject may have had that name.
            return starts | _has_first_name(cells, carry) | or_false(cells.after_reject, cells.height)
        for other in columns_for(cells, carry.others):
            starts |= other.values.ne_missing(other.values.shift())
        return starts

    def most_rows(self, carry: _Records) -> int:
        """Return how many rows a block may have if every one of them is a record by itself."""
        return max(blocks.BLOCK_CELLS // max(len(carry.others) + len(carry.columns), 1), 1)

    def apply(self, cells: Cells, carry: _Records) -> tuple[Cells, _Records]:
        """Return a row for each record, which counts as made from the record's first row."""
        starts = self.group_starts(cells, carry)
        entries = pl.DataFrame({"record": starts.cum_sum() - 1, "name": _names(cells, carry.names, carry.values)})
        entries = entries.with_row_index("position").drop_nulls("name")
        if len(twice := entries.filter(pl.struct("record", "name").is_duplicated())):
            fix = "Every record has to begin with the same name, or have a column that tells it from the next."
            message, name = "One record has the same name twice.", twice["name"][0]
            raise self.refusal(Problem("step-name-repeated", message, fix, column=carry.names.key, value=name))
        firsts = starts.arg_true().gather(entries["record"].unique(maintain_order=True))
        records = _take_records(cells, carry, starts, firsts)
        is_beside_reject = or_false(records.before_reject, records.height)
        entries = entries.with_columns(pl.col("record").rank("dense") - 1)
        by_name = entries.partition_by("name", as_dict=True)
        source = text_column(cells, carry.values)
        in_file = source.rows_in_file(cells.row_numbers())
        columns = columns_for(records, carry.others)
        for name, field in carry.columns.items():
            own = by_name.get((name,), entries.clear())
            positions = own["position"].clear(records.height).scatter(own["record"], own["position"])
            records = records.with_unknown(field.key, is_beside_reject & positions.is_null())
            rows_down = in_file.gather(positions) - records.row_numbers()
            columns.append(replace(source.gather(positions), field=field, rows_down=rows_down))
        return with_columns(records, columns), carry


def _take_records(cells: Cells, carry: _Records, starts: pl.Series, firsts: pl.Series) -> Cells:
    """Return each record's first row, with the marks of all its rows. `before_reject` says that it may lack a row."""
    if cells.after_reject is None and not cells.unknown:
        return cells.take(firsts)

    def in_any_row(marks: pl.Series) -> pl.Series:
        rows = pl.DataFrame({"record": starts.cum_sum(), "mark": marks})
        return rows.select(pl.col("mark").any().over("record")).to_series()

    after_reject = or_false(cells.after_reject, cells.height)
    if carry.begin_with_first_name:
        after_reject &= ~_has_first_name(cells, carry)
    may_lack_row = in_any_row(after_reject | or_false(cells.before_reject, cells.height))
    unknown = {key: in_any_row(marks) for key, marks in cells.unknown.items()}
    if (unknown_names := cells.unknown_in(carry.names)) is not None:  # A value may be under the wrong header.
        unknown[carry.values.key] = in_any_row(unknown_names) | unknown.get(carry.values.key, False)
    return replace(cells, unknown=unknown, before_reject=may_lack_row).take(firsts)


def _has_first_name(cells: Cells, carry: _Records) -> pl.Series:
    return _names(cells, carry.names, carry.values).eq_missing(next(iter(carry.columns), ""))


def _names(cells: Cells, names: Field, values: Field) -> pl.Series:
    """Return each row's name. It is empty text for a value without a name, and null for a row that has neither."""
    name = empty_as_null(text_column(cells, names).values.str.strip_chars())
    has_value = text_column(cells, values).values.is_not_null()
    return name.set(name.is_null() & has_value, "")
