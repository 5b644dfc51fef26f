"""Finding a person in all that a team keeps. Nothing is changed, and what is found is what an erasure would take."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from ingest.exports.bad_rows import UNSPLIT
from ingest.problems import Problem, Refusal, counted
from ingest.store.foreign import has_foreign_rows
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.audit.models import Entry
from scrydon.erasure import breadth, catalog, drafts, loads
from scrydon.erasure.places import Kind, Place
from scrydon.erasure.quotes import Redactor, texts_in
from scrydon.erasure.search import Search
from scrydon.erasure.table_rows import TableRows
from scrydon.governance.levels import under
from scrydon.governance.reads import note_read
from scrydon.tables.applying import holding_off_writers
from scrydon.tables.lost_parts import require_all_parts
from scrydon.tables.models import Change, Table
from scrydon.tables.records import digest

_ENTRIES_AT_ONCE = 2_000


@dataclass
class Found:
    """Where a person is."""

    search: Search
    places: list[Place] = field(default_factory=list)
    rows: dict[Place, pl.DataFrame] = field(default_factory=dict)
    """For the places that have rows, the person's own as text."""
    columns: list[str] = field(default_factory=list)
    """The tables' columns that have a value as a cell, chosen or not, as `orders.email`."""
    doubts: list[Problem] = field(default_factory=list)
    """The signs that the values are not one person's alone. An erasure has to overrule them."""
    not_reached: list[str] = field(default_factory=list)
    """What holds the person, or may, and cannot be erased from here."""
    is_complete: bool = True
    """It is false if there are more rows than `rows` holds."""

    @property
    def fingerprint(self) -> str:
        """A keyed hash of the search and its places, by which an erasure names what was shown."""
        return digest(self.search, self.places)[:32]

    def columns_with(self, value: str) -> set[str]:
        """Return the names of the columns in which the rows that would go have one value, in a table or in a file."""
        search = replace(self.search, values=(value,))
        frames = (rows for place, rows in self.rows.items() if place.kind != Kind.MENTIONS)
        columns = (cells for rows in frames for cells in rows if cells.name != UNSPLIT)
        return {cells.name.lower() for cells in columns if search.in_column(cells)[0]}

    def add(self, place: Place | None, rows: pl.DataFrame | None = None) -> None:
        """Note a place, with its rows if it has any. Columns that are empty throughout are left out."""
        if place:
            self.places.append(place)
            if rows is not None and rows.height:
                self.rows[place] = rows.select(each for each in rows if each.null_count() < rows.height)

    def document(self) -> dict[str, object]:
        """Return the result as the API and the command line give it. It holds no cell."""
        own = {name: getattr(self, name) for name in ("places", "columns", "doubts", "not_reached")}
        return own | {"fingerprint": self.fingerprint}


def find(*, actor: User | None, team: Team, search: Search) -> Found:
    """Search the team for an owner. The audit log notes that they did, and not for what."""
    require(team, actor, Role.OWNER)
    if search.columns and (unknown := set(search.columns) - _column_names(team)):
        message = f"No table of the team has the column {', '.join(sorted(unknown))}."
        raise Refusal(Problem("unknown-column", message, "Write each as email or orders.email.", setting="column"))
    found = search_team(team, search)
    tables = team.tables.filter(name__in={place.table for place in found.rows})
    audit.record(action="person.searched", actor=actor, team=team, subject=team, places=len(found.places))
    for table in tables:
        note_read("table.read_in_clear", actor, team, table, [under(c, table.level) for c in table.schema.included])
    return found


def search_team(team: Team, search: Search) -> Found:
    """Search every table, change, draft and record of the team."""
    found, searched = Found(search), []
    for table in team.tables.all():
        try:
            with holding_off_writers(team, table):
                try:
                    searched.append(_search_table(found, table))
                except FileNotFoundError:
                    require_all_parts(table, "The search was stopped")
                    raise
        except Refusal as refusal:
            if refusal.problems[0].code != "table-gone":
                raise
    with holding_off_writers(team, None):
        _search_waiting(found, team.changes.filter(table=None).waiting(), Redactor(search.distinctive))
    for draft in team.drafts.select_related("table", "uploader"):
        result = drafts.search_draft(search, draft)
        found.add(result.place, result.files.rows)
        if result.files.is_unreadable and not result.is_file_theirs:
            whose = (
                "A file sent through a link" if draft.uploader.is_sender else f"A draft by {draft.uploader.username}"
            )
            found.not_reached.append(f"{whose} cannot be read as a table, so only its plain text was searched.")
    found.places += catalog.places_in(catalog.of_team(team), Redactor(search.distinctive), None)
    found.doubts += breadth.doubts(search, searched, found.columns_with)
    found.not_reached += _outside_tables(team, search.distinctive)
    found.not_reached = [search.distinctive.blanked(each) for each in found.not_reached]
    return found


