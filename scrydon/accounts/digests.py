"""Hashing the secrets of tokens and invitations."""

from hashlib import sha256


def digest(secret: str) -> str:
    """Return the hash that is stored in place of a random secret. It cannot be guessed, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()
