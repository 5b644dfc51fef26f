"""The check of a person's regular expression. Polars runs it, which never backtracks."""

import math
import re

import polars as pl

_LARGEST = 1000
"""The time to match grows with the size of the pattern when its counted repeats are written out."""
_COUNTED_REPEAT = re.compile(r"(\)?)\s*\{\s*(?:\d+\s*,\s*)?(\d+)[\s,]*\}")


def check_pattern(pattern: str) -> None:
    """Raise a ValueError if the text is no regular expression, or one that would take too long."""
    repeats = _COUNTED_REPEAT.findall(pattern[:_LARGEST])
    size = len(pattern) + sum(int(count) for group, count in repeats if not group)
    if size * math.prod(max(int(count), 1) for group, count in repeats if group) > _LARGEST:
        raise ValueError(f"The pattern is longer than {_LARGEST:,} characters when its repeats are written out")
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError:
        raise ValueError(
            "The pattern is not a regular expression, or uses lookahead, lookbehind or a back-reference, "
            "which are not supported"
        ) from None
