"""Each feature through the page, the command line and the API, on a file and on one of ten times its size.

python -m benchmarks.features [--scale 1] [--runs 3] [--data FOLDER] [CASE ...]

A page is timed over HTTP, without a browser; for a file, until its page shows that every row is checked. The command
line and the API go on to load the file. Each figure is the clock's time, and in brackets that of the processor, for the
command or for all of the server's processes. The server's includes what it goes on to do in the background. Memory
is the peak of the command, or else of the server's largest process since it started. Totals, summaries and
queries are repeated `--runs` times, and the rest run once. Linux only.
"""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from benchmarks import data, processes, rules
from benchmarks.processes import SCRYDON, Measure
from benchmarks.waits import seconds_for
from benchmarks.waits.visitor import Visitor
from tests.servers import Server

SIZES = (50_000, 500_000)
INTERFACES = ("Page", "Command", "API")
STEPS = [
    {"step": "fill_down", "columns": ["department"]},
    {"step": "split_column", "column": "account", "separator": "/", "into": ["account code", "status"]},
    {"step": "columns_into_rows", "keep": ["department", "account code", "status"]},
]
_SIGNING_IN = """
import json
from django.conf import settings
from django.test import Client
from scrydon.accounts import models, tokens
client, owner = Client(), models.User.objects.get()
client.force_login(owner)
cookies = {name: each.value for name, each in client.cookies.items()} | {settings.CSRF_COOKIE_NAME: "c" * 32}
print(json.dumps([models.Team.objects.get().slug, tokens.create(name="measuring", actor=owner), cookies]))
"""
_IDLE_SECONDS, _IDLE_SHARE = 0.1, 0.15
"""The server is idle once it has used less than this share of a processor for so long."""

Work = Callable[[], Measure]
Ways = dict[str, Work]
"""How one feature is measured through each interface that offers it."""


@dataclass(frozen=True)
class Bench:
    """A running server, and the files and tables of one size."""

    server: Server
    visitor: Visitor
    folder: Path
    rows: int
    runs: int

    def file(self, name: str) -> Path:
        """Return a generated file of this size."""
        return data.made(self.folder, name, self.rows / data.FILES[name][1])

    def address(self, table: str) -> str:
        """Return the address of a table in the API."""
        return f"/teams/{self.visitor.team}/tables/{table}"

    def put(self, path: Path, table: str, **choices: str) -> Any:
        """Load a file with one request to the API."""
        query = urlencode({"create": "true"} | choices)
        return self.visitor.api("PUT", f"{self.address(table)}/files/{path.name}?{query}", path)

    @cached_property
    def orders(self) -> str:
        """The name of a table of orders, whose `reference` is hashed for viewers."""
        self.put(self.file("clean.csv"), name := f"orders_{self.rows}")
        hashed = {"reference": {"classification": "confidential", "masks": {"viewer": "hash"}}}
        self.visitor.api("POST", f"{self.address(name)}/schema-edits", body={"version": 1, "columns": hashed})
        return name

    @cached_property
    def orders_page(self) -> str:
        """The address of that table's page."""
        return f"/tables/{self.visitor.api('GET', self.address(self.orders))['id']}/"

    def command(self, *arguments: str | Path) -> Work:
        """Return the measuring of a command."""
        return partial(processes.run, [SCRYDON, *arguments], self.server.folder)

    def served(self, action: Callable[..., object], *arguments: Any, **keywords: Any) -> Work:
        """Return the measuring of requests to the server."""

        def measure() -> Measure:
            before, _ = _usage_once_idle(self.server.process.pid)
            seconds = seconds_for(partial(action, *arguments, **keywords))
            after, megabytes = _usage_once_idle(self.server.process.pid)
            return Measure(seconds, megabytes, after - before)

        return measure

    def repeated(self, ways: Ways) -> Ways:
        """Return ways that each run several times, and give the median."""

        def measure(work: Work) -> Measure:
            found = [work() for _ in range(self.runs)]
            seconds, used = median(each.seconds for each in found), median(each.processor_seconds for each in found)
            return Measure(seconds, max(each.megabytes for each in found), used)

        return {interface: partial(measure, work) for interface, work in ways.items()}

    def check_on_page(self, path: Path, table: str = "", steps: object = None) -> None:
        """Upload a file and open its page, and again once every row is checked."""
        draft = self.visitor.upload(path, table)
        if steps:
            self.visitor.api("PUT", f"/drafts/{draft}/steps", body={"steps": steps})
        self.visitor.visit(f"/uploads/{draft}/")
        self.visitor.wait_for_check(draft)
        self.visitor.visit(f"/uploads/{draft}/")


