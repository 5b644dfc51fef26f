"""The command `scrydon table sources`."""

import click

from ingest.problems import counted
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_table, print_json, table_argument, team_option


@click.command()
@table_argument
@click.option("--forget", metavar="ID", help="Forget this source's mapping, settings and steps. Its rows stay.")
@json_option
@team_option
def sources(name: str, forget: str | None, as_json: bool, team: str | None) -> None:
    """List the kinds of file that feed a table, or forget one."""
    table = open_table(team, name)
    from scrydon.tables.sources import forget_source, list_sources

    if forget is not None:
        version = forget_source(actor=None, table=table, source_id=forget).version.number
        terminal.say(f"The source is forgotten. To undo that: scrydon table restore {table} {version - 1}")
        table.refresh_from_db()
    found = list_sources(reader=None, table=table)
    if as_json:
        print_json([each.document() for each in found])
        return
    if not found:
        terminal.say("The table has no source. The next file that is loaded becomes one.")
    for source in found:
        terminal.show(source.id + f"  {source.last_file}, version {source.last_version}" * bool(source.last_file))
        lines = [f"{header} → {column}" for header, column in source.renamed]
        lines += [f"{counted(source.unrenamed, 'column')} named as in the table"] * bool(source.unrenamed)
        lines += [f"{counted(source.left_out, 'column')} left out"] * bool(source.left_out)
        lines += [f"{counted(source.declined, 'suggested mapping')} declined"] * bool(source.declined)
        lines += [f"{terminal.flag(setting)} {value!r}" for setting, value in source.settings.given().items()]
        for line in (*lines, *source.steps):
            terminal.show(f"    {line}")
