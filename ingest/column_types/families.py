"""The registry of type families."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import polars as pl

from ingest.column_types import binary, booleans, nested, numbers, temporal, text
from ingest.problems import Problem
from ingest.types import ColumnType, Reading


class Family(Protocol):
    """A module that reads the types in its `NAMES`."""

    @property
    def NAMES(self) -> Sequence[str]: ...

    def parse(self, text: pl.Series, reading: Reading) -> pl.Series:
        """Return the typed values, with null for each text that does not fit."""

    def candidates(self, values: Sequence[str], declared: bool) -> Iterator[Reading]:
        """Yield the readings worth trying on these values, narrowest first. A declared type admits more spellings."""

    def complaint(self, column_type: ColumnType) -> Problem:
        """Return what to say of a value that does not fit."""


FAMILIES: tuple[Family, ...] = (numbers, booleans, temporal, nested, text, binary)
"""Inference tries the families in this order. Numbers come before booleans so that only 0 and 1 stay numbers."""

_BY_NAME = {name: family for family in FAMILIES for name in family.NAMES}


def family_of(column_type: ColumnType) -> Family:
    return _BY_NAME[column_type.name]
