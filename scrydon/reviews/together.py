"""Approving several changes at once, where each only asks to confirm the levels that Scrydon itself suggested."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from ingest.problems import Problem, Refusal
from scrydon.accounts.models import ReviewPolicy, User
from scrydon.reviews.models import Comment
from scrydon.tables import deciding
from scrydon.tables.models import Change, Status

MOST_TOGETHER = 50
NEEDS_ITS_OWN_REVIEW = Problem(
    "needs-own-review", "This change asks for more than confirming a suggested level.", "Open it, and decide it there."
)


@dataclass(frozen=True)
class Approval:
    """What became of one of the changes that were approved together."""

    change: Change
    problems: tuple[Problem, ...]
    """Why it was not applied. It is empty if it was."""


def confirming_suggestions(user: User) -> list[Change]:
    """Return the changes that the person can decide and that wait only because of a suggestion, the oldest first.

    A change that anyone has commented on or sent back has more to it. So has any in a team that reviews them all.
    """
    discussed = Exists(Comment.objects.filter(change=OuterRef("pk"))) | Q(previous__isnull=False)
    waiting = Change.objects.decidable_by(user).filter(team__review_policy=ReviewPolicy.RISKY).exclude(discussed)
    found = waiting.light().select_related("author", "team").order_by("created_at")
    return [change for change in found if change.risks and all(risk.is_suggested for risk in change.risks)]


def approve_together(*, actor: User, fingerprints: Mapping[UUID, str]) -> list[Approval]:
    """Approve each change as it was when it had this fingerprint. One that is refused does not stop the others."""
    if not 1 <= len(fingerprints) <= MOST_TOGETHER:
        raise Refusal(Problem("wrong-setting", f"Choose from 1 to {MOST_TOGETHER} changes to approve."))
    changes = list(Change.objects.visible_to(actor).filter(pk__in=fingerprints).order_by("created_at"))
    if len(changes) != len(fingerprints):
        raise Refusal(Problem("not-waiting", "One of these changes is gone, so none was approved.", "Choose again."))
    eligible = set(confirming_suggestions(actor))
    return [Approval(change, _approve(actor, change, fingerprints[change.pk], eligible)) for change in changes]


def _approve(actor: User, change: Change, fingerprint: str, eligible: set[Change]) -> tuple[Problem, ...]:
    try:
        if change in eligible:
            deciding.approve(actor=actor, change=change, fingerprint=fingerprint)
        elif (change.status, change.fingerprint) != (Status.APPLIED, fingerprint):  # As it is for a repeated request.
            deciding.require_waiting(change, fingerprint)
            return (NEEDS_ITS_OWN_REVIEW,)
    except Refusal as refusal:
        return tuple(refusal.problems)
    return ()
