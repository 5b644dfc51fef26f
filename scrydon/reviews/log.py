"""The audit log as a team's admins and owners read it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

import polars as pl
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Concat

from ingest import column_types, exports
from ingest.schema import Column
from ingest.types import STRING, TIMESTAMP
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.audit.models import AUTOMATIC, Entry
from scrydon.governance import ColumnVisibility
from scrydon.reviews.log_details import details_in_words
from scrydon.reviews.log_sentences import sentence_for
from scrydon.tables.models import Change, Table
from scrydon.tables.reading.history import withheld, withheld_in

OPERATOR = "(operator)"  # No username has brackets.
SCRYDON = "(Scrydon)"
BATCH = 2000
KINDS = {
    "accounts": ("Sign-ins and accounts", r"^(account|password|email|token)\."),
    "membership": ("Membership and policies", r"^(member|invitation|team)\."),
    "uploads": ("Uploads and upload links", r"^(upload|link)\."),
    "loads": ("Loads", r"^table\.(created|loaded)$"),
    "edits": ("Edits to tables", r"^table\.(?!created$|loaded$|exported$|read_in_clear$)"),
    "decisions": ("Reviews and decisions", r"^(change|review)\.(?!.*exported$|read_in_clear$)"),
    "exports": ("Exports", r"exported$|^(publication|spreadsheet_link)\."),
    "people": ("Finding and erasing a person", r"^person\."),
    "reads": ("Sensitive columns read unmasked", None),
}
"""The label and the pattern of actions for each kind. A read is known by its details, since an export can be one."""

_NAMES = "confidential_columns"
_DIFFERENCES = "differences"
_OF_NO_ROWS = ("version", "mode", "row_filter", "amended_by", _DIFFERENCES)
_TABLE, _CHANGE, _USER = (f"{model._meta.label_lower}:" for model in (Table, Change, User))
_SUBJECT_IS_SHOWN = Q(team__isnull=False) | Q(subject_key__startswith=_USER)
"""The entries whose subject is shown. The name of a token is not, since it may tell of another team."""
_HEADINGS = {"Time": TIMESTAMP} | dict.fromkeys(("Person", "Action", "Subject", "Details", "Sentence"), STRING)
_IN_A_SENTENCE = {OPERATOR: "The operator", SCRYDON: "Scrydon"}


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    """Which entries of the audit log to show. A field that is empty lets all through."""

    kind: str = ""
    person: str = ""
    subject: str = ""
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True)
class LogLine:
    """One entry of the audit log, in the words that its reader may see."""

    id: int
    at: datetime
    person: str
    action: str
    subject: str
    details: str

    @property
    def sentence(self) -> str:
        """Return who did what to which subject, with no code."""
        return sentence_for(_IN_A_SENTENCE.get(self.person, self.person), self.action, self.subject)


class Log:
    """A team's audit log, filtered and worded for one reader."""

    def __init__(self, *, reader: User | None, team: Team, wanted: LogFilter) -> None:
        require(team, reader, Role.ADMIN)
        self._reader, self._team = reader, team
        # Asked for with one OR, they would all be sorted again for every page.
        own, of_accounts = Entry.objects.filter(team=team), _of_accounts(team)
        self._queries = [_matching(entries, wanted).select_related("actor") for entries in (own, of_accounts)]
        self._visibility, self._sees_all = ColumnVisibility.of(reader, team), team.grants(reader, Role.OWNER)
        self._withheld: dict[str, set[str] | None] = {}
        filtered = Table.objects.filtered_for(reader).filter(team=team).only("pk") if reader else ()
        self._filtered_tables = {Entry.key_of(table) for table in filtered}

    def page(self, *, before: int | None = None, limit: int) -> list[LogLine]:
        """Return entries, newest first. `before` is the id of a line, so that pages hold still while the log grows."""
        older = Q() if before is None else Q(pk__lt=before)
        found = [entry for query in self._queries for entry in query.filter(older)[:limit]]
        entries = sorted(found, key=lambda entry: -entry.pk)[:limit]
        return [
            LogLine(
                entry.pk,
                entry.at,
                str(entry.actor or (SCRYDON if entry.action in AUTOMATIC else OPERATOR)),
                entry.action,
                entry.subject if entry.team_id or entry.subject_key.startswith(_USER) else "",
                self._details(entry),
            )
            for entry in entries
        ]

    def export(self, format: str) -> Iterator[bytes]:
        """Return the filtered log as a file in chunks, and record that it was exported."""
        columns = [Column(key=n, header=n, name=n, display_name=n, type=type) for n, type in _HEADINGS.items()]
        exports.check_size(format, sum(query.count() for query in self._queries))
        chunks = exports.stream(self._batches(), columns, format)
        audit.record(action="audit.exported", actor=self._reader, team=self._team, subject=self._team, format=format)
        return chunks

    def _batches(self) -> Iterator[pl.DataFrame]:
        schema, before = {name: column_types.dtype(type) for name, type in _HEADINGS.items()}, None
        while lines := self.page(before=before, limit=BATCH):
            rows = [(line.at, line.person, line.action, line.subject, line.details, line.sentence) for line in lines]
            yield pl.DataFrame(rows, schema, orient="row")
            before = lines[-1].id

    def _details(self, entry: Entry) -> str:
        """Return an entry's details in words.

        Columns that are withheld from the reader now are counted and not named, whatever they were at the time.
        Of a table in which they get only some rows, a version's figures and file are left out.
        """
        details = dict(entry.details)
        if entry.action == "table.created":
            details.pop("mode", None)  # There were no rows to append to or to replace.
        if entry.subject_key in self._filtered_tables and "rows" in details:
            details = {name: value for name, value in details.items() if name in _OF_NO_ROWS}
        if names := details.get(_NAMES):
            details[_NAMES] = [name for name in names if self._may_name(entry, name)]
            details["withheld_columns"] = len(names) - len(details[_NAMES])
        if found := details.get(_DIFFERENCES):
            hidden = {each["column"] for each in found if each["column"] and not self._may_name(entry, each["column"])}
            details[_DIFFERENCES] = [each for each in found if each["column"] not in hidden]
            details["withheld_differences"] = len(hidden)
        if (column := details.get("date_column")) and not self._may_name(entry, column):
            details["date_column"] = "a withheld column"
        return details_in_words(details)

    def _may_name(self, entry: Entry, column: str) -> bool:
        if self._sees_all:
            return True
        if entry.subject_key not in self._withheld:
            self._withheld[entry.subject_key] = self._withheld_in(entry.subject_key)
        hidden = self._withheld[entry.subject_key]
        return hidden is not None and column not in hidden

    def _withheld_in(self, subject_key: str) -> set[str] | None:
        """Return the names withheld from the reader,
        or None if the subject is purged and they can no longer be known.
        """
        if subject_key.startswith(_CHANGE):
            change = Change.objects.light().filter(pk=subject_key.removeprefix(_CHANGE)).first()
            return withheld_in(change, self._visibility) if change else None
        table = Table.objects.filter(pk=subject_key.removeprefix(_TABLE)).first()
        return withheld(table, self._visibility) if table else None


