"""Loads with steps, beside the plain load and beside DuckDB. It gives processor time as well as the clock's.

python -m benchmarks.steps [--megabytes 1000] [--runs 3] [--data FOLDER] [CASE ...]
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks import data
from benchmarks.processes import RESULTS_HEADER, SCRYDON, Command, Program, arguments, results, run, side_by_side

_DUCKDB = """import duckdb, sys; duckdb.execute(f"COPY ({sys.argv[1]}) TO '{sys.argv[2]}' (FORMAT parquet)")"""


@dataclass(frozen=True)
class Case:
    """A generated file, the steps to load it with, and DuckDB's query for the same rows, if that is the rival."""

    file: str
    steps: list[dict[str, object]]
    query: str = ""


CASES = {
    "clean": Case(
        "clean.csv",
        [
            {"step": "fill_down", "columns": ["note"]},
            {"step": "clean_text", "columns": ["town", "status"], "letter_case": "upper"},
            {"step": "drop_rows", "column": "status", "values": ["RETURNED"]},
        ],
    ),
    "unpivot": Case(
        "months.csv",
        [{"step": "columns_into_rows", "keep": ["id", "town", "reference"]}],
        "UNPIVOT (FROM read_csv('FILE', sample_size=-1)) ON COLUMNS(* EXCLUDE (id, town, reference))",
    ),
    "unnest": Case(
        "nested.jsonl",
        [{"step": "row_for_each_item", "column": "lines"}],
        "SELECT * EXCLUDE lines, unnest(lines, recursive := true) FROM read_json('FILE', sample_size=-1)",
    ),
}


def _load(path: Path, steps: list[dict[str, object]]) -> Program:
    def program(folder: Path) -> Command:
        run([SCRYDON, "tables"], folder)  # The catalog is made once, on first use.
        (folder / "steps.json").write_text(json.dumps({"steps": steps}))
        return [SCRYDON, "load", path, "--table", "orders", "--schema", folder / "steps.json"]

    return program


def compare(name: str, folder: Path, megabytes: float, runs: int) -> str:
    """Time one case, and return a line of the results table for Scrydon and one for its rival."""
    case = CASES[name]
    path = data.of_size(folder, case.file, megabytes)
    programs = {"Scrydon, with steps": _load(path, case.steps)}
    if query := case.query.replace("FILE", str(path)):
        programs["DuckDB, every row"] = lambda scratch: [sys.executable, "-c", _DUCKDB, query, scratch / "output"]
    else:
        programs["Scrydon, plain"] = _load(path, [])
    return results(f"{name}, {path.stat().st_size / 1e6:,.0f} MB", side_by_side(programs, runs, folder))


def main() -> None:
    """Run the cases named on the command line, and print their results as a Markdown table."""
    with arguments(__doc__, CASES, "megabytes", 1000) as given:
        print(RESULTS_HEADER)
        for name in given.cases:
            print(compare(name, given.data, given.megabytes, given.runs), flush=True)


if __name__ == "__main__":
    main()
