"""Rows for a spreadsheet to fetch: every cell as text, and the type that each column can take without loss.

    {"rows": [["007", "2024-04-03"]], "columns": [{"name": "Code", "type": "text"}, {"name": "Day", "type": "date"}]}

Given CSV or a workbook, Power Query and Google Sheets guess the types again, and make 7 of `007`. A CSV file that was
cut off also passes for a shorter table, which JSON cannot.
"""

import io
from collections.abc import Iterable, Iterator, Sequence

import msgspec
import polars as pl

from ingest.column_types import as_text
from ingest.exports import SLICE_CELLS
from ingest.exports.excel_limits import EXACT_DIGITS, FIRST_DATE
from ingest.exports.jsonl import json_strings
from ingest.schema import Column
from ingest.types import INTEGERS

TEXT = "text"
_TYPES = {
    **dict.fromkeys(INTEGERS, "integer"),
    **dict.fromkeys(("FLOAT", "DOUBLE", "DECIMAL"), "number"),
    "BOOLEAN": "boolean",
    "DATE": "date",
    "DATETIME": "datetime",
}


def chunks(batches: Iterable[pl.DataFrame], columns: Sequence[Column]) -> Iterator[bytes]:
    """Yield the document. The columns come last, since one value that would be changed makes its column text."""
    types = {column.name: _TYPES.get(column.type.name, TEXT) for column in columns}
    yield b'{"rows":['
    separator = b""
    for batch in (each for whole in batches for each in whole[list(types)].iter_slices(SLICE_CELLS // len(types))):
        types |= {each.name: TEXT for each in batch if types[each.name] != TEXT and not _fits_spreadsheet(each)}
        yield separator + _rows(batch)
        separator = b","
    described = [{"name": name, "type": kind} for name, kind in zip(_headers(columns), types.values(), strict=True)]
    yield b'],"columns":' + msgspec.json.encode(described) + b"}"


def _rows(batch: pl.DataFrame) -> bytes:
    """Return the rows as JSON arrays, with commas between them."""
    cells = pl.DataFrame({values.name: _cells(values) for values in batch})
    rows = cells.select(pl.concat_str(pl.lit("["), pl.concat_str(pl.all(), separator=","), pl.lit("]")))
    out = io.BytesIO()
    rows.write_csv(out, include_header=False, quote_style="never", line_terminator=",")
    return out.getvalue().removesuffix(b",")


def _cells(values: pl.Series) -> pl.Series:
    quoted = json_strings(values) if values.dtype == pl.String else '"' + as_text(values) + '"'
    return quoted.fill_null("null").rename(values.name)


def _fits_spreadsheet(values: pl.Series) -> bool:
    """Tell whether a spreadsheet's number or date cells hold all these values exactly."""
    if values.dtype.is_float():
        return values.is_finite().all()
    if values.dtype.is_numeric():
        # The zeros that pad a DECIMAL's fraction are no digits to lose: 1.500000000000000000 fits, and 10^15 does not.
        digits = as_text(values)
        if values.dtype.is_decimal() and digits.str.contains(".", literal=True).any():
            digits = digits.str.strip_chars_end("0").str.replace(".", "", literal=True)
        return (digits.str.strip_chars_start("-0").str.len_bytes() <= EXACT_DIGITS).all()
    if values.dtype == pl.Datetime:
        return (values.dt.date() >= FIRST_DATE).all() and (values.dt.microsecond() == 0).all()
    return values.dtype != pl.Date or (values >= FIRST_DATE).all()


def _headers(columns: Sequence[Column]) -> list[str]:
    """Return the display names, made unique whatever their case, as Power Query and Excel's tables need them to be."""
    headers: dict[str, str] = {}
    for column in columns:
        header = column.display_name.strip() or column.name
        while header.casefold() in headers:
            header = f"{header} ({column.name})"
        headers[header.casefold()] = header
    return list(headers.values())
