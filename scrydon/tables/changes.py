"""Every write to a table is submitted here as a change, which is applied at once or waits for review."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from django.db import transaction

from ingest.problems import Problem, Refusal, refuse
from ingest.storage import StoragePath
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.risks import UNCHECKED_RULE, Classified, permission_problems
from scrydon.tables import applying, hidden_rows, rounds, signals
from scrydon.tables.differences import differences
from scrydon.tables.effects import ChangeContext, ChangeRequest, Effect
from scrydon.tables.jobs import handing_over, orders
from scrydon.tables.jobs.models import Job
from scrydon.tables.lifecycle import require_not_archived
from scrydon.tables.models import Change, ChangeKind, Status, Table
from scrydon.tables.records import digest, plain

APPROVAL_FORMAT = 2
"""The version of what an approval's hashes are made of. To raise it voids the reviews whose table has changed."""
_AS_SHOWN = (ChangeKind.SCHEMA, ChangeKind.RESTORE, ChangeKind.FILTER, ChangeKind.FORGET)
"""A view compares these with what its page showed, which may no longer hold when their job's turn comes.

The other kinds make that comparison themselves.
"""


def submit(
    *,
    actor: User | None,
    team: Team,
    table: Table | None,
    kind: ChangeKind,
    request: ChangeRequest,
    key: str = "",
    folder: StoragePath | None = None,
    after: Change | None = None,
    shown_version: int | None = None,
) -> Change:
    """Apply a request at once, or leave it waiting for review, and return its change.

    If the actor has used the key before, return the change that it made then, and do nothing more.

    `after` is the change that was last submitted from the same draft. With `shown_version`, the request is refused if
    the table has changed since the actor read that version.

    In a request, a change that has many rows to read is made by a worker: see `scrydon.tables.jobs`.
    """
    team, key = table.team if table else team, key or str(uuid4())
    require(team, actor, Role.ANALYST)
    if actor and handing_over.is_job(request, table):
        order = orders.Submission(
            table_id=table.id if table else None,
            kind=kind,
            request=request,
            key=key,
            folder=handing_over.names_from_root(folder) if folder else None,
            after_id=after.id if after else None,
            shown_version=shown_version or (table.current.number if table and kind in _AS_SHOWN else None),
        )
        return submitted(actor=actor, team=team, key=key) or _submit_as_job(actor, team, table, order)
    with applying.write_lock(team, table):
        if earlier := submitted(actor=actor, team=team, key=key):
            return earlier
        if table and shown_version:
            _require_as_shown(table, shown_version, schema_only=kind == ChangeKind.SCHEMA)
        context = ChangeContext(actor, team, table, folder)
        effect = assess(request, context)
        if table and kind != ChangeKind.RESTORE:  # Which tries nothing on the rows, and only ever tightens a mask.
            refuse(author_problems(actor, table, effect.outcome.classified))
        change = Change(team=team, table=table, kind=kind, key=_key(actor, team, key), author=actor, proposer=actor)
        change.previous = rounds.previous_round(context, kind, effect.outcome.name, after)
        describe(change, request, effect)
        with guarding_values(actor, table):
            if UNCHECKED_RULE in effect.risks or context.needs_review(bool(change.stored_risks)):
                _wait(change, effect, folder)
            else:
                applying.apply(change, effect, folder)
    return change


def author_problems(actor: User | None, table: Table, after: Classified) -> list[Problem]:
    """Return why the actor's masks or row filters keep them from even asking for this next schema."""
    of_masks = permission_problems(ColumnVisibility.of(actor, table.team), table.classified, after)
    return [*of_masks, *hidden_rows.schema_problems(actor, table, after)]


def submitted(*, actor: User | None, team: Team, key: str) -> Change | None:
    """Return the change that the actor submitted with this key, so that a retry needs no second check of its file."""
    return Change.objects.filter(key=_key(actor, team, key)).exclude(status=Status.APPLYING).first()


