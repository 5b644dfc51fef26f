"""Taking out of a table's present steps the values that a purge of its history erases."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

import polars as pl

from ingest.steps import AnyStep
from ingest.store import StoredTable
from ingest.store.patches import last_holders
from scrydon.tables import snapshots
from scrydon.tables.models import RecipeVersion, Table
from scrydon.tables.records import plain


def purged_values(table: Table) -> set[str]:
    """Return the values in the table's steps that its earlier versions have as a cell, and its present rows lack.

    An example is the name that a step merges a person's misspelt names into, once that person's rows are deleted.
    """
    return purged_among(table, {value for each in table.recipes for step in each.steps for value in step.held_values()})


def purged_among(table: Table, held: set[str], names: Collection[str] | None = None) -> set[str]:
    """Return those of the values that the table's earlier versions have as a cell, and its present rows lack.

    With `names`, only the cells of those columns count.
    """
    wanted = pl.DataFrame({"value": sorted(held)}, {"value": pl.String}).with_columns(plain=_plain(pl.col("value")))
    wanted = wanted.filter(~_is_in(table.stored, wanted, names)) if held else wanted
    if wanted.is_empty():
        return set()
    found, seen = set[str](), set(table.current.uncompacted.parts)
    holders = last_holders(snapshot for _, snapshot in snapshots.uncompacted(table))
    for snapshot, parts in groupby((part for part in holders if part not in seen), holders.__getitem__):
        earlier = StoredTable(table.location, replace(snapshot, parts=tuple(parts)))
        found.update(wanted.filter(_is_in(earlier, wanted, names))["value"])
    return found


def erase_from_steps(table: Table, values: set[str]) -> None:
    """Give the present version recipes without these values. The purge then erases its former ones."""

    def without(steps: tuple[AnyStep, ...]) -> tuple[AnyStep, ...]:
        return tuple(kept for step in steps if (kept := step.without_values(values)))

    if values:
        recipes = [replace(recipe, steps=without(recipe.steps)) for recipe in table.recipes]
        table.current.recipes = RecipeVersion.objects.create(table=table, definition=plain(recipes))
        table.current.save(update_fields=["recipes"])


def _is_in(stored: StoredTable, wanted: pl.DataFrame, names: Collection[str] | None) -> pl.Series:
    """Tell for each wanted value whether a cell has it, in the named columns or else in any."""
    rows = stored.rows() if names is None else stored.rows().select(sorted(stored.snapshot.types.keys() & set(names)))
    cells = _plain(pl.exclude(pl.Binary).cast(pl.String))
    hits = rows.select(cells.filter(cells.is_in(wanted["plain"].implode())).unique().implode())
    found = [value for values in hits.collect(engine="streaming").iter_columns() for value in values.item()]
    return wanted["plain"].is_in(found)


def _plain(text: pl.Expr) -> pl.Expr:
    """Return text without what may differ between two spellings of one value.

    That is its case, the spaces around it, the zeros that end a fraction, and the letters in `2024-03-01T10:00:00Z`.
    """
    text = text.str.strip_chars().str.to_lowercase().str.strip_suffix("+00:00")
    text = text.str.replace(r"^([0-9-]{10})t([0-9:.]+)z?$", "$1 $2")
    return text.str.replace(r"^([-0-9: ]+)(?:\.0+|(\.[0-9]*[1-9])0+)$", "$1$2")
