"""Files in, typed tables out. These functions need no Django and store nothing.

Polars and pandas are imported on first use, so that importing a part of this package stays quick.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Problem, Refusal

if TYPE_CHECKING:
    import pandas as pd

    from ingest.documents import Document
    from ingest.findings import Findings
    from ingest.pipeline import RunResult
    from ingest.recipe import Choices

__all__ = ["Options", "Problem", "Refusal", "infer", "read", "suggest_steps"]

FilePath = str | PathLike[str]
Steps = Sequence[dict[str, Any]]


def infer(path: FilePath, *, schema: FilePath | None = None, steps: Steps | None = None, **settings: Any) -> "Findings":
    """Check every row of a file, and return its proposed schema, questions and bad rows.

    `steps` are written as in a schema document, and outrank its own. `settings` are the fields of `Options`.
    """
    with _run(path, schema, steps, settings, keep_rows=False) as (result, _):
        return result.findings


def read(
    path: FilePath,
    *,
    schema: FilePath | None = None,
    steps: Steps | None = None,
    bad_rows: Literal["fail", "skip"] = "fail",
    **settings: Any,
) -> "pd.DataFrame":
    """Return a file's typed rows as a DataFrame.

    Raise a Refusal if a question is open, or if a row is bad and `bad_rows` is not "skip".
    """
    from ingest import parts
    from ingest.dataframes import to_pandas

    with _run(path, schema, steps, settings, keep_rows=True) as (result, folder):
        findings = result.findings
        if objections := findings.objections(skip_bad_rows=bad_rows == "skip"):
            raise findings.refusal(objections)
        return to_pandas(parts.read_rows(folder, findings).collect(), findings.schema.included)


def suggest_steps(
    path: FilePath, *, schema: FilePath | None = None, steps: Steps | None = None, **settings: Any
) -> list[dict[str, Any]]:
    """Return up to three ways to tidy a file, best first, as `scrydon infer --json` prints them.

    Only the sample is read. If there are steps, the suggestions are about their result, and go after them.
    """
    from ingest import step_suggestions
    from ingest.recipe.resolve import resolve
    from ingest.recipe.sources import InputFiles

    files = InputFiles([InputFile.at(path)])
    recipe = resolve(files, None, *_choices_and_document(schema, steps, settings))
    return [each.as_document() for each in step_suggestions.suggest_steps(files, recipe)]


def _run(
    path: FilePath, schema: FilePath | None, steps: Steps | None, settings: dict[str, Any], *, keep_rows: bool
) -> "AbstractContextManager[tuple[RunResult, Path]]":
    from ingest.pipeline import run_without_table

    return run_without_table([InputFile.at(path)], *_choices_and_document(schema, steps, settings), keep_rows=keep_rows)


def _choices_and_document(
    schema: FilePath | None, steps: Steps | None, settings: dict[str, Any]
) -> "tuple[Choices, Document | None]":
    from ingest import documents
    from ingest.recipe import Choices

    document = None if schema is None else documents.parse(Path(schema).read_bytes())
    return Choices(options=Options(**settings), steps=None if steps is None else documents.parse_steps(steps)), document
