"""The data folder: catalog, secret key, staged files and tables, readable by their owner alone."""

import os
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from ingest.outages import needing_hard_links
from ingest.problems import Problem, Refusal


def prepare() -> Path:
    """Return the data folder, after creating it and its secret key if need be and closing it to other users."""
    home = Path(os.environ.get("SCRYDON_HOME") or user_data_path("scrydon", appauthor=False)).expanduser().resolve()
    fix = "Set SCRYDON_HOME to a folder of Scrydon's own that you can write to."
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = home.stat().st_mode
        if mode & stat.S_ISVTX:  # Closing a folder such as /tmp would lock everyone else out of it.
            raise Refusal(Problem("bad-configuration", f"The data folder {home} is shared with other users.", fix))
        if mode & (stat.S_IRWXG | stat.S_IRWXO):
            home.chmod(0o700)
        (home / "storage").mkdir(exist_ok=True)
        _make_secret_key(home / "secret-key")
    except OSError as error:
        message = f"The data folder {home} cannot be used: {error.strerror}."
        raise Refusal(Problem("bad-configuration", message, fix)) from error
    return home


def _make_secret_key(path: Path) -> None:
    if path.exists():
        return
    # A link appears whole or not at all, and never replaces the key of a process that started at the same moment.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError), needing_hard_links(path.parent):
            path.hardlink_to(draft.name)
