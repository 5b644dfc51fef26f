"""What a review has to look at. It is made from events, so a level that was lowered and raised again is on it too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db.models import Q

from ingest.problems import counted
from scrydon.audit.models import Entry
from scrydon.retention.models import retention_of
from scrydon.retention.wording import limits_in_words
from scrydon.reviews import inventory, overview
from scrydon.reviews.log_details import team_setting_in_words
from scrydon.reviews.models import Item, ItemDecision, Review, Topic
from scrydon.tables.differences import PROTECTIVE
from scrydon.tables.models import Change, ChangeKind, Status, Table

_NEW = (ChangeKind.CREATE, ChangeKind.DECLARE)
_EVENTS = {
    "member.added": "Joined as {role}",
    "member.role_changed": "Role changed from {before} to {after}",
    "member.removed": "No longer in the team, having been {role}",
    "team.changed": "{setting}",
    "table.renamed": "Renamed from {subject} to {name}",
    "table.handed_over": "Handed over to {responsible}",
    "table.archived": "Archived",
    "table.unarchived": "Taken out of the archive",
    "table.history_purged": "History purged",
    "table.purged": "Purged",
    "table.retention_changed": "Retention changed: {limits}",
    "publication.started": "Published to {destination} with the masks of {role}s",
    "publication.stopped": "No longer published to {destination}",
}


@dataclass(frozen=True)
class _Fact:
    """One thing that a change did to a table."""

    what: str
    column: str = ""
    name: str = ""
    """If `what` heads a list of columns, this one's name in it."""
    day: str = ""
    people: str = ""


def items(review: Review, previous: Review | None) -> list[Item]:
    """Return a new review's items, not yet saved, in the order of their topics and subjects."""
    found = [*_carried(previous), *_with_events(review, list(_changes(review))), *_unowned(review), *_kept(review)]
    for item in found:
        item.review = review
    return sorted(found, key=lambda item: (Topic.values.index(item.topic), item.subject.casefold()))


def _carried(previous: Review | None) -> Iterator[Item]:
    for old in previous.items.filter(decision=ItemDecision.FOLLOW_UP).select_related("table") if previous else ():
        yield Item(
            topic=Topic.CARRIED,
            subject=old.table.name if old.table else old.subject,
            table_id=old.table_id,
            lines=[f"{previous}: {old.note or 'left to follow up.'}", *old.lines],
            columns=old.columns,
            owners_only=old.owners_only,
        )


def _with_events(review: Review, changed: list[Item]) -> list[Item]:
    """Return the items with the audit log's events added. A table's events join its item, under its present name."""
    tables = {Entry.key_of(table): table for table in review.team.tables.only("name", "team")}
    found = {Entry.key_of(Table(pk=item.table_id)): item for item in changed if not item.owners_only}
    entries = Entry.objects.filter(_within(review, "at"), team=review.team, action__in=_EVENTS)
    for entry in entries.select_related("actor").order_by("pk"):
        topic = Topic.TEAM if entry.action.startswith(("member.", "team.")) else Topic.CHANGED
        table = tables.get(entry.subject_key)
        new = Item(topic=topic, subject=table.name if table else entry.subject, table=table, lines=[])
        found.setdefault(entry.subject_key, new).lines.append(f"{_told(entry)} ({_when(entry.at, entry.actor)}).")
    return [*found.values(), *(item for item in changed if item.owners_only)]


def _told(entry: Entry) -> str:
    details = entry.details
    if entry.action == "team.changed":
        details = {"setting": team_setting_in_words(details)}
    if entry.action == "table.retention_changed":
        details = {"limits": limits_in_words(details["rows_for"], details["version_days"])}
    return _EVENTS[entry.action].format(subject=entry.subject, **details)


