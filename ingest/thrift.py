"""Reading and writing Thrift's compact protocol, in which a Parquet file's footer is written.

No definition of the structures is needed: each field keeps its type, so what is read can be changed and written again.
"""

from io import BytesIO
from typing import Any, NamedTuple, TypeAlias

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT = range(1, 13)
_LONG_LIST = 15
_LARGEST_STEP = 15

Struct: TypeAlias = dict[int, "Value"]
"""A structure's fields, by their ids."""


class Value(NamedTuple):
    """A value with its type. That of a list is a list of such values, and that of a structure is a `Struct`."""

    kind: int
    value: Any
    item_kind: int = 0


def decode(data: bytes) -> Struct:
    """Return the structure that the bytes begin with. Parquet has no maps, so they raise a ValueError."""
    return _read_struct(BytesIO(data))


def _read_struct(source: BytesIO) -> Struct:
    fields, number = {}, 0
    while head := source.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _read(source, I16).value
        fields[number] = Value(kind, None) if kind in (TRUE, FALSE) else _read(source, kind)
    return fields


def _read(source: BytesIO, kind: int) -> Value:
    if I16 <= kind <= I64:
        zigzag = _read_unsigned(source)
        return Value(kind, (zigzag >> 1) ^ -(zigzag & 1))
    if kind == STRUCT:
        return Value(kind, _read_struct(source))
    if kind in (LIST, SET):
        length, item_kind = divmod(source.read(1)[0], 16)
        length = _read_unsigned(source) if length == _LONG_LIST else length
        return Value(kind, [_read(source, item_kind) for _ in range(length)], item_kind)
    if kind == BINARY:
        return Value(kind, source.read(_read_unsigned(source)))
    if kind in (TRUE, FALSE, BYTE, DOUBLE):
        return Value(kind, source.read(8 if kind == DOUBLE else 1))
    raise ValueError(f"Thrift's type {kind} is not one that Parquet uses.")


def _read_unsigned(source: BytesIO) -> int:
    number = shift = 0
    while (byte := source.read(1)[0]) >= 128:
        number |= (byte - 128) << shift
        shift += 7
    return number | byte << shift


def encode(fields: Struct) -> bytes:
    """Return the bytes of a structure."""
    out = bytearray()
    _write_struct(out, fields)
    return bytes(out)


def _write_struct(out: bytearray, fields: Struct) -> None:
    last = 0
    for number in sorted(fields):
        field = fields[number]
        if 0 < number - last <= _LARGEST_STEP:
            out.append((number - last) * 16 + field.kind)
        else:
            out.append(field.kind)
            _write(out, Value(I16, number))
        if field.kind not in (TRUE, FALSE):
            _write(out, field)
        last = number
    out.append(0)


def _write(out: bytearray, written: Value) -> None:
    kind, value, item_kind = written
    if I16 <= kind <= I64:
        _write_unsigned(out, (value << 1) ^ (value >> 63))
    elif kind == STRUCT:
        _write_struct(out, value)
    elif kind in (LIST, SET):
        out.append(min(len(value), _LONG_LIST) * 16 + item_kind)
        if len(value) >= _LONG_LIST:
            _write_unsigned(out, len(value))
        for item in value:
            _write(out, item)
    else:
        if kind == BINARY:
            _write_unsigned(out, len(value))
        out += value


def _write_unsigned(out: bytearray, number: int) -> None:
    while number >= 128:
        out.append(number % 128 + 128)
        number >>= 7
    out.append(number)
