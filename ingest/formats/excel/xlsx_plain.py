"""Reads the plain cells in a piece of an xlsx sheet all at once, without making a Python object of any.

This is a shortcut past calamine, and a property test holds the two equal. A cell is plain if it is written as Excel
writes an ordinary number, date, time, boolean or text. Any other cell is left for calamine.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, auto

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ingest.formats.clocks import SECONDS_PER_DAY, clock_text
from ingest.formats.excel.cell_text import number_texts
from ingest.formats.excel.xlsx_tags import LOWEST_BYTES, WORD, Mask, Positions, Tags, Unusual
from ingest.formats.serial_dates import EPOCH_1900

_ATTRIBUTES = re.compile(r'(?: (?:s="(0|[1-9][0-9]*)"|t="(\w+)"|[cv]m="[0-9]+"))*')
_MILLISECONDS_PER_DAY = 1000 * SECONDS_PER_DAY
_PLAIN_DAYS = (1000, 2_900_000)
"""Outside these serial numbers lie durations, Excel's wrong calendar of 1900, and the end of the year 9999."""
_LARGEST_PLAIN_NUMBER = 1e15


class Kind(IntEnum):
    """What a cell holds, as its attributes tell."""

    OTHER = auto()
    NUMBER = auto()
    MOMENT = auto()
    BOOLEAN = auto()
    SHARED_TEXT = auto()
    INLINE_TEXT = auto()
    FORMULA_TEXT = auto()


_KINDS = {"b": Kind.BOOLEAN, "s": Kind.SHARED_TEXT, "inlineStr": Kind.INLINE_TEXT, "str": Kind.FORMULA_TEXT}


@dataclass(frozen=True)
class Shared:
    """What the cells of a workbook refer to."""

    strings: pl.Series
    """The shared strings, with null for each that is not plain."""
    styles: Mapping[str, Kind]
    """What a number is in each style."""
    telling_styles: frozenset[str]
    """The styles that add to the meaning of a number."""
    epoch: datetime


