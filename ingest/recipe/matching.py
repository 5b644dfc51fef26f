"""Which of a file's columns is which of a table's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ingest.blocks import Field
from ingest.names import fold, pair_names, physical_name
from ingest.problems import Problem
from ingest.recipe import Recipe
from ingest.schema import Column, Schema

Naming = list[tuple[str, str]]
"""One way to name a table's columns: the key of each, and what it is called."""

_RENAME_LIKENESS = 0.6
"""How alike two names must be, from 0 to 1, to be offered as a rename, as `Customer_name` and `Customer` are."""
_RENAME_NEIGHBOURS = 25
"""A rename is sought this far on either side, which keeps the search linear in a very wide table."""


@dataclass(frozen=True)
class ColumnMatch:
    """The result of matching a file's headers to a table's columns."""

    columns: dict[str, Column]
    """The table's column for each of the file's keys that has one. It may be a column that the table leaves out."""
    mapped: set[str]
    """The keys that a person mapped to another column than their header would have matched."""
    doubts: list[Problem]


def match_columns(
    schema: Schema,
    fields: Sequence[Field],
    mapping: Mapping[str, str],
    likely: Sequence[Recipe] = (),
    others: Sequence[Recipe] = (),
) -> ColumnMatch:
    """Match a file's headers to a table's columns. `mapping` is the person's, from a key to a physical name.

    A column goes by its header in any source, its display name or its physical name. One column's display name may be
    another's header, so the naming that explains most of the file goes first. If two explain as much, the `likely`
    sources go before the table's own names, and the `others` after them.
    """
    by_key, headers = {column.key: column for column in schema.columns}, [(each.key, each.header) for each in fields]
    own = _own_namings(schema)
    namings = [*(_naming_in(each, by_key) for each in likely), *own, *(_naming_in(each, by_key) for each in others)]

    def pair_all(found: dict[str, str]) -> dict[str, str]:
        for naming in sorted(namings, key=lambda each: -len(pair_names(headers, each, found))):
            found = pair_names(headers, naming, found)
        return found

    keys = {column.name: column.key for column in schema.included}
    wanted = {each.key: keys[mapping[each.key]] for each in fields if mapping.get(each.key) in keys}
    by_header = pair_all({})
    mapped = {key: target for key, target in wanted.items() if by_header.get(key) != target}
    found = pair_all(wanted) if mapped else by_header
    doubts = [*_mapped_twice(wanted, by_key), *_ambiguous(headers, own, wanted, by_key)]
    return ColumnMatch({key: by_key[found[key]] for key, _ in headers if key in found}, set(mapped), doubts)


def known_headers(schema: Schema, recipes: Iterable[Recipe]) -> set[str]:
    """Return every name, folded, by which a file can give one of the table's columns."""
    names = {name for naming in _own_namings(schema) for _, name in naming}
    return set(map(fold, names.union(spec.header for recipe in recipes for spec in recipe.columns)))


def likely_renames(schema: Schema, fields: Sequence[Field], matched: Mapping[str, Column]) -> dict[str, str]:
    """Return a mapping to offer: new columns that resemble a missing one, or have its place and its type."""
    taken = {column.key for column in matched.values()}
    missing = [(place, each) for place, each in enumerate(schema.columns) if each.include and each.key not in taken]
    new = [(place, field) for place, field in enumerate(fields) if field.key not in matched]
    scores = [
        (_likeness(field, column, is_same_place=here == there), field, column)
        for rank, (here, field) in enumerate(new)
        for there, column in missing[max(rank - _RENAME_NEIGHBOURS, 0) : rank + _RENAME_NEIGHBOURS]
    ]
    renames: dict[str, str] = {}
    for score, field, column in sorted(scores, key=lambda scored: -scored[0]):
        if score >= _RENAME_LIKENESS and field.key not in renames and column.key not in taken:
            renames[field.key] = column.name
            taken.add(column.key)
    return renames


def _likeness(field: Field, column: Column, is_same_place: bool) -> float:
    by_place = _RENAME_LIKENESS if is_same_place and field.type in (None, column.type) else 0
    return by_place + SequenceMatcher(None, physical_name(field.header).lower(), column.name.lower()).ratio()


def _own_namings(schema: Schema) -> list[Naming]:
    """Return the headers, display names and physical names. Only by its header is a left-out column known."""
    included = schema.included
    headers = [(column.key, column.header) for column in schema.columns]
    return [headers, [(c.key, c.display_name) for c in included], [(c.key, c.name) for c in included]]


def _naming_in(recipe: Recipe, columns: Mapping[str, Column]) -> Naming:
    return [(spec.table_key, spec.header) for spec in recipe.columns if spec.table_key in columns]


def _mapped_twice(wanted: Mapping[str, str], columns: Mapping[str, Column]) -> Iterator[Problem]:
    first = {target: key for key, target in reversed(list(wanted.items()))}
    for key, target in wanted.items():
        if first[target] != key:
            message = f"{columns[target].name!r} is mapped to twice."
            yield Problem("wrong-mapping", message, "Map it to another.", column=key, setting="mapping")


def _ambiguous(
    headers: Naming, own: list[Naming], wanted: Mapping[str, str], columns: Mapping[str, Column]
) -> Iterator[Problem]:
    """Yield the headers that are one column's original header and another's display name, if nothing decides."""
    by_header, by_display_name = (pair_names(headers, naming, wanted) for naming in own[:2])
    for key, target in by_header.items() if len(by_header) == len(by_display_name) else ():
        if (other := by_display_name.get(key, target)) != target:
            first, second = columns[target].name, columns[other].name
            message = f"This is the original header of {first} and the display name of {second}."
            yield Problem("ambiguous-header", message, "Map it to the one meant.", column=key, setting="mapping")
