"""The job that brings a copy up to date. It is loaded with Django, so what is heavy is imported where it is used."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from scrydon import audit
from scrydon.accounts.models import Role
from scrydon.governance import CLEAR, DENY, ColumnVisibility
from scrydon.locks import locked
from scrydon.publishing.destinations import url_of
from scrydon.publishing.models import Identity, Publication
from scrydon.tables.models import Table
from scrydon.tables.records import digest, plain

if TYPE_CHECKING:
    from scrydon.publishing.postgres import Copy
    from scrydon.tables.reading import TableView

NOT_EMPTIED = Problem(
    "copy-not-emptied",
    "The copy was not emptied, so it may still hold values that a mask, a row filter, a dropped column or a purge"
    " has withdrawn.",
    "Remove the cause below, or have the copy emptied or dropped by hand.",
)
NOT_REMOVED = replace(NOT_EMPTIED, message="The copy was not emptied, so it may still hold the table's values.")

logger = logging.getLogger(__name__)


def run(*, publication_id: str) -> None:
    """Fill or remove a publication's copy, if a run is still wanted. A refusal is saved with the publication."""
    with locked(f"publication-{publication_id}"):
        publication = Publication.objects.filter(pk=publication_id).first()
        if publication is None or not publication.working:
            return
        try:
            if publication.table and not publication.ending:
                _publish(publication, publication.table)
            else:
                _remove(publication)
        except Refusal as refusal:
            _failed(publication, refusal.problems)


def fail(problems: Sequence[Problem], *, publication_id: str) -> None:
    """Save the problems of a run that the queue has given up on."""
    if publication := Publication.objects.filter(pk=publication_id).first():
        _failed(publication, problems)


def _publish(publication: Publication, table: Table) -> None:
    from scrydon.tables.reading import TableView
    from scrydon.tables.row_filters import RowVisibility

    role = Role(publication.role).slug
    view = None
    if table.team.grants(publication.publisher, Role.ADMIN):
        view = TableView(reader=publication.publisher, table=table, view_as=role)
    masks = (
        view.masks
        if view
        else {c.name: ColumnVisibility.as_role(role).mask(c, table.level) for c in table.schema.included}
    )
    filters = (view.row_visibility if view else RowVisibility.of(None, table, role)).filters
    of_rows = f" {digest(filters)}" if filters else ""
    exposed = [f"{table.generation} {name} {mask}{of_rows}" for name, mask in masks.items() if mask != DENY]
    withdrawn = not set(publication.exposed) <= set(exposed)
    # A copy with no identity was emptied without being verified, if it was emptied at all.
    unverified = publication.identity is None and publication.published_at and publication.version is None
    if withdrawn or unverified:
        # By itself and first: a publish that fails must not leave what a level or a purge has withdrawn.
        with _on_failure_say(NOT_EMPTIED), _copy_of(publication) as copy:
            copy.empty()
        _note(publication, exposed=[], version=None, rows=0)
    if view is None:
        message = f"{publication.publisher}, who published this, is no longer an admin of the team."
        raise Refusal(Problem("publisher-gone", message, "Try again, which publishes it in your own name."))
    with _copy_of(publication) as copy:
        if publication.identity is None:
            # Without an identity, a copy that was moved was made anew, and the first one kept its values.
            copy.empty_duplicates()
        _write(publication, copy, view, exposed)
    done = {"version": view.version.number, "rows": view.total, "published_at": timezone.now()}
    _note(publication, tried=publication.wanted, stored_problems=[], **done)


def _write(publication: Publication, copy: "Copy", view: "TableView", exposed: list[str]) -> None:
    """Add the new rows to the copy if nothing else has changed, and otherwise replace all of its rows."""
    if not view.columns:
        raise Refusal(Problem("nothing-to-export", "Every column is withheld from this role."))
    key = view.schema.primary_key
    keyed = all(view.masks[name] == CLEAR for name in key)  # Masked values repeat.
    schema = Schema(tuple(replace(column, primary_key=keyed and column.name in key) for column in view.columns))
    held, identity, description = publication.version, publication.identity, view.table.description

    def contents(version: int) -> str:
        return digest(version, view.version.schema_version_id, sorted(exposed))

    def remember(written: Identity) -> None:
        written = replace(written, contents=contents(view.version.number))
        _note(publication, exposed=exposed, stored_identity=plain(written))

    # After a run that was cut short the two differ, since nobody knows whether its rows were committed.
    is_known = held is not None and identity is not None and identity.contents == contents(held)
    appended = view.appended_since(held, to="postgres") if held and is_known else None
    if not (appended and copy.append(schema, description, *appended, remember)):
        copy.fill(schema, description, view.batches(to="postgres"), remember, was_emptied=held is None)


def _remove(publication: Publication) -> None:
    if publication.exposed or publication.published_at:
        with _on_failure_say(NOT_REMOVED), _copy_of(publication) as copy:
            copy.empty()
        _note(publication, exposed=[], version=None, rows=0)
        with _copy_of(publication) as copy:
            copy.drop()
    with transaction.atomic():
        audit.record(action="publication.removed", actor=None, team=publication.team, subject=publication)
        publication.delete()


@contextmanager
def _copy_of(publication: Publication) -> Iterator["Copy"]:
    """Connect to the destination. A copy that holds values and cannot be accounted for is never passed over."""
    from scrydon.publishing.postgres import connected

    url = url_of(publication.destination)
    with connected(url, publication.name, publication.pk, publication.identity) as copy:
        if publication.exposed and publication.published_at and copy.is_lost():
            message = "Scrydon cannot find the copy that it wrote, and cannot tell whether it was dropped."
            fix = f"If it is still there, have this added to the table's comment: {copy.mark}"
            raise Refusal(Problem("copy-not-found", message, fix))
        yield copy


@contextmanager
def _on_failure_say(consequence: Problem) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(consequence, *refusal.problems) from None


def _failed(publication: Publication, problems: Sequence[Problem]) -> None:
    code = problems[0].code
    logger.warning("Publishing %s failed: %s", publication, code)
    if list(problems) != publication.problems:
        audit.record(action="publication.failed", actor=None, team=publication.team, subject=publication, cause=code)
    _note(publication, tried=publication.wanted, stored_problems=plain(problems))
    if publication.table is None and publication.copy_lost:
        publication.delete()  # A purged table has no page on which to settle this. The audit log keeps the failure.


def _note(publication: Publication, **fields: object) -> None:
    """Save these fields and no others, since a request may change the rest while the job runs."""
    Publication.objects.filter(pk=publication.pk).update(**fields)
    publication.refresh_from_db(fields=list(fields))
