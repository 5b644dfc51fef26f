"""The catalog's models: tables, their versions, and the changes that made them."""

from scrydon.tables.models.blocked_value import BlockedValue
from scrydon.tables.models.change import Change, ChangeKind, Status
from scrydon.tables.models.export import Export
from scrydon.tables.models.level_rule import LevelRule
from scrydon.tables.models.table import Listing, Table
from scrydon.tables.models.version import Receipt, RecipeVersion, SchemaVersion, Version

__all__ = [
    "BlockedValue",
    "Change",
    "ChangeKind",
    "Export",
    "LevelRule",
    "Listing",
    "Receipt",
    "RecipeVersion",
    "SchemaVersion",
    "Status",
    "Table",
    "Version",
]
