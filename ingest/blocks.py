"""The data that a format's reader hands to the pipeline: a file as blocks of cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

import polars as pl

from ingest import limits
from ingest.options import Options
from ingest.outline import FileView, Outline, Section
from ingest.problems import Problem
from ingest.types import ColumnType

BLOCK_BYTES = 10 * 1024 * 1024
BLOCK_ROWS = 250_000
"""A block ends here even if it has few bytes, since a blank line or a bad row takes far more memory than its text."""
BLOCK_CELLS = 4_000_000
"""A block ends here too, since an empty cell takes memory although it takes no room in the file."""
SAMPLE_BYTES = 1024 * 1024
"""The sample ends here even if it has fewer rows than were asked for, so that a reparse is always quick."""
HEADER_OF = "the header of: "
"""In `Field.made_from`, this goes before the key of a column whose header a step has turned into a value."""


@dataclass(frozen=True)
class Field:
    """A column as the file has it. `type` and `nullable` are set only where the file declares them."""

    key: str
    header: str
    type: ColumnType | None = None
    nullable: bool | None = None
    made_from: tuple[str, ...] | None = field(default=None, compare=False)
    """If a step made or changed the column, the keys of the columns that its values come from, however indirectly."""

    @property
    def label(self) -> str:
        """What messages call the column: its header, or a key such as `(blank, column 2)` if it has none."""
        return self.header or self.key

    @property
    def parents(self) -> tuple[str, ...]:
        """The keys of the columns that a column made from this one would come from."""
        return tuple(dict.fromkeys((*(self.made_from or ()), self.key)))


def fields_for(headers: Iterable[str]) -> list[Field]:
    """Return a field for each header. A repeated header gets a key such as `Amount (2)`."""
    found: dict[str, Field] = {}
    copies: dict[str, int] = {}
    for header in headers:
        key = stem = header or "(blank)"
        while key in found:
            copies[stem] = copies.get(stem, 1) + 1
            key = f"{stem} ({copies[stem]})"
        found[key] = Field(key, header)
        limits.COLUMNS.enforce(len(found))
    return list(found.values())


@dataclass(frozen=True, slots=True)
class Reject:
    """A row that could not be split into the file's columns."""

    row: int
    problem: Problem
    text: str
    """The row as the file has it."""


UNKNOWN_CELL = Problem(
    "depends-on-unreadable-row",
    "A step cannot tell this value, since it may be in a row nearby that could not be read.",
    "Mend that row in the file, or type the value.",
)


@dataclass(frozen=True)
class Notice:
    """Something that the reader did, such as skipping a title, to `count` rows or cells from `problem.row` on.

    Notices that share a code and a column are added up across blocks, so the message holds no count.
    """

    problem: Problem
    count: int = 1
    keep: str = ""
    """The value of the `keep` setting that would keep these rows."""
    needs_attention: bool = False
    answers: tuple[tuple[str, str], ...] = ()
    """If there are any, the reader asks a question. Each is a value for `problem.setting`, and what that would mean."""
    key: str = ""
    """The key of the column that a question is about."""


@dataclass(frozen=True)
class Origin:
    """Where a block's rows come from. Each row has its own number and place besides."""

    file: str = ""
    sheet: str = ""
    index: int = 0
    """Which of the files and sheets that are read as one this is. Row numbers begin again with each."""
    is_shown: bool = False
    """Whether messages name the file, which they do not if it is the only one."""
    is_sheet_shown: bool = False
    """Whether messages name the sheet, which they do if several sheets of the file are read."""

    def __str__(self) -> str:
        shown = [self.file] * self.is_shown + [f"sheet {self.sheet}"] * self.is_sheet_shown
        return ", ".join(shown)


