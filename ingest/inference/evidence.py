"""The values that a column's guess rests on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from ingest.blocks import Field
from ingest.column_types import NULL_WORDS
from ingest.findings import Misfit
from ingest.schema import NO_EDIT, ColumnSpec, Edit, Learned

FIRST_VALUES = 24
_PER_SHAPE = 2
_MOST_SHAPES = 150
_SHAPE = pl.first().str.head(60).str.replace_all(r"[^\W\d]+", "a").str.replace_all("[0-8]", "9")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace("\x1c\x1d\x1e\x1f", "")
"""What the parsers strip. Python alone counts those four controls as white space."""


def shapes(text: pl.Series) -> pl.Series:
    """`Flat 12` is `a 99`."""
    return text.to_frame().select_seq(_SHAPE).to_series()


@dataclass
class Evidence:
    source: Field
    spec: ColumnSpec
    null_words: tuple[str, ...]
    numbers: bool = False
    """The file marks values here as numbers, so their point is a decimal point."""
    first: list[str] = field(default_factory=list)
    """The column's first values, repeats included: a fair sample, unlike the witnesses."""
    witnesses: dict[str, int] = field(default_factory=dict)
    """The first values and the counter-examples, each with its row."""
    _shapes: Counter[str] = field(default_factory=Counter)

    @property
    def edit(self) -> Edit:
        return self.spec.declared or NO_EDIT

    @property
    def learned(self) -> Learned | None:
        return self.spec.learned

    def begin(self, found: Iterable[Misfit]) -> None:
        if not self.first:
            for value, row in self._values(found):
                self.first.append(value)
                self.witnesses.setdefault(value, row)

    def add(self, found: Sequence[Misfit], decisive: bool) -> None:
        """Keep a few counter-examples of each shape. If they are `decisive`, the first is kept in any case."""
        values = self._values(found)
        if all(value in self.witnesses for value, _ in values):
            return
        for index, shape in enumerate(shapes(pl.Series([value for value, _ in values], dtype=pl.String))):
            value, row = values[index]
            has_room = self._shapes[shape] < _PER_SHAPE and len(self._shapes) < _MOST_SHAPES
            if value not in self.witnesses and (has_room or (decisive and index == 0)):
                self._shapes[shape] += 1
                self.witnesses[value] = row

    def passed_over(self, found: Iterable[Misfit]) -> dict[str, int]:
        """Those that are not witnesses, each with its row."""
        return {value: row for value, row in self._values(found) if value not in self.witnesses}

    def examples(self, values: Iterable[str], most: int = 1) -> tuple[Misfit, ...]:
        return tuple(Misfit(row, value) for row, value in sorted((self.witnesses[v], v) for v in values)[:most])

    def _values(self, found: Iterable[Misfit]) -> list[tuple[str, int]]:
        nulls = {"", *(word.strip().lower() for word in NULL_WORDS + self.null_words)}
        return [(value, each.row) for each in found if (value := each.value.strip(_SPACES)).lower() not in nulls]
