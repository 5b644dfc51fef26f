"""Which of a file's columns is which of a table's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ingest.blocks import Field
from ingest.names import fold, pair_names
from ingest.problems import Problem
from ingest.recipe import Recipe
from ingest.schema import Column, Schema

Naming = list[tuple[str, str]]
"""One way to name a table's columns: the key of each, and what it is called."""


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
    of_likely = [_naming_in(each, by_key) for each in likely]
    namings = [*of_likely, *own, *(_naming_in(each, by_key) for each in others)]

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
    doubts += _disputed(headers, of_likely, found, wanted)
    return ColumnMatch({key: by_key[found[key]] for key, _ in headers if key in found}, set(mapped), doubts)


def known_headers(schema: Schema, recipes: Iterable[Recipe]) -> set[str]:
    """Return every name, folded, by which a file can give one of the table's columns."""
    names = {name for naming in _own_namings(schema) for _, name in naming}
    return set(map(fold, names.union(spec.header for recipe in recipes for spec in recipe.columns)))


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
            yield Problem(
                "wrong-mapping", message, "Map one of the two to a different column.", column=key, setting="mapping"
            )


def _ambiguous(
    headers: Naming, own: list[Naming], wanted: Mapping[str, str], columns: Mapping[str, Column]
) -> Iterator[Problem]:
    """Yield the headers that are one column's original header and another's display name, if nothing decides."""
    by_header, by_display_name = (pair_names(headers, naming, wanted) for naming in own[:2])
    for key, target in by_header.items() if len(by_header) == len(by_display_name) else ():
        if (other := by_display_name.get(key, target)) != target:
            first, second = columns[target].name, columns[other].name
            message = f"This is the original header of {first} and the display name of {second}."
            yield Problem(
                "ambiguous-header", message, "Map it to the column that you mean.", column=key, setting="mapping"
            )


def _disputed(
    headers: Naming, sources: list[Naming], found: Mapping[str, str], wanted: Mapping[str, str]
) -> Iterator[Problem]:
    """Yield the headers that two sources give to different columns, if the file is as near to one as to the other.

    One sender's `Name` is the customer and another's the product, which says nothing about a third sender's.
    """
    readings = [pair_names(headers, naming, wanted) for naming in sources] if len(sources) > 1 else []
    most = max(map(len, readings), default=0)
    nearest = [(reading, naming) for reading, naming in zip(readings, sources, strict=False) if len(reading) == most]
    if any(most in (len(headers), len(naming)) for _, naming in nearest):
        return  # It is that source's file, at most with a column more or less.
    for key, target in found.items():
        if any(reading.get(key, target) != target for reading, _ in nearest):
            message = "Earlier files had this header for two different columns."
            yield Problem(
                "ambiguous-header", message, "Map it to the column that you mean.", column=key, setting="mapping"
            )
