"""The Problems tab: bad rows, grouped by what is wrong with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from ingest import parts
from ingest.findings import Cause
from ingest.problems import SHOWN_VALUE_LENGTH
from scrydon.uploads.page.fields import FieldRow
from scrydon.uploads.page.tokens import EditButton
from scrydon.uploads.state import DraftState

MOST_CAUSES_SHOWN = 20
ROWS_SHOWN_FOR_A_CAUSE = 8
KEY_CLASHES = ("repeated-key", "key-exists")


@dataclass(frozen=True)
class CauseWithRows:
    """One reason why rows are bad, with the first of those rows and the column that it concerns."""

    cause: Cause
    field: FieldRow | None
    rows: list[dict[str, Any]]

    @property
    def more(self) -> int:
        """Return how many rows with this cause are not shown."""
        return self.cause.count - len(self.rows)

    @property
    def remedies(self) -> list[EditButton]:
        """Return the column's remedies that bear on this cause. No edit of a column mends a clash of keys."""
        code = self.cause.first.code
        if self.field is None or code in KEY_CLASHES:
            return []
        offered = (button for remark, buttons in self.field.remarks if remark.needs_attention for button in buttons)
        return [button for button in offered if bool(button.edit.nullable) == (code == "missing-value")]


def commonest_causes(state: DraftState, fields: Sequence[FieldRow]) -> list[CauseWithRows]:
    """Return the causes that have the most bad rows, the commonest first."""
    by_key = {field.column.key: field for field in fields}
    causes = sorted(state.findings.causes, key=lambda cause: -cause.count)[:MOST_CAUSES_SHOWN]
    return [CauseWithRows(cause, by_key.get(cause.key), _first_rows(state, cause)) for cause in causes]


def _first_rows(state: DraftState, cause: Cause) -> list[dict[str, Any]]:
    """Return the first rows that are bad for this cause. Until the check ends, only one is known."""
    if not (state.check and state.all_rows_checked):
        return [{"row": cause.first.row, "value": cause.first.value}]
    problems = parts.read_problems(state.check.folder, state.findings)
    own = problems.filter(pl.col("code") == cause.first.code, pl.col("key").fill_null("") == cause.key)
    shown = own.head(ROWS_SHOWN_FOR_A_CAUSE).select("source", "row", pl.col("value").str.head(4 * SHOWN_VALUE_LENGTH))
    return shown.collect(engine="streaming").to_dicts()
