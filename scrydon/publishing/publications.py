"""Starting and stopping a publication, and asking for another run of it."""

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import F

from ingest.names import name_problem
from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.jobs import queue
from scrydon.publishing import destinations, runs
from scrydon.publishing.models import LONGEST_NAME, Publication
from scrydon.tables.models import Table


@transaction.atomic
def start(*, actor: User, table: Table, destination: str, name: str, role: Role) -> Publication:
    """Begin to publish a table. The copy gets the masks of `role`, and the actor's own on top."""
    _require_sight(actor, table, role)
    destinations.url_of(destination)
    if fix := name_problem(name) or (len(name) > LONGEST_NAME and f"Use at most {LONGEST_NAME} characters."):
        raise Refusal(Problem("wrong-table-name", f"{name!r} cannot be a table's name.", fix, setting="name"))
    try:
        publication = table.publications.create(
            team=table.team, destination=destination, name=name, role=role, publisher=actor
        )
    except IntegrityError:
        message = f"A table is published as {name} in {destination} already."
        raise Refusal(Problem("table-name-taken", message, "Choose another name.", setting="name")) from None
    _note("publication.started", actor, publication)
    ask(publication)
    return publication


@transaction.atomic
def retry(*, actor: User, publication: Publication) -> None:
    """Run a publication again. Whoever retries takes over from a publisher who is no longer an admin."""
    require(publication.team, actor, Role.ADMIN)
    if publication.table and not publication.ending and not publication.team.grants(publication.publisher, Role.ADMIN):
        _require_sight(actor, publication.table, Role(publication.role))
        Publication.objects.filter(pk=publication.pk).update(publisher=actor)
    _note("publication.retried", actor, publication)
    ask(publication)


@transaction.atomic
def forget_copy(*, actor: User, publication: Publication) -> None:
    """Go on without a copy that cannot be found, on the word of an admin that it is gone."""
    require(publication.team, actor, Role.ADMIN)
    if publication.copy_lost:
        Publication.objects.filter(pk=publication.pk).update(
            exposed=[], stored_identity={}, stored_problems=[], version=None, rows=0, published_at=None
        )
        _note("publication.copy_forgotten", actor, publication)
        ask(publication)


@transaction.atomic
def stop(*, actor: User, publication: Publication) -> None:
    """End a publication. The copy is removed, since nothing would take values back from it any more."""
    require(publication.team, actor, Role.ADMIN)
    Publication.objects.filter(pk=publication.pk).update(ending=True)
    _note("publication.stopped", actor, publication)
    ask(publication)


def ask(publication: Publication) -> None:
    """Queue a run that brings the copy up to date."""
    Publication.objects.filter(pk=publication.pk).update(wanted=F("wanted") + 1)
    # Whatever its size, it waits on another server, and must not hold up the check of a small file.
    queue.enqueue(runs.run, size=queue.LARGEST_QUICK_JOB + 1, on_failure=runs.fail, publication_id=str(publication.pk))


def after_change(*, table: Table, **signal: object) -> None:
    """Queue a run for each publication of a table that has changed."""
    for publication in table.publications.all():
        ask(publication)


def before_purge(*, table: Table, whole: bool, **signal: object) -> None:
    """End the publications of a table that is about to be purged whole."""
    if whole:
        table.publications.update(ending=True)
        after_change(table=table)


def _require_sight(actor: User, table: Table, role: Role) -> None:
    require(table.team, actor, Role.ADMIN)
    if not table.team.grants(actor, role):
        raise PermissionDenied("You cannot publish with the masks of a role above your own.")


def _note(action: str, actor: User, publication: Publication) -> None:
    details = {"destination": publication.destination, "name": publication.name, "role": Role(publication.role).slug}
    audit.record(action=action, actor=actor, team=publication.team, subject=publication.table or publication, **details)
