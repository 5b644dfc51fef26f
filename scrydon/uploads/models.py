"""The models of an upload: its draft, its staged files and its check."""

from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Self
from uuid import UUID, uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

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
    from ingest.recipe.sources import InputFiles
    from scrydon.tables.loading import FileCheck, Load
    from scrydon.uploads.records import LastEdit, Mistake
    from scrydon.uploads.tabs import Tab

LONGEST_FILE_NAME = 255
FILE_KEPT_AFTER_LOAD = timedelta(hours=1)
"""For so long another table can be made from a loaded file that holds several."""


def drafts_folder() -> StoragePath:
    """Return the folder that holds a folder for each draft. Only ids choose a path in it."""
    root: StoragePath = settings.STORAGE_ROOT
    return root / "drafts"


class DraftQuerySet(models.QuerySet["Draft"]):
    """The queries on drafts."""

    def of(self, user: User) -> Self:
        """Keep the user's own drafts, in the teams to which they may still upload."""
        return self.filter(user.in_scope("table"), uploader=user, team__in=Team.objects.with_role(user, Role.ANALYST))

    def unfinished(self) -> Self:
        """Keep the drafts that have not been loaded."""
        return self.exclude(change__status=Status.APPLIED)

    def loaded_with_file(self) -> Self:
        """Keep the drafts that have been loaded, but whose file has not been deleted yet."""
        return self.filter(change__status=Status.APPLIED, pk__in=StagedFile.objects.values("draft"))

    def with_kept_file(self) -> Self:
        """Keep the loaded drafts from whose file another table can still be made."""
        return self.loaded_with_file().filter(updated_at__gte=timezone.now() - FILE_KEPT_AFTER_LOAD)

    def light(self) -> Self:
        """Leave out the fields that lists do not need, since a wide file's findings are megabytes."""
        return self.defer(
            "load_json", "last_edits_json", "preview_json", "change__request", "change__stored_outcome", "change__diff"
        )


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
    last_edits_json = models.TextField(default="[]")
    last_edits: Stored["tuple[LastEdit, ...]"] = Stored()
    tab: "Tab | None" = None  # The browser tab whose request fetched this draft. It is not stored.
    opened: "InputFiles | None" = None  # The files, as far as that request has opened them. Nor is this.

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
        """Return the address of the draft's confirmation page."""
        return reverse("uploads:draft", args=[self.pk])

    @property
    def folder(self) -> StoragePath:
        """Return the folder that holds the draft's files and its checks' results."""
        return drafts_folder() / str(self.pk)

    @cached_property
    def files(self) -> list["StagedFile"]:
        """Return the staged files, in the order in which they were given."""
        return list(self.staged.all())

    @property
    def size(self) -> int:
        """Return the announced size of all the files, in bytes."""
        return sum(file.size for file in self.files)

    @property
    def received(self) -> int:
        """Return the number of bytes that have arrived."""
        return sum(file.received for file in self.files)

    @property
    def arrived(self) -> bool:
        """Tell whether every file has arrived in full."""
        return self.received == self.size

    @property
    def input_files(self) -> list[InputFile]:
        """Return the files for the engine to read. Until all have arrived, that is the first alone."""
        return [file.input_file for file in (self.files if self.arrived else self.files[:1])]

    @property
    def level(self) -> str:
        """Return the level of the table that the draft is going into, or would make."""
        return self.table.level if self.table else self.load.level

    @property
    def landed(self) -> bool:
        """Tell whether the draft's rows have been loaded."""
        return self.change is not None and self.change.status == Status.APPLIED

    @property
    def waiting(self) -> bool:
        """Tell whether the draft has been submitted and waits for review."""
        return self.change is not None and self.change.status == Status.WAITING

    @property
    def change_key(self) -> str:
        """Return the key under which the draft, as it is now, is submitted."""
        return f"draft {self.pk}, revision {self.revision}, after {self.change_id}"

    @property
    def waiting_change_id(self) -> str:
        """Return the id of the change that waits for review, or empty text if there is none."""
        return str(self.change_id) if self.waiting else ""


class StagedFile(models.Model):
    """One file of a draft, which may still be arriving."""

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
        """Return where the file's bytes are kept."""
        return drafts_folder() / str(self.draft_id) / "files" / str(self.pk)

    @property
    def input_file(self) -> InputFile:
        """Return the file as the engine reads it."""
        return InputFile(self.path, self.name, partial=self.received < self.size)


class Stage(models.TextChoices):
    """How far a check has come."""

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
        """Tell whether every row has been checked, although the columns may not be profiled yet."""
        return self.stage in (Stage.PROFILING, Stage.DONE)

    @property
    def folder(self) -> StoragePath:
        """Return the folder that holds the check's parts and bad rows."""
        return checks_folder(self.draft_id) / str(self.pk)


def checks_folder(draft_id: UUID) -> StoragePath:
    """Return the folder that holds a folder for each of a draft's checks."""
    return drafts_folder() / str(draft_id) / "checks"


def head_start_folder(draft_id: UUID) -> StoragePath:
    """Return the folder for the check that runs while the draft's file arrives."""
    return checks_folder(draft_id) / "head-start"


def views_folder(draft_id: UUID, preview_hash: str) -> StoragePath:
    """Return the folder for what the File tab shows under the settings that have this hash."""
    return checks_folder(draft_id) / f"views-{preview_hash}"
