"""Walks down one table, finds where it ends, and labels each row that is not data."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

import polars as pl

from ingest.layout import labels
from ingest.layout.boundaries import LOOK_ROWS, likely_headers, starts_a_table
from ingest.layout.formulas import formulas_by_row, makes_a_total
from ingest.layout.grid import Grid, GridSource
from ingest.layout.groups import DataRows, Group, Verdict, find_groups, lookalikes
from ingest.layout.kinds import is_rule, is_typed
from ingest.layout.labels import Label
from ingest.layout.landmarks import landmarks, may_sum_rows_below
from ingest.layout.layout import Layout, Region
from ingest.layout.notes import TAIL_ROWS, count_before_notes, doubtful_notes
from ingest.layout.proving import Prover
from ingest.layout.rows import filled, lone_text
from ingest.layout.statements import find_lone_subtotals, find_possible_subtotals, find_summed_rows, is_round
from ingest.layout.totals import (
    BALANCE_OR_NAME,
    TotalSign,
    ends_with_largest,
    has_everyday_words,
    is_outsized,
    labelled_rows,
    names_a_total,
    result_rows,
    significant_digits,
    summary_rows,
    unlabelled_rows,
    zero_rows,
)
from ingest.outline import NO_END, CellRange, Total

_MOST_TITLE_ROWS = 30
_MOST_LABELLED = 50_000
"""A table with more rows labelled as totals is a list of totals, and none is left out."""
_MOST_UNLABELLED = 2_000
_NEIGHBOURS = 20
_FIRST_GROUPED_ROWS = 1_000
"""A table is searched to its end for subtotals without a word only if so many of its first rows fall into groups."""
_MOST_GROUPED_ROWS = 1_000_000
_MOST_RETRIED_TOTALS = 100
_MOST_FORMULA_SHARE = 0.75
_DIGITS_WITH_EVERYDAY_WORDS = 5
_SUMS_WITH_EVERYDAY_WORDS = 3
_SUMS_ITS_GROUP = "It is not labelled as a total, but it equals the sum of the rows next to it."


class GroupLabel(NamedTuple):
    """A label that only the subtotal above some rows has. It is read in each of them when the subtotal is left out."""

    total: int
    rows: range
    position: int
    text: str


@dataclass(frozen=True, kw_only=True)
class LabelledTable:
    """A table's layout, its extent and its labels. Rows are indexes into the whole grid."""

    layout: Layout
    end: int = NO_END
    """The row at which the next table's titles start, or the region ends."""
    bottom: int = NO_END
    """The row after its last data or total."""
    rows: int | None = None
    labels: dict[int, Label] = field(default_factory=dict)
    """The rows that are not data, but for empty rows and repeats of the header, which any block can tell."""
    totals: tuple[Total, ...] = ()
    group_labels: tuple[GroupLabel, ...] = ()
    readings: tuple[CellRange, ...] = ()
    """If an empty column may or may not part it from a table beside it, these are the whole and then each side."""


class Window:
    """Some consecutive rows of a table, and what stands out among them."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout = grid, layout
        self.empty = grid.empty_rows()
        repeats = {index for row in layout.header_rows for index in grid.copies_of(row)}
        # A line of the header with a single cell is a repeat only next to another line's repeat.
        if lone := [list(filter(None, row)) for row in layout.header_rows if filled(row) == 1]:
            near = {row for index in repeats for row in (index - 1, index + 1) if 0 <= row < grid.height}
            repeats |= {row for row in near if list(filter(None, grid.row(row))) in lone}
        self.repeats = [] if layout.repeats_are_data else sorted(repeats)

    def without_data(self) -> pl.Series:
        """Return the rows that are empty or repeat the header."""
        return pl.concat([self.empty, pl.Series(self.repeats, dtype=pl.UInt32)])

    def headings(self) -> pl.Series:
        """Return the rows of one text in a table with values, which may head a group or be the next table's title."""
        return self.grid.lone_rows() if any(map(is_typed, self.layout.kinds)) else pl.Series(dtype=pl.UInt32)

    def last_rows(self) -> list[int]:
        """Return the last rows that are neither empty nor repeats of the header."""
        is_filled = pl.repeat(True, self.grid.height, eager=True).scatter(self.without_data(), False)
        return is_filled.arg_true().tail(TAIL_ROWS).to_list()


