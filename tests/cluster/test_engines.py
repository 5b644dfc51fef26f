"""Scrydon writes Delta's log itself, so two independent implementations of the protocol read it back."""

import subprocess
import sys
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from ingest.schema import Edit
from ingest.types import ColumnType
from tests.ingest.store.loaded_table import LoadedTable
from tests.ingest.store.test_operations import EVERY_TYPE

SAIL = Path(__file__).with_name("read_with_sail.py")


def test_polars_and_sail_read_every_version_from_the_location_alone(tmp_path):
    types = {f"a_{ColumnType.parse(name).name}": ColumnType.parse(name) for name in EVERY_TYPE}
    header, cells = ",".join(["id", *types]), ",".join(cell for cell, _ in EVERY_TYPE.values())
    choices = {name: Edit(type=each, nullable=True) for name, each in types.items()}
    live = LoadedTable(tmp_path, "id,n\n1,5\n2,6\n", id=Edit(primary_key=True))
    location = live.folder = live.folder.rename(tmp_path / "table")
    versions = [live.table]
    for change in (
        lambda: live.load(f"{header}\n3,{cells}\n", choices=choices),  # New columns, and a newer protocol for DATETIME.
        lambda: live.load(f"{header}\n1,{cells}\n4,{cells}\n", "upsert"),
        lambda: live.edit("n", type=ColumnType.parse("DECIMAL(30,2)")),
    ):
        change()
        versions.append(live.table)
    assert types.items() <= live.snapshot.types.items()

    done = subprocess.run([sys.executable, SAIL, location, tmp_path, "3"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for number, table in enumerate(versions):
        for theirs in (pl.read_delta(str(location), version=number), pl.read_ipc(tmp_path / f"{number}.arrow")):
            assert_frame_equal(theirs.sort("id"), table.rows().collect(), check_exact=True)
