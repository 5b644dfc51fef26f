"""The record of which forms have been sent."""

from django.db import models


class Submission(models.Model):
    """A form that was sent and went through. It is remembered for a day, and holds nothing that was typed."""

    id = models.CharField(primary_key=True, max_length=64)  # A hash of `repeats.submission_key`.
    salt = models.CharField(max_length=64)  # See `repeats.secret_for`.
    location = models.TextField(blank=True)  # Where the answer led, if it was a redirect.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Form sent at {self.created_at}"
