"""The model of a write that a worker makes, since it would take too long for a request."""

from typing import Self
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from ingest.problems import Problem
from scrydon.accounts.models import Team
from scrydon.tables.models import Change, Table
from scrydon.tables.models.fields import RecordField

FAILED = Problem("job-failed", "The work was stopped before it was finished.", "Look at the table, then try again.")
"""This stands in for the cause of a failure that is not known, or has been purged."""


class JobStage(models.TextChoices):
    """How far a job has come, or how it ended."""

    QUEUED = "queued", "Waiting for its turn"
    CHECKING = "checking", "Checking the rows"
    WRITING = "writing", "Writing the rows"
    ERASING = "erasing", "Erasing"
    DONE = "done", "Done"
    FAILED = "failed", "Failed"


_ENDS = [JobStage.DONE, JobStage.FAILED]


class JobQuerySet(models.QuerySet["Job"]):
    """The queries on jobs."""

    def under_way(self) -> Self:
        """Keep the jobs that are queued or running, without their orders, since one can be megabytes."""
        return self.exclude(stage__in=_ENDS).defer("order")

    def ended(self) -> Self:
        """Keep the jobs that are done or have failed."""
        return self.filter(stage__in=_ENDS)


class Job(models.Model):
    """A change, an approval or a purge that has been handed to a worker."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="jobs")  # None if new, or purged.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")  # The one approved, or made.
    key = models.CharField(max_length=64)  # Each repeat of a request has the same.
    title = models.TextField()  # The whole team sees it, so it names no column and quotes no value.
    size = models.BigIntegerField()  # The bytes that it may have to read.

    stage = models.CharField(max_length=8, choices=JobStage, default=JobStage.QUEUED)
    progress = models.FloatField(default=0)  # The share of the stage that is done, or 0 if that cannot be counted.
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    has_page = models.BooleanField(default=False)  # It outlasted its request, which led to its page.

    order = RecordField(default=dict)  # What is to be done. It may hold cells, and is emptied when the job ends.
    form = RecordField(default=dict)  # The address of the page that sent it, and the entries, to go back to.
    stored_problems = RecordField(default=list)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["key"], condition=~Q(stage__in=_ENDS), name="one_job_per_key")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        """Return the address of the page that shows the job's progress."""
        return reverse("tables:job", args=[self.pk])

    @property
    def has_ended(self) -> bool:
        """Tell whether the job is done or has failed."""
        return self.stage in _ENDS

    @property
    def problems(self) -> list[Problem]:
        """Return why the job failed, if it did. They were masked for its actor, so nobody else may see them."""
        if self.stage != JobStage.FAILED:
            return []
        return msgspec.convert(self.stored_problems, list[Problem]) or [FAILED]
