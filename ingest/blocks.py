"""The data that a format's reader hands to the pipeline: a file as blocks of cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from ingest import limits
from ingest.options import Options
from ingest.outline import FileView, Outline
from ingest.problems import Problem
from ingest.types import ColumnType

BLOCK_BYTES = 10 * 1024 * 1024
BLOCK_ROWS = 250_000
"""A block ends here even if it has few bytes, since a blank line or a bad row takes far more memory than its text."""
BLOCK_CELLS = 4_000_000
"""A block ends here too, since an empty cell takes memory although it takes no room in the file."""
SAMPLE_BYTES = 1024 * 1024
"""The sample ends here even if it has fewer rows than were asked for, so that a reparse is always quick."""


@dataclass(frozen=True)
class Field:
    """A column as the file has it. `type` and `nullable` are set only where the file declares them."""

    key: str
    header: str
    type: ColumnType | None = None
    nullable: bool | None = None
    made_from: tuple[str, ...] | None = field(default=None, compare=False)
    """If a step made or changed the column, the keys of the file's own columns that its values come from."""

    @property
    def parents(self) -> tuple[str, ...]:
        """The keys of the file's own columns that a column made from this one would come from."""
        return (self.key,) if self.made_from is None else self.made_from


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
    origin: Origin = Origin()
    places: pl.Series | None = None
    """Each row's place, from 0, among the rows that steps made from the same row of the file."""
    filtered: int = 0
    """The rows of the file that steps dropped."""

    @property
    def added(self) -> int:
        """How many more rows there are because steps turned one row of the file into several."""
        return 0 if self.places is None else int((self.places > 0).sum())

    def row_places(self) -> pl.Series:
        """Return each row's place among the rows that steps made from the same row of the file."""
        return pl.zeros(self.height, pl.Int64, eager=True) if self.places is None else self.places

    def take(self, positions: pl.Series) -> "Cells":
        """Return the rows at these positions, each with its origin. A position may be left out or repeated."""
        columns = {each: values.gather(positions) for each, values in self.columns.items()}
        return replace(self, columns=columns, height=len(positions), rows=self.row_numbers().gather(positions))

    def row_numbers(self) -> pl.Series:
        """Return each row's number within the block."""
        return pl.int_range(1, self.height + 1, eager=True) if self.rows is None else self.rows.cast(pl.Int64)

    def split(self, most_rows: int) -> Iterator["Cells"]:
        """Yield the same rows as blocks of at most `most_rows` rows.

        The first block carries the notices and the count of skipped rows, since those are only added up.
        """
        numbers, done = self.row_numbers(), 0
        for start in range(0, max(self.height, 1), most_rows):
            rows = numbers.slice(start, most_rows)
            end = self.span if start + most_rows >= self.height else rows[-1]
            yield replace(
                self,
                columns={each: column.slice(start, most_rows) for each, column in self.columns.items()},
                height=len(rows),
                span=end - done,
                rows=rows - done,
                rejects=tuple(replace(each, row=each.row - done) for each in self.rejects if done < each.row <= end),
                places=None if self.places is None else self.places.slice(start, most_rows),
                skipped=0 if start else self.skipped,
                filtered=0 if start else self.filtered,
                notices=() if start else self.notices,
            )
            done = end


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


class Restart(Exception):
    """Raised by `Reader.blocks` or `Block.read` when the sample has misled: read the file again with `reader`."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
