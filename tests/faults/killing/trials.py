"""One write to a table of its own, and what must hold however it ends. Rows are worked out here in plain Python."""

from contextlib import suppress

import polars as pl
from click.testing import CliRunner
from deltalake import DeltaTable
from django.conf import settings
from django_tasks_db.models import DBTaskResult

from ingest.store import log
from scrydon.accounts.models import Team
from scrydon.cli import main
from scrydon.jobs import storage
from scrydon.tables import folders
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.reading import TableView
from scrydon.upkeep import needs
from scrydon.uploads.models import Draft
from tests.servers import wait_for

ROWS = 4000
WRITES = ("create", "append", "upsert", "widening", "restore")


def scrydon(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeed(*arguments):
    result = scrydon(*arguments)
    assert result.exit_code == 0, result.output


def within(folder):
    """A bucket's folders cannot glob."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return list(folder.iterdir())
    return []


def files_below(folder):
    return {file for path in within(folder) for file in (files_below(path) if path.is_dir() else [path])}


def assert_no_stray_file():
    others = files_below(settings.STORAGE_ROOT) - {storage.mark(), *(need.path for need in needs.everything())}
    assert all(path.name.endswith((".checkpoint.parquet", "_last_checkpoint")) for path in others), others


def is_unused():
    return not Team.objects.exists() and not within(settings.STORAGE_ROOT)


class Trial:
    def __init__(self, write, folder):
        self.write, self.file = write, folder / "rows.csv"
        self.mode = "upsert" if write == "upsert" else "append"
        first, second = _rows(0, "first"), _rows(ROWS, "second")
        new = _rows(ROWS * 3 // 2, "new", 0.5 if write == "widening" else 0)
        self.before = None if write == "create" else first + second
        for rows in (first, second) if self.before else ():
            self._save(rows)
            succeed("load", self.file, "--table=t", *["--primary-key=id"] * (write == "upsert"))
        self._save(new)
        kept = (first + second)[: ROWS * 3 // 2] if write == "upsert" else self.before or []
        self.after = first if write == "restore" else kept + new
        self.versions = 3 if self.before else 1

    def _save(self, rows):
        self.file.write_text("id,amount,mark\n" + "".join(f"{key},{amount},{mark}\n" for key, amount, mark in rows))

    @property
    def table(self):
        return Table.objects.first()

    @property
    def command(self):
        if self.write == "restore":
            return ["table", "restore", "t", "1"]
        return ["load", str(self.file), "--table=t", f"--mode={self.mode}"]

    def is_committing(self):
        return Change.objects.filter(status=Status.APPLYING).exists() or self.is_in_delta()

    def is_in_delta(self):
        return any(log.entry(table / "delta-1", self.versions - 1).exists() for table in within(folders.of_tables()))

    def is_pending(self):
        """In a bucket, an entry is first written under another name. The next writer finishes such a commit."""
        logs = (table / "delta-1" / log.FOLDER for table in within(folders.of_tables()))
        return any(path.name.endswith(".pending") for each in logs for path in within(each))

    def how_far(self):
        if self.table and self.table.current.number == self.versions:
            return "after both commits"
        if self.is_in_delta():
            return "between the commits"
        return "in the commit" if self.is_committing() else "before the commit"

    def repeat_command(self):
        """As a person would who saw no receipt. An upsert or a restore that has landed would rightly be done again."""
        landed = self.is_in_delta() or self.is_pending()
        if not (landed and self.write in ("upsert", "restore")):
            again = scrydon(*self.command)
            assert again.exit_code == landed, again.output

    def assert_whole(self, *allowed):
        """To Scrydon's readers and to Delta's."""
        table = self.table
        rows = table and TableView(reader=None, table=table).page(limit=10 * ROWS).rows
        assert (table and rows.rows()) in allowed
        if table:
            assert table.rows == rows.height
            in_delta = pl.DataFrame(DeltaTable(str(table.location)).scan().read_all()).rows()
            assert sorted(in_delta) in [sorted(each) for each in allowed if each]

    def assert_done_once(self):
        succeed("doctor", "--deep", "--clean")
        self.assert_whole(self.after)
        assert self.table.current.number == self.versions == DeltaTable(str(self.table.location)).version() + 1
        assert Change.objects.count() == self.versions
        assert not Draft.objects.unfinished().exists()
        jobs = DBTaskResult.objects
        wait_for(lambda: not jobs.ready().exists() and not jobs.running().exists())
        assert files_below(settings.STORAGE_ROOT) - {storage.mark()} == {need.path for need in needs.everything()}
        succeed("table", "purge", "t", "--yes")


def _rows(start, mark, fraction=0):
    return [(key, key % 97 + 2 + fraction, mark) for key in range(start, start + ROWS)]
