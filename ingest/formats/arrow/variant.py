"""Writes the values of Parquet's VARIANT type as JSON, whether they are stored whole or shredded into columns."""

import math
import struct
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any
from uuid import UUID

import msgspec
import polars as pl
import pyarrow as pa

from ingest import limits

_PRIMITIVE, _SHORT_STRING, _OBJECT = 0, 1, 2
_CONSTANTS = {0: None, 1: True, 2: False}
_INTEGER_BYTES = {3: 1, 4: 2, 5: 4, 6: 8}
_FLOAT_FORMATS = {7: "<d", 14: "<f"}
_DECIMAL_BYTES = {8: 4, 9: 8, 10: 16}
_DATE, _INSTANT, _DATETIME, _BINARY, _STRING, _TIME, _NANO_INSTANT, _NANO_DATETIME, _UUID = 11, 12, 13, *range(15, 21)
_EPOCH = datetime(1970, 1, 1)
_MISSING = object()
_ENCODER = msgspec.json.Encoder(decimal_format="number", enc_hook=lambda moment: moment.isoformat())


def is_variant(kind: pa.DataType) -> bool:
    """Tell whether a type has the members of a VARIANT. pyarrow does not pass on the label, nor does Spark write it."""
    if not pa.types.is_struct(kind) or set(kind.names) - {"typed_value"} not in ({"metadata", "value"}, {"metadata"}):
        return False
    members = [member for member in kind if member.name != "typed_value"]
    are_bytes = all(member.type in (pa.binary(), pa.large_binary(), pa.binary_view()) for member in members)
    return are_bytes and kind.num_fields > 1 and not kind.field("metadata").nullable


def variants_as_json(array: pa.Array) -> pl.Series:
    """Return each value as JSON text. It raises ArrowInvalid if one is damaged."""
    try:
        texts = [row and _json(row, array.type) for row in array.to_pylist()]
    except (ValueError, LookupError, OverflowError, TypeError, struct.error) as error:
        raise pa.ArrowInvalid("A VARIANT is damaged.") from error
    return pl.Series(texts, dtype=pl.Binary).cast(pl.String)


def _json(row: dict[str, Any], kind: pa.DataType) -> bytes | None:
    """Return one value as JSON, or None if it is null."""
    metadata = memoryview(row["metadata"])
    width = (metadata[0] >> 6) + 1
    count = _unsigned(metadata[1:], width)
    offsets, names = _numbers(metadata[1 + width :], width, count + 1), metadata[1 + width * (count + 2) :]
    if offsets != sorted(offsets):
        raise ValueError("The keys overlap.")
    value = _Decoder([str(names[start:end], "utf-8") for start, end in pairwise(offsets)]).shredded(row, kind, 0)
    return None if value is None or value is _MISSING else _ENCODER.encode(value)


