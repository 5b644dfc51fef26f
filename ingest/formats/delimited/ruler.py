"""Cuts lines into cells by position, for fixed-width text and for tables that are drawn with bars."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from ingest.formats.decoding import BAD_BYTE, UNDECODABLE, has_bad_bytes
from ingest.layout import Grid
from ingest.problems import Problem

BARS = "|│┃║"
_LINES = "-=─━═"
_CORNERS = "┌┬┐├┼┤└┴┘╔╦╗╠╬╣╚╩╝╞╪╡╒╤╕╘╧╛┏┳┓┡╇┩╭╮╰╯"
RULE = rf"^[ +:{BARS}{_CORNERS}]*[{_LINES}][ +:,;{BARS}{_CORNERS}{_LINES.replace('-', '')}-]*$"
"""A line that is only drawn, such as `+----+----+`. Without a `LONG_DASH` it may be a row of values."""
LONG_DASH = rf"[{_LINES}]{{3}}"
ROW_COUNT = (
    r"(?i)^\s*(?:\([0-9]+ rows?\)|\(?[0-9]+ (?:row|record)(?:s|\(s\))? (?:affected|selected|returned)\)?\.?"
    r"|[0-9]+ rows? in set.*|no rows selected\.?|(?:Completion time|Elapsed|Time): .*|SQL> .*"
    r"|[-*= ]*end of (?:report|list|listing|file|data)[-*=. ]*)\s*$"
)
"""What a database's shell or a report writes under a table."""
_MAY_BE_WIDE = r"[^\x00-\u02ff\u0370-\u052f\u2010-\u25fc]"
_SECOND_HALF = "\ud800"
"""It stands for the room that a character takes beyond its first place. No decoded text holds a lone surrogate."""

MISALIGNED = Problem(
    "misaligned-row",
    "The row does not line up with the table's columns.",
    "Shorten the value that runs over, or set the column breaks.",
)
CONTINUED = Problem(
    "continued-row",
    "A value continues over several lines of this fixed-width text.",
    "Export the query as CSV instead.",
)


def is_drawn_line(line: str) -> bool:
    """Tell whether a line is a rule, such as `----- ---` or `├──┼──┤`."""
    return bool(re.search(LONG_DASH, line) and re.match(RULE, line))


def title_key(line: str) -> str:
    """Return what a title has in common with those of later pages, whose numbers and times differ."""
    return re.sub(r"[\s\d]+", "", line)


