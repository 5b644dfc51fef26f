"""Deciding on a change that waits for review. A `fingerprint` is that of the change as the reviewer was shown it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace

import msgspec
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from ingest import parts
from ingest.problems import Problem, Refusal, refuse
from ingest.schema import Edits, Schema
from ingest.store import log
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import under
from scrydon.governance.reads import note_read
from scrydon.governance.risks import UNCHECKED_RULE, Classified, authority_problems, permission_problems, schema_risks
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables import applying, changes, rounds, signals
from scrydon.tables.amendment_effects import AmendmentEffect, effect_of
from scrydon.tables.correcting import Correction
from scrydon.tables.differences import Difference, differences, for_audit_log
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.filtering import RowFilterEdit
from scrydon.tables.filters import column_named
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.jobs import handing_over, orders
from scrydon.tables.jobs.models import Job
from scrydon.tables.loading.amending import edits_of_rows, with_rows_amended
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change, ChangeKind, Status
from scrydon.tables.records import Amendment, digest, plain
from scrydon.tables.row_filters import sees_some_rows_only
from scrydon.tables.rules.declaring import refuse_amended_rules
from scrydon.tables.schemas import Declaration, SchemaEdit
from scrydon.tables.sources import SourceRemoval
from scrydon.tables.undoing import Deletion, Restore

AnyRequest = LoadRequest | Declaration | SchemaEdit | Restore | Deletion | Correction | RowFilterEdit | SourceRemoval
_REQUESTS: dict[str, type[AnyRequest]] = {
    ChangeKind.CREATE: LoadRequest,
    ChangeKind.LOAD: LoadRequest,
    ChangeKind.DECLARE: Declaration,
    ChangeKind.SCHEMA: SchemaEdit,
    ChangeKind.RESTORE: Restore,
    ChangeKind.DELETE: Deletion,
    ChangeKind.CORRECT: Correction,
    ChangeKind.FILTER: RowFilterEdit,
    ChangeKind.FORGET: SourceRemoval,
}
_UNDECIDED = (Status.WAITING, Status.APPLYING)
NOT_EVERY_ROW = needs_every_row("decide on a change to it")
OUTDATED = "The table or the team has changed since it was submitted, so it would no longer do what was shown."
_ENDINGS: dict[str, str] = {
    Status.APPLYING: "It is being applied.",
    Status.APPLIED: "It has already been applied.",
    Status.RETURNED: "It has been sent back to its author.",
    Status.REJECTED: "It has been rejected.",
    Status.WITHDRAWN: "Its author has withdrawn it.",
    Status.VOID: "It is void, so its author would have to submit it again.",
}


def approve(*, actor: User | None, change: Change, fingerprint: str, note: str = "") -> None:
    """Apply a waiting change. Raise a Refusal if it was amended or outdated since the reviewer read it."""
    if actor and change.status in _UNDECIDED and handing_over.is_job(request_of(change), change.table):
        _approve_as_job(actor, change, fingerprint, note)
        return
    with _deciding(actor, change):
        if _is_repeated_decision(change, Status.APPLIED, note) and change.fingerprint == fingerprint:
            return
        require_waiting(change, fingerprint)
        if (effect := _effect_or_void(change)) is None:
            raise Refusal(Problem("change-void", OUTDATED, "Ask for it to be submitted again."))
        effect = replace(effect, outcome=rounds.with_dismissals_credited(change, effect.outcome))
        changes.describe(change, request_of(change), effect)
        refuse(obstacles(actor, change))
        change.decided_by, change.note = actor, note
        try:
            with changes.guarding_values(actor, change.table):
                applying.apply(change, effect)
        finally:
            change.refresh_from_db()


def request_changes(*, actor: User | None, change: Change, note: str = "") -> None:
    """Return a waiting change to its author, who may edit it and submit it again."""
    with _deciding(actor, change):
        _close_once(change, Status.RETURNED, actor, note)


def reject(*, actor: User | None, change: Change, note: str = "") -> None:
    """End a waiting change without applying it."""
    with _deciding(actor, change):
        _close_once(change, Status.REJECTED, actor, note)


def withdraw(*, actor: User | None, change: Change) -> None:
    """Take back the actor's own change. A change that no longer waits is left as it is."""
    if actor and actor != change.author:
        raise PermissionDenied("Only its author can withdraw a change.")
    with _locked_for_writing(change):
        if change.status == Status.WAITING:
            close(change, Status.WITHDRAWN, actor)


def amend(
    *,
    actor: User | None,
    change: Change,
    fingerprint: str,
    edits: Edits,
    level: str | None = None,
    dry_run: bool = False,
) -> AmendmentEffect:
    """Lay a reviewer's edits, by physical name, over a change, and return their effect.

    The change goes on waiting, with a new fingerprint. With `dry_run` it stays as it is.
    """
    with _deciding(actor, change):
        require_waiting(change, fingerprint)
        try:
            return _amend(actor, change, _of_known_columns(actor, change, edits), level, dry_run=dry_run)
        finally:
            change.refresh_from_db()
            if edits_of_rows(edits) and isinstance(request := request_of(change), LoadRequest):
                parts.remove_others(change.folder, request.checked.findings)


