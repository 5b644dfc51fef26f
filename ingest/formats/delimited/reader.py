"""Opens CSV and other delimited text: detects its dialect and layout, and gives a sample and blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from ingest import blocks, limits
from ingest.blocks import Block, Cells, Notice, Reader, Restart
from ingest.formats.content import Content
from ingest.formats.decoding import Chunk, show_bad_bytes, utf8_chunks, utf8_head, with_bad_bytes_marked
from ingest.formats.delimited.cutting import bounded_pieces, cut_blocks, enforce_row_size, whole_rows_end
from ingest.formats.delimited.dialect import Dialect, validate_settings
from ingest.formats.delimited.grammar import ParsedRow, grammar_of
from ingest.formats.delimited.sniffing import detect_dialect, shows_backslash_escapes
from ingest.formats.delimited.splitting import split
from ingest.formats.detection import empty_file
from ingest.formats.wrapping import noted
from ingest.layout import HEAD_ROWS, Grid, Layout, layout_of
from ingest.layout.kinds import TEXT, is_column_name, kind_of
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Problem, Refusal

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
    "The header is one cell short, as R writes it, so the first column was read as the names of the rows.",
    "If it is the last column's header that is missing, add it to the file.",
)


@dataclass(frozen=True)
class _DelimitedFile:
    """Everything that is needed to read a block of the file, on any machine."""

    content: Content
    dialect: Dialect
    layout: Layout
    top_bytes: int
    notices: tuple[Notice, ...]

    def pieces(self, size: int) -> Iterator[tuple[Chunk, bytes]]:
        """Yield the text of each block in the plain form, with the first rows of the next block."""
        # Splitting validates the text, so the main thread need not, unless it has to translate it.
        chunks = utf8_chunks(self.content, size, checked=not self.dialect.is_plain)
        return cut_blocks(self.dialect.plain_chunks(chunks), self.dialect, self.layout.width, self.top_bytes)

    def grid(self, data: bytes) -> Grid:
        """Split a block's text into cells. A row with bytes that are not UTF-8 is a fault."""
        try:
            return split(data, self.dialect, self.layout.width)
        except UnicodeDecodeError:
            return split(with_bad_bytes_marked(data), self.dialect, self.layout.width)

    def read(self, data: bytes, number: int, ahead: bytes, size: int) -> Cells:
        """Return the table's rows in block `number`. `ahead` is the start of the next block, if there is one."""

        def earlier() -> Iterable[Grid]:
            return (self.grid(piece.data) for piece, _ in islice(self.pieces(size), number))

        following = partial(self.grid, ahead) if ahead else None
        cells = self.layout.cells(
            self.grid(data), first=not number, last=not ahead, earlier=earlier, following=following
        )
        return noted(() if number else self.notices, cells)


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of a delimited file. It restarts if a late row shows that backslashes escape quotes."""
    validate_settings(options)
    data, whole, dialect, records = _head(content, options)
    if dialect.ruler and dialect.ruler.has_header:
        options = options.with_defaults(header=True)
    may_escape = options.escape is None and not dialect.escape and bool(dialect.quote) and "\\" not in dialect.delimiter
    if may_escape and (escapes := shows_backslash_escapes(data, dialect)) is not None:
        if escapes:
            return open_reader(content, replace(options, escape="\\"))
        may_escape = False
    # Margins do not count, and a spreadsheet may write up to 16,384 cells to a row.
    limits.COLUMNS.enforce(max((len(record.cells or ()) for record in records), default=0) // _CELLS_PER_COLUMN)
    rows = [[show_bad_bytes(dialect.restore(cell)) for cell in _cells(record, data, dialect)] for record in records]
    notices: tuple[Notice, ...] = ()
    if options.header is not False and header_lacks_row_names(records[options.skip_rows or 0 :], data, dialect):
        rows[options.skip_rows or 0].insert(0, "")
        notices += (Notice(ROW_NAMES),)
    if dialect.row_delimiter and options.row_delimiter is None:
        notices += (Notice(_LINE_FEEDS),)
    layout = layout_of(rows, options)
    _require_table(rows, layout)
    file = _DelimitedFile(content, dialect, layout, records[layout.top - 1].end if layout.top else 0, notices)

    def read_blocks() -> Iterator[Block]:
        size, watching = blocks.BLOCK_BYTES, may_escape
        for number, (piece, ahead) in enumerate(file.pieces(size)):
            if watching and (escapes := shows_backslash_escapes(piece.data, dialect)) is not None:
                if escapes:
                    raise Restart(open_reader(content, replace(options, escape="\\")))
                watching = False
            yield Block(partial(file.read, piece.data, number, ahead, size), piece.progress)

    in_force = layout.options(options).with_defaults(
        delimiter=(dialect.ruler.bar or None) if dialect.ruler else dialect.delimiter,
        breaks=",".join(map(str, dialect.ruler.breaks)) or None if dialect.ruler else None,
        row_delimiter=dialect.row_delimiter or _line_end(data, records),
        quote=dialect.quote,
        escape=dialect.escape or dialect.quote,
        multiline=dialect.multiline,
    )
    return Reader(options=in_force, sample=_sample(file, data, whole, options), blocks=read_blocks)


def _require_table(rows: list[list[str]], layout: Layout) -> None:
    """Raise a Refusal if the first rows are all blank, or if those above the table would fill the memory."""
    is_blank = not any(cell.strip() for row in rows for cell in row)
    if is_blank and len(rows) < _MOST_EMPTY_ROWS:
        raise empty_file()
    if is_blank or layout.top * layout.width > _MOST_CELLS_ABOVE_TABLE:
        limit = f"{_MOST_EMPTY_ROWS:,} lines" if is_blank else f"{_MOST_CELLS_ABOVE_TABLE:,} cells"
        message = f"No table starts within the file's first {limit}, which is the limit."
        raise Refusal(Problem("past-a-limit", message, "Delete the lines above the table."))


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


def _sample(file: _DelimitedFile, data: bytes, whole: bool, options: Options) -> Cells:
    """Return the table's first rows, for the preview."""
    first = next(bounded_pieces(data, file.dialect, file.layout.width, file.top_bytes))
    grid = file.grid(first)
    count = file.layout.top + (options.sample_rows or DEFAULT_SAMPLE_ROWS)
    last = whole and first is data and grid.frame.height <= count
    return noted(file.notices, file.layout.cells(grid.head(count), first=True, last=last))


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