class _Decoder:
    """Decodes one value, whose objects refer to their keys by number."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = keys
        self._size = 0

    def shredded(self, group: dict[str, Any] | None, kind: pa.DataType, depth: int) -> Any:
        """Put together a value from its encoded part, `value`, and the part that is in columns, `typed_value`."""
        encoded, typed = (group or {}).get("value"), (group or {}).get("typed_value")
        rest = _MISSING if encoded is None else self._decode(memoryview(encoded), depth)
        if typed is None:
            return rest
        kind = kind.field("typed_value").type
        if isinstance(typed, dict):
            members = {key: self.shredded(each, kind.field(key).type, depth + 1) for key, each in typed.items()}
            members = {key: each for key, each in members.items() if each is not _MISSING}
            return dict(sorted(((rest if isinstance(rest, dict) else {}) | members).items()))
        if isinstance(typed, list):
            elements = (self.shredded(each, kind.value_type, depth + 1) for each in typed)
            return [None if each is _MISSING else each for each in elements]
        return _finite(typed) if isinstance(typed, float) else typed

    def _decode(self, data: memoryview, depth: int) -> Any:
        """Decode the value that `data` starts with."""
        limits.NESTING.enforce(depth)
        basic_type, header, body = data[0] & 3, data[0] >> 2, data[1:]
        if basic_type == _PRIMITIVE:
            value = _primitive(header, body)
        elif basic_type == _SHORT_STRING:
            value = str(_take(body, header), "utf-8")
        else:
            value = self._container(header, body, depth, is_object=basic_type == _OBJECT)
        self._count(len(value) if isinstance(value, str | bytes) else 1)
        return value

    def _container(self, header: int, body: memoryview, depth: int, *, is_object: bool) -> Any:
        """Decode an object or an array: a count, an object's keys, the offsets of the values, and the values."""
        count_width = 4 if header & (16 if is_object else 4) else 1
        key_width, offset_width = (header >> 2 & 3) + 1 if is_object else 0, (header & 3) + 1
        count, body = _unsigned(body, count_width), body[count_width:]
        offsets = _numbers(body[count * key_width :], offset_width, count + 1)
        if len(set(offsets)) < len(offsets):
            raise ValueError("Values share their bytes.")
        stored = body[count * key_width + (count + 1) * offset_width :]
        ends = dict(pairwise(sorted(offsets)))
        values = [self._decode(stored[start : ends[start]], depth + 1) for start in offsets[:-1]]
        if not is_object:
            return values
        keys = [self._keys[number] for number in _numbers(body, key_width, count)]
        self._count(sum(map(len, keys)))
        return dict(zip(keys, values, strict=True))

    def _count(self, size: int) -> None:
        """Add to the value's size, which can far outgrow its bytes since a long key is stored only once."""
        self._size += size
        if size > 1:
            limits.CELL_SIZE.enforce(self._size)


def _primitive(kind: int, data: memoryview) -> Any:
    """Decode a single value of the type with this number."""
    if kind in _CONSTANTS:
        return _CONSTANTS[kind]
    if kind in _INTEGER_BYTES:
        return _signed(data, _INTEGER_BYTES[kind])
    if kind in _FLOAT_FORMATS:
        return _finite(struct.unpack_from(_FLOAT_FORMATS[kind], data)[0])
    if kind in _DECIMAL_BYTES:
        return Decimal(f"{_signed(data[1:], _DECIMAL_BYTES[kind])}E-{data[0]}")
    if kind in (_BINARY, _STRING):
        stored = bytes(_take(data[4:], _unsigned(data, 4)))
        return stored.decode() if kind == _STRING else stored
    if kind == _UUID:
        return UUID(bytes=bytes(data[:16]))
    if kind == _DATE:
        return date(1970, 1, 1) + timedelta(_signed(data, 4))
    if kind in (_NANO_INSTANT, _NANO_DATETIME):
        seconds, fraction = divmod(_signed(data, 8), 10**9)
        return f"{(_EPOCH + timedelta(seconds=seconds)).isoformat()}.{fraction:09}" + "Z" * (kind == _NANO_INSTANT)
    moment = _EPOCH + timedelta(microseconds=_signed(data, 8))
    return {_INSTANT: moment.replace(tzinfo=UTC), _DATETIME: moment, _TIME: moment.time()}[kind]


def _finite(number: float) -> float | str:
    """Return NaN and infinity as text, since JSON has no number for them and null would hide them."""
    return number if math.isfinite(number) else str(Decimal(number))


def _take(data: memoryview, size: int) -> memoryview:
    """Return the first `size` bytes, which must all be there."""
    if len(data) < size:
        raise ValueError("The value is cut off.")
    return data[:size]


def _signed(data: memoryview, width: int) -> int:
    return int.from_bytes(_take(data, width), "little", signed=True)


def _unsigned(data: memoryview, width: int) -> int:
    return int.from_bytes(_take(data, width), "little")


def _numbers(data: memoryview, width: int, count: int) -> list[int]:
    """Return `count` unsigned numbers of `width` bytes each."""
    data = _take(data, width * count)
    return [int.from_bytes(data[start : start + width], "little") for start in range(0, len(data), width)]
