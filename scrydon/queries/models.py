"""The record that someone wants a query stopped. Nothing else about a query is stored."""

from django.conf import settings
from django.db import models


class Cancellation(models.Model):
    """A request to stop a query. It is in the catalog because another process, or machine, may be running that."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    query_id = models.UUIDField()  # Chosen at random by whoever sent the query.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Cancellation of {self.query_id}"
