"""The commands `scrydon table mend`, `correct` and `fixes`, which are about single cells."""

import click

from scrydon.cli import terminal
from scrydon.cli.catalog import (
    json_option,
    open_table,
    print_json,
    print_outcome,
    table_argument,
    team_option,
    where_option,
)

_LARGEST_ROW = 2**62


@click.command()
@table_argument
@click.argument("version", type=int)
@click.option(
    "--fix",
    "values",
    type=(click.IntRange(1, _LARGEST_ROW), str, str),
    multiple=True,
    required=True,
    metavar="ROW COLUMN VALUE",
    help="A new value for a cell, by its row in the file. An empty value is NULL. Repeatable.",
)
@click.option("--all-alike", is_flag=True, help="Also fix each faulty cell that has the same column and old value.")
@team_option
def mend(name: str, version: int, values: tuple[tuple[int, str, str], ...], all_alike: bool, team: str | None) -> None:
    """Load rows that a load set aside, with new values in their faulty cells."""
    table = open_table(team, name)
    from scrydon.tables.named_cells import mend_numbered

    print_outcome(mend_numbered(actor=None, table=table, version=version, values=values, all_alike=all_alike))


@click.command()
@table_argument
@click.argument("column")
@click.option("--to", "new", required=True, metavar="VALUE", help="As an export writes it. An empty value is NULL.")
@where_option
@team_option
def correct(name: str, column: str, new: str, where: tuple[str, ...], team: str | None) -> None:
    """Correct a cell of the one row that passes every test."""
    table = open_table(team, name)
    from scrydon.tables.filters import Filter
    from scrydon.tables.named_cells import correct_matching

    filters = [Filter.parse(test) for test in where]
    print_outcome(correct_matching(actor=None, table=table, filters=filters, column=column, new=new))


@click.command()
@table_argument
@click.argument("version", type=int)
@json_option
@team_option
def fixes(name: str, version: int, as_json: bool, team: str | None) -> None:
    """List the fixes that made a version."""
    change = open_table(team, name).version(version).change
    from scrydon.tables.reading import ChangeView

    listed = ChangeView(reader=None, change=change).fixes
    if as_json:
        print_json(listed)
        return
    for fix in listed:
        old, new = ("NULL" if value is None else repr(value) for value in (fix.old, fix.new))
        what = "left out" if fix.column is None else f"{fix.column} from {old} to {new}"
        terminal.show(f"{fix.source + ', ' if fix.source else ''}row {fix.row:,}: {what} (by {fix.by})")
    if not listed:
        terminal.say(f"Version {version} has no fixes.")
