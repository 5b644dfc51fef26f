"""Loads with steps, beside the plain load and beside DuckDB. It gives processor time as well as the clock's.

python -m benchmarks.steps [--megabytes 1000] [--runs 3] [--data FOLDER] [CASE ...]
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import data
from benchmarks.processes import SCRYDON, Command, Program, run, side_by_side

_DUCKDB = """import duckdb, sys; duckdb.execute(f"COPY ({sys.argv[1]}) TO '{sys.argv[2]}' (FORMAT parquet)")"""
_TRIAL_SCALE = 0.002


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


def compare(name: str, folder: Path, megabytes: float, runs: int) -> list[str]:
    """Time one case, and return a line of the results table for Scrydon and one for its rival."""
    case = CASES[name]
    trial_size = data.made(folder, case.file, _TRIAL_SCALE).stat().st_size
    path = data.made(folder, case.file, _TRIAL_SCALE * megabytes * 1e6 / trial_size)
    programs = {"Scrydon, with steps": _load(path, case.steps)}
    if query := case.query.replace("FILE", str(path)):
        programs["DuckDB, every row"] = lambda scratch: [sys.executable, "-c", _DUCKDB, query, scratch / "output"]
    else:
        programs["Scrydon, plain"] = _load(path, [])
    return [
        f"| {name}, {path.stat().st_size / 1e6:,.0f} MB | {program} | {each.seconds:.2f} s "
        f"| {each.processor_seconds:.2f} s | {each.megabytes:,.0f} MB |"
        for program, each in side_by_side(programs, runs, folder).items()
    ]


def main() -> None:
    """Run the cases named on the command line, and print their results as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; by default all")
    parser.add_argument("--megabytes", type=float, default=1000, help="the size of each file")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder that keeps the generated files between runs")
    given = parser.parse_args()
    if unknown := set(given.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    print("| Case | Program | Clock | Processor | Memory |\n| --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        folder = given.data or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in given.cases or CASES:
            print(*compare(name, folder, given.megabytes, given.runs), sep="\n", flush=True)


if __name__ == "__main__":
    main()
