"""What the commands on tables share. Django starts only once one of them runs."""

import codecs
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from ingest.problems import Problem, Refusal, counted
from scrydon.cli import terminal

if TYPE_CHECKING:
    from scrydon.accounts.models import Team
    from scrydon.tables.models import Change, Table

team_option = click.option("--team", help="The team, where there are several.")
table_argument = click.argument("name", metavar="TABLE")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
where_option = click.option(
    "--where", multiple=True, metavar="TEST", help="Such as city=Oslo, 'total>=10', name~ann or 'email is null'."
)
output_option = click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="The file to write. By default, standard output."
)
schema_file = click.File("rb")

FORMATS = ("jsonl", "csv", "xlsx", "parquet")
format_option = click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The format to write. By default, the output's extension, or else jsonl.",
)
raw_option = click.option(
    "--raw", is_flag=True, help="CSV for programs: no apostrophe before text that looks like a formula."
)
view_as_option = click.option(
    "--view-as", metavar="ROLE", default="", help="Apply the masks and row filters of a role, or of person:NAME."
)


def export_format(format: str | None, output: Path | None) -> str:
    """Return the format that was given, or else that of the output's extension, or else JSON Lines."""
    extension = output.suffix.lower().lstrip(".") if output else ""
    format = format or (extension if extension in FORMATS else "jsonl")
    if format in ("xlsx", "parquet") and not output and sys.stdout.isatty():
        raise click.UsageError(f"A terminal cannot show {format}. Name a file with --output.")
    return format


def open_team(name: str | None) -> "Team":
    """Start Django, and return the named team, or the only one."""
    from scrydon import bootstrap

    bootstrap.start()
    from scrydon.accounts.teams import operator_team

    return operator_team(name)


def open_table(team: str | None, name: str) -> "Table":
    """Start Django, and return the team's table with this name."""
    opened = open_team(team)
    from scrydon.tables import names

    return names.get(opened, name)


def print_outcome(change: "Change") -> None:
    """Print what an applied change did to the table's columns, and the version that it made."""
    for difference in change.differences:
        terminal.show(str(difference))
    rows = counted(change.version.rows, "row")
    click.echo(f"{change.table_name} is at version {change.version.number}, with {rows}.")


def print_json(document: object) -> None:
    """Print the document as indented JSON."""
    import msgspec

    write_out([msgspec.json.format(msgspec.json.encode(document)), b"\n"], None)


def write_out(chunks: Iterable[bytes], output: Path | None) -> None:
    """Write the chunks to a file, or with None to standard output.

    A file that exists is replaced only by a complete one, which keeps its permissions.
    """
    if output is None:
        sys.stdout.buffer.writelines(_inert(chunks) if sys.stdout.isatty() else chunks)
        sys.stdout.buffer.flush()
        return
    try:
        if output.exists() and not output.is_file():
            _write(chunks, output)
            return
        with TemporaryDirectory(dir=output.resolve().parent) as folder:
            written = _write(chunks, Path(folder, "output"))
            if output.exists():
                shutil.copymode(output, written)
            written.replace(output.resolve())
    except OSError as error:
        raise Refusal(Problem("cannot-write", f"{output} cannot be written: {error.strerror}.")) from error


def _inert(chunks: Iterable[bytes]) -> Iterable[bytes]:
    texts = codecs.iterdecode(chunks, "utf-8", "replace")
    return (terminal.inert(text.replace("\r\n", "\n")).encode() for text in texts)


def _write(chunks: Iterable[bytes], path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(chunks)
    return path
