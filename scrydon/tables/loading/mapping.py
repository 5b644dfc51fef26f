"""Suggesting which columns were renamed, when a file has some that its table lacks and lacks some that it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ingest.mapping.samples import ColumnSample, sample_columns
from ingest.mapping.suggesting import SuggestedColumn, suggest_columns
from ingest.names import fold
from ingest.problems import Problem
from ingest.recipe import Recipe
from ingest.recipe.memory import pair_mark, unmapped_keys
from ingest.recipe.sources import InputFiles
from ingest.schema import NO_EDIT, Column, ColumnSpec
from scrydon.accounts.models import User
from scrydon.tables.loading.checking import Load
from scrydon.tables.models import Table


@dataclass(frozen=True, kw_only=True)
class MappingProposal:
    """Both sides of a mapping, as one reader may see them."""

    columns: tuple[ColumnSample, ...] = ()
    """The table's columns that the file does not give under one of their own names."""
    masked: frozenset[str] = frozenset()
    """The physical names of those whose values are masked for the reader."""
    chosen: dict[str, str] = field(default_factory=dict)
    """From the key of a file's column to the physical name that a person has mapped it to."""
    remembered: dict[str, str] = field(default_factory=dict)
    """Likewise for the columns that an earlier file's mapping has matched."""
    disputed: frozenset[str] = frozenset()
    """The keys of those that could as well be another column, so that a person has to say."""
    new: tuple[ColumnSample, ...] = ()
    """The file's columns that go into none of the table's."""
    suggestions: tuple[SuggestedColumn, ...] = ()


def as_problem(suggestion: SuggestedColumn) -> Problem:
    """Return a suggestion as a notice, for the interfaces that cannot ask about it."""
    message = f"This may be the table's column {suggestion.name}. {suggestion.reason}"
    return Problem("maybe-renamed", message, "If it is, map it.", column=suggestion.key, setting="mapping")


def suggest_mapping(
    *, reader: User | None, table: Table, files: InputFiles, load: Load, recipe: Recipe
) -> tuple[SuggestedColumn, ...]:
    """Return the suggestions for files that are loaded in one go. A draft of them gets the same."""
    if not (samples := unmapped_samples(files, table, recipe)):
        return ()
    from scrydon.tables.reading.steps import refuse_revealing_steps  # That package imports this one.

    refuse_revealing_steps(recipe.steps, table, reader)
    load = replace(load, edits=recipe.edits)
    return propose_mapping(reader=reader, table=table, load=load, recipe=recipe, samples=samples).suggestions


def unmapped_samples(files: InputFiles, table: Table, recipe: Recipe) -> tuple[ColumnSample, ...]:
    """Return the file's columns that the table does not know. Nothing is read unless the file also lacks some."""
    keys = unmapped_keys(recipe) if recipe.lacks_columns_of(table.schema) else ()
    return sample_columns(files, recipe, keys) if keys else ()


def propose_mapping(
    *, reader: User | None, table: Table, load: Load, recipe: Recipe, samples: Sequence[ColumnSample]
) -> MappingProposal:
    """Return what is mapped and what is left to map. The `samples` are of the recipe, and the edits may be newer."""
    disputed = _disputed_keys(recipe)
    if not (samples or disputed or any(edit.name for edit in load.edits.values())):
        return MappingProposal()
    from scrydon.tables.reading import TableView  # That package imports this one.
    from scrydon.tables.reading.samples import column_samples

    view = TableView(reader=reader, table=table)
    columns = {column.key: column for column in view.schema.included}
    names = {column.name for column in columns.values()}
    specs = [spec for spec in recipe.columns if spec.is_in_file]
    chosen = _chosen_names(specs, load, names)
    free = names.difference(chosen.values())
    by_header = _matched_by_header([spec for spec in specs if spec.key not in chosen], columns, free)
    lacking = free.difference(column.name for _, column in by_header)
    new = _left_to_map((*samples, *_displaced(specs, columns, free)), chosen, load)
    if not (chosen or disputed or (new and lacking)):
        return MappingProposal()
    remembered = _remembered_names(by_header, disputed)
    shown = lacking.union(chosen.values(), remembered.values())
    table_side = [each for each in column_samples(view, shown) if each.id in shown]
    declined = _declined_marks(table, load)
    suggestions = suggest_columns(
        new,
        [each for each in table_side if each.id in lacking],
        is_new_sender=2 * len(by_header) < len(specs),
        is_declined=lambda key, name: pair_mark(key, name) in declined,
    )
    return MappingProposal(
        columns=tuple(table_side),
        masked=frozenset(shown - view.in_clear),
        chosen=chosen,
        remembered=remembered,
        disputed=disputed,
        new=tuple(new),
        suggestions=tuple(suggestions),
    )


def _disputed_keys(recipe: Recipe) -> frozenset[str]:
    """Return the keys of the file's columns whose headers fit more than one of the table's."""
    return frozenset(each.column or "" for each in recipe.problems if each.code == "ambiguous-header")


def _chosen_names(specs: Sequence[ColumnSpec], load: Load, names: set[str]) -> dict[str, str]:
    """Return, by key, which of the table's physical names a person has given to each of the file's columns."""
    return {spec.key: name for spec in specs if (name := load.edits.get(spec.key, NO_EDIT).name) and name in names}


def _matched_by_header(
    specs: Sequence[ColumnSpec], columns: Mapping[str, Column], free: set[str]
) -> list[tuple[ColumnSpec, Column]]:
    """Pair the file's columns with those of the table that their headers match, where these are still free."""
    return [(spec, column) for spec in specs if (column := columns.get(spec.table_key)) and column.name in free]


def _displaced(specs: Sequence[ColumnSpec], columns: Mapping[str, Column], free: set[str]) -> list[ColumnSample]:
    """Return the file's columns whose headers match one of the table's that a person's mapping has taken."""
    return [
        ColumnSample(id=spec.key, names=(spec.header,), place=place)
        for place, spec in enumerate(specs)
        if spec.table_key in columns and columns[spec.table_key].name not in free
    ]


def _left_to_map(unmatched: Sequence[ColumnSample], chosen: Mapping[str, str], load: Load) -> list[ColumnSample]:
    """Return those of the file's unmatched columns that a person has neither mapped nor left out."""
    left_out = {key for key, edit in load.edits.items() if edit.include is False}
    return [each for each in unmatched if each.id not in chosen and each.id not in left_out]


def _remembered_names(by_header: Sequence[tuple[ColumnSpec, Column]], disputed: frozenset[str]) -> dict[str, str]:
    """Return, by key, the physical names of the matches that are disputed or rest on an earlier file's mapping."""
    return {
        spec.key: column.name
        for spec, column in by_header
        if spec.key in disputed or not _is_own_name(spec.header, column)
    }


def _declined_marks(table: Table, load: Load) -> set[str]:
    """Return the marks of the suggested pairs that were turned down, in this load or an earlier one."""
    return {*load.declined_marks, *(mark for source in table.recipes for mark in source.declined)}


def _is_own_name(header: str, column: Column) -> bool:
    return fold(header) in map(fold, (column.header, column.display_name, column.name))
