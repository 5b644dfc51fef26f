"""A team's periodic review, from its start to its sign-off."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal, counted
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.reviews import agenda, inventory, overview, record, texts
from scrydon.reviews.models import Item, ItemDecision, Review
from scrydon.tables.records import plain

INTERVAL = timedelta(days=90)


@transaction.atomic
def start(*, actor: User | None, team: Team) -> Review:
    """Start a review with its agenda and return it, or return the review that is already open."""
    require(team, actor, Role.ADMIN)
    Team.objects.select_for_update().get(pk=team.pk)
    previous = team.reviews.first()
    if previous and not previous.signed_at:
        return previous
    # From the last one's start, not its sign-off: what happened while it was open was not on its agenda.
    since = previous.started_at if previous else None
    review = team.reviews.create(since=since, started_at=timezone.now(), started_by=actor)
    items = Item.objects.bulk_create(agenda.items(review, previous))
    audit.record(action="review.started", actor=actor, team=team, subject=review, items=len(items))
    return review


def decide(*, actor: User | None, item: Item, decision: str | None = None, note: str | None = None) -> None:
    """Set an item's decision, its note, or both. What is not given stays as it is. An empty decision leaves it open."""
    if decision not in (None, "", *ItemDecision.values):
        raise Refusal(Problem("wrong-setting", f"Choose one of {', '.join(ItemDecision.values)}.", setting="decision"))
    with while_open(actor, item.review):
        require_readable(actor, item)
        item.refresh_from_db(fields=["decision", "note"])
        item.decision = item.decision if decision is None else decision
        item.note = item.note if note is None else texts.checked(note, "note")
        item.decided_by = actor
        item.save(update_fields=["decision", "note", "decided_by"])
        _record_decision(actor, item.review, item, item.decision)


def require_readable(actor: User | None, item: Item) -> None:
    """Raise a Refusal if the item is about columns that are withheld from the actor."""
    if record.items(reader=actor, review=item.review, among=[item])[0].withheld:
        raise Refusal(Problem("not-in-clear", "This item is about columns or rows withheld from you.", "Ask an owner."))


def items_for_owners(team: Team) -> list[Item]:
    """Return the undecided items of the open review that only an owner can decide, being withheld from admins."""
    undecided = list(Item.objects.filter(review__team=team, review__signed_at=None, decision="").defer("lines"))
    hidden = inventory.withheld_from_admins(team) if undecided else set()
    return [item for item in undecided if record.is_for_owners(item, hidden)]


def accept_rest(*, actor: User | None, review: Review) -> int:
    """Accept the open items that the actor can read, and return their number."""
    with while_open(actor, review):
        shown = record.items(reader=actor, review=review, among=review.items.filter(decision=""))
        readable = [each.item for each in shown if not each.withheld]
        for item in readable:
            _record_decision(actor, review, item, ItemDecision.ACCEPTED)
        return review.items.filter(pk__in=[item.pk for item in readable]).update(
            decision=ItemDecision.ACCEPTED, decided_by=actor
        )


def sign_off(*, actor: User | None, review: Review, next_due: date, note: str = "") -> None:
    """Close a review whose items are all decided, and keep the team's figures as they are now."""
    with while_open(actor, review):
        if undecided := review.items.filter(decision="").count():
            message = f"A decision is missing on {counted(undecided, 'item')}."
            raise Refusal(Problem("items-undecided", message, "Decide each, then sign off."))
        if next_due <= timezone.localdate():
            raise Refusal(Problem("due-date-passed", "The next review must be due after today.", setting="next_due"))
        review.signed_at, review.signed_by, review.next_due = timezone.now(), actor, next_due
        review.note, review.figures = texts.checked(note, "note"), plain(overview.figures(review.team))
        review.save()
        audit.record(action="review.signed_off", actor=actor, team=review.team, subject=review, next_due=next_due)


def discard(*, actor: User | None, review: Review) -> None:
    """Delete an open review. Whatever was on its agenda will be on the next one."""
    with while_open(actor, review):
        audit.record(action="review.discarded", actor=actor, team=review.team, subject=review)
        review.delete()


def _record_decision(actor: User | None, review: Review, item: Item, decision: str) -> None:
    """Record a decision in the audit log.

    The note stays out of the log, since it may quote a cell or name a withheld column.
    """
    details = {"item": item.subject, "decision": decision}
    audit.record(action="review.item_decided", actor=actor, team=review.team, subject=review, **details)


@contextmanager
def while_open(actor: User | None, review: Review) -> Iterator[None]:
    """Keep others from changing the review during the block. Raise a Refusal if it is closed."""
    require(review.team, actor, Role.ADMIN)
    with transaction.atomic():
        if Review.objects.select_for_update().filter(pk=review.pk, signed_at=None).first() is None:
            raise Refusal(Problem("review-closed", "This review is closed, so it can no longer be changed."))
        yield
