"""The job that erases a person. Each step looks afresh and can be repeated, so a kill at any point loses nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import polars as pl
from django.db import connection, transaction
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from ingest.column_types import as_text
from ingest.erasing import comparable
from ingest.problems import Problem, Refusal, counted
from scrydon import audit
from scrydon.accounts import mail
from scrydon.erasure import catalog, drafts, finding, loads, sealing
from scrydon.erasure.models import Erasure
from scrydon.erasure.places import Kind, Place
from scrydon.erasure.quotes import Redactor
from scrydon.erasure.search import Search
from scrydon.erasure.table_rows import TableRows
from scrydon.governance.levels import is_sensitive
from scrydon.jobs import queue
from scrydon.locks import locked
from scrydon.publishing import runs
from scrydon.publishing.models import Publication
from scrydon.tables import applying, deciding, purging, scratch
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.records import plain
from scrydon.tables.rewriting import rewriting_history
from scrydon.uploads import cleaning

VOID_NOTE = "It held a person who had to be erased. Submit it again without them."
_CUT_SHORT = "The erasure was cut short by a restore from a backup. Erase the person again."
_IN_POSTGRESQL = "Deleted rows of the catalog stay in PostgreSQL's files and log until it reuses them, or VACUUM FULL."
_GOES_ON = "The erasure goes on by itself within a minute."
_UNAPPLIED = (Status.VOID, Status.RETURNED, Status.REJECTED, Status.WITHDRAWN)


def enqueue(erasure: Erasure) -> None:
    """Queue the job, which is given only the erasure's id."""
    queue.enqueue(run, size=queue.LARGEST_QUICK_JOB + 1, on_failure=fail, erasure_id=str(erasure.pk))


def starting_lock(team_id: int) -> str:
    """Return the name of the lock that is held from the last search until an erasure is saved."""
    return f"start-erasure-{team_id}"


def run(*, erasure_id: str) -> None:
    """Carry an erasure through to its certificate, from wherever it has got to."""
    erasure = Erasure.objects.select_related("team").get(pk=erasure_id)
    with locked(f"erasure-{erasure.team_id}"):
        erasure.refresh_from_db()
        if not erasure.finished_at:
            if search := sealing.unseal(erasure.pk, bytes(erasure.sealed)):
                _finish(erasure, _erase_everywhere(erasure, search))
            else:
                Erasure.objects.filter(pk=erasure.pk).update(finished_at=timezone.now(), sealed=b"", problem=_CUT_SHORT)
        sealing.destroy(erasure.pk)


def fail(problems: Sequence[Problem], *, erasure_id: str) -> None:
    """Note why the job has stopped. It is queued again within a minute."""
    said = " ".join(f"{each.message} {each.fix}" for each in problems)
    Erasure.objects.filter(pk=erasure_id, finished_at=None).update(problem=said)


def _erase_everywhere(erasure: Erasure, search: Search) -> list[str]:
    """Erase the person, search once more, and return in sentences what is still there."""
    team, everywhere = erasure.team, Redactor(search.distinctive)
    for draft in team.drafts.all():  # First, so that none of them is submitted meanwhile.
        if (found := drafts.search_draft(search, draft)).is_file_theirs:
            _note(erasure, search, [found.place])
            drafts.delete(found)
    with applying.write_lock(team, None):  # A new table that was checked before the block is made by now.
        _void_waiting(erasure, search, team.changes.filter(table=None).waiting(), everywhere)
        _note(erasure, search, catalog.places_in(catalog.of_team(team), everywhere, None))
        catalog.redact(catalog.of_team(team), everywhere, drops_examples=False)
    for table in team.tables.all():
        try:
            _erase_from_table(erasure, search, table)
        except Refusal as refusal:
            if refusal.problems[0].code != "table-gone":
                raise
    _renew_drafts(erasure, search)
    of_copies = _refill_copies(erasure)
    _remove_files(erasure, search)
    left = finding.search_team(team, search)
    still_there = [f"Still there: {place.label} of {place.table or 'the team'}." for place in left.places]
    in_catalog = [] if connection.vendor == "sqlite" else [_IN_POSTGRESQL]
    return [search.distinctive.blanked(each) for each in (*still_there, *of_copies, *left.not_reached, *in_catalog)]


