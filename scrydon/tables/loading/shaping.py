"""The schema that a load would leave: the file's findings, the suggested levels, and the person's word on top."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ingest.drift import Drift
from ingest.drift.differences import fields_of
from ingest.exports.unchanged import shows_spelling
from ingest.findings import Findings
from ingest.schema import LEVELS, Column, Edit, Schema
from ingest.sensitivity import Suggestion
from scrydon.governance.levels import after_raising, higher, is_lower
from scrydon.tables.loading.checking import Checked
from scrydon.tables.loading.load import LABELS, Load, labels_of
from scrydon.tables.loading.suggested import filled_columns, open_suggestions
from scrydon.tables.loading.target import target_of
from scrydon.tables.models import Table


@dataclass(frozen=True, kw_only=True)
class Shape:
    file: Schema
    """The file's columns, labelled as the table's will be."""
    schema: Schema
    """The table's next."""
    level: str
    suggestions: dict[str, Suggestion]
    """By key, less those that the table meets already or that a person has turned down."""
    dismissed: dict[str, Suggestion]
    """By physical name."""
    raised: dict[str, Suggestion]
    """By physical name, the suggestions that raise a column in which the table already holds values."""
    drift: Drift | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)


def shape_of(table: Table | None, load: Load, checked: Checked) -> Shape:
    found = checked.findings.schema
    labelled = Schema(tuple(_labelled(column, load.edits.get(column.key)) for column in found.columns))
    target = target_of(table, load, fields_of(checked.findings)) if table else None
    drift = target.compare(_keeping_spellings(checked.findings, target.schema)) if target else None
    level = table.level if table else load.level

    suggested, filled = open_suggestions(table, found, checked.suggestions), filled_columns(table)
    flagged = [column for column in found.included if column.name in suggested]
    # A level that was chosen for a column's earlier values says nothing about the values that this file brings.
    chosen_now = {c.name for c in flagged if load.edits.get(c.key, Edit()).classification is not None}
    overruled = filled - chosen_now
    columns = [_suggested(c, suggested, overruled) for c in (drift.schema if drift else labelled).columns]
    if table:
        old = table.classified.columns
        columns = [
            after_raising(old[c.name], level, c, level) if _is_valid(c) and c.name in old else c for c in columns
        ]
    final = {column.name: column for column in columns if column.include}
    dismissed = {name: it for name, it in suggested.items() if name in final and _is_below(final[name], level, it)}
    return Shape(
        file=Schema(tuple(_like(c, final[c.name]) if c.include and c.name in final else c for c in labelled.columns)),
        schema=Schema(tuple(columns)),
        level=level,
        suggestions={column.key: suggested[column.name] for column in flagged},
        dismissed=dismissed,
        raised={name: it for name, it in suggested.items() if name in filled and name not in dismissed},
        drift=drift,
        mapping=target.mapping if target else {},
    )


def _keeping_spellings(findings: Findings, saved: Schema) -> Findings:
    """An export or a DataFrame must not make the table forget that its usual files have decimal commas."""
    if shows_spelling(findings):
        return findings
    spellings = {column.name: column.spelling for column in saved.included}
    columns = (replace(each, spelling=spellings.get(each.name, each.spelling)) for each in findings.schema.columns)
    return replace(findings, schema=Schema(tuple(columns)))


def _labelled(column: Column, edit: Edit | None) -> Column:
    if edit is None:
        return column
    labelled = labels_of(edit).apply(column)
    return replace(labelled, declared=column.declared | labelled.declared)


def _suggested(column: Column, suggested: Mapping[str, Suggestion], overruled: set[str]) -> Column:
    """Raise the column to its suggested level, unless a person chose its level and it is not among the `overruled`."""
    is_chosen = "classification" in column.declared and column.name not in overruled
    if not column.include or column.name not in suggested or is_chosen:
        return column
    return replace(column, classification=higher(column.classification, suggested[column.name].level))


def _like(column: Column, model: Column) -> Column:
    return column if column is model else replace(column, **{name: getattr(model, name) for name in LABELS})


def _is_valid(column: Column) -> bool:
    """A wrong level is reported by the schema's own check."""
    return column.include and column.classification in LEVELS


def _is_below(column: Column, level: str, suggestion: Suggestion) -> bool:
    return _is_valid(column) and level in LEVELS and is_lower(higher(column.classification, level), suggestion.level)
