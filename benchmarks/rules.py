"""A load with ten rules, beside the same load without them, and beside two tools that only validate.

python -m benchmarks.rules [--megabytes 1000] [--runs 3] [--data FOLDER] [CASE ...]

Every row passes. pandera and Frictionless are given the types and write nothing. Frictionless has no rule for the
condition, and reads row by row in Python, so its case has a twentieth of the size.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks import data
from benchmarks.processes import RESULTS_HEADER, SCRYDON, Command, Program, arguments, results, run, side_by_side
from ingest import contracts, documents

_STATUSES = ["new", "packed", "sent", "delivered", "returned"]
TYPES = {
    **dict.fromkeys(("id", "customer", "quantity"), "BIGINT"),
    **dict.fromkeys(("price", "weight"), "DOUBLE"),
    "paid": "BOOLEAN",
    "ordered": "DATE",
    "packed": "DATETIME",
    **dict.fromkeys(("status", "town", "reference", "note"), "STRING"),
}
RULES: dict[str, dict[str, object]] = {
    "id": {"unique": True},
    "customer": {"min": 1},
    "quantity": {"min": 0, "max": 400},
    "price": {"min": 0, "condition": "price + weight < 2000"},
    "ordered": {"min": "2020-01-01"},
    "status": {"allowed": _STATUSES},
    "town": {"allowed": data.TOWNS},
    "reference": {"pattern": "SKU-[0-9]{8}"},
}
_PANDERA = f"""
import datetime, sys
import pandera.polars as pa, polars as pl
schema = pa.DataFrameSchema(
    dict(
        id=pa.Column(pl.Int64, unique=True),
        customer=pa.Column(pl.Int64, pa.Check.ge(1)),
        quantity=pa.Column(pl.Int64, [pa.Check.ge(0), pa.Check.le(400)], nullable=True),
        price=pa.Column(pl.Float64, pa.Check.ge(0)),
        weight=pa.Column(pl.Float64),
        paid=pa.Column(pl.Boolean),
        ordered=pa.Column(pl.Date, pa.Check.ge(datetime.date(2020, 1, 1))),
        packed=pa.Column(pl.Datetime("us")),
        status=pa.Column(pl.String, pa.Check.isin({_STATUSES})),
        town=pa.Column(pl.String, pa.Check.isin({data.TOWNS})),
        reference=pa.Column(pl.String, pa.Check.str_matches("^SKU-[0-9]{{8}}$")),
        note=pa.Column(pl.String, nullable=True),
    ),
    checks=pa.Check(lambda rows: rows.lazyframe.select(pl.col("price") + pl.col("weight") < 2000)),
)
# Given a LazyFrame, pandera would check the types alone.
schema.validate(pl.read_csv(sys.argv[1], schema=dict((n, c.dtype.type) for n, c in schema.columns.items())), lazy=True)
"""


def document(rules: dict[str, dict[str, object]]) -> str:
    """Return the schema document of the orders, with these rules."""
    return json.dumps(
        {"columns": [{"name": name, "type": kind, **rules.get(name, {})} for name, kind in TYPES.items()]}
    )


def _load(path: Path, rules: dict[str, dict[str, object]]) -> Program:
    def program(folder: Path) -> Command:
        run([SCRYDON, "tables"], folder)  # The catalog is made once, on first use.
        (folder / "schema.json").write_text(document(rules))
        return [SCRYDON, "load", path, "--table", "orders", "--schema", folder / "schema.json"]

    return program


def _pandera(path: Path) -> Program:
    return lambda _: [sys.executable, "-c", _PANDERA, path]


def _frictionless(path: Path) -> Program:
    def program(folder: Path) -> Command:
        schema = folder / "table-schema.json"
        schema.write_text(contracts.render(documents.parse(document(RULES)).schema(), "orders", "frictionless"))
        return [sys.executable, "-m", "frictionless", "validate", path, "--schema", schema, "--trusted"]

    return program


CASES: dict[str, tuple[str, Callable[[Path], Program], float]] = {
    "pandera": ("pandera on Polars", _pandera, 1),
    "frictionless": ("frictionless validate", _frictionless, 1 / 20),
}
"""Each peer's name, its program, and its share of the size."""


def main() -> None:
    """Run the cases named on the command line, and print their results as a Markdown table."""
    with arguments(__doc__, CASES, "megabytes", 1000) as given:
        print(RESULTS_HEADER)
        for name, peer, share in map(CASES.__getitem__, given.cases):
            path = data.of_size(given.data, "clean.csv", given.megabytes * share)
            programs = {"Scrydon, ten rules": _load(path, RULES), "Scrydon, no rule": _load(path, {}), name: peer(path)}
            measures = side_by_side(programs, given.runs, given.data)
            print(results(f"{path.stat().st_size / 1e6:,.0f} MB", measures), flush=True)


if __name__ == "__main__":
    main()
