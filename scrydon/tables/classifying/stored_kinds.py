"""Suggesting kinds for the columns of tables that were loaded before the detector knew them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ingest.blocks import Field
from ingest.column_kinds import label_of
from ingest.schema import Edit
from ingest.sensitivity import Suggestion, suggest
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import is_lower
from scrydon.tables.classifying.conflicts import EditedTables
from scrydon.tables.classifying.team_columns import TeamColumn
from scrydon.tables.models import Table
from scrydon.tables.row_filters import RowVisibility

SAMPLED_ROWS = 500


@dataclass(frozen=True)
class SuggestedKind(TeamColumn):
    """A stored column that has no kind, and what it seems to hold."""

    suggestion: Suggestion

    @property
    def id(self) -> str:
        """Return what a form sends in order to accept this very suggestion."""
        return f"{self.table.pk}:{self.column.name}:{self.suggestion.kind}"

    @property
    def label(self) -> str:
        """Return what the suggested kind is called on a page."""
        return label_of(self.suggestion.kind)

    @property
    def raises(self) -> bool:
        """Tell whether the column is below the level that suits the kind."""
        return is_lower(self.level, self.suggestion.level)

    @property
    def overrules(self) -> bool:
        """Tell whether accepting would raise a level that a person has chosen."""
        return self.raises and "classification" in self.column.declared

    def document(self) -> dict[str, object]:
        """Return the suggestion as the API and the command line give it."""
        where = {"table": self.table.name, "column": self.column.name, "level": self.level}
        said = self.suggestion
        return where | {"kind": said.kind, "suggested_level": said.level, "reason": said.reason}


def suggested_kinds(*, reader: User | None, table: Table) -> list[SuggestedKind]:
    """Weigh the first rows of the columns that the reader sees in clear, and whose kind nobody has decided on."""
    require(table.team, reader, Role.ADMIN)
    visibility, dismissed = ColumnVisibility.of(reader, table.team), table.dismissed
    # The columns that have a kind are weighed too, since they show what the others mean.
    weighed = [
        each
        for each in table.schema.included
        if each.type.name not in ("ARRAY", "OBJECT") and visibility.in_clear(each, table.level)
    ]
    columns = [each for each in weighed if not (each.kind or "kind" in each.declared or each.name in dismissed)]
    if not columns:
        return []
    rows = RowVisibility.of(reader, table).stored().rows().select(c.name for c in weighed).head(SAMPLED_ROWS).collect()
    found = suggest({Field(each.name, each.header or each.name): rows[each.name] for each in weighed})
    return [SuggestedKind(table, each, found[each.name]) for each in columns if each.name in found]


def accept(*, actor: User | None, suggested: Iterable[SuggestedKind]) -> EditedTables:
    """Give each column its suggested kind, and the level that suits it if that is higher."""
    edits: dict[Table, dict[str, Edit]] = defaultdict(dict)
    for each in suggested:
        level = each.suggestion.level if each.raises else None
        edits[each.table][each.column.name] = Edit(kind=each.suggestion.kind, classification=level)
    edited = EditedTables()
    for table, of_table in edits.items():
        edited.submit(actor, table, of_table)
    return edited