def show_as_void_if_outdated(change: Change) -> None:
    """Mark an outdated change as void in memory, so that no reviewer reads it in vain. `void_outdated` saves that."""
    if handing_over.is_busy(change.table):
        return  # The page would have to wait for the job, which voids the change itself if it outdates it.
    with applying.holding_off_writers(change.team, change.table):
        change.refresh_from_db()
        if change.status == Status.WAITING and _current_effect(change) is None:
            change.status, change.note, change.request, change.decided_at = Status.VOID, OUTDATED, {}, timezone.now()


def void_outdated(*, table_id: str | None = None) -> None:
    """Void each waiting change, of one table or of all, that would no longer do what was shown."""
    for change in Change.objects.waiting().filter(**{"table": table_id} if table_id else {}).light():
        with (
            nullcontext() if table_id else going_on_after_failure("change", change.pk),
            suppress(Refusal, Change.DoesNotExist),  # Its table may be purged meanwhile.
            _locked_for_writing(change),
        ):
            if change.status == Status.WAITING:
                _effect_or_void(change)


def obstacles(actor: User | None, change: Change) -> Iterator[Problem]:
    """Yield the reasons why this reviewer cannot approve the change now."""
    if actor and change.team.four_eyes and actor == change.proposer:
        yield Problem("four-eyes", "In this team nobody approves their own change.", "Ask another admin or owner.")
    if change.table and sees_some_rows_only(actor, change.table):
        yield NOT_EVERY_ROW
    elif change.table:
        if change.kind == ChangeKind.FILTER and isinstance(request := request_of(change), RowFilterEdit):
            yield from filter(None, [request.obstacle(actor, change.table)])
        yield from authority_problems(
            ColumnVisibility.of(actor, change.team), change.table.classified, change.outcome.classified
        )
    is_taken = change.table and log.first_foreign(change.table.location, change.table.current.snapshot.version)
    if is_taken and (effect := _current_effect(change)) and effect.writes_to_delta:
        yield from log.foreign_commit().problems
    if UNCHECKED_RULE in change.risks and change.status == Status.WAITING and (effect := _current_effect(change)):
        yield from effect.obstacles(actor)


def request_of(change: Change) -> AnyRequest:
    """Return the request that a change stores, as the dataclass for its kind."""
    return request_from(change.kind, change.in_full(change.request))


def request_from(kind: str, stored: object) -> AnyRequest:
    """Return plain data as the request for this kind of change."""
    return msgspec.convert(stored, _REQUESTS[kind])


def approval_under_way(change: Change) -> Job | None:
    """Return the job that is approving the change, if there is one."""
    return Job.objects.under_way().filter(change=change).first()


def context_of(change: Change) -> ChangeContext:
    """Return the author, team, table and folder against which a stored change is assessed."""
    return ChangeContext(change.author, change.team, change.table, change.folder)


def close(change: Change, status: Status, actor: User | None, note: str = "") -> None:
    """End a change without applying it, and erase its values. The caller must hold the write lock."""
    change.status, change.decided_by, change.decided_at, change.note = status, actor, timezone.now(), note
    change.request, change.stored_outcome = {}, plain(change.outcome.without_rule_values())
    with transaction.atomic():
        change.save()
        audit.record(action=f"change.{status}", actor=actor, team=change.team, subject=change)
        signals.change_decided.send(Change, change=change)
    applying.discard_files(change)


def _approve_as_job(actor: User, change: Change, fingerprint: str, note: str) -> None:
    require(change.team, actor, Role.ADMIN)
    handing_over.run(
        orders.Approval(table_id=change.table_id, change_id=change.id, fingerprint=fingerprint, note=note),
        actor=actor,
        team=change.team,
        table=change.table,
        key=digest(actor.pk, change.id, fingerprint, note),
        title=f"Approval of a change in {change.table}" if change.table else "Approval of a new table",
        size=handing_over.size_of(request_of(change), change.table),
        change=change,
    )
    change.refresh_from_db()


@contextmanager
def _deciding(actor: User | None, change: Change) -> Iterator[None]:
    require(change.team, actor, Role.ADMIN)
    with _locked_for_writing(change):
        if change.table and sees_some_rows_only(actor, change.table):
            raise Refusal(NOT_EVERY_ROW)
        yield


@contextmanager
def _locked_for_writing(change: Change) -> Iterator[None]:
    with applying.write_lock(change.team, change.table):
        change.refresh_from_db()
        yield


def _of_known_columns(actor: User | None, change: Change, edits: Edits) -> Edits:
    table = change.table
    hidden = ColumnVisibility.of(actor, change.team).withheld(table.schema.included, table.level) if table else set()
    known = [column for column in change.outcome.schema.included if column.name not in hidden]
    return {column_named(name, known).name: edit for name, edit in edits.items()}


