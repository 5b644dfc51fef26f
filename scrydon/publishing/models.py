"""The record of each table's copies in other databases."""

from dataclasses import dataclass
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import models

from ingest.problems import Problem
from scrydon.accounts.models import Role, Team
from scrydon.tables.models import Table
from scrydon.tables.models.fields import RecordField

LONGEST_NAME = 63  # PostgreSQL's.


@dataclass(frozen=True)
class Identity:
    """Which table of which database a copy is, and the name that it had when it was last written."""

    database: str
    oid: int
    namespace: str
    name: str
    contents: str = ""
    """A hash of the version, columns and masks of the last write that was begun, whether or not it was committed."""


class Publication(models.Model):
    """A table's copy in another database. It outlives a purged table until that copy is gone too."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="+")
    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="publications")
    destination = models.CharField(max_length=64)
    name = models.CharField(max_length=LONGEST_NAME)  # Of the table there.
    role = models.PositiveSmallIntegerField(choices=Role)
    publisher = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    ending = models.BooleanField(default=False)

    wanted = models.BigIntegerField(default=0)  # Counts the reasons to publish, so that one run can answer several.
    tried = models.BigIntegerField(default=0)
    stored_problems = RecordField(default=list)
    exposed = RecordField(default=list)  # What the copy may hold: for each column, the table's generation and the mask.
    stored_identity = RecordField(default=dict)  # Empty until the copy is next written.
    version = models.PositiveIntegerField(null=True)  # None while the copy is absent or emptied.
    rows = models.BigIntegerField(default=0)
    published_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["destination", "name"]
        constraints = [models.UniqueConstraint(fields=["destination", "name"], name="one_publication_per_name")]

    def __str__(self) -> str:
        return f"{self.name} in {self.destination}"

    @property
    def problems(self) -> list[Problem]:
        """Why the last run failed. It is empty if that run succeeded."""
        return msgspec.convert(self.stored_problems, list[Problem])

    @property
    def identity(self) -> Identity | None:
        """Which table in the destination is the copy, or None if that is not known yet."""
        return msgspec.convert(self.stored_identity, Identity) if self.stored_identity else None

    @property
    def not_emptied(self) -> bool:
        """Whether the copy may still hold values that have been withdrawn."""
        return any(problem.code == "copy-not-emptied" for problem in self.problems)

    @property
    def copy_lost(self) -> bool:
        """Whether the copy could be neither found nor shown to have been dropped."""
        return any(problem.code == "copy-not-found" for problem in self.problems)

    @property
    def working(self) -> bool:
        """Whether a run has been asked for and has not ended yet."""
        return self.tried < self.wanted
