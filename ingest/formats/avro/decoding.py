"""Decodes rows of Avro into one Arrow array for each column."""

import json
from collections.abc import Sequence
from decimal import Decimal
from io import BytesIO
from itertools import chain
from typing import Any

import fastavro
import polars as pl
import pyarrow as pa

from ingest import limits
from ingest.formats.arrow import json_text
from ingest.formats.arrow.cell_text import INTERVAL
from ingest.formats.avro.container import MAGIC, SYNC_BYTES, EncodedRows, refuse_if_damaged
from ingest.formats.avro.panics import unprinted_panics
from ingest.formats.avro.schema import AvroSchema, Node, record
from ingest.types import MAX_PRECISION

_LONGEST_FIXED = 256
_LARGEST_WRITTEN_SCALE = 1000

PRIMITIVE_DTYPES: dict[str, pl.DataType] = {
    "boolean": pl.Boolean(),
    "int": pl.Int32(),
    "long": pl.Int64(),
    "float": pl.Float32(),
    "double": pl.Float64(),
    "bytes": pl.Binary(),
    "fixed": pl.Binary(),
    "string": pl.String(),
    "enum": pl.String(),
}

_UNITS = {"millis": "ms", "micros": "us", "nanos": "ns"}
_TEMPORAL_TYPES = {
    ("int", "date"): pa.date32(),
    ("int", "time-millis"): pa.time32("ms"),
    ("long", "time-micros"): pa.time64("us"),
    **{("long", f"timestamp-{name}"): pa.timestamp(unit, "UTC") for name, unit in _UNITS.items()},
    **{("long", f"local-timestamp-{name}"): pa.timestamp(unit) for name, unit in _UNITS.items()},
}
_FIXED_TYPES = {(16, "uuid"): pa.uuid(), (12, "duration"): INTERVAL}


def arrays_of(schema: AvroSchema, rows: EncodedRows) -> list[pa.Array]:
    """Return an array for each column of these rows."""
    with refuse_if_damaged():
        # Polars sets memory aside by the stated count and sizes, so it gets only those that can be true.
        is_possible = 0 < rows.count * len(schema.columns) <= len(rows.data)
        if not (is_possible and all(_is_plain(schema, node) for _, node in schema.columns)):
            return _by_fastavro(schema, rows)
    with unprinted_panics(), refuse_if_damaged():
        return _by_polars(schema, rows)


def _is_plain(schema: AvroSchema, node: Node) -> bool:
    """Tell whether a type is one primitive, perhaps nullable, which Polars can decode."""
    if isinstance(node, list) and len(node) != 2:
        return False
    branches = schema.branches(node)
    return (
        len(branches) == 1 and branches[0]["type"] in PRIMITIVE_DTYPES and branches[0].get("size", 0) <= _LONGEST_FIXED
    )


def _by_polars(schema: AvroSchema, rows: EncodedRows) -> list[pa.Array]:
    """Decode the rows with Polars.

    It is many times as fast, but knows no maps, unions or named types, so it is told only the stored types.
    """
    columns = {f"c{index}": node for index, (_, node) in enumerate(schema.columns)}
    stored_row = record("Row", [{"name": name, "type": _stored(schema, node, name)} for name, node in columns.items()])
    # Polars does not mind bytes left over, so a known row is added: it is read back only if the others end exactly.
    known = {name: _sentinel_value(*schema.branches(node)) for name, node in columns.items()}
    data = rows.data + _encoded(stored_row, known)
    header = MAGIC + _encoded({"type": "map", "values": "string"}, {"avro.schema": json.dumps(stored_row)})
    sizes, sync = _encoded("long", rows.count + 1) + _encoded("long", len(data)), bytes(SYNC_BYTES)
    frame = pl.read_avro(BytesIO(b"".join([header, sync, sizes, data, sync])))
    if frame.row(-1, named=True) != known:
        raise ValueError("the block is not as long as its rows")
    arrays = []
    for stored, (_, node) in zip(frame.head(-1), schema.columns, strict=True):
        (branch,) = schema.branches(node)
        is_enum = branch["type"] == "enum"
        arrays.append(
            scalars(pl.Series(branch["symbols"]).gather(stored.cast(pl.UInt32)) if is_enum else stored, branch)
        )
    return arrays


def _stored(schema: AvroSchema, node: Node, name: str) -> Node:
    """Return the primitive type in which a plain type is stored."""
    if isinstance(node, list):
        return [_stored(schema, each, name) if schema.branches(each) else "null" for each in node]
    (branch,) = schema.branches(node)
    if branch["type"] == "fixed":
        return {"type": "fixed", "name": name, "size": branch["size"]}
    return "int" if branch["type"] == "enum" else branch["type"]


def _sentinel_value(branch: dict[str, Any]) -> Any:
    """Return an unusual value of this type, for the row that proves where the others end."""
    others = {"boolean": True, "string": "\0end", "bytes": b"\0end", "fixed": b"\xfe" * branch.get("size", 0)}
    return others.get(branch["type"], -7_654_321)


