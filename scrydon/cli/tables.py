"""The commands `scrydon tables`, `export` and `schema`, and the group `scrydon table`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from ingest.column_kinds import COLUMN_KINDS, NO_KIND
from ingest.problems import Problem, Refusal, counted
from ingest.schema import LEVELS, Edit
from ingest.types import ColumnType
from scrydon.cli import terminal
from scrydon.cli.catalog import (
    export_format,
    format_option,
    json_option,
    open_table,
    open_team,
    output_option,
    print_json,
    print_outcome,
    raw_option,
    schema_file,
    table_argument,
    team_option,
    view_as_option,
    where_option,
    write_out,
)
from scrydon.cli.fixes import correct, fixes, mend
from scrydon.cli.retention import retention
from scrydon.cli.rules import rules
from scrydon.cli.sources import sources

yes_option = click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
version_option = click.option("--version", type=int, help="An earlier version, by its number.")


@click.command()
@click.option("--archived", is_flag=True, help="List the archived tables instead.")
@click.option("--search", default="", metavar="WORDS", help="Part of the name of a table or a column.")
@json_option
@team_option
def tables(archived: bool, search: str, as_json: bool, team: str | None) -> None:
    """List the tables."""
    found = open_team(team).tables.filter(archived=archived).search(None, search)
    listed = [
        {"name": it.name, "rows": it.rows, "level": it.level, "pending": it.pending, "location": str(it.location)}
        for it in found
    ]
    if as_json:
        print_json(listed)
        return
    if not listed:
        terminal.say(
            "No table matches." if search or archived else "No tables. Make one with: scrydon load FILE --table NAME"
        )
    width = max((len(it.name) for it in found), default=0)
    for it in found:
        terminal.show(f"{it.name:<{width}}  {'pending' if it.pending else f'{it.rows:,}':>13}  {it.location}")


@click.command()
@table_argument
@format_option
@output_option
@raw_option
@where_option
@version_option
@view_as_option
@team_option
def export(
    *,
    name: str,
    format: str | None,
    output: Path | None,
    raw: bool,
    where: tuple[str, ...],
    version: int | None,
    view_as: str,
    team: str | None,
) -> None:
    """Write a table's rows."""
    format = export_format(format, output)
    opened = open_table(team, name)
    from scrydon.tables.filters import Filter
    from scrydon.tables.reading import Query, TableView, notices

    view = TableView(reader=None, table=opened, version=version, view_as=view_as)
    write_out(view.export(format, Query(tuple(map(Filter.parse, where))), raw=raw), output)
    for notice in notices.of_view(view):
        terminal.say(f"Note: {notice}")


@click.command()
@table_argument
@click.option(
    "--as",
    "target",
    default="yaml",
    show_default=True,
    help="yaml, frictionless, odcs, postgres, duckdb, snowflake, bigquery, databricks or starrocks.",
)
@version_option
@team_option
def schema(name: str, target: str, version: int | None, team: str | None) -> None:
    """Print a table's schema, for Scrydon or for another system."""
    from ingest import contracts

    if target not in contracts.TARGETS:
        raise click.BadParameter(f"Choose one of {', '.join(contracts.TARGETS)}.", param_hint="--as")
    opened = open_table(team, name)
    from scrydon.tables.reading import TableView

    write_out([TableView(reader=None, table=opened, version=version).contract(target).encode()], None)


@click.group()
def table() -> None:
    """Declare, change and look after a table."""


@table.command()
@table_argument
@click.option("--schema", type=schema_file, required=True, help="The columns, as JSON or YAML.")
@click.option("--level", type=click.Choice(LEVELS), default="internal", show_default=True)
@click.option("--description", default="")
@team_option
def create(name: str, schema: BinaryIO, level: str, description: str, team: str | None) -> None:
    """Make an empty table from a schema."""
    from ingest import documents

    document = documents.parse(schema.read())
    declared, opened = document.schema(), open_team(team)
    from scrydon.tables.schemas import declare_table

    print_outcome(
        declare_table(
            actor=None,
            team=opened,
            name=name,
            schema=declared,
            description=description,
            level=level,
            steps=document.steps or (),
        )
    )


for command in (retention, rules, sources, mend, correct, fixes):
    table.add_command(command)


