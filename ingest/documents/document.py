"""A declared schema, and how it is laid over a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ingest.blocks import Field, fields_for
from ingest.names import pair_names, physical_names
from ingest.options import Options
from ingest.problems import Problem, Refusal
from ingest.schema import Column, Edit, Schema
from ingest.steps import Step
from ingest.types import STRING


@dataclass(frozen=True)
class DeclaredColumn:
    """One column of a document. `key` tells apart columns that share a header."""

    name: str
    header: str
    key: str
    edit: Edit


@dataclass(frozen=True)
class Document:
    """A schema document: the settings, columns and steps that it declares."""

    options: Options
    columns: tuple[DeclaredColumn, ...]
    steps: tuple[Step, ...] | None = None

    def schema(self) -> Schema:
        """Return the schema for a table that is made without a file. Raise a Refusal if a column has no type."""
        fix = "Give it a type, and answer any question about it."
        untyped = [column.name for column in self.columns if column.edit.type is None]
        if untyped:
            raise Refusal(*(Problem("missing-type", "This column has no type.", fix, column=name) for name in untyped))
        return self.draft()

    def draft(self) -> Schema:
        """Return the declared schema, with STRING wherever the type is left to a file."""
        fields = fields_for(column.header for column in self.columns)
        columns = (
            each.edit.apply(
                Column(
                    key=field.key,
                    header=each.header,
                    name=each.name,
                    display_name=each.header or each.name,
                    type=STRING,
                )
            )
            for each, field in zip(self.columns, fields, strict=True)
        )
        return Schema(tuple(columns))

    def edits(self, fields: Iterable[Field]) -> dict[str, Edit]:
        """Return the declared columns as edits, by the keys of the file's columns.

        Columns that `fields` lacks go by their own header, since a JSON key may first appear after the sample.
        """
        matched = self._match(list(fields))
        late = {column.key: column.edit for place, column in enumerate(self.columns) if place not in matched}
        return late | {key: self.columns[place].edit for place, key in matched.items()}

    def missing(self, checked: Schema) -> list[Problem]:
        """Return a problem for each declared column that the checked file does not have."""
        found = self._match([Field(column.key, column.header) for column in checked.columns if column.declared])
        return [
            declared_but_missing(column.key)
            for place, column in enumerate(self.columns)
            if place not in found and column.edit.include is not False
        ]

    def _match(self, fields: Sequence[Field]) -> dict[int, str]:
        """Return the key of the file's column for each declared column's place. Closer likenesses are paired first."""
        keys, headers = [field.key for field in fields], [field.header for field in fields]
        matched: dict[str, str] = {}
        for own, present in (("key", keys), ("header", headers), ("name", headers), ("name", physical_names(headers))):
            declared = ((str(place), getattr(column, own)) for place, column in enumerate(self.columns))
            matched = pair_names(declared, zip(keys, present, strict=True), matched)
        return {int(place): key for place, key in matched.items()}


def with_names(columns: Sequence[DeclaredColumn]) -> list[DeclaredColumn]:
    """Name each column that has no name yet as an upload would: `Price $` and `Price %` become Price and Price_2."""
    given = [column.name for column in columns if column.name]
    derived = iter(physical_names((column.header for column in columns if not column.name), taken=given))
    return [replace(column, name=column.name or next(derived)) for column in columns]


def declared_but_missing(key: str) -> Problem:
    """Return the problem of a declared column that the file lacks."""
    fix = "Give its header as the file spells it, or take it out of the schema."
    return Problem("declared-column-missing", "The schema has a column that the file lacks.", fix, column=key)
