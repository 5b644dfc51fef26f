"""A column that a step makes or changes is at least as protected as the columns that its values come from.

Those columns are its parents. If a step splits a confidential Email into User and Domain, both are confidential too.
Otherwise a step would be a way round a mask.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ingest.blocks import HEADER_OF
from ingest.names import fold
from ingest.problems import Problem
from ingest.recipe.memory import lineage_of
from ingest.schema import LEVELS, Column, Edit
from ingest.types import STRING
from scrydon.governance.levels import (
    INTERNAL,
    OUTSIDER,
    PUBLIC,
    RESTRICTED,
    as_strict_as,
    higher,
    is_sensitive,
    mask_for,
    under,
)
from scrydon.governance.masks import DENY, MASKS
from scrydon.tables.loading.checking import FileCheck
from scrydon.tables.models import Table


def levels_of_earlier_columns(table: Table | None, checked: FileCheck) -> dict[str, str]:
    """Return, by physical name, the highest level that earlier steps gave to values which now go somewhere new.

    If Name and Email were joined into a confidential Contact, a new column made from Email begins as confidential.
    """
    if table is None or not any(recipe.steps for recipe in table.recipes):
        return {}
    stored = {column.key: column for column in _stored_columns(table)}
    levels: dict[str, str] = {}
    went_into: dict[str, set[str]] = defaultdict(set)
    for spec in (spec for recipe in table.recipes for spec in recipe.columns if spec.table_key in stored):
        went_into[spec.table_key].update(spec.lineage)
        for parent in spec.lineage:
            levels[parent] = higher(levels.get(parent, LEVELS[0]), stored[spec.table_key].classification)
    found, specs = {}, checked.recipe.by_key
    for column in checked.findings.schema.included:
        table_key = specs[column.key].table_key if column.key in specs else ""
        own = () if table_key else (column.key,)
        parents = {key for key in checked.findings.columns[column.key].made_from or () if key != column.key}
        if new := levels.keys() & set(lineage_of([*own, *parents])) - went_into[table_key]:
            found[column.name] = max((levels[parent] for parent in new), key=LEVELS.index)
    return found


class Parents:
    """The levels and masks of the columns that steps read.

    A parent may be in the file, or only in the table, as Email is once a step has replaced it by User and Domain.
    """

    def __init__(
        self, table: Table | None, checked: FileCheck, edits: Mapping[str, Edit], proposed: Sequence[Column]
    ) -> None:
        self._findings = checked.findings
        self._by_key: dict[str, list[Column]] = defaultdict(list)
        if not checked.recipe.all_steps:
            return
        stored = {column.key: column for column in _stored_columns(table)} if table else {}
        for column in stored.values():
            self._by_key[fold(column.key)].append(column)
        for spec in (spec for recipe in (table.recipes if table else ()) for spec in recipe.columns):
            self._by_key[fold(spec.key)] += [stored[spec.table_key]] if spec.table_key in stored else []
        for key, edit in edits.items():
            if edit.classification in LEVELS or edit.masks:
                self._by_key[fold(key)].append(edit.apply(_stand_in(key)))
        final = {column.name: column for column in proposed if column.include}
        for column in checked.findings.schema.included:
            if column.name in final:  # This load may lower it, under the rules for that.
                self._by_key[fold(column.key)] = [final[column.name]]

    def passed_on(self, proposed: Sequence[Column], level: str) -> list[Column]:
        """Return the columns, each with a level and masks at least as strict as those of its parents."""
        keys = {column.name: column.key for column in self._findings.schema.included}

        def protected(column: Column) -> Column:
            key = keys.get(column.name) if column.include else None
            made_from = self._findings.columns[key].made_from or () if key else ()
            parents = self._columns([each for each in made_from if each != key])
            if not (parents and _is_sound(column)):
                return column
            highest = higher(column.classification, *(each.classification for each in parents))
            with_masks = [under(each, level) for each in (column, *parents)]
            kinds = (each.kind for each in (column, *parents) if each.kind)
            kind = column.kind if "kind" in column.declared else next(kinds, "")
            return replace(column, classification=highest, kind=kind, masks=as_strict_as(*with_masks).masks)

        return list(map(protected, proposed)) if level in LEVELS else list(proposed)

    def header_problems(self) -> Iterator[Problem]:
        """Yield a problem if a step turns a protected column's values into headers, which no mask covers."""
        keys = [key for effect in self._findings.effects for key in effect.headers_from]
        if any(is_sensitive(column.classification) or column.masks for column in self._columns(keys)):
            message = "A step turns the values of a protected column into headers, which no mask covers."
            yield Problem(
                "protected-values-as-headers", message, "Remove the step, or have the column's level lowered."
            )

    def _columns(self, keys: Sequence[str]) -> list[Column]:
        return [
            _header_of(each) if key.startswith(HEADER_OF) else each
            for key in keys
            for each in self._by_key.get(fold(key.removeprefix(HEADER_OF)), ())
            if _is_sound(each)
        ]


def _header_of(column: Column) -> Column:
    """Return the column with the protection that its header needs. A mask hides a header only by withholding it."""
    if column.classification == RESTRICTED:
        return column
    is_public = mask_for(column, PUBLIC, OUTSIDER) != DENY
    masks = {role: mask for role, mask in column.masks.items() if mask == DENY}
    return replace(column, classification=PUBLIC if is_public else INTERNAL, masks=masks)


def _stored_columns(table: Table) -> list[Column]:
    """Return the table's columns, with those that were dropped, whose last level goes on covering their values."""
    return [*table.schema.columns, *(each.column for each in table.dropped.values())]


def _stand_in(key: str) -> Column:
    return Column(key=key, header=key, name=key, display_name=key, type=STRING)


def _is_sound(column: Column) -> bool:
    """Tell whether the column's level and masks exist. The schema's own check reports those that do not."""
    return column.classification in LEVELS and set(column.masks.values()) <= MASKS.keys()
