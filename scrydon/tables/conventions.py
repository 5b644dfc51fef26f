"""How a table's files write values, as far as its earlier loads have shown."""

from ingest.retyping import Conventions
from ingest.types import TEXTS
from scrydon.tables.models import Receipt, Table


def conventions_of(table: Table) -> Conventions:
    """Gather the conventions from the table's receipts and from the columns that it has had."""
    loads = [receipt.options for receipt in Receipt.objects.filter(version__table=table, rows_loaded__gt=0)]
    columns = [column for version in table.schema_versions.order_by("number") for column in version.schema.included]

    # The true numbers of a workbook or of JSON have a point however its text is written, so theirs does not count.
    marks = {load.decimal_mark for load in loads if load.delimiter or load.decimal_mark == ","}
    marks |= {"." for load in loads if load.delimiter == "," and not load.decimal_mark}
    # Dotted dates come from other countries than the rest, and month names have no order to show.
    orders = {column.spelling.date_order for column in columns if column.spelling.date_separator in ("/", "-")}
    return Conventions(
        delimiters=frozenset(load.delimiter.strip() for load in loads if load.delimiter),
        decimal_marks=frozenset(filter(None, marks)),
        date_orders=frozenset(filter(None, [*orders, *(load.date_order for load in loads)])),
        date_formats=table.options.date_formats,
        earlier_readings={column.name: column.reading for column in columns if column.type.name not in TEXTS},
    )
