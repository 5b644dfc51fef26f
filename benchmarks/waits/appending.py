"""Another file for a table, from a script."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from benchmarks import data
from benchmarks.waits import Timing, seconds_for
from benchmarks.waits.visitor import Visitor
from tests.servers import Server

LOADING = """
import time, scrydon
began = time.perf_counter()
scrydon.load({path!r}, "monthly")
print(time.perf_counter() - began)
"""


def appends(server: Server, visitor: Visitor, rows: int, runs: int) -> Iterator[Timing]:
    """Time appends to a table through the HTTP API and through `scrydon.load`."""
    path, starts = server.folder / "month.csv", count(0, rows)
    address = f"/teams/{visitor.team}/tables/monthly/files/{path.name}"

    def next_month() -> None:
        data.orders(next(starts), rows).write_csv(path)

    next_month()
    visitor.api("PUT", f"{address}?create=true", path)
    for _ in range(runs):
        next_month()
        yield f"Appending {rows:,} rows through the HTTP API", seconds_for(partial(visitor.api, "PUT", address, path))
        next_month()
        seconds = float(server.python(LOADING.format(path=str(path))))
        yield f"Appending {rows:,} rows with `scrydon.load`, the first call of a process", seconds
