"""The command `scrydon query`."""

import sys
from pathlib import Path

import click

from scrydon.cli import terminal
from scrydon.cli.catalog import (
    export_format,
    format_option,
    open_team,
    output_option,
    raw_option,
    team_option,
    view_as_option,
    write_out,
)


@click.command()
@click.argument("sql")
@format_option
@output_option
@raw_option
@view_as_option
@team_option
def query(*, sql: str, format: str | None, output: Path | None, raw: bool, view_as: str, team: str | None) -> None:
    """Run one read-only SQL query, and write its result. With - for SQL, read the query from standard input."""
    format = export_format(format, output)
    from scrydon.queries import processes
    from scrydon.queries.places import RefusalAtPlace

    processes.start_spare()  # It starts while Django does.
    sql = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape") if sql == "-" else sql
    opened = open_team(team)
    from scrydon.queries.running import run_query

    try:
        result = run_query(reader=None, team=opened, sql=sql, view_as=view_as, to=format, more_to_come=False)
    except RefusalAtPlace as refusal:
        terminal.say(f"Error: {refusal}\n{refusal.place.excerpt}")
        raise click.exceptions.Exit(1) from None
    for notice in result.notices:
        terminal.say(f"Note: {notice}")
    write_out(result.export(format, raw=raw), output)
