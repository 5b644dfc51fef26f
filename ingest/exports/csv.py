"""CSV, with a guard against formulas that an upload can take off again."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from ingest.blocks import Cells, Notice, Reader, fields_for
from ingest.column_types import as_text
from ingest.formats.wrapping import transformed
from ingest.problems import Problem
from ingest.schema import Column

# Apostrophes that are already there count as part of the formula, which makes the guard invertible.
_FORMULA = r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])"


def chunks(batches: Iterable[pl.DataFrame], columns: Sequence[Column], *, raw: bool) -> Iterator[bytes]:
    """Yield the header and then each batch as CSV. With `raw`, there is no formula guard and no byte order mark."""
    header = pl.DataFrame({column.name: [column.display_name] for column in columns})
    # Without a byte order mark, Excel reads the file in a legacy encoding.
    yield _lines(header, raw=raw, bom=not raw)
    for batch in batches:
        yield _lines(batch, raw=raw)


def _lines(batch: pl.DataFrame, *, raw: bool, bom: bool = False) -> bytes:
    out = io.BytesIO()
    cells = pl.DataFrame({values.name: _cells(values, raw=raw) for values in batch})
    cells.write_csv(out, include_header=False, include_bom=bom, quote_style="never")
    return out.getvalue()


def _cells(values: pl.Series, *, raw: bool) -> pl.Series:
    text = as_text(values)
    if values.dtype not in (pl.String, pl.Binary):
        return text
    if not raw:
        text = text.str.replace(f"^({_FORMULA})", "'${1}")
    # Other usual delimiters are quoted too, so that no reader takes one of them for this file's.
    needs_quotes = text.str.contains(r'^$|[",;|\t\r\n]').fill_null(False)
    if not needs_quotes.any():
        return text
    return ('"' + text.str.replace_all('"', '""', literal=True) + '"').zip_with(needs_quotes, text)


def unguarded(reader: Reader) -> Reader:
    """Return a reader that gives a CSV export's cells as the values that they were made from."""
    return transformed(reader, _unguard_cells) if reader.options.format == "csv" else reader


def _unguard_cells(cells: Cells) -> Cells:
    fields = list(cells.columns)
    headers = [field.header for field in fields]
    if (plain := unguard(pl.Series(headers, dtype=pl.String)).to_list()) != headers:
        fields = fields_for(plain)
    columns = dict(zip(fields, cells.columns.values(), strict=True))
    notices = list(cells.notices)
    for field, values in columns.items():
        if values.dtype != pl.String or not values.str.starts_with("'").any():
            continue
        columns[field] = unguard(values)
        if rows := cells.row_numbers().filter(columns[field] != values).to_list():
            message = (
                "Exports put an apostrophe before text that looks like a formula. That apostrophe was removed again."
            )
            notices.append(Notice(Problem("formula-guard-removed", message, row=rows[0], column=field.key), len(rows)))
    return replace(cells, columns=columns, notices=tuple(notices))


def unguard(text: pl.Series) -> pl.Series:
    """Return the text without the apostrophe that an export puts before a formula: `'=1+1` becomes `=1+1`."""
    return text.str.replace(f"^'({_FORMULA})", "${1}")
