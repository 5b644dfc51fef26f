"""What a reviewer's amendment would do to the rows, and what they should know before they make it."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from ingest import column_types, store
from ingest.problems import counted
from ingest.schema import Column, Schema
from ingest.store.conversion import retyped
from ingest.store.matching import KeyMatching
from ingest.types import TEXTS
from scrydon.accounts.models import User
from scrydon.governance import DENY, ColumnVisibility
from scrydon.governance.risks import Classified, authority_problems
from scrydon.tables.differences import Difference, differences
from scrydon.tables.effects import ChangeRequest
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change, Table

_OF_ROWS = ("type", "nullable", "key")


@dataclass(frozen=True)
class AmendmentEffect:
    """What an amendment alters, in words for the reviewer who asks for it. It quotes no cell."""

    differences: list[str]
    rows: list[str]
    """What becomes of the rows, if a type, nullability or the key is amended."""
    warnings: list[str]
    """What the reviewer could not undo, or could no longer do."""

    @property
    def needs_a_look(self) -> bool:
        """Tell whether there is more to know than what the reviewer has typed."""
        return bool(self.rows or self.warnings)


def effect_of(
    actor: User | None,
    change: Change,
    before: Classified,
    earlier: ChangeRequest,
    request: ChangeRequest,
    *,
    adds_risk: bool,
) -> AmendmentEffect:
    """Describe an amendment that has passed its checks. The `change` has it, and its `earlier` request did not."""
    after = change.outcome.classified
    altered = list(differences(before, after))
    rows, warnings = [], list(_losses_of_sight(actor, change, before, after))
    counts = [f"the table’s {counted(change.table.rows, 'row')}"] if change.table else []
    if isinstance(earlier, LoadRequest) and isinstance(request, LoadRequest):
        counts.insert(0, f"the file’s {counted(request.checked.findings.rows, 'row')}")
        old, new = (store.CheckedRows(change.folder, each.checked.findings) for each in (earlier, request))
        for column in retyped(old.table.snapshot, new.findings.schema):
            was, name = old.table.snapshot.types[column.name], column.display_name
            if was.name in TEXTS and (count := _rewritten(column, old.table, new.table)):
                warnings.append(
                    f"You could not undo this: if changed back to text, {counted(count, 'value')} of {name} "
                    "would not be spelled as in the file."
                )
            elif was.name not in TEXTS and column.type.name in TEXTS:
                rows.append(f"{name} is then spelled as Scrydon exports {was}, which may not be as the file has it.")
        if request.load.mode == "upsert" and change.table and any(each.field == "key" for each in altered):
            rows.append(_matched_by_key(change.table, after.schema, new))
    rows[:0] = _checks_passed(altered, after.schema, " and ".join(counts))
    if adds_risk and actor and change.team.four_eyes:
        warnings.append("This adds a risk, so in this team someone else then has to approve the change.")
    return AmendmentEffect([each.in_words for each in altered], rows, list(dict.fromkeys(warnings)))


def _losses_of_sight(actor: User | None, change: Change, before: Classified, after: Classified) -> Iterator[str]:
    """Yield a warning for each column in which the reviewer would lack the right to take the amendment back."""
    visibility, columns = ColumnVisibility.of(actor, change.team), after.columns
    for name, column in before.columns.items():
        back = Classified(Schema((column,)), before.level)
        if name in columns and any(
            authority_problems(visibility, Classified(Schema((columns[name],)), after.level), back)
        ):
            label = "a column" if visibility.mask(column, before.level) == DENY else column.display_name
            yield f"You could not undo this, since you would not see {label} unmasked. An owner could."


def _checks_passed(altered: list[Difference], schema: Schema, rows: str) -> Iterator[str]:
    """Say what was found of the `rows`, which are named in words. An empty new table has none."""
    fields = {(each.column, each.field) for each in altered if each.field in _OF_ROWS and rows}
    for column in schema.included:
        if (column.name, "type") in fields:
            yield f"As {column.type}, no value of {column.display_name} is lost or changes its meaning in {rows}."
        if (column.name, "nullable") in fields and column.nullable:
            yield f"No row changes. Later files may leave {column.display_name} empty."
        elif (column.name, "nullable") in fields and not column.primary_key:
            yield f"{column.display_name} is never empty in {rows}. Later files must fill it too."
    if any(field == "key" for _, field in fields):
        key = ", ".join(column.display_name for column in schema.included if column.primary_key)
        yield (
            f"The key ({key}) is never empty, and is unique in {rows}."
            if key
            else "With no key, rows may repeat, and no file can update them."
        )


def _matched_by_key(table: Table, schema: Schema, rows: store.CheckedRows) -> str:
    added = KeyMatching(table.stored, schema, rows.table).unmatched
    return f"By this key, the file adds {counted(added, 'row')} and updates {rows.findings.rows - added:,}."


def _rewritten(column: Column, before: store.StoredTable, after: store.StoredTable) -> int:
    """Count the values that an export would spell otherwise, as it does the text `1.50` once that is a DOUBLE."""

    def text(table: store.StoredTable, part: store.StoredPart) -> pl.Series:
        return column_types.as_text(table.rows([part]).select(column.name).collect().to_series())

    pairs = zip(before.snapshot.parts, after.snapshot.parts, strict=True)
    return sum(int(text(before, old).ne_missing(text(after, new)).sum()) for old, new in pairs)
