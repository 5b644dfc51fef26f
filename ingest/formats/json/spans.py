"""Cuts many parts out of a text at once."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Spans:
    """Parts of a JSON text, in order. The text begins and ends with a byte that is not white space."""

    text: bytes
    starts: Integers
    ends: Integers
    offset: int
    """Where `text` begins in the array that it was taken from."""

    def first_bytes(self) -> Integers:
        """Return the first byte of each part."""
        return np.frombuffer(self.text, np.uint8).take(self.starts)

    def trimmed(self) -> "Spans":
        """Return the parts without the white space at either end. None may be blank."""
        return replace(self, starts=self._past_space(self.starts, 1), ends=self._past_space(self.ends - 1, -1) + 1)

    def narrowed(self, where: Booleans) -> "Spans":
        """Return the parts with a byte less at either end where this is true."""
        return replace(self, starts=self.starts + where, ends=self.ends - where)

    def holding(self, places: Integers) -> Booleans:
        """Tell for each part whether one of these sorted places of the array is in it, or in the gap before it."""
        first, last = np.searchsorted(places, [self.offset, self.offset + len(self.text)])
        found = np.zeros(len(self.ends) + 1, np.bool_)
        found[np.searchsorted(self.ends, places[first:last] - self.offset)] = True
        return found[:-1]

    def as_series(self) -> pl.Series:
        """Return the parts as binary values."""
        if not len(self.starts):
            return pl.Series("value", dtype=pl.Binary)
        starts, lengths = pl.Series(self.starts), pl.Series((self.ends - self.starts).view(np.uint64))
        return pl.select(pl.lit(pl.Series("value", [self.text])).bin.slice(starts, lengths)).to_series()

    def _past_space(self, places: Integers, step: int) -> Integers:
        """Move each place on by `step` until it is not on white space. As a rule, one step is enough."""
        text = np.frombuffer(self.text, np.uint8)
        if not (on_space := text.take(places) <= ord(" ")).any():
            return places
        places = places + on_space if step > 0 else places - on_space
        if len(further := np.flatnonzero(text.take(places) <= ord(" "))):
            is_space = text <= ord(" ")
            edges = np.flatnonzero(np.diff(is_space[:-1] & is_space[1:])) + 1  # Of runs of two bytes or more.
            firsts, lasts = edges[::2], edges[1::2]
            places[further] = (lasts if step > 0 else firsts)[np.searchsorted(lasts, places[further])] + step
        return places
