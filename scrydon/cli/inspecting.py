"""The commands `scrydon infer` and `scrydon read`, which store nothing."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from ingest.input_file import InputFile
from ingest.options import Options, to_typed
from ingest.problems import counted, refuse, shorten
from scrydon.cli import terminal
from scrydon.cli.catalog import json_option, print_json, schema_file, write_out
from scrydon.cli.reading import reading_options

if TYPE_CHECKING:
    from ingest.findings import Findings
    from ingest.pipeline import RunResult
    from ingest.step_suggestions import Excerpt, StepSuggestion

WIDEST_NAME = 40
"""Names are padded to line up, but a longer one does not widen every line."""

schema_option = click.option("--schema", type=schema_file, help="Declared columns, as JSON or YAML.")


@click.command()
@json_option
@schema_option
@reading_options
def infer(*, files: list[InputFile], options: Options, bad_rows: str, schema: BinaryIO | None, as_json: bool) -> None:
    """Check every row of a file, and print the schema that it would get."""
    from ingest import documents

    with _checked(files, options, schema, keep_rows=False) as (result, _):
        findings, suggestions = result.findings, result.suggestions
    for question in findings.questions:
        terminal.say(f"Question: {terminal.with_flag(question.problem)}")
    if as_json:
        document = documents.describe(findings, options, suggestions, result.recipe.steps)
        print_json(document | {"suggestions": [each.as_document() for each in result.step_suggestions]})
    else:
        reasons = {key: f"Suggested as {each.level}: {each.reason}." for key, each in suggestions.items()}
        terminal.show("\n".join([*_summary(findings, reasons), *_suggested_steps(result.step_suggestions)]))


@click.command()
@schema_option
@reading_options
def read(*, files: list[InputFile], options: Options, bad_rows: str, schema: BinaryIO | None) -> None:
    """Check every row of a file, and print its typed rows as JSON Lines."""
    from ingest import exports, parts

    with _checked(files, options, schema, keep_rows=True) as (result, folder):
        refuse(result.findings.objections(skip_bad_rows=bad_rows == "skip"))
        batches = parts.read_batches(folder, result.findings)
        write_out(exports.stream(batches, result.findings.schema.included, "jsonl"), None)


@contextmanager
def _checked(
    files: list[InputFile], options: Options, schema: BinaryIO | None, keep_rows: bool
) -> Iterator[tuple["RunResult", Path]]:
    from ingest import documents
    from ingest.pipeline import run_without_table
    from ingest.recipe import Choices

    document = documents.parse(schema.read()) if schema else None
    with ExitStack() as stack:
        with terminal.progress_bar("Checking every row") as progress:
            run = run_without_table(
                files, Choices(options=options), document, keep_rows=keep_rows, suggest=not keep_rows, progress=progress
            )
            result, folder = stack.enter_context(run)
        terminal.report(result.findings)
        yield result, folder


def _summary(findings: "Findings", sensitive: dict[str, str]) -> Iterator[str]:
    options = findings.options
    delimiter = options.delimiter and f"delimiter {to_typed(options.delimiter)}"
    yield " · ".join(
        filter(None, [options.format, options.encoding, delimiter, ", ".join(options.sheet_names), options.row_tag])
    )
    yield f"{counted(findings.rows, 'row')}, {findings.bad_rows:,} bad, {findings.skipped:,} left out\n"
    columns = findings.schema.included
    width = min(max((len(column.name) for column in columns), default=0), WIDEST_NAME)
    for column in columns:
        found = findings.columns[column.key]
        values = shorten(", ".join(found.values).replace("\n", " "))
        yield f"{column.name:{width}}  {column.type!s:14}  {'nullable' if column.nullable else '':8}  {values}".rstrip()
        for remark in found.remarks:
            examples = "; ".join(f"{shorten(each.value)!r}, row {each.row:,}" for each in remark.examples)
            yield f"    {remark.message}" + (f" ({examples})" if examples else "")
        if column.key in sensitive:
            yield f"    {sensitive[column.key]}"


def _suggested_steps(suggestions: Sequence["StepSuggestion"]) -> Iterator[str]:
    for number, suggestion in enumerate(suggestions, 1):
        yield f"\nSuggestion {number}: {suggestion.says}"
        for title, excerpt in (("Before", suggestion.before), ("After", suggestion.after)):
            yield from (f"    {'' if place else title:8}{line}" for place, line in enumerate(_lined_up(excerpt)))
        yield f"    {'Steps':8}{json.dumps(suggestion.as_document()['steps'], ensure_ascii=False)}"
    if suggestions:
        yield "\nNothing was applied. To apply a suggestion, add its steps to `steps` in a file for --schema."


def _lined_up(excerpt: "Excerpt") -> Iterator[str]:
    headers = (*excerpt.headers, f"and {excerpt.more_columns:,} more" if excerpt.more_columns else "")
    rows = [[" ".join((cell or "").split()) for cell in row] for row in (headers, *((*r, "") for r in excerpt.rows))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
