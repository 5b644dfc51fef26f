"""Rewrites an Avro schema so that fastavro decodes the same bytes with nothing lost.

Logical types are renamed to `meaning`, because fastavro's own conversions fail on far dates and count a month as 30
days. In a union of several types, each becomes a record with one field, so that a value shows which branch it took.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Self

import fastavro

from ingest import limits

Node = Any
"""A type as Avro writes it: a name, a list for a union, or a dict."""


@dataclass(frozen=True)
class AvroSchema:
    """A file's rewritten schema: the record that is a row, and the named types that it may refer to."""

    row: Node
    """The record that is a row. Any other schema becomes its one field, `value`."""
    named: dict[str, Node]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse and rewrite the schema in a file's header."""
        serials = count()
        row = json.loads(text, object_hook=partial(_rewritten, serials))
        if not (isinstance(row, dict) and row["type"] == "record"):
            row = record("_Row", [_rewritten(serials, {"name": "value", "type": row})])
        limits.COLUMNS.enforce(len(row["fields"]))
        named: dict[str, Node] = {}
        return cls(fastavro.parse_schema(row, named), named)

    @property
    def columns(self) -> list[tuple[str, Node]]:
        """Return the name and type of each field of a row."""
        return [(field["name"], field["type"]) for field in self.row["fields"]]

    def branches(self, node: Node) -> list[dict[str, Any]]:
        """Return the types other than null that a value can have, with names resolved."""
        found = (self.named.get(each, {"type": each}) if isinstance(each, str) else each for each in _union(node))
        return [each for each in found if each["type"] != "null"]

    def allows_null(self, node: Node) -> bool:
        """Tell whether a value of this type can be null."""
        return len(self.branches(node)) < len(_union(node))


def record(name: str, fields: list[Node]) -> Node:
    """Return the schema of a record."""
    return {"type": "record", "name": name, "fields": fields}


def _union(node: Node) -> list[Node]:
    """Return the branches of a union, or any other type as the only branch."""
    return node if isinstance(node, list) else [node]


def _rewritten(serials: Iterator[int], node: dict[str, Any]) -> Node:
    """Rewrite one object of the schema, as the module's docstring describes."""
    node.pop("default", None)  # Reading needs none, and older writers left wrong ones.
    if "logicalType" in node:
        node["meaning"] = node.pop("logicalType")
    if node.get("type") == "error":
        node["type"] = "record"
    for key in ("type", "items", "values"):
        union = node.get(key)
        if isinstance(union, list) and sum(not _is_null(branch) for branch in union) > 1:
            node[key] = [branch if _is_null(branch) else _tagged(branch, next(serials)) for branch in union]
    return node


def _is_null(node: Node) -> bool:
    """Tell whether a type is null, in either of its spellings."""
    return node in ("null", {"type": "null"})


def _tagged(branch: Node, serial: int) -> Node:
    """Wrap a union's branch in a record, whose one field's name tells which branch a value took."""
    return record(f"_Branch{serial}", [{"name": f"branch{serial}", "type": branch}])
