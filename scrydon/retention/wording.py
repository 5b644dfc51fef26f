"""A table's retention in words."""

from ingest.problems import counted
from scrydon.governance import ColumnVisibility
from scrydon.retention.models import retention_of
from scrydon.tables.models import Table


def describe_retention(table: Table, visibility: ColumnVisibility) -> str:
    """Say how long the table keeps its rows and versions. A column that is withheld from the reader is not named."""
    retention = retention_of(table)
    if not retention.rows_for and retention.version_days is None:
        return "Everything is kept, with no time limit."
    rows, versions = "Rows are kept with no time limit.", ""
    if retention.rows_for:
        shown = {c.name: c.display_name for c in visibility.columns(table.schema.included, table.level)}
        since = f"the date in {shown[retention.date_column]}" if retention.date_column in shown else "their date"
        rows = f"Rows are kept for {retention.period} after {since}."
    if retention.version_days is not None:
        versions = f" Earlier versions are kept for {counted(retention.version_days, 'day')}."
    return rows + versions