def _amend(actor: User | None, change: Change, edits: Edits, level: str | None, *, dry_run: bool) -> AmendmentEffect:
    with changes.guarding_values(actor, change.table):
        earlier, context = request_of(change), context_of(change)
        if isinstance(earlier, Restore | Deletion | Correction | RowFilterEdit | SourceRemoval):
            message = "Only a load or a change of the schema can be amended."
            raise Refusal(Problem("cannot-amend", message, "Request changes."))
        refuse_amended_rules(edits)
        proposed = changes.assess(earlier, context).outcome.classified
        request = earlier.amended(edits, level)
        with _testing_rows(actor, change, proposed, edits_of_rows(edits)):
            request = with_rows_amended(request, edits, change.folder) if isinstance(request, LoadRequest) else request
            effect = changes.assess(request, context)
            amended = effect.outcome.classified
            refuse(permission_problems(ColumnVisibility.of(actor, change.team), proposed, amended))
            changes.describe(change, request, effect)
            changes.bind_approval(change, effect)
        adds_risk = any(schema_risks(proposed, amended))
        result = effect_of(actor, change, proposed, earlier, request, adds_risk=adds_risk)
        if dry_run:
            return result
        if adds_risk:
            change.proposer = actor
        if altered := list(differences(proposed, amended)):
            amendment = Amendment(actor.username if actor else "", timezone.now(), altered)
            change.stored_amendments = plain([*change.amendments, amendment])
        with transaction.atomic():
            change.save()
            noted = for_audit_log(altered)
            audit.record(action="change.amended", actor=actor, team=change.team, subject=change, differences=noted)
            signals.change_amended.send(Change, change=change, edits=edits, level=level)
        return result


@contextmanager
def _testing_rows(actor: User | None, change: Change, proposed: Classified, edits: Edits) -> Iterator[None]:
    """Let the block test rows against these edits only if the reviewer may, and mask and audit what it quotes."""
    visibility, table = ColumnVisibility.of(actor, change.team), change.table
    for known in (proposed, *([table.classified] if table else [])) if edits else ():
        asked = (edits[c.name].apply(c) if c.name in edits else c for c in known.schema.included)
        refuse(permission_problems(visibility, known, Classified(Schema(tuple(asked)), known.level)))
    try:
        yield
    except Refusal as refusal:
        if not edits:
            raise
        problems = visibility.problems(refusal.problems, proposed.schema.included, proposed.level)
        quoted = {problem.column for problem in problems if problem.value is not None}
        columns = [under(c, proposed.level) for c in proposed.schema.included if quoted & {c.name, c.key}]
        note_read("change.read_in_clear", actor, change.team, change, columns)
        raise Refusal(*problems) from None


def _is_repeated_decision(change: Change, status: Status, note: str) -> bool:
    """Tell whether a decision would add nothing, as a retried one does. A second reviewer's own note would be lost."""
    return change.status == status and note in ("", change.note)


def _close_once(change: Change, status: Status, actor: User | None, note: str) -> None:
    if not _is_repeated_decision(change, status, note):
        require_waiting(change, change.fingerprint)
        close(change, status, actor, note)


def require_waiting(change: Change, fingerprint: str) -> None:
    """Raise a Refusal unless the change still waits, and is as it was when it had this fingerprint."""
    if change.status != Status.WAITING:
        raise Refusal(Problem("not-waiting", f"This change is no longer waiting for review. {_ENDINGS[change.status]}"))
    if fingerprint != change.fingerprint:
        raise Refusal(
            Problem("change-amended", "This change was amended after you opened it.", "Read it again, and then decide.")
        )


def _effect_or_void(change: Change) -> Effect | None:
    if (effect := _current_effect(change)) is None:
        close(change, Status.VOID, None, OUTDATED)
    elif change.table:
        Change.objects.filter(pk=change.pk).update(planned_for=change.table.current.number)
    return effect


def _current_effect(change: Change) -> Effect | None:
    """Return what the change would do now, or None if that is not what its reviewers were shown."""
    request, now = request_of(change), Change(table=change.table, previous=change.previous)
    try:
        effect = changes.assess(request, context_of(change))
        changes.describe(now, request, effect)
        is_same = _to_approve(now) == _to_approve(change) and set(now.risks) == set(change.risks)
        if change.table is not None and change.table.current.number != change.planned_for:
            is_same = is_same and changes.plan_hash(effect) == change.plan_hash
    except Refusal as refusal:
        if any(problem.code == "disk-full" for problem in refusal.problems):
            raise
        return None
    return effect if is_same and change.team.grants(change.author, Role.ANALYST) else None


def _to_approve(change: Change) -> list[Difference]:
    """Return the differences that an approval is for. The header and kind noted for a column decide no access."""
    return [each for each in change.differences if each.field not in ("header", "kind")]
