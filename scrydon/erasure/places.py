"""The places in which a person was found. A certificate keeps them, so they hold no cell."""

from dataclasses import dataclass
from enum import StrEnum

from ingest.problems import counted


class Kind(StrEnum):
    """What kind of thing holds the person."""

    ROWS = "rows"
    EARLIER_ROWS = "earlier-rows"
    MENTIONS = "mentions"
    BAD_ROWS = "bad-rows"
    WAITING_CHANGE = "waiting-change"
    DRAFT = "draft"
    SENT_FILE = "sent-file"
    LOADED_FILE = "loaded-file"
    DRAFT_SETTINGS = "draft-settings"
    CHANGES = "changes"
    RECIPES = "recipes"
    SCHEMAS = "schemas"
    SETTINGS = "settings"
    NOTES = "notes"
    PUBLISHED_COPY = "published-copy"


_WORDS = {
    Kind.ROWS: ("Current rows", "row", "Removed from every version"),
    Kind.EARLIER_ROWS: ("Earlier versions only", "row", "Removed from every version"),
    Kind.MENTIONS: ("Mentions in other rows", "cell", "Only the value is blanked out"),
    Kind.BAD_ROWS: ("Bad rows that were set aside", "row", "Removed"),
    Kind.WAITING_CHANGE: ("Change that waits for review", "change", "Cancelled, and its author is told"),
    Kind.DRAFT: ("Draft", "upload", "Deleted with its file"),
    Kind.SENT_FILE: ("File sent through a link", "upload", "Deleted"),
    Kind.LOADED_FILE: ("File kept after its load", "upload", "Deleted"),
    Kind.DRAFT_SETTINGS: ("Fixes and settings of a draft", "draft", "Taken out, and the draft is checked again"),
    Kind.CHANGES: ("Fixes, corrections, filters and examples in History", "change", "Blanked out"),
    Kind.RECIPES: ("Steps", "recipe", "Taken out. A step that needs the value stops loads until it is changed"),
    Kind.SCHEMAS: ("Rules and descriptions of columns", "schema version", "Taken out"),
    Kind.SETTINGS: ("Row filters and description", "table", "Blanked out"),
    Kind.NOTES: ("Comments, notes and file names", "text", "Blanked out"),
    Kind.PUBLISHED_COPY: ("Published copy", "table", "Emptied and filled again"),
}
"""For each kind: its name, what is counted, and what an erasure does."""


@dataclass(frozen=True)
class Place:
    """One place that holds the person."""

    kind: Kind
    table: str
    """The table's name, or empty text for what belongs to no table."""
    count: int = 1
    detail: str = ""
    """Which columns, or whose draft."""
    id: str = ""
    """What tells it from others of its kind, such as a draft's id."""

    @property
    def label(self) -> str:
        """The kind of place, in words."""
        return _WORDS[self.kind][0]

    @property
    def amount(self) -> str:
        """The count with its noun, such as `3 rows`."""
        return counted(self.count, _WORDS[self.kind][1])

    @property
    def treatment(self) -> str:
        """What an erasure does to it."""
        return _WORDS[self.kind][2]

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        return f"{self.table or 'No table'}: {self.label}, {self.amount}{detail}. {self.treatment}."