def _usage_once_idle(pid: int) -> tuple[float, float]:
    """Return the server's `_usage` once it has ended what it does in the background, such as profiling a file."""
    before = _usage(pid)
    while True:
        time.sleep(_IDLE_SECONDS)
        if (after := _usage(pid))[0] - before[0] < _IDLE_SHARE * _IDLE_SECONDS:
            return after
        before = after


def _usage(pid: int) -> tuple[float, float]:
    """Return the processor seconds of a process and its descendants, and the highest peak of memory among them."""
    seconds = megabytes = 0.0
    with suppress(OSError, TypeError):  # A query's process may end meanwhile.
        folder = Path(f"/proc/{pid}")
        seconds = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
        seconds /= os.sysconf("SC_CLK_TCK")
        megabytes = int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]) / 1000
        for child in " ".join(each.read_text() for each in folder.glob("task/*/children")).split():
            used, peak = _usage(int(child))
            seconds, megabytes = seconds + used, max(megabytes, peak)
    return seconds, megabytes


def _new_table(bench: Bench, file: str, steps: object = None) -> Ways:
    path, table = bench.file(file), f"{Path(file).stem}_{bench.rows}"
    (document := bench.server.folder / "steps.json").write_text(json.dumps({"steps": steps}))
    return {
        "Page": bench.served(bench.check_on_page, path, steps=steps),
        "Command": bench.command("load", path, "--table", f"{table}_command", *["--schema", document] * bool(steps)),
        "API": bench.served(bench.put, path, f"{table}_api", **({"steps": json.dumps(steps)} if steps else {})),
    }


def _suggestions(bench: Bench) -> Ways:
    path = bench.file("budget.csv")
    return {
        "Page": bench.served(bench.check_on_page, path),
        "Command": bench.command("infer", path),
        "API": bench.served(lambda: bench.visitor.wait_for_check(bench.visitor.upload(path))),
    }


def _rules(bench: Bench) -> Ways:
    path, tables = bench.file("clean.csv"), [f"ruled_{bench.rows}_{each}" for each in ("command", "api")]
    (document := bench.server.folder / "rules.json").write_text(rules.document(rules.RULES))
    for table in tables:
        bench.server.scrydon("table", "create", table, "--schema", document, check=True)
    return {
        "Page": bench.served(bench.check_on_page, path, tables[0]),
        "Command": bench.command("load", path, "--table", tables[0]),
        "API": bench.served(bench.put, path, tables[1]),
    }


def _proposed_rules(bench: Bench) -> Ways:
    bench.visitor.visit(f"{bench.orders_page}schema/profiles/")  # Whoever asks first would pay for the profiles.
    return {
        "Page": bench.served(bench.visitor.visit, f"{bench.orders_page}schema/rules/proposals/"),
        "Command": bench.command("table", "rules", bench.orders, "--propose"),
        "API": bench.served(bench.visitor.api, "GET", f"{bench.address(bench.orders)}/rule-proposals"),
    }


