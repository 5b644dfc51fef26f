"""Reads the operator's environment variables. A wrong or unsafe one stops start-up and names the fix."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import SplitResult, urlsplit

from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
SHORTEST_SECRET_KEY = 50


def misconfigured(message: str, fix: str) -> Refusal:
    """Return a Refusal for a wrong environment variable."""
    return Refusal(Problem("bad-configuration", message, fix))


def secret_key(home: Path) -> str:
    """Return the secret key from the environment or the data folder. Refuse one that is easy to guess."""
    key = os.environ.get("SCRYDON_SECRET_KEY") or (home / "secret-key").read_text().strip()
    if len(key) < SHORTEST_SECRET_KEY or len(set(key)) < 5:
        fix = f"Set SCRYDON_SECRET_KEY to {SHORTEST_SECRET_KEY} or more random characters."
        raise misconfigured("The secret key is easy to guess.", fix)
    return key


def public_url() -> SplitResult:
    """Return the address at which people reach the site. Plain HTTP is allowed only on this machine."""
    example = "https://scrydon.example.com"
    url = _url("SCRYDON_PUBLIC_URL", ("http", "https"), example) or urlsplit("http://127.0.0.1:8000")
    if url.path.strip("/") or url.query or url.fragment or url.username:
        raise misconfigured("SCRYDON_PUBLIC_URL has more than a host and a port.", f"Write it like {example}.")
    if url.scheme == "http" and url.hostname not in LOOPBACK_HOSTS:
        message = "SCRYDON_PUBLIC_URL starts with http://, so passwords and data would cross the network unencrypted."
        raise misconfigured(message, "Put a reverse proxy with TLS in front of Scrydon and give its https:// address.")
    return url


def database(home: Path) -> dict[str, Any]:
    """Return Django's settings for the catalog: PostgreSQL if DATABASE_URL is set, and otherwise SQLite."""
    if url := os.environ.get("DATABASE_URL"):
        return _postgresql(url)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "catalog.sqlite3",
        # A deferred transaction that later writes fails at once when another has written; an immediate one waits.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
    }


def _postgresql(url: str) -> dict[str, Any]:
    import dj_database_url

    fix = "Write it like postgresql://user:password@host/scrydon, or unset it to use SQLite."
    if not url.startswith(("postgres://", "postgresql://")):
        raise misconfigured("DATABASE_URL does not name a PostgreSQL database.", fix)
    require_extra("DATABASE_URL", "psycopg", "postgres")
    try:
        return dict(dj_database_url.parse(url))
    except ValueError:
        raise misconfigured("DATABASE_URL cannot be read.", fix) from None


def storage_root(home: Path) -> StoragePath:
    """Return where tables and uploads are stored: the configured bucket, or else a folder in the data folder."""
    example = "s3://bucket/scrydon"
    if not (url := _url("SCRYDON_STORAGE_URL", ("s3",), example)):
        return home / "storage"
    if not re.fullmatch(r"s3://[a-z0-9.-]+(/\w[\w.-]*)+/?", url.geturl(), re.ASCII):
        message = "SCRYDON_STORAGE_URL must be a bucket and a folder, in plain letters and digits."
        raise misconfigured(message, f"Write it like {example}.")
    require_extra("SCRYDON_STORAGE_URL", "obstore", "s3")
    if os.environ.get("DATABASE_URL") and not os.environ.get("SCRYDON_SECRET_KEY"):
        message = "Each machine would make its own secret key, so sign-ins and hashed masks would differ between them."
        raise misconfigured(message, "Set SCRYDON_SECRET_KEY to the same value on all.")
    from ingest.s3 import S3Path

    return S3Path(url.netloc, PurePosixPath(url.path.strip("/")))


def dask_scheduler() -> str:
    """Return the address of the Dask scheduler, or "" if none is configured."""
    if not (url := _private_url("SCRYDON_DASK_SCHEDULER", "tls", "tcp", "tls://scheduler.example.com:8786")):
        return ""
    require_extra("SCRYDON_DASK_SCHEDULER", "distributed", "dask")
    return url.geturl()


def oidc_provider() -> dict[str, Any]:
    """Return the single sign-on provider in the form that allauth wants, or an empty dict if none is configured."""
    if not (url := _private_url("SCRYDON_OIDC_ISSUER", "https", "http", "https://login.example.com/realm")):
        return {}
    require_extra("SCRYDON_OIDC_ISSUER", "allauth", "oidc")
    client, secret = os.environ.get("SCRYDON_OIDC_CLIENT_ID"), os.environ.get("SCRYDON_OIDC_CLIENT_SECRET")
    if not client or not secret:
        fix = "Set SCRYDON_OIDC_CLIENT_ID and SCRYDON_OIDC_CLIENT_SECRET to what the provider has issued."
        raise misconfigured("SCRYDON_OIDC_ISSUER is set without a client.", fix)
    if re.match(r"/(common|organizations)(/v2\.0)?(/?$|/\.well-known/)", url.path) and "microsoft" in url.netloc:
        message = "SCRYDON_OIDC_ISSUER names no one tenant of Entra ID, so every sign-in would be refused."
        raise misconfigured(message, "Write it like https://login.microsoftonline.com/TENANT-ID/v2.0.")
    issuer = url.geturl().rstrip("/")
    return {
        "provider_id": sha256(issuer.encode()).hexdigest()[:16],  # Another issuer may give the same ids to others.
        "client_id": client,
        "secret": secret,
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
    }


def require_extra(variable: str, module: str, extra: str) -> None:
    """Raise a Refusal that names the extra to install, if the module that a variable needs is missing."""
    if not find_spec(module):
        raise misconfigured(
            f"{variable} is set, but {module} is missing.", f"In the checkout, run: pip install '.[{extra}]'"
        )


def _private_url(variable: str, secure: str, plain: str, example: str) -> SplitResult | None:
    url = _url(variable, (secure, plain), example)
    if url and url.scheme == plain and url.hostname not in LOOPBACK_HOSTS:
        message = f"{variable} starts with {plain}://, so anyone on the network could listen in or answer."
        raise misconfigured(message, f"Write it like {example}.")
    return url


def smtp_url() -> SplitResult | None:
    """Return the mail server's address, or None if none is configured."""
    return _url("SCRYDON_SMTP_URL", ("smtp", "smtps"), "smtp://user:password@mail.example.com:587")


def _url(variable: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if not (given := os.environ.get(variable)):
        return None
    with suppress(ValueError):
        url = urlsplit(given)
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url
    raise misconfigured(f"{variable} cannot be read.", f"Write it like {example}.")
