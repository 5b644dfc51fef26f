"""What the controls for a column offer, on a draft's page and on a table's."""

from collections.abc import Mapping

from ingest.column_kinds import COLUMN_KINDS
from ingest.schema import LEVELS
from ingest.types import ColumnType
from scrydon.accounts.models import TypeDrift
from scrydon.governance import MASKS, default_mask
from scrydon.governance.levels import AUDIENCES, OUTSIDER

USUAL_SIZES = {"DECIMAL": {"precision": 18, "scale": 2}, "VARCHAR": {"length": 255}}
LEVEL_CHOICES = {level: level for level in LEVELS}
KIND_CHOICES = dict(
    sorted(((name, kind.label) for name, kind in COLUMN_KINDS.items()), key=lambda pair: pair[1].lower())
)
NOT_PERSONAL = "Not personal or secret"
COLUMN_DRIFT = {"": "As for the table"} | {value: str(label) for value, label in TypeDrift.choices}
AUDIENCE_LABELS = {role: "Another team" if role == OUTSIDER else role.capitalize() for role in AUDIENCES}


def sized_type(text: str, sizes: Mapping[str, int | None]) -> ColumnType:
    """Return the type that the text names. A bare DECIMAL or VARCHAR takes the given sizes, or the usual ones."""
    if usual := USUAL_SIZES.get(text.upper()):
        return ColumnType(text.upper(), **{name: sizes.get(name, size) or 0 for name, size in usual.items()})
    return ColumnType.parse(text)


def mask_choices(level: str, role: str) -> dict[str, str]:
    """Return the masks to offer for a role, with their labels. The empty choice is the level's default."""
    return {"": f"{MASKS[default_mask(level, role)]} (default)"} | MASKS
