"""Writing to the terminal. Results go to standard output; notices and progress go to standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from ingest.options import SETTINGS
from ingest.problems import Problem, counted, in_one_sentence

if TYPE_CHECKING:
    from ingest.findings import Findings

_SHOWN_CAUSES = 10
_BAR_STEPS = 1000
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FLAGS = {name: setting.flag or name for name, setting in SETTINGS.items()}
_FLAGS |= {name: name for name in ("again", "bad_rows", "mode", "table", "primary_key", "version", "where", "view_as")}
_FLAGS |= {name: name for name in ("skip_existing", "skip_erased", "replaces", "accept", "column", "many")}
_FLAGS |= {"mapping": "map", "include": "leave_out", "leave_out": "leave_out", "date_format": "date_format"}


def inert(text: str) -> str:
    """Return the text with control characters escaped, so that a file cannot move the cursor or change colours."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str) -> None:
    """Print a notice or an error on standard error."""
    click.echo(inert(text), err=True)


def show(text: str) -> None:
    """Print a result on standard output."""
    click.echo(inert(text))


def flag(setting: str) -> str:
    """Return the command-line flag of a setting, such as `--bad-rows` for `bad_rows`."""
    return "--" + _FLAGS[setting].replace("_", "-")


def with_flag(problem: Problem, *alike: Problem) -> str:
    """Return the problem, and its repeats in other rows, in words. The flag that settles it follows."""
    words = in_one_sentence([problem, *alike])
    if problem.setting == "accept" and problem.code != "wrong-setting":
        return f"{words} [--accept {problem.code}]"
    if problem.code == "open-question" and problem.setting == "leave_out_rows":
        return f"{words} [--keep-row, --leave-out-row]"
    if problem.code == "rows-exist":
        return f"{words} [--skip-existing, --again]"
    return f"{words} [{flag(problem.setting)}]" if problem.setting in _FLAGS else words


def report(findings: "Findings") -> None:
    """Print a check's notices, and the first few causes of its bad rows."""
    for notice in findings.notices:
        count = f" ({notice.count:,} in all)" if notice.count > 1 else ""
        undo = f" [--keep {notice.keep}]" if notice.keep else ""
        say(f"Note: {notice.problem if undo else with_flag(notice.problem)}{count}{undo}")
    for cause in findings.causes[:_SHOWN_CAUSES]:
        where = f", the first in {cause.source}" if cause.source else ""
        say(f"{counted(cause.count, 'bad row')}{where}: {with_flag(cause.first)}")
    if (more := len(findings.causes) - _SHOWN_CAUSES) > 0:
        say(f"… and {counted(more, 'other cause')} of bad rows.")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share done, and draws it if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    with click.progressbar(length=_BAR_STEPS, label=label, file=sys.stderr) as bar:
        yield lambda share: bar.update(round(share * _BAR_STEPS) - bar.pos)
