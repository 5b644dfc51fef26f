"""Upload links, the files that are sent through them, and the files that a table expects."""

from functools import cached_property
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from scrydon.accounts.models import Role, User
from scrydon.collecting.schedule import Period, Schedule
from scrydon.tables.models import Change, Status, Table
from scrydon.uploads.models import LONGEST_FILE_NAME, Draft

LONGEST_NAME = 80


class Mode(models.TextChoices):
    """What a sent file does to its table's rows, once it is approved."""

    APPEND = "append", "Append its rows"
    UPSERT = "upsert", "Update the rows with the same key, and add the others"
    REPLACE = "replace", "Replace all rows"


class UploadLink(models.Model):
    """A link with which people who have no account send files to one table. Only a hash of its secret is stored."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="upload_links")
    name = models.CharField(max_length=LONGEST_NAME)  # Whom it is for.
    message = models.TextField(blank=True)  # For the sender.
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.APPEND)
    digest = models.CharField(max_length=64, unique=True)
    # It stands for all who use the link, as the uploader of their drafts and the author of their changes.
    sender = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} (link {self.pk})"

    def get_absolute_url(self) -> str:
        """Return the address of the sender's page. It opens only in a browser that has followed the secret one."""
        return reverse("collecting:start", args=[self.pk])

    @property
    def actor(self) -> User:
        """Return the account in whose name the link's files are uploaded and submitted."""
        assert self.sender is not None  # It is set in the transaction that makes the link.
        return self.sender

    @property
    def state(self) -> str:
        """Return `open`, `revoked` or `expired`."""
        if self.revoked_at:
            return "revoked"
        return "open" if self.expires_at > timezone.now() else "expired"

    def document(self) -> dict[str, object]:
        """Return the link as the API and the command line give it."""
        own = {name: getattr(self, name) for name in ("id", "name", "mode", "message", "state", "expires_at")}
        return own | {"made_by": self.made_by and self.made_by.username}


class SentFileQuerySet(models.QuerySet["SentFile"]):
    """The queries on sent files."""

    def unsent(self) -> Self:
        """Keep the files that their senders have not submitted."""
        return self.filter(sent_at=None)

    def undecided(self) -> Self:
        """Keep the files that were submitted, and that nobody has approved, sent back or rejected."""
        return self.filter(sent_at__isnull=False, outcome="", draft__isnull=False)

    def held(self) -> Self:
        """Keep the files about which a reviewer has to choose something before they can be approved."""
        return self.undecided().filter(is_held=True)

    def reviewable_by(self, user: User) -> Self:
        """Keep the submitted files of the tables whose changes the user reviews."""
        tables = Table.objects.with_role(user, Role.ADMIN).exclude(pk__in=Table.objects.filtered_for(user))
        return self.filter(sent_at__isnull=False, link__table__in=tables)


class SentFile(models.Model):
    """A file that came through a link. Its draft is the sender's until they submit it, and the reviewers' after."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    link = models.ForeignKey(UploadLink, models.CASCADE, related_name="files")
    browser = models.CharField(max_length=64)  # A hash of the cookie that tells one sender from another.
    draft = models.OneToOneField(Draft, models.SET_NULL, null=True, related_name="+")
    file_name = models.CharField(max_length=LONGEST_FILE_NAME)
    created_at = models.DateTimeField(auto_now_add=True)

    sent_at = models.DateTimeField(null=True)
    # The sender typed these three, and nothing vouches for them.
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    email = models.EmailField(blank=True)
    note = models.TextField(blank=True)
    left_out_columns = models.PositiveIntegerField(default=0)
    matched = models.JSONField(default=dict)  # By physical name, a hash of the header that the sender chose for it.

    is_held = models.BooleanField(default=False)
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")  # The last one submitted.
    outcome = models.CharField(max_length=10, choices=Status, blank=True)  # Only ever a person's decision.
    reply = models.TextField(blank=True)  # The reviewer's note to the sender.

    objects = SentFileQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        """Return the address of the sender's page for this file."""
        return reverse("collecting:file", args=[self.link_id, self.pk])

    @cached_property
    def previous(self) -> "SentFile | None":
        """Return the last file that was submitted through the link from the same browser."""
        return self.link.files.filter(browser=self.browser, sent_at__isnull=False).first()

    @property
    def state(self) -> str:
        """Return how far a submitted file has come, for reviewers. That it is held is nothing for its sender."""
        if self.outcome or not self.draft_id:
            return self.outcome or "erased"
        return "held" if self.is_held else "waiting"


class Expectation(models.Model):
    """A table's expectation of a file every week or month."""

    table = models.OneToOneField(Table, models.CASCADE, related_name="+")
    every = models.CharField(max_length=5, choices=[(each.value, each.value) for each in Period])
    day = models.PositiveSmallIntegerField()
    zone = models.CharField(max_length=64)
    since = models.DateTimeField()
    reminded_of = models.DateField(null=True)  # The due date about which an email was last sent.

    def __str__(self) -> str:
        return f"A file for {self.table} {self.schedule}"

    @property
    def schedule(self) -> Schedule:
        """Return the days on which files are due."""
        return Schedule(Period(self.every), self.day, self.zone)
