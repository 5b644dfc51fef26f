"""The command group `scrydon governance`, which says what data a team holds and keeps its levels consistent."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ingest.column_kinds import COLUMN_KINDS
from ingest.problems import Problem, refuse
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_team, print_json, team_option

if TYPE_CHECKING:
    from scrydon.tables.classifying.conflicts import EditedTables


@click.group()
def governance() -> None:
    """List a team's data by kind, and keep its levels consistent."""


@governance.command()
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write it as an Excel workbook.")
@json_option
@team_option
def record(output: Path | None, as_json: bool, team: str | None) -> None:
    """Print the record of processing: the data by kind, with its tables, readers and retention."""
    opened = open_team(team)
    from scrydon.reviews.processing import ProcessingRecord

    found = ProcessingRecord(reader=None, team=opened)
    if output:
        output.write_bytes(found.workbook())
    elif as_json:
        print_json(found.document())
    else:
        for entry in found.entries():
            holding = entry.holding
            names = ", ".join(each.name for each in (*holding.columns, *holding.dropped))
            terminal.show(f"{holding.label}: {holding.table} ({names}), {holding.level}. {entry.retention}")


@governance.command()
@click.option("--accept", is_flag=True, help="Set them all, and raise the levels that are too low for them.")
@json_option
@team_option
def kinds(accept: bool, as_json: bool, team: str | None) -> None:
    """Suggest kinds for the stored columns that have none."""
    opened = open_team(team)
    from scrydon.tables.classifying import stored_kinds, team_columns

    tables = team_columns.team_tables(None, opened).listed()
    found = [each for table in tables for each in stored_kinds.suggested_kinds(reader=None, table=table)]
    if accept:
        _print_edited(stored_kinds.accept(actor=None, suggested=found))
    elif as_json:
        print_json([each.document() for each in found])
    else:
        for each in found:
            terminal.show(f"{each}: {each.label}, {each.suggestion.level} ({each.suggestion.reason})")


@governance.command()
@click.option(
    "--apply", "conflict_id", metavar="ID", help="Raise the columns of this conflict to the highest of their levels."
)
@json_option
@team_option
def conflicts(conflict_id: str | None, as_json: bool, team: str | None) -> None:
    """List the columns that are less protected than their namesakes, or than a rule asks."""
    opened = open_team(team)
    from scrydon.tables.classifying.conflicts import apply_to_all, find, in_team

    if conflict_id:
        _print_edited(apply_to_all(actor=None, conflict=find(reader=None, team=opened, conflict_id=conflict_id)))
    elif as_json:
        print_json([each.document() for each in in_team(reader=None, team=opened)])
    else:
        for each in in_team(reader=None, team=opened):
            source = "by the team's rule" if each.is_rule else f"in {each.tables_at_level}"
            terminal.show(f"{each.id}  {each.subject}: {each.level} {source}, and lower in {each.tables_below}")


@governance.command()
@click.option("--kind", type=click.Choice(list(COLUMN_KINDS)), default=None, help="Add a rule for this kind.")
@click.option("--name", default="", help="Add a rule for columns of this name, in which * stands for any text.")
@click.option("--level", type=click.Choice(["confidential", "restricted"]), default="confidential", show_default=True)
@click.option("--remove", type=click.IntRange(1, 2**63 - 1), metavar="ID", help="Remove this rule.")
@json_option
@team_option
def rules(*, kind: str | None, name: str, level: str, remove: int | None, as_json: bool, team: str | None) -> None:
    """List the rules about levels that uploads follow, after adding or removing one."""
    opened = open_team(team)
    from scrydon.tables.classifying import level_rules

    if kind or name:
        level_rules.add(actor=None, team=opened, level=level, kind=kind or "", name=name)
    if remove:
        level_rules.remove(actor=None, team=opened, rule_id=remove)
    found = level_rules.listed(reader=None, team=opened)
    if as_json:
        print_json(list(map(level_rules.as_document, found)))
        return
    for rule in found:
        terminal.show(f"{rule.pk}  {rule}")


def _print_edited(edited: "EditedTables") -> None:
    click.echo(str(edited))
    refuse(Problem("table-not-changed", each) for each in edited.refused)