@dataclass(frozen=True, kw_only=True)
class Ruler:
    """Where the columns of a line start."""

    breaks: tuple[int, ...]
    """The number of characters before each column but the first. In a drawn table, a bar stands there."""
    bar: str = ""
    left: int | None = None
    """The place of a drawn table's left border, if it has borders."""
    is_given: bool = False
    """The person chose the breaks, so they may cut through a word."""
    titles: frozenset[str] = frozenset()
    """The `title_key` of each line above the header."""
    has_header: bool = False
    """A rule shows that the first row is the header."""

    def cells(self, line: str) -> list[str] | None:
        """Return the cells of one line, or None if it does not line up.

        A rule and a count of the rows are empty rows, and so is a title, which comes again on each page.
        """
        line = line.expandtabs()
        if not line.strip() or is_drawn_line(line) or re.match(ROW_COUNT, line) or self._is_title(line):
            return [""]
        for measured in [line] if self.is_given or line.isascii() else _measures(line):
            if self.fits(measured):
                return [cell.replace(_SECOND_HALF, "") for cell in self._cut(measured)]
        return self._split_at_bars(line) if self.bar else None

    def _is_title(self, line: str) -> bool:
        """Tell whether a line repeats a title. One with a value in each column is a row, unless it is a comment."""
        if title_key(line) not in self.titles:
            return False
        return self.is_given or line.startswith("# ") or not (self.fits(line) and all(self._cut(line)))

    def fits(self, line: str) -> bool:
        """Tell whether a bar stands at each break, or, without bars, whether no break falls inside a word."""
        if self.is_given:
            return True
        if self.bar:
            return all(line[place : place + 1] == self.bar for place in self.breaks)
        return all(place >= len(line) or " " in line[place - 1 : place + 1] for place in self.breaks)

    def _cut(self, line: str) -> list[str]:
        """Cut a line at the breaks."""
        if self.left is not None:
            line = line.rstrip().removesuffix(self.bar)
        cells = [line[start:end] for start, end in pairwise([0, *self.breaks, None])]
        if self.left is not None:
            cells[0] = cells[0].lstrip()
        return [
            (cell.removeprefix(self.bar) if place or self.left is not None else cell).strip()
            for place, cell in enumerate(cells)
        ]

    def _split_at_bars(self, line: str) -> list[str] | None:
        """Return the cells of a drawn row whose bars are out of place, unless there are too many or too few."""
        if self.left is not None and self.bar in line and not line.strip()[0] == line.strip()[-1] == self.bar:
            return None
        line = line.strip() if self.left is None else line.strip().removeprefix(self.bar).removesuffix(self.bar)
        cells = [cell.strip() for cell in line.split(self.bar)]
        return cells if len(cells) in (1, len(self.breaks) + 1) else None

    def grid(self, data: bytes, width: int) -> Grid:
        """Return the same cells as `cells` does for each line of a block. Only unusual lines are taken one by one."""
        text = data.decode().replace("\r\n", "\n").replace("\r", "\n")
        lines = pl.Series("line", [text.removesuffix("\n")] if text else [], pl.String).str.split("\n").explode()
        frame = lines.to_frame().select(self._columns(width))
        unusual = lines.to_frame().select(self._is_unusual()).to_series().arg_true()
        rows = [self.cells(line) for line in lines.gather(unusual)]
        faults = {
            index: MISALIGNED for index, row in zip(unusual, rows, strict=True) if row is None or _overflows(row, width)
        }
        faults |= dict.fromkeys(self._continued(lines), CONTINUED)
        if has_bad_bytes(data):  # A break may cut through the mark of such a byte, so the cells need not show it.
            faults |= dict.fromkeys(lines.str.contains(BAD_BYTE, literal=True).arg_true(), UNDECODABLE)
        columns = [column.scatter(unusual, _nth(rows, place)) for place, column in enumerate(frame)] if rows else frame
        return Grid(pl.DataFrame(columns), faults, text=lambda index: lines[index])

    def _columns(self, width: int) -> list[pl.Expr]:
        """Return the expression that cuts each column from the usual lines. The last takes the rest of the line."""
        line = pl.col("line")
        if self.left is not None:
            line = line.str.strip_chars_end().str.strip_suffix(self.bar)
        columns = []
        for place, (start, end) in enumerate(pairwise([0, *self.breaks[: width - 1], None])):
            cell = line.str.slice(start or 0, end and end - (start or 0))
            if self.bar and (place or self.left is not None):
                cell = (cell if place else cell.str.strip_chars_start()).str.strip_prefix(self.bar)
            columns.append(cell.str.strip_chars().replace("", None))
        columns += [pl.when(False).then(line)] * (width - len(columns))
        return [column.alias(str(place)) for place, column in enumerate(columns)]

    def _is_unusual(self) -> pl.Expr:
        """Tell for each line whether it needs more than cutting at the breaks."""
        line = pl.col("line")
        signs = [line.str.contains(pattern) for pattern in (RULE, ROW_COUNT, rf"\t|{_MAY_BE_WIDE}")]
        if self.titles:
            signs.append(line.str.replace_all(r"[\s\d]+", "").is_in(list(self.titles)))
        for place in () if self.is_given else self.breaks:
            around = line.str.slice(place - 1, 2)
            signs.append(line.str.slice(place, 1) != self.bar if self.bar else around.str.contains("[^ ]{2}"))
        return pl.any_horizontal(signs)

    def _continued(self, lines: pl.Series) -> list[int]:
        """Return the lines of the rows in which psql has marked a line break with a `+` in place of the padding."""
        if not self.bar or self.bar not in BARS or self.left is not None:
            return []
        bar = re.escape(self.bar)
        goes_on = lines.str.contains(rf"^ .*[+↵](?:{bar} |$)") & ~lines.str.contains(RULE)
        # The next line then leaves another cell blank, which tells the mark from a value such as `C++`.
        goes_on &= lines.str.contains(rf"^ +{bar}|{bar} +(?:{bar}|$)").shift(-1, fill_value=False)
        return (goes_on | goes_on.shift(1, fill_value=False)).arg_true().to_list()


def _overflows(row: list[str], width: int) -> bool:
    """Tell whether a row has values beyond the table's last column."""
    return any(row[width:])


def _nth(rows: Sequence[list[str] | None], place: int) -> pl.Series:
    """Return the cell at this place of each row, or null."""
    return pl.Series([row[place] or None if row and place < len(row) else None for row in rows], dtype=pl.String)


def _measures(line: str) -> list[str]:
    """Return the line as laid out by each way to measure a character: on a screen, as one place, or by its bytes."""
    return [on_screen(line), line, "".join(each.ljust(len(each.encode()), _SECOND_HALF) for each in line)]


def on_screen(line: str) -> str:
    """Return the line with two places for each character that is twice as wide on a screen, as `東` is."""
    if line.isascii():
        return line
    return "".join(each + _SECOND_HALF * (unicodedata.east_asian_width(each) in "WF") for each in line)
