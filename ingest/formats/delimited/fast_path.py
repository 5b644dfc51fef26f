"""Splits large blocks of delimited text with Polars, and proves with NumPy that `grammar` would agree.

Polars reads only the strict quoting of RFC 4180 faithfully, so rows with other quoting are rewritten first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ingest.formats.counting import occurrences
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.grammar import fault_of, grammar_of
from ingest.layout import Grid
from ingest.problems import Problem

Positions = NDArray[np.intp]
Bytes = NDArray[np.uint8]
LF, CR, SPACE, EQUALS = b"\n\r ="
NOWHERE: Positions = np.empty(0, np.intp)
_NO_BYTES: Bytes = np.empty(0, np.uint8)


class Punctuation:
    """The quotes and line ends in a text. Its first line has no quote, and its last ends with LF.

    Most text is judged by the bytes `before` and `after` each quote alone, since places take twice as long to find.
    """

    def __init__(self, data: bytes, dialect: Dialect) -> None:
        self.data, self.dialect = data, dialect
        self.bytes = np.frombuffer(data, np.uint8)
        self.delimiter = ord(dialect.plain_delimiter)
        self.quote = ord(dialect.plain_quote or "\n")
        marks, before, after = _in_context(data, [self.quote, CR] if dialect.quote else [CR])
        returns = np.flatnonzero(marks == CR)
        self.before, self.after = (each[marks != CR] if len(returns) else each for each in (before, after))
        self.has_lone_returns = bool((after[returns] != LF).any())
        quotes_before = returns - np.arange(len(returns))
        self.unquoted_return_count = np.count_nonzero(quotes_before & 1 == 0)

    @cached_property
    def quotes(self) -> Positions:
        """Return the places of the quotes."""
        return self.find(self.quote) if len(self.before) else NOWHERE

    def find(self, byte: int) -> Positions:
        """Return every place that holds this byte."""
        return np.flatnonzero(self.bytes == byte) if byte in self.data else NOWHERE

    def unquoted(self, positions: Positions) -> Positions:
        """Return those of the places that are outside quotes."""
        if not len(positions):
            return positions
        is_outside: NDArray[np.bool_] = self.quotes.searchsorted(positions) & 1 == 0
        return positions[is_outside]

    def is_edge(self, values: Bytes) -> NDArray[np.bool_]:
        """Tell for each byte whether it ends a cell."""
        edge: NDArray[np.bool_] = (values == self.delimiter) | (values == LF) | (values == CR)
        return edge

    @cached_property
    def lone_returns(self) -> Positions:
        """Return the places of the carriage returns that no line feed follows."""
        returns = self.find(CR) if self.has_lone_returns else NOWHERE
        lone: Positions = returns[self.bytes[returns + 1] != LF]
        return lone

    @cached_property
    def line_ends(self) -> Positions:
        """Return the place of each line's last byte."""
        feeds = self.find(LF)
        return np.sort(np.concatenate([feeds, self.lone_returns])) if len(self.lone_returns) else feeds

    @property
    def line_count(self) -> int:
        """Return the number of lines."""
        return occurrences(self.data, "\n") + len(self.lone_returns)

    @cached_property
    def prefixed(self) -> NDArray[np.bool_]:
        """Tell for each quote whether only an equals sign or one space stands before it in its cell, as in `="007"`."""
        found: NDArray[np.bool_] = ((self.before == EQUALS) | (self.before == SPACE)) & (self.before != self.delimiter)
        if found.any():
            found[found] = self.is_edge(self.bytes[self.quotes[found] - 2])
        return found

    @cached_property
    def can_open(self) -> NDArray[np.bool_]:
        """Tell for each quote whether it could open a quoted cell."""
        can: NDArray[np.bool_] = self.is_edge(self.before) | (self.before == self.quote) | self.prefixed
        can[-1:] = False
        if not self.dialect.multiline:
            can[:-1] &= np.diff(np.searchsorted(self.line_ends, self.quotes)) == 0
        return can

    def fitting(self, parity: int) -> NDArray[np.bool_]:
        """Tell for each quote whether it keeps to RFC 4180, if the quotes of this parity are the opening ones."""
        fits: NDArray[np.bool_] = self.is_edge(self.after) | (self.after == self.quote)
        fits[parity::2] = self.can_open[parity::2]
        return fits

    @cached_property
    def suspect_closing_quotes(self) -> Positions:
        """Return the indexes of the quotes that may be inch or ditto marks and not the end of a cell.

        Each is on a later line than the quote before it, and both lines have as many delimiters.
        """
        lines = self.line_ends.searchsorted(self.quotes)
        found = np.flatnonzero((np.diff(lines) > 0) & self.may_be_inch_or_ditto[1:]) + 1
        if not len(found):
            return found
        cuts = self.find(self.delimiter)
        counts = np.diff(cuts[self.bytes[cuts + 1] != SPACE].searchsorted(self.line_ends), prepend=0)
        alike: Positions = found[(counts[lines[found]] == counts[lines[found - 1]]) & (counts[lines[found]] > 0)]
        return alike

    @cached_property
    def may_be_inch_or_ditto(self) -> NDArray[np.bool_]:
        """Tell for each quote whether it follows a digit, as in `12"`, or fills a cell, as in `a,",b`."""
        ditto = self.is_edge(self.before) & self.is_edge(self.after)
        found: NDArray[np.bool_] = ((self.before >= ord("0")) & (self.before <= ord("9"))) | ditto
        return found

    def doubted(self, parity: int) -> Positions:
        """Return the indexes of the quotes whose rows only the tolerant reader can judge."""
        fits = self.fitting(parity)
        fits[self.suspect_closing_quotes[self.suspect_closing_quotes & 1 != parity]] = False
        return np.flatnonzero(~fits)


