"""Cuts delimited text in the plain form into blocks of whole rows, without parsing most of it."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ingest import blocks, limits
from ingest.formats.counting import occurrences
from ingest.formats.decoding import Chunk
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.grammar import LINE, grammar_of
from ingest.layout import TAIL_ROWS

_SHEET_ROWS = 2**20
"""A spreadsheet may export empty rows down to its last one. They stay in one block with the total row above them."""
_MOST_GATHERED_CELLS = 8_000_000
_LEAST_BYTES_PER_CLEAN_CELL = 3
_PEEK_BYTES = 65536
_MOST_STEPS_BACK = 20
_SEARCH_WINDOW_BYTES = 4096
_CELLS_IN_LONGEST_ROW = 3


def whole_rows_end(data: bytes, dialect: Dialect, limit: int) -> int:
    """Return a place shortly before `limit` where a row surely ends, or 0. `data` must start with a row."""
    grammar = grammar_of(dialect)
    limit -= limit >= len(data) and data.endswith(b"\r")  # Its line feed may follow.
    last = end = _line_start(data, limit)
    if not grammar.quote or not dialect.multiline:
        return end
    for _ in range(_MOST_STEPS_BACK):
        # Quotes inside a cell come in pairs, so a cell that is open here began at the last unpaired one.
        quote = _last_unpaired(data, grammar.quote, end)
        if quote < 0 or not _may_open(data, quote, dialect):
            break
        cell = grammar.quoted_rest.match(data, quote + 1)
        if not cell or (cell.end() == len(data) and len(data) - quote > limits.CELL_SIZE.value):
            break
        end = _line_start(data, quote)
    else:
        end = 0
    return end or _parse_rows_until(data, dialect, last)


def _line_start(data: bytes, position: int) -> int:
    """Return where the line that holds `position` starts."""
    start = data.rfind(b"\n", 0, position) + 1
    carriage_return = data.rfind(b"\r", start, position - (data[position : position + 1] == b"\n"))
    return max(start, carriage_return + 1)


def _last_unpaired(data: bytes, quote: bytes, end: int) -> int:
    """Return the place of the last quote before `end` that is not one of a doubled pair, or -1."""
    size = _SEARCH_WINDOW_BYTES
    while (end := data.rfind(quote, 0, end) + 1) > 0:
        start = max(0, end - size)
        while start and data[start - 1 : start] == quote:
            start -= 1
        if (found := data[start:end].replace(quote * 2, b"__").rfind(quote)) >= 0:
            return start + found
        end, size = start, size * 4
    return -1


def _may_open(data: bytes, quote: int, dialect: Dialect) -> bool:
    """Tell whether the quote at this place could open a cell, judging by the character before it."""
    before = data[max(0, quote - 1) : quote]
    return before in f"{dialect.plain_delimiter}{dialect.plain_quote}\r\n =".encode()


def _parse_rows_until(data: bytes, dialect: Dialect, end: int) -> int:
    """Return the end of the last whole row before `end`, by parsing every row.

    This is the slow way, for text in which any quote could open a cell as well as close one.
    """
    grammar = grammar_of(dialect)
    position = 0
    while position < end:
        row = grammar.whole_row(data, position)
        if not row and len(data) - position <= limits.CELL_SIZE.value and grammar.open_row.match(data, position):
            break
        row = row or LINE.match(data, position)
        if not row or row.end() > end:
            break
        position = row.end()
    return position


def enforce_row_size(size: int) -> None:
    """Raise a Refusal if a row is as long as several of the largest cells, since it is held in memory whole."""
    limits.CELL_SIZE.enforce(size // _CELLS_IN_LONGEST_ROW)


def _pieces(chunks: Iterable[Chunk], dialect: Dialect, least: int) -> Iterator[Chunk]:
    """Yield the text in pieces of whole rows. The first piece has at least `least` bytes."""
    held: list[bytes] = []
    size, wanted = 0, least
    for chunk in chunks:
        held.append(chunk.data)
        size += len(chunk.data)
        if size <= wanted:
            continue
        data = b"".join(held)
        end = whole_rows_end(data, dialect, len(data))
        if end and end >= least:
            yield Chunk(data[:end], chunk.progress)
            held, size, wanted, least = [data[end:]], len(data) - end, 0, 0
        else:
            enforce_row_size(size - end)
            held, wanted = [data], size * 3 // 2  # To look again after each chunk would take quadratic time.
    yield Chunk(b"".join(held), 1)


def bounded_pieces(data: bytes, dialect: Dialect, width: int, least: int = 0) -> Iterator[bytes]:
    """Yield the same rows in pieces that each fit a block. The first piece has more than `least` bytes.

    Short and blank rows are filled up with empty cells, so a piece's bytes alone do not bound its memory.
    """
    crowded = _is_crowded(data[least:], dialect, max(width, 1))
    if crowded and (middle := whole_rows_end(data, dialect, (len(data) + least) // 2)) > least:
        yield from bounded_pieces(data[:middle], dialect, width, least)
        yield from bounded_pieces(data[middle:], dialect, width)
    else:
        yield data


def _is_crowded(data: bytes, dialect: Dialect, width: int) -> bool:
    """Tell whether the text has too many rows for one block.

    Blank and bad rows take the most memory. Text may have more rows if its counts of bytes, delimiters and quotes are
    those of a clean table, since a narrow table is read more slowly in short blocks.
    """
    most_rows = min(blocks.BLOCK_ROWS, blocks.BLOCK_CELLS // width)
    if len(data) <= most_rows or (lines := _count_lines(data)) <= most_rows:
        return False
    if lines * width > min(blocks.BLOCK_CELLS, len(data) // _LEAST_BYTES_PER_CLEAN_CELL):
        return True
    quotes = occurrences(data, dialect.plain_quote) if dialect.quote else 0
    return occurrences(data, dialect.plain_delimiter) != lines * (width - 1) or quotes % (2 * lines) != 0


def _count_lines(data: bytes) -> int:
    """Return the number of lines, whether they end with LF, CR or both."""
    return max(occurrences(data, "\n"), occurrences(data, "\r"))


def cut_blocks(chunks: Iterable[Chunk], dialect: Dialect, width: int, least: int) -> Iterator[tuple[Chunk, bytes]]:
    """Yield the blocks, each with the first rows of the next.

    The first has at least `least` bytes, and the last has the table's last rows, where a total may be.
    """
    blank = re.escape(dialect.plain_delimiter + dialect.plain_quote)
    filled_line = re.compile(rf"[^\s{blank}][^\r\n]*".encode())
    ready: Chunk | None = None
    gathered: list[bytes] = []
    filled = rows = 0
    follows_data = True
    most_rows = min(_SHEET_ROWS, _MOST_GATHERED_CELLS // max(width, 1))
    for piece in _pieces(chunks, dialect, least):
        for data in bounded_pieces(piece.data, dialect, width, least):
            gathered.append(data)
            least = 0
            filled += len(list(islice(filled_line.finditer(data), TAIL_ROWS)))
            rows += _count_lines(data) if filled < TAIL_ROWS else 0
            if filled >= TAIL_ROWS or rows > (most_rows if follows_data or filled else 0):
                block = b"".join(gathered)
                if ready:
                    yield ready, _first_rows(block, dialect)
                ready = Chunk(block, piece.progress)
                follows_data = filled > 0
                gathered, filled, rows = [], 0, 0
    yield Chunk(b"".join([ready.data, *gathered] if ready else gathered), 1), b""


def _first_rows(data: bytes, dialect: Dialect) -> bytes:
    """Return the whole rows at the start of a block."""
    return data if len(data) <= _PEEK_BYTES else data[: whole_rows_end(data, dialect, _PEEK_BYTES) or None]
