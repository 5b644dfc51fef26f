"""Finds the brackets, commas and colons of strict JSON, which say where each value starts and ends.

A parser would make a Python object of each value, and lose the spelling of numbers. Here NumPy looks at many bytes at
once, while other threads run. Nothing is validated: the text must already be known to be strict JSON.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ingest.formats.json.spans import Booleans, Integers, Spans

_WINDOW_BYTES = 512 * 1024
"""So much text is looked at in one go, which fits in the processor's cache."""
_SECTION_MARKS = 100_000
"""Likewise for the values after so many marks, each of which takes several numbers to work out."""
_LONGEST_COMPARED = 80
"""The most bytes that a key may have to be compared with the first record's, rather than looked up."""
_WORD_BITS = 64
_BRACKET_TO_BRACE = 0x20
"""With this bit set, `[` is `{` and `]` is `}`."""


@dataclass(frozen=True)
class Punctuation:
    """The outer punctuation marks of a JSON array, in order."""

    array: bytes
    places: Integers
    marks: Integers
    """The byte at each place."""
    dividers: Integers
    """The indexes of the marks that are the array's own: its brackets, and the commas between its elements."""
    escapes: Integers
    """The place of at least one escaped byte in each string that has any."""
    nesting: int
    """How deeply the values between the marks are nested."""

    @classmethod
    def of(cls, array: bytes, depth: int) -> "Punctuation":
        """Find the array's own marks if `depth` is 1, and those of its elements too if it is 2."""
        found, place_type = [], np.min_scalar_type(len(array))
        level = deepest = 0
        for places, marks, escapes in _outside_strings(array):
            braces = marks | _BRACKET_TO_BRACE
            closes = braces == ord("}")
            levels = np.cumsum((braces == ord("{")).view(np.int8) - closes.view(np.int8), dtype=np.int32) + level
            level = int(levels[-1]) if len(levels) else level
            levels += closes  # A closing bracket is on the level that it closes.
            deepest = max(deepest, int(levels.max(initial=0)))
            outer = np.flatnonzero(levels <= depth) if deepest > depth else slice(None)
            found.append((places[outer].astype(place_type), marks[outer], levels[outer] == 1, escapes))
        places, marks, is_divider, escapes = map(np.concatenate, zip(*found, strict=True))
        is_empty = len(places) == 2 and not array[1:-1].strip()
        dividers = np.flatnonzero(is_divider[: 1 if is_empty else None])
        return cls(array, places, marks, dividers, escapes, deepest - depth)

    def after(self, indexes: Integers) -> Iterator[Spans]:
        """Yield the text between each of these marks and the next one, in at least one section."""
        for section in _sections(indexes):
            first, last = self.places[[section[0], section[-1] + 1] if len(section) else [0, 0]].tolist()
            starts = np.subtract(self.places[section], first - 1, dtype=np.int64)
            ends = np.subtract(self.places[1:][section], first, dtype=np.int64)
            yield Spans(self.array[first : last + 1], starts, ends, first)

    def text_after(self, indexes: Integers) -> pl.Series:
        """Return the text between each of these marks and the next one, as binary values."""
        return pl.concat(spans.as_series() for spans in self.after(indexes))

    def repeats_after(self, indexes: Integers) -> bool:
        """Tell whether the text after each row of these marks, up to and with the next mark, is as in the first row.

        Eight bytes are compared at a time. The answer is no for long texts, which would make that slow.
        """
        lengths = self.places[indexes[0] + 1] - self.places[indexes[0]]
        if (longest := int(lengths.max())) > _LONGEST_COMPARED:
            return False
        size = -(-longest // 8) * 8
        is_compared = ((np.arange(size) < lengths[:, None]) * np.uint8(0xFF)).ravel().view(np.uint64)

        def words_after(rows: Integers) -> Integers:
            places = self.places[rows]
            start, last = int(places[0, 0]), int(places[-1, -1])
            text = self.array[start + 1 : last + 1 + size] + bytes(size)
            pieces = np.ndarray(last - start + 1, f"V{size}", text, strides=(1,))
            words: Integers = pieces[np.subtract(places, start, dtype=np.int64)].view(np.uint64) & is_compared
            return words

        first = words_after(indexes[:1])
        return all((words_after(section) == first).all() for section in _sections(indexes))

    def elements_without(self, opening: str) -> list[int]:
        """Return the positions of the elements that do not open with this bracket. The depth must be 2."""
        positions: list[int] = np.flatnonzero(self.marks[self.dividers[:-1] + 1] != ord(opening)).tolist()
        return positions

    def count_by_element(self, indexes: Integers) -> Integers:
        """Return how many of these marks each element has."""
        return np.diff(np.searchsorted(indexes, self.dividers))


def _sections(indexes: Integers) -> list[Integers]:
    """Split the indexes of marks, or rows of them, into at least one section."""
    return np.array_split(indexes, max(1, min(indexes.size // _SECTION_MARKS + 1, len(indexes))))


def _outside_strings(text: bytes) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield for each window of the text the places and the bytes of its marks, and the places of escapes."""
    start, in_string = 0, False
    while start < len(text):
        window = np.frombuffer(text, np.uint8)[start : start + _WINDOW_BYTES]
        has_escapes = text.find(b"\\", start, start + _WINDOW_BYTES) >= 0
        escaped, quotes = _escaped_places(window) if has_escapes else np.arange(0), window == ord('"')
        quotes[escaped[escaped < len(window)]] = False
        quoted = _between_quotes(quotes, in_string)
        braces = window | _BRACKET_TO_BRACE
        is_mark = (window == ord(",")) | (window == ord(":")) | (braces == ord("{")) | (braces == ord("}"))
        places = np.flatnonzero(is_mark > quoted)
        has_many = len(escaped) > len(places)
        noted = escaped[np.diff(np.searchsorted(places, escaped), prepend=-1) > 0] if has_many else escaped
        yield places + start, window.take(places), noted + start
        in_string = bool(quoted[-1])
        start += len(window) + int(len(window) in escaped[-1:])  # An escape is never cut in two.


def _escaped_places(window: Integers) -> Integers:
    """Return the place of each byte that a backslash escapes. In a run of backslashes, every other one escapes."""
    places = np.flatnonzero(window == ord("\\"))
    if len(places) < 2 or (starts_run := np.diff(places, prepend=-2) > 1).all():
        return places + 1
    run_starts = np.maximum.accumulate(places * starts_run)
    escaping: Integers = places[(places - run_starts) & 1 == 0]
    return escaping + 1


def _between_quotes(quotes: Booleans, in_string: bool) -> Booleans:
    """Tell for each byte whether it is in a string, as it is if the number of quotes so far is odd.

    This is a running exclusive or, done on words that hold a bit for each of 64 bytes.
    """
    bits = np.packbits(quotes, bitorder="little")
    words = np.concatenate([bits, np.zeros(-len(bits) % 8, np.uint8)]).view("<i8")
    words[0] ^= in_string
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    words[1:] ^= np.bitwise_xor.accumulate(words[:-1] >> (_WORD_BITS - 1))
    return np.unpackbits(words.view(np.uint8), count=len(quotes), bitorder="little").view(np.bool_)
