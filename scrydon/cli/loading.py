"""The command `scrydon load`, which loads files into a table."""

from typing import TYPE_CHECKING, BinaryIO

import click

from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal, counted, refuse
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, open_team, print_json, schema_file, team_option
from scrydon.cli.reading import reading_options

if TYPE_CHECKING:
    from ingest.findings import Findings
    from ingest.mapping.suggesting import SuggestedColumn
    from ingest.unusual import UnusualFigure
    from scrydon.tables.differences import Difference
    from scrydon.tables.loading import Proposal
    from scrydon.tables.models import Change


def _pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not given:
        return {}
    from ingest.names import parse_pairs

    try:
        return dict(parse_pairs(given, "mapping"))
    except Refusal as refusal:
        raise click.BadParameter(str(refusal)) from None


@click.command()
@click.option(
    "--table", "name", required=True, metavar="NAME", help="The table to load into. It is created if it does not exist."
)
@click.option("--mode", type=click.Choice(["append", "replace", "upsert"]), default="append", show_default=True)
@click.option("--primary-key", default="", metavar="A,B", help="The columns that identify a row.")
@click.option("--schema", type=schema_file, help="Declared columns, as JSON or YAML.")
@click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="HEADER=COLUMN",
    callback=_pairs,
    help="Load a column of the file into a table column with another name.",
)
@click.option("--decline", "declined", multiple=True, metavar="HEADER=COLUMN", help="Say no to a suggested mapping.")
@click.option("--leave-out", multiple=True, metavar="COLUMN", help="A column of the file that is not to be loaded.")
@click.option(
    "--where", multiple=True, metavar="TEST", help="With --mode replace: replace only the rows that pass this test."
)
@click.option(
    "--replaces",
    type=int,
    metavar="VERSION",
    help="With --mode replace: replace only the rows that this version loaded.",
)
@click.option("--skip-existing", is_flag=True, help="Leave out the rows that the table already has.")
@click.option("--skip-erased", is_flag=True, help="Leave out the rows of people who have been erased.")
@click.option("--again", is_flag=True, help="Append a file, or rows, that the table already holds.")
@click.option(
    "--accept",
    multiple=True,
    metavar="CODE",
    help="Accept the warning with this code, such as similar-keys, and load the file anyway.",
)
@click.option("--dry-run", is_flag=True, help="Print the plan and write nothing.")
@json_option
@team_option
@reading_options
def load(
    *,
    files: list[InputFile],
    options: Options,
    bad_rows: str,
    name: str,
    mode: str,
    primary_key: str,
    schema: BinaryIO | None,
    mapping: dict[str, str],
    declined: tuple[str, ...],
    leave_out: tuple[str, ...],
    where: tuple[str, ...],
    replaces: int | None,
    skip_existing: bool,
    skip_erased: bool,
    again: bool,
    accept: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
    team: str | None,
) -> None:
    """Check every row of a file, and load it into a table."""
    from ingest.hashing import hashing

    # Starting up keeps only one core busy, so another can hash the file meanwhile.
    sha256 = click.get_current_context().with_resource(hashing(files))
    document = None
    if schema:
        from ingest import documents

        document = documents.parse(schema.read())
    opened = open_team(team)
    from ingest.recipe.resolve import NamedColumns
    from scrydon.tables.loading import Load, load_files

    key = [column.strip() for column in primary_key.split(",") if column.strip()]
    with terminal.progress_bar("Checking every row") as progress:
        result = load_files(
            actor=None,
            team=opened,
            files=files,
            load=Load(
                name=name,
                mode=mode,
                bad_rows=bad_rows,
                where=where,
                replaces=replaces,
                skip_existing=skip_existing,
                skip_erased=skip_erased,
                again=again,
                accept=accept,
                declined=declined,
                options=options,
            ),
            document=document,
            named=NamedColumns(primary_key=key, leave_out=leave_out, mapping=mapping),
            dry_run=dry_run,
            sha256=sha256,
            progress=progress,
        )
    if result.findings:
        terminal.report(result.findings)
    if result.mapping:
        from scrydon.cli.plan_text import mapping_lines

        for line in mapping_lines(result.mapping):
            (terminal.show if dry_run and not as_json else terminal.say)(line)
        if result.problems and dry_run and as_json:
            print_json({"rows_loaded": 0, "columns": {"renames": result.mapping}, "problems": result.problems})
    refuse(result.problems)
    if result.proposal and result.findings:
        _print_plan(result.proposal, result.findings, result.mapping, as_json)
    else:
        _print_receipt(result.require_change(), result.unusual, as_json)


def _print_receipt(change: "Change", unusual: "tuple[UnusualFigure, ...]", as_json: bool) -> None:
    from scrydon.governance import ColumnVisibility

    receipt, version = change.receipt, change.version
    if version.number > 1:
        for difference in _news(change):
            terminal.say(str(difference))
    for risk in change.risks if version.number == 1 else ():
        terminal.say(risk.reason)
    for figure in unusual:
        terminal.say(f"Unusual: {figure}")
    if as_json:
        figures = receipt.document(ColumnVisibility.of(None, change.team)) | {"unusual": unusual}
        print_json({"table": change.table_name, "version": version.number, "rows": version.rows, **figures})
        return
    aside = f", and set {counted(receipt.bad_rows, 'bad row')} aside" if receipt.bad_rows else ""
    click.echo(f"Loaded {counted(receipt.rows_loaded, 'row')} into {change.table_name}{aside}.", nl=False)
    click.echo(f" Version {version.number} has {counted(version.rows, 'row')}.")
    left_out = {"that the table already had": receipt.existing, "of erased people": receipt.erased}
    for which in filter(left_out.get, left_out):
        terminal.say(f"Left out {counted(left_out[which], 'row')} {which}.")
    if receipt.inserted is not None:
        terminal.say(f"{receipt.inserted:,} inserted, {receipt.changed:,} changed.")
    if receipt.is_partial:
        terminal.say(f"They replace {counted(receipt.removed or 0, 'row')}.")
    if receipt.bad_rows:
        terminal.say(f"To mend them: scrydon table bad-rows {change.table_name} {version.number}")


def _news(change: "Change") -> "list[Difference]":
    """Return how a load changed the schema, less the formats that only go back and forth as senders take turns."""
    from ingest.recipe.memory import written_as_before

    if not any(each.field == "format" for each in change.differences):
        return list(change.differences)
    version = change.version
    before, after = version.table.versions.get(number=version.number - 1).recipes, version.recipes
    keys = written_as_before(before.recipes, after.recipes) if before and after else set()
    steady = {column.name for column in version.schema_version.schema.columns if column.key in keys}
    return [each for each in change.differences if each.field != "format" or each.column not in steady]


def _print_plan(
    proposal: "Proposal", findings: "Findings", mapping: "tuple[SuggestedColumn, ...]", as_json: bool
) -> None:
    from scrydon.cli.plan_text import proposal_lines

    if as_json:
        counts = {"rows_loaded": 0, "rows_to_load": findings.rows, "bad_rows": findings.bad_rows}
        counts |= {"existing": findings.existing, "erased": findings.erased}
        drift = proposal.drift and {name: each for name, each in vars(proposal.drift).items() if name != "schema"}
        print_json(
            {
                **counts,
                "columns": drift and drift | {"renames": mapping},
                "plan": proposal.plan,
                "problems": proposal.problems,
            }
        )
    else:
        for line in proposal_lines(proposal):
            terminal.show(line)
        click.echo(f"The file has {counted(findings.rows, 'good row')}. Nothing was written.")
    refuse(proposal.problems)
