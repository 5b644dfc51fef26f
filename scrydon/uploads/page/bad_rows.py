"""The Problems tab: bad rows, grouped by what is wrong with them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ingest.findings import Cause
from ingest.rules import rule_broken
from scrydon.tables.mend_grid import MendGrid
from scrydon.uploads.fixing import bad_rows_of
from scrydon.uploads.page.fields import FieldRow
from scrydon.uploads.page.tokens import EditButton, token_of
from scrydon.uploads.state import DraftState

MOST_CAUSES_SHOWN = 20
ROWS_SHOWN_FOR_A_CAUSE = 8
KEY_CLASHES = ("repeated-key", "key-exists")


@dataclass(frozen=True)
class CauseWithRows:
    """One reason why rows are bad, with the first of those rows and the column that it concerns."""

    cause: Cause
    field: FieldRow | None
    grid: MendGrid | None

    @property
    def token(self) -> str:
        """Return a name for the cause that is safe in HTML."""
        return token_of(f"{self.cause.first.code} {self.cause.key}")

    @property
    def more(self) -> int:
        """Return how many rows with this cause are not shown."""
        return self.cause.count - (len(self.grid.rows) if self.grid else 1)

    @property
    def remedies(self) -> list[EditButton]:
        """Return the column's remedies that bear on this cause. No edit of a column mends a clash of keys."""
        code = self.cause.first.code
        if self.field is None or code in KEY_CLASHES:
            return []
        if rule := rule_broken(code):
            own = self.field.rules
            may_warn = getattr(own.column.rules, rule) and not own.is_masked
            return [EditButton("Let the rule only warn", own.warning_edit(rule, warns=True))] if may_warn else []
        offered = (button for remark, buttons in self.field.remarks if remark.needs_attention for button in buttons)
        return [button for button in offered if bool(button.edit.nullable) == (code == "missing-value")]


def commonest_causes(state: DraftState, fields: Sequence[FieldRow]) -> list[CauseWithRows]:
    """Return the causes that have the most bad rows, the commonest first."""
    by_key = {field.column.key: field for field in fields}
    causes = sorted(state.findings.causes, key=lambda cause: -cause.count)[:MOST_CAUSES_SHOWN]
    return [CauseWithRows(cause, by_key.get(cause.key), _first_rows(state, cause)) for cause in causes]


def _first_rows(state: DraftState, cause: Cause) -> MendGrid | None:
    """Return the first rows that are bad for this cause, or None until the check has ended."""
    if not state.all_rows_checked:
        return None
    checked, rows = state.checked, bad_rows_of(state).page(0, ROWS_SHOWN_FOR_A_CAUSE, cause)
    return MendGrid.of(rows, checked.findings.schema.included, checked.basis, checked.applied_fixes)
