"""What is known of one column while its type is inferred, and the guess that is made from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from ingest.blocks import Field
from ingest.column_types import NULL_WORDS
from ingest.column_types.parsing import BLANK_WORDS, FULL_WIDTH
from ingest.findings import Misfit
from ingest.schema import NO_EDIT, ColumnSpec, Edit, Learned
from ingest.types import Reading

FIRST_VALUES = 24
_NULLS = {"", *(word.lower() for word in NULL_WORDS)}
_NARROW = str.maketrans(FULL_WIDTH)
_ANY_DIGIT = str.maketrans("012345678", "9" * 9)
_LETTER = re.compile(r"[^\W\d]")
PADDED_FRACTION = "[0-9]{1,3}[.,][1-9]0"
"""Values such as `1.10` are kept whatever their number, since each may have its twin `1.1` elsewhere in the column."""
_EXAMPLES_PER_SHAPE = 2
_MOST_SHAPES = 150
_SHAPE = pl.first().str.head(60).str.replace_all(r"[^\W\d]+", "a").str.replace_all("[0-8]", "9")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace("\x1c\x1d\x1e\x1f", "")
"""The characters that the parsers strip. Only Python counts those four controls as white space."""


def shapes(text: pl.Series) -> pl.Series:
    """Return each value with its words and digits blurred, so that `Flat 12` becomes `a 99`."""
    return text.to_frame().select_seq(_SHAPE).to_series()


@dataclass
class Evidence:
    """The few values of a column that its guess rests on, with what a person and earlier loads have said of it."""

    source: Field
    spec: ColumnSpec
    null_words: tuple[str, ...]
    has_true_numbers: bool = False
    """The file marks values here as numbers, as JSON and workbooks do, so their point is a decimal point."""
    first: list[str] = field(default_factory=list)
    """The column's first values, repeats included. Unlike the examples, they are a fair sample."""
    examples: dict[str, int] = field(default_factory=dict)
    """The first values and the counter-examples to earlier guesses, each with its row."""
    words_seen: set[str] = field(default_factory=set)
    """The usual null words that the column has been seen to hold, as they are written."""
    _shapes: Counter[str] = field(default_factory=Counter)

    @property
    def edit(self) -> Edit:
        return self.spec.declared or NO_EDIT

    @property
    def learned(self) -> Learned | None:
        return self.spec.learned

    @property
    def plain_examples(self) -> list[str]:
        """The examples with full-width characters made ordinary, as the parsers see them."""
        return [value if value.isascii() else value.translate(_NARROW) for value in self.examples]

    @property
    def unlike_examples(self) -> list[str]:
        """The plain examples without those that differ from another only in their digits, as `12.5` does from `87.0`.

        Such values suggest the same readings. A single digit may be a boolean, and a year may stand beside a word.
        """
        by_shape = {
            value.translate(_ANY_DIGIT) if len(value) > 1 and not _LETTER.search(value) else value: value
            for value in self.plain_examples
        }
        return list(by_shape.values())

    @property
    def is_blank(self) -> bool:
        """Whether the cells so far hold something, but nothing other than `NULL`, `\\N` or spaces."""
        return bool(self.words_seen) and not self.examples and self.words_seen.issubset(BLANK_WORDS)

    def begin(self, found: Iterable[Misfit]) -> None:
        """Take these as the column's first values, unless it has some already."""
        if not self.first:
            for value, row in self._values(found):
                self.first.append(value)
                self.examples.setdefault(value, row)

    def add(self, found: Sequence[Misfit], decisive: bool) -> None:
        """Keep a few counter-examples of each shape. If they are `decisive`, the first is kept in any case."""
        values = self._values(found)
        if all(value in self.examples for value, _ in values):
            return
        for index, shape in enumerate(shapes(pl.Series([value for value, _ in values], dtype=pl.String))):
            value, row = values[index]
            has_room = self._shapes[shape] < _EXAMPLES_PER_SHAPE and len(self._shapes) < _MOST_SHAPES
            has_room |= decisive and bool(re.fullmatch(PADDED_FRACTION, value))
            if value not in self.examples and (has_room or (decisive and index == 0)):
                self._shapes[shape] += 1
                self.examples[value] = row

    def not_kept(self, found: Iterable[Misfit]) -> dict[str, int]:
        """Return those of the values that are not among the examples, each with its row."""
        return {value: row for value, row in self._values(found) if value not in self.examples}

    def earliest(self, values: Iterable[str]) -> tuple[Misfit, ...]:
        """Return the one of these examples that comes first in the file, with its row, or nothing if none is given."""
        return tuple(Misfit(row, value) for row, value in sorted((self.examples[v], v) for v in values)[:1])

    def _values(self, found: Iterable[Misfit]) -> list[tuple[str, int]]:
        """Return each value that is not a null word, stripped and with its row, and note the usual null words."""
        chosen = {word.strip().lower() for word in self.null_words}
        values = []
        for each in found:
            value = each.value.strip(_SPACES)
            if not each.value or value.lower() in chosen:
                continue
            if value.lower() not in _NULLS:
                values.append((value, each.row))
            elif not self.examples:
                self.words_seen.add(value)
        return values


@dataclass(frozen=True)
class Doubt:
    """A question before it is put into words: a value, and the readings that give it different meanings."""

    kind: str
    """The setting that answers it, such as `date_order`."""
    value: str
    readings: tuple[Reading, ...]
    contradicts: bool = False
    """The doubt is between this file and the table that it is going into."""


@dataclass(frozen=True)
class Guess:
    """How a column is to be read, going by the evidence so far."""

    reading: Reading
    probes: tuple[Reading, ...] = ()
    """Other readings to try on every row, because a value that fails one of them could change the guess."""
    doubts: tuple[Doubt, ...] = ()
    enforced: bool = False
    """A value that does not fit makes a bad row, and not another type."""
    reason: str = ""
    """Why the decimal mark or date order was chosen, where the column's own values did not show it."""
    proof: str | None = None
    """The value that showed the decimal mark or date order."""
    either_order: bool = False
    """Every date means the same day first and month first, so the file has shown no order."""
    why_codes: str = ""
    """Why the values look like codes. Unless the table has given the column a type, it is therefore kept as text."""
    near: Reading | None = None
    """For a text column, the narrower reading that most of its values fit."""
