"""Gathering the signs of sensitive data in a file's sample and in each of its blocks, while the file is checked."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial

import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_kinds import is_more_harmful
from ingest.findings import Findings
from ingest.sensitivity.kinds import Suggestion, kinds_named_by
from ingest.sensitivity.meanings import names_special_category
from ingest.sensitivity.runs import SensitiveRun, find_runs
from ingest.sensitivity.samples import suggest_by_column
from ingest.sensitivity.table_columns import TableColumn
from ingest.sensitivity.tables import judge_table

Search = Callable[[Cells], list[SensitiveRun]]


class SensitivityDetector:
    """What a check has seen of sensitive values so far. Ask for its `suggestions` when the check has ended."""

    def __init__(self) -> None:
        self._sample: dict[str, TableColumn] = {}
        """The columns that have values in the sample, by key."""
        self._found: dict[str, Suggestion] = {}
        """What columns have shown by themselves."""
        self._inferred: dict[str, Suggestion] = {}
        """What the sample suggests as a whole. It spares searches, but is no evidence when the table is judged."""

    def begin(self, sample: Cells) -> None:
        """Start on a file, forgetting any earlier reading of it."""
        table = [TableColumn(field, values) for field, values in sample.columns.items()]
        self._sample = {column.field.key: column for column in table if column.sample.count()}
        self._found = suggest_by_column(sample.columns, header_alone=False)
        # Nothing is dropped before the end, since a later block may yet show that the rows are people.
        self._inferred = judge_table(table, self._found, header_alone=False)

    def search(self) -> Search:
        """Return the search to run on the next block. It can be sent to another machine."""
        return partial(find_runs, known=self._inferred | self._found)

    def note(self, runs: Iterable[SensitiveRun], first_row: int, file: str) -> None:
        """Take in a block's runs. `first_row` is added to their rows, and `file` is their file's name, or empty."""
        for run in runs:
            known = self._found.get(run.key) or self._inferred.get(run.key)
            if known is None or is_more_harmful(run.suggestion.kind, than=known.kind):
                place = f"Around row {first_row + run.row:,}" + (f" of {file}" if file else "")
                reason = run.suggestion.reason
                self._found[run.key] = replace(run.suggestion, reason=f"{place}, {reason[0].lower()}{reason[1:]}")

    def suggestions(self, findings: Findings, filled_before: Collection[str] = ()) -> dict[str, Suggestion]:
        """Return the suggestions for the included columns, by key.

        A column without values is judged by its header alone, unless its physical name is in `filled_before`: then
        the values of earlier files have already shown what the header means.
        """
        columns, empty = findings.schema.included, pl.Series(dtype=pl.String)
        height = findings.rows + findings.bad_rows
        sample = {key: column.sample for key, column in self._sample.items()}
        named = {
            Field(column.key, column.header): sample.get(column.key, empty)
            for column in columns
            if column.name not in filled_before
            and (kinds_named_by(column.header) or names_special_category(column.header))
            if column.key in sample or findings.columns[column.key].nulls >= height
        }
        found = suggest_by_column(named, header_alone=True) | self._found
        # A column that is left out of the table still shows what the rows are.
        unsampled = [TableColumn(Field(each.key, each.header), empty) for each in columns if each.key not in sample]
        found = judge_table([*self._sample.values(), *unsampled], found, header_alone=False)
        return {column.key: found[column.key] for column in columns if column.key in found}
