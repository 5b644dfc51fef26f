"""Housekeeping for accounts."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from scrydon.accounts.models import Invitation
from scrydon.jobs.schedule import every


@every(timedelta(days=1))
def forget_expired() -> None:
    """Delete the sessions and invitations that have expired."""
    SessionStore.clear_expired()
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