def other_headers(grid: Grid, breaks: pl.Series, layout: Layout) -> Iterator[int]:
    """Yield the rows at which another table's header starts. Only the rows next to each decide."""
    for index in likely_headers(grid, breaks):
        below = grid.slice(index, index + LOOK_ROWS)
        above = [grid.cells(row) for row in range(max(0, index - 2), index)]
        rows = [below.cells(row) for row in range(below.height)]
        after_gap, has_title = not all(map(any, above)), bool(lone_text(above[-1]))
        is_table = starts_a_table(rows, layout.kinds, after_gap=after_gap, has_title=has_title)
        if is_table and not any(0 in below.copies_of(row) for row in layout.header_rows):
            yield index


def label_table(
    source: GridSource, layout: Layout, region: Region, *, is_whole: bool, declared_totals: int = 0
) -> LabelledTable:
    """Label a table's rows. Unless the source `is_whole`, the rows that it has may not be the table's last."""
    walk = _Walk(source, layout, region)
    walk.find_end()
    walk.take_back_names()
    has_ended = is_whole or walk.is_followed or walk.end == region.bottom
    if has_ended:
        walk.label_notes()
        walk.mark_ends()
    walk.signs |= dict.fromkeys(range(walk.end - declared_totals, walk.end), TotalSign.DECLARED)
    walk.mark_formulas()
    walk.weigh_everyday_words()
    walk.mark_groups(has_ended)
    totals = [total for total in walk.prove_totals() if has_ended or total.is_left_out]
    if has_ended:
        totals = walk.prove_unbroken_runs(walk.prove_hidden_subtotals(walk.settle_open_groups(totals)))
    totals = walk.with_groups(totals)
    walk.label_totals(totals, has_ended)
    totals = walk.without_padding(totals)
    if not has_ended:
        return LabelledTable(layout=layout, end=region.bottom, labels=walk.labels, totals=tuple(totals))
    totals += walk.reopen_doubtful_notes() + walk.ask_about_last_name(totals)
    rows = walk.filled - len(walk.labels)
    return LabelledTable(
        layout=layout,
        end=walk.end if walk.is_followed else region.bottom,
        bottom=max(
            (index + 1 for index in walk.tail if walk.labels.get(index) in (None, labels.TOTAL)), default=layout.top
        ),
        rows=rows,
        labels=walk.labels,
        group_labels=tuple(walk.group_labels(totals)),
        totals=tuple(replace(each, is_grand=each.is_left_out and each.row_count == rows > 0) for each in totals),
    )


