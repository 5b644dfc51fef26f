"""The command `scrydon table retention`."""

from typing import TYPE_CHECKING

import click

from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_table, print_json, table_argument, team_option

if TYPE_CHECKING:
    from scrydon.retention.policy import Policy
    from scrydon.retention.state import RetentionState


@click.command()
@table_argument
@click.option("--rows-for", metavar="PERIOD", help="How long to keep rows, such as '7 years'. 'ever' sets no limit.")
@click.option("--date-column", metavar="COLUMN", help="The date column from which that time is counted.")
@click.option("--version-days", type=int, metavar="DAYS", help="How many days to keep earlier versions.")
@click.option("--keep-versions", is_flag=True, help="Keep earlier versions with no limit.")
@click.option("--enforce", is_flag=True, help="Erase what has expired now, without waiting for the worker.")
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@json_option
@team_option
def retention(
    name: str,
    rows_for: str | None,
    date_column: str | None,
    version_days: int | None,
    keep_versions: bool,
    enforce: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    team: str | None,
) -> None:
    """Show or set how long a table keeps its rows and earlier versions. A setting that is not given stays."""
    if keep_versions and version_days is not None:
        raise click.UsageError("Give --version-days or --keep-versions, not both.")
    table = open_table(team, name)
    from scrydon.retention import enforcing, setting
    from scrydon.retention.policy import Policy
    from scrydon.retention.state import RetentionState

    now = Policy.of(table)
    policy = _with_options(now, rows_for, date_column, version_days, keep_versions=keep_versions)
    state = RetentionState.of(None, table, None if policy == now else policy)
    assert state.forecast is not None  # The operator sees everything.
    if not as_json:
        _print(state)
    if not dry_run and (enforce or policy != now):
        if policy != now:
            if state.forecast.removes_anything and not yes:
                for line in state.forecast.lines if as_json else ():
                    terminal.say(line)
                click.confirm("This cannot be undone. Go on?", abort=True, err=True)
            setting.set_retention(actor=None, table=table, policy=policy, fingerprint=state.forecast.fingerprint)
        has_erased = enforcing.enforce(table).removes_anything
        terminal.say("What had expired is erased." if has_erased else "Nothing had to be erased.")
    if as_json:
        print_json(state)


def _with_options(
    now: "Policy", rows_for: str | None, date_column: str | None, version_days: int | None, *, keep_versions: bool
) -> "Policy":
    """Return the policy that the options ask for. A setting that is not given stays as it is now."""
    from scrydon.retention.policy import Policy

    return Policy.parse(
        None if rows_for == "ever" else rows_for or str(now.period or ""),
        date_column or (None if rows_for == "ever" else now.date_column),
        now.version_days if version_days is None and not keep_versions else version_days,
    )


def _print(state: "RetentionState") -> None:
    has_limit = state.rows_for or state.version_days
    for line in (state.description, *(state.forecast.lines if state.forecast and has_limit else ())):
        terminal.show(line)
    for problem in state.problems:
        terminal.say(f"The last run ended with this: {problem}")
