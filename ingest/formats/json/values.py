"""Turns JSON values, each as it is written, into the text of cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import msgspec
import numpy as np
import polars as pl

from ingest import limits
from ingest.formats.records import enforce_cell_size

MISSING = msgspec.Raw(b"")

_SHORT_COLUMN = 5000
"""Up to this height, calling Polars for each column costs more than the work."""
_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])
_STRINGS = msgspec.json.Decoder(list[str])


@dataclass(frozen=True)
class JsonColumn:
    """The cells of one key, and whether any of them was a JSON number."""

    text: pl.Series
    has_numbers: bool
    places: pl.Series | None = None
    """The rows that the cells belong to, if only some records have this key. See `filled`."""

    def filled(self, height: int) -> "JsonColumn":
        """Return the column with a null for each of the `height` records that lacks its key."""
        return self if self.places is None else self.spread(self.places, height)

    def spread(self, places: pl.Series, height: int) -> "JsonColumn":
        """Return a column of `height` rows that has these cells at these places, and null elsewhere."""
        if len(self.text) == height:
            return JsonColumn(self.text, self.has_numbers)
        return JsonColumn(self.text.clear(height).scatter(places, self.text), self.has_numbers)


def on_one_line(data: bytes) -> bytes:
    """Replace each line feed with a carriage return, so that line feeds can separate values.

    In valid JSON both are only white space.
    """
    return data.replace(b"\n", b"\r")


def occurrences(data: bytes, character: bytes) -> int:
    """Count a character, several times as fast as `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def elements_of(array: bytes) -> list[msgspec.Raw]:
    """Return the elements of a JSON array, each as it is written."""
    return _ELEMENTS.decode(array)


def as_lines(values: Sequence[msgspec.Raw]) -> bytes:
    """Join values that are `on_one_line` into lines. One buffer saves making a Python string for each."""
    return msgspec.json.Encoder().encode_lines(values)


def as_series(*lines: bytes) -> pl.Series:
    """Return each line as one value of a series."""
    texts = pl.Series("value", [piece[:-1] for piece in lines if piece], dtype=pl.Binary).cast(pl.String)
    return texts.str.split("\n").explode()


def as_columns(parts: Sequence[pl.Series], source: Sequence[bytes]) -> list[JsonColumn]:
    """Turn JSON values into cells.

    Strings lose their quotes and escapes, null and MISSING become null, and the rest stays as it is written.

    `source` is the text that the values came from, where a backslash is found far sooner than in each value.
    """
    escapes = any(b"\\" in text for text in source)
    heights = list(map(len, parts))
    if len(parts) < 2 or sum(heights) > _SHORT_COLUMN * len(parts):
        return [JsonColumn(_as_text(part, escapes), _are_numbers(part).any()) for part in parts]
    values = pl.concat(parts, rechunk=True)
    text, numbers = _as_text(values, escapes), _are_numbers(values)
    spans = zip(accumulate(heights, initial=0), heights, strict=False)
    return [JsonColumn(text.slice(*span), numbers.slice(*span).any()) for span in spans]


def _are_numbers(values: pl.Series) -> pl.Series:
    """Tell for each value whether it is a JSON number."""
    return _start_between(values, "-", ":")


def _start_between(values: pl.Series, first: str, after_last: str) -> pl.Series:
    """Tell for each value whether its first character is in this range. Comparing is the fastest way to ask that."""
    below = values < after_last
    return below & (values >= first) if below.any() else below


def _as_text(values: pl.Series, escapes: bool) -> pl.Series:
    """Return the text of each value's cell, enforcing the limits on size and nesting."""
    quoted = _start_between(values, '"', "#")
    text = values.str.strip_chars('"') if quoted.any() else values.clone()
    if (absent := (values == "null") | (values == "")).any():
        text = text.set(absent, None)
    if escapes and quoted.any() and len(places := (quoted & values.str.contains("\\", literal=True)).arg_true()):
        text.scatter(places, _STRINGS.decode(f"[{values.gather(places).str.join(',').item()}]"))
    if (late := values >= "[").any() and (nested := late & ((values < "]") | (values >= "{"))).any():
        _enforce_nesting(values.filter(nested))
        places = (nested & values.str.contains("\r", literal=True)).arg_true()
        text.scatter(
            places, pl.Series([msgspec.json.format(v, indent=0) for v in values.gather(places)], dtype=pl.String)
        )
    enforce_cell_size(text.to_frame())
    return text


def _enforce_nesting(values: pl.Series) -> None:
    """Raise a Refusal if any object or array is nested past the limit."""
    long = values.filter(values.str.len_bytes() > 2 * limits.NESTING.value)
    suspects = long.filter(long.str.count_matches(r"[\[{]") > limits.NESTING.value)
    if len(suspects):
        brackets = suspects.str.replace_all(r'"(?:[^"\\]|\\.)*"|[^"\[\]{}]+', "").str.join("").item()
        opens = np.isin(np.frombuffer(brackets.encode(), np.uint8), list(b"[{"))
        limits.NESTING.enforce(int(np.where(opens, 1, -1).cumsum().max()))
