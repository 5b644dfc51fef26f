"""Every value that leaves a table or a change does so through one of these views, which applies its reader's masks."""

from scrydon.tables.reading.change_view import ChangeView
from scrydon.tables.reading.fixes import ShownFix
from scrydon.tables.reading.history import HistoryEntry, history
from scrydon.tables.reading.table_view import Query, RowPage, TableView

__all__ = ["ChangeView", "HistoryEntry", "Query", "RowPage", "ShownFix", "TableView", "history"]
