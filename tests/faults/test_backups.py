"""Real commands on data folders of their own."""

import json
import subprocess
import sys

import pytest
from django.db import connection

from ingest.store import log
from tests.faults.capped import CHECKOUT
from tests.faults.killing.trials import scrydon, succeed
from tests.servers import Server, wait_for

# Loads, drafts and purges without a pause. Load n brings the table to n rows.
BUSY = """
from pathlib import Path
from scrydon import bootstrap; bootstrap.start()
from scrydon.uploads import confirming
from tests.faults.drafts import stage
from tests.faults.killing.trials import succeed
for number in range(1, 10**6):
    Path("row.csv").write_text(f"id\\n{number}\\n")
    draft = stage("row.csv")
    succeed("load", "row.csv", "--table=t")
    confirming.discard(actor=draft.uploader, draft=draft)
    if number % 5 == 0:
        succeed("table", "purge", "t", "--history", "--yes")
    Path("loaded").write_text("")
"""


def site(folder, **variables):
    folder.mkdir()
    return Server(folder, PYTHONPATH=str(CHECKOUT), **variables)


def refusal(done):
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


@pytest.fixture(params=["sqlite", "postgresql"])
def databases(request):
    if request.param == "sqlite":
        return "", ""
    import psycopg

    url = request.getfixturevalue("postgres_url")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {url.rpartition('/')[2]}_new")
    return url, f"{url}_new"


def test_a_backup_made_while_writes_land_is_of_one_moment(tmp_path, databases):
    old, new = (site(tmp_path / name, DATABASE_URL=url) for name, url in zip(("old", "new"), databases, strict=True))
    backup = tmp_path / "backup"
    with subprocess.Popen([sys.executable, "-c", BUSY], env=old.environment, cwd=old.folder) as busy:
        try:
            wait_for(lambda: (old.folder / "loaded").exists() or busy.poll())
            made = old.scrydon("backup", backup)
            assert (made.returncode, busy.poll()) == (0, None), made.stderr
        finally:
            busy.kill()
    assert backup.stat().st_mode & 0o077 == 0
    assert "already holds a catalog" in refusal(old.scrydon("restore", backup))

    restored = new.scrydon("restore", backup)
    assert "agree on 1 table" in restored.stdout, restored.stderr
    assert (new.home / "secret-key").read_text() == (old.home / "secret-key").read_text()
    (new.folder / "row.csv").write_text("id\n0\n")
    assert new.scrydon("load", "row.csv", "--table=t").returncode == 0
    *earlier, last = (json.loads(line)["id"] for line in new.scrydon("export", "t").stdout.splitlines())
    assert (earlier, last) == (list(range(1, max(earlier) + 1)), 0)


def test_a_backup_holds_reviews_and_drafts_and_a_damaged_one_restores_nothing(lived_in, settings, tmp_path):
    backup, new = tmp_path / "backup", site(tmp_path / "new")
    succeed("backup", backup)
    assert "not empty" in scrydon("backup", backup).stderr
    root = settings.STORAGE_ROOT
    stored = {path.relative_to(root) for path in root.rglob("*") if path.is_file() and "checks" not in path.parts}
    assert {f"storage/{path}" for path in stored} < json.loads((backup / "backup.json").read_text())["files"].keys()
    if connection.vendor != "sqlite":
        assert "catalog on postgresql" in refusal(new.scrydon("restore", backup))

    part = lived_in.location / lived_in.current.snapshot.parts[0].file
    (backup / "storage" / part.relative_to(root)).write_bytes(b"rot")
    assert "nothing was restored" in refusal(new.scrydon("restore", backup))
    assert not any((new.home / "storage").iterdir())

    for lost in (part, log.entry(lived_in.location, 0), log.entry(lived_in.location, 1)):
        lost.unlink()
    lacking = scrydon("backup", tmp_path / "lacking")
    assert (lacking.exit_code, part.name in lacking.stderr) == (1, True)
    assert ("lost 2 of its entries" in lacking.stderr, lacking.stderr.count("Error:")) == (True, 2)
    assert (tmp_path / "lacking" / "backup.json").exists()
