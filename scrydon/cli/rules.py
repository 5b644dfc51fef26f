"""The command `scrydon table rules`."""

from typing import Any

import click

from ingest.column_rules import RULE_LABELS
from ingest.problems import counted, shorten
from ingest.schema import Edit
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_table, print_json, table_argument, team_option


@click.command()
@table_argument
@click.argument("column", required=False)
@click.option(
    "--allowed", multiple=True, metavar="VALUE", help="Repeat it for each value, or give all at once, as S,M,L."
)
@click.option("--min", metavar="VALUE", help="Such as 0 or 2024-01-01.")
@click.option("--max", metavar="VALUE", help="Such as 1000 or today.")
@click.option("--pattern", help="A regular expression that the whole value must match.")
@click.option("--unique/--not-unique", default=None)
@click.option("--references", metavar="TABLE.COLUMN", help="Where each value must exist.")
@click.option("--condition", help="A test of the row, such as 'end >= start'.")
@click.option("--warn", multiple=True, type=click.Choice([*RULE_LABELS, "none"]), help="All the rules that only warn.")
@click.option("--propose", is_flag=True, help="List rules that could be added, with their effect on the rows.")
@json_option
@team_option
def rules(name: str, column: str | None, propose: bool, as_json: bool, team: str | None, **fields: Any) -> None:
    """List a table's rules, or set a column's after checking the stored rows. An empty value removes a rule."""
    given = {rule: value for rule, value in fields.items() if value not in (None, ())}
    if given and (propose or not column):
        raise click.UsageError("To set a rule, name its COLUMN and leave out --propose.")
    for rule, nothing in (("allowed", ""), ("warn", "none")):
        if rule in given:
            given[rule] = tuple(each for each in given[rule] if each != nothing)
    opened = open_table(team, name)
    from ingest.column_rules import listed_values
    from scrydon.tables.filters import column_named
    from scrydon.tables.rules import reports
    from scrydon.tables.schemas import edit_schema

    if len(given.get("allowed", ())) == 1:
        given["allowed"] = listed_values(*given["allowed"])
    names = [column_named(column, opened.schema.included).name] if column else []
    if propose:
        proposed = reports.proposed_rules(reader=None, table=opened, names=names)
        lines = [
            f"{each.column}: {each.says}. {each.reason} {_effect(each.broken, each.rows, each.examples)}"
            for each in proposed
        ]
        _print(proposed, lines or ["The stored values suggest no further rule."], as_json=as_json)
        return
    if given:
        edit_schema(actor=None, table=opened, edits={names[0]: Edit(**given)})
    listed = [each for each in reports.listed_rules(reader=None, table=opened) if not names or each.column in names]
    _print(listed, list(map(str, listed)) or ["There are no rules."], as_json=as_json)


def _effect(broken: int, rows: int, examples: tuple[str, ...]) -> str:
    if not broken:
        return "No row would break it."
    return (
        f"{broken:,} of {counted(rows, 'row')} would break it: {', '.join(repr(shorten(each)) for each in examples)}."
    )


def _print(document: object, lines: list[str], *, as_json: bool) -> None:
    if as_json:
        print_json(document)
        return
    for line in lines:
        terminal.show(line)
