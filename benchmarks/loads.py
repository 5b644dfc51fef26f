"""`scrydon load`, from start to committed table, beside its peers.

python -m benchmarks.loads [--scale 0.1] [--runs 3] [--data FOLDER] [CASE ...]
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks import data
from benchmarks.peers import DELTA_CREATE, DELTA_MERGE, FLOORS, PEERS
from benchmarks.processes import SCRYDON, Command, Measure, Program, arguments, copy_of, run, side_by_side

_FORMATS = {
    "orders.jsonl": "DuckDB read_json, every row",
    "orders.json": "DuckDB read_json, every row",
    "orders.xml": "pandas read_xml",
    "orders.xlsx": "pandas read_excel",
    "orders.parquet": "Polars, read and rewrite",
    "orders.avro": "fastavro into pandas",
}
_STREAMED = ("clean.csv", "orders.jsonl", "orders.json", "orders.xml", "orders.parquet", "orders.avro")
_CSV_PEERS = ("DuckDB, every row", "DuckDB, sampling", "Polars, sampling")
_DIALECTS = ("european.csv", "escapes.csv", "line-breaks.csv", "bad-rows.csv", "late-change.csv")
_SHAPES = ("wide.csv", "long-text.csv", "quoted.csv", "mostly-empty.csv", "dates.csv")
_SHIPMENTS = {
    "shipments.csv": _CSV_PEERS[:2],
    "wide-shipments.csv": _CSV_PEERS[:1],
    "shipments.jsonl": ("DuckDB read_json, every row",),
    "nested-shipments.jsonl": ("DuckDB read_json, every row",),
    "shipments.parquet": ("DuckDB, read and rewrite",),
    "shipments.xlsx": ("Polars read_excel, every row",),
    "shipments.xml": ("pandas read_xml",),
}
"""The files of shipments, each with its fastest peers."""


@dataclass(frozen=True)
class Bench:
    """The conditions of a benchmark: where its files go, their share of the full size, and how often each runs."""

    folder: Path
    scale: float
    runs: int

    def file(self, name: str) -> Path:
        """Return the path of a generated file at this scale."""
        return data.made(self.folder, name, self.scale)

    def load(self, name: str) -> Program:
        """Return the program that loads a file with Scrydon."""
        path = self.file(name)
        return _with_catalog(lambda _: [SCRYDON, "load", path, "--table", "orders", "--bad-rows", "skip"])

    def floor(self, name: str) -> dict[str, Program]:
        """Return the program that does the least that a load of the file could, if it has one of `FLOORS`."""
        if name not in FLOORS:
            return {}
        path = self.file(name)
        return {
            "The floor": _with_catalog(lambda folder: [sys.executable, "-c", FLOORS[name], path, folder / "output"])
        }

    def peer(self, name: str, file: str) -> Program:
        """Return the program that reads a file with one of the `PEERS`."""
        return lambda folder: [sys.executable, "-c", PEERS[name], self.file(file), folder / "output"]

    def compare(self, label: str, ours: Program, others: dict[str, Program]) -> Iterator[str]:
        """Time our program beside the others, and yield a line of the results table for each of them."""
        measures = side_by_side({"Scrydon": ours, **others}, self.runs, self.folder)
        own = measures.pop("Scrydon")
        yield from (_line(label, own, name, other) for name, other in measures.items())

    def against(self, file: str, *peers: str) -> Iterator[str]:
        """Yield the lines that compare Scrydon with these peers on one file."""
        return self.compare(self.label(file), self.load(file), {name: self.peer(name, file) for name in peers})

    def label(self, name: str) -> str:
        """Return a file's name with its size."""
        return f"{name}, {self.file(name).stat().st_size / 1e6:,.0f} MB"


def _with_catalog(program: Program) -> Program:
    """Return the program with its catalog made beforehand, since that is done once, on first use."""

    def prepared(folder: Path) -> Command:
        run([SCRYDON, "tables"], folder)
        return program(folder)

    return prepared


def _line(label: str, own: Measure, name: str, other: Measure) -> str:
    ratio = other.seconds / own.seconds
    verdict = f"{ratio:.2f}× as fast" if ratio >= 1 else f"{1 / ratio:.2f}× the time"
    ours, theirs = (f"{each.seconds:.2f} s ({each.processor_seconds:.2f} s)" for each in (own, other))
    return f"| {label} | {ours} | {own.megabytes:,.0f} MB | {name} | {theirs} | {verdict} |"


def dialects(bench: Bench) -> Iterator[str]:
    """Yield the lines that compare each awkward kind of CSV with the clean one."""
    measures = side_by_side({name: bench.load(name) for name in ("clean.csv", *_DIALECTS)}, bench.runs, bench.folder)
    for name in _DIALECTS:
        yield _line(bench.label(name), measures[name], "Scrydon, clean.csv", measures["clean.csv"])


