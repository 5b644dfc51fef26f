"""The command group `scrydon person`, which finds and erases one person."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ingest.problems import Problem, Refusal, counted
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_team, print_json, team_option, write_out

if TYPE_CHECKING:
    from scrydon.accounts.models import Team
    from scrydon.erasure.finding import Found
    from scrydon.erasure.models import Erasure
    from scrydon.erasure.search import Search


@click.group()
def person() -> None:
    """Find one person in all that a team keeps, and erase them."""


def _search_options(command: Callable[..., None]) -> Callable[..., Any]:
    options = (
        click.argument("values", metavar="VALUE...", nargs=-1, required=True),
        click.option(
            "--column",
            "columns",
            multiple=True,
            help="A column that identifies the person, such as email or orders.email.",
        ),
        click.option("--keep-mentions", is_flag=True, help="Leave the value where other people's rows mention it."),
        json_option,
        team_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


@person.command()
@_search_options
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Export their rows: .xlsx or .json.")
def find(
    values: tuple[str, ...],
    columns: tuple[str, ...],
    keep_mentions: bool,
    as_json: bool,
    team: str | None,
    output: Path | None,
) -> None:
    """Say where a person's data is. With - as the value, values are read from standard input, a line each."""
    opened = open_team(team)
    from scrydon.erasure import exporting, finding

    search = _search(values, columns, keep_mentions)
    if output:
        format = output.suffix.lower().lstrip(".")
        write_out([exporting.export(actor=None, team=opened, search=search, format=format)], output)
        terminal.say(f"Wrote {output}.")
    elif as_json:
        print_json(finding.find(actor=None, team=opened, search=search).document())
    else:
        _print_found(finding.find(actor=None, team=opened, search=search), terminal.show)


@person.command()
@_search_options
@click.option("--reference", default="", help="For the certificate, such as the number of the request.")
@click.option("--many", is_flag=True, help="Go on although the value does not look like one person's.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def erase(
    *,
    values: tuple[str, ...],
    columns: tuple[str, ...],
    keep_mentions: bool,
    as_json: bool,
    team: str | None,
    reference: str,
    many: bool,
    yes: bool,
) -> None:
    """Erase a person for good, and print the certificate. Everyone else's history stays."""
    opened = open_team(team)
    from scrydon.erasure import erasing, finding, job

    search, shown = _search(values, columns, keep_mentions), ""
    if not yes:
        found = finding.find(actor=None, team=opened, search=search)
        _print_found(found, terminal.say)
        if found.places and (many or not found.doubts):
            click.confirm("Erase all of this for good?", abort=True, err=True)
        shown = found.fingerprint
    erasure = erasing.erase(actor=None, team=opened, search=search, shown=shown, many=many, reference=reference)
    job.run(erasure_id=str(erasure.pk))  # A worker, if one runs, takes over should this process be killed.
    erasure.refresh_from_db()
    _print_certificate(erasure, as_json)


@person.command()
@click.argument("number", metavar="[ID]", default="")
@json_option
@team_option
def erasures(number: str, as_json: bool, team: str | None) -> None:
    """List the team's erasures, or print the certificate of one."""
    opened = open_team(team)
    if number:
        _print_certificate(_erasure(opened, number), as_json)
    elif as_json:
        print_json([each.document() for each in opened.erasures.all()])
    else:
        for each in opened.erasures.all():
            terminal.show(f"{each.pk.hex[:8]}  {each.started_at:%Y-%m-%d %H:%M}  {each.state:<20}  {each.reference}")


@person.command()
@click.argument("number", metavar="ID")
@team_option
def unblock(number: str, team: str | None) -> None:
    """Lift an erasure's block, so that files can bring the person in again."""
    opened = open_team(team)
    from scrydon.erasure import erasing

    erasing.lift_block(actor=None, erasure=_erasure(opened, number))
    terminal.show("The block is lifted. Files with this person can be loaded again.")


def _search(values: tuple[str, ...], columns: tuple[str, ...], keep_mentions: bool) -> "Search":
    from scrydon.erasure.search import Search

    return Search.of(
        sys.stdin.read().splitlines() if values == ("-",) else values, columns, keeps_mentions=keep_mentions
    )


def _erasure(team: "Team", number: str) -> "Erasure":
    found = [each for each in team.erasures.all() if str(each.pk).startswith(number.lower())]
    if len(found) != 1:
        raise Refusal(Problem("no-such-erasure", "That is not the id of one erasure.", "See scrydon person erasures."))
    return found[0]


def _print_found(found: "Found", write: Callable[[str], None]) -> None:
    write(f"Found in {counted(len(found.places), 'place')}. If erased:" if found.places else "Nothing was found.")
    for place in found.places:
        write(f"  {place}")
    for sentence in found.not_reached:
        write(f"Beyond reach: {sentence}")
    for doubt in found.doubts:
        terminal.say(f"Warning: {terminal.with_flag(doubt)}")


def _print_certificate(erasure: "Erasure", as_json: bool) -> None:
    if as_json:
        print_json(erasure.document())
        return
    terminal.show(f"Certificate: {erasure} in {erasure.team}" + f" ({erasure.reference})" * bool(erasure.reference))
    terminal.show(f"Ordered by {erasure.actor or 'the operator'} on {erasure.started_at:%Y-%m-%d %H:%M:%S %Z}.")
    ended = erasure.finished_at
    is_done = ended and not erasure.problem
    terminal.show(f"Finished on {ended:%Y-%m-%d %H:%M:%S %Z}." if is_done else f"Not finished. {erasure.problem}")
    for heading, lines in (("Where:", erasure.places), ("Beyond reach:", erasure.beyond_reach)):
        terminal.show(heading)
        for line in lines:
            terminal.show(f"  {line}")
    terminal.show("The block has been lifted." if erasure.lifted_at else "A later file with this person is stopped.")
