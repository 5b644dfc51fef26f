"""Timing whole processes, side by side."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

SCRYDON = str(Path(sys.executable).with_name("scrydon"))
_SLOW_SECONDS = 30
"""A program that takes longer than this runs once."""
_SIZES = {"scale": "the share of the full number of rows", "megabytes": "the size of each file"}
RESULTS_HEADER = "| Case | Program | Clock | Processor | Memory |\n| --- | --- | --- | --- | --- |"

Command = Sequence[str | Path]
Program = Callable[[Path], Command]
"""Given an empty folder, it prepares what it needs, untimed, and returns the command to time."""


@dataclass(frozen=True)
class Measure:
    """The time and the memory that a program took."""

    seconds: float
    megabytes: float
    """Peak memory without mapped files. Linux only."""
    processor_seconds: float
    """The time of all its threads together, which other programs on the machine disturb less than the clock's."""


@contextmanager
def arguments(
    about: str | None, cases: Collection[str], size: str, default: float, also: Collection[str] = ()
) -> Iterator[argparse.Namespace]:
    """Give a benchmark's arguments: its `cases`, `runs`, the folder for its `data`, and the option named `size`.

    The cases in `also` run only when they are named.
    """
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)}; by default all")
    parser.epilog = f"Run only when named: {', '.join(also)}" if also else None
    parser.add_argument(f"--{size}", type=float, default=default, help=_SIZES[size])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder that keeps the generated files between runs")
    given = parser.parse_args()
    if unknown := set(given.cases) - {*cases, *also}:
        parser.error(f"no such case: {', '.join(unknown)}")
    with TemporaryDirectory() as scratch:
        given.cases, given.data = given.cases or list(cases), given.data or Path(scratch)
        given.data.mkdir(parents=True, exist_ok=True)
        yield given


def results(case: str, measures: Mapping[str, Measure]) -> str:
    """Return a line for each program, to go under `RESULTS_HEADER`."""
    return "\n".join(
        f"| {case} | {program} | {each.seconds:.2f} s | {each.processor_seconds:.2f} s | {each.megabytes:,.0f} MB |"
        for program, each in measures.items()
    )


def run(command: Command, folder: Path) -> Measure:
    """Run a command with a data folder of its own, and measure it."""
    environment = os.environ | {"SCRYDON_HOME": str(folder / "home")}
    with TemporaryFile() as output:
        start, peak, used = time.perf_counter(), 0, _processor_seconds()
        with subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
            while process.poll() is None:
                peak = max(peak, _anonymous_kilobytes(process.pid))
                time.sleep(0.002 if time.perf_counter() - start < 1 else 0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return Measure(seconds, peak / 1000, _processor_seconds() - used)


def _processor_seconds() -> float:
    """Return the processor time of all the child processes that have ended."""
    times = os.times()
    return times.children_user + times.children_system


def _anonymous_kilobytes(pid: int) -> int:
    with suppress(OSError):
        if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1])
    return 0


def side_by_side(programs: Mapping[str, Program], runs: int, scratch: Path) -> dict[str, Measure]:
    """Return each program's median time and highest memory. They take turns, so that a busy moment slows them alike."""
    measures: dict[str, list[Measure]] = {name: [] for name in programs}
    for _ in range(runs):
        for name, program in programs.items():
            if not any(each.seconds > _SLOW_SECONDS for each in measures[name]):
                with TemporaryDirectory(dir=scratch) as folder:
                    command = program(Path(folder))
                    _bring_into_page_cache(command)
                    os.sync()
                    measures[name].append(run(command, Path(folder)))
    return {
        name: Measure(
            median(each.seconds for each in found),
            max(each.megabytes for each in found),
            median(each.processor_seconds for each in found),
        )
        for name, found in measures.items()
    }


def _bring_into_page_cache(command: Command) -> None:
    """Read the files that a command names. Some systems drop idle pages even with memory to spare."""
    for path in (each for each in command if isinstance(each, Path) and each.is_file()):
        with path.open("rb") as file, Path(os.devnull).open("wb") as nowhere:
            shutil.copyfileobj(file, nowhere)


def copy_of(prepared: Path, folder: Path) -> Path:
    """Copy a prepared folder into another, and return the copy's path."""
    return Path(shutil.copytree(prepared, folder / prepared.name))
