"""How a scanned file differs from its table, and the schema that the table would have after loading it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from ingest.blocks import Field
from ingest.drift.headers import likely_renames
from ingest.drift.policy import Policy
from ingest.findings import Findings
from ingest.schema import Column, Edit, Edits, Schema
from ingest.types import STRING, ColumnType, Spelling

_DOUBTFUL_ORDERS = ("dmy", "mdy")


@dataclass(frozen=True)
class Pair:
    key: str
    """The file's column."""
    name: str
    """The table's."""


@dataclass(frozen=True)
class Drifting:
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
    schema: Schema
    """The table's next one."""
    matched: tuple[Pair, ...]
    new: tuple[Pair, ...]
    ignored: tuple[str, ...]
    """The keys of the file's columns that are left out."""
    missing: tuple[str, ...]
    drifting: tuple[Drifting, ...]
    renames: tuple[Pair, ...]
    """Only offered. Until the person maps them, each is a new column and a missing one."""
    key_change: KeyChange | None = None


def fields_of(findings: Findings) -> list[Field]:
    return [Field(column.key, column.header, column.type) for column in findings.schema.columns]


def compare(
    schema: Schema,
    findings: Findings,
    matched: Mapping[str, Column],
    policy: Policy,
    choices: Edits,
    mapping: Mapping[str, str],
) -> Drift:
    # From here on, a column is known by its physical name.
    known = {key for key, column in matched.items() if column.include}
    found = {matched[each.key].name: each for each in findings.schema.included if each.key in known}
    added = [each for each in findings.schema.included if each.key not in known]
    taken_in = {matched[each.key].key for each in added if each.key in matched}

    columns, drifting = [], []
    for old in schema.columns:
        new, misfits = old, 0
        if old.include and (read := found.get(old.name)):
            counts = findings.columns[read.key]
            new, misfits = _updated(old, read, counts.nulls > 0, choices.get(read.key) or Edit()), counts.misfits
            # Remembering the new header makes the next such file match by itself.
            new = replace(new, header=read.header) if read.key in mapping else new
        elif old.include and not old.primary_key and policy.may_widen(old, "nullable"):
            new = replace(old, nullable=True)
        if new.type != old.type or new.nullable > old.nullable or misfits:
            drifting.append(Drifting(old.name, old.type, new.type, new.nullable > old.nullable, misfits))
        if old.key not in taken_in:
            columns.append(new)

    after = Schema((*columns, *_added(added, {column.key for column in columns}, choices)))
    same_key = set(schema.primary_key) == set(after.primary_key)
    return Drift(
        schema=after,
        key_change=None if same_key else KeyChange(schema.primary_key, after.primary_key),
        matched=tuple(Pair(column.key, name) for name, column in found.items()),
        new=tuple(Pair(column.key, column.name) for column in added),
        ignored=tuple(column.key for column in findings.schema.columns if not column.include),
        missing=tuple(column.name for column in schema.included if column.name not in found),
        drifting=tuple(drifting),
        renames=tuple(Pair(*rename) for rename in likely_renames(schema, fields_of(findings), matched).items()),
    )


def _updated(old: Column, read: Column, has_nulls: bool, chosen: Edit) -> Column:
    # A Parquet file that merely allows NULL is no reason to.
    nullable = old.nullable or (read.nullable and has_nulls)
    # The point of a column that has been empty until now is only the default.
    was_empty = old.type == STRING and read.type != STRING and not chosen.type
    saved = replace(old.spelling, decimal_mark="") if was_empty else old.spelling
    widened = replace(old, type=read.type, spelling=_remembered(saved, read.spelling), nullable=nullable)
    edited = replace(chosen, name=None, include=None).apply(widened)
    return replace(edited, declared=old.declared | edited.declared)


def _remembered(saved: Spelling, shown: Spelling) -> Spelling:
    """A file that happens to show no mark or date order does not unsay what earlier ones settled."""
    kept = replace(saved, **{name: value for name, value in asdict(shown).items() if value})
    marks = shown if shown.fraction_mark or not saved.fraction_mark else saved
    dates = shown if shown.date_order in _DOUBTFUL_ORDERS or saved.date_order not in _DOUBTFUL_ORDERS else saved
    return replace(
        kept,
        decimal_mark=marks.decimal_mark,
        thousands_mark=marks.thousands_mark,
        date_order=dates.date_order,
        date_separator=dates.date_separator,
    )


def _added(columns: list[Column], keys: set[str], choices: Edits) -> list[Column]:
    added = []
    for column in columns:
        key = column.key
        while key in keys:
            key += " (new)"
        keys.add(key)
        added.append((choices.get(column.key) or Edit()).apply(replace(column, key=key)))
    return added
