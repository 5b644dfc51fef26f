"""SQL beside DuckDB on the same parts, and what a masked column costs a viewer who does not use it.

python -m benchmarks.queries [--rows 20000000] [--runs 3] [--data FOLDER]
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks import data
from benchmarks.processes import SCRYDON, run

if TYPE_CHECKING:
    from scrydon.tables.models import Table

QUERIES = {
    "A filtered sum": "SELECT count(*), sum(price * quantity) FROM orders WHERE paid AND status = 'sent'",
    "Revenue by town by month": """
        SELECT town, date_trunc('month', ordered) AS month, sum(price * quantity) FROM orders GROUP BY ALL ORDER BY ALL
    """,
    "The ten best customers": "SELECT customer, sum(price) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
    "A join with a CTE": """
        WITH usual AS (SELECT customer, avg(price) AS price FROM orders GROUP BY 1)
        SELECT status, count(*) FROM orders JOIN usual USING (customer) WHERE orders.price > usual.price GROUP BY 1
    """,
    "A window": """
        SELECT max(gap)
        FROM (SELECT ordered - lag(ordered) OVER (PARTITION BY customer ORDER BY ordered) gap FROM orders)
    """,
    "Many rows": "SELECT id, town, price FROM orders WHERE quantity < 20",
}
"""None of them uses `reference`, which is hashed for viewers."""
_DUCKDB = "import duckdb, sys; duckdb.execute(sys.argv[1]); duckdb.sql(sys.argv[2]).write_parquet(sys.argv[3])"
_SETTLE_SECONDS = 1.0
"""The pause before each run, in which the process for the next query starts, as it does while a person types."""


def _medians(works: Mapping[str, Callable[[], object]], runs: int) -> dict[str, float]:
    """Return the median time of each piece of work. They take turns, after one round that is not counted."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(runs + 1):
        for name, work in works.items():
            time.sleep(_SETTLE_SECONDS)
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: median(found[1:]) for name, found in times.items()}


def _loaded(path: Path) -> "Table":
    import scrydon

    scrydon.load(path, table="orders")
    from ingest.schema import Edit
    from scrydon.tables.models import Table
    from scrydon.tables.schemas import edit_schema

    hashed = Edit(classification="confidential", masks={"viewer": "hash"})
    edit_schema(actor=None, table=Table.objects.get(), edits={"reference": hashed})
    return Table.objects.get()


def compare_queries(table: "Table", folder: Path, runs: int) -> None:
    """Print the time of each query as a viewer on a running site, and as a command, each beside DuckDB's."""
    import duckdb

    from scrydon.queries.running import run_query

    files = [str(table.location / part.file) for part in table.current.snapshot.parts]
    view = f"CREATE VIEW orders AS FROM read_parquet({files})"

    def with_duckdb(sql: str) -> None:
        with duckdb.connect() as connection:
            connection.execute(view).sql(sql).to_arrow_table()

    print("| Query | Scrydon | DuckDB | Ratio | `scrydon query` | DuckDB as a program | Ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, sql in QUERIES.items():
        works = {
            "site": partial(run_query, reader=None, team=table.team, sql=sql, view_as="viewer"),
            "duckdb": partial(with_duckdb, sql),
            "command": partial(run, [SCRYDON, "query", sql, "--output", folder / "out.parquet"], folder),
            "program": partial(run, [sys.executable, "-c", _DUCKDB, view, sql, folder / "out.parquet"], folder),
        }
        site, engine, command, program = _medians(works, runs).values()
        print(
            f"| {name} | {site:.2f} s | {engine:.2f} s | {site / engine:.2f}× "
            f"| {command:.2f} s | {program:.2f} s | {command / program:.2f}× |",
            flush=True,
        )


def compare_masks(table: "Table", runs: int) -> None:
    """Print what a viewer and an owner wait for the grid sorted by a column in clear, and for a masked column."""
    from scrydon.queries.running import run_query
    from scrydon.tables.reading import Query, TableView

    def sort(role: str) -> None:
        TableView(reader=None, table=table, view_as=role).page(Query(sort="price"))

    def use_masked(role: str) -> None:
        run_query(reader=None, team=table.team, sql="SELECT max(reference) FROM orders", view_as=role)

    print("\n| Waiting for | Viewer | Owner |\n| --- | --- | --- |")
    for name, work in {"The grid, sorted by another column": sort, "A query of the hashed column": use_masked}.items():
        viewer, owner = _medians({role: partial(work, role) for role in ("viewer", "owner")}, runs).values()
        print(f"| {name} | {viewer:.2f} s | {owner:.2f} s |", flush=True)


def main() -> None:
    """Load a generated table, and print the results as Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder that keeps the generated file between runs")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["SCRYDON_HOME"] = str(Path(scratch, "home"))
        (folder := given.data or Path(scratch)).mkdir(parents=True, exist_ok=True)
        table = _loaded(data.made(folder, "orders.parquet", given.rows / data.FILES["orders.parquet"][1]))
        compare_queries(table, Path(scratch), given.runs)
        compare_masks(table, given.runs)


if __name__ == "__main__":
    main()
