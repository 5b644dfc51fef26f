"""Finds the tags in a piece of XML with NumPy, so that all of its cells can be looked at together."""

import re
import sys

import numpy as np
import polars as pl
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

WORD = 8
"""This many bytes are compared at once, as one number."""
LOWEST_BYTES = np.array([256**count - 1 for count in range(WORD + 1)], np.uint64)
"""By a number of bytes, the bits that keep so many of a word's first bytes."""

_LONGEST_PIECE = 20 * 1024 * 1024
"""Only a huge row makes a longer piece, whose tags might take many times its size in memory."""
_EACH_BYTE = 0x0101010101010101
_MARGIN = b"<" * 8 + bytes(64)
"""With this after the XML, it is safe to look a few tags and bytes ahead from anywhere in it."""
_OTHER_ENCODING = re.compile(rb"""[^<]*<\?xml[^>]*encoding\s*=\s*["'](?!utf-8)""", re.IGNORECASE)
_KEEPS_SPACES = b'<t xml:space="preserve">'
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_REFERENCE = "|".join([*_ENTITIES, "&#[0-9]{1,7};", "&#x[0-9A-Fa-f]{1,6};", "&"])
"""A reference to a character, or else an ampersand that begins none."""
_MOST_REFERENCES = 20_000
"""No language has more characters in use. A search for many more would be slow, and take much memory."""
_SURROGATES = range(0xD800, 0xE000)
_LEFT_TO_CALAMINE = r"\r|_x"
"""It rewrites line ends, and Excel's own escapes such as `_x000D_`."""


class Unusual(Exception):
    """The XML is written in a way that only a parser can be trusted with."""


class Tags:
    """The tags of a piece of XML, by their index. Each begins at a `<`, which can stand nowhere else."""

    def __init__(self, piece: bytes) -> None:
        """Find the tags, or raise Unusual if there is a comment or the like, in which `<` begins no tag."""
        if len(piece) > _LONGEST_PIECE:
            raise Unusual
        padded = piece + _MARGIN
        self._whole = pl.lit(pl.Series([padded]))
        self.bytes = np.frombuffer(padded, np.uint8)
        self.words = np.ndarray(len(padded) - WORD + 1, "<u8", padded, strides=(1,))
        """The word that begins at each byte."""
        self.starts = np.flatnonzero(self.bytes == ord("<"))
        self._first_words = self.words[self.starts]
        self._names = (self._first_words >> 8).astype(np.uint16)
        """The two bytes after each `<`."""
        initials = self._names.astype(np.uint8)
        if (initials == ord("!")).any() or (initials[1:] == ord("?")).any() or _OTHER_ENCODING.match(piece):
            raise Unusual

    def bytes_after(self, markup: bytes) -> set[int]:
        """Return the bytes that follow this markup anywhere in the XML."""
        found = np.flatnonzero(self.bytes == markup[0])
        return set(self.bytes[found[self.stands_at(found, markup)] + len(markup)].tobytes())

    def find(self, opening: bytes) -> Positions:
        """Return the indexes of the tags that begin with these bytes, which are at least three."""
        found = np.flatnonzero(self._names == int.from_bytes(opening[1:3], "little"))
        return found[self.are(found, opening)]

    def are(self, tags: Positions, markup: bytes) -> Mask:
        """Tell for each of these tags whether the XML from there on begins with the markup."""
        found = _begin_with(self._first_words[tags], markup[:WORD])
        if len(markup) > WORD:
            found[found] = self.stands_at(self.starts[tags[found]] + WORD, markup[WORD:])
        return found

    def stands_at(self, starts: Positions, markup: bytes, words: NDArray[np.uint64] | None = None) -> Mask:
        """Tell for each of these bytes whether the XML from there on begins with the markup.

        Fetching the `words` that begin there is the costly part, so several questions can share them.
        """
        found = _begin_with(self.words[starts] if words is None else words, markup[:WORD])
        if len(markup) > WORD:
            found[found] = self.stands_at(starts[found] + WORD, markup[WORD:])
        return found

    def whole_numbers(self, starts: Positions) -> tuple[Positions, Positions]:
        """Return the number that begins at each of these bytes, and how many digits it has, up to seven."""
        digits = self.words[starts] ^ _EACH_BYTE * ord("0")
        # The highest bit of each byte is set if it is no digit. Those before the first such byte are counted.
        is_other = (digits | (digits + _EACH_BYTE * (0x80 - 10))) & _EACH_BYTE * 0x80 | 1 << 63
        lengths = np.bitwise_count(is_other ^ (is_other - 1)) // 8 - 1
        # Neighbours are added up in three rounds: single digits, pairs and fours.
        digits <<= 8 * (WORD - lengths)
        digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
        digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF
        digits = (digits * 10_000 + (digits >> 32)) & 0x00000000FFFFFFFF
        return digits.view(np.intp), lengths.astype(np.intp)

    def between(self, starts: Positions, stops: Positions) -> pl.Series:
        """Return the XML between each pair of bytes."""
        pieces = self._whole.bin.slice(pl.Series(starts), pl.Series(stops - starts))
        try:
            return pl.select(pieces).to_series().cast(pl.String) if len(starts) else pl.Series(dtype=pl.String)
        except pl.exceptions.ComputeError:
            raise Unusual from None

    def texts(self, tags: Positions, closing: bytes) -> pl.Series:
        """Return the text in each `<t>` or `<v>` that is followed by `closing`, or null unless it is plain.

        Plain text has no escapes but those of XML itself, and no white space at its ends that might be dropped.
        """
        keeps_spaces = self.are(tags, _KEEPS_SPACES)
        is_plain = (keeps_spaces | self.are(tags, b"<" + closing[2:4])) & self.are(tags + 1, closing)
        stops = self.starts[tags + 1]
        starts = np.where(is_plain, self.starts[tags] + np.where(keeps_spaces, len(_KEEPS_SPACES), len(b"<t>")), stops)
        is_plain &= keeps_spaces | (np.minimum(self.bytes[starts], self.bytes[stops - 1]) > ord(" "))
        texts = self.between(starts, stops)
        if len(escaped := texts.str.contains(f"&|{_LEFT_TO_CALAMINE}").arg_true()):
            texts.scatter(escaped, _unescaped(texts.gather(escaped)))
        return texts if is_plain.all() else texts.set(pl.Series(~is_plain), None)


def _unescaped(texts: pl.Series) -> pl.Series:
    """Return the texts with a character for each reference such as `&#233;`, and null for those that are not plain."""
    references = texts.unique().str.join(" ").str.extract_all(_REFERENCE)[0].unique()
    if len(references) > _MOST_REFERENCES:
        return texts.clear(len(texts))
    if len(references):
        texts = texts.str.replace_many({each: _character(each) for each in references})
    return texts.set(texts.str.contains(_LEFT_TO_CALAMINE), None)


def _character(reference: str) -> str:
    """Return the character that a reference stands for. White space and faults get one that is left to calamine."""
    if reference.startswith("&#"):
        code = int(reference[3:-1], 16) if reference[2] == "x" else int(reference[2:-1])
        if ord(" ") < code <= sys.maxunicode and code not in _SURROGATES:
            return chr(code)
    return _ENTITIES.get(reference, "\r")


def _begin_with(words: NDArray[np.uint64], opening: bytes) -> Mask:
    found: Mask = words & LOWEST_BYTES[len(opening)] == int.from_bytes(opening, "little")
    return found
