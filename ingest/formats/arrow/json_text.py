"""Writes Arrow values as JSON text, one level of nesting at a time for the whole column."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa

from ingest import limits
from ingest.column_types.nested import check_syntax
from ingest.formats.arrow.cell_text import INTERVAL, text_of
from ingest.formats.arrow.variant import is_variant, variants_as_json


def unwrapped(array: pa.Array) -> pa.Array:
    """Return the array without the encodings and labels that make no difference to its values."""
    if pa.types.is_dictionary(array.type):
        return unwrapped(array.dictionary_decode())
    if array.type == pa.bool8():
        return array.storage.cast(pa.bool_())
    if isinstance(array, pa.ExtensionArray) and not isinstance(array, pa.JsonArray):
        return array if array.type in (pa.uuid(), INTERVAL) else unwrapped(array.storage)
    return array.cast(pa.float32()) if pa.types.is_float16(array.type) else array


def json_of(array: pa.Array, depth: int = 0) -> pl.Series:
    """Return each value as JSON text, and null where the array is null."""
    limits.NESTING.enforce(depth)
    array = unwrapped(array)
    kind = array.type
    if isinstance(array, pa.JsonArray):
        return checked_json(pl.Series(array.storage))
    if is_variant(kind):
        return variants_as_json(array)
    if not pa.types.is_nested(kind):
        return _scalars(array)
    if pa.types.is_struct(kind):
        members = [json_of(member, depth + 1) for member in array.flatten()]
        return objects(kind.names, members, len(array)).set(pl.Series(array.is_null()), None)
    if pa.types.is_map(kind):
        pairs = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        keys, values = (json_of(side, depth + 1) for side in pairs.flatten().flatten())
        return maps(pl.Series(pairs.value_lengths()), keys, values)
    return lists(pl.Series(array.value_lengths()), json_of(array.flatten(), depth + 1))


def checked_json(texts: pl.Series) -> pl.Series:
    """Return the texts, or raise `msgspec.DecodeError` if one is not JSON.

    Writers label text as JSON without looking at it.
    """
    check_syntax(texts.drop_nulls().to_list())
    return texts


def objects(names: Sequence[str], members: Sequence[pl.Series], height: int) -> pl.Series:
    """Return a JSON object for each row, from the JSON of each member."""
    if not names:
        return pl.repeat("{}", height, eager=True)
    pairs = [
        key + ":" + member.fill_null("null") for key, member in zip(quoted(pl.Series(names)), members, strict=True)
    ]
    return "{" + pl.select(pl.concat_str(pairs, separator=",")).to_series() + "}"


def maps(lengths: pl.Series, keys: pl.Series, values: pl.Series) -> pl.Series:
    """Return a JSON object for each row, which takes as many of the keys and values as its length says."""
    keys = keys.zip_with(keys.str.starts_with('"'), quoted(keys))  # JSON has only text keys.
    return "{" + _joined(lengths, keys + ":" + values.fill_null("null")) + "}"


def lists(lengths: pl.Series, items: pl.Series) -> pl.Series:
    """Return a JSON array for each row, which takes as many of the items as its length says."""
    return "[" + _joined(lengths, items.fill_null("null")) + "]"


def quoted(texts: pl.Series) -> pl.Series:
    """Return each text as a JSON string."""
    encoded = texts.to_frame("").to_struct().struct.json_encode()
    return encoded.str.slice(len('{"":')).str.head(-1).set(texts.is_null(), None)


def offsets_of(lengths: pl.Series) -> pa.Array:
    """Return where each list starts, and where the last ends, from the lists' lengths."""
    return pl.Series([0]).append(lengths.cast(pl.Int64).fill_null(0)).cum_sum().to_arrow()


def _joined(lengths: pl.Series, items: pl.Series) -> pl.Series:
    """Join each row's items with commas."""
    grouped = pl.Series(pa.LargeListArray.from_arrays(offsets_of(lengths), items.to_arrow()))
    return grouped.list.join(",").set(lengths.is_null(), None)


def _scalars(array: pa.Array) -> pl.Series:
    """Return single values as JSON: numbers and booleans bare, and the rest as strings."""
    kind, text = array.type, text_of(array)
    if pa.types.is_floating(kind):  # JSON has no number for NaN or infinity, and null would hide them.
        return text.replace({"NaN": '"NaN"', "inf": '"Infinity"', "-inf": '"-Infinity"'})
    is_bare = pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind)
    return text if is_bare else quoted(text)