def _changes(review: Review) -> Iterator[Item]:
    """Yield an item for each table, and a second one for its columns that only owners may know of."""
    applied = Change.objects.filter(_within(review, "decided_at"), team=review.team, status=Status.APPLIED)
    notable = applied.filter(~Q(diff=[], stored_risks=[]) | Q(kind=ChangeKind.FILTER))
    notable = notable.select_related("table", "author", "decided_by")
    fields = (
        "kind",
        "summary",
        "diff",
        "stored_risks",
        "stored_amendments",
        "decided_at",
        "table__name",
        "author__username",
        "decided_by__username",
    )
    withheld = inventory.withheld_from_admins(review.team)
    found: dict[tuple[UUID, bool], list[_Fact]] = defaultdict(list)
    tables: dict[UUID, tuple[Topic, str]] = {}
    for change in notable.only(*fields).order_by("decided_at").iterator():
        table_id = change.target_id
        for fact in _facts(change):
            tables.setdefault(table_id, (Topic.NEW if change.kind in _NEW else Topic.CHANGED, str(change.table)))
            found[table_id, (table_id, fact.column) in withheld].append(fact)
    for (table_id, owners_only), facts in found.items():
        topic, name = tables[table_id]
        columns = sorted({fact.column for fact in facts} - {""})
        lines = _lines(facts)
        yield Item(topic=topic, subject=name, table_id=table_id, lines=lines, columns=columns, owners_only=owners_only)


def _facts(change: Change) -> Iterator[_Fact]:
    assert change.decided_at is not None
    amended = f", amended by {' and '.join(change.amended_by)}" if change.amended_by else ""
    approved = f", approved by {change.decided_by}" if change.decided_by else ""
    dated = partial(_Fact, day=_day(change.decided_at), people=f"{change.author or 'the operator'}{amended}{approved}")
    risks, differences, is_new = change.risks, change.differences, change.kind in _NEW
    added = {each.column: each.shown_name for each in differences if each.field == "added"}
    if is_new:
        yield dated(f"Created with {counted(len(added), 'column')}")
    elif change.kind == ChangeKind.FILTER and not risks:
        yield dated(change.summary)
    fact = _Fact if is_new else dated  # The line above has said who made a new table, and when.
    for risk in risks:
        if risk.is_routine:
            yield fact(f"New {risk.facts[0]} columns", risk.column, added.get(risk.column, risk.column))
        else:
            yield fact(risk.reason.removesuffix("."), risk.column)
    told = {risk.column for risk in risks}
    for each in () if is_new else differences:
        if each.field == "added" and each.column not in told:
            yield fact("New columns", each.column, each.shown_name)
        elif each.field in PROTECTIVE and each.column not in told:
            yield fact(each.in_words, each.column)


def _lines(facts: Iterable[_Fact]) -> list[str]:
    """Return the facts in few enough lines that none has to be folded away.

    The new columns of a day share a line. So does what the same people did repeatedly, which stands at its last time.
    """
    groups: dict[tuple[str, str, str], list[_Fact]] = {}
    for fact in facts:
        key = (fact.what, fact.people, fact.day if fact.name else "")
        groups[key] = groups.pop(key, [])
        groups[key].append(fact)
    return [_line(group) for group in groups.values()]


def _line(group: list[_Fact]) -> str:
    last = group[-1]
    what = f"{last.what}: {', '.join(fact.name for fact in group)}" if last.name else last.what
    times = f"{len(group):,} times, last on " if len(group) > 1 and not last.name else ""
    return f"{what} ({times}{last.day}, by {last.people})." if last.day else f"{what}."


def _unowned(review: Review) -> Iterator[Item]:
    for table in overview.unowned(review.team):
        yield Item(topic=Topic.UNOWNED, subject=table.name, table=table, lines=["No member is responsible for it."])


def _kept(review: Review) -> Iterator[Item]:
    """Yield an item for each table, archived or not, that holds personal data and erases no rows by their age."""
    tables = review.team.tables.select_related("retention", "published__schema_version")
    for table in tables.defer("published__stored_snapshot", "published__profiles").iterator():
        retention = retention_of(table)
        if retention.rows_for and not retention.problems:
            continue
        if retention.rows_for:
            line = "Its rows have a time limit, but those that expire are not being erased."
        elif any(column.kind not in ("", "secret") for column in table.schema.included):
            line = "It holds personal data, and keeps its rows with no time limit."
        else:
            continue
        yield Item(topic=Topic.KEPT, subject=table.name, table=table, lines=[line])


def _within(review: Review, field: str) -> Q:
    return Q(**{f"{field}__lte": review.started_at}) & (Q(**{f"{field}__gt": review.since}) if review.since else Q())


def _when(at: datetime, who: object) -> str:
    return f"{_day(at)}, by {who or 'the operator'}"


def _day(at: datetime) -> str:
    return f"{at.day} {at:%b %Y}"
