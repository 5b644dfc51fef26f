"""The record of processing: which kinds of data a team holds, where, why, for whom and for how long.

Columns that are withheld from the reader are only counted, since even their kind would tell of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from ingest import exports
from ingest.column_kinds import COLUMN_KINDS, label_of
from ingest.problems import counted
from ingest.schema import Column
from scrydon import audit
from scrydon.accounts.models import Role, Team, Token, User
from scrydon.accounts.teams import require
from scrydon.governance import CLEAR, DENY, MASKS, ColumnVisibility, higher, is_sensitive, mask_for
from scrydon.governance.levels import OUTSIDER
from scrydon.retention.wording import describe_retention
from scrydon.tables.classifying.team_columns import team_tables
from scrydon.tables.models import Table
from scrydon.tables.reading.row_filters import shown_row_filters
from scrydon.tables.row_filters import sees_some_rows_only

UNSTATED = "unstated"
"""This stands for the kind of a confidential or restricted column that has none."""
_ORDER = [*COLUMN_KINDS, UNSTATED]
_NOT_STATED = "Not stated"


def kind_in_words(kind: str) -> str:
    """Return the heading under which a kind is listed."""
    return "Sensitive, kind not stated" if kind == UNSTATED else label_of(kind)


@dataclass(frozen=True)
class Holding:
    """The columns of one kind in one table."""

    kind: str
    table: Table
    columns: Sequence[Column]
    dropped: Sequence[Column]
    """Those that only earlier versions still have."""

    @property
    def label(self) -> str:
        """Return what the kind is called."""
        return kind_in_words(self.kind)

    @property
    def is_special(self) -> bool:
        """Tell whether the kind is one of the GDPR's special categories."""
        return self.kind in COLUMN_KINDS and COLUMN_KINDS[self.kind].is_special

    @property
    def level(self) -> str:
        """Return the highest level among the columns."""
        return higher(self.table.level, *{each.classification for each in (*self.columns, *self.dropped)})

    def seen_by(self, role: str) -> str:
        """Say how a role gets the columns, as `unmasked` or `redacted`. It is empty if all are withheld from it."""
        by_mask = defaultdict(list)
        for column in (*self.columns, *self.dropped):
            by_mask[mask_for(column, self.table.level, role)].append(column.name)
        words = {mask: MASKS[mask].lower().replace("null", "as NULL") for mask in by_mask if mask != DENY}
        if len(by_mask) == 1:
            return "".join(words.values())
        return " and ".join(f"{said} ({', '.join(by_mask[mask])})" for mask, said in words.items())

    def is_clear_for(self, role: str) -> bool:
        """Tell whether a role gets any of the columns with no mask."""
        return any(mask_for(each, self.table.level, role) == CLEAR for each in (*self.columns, *self.dropped))


@dataclass(frozen=True)
class Entry:
    """One line of the record: a holding, with everyone and everything that can read it."""

    holding: Holding
    readers: list[str]
    row_filters: list[str]
    tokens: list[str]
    """The API tokens and spreadsheet links that read a column in clear. The others get their maker's masks."""
    copies: list[str]
    retention: str

    def document(self) -> dict[str, object]:
        """Return the entry as the API and the command line give it."""
        holding, table = self.holding, self.holding.table
        return {
            "kind": holding.kind,
            "is_special_category": holding.is_special,
            "table": table.name,
            "is_archived": table.archived,
            "columns": [each.name for each in holding.columns],
            "dropped_columns": [each.name for each in holding.dropped],
            "level": holding.level,
            "purpose": table.purpose,
            "legal_basis": table.legal_basis,
            "responsible": table.responsible and table.responsible.username,
            **{name: getattr(self, name) for name in ("readers", "row_filters", "tokens", "copies", "retention")},
        }


