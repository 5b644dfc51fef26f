"""Columns that are less protected than their namesakes in other tables, or than a rule of the team asks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ingest.problems import Problem, Refusal, counted
from ingest.schema import LEVELS, Column, Edit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility, higher, is_sensitive
from scrydon.governance.levels import is_lower
from scrydon.tables import schemas
from scrydon.tables.classifying import level_rules
from scrydon.tables.classifying.team_columns import TeamColumn, columns_of, team_tables, with_disputed_names
from scrydon.tables.models import Change, ChangeKind, Status, Table
from scrydon.tables.models.level_rule import comparable
from scrydon.tables.records import digest, plain

_GENERIC = "name title description note notes comment comments text value id key code number type status date amount"
GENERIC_NAMES = frozenset(_GENERIC.split())
"""These say little of what a column holds: `name` is a person's in one table and a product's in the next."""
TABLES_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Columns that are below the level which others like them have, or which a rule asks for."""

    id: str
    subject: str
    """The name that the columns share, or the words of the rule."""
    level: str
    below: Sequence[TeamColumn]
    at_level: Sequence[TeamColumn] = ()
    is_rule: bool = False
    kind: str = ""
    """The kind of those that have the level. The others get it too, unless they have their own."""

    @property
    def at_stake(self) -> list[object]:
        """Return what applying the level would change, by which a page that has become outdated is known."""
        return [self.level, sorted((str(each.table.pk), each.column.name) for each in self.below)]

    @property
    def tables_below(self) -> str:
        """Return the names of the tables in which the column is less protected, in words."""
        return _tables_in_words(self.below)

    @property
    def tables_at_level(self) -> str:
        """Return the names of the tables in which the column has the level, in words."""
        return _tables_in_words(self.at_level)

    @property
    def waiting(self) -> int:
        """Return in how many of the tables a schema edit that would raise the column waits for review."""
        edits = Change.objects.waiting().filter(kind=ChangeKind.SCHEMA, table__in=[each.table for each in self.below])
        raised = {
            (change.table_id, each.column)
            for change in edits.only("table", "diff")
            for each in change.differences
            if (each.field, each.new) == ("classification", self.level)
        }
        return len({each.table.pk for each in self.below if (each.table.pk, each.column.name) in raised})

    def document(self) -> dict[str, object]:
        """Return the conflict as the API and the command line give it."""
        below = [{"table": each.table.name, "column": each.column.name, "level": each.level} for each in self.below]
        at_level = [{"table": each.table.name, "column": each.column.name} for each in self.at_level]
        own = {"id": self.id, "subject": self.subject, "is_rule": self.is_rule, "level": self.level}
        return own | {"at_level": at_level, "below": below}


@dataclass
class EditedTables:
    """What came of editing several tables, each by a change of its own."""

    changes: list[Change] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why a table could not be edited, in words that name it."""

    def submit(self, actor: User | None, table: Table, edits: dict[str, Edit]) -> None:
        """Submit the edits of one table, unless they wait already. A refusal is noted, and stops no other table."""
        waiting = table.changes.waiting().filter(kind=ChangeKind.SCHEMA)
        request = plain(schemas.SchemaEdit(edits, None))
        same = next((each for each in waiting.filter(author=actor) if each.request == request), None)
        try:
            self.changes.append(same or schemas.edit_schema(actor=actor, table=table, edits=edits))
        except Refusal as refusal:
            self.refused.append(f"{table} was not changed. {refusal}")

    def __str__(self) -> str:
        waiting = sum(change.status == Status.WAITING for change in self.changes)
        applied = len(self.changes) - waiting
        said = [
            f"Changed {counted(applied, 'table')}." if applied or not waiting else "",
            f"Submitted {counted(waiting, 'change')} for review." if waiting else "",
        ]
        return " ".join(filter(None, said))


def in_team(*, reader: User | None, team: Team) -> list[Conflict]:
    """Return the conflicts among the team's tables. Withheld columns take no part, nor do archived tables."""
    require(team, reader, Role.ADMIN)
    columns = columns_of(team_tables(reader, team).listed(), ColumnVisibility.of(reader, team))
    found = [*_with_rules(reader, team, columns)]
    for (name, kind), alike in sorted(_by_likeness(columns).items()):
        conflict = _among(alike, alike[0].column.name, digest(name, kind)[:12])
        if conflict and conflict.below:
            found.append(conflict)
    return found