def _in_context(data: bytes, wanted: Sequence[int]) -> tuple[Bytes, Bytes, Bytes]:
    """Return the wanted bytes in their order, the byte before each and the byte after each. None is at either end."""
    if not (present := [byte for byte in wanted if byte in data]):
        return _NO_BYTES, _NO_BYTES, _NO_BYTES
    text = pl.Series(np.frombuffer(data, np.uint8))
    is_wanted = reduce(or_, (text[1:-1] == byte for byte in present))
    before, after = (each.filter(is_wanted).to_numpy() for each in (text[:-2], text[2:]))
    if len(present) == 1:
        return np.full_like(before, present[0]), before, after
    return text[1:-1].filter(is_wanted).to_numpy(), before, after


def split_quickly(data: bytes, dialect: Dialect, width: int) -> Grid:
    """Return the same cells as `split_tolerantly` would, but many times as fast."""
    # A first line of our own sets the width, and keeps Polars from taking the data for a compressed file.
    header = dialect.plain_delimiter.join("A" if dialect.plain_delimiter != "A" else "B" for _ in range(width))
    punctuation = Punctuation(b"".join([header.encode(), b"\n", data, b"" if data.endswith(b"\n") else b"\n"]), dialect)
    if not punctuation.fitting(0).all():
        return _grid(punctuation, width, requoting=True)
    grid = _grid(punctuation, width, requoting=False)
    spans_lines = punctuation.may_be_inch_or_ditto[1::2].any() and punctuation.line_count > grid.frame.height + 1
    return _grid(punctuation, width, requoting=True) if spans_lines and len(punctuation.doubted(0)) else grid


def _grid(punctuation: Punctuation, width: int, *, requoting: bool) -> Grid:
    """Split the text with Polars. With `requoting`, rows with a misplaced quote are rewritten first."""
    dialect = punctuation.dialect
    rows = written = RowBounds(punctuation)
    faults: dict[int, Problem] = {}
    originals: dict[int, bytes] = {}
    if requoting:
        requoted = requote(punctuation, width)
        rows = written = RowBounds(Punctuation(requoted.data, dialect))
        faults = {rows.index(start): fault for start, fault in requoted.faults.items()}
        originals = {rows.index(start): text for start, text in requoted.originals.items()}
    if (tidy := strip_padding(rows.punctuation)) is not rows.punctuation.data:
        rows = RowBounds(Punctuation(tidy, dialect))

    def text(index: int) -> str:
        return (originals.get(index) or written.text(index)).decode()

    frame = _read(rows.punctuation, width, ragged=False)
    if frame is not None and _has_no_short_row(frame, rows.punctuation):
        return Grid(frame, faults, None, text, is_verbatim=rows.punctuation is punctuation)
    if frame is None:
        frame = _read(rows.punctuation, width, ragged=True)
        assert frame is not None
        grammar = grammar_of(dialect)
        for index in rows.overlong(width).tolist():
            if index not in faults and (fault := fault_of(grammar.record(rows.text(index), 0), width)):
                faults[index] = fault
    return Grid(frame, faults, pl.Series(rows.lengths), text)


def _read(punctuation: Punctuation, width: int, *, ragged: bool) -> pl.DataFrame | None:
    """Return the cells as Polars reads them, or None if a row is too long and `ragged` is not set."""
    has_empty_quotes = bool((punctuation.after[::2] == punctuation.quote).any())
    if ragged:
        punctuation.data.decode()  # Polars does not look at the cells that it cuts off.
    try:
        frame = pl.read_csv(
            punctuation.data,
            has_header=False,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
            separator=chr(punctuation.delimiter),
            quote_char=chr(punctuation.quote) if len(punctuation.before) else None,
            null_values=[""] if has_empty_quotes else None,
            truncate_ragged_lines=ragged,
        )
    except pl.exceptions.ComputeError:
        if ragged:
            raise
        return None
    return frame.slice(1).rechunk()  # Polars gives it in pieces, each of which would cost every later operation.


