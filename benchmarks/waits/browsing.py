"""A long table, and a long list of tables."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchmarks.waits import Timing, seconds_for
from benchmarks.waits.visitor import Visitor
from tests.servers import Server

DECLARING = """
from ingest import documents
from scrydon.accounts.teams import operator_team
from scrydon.tables.schemas import declare_table

team = operator_team(None)
for n in range({count}):
    schema = documents.parse("columns: [{{name: id, type: BIGINT}}, {{name: measure_%d, type: DOUBLE}}]" % n).schema()
    declare_table(actor=None, team=team, name=f"report_{{n}}", schema=schema)
"""


def long_table(server: Server, visitor: Visitor, rows: int, runs: int) -> Iterator[Timing]:
    """Time showing, sorting and exporting a table with this many rows."""
    path, n = server.folder / "narrow.parquet", pl.col("id")
    ids = pl.LazyFrame().select(id=pl.int_range(rows))
    ids.with_columns(shop=(n.hash(1) % 500).cast(pl.Int64), price=n.hash(2) % 10**7 / 100).sink_parquet(path)
    server.scrydon("load", path, "--table", "narrow", check=True)
    url = server.python(
        "from scrydon.tables.models import Table; print(Table.objects.get(name='narrow').get_absolute_url())"
    ).strip()
    pages = {
        "the first page": "",
        "sorted by a column": "?sort=-price",
        "an export as Parquet": "export/parquet/",
        "an export as CSV": "export/csv/",
    }
    return _visited(visitor, {f"{rows:,} rows: {name}": url + page for name, page in pages.items()}, runs)


def many_tables(server: Server, visitor: Visitor, count: int, runs: int) -> Iterator[Timing]:
    """Time the list, its searches and Home, in a team with this many tables."""
    server.python(DECLARING.format(count=count))
    pages = {
        "the list": "/tables/",
        "a search by name": f"/tables/?q=report_{count - 1}",
        "a search by column": f"/tables/?q=measure_{count - 1}",
        "Home": "/",
    }
    return _visited(visitor, {f"{count:,} tables: {name}": page for name, page in pages.items()}, runs)


def _visited(visitor: Visitor, pages: dict[str, str], runs: int) -> Iterator[Timing]:
    for name, path in pages.items():
        for _ in range(runs):
            yield name, seconds_for(partial(visitor.visit, path))