def with_upload(
    *, reader: User | None, team: Team, table: Table | None, columns: Iterable[Column], level: str
) -> dict[str, Conflict]:
    """Return by key the conflicts between a file's columns and the team's other tables. `level` is its table's."""
    own = [each for each in columns if each.classification in LEVELS and level in LEVELS]
    others = team_tables(reader, team).listed().exclude(pk__in=[table.pk] if table else [])
    levels = {comparable(each.name): each.classification for each in own if _is_telling(*_likeness(each))}
    differing = with_disputed_names(others, levels)
    if not differing:
        return {}
    alike = _by_likeness(columns_of(others.filter(pk__in=differing), ColumnVisibility.of(reader, team)))
    found = {}
    for column in own:
        conflict = _among(alike.get(_likeness(column), []), column.name, column.key, column)
        if conflict and (conflict.below or is_lower(higher(column.classification, level), conflict.level)):
            found[column.key] = conflict
    return found


def find(*, reader: User | None, team: Team, conflict_id: str) -> Conflict:
    """Return one of the team's conflicts, or raise a Refusal if there is none with this id any more."""
    if found := next((each for each in in_team(reader=reader, team=team) if each.id == conflict_id), None):
        return found
    raise Refusal(Problem("no-such-conflict", "There is no such conflict of levels. It may have been settled already."))


def apply_to_all(*, actor: User | None, conflict: Conflict) -> EditedTables:
    """Raise each column that is below the conflict's level, by a schema edit of its table under the usual review."""
    edits: dict[Table, dict[str, Edit]] = defaultdict(dict)
    for each in conflict.below:
        has_own_kind = each.column.kind or "kind" in each.column.declared
        kind = None if has_own_kind else conflict.kind or None
        edits[each.table][each.column.name] = Edit(classification=conflict.level, kind=kind)
    edited = EditedTables()
    for table, of_table in edits.items():
        edited.submit(actor, table, of_table)
    return edited


def _with_rules(reader: User | None, team: Team, columns: Sequence[TeamColumn]) -> Iterator[Conflict]:
    for rule in level_rules.listed(reader=reader, team=team):
        below = [c for c in columns if is_lower(c.level, rule.level) and rule.covers(c.column, c.column.kind)]
        if below:
            subject = f"Columns {rule.subject}"
            yield Conflict(id=f"rule-{rule.pk}", subject=subject, level=rule.level, below=below, is_rule=True)


def _likeness(column: Column) -> tuple[str, str]:
    """Return what two columns share if they are taken for the same data: their name, and a generic one's kind too."""
    name = comparable(column.name)
    return name, column.kind if name in GENERIC_NAMES else ""


def _is_telling(name: str, kind: str) -> bool:
    """Tell whether columns that share this comparable name and kind can be taken for the same data."""
    return bool(kind) or name not in GENERIC_NAMES


def _by_likeness(columns: Iterable[TeamColumn]) -> dict[tuple[str, str], list[TeamColumn]]:
    alike = defaultdict(list)
    for each in columns:
        name, kind = _likeness(each.column)
        if _is_telling(name, kind):
            alike[name, kind].append(each)
    return alike


def _among(alike: Sequence[TeamColumn], name: str, conflict_id: str, *uploaded: Column) -> Conflict | None:
    """Sort namesakes by whether they have the highest of their own levels. A table's level sets no example."""
    columns = [*uploaded, *(each.column for each in alike)]
    level = higher(*{each.classification for each in columns})
    if not is_sensitive(level):
        return None
    return Conflict(
        id=conflict_id,
        subject=name,
        level=level,
        at_level=[each for each in alike if each.column.classification == level],
        below=[each for each in alike if is_lower(each.level, level)],
        kind=next((each.kind for each in columns if each.kind and each.classification == level), ""),
    )


def _tables_in_words(columns: Sequence[TeamColumn]) -> str:
    names = list(dict.fromkeys(each.table.name for each in columns))
    if len(names) > TABLES_NAMED + 1:
        names[TABLES_NAMED:] = [counted(len(names) - TABLES_NAMED, "other table")]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
