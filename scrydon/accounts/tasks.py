"""Housekeeping for accounts."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils import timezone

from scrydon import audit
from scrydon.accounts import links, mail
from scrydon.accounts.models import Invitation, Token
from scrydon.audit.models import Entry
from scrydon.jobs.schedule import every

EXPIRY_NOTICE = timedelta(days=5)


@every(timedelta(days=1))
def forget_expired() -> None:
    """Delete the sessions and invitations that have expired."""
    SessionStore.clear_expired()
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()


@every(timedelta(days=1))
def warn_of_expiring_tokens() -> None:
    """Email the owner of each token or link that has been used and will soon expire, once."""
    if not settings.SENDS_EMAIL:
        return
    soon = (timezone.now(), timezone.now() + EXPIRY_NOTICE)
    for token in Token.objects.filter(expires_at__range=soon, last_used_at__isnull=False).select_related("user"):
        if Entry.objects.about(token).filter(action="token.expiry_emailed").exists():
            continue
        noun = "spreadsheet link" if token.is_link else "API token"
        body = f"Your {noun} “{token}” expires on {token.expires_at:%Y-%m-%d at %H:%M} UTC. To go on, replace it:"
        with transaction.atomic():
            audit.record(action="token.expiry_emailed", actor=None, team=None, subject=token)
            subject, address = f"Your Scrydon {noun} expires soon", links.absolute("accounts:tokens")
            mail.send(to=[token.user.email], subject=subject, body=f"{body}\n\n{address}\n")
