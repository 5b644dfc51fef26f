"""Reading back an export that is known to be unchanged. Nothing is detected or inferred, so nothing is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import msgspec
import polars as pl

from ingest.blocks import BLOCK_BYTES, SAMPLE_BYTES, Block, Cells, Field, Notice, Reader, fields_for
from ingest.column_types import dtype, parse
from ingest.exports.csv import unguard
from ingest.formats import open_files
from ingest.formats.wrapping import transformed
from ingest.input_file import InputFile
from ingest.options import DEFAULT_SAMPLE_ROWS, SKIPPABLE, Options
from ingest.problems import Problem
from ingest.types import NESTED, ColumnType, Reading

NOTICE = Problem("own-export", "This is an unchanged export of the table, and is read exactly as it was written.")
_LAYOUTS = {
    "csv": Options(
        format="csv",
        encoding="utf-8",
        delimiter=",",
        quote='"',
        escape='"',
        header=True,
        keep=("header-rows", "notes", "total"),
    ),
    "jsonl": Options(format="json", encoding="utf-8"),
    "xlsx": Options(format="excel", header=True, skip_rows=0, keep=SKIPPABLE),
}


def read_back(input_file: InputFile, format: str, columns: Sequence[tuple[str, ColumnType]], *, raw: bool) -> Reader:
    """Return a reader of an unchanged export. `columns` has the header and the type of each exported column."""
    if format == "parquet":
        return open_files([input_file], Options(format=format))
    fields = [replace(f, type=kind) for f, (_, kind) in zip(fields_for(h for h, _ in columns), columns, strict=True)]
    if format == "xlsx":
        reader = open_files([input_file], _LAYOUTS[format])
    else:
        blocks = partial(_blocks, input_file, format, fields, raw)
        sample = next(blocks(SAMPLE_BYTES, DEFAULT_SAMPLE_ROWS)).read()
        reader = Reader(options=_LAYOUTS[format], sample=sample, blocks=blocks)
    return transformed(reader, partial(_typed, fields))


def _typed(fields: Sequence[Field], cells: Cells) -> Cells:
    columns = {field: _values(text, field.type) for field, text in zip(fields, cells.columns.values(), strict=True)}
    return replace(cells, columns=columns, notices=(Notice(NOTICE, cells.height),), numbers=frozenset())


def _values(text: pl.Series, kind: ColumnType | None) -> pl.Series:
    assert kind is not None
    if dtype(kind).is_float() or dtype(kind) == pl.String:  # To the parser, NaN is a word for NULL.
        return text.cast(dtype(kind))
    return text.str.decode("base64") if dtype(kind) == pl.Binary else parse(text, Reading(kind)).values


def _blocks(
    input_file: InputFile,
    format: str,
    fields: Sequence[Field],
    raw: bool,
    size: int = BLOCK_BYTES,
    most: int | None = None,
) -> Iterator[Block]:
    whole, quoted = input_file.size, format == "csv"
    with input_file.path.open("rb") as file:
        above = int(quoted and bool(_lines(file, 0, quoted)))
        while True:
            lines = _lines(file, size, quoted)
            texts = partial(_csv, lines, len(fields), raw) if quoted else partial(_jsonl, lines, fields)
            yield Block(partial(_cells, fields, texts, above, most), file.tell() / max(whole, 1))
            if file.tell() >= whole:
                return
            above = 0


def _lines(file: BinaryIO, size: int, quoted: bool) -> bytes:
    """Read `size` bytes, and the rest of the row that they end in."""
    pieces = [file.read(size) + file.readline()]
    quotes = pieces[0].count(b'"') if quoted else 0
    while quotes % 2 and (line := file.readline()):
        pieces.append(line)
        quotes += line.count(b'"')
    return b"".join(pieces)


def _cells(fields: Sequence[Field], texts: "partial[list[pl.Series]]", above: int, most: int | None) -> Cells:
    columns = {field: text.slice(0, most) for field, text in zip(fields, texts(), strict=True)}
    height = len(columns[fields[0]])
    rows = pl.int_range(above + 1, above + height + 1, eager=True)
    return Cells(columns=columns, height=height, span=above + height, rows=rows)


def _csv(lines: bytes, width: int, raw: bool) -> list[pl.Series]:
    header = ",".join(map(str, range(width))) + "\n"  # So that no first cell is taken for a byte order mark.
    return [text if raw else unguard(text) for text in pl.read_csv(header.encode() + lines, infer_schema=False)]


def _jsonl(lines: bytes, fields: Sequence[Field]) -> list[pl.Series]:
    rows = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode_lines(lines)
    written = zip(*(map(bytes, row.values()) for row in rows), strict=True) if rows else [()] * len(fields)
    texts = [pl.Series(cells, dtype=pl.Binary).cast(pl.String).replace("null", None) for cells in written]
    return [
        text if f.type and f.type.name in NESTED else _unquoted(text) for f, text in zip(fields, texts, strict=True)
    ]


def _unquoted(text: pl.Series) -> pl.Series:
    quoted = text.str.starts_with('"').arg_true()
    return text.scatter(quoted, text.gather(quoted).str.json_decode(pl.String)) if len(quoted) else text
