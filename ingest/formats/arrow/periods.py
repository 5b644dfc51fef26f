"""Gives pandas' periods their meaning back. They are stored as counts, such as 648 months since January 1970."""

import msgspec
import pyarrow as pa

_PERIOD = "pandas.period"


class _Period(msgspec.Struct):
    freq: str


def periods_spelled(column: pa.Field, array: pa.Array) -> pa.Array:
    """Return a column of days as dates, and other periods as text, such as `2024-01` or `2024Q1`.

    Any other column is returned as it is. It raises ArrowInvalid if the periods are damaged.
    """
    metadata = column.metadata or {}
    if getattr(array.type, "extension_name", None) == _PERIOD:  # pandas has registered the type in this process.
        written, array = array.type.__arrow_ext_serialize__(), array.storage
    elif metadata.get(b"ARROW:extension:name") == _PERIOD.encode():
        written = metadata.get(b"ARROW:extension:metadata", b"")
    else:
        return array
    import pandas as pd

    try:
        frequency = msgspec.json.decode(written, type=_Period).freq
        if frequency == "D":
            return array.cast(pa.int32()).view(pa.date32())
        counts = array.dictionary_encode()
        names = [str(pd.Period(ordinal=count, freq=frequency)) for count in counts.dictionary.to_pylist()]
    except (ValueError, OverflowError, TypeError, msgspec.DecodeError) as error:
        raise pa.ArrowInvalid("A period is damaged.") from error
    return pa.array(names, pa.string()).take(counts.indices)
