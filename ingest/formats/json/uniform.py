"""Reads objects of plain values that all have the same keys in the same order, spaced alike. This is the fastest way.

The text is known to be strict JSON. Once a pattern has shown that it has this form, Polars can cut it at its
punctuation, with no Python object for each value and while other threads run.
"""

import re
from collections.abc import Sequence

import polars as pl

from ingest.formats.json import values

_MOST_KEYS = 100
"""In a wider block the columns are so short that a call for each costs more than it saves."""
_SPACING = re.compile(rb'\[\{(\s*)"[^"]*"(\s*:\s*)(?:"(?:[^"\\]|\\.)*+"|[^\s,"]++)(,\s*)"')
_PLAIN_KEY = re.compile(r'[^,"\\]{0,200}')
# A text that ended in a comma would be cut there.
_PLAIN_VALUE = r'(?:"(?:(?:[^"\\]|\\.)*(?:[^"\\, ]|\\.))? *"|[-+.0-9a-zE]+)'


def by_same_keys(arrays: Sequence[bytes], count: int, keys: tuple[str, ...]) -> dict[str, values.JsonColumn] | None:
    """Return a column for each key, or None unless each of the `count` records in these arrays is such an object."""
    spacing = _SPACING.match(arrays[0]) if arrays else None
    if not spacing or not 1 < len(keys) <= _MOST_KEYS or not all(map(_PLAIN_KEY.fullmatch, keys)):
        return None
    indent, colon, comma = (each.decode() for each in spacing.groups())
    cut = f'{comma}"'
    starts = [f'{indent}"{keys[0]}"{colon}', *(f'{key}"{colon}' for key in keys[1:])]
    record = cut.join(pl.escape_regex(start) + _PLAIN_VALUE for start in starts) + r"[ \t\r\n]*"
    form = rf"^{record}(?:\}},\{{{record})*$"
    # As a rule the first array tells, which spares the work on the others.
    if not _insides(arrays[:1]).str.contains(form).all() or not (texts := _insides(arrays)).str.contains(form).all():
        return None
    if len(records := texts.str.split("},{").explode()) != count:
        return None
    members = records.str.splitn(cut, len(keys)).struct.unnest()
    written = [column.str.strip_prefix(start) for column, start in zip(members, starts, strict=True)]
    written[-1] = written[-1].str.strip_chars_end()
    return dict(zip(keys, values.as_columns(written, arrays), strict=True))


def _insides(arrays: Sequence[bytes]) -> pl.Series:
    """Return each array's text without the bracket and the brace at either end."""
    return pl.Series(arrays, dtype=pl.Binary).cast(pl.String).str.strip_prefix("[{").str.strip_suffix("}]")
