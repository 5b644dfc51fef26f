"""Ways to write values so that one which a spreadsheet has damaged equals its original."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import polars as pl

from ingest.schema import Column

Blur = Callable[[pl.Expr], pl.Expr]

_TO_TIMES: list[Blur] = [partial(lambda unit, time: time.dt.truncate(unit), unit) for unit in ("1d", "1m", "1s")]
_TO_DECIMALS: list[Blur] = [partial(pl.Expr.round, decimals=n, mode="half_away_from_zero") for n in range(7)]
_COARSER = {("DATETIME", "TIMESTAMP"): _TO_TIMES, ("DOUBLE", "DECIMAL"): _TO_DECIMALS}
"""What a cell's format may leave of a value of each type, the coarsest first: `10:15` of `10:15:42`."""


def bare(text: pl.Expr) -> pl.Expr:
    """Make ` Ab1 ` equal to `AB1`, `00417` and `417.0` to `417`, and `C-007` to `C-7`."""
    plain = text.str.strip_chars().str.to_lowercase().str.strip_chars_start("0").str.strip_suffix(".0")
    return plain.str.replace_all("-0+", "-")


def roundings_of(rows: pl.DataFrame, columns: Sequence[Column], *, to_whole: bool = False) -> dict[str, Blur]:
    """Return by physical name the coarsest rounding that changes none of a column's values, where there is one.

    A rounding to whole numbers or days makes many values alike, so it is tried only with `to_whole`.
    """
    found: dict[str, Blur] = {}
    for types, blurs in _COARSER.items():
        names = [each.name for each in columns if each.type.name in types and rows[each.name].count()]
        for blur in blurs[0 if to_whole else 1 :]:
            shares = shares_unchanged(rows, dict.fromkeys((name for name in names if name not in found), blur))
            found |= {name: blur for name, share in shares.items() if share == 1}
    return found


def shares_unchanged(rows: pl.DataFrame, blurs: Mapping[str, Blur]) -> dict[str, float]:
    """Return for each column the share of its values that its rounding leaves as they are, or 1 if it has none."""
    shares = [(blur(pl.col(name)) == pl.col(name)).mean().fill_null(1) for name, blur in blurs.items()]
    return rows.select(shares).row(0, named=True) if shares else {}
