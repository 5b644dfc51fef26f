"""Model attributes that hold typed values, which are stored as JSON text."""

from functools import lru_cache
from typing import Generic, TypeVar

import msgspec

Value = TypeVar("Value")
LONG = 50_000
"""JSON of at least this many characters is decoded once and shared."""


def encode(value: object) -> str:
    """Return the value as JSON text."""
    return msgspec.json.encode(value).decode()


def _decode(name: str, text: str) -> object:
    from scrydon.uploads.records import TYPES  # It brings Polars, which loading the models must not.

    return msgspec.json.decode(text, type=TYPES[name])


# Every edit of a wide file needs the same findings several times, and nothing changes a decoded value in place.
_decode_once = lru_cache(maxsize=6)(_decode)


class Stored(Generic[Value]):
    """The value that the model's text field `<name>_json` holds. For a wide file, a JSONField is too slow."""

    def __set_name__(self, model: type, name: str) -> None:
        self._name, self._field, self._cache = name, f"{name}_json", f"_{name}_decoded"

    def __get__(self, row: object, model: type) -> Value:
        text = getattr(row, self._field)
        if getattr(row, self._cache, (None,))[0] is not text:
            decode = _decode if len(text) < LONG else _decode_once
            setattr(row, self._cache, (text, decode(self._name, text)))
        value: Value = getattr(row, self._cache)[1]
        return value

    def __set__(self, row: object, value: Value) -> None:
        setattr(row, self._field, encode(value))
