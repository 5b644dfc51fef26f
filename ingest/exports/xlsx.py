"""A table as an Excel workbook."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ingest.column_types import as_text
from ingest.exports.sheets import TEXT, OutputSheet, SheetHeading, workbook_chunks
from ingest.schema import Column
from ingest.types import INTEGERS, ColumnType

_NUMBER_FORMATS = {
    **dict.fromkeys(("BOOLEAN", "FLOAT", "DOUBLE"), "General"),
    **dict.fromkeys(INTEGERS, "0"),  # As General, twelve digits are shown as 1.23457E+11.
    "DATE": "yyyy-mm-dd",
    "DATETIME": "yyyy-mm-dd hh:mm:ss",
}
_MOST_PLACES = 30


def chunks(batches: Iterable[pl.DataFrame], columns: Sequence[Column]) -> Iterator[bytes]:
    """Yield a workbook with the rows on one sheet, under their display names."""
    rows = (row for batch in batches for row in pl.DataFrame(list(map(cell_values, batch, columns))).iter_rows())
    return workbook_chunks([OutputSheet("Data", list(map(heading, columns)), rows)])


def heading(column: Column) -> SheetHeading:
    """Return a column's header, with the number format of its cells."""
    return SheetHeading(column.display_name, _number_format(column.type))


def _number_format(column_type: ColumnType) -> str:
    if column_type.name == "DECIMAL":
        return f"{0:.{min(column_type.scale, _MOST_PLACES)}f}"
    return _NUMBER_FORMATS.get(column_type.name, TEXT)


def cell_values(values: pl.Series, column: Column) -> pl.Series:
    """Return a column's values as its cells hold them."""
    if _number_format(column.type) == TEXT:
        return as_text(values).rename(values.name)
    # Widened directly, the FLOAT 0.1 would become 0.10000000149.
    return values.cast(pl.String).cast(pl.Float64) if values.dtype == pl.Float32 else values