def _by_fastavro(schema: AvroSchema, rows: EncodedRows) -> list[pa.Array]:
    """Decode rows of any schema with fastavro."""
    decoded = _decoded(schema, rows)
    return [_array(schema, node, [row[name] for row in decoded]) for name, node in schema.columns]


def _decoded(schema: AvroSchema, rows: EncodedRows) -> Any:
    """Return each row as a dict. They are read as one array, in one call."""
    data = BytesIO(_encoded("long", rows.count) + rows.data + (b"\0" if rows.count else b""))
    decoded = fastavro.schemaless_reader(data, {"type": "array", "items": schema.row})
    if data.read(1):
        raise ValueError("the block is longer than its rows")
    return decoded


def _array(schema: AvroSchema, node: Node, values: Sequence[Any]) -> pa.Array:
    """Return decoded values as an array: of their own type if they are primitive, and otherwise of JSON."""
    match schema.branches(node):
        case []:
            return pa.nulls(len(values))
        case [branch] if branch["type"] in PRIMITIVE_DTYPES:
            return scalars(pl.Series(values, dtype=PRIMITIVE_DTYPES[branch["type"]]), branch)
    return pa.json_(pa.large_string()).wrap_array(_json(schema, node, values, 0).to_arrow())


def _json(schema: AvroSchema, node: Node, values: Sequence[Any], depth: int) -> pl.Series:
    """Return decoded values as JSON text. A recursive schema is followed only as deep as the values go."""
    texts = pl.repeat(None, len(values), dtype=pl.String, eager=True)
    places = [place for place, value in enumerate(values) if value is not None]
    if not places:
        return texts
    limits.NESTING.enforce(depth)
    branches = schema.branches(node)
    if len(branches) == 1:
        return texts.scatter(places, _branch_json(schema, branches[0], [values[place] for place in places], depth))
    for (tag,) in (branch["fields"] for branch in branches):
        if taken := [place for place in places if tag["name"] in values[place]]:
            texts.scatter(taken, _json(schema, tag["type"], [values[place][tag["name"]] for place in taken], depth))
    return texts


def _branch_json(schema: AvroSchema, branch: dict[str, Any], values: Sequence[Any], depth: int) -> pl.Series:
    """Return values as JSON text, where all have this one type and none is null."""
    if branch["type"] in PRIMITIVE_DTYPES:
        return json_text.json_of(_array(schema, branch, values))
    if branch["type"] == "record":
        fields = {field["name"]: field["type"] for field in branch["fields"]}
        members = [_json(schema, node, [each[name] for each in values], depth + 1) for name, node in fields.items()]
        return json_text.objects(list(fields), members, len(values))
    lengths, contents = pl.Series(list(map(len, values))), list(chain.from_iterable(values))
    if branch["type"] == "array":
        return json_text.lists(lengths, _json(schema, branch["items"], contents, depth + 1))
    items = _json(schema, branch["values"], [item for each in values for item in each.values()], depth + 1)
    return json_text.maps(lengths, json_text.quoted(pl.Series(contents, dtype=pl.String)), items)


def _encoded(schema: Node, value: Any) -> bytes:
    """Return a value in Avro's binary encoding."""
    out = BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def scalars(stored: pl.Series, node: dict[str, Any]) -> pa.Array:
    """Return stored values in their logical type.

    One that is unknown or wrongly declared is ignored, as the specification asks.
    """
    meaning = str(node.get("meaning"))
    if meaning == "decimal" and stored.dtype == pl.Binary:
        precision, scale = node.get("precision"), node.get("scale", 0)
        if isinstance(precision, int) and isinstance(scale, int) and precision > 0 and 0 <= scale <= precision:
            return _decimals(stored, precision, scale)
    array = stored.to_arrow(compat_level=pl.CompatLevel.oldest())
    if kind := _TEMPORAL_TYPES.get((node["type"], meaning)):
        return array.view(kind)
    if kind := _FIXED_TYPES.get((node.get("size", 0), meaning)):
        return kind.wrap_array(array.cast(kind.storage_type))
    return array


def _decimals(stored: pl.Series, precision: int, scale: int) -> pa.Array:
    """Return stored bytes as decimals, or as text if they have too many digits."""
    unscaled = [None if each is None else int.from_bytes(each, signed=True) for each in stored.to_list()]
    widest = max(map(abs, filter(None, unscaled)), default=0)
    if precision <= MAX_PRECISION and widest < 10**precision:
        whole = pl.Series(unscaled, dtype=pl.Int128).cast(pl.Decimal(MAX_PRECISION, 0))
        return whole.to_arrow().view(pa.decimal128(precision, scale))
    # Without a format, a huge scale costs no more than its exponent.
    spelling = "f" if scale < _LARGEST_WRITTEN_SCALE else ""
    texts = [None if each is None else format(Decimal(f"{each}E-{scale}"), spelling) for each in unscaled]
    return pl.Series(texts, dtype=pl.String).to_arrow()
