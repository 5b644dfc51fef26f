"""The job that brings a copy up to date. It is loaded with Django, so what is heavy is imported where it is used."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from scrydon import audit
from scrydon.accounts.models import Role
from scrydon.governance import CLEAR, DENY, Sight
from scrydon.locks import locked
from scrydon.publishing.destinations import url_of
from scrydon.publishing.models import Publication
from scrydon.tables.models import Table
from scrydon.tables.records import plain

if TYPE_CHECKING:
    from scrydon.publishing.postgres import Copy
    from scrydon.tables.reading import TableView

logger = logging.getLogger(__name__)


def run(*, publication_id: str) -> None:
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
    if publication := Publication.objects.filter(pk=publication_id).first():
        _failed(publication, problems)


def _publish(publication: Publication, table: Table) -> None:
    from scrydon.publishing.postgres import connected
    from scrydon.tables.reading import TableView

    role = Role(publication.role).slug
    view = None
    if table.team.grants(publication.publisher, Role.ADMIN):
        view = TableView(reader=publication.publisher, table=table, view_as=role)
    masks = view.masks if view else {c.name: Sight.as_role(role).mask(c, table.level) for c in table.schema.included}
    exposed = [f"{table.generation} {name} {mask}" for name, mask in masks.items() if mask != DENY]
    with connected(url_of(publication.destination), publication.name, publication.pk) as copy:
        if not set(publication.exposed) <= set(exposed):
            # By itself and first: a publish that fails must not leave what a level or a purge has withdrawn.
            copy.empty()
            _note(publication, version=None, rows=0)
        if view is None:
            message = f"{publication.publisher}, who published this, is no longer an admin of the team."
            raise Refusal(Problem("publisher-gone", message, "Retry to publish it in your own name."))
        _note(publication, exposed=exposed)  # Beforehand, since a crash may come between the two commits.
        _fill(copy, view)
    done = {"version": view.version.number, "rows": view.version.rows, "published_at": timezone.now()}
    _note(publication, tried=publication.wanted, stored_problems=[], **done)


def _fill(copy: "Copy", view: "TableView") -> None:
    if not view.columns:
        raise Refusal(Problem("nothing-to-export", "Every column is withheld from this role."))
    key = view.schema.primary_key
    keyed = all(view.masks[name] == CLEAR for name in key)  # Masked values repeat.
    schema = Schema(tuple(replace(column, primary_key=keyed and column.name in key) for column in view.columns))
    copy.fill(schema, view.table.description, view.batches(to="postgres"))


def _remove(publication: Publication) -> None:
    if publication.exposed:
        from scrydon.publishing.postgres import connected

        with connected(url_of(publication.destination), publication.name, publication.pk) as copy:
            copy.empty()
            copy.drop()
    with transaction.atomic():
        audit.record(action="publication.removed", actor=None, team=publication.team, subject=publication)
        publication.delete()


def _failed(publication: Publication, problems: Sequence[Problem]) -> None:
    code = problems[0].code
    logger.warning("Publishing %s failed: %s", publication, code)
    if list(problems) != publication.problems:
        audit.record(action="publication.failed", actor=None, team=publication.team, subject=publication, cause=code)
    _note(publication, tried=publication.wanted, stored_problems=plain(problems))


def _note(publication: Publication, **fields: object) -> None:
    Publication.objects.filter(pk=publication.pk).update(**fields)
