"""Keys that are the table's but for what a spreadsheet or another export does to them. They would double their rows."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ingest.doubts.blurs import Blur, bare, roundings_of, shares_unchanged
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
_LATEST_ROWS = 1000
_FEW_COARSE = 0.5
"""The table's keys are finer than the file's if less than this share of them is as coarse."""
_EXACT = "exact key"  # No physical name has a space.


class _Damage(NamedTuple):
    """One way in which a column of the key may have been damaged."""

    words: str
    blur: Blur
    keys: pl.LazyFrame
    """Those of the file's keys that may have it."""


def similar_keys(comparison: Comparison, mode: str) -> Iterator[Problem]:
    """Yield a problem if keys that are new to the table differ from its own only by damage."""
    key = [column for column in comparison.shared if column.primary_key]
    names = [column.name for column in key]
    if not key or set(names) != set(comparison.schema.primary_key) or not set(names).isdisjoint(comparison.hidden):
        return
    keys, texts = comparison.file_rows.select(names), [each for each in key if each.type.name in TEXTS]
    suspects = [(column, _Damage("spaces, letter case or zeros", bare, keys)) for column in texts[:1]]
    suspects += [(column, damage) for column in key for damage in _roundings(comparison, keys, column)]
    for column, damage in suspects:
        # A spreadsheet damages all of a key's columns at once.
        blurs: dict[str, Blur] = {each.name: bare for each in texts} | {column.name: damage.blur}
        if mode == "upsert" and not _has_new_lookalike(comparison, damage, blurs):
            continue
        if found := _lookalikes(comparison, damage, blurs):
            count, example = found
            rows = "a new row, but is already" if count == 1 else "new rows, but are already"
            message = (
                f"{counted(count, 'key')} in this file would be added as {rows} in the table, apart from "
                f"{damage.words}."
            )
            fix = (
                "Export the file again with its keys as text. "
                "If they really are different keys, confirm that the file is right as it is."
            )
            yield Problem("similar-keys", message, fix, column=column.key, value=example, setting="accept")
            return


def _roundings(comparison: Comparison, keys: pl.LazyFrame, column: Column) -> Iterator[_Damage]:
    """Yield each way in which the file's keys look rounded in this column."""
    if column.type.name in (*TEXTS, *INTEGERS):
        yield from _lost_digits(keys, column)
    elif found := roundings_of(comparison.sample, [column]):
        stored = comparison.latest([column.name], _LATEST_ROWS)
        if shares_unchanged(stored, found)[column.name] < _FEW_COARSE:
            yield _Damage("rounding", found[column.name], keys)


def _lost_digits(keys: pl.LazyFrame, column: Column) -> Iterator[_Damage]:
    """Yield the ways in which a spreadsheet may have shortened long numbers."""
    value, digits = pl.col(column.name), 2 * _SHOWN_DIGITS
    text = value.cast(pl.String)
    if column.type.name in TEXTS:
        keys = keys.filter((text.str.len_bytes() >= digits) | text.str.contains("+", literal=True))
    else:
        keys = keys.filter(value.cast(pl.Int64) >= 10 ** (digits - 1))
    is_round, has_exponent = text.str.contains(_ROUND), text.str.contains(_WITH_EXPONENT)
    counts = keys.select(long=pl.len(), round=is_round.sum(), exponents=has_exponent.sum())
    long, round_keys, exponents = counts.collect(engine="streaming").row(0)
    # Some keys of any series end in zeros, but a spreadsheet rounds them all. No key has an exponent by nature.
    if 2 * (round_keys + exponents) > long:
        yield _Damage("rounding", _as_shown, keys.filter(is_round | has_exponent))
        yield _Damage("their last digits", _cut, keys.filter(is_round))
    elif exponents:
        yield _Damage("rounding", _as_shown, keys.filter(has_exponent))


def _has_new_lookalike(comparison: Comparison, damage: _Damage, blurs: dict[str, Blur]) -> bool:
    """Tell whether any key that is new to the table is there once blurred.

    Most keys of an upsert are the table's own. If all are, this spares blurring every stored key, which is slow.
    """
    keys, stored = damage.keys, comparison.stored_rows
    exact, blurred = _hashes(keys, blurs)
    new = keys.filter(~exact.is_in(shared_hashes(keys, stored, exact).implode()))
    return not shared_hashes(new, stored, blurred).is_empty()


def _hashes(keys: pl.LazyFrame, blurs: dict[str, Blur]) -> tuple[pl.Expr, pl.Expr]:
    """Return the hash of a key as it is, and that of the blurred key."""
    names = keys.collect_schema().names()
    return hash_of(names), hash_of(blurs[name](pl.col(name)).alias(name) if name in blurs else name for name in names)


def _lookalikes(comparison: Comparison, damage: _Damage, blurs: dict[str, Blur]) -> tuple[int, str] | None:
    """Return how many of the file's keys the table has only once they are blurred, and the first of them.

    A table that has both `a` and `A` among them tells such keys apart, so there they are no sign of damage. Rounding
    is different, since it makes many keys alike in any table.
    """
    keys, stored = damage.keys, comparison.stored_rows
    exact, blurred = _hashes(keys, blurs)
    near = count_copies(keys, stored, blurred).filter(pl.col(IN_TABLE) > 0)
    if near.is_empty() or (damage.blur is bare and (near[IN_TABLE] > 1).any()):
        return None
    hashes = keys.select(blurred, exact.alias(_EXACT)).collect(engine="streaming")
    is_new = ~hashes[_EXACT].is_in(shared_hashes(keys, stored, exact).implode())
    places = is_new.arg_true().filter(hashes[HASH].filter(is_new).is_in(near[HASH].implode()))
    if places.is_empty():
        return None
    return len(places), ", ".join(map(str, keys.slice(places[0], 1).collect(engine="streaming").row(0)))


def _as_shown(key: pl.Expr) -> pl.Expr:
    """Make `4012345678901` equal to `4.01235E+12` and to `4012350000000`."""
    number = key.cast(pl.String).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return number.round_sig_figs(_SHOWN_DIGITS).cast(pl.Float32)


def _cut(key: pl.Expr) -> pl.Expr:
    """Make `4000123456789017` equal to `4000123456789010`."""
    text = key.cast(pl.String)
    return pl.concat_str(text.str.head(_EXACT_DIGITS), text.str.len_bytes())
