"""The record of an erasure, which is its certificate once it has finished."""

from uuid import UUID, uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from scrydon.accounts.models import Team
from scrydon.erasure.places import Kind, Place
from scrydon.tables.models.fields import RecordField

ALWAYS_BEYOND_REACH = (
    "Backups that were made before the erasure, and earlier versions of objects that a bucket keeps.",
    "Exports, query results, linked spreadsheets and emails that had already left Scrydon.",
    "The original files on the computers of those who uploaded them.",
)


class Erasure(models.Model):
    """One erasure of one person from a team. It never holds the values that were searched for."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, models.PROTECT, related_name="erasures")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reference = models.CharField(max_length=80, blank=True)  # Such as the number of the person's request.
    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    lifted_at = models.DateTimeField(null=True)  # From then on, the person can be loaded again.
    sealed = models.BinaryField(default=b"")  # See `sealing`. It is emptied when the work is done.
    problem = models.TextField(blank=True)  # Why the last attempt stopped. Once finished, why it was given up.
    stored_places = RecordField(default=list)
    not_reached = RecordField(default=list)  # In sentences.

    class Meta:
        ordering = ["-started_at"]

    def __str__(self) -> str:
        return f"Erasure {self.pk.hex[:8]}"

    def get_absolute_url(self) -> str:
        """Return the address of the certificate."""
        return reverse("erasure:certificate", args=[self.pk])

    @property
    def state(self) -> str:
        """Return in words how far the erasure has come."""
        if not self.finished_at:
            return "under way"
        if self.problem:
            return "cut short"
        return "erased, block lifted" if self.lifted_at else "erased and blocked"

    @property
    def places(self) -> list[Place]:
        """Return where the person has been erased."""
        return msgspec.convert(self.stored_places, list[Place])

    @property
    def beyond_reach(self) -> list[str]:
        """Return what may still hold the person, in sentences."""
        return [*self.not_reached, *ALWAYS_BEYOND_REACH]

    def deleted_draft(self, draft_id: UUID, username: str) -> bool:
        """Tell whether the erasure deleted this draft of this member."""
        draft = (Kind.DRAFT, str(draft_id), f"by {username}")
        return any((each.kind, each.id, each.detail) == draft for each in self.places)

    def document(self) -> dict[str, object]:
        """Return the certificate as the API and the command line give it."""
        own = {name: getattr(self, name) for name in ("id", "reference", "started_at", "finished_at", "lifted_at")}
        by = self.actor.username if self.actor else "operator"
        found = {"places": self.stored_places, "beyond_reach": self.beyond_reach, "problem": self.problem}
        return own | {"team": self.team.slug, "by": by} | found