@dataclass(frozen=True)
class StepEffect:
    """What one step did to the rows of a block, or to those of the whole file."""

    rows_before: int = 0
    rows_after: int = 0
    changed_cells: int = 0
    """The cells that it changed or filled. They are counted only for a step that leaves the rows as they are."""
    headers_from: tuple[str, ...] = ()
    """The keys of the columns whose values it turned into headers."""
    problem: Problem | None = None
    """Why a preview went on without the step."""

    def __add__(self, other: "StepEffect") -> "StepEffect":
        return StepEffect(
            self.rows_before + other.rows_before,
            self.rows_after + other.rows_after,
            self.changed_cells + other.changed_cells,
            tuple(dict.fromkeys(self.headers_from + other.headers_from)),
            self.problem or other.problem,
        )


@dataclass(frozen=True, kw_only=True)
class Cells:
    """The rows of one block.

    Rows are numbered as a spreadsheet shows them, from 1 within the block; the pipeline adds the spans of the earlier
    blocks.
    """

    columns: dict[Field, pl.Series]
    """Text as written, null for an empty cell; for a field with a type, values of `column_types.dtype(type)`.

    Blocks may differ in their fields: the file's columns are the union, in the order first seen.
    """
    height: int
    span: int
    """The row numbers used up: `height`, the rejects, `skipped` and the header."""
    rows: pl.Series | None = None
    """The number of each row, unless they simply run from 1 to `height`."""
    rejects: tuple[Reject, ...] = ()
    skipped: int = 0
    notices: tuple[Notice, ...] = ()
    numbers: frozenset[str] = frozenset()
    """The keys of columns that hold true number cells (JSON, workbooks), whose point is surely a decimal point."""
    nested: tuple[pl.Series, ...] = ()
    """The columns that the reader has found to hold nothing but valid JSON objects and arrays.

    They are told by identity, so a column that a step or a fix has replaced is checked like any other.
    """
    origin: Origin = Origin()
    places: pl.Series | None = None
    """Each row's place, from 0, among the rows that steps made from the same row of the file."""
    filtered: int = 0
    """The rows of the file that steps dropped, or combined with another row."""
    effects: tuple[StepEffect, ...] = ()
    """What each step so far did to this block."""
    rows_down: Mapping[str, pl.Series] = field(default_factory=dict)
    """By key, where a step took cells from other rows: how far below its row each cell stands in the file."""
    file_headers: Mapping[str, pl.Series] = field(default_factory=dict)
    """By key, where a step took cells from other columns: the column in which each cell stands in the file."""
    unknown: Mapping[str, pl.Series] = field(default_factory=dict)
    """By key, the rows for which a step could not tell the value, because a reject may hold it. They are bad rows.

    The key stays when a later step replaces the column, so ask `unknown_in`.
    """
    after_reject: pl.Series | None = None
    """Whether a reject stands between each row and the one above. It is set for an `in_order` step, if there is any."""
    before_reject: pl.Series | None = None
    """Likewise for the row below, for a step that sees whole groups of rows."""

    def unknown_in(self, column: Field) -> pl.Series | None:
        """Tell for each row whether its value in this column is unknown, or made from one that is. None means no."""
        marks = [self.unknown[key] for key in column.parents if key in self.unknown] if self.unknown else []
        return reduce(or_, marks) if marks else None

    def with_unknown(self, key: str, where: pl.Series) -> "Cells":
        """Return the block with these cells of a column marked as unknown too."""
        if not where.any():
            return self
        return replace(self, unknown={**self.unknown, key: where | self.unknown.get(key, False)})

    @property
    def added(self) -> int:
        """How many more rows there are because steps turned one row of the file into several."""
        return 0 if self.places is None else int((self.places > 0).sum())

    def row_places(self) -> pl.Series:
        """Return each row's place among the rows that steps made from the same row of the file."""
        return pl.zeros(self.height, pl.Int64, eager=True) if self.places is None else self.places

    def take(self, positions: pl.Series) -> "Cells":
        """Return the rows at these positions, each with its origin. A position may be left out or repeated."""
        return self._with_rows(lambda values: values.gather(positions))

    def filter(self, is_kept: pl.Series) -> "Cells":
        """Return the rows for which `is_kept` is true, each with its origin."""
        return self._with_rows(lambda values: values.filter(is_kept))

    def slice(self, start: int, length: int | None = None) -> "Cells":
        """Return these rows, each with its origin."""
        return self._with_rows(lambda values: values.slice(start, length))

    def _with_rows(self, choose: Callable[[pl.Series], pl.Series]) -> "Cells":
        rows = choose(self.row_numbers())
        return replace(
            self,
            columns={each: choose(values) for each, values in self.columns.items()},
            height=len(rows),
            rows=rows,
            places=None if self.places is None else choose(self.places),
            rows_down={key: choose(values) for key, values in self.rows_down.items()},
            file_headers={key: choose(values) for key, values in self.file_headers.items()},
            unknown={key: choose(values) for key, values in self.unknown.items()},
            after_reject=None if self.after_reject is None else choose(self.after_reject),
            before_reject=None if self.before_reject is None else choose(self.before_reject),
        )

    def row_numbers(self) -> pl.Series:
        """Return each row's number within the block."""
        return pl.int_range(1, self.height + 1, eager=True) if self.rows is None else self.rows.cast(pl.Int64)

    def split(self, most_rows: int, starts: pl.Series | None = None) -> Iterator["Cells"]:
        """Yield the same rows as blocks of about `most_rows` rows, keeping together those made from one row.

        If `starts` is given, a block begins only at a row for which it is true. The first block carries the notices
        and the counts, since those are only added up.
        """
        numbers, start, done = self.row_numbers(), 0, 0
        may_start = self.row_places() == 0 if starts is None else starts & (self.row_places() == 0)
        cuts = may_start.arg_true()
        while True:
            following = cuts.slice(cuts.search_sorted(start + most_rows), 1)
            stop = following.item() if len(following) else self.height
            # A row that a step held back from the block before has a number below 1.
            end = self.span if stop >= self.height else max(numbers[stop - 1], 0)
            piece = self.slice(start, stop - start)
            yield replace(
                piece,
                span=end - done,
                rows=piece.row_numbers() - done,
                rejects=tuple(replace(each, row=each.row - done) for each in self.rejects if done < each.row <= end),
                skipped=0 if start else self.skipped,
                filtered=0 if start else self.filtered,
                effects=tuple(StepEffect() for _ in self.effects) if start else self.effects,
                notices=() if start else self.notices,
            )
            if stop >= self.height:
                return
            start, done = stop, end


