"""Writes seconds as hours, minutes and seconds, for formats that store times as numbers."""

from functools import cache

import polars as pl

SECONDS_PER_DAY = 86_400
_FEWEST_LOOKED_UP = 5000
"""For fewer values than these, it does not pay to write out every second of the day first."""


def clock_text(seconds: pl.Series, nanoseconds: pl.Series) -> pl.Series:
    """Write seconds as `HH:MM:SS`, with a fraction of six or nine digits where there is one."""
    is_looked_up = len(seconds) >= _FEWEST_LOOKED_UP and (seconds < SECONDS_PER_DAY).all()
    clock = _every_second().gather(seconds) if is_looked_up else _spelled(seconds)
    if not (nanoseconds != 0).any():
        return clock
    return clock + ("." + _digits(nanoseconds, 9)).str.strip_suffix("000").str.strip_suffix(".000000")


@cache
def _every_second() -> pl.Series:
    """Return the text of each second of a day."""
    seconds = pl.int_range(SECONDS_PER_DAY, eager=True)
    minutes = _spelled(seconds.gather_every(60)).str.head(len("00:00:"))
    return minutes.gather(seconds // 60) + _digits(seconds.head(60), 2).gather(seconds % 60)


def _spelled(seconds: pl.Series) -> pl.Series:
    return _digits(seconds // 3600, 2) + ":" + _digits(seconds // 60 % 60, 2) + ":" + _digits(seconds % 60, 2)


def _digits(numbers: pl.Series, width: int) -> pl.Series:
    return numbers.cast(pl.String).str.zfill(width)
