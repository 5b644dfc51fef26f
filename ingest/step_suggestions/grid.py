"""A small table of text, and the measures of how regular it is, which all the candidates are scored with."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_types import as_text
from ingest.layout.kinds import EMPTY, NUMBER, TEXT, kind_of
from ingest.steps import Step
from ingest.steps.headers import names_measure, series_of

MOST_COMPARED_CELLS = 2500
"""So many cells of a table are compared with each other, in at least `FEWEST_COMPARED_ROWS` rows."""
FEWEST_COMPARED_ROWS = 3
MOST_COMPARED_ROWS = 60
_LONGEST_PATTERN = 6
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_WORDS = re.compile(r"[^\W\d]+(?:[ '’.-]+[^\W\d]+)*")


@dataclass(frozen=True)
class Candidate:
    """Steps that would mend one flaw of a table."""

    steps: tuple[Step, ...]
    says: str
    score: float
    """From 0 to 1, how plainly the table has the flaw. At one half it is as likely as not."""
    columns: tuple[str, ...] = ()
    """The keys of the columns in which the flaw shows."""
    row: int = 0
    """The position of a row in which it shows."""


class Look(NamedTuple):
    """What a cell looks like, from the coarsest feature to the finest. For `12.5 kg`: text, `9 a`, 3 and itself."""

    kind: str
    pattern: str
    size: int
    """The number of digits before the point, or for text the logarithm of its length."""
    text: str


def look_of(cell: str) -> Look | None:
    """Return the look of a stripped cell, or None if it is empty or a word such as `n/a`."""
    if (kind := kind_of(cell)) == EMPTY:
        return None
    if kind == NUMBER:
        whole = cell.partition(".")[0]
        return Look(kind, "%" if "%" in cell else "9", sum(map(str.isdigit, whole.lstrip("-0"))), cell)
    return Look(kind, pattern_of(cell), len(cell).bit_length(), cell)


def pattern_of(text: str) -> str:
    """Return the start of a text with `9` for each number and `a` for each run of words."""
    return _DIGITS.sub("9", _WORDS.sub("a", text[:60]))[:_LONGEST_PATTERN]


def agreement(values: Sequence[object]) -> float:
    """Return the chance that two of the values, drawn at random, are equal. It is 1 if there are fewer than two."""
    if len(values) < 2:
        return 1.0
    return sum(count * (count - 1) for count in Counter(values).values()) / (len(values) * (len(values) - 1))


class Regularity(NamedTuple):
    """For each feature of a `Look`, the chance that two cells of the same row, or the same column, agree in it."""

    kind: float
    pattern: float
    size: float
    text: float


def regularity(lines: Sequence[Sequence[Look | None]]) -> Regularity | None:
    """Return how alike the cells within each of these rows or columns are, or None if none has two cells."""
    filled = [looks for line in lines if len(looks := [look for look in line if look]) > 1]
    if not filled:
        return None
    features = ([agreement(values) for values in zip(*looks, strict=True)] for looks in filled)
    return Regularity(*map(fmean, zip(*features, strict=True)))


def share(flags: Sequence[object]) -> float:
    """Return the share of the flags that are true, or 0 if there are none."""
    return sum(map(bool, flags)) / len(flags) if flags else 0.0


def ramp(value: float, low: float, high: float) -> float:
    """Return 0 up to `low`, 1 from `high` on, and a straight line between."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


def reads_as_names(texts: Sequence[str]) -> float:
    """Return, from 0 to 1, how much texts read as the names of fields and not as values of one field."""
    texts = texts[:MOST_COMPARED_ROWS]
    series = [series_of(text) or place for place, text in enumerate(texts)]
    is_words = share([(look := look_of(text)) and look.kind == TEXT for text in texts])
    is_varied = 1 - agreement([pattern_of(text) for text in texts])
    named = ramp(share([names_measure(text) for text in texts]), 0, 0.6)
    return is_words * (1 - agreement(series)) * (0.3 + 0.55 * named + 0.15 * is_varied)


@dataclass(eq=False)
class GridColumn:
    """One column of a grid."""

    field: Field
    values: pl.Series
    compared_rows: int

    @property
    def key(self) -> str:
        """The name by which a step knows the column."""
        return self.field.key

    @cached_property
    def header(self) -> str:
        """The header, on one line."""
        return " ".join(self.field.header.split())

    @cached_property
    def cells(self) -> list[str]:
        """The stripped text of each cell, which is empty for a cell without a value."""
        text = self.values if self.values.dtype == pl.String else as_text(self.values)
        return [cell.strip() if cell else "" for cell in text.to_list()]

    @cached_property
    def looks(self) -> list[Look | None]:
        """The looks of the first cells."""
        return [look_of(cell) for cell in self.cells[: self.compared_rows]]

    @cached_property
    def filled(self) -> list[Look]:
        """The looks of the first cells that have a value."""
        found = [look for look in self.looks if look]
        later = (look_of(cell) for cell in [cell for cell in self.cells if cell][: self.compared_rows])
        return found or [look for look in later if look]

    @cached_property
    def kind(self) -> str:
        """The commonest kind of its cells."""
        kinds = [look.kind for look in self.filled]
        return max(dict.fromkeys(kinds), key=kinds.count, default=EMPTY)

    @property
    def is_text(self) -> bool:
        """Whether most of its cells are words."""
        return self.kind == TEXT


def likeness(columns: Sequence[GridColumn]) -> float:
    """Return, from 0 to 1, how nearly these columns would be as regular in one column as they are apart."""
    apart = regularity([column.filled for column in columns])
    together = regularity([[look for column in columns for look in column.filled]])
    if together is None:
        return 1.0
    apart = apart or Regularity(1, 1, 1, 1)
    kind, pattern, size, _ = (min(one / each, 1.0) if each else 1.0 for one, each in zip(together, apart, strict=True))
    return kind * (0.3 + 0.4 * pattern + 0.3 * size)


class SampleGrid:
    """The first rows of a table, without the columns that a step added, such as the file's name."""

    def __init__(self, cells: Cells, *, has_header: bool, full_height: int) -> None:
        compared_rows = MOST_COMPARED_CELLS // max(len(cells.columns), 1)
        compared_rows = min(max(compared_rows, FEWEST_COMPARED_ROWS), MOST_COMPARED_ROWS)
        own = ((field, values) for field, values in cells.columns.items() if field.made_from != ())
        self.columns = [GridColumn(field, values, compared_rows) for field, values in own]
        self.cells = cells
        self.height = cells.height
        self.full_height = full_height
        """The number of rows that the sample has, of which the grid may hold only the first."""
        self.has_header = has_header

    def free_header(self, *wanted: str) -> str:
        """Return the first of these headers that no column has, or else the last with a number."""
        taken = {column.key.casefold() for column in self.columns}
        numbered = (f"{wanted[-1]} {number}" for number in range(2, len(taken) + 3))
        return next(header for header in (*wanted, *numbered) if header.casefold() not in taken)
