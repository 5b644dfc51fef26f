"""Opens CSV and other delimited text: detects its dialect and layout, and gives a sample and blocks."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from ingest import blocks, limits
from ingest.blocks import Block, Cells, Notice, Reader, Restart
from ingest.formats import serial_dates
from ingest.formats.content import Content
from ingest.formats.decoding import Chunk, show_bad_bytes, utf8_chunks, utf8_head, with_bad_bytes_marked
from ingest.formats.delimited.cutting import bounded_pieces, cut_blocks, enforce_row_size, whole_rows_end
from ingest.formats.delimited.dialect import Dialect, validate_settings
from ingest.formats.delimited.grammar import ParsedRow, grammar_of
from ingest.formats.delimited.sniffing import detect_dialect, shows_backslash_escapes
from ingest.formats.delimited.splitting import split
from ingest.formats.detection import empty_file
from ingest.formats.wrapping import noted
from ingest.layout import HEAD_ROWS, ChosenTable, Grid, GridSource, Layout, NeedsSurvey, sections_of, survey, view_of
from ingest.layout.grid import Piece
from ingest.layout.kinds import TEXT, is_column_name, kind_of
from ingest.layout.rows import PADDING
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.outline import CellRange, FileView, Section
from ingest.problems import Problem, Refusal
from ingest.verbatim import VerbatimCells, VerbatimText

_FEWEST_ROWS = 3
_FEWEST_HEAD_ROWS = 30
_HEAD_CELLS = 20_000
_MOST_HEAD_CELLS = 200_000
_CELLS_PER_COLUMN = 4
_MOST_EMPTY_ROWS = 1_000_000
_MOST_CELLS_ABOVE_TABLE = 20_000_000
_LINE_FEEDS = Problem(
    "line-feeds-in-cells",
    "Rows end with a carriage return, so a line feed alone was read as part of its cell.",
    "If it ends a row too, set the row delimiter to LF.",
    setting="row_delimiter",
)

ROW_NAMES = Problem(
    "row-names",
    "The header has one cell fewer than the rows, as in files written by R, so the first column was read as row names.",
    "If it is the last column's header that is missing, add it to the file.",
)


@dataclass(frozen=True)
class _DelimitedFile:
    """Everything that is needed to read a block of the file, on any machine."""

    content: Content
    dialect: Dialect
    table: ChosenTable
    top_bytes: int
    notices: tuple[Notice, ...]

    def pieces(self, size: int) -> Iterator[tuple[Chunk, bytes]]:
        """Yield the text of each block in the plain form, with the first rows of the next block."""
        return _cut(self.content, self.dialect, size, self.table.layout.width, self.top_bytes)

    def grid(self, data: bytes) -> Grid:
        """Split a block's text into the table's columns."""
        return _grid(data, self.dialect, self.table.layout.width)

    def read(self, data: bytes, start: int, offset: int | None) -> Cells:
        """Return the table's rows in a block of a surveyed file. `start` is the index of the block's first row."""
        cells = self.table.cells(grid := self.grid(data), start)
        return self.finished(self.located(cells, grid, data, offset), is_first=not start)

    def read_plain(self, data: bytes, first: bool, ahead: bytes, offset: int | None) -> Cells:
        """Return the rows of a block, or restart with a survey if they need one. `ahead` starts the next block."""
        following = partial(self.grid, ahead) if ahead else None
        try:
            cells = self.table.plain_cells(grid := self.grid(data), first=first, following=following)
        except NeedsSurvey:
            raise Restart(open_reader(self.content, self.table.options, surveyed=True)) from None
        return self.finished(self.located(cells, grid, data, offset), is_first=first)

    def located(self, cells: Cells, grid: Grid, data: bytes, offset: int | None) -> Cells:
        """Add to a block's cells where they are in the file, if they stand there verbatim at this offset."""
        if offset is None or not grid.is_verbatim or cells.rows is not None or self.table.found.group_labels:
            return cells
        layout = self.table.layout
        text = VerbatimText(
            path=str(self.content.source.path),
            start=offset,
            length=len(data),
            delimiter=self.dialect.delimiter,
            quote=self.dialect.quote,
            width=grid.frame.width,
        )
        own = (position for position in layout.columns if position < text.width)
        return VerbatimCells.of(cells, text, dict(zip(own, cells.columns.values(), strict=False)))

    def first_offset(self) -> int | None:
        """Return where the first block begins in the stored file, or None if its blocks are not that file's bytes."""
        if self.content.layers or self.content.encoding not in ("", "utf-8") or not self.dialect.is_plain:
            return None
        return len(BOM_UTF8) if self.content.head(len(BOM_UTF8)) == BOM_UTF8 else 0

    def finished(self, cells: Cells, *, is_first: bool) -> Cells:
        """Return a block with any serial numbers read as dates. The first gets the notices about the whole file."""
        options = self.table.options
        cells = serial_dates.with_serials_read(cells, options) if options.serial_dates else cells
        return noted(self.notices if is_first else (), cells)

    def blocks(self, *, surveyed: bool, may_escape: bool) -> Iterator[Block]:
        """Yield the blocks, and restart if a late row shows that backslashes escape quotes."""
        start, offset = 0, self.first_offset()
        for number, (piece, ahead) in enumerate(self.pieces(blocks.BLOCK_BYTES)):
            if may_escape and (escapes := shows_backslash_escapes(piece.data, self.dialect)) is not None:
                if escapes:
                    raise Restart(open_reader(self.content, replace(self.table.options, escape="\\")))
                may_escape = False
            if surveyed:
                yield Block(partial(self.read, piece.data, start, offset), piece.progress)
                start += self.grid(piece.data).height if ahead else 0
            else:
                yield Block(partial(self.read_plain, piece.data, not number, ahead, offset), piece.progress)
            offset = None if offset is None else offset + len(piece.data)


