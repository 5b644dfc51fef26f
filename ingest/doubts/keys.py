"""Keys that are the table's but for what a spreadsheet or another export does to them. They would double their rows."""

from collections.abc import Callable, Iterator

import polars as pl

from ingest.doubts.comparison import Comparison
from ingest.doubts.copies import HASH, IN_TABLE, count_copies, hash_of, shared_hashes
from ingest.problems import Problem, counted
from ingest.schema import Column
from ingest.types import INTEGERS, TEXTS

_EXACT_DIGITS = 15
"""A spreadsheet keeps so many digits of a number, and turns the others into zeros."""
_SHOWN_DIGITS = 6
"""It shows so many of a number of twelve digits or more, as in `4.01235E+12`, and saves only those in a CSV file."""
_WITH_EXPONENT = r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2}$"
_ROUND = r"^(?:[0-9]{6}0{6,}|[0-9]{15}0+)$"
_EXACT = "exact key"  # No physical name has a space.

Blur = Callable[[pl.Expr], pl.Expr]
"""Gives text keys in a form in which a damaged one equals its original."""


def similar_keys(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if keys that are new to the table differ from its own only by damage."""
    key = [column for column in comparison.shared if column.primary_key]
    names = [column.name for column in key]
    if set(names) != set(comparison.schema.primary_key) or not set(names).isdisjoint(comparison.hidden):
        return
    for column in (each for each in key if each.type.name in (*TEXTS, *INTEGERS)):
        for difference, blur, suspects in _suspects(comparison.file_rows.select(names), column):
            if found := _lookalikes(comparison, suspects, column.name, blur):
                count, example = found
                message = (
                    f"{counted(count, 'key')} of this file would make new "
                    f"rows, but {'is' if count == 1 else 'are'} in the table except for {difference}."
                )
                fix = "Export the file again with its keys as text. If they are other keys, accept similar-keys."
                yield Problem("similar-keys", message, fix, column=column.key, value=example, setting="accept")
                return


def _suspects(keys: pl.LazyFrame, column: Column) -> Iterator[tuple[str, Blur, pl.LazyFrame]]:
    """Yield each kind of damage that the column may have: its name, its blur, and the keys that may have it."""
    value, digits = pl.col(column.name), 2 * _SHOWN_DIGITS
    text = value.cast(pl.String)
    if column.type.name in TEXTS:
        yield "spaces, letter case or zeros", _bare, keys
        keys = keys.filter((text.str.len_bytes() >= digits) | text.str.contains("+", literal=True))
    else:
        keys = keys.filter(value.cast(pl.Int64) >= 10 ** (digits - 1))
    is_round, has_exponent = text.str.contains(_ROUND), text.str.contains(_WITH_EXPONENT)
    counts = keys.select(long=pl.len(), round=is_round.sum(), exponents=has_exponent.sum())
    long, round_keys, exponents = counts.collect(engine="streaming").row(0)
    # Some keys of any series end in zeros, but a spreadsheet rounds them all. No key has an exponent by nature.
    if 2 * (round_keys + exponents) > long:
        yield "rounding", _as_shown, keys.filter(is_round | has_exponent)
        yield "their last digits", _cut, keys.filter(is_round)
    elif exponents:
        yield "rounding", _as_shown, keys.filter(has_exponent)


def _lookalikes(comparison: Comparison, keys: pl.LazyFrame, name: str, blur: Blur) -> tuple[int, str] | None:
    """Return how many of the file's keys the table has only once they are blurred, and the first of them.

    A table that has both `a` and `A` among them tells such keys apart, so there they are no sign of damage. Rounding
    and cutting are different, since they make many keys alike in any table.
    """
    names, stored = keys.collect_schema().names(), comparison.stored_rows
    others = [each for each in names if each != name]
    exact, blurred = hash_of(names), hash_of([*others, blur(pl.col(name).cast(pl.String)).alias(name)])
    near = count_copies(keys, stored, blurred).filter(pl.col(IN_TABLE) > 0)
    if near.is_empty() or (blur is _bare and (near[IN_TABLE] > 1).any()):
        return None
    hashes = keys.select(blurred, exact.alias(_EXACT)).collect(engine="streaming")
    is_new = ~hashes[_EXACT].is_in(shared_hashes(keys, stored, exact).implode())
    places = is_new.arg_true().filter(hashes[HASH].filter(is_new).is_in(near[HASH].implode()))
    if places.is_empty():
        return None
    return len(places), str(keys.select(name).slice(places[0], 1).collect(engine="streaming").item())


def _bare(key: pl.Expr) -> pl.Expr:
    """Make ` Ab1 ` equal to `AB1`, and `00417` and `417.0` to `417`."""
    return key.str.strip_chars().str.to_lowercase().str.strip_chars_start("0").str.strip_suffix(".0")


def _as_shown(key: pl.Expr) -> pl.Expr:
    """Make `4012345678901` equal to `4.01235E+12` and to `4012350000000`."""
    number = key.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return number.round_sig_figs(_SHOWN_DIGITS).cast(pl.Float32)


def _cut(key: pl.Expr) -> pl.Expr:
    """Make `4000123456789017` equal to `4000123456789010`."""
    return pl.concat_str(key.str.head(_EXACT_DIGITS), key.str.len_bytes())