def other_format(bench: Bench, file: str) -> Iterator[str]:
    """Yield the line that compares Scrydon with the usual tool for a file's format."""
    return bench.against(file, _FORMATS[file])


def shipments(bench: Bench, *files: str) -> Iterator[str]:
    """Yield the lines that compare Scrydon with the fastest peers, and with the floor, on these files of shipments."""
    for file in files:
        peers = {name: bench.peer(name, file) for name in _SHIPMENTS[file]}
        yield from bench.compare(bench.label(file), bench.load(file), peers | bench.floor(file))


def upsert(bench: Bench) -> Iterator[str]:
    """Yield the line for an upsert that changes one row in a hundred, spread over the whole table."""
    table = bench.file("orders.parquet")
    with TemporaryDirectory(dir=bench.folder) as name:
        prepared, rows = Path(name), pl.scan_parquet(table).select(pl.len()).collect().item()
        changes = prepared / "changes.parquet"
        pl.scan_parquet(table).gather_every(100).with_columns(status=pl.lit("lost")).sink_parquet(changes)
        run([SCRYDON, "load", table, "--table", "orders", "--primary-key", "id"], prepared)
        run([sys.executable, "-c", DELTA_CREATE, table, prepared / "delta"], prepared)

        def ours(folder: Path) -> Command:
            copy_of(prepared / "home", folder)
            return [SCRYDON, "load", changes, "--table", "orders", "--mode", "upsert"]

        def merge(folder: Path) -> Command:
            return [sys.executable, "-c", DELTA_MERGE, changes, copy_of(prepared / "delta", folder)]

        yield from bench.compare(f"upsert of 1% into {rows:,} rows", ours, {"deltalake merge": merge})


def start_up(bench: Bench) -> Iterator[str]:
    """Yield the lines for commands whose time is mostly that of starting."""
    small, often = bench.file("small.csv"), Bench(bench.folder, bench.scale, bench.runs * 4)
    polars: dict[str, Program] = {"import polars": lambda _: [sys.executable, "-c", "import polars"]}
    yield from often.compare("infer, 10 KB", lambda _: [SCRYDON, "infer", small], polars)
    yield from often.compare("--help", lambda _: [SCRYDON, "--help"], {"python": lambda _: [sys.executable, "-c", ""]})
    yield from often.compare("load, 10 KB", bench.load("small.csv"), polars)


def growth(bench: Bench, file: str) -> Iterator[str]:
    """Yield the line that compares a load of 10 GB with one of 1 GB. Neither file is kept."""
    gigabyte = bench.scale * 1e9 / bench.file(file).stat().st_size
    with TemporaryDirectory(dir=bench.folder) as name:
        small, large = (Bench(Path(name), bench.scale * gigabyte * times, bench.runs) for times in (1, 10))
        measures = side_by_side({"small": small.load(file), "large": large.load(file)}, bench.runs, bench.folder)
        against = f"Scrydon, {small.label(file)}, in {measures['small'].megabytes:,.0f} MB of memory"
        yield _line(large.label(file), measures["large"], against, measures["small"])


GROUPS: dict[str, Callable[[Bench], Iterator[str]]] = {
    "shipments": lambda bench: shipments(bench, *_SHIPMENTS),
    "csv": lambda bench: bench.against("clean.csv", *_CSV_PEERS),
    "pandas": lambda bench: bench.against("clean.csv", "pandas read_csv, to_sql"),
    "dialects": dialects,
    **{file.partition(".")[2]: partial(other_format, file=file) for file in _FORMATS},
    "nested": lambda bench: bench.against("nested.jsonl", _FORMATS["orders.jsonl"]),
    "shapes": lambda bench: (line for file in _SHAPES for line in bench.against(file, _CSV_PEERS[0])),
    "upsert": upsert,
    "start-up": start_up,
    **{f"tenfold-{file.partition('.')[2]}": partial(growth, file=file) for file in _STREAMED},
}
_SINGLE_FILES = {file: lambda bench, file=file: shipments(bench, file) for file in _SHIPMENTS}
"""Each line of the group `shipments` can also be asked for by the name of its file."""


def main() -> None:
    """Run the groups named on the command line, and print their results as a Markdown table."""
    with arguments(__doc__, GROUPS, "scale", 1, also=_SINGLE_FILES) as given:
        print("| Input | Scrydon (processor) | Memory | Against | Its time (processor) | Scrydon against it |")
        print("| --- | --- | --- | --- | --- | --- |")
        bench = Bench(given.data, given.scale, given.runs)
        for group in given.cases:
            for line in (GROUPS | _SINGLE_FILES)[group](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
