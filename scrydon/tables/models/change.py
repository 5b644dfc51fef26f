from typing import Self
from uuid import UUID, uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from ingest.storage import StoragePath
from scrydon.accounts.models import Role, Team, User
from scrydon.governance.risks import Risk
from scrydon.tables import folders
from scrydon.tables.differences import Difference
from scrydon.tables.models.fields import RecordField
from scrydon.tables.records import Amendment, Outcome


class Kind(models.TextChoices):
    CREATE = "create", "New table"
    DECLARE = "declare", "New empty table"
    LOAD = "load", "Load"
    SCHEMA = "schema", "Schema edit"
    RESTORE = "restore", "Restore"
    DELETE = "delete", "Deletion of rows"


class Status(models.TextChoices):
    WAITING = "waiting", "Waiting for review"
    APPLYING = "applying", "Being applied"
    APPLIED = "applied", "Applied"
    RETURNED = "returned", "Changes requested"
    REJECTED = "rejected", "Rejected"
    WITHDRAWN = "withdrawn", "Withdrawn"
    VOID = "void", "Void"


class ChangeQuerySet(models.QuerySet["Change"]):
    def waiting(self) -> Self:
        return self.filter(status=Status.WAITING)

    def visible_to(self, user: User) -> Self:
        """The user's own, and those of the teams whose changes they review."""
        own = Q(author=user, team__in=Team.objects.with_role(user))
        return self.filter(own | Q(team__in=Team.objects.with_role(user, Role.ADMIN)))

    def decidable_by(self, user: User) -> Self:
        reviewed = self.waiting().filter(team__in=Team.objects.with_role(user, Role.ADMIN))
        return reviewed.exclude(team__four_eyes=True, proposer=user)

    def light(self) -> Self:
        """For lists: a request or a schema can be megabytes."""
        return self.defer("request", "stored_outcome", "diff")


class Change(models.Model):
    """A write to a table, from its submission on. With no author it was the operator's."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="changes")
    table = models.ForeignKey("Table", models.CASCADE, null=True, related_name="changes")  # None until it exists.
    table_name = models.CharField(max_length=128)  # At the time.
    kind = models.CharField(max_length=8, choices=Kind)
    summary = models.TextField()
    key = models.CharField(max_length=64, unique=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The author, until a reviewer's amendment adds a risk. Under four-eyes this person cannot approve.
    proposer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # The round before this one.
    # For a try at a new table that was not applied: the table that another try made.
    led_to = models.ForeignKey("Table", models.SET_NULL, null=True, related_name="earlier_tries")

    status = models.CharField(max_length=10, choices=Status, db_index=True)
    fingerprint = models.CharField(max_length=64, blank=True)  # Of what a reviewer is shown; empty if none was needed.
    plan_hash = models.CharField(max_length=64, blank=True)  # Of what a waiting change would do to the stored rows.
    planned_for = models.PositiveIntegerField(null=True)  # The latest version of the table for which that plan held.
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)

    request = RecordField(default=dict)  # The one field that holds cells. A purge empties it.
    stored_outcome = RecordField()
    diff = RecordField()
    stored_risks = RecordField()
    stored_amendments = RecordField(default=list)

    objects = ChangeQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.table_name}"

    def get_absolute_url(self) -> str:
        return reverse("reviews:change", args=[self.pk])

    @property
    def target_id(self) -> UUID:
        """A new table takes the id of the change that makes it."""
        return self.table_id or self.id

    @property
    def folder(self) -> StoragePath:
        return folders.of_change(self.target_id, self.id)

    @property
    def outcome(self) -> Outcome:
        return msgspec.convert(self.stored_outcome, Outcome)

    @property
    def differences(self) -> list[Difference]:
        return msgspec.convert(self.diff, list[Difference])

    @property
    def amendments(self) -> list[Amendment]:
        """Oldest first. These name columns, so readers get them from `reading.ChangeView`."""
        return msgspec.convert(self.stored_amendments, list[Amendment])

    @property
    def amended_by(self) -> list[str]:
        return list(dict.fromkeys(amendment.by or "the operator" for amendment in self.amendments))

    @property
    def risks(self) -> list[Risk]:
        return msgspec.convert(self.stored_risks, list[Risk])

    @property
    def reasons(self) -> list[str]:
        """Why it is risky. These name columns, so readers get them from `reading.ChangeView`."""
        return [risk.reason for risk in self.risks]
