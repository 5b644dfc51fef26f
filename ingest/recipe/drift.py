"""How a checked file differs from its table, and the schema that the table would have after loading it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from ingest.findings import Findings
from ingest.recipe import Recipe, TargetTable
from ingest.recipe.memory import SPEAKING_FOR_THEMSELVES, merged_spelling, shows_spelling
from ingest.schema import NO_EDIT, Column, Edit, Edits, Schema
from ingest.types import STRING, ColumnType, Spelling


@dataclass(frozen=True)
class ColumnPair:
    """The key of a column in the file, and the physical name of one in the table."""

    key: str
    name: str


@dataclass(frozen=True)
class ColumnDrift:
    """How one of the table's columns gives way to the file, or does not."""

    name: str
    old_type: ColumnType
    new_type: ColumnType
    becomes_nullable: bool
    misfits: int
    """Values that the column did not give way to, which make bad rows."""


@dataclass(frozen=True)
class KeyChange:
    """The physical names of the primary key's columns before and after a load. Either may be empty."""

    old: tuple[str, ...]
    new: tuple[str, ...]

    def __str__(self) -> str:
        return f"{', '.join(self.old) or 'none'} → {', '.join(self.new) or 'none'}"


@dataclass(frozen=True, kw_only=True)
class Drift:
    """How a file's columns differ from its table's."""

    schema: Schema
    """The schema that the table would have after the load."""
    matched: tuple[ColumnPair, ...]
    new: tuple[ColumnPair, ...]
    ignored: tuple[str, ...]
    """The keys of the file's columns that are left out."""
    missing: tuple[str, ...]
    drifting: tuple[ColumnDrift, ...]
    key_change: KeyChange | None = None

    def without(self, names: set[str]) -> "Drift":
        """Return the drift with no word of the columns that have these physical names."""
        return replace(
            self,
            schema=Schema(tuple(column for column in self.schema.columns if column.name not in names)),
            matched=tuple(pair for pair in self.matched if pair.name not in names),
            missing=tuple(name for name in self.missing if name not in names),
            drifting=tuple(each for each in self.drifting if each.name not in names),
        )


def compare(table: TargetTable, recipe: Recipe, findings: Findings, edits: Edits) -> Drift:
    """Compare a file with its table. The `edits` are the person's latest, and may be newer than the recipe."""
    schema, matched = table.schema, _matched(table.schema, recipe, findings, edits)
    known = {key for key, column in matched.items() if column.include}
    found = {matched[each.key].name: each for each in findings.schema.included if each.key in known}
    added = [each for each in findings.schema.included if each.key not in known]
    kept = {c.key: _next_column(c, found.get(c.name), table, recipe, findings, edits) for c in schema.columns}
    after = _next_schema(kept, added, matched, edits)
    misfits = {name: findings.columns[column.key].misfits for name, column in found.items()}
    drifting = (_column_drift(old, kept[old.key], misfits.get(old.name, 0)) for old in schema.included)
    is_same_key = set(schema.primary_key) == set(after.primary_key)
    return Drift(
        schema=after,
        key_change=None if is_same_key else KeyChange(schema.primary_key, after.primary_key),
        matched=tuple(ColumnPair(column.key, name) for name, column in found.items()),
        new=tuple(ColumnPair(column.key, column.name) for column in added),
        ignored=tuple(column.key for column in findings.schema.columns if not column.include),
        missing=tuple(column.name for column in schema.included if column.name not in found),
        drifting=tuple(filter(None, drifting)),
    )


def _next_schema(
    kept: Mapping[str, Column], added: list[Column], matched: Mapping[str, Column], edits: Edits
) -> Schema:
    """Return the table's own columns, which are `kept` by key, followed by those that the file adds."""
    columns = dict(kept)
    for each in added:
        if each.key in matched:  # The table left this column out until now, so it comes back as a new one.
            columns.pop(matched[each.key].key, None)
    return Schema((*columns.values(), *_added(added, set(columns), edits)))


def _matched(schema: Schema, recipe: Recipe, findings: Findings, edits: Edits) -> dict[str, Column]:
    """Return the table's column for each of the file's keys, as the recipe matched them or a person has since."""
    by_key, by_name = {c.key: c for c in schema.columns}, {c.name: c for c in schema.included}
    chosen = {
        key: by_name[edit.name] for key, edit in edits.items() if edit.name in by_name and key in findings.columns
    }
    free = by_key.keys() - {column.key for column in chosen.values()}
    specs = (spec for spec in recipe.columns if spec.key in findings.columns and spec.table_key in free)
    return {spec.key: by_key[spec.table_key] for spec in specs} | chosen


def _next_column(
    old: Column, read: Column | None, table: TargetTable, recipe: Recipe, findings: Findings, edits: Edits
) -> Column:
    """Return one of the table's columns as the load leaves it. `read` is the file's column for it, if there is one."""
    if not old.include:
        return old
    if read is None:
        return replace(old, nullable=True) if not old.primary_key and table.policy.may_widen(old, "nullable") else old
    chosen = edits.get(read.key, NO_EDIT)
    # The decimal point of a column that has been empty until now is only the default.
    was_empty = old.type == STRING and read.type != STRING and not chosen.type
    saved = replace(old.spelling, decimal_mark="") if was_empty else old.spelling
    is_shown = shows_spelling(recipe, findings) and findings.columns[read.key].nulls < findings.rows
    new = replace(
        old,
        type=read.type,
        spelling=merged_spelling(saved, read.spelling) if is_shown else old.spelling,
        # That a Parquet file merely allows NULL is no reason to make the column nullable.
        nullable=old.nullable or (read.nullable and findings.columns[read.key].nulls > 0),
    )
    if recipe.own_file in SPEAKING_FOR_THEMSELVES:
        chosen = replace(chosen, **{each.name: None for each in fields(Spelling) if each.name in chosen.given()})
    if chosen is NO_EDIT:
        return new
    edited = replace(chosen, name=None, include=None).apply(new)
    return replace(edited, declared=old.declared | edited.declared)


def _column_drift(old: Column, new: Column, misfits: int) -> ColumnDrift | None:
    drift = ColumnDrift(old.name, old.type, new.type, new.nullable > old.nullable, misfits)
    return drift if new.type != old.type or drift.becomes_nullable or misfits else None


def _added(columns: list[Column], taken_keys: set[str], edits: Mapping[str, Edit]) -> list[Column]:
    added = []
    for column in columns:
        key = column.key
        while key in taken_keys:
            key += " (new)"
        taken_keys.add(key)
        added.append(edits.get(column.key, NO_EDIT).apply(replace(column, key=key)))
    return added
