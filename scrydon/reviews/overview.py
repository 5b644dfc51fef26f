"""How a team's tables are protected today. Columns that are withheld from a reader are counted, but never named."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from ingest.names import physical_name
from ingest.schema import LEVELS
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import CLEAR, DENY, is_sensitive
from scrydon.governance.levels import MASKED_ROLES, OUTSIDER, OWNER
from scrydon.reviews.models import Protection
from scrydon.tables.models import Table

_SENSITIVE = [level for level in LEVELS if is_sensitive(level)]


@dataclass(frozen=True)
class Audience:
    """The people in one role, or those of other teams, and how much they can read."""

    name: str
    people: list[str]
    in_clear: list[int]
    """How many columns of each level they can read in clear."""


@dataclass(frozen=True)
class Figures:
    """The counts of a team's tables and columns, and of what each audience can read."""

    tables: int
    unowned: int
    columns: list[tuple[str, int]]
    """The number of columns of each level. It is a list, because a dict stored as JSON would lose its order."""
    audiences: list[Audience]

    @property
    def total(self) -> int:
        """The number of columns of all levels."""
        return sum(count for _, count in self.columns)


@dataclass(frozen=True)
class ColumnGroup:
    """Columns of one table that have the same level and the same readers."""

    level: str
    readers: tuple[str, ...]
    names: list[str]
    withheld: int


def figures(team: Team) -> Figures:
    """Count a team's tables and columns as they are now."""
    columns: Counter[str] = Counter()
    clear: Counter[tuple[str, str]] = Counter()
    for kind in _columns(team).values("level", OUTSIDER, *MASKED_ROLES).annotate(count=Count("pk")):
        masks: dict[str, object] = {**kind, OWNER: CLEAR}
        columns[kind["level"]] += kind["count"]
        clear.update({(audience, kind["level"]): kind["count"] for audience, mask in masks.items() if mask == CLEAR})
    people = defaultdict(list)
    for role, name in team.memberships.order_by("user__username").values_list("role", "user__username"):
        people[Role(role).slug].append(name)
    labels = {role.slug: f"{role.label}s" for role in reversed(Role)} | {OUTSIDER: "Other teams"}
    return Figures(
        tables=team.tables.count(),
        unowned=unowned(team).count(),
        columns=[(level, columns[level]) for level in LEVELS],
        audiences=[
            Audience(label, people[slug], [clear[slug, level] for level in LEVELS]) for slug, label in labels.items()
        ],
    )


def unowned(team: Team) -> QuerySet[Table]:
    """Return the tables that nobody is responsible for.

    Someone who has left, or can no longer upload, does not count.
    """
    return (
        Table.objects.filter(team=team)
        .listed()
        .exclude(responsible__in=team.members(Role.ANALYST))
        .only("name", "level")
    )


class Overview:
    """A team's sensitive columns, as one admin or owner may see them."""

    def __init__(self, *, reader: User | None, team: Team) -> None:
        require(team, reader, Role.ADMIN)
        self.team = team
        self._sees_all = team.grants(reader, Role.OWNER)
        self._named = _columns(team) if self._sees_all else _columns(team).exclude(admin=DENY)

    def sensitive_tables(self, search: str = "") -> QuerySet[Table]:
        """Return the tables that have sensitive columns. A search looks at their names and at those columns' names."""
        found = Table.objects.filter(pk__in=_columns(self.team).filter(level__in=_SENSITIVE).values("table"))
        if search:
            # Only physical names are listed here, so `Work E-mail` has to find `Work_E_mail`.
            named = Q(name__icontains=search) | Q(name__icontains=search.replace(" ", "_"))
            named |= Q(name__iexact=physical_name(search))
            matching = self._named.filter(named, level__in=_SENSITIVE).values("table")
            found = found.filter(Q(name__icontains=search) | Q(pk__in=matching))
        return found.only("name", "archived")

    def groups(self, tables: Sequence[Table]) -> list[tuple[Table, list[ColumnGroup]]]:
        """Return each table with its sensitive columns, grouped by level and readers."""
        found: dict[UUID, dict[tuple[str, tuple[str, ...]], list[Protection]]] = defaultdict(lambda: defaultdict(list))
        for column in _columns(self.team).filter(table__in=tables, level__in=_SENSITIVE).order_by("level", "pk"):
            readers = tuple(role for role in reversed(MASKED_ROLES) if getattr(column, role) == CLEAR)
            found[column.table_id][column.level, (OWNER, *readers)].append(column)
        return [(table, [self._group(*key, columns) for key, columns in found[table.pk].items()]) for table in tables]

    def dismissed(self) -> QuerySet[Protection]:
        """Return the columns for which somebody dismissed a suggested level."""
        dismissed = self._named.filter(dismissal__isnull=False).select_related("table")
        return dismissed.only("name", "level", "dismissal", "table__name").order_by("table__name", "pk")

    def _group(self, level: str, readers: tuple[str, ...], columns: list[Protection]) -> ColumnGroup:
        names = [column.name for column in columns if self._sees_all or column.admin != DENY]
        return ColumnGroup(level, readers, names, len(columns) - len(names))


def _columns(team: Team) -> QuerySet[Protection]:
    return Protection.objects.filter(table__team=team, dropped=False)