def _has_no_short_row(frame: pl.DataFrame, punctuation: Punctuation) -> bool:
    """Tell whether the cells account for every byte. If not, Polars has silently filled up a short row."""
    if not frame.to_series(-1).has_nulls():
        return True
    text = int(pl.concat(frame.get_columns(), rechunk=False).str.len_bytes().sum())
    quotes = len(punctuation.after) - np.count_nonzero(punctuation.after[1::2] == punctuation.quote)
    separators = (frame.height + 2) * frame.width + punctuation.unquoted_return_count
    return bool(text + quotes + separators == len(punctuation.data))


class RowBounds:
    """Where the rows of strictly quoted text lie, after its first line. Nothing is measured until it is asked for."""

    def __init__(self, punctuation: Punctuation) -> None:
        self.punctuation = punctuation

    @cached_property
    def _ends(self) -> Positions:
        """Return the place of each row's last byte."""
        return self.punctuation.unquoted(self.punctuation.line_ends)

    def index(self, start: int) -> int:
        """Return the index of the row that starts at this place."""
        return int(self._ends.searchsorted(start)) - 1

    def text(self, index: int) -> bytes:
        """Return a row's text, with its line end."""
        return self.punctuation.data[self._ends[index] + 1 : self._ends[index + 1] + 1]

    @cached_property
    def _delimiters(self) -> Positions:
        """Return the places of the delimiters that are outside quotes."""
        found, quotes = self.punctuation.find(self.punctuation.delimiter), self.punctuation.quotes
        # Cheaper than a search for each delimiter, since there are fewer quotes.
        runs = np.diff(found.searchsorted(quotes), prepend=0, append=len(found))
        outside: Positions = found[np.repeat(np.arange(len(runs)) & 1 == 0, runs)]
        return outside

    @cached_property
    def _first_delimiters(self) -> Positions:
        """Return the index of each row's first delimiter."""
        return self._delimiters.searchsorted(self._ends)

    @cached_property
    def lengths(self) -> Positions:
        """Return the number of cells in each row."""
        return np.diff(self._first_delimiters) + 1

    def overlong(self, width: int) -> Positions:
        """Return the indexes of the rows that have more than delimiters after their last column."""
        long = np.flatnonzero(self.lengths > width)
        ends = self._ends[long + 1]
        ends -= self.punctuation.bytes[ends - 1] == CR
        rest = ends - self._delimiters[self._first_delimiters[long] + width - 1]
        found: Positions = long[rest > self.lengths[long] - width]
        return found


@dataclass(frozen=True)
class Requoted:
    """Text in which the rows with a misplaced quote have been rewritten, with the faults and original text of those
    rows.
    """

    data: bytes
    faults: dict[int, Problem]
    originals: dict[int, bytes]
    """Both dictionaries are keyed by the place where the row starts in `data`."""


def requote(punctuation: Punctuation, width: int) -> Requoted:
    """Parse the rows that have a misplaced quote with the tolerant reader, and write them again with strict quoting."""
    grammar, data, quotes = grammar_of(punctuation.dialect), punctuation.data, punctuation.quotes
    doubted = (punctuation.doubted(0), punctuation.doubted(1))
    # For each parity, the starts of lines that are then outside quotes.
    parities = np.searchsorted(quotes, punctuation.line_ends) & 1
    starts = [punctuation.line_ends[parities == parity] + 1 for parity in (0, 1)]
    out, done = bytearray(), 0
    faults, originals = {}, {}
    while True:
        first = int(quotes.searchsorted(done))
        wrong, rows = doubted[first & 1], starts[first & 1]
        if (number := wrong.searchsorted(first)) == len(wrong):
            break
        start = int(rows[rows.searchsorted(quotes[wrong[number]], "right") - 1])
        record = grammar.record(data, start)
        out += data[done:start]
        if fault := fault_of(record, width):
            faults[len(out)] = fault
        originals[len(out)] = data[start : record.end]
        out += _quoted_row([""] * min(width, record.end - start) if fault else record.cells or [], punctuation.dialect)
        done = record.end
    return Requoted(bytes(out + data[done:]), faults, originals)


def _quoted_row(cells: list[str], dialect: Dialect) -> bytes:
    """Return a row with every cell in quotes."""
    quote = dialect.plain_quote
    quoted = (quote + cell.replace(quote, quote * 2) + quote for cell in cells)
    return dialect.plain_delimiter.join(quoted).encode() + b"\n"


def strip_padding(punctuation: Punctuation) -> bytes:
    """Return strictly quoted text without a space or `=` before a cell's value, and with LF after each row."""
    ends = punctuation.unquoted(punctuation.lone_returns)
    is_prefixed = punctuation.prefixed[::2]
    extra = punctuation.quotes[::2][is_prefixed] - 1 if is_prefixed.any() else NOWHERE
    if punctuation.dialect.padded:
        after = punctuation.unquoted(punctuation.find(punctuation.delimiter)) + 1
        extra = np.concatenate([extra, after[punctuation.bytes[after] == SPACE]])
    if not len(ends) and not len(extra):
        return punctuation.data
    copy = punctuation.bytes.copy()
    copy[ends] = LF
    return np.delete(copy, extra).tobytes()