def _cut(content: Content, dialect: Dialect, size: int, width: int, top_bytes: int) -> Iterator[tuple[Chunk, bytes]]:
    # Splitting validates the text, so the main thread need not, unless it has to translate it.
    chunks = utf8_chunks(content, size, checked=not dialect.is_plain)
    return cut_blocks(dialect.plain_chunks(chunks), dialect, width, top_bytes)


def _grid(data: bytes, dialect: Dialect, width: int) -> Grid:
    """Split text into cells. A row with bytes that are not UTF-8 is a fault."""
    try:
        return split(data, dialect, max(width, 1))
    except UnicodeDecodeError:
        return split(with_bad_bytes_marked(data), dialect, max(width, 1))


def _source(content: Content, dialect: Dialect, rows: list[list[str]], head: bytes | None) -> GridSource:
    """Return the rows of the file's `head`, or of the whole file if that is None. `rows` are the first ones."""
    width = max(map(len, rows), default=1)

    def pieces() -> Iterator[Piece]:
        if head is None:
            texts: Iterator[bytes] = (piece.data for piece, _ in _cut(content, dialect, blocks.BLOCK_BYTES, width, 0))
        else:
            texts = bounded_pieces(head, dialect, width)
        return (partial(_grid, text, dialect) for text in texts)

    return GridSource(pieces, rows)


def open_reader(content: Content, options: Options, *, surveyed: bool = False) -> Reader:
    """Return the reader of a delimited file. A long one is read to its end now only if it is to be `surveyed`."""
    options = options.without("skip_rows") if options.range else options
    validate_settings(options)
    data, whole, dialect, records = _head(content, options)
    if dialect.ruler and dialect.ruler.has_header:
        options = options.with_defaults(header=True)
    may_escape = options.escape is None and not dialect.escape and bool(dialect.quote) and "\\" not in dialect.delimiter
    if may_escape and (escapes := shows_backslash_escapes(data, dialect)) is not None:
        if escapes:
            return open_reader(content, replace(options, escape="\\"))
        may_escape = False
    rows, notices = _first_rows(data, dialect, records, options)
    in_force = _with_dialect(options, dialect, _line_end(data, records))
    head = _Head(
        None if not whole and (surveyed or _is_far_down(options, data, content)) else data,
        whole,
        rows,
        records,
        notices,
    )
    return _reader(content, dialect, head, options, in_force, may_escape=may_escape)


def _is_far_down(options: Options, data: bytes, content: Content) -> bool:
    """Tell whether the range starts too late for the file's first bytes to show its table."""
    area = CellRange.parse(options.range or "")
    return area is not None and area.top + HEAD_ROWS > data.count(b"\n") and not content.partial