def redactor_for(search: Search, *, has_rows: bool) -> Redactor:
    """Return what takes the person out of a table's records. A short number counts only where they have rows."""
    return Redactor(search if has_rows else search.distinctive)


def waiting_place(search: Search, change: Change, redactor: Redactor) -> tuple[Place | None, pl.DataFrame]:
    """Return a waiting change as a place, or None if it does not hold the person, and their rows in it."""
    rows = loads.waiting_rows(search, change)
    if not (rows.height or catalog.holds_person(change, redactor)):
        return None, rows
    by = "from a link" if change.author and change.author.is_sender else f"by {change.author or 'the operator'}"
    return Place(Kind.WAITING_CHANGE, change.table_name, 1, by, str(change.pk)), rows


def bad_rows_place(table: Table, found: loads.BadRows) -> Place:
    """Return one load's bad rows as a place."""
    return Place(
        Kind.BAD_ROWS, table.name, len(found.ids), f"version {found.change.version.number}", str(found.change.pk)
    )


def copies_of(table: Table) -> list[Place]:
    """Return the table's published copies as places."""
    return [Place(Kind.PUBLISHED_COPY, table.name, 1, str(each), str(each.pk)) for each in table.publications.all()]


def changed_rows(table: Table, count: int) -> str:
    """Say that some of the person's earlier rows live on without the values."""
    return (
        f"In {table}, {counted(count, 'row')} had a value in an earlier version and not since, so only that version"
        " loses it. If it is still the person's, search by what it holds now."
    )


def _search_table(found: Found, table: Table) -> TableRows:
    search = found.search
    stored, bad = TableRows(search, table), loads.bad_rows_in(search, table)
    frames = {Kind.ROWS: stored.current, Kind.EARLIER_ROWS: stored.earlier, Kind.MENTIONS: stored.mentions}
    for place in stored.places():
        found.add(place, frames[place.kind])
    for each in bad:
        found.add(bad_rows_place(table, each), each.rows)
    redactor, records = redactor_for(search, has_rows=bool(stored or bad)), catalog.of_table(table)
    _search_waiting(found, table.changes.waiting(), redactor)
    found.places += catalog.places_in(records, redactor, table)
    found.places += copies_of(table) if stored else []
    found.columns += [f"{table}.{name}" for name in sorted(stored.columns)]
    found.is_complete &= stored.is_complete
    unblanked = stored.columns.difference(stored.mentions["column"])
    if kept := sorted(name for name in unblanked if not search.is_chosen(table.name, name)):
        found.not_reached.append(f"In {table}, rows that have a value in {', '.join(kept)} stay, as was chosen.")
    if count := stored.changed_since():
        found.not_reached.append(changed_rows(table, count))
    if not stored and has_foreign_rows(table.stored):
        found.not_reached.append(
            f"Rows that another program wrote into the storage of {table} were not searched. Ask the operator."
        )
    if catalog.still_mention(records, redactor):
        found.not_reached.append(f"A value is in the name of a column, sheet or setting of {table}. Purge the table.")
    return stored


def _search_waiting(found: Found, changes: Iterable[Change], redactor: Redactor) -> None:
    for change in changes:
        found.add(*waiting_place(found.search, change, redactor))


def _outside_tables(team: Team, search: Search) -> Iterator[str]:
    """Yield what mentions the person in the audit log and among the team's accounts, which an erasure leaves alone."""
    if search.keeps_mentions:
        yield "Mentions within longer text stay in the tables, as was chosen."
    if not search:
        return
    entries = Entry.objects.filter(team=team).values_list("subject", "details").iterator(_ENTRIES_AT_ONCE)
    if count := sum(any(map(search.is_in, texts_in(list(entry)))) for entry in entries):
        yield f"The audit log, which nothing can change, has a value in {counted(count, 'line')}, as in a file's name."
    accounts = [*team.members().values_list("username", "email"), *team.invitations.values_list("email")]
    if any(search.is_value(text) for account in accounts for text in account):
        yield "A member of the team, or an invitation to it, has this name or address. Accounts are not erased."
    if any(map(search.is_in, team.tables.values_list("name", flat=True))):
        yield "A table is named after the person. Rename it."


def _column_names(team: Team) -> set[str]:
    """Return every way to name a column that one of the team's tables has, or has had."""
    names = ((table.name, name) for table in team.tables.all() for name in (*table.classified.columns, *table.dropped))
    return {written.lower() for table, name in names for written in (name, f"{table}.{name}")}
