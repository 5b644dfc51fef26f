"""Counts and records sign-ins, by whichever way they come."""

from collections.abc import Mapping

from django.http import HttpRequest

from scrydon import audit
from scrydon.accounts.models import User


def attempted_username(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Return the username whose failed attempts are counted. `Ada` and `ada` share one allowance."""
    return User.normalize_username((credentials or request.POST).get("username", "")).replace("\0", "")[:150]


def record_success(*, user: User, **signal: object) -> None:
    """Record a sign-in in the audit log of each of the person's teams."""
    _record("account.signed_in", user)


def record_failure(*, credentials: Mapping[str, str], **signal: object) -> None:
    """Record a failed sign-in, if the username is that of an account."""
    # An unknown name is not kept: it is often a password typed into the wrong field.
    if user := User.objects.named(credentials.get("username", "")):
        _record("account.sign_in_failed", user)


def _record(action: str, user: User) -> None:
    for membership in user.memberships.select_related("team"):
        audit.record(action=action, actor=user, team=membership.team, subject=user)
