"""Reads each table of a web page, or of a web archive, as a sheet. Nothing that the page links to is ever fetched."""

import codecs
import email
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from ingest import limits
from ingest.formats.decoding import guess_encoding, known_encoding
from ingest.formats.excel.markup_workbook import MarkupWorkbook, SheetBuilder
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet
from ingest.layout.kinds import NUMBER, kind_of
from ingest.problems import Problem, Refusal

_PIECE_BYTES = 64 * 1024
_MOST_TABLES = 1000
_MOST_SPAN = 65_534
_CHARSET = re.compile(rb"""<meta[^>]{1,200}?charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_UNSEEN = ("script", "style", "template", "title")
_NEW_LINE = ("br", "p", "div", "li")
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")
_LINE_BREAK = "\u2028"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def open_html(data: bytes, *, is_archive: bool) -> MarkupWorkbook:
    """Return the tables of a page, or of all the pages in a web archive, as sheets."""
    tables = _Tables(len(data))
    for page, charset in _pages(data) if is_archive else [(data, None)]:
        parser = etree.HTMLParser(target=tables, no_network=True, huge_tree=True)  # type: ignore[arg-type]
        decoder = codecs.getincrementaldecoder(_encoding(page, charset))()
        try:
            for start in range(0, len(page), _PIECE_BYTES):
                parser.feed(decoder.decode(page[start : start + _PIECE_BYTES]).lstrip("\ufeff"))
        except UnicodeError:
            message = "The web page has characters that cannot be read in its encoding."
            raise Refusal(Problem("wrong-encoding", message, "Save it again as UTF-8.")) from None
        # The parser closes whatever is open, so a download that broke off would pass for a shorter table.
        if tables.open and not re.search(rb"(?i)</(?:body|html)>\s*\Z", page[-100:]):
            message = "The web page is cut off: it ends inside a table."
            raise Refusal(Problem("cut-off-html", message, "Download or export it again."))
        parser.close()
    if not tables.sheets:
        message = "The file is a web page (HTML) without a table of data."
        raise Refusal(Problem("unknown-format", message, "Check that the download was not an error or a login page."))
    return MarkupWorkbook(tables.sheets, set(), len(data))


def _pages(archive: bytes) -> Iterator[tuple[bytes, str | None]]:
    """Yield each page in a web archive, with the encoding that the archive names."""
    try:
        parts = list(email.message_from_bytes(archive.removeprefix(codecs.BOM_UTF8).lstrip()).walk())
    except RecursionError:
        raise ValueError("The archive's parts are nested too deeply.") from None
    for part in parts:
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes) and page:
            yield page, part.get_content_charset()


def _encoding(page: bytes, named: str | None) -> str:
    """Return a page's encoding: the Unicode that its bytes show, or else the one that it names, or else a guess."""
    guess = guess_encoding(page).encoding
    declared = _CHARSET.search(page, 0, _PIECE_BYTES)
    if guess.startswith("utf") or not (name := declared[1].decode() if declared else named):
        return guess or "utf-8"
    try:
        encoding = known_encoding(name)
    except Refusal:
        return guess or "utf-8"
    if encoding == "ascii" or encoding.startswith("utf"):  # The bytes have shown that it is not.
        return guess or "utf-8"
    return "windows-1252" if encoding == "iso8859-1" else encoding  # As browsers read it.


@dataclass
class _Table:
    """A table that is being read."""

    builder: SheetBuilder
    name: str = ""
    row: list[str | None] | None = None
    text: list[str] | None = None
    """The pieces of the cell or caption that is open."""
    attributes: dict[str, str] = field(default_factory=dict)
    spanning: dict[int, tuple[int, str | None]] = field(default_factory=dict)
    """By column, the last row that a cell above reaches, and what it gives to those rows."""
    in_header: bool = True

    def end_cell(self, tag: str) -> None:
        """Add the open cell to its row. A label that spans rows belongs to each, but a number counts only once."""
        if self.text is None:
            return
        lines = _SPACES.sub(" ", "".join(self.text)).split(_LINE_BREAK)
        text, self.text = "\n".join(map(str.strip, lines)).strip() or None, None
        if tag == "caption":
            self.name = (text or "")[:100]
            return
        row = self.row = self.row or []
        self.in_header = self.in_header and tag == "th"
        self._fill_spanned(row)
        if text and set(text) == {"#"}:  # Excel saves a number as it shows it, even in too narrow a column.
            text = self.attributes.get("x:num") or text
        across, down = self._span("colspan"), self._span("rowspan")
        if across > 1:
            limits.COLUMNS.enforce(len(row) + across)
        if down > 1:
            self.builder.require_room(down, len(row) + across)
        for place in range(len(row), len(row) + across) if down > 1 else ():
            repeats = text and place == len(row) and not self.in_header and kind_of(text) != NUMBER
            self.spanning[place] = (self.builder.height + down - 1, text if repeats else None)
        row += [text, *[None] * (across - 1)]

    def end_row(self) -> None:
        """Add the open row to the table."""
        if (row := self.row) is None:
            return
        self.spanning = {place: span for place, span in self.spanning.items() if span[0] >= self.builder.height}
        while len(row) <= max(self.spanning, default=-1):
            row.append(self.spanning.get(len(row), (0, None))[1])
        self.builder.add(row)
        self.row = None

    def _fill_spanned(self, row: list[str | None]) -> None:
        """Fill the next places of the row that cells from above reach into."""
        while (span := self.spanning.get(len(row))) and span[0] >= self.builder.height:
            row.append(span[1])

    def _span(self, attribute: str) -> int:
        """Return the number of columns or rows that the open cell spans."""
        written = self.attributes.get(attribute, "").strip()[:6]
        return min(max(int(written), 1), _MOST_SPAN) if written.isdecimal() else 1


class _Tables:
    """Receives a page's tags and text from the parser, and makes a sheet of each table. No tree is built."""

    def __init__(self, file_size: int) -> None:
        self.sheets: dict[str, Sheet] = {}
        self.open: list[_Table] = []
        self._file_size = file_size
        self._cells = 0
        self._unseen: list[bool] = []
        """For each open element, whether a browser hides it."""
        self._raised = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        style = attributes.get("style", "") if attributes and tag == "span" else ""
        is_hidden = tag in _UNSEEN or "display:none" in style.replace(" ", "")
        self._unseen.append(is_hidden or any(self._unseen[-1:]))
        self._raised += tag == "sup"
        if tag == "table":
            limits.NESTING.enforce(len(self.open))
            self.open.append(_Table(SheetBuilder(self._file_size)))
        elif self.open and tag in ("td", "th", "caption"):
            self.open[-1].end_cell("td")
            self.open[-1].text, self.open[-1].attributes = [], attributes or {}
        elif self.open and tag == "tr":
            self.open[-1].end_cell("td")
            self.open[-1].end_row()
            self.open[-1].row = []
        elif tag in _NEW_LINE:
            self.data(_LINE_BREAK)

    def end(self, tag: str) -> None:
        del self._unseen[-1:]
        self._raised -= tag == "sup"
        if not self.open:
            return
        if tag in ("td", "th", "caption"):
            self.open[-1].end_cell(tag)
        elif tag in ("tr", "thead", "table"):
            self.open[-1].end_row()
        if tag == "table":
            self._keep(self.open.pop())

    def data(self, text: str) -> None:
        if self.open and (pieces := self.open[-1].text) is not None and not any(self._unseen[-1:]):
            pieces.append(text.translate(_RAISED) if self._raised else text)  # A footnote is not a number's digit.

    def close(self) -> None:
        """End a page. The parser has closed every element."""

    def _keep(self, table: _Table) -> None:
        """Keep a finished table as a sheet, unless it is empty, as one is that only lays other tables out."""
        sheet = table.builder.finish()
        self._cells += table.builder.height * table.builder.width
        enforce_extent(self._cells, 1, self._file_size)
        if not any(column.count() for column in sheet.columns):
            return
        if len(self.sheets) == _MOST_TABLES:
            message = f"The web page is past the limit of {_MOST_TABLES:,} tables."
            raise Refusal(Problem("past-a-limit", message, "Save only the table that you want."))
        is_named = table.name and table.name not in self.sheets and not table.name.startswith("Table ")
        self.sheets[table.name if is_named else f"Table {len(self.sheets) + 1}"] = sheet