class ProcessingRecord:
    """A team's record of processing, as one admin or owner may see it."""

    def __init__(self, *, reader: User | None, team: Team) -> None:
        require(team, reader, Role.ADMIN)
        self.reader, self.team, self._visibility = reader, team, ColumnVisibility.of(reader, team)
        self.withheld = 0
        """The number of columns that are left out because the reader may not know of them."""
        tables = team_tables(reader, team).select_related("responsible", "retention").prefetch_related("publications")
        found = [holding for table in tables for holding in self._holdings(table)]
        self.holdings = sorted(found, key=lambda holding: _ORDER.index(holding.kind))

    @property
    def kinds(self) -> list[tuple[str, str, int]]:
        """Return each kind that the team holds, with its label and the number of its tables."""
        tables = Counter(each.kind for each in self.holdings)
        return [(kind, kind_in_words(kind), count) for kind, count in tables.items()]

    def entry(self, holding: Holding) -> Entry:
        """Return a holding with its readers and its retention."""
        table = holding.table
        filters = [f"{each.label}: {each}" for each in shown_row_filters(reader=self.reader, table=table)]
        if sees_some_rows_only(self.reader, table):
            filters.append("Other row filters are not shown to you.")
        copies = [
            f"{copy} ({seen})" for copy in table.publications.all() if (seen := holding.seen_by(Role(copy.role).slug))
        ]
        retention = describe_retention(table, self._visibility)
        return Entry(holding, list(self._readers(holding)), filters, self._tokens_for(holding), copies, retention)

    def entries(self) -> list[Entry]:
        """Return the whole record."""
        return [self.entry(each) for each in self.holdings]

    def document(self) -> dict[str, object]:
        """Return the record as the API and the command line give it, and note in the audit log that it was exported."""
        self._note_export()
        return {"entries": [each.document() for each in self.entries()], "withheld_columns": self.withheld}

    def workbook(self) -> bytes:
        """Return the record as an Excel workbook, and note in the audit log that it was exported."""
        facts = {"Team": self.team.name, "Made on": timezone.localdate(), "Made by": str(self.reader or "the operator")}
        if self.withheld:
            facts["Incomplete"] = f"It leaves out {counted(self.withheld, 'column')} that only owners may know of."
        people = [(name, role.label) for role in reversed(Role) for name in self._people[role]]
        book = exports.workbook(
            {
                "Record of processing": [_HEADINGS, *map(_as_row, self.entries())],
                "People": [("Person", "Role"), *people],
                "About": [("Fact", "Value"), *facts.items()],
            }
        )
        self._note_export()
        return book

    def _note_export(self) -> None:
        audit.record(action="processing_record.exported", actor=self.reader, team=self.team, subject=self.team)

    def _holdings(self, table: Table) -> Iterator[Holding]:
        present, dropped = self._by_kind(table, table.schema.included), self._by_kind(table, _still_kept(table))
        for kind in present.keys() | dropped.keys():
            yield Holding(kind, table, present.get(kind, ()), dropped.get(kind, ()))

    def _by_kind(self, table: Table, columns: Sequence[Column]) -> dict[str, list[Column]]:
        found = defaultdict(list)
        for column in columns:
            if self._visibility.mask(column, table.level) == DENY:
                self.withheld += 1
            elif column.kind or is_sensitive(higher(column.classification, table.level)):
                found[column.kind or UNSTATED].append(column)
        return found

    def _readers(self, holding: Holding) -> Iterator[str]:
        for role in reversed(Role):
            if (people := self._people[role]) and (seen := holding.seen_by(role.slug)):
                yield f"{role.label}s, {seen}: {', '.join(people)}"
        if not holding.table.archived and (seen := holding.seen_by(OUTSIDER)):
            yield f"Everyone in other teams, {seen}"

    def _tokens_for(self, holding: Holding) -> list[str]:
        """Count each person's tokens and links. A token's name is not shown, since it may tell of another team."""
        counts = Counter(
            (token.user.username, "spreadsheet link" if token.is_link else "API token")
            for token, role in self._tokens
            if token.table_ids is None or str(holding.table.pk) in token.table_ids
            if holding.is_clear_for(role.slug)
        )
        return [f"{counted(count, noun)} of {name}" for (name, noun), count in sorted(counts.items())]

    @cached_property
    def _people(self) -> dict[Role, list[str]]:
        people = defaultdict(list)
        for role, name in self.team.memberships.order_by("user__username").values_list("role", "user__username"):
            people[Role(role)].append(name)
        return people

    @cached_property
    def _tokens(self) -> list[tuple[Token, Role]]:
        """Return the members' tokens that have not expired, each with its owner's role in the team."""
        roles = dict(self.team.memberships.values_list("user", "role"))
        tokens = Token.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), user__in=list(roles))
        return [(each, Role(roles[each.user_id])) for each in tokens.select_related("user")]


def _still_kept(table: Table) -> list[Column]:
    """Return the dropped columns whose values an earlier version still holds."""
    if not table.dropped_columns:
        return []
    oldest = min(table.versions.filter(purged=False).values_list("number", flat=True))
    return [each.column for each in table.dropped.values() if oldest <= each.last_version]


_HEADINGS = (
    *("Kind of data", "Special category", "Table", "Columns", "Level", "Purpose", "Legal basis", "Person responsible"),
    *("Readers", "Row filters", "Tokens and links that read it unmasked", "Published copies", "Retention"),
)


def _as_row(entry: Entry) -> Sequence[object]:
    holding, table = entry.holding, entry.holding.table
    names = [*(c.name for c in holding.columns), *(f"{c.name} (in earlier versions)" for c in holding.dropped)]
    return (
        holding.label,
        "Yes" if holding.is_special else "No",
        f"{table} (archived)" if table.archived else table.name,
        ", ".join(names),
        holding.level,
        table.purpose or _NOT_STATED,
        table.get_legal_basis_display() or _NOT_STATED,
        str(table.responsible or "Nobody"),
        *("\n".join(each) or "None" for each in (entry.readers, entry.row_filters, entry.tokens, entry.copies)),
        entry.retention,
    )
