"""Reads the plain cells in a piece of an xlsx sheet all at once, without making a Python object of any.

This is a shortcut past calamine, and a property test holds the two equal. A cell is plain if it is written as Excel
writes an ordinary number, date, time, boolean or text. Any other cell is left for calamine.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, auto
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ingest.formats.clocks import SECONDS_PER_DAY, clock_text
from ingest.formats.excel.cell_text import number_texts
from ingest.formats.excel.xlsx_tags import LOWEST_BYTES, Mask, Positions, Tags, Unusual
from ingest.formats.serial_dates import EPOCH_1900

_MILLISECONDS_PER_DAY = 1000 * SECONDS_PER_DAY
_PLAIN_DAYS = range(1000, 75_000)
"""Before these serial numbers lie durations and Excel's wrong calendar of 1900. They reach past the year 2100."""
_LARGEST_PLAIN_NUMBER = 1e15


class _Type(IntEnum):
    """What a cell holds, as its attribute `t` tells."""

    OTHER = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    SHARED_TEXT = auto()
    INLINE_TEXT = auto()
    FORMULA_TEXT = auto()


_TYPES = {
    b' t="s"': _Type.SHARED_TEXT,
    b' t="n"': _Type.NUMBER,
    b' t="inlineStr"': _Type.INLINE_TEXT,
    b' t="str"': _Type.FORMULA_TEXT,
    b' t="b"': _Type.BOOLEAN,
}


@dataclass(frozen=True)
class Shared:
    """What the cells of a workbook refer to."""

    strings: pl.Series
    """The shared strings, with null for each that is not plain."""
    shows_number: Mask
    """For each style, whether it shows a number as one. In each mask, the last entry is for no style."""
    shows_moment: Mask
    shows_duration: Mask
    adds_meaning: Mask
    """For each style, whether its format may change how the number is read."""
    labels: Positions
    """For each style, the index of the label that it shows beside a number, or -1."""
    epoch: datetime


