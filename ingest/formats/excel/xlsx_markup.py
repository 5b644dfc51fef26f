"""Brings a sheet's XML into one regular form, which regular expressions can search quickly.

Parsing it a second time would take several times as long as the whole load. In that form no tag has a namespace prefix,
and each row and cell begins with its place, as Excel writes it: `<row r="2"`, `<c r="B2"`.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO

import polars as pl

CELL = r'<c r="[A-Z]{1,3}[0-9]{1,9}"[^>]*'
FORMULA = r"<f(?: [^>]*)?(?:/>|>[^<]*</f>)\s*"

_ROOT = re.compile(rb"<([\w.-]+:)?(?:worksheet|sst)\b")
_IRREGULAR = r'<(?:c|row)(?:>|[\t\r\n]| [^r]| r[^=]| r=[^"])'
_TAG = re.compile(rb"<(c|row)(?=[\s/>])([^<>]*)>")
_PLACE = re.compile(rb'\sr="([A-Za-z]{0,3})(\d+)"')
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)]]>", re.DOTALL)
_VALUE_WITH_CDATA = re.compile(rb"<v>(?:[^<]*+<!\[CDATA\[.*?]]>)++", re.DOTALL)


def cut_after(element: bytes, markup: IO[bytes], size: int) -> Iterator[bytes]:
    """Yield the XML without its namespace prefix, in pieces of about `size` bytes that end with such an element."""
    prefix, held = None, [b""]

    def joined(*parts: bytes | memoryview) -> bytes:
        piece = b"".join(parts)
        return piece.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else piece

    while read := markup.read(size):
        if prefix is None:
            prefix = ((root := _ROOT.search(read)) and root[1]) or b""
        if (end := read.rfind(b"</" + prefix + element + b">")) >= 0:
            end = read.index(b">", end) + 1
            yield joined(*held, memoryview(read)[:end])
            held, read = [], read[end:]
        held.append(read)
    yield joined(*held)


def with_addresses(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the pieces of a sheet's XML in the regular form."""
    return map(_CellAddresses().regularised, pieces)


def without_cdata(piece: bytes) -> bytes:
    """Return the XML with escaped text for the CDATA sections in each `<v>`, which calamine would skip."""

    def escaped(section: re.Match[bytes]) -> bytes:
        return section[1].replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")

    if b"<![CDATA[" not in piece:
        return piece
    return _VALUE_WITH_CDATA.sub(lambda value: _CDATA.sub(escaped, value[0]), piece)


def as_series(piece: bytes) -> pl.Series:
    """Return a piece of XML as a series of one value, so that Polars can search it."""
    return pl.Series([piece.decode(errors="replace")])


def matches(markup: pl.Series, pattern: str) -> pl.Series:
    """Return every match of the pattern in a piece of XML."""
    found: pl.Series = markup.str.extract_all(pattern)[0]
    return found


def with_positions(found: pl.Series) -> pl.DataFrame:
    """Return the XML of cells and rows beside the row and column of each."""
    place = found.str.split('"').list.get(1)
    letters = place.str.strip_chars_end("0123456789")
    columns = {each: column_of(each) for each in letters.unique() if each}
    return pl.DataFrame(
        {
            "markup": found,
            "row": place.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64) - 1,
            "column": letters.replace_strict(columns, default=None, return_dtype=pl.Int64),
        }
    )


def column_of(letters: str) -> int:
    """Return a column's position from its letters: 0 for `A`, and 26 for `AA`."""
    return sum(26**place * (ord(letter) - ord("@")) for place, letter in enumerate(reversed(letters.upper()))) - 1


def _letters(column: int) -> bytes:
    """Return a column's letters from its position."""
    return b"" if column < 0 else _letters(column // 26 - 1) + bytes([ord("A") + column % 26])


class _CellAddresses:
    """Writes out the address of each row and cell. One that leaves its address out follows the one before."""

    def __init__(self) -> None:
        self._row, self._column = 0, -1

    def regularised(self, piece: bytes) -> bytes:
        """Return the next piece of XML with every address written out."""
        if as_series(piece).str.contains(_IRREGULAR).item():
            return _TAG.sub(self._with_address, piece)
        if last := _PLACE.match(piece, piece.rfind(b"<row ") + len(b"<row")):
            self._row = int(last[2])
        return piece

    def _with_address(self, tag: re.Match[bytes]) -> bytes:
        """Return the opening tag of a row or cell with its address first."""
        attributes = tag[2].replace(b"'", b'"')
        place = _PLACE.search(attributes)
        if tag[1] == b"row":
            self._row, self._column = int(place[2]) if place else self._row + 1, -1
        else:
            self._column = column_of(place[1].decode()) if place else self._column + 1
        row = int(place[2]) if place else self._row
        return b'<%b r="%b%d"%b>' % (tag[1], _letters(self._column), row, _PLACE.sub(b"", attributes))