def job_under_way(*, actor: User | None, team: Team, key: str) -> Job | None:
    """Return the job that is submitting the actor's change with this key, if there is one."""
    return Job.objects.under_way().filter(key=_key(actor, team, key)).first()


def assess(request: ChangeRequest, context: ChangeContext) -> Effect:
    """Return what the request would do to the table as it is now, or raise a Refusal if it cannot be done."""
    if context.table:
        require_not_archived(context.table)
    return request.effect(context)


def describe(change: Change, request: ChangeRequest, effect: Effect) -> None:
    """Fill in the change's summary, request, outcome, risks and differences, without saving it."""
    outcome = effect.outcome
    change.table_name = change.table.name if change.table else outcome.name
    change.summary = outcome.summary
    change.request, change.stored_outcome = plain(request), plain(outcome)
    risks = [*rounds.risks_of_undoing(change.previous, outcome.classified), *effect.risks]
    risks += hidden_rows.risks_to_filters(change.table, outcome.schema) if change.table else ()
    change.stored_risks = plain(list(dict.fromkeys(risks)))
    change.diff = plain(list(differences(change.table.classified if change.table else None, outcome.classified)))


def bind_approval(change: Change, effect: Effect) -> None:
    """Note the plan that a waiting change has now, and the fingerprint by which an approval names all that was shown.

    The fingerprint is made of the stored data alone, and never made again, so a later release cannot void the review.
    """
    change.plan_hash, change.planned_for = plan_hash(effect), change.table.current.number if change.table else None
    change.fingerprint = digest(APPROVAL_FORMAT, change.request, change.diff, change.stored_risks, change.plan_hash)


def plan_hash(effect: Effect) -> str:
    """Return a hash of what the effect would do to the stored rows, or empty text if it has no plan."""
    plan = effect.plan()
    return "" if plan is None else digest(APPROVAL_FORMAT, plan)


@contextmanager
def guarding_values(reader: User | None, table: Table | None) -> Iterator[None]:
    """Apply the reader's masks and row filters to any Refusal from the block, since it may quote stored values."""
    try:
        yield
    except Refusal as refusal:
        if table is None:
            raise
        problems = ColumnVisibility.of(reader, table.team).problems(
            refusal.problems, table.schema.included, table.level
        )
        raise Refusal(*dict.fromkeys(hidden_rows.without_stored_rows(problems, reader, table))) from None


def _submit_as_job(actor: User, team: Team, table: Table | None, order: orders.Submission) -> Change:
    label = ChangeKind(order.kind).label
    job = handing_over.run(
        order,
        actor=actor,
        team=team,
        table=table,
        key=_key(actor, team, order.key),
        title=f"{label} in {table}" if table else label,
        size=handing_over.size_of(order.request, table),
    )
    if table:
        table.refresh_from_db()
    assert job.change is not None  # A submission that is done has made one.
    return job.change


def _require_as_shown(table: Table, number: int, *, schema_only: bool) -> None:
    """Raise a Refusal if the table has changed since that version. A load in between does not stop a schema edit."""
    shown, current = table.version(number), table.current
    if shown.schema_version_id != current.schema_version_id or not (schema_only or shown == current):
        message = f"The {'schema' if schema_only else 'table'} has changed since version {number}, so nothing was done."
        fix = f"The table is now at version {current.number}. Look at it again, and repeat this if you still want it."
        raise Refusal(Problem("table-changed", message, fix, setting="version"))


def _wait(change: Change, effect: Effect, folder: StoragePath | None) -> None:
    change.status = Status.WAITING
    bind_approval(change, effect)
    try:
        if folder:
            applying.keep_files(change, folder, effect.outcome.parts + effect.outcome.bad_files)
        with transaction.atomic():
            change.save()
            audit.record(action="change.submitted", actor=change.author, team=change.team, subject=change)
            signals.change_waiting.send(Change, change=change)
    except Exception:
        applying.discard_files(change)
        raise


def _key(actor: User | None, team: Team, key: str) -> str:
    return digest(actor and actor.pk, team.pk, key)