def _note(erasure: Erasure, search: Search, places: Iterable[Place | None]) -> None:
    """Put places on the certificate before they are erased. What an earlier attempt put there stays as it is."""
    noted = {(each.kind, each.id): each for each in erasure.places}
    for place in filter(None, places):
        blanked = search.distinctive.blanked
        noted.setdefault(
            (place.kind, place.id), replace(place, table=blanked(place.table), detail=blanked(place.detail))
        )
    if len(noted) > len(erasure.places):
        erasure.stored_places = plain(list(noted.values()))
        erasure.save(update_fields=["stored_places"])


def _void_waiting(erasure: Erasure, search: Search, changes: Iterable[Change], redactor: Redactor) -> None:
    for change in changes:
        if place := finding.waiting_place(search, change, redactor)[0]:
            _note(erasure, search, [place])
            deciding.close(change, Status.VOID, None, VOID_NOTE)


def _erase_from_table(erasure: Erasure, search: Search, table: Table) -> None:
    """Erase the person from one table. Its versions, bad rows and records all change in one transaction."""
    with applying.write_lock(table.team, table):
        stored, bad = TableRows(search, table), loads.bad_rows_in(search, table)
        redactor = finding.redactor_for(search, has_rows=bool(stored or bad))
        _void_waiting(erasure, search, table.changes.waiting(), redactor)
        places = [*stored.places(), *(finding.bad_rows_place(table, each) for each in bad)]
        places += catalog.places_in(catalog.of_table(table), redactor, table)
        _note(erasure, search, [*places, *(finding.copies_of(table) if stored else ())])
        if count := stored.changed_since():  # Once the earlier rows are gone, no search can tell.
            erasure.not_reached = [*erasure.not_reached, search.distinctive.blanked(finding.changed_rows(table, count))]
            erasure.save(update_fields=["not_reached"])
        summary = f"Erase a person ({counted(stored.count, 'row')})" if stored.count else "Erase mentions of a person"
        switching = (
            rewriting_history(
                table, stored.revise, revise_foreign=stored.revise_foreign, actor=erasure.actor, summary=summary
            )
            if stored
            else transaction.atomic()
        )
        with switching:
            for each in bad:
                loads.erase_bad_rows(each)
            theirs = [stored.current, stored.earlier, *(each.rows for each in bad)]
            if places:
                redactor = _with_their_cells(redactor, table, theirs)
                catalog.redact(catalog.of_table(table), redactor, drops_examples=bool(stored or bad))
        loads.remove_replaced_files(table)
    deciding.void_outdated(table_id=str(table.pk))  # A waiting correction of their row quotes it.


def _with_their_cells(redactor: Redactor, table: Table, frames: Sequence[pl.DataFrame]) -> Redactor:
    """Return a redactor that also takes out the person's other cells, unless a row that remains has the same."""
    sensitive = {each.name for each in table.protected(table.classified, 0) if is_sensitive(each.classification)}
    columns_of: dict[str, set[str]] = {}
    for cells in (each for frame in frames for each in frame):
        for text in cells.drop_nulls().unique():
            columns_of.setdefault(comparable(text), set()).add(cells.name)

    @cache
    def remaining_in(name: str) -> set[str]:
        """Return those of their cells that other rows have in this column."""
        found: set[str] = set()
        theirs = [text for text, names in columns_of.items() if name in names]
        for parts in table.stored.batched_parts() if name in table.current.snapshot.types else ():
            cells = as_text(table.stored.rows(parts).select(name).collect().to_series()).str.strip_chars()
            lowered = cells.str.to_lowercase()
            as_number = lowered.str.replace(r"^\+?0*([0-9]+)(?:\.0+)?$", "$1")
            found.update(as_number.filter(as_number.is_in(theirs)))
        return found

    def is_their_cell(text: str) -> bool:
        names = columns_of.get(comparable(text), ())
        return bool(names) and not any(comparable(text) in remaining_in(name) for name in names)

    def is_their_secret(text: str) -> bool:
        return not sensitive.isdisjoint(columns_of.get(comparable(text), ())) and is_their_cell(text)

    return replace(redactor, is_their_cell=is_their_cell, is_their_secret=is_their_secret)


