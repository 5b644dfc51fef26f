"""Which of a file's suggested levels are news to its table, so that nobody is asked the same thing twice."""

from collections.abc import Mapping

from ingest.schema import Schema
from ingest.sensitivity import Suggestion, is_more_harmful
from scrydon.governance.levels import higher, is_lower
from scrydon.tables.models import Table


def filled_columns(table: Table | None) -> set[str]:
    """Give the physical names of the columns in which the table has held a value."""
    if table is None or table.pending:
        return set()
    return {column.name for column in table.schema.included}.difference(table.current.snapshot.never_filled)


def open_suggestions(table: Table | None, file: Schema, found: Mapping[str, Suggestion]) -> dict[str, Suggestion]:
    """Give, by physical name, those suggestions that are neither met already nor turned down by a person."""
    suggested = {column.name: found[column.key] for column in file.included if column.key in found}
    if table is None:
        return suggested
    dismissed, filled, columns = table.dismissed, filled_columns(table), table.classified.columns

    def is_open(name: str, suggestion: Suggestion) -> bool:
        if name in dismissed and not is_more_harmful(suggestion.kind, than=dismissed[name].kind):
            return False
        if name not in filled:
            return True
        is_met = not is_lower(higher(columns[name].classification, table.level), suggestion.level)
        return not is_met and not _was_lowered_from(table, name, suggestion.level)

    return {name: suggestion for name, suggestion in suggested.items() if is_open(name, suggestion)}


def _was_lowered_from(table: Table, name: str, level: str) -> bool:
    """Only a person lowers a column, and to do so from this level or above is to turn the level down."""
    return any(
        not is_lower(each.old, level) and is_lower(each.new, level)
        for version in table.schema_versions.only("diff", "table")
        for each in version.differences
        if (each.column, each.field) == (name, "classification")
    )
