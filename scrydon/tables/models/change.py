"""The model of a write to a table, from its submission to its end."""

from typing import Any, Self
from uuid import UUID, uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from ingest.storage import StoragePath
from scrydon.accounts.models import Role, Team, User
from scrydon.governance.risks import Risk
from scrydon.tables import folders, shortening
from scrydon.tables.differences import Difference
from scrydon.tables.models.fields import RecordField
from scrydon.tables.models.table import Table
from scrydon.tables.records import Amendment, Outcome

BY_RETENTION = "Retention:"
"""How the summary of a change begins that erased expired rows."""


class ChangeKind(models.TextChoices):
    """What a change does to its table."""

    CREATE = "create", "New table"
    DECLARE = "declare", "New empty table"
    LOAD = "load", "Load"
    SCHEMA = "schema", "Schema edit"
    RESTORE = "restore", "Restore"
    DELETE = "delete", "Deletion of rows"
    CORRECT = "correct", "Correction of a cell"
    FILTER = "filter", "Row filter"
    FORGET = "forget", "Forgetting a source"


class Status(models.TextChoices):
    """How far a change has come, or how it ended."""

    WAITING = "waiting", "Waiting for review"
    APPLYING = "applying", "Being applied"
    APPLIED = "applied", "Applied"
    RETURNED = "returned", "Changes requested"
    REJECTED = "rejected", "Rejected"
    WITHDRAWN = "withdrawn", "Withdrawn"
    VOID = "void", "Void"


def _reviewed_by(user: User) -> Q:
    """Match the changes of the teams in which the user reviews, except in tables of which they get only some rows."""
    return Q(team__in=Team.objects.with_role(user, Role.ADMIN)) & ~Q(table__in=Table.objects.filtered_for(user))


class ChangeQuerySet(models.QuerySet["Change"]):
    """The queries on changes."""

    def waiting(self) -> Self:
        """Keep the changes that wait for review."""
        return self.filter(status=Status.WAITING)

    def visible_to(self, user: User) -> Self:
        """Keep the user's own changes, and those that they review. A change of a row filter tells of no rows."""
        own = Q(author=user, team__in=Team.objects.with_role(user))
        of_filters = Q(kind=ChangeKind.FILTER, team__in=Team.objects.with_role(user, Role.ADMIN))
        return self.filter(own | of_filters | _reviewed_by(user), user.in_scope("table"))

    def decidable_by(self, user: User) -> Self:
        """Keep the waiting changes that the user may approve."""
        reviewed = self.waiting().filter(_reviewed_by(user), user.in_scope("table"))
        return reviewed.exclude(team__four_eyes=True, proposer=user)

    def light(self) -> Self:
        """Leave out the fields that lists do not need, since a request or a schema can be megabytes."""
        return self.defer("request", "stored_outcome", "diff")


class Change(models.Model):
    """A write to a table, from its submission on. With no author it was the operator's, unless it `is_automatic`."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="changes")
    table = models.ForeignKey("Table", models.CASCADE, null=True, related_name="changes")  # None until it exists.
    table_name = models.CharField(max_length=128)  # At the time.
    kind = models.CharField(max_length=8, choices=ChangeKind)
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

    request = RecordField(default=dict)  # The one field that holds cells. A purge empties it. See `in_full`.
    stored_outcome = RecordField()
    diff = RecordField()
    stored_risks = RecordField()
    stored_amendments = RecordField(default=list)

    objects = ChangeQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        # Each write and several pages look for a few changes, among all that a table has had for years.
        indexes = [
            models.Index(fields=["table", "status", "team"], name="changes_of_table_by_status"),
            models.Index(fields=["team", "status"], name="changes_of_team_by_status"),
            models.Index(fields=["table", "team", "author", "kind", "created_at"], name="latest_like_change"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.table_name}"

    def get_absolute_url(self) -> str:
        """Return the address of the change's review page."""
        return reverse("reviews:change", args=[self.pk])

    @property
    def target_id(self) -> UUID:
        """Return the id of the table that the change writes to. A new table takes the id of its change."""
        return self.table_id or self.id

    @property
    def folder(self) -> StoragePath:
        """Return the folder that holds a load's rows while it waits, and its bad rows afterwards."""
        return folders.of_change(self.target_id, self.id)

    @property
    def outcome(self) -> Outcome:
        """Return the schema, level and figures that the change leaves."""
        return msgspec.convert(self.in_full(self.stored_outcome), Outcome)

    def in_full(self, record: Any) -> Any:
        """Return the change's stored request or outcome with what `shortened` has left out."""
        return shortening.in_full(record, *shared) if (shared := self._shared) else record

    def shortened(self, record: Any) -> Any:
        """Return a request or an outcome as it is stored, which once applied is without what the version has too."""
        return shortening.shortened(record, *shared) if (shared := self._shared) else record

    @property
    def _shared(self) -> tuple[Any, Any] | None:
        """Return the stored schema and recipes of the change's version, if it has made one."""
        if self.status != Status.APPLIED:
            return None
        version = self.version
        return version.schema_version.definition, version.recipes.definition if version.recipes else None

    @property
    def differences(self) -> list[Difference]:
        """Return how the change alters the schema. Readers get these from `reading.ChangeView`."""
        return msgspec.convert(self.diff, list[Difference])

    @property
    def amendments(self) -> list[Amendment]:
        """Return the amendments, oldest first. They name columns, so readers get them from `reading.ChangeView`."""
        return msgspec.convert(self.stored_amendments, list[Amendment])

    @property
    def is_automatic(self) -> bool:
        """Tell whether Scrydon made the change by itself, as it does when rows expire."""
        return self.author_id is None and self.kind == ChangeKind.DELETE and self.summary.startswith(BY_RETENTION)

    @property
    def made_by(self) -> str:
        """Return who made the change, for a page."""
        return "Scrydon" if self.is_automatic else str(self.author or "the operator")

    @property
    def amended_by(self) -> list[str]:
        """Return the names of the reviewers who amended the change."""
        return list(dict.fromkeys(amendment.by or "the operator" for amendment in self.amendments))

    @property
    def risks(self) -> list[Risk]:
        """Return the risks that were found when the change was submitted or last amended."""
        return msgspec.convert(self.stored_risks, list[Risk])

    @property
    def reasons(self) -> list[str]:
        """Return why the change is risky. This names columns, so readers get it from `reading.ChangeView`."""
        return [risk.reason for risk in self.risks]
