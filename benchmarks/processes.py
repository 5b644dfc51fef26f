"""Timing whole processes, side by side."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile

SCRYDON = str(Path(sys.executable).with_name("scrydon"))
_SLOW_SECONDS = 30
"""A program that takes longer than this runs once."""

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


def copy_of(prepared: Path, folder: Path) -> Path:
    """Copy a prepared folder into another, and return the copy's path."""
    return Path(shutil.copytree(prepared, folder / prepared.name))
