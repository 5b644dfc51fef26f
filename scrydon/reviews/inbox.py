"""The lists of changes that one person has, across all of their teams."""

from django.db.models import Q

from scrydon.accounts.models import Role, User
from scrydon.tables.models import Change, Status
from scrydon.tables.models.change import ChangeQuerySet
from scrydon.uploads.models import Draft


def waiting_for(user: User) -> ChangeQuerySet:
    """Return the changes that the person can decide, and their own that were sent back. The oldest comes first."""
    returned = Draft.objects.of(user).filter(change__status=Status.RETURNED).values("change")
    decidable = Change.objects.decidable_by(user).values("pk")
    return Change.objects.filter(Q(pk__in=decidable) | Q(pk__in=returned)).order_by("created_at")


def count_waiting_for(user: User) -> int:
    """Return how many changes wait for the person. Every page asks, so a simple query first looks for any at all."""
    to_review = Q(status=Status.WAITING, team__memberships__user=user, team__memberships__role__gte=Role.ADMIN)
    has_any = Change.objects.filter(to_review | Q(status=Status.RETURNED, author=user)).exists()
    return waiting_for(user).count() if has_any else 0


def submitted_by(user: User) -> ChangeQuerySet:
    """Return the changes that the person has submitted for review."""
    return _reviewed(user).filter(author=user)


def decided(user: User) -> ChangeQuerySet:
    """Return the reviewed changes that the person can see and that no longer wait, the latest first."""
    return _reviewed(user).exclude(status=Status.WAITING).order_by("-decided_at")


def _reviewed(user: User) -> ChangeQuerySet:
    return Change.objects.visible_to(user).exclude(fingerprint="")
