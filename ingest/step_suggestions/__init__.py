"""Suggest steps for a file from its sample alone. A suggestion is never applied unless a person asks for it.

Each of `across`, `sideways`, `labels` and `within_cells` proposes candidates for some flaws, and scores them by the
measures of regularity in `grid`. `search` tries the best on the sample, with the steps themselves.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from ingest.blocks import Cells
from ingest.column_types import as_text
from ingest.problems import shorten
from ingest.recipe import Recipe
from ingest.recipe.sources import InputFiles
from ingest.step_suggestions.search import Trial, best_alternatives, first_rows
from ingest.steps import AnyStep

SHOWN_ROWS = 5
SHOWN_COLUMNS = 8


@dataclass(frozen=True)
class Excerpt:
    """A few rows and columns of a table, as text. These are values of the file, for its uploader's eyes alone."""

    headers: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]
    more_columns: int = 0
    """How many columns are not shown."""


@dataclass(frozen=True)
class StepSuggestion:
    """One whole way to tidy a table. Its steps go after those that the file is already read with."""

    says: str
    steps: tuple[AnyStep, ...]
    before: Excerpt
    after: Excerpt

    def as_document(self) -> dict[str, Any]:
        """Return the suggestion as plain data, with its steps as a schema document has them."""
        document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return document


def suggest_steps(files: InputFiles, recipe: Recipe) -> tuple[StepSuggestion, ...]:
    """Return up to three suggestions for what the recipe's steps make of the sample, best first.

    There are none for a tidy file, and none for a file whose columns are all those of the table that it goes into.
    """
    if recipe.columns and all(spec.table_key for spec in recipe.columns if spec.is_in_file):
        return ()
    start = first_rows(recipe.apply_steps(files.open(recipe), whole_file=False), recipe.steps)
    return tuple(_suggestion(start, trial) for trial in best_alternatives(start))


def _suggestion(start: Trial, trial: Trial) -> StepSuggestion:
    before, after = start.reader.sample, trial.reader.sample
    involved = {key for candidate in trial.applied for key in candidate.columns}
    new = {field.key for field in after.columns} - {field.key for field in before.columns}
    row = max(min(trial.applied[0].row, before.height - SHOWN_ROWS), 0)
    row_after = int((after.row_numbers() < before.row_numbers()[row]).sum())
    return StepSuggestion(
        says=" ".join(candidate.says for candidate in trial.applied),
        steps=trial.steps,
        before=_excerpt(before, row, involved),
        after=_excerpt(after, row_after, involved | new),
    )


def _excerpt(cells: Cells, first_row: int, involved: Collection[str]) -> Excerpt:
    """Return some rows from `first_row` on. Of a wide table, the first two columns and the `involved` are shown."""
    fields = list(cells.columns)
    wanted = sorted(range(len(fields)), key=lambda place: place >= 2 and fields[place].key not in involved)
    shown = [fields[place] for place in sorted(wanted[:SHOWN_COLUMNS])]
    columns = [as_text(cells.columns[field].slice(first_row, SHOWN_ROWS)).to_list() for field in shown]
    rows = tuple(tuple(cell and shorten(cell) for cell in row) for row in zip(*columns, strict=True))
    return Excerpt(tuple(shorten(field.key) for field in shown), rows, len(fields) - len(shown))
