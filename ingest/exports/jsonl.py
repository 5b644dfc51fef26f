"""JSON Lines: an object per row, keyed by physical name."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ingest.column_types import as_text
from ingest.schema import Column
from ingest.types import NESTED


def chunks(batches: Iterable[pl.DataFrame], columns: Sequence[Column]) -> Iterator[bytes]:
    """Yield each batch as JSON Lines."""
    for batch in batches:
        pieces = []
        for place, column in enumerate(columns):
            opening = ("," if place else "{") + json.dumps(column.name) + ":"
            pieces += [pl.lit(opening), pl.lit(_as_json(batch[column.name], column)).fill_null("null")]
        out = io.BytesIO()
        pl.select(pl.concat_str(*pieces, pl.lit("}"))).write_csv(out, include_header=False, quote_style="never")
        yield out.getvalue()


def _as_json(values: pl.Series, column: Column) -> pl.Series:
    text = as_text(values)
    if column.type.name in NESTED:
        # Valid JSON has raw line ends only between its tokens. Left as text, its numbers keep every digit.
        return text.str.replace_all(r"[\r\n][ \t\r\n]*", "")
    if values.dtype.is_integer() or values.dtype == pl.Boolean:
        return text
    if values.dtype.is_float():
        # JSON has no number for NaN or Infinity, and null would mean that there was no value.
        return text.zip_with(values.is_finite().fill_null(True), '"' + text + '"')
    if values.dtype != pl.String:
        return '"' + text + '"'
    return json_strings(text)


def json_strings(text: pl.Series) -> pl.Series:
    """Return each value as a JSON string, in quotes and with its escapes."""
    encoded = text.rename("v").to_frame().to_struct().struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}")
