"""Starting an erasure, and lifting its block. The work itself is in `job`."""

from collections.abc import Iterable
from functools import partial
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
from scrydon.erasure.search import Search, is_address, is_distinctive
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
            "The reference stays on the certificate, so it must not name the person."
            f" It can have up to {LONGEST_REFERENCE} characters."
        )
        raise Refusal(Problem("wrong-reference", message, "Use the number of the request.", setting="reference"))
    with locked(job.starting_lock(team.pk)):
        if running := _running(team, search):
            return running
        found = finding.find(actor=actor, team=team, search=search)
        if not found.places:
            raise Refusal(NOTHING_FOUND)
        if shown and shown != found.fingerprint:
            message = "What would be erased has changed since it was shown, so nothing was erased."
            raise Refusal(Problem("found-changed", message, "Look at it again, and repeat this if you still want it."))
        refuse(() if many else found.doubts)
        erasure = Erasure(id=uuid4(), team=team, actor=actor, reference=reference)
        erasure.sealed = sealing.seal(erasure.pk, search)
        with transaction.atomic():
            erasure.save()
            for value in search.values:
                _block(erasure, found, value)
            audit.record(action="person.erasure_started", actor=actor, team=team, subject=erasure)
            job.enqueue(erasure)
    return erasure


def _running(team: Team, search: Search) -> Erasure | None:
    """Return the unfinished erasure with the very same search, so that asking again makes no second one."""
    unfinished = team.erasures.filter(finished_at=None)
    return next((each for each in unfinished if sealing.unseal(each.pk, bytes(each.sealed)) == search), None)


def _block(erasure: Erasure, found: Found, value: str) -> None:
    """Block a value in the columns where it would mean the person.

    An email address does so under any header, except those that the owner has seen it under and left out.
    """
    search, block = found.search, partial(blocking.block, erasure.team, erasure.pk, value)
    chosen = _without_tables(search.columns)
    if chosen and is_address(value):
        block(but=_without_tables(found.columns) - chosen)
    elif is_distinctive(value):
        block(only=chosen)
    elif columns := chosen or found.columns_with(value):
        block(only=columns)


def _without_tables(columns: Iterable[str]) -> set[str]:
    """Return `email` for `orders.Email`, since a block holds in every table."""
    return {name.rpartition(".")[2].lower() for name in columns}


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