@table.command()
@table_argument
@click.argument("column")
@click.option("--display-name")
@click.option("--description")
@click.option("--type", help="Such as DECIMAL(12,2).")
@click.option("--decimal-mark", type=click.Choice([".", ","]), help="With --type, how stored text writes fractions.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="With --type, how stored text writes dates."
)
@click.option("--month-language", metavar="CODE", help="With --type, the language of its month names, such as pl.")
@click.option("--negative-mark", type=click.Choice(["DR", "CR"]), help="With --type, which amounts are negative.")
@click.option("--century", type=click.Choice(["past", "future"]), help="With --type, where its two-digit years lie.")
@click.option("--nullable/--not-null", default=None)
@click.option("--key/--not-key", "primary_key", default=None)
@click.option("--classification", type=click.Choice(LEVELS))
@click.option("--kind", type=click.Choice([NO_KIND, *COLUMN_KINDS]), help="The kind of personal or secret data.")
@click.option("--drift", type=click.Choice(["widen", "reject"]))
@click.option("--drop", is_flag=True)
@team_option
def column(name: str, column: str, type: str | None, drop: bool, team: str | None, **fields: Any) -> None:
    """Edit a column, after checking the stored rows."""
    if not type and any(fields[answer] for answer in ("decimal_mark", "date_order", "century")):
        raise click.UsageError("--decimal-mark, --date-order and --century go with --type.")
    if not type and (fields["month_language"] or fields["negative_mark"]):
        raise click.UsageError("--month-language and --negative-mark go with --type.")
    edit = Edit(type=ColumnType.parse(type) if type else None, include=False if drop else None, **fields)
    opened = open_table(team, name)
    from scrydon.tables.schemas import edit_schema

    print_outcome(edit_schema(actor=None, table=opened, edits={column: edit}))


@table.command()
@table_argument
@json_option
@team_option
def history(name: str, as_json: bool, team: str | None) -> None:
    """List a table's versions, newest first."""
    opened = open_table(team, name)
    from scrydon.tables import reading

    entries = reading.history(reader=None, table=opened)
    if as_json:
        print_json([entry.document() for entry in entries])
        return
    for entry in entries:
        for purge in entry.purges:
            terminal.show(f"{'':>4}  {purge.at:%Y-%m-%d %H:%M}  {'':>13}  {purge.author}: Purge the history")
        terminal.show(
            "{version:>4}  {at:%Y-%m-%d %H:%M}  {rows:>13,}  {author}: {summary}".format_map(entry.document())
            + (f" where {' and '.join(map(str, entry.filters))}" if entry.filters else "")
        )


@table.command("bad-rows")
@table_argument
@click.argument("version", type=int)
@output_option
@team_option
def bad_rows(name: str, version: int, output: Path | None, team: str | None) -> None:
    """Write the rows that a load set aside, as CSV to mend and load again."""
    change = open_table(team, name).version(version).change
    from scrydon.tables.reading import ChangeView

    write_out(ChangeView(reader=None, change=change).bad_rows(), output)


@table.command()
@table_argument
@click.argument("version", type=int)
@team_option
def restore(name: str, version: int, team: str | None) -> None:
    """Bring back an earlier version's rows and schema, as a new version."""
    opened = open_table(team, name)
    from scrydon.tables import undoing

    print_outcome(undoing.restore(actor=None, table=opened, version=version))


@table.command("delete-rows")
@table_argument
@where_option
@yes_option
@team_option
def delete_rows(name: str, where: tuple[str, ...], yes: bool, team: str | None) -> None:
    """Delete the rows that pass every test."""
    opened = open_table(team, name)
    from scrydon.tables import undoing
    from scrydon.tables.filters import Filter
    from scrydon.tables.reading import TableView

    filters = [Filter.parse(test) for test in where]
    count = TableView(reader=None, table=opened).count(filters)
    if count and not yes:
        click.confirm(f"Delete {count:,} of {counted(opened.rows, 'row')}?", abort=True, err=True)
    print_outcome(undoing.delete_rows(actor=None, table=opened, filters=filters, count=count))


@table.command("row-filter")
@table_argument
@click.argument("audience", required=False)
@where_option
@click.option("--remove", is_flag=True, help="Remove the filter of this role or person.")
@json_option
@team_option
def row_filter(
    *, name: str, audience: str | None, where: tuple[str, ...], remove: bool, as_json: bool, team: str | None
) -> None:
    """Give a role, or person:NAME, only the rows that pass. With no audience, list the table's row filters."""
    if bool(where) + remove != bool(audience):
        raise click.UsageError("Name a role or person:NAME, and give either --where or --remove.")
    opened = open_table(team, name)
    from scrydon.tables import filtering, reading
    from scrydon.tables.filters import Filter

    if audience:
        filtering.set_row_filter(actor=None, table=opened, audience=audience, tests=[*map(Filter.parse, where)])
    filters = reading.shown_row_filters(reader=None, table=opened)
    if as_json:
        print_json([each.document() for each in filters])
        return
    lines = (f"{each.audience}: {each}{' (no row passes until it is set again)' * each.is_broken}" for each in filters)
    terminal.show("\n".join(lines) or f"{opened} has no row filters.")