def _first_rows(
    data: bytes, dialect: Dialect, records: list[ParsedRow], options: Options
) -> tuple[list[list[str]], tuple[Notice, ...]]:
    """Return the cells of the first rows, and the notices about how they were read."""
    # Margins do not count, and a spreadsheet may write up to 16,384 cells to a row.
    limits.COLUMNS.enforce(max((len(record.cells or ()) for record in records), default=0) // _CELLS_PER_COLUMN)
    rows = [[show_bad_bytes(dialect.restore(cell)) for cell in _cells(record, data, dialect)] for record in records]
    _require_rows(rows)
    notices = []
    if options.header is not False and header_lacks_row_names(records[options.skip_rows or 0 :], data, dialect):
        rows[options.skip_rows or 0].insert(0, "")
        notices.append(Notice(ROW_NAMES))
    if dialect.row_delimiter and options.row_delimiter is None:
        notices.append(Notice(_LINE_FEEDS))
    return rows, tuple(notices)


class _Head(NamedTuple):
    """The start of a file."""

    data: bytes | None
    """The text to survey, or None to survey all of a long file."""
    is_whole: bool
    rows: list[list[str]]
    records: list[ParsedRow]
    notices: tuple[Notice, ...]


def _reader(
    content: Content, dialect: Dialect, head: _Head, options: Options, in_force: Options, *, may_escape: bool
) -> Reader:
    """Find the table, and return its reader."""
    records, notices = head.records, head.notices
    surveyed = head.is_whole or head.data is None
    source = partial(_source, content, dialect, head.rows, head.data)
    options = options.with_defaults(breaks=in_force.breaks) if dialect.ruler else options
    found = survey(held := source(), options, is_whole=surveyed)
    layout = found.table.layout
    _require_room(layout, len(records))
    top_bytes = records[layout.top - 1].end if 0 < layout.top <= len(records) else 0
    sample = found.table.sample(held, options.sample_rows or DEFAULT_SAMPLE_ROWS, is_whole=surveyed)
    notices += serial_dates.offers(sample, options)
    file = _DelimitedFile(content, dialect, found.table, top_bytes, notices)
    is_plain = found.is_plain and layout.top <= len(records)

    @cache
    def whole_reader() -> Reader:
        return open_reader(content, options, surveyed=True)

    def read_blocks() -> Iterator[Block]:
        if not (surveyed or is_plain):
            raise Restart(whole_reader())
        yield from file.blocks(surveyed=surveyed, may_escape=may_escape)

    def view(to_the_end: bool) -> FileView:
        if to_the_end and not surveyed and (whole_view := whole_reader().view):
            return whole_view(True)
        return view_of(source(), found, is_whole=surveyed)

    def sections(to_the_end: bool) -> tuple[Section, ...]:
        return whole_reader().sections(True) if to_the_end and not surveyed else sections_of(source(), found.tables)

    in_force = found.table.in_force(in_force)
    return Reader(
        options=in_force,
        sample=file.finished(sample, is_first=True),
        blocks=read_blocks,
        outline=found.outline(),
        view=view,
        sections=sections,
    )


def _with_dialect(options: Options, dialect: Dialect, line_end: str) -> Options:
    """Return the settings with the detected dialect filled in."""
    return options.with_defaults(
        delimiter=(dialect.ruler.bar or None) if dialect.ruler else dialect.delimiter,
        breaks=",".join(map(str, dialect.ruler.breaks)) or None if dialect.ruler else None,
        row_delimiter=dialect.row_delimiter or line_end,
        quote=dialect.quote,
        escape=dialect.escape or dialect.quote,
        multiline=dialect.multiline,
    )


def _require_rows(rows: list[list[str]]) -> None:
    """Raise a Refusal if the first rows are all blank."""
    if not any(cell.strip(PADDING) for row in rows for cell in row):
        raise empty_file() if len(rows) < _MOST_EMPTY_ROWS else _starts_too_late(f"{_MOST_EMPTY_ROWS:,} lines")


def _require_room(layout: Layout, first_rows: int) -> None:
    """Raise a Refusal if the rows above the table would fill the memory, since the first block holds them all."""
    if layout.top <= first_rows and layout.top * layout.width > _MOST_CELLS_ABOVE_TABLE:
        raise _starts_too_late(f"{_MOST_CELLS_ABOVE_TABLE:,} cells")


def _starts_too_late(limit: str) -> Refusal:
    message = f"No table starts within the file's first {limit}, which is the limit."
    return Refusal(Problem("past-a-limit", message, "Delete the lines above the table."))


def _head(content: Content, options: Options) -> tuple[bytes, bool, Dialect, list[ParsedRow]]:
    """Return the first whole rows in the plain form, whether they are the whole file, their dialect, and the parsed
    rows that decide the layout.
    """
    size = blocks.SAMPLE_BYTES
    while True:
        text, whole = utf8_head(content, size)
        dialect = detect_dialect(text, options)
        data = dialect.to_plain(text)
        end = len(data) if whole else whole_rows_end(data, dialect, len(data))
        enforce_row_size(len(data) - end)
        records, filled = _first_records(data[:end], dialect, options.skip_rows or 0)
        if whole or filled >= _FEWEST_ROWS or len(records) >= _MOST_EMPTY_ROWS or len(content.head(size + 1)) <= size:
            return data[:end], whole, dialect, records
        size *= 4


def _first_records(data: bytes, dialect: Dialect, skipped: int) -> tuple[list[ParsedRow], int]:
    """Parse enough rows to decide the layout, and count those below the skipped ones that are not empty."""
    records: list[ParsedRow] = []
    filled = cells = 0
    for record in islice(grammar_of(dialect).records(data), _MOST_EMPTY_ROWS):
        if dialect.ruler:
            line = data[record.start : record.end].decode().rstrip("\r\n")
            record = record._replace(cells=dialect.ruler.cells(line) or [line])
        elif dialect.aligned:
            record = record._replace(cells=list(filter(None, record.cells or ())) or [""])
        records.append(record)
        filled += len(records) > skipped and (record.cells is None or any(record.cells))
        cells += len(record.cells or ()) if filled else 0
        if filled >= HEAD_ROWS or cells > (_HEAD_CELLS if filled >= _FEWEST_HEAD_ROWS else _MOST_HEAD_CELLS):
            break
    return records, filled


def _cells(record: ParsedRow, data: bytes, dialect: Dialect) -> list[str]:
    """Return a row's cells.

    One with an unclosed quote is split at every delimiter, since it may still be the header.
    """
    return record.cells or data[record.start : record.end].decode().rstrip("\r\n").split(dialect.plain_delimiter)


def _line_end(data: bytes, records: list[ParsedRow]) -> str:
    """Return the line end that all these rows have, or LF if they differ."""
    for end in ("\r\n", "\r"):
        if all(data.endswith(end.encode(), 0, record.end) for record in records[:-1] or records):
            return end
    return "\n"


def header_lacks_row_names(records: Sequence[ParsedRow], data: bytes, dialect: Dialect) -> bool:
    """Tell whether the header leaves out a first column of row names, as R's `write.table` does.

    An example is `"x" "y"` above `"1" 0.5 7`. Every sign must be there, since a wrong guess would shift every column.
    """
    rows = [record.cells or [] for record in records if record.cells != [""]]
    if not _has_extra_first_column(rows) or rows[0] != records[0].cells:
        return False
    header, *body = rows
    if all(data.startswith(b'"', record.start) for record in records if record.cells != [""]):
        # R quotes the names even where they are numbers. A title would stand above a header, which is not row 1.
        return body[0][0].isdecimal() or _are_measurements(body)
    if is_column_name(header[0]) and kind_of(body[0][0]) != kind_of(body[0][1]):
        return False
    return dialect.delimiter in ("\t", " ") and len(header) > 1 and (body[0][0] == "1" or _are_measurements(body))


def _has_extra_first_column(rows: list[list[str]]) -> bool:
    """Tell whether each row below a full header is one cell longer than it, and starts with a name of its own."""
    if len(rows) < _FEWEST_ROWS or {len(row) for row in rows[1:]} != {len(rows[0]) + 1}:
        return False
    header, *body = rows
    return all(header) and any(row[-1].strip() for row in body) and len({row[0] for row in body}) == len(body)


def _are_measurements(body: Sequence[Sequence[str]]) -> bool:
    """Tell whether each row starts with a name, and the first has a number or date too, as in `Mazda 21.0 6`."""
    return all(kind_of(row[0]) == TEXT for row in body) and any(kind_of(cell) != TEXT for cell in body[0] if cell)
