"""Personal API tokens."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.utils import timezone

from scrydon import audit
from scrydon.accounts.models import Token, User

PREFIX = "scrydon_"
USE_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create(*, name: str, actor: User, random_part: str = "") -> str:
    """Make a token and return its secret, which is not stored. A form passes `random_part` from `secret_for`."""
    secret = PREFIX + (random_part or secrets.token_urlsafe(32))
    token = actor.tokens.create(name=name, digest=digest(secret))
    audit.record(action="token.created", actor=actor, team=None, subject=token)
    return secret


def made_with(random_part: str, actor: User) -> str | None:
    """Return the secret of the person's token that was made with this `random_part`, unless it has been revoked."""
    secret = PREFIX + random_part
    return secret if actor.tokens.filter(digest=digest(secret)).exists() else None


@transaction.atomic
def revoke(*, token: Token, actor: User | None) -> None:
    """Delete a token, so that it no longer works."""
    audit.record(action="token.revoked", actor=actor, team=None, subject=token)
    token.delete()


def owner_of(secret: str) -> User | None:
    """Return the person whom a token acts as, or None if it is unknown or they have left their last team."""
    token = Token.objects.select_related("user").filter(digest=digest(secret), user__memberships__isnull=False).first()
    if token is None:
        return None
    if token.last_used_at is None or timezone.now() - token.last_used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=timezone.now())
    return token.user


def digest(secret: str) -> str:
    """Return the hash that is stored in place of a random secret. It cannot be guessed, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()