class _Walk:
    """What has been learned of one table so far."""

    def __init__(self, source: GridSource, layout: Layout, region: Region) -> None:
        self._source, self._layout, self._region = source, layout, region
        self.end = layout.top
        self.is_followed = False
        """Another table starts at `end`."""
        self.filled = 0
        """The number of rows that are neither empty nor repeats of the header."""
        self.tail: list[int] = []
        """The last of those rows."""
        self.labels: dict[int, Label] = {layout.top: labels.BLANK} if layout.ruled else {}
        self.signs: dict[int, TotalSign] = {}
        self._labelled = 0
        self._doubtful_notes: list[int] = []
        self._everyday: dict[int, list[str]] = {}
        """The cells of each row that only words such as `Carried over` or `Daily total` mark as a total."""
        self._names: list[int] = []
        """The rows that are labelled like balances, but are taken for data."""
        self._groups: list[Group] = []
        self._zero_rows: set[int] = set()
        self._above_their_rows: set[int] = set()
        self._summed_columns: dict[int, int] = {}
        """By row, a column in which a row that is labelled as a total has a number that a formula has summed."""

    def _grid(self, start: int, stop: int) -> Grid:
        layout = self._layout
        return self._source.grid(start, min(stop, self._region.bottom), layout.width).within(layout.bounds)

    def _windows(self, stop: int) -> Iterator[tuple[int, Window]]:
        layout = self._layout
        for start, grid in self._source.windows(layout.top, stop, layout.width):
            yield start, Window(grid.within(layout.bounds), layout)

    def find_end(self) -> None:
        """Go down to the next table or the region's end, and note the rows that stand out on the way."""
        for start, window in self._windows(self._region.bottom):
            stop = start + window.grid.height
            if not self._region.is_one_table and (end := self._next_table(start, stop)) is not None:
                self.is_followed, stop = True, end
                window = Window(window.grid.slice(0, max(0, end - start)), self._layout)
            self._note(start, window)
            self.end = stop
            if self.is_followed:
                break
        # The next table's titles may have begun in the window before.
        self.filled -= sum(index >= self.end for index in self.tail)
        self.tail = [index for index in self.tail if index < self.end]

    def _next_table(self, start: int, stop: int) -> int | None:
        """Return the row at which the titles start of a table whose header is between these rows, if there is one."""
        start = max(self._layout.top, start - 2)
        window = Window(self._grid(start, stop + LOOK_ROWS), self._layout)
        totals = pl.Series(list(labelled_rows(window.grid, self._layout)[0]), dtype=pl.UInt32)
        for index in other_headers(window.grid, pl.concat([window.empty, window.headings(), totals]), self._layout):
            above = self._titles_above(start + index)
            if start + index < stop and start + index - len(above) > self._layout.top:
                gaps = [row for row, text in above.items() if not text]
                return min(gaps or above or [start + index])
        return None

    def _titles_above(self, index: int) -> dict[int, str]:
        """Return the text of each row in the run of empty rows and lone texts that ends above this row."""
        start = max(self._layout.top, index - _MOST_TITLE_ROWS)
        grid = self._grid(start, index)
        rows = ((row, grid.cells(row - start)) for row in reversed(range(start, index)))
        run = takewhile(lambda pair: not any(pair[1]) or bool(lone_text(pair[1])), rows)
        return {row: lone_text(cells) for row, cells in run}

    def _note(self, start: int, window: Window) -> None:
        """Take note of a window's balances, titles and possible totals."""
        grid, layout = window.grid, self._layout
        self.filled += grid.height - len(window.without_data())
        self.tail = (self.tail + [start + index for index in window.last_rows()])[-TAIL_ROWS:]
        labelled, balances = labelled_rows(grid, layout)
        self.labels |= {start + index: labels.BALANCE for index in balances}
        headings = window.headings()
        totals = {start + index for index in labelled}
        for index in titled_repeats(window, headings):
            self._label_titles(start + index, totals)
        self._labelled += len(labelled)
        if not layout.amounts or self._labelled > _MOST_LABELLED:
            self.signs.clear()
            return
        worded = {start + index: grid.cells(index) for index, sign in labelled.items() if sign == TotalSign.WORD}
        self._everyday |= {index: cells for index, cells in worded.items() if has_everyday_words(cells, layout)}
        unlabelled = unlabelled_rows(grid, layout)
        self._zero_rows.update(start + index for index in zero_rows(grid, unlabelled, layout))
        breaks = pl.concat([window.without_data(), headings]).sort().head(_MOST_LABELLED).to_list()
        room = max(0, _MOST_UNLABELLED - len(self.signs))
        signs = dict.fromkeys((index - 1 for index in breaks[:room] if index), TotalSign.PLACE)
        summaries = summary_rows(grid, labelled, window.last_rows(), layout)
        summaries += result_rows(grid, layout) if labelled else []
        signs |= dict.fromkeys(summaries[:room], TotalSign.PLACE)
        signs |= dict(islice(unlabelled.items(), room))
        signs |= labelled | dict.fromkeys(breaks, TotalSign.BREAK)
        if len(self.signs) <= _MOST_LABELLED or labelled:
            self.signs |= {start + index: sign for index, sign in signs.items() if index not in grid.faults}

    def take_back_names(self) -> None:
        """Read rows such as `New Balance` as data, unless some other row shows that the table states balances."""
        rows = [index for index, label in self.labels.items() if label == labels.BALANCE]
        if all(any(map(BALANCE_OR_NAME.match, self._grid(index, index + 1).cells(0))) for index in rows):
            self._names = rows
            for index in rows:
                del self.labels[index]

    def ask_about_last_name(self, totals: list[Total]) -> list[Total]:
        """Return a question about such a row if no entry is like it or follows it, as with a closing balance."""
        entries = [index for index in self.tail if index not in self.labels]
        if self._names != entries[-1:] or any(total.row - 1 in self._names for total in totals):
            return []
        question = "It has no date, and may be the closing balance."
        return [Total(row=index + 1, is_left_out=False, may_be_note=True, question=question) for index in self._names]

    def _label_titles(self, repeat: int, totals: set[int]) -> None:
        """Label the titles above a repeat of the header. A lone text that nothing sets apart may be data."""
        above = self._titles_above(repeat)
        if any(text in row for text in above.values() if text for row in self._layout.header_rows):
            return  # It is a line of the header itself.
        gap = min((row for row, text in above.items() if not text), default=repeat)
        follows_total = min(above, default=0) - 1 in totals
        for row, text in above.items():
            if text and (row > gap or follows_total or text in self._layout.titles):
                self.labels[row] = labels.REPEATED_TITLE

    def _tail(self) -> tuple[Grid, list[int]]:
        """Return the grid that starts at the first row of the tail, and the tail's indexes in it."""
        rows = [index - self.tail[0] for index in self.tail if index not in self.labels]
        return self._grid(self.tail[0], self.tail[-1] + 1), rows

    def label_notes(self) -> None:
        """Label the notes below the table."""
        if self.tail:
            grid, rows = self._tail()
            count = count_before_notes(grid, rows, self._layout)
            self.labels |= {self.tail[0] + index: labels.NOTE for index in rows[count:]}
            self._doubtful_notes = [self.tail[0] + index for index in doubtful_notes(grid, rows, count, self._layout)]

    def reopen_doubtful_notes(self) -> list[Total]:
        """Take back the notes that may be data, and return a question about each. Below a total they are notes."""
        above = [index for index in self.tail if self.labels.get(index) != labels.NOTE]
        ends_with_total = any(
            self.labels.get(index) == labels.TOTAL or self.signs.get(index, TotalSign.BREAK) >= TotalSign.WORD
            for index in above[-1:]
        )
        if ends_with_total:
            return []
        for index in self._doubtful_notes:
            del self.labels[index]
        question = "Only its first cell is filled, but it does not look like a typical note."
        return [
            Total(row=index + 1, is_left_out=False, may_be_note=True, question=question)
            for index in self._doubtful_notes
        ]

    def mark_ends(self) -> None:
        """Take the first and the last row for possible totals, whatever they are called, if they are large enough.

        Below other totals, a last row of any size may be their difference, or one of them with what was added to it.
        """
        if not self.tail or not self._layout.amounts or self._labelled > _MOST_LABELLED:
            return
        grid, rows = self._tail()
        if ends_outsized(grid, rows, self._layout) or (rows and self._labelled):
            self.signs.setdefault(self.tail[0] + rows[-1], TotalSign.PLACE)
        if starts_outsized(self._grid(self._layout.top, min(self.end, self._layout.top + _NEIGHBOURS)), self._layout):
            self.signs.setdefault(self._layout.top, TotalSign.PLACE)

    def mark_formulas(self) -> None:
        """Take the rows for totals whose formulas add up other rows of the table."""
        found = formulas_by_row(self._source.sums, self._layout, self.end)
        if len(found) > _MOST_FORMULA_SHARE * self.filled:
            return  # Each row is worked out from earlier ones.
        for index, formulas in found.items():
            cells, first = self._grid(index, index + 1).cells(0), formulas[0]
            if makes_a_total(formulas, cells, self._layout):
                if TotalSign.WORD <= self.signs.get(index, 0) < TotalSign.DECLARED and cells[first.columns.start]:
                    self._summed_columns[index] = first.columns.start
                self.signs[index] = TotalSign.DECLARED
                if first.first_row > index:
                    self._above_their_rows.add(index)

    def weigh_everyday_words(self) -> None:
        """Take all rows such as `Carried over` or `Daily total` for data, unless together they prove to be totals.

        In a ledger they count as labelled totals if each is larger than the entries above it, since a wrong one would
        otherwise double its month unseen.
        """
        rows = {index for index in self._everyday if index < self.end and self.signs.get(index) == TotalSign.WORD}
        if not rows or self._prove_each_other(rows):
            return
        if self._layout.date_columns and self._all_exceed_their_entries(sorted(rows)):
            self.signs |= dict.fromkeys(rows, TotalSign.LABEL)
        else:
            self.signs = {index: sign for index, sign in self.signs.items() if index not in rows}

    def _prove_each_other(self, rows: set[int]) -> bool:
        """Tell whether all these rows sum the rows above them, or half of them do with enough sums or digits.

        A copy of one row says less than a sum, and the first row has nothing above it.
        """
        totals = [total for total in self.prove_totals() if total.row - 1 in rows]
        proofs = [total for total in totals if total.is_left_out and total.last_row < total.row]
        chances = [total for total in totals if total.question and not total.differs]
        sums = sum(total.row_count > 1 for total in proofs)
        numbers = {self._everyday[total.row - 1][position] for total in proofs for position, _ in self._layout.amounts}
        is_long = sum(map(significant_digits, numbers)) >= _DIGITS_WITH_EVERYDAY_WORDS
        count = len(rows - {self._layout.top})
        if sums:
            is_telling = is_long or sums >= _SUMS_WITH_EVERYDAY_WORDS
            return len(proofs) == count or (is_telling and 2 * len(proofs) >= count)
        return is_long and 1 < count <= len(proofs) + len(chances)

    def _all_exceed_their_entries(self, rows: list[int]) -> bool:
        """Tell whether each of these rows is larger than the entries between it and the one before."""
        periods = pairwise([self._layout.top - 1, *rows[:_MOST_RETRIED_TOTALS]])
        grids = (self._grid(max(before + 1, index - _FIRST_GROUPED_ROWS), index + 1) for before, index in periods)
        return all(ends_with_largest(grid, self._layout) for grid in grids)

    def mark_groups(self, has_ended: bool) -> None:
        """Take the rows for totals that the table's falling into groups proves to be."""
        top = self._layout.top
        if not self._layout.amounts or self._labelled > _MOST_LABELLED or self.end <= top:
            return
        others = [index for index, sign in self.signs.items() if not TotalSign.BREAK < sign < TotalSign.WORD]
        for most in (_FIRST_GROUPED_ROWS, _MOST_GROUPED_ROWS):
            stop = min(self.end, top + most)
            rows = DataRows.of(self._data_windows(stop, others), self._layout)
            self._groups = find_groups(rows, self._layout, is_whole=has_ended and stop == self.end)
            if not self._groups or stop == self.end:
                break
        else:  # To leave out only the first subtotals would mislead.
            self._groups = [replace(group, verdict=Verdict.OPEN) for group in self._groups]
        alike = lookalikes(rows, self._groups, self._layout)
        if has_ended and stop == self.end <= top + _FIRST_GROUPED_ROWS:
            self._add_lone_subtotals(rows, is_report=bool(others))
        self._mark_proven_groups()
        self.signs |= dict.fromkeys(alike, TotalSign.LABEL)

    def _add_lone_subtotals(self, rows: DataRows, *, is_report: bool) -> None:
        """Add the subtotals that their own numbers prove, and doubtful ones unless the table has proven groups."""
        known = {group.total: group for group in self._groups}
        has_proven = any(group.verdict is Verdict.PROVEN for group in self._groups)
        for group in find_lone_subtotals(rows, self._layout, is_report=is_report):
            if group.verdict is Verdict.PROVEN or not (has_proven or group.total in known):
                known[group.total] = group
        self._groups = list(known.values())

    def _mark_proven_groups(self) -> None:
        """Declare the subtotal of each proven group, and clear the rows that it sums of weaker signs of a total."""
        proven = [group for group in self._groups if group.verdict is Verdict.PROVEN]
        parts = {index for group in proven for index in group.rows}
        self.signs = {
            index: sign
            for index, sign in self.signs.items()
            if index not in parts or not TotalSign.BREAK < sign < TotalSign.WORD
        }
        self.signs |= {group.total: TotalSign.DECLARED for group in proven}
        self._above_their_rows |= {group.total for group in proven if group.total < group.rows.start}

    def with_groups(self, totals: list[Total]) -> list[Total]:
        """Return the totals, with what the groups and the formulas tell of the rows that the sums have not settled."""
        found = {total.row - 1: total for total in totals}
        for group in self._groups:
            known = found.get(group.total)
            if group.verdict is Verdict.PROVEN and known and known.is_declared:
                key, rows = self._layout.field(group.column).key, group.rows
                found[group.total] = Total(row=known.row, first_row=rows[0] + 1, last_row=rows.stop, adds_up=(key,))
            elif not (known and known.is_left_out):
                found[group.total] = Total(row=group.total + 1, is_left_out=False, question=_SUMS_ITS_GROUP)
        for index, position in self._summed_columns.items():
            if index in found and found[index].is_declared:
                found[index] = replace(found[index], differs=(self._layout.field(position).key,))
        return sorted(found.values(), key=lambda total: total.row)

    def group_labels(self, totals: list[Total]) -> Iterator[GroupLabel]:
        """Yield the labels that would be lost with the subtotals that stand above their rows."""
        layout = self._layout
        above = (total for total in totals if total.adds_up and total.row - 1 in self._above_their_rows)
        spans = {total.row - 1: range(total.first_row - 1, total.last_row) for total in above}
        spans |= {group.total: group.rows for group in self._groups}
        for index, rows in sorted(spans.items()):
            if index < rows.start:
                grid = self._grid(index, rows.stop)
                for position, text in enumerate(grid.cells(0)):
                    is_name = text and position in layout.naming_columns and not names_a_total(text)
                    if is_name and not grid.frame.to_series(position)[1:].count():
                        yield GroupLabel(index, rows, position, text)

    def _data_windows(self, stop: int, others: Iterable[int] = ()) -> Iterator[tuple[int, Grid, pl.Series]]:
        """Yield each window's first row and grid, with the rows in it that hold no data or are among the `others`."""
        for start, window in self._windows(stop):
            rows = [index - start for index in (*self.labels, *others) if 0 <= index - start < window.grid.height]
            yield start, window.grid, window.without_data().append(pl.Series(rows, dtype=pl.UInt32))

    def prove_totals(self) -> list[Total]:
        """Sum the table as far down as any possible total can reach."""
        signs = {index: sign for index, sign in self.signs.items() if index < self.end}
        signs |= {index: TotalSign.BREAK for index in self.labels if signs.get(index) != TotalSign.DECLARED}
        if not any(signs.values()):
            return []
        if not self._layout.amounts:
            return [
                Total(row=index + 1, is_declared=True) for index, sign in signs.items() if sign == TotalSign.DECLARED
            ]
        needs_all = any(may_sum_rows_below(index, sign, self._layout) for index, sign in signs.items())
        stop = self.end if needs_all else 1 + max(index for index, sign in signs.items() if sign)
        marks = list(landmarks(self._data_windows(stop), signs, self._layout))
        return Prover(self._layout, marks, self._above_their_rows, has_groups=bool(self._groups)).totals()

    def _unproven_labelled(self, totals: list[Total]) -> set[int]:
        """Return the rows that are labelled as totals, and that are not left out among these."""
        labelled = {index for index, sign in self.signs.items() if TotalSign.WORD <= sign < TotalSign.DECLARED}
        proven = {total.row - 1 for total in totals if total.is_left_out}
        return {index for index in labelled - proven if index < self.end and index not in self.labels}

    def _prove_with(self, groups: list[Group]) -> list[Total]:
        """Prove the totals again, with these groups in place of the known ones."""
        self._groups = groups
        self._mark_proven_groups()
        return self.prove_totals()

    def settle_open_groups(self, totals: list[Total]) -> list[Total]:
        """Prove the doubtful subtotals that a labelled total passes over: it adds up only if they are left out."""
        groups, signs, above = self._groups, self.signs, set(self._above_their_rows)
        unproven = self._unproven_labelled(totals)
        is_searched = self.end <= self._layout.top + _MOST_GROUPED_ROWS
        if not (unproven and is_searched and any(group.verdict is Verdict.OPEN for group in groups)):
            return totals
        trial = self._prove_with([replace(group, verdict=Verdict.PROVEN) for group in groups])
        proofs = [total for total in trial if total.row - 1 in unproven and total.is_left_out and not total.differs]
        summed = {index for total in proofs for index in range(total.first_row - 1, total.last_row)}
        self._groups, self.signs, self._above_their_rows = groups, signs, above
        if not summed:
            return totals
        return self._prove_with(
            [replace(each, verdict=Verdict.PROVEN) if summed.issuperset(each.rows) else each for each in groups]
        )

    def prove_unbroken_runs(self, totals: list[Total]) -> list[Total]:
        """Prove the labelled totals of a short table that sum only the last few rows above them."""
        unproven = self._unproven_labelled(totals)
        if not (rows := self._rows_to_retry(totals)):
            return totals
        found = find_summed_rows(rows, {index: self._grid(index, index + 1) for index in unproven}, self._layout)
        return self._prove_with(self._groups + found) if found else totals

    def prove_hidden_subtotals(self, totals: list[Total]) -> list[Total]:
        """Prove subtotals that nothing else gives away, where a labelled total adds up only without them.

        A single round one is only asked about, since the total may have missed it by mistake.
        """
        known, signs, above = self._groups, self.signs, set(self._above_their_rows)
        if any(group.verdict is Verdict.OPEN for group in known) or not (rows := self._rows_to_retry(totals)):
            return totals
        for is_above in (False, True):
            self._groups = known + find_possible_subtotals(rows, self._layout, is_above=is_above)
            settled = self.settle_open_groups(totals)
            found = [group for group in self._groups[len(known) :] if group.verdict is Verdict.PROVEN]
            if len(found) == 1 and is_round(self._grid(found[0].total, found[0].total + 1).cells(0), self._layout):
                self.signs, self._above_their_rows = signs, above
                return self._prove_with([*known, replace(found[0], verdict=Verdict.OPEN)])
            self._groups = known + found
            if found:
                return settled
        return totals

    def _rows_to_retry(self, totals: list[Total]) -> DataRows | None:
        """Return the rows that are no totals, if the table is short and a few labelled totals are still unproven."""
        unproven = self._unproven_labelled(totals)
        if not 0 < len(unproven) <= _MOST_RETRIED_TOTALS or self.end > self._layout.top + _FIRST_GROUPED_ROWS:
            return None
        others = {*unproven, *(total.row - 1 for total in totals if total.is_left_out)}
        return DataRows.of(self._data_windows(self.end, others), self._layout)

    def _holds_no_value(self, index: int) -> bool:
        return index in self._zero_rows or self.signs.get(index) == TotalSign.BREAK

    def without_padding(self, totals: list[Total]) -> list[Total]:
        """Label the runs of zeros next to a proven total, and return the totals without counting those rows.

        They are what remains of formulas that were filled down through a report's spare rows.
        """
        padding: set[int] = set()
        for total in (total for total in totals if total.is_left_out and self._zero_rows):
            for rows in (range(total.row, self.end), reversed(range(total.row - 1))):
                padding.update(takewhile(self._holds_no_value, rows))
        spare = sorted((padding & self._zero_rows) - self.labels.keys())
        self.labels |= dict.fromkeys(spare, labels.ZEROS)

        def recounted(total: Total) -> Total:
            among = bisect_left(spare, total.last_row) - bisect_left(spare, total.first_row - 1)
            return replace(total, row_count=max(0, total.row_count - among))

        return [recounted(total) for total in totals if self.labels.get(total.row - 1) != labels.ZEROS]

    def label_totals(self, totals: list[Total], has_ended: bool) -> None:
        """Label the proven totals. At the table's end, a line above a total and any lone text below it go too."""
        self.labels |= {total.row - 1: labels.TOTAL for total in totals if total.is_left_out}
        last = max((index for index in self.tail if self.labels.get(index) == labels.TOTAL), default=None)
        if last is None or not has_ended:
            return
        grid = self._tail()[0]
        rest = {index: grid.cells(index - self.tail[0]) for index in self.tail if index not in self.labels}
        self.labels |= {index: labels.BLANK for index, cells in rest.items() if is_rule(cells)}
        below = {index: cells for index, cells in rest.items() if index > last}
        if all(map(lone_text, below.values())):
            self.labels |= dict.fromkeys(below, labels.NOTE)


def titled_repeats(window: Window, headings: pl.Series) -> list[int]:
    """Return the repeats of the header that may have a title above them."""
    if not window.repeats:
        return []
    near = set(headings)
    return [index for index in window.repeats if index < 3 or not near.isdisjoint(range(index - 3, index))]


def ends_outsized(grid: Grid, rows: list[int], layout: Layout) -> bool:
    """Tell whether the last of these rows may be the total of the others, or is labelled as their summary."""
    if not rows:
        return False
    return is_outsized(grid, rows[-1], rows[-_NEIGHBOURS:-1], layout) or bool(summary_rows(grid, (), rows[-1:], layout))


def starts_outsized(grid: Grid, layout: Layout) -> bool:
    """Tell whether the grid's first row may be the total of those below it."""
    return bool(grid.height) and is_outsized(grid, 0, list(range(1, min(grid.height, _NEIGHBOURS))), layout)