def _overlap(bench: Bench) -> Ways:
    """Return the ways to load a file of which the table has half the rows."""
    path, tables = bench.server.folder / "later.csv", [f"earlier_{bench.rows}_{each}" for each in ("command", "api")]
    data.orders(bench.rows // 2, bench.rows).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")
    for table in tables:
        bench.put(bench.file("clean.csv"), table)
    return {
        "Page": bench.served(bench.check_on_page, path, tables[0]),
        "Command": bench.command("load", path, "--table", tables[0], "--skip-existing"),
        "API": bench.served(bench.put, path, tables[1], skip_existing="true"),
    }


def _figures(bench: Bench, page: str, request: str) -> Ways:
    ways = {
        "Page": bench.served(bench.visitor.visit, bench.orders_page + page),
        "API": bench.served(bench.visitor.api, "GET", f"{bench.address(bench.orders)}/{request}"),
    }
    return bench.repeated(ways)


def _query(bench: Bench, sql: str) -> Ways:
    asked = {"sql": sql.format(bench.orders), "view_as": "viewer"}
    bench.visitor.visit("/sql/")
    ways = {
        "Page": bench.served(bench.visitor.visit, "/sql/run/", asked),
        "Command": bench.command("query", asked["sql"], "--view-as", "viewer"),
        "API": bench.served(bench.visitor.api, "POST", f"/teams/{bench.visitor.team}/query", body=asked),
    }
    return bench.repeated(ways)


def _person(bench: Bench) -> Ways:
    """Return the ways to search for a value in the table of orders, and in whatever the earlier cases have left."""
    value = bench.visitor.api("GET", f"{bench.address(bench.orders)}/rows?limit=1")["rows"][0]["reference"]
    address = f"/teams/{bench.visitor.team}/person/find"
    return {
        "Page": bench.served(bench.visitor.visit, "/governance/person/", {"values": value}),
        "Command": bench.command("person", "find", value),
        "API": bench.served(bench.visitor.api, "POST", address, body={"values": [value]}),
    }


_BY_TOWN = "?by=town&by=ordered:month&measure=sum:price"
CASES: dict[str, tuple[str, Callable[[Bench], Ways]]] = {
    "person": ("Finding a person", _person),
    "totals": ("Totals", partial(_figures, page="totals/", request="totals")),
    "summary": ("A sum by town and month", partial(_figures, page=f"summary/{_BY_TOWN}", request=f"summary{_BY_TOWN}")),
    "sql": ("SQL: a filtered sum", partial(_query, sql="SELECT sum(price) FROM {} WHERE paid")),
    "hashed": ("SQL: a hashed column", partial(_query, sql="SELECT max(reference) FROM {}")),
    "proposals": ("Proposed rules", _proposed_rules),
    "plain": ("A plain file", partial(_new_table, file="clean.csv")),
    "report": ("A report with subtotals", partial(_new_table, file="report.csv")),
    "suggestions": ("Suggested steps", _suggestions),
    "steps": ("Fill down, split, columns into rows", partial(_new_table, file="budget.csv", steps=STEPS)),
    "rules": ("Ten rules", _rules),
    "overlap": ("Half the rows are in the table", _overlap),
}


def measure(cases: list[str], folder: Path, rows: int, runs: int) -> Iterator[dict[str, Measure]]:
    """Start a server with no tables, and yield for each case its measures by interface."""
    with TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        server.scrydon("user", "add", "owner", "--role", "owner", input="a password for measuring", check=True)
        bench = Bench(server, Visitor(server.url, *json.loads(server.python(_SIGNING_IN))), folder, rows, runs)
        bench.check_on_page(data.made(folder, "small.csv", 1))  # The server imports some of its code on first use.
        for case in cases:
            yield {interface: work() for interface, work in CASES[case][1](bench).items()}


def _line(title: str, small: dict[str, Measure], large: dict[str, Measure]) -> str:
    def times(interface: str) -> str:
        both = (each[interface] for each in (small, large) if interface in each)
        return " → ".join(f"{each.seconds:.2f} s ({each.processor_seconds:.2f})" for each in both)

    memory = " → ".join(f"{each.get('Command', each['API']).megabytes:,.0f}" for each in (small, large))
    return f"| {title} | {' | '.join(map(times, INTERFACES))} | {memory} MB |"


def main() -> None:
    """Run the cases named on the command line at both sizes, and print their results as a Markdown table."""
    with processes.arguments(__doc__, CASES, "scale", 1) as given:
        sizes = [round(rows * given.scale) for rows in SIZES]
        small, large = (list(measure(given.cases, given.data, rows, given.runs)) for rows in sizes)
    print(f"| {sizes[0]:,} → {sizes[1]:,} rows | {' | '.join(INTERFACES)} | Memory |\n{'| --- ' * 5}|")
    for case, *measures in zip(given.cases, small, large, strict=True):
        print(_line(CASES[case][0], *measures))


if __name__ == "__main__":
    main()
