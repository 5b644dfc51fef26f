"""Personal API tokens."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from hashlib import sha256
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Token, User

PREFIX = "scrydon_"
USE_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create(
    *,
    name: str,
    actor: User,
    read_only: bool = False,
    table_ids: Collection[UUID] | None = None,
    lifetime: timedelta | None = None,
    is_link: bool = False,
    random_part: str = "",
) -> str:
    """Make a token and return its secret, which is not stored. A form passes `random_part` from `secret_for`.

    Without `table_ids` it reaches all the actor's tables, and without a `lifetime` it never expires.
    """
    secret = PREFIX + (random_part or secrets.token_urlsafe(32))
    token = actor.tokens.create(
        name=name,
        digest=digest(secret),
        read_only=read_only,
        table_ids=None if table_ids is None else sorted(map(str, table_ids)),
        expires_at=None if lifetime is None else timezone.now() + lifetime,
        is_link=is_link,
    )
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


def use(secret: str, *, is_link: bool = False) -> Token | None:
    """Return the token with this secret and note its use. Its `user` reaches only the tables in its scope.

    Return None if it is unknown or its owner has left their last team, and raise a Refusal if it has expired.
    """
    known = Token.objects.select_related("user").filter(is_link=is_link, user__memberships__isnull=False)
    if (token := known.filter(digest=digest(secret)).first()) is None:
        return None
    if token.is_expired:
        noun, page = ("link", "on the table’s Use from code tab") if is_link else ("token", "under API tokens")
        message = f"The {noun} expired on {token.expires_at:%Y-%m-%d at %H:%M} UTC."
        raise Refusal(Problem("token-expired", message, f"Create a new one {page}."))
    if token.last_used_at is None or timezone.now() - token.last_used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=timezone.now())
    token.user.table_scope = token.table_scope
    return token


def digest(secret: str) -> str:
    """Return the hash that is stored in place of a random secret. It cannot be guessed, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()