def _of_accounts(team: Team) -> QuerySet[Entry]:
    """Return what happened to the accounts of the team's members, and to those of former members until they left."""
    about_a_person = When(subject_key__startswith=_USER, then=F("subject_key"))
    person = Case(about_a_person, default=Concat(Value(_USER), Cast("actor", TextField())), output_field=TextField())
    removals = Entry.objects.filter(team=team, action="member.removed")
    left_later = Exists(removals.filter(subject_key=OuterRef("person"), pk__gt=OuterRef("pk")))
    members = [Entry.key_of(member) for member in team.members()]
    return Entry.objects.filter(team=None).annotate(person=person).filter(Q(person__in=members) | left_later)


def _matching(entries: QuerySet[Entry], wanted: LogFilter) -> QuerySet[Entry]:
    if wanted.kind:
        pattern = KINDS[wanted.kind][1]
        entries = entries.filter(Q(action__regex=pattern) if pattern else Q(details__has_key=_NAMES))
    if wanted.person:
        automatic = Q(action__in=AUTOMATIC)
        nobody = {"operator": Q(actor=None) & ~automatic, "scrydon": Q(actor=None) & automatic}
        named = Q(actor__username__iregex=f"^{re.escape(wanted.person)}$")
        entries = entries.filter(named | nobody.get(wanted.person.lower().strip("()").removeprefix("the "), Q()))
    if wanted.subject:
        # SQLite's `icontains` ignores the case of English letters only.
        entries = entries.filter(_SUBJECT_IS_SHOWN, subject__iregex=re.escape(wanted.subject))
    if wanted.since:
        entries = entries.filter(at__gte=datetime.combine(wanted.since, time.min, UTC))
    if wanted.until:
        entries = entries.filter(at__lte=datetime.combine(wanted.until, time.max, UTC))
    return entries
