"""Keys that are the table's but for what a spreadsheet or another export does to them. They would double their rows."""

from collections.abc import Callable, Iterator

import polars as pl

from ingest.doubts.comparison import Comparison
from ingest.problems import Problem, counted
from ingest.types import INTEGERS, TEXTS

_EXACT_DIGITS = 15
"""A spreadsheet keeps so many digits of a number, and turns the others into zeros."""
_SHOWN_DIGITS = 6
"""It shows so many of a number of twelve digits or more, as in `4.01235E+12`, and saves only those in a CSV file."""
_ROUNDED = r"^(?:[0-9]{6}0{6,}|[0-9]{15}0+|[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2})$"
_PLAIN = "plain key"  # No physical name has a space.

Blur = Callable[[pl.Expr], pl.Expr]
"""Gives text keys in a form in which a damaged one equals its original."""


def similar_keys(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if keys that are new to the table differ from its own only by damage."""
    key = [column for column in comparison.shared if column.primary_key]
    names = [column.name for column in key]
    if set(names) != set(comparison.schema.primary_key) or not set(names).isdisjoint(comparison.hidden):
        return
    for column in (each for each in key if each.type.name in (*TEXTS, *INTEGERS)):
        keys = comparison.sample.select(names)
        blurs: dict[str, tuple[Blur, pl.DataFrame]] = {}
        if column.type.name in TEXTS:
            blurs["spaces, letter case or zeros"] = _bare, keys
        rounded = keys.filter(pl.col(column.name).cast(pl.String).str.contains(_ROUNDED))
        if 2 * rounded.height > (keys[column.name].cast(pl.String).str.len_chars() >= 2 * _SHOWN_DIGITS).sum():
            blurs["rounding"] = _as_shown, rounded
            blurs["their last digits"] = _cut, rounded
        for difference, (blur, suspects) in blurs.items():
            if len(found := _lookalikes(comparison, suspects, column.name, blur, difference == "rounding")):
                message = (
                    f"{'At least ' * comparison.is_sampled}{counted(len(found), 'key')} of this file would make new "
                    f"rows, but {'is' if len(found) == 1 else 'are'} in the table except for {difference}."
                )
                fix = "Export the file again with its keys as text. If they are other keys, accept similar-keys."
                yield Problem("similar-keys", message, fix, column=column.key, value=str(found[0]), setting="accept")
                return


def _lookalikes(comparison: Comparison, keys: pl.DataFrame, name: str, blur: Blur, is_lossy: bool) -> pl.Series:
    """Return the file's keys that the table has only once they are blurred.

    A table that has both `a` and `A` among them tells such keys apart, so there they are no sign of damage.
    """
    names = keys.columns
    others = [each for each in names if each != name]
    plain = pl.struct(*others, blur(pl.col(name).cast(pl.String)).alias(name)).hash().alias(_PLAIN)
    keys = keys.with_columns(plain)
    stored = comparison.stored_rows.select(*names, plain).filter(pl.col(_PLAIN).is_in(keys[_PLAIN].implode()))
    near = stored.head(2 * keys.height).collect(engine="streaming") if is_lossy else stored.collect(engine="streaming")
    new = keys.join(near, on=names, how="anti", maintain_order="left")
    found = new.join(near, on=_PLAIN, how="semi", maintain_order="left")[name]
    return found if is_lossy or near[_PLAIN].is_unique().all() else found.clear()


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
