"""A table of many small loads beside a fresh table of the same rows, and the room that the loads take.

python -m benchmarks.long_life [--loads 10000] [--runs 15] [--processor-time] [--data FOLDER]

Each table has a data folder and a process of its own. Compaction gets its turn after each load, as it would between
hourly ones.
"""

import argparse
import os
import random
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django.test import Client

ROWS_A_LOAD = 10
LINES_OF_HISTORY = 25
"""For the History page, the fresh table gets so many small loads that both pages are full."""
TOWNS = ("Oslo", "Bergen", "Bodø", "Alta", "Tromsø")


def _start(home: Path) -> None:
    os.environ["SCRYDON_HOME"] = str(home)
    from scrydon import bootstrap

    bootstrap.start()


def _file(hours: range) -> Path:
    """Write the readings of these hours to a file. An hour has the same rows each time."""
    lines = ["id,taken,town,reading,count\n"]
    for hour in hours:
        chance = random.Random(hour)
        for row in range(ROWS_A_LOAD):
            taken = datetime(2024, 1, 1) + timedelta(hours=hour, minutes=row)
            cells = (hour * ROWS_A_LOAD + row, taken, TOWNS[row % len(TOWNS)], f"{chance.uniform(5, 90):.2f}")
            lines.append(f"{','.join(map(str, cells))},{chance.randrange(2, 500)}\n")
    path = Path(os.environ["SCRYDON_HOME"]).with_suffix(".csv")
    path.write_text("".join(lines))
    return path


def _load(hours: range) -> None:
    import scrydon

    scrydon.load(_file(hours), table="readings")


def _hours_loaded() -> int:
    from scrydon.tables.models import Table

    return sum(Table.objects.values_list("rows", flat=True)) // ROWS_A_LOAD


def _load_until(last: int) -> None:
    """Load the hours before `last` that the table lacks."""
    from scrydon.tables import compacting

    for hour in range(_hours_loaded(), last):
        _load(range(hour, hour + 1))
        compacting.compact_all()


def _room() -> dict[str, int]:
    """Return the bytes of the parts, the log and the catalog."""
    from django.db import connection

    from scrydon.tables.models import Table

    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    folder = Path(str(Table.objects.get().location))
    files = {
        "Parts": folder.glob("*.parquet"),
        "Log": folder.glob("_delta_log/*"),
        "Catalog": Path(os.environ["SCRYDON_HOME"]).glob("catalog.sqlite3*"),
    }
    return {name: sum(path.stat().st_size for path in paths) for name, paths in files.items()}


@cache
def _client() -> "Client":
    from django.test import Client

    from scrydon.accounts.models import Role, User
    from scrydon.accounts.teams import operator_team

    user, _ = User.objects.get_or_create(username="owner")
    operator_team(None).memberships.get_or_create(user=user, role=Role.OWNER)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def _open(page: str) -> None:
    from django.urls import reverse

    from scrydon.tables.models import Table

    assert _client().get(reverse(page, args=[Table.objects.get().pk])).status_code == 200


def _export() -> None:
    from scrydon.tables.models import Table
    from scrydon.tables.reading import TableView

    assert sum(map(len, TableView(reader=None, table=Table.objects.get()).export("csv")))


WORKS: dict[str, Callable[[], None]] = {
    "The first page": lambda: _open("tables:data"),
    "An export to CSV": _export,
    "One more load": lambda: _load(range(first := _hours_loaded(), first + 1)),
    "The History page": lambda: _open("tables:history"),
}


def _make_afresh(hours: int, later_loads: int) -> None:
    """Make the table again in one load, and then give it some small ones."""
    from scrydon.tables import purging
    from scrydon.tables.models import Table

    for table in Table.objects.all():
        purging.purge_table(actor=None, table=table)
    _load(range(hours - later_loads))
    _load_until(hours)


def _seconds(work: str, clock: Callable[[], float]) -> float:
    from scrydon.tables import compacting

    compacting.compact_all()
    start = clock()
    WORKS[work]()
    return clock() - start


def compare_room(old: Executor, loads: int) -> None:
    """Make the loads, and print the room that half of them take and that all of them do."""
    old.submit(_load_until, loads // 2).result()
    half = old.submit(_room).result()
    old.submit(_load_until, loads).result()
    whole = old.submit(_room).result()
    print(f"| Room | {loads // 2:,} loads | {loads:,} loads | Ratio |\n| --- | --- | --- | --- |")
    for name in (*whole, "All"):
        first, second = (room.get(name, sum(room.values())) / 1e6 for room in (half, whole))
        print(f"| {name} | {first:.1f} MB | {second:.1f} MB | {second / first:.2f}× |", flush=True)


def compare_times(old: Executor, fresh: Executor, runs: int, clock: Callable[[], float]) -> None:
    """Print the median time of each piece of work. The tables take turns, after one round that is not counted."""
    hours = old.submit(_hours_loaded).result()
    print(f"\n| Waiting for | Fresh | After {hours:,} loads | Ratio |\n| --- | --- | --- | --- |")
    for work in WORKS:
        rounds: list[list[float]] = []
        for _ in range(runs + 1):
            if not rounds or work == "One more load":
                fresh.submit(_make_afresh, hours, LINES_OF_HISTORY if work == "The History page" else 0).result()
            rounds.append([each.submit(_seconds, work, clock).result() for each in (fresh, old)])
        first, second = (median(times) * 1000 for times in zip(*rounds[1:], strict=True))
        print(f"| {work} | {first:.1f} ms | {second:.1f} ms | {second / first:.2f}× |", flush=True)


def main() -> None:
    """Make both tables, and print the results as Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--loads", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--processor-time", action="store_true", help="for a machine that has other work")
    parser.add_argument("--data", type=Path, help="a folder that keeps the long-lived table between runs")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        old, fresh = (
            ProcessPoolExecutor(1, get_context("spawn"), _start, (home,))
            for home in ((given.data or Path(scratch)) / "old", Path(scratch, "fresh"))
        )
        with old, fresh:
            if old.submit(_hours_loaded).result() <= given.loads // 2:
                compare_room(old, given.loads)
            old.submit(_load_until, given.loads).result()
            compare_times(old, fresh, given.runs, time.process_time if given.processor_time else time.perf_counter)


if __name__ == "__main__":
    main()
