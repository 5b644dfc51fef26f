"""Cuts the table that is read out of each block by its rows' labels, and says what was left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ingest import blocks, limits
from ingest.blocks import Cells, Field, Notice, Reject
from ingest.layout import labels
from ingest.layout.boundaries import LOOK_ROWS
from ingest.layout.grid import Grid, GridSource
from ingest.layout.labelling import LabelledTable, Window, ends_outsized, other_headers, titled_repeats
from ingest.layout.labels import Label
from ingest.layout.layout import Layout
from ingest.layout.notes import count_before_notes, doubtful_notes
from ingest.layout.totals import labelled_rows
from ingest.options import Options
from ingest.outline import parse_rows
from ingest.problems import Problem

_ROWS_ALIKE = 3

TOO_FEW_CELLS = Problem(
    "too-few-cells",
    "This row has fewer cells than the table has columns, so its values may be in the wrong ones.",
    "Add the missing cells. If only the last cells are missing, set “Short rows” to fill them up.",
    setting="short_rows",
)
CUT_OFF = Problem(
    "cut-off-row",
    "The last row is short and has no line end, so the file may have been cut off.",
    "Download the file again, or complete the row.",
)
SECOND_TABLE = Problem(
    "second-table",
    "This row is under a different header, but its values look like the table's, so it is unclear whether it "
    "belongs to the table.",
    "Enter the table's cells under “Range”.",
    setting="range",
)
_COLUMNS_OUTSIDE = Problem("columns-outside", "Cells beside the table's range were not read.", setting="range")
_GROUP_LABELS = Problem("group-labels", "Where a subtotal is above its rows, its label was copied into each of them.")
_STRAY_MARK = Problem("stray-marks-skipped", "Stray punctuation beside the table was left out.", setting="keep")
_MOST_ROWS_ABOVE_SAMPLE = 1000


class NeedsSurvey(Exception):
    """A block has rows that only the whole file can label, such as a possible total or another table."""


@dataclass(frozen=True, kw_only=True)
class ChosenTable:
    """The table that is read, with the settings that say which of its rows to keep."""

    found: LabelledTable
    options: Options
    notices: tuple[Notice, ...] = ()
    """What is to be said of the table as a whole. They go with the first block."""
    lookalikes: tuple[range, ...] = ()
    """The rows of later tables that may be more of this one. They are bad rows, so that somebody decides."""

    @property
    def layout(self) -> Layout:
        """Return the table's header and columns."""
        return self.found.layout

    def in_force(self, options: Options) -> Options:
        """Return the settings with what was detected filled in."""
        return options.with_defaults(header=bool(self.layout.header_rows), skip_rows=self.layout.start)

    def sample(self, source: GridSource, count: int, *, is_whole: bool) -> Cells:
        """Return the table's rows among the first `count` below its header."""
        layout = self.layout
        start = layout.start if layout.start > _MOST_ROWS_ABOVE_SAMPLE else 0
        stop = layout.top + min(count, blocks.BLOCK_CELLS // max(layout.width, 1))
        grid = source.grid(start, stop, layout.width)
        grid = grid if is_whole else replace(grid, unfinished=False)
        return self.cells(grid, start, numbered_from=0)

    def plain_cells(self, grid: Grid, *, first: bool, following: Callable[[], Grid] | None) -> Cells:
        """Return the rows of one block of a long file that has not been surveyed, or raise NeedsSurvey.

        `following` gives the first rows of the next block. The last block has none, and holds any notes.
        """
        layout = self.layout
        window = Window(grid.slice(layout.top if first else 0, grid.height), layout)
        if self._stands_out(window, following):
            raise NeedsSurvey
        start = 0 if first else layout.top + 1  # Any place below the header and its line will do.
        notes = {}
        if not following and (rows := window.last_rows()):
            count = count_before_notes(window.grid, rows, layout)
            if "total" not in self.options.keep and ends_outsized(window.grid, rows[:count], layout):
                raise NeedsSurvey
            if "notes" not in self.options.keep and doubtful_notes(window.grid, rows, count, layout):
                raise NeedsSurvey
            notes = {index + (layout.top if first else start): labels.NOTE for index in rows[count:]}
        table = replace(self, found=replace(self.found, labels=self.found.labels | notes))
        return table.cells(
            grid if not following else replace(grid, unfinished=False), start, window=None if first else window
        )

    def _stands_out(self, window: Window, following: Callable[[], Grid] | None) -> bool:
        """Tell whether a block has a possible total, a balance, a title or another table's header."""
        grid, keep = window.grid, self.options.keep
        totals, balances = labelled_rows(grid, self.layout, quickly=True)
        if (totals and "total" not in keep) or (balances and "notes" not in keep):
            return True
        headings = window.headings()
        breaks = pl.concat([window.empty, headings])
        if following and (breaks >= grid.height - LOOK_ROWS).any():
            window = Window(grid.followed_by(following().slice(0, 2 * LOOK_ROWS)), self.layout)
            breaks = pl.concat([window.empty, headings := window.headings()])
        if len(headings) and titled_repeats(window, headings):
            return True
        return "notes" not in keep and next(other_headers(window.grid, breaks, self.layout), None) is not None

    def cells(self, grid: Grid, start: int, *, numbered_from: int | None = None, window: Window | None = None) -> Cells:
        """Return the table's rows in a block whose first row has the index `start` in the file.

        The rows are numbered within the block, unless `numbered_from` gives another index to count from.
        """
        shift = 0 if numbered_from is None else start - numbered_from
        window = window or Window(grid.within(self.layout.bounds), self.layout)
        left_out = self.left_out(window, start)
        top = min(grid.height, max(0, self.layout.top - start))
        dropped = pl.concat([pl.Series(dtype=pl.UInt32), *left_out.values()])
        faults = self._faults(window, start, top, dropped)
        if faults and labels.OUTSIDE in left_out:
            left_out[labels.OUTSIDE] = _without(left_out[labels.OUTSIDE], _indexes(list(faults)))
        frame, notices = self._with_group_labels(grid.frame, start)
        frame, strays = self._without_stray_marks(frame, start)
        frame, numbers = _rest(frame, top, dropped.append(_indexes(list(faults))))
        notices = [
            *_notices(window.grid, left_out),
            *notices,
            *strays,
            *self._short_rows(grid, numbers),
            *self._cells_outside(frame),
        ]
        header = range(max(self.layout.start, start), min(self.layout.top, start + grid.height))
        return Cells(
            columns=self._columns(frame),
            height=frame.height,
            span=grid.height + shift,
            rows=numbers + shift if numbers is not None and shift else numbers,
            rejects=tuple(
                Reject(index + shift + 1, replace(problem, row=index + shift + 1), grid.written(index))
                for index, problem in sorted(faults.items())
            ),
            skipped=max(0, grid.height + shift - frame.height - len(faults) - len(header)),
            notices=(*(self.notices if start == shift else ()), *(_shifted(each, shift) for each in notices)),
        )

    def _with_group_labels(self, frame: pl.DataFrame, start: int) -> tuple[pl.DataFrame, list[Notice]]:
        """Return a block in which the rows have the labels of the subtotals above them that are left out."""
        if not self.found.group_labels:
            return frame, []
        left_out = {total.row - 1 for total in self.found.totals if total.is_left_out}
        cells: dict[int, dict[int, str]] = {}
        for total, rows, position, text in self.found.group_labels:
            inside = range(max(0, rows.start - start), min(frame.height, rows.stop - start))
            if inside and total in left_out:
                cells.setdefault(position, {}).update(dict.fromkeys(inside, text))
        notices = []
        for position, texts in cells.items():
            frame = frame.with_columns(frame.to_series(position).clone().scatter(list(texts), list(texts.values())))
            problem = replace(_GROUP_LABELS, row=min(texts) + 1, column=self.layout.field(position).header)
            notices.append(Notice(problem, len(texts)))
        return frame, notices

    def _without_stray_marks(self, frame: pl.DataFrame, start: int) -> tuple[pl.DataFrame, list[Notice]]:
        """Return a block without the stray marks in its margins, and a notice of each."""
        notices = []
        for row, position in self.layout.stray_marks:
            if 0 <= row - start < frame.height and position < frame.width:
                column = frame.to_series(position)
                problem = replace(_STRAY_MARK, row=row - start + 1, value=column[row - start])
                notices.append(Notice(problem, 1, "margins"))
                frame = frame.with_columns(column.clone().scatter(row - start, None))
        return frame, notices

    def left_out(self, window: Window, start: int) -> dict[Label, pl.Series]:
        """Return the rows below the header that are left out, by their label, as indexes into the window."""
        height = window.grid.height
        top, end = max(0, self.layout.top - start), min(height, max(0, self.found.end - start))
        by_label: dict[Label, list[int]] = {labels.BLANK: [], labels.REPEATED_HEADER: list(window.repeats)}
        for index, label in self.found.labels.items():
            if 0 <= index - start < height:
                by_label.setdefault(label, []).append(index - start)
        found = {label: _indexes(rows) for label, rows in by_label.items()}
        found[labels.BLANK] = found[labels.BLANK].append(window.empty)
        found = {
            label: rows.filter((rows >= top) & (rows < end)).sort()
            for label, rows in found.items()
            if len(rows) and label.keep not in self.options.keep
        }
        if end < height:
            found[labels.OUTSIDE] = pl.int_range(end, height, dtype=pl.UInt32, eager=True)
        if self._kept or self._unwanted:
            kept, unwanted = (_within(each, start, top, height) for each in (self._kept, self._unwanted))
            found = {label: _without(rows, pl.concat([kept, unwanted])) for label, rows in found.items()}
            found[labels.LEFT_OUT] = unwanted
        return {label: rows for label, rows in found.items() if len(rows)}

    @cached_property
    def _kept(self) -> list[range]:
        return [rows for text in self.options.keep_rows if (rows := parse_rows(text))]

    @cached_property
    def _unwanted(self) -> list[range]:
        return [rows for text in self.options.leave_out_rows if (rows := parse_rows(text))]

    def _faults(self, window: Window, start: int, top: int, dropped: pl.Series) -> dict[int, Problem]:
        """Return the rows that are bad whatever their values are."""
        grid, faults = window.grid, {}
        if grid.lengths is not None:
            is_short = grid.lengths < self.layout.columns.stop
            if self.options.short_rows == "bad":
                faults = dict.fromkeys(_without(is_short.arg_true(), window.empty), TOO_FEW_CELLS)
            # Where the rows above it end at the same cell, a short last row is no sign of a download that was cut off.
            is_as_usual = grid.height > _ROWS_ALIKE and grid.lengths.tail(_ROWS_ALIKE).n_unique() == 1
            if (
                grid.unfinished
                and grid.height
                and is_short[-1]
                and not is_as_usual
                and grid.height - 1 not in window.empty
            ):
                faults[grid.height - 1] = CUT_OFF
        faults |= grid.faults
        if faults:
            faults = {index: faults[index] for index in _without(_indexes(list(faults)), dropped) if index >= top}
        if self.lookalikes:
            chosen = _within([*self._kept, *self._unwanted], start, top, grid.height)
            doubted = _without(_within(self.lookalikes, start, top, grid.height), chosen.append(window.empty))
            faults |= dict.fromkeys(doubted, SECOND_TABLE)
        return faults

    def _columns(self, frame: pl.DataFrame) -> dict[Field, pl.Series]:
        """Return the table's columns, and any margin that has data after all."""
        found, layout = frame.get_columns(), self.layout
        if len(found) < layout.columns.stop:
            found += [pl.repeat(None, frame.height, dtype=pl.String, eager=True)] * (layout.columns.stop - len(found))
        # Margins with data come in the order of their first value, which does not depend on where blocks are cut.
        late = sorted(
            (starts[0], position)
            for position, column in enumerate(found)
            if position not in layout.columns
            and (layout.bounds is None or position in layout.bounds)
            and column.null_count() < frame.height
            and len(starts := (column.str.strip_chars() != "").arg_true())
        )
        limits.COLUMNS.enforce(len(layout.columns) + len(late))
        positions = [*layout.columns, *(position for _, position in late)]
        return {layout.field(position): found[position] for position in positions}

    def _cells_outside(self, frame: pl.DataFrame) -> list[Notice]:
        """Return the notice that the table's rows have cells beside its range, if they have."""
        if (bounds := self.layout.bounds) is None:
            return []
        count = sum(column.count() for position, column in enumerate(frame.get_columns()) if position not in bounds)
        return [Notice(_COLUMNS_OUTSIDE, count)] if count else []

    def _short_rows(self, grid: Grid, numbers: pl.Series | None) -> list[Notice]:
        """Return the notice that rows were filled up, if any were."""
        if grid.lengths is None:
            return []
        lengths = grid.lengths if numbers is None else grid.lengths.gather(numbers - 1)
        short = (lengths < self.layout.columns.stop).arg_true()
        if short.is_empty():
            return []
        row = short[0] + 1 if numbers is None else numbers[short[0]]
        message = "Rows with fewer cells than the table has columns were filled up with empty cells."
        return [Notice(Problem("short-rows", message, row=row), len(short))]


def _indexes(rows: list[int]) -> pl.Series:
    return pl.Series(rows, dtype=pl.UInt32)


def _without(rows: pl.Series, others: pl.Series) -> pl.Series:
    return rows.filter(~rows.is_in(others.implode()))


def _within(ranges: list[range] | tuple[range, ...], start: int, top: int, height: int) -> pl.Series:
    """Return those of the file's rows that lie in a block from `top` on, as indexes into the block."""
    spans = ((max(top, rows.start - start), min(height, rows.stop - start)) for rows in ranges)
    parts = [pl.int_range(first, stop, dtype=pl.UInt32, eager=True) for first, stop in spans if first < stop]
    return pl.concat([_indexes([]), *parts]).unique().sort()


def _rest(frame: pl.DataFrame, top: int, dropped: pl.Series) -> tuple[pl.DataFrame, pl.Series | None]:
    """Return the rows from `top` on that are not dropped, with their numbers unless they are all of the frame."""
    if not top and dropped.is_empty():
        return frame, None
    numbers = pl.int_range(top + 1, frame.height + 1, eager=True)
    if dropped.is_empty():
        return frame.slice(top), numbers
    kept = pl.repeat(True, len(numbers), eager=True).scatter(dropped.sort() - top, False)
    return frame.slice(top).filter(kept), numbers.filter(kept)


def _notices(grid: Grid, left_out: dict[Label, pl.Series]) -> Iterator[Notice]:
    """Yield a notice for each label that leaves rows out, with the first of them."""
    for label, rows in left_out.items():
        rows = _without(rows, grid.empty_rows()) if label == labels.OUTSIDE else rows
        if len(rows):
            value = " ".join(filter(None, grid.cells(rows[0]))) if label.keep and label != labels.BLANK else None
            yield Notice(replace(label.notice, row=rows[0] + 1, value=value), len(rows), label.keep)


def _shifted(notice: Notice, shift: int) -> Notice:
    row = notice.problem.row
    return notice if row is None else replace(notice, problem=replace(notice.problem, row=row + shift))
