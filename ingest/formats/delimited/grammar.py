"""Defines what every row of delimited text means, one row at a time, however broken its quotes are.

This is the tolerant reader. It works on the plain form (see `Dialect`), and `fast_path` must give the same cells.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ingest.formats.delimited.dialect import Dialect
from ingest.problems import Problem, Refusal

_LONGEST_TANGLE = 200
LINE = re.compile(rb"([^\r\n]*+)(?:\r\n?|\n|\Z)")

UNCLOSED = Problem(
    "unclosed-quote",
    "A quotation mark is opened and never properly closed.",
    "Correct the row's quotes, or change “Quote” or “Escape character” in the reading settings.",
)
SURPLUS = Problem(
    "surplus-cells",
    "The row has more cells than the table has columns.",
    "If a value contains the delimiter, such as a comma, put quotes around it. Otherwise add the missing header.",
)


class ParsedRow(NamedTuple):
    """One row of delimited text: where it lies, and its cells."""

    start: int
    end: int
    """The place just after the row's line end."""
    cells: list[str] | None
    """It is None if a quote is never closed."""
    doubtful: bool = False
    """Quotes inside a quoted cell were not escaped, so the cells count only if there is one for each column."""


class Grammar:
    """The rules that split one dialect's rows into cells.

    A row whose quoted cells all close properly may span lines; any other row is one line, and so harms no other.
    """

    def __init__(self, delimiter: str, quote: str, multiline: bool, padded: bool) -> None:
        self._delimiter, self._quote, self._padded = delimiter, quote, padded
        self.quote = quote.encode()
        d, q = re.escape(delimiter), re.escape(quote or '"')
        space = "" if delimiter == " " else " *+" if delimiter == "\t" else r"[ \t]*+"
        opening = f"(?:={q}|{space}{q})"  # Spreadsheets keep the zeros of ="007".
        inside = f"(?:[^{q}]++|{q}{q})*+" if multiline else rf"(?:[^{q}\r\n]++|{q}{q})*+"
        closing = rf"{q}{space}(?=[{d}\r\n]|\Z)"
        bare = rf"(?!{opening})[^{d}\r\n]*+"
        cell = f"(?:{opening}{inside}{closing}|{bare})"
        self._whole_row = re.compile(rf"({cell}(?:{d}{cell})*+)(?:\r\n?|\n|\Z)".encode())
        self.open_row = re.compile(rf"(?:{cell}{d})*+{opening}{inside}\Z".encode())
        self.quoted_rest = re.compile(rf"{inside}(?:{closing}|\Z)".encode())
        lines = rf"[^{q}\r\n]*+[\r\n][^{q}]*+"
        to_inch_mark = rf"{q}[^\W\d]{lines}(?<=\d)"
        to_ditto_mark = rf"(?<={d}){q}(?=[{d}\r\n]){lines}(?<={d})|\A{q}(?={d}){lines}(?<=[\r\n])"
        self._runs_on = re.compile(rf"(?:{to_inch_mark}|{to_ditto_mark}){q}(?!{q})".encode())
        self._runs_on_to_ditto_mark = re.compile(rf"(?:{to_ditto_mark}){q}(?!{q})".encode())
        one_line = rf"(?:{opening}(?:[^{q}\r\n]++|{q}{q})*+{closing}|{bare})"
        self._tangle = re.compile(f"(?:(?:{one_line}{d})*+{cell}{d}){{{_LONGEST_TANGLE}}}".encode())
        self._cut = re.compile(f"{d}(?! )".encode())
        self._cell = re.compile(f"{d}(?:{opening}({inside}){closing}|({bare}))")
        begins_with_quotation = f"{opening}[^{d}{q}]*+{q}(?!{q})[^{d}]*+(?<!{q})"
        self._loose_cell = re.compile(
            f"{d}(?:{opening}({inside}){closing}|({bare}|{begins_with_quotation})|{opening}(.*?){closing})"
        )

    def records(self, data: bytes, start: int = 0) -> Iterator[ParsedRow]:
        """Yield each row from `start` on."""
        while start < len(data):
            record = self.record(data, start)
            start = record.end
            yield record

    def record(self, data: bytes, start: int) -> ParsedRow:
        """Parse the row that begins at `start`."""
        line = LINE.match(data, start)
        assert line
        if not self.quote or self.quote not in line[1]:
            text = line[1].decode()
            text = text.replace(self._delimiter + " ", self._delimiter) if self._padded else text
            return ParsedRow(start, line.end(), text.split(self._delimiter))
        if row := self.whole_row(data, start):
            return ParsedRow(start, row.end(), self._cells(self._cell.findall(self._delimiter + row[1].decode())))
        return ParsedRow(start, line.end(), self._loose_cells(self._delimiter + line[1].decode()), doubtful=True)

    def whole_row(self, data: bytes, start: int) -> re.Match[bytes] | None:
        """Match the row that begins at `start`, if its quoted cells all close properly."""
        row = self._whole_row.match(data, start)
        if not row and self._tangle.match(data, start):
            # Each of its lines would be followed to the same dead end, which takes quadratic time.
            message = "Quotes are opened and not closed for hundreds of lines, so the rows cannot be told apart."
            raise Refusal(
                Problem(
                    "tangled-quotes",
                    message,
                    "Correct the quotes, or turn off “Records may span lines”.",
                    setting="multiline",
                )
            )
        return None if row and self._swallows_rows(row[1]) else row

    def _swallows_rows(self, text: bytes) -> bool:
        """Tell whether a stray quote has run on to an inch mark (`12"`) or a ditto mark in a later row.

        Each line is then a row by itself.
        """
        lines = text.splitlines()
        if len(lines) < 2 or not self._runs_on.search(text):
            return False
        [count, *others] = {len(self._cut.findall(line)) for line in lines if line}
        if others or count * len(lines) <= 2:
            return False
        return bool(self._runs_on_to_ditto_mark.search(text)) or not self._is_wider_than_its_lines(text)

    def _is_wider_than_its_lines(self, text: bytes) -> bool:
        """Tell whether some lines are pieces of one wide row, such as `1,Ann,"Main St 5` and `Berlin 10115",3,paid`.

        Should each be a full row after all, the wide row has too many cells and is bad. So that this shows, its last
        cells may be empty only if no cell holds a delimiter.
        """
        lines = list(filter(None, text.splitlines()))
        if not all(self.quote in line for line in lines):
            return False
        cells = self._cells(self._cell.findall(self._delimiter + text.decode()))
        further = cells[min(line.count(self._delimiter.encode()) for line in lines) + 1 :]
        return bool("".join(further).strip()) or not any(self._cut.search(cell.encode()) for cell in cells)

    def _cells(self, found: list[tuple[str, str]]) -> list[str]:
        """Return the text of each cell, given a pair of its quoted and its bare spelling, one of which is empty."""
        quote, doubled = self._quote, self._quote * 2
        if self._padded:
            found[1:] = [(quoted, bare.removeprefix(" ")) for quoted, bare in found[1:]]
        return [bare or quoted.replace(doubled, quote) for quoted, bare in found]

    def _loose_cells(self, line: str) -> list[str] | None:
        """Split a line whose inner quotes are not escaped, as in `1,"a "big" one"`, or return None if it cannot be."""
        if "\\" + self._quote in line:
            return None  # To keep the backslash of an escape would change the text.
        found, position = [], 0
        while cell := self._loose_cell.match(line, position):
            found.append((cell[1] or "", cell[2] or cell[3] or ""))
            position = cell.end()
        return self._cells(found) if position == len(line) else None


_grammar = lru_cache(maxsize=64)(Grammar)


def grammar_of(dialect: Dialect) -> Grammar:
    """Return the grammar of a dialect's plain form."""
    return _grammar(dialect.plain_delimiter, dialect.plain_quote, dialect.multiline, dialect.padded)


def fault_of(record: ParsedRow, width: int) -> Problem | None:
    """Return why a row does not fit a table of this width, or None if it does."""
    cells = record.cells
    if cells is None or (record.doubtful and len(cells) < width):
        return UNCLOSED
    if len(cells) > width and "".join(cells[width:]).strip():
        return UNCLOSED if record.doubtful else SURPLUS
    return None