class PlainCells:
    """The cells in one piece of a sheet's XML, apart from the empty ones. Rows and columns count from 0."""

    def __init__(self, piece: bytes, shared: Shared) -> None:
        """Read the cells, or raise Unusual if they are out of order or lack their addresses."""
        tags = Tags(piece)
        self._tags, self._shared = tags, shared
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
        self._labels = np.full(len(cells), -1)
        self._values = cells + 1
        """For each cell, the tag after its own and after any formula."""
        self._has_details = tags.are(self._values, b"<f")
        """For each cell, whether its XML may say more than its text does."""
        formulas = self._values[self._has_details]
        is_formula = tags.are(formulas, b"<f>") | tags.are(formulas, b"<f ")
        self._values[self._has_details] += is_formula * (1 + tags.are(formulas + 1, b"</f>"))
        self._texts = [(some, texts) for some, texts in self._read() if len(some)]
        for some, texts in self._texts:
            self.is_plain[some] = texts.is_not_null().to_numpy() if texts.has_nulls() else True

    def grid(self) -> list[pl.Series]:
        """Return the plain cells' text in each column from A on, from the first row that has a cell to the last."""
        height, width = self.rows[-1] + 1 - self.rows[0], self.columns.max() + 1
        texts = pl.concat([pl.Series([None], dtype=pl.String), *(texts for _, texts in self._texts)], rechunk=True)
        cells = np.concatenate([self._cells[:0], *(some for some, _ in self._texts)])
        sources = np.zeros(width * height, np.uint32)
        sources[(self.columns * height + self.rows - self.rows[0])[cells]] = np.arange(1, len(texts))
        texts = texts.gather(pl.Series(sources))
        if (is_empty := texts == "").any():
            texts = texts.set(is_empty, None)
        return [texts.slice(start, height) for start in range(0, len(texts), height)]

    def labelled(self) -> pl.DataFrame:
        """Return the row, column and label of each number that shows a label, and is not in the `remainder`."""
        at = np.flatnonzero((self._labels >= 0) & self.is_plain & ~self._has_details)
        return pl.DataFrame({"row": self.rows[at], "column": self.columns[at], "label": self._labels[at]})

    def others(self) -> pl.DataFrame:
        """Return the row and column of each cell that is not plain, and its XML from the end of its address on."""
        at = np.flatnonzero(~self.is_plain)
        markup = self._tags.between(self._after_addresses[at], self._tags.starts[self._ends[at] + 1])
        return pl.DataFrame({"row": self.rows[at], "column": self.columns[at], "markup": markup})

    def remainder(self, size: int) -> bytes:
        """Return the XML, which has `size` bytes, without the cells that are nothing but their text."""
        tags, done = self._tags, self.is_plain & ~self._has_details
        cells, ends = self._cells[done], self._ends[done]
        is_left = cells[1:] > ends[:-1] + 1
        if tags.bytes_after(b'hidden="').isdisjoint(b"1t"):  # The tags of rows then say nothing.
            gaps = np.flatnonzero(cells[1:] == ends[:-1] + 3)
            is_left[gaps] = ~tags.are(ends[gaps] + 1, b"</row><row ")
        starts = np.append(0, tags.starts[np.append(ends[:-1][is_left], ends[-1:]) + 1])
        stops = np.append(tags.starts[np.append(cells[:1], cells[1:][is_left])], size)
        joined: str = tags.between(starts, stops).str.join("").item()
        return joined.encode()

    def _read(self) -> Iterator[tuple[Positions, pl.Series]]:
        """Yield some cells at a time with their text, which is null for one that turns out not to be plain."""
        tags, values, shared = self._tags, self._values, self._shared
        styles, types = _attributes(tags, self._after_addresses)
        if len(some := np.flatnonzero(types == _Type.INLINE_TEXT)):
            some = some[tags.are(values[some], b"<is><")]
            yield some, tags.texts(values[some] + 1, b"</t></is></c>")
        is_stored = tags.are(values, b"<v>") & tags.are(values + 1, b"</v></c>")
        if len(some := np.flatnonzero(is_stored & (types == _Type.FORMULA_TEXT))):
            yield some, tags.texts(values[some], b"</v></c>")

        starts = tags.starts[values] + len(b"<v>")
        wholes, digits = tags.whole_numbers(starts)
        is_whole = is_stored & (digits > 0) & (tags.bytes[starts + digits] == ord("<"))
        some = np.flatnonzero(is_whole & (types == _Type.SHARED_TEXT) & (wholes < len(shared.strings)))
        yield some, shared.strings.gather(pl.Series(wholes[some]))
        some = np.flatnonzero(is_whole & (types == _Type.BOOLEAN) & (digits == 1) & (wholes < 2))
        yield some, pl.Series(["false", "true"]).gather(pl.Series(wholes[some]))

        some = np.flatnonzero(is_stored & (types == _Type.NUMBER) & (styles < len(shared.shows_number) - 1))
        numbers, is_longer, styles = wholes[some].astype(np.float64), ~is_whole[some], styles[some]
        written = tags.between(starts[some[is_longer]], tags.starts[values[some[is_longer]] + 1])
        numbers[is_longer] = written.cast(pl.Float64, strict=False).to_numpy()
        self._has_details[some] |= shared.adds_meaning[styles]
        self._labels[some] = shared.labels[styles]
        is_number = shared.shows_number[styles]
        yield from self._numbers(some[is_number], numbers[is_number])
        some, days, styles = some[~is_number], numbers[~is_number], styles[~is_number]
        is_plain = _are_plain_days(days)
        if (is_moment := is_plain & shared.shows_moment[styles]).any():
            yield from self._moments(some[is_moment], days[is_moment])
        if (is_duration := is_plain & shared.shows_duration[styles]).any():
            yield some[is_duration], _clocks(_milliseconds(days[is_duration]))

    def _numbers(self, cells: Positions, numbers: NDArray[np.float64]) -> Iterator[tuple[Positions, pl.Series]]:
        is_plain, is_whole = np.abs(numbers) < _LARGEST_PLAIN_NUMBER, numbers == np.floor(numbers)
        self.is_number[cells], self.is_fraction[cells] = is_plain, is_plain & ~is_whole
        for some in (is_plain & is_whole, is_plain & ~is_whole):
            yield cells[some], number_texts(numbers[some])

    def _moments(self, cells: Positions, serials: NDArray[np.float64]) -> Iterator[tuple[Positions, pl.Series]]:
        is_date = serials >= _PLAIN_DAYS[0]
        is_day = is_date & (serials == np.floor(serials))
        is_time = serials < 1
        self.is_date[cells], epoch = is_date, self._shared.epoch
        if epoch != EPOCH_1900:  # The first day of that calendar looks like a time.
            self._has_details[cells[is_time]] = True
        if is_day.any():
            yield cells[is_day], _every_day(epoch).gather(serials[is_day].astype(np.int64) - _PLAIN_DAYS[0])
        if is_time.any():
            yield cells[is_time], _clocks(_milliseconds(serials[is_time]) % _MILLISECONDS_PER_DAY)
        if len(moments := _milliseconds(serials[is_date & ~is_day])):
            days = _every_day(epoch).gather(moments // _MILLISECONDS_PER_DAY - _PLAIN_DAYS[0])
            yield cells[is_date & ~is_day], days + "T" + _clocks(moments % _MILLISECONDS_PER_DAY)


def _attributes(tags: Tags, starts: Positions) -> tuple[Positions, NDArray[np.uint8]]:
    """Return the style and the type of the cells whose attributes begin at these bytes, in either order.

    A cell without a style gets -1. One with any other attribute has the type OTHER.
    """
    at, styles, types = starts.copy(), np.full(len(starts), -1), np.full(len(starts), _Type.NUMBER, np.uint8)
    words = tags.words[at]

    def read_styles(cells: Positions) -> None:
        styles[cells], digits = tags.whole_numbers(at[cells] + len(b' s="'))
        at[cells] += len(b' s=""') + digits
        types[cells[(digits == 0) | (tags.bytes[at[cells] - 1] != ord('"'))]] = _Type.OTHER

    styled = np.flatnonzero(tags.stands_at(at, b' s="', words))
    read_styles(styled)
    words[styled] = np.where(types[styled] == _Type.OTHER, 0, tags.words[at[styled]])
    for attribute, kind in _TYPES.items():
        cells = np.flatnonzero(tags.stands_at(at, attribute, words))
        types[cells] = kind
        at[cells] += len(attribute)
    longer = np.flatnonzero(tags.bytes[at] != ord(">"))
    read_styles(longer[tags.stands_at(at[longer], b' s="') & (styles[longer] < 0)])
    types[longer[tags.bytes[at[longer]] != ord(">")]] = _Type.OTHER
    return styles, types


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
    numbers, digits = tags.whole_numbers(starts)
    counts = np.diff(np.searchsorted(cells, rows), append=len(cells))
    has_others = len(rows) != len(tags.find(b"<row")) - len(tags.find(b"<rowBreaks"))
    if has_others or counts.sum() != len(cells) or (tags.bytes[starts + digits] != ord('"')).any():
        raise Unusual
    numbers, lengths, words = (np.repeat(each, counts) for each in (numbers, digits + 1, tags.words[starts]))
    is_wrong = ((tags.words[at] ^ words) & LOWEST_BYTES[lengths] != 0) | (numbers < 1) | (columns < 1)
    if is_wrong.any() or (np.diff(numbers * 26**4 + columns) <= 0).any():
        raise Unusual
    return numbers - 1, columns - 1, at + lengths


def _are_plain_days(days: NDArray[np.float64]) -> Mask:
    """Tell which numbers of days are in range. calamine is left to round those halfway between two milliseconds."""
    fractions, _ = np.modf(days.clip(0, _PLAIN_DAYS[-1]) * _MILLISECONDS_PER_DAY)
    found: Mask = ~np.signbit(days) & (days < _PLAIN_DAYS[-1]) & (np.abs(fractions - 0.5) > 0.005)
    return found


def _milliseconds(days: NDArray[np.float64]) -> NDArray[np.int64]:
    whole: NDArray[np.int64] = np.floor(days * _MILLISECONDS_PER_DAY + 0.5).astype(np.int64)
    return whole


@cache
def _every_day(epoch: datetime) -> pl.Series:
    """Return the text of each of the plain days."""
    return pl.Series(np.datetime64(epoch, "D") + np.arange(_PLAIN_DAYS.start, _PLAIN_DAYS.stop)).cast(pl.String)


def _clocks(milliseconds: NDArray[np.int64]) -> pl.Series:
    """Write milliseconds as hours, minutes and seconds."""
    seconds, rest = np.divmod(milliseconds, 1000)
    return clock_text(pl.Series(seconds), pl.Series(rest * 10**6))
