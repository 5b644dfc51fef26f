"""The masks: what each does to values, how they rank, and how their output is recognised."""

from functools import partial
from hashlib import blake2b
from typing import cast

import polars as pl

from ingest import column_types

CLEAR, PARTIAL, HASH, REDACT, NULL, DENY = "clear", "partial", "hash", "redact", "null", "deny"

MASKS = {
    CLEAR: "Unmasked",
    PARTIAL: "Last four characters",
    HASH: "Keyed hash",
    REDACT: "Redacted",
    NULL: "NULL",
    DENY: "Withheld",
}
"""Each mask with its label, from the loosest to the strictest."""


def mask_in_sentence(mask: str) -> str:
    """Return a mask's label as it is written inside a sentence."""
    return MASKS[mask] if mask == NULL else MASKS[mask].lower()


REDACTED = "[REDACTED]"
SEEN = {
    CLEAR: "the real values",
    PARTIAL: "the last four characters of each value",
    HASH: "a code in place of each value",
    REDACT: f"only {REDACTED}",
    NULL: "only empty cells",
    DENY: "nothing, not even the column's name",
}
"""What a person sees of a column under each mask."""
DOTS = "••••"
SHOWN_CHARACTERS = 4
SHORTEST_WITH_ENDING_SHOWN = 2 * SHOWN_CHARACTERS
"""A shorter value shows no ending, since four characters of the PIN `4821` would be all of it."""
HASH_BYTES = 12

_OUTPUTS = {PARTIAL: f"^{DOTS}", HASH: f"^hash:[0-9a-f]{{{2 * HASH_BYTES}}}$", REDACT: r"^\[REDACTED\]$"}


def stricter(one: str, other: str) -> str:
    """Return a mask that reveals no more than either of the two."""
    if {one, other} == {PARTIAL, HASH}:
        return REDACT  # One shows the ending and the other which values are equal, so neither covers the other.
    return max(one, other, key=list(MASKS).index)


def loosens(old: str, new: str) -> bool:
    """Tell whether the new mask reveals anything that the old one hid."""
    return stricter(old, new) != new


def masked(name: str, mask: str, key: bytes) -> pl.Expr:
    """Return an expression for the column as the mask shows it. Any mask but `clear` makes it text."""
    values = pl.col(name)
    if mask == CLEAR:
        return values
    text = values.map_batches(column_types.as_text, pl.String, is_elementwise=True)
    if mask == HASH:
        return text.map_batches(partial(_hashed, key=key), pl.String, is_elementwise=True)
    if mask == PARTIAL:
        is_long = text.str.len_chars() >= SHORTEST_WITH_ENDING_SHOWN
        ending = pl.when(is_long).then(" " + text.str.tail(SHOWN_CHARACTERS))
        return pl.when(values.is_not_null()).then(DOTS + ending.otherwise(pl.lit(""))).alias(name)
    # NULL is redacted too: that a cell is empty can be the secret.
    return pl.lit(REDACTED if mask == REDACT else None, pl.String).alias(name)


def is_output(text: pl.Expr, mask: str) -> pl.Expr:
    """Return an expression that is true where the text looks like this mask's output, as `[REDACTED]` does."""
    return text.str.contains(_OUTPUTS[mask]) if mask in _OUTPUTS else pl.lit(False)


def _hashed(text: pl.Series, key: bytes) -> pl.Series:
    # Where few values repeat, looking them up would cost more than it saves.
    if cast(int, text.approx_n_unique()) > len(text) / 2:
        return _each_hashed(text, key)
    distinct = text.drop_nulls().unique()
    return text.replace(distinct, _each_hashed(distinct, key))


def _each_hashed(text: pl.Series, key: bytes) -> pl.Series:
    # Polars' own hash is neither secret nor the same from one release to the next.
    start, digests = blake2b(key=key, digest_size=HASH_BYTES).copy, []
    for value in text.drop_nulls().cast(pl.Binary).to_list():
        state = start()
        state.update(value)
        digests.append(state.digest())
    hashes = "hash:" + pl.Series(digests, dtype=pl.Binary).bin.encode("hex")
    return text.clone().scatter(text.is_not_null().arg_true(), hashes) if text.has_nulls() else hashes.alias(text.name)
