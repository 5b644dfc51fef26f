from scrydon.tables.models.change import Change, Kind, Status
from scrydon.tables.models.export import Export
from scrydon.tables.models.table import Listing, Table
from scrydon.tables.models.version import Receipt, RecipeVersion, SchemaVersion, Version

__all__ = [
    "Change",
    "Export",
    "Kind",
    "Listing",
    "Receipt",
    "RecipeVersion",
    "SchemaVersion",
    "Status",
    "Table",
    "Version",
]
