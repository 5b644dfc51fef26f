from functools import cached_property
from typing import TYPE_CHECKING, Self
from uuid import UUID, uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse

from ingest.input_file import InputFile
from ingest.storage import StoragePath
from scrydon.accounts.models import Role, Team, User
from scrydon.tables.models import Change, Status, Table
from scrydon.uploads.stored import Stored

if TYPE_CHECKING:
    from ingest.plan import Plan
    from ingest.problems import Problem
    from ingest.profiles import Profile
    from ingest.recipe import Choices
    from scrydon.tables.loading import FileCheck, Load
    from scrydon.uploads.records import Mistake

LONGEST_FILE_NAME = 255


def drafts_folder() -> StoragePath:
    """Holds a folder for each draft. Only ids choose a path."""
    root: StoragePath = settings.STORAGE_ROOT
    return root / "drafts"


class DraftQuerySet(models.QuerySet["Draft"]):
    def of(self, user: User) -> Self:
        """A draft is open to its uploader alone, and only while they may upload to its team."""
        return self.filter(uploader=user, team__in=Team.objects.with_role(user, Role.ANALYST))

    def unfinished(self) -> Self:
        return self.exclude(change__status=Status.APPLIED)

    def light(self) -> Self:
        """For lists: a wide file's findings are megabytes."""
        return self.defer("load_json", "preview_json", "change__request", "change__stored_outcome", "change__diff")


class Draft(models.Model):
    """An upload on its way to a table. Once it has landed, only the link to its change is left."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="drafts")
    uploader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="drafts")
    table = models.ForeignKey(Table, models.CASCADE, null=True, related_name="+")  # None for a new one.
    change = models.ForeignKey(Change, models.CASCADE, null=True, related_name="drafts")  # The last one submitted.
    title = models.TextField()
    revision = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)
    sha256 = models.CharField(max_length=64, blank=True)

    load_json = models.TextField(default="{}")
    load: Stored["Load"] = Stored()
    document_json = models.TextField(default="{}")
    document: Stored["Choices"] = Stored()  # What the last schema document said. It is part of `load` too.
    mistakes_json = models.TextField(default="[]")
    mistakes: Stored["tuple[Mistake, ...]"] = Stored()

    preview_hash = models.CharField(max_length=64, blank=True)  # Of all that the fields below were made from.
    preview_json = models.TextField(default="null")
    preview: Stored["FileCheck | None"] = Stored()  # Of the sample, with no edit. It outlasts a setting that breaks it.
    problems_json = models.TextField(default="[]")
    problems: Stored["tuple[Problem, ...]"] = Stored()  # Why the file cannot be read.
    similar_tables = models.JSONField(default=list)

    objects = DraftQuerySet.as_manager()

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("uploads:draft", args=[self.pk])

    @property
    def folder(self) -> StoragePath:
        return drafts_folder() / str(self.pk)

    @cached_property
    def files(self) -> list["StagedFile"]:
        return list(self.staged.all())

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def received(self) -> int:
        return sum(file.received for file in self.files)

    @property
    def arrived(self) -> bool:
        return self.received == self.size

    @property
    def input_files(self) -> list[InputFile]:
        """The first file alone, until all have arrived."""
        return [file.input_file for file in (self.files if self.arrived else self.files[:1])]

    @property
    def level(self) -> str:
        return self.table.level if self.table else self.load.level

    @property
    def landed(self) -> bool:
        return self.change is not None and self.change.status == Status.APPLIED

    @property
    def waiting(self) -> bool:
        return self.change is not None and self.change.status == Status.WAITING


class StagedFile(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="staged")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=LONGEST_FILE_NAME)
    size = models.BigIntegerField()
    modified = models.BigIntegerField()  # As the sender has it. With name and size, it tells the same file again.
    received = models.BigIntegerField(default=0)
    attempt = models.PositiveIntegerField(default=0)  # Grows with each resumption. Only the latest sender is heard.

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> StoragePath:
        return drafts_folder() / str(self.draft_id) / "files" / str(self.pk)

    @property
    def input_file(self) -> InputFile:
        return InputFile(self.path, self.name, partial=self.received < self.size)


class Stage(models.TextChoices):
    CHECKING = "checking"
    SAMPLED = "sampled"  # The rest has yet to arrive.
    PROFILING = "profiling"  # The load does not wait for this.
    DONE = "done"
    FAILED = "failed"


class Check(models.Model):
    """The check of every row. A newer one stops this one's job, and shows its results until it has its own."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    draft = models.OneToOneField(Draft, models.CASCADE, related_name="+")
    inputs_hash = models.CharField(max_length=64)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CHECKING)
    progress = models.FloatField(default=0)

    result_json = models.TextField(default="null")
    result: Stored["FileCheck | None"] = Stored()
    problems_json = models.TextField(default="[]")
    problems: Stored["tuple[Problem, ...]"] = Stored()  # Of the check itself, or of planning.
    plan_json = models.TextField(default="null")
    plan: Stored["Plan | None"] = Stored()
    profiles_json = models.TextField(default="{}")
    profiles: Stored["dict[str, Profile]"] = Stored()  # By column key.

    def __str__(self) -> str:
        return f"Check of {self.draft}"

    @property
    def all_rows_checked(self) -> bool:
        return self.stage in (Stage.PROFILING, Stage.DONE)

    @property
    def folder(self) -> StoragePath:
        return checks_folder(self.draft_id) / str(self.pk)


def checks_folder(draft_id: UUID) -> StoragePath:
    return drafts_folder() / str(draft_id) / "checks"
