"""The entries of the audit log."""

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

AUTOMATIC = (
    "change.void",
    "invitation.lapsed",
    "link.lapsed",
    "password.link_emailed",
    "publication.failed",
    "publication.removed",
    "table.expired",
    "table.retention_failed",
    "table.retention_paused",
    "token.expiry_emailed",
    "token.lapsed",
)
"""What Scrydon does by itself. Any other entry with no actor is the operator's."""


class EntryQuerySet(models.QuerySet["Entry"]):
    """Queries on the audit log."""

    def about(self, subject: models.Model) -> "EntryQuerySet":
        """Return the entries whose subject is this object."""
        return self.filter(subject_key=Entry.key_of(subject))


class Entry(models.Model):
    """One action in the audit log. Triggers in the database keep it from being changed or deleted."""

    at = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=64)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey("accounts.Team", models.PROTECT, null=True, related_name="+")
    subject = models.TextField()  # Its name at the time, which outlives the thing itself.
    subject_key = models.CharField(max_length=128, blank=True, db_index=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    objects = EntryQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject_key", "action"], name="entries_of_subject_by_action")]

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    @staticmethod
    def key_of(subject: models.Model) -> str:
        """Return the key under which entries about an object are found, such as `accounts.user:7`."""
        return f"{subject._meta.label_lower}:{subject.pk}"