class PlainCells:
    """The cells in one piece of a sheet's XML, apart from the empty ones. Rows and columns count from 0."""

    def __init__(self, piece: bytes, shared: Shared) -> None:
        """Read the cells, or raise Unusual if they are out of order or lack their addresses."""
        self._tags, self._shared = tags, _ = Tags(piece), shared
        cells = tags.find(b'<c r="')
        self._cells = cells = cells[tags.bytes[tags.starts[cells + 1] - len(b"/>")] != ord("/")]
        self._ends = tags.find(b"</c>")
        if len(cells) != len(self._ends) or (self._ends < cells).any() or (self._ends[:-1] > cells[1:]).any():
            raise Unusual
        closings = tags.find(b"</sheetData>")
        self.ends_the_sheet = len(closings) > 0
        if (cells[-1:] > closings[:, None]).any():
            raise Unusual
        self.rows, self.columns, self._after_addresses = _addresses(tags, cells)

        self.is_number, self.is_fraction, self.is_date, self.is_plain = np.zeros((4, len(cells)), bool)
        has_formula = tags.are(cells + 1, b"<f>") | tags.are(cells + 1, b"<f ")
        self._values = cells + 1 + has_formula + (has_formula & tags.are(cells + 2, b"</f>"))
        kinds, has_telling_style = self._kinds()
        self._has_details = has_formula | has_telling_style
        self._texts = list(self._read(kinds))
        for some, texts in self._texts:
            self.is_plain[some] = texts.is_not_null().to_numpy()

    def grid(self) -> list[pl.Series]:
        """Return the plain cells' text in each column from A on, from the first row that has a cell to the last."""
        height, width = self.rows[-1] + 1 - self.rows[0], self.columns.max() + 1
        texts = pl.concat([pl.Series([None], dtype=pl.String), *(texts for _, texts in self._texts)], rechunk=True)
        cells = np.concatenate([some for some, _ in self._texts])
        sources = np.zeros(width * height, np.uint32)
        sources[(self.columns * height + self.rows - self.rows[0])[cells]] = np.arange(1, len(texts))
        texts = texts.gather(pl.Series(sources)).replace("", None)
        return [texts.slice(start, height) for start in range(0, len(texts), height)]

    def others(self) -> pl.DataFrame:
        """Return the row and column of each cell that is not plain, and its XML from the end of its address on."""
        at = np.flatnonzero(~self.is_plain)
        markup = self._tags.between(self._after_addresses[at], self._tags.starts[self._ends[at] + 1])
        return pl.DataFrame({"row": self.rows[at], "column": self.columns[at], "markup": markup})

    def remainder(self, size: int) -> bytes:
        """Return the XML, which has `size` bytes, without the cells that are nothing but their text."""
        done = self.is_plain & ~self._has_details
        starts = np.append(0, self._tags.starts[self._ends[done] + 1])
        stops = np.append(self._tags.starts[self._cells[done]], size)
        joined: str = self._tags.between(starts[starts < stops], stops[starts < stops]).str.join("").item()
        return joined.encode()

    def _kinds(self) -> tuple[NDArray[np.uint8], Mask]:
        """Return each cell's kind, and whether its style adds to its meaning. Few cells differ in their attributes."""
        attributes = self._tags.between(self._after_addresses, self._tags.starts[self._cells + 1])
        distinct = attributes.unique()
        kinds, telling = np.full(len(distinct), Kind.OTHER, np.uint8), np.zeros(len(distinct), bool)
        for index, written in enumerate(distinct):
            if written.endswith(">") and (found := _ATTRIBUTES.fullmatch(written[:-1])):
                style, kind = found.groups()
                of_number = self._shared.styles.get(style, Kind.OTHER) if style else Kind.NUMBER
                kinds[index] = of_number if kind in (None, "n") else _KINDS.get(kind, Kind.OTHER)
                telling[index] = kind in (None, "n") and style in self._shared.telling_styles
        indexes = attributes.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return kinds[indexes], telling[indexes]

    def _read(self, kinds: NDArray[np.uint8]) -> Iterator[tuple[Positions, pl.Series]]:
        """Yield some cells at a time with their text, which is null for one that turns out not to be plain."""
        tags, values = self._tags, self._values
        inline = np.flatnonzero(kinds == Kind.INLINE_TEXT)
        inline = inline[tags.are(values[inline], b"<is><")]
        yield inline, tags.texts(values[inline] + 1, b"</t></is></c>")
        is_stored = tags.are(values, b"<v>") & tags.are(values + 1, b"</v></c>")
        if len(some := np.flatnonzero(is_stored & (kinds == Kind.FORMULA_TEXT))):
            yield some, tags.texts(values[some], b"</v></c>")
        readers: dict[Kind, Callable[[Positions, pl.Series], Iterator[tuple[Positions, pl.Series]]]] = {
            Kind.NUMBER: self._numbers,
            Kind.MOMENT: self._moments,
            Kind.BOOLEAN: self._booleans,
            Kind.SHARED_TEXT: self._shared_texts,
        }
        for kind, read in readers.items():
            if len(some := np.flatnonzero(is_stored & (kinds == kind))):
                at = values[some]
                yield from read(some, tags.between(tags.starts[at] + len(b"<v>"), tags.starts[at + 1]))

    def _numbers(self, cells: Positions, stored: pl.Series) -> Iterator[tuple[Positions, pl.Series]]:
        numbers = stored.cast(pl.Float64, strict=False).to_numpy()
        is_plain, is_whole = np.abs(numbers) < _LARGEST_PLAIN_NUMBER, numbers == np.floor(numbers)
        self.is_number[cells], self.is_fraction[cells] = is_plain, is_plain & ~is_whole
        for some in (is_plain & is_whole, is_plain & ~is_whole):
            yield cells[some], number_texts(pl.Series(numbers[some]))

    def _moments(self, cells: Positions, stored: pl.Series) -> Iterator[tuple[Positions, pl.Series]]:
        serials = stored.cast(pl.Float64, strict=False).to_numpy()
        is_date = (serials >= _PLAIN_DAYS[0]) & (serials < _PLAIN_DAYS[1])
        is_day = is_date & (serials == np.floor(serials))
        is_time = ~np.signbit(serials) & (serials < 1)
        self.is_date[cells] = is_date
        if self._shared.epoch != EPOCH_1900:  # The first day of that calendar looks like a time.
            self._has_details[cells[is_time]] = True
        epoch = self._shared.epoch
        yield cells[is_day], _dates(serials[is_day].astype(np.int64), epoch)
        yield cells[is_time], _times(_milliseconds(serials[is_time]))
        moments = _milliseconds(serials[is_date & ~is_day])
        yield cells[is_date & ~is_day], _dates(moments // _MILLISECONDS_PER_DAY, epoch, "T") + _times(moments)

    def _booleans(self, cells: Positions, stored: pl.Series) -> Iterator[tuple[Positions, pl.Series]]:
        for written, text in (("0", "false"), ("1", "true")):
            some = cells[(stored == written).to_numpy()]
            yield some, pl.Series([text]).new_from_index(0, len(some))

    def _shared_texts(self, cells: Positions, stored: pl.Series) -> Iterator[tuple[Positions, pl.Series]]:
        yield cells, self._shared.strings.gather(stored.cast(pl.UInt32, strict=False), null_on_oob=True)


def _addresses(tags: Tags, cells: Positions) -> tuple[Positions, Positions, Positions]:
    """Return each cell's row and column, and the byte at which its address has ended."""
    at = tags.starts[cells] + len(b'<c r="')
    columns, goes_on = np.zeros(len(cells), np.intp), np.ones(len(cells), bool)
    for _ in "XFD":
        letters = tags.bytes[at] - np.uint8(ord("A"))
        if not (goes_on := goes_on & (letters < 26)).any():
            break
        columns = np.where(goes_on, 26 * columns + letters + 1, columns)
        at += goes_on
    # It is quicker to read the number of each row, and to see that its cells repeat it with the closing quote.
    rows = tags.find(b'<row r="')
    starts = tags.starts[rows] + len(b'<row r="')
    digits = (tags.words[starts].view(np.uint8).reshape(-1, WORD) == ord('"')).argmax(axis=1)
    numbers = tags.between(starts, starts + digits).cast(pl.Int64, strict=False).fill_null(0).to_numpy()
    counts = np.diff(np.searchsorted(cells, rows), append=len(cells))
    if counts.sum() != len(cells) or len(rows) != len(tags.find(b"<row")) - len(tags.find(b"<rowBreaks")):
        raise Unusual
    numbers, lengths, words = (np.repeat(each, counts) for each in (numbers, digits + 1, tags.words[starts]))
    is_wrong = ((tags.words[at] ^ words) & LOWEST_BYTES[lengths] != 0) | (numbers < 1) | (columns < 1)
    if is_wrong.any() or (np.diff(numbers * 26**4 + columns) <= 0).any():
        raise Unusual
    return numbers - 1, columns - 1, at + lengths


def _milliseconds(days: NDArray[np.float64]) -> NDArray[np.int64]:
    whole: NDArray[np.int64] = np.floor(days * _MILLISECONDS_PER_DAY + 0.5).astype(np.int64)
    return whole


def _dates(serials: NDArray[np.int64], epoch: datetime, suffix: str = "") -> pl.Series:
    """Write whole serial numbers as dates. Each day is spelled once."""
    distinct, indexes = np.unique(serials, return_inverse=True)
    return (pl.Series(np.datetime64(epoch, "D") + distinct).cast(pl.String) + suffix).gather(pl.Series(indexes))


def _times(milliseconds: NDArray[np.int64]) -> pl.Series:
    """Write the time of day of each moment."""
    seconds, rest = np.divmod(milliseconds % _MILLISECONDS_PER_DAY, 1000)
    return clock_text(pl.Series(seconds), pl.Series(rest * 10**6))
