"""Turns JSON values, each as it is written, into the text of cells."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import msgspec
import numpy as np
import polars as pl

from ingest import limits
from ingest.formats.json.punctuation import Punctuation
from ingest.formats.json.spans import Booleans, Integers, Spans
from ingest.formats.records import enforce_cell_size

_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])


@dataclass(frozen=True)
class JsonColumn:
    """The cells of one key, and whether any of them was a JSON number."""

    text: pl.Series
    has_numbers: bool
    is_nested: bool
    """Whether every cell that is not empty was an object or an array."""
    places: pl.Series | None = None
    """The rows that the cells belong to, if only some records have this key. See `filled`."""

    def filled(self, height: int) -> "JsonColumn":
        """Return the column with a null for each of the `height` records that lacks its key."""
        return self if self.places is None else self.spread(self.places, height)

    def spread(self, places: pl.Series, height: int) -> "JsonColumn":
        """Return a column of `height` rows that has these cells at these places, and null elsewhere."""
        if len(self.text) == height:
            return replace(self, places=None)
        return replace(self, text=self.text.clear(height).scatter(places, self.text), places=None)


def elements_of(array: bytes) -> list[msgspec.Raw]:
    """Return the elements of a JSON array, each as it is written."""
    return _ELEMENTS.decode(array)


def array_of(elements: Iterable[bytes | msgspec.Raw]) -> bytes:
    """Return the JSON array that has these elements."""
    return b"[%s]" % b",".join(elements)


def array_without(array: bytes, places: Container[int]) -> bytes:
    """Return a JSON array without the elements at these places."""
    return array_of(element for place, element in enumerate(elements_of(array)) if place not in places)


def column_of(array: bytes) -> JsonColumn:
    """Return the elements of an array of strict JSON as the cells of one column."""
    punctuation = Punctuation.of(array, depth=1)
    before = punctuation.dividers[:-1]
    return as_columns(punctuation, before, np.arange(len(before)), [0, len(before)])[0]


def as_columns(punctuation: Punctuation, before: Integers, order: Integers, bounds: Sequence[int]) -> list[JsonColumn]:
    """Turn the values that follow the marks at the indexes `before` into columns.

    The values are put in this `order`, and each column runs from one of the `bounds` to the next. Strings lose their
    quotes and escapes, null becomes an empty cell, and the rest stays as it is written.
    """
    limits.NESTING.enforce(punctuation.nesting)
    texts, firsts = zip(
        *(_cells(spans.trimmed(), punctuation.escapes) for spans in punctuation.after(before)), strict=True
    )
    text, first = pl.concat(texts, rechunk=True), np.concatenate(firsts)
    del texts
    text, first = text.gather(order), first.take(order)
    enforce_cell_size(text.to_frame())
    is_number = (first >= ord("-")) & (first <= ord("9"))
    is_plain = ~_are_nested(first) & (first != ord("n"))
    return [
        JsonColumn(text.slice(start, end - start), bool(is_number[start:end].any()), not is_plain[start:end].any())
        for start, end in pairwise(bounds)
    ]


def _are_nested(first: Integers) -> Booleans:
    """Tell for each value, by its first byte, whether it is an object or an array."""
    nested: Booleans = (first == ord("[")) | (first == ord("{"))
    return nested


def _cells(spans: Spans, escapes: Integers) -> tuple[pl.Series, Integers]:
    """Return the cell for each value, and the first byte of that value."""
    first = spans.first_bytes()
    quoted = first == ord('"')
    text = spans.narrowed(quoted).as_series().cast(pl.String)
    if len(nulls := np.flatnonzero(first == ord("n"))):
        text.scatter(nulls, None)
    if len(escaped := np.flatnonzero(quoted & spans.holding(escapes))):
        text.scatter(escaped, ('"' + text.gather(escaped) + '"').str.json_decode(pl.String))
    if (b"\n" in spans.text or b"\r" in spans.text) and len(nested := np.flatnonzero(_are_nested(first))):
        long = nested[text.gather(nested).str.contains(r"[\r\n]").to_numpy()]
        lines = [msgspec.json.format(value, indent=0) for value in text.gather(long).to_list()]
        text.scatter(long, pl.Series(lines, dtype=pl.String))
    return text, first