@dataclass(frozen=True)
class Block:
    """A unit of work. `read` does the costly part, and can be pickled and sent to another machine."""

    read: Callable[[], Cells]
    progress: float
    """The share of the file that ends with this block."""


@dataclass(frozen=True)
class Choice:
    """An entry in a picker: a sheet, a row tag or a path to records."""

    value: str
    count: int | None = None
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Reader:
    """An opened file. Opening reads little more than the sample."""

    options: Options
    """The settings in force, given or detected."""
    sample: Cells
    blocks: Callable[[], Iterator[Block]]
    """Every row, the sample's too. Each call gives the same blocks: at least one, even for a header alone."""
    choices: Mapping[str, tuple[Choice, ...]] = field(default_factory=dict)
    """The values that a person can pick from, by the name of the setting."""
    open_sheet: "Callable[[str], Reader] | None" = None
    """For a workbook, this returns the reader of another of its sheets, without opening the file again."""
    outline: Outline = field(default_factory=Outline)
    view: Callable[[bool], FileView] | None = None
    """Gives the rows of a sheet or a text file with their roles. Passed True, it reads a long file to its end."""
    sections: Callable[[bool], tuple[Section, ...]] = lambda _: ()
    """Gives the sections of a sheet or a text file. Passed True, it reads a long file to its end."""
    members: "tuple[Reader, ...]" = ()
    """The readers of the files and sheets that this one joins, in the order of `Origin.index`."""


class Restart(Exception):
    """Raised by `Reader.blocks` or `Block.read` when the sample has misled: read the file again with `reader`."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