@table.command()
@table_argument
@click.argument("new_name")
@team_option
def rename(name: str, new_name: str, team: str | None) -> None:
    """Give a table another name. Its location stays."""
    opened = open_table(team, name)
    from scrydon.tables import lifecycle

    lifecycle.rename(actor=None, table=opened, name=new_name)


@table.command("hand-over")
@table_argument
@click.argument("username")
@team_option
def hand_over(name: str, username: str, team: str | None) -> None:
    """Make another person responsible for a table."""
    opened = open_table(team, name)
    from scrydon.tables import lifecycle

    if (person := opened.team.members().filter(username=username.lower()).first()) is None:
        raise Refusal(Problem("no-such-member", f"The team has no member named {username!r}."))
    lifecycle.hand_over(actor=None, table=opened, to=person)


@table.command()
@table_argument
@click.option("--new-columns", type=click.Choice(["add", "drop", "reject", "team"]))
@click.option("--types", type=click.Choice(["widen", "reject", "team"]))
@click.option("--unusual", type=click.Choice(["say", "stop"]), help="What to do if a file is unlike the earlier loads.")
@click.option("--forget-settings", is_flag=True, help="Detect every reading setting afresh.")
@team_option
def policy(
    name: str, new_columns: str | None, types: str | None, unusual: str | None, forget_settings: bool, team: str | None
) -> None:
    """Set how later files are taken in."""
    opened = open_table(team, name)
    from scrydon.tables import lifecycle

    new_columns, types = (new_columns or opened.new_columns).removeprefix("team"), types or opened.type_drift
    lifecycle.set_drift_policy(actor=None, table=opened, new_columns=new_columns, type_drift=types.removeprefix("team"))
    if unusual:
        lifecycle.set_stops_unusual(actor=None, table=opened, stops=unusual == "stop")
    if forget_settings:
        lifecycle.forget_options(actor=None, table=opened)


@table.command()
@table_argument
@click.argument("purpose", required=False)
@click.option("--legal-basis", metavar="BASIS", help="Such as consent, contract or legitimate-interests.")
@team_option
def purpose(name: str, purpose: str | None, legal_basis: str | None, team: str | None) -> None:
    """Say why a table's data is kept, and on which legal basis. With neither, show them."""
    opened = open_table(team, name)
    from scrydon.tables import lifecycle

    lifecycle.set_purpose(actor=None, table=opened, purpose=purpose, legal_basis=legal_basis)
    click.echo(f"Purpose: {opened.purpose or 'not stated'}\nLegal basis: {opened.legal_basis or 'not stated'}")


@table.command()
@table_argument
@click.option("--undo", is_flag=True, help="Bring an archived table back.")
@team_option
def archive(name: str, undo: bool, team: str | None) -> None:
    """Hide a table and make it read-only."""
    opened = open_table(team, name)
    from scrydon.tables import lifecycle

    (lifecycle.unarchive if undo else lifecycle.archive)(actor=None, table=opened)


@table.command()
@table_argument
@click.option("--history", "history_only", is_flag=True, help="Keep today's rows, and erase all that came before.")
@click.option("--drafts", "erase_drafts", is_flag=True, help="With --history, erase unfinished uploads too.")
@yes_option
@team_option
def purge(name: str, history_only: bool, erase_drafts: bool, yes: bool, team: str | None) -> None:
    """Erase a table, or its history, for good."""
    opened = open_table(team, name)
    from scrydon.tables import purging

    if drafts := purging.describe_drafts(opened):
        fate = "kept, unless --drafts is given" if history_only and not erase_drafts else "erased too"
        click.echo(f"{opened} has {drafts}. Drafts are {fate}.", err=True)
    if not history_only and (warning := purging.describe_foreign_rows(opened)):
        click.echo(warning, err=True)
    if not yes:
        what = "the earlier versions and bad rows of" if history_only else "all of"
        click.confirm(f"This erases {what} {opened}, and cannot be undone. Go on?", abort=True, err=True)
    if history_only:
        purging.purge_history(actor=None, table=opened, erase_drafts=erase_drafts)
    else:
        purging.purge_table(actor=None, table=opened)
