"""Every value leaves a table or a change through one of these views, under its reader's row filters and masks."""

from scrydon.tables.reading.change_view import ChangeView
from scrydon.tables.reading.fixes import ShownFix
from scrydon.tables.reading.history import HistoryEntry, history
from scrydon.tables.reading.row_filters import ShownRowFilter, filters_in_force, shown_row_filters
from scrydon.tables.reading.table_view import Query, RowPage, TableView

__all__ = [
    "ChangeView",
    "HistoryEntry",
    "Query",
    "RowPage",
    "ShownFix",
    "ShownRowFilter",
    "TableView",
    "filters_in_force",
    "history",
    "shown_row_filters",
]
