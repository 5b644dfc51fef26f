"""What a load would do to a table's rows, worked out before anything is written."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ingest import column_types, disk
from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from ingest.store import CheckedRows, StoredTable, checks
from ingest.store.conversion import conformed
from ingest.store.matching import KeyMatching, PartMatch
from ingest.unusual import UnusualFigure

MODES = ("append", "replace", "upsert")
SAMPLE_CELLS = 20


@dataclass(frozen=True)
class CellChange:
    """One stored cell that a load would change, with the primary key of its row."""

    key: dict[str, str]
    column: str
    old: str | None
    new: str | None

    @property
    def key_text(self) -> str:
        """The values of the row's primary key, joined by commas."""
        return ", ".join(self.key.values())


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How many rows a load would insert, change, leave and remove, with a sample of the changed cells."""

    mode: str
    version: int
    """The Delta version that the plan was made for. It is not the number that History shows."""
    inserted: int
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    changed_cells: dict[str, int] = field(default_factory=dict)
    sample: tuple[CellChange, ...] = ()
    uncompared: tuple[str, ...] = ()
    """Hidden columns that the load writes, and which may change in rows counted as unchanged."""
    paired: bool = False
    """Whether the file's rows were paired with the table's by key. If not, `inserted` is all that are written."""
    unusual: tuple[UnusualFigure, ...] = ()
    """How the file differs from the table's earlier loads."""


def make(table: StoredTable, schema: Schema, rows: CheckedRows, mode: str, hidden: Collection[str] = ()) -> Plan:
    """Return the plan for a load, or raise the Refusal that the load would. No figure depends on a `hidden` column.

    Otherwise a reader could learn a masked value by uploading guesses and watching the counts.
    """
    stored = table.snapshot.rows
    plan = Plan(mode=mode, version=table.snapshot.version, inserted=rows.findings.rows)
    if mode == "append":
        checks.check(table, schema)
        checks.check_new_rows(rows, schema)
        checks.check_new_keys(table, schema, rows)
        return replace(plan, unchanged=stored)
    if mode == "upsert":
        matching: KeyMatching | None = checks.check_upsert(table, schema, rows)
        written = list(rows.table.snapshot.types)
    elif mode == "replace":
        checks.check_replacement(rows, schema)
        matching = KeyMatching(table, schema, rows.table) if _comparable(table, schema) else None
        written = [column.name for column in schema.included]
        plan = replace(plan, removed=stored)
    else:
        raise Refusal(Problem("unknown-mode", f"{mode!r} is not a mode.", f"Use {', '.join(MODES)}.", setting="mode"))

    plan = replace(plan, uncompared=tuple(name for name in written if name in hidden))
    if matching is None or set(schema.primary_key) & set(hidden):
        return plan
    compared = [name for name in written if name not in hidden and name not in schema.primary_key]
    with disk.refusing_when_full(), matching.groups() as groups:
        plan = _with_changes(plan, _paired_rows(table, schema, groups), schema.primary_key, compared)
    removed = stored - matching.matched if mode == "replace" else 0
    return replace(
        plan, paired=True, inserted=matching.unmatched, removed=removed, unchanged=stored - removed - plan.changed
    )


def make_partial(
    table: StoredTable, schema: Schema, rows: CheckedRows, replaced: pl.Series, hidden: Collection[str] = ()
) -> Plan:
    """Return the plan for replacing the stored rows for which `replaced` is true, as `make` does for other loads."""
    checks.check(table, schema)
    checks.check_replacement(rows, schema)
    if set(schema.primary_key).isdisjoint(hidden):
        checks.check_new_keys(table, schema, rows, replaced)
    stored, removed = table.snapshot, int(replaced.sum())
    return Plan(
        mode="replace",
        version=stored.version,
        inserted=rows.findings.rows,
        removed=removed,
        unchanged=stored.rows - removed,
    )


def _comparable(table: StoredTable, schema: Schema) -> bool:
    """Tell whether the stored rows can be paired with the file's by key.

    Rows that are about to be replaced need not fit the next schema, but only those that do can be paired.
    """
    if not schema.primary_key:
        return False
    try:
        checks.check(table, schema)
    except Refusal:
        return False
    return True


def _paired_rows(
    table: StoredTable, schema: Schema, groups: Iterable[list[PartMatch]]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield stored rows beside the file's rows with the same keys,
    which are NULL in the columns that the file lacks.
    """
    for group in groups:
        for match in group:
            if match.rows.height:
                old = conformed(table, schema, [match.part]).collect()[match.places]
                yield old, pl.concat([old.clear(), match.rows], how="diagonal")


def _with_changes(
    plan: Plan, pairs: Iterator[tuple[pl.DataFrame, pl.DataFrame]], key: Sequence[str], compared: Sequence[str]
) -> Plan:
    changed = 0
    cells: Counter[str] = Counter()
    sample: list[CellChange] = []
    for old, new in pairs if compared else ():
        differs = pl.DataFrame([old[name].ne_missing(new[name]) for name in compared])
        cells.update(differs.sum().row(0, named=True))
        places = differs.select(pl.any_horizontal(pl.all())).to_series().arg_true()
        changed += len(places)
        for place in places.head(SAMPLE_CELLS):
            names = [name for name, cell_differs in differs.row(place, named=True).items() if cell_differs]
            for name in names[: SAMPLE_CELLS - len(sample)]:
                identity = {each: _text(old[each], place) or "" for each in key}
                sample.append(CellChange(identity, name, _text(old[name], place), _text(new[name], place)))
    return replace(plan, changed=changed, changed_cells=dict(+cells), sample=tuple(sample))


def _text(values: pl.Series, place: int) -> str | None:
    text: str | None = column_types.as_text(values.slice(place, 1)).item()
    return text