def _renew_drafts(erasure: Erasure, search: Search) -> None:
    """Take the person out of the drafts that remain. One for a table that had them may quote any cell of theirs."""
    tables = {place.id for place in erasure.places}
    for draft in erasure.team.drafts.unfinished():
        typed = drafts.typed_without(search, draft)
        if typed or str(draft.table_id) in tables or drafts.quotes_person(search, draft):
            _note(erasure, search, [drafts.place_of(draft, Kind.DRAFT_SETTINGS) if typed else None])
            drafts.start_afresh(draft, typed)


def _refill_copies(erasure: Erasure) -> list[str]:
    """Bring the published copies up to date now, and return a sentence for each that may still hold the person."""
    ids = [place.id for place in erasure.places if place.kind == Kind.PUBLISHED_COPY]
    for publication_id in ids:
        runs.run(publication_id=publication_id)
    return [
        f"The published copy {each} could not be emptied. Scrydon goes on trying, and {each.table}'s Settings say why."
        for each in Publication.objects.filter(pk__in=ids)
        if each.not_emptied or each.copy_lost or each.working
    ]


def _remove_files(erasure: Erasure, search: Search) -> None:
    """Remove the files that nothing needs any more, also those of a killed attempt, and blank out unsent emails."""
    for change in erasure.team.changes.filter(status__in=_UNAPPLIED, decided_at__gte=erasure.started_at).light():
        applying.discard_files(change)
    for queued in DBTaskResult.objects.all() if search.distinctive else ():
        arguments = queued.args_kwargs["kwargs"].get("arguments", {})
        if queued.args_kwargs["kwargs"]["path"] == queue.path_of(mail.deliver):  # It may quote a reviewer's note.
            texts = {name: search.distinctive.blanked(arguments[name]) for name in ("subject", "body")}
            if arguments | texts != arguments:
                arguments |= texts
                DBTaskResult.objects.filter(pk=queued.pk).update(args_kwargs=queued.args_kwargs)
    cleaning.sweep()
    scratch.sweep()
    of_other_teams = set(Table.objects.exclude(team=erasure.team).values_list("pk", flat=True))
    for table_id in set(purging.unfinished()) - of_other_teams:
        purging.finish_one(table_id)


def _finish(erasure: Erasure, not_reached: list[str]) -> None:
    """Clear the catalog's free pages, and only then issue the certificate."""
    if not purging.scrub_catalog():
        raise Refusal(
            Problem(
                "catalog-busy",
                "The database file cannot be cleared yet, because something is still reading it.",
                _GOES_ON,
            )
        )
    with transaction.atomic():
        erasure.not_reached = list(dict.fromkeys([*erasure.not_reached, *not_reached]))
        erasure.finished_at, erasure.sealed, erasure.problem = timezone.now(), b"", ""
        erasure.save(update_fields=["not_reached", "finished_at", "sealed", "problem"])
        tables = sorted({place.table for place in erasure.places if place.table})
        rows = sum(place.count for place in erasure.places if place.kind == Kind.ROWS)
        audit.record(
            action="person.erased", actor=erasure.actor, team=erasure.team, subject=erasure, tables=tables, rows=rows
        )
