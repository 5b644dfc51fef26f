"""Comments on changes, the protection of each column, and periodic reviews with their items."""

from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from scrydon.accounts.models import Role, Team, User
from scrydon.tables.models import Change, Table


class Comment(models.Model):
    """A comment on a change, or on one of its columns."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="comments")
    column = models.CharField(max_length=128, blank=True)  # The physical name; empty for the change as a whole.
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Comment on {self.change}"


class Protection(models.Model):
    """A column's level and its mask for each audience, copied from its schema so that a team's can be counted."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    name = models.CharField(max_length=128)
    level = models.CharField(max_length=16)
    outsider = models.CharField(max_length=8)
    viewer = models.CharField(max_length=8)
    analyst = models.CharField(max_length=8)
    admin = models.CharField(max_length=8)
    dropped = models.BooleanField(default=False)  # Its name may still be withheld.
    dismissal = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.name


class ReviewQuerySet(models.QuerySet["Review"]):
    """Queries on periodic reviews."""

    def visible_to(self, user: User) -> Self:
        """Return the reviews of the teams in which the person is an admin or an owner."""
        return self.filter(team__in=Team.objects.with_role(user, Role.ADMIN))

    def signed(self) -> Self:
        """Return the reviews that have been signed off."""
        return self.filter(signed_at__isnull=False)


class Review(models.Model):
    """A team's periodic review. It covers what happened from `since` until it was started."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="reviews")
    since = models.DateTimeField(null=True)
    started_at = models.DateTimeField()
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    signed_at = models.DateTimeField(null=True)
    signed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    note = models.TextField(blank=True)
    next_due = models.DateField(null=True)
    figures = models.JSONField(null=True)  # As they stood at the sign-off.

    objects = ReviewQuerySet.as_manager()

    class Meta:
        ordering = ["-started_at"]
        constraints = [models.UniqueConstraint(fields=["team"], condition=Q(signed_at=None), name="one_open_review")]

    def __str__(self) -> str:
        return f"Review of {self.started_at.day} {self.started_at:%B %Y}"

    def get_absolute_url(self) -> str:
        """Return the address of the review's page."""
        return reverse("reviews:review", args=[self.pk])


class Topic(models.TextChoices):
    """The sections of a review's agenda, in their order."""

    CARRIED = "carried", "Follow-ups"
    TEAM = "team", "People and policies"
    CHANGED = "changed", "Changed tables"
    NEW = "new", "New tables"
    UNOWNED = "unowned", "Nobody responsible"
    KEPT = "kept", "Kept with no time limit"


class ItemDecision(models.TextChoices):
    """What a reviewer can decide about an item of the agenda."""

    ACCEPTED = "accepted", "Accepted"
    CORRECTED = "corrected", "Corrected"
    FOLLOW_UP = "follow_up", "Follow up"


class Item(models.Model):
    """A point on a review's agenda. It is shown through `record.items`, which withholds what a reader may not learn."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="items")
    topic = models.CharField(max_length=8, choices=Topic)
    subject = models.TextField()
    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="+")
    lines = models.JSONField()
    columns = models.JSONField(default=list)  # Those that the lines name.
    owners_only = models.BooleanField(default=False)

    decision = models.CharField(max_length=10, choices=ItemDecision, blank=True)
    note = models.TextField(blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.subject
