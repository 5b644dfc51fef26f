"""Starting an erasure, and lifting its block. The work itself is in `job`."""

from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal, refuse
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.erasure import drafts, finding, job, sealing
from scrydon.erasure.finding import Found
from scrydon.erasure.models import Erasure
from scrydon.erasure.search import Search, is_distinctive
from scrydon.locks import locked
from scrydon.tables import blocking
from scrydon.uploads.models import Check

LONGEST_REFERENCE = 80
NOTHING_FOUND = Problem("nothing-found", "Nothing was found, so nothing was erased.", "Check the spelling.")


def erase(
    *, actor: User | None, team: Team, search: Search, shown: str = "", many: bool = False, reference: str = ""
) -> Erasure:
    """Block the values at once, and queue the job that erases the person.

    `shown` is the fingerprint of what the actor was shown. With `many`, they overrule the doubts about the values.
    """
    require(team, actor, Role.OWNER)
    reference = " ".join(reference.split())
    if len(reference) > LONGEST_REFERENCE or search.distinctive.is_in(reference) or search.is_value(reference):
        message = (
            f"The reference stays on the certificate. It has at most {LONGEST_REFERENCE} characters, and no value."
        )
        raise Refusal(Problem("wrong-reference", message, "Use the number of the request.", setting="reference"))
    with locked(job.starting_lock(team.pk)):
        if running := _running(team, search):
            return running
        found = finding.find(actor=actor, team=team, search=search)
        if not found.places:
            raise Refusal(NOTHING_FOUND)
        if shown and shown != found.fingerprint:
            message = "What would go has changed since it was shown, so nothing was erased."
            raise Refusal(Problem("found-changed", message, "Look at it again, and repeat this if you still want it."))
        refuse(() if many else found.doubts)
        erasure = Erasure(id=uuid4(), team=team, actor=actor, reference=reference)
        erasure.sealed = sealing.seal(erasure.pk, search)
        with transaction.atomic():
            erasure.save()
            for value in search.values:
                blocking.block(team, erasure.pk, value, _blocked_columns(found, value))
            audit.record(action="person.erasure_started", actor=actor, team=team, subject=erasure)
            job.enqueue(erasure)
    return erasure


def _running(team: Team, search: Search) -> Erasure | None:
    """Return the unfinished erasure with the very same search, so that asking again makes no second one."""
    unfinished = team.erasures.filter(finished_at=None)
    return next((each for each in unfinished if sealing.unseal(each.pk, bytes(each.sealed)) == search), None)


def _blocked_columns(found: Found, value: str) -> set[str]:
    """Return the columns in which a later file must not have the value. For all of them, that is none."""
    search = found.search
    if search.columns:
        return {name.rpartition(".")[2] for name in search.columns}
    return set() if is_distinctive(value) else found.column_names


def lift_block(*, actor: User | None, erasure: Erasure) -> None:
    """Let files bring the person in again, as when they have become a customer once more. Nothing is restored."""
    require(erasure.team, actor, Role.OWNER)
    if not erasure.finished_at:
        raise Refusal(Problem("still-erasing", "The erasure has not finished yet.", "Lift its block when it has."))
    with transaction.atomic():
        if not Erasure.objects.filter(pk=erasure.pk, lifted_at=None).update(lifted_at=timezone.now()):
            return
        erasure.team.blocked_values.filter(erasure_id=erasure.pk).delete()
        audit.record(action="person.block_lifted", actor=actor, team=erasure.team, subject=erasure)
    erasure.refresh_from_db()
    for check in Check.objects.filter(draft__team=erasure.team).select_related("draft"):
        if check.result and check.result.findings.erased and not check.draft.waiting:
            drafts.start_afresh(check.draft, {})
