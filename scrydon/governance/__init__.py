"""Who may see what, and which changes need review. All of it works on any schema, whether a draft's or a table's."""

from ingest.schema import LEVELS
from scrydon.governance.levels import default_mask, higher, is_sensitive, mask_for
from scrydon.governance.masks import CLEAR, DENY, MASKS
from scrydon.governance.visibility import ColumnVisibility, apply_masks

__all__ = [
    "CLEAR",
    "DENY",
    "LEVELS",
    "MASKS",
    "ColumnVisibility",
    "apply_masks",
    "default_mask",
    "higher",
    "is_sensitive",
    "mask_for",
]
