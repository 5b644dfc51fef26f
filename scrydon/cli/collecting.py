"""The command group `scrydon collect`, which asks people outside the team for files."""

import click

from ingest.plan import MODES
from ingest.problems import Problem, Refusal
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_table, print_json, table_argument, team_option


@click.group()
def collect() -> None:
    """Ask people outside the team for files, and say when files are due."""


@collect.command()
@table_argument
@click.option("--for", "whom", required=True, metavar="NAME", help="Whom the link is for.")
@click.option("--days", type=int, default=30, show_default=True, help="How long it lasts.")
@click.option("--mode", type=click.Choice(MODES), default="append", show_default=True, help="How a file is loaded.")
@click.option("--message", default="", help="A message for the sender.")
@team_option
def link(name: str, whom: str, days: int, mode: str, message: str, team: str | None) -> None:
    """Print a new link, with which someone who has no account can send files for review."""
    table = open_table(team, name)
    from scrydon.collecting import upload_links

    click.echo(upload_links.create(actor=None, table=table, name=whom, days=days, mode=mode, message=message)[1])


@collect.command()
@table_argument
@json_option
@team_option
def links(name: str, as_json: bool, team: str | None) -> None:
    """List a table's upload links."""
    table = open_table(team, name)
    from scrydon.collecting import upload_links

    found = [each.document() for each in upload_links.of_table(actor=None, table=table)]
    if as_json:
        print_json(found)
        return
    for each in found:
        terminal.show("{id:>4}  {state:<7}  {expires_at:%Y-%m-%d}  {mode:<7}  {name}".format_map(each))


@collect.command()
@table_argument
@click.argument("number", type=int)
@team_option
def revoke(name: str, number: int, team: str | None) -> None:
    """Revoke the table's link that has this number."""
    table = open_table(team, name)
    from scrydon.collecting import upload_links

    if not (found := table.upload_links.filter(pk=number).first()):
        raise Refusal(Problem("no-such-link", f"{table} has no link {number}.", "List its links to find the number."))
    upload_links.revoke(actor=None, link=found)
    terminal.show(f"The link for {found.name} no longer works.")


@collect.command()
@table_argument
@click.option("--every", type=click.Choice(["week", "month", "never"]), help="How often a file is due.")
@click.option("--day", type=int, help="The day of the week (Monday is 1) or of the month (31 means the last day).")
@click.option("--zone", help="The time zone in which that day ends. By default, UTC.")
@json_option
@team_option
def expect(name: str, every: str | None, day: int | None, zone: str | None, as_json: bool, team: str | None) -> None:
    """Say when a table's next file is due. With --every, first set when its files are due."""
    is_periodic = every in ("week", "month")
    if is_periodic != (day is not None) or (zone and not is_periodic):
        raise click.UsageError("--every week and --every month need --day, and only they take --day and --zone.")
    table = open_table(team, name)
    from scrydon.collecting import expectations
    from scrydon.collecting.schedule import Period, Schedule

    if every:
        schedule = None if day is None else Schedule(Period(every), day, zone or "UTC")
        expectations.expect(actor=None, table=table, schedule=schedule)
    expected = expectations.expected_by(table)
    if as_json:
        print_json(expected and expected.document())
    elif expected:
        news = "One is late: it was" if expected.is_late else "The next is"
        terminal.show(f"{table} expects a file {expected.expectation.schedule}. {news} due on {expected.due_on}.")
    else:
        terminal.show(f"{table} expects no file.")
