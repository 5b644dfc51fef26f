"""Sums that are exact and cannot overflow.

Polars adds up a column in a few parts, each a 128-bit whole number with room to spare, and Python joins the parts.
A FLOAT or DOUBLE counts as the decimal that is shown for it, so 0.1 and 0.2 make 0.3.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property
from typing import Any

import polars as pl

from ingest.schema import Column

FLOATS = ("FLOAT", "DOUBLE")
WIDEST_ADDED_WHOLE = 28
"""A DECIMAL with more digits is added in two halves, since 128 bits would not hold the sum of billions of them."""
LOW_HALF = 10**18
DOUBLE_DIGITS = 15
"""The significant digits that a double always holds."""
EXACT_PLACES = 9
"""A double with at most this many decimal places, and no more digits than a double holds, is added exactly."""
TRUSTED_DIGITS = 12
"""The significant digits that are kept of the sum of any other doubles. Later ones hold the errors of rounding."""

_EXACT = Context(prec=700, traps=[])  # Enough for every digit from the greatest double down to the least.


@dataclass(frozen=True)
class Adder:
    """How one column of numbers is added up. No name of a part is a physical name, since each has a space."""

    column: Column

    @property
    def is_float(self) -> bool:
        """Tell whether the column is a FLOAT or a DOUBLE."""
        return self.column.type.name in FLOATS

    @property
    def places(self) -> int:
        """Return the decimal places of the unit in which values are counted: 2 if they are counted in hundredths."""
        return EXACT_PLACES if self.is_float else self.column.type.scale

    @property
    def count(self) -> pl.Expr:
        """Return an expression, over the parts, for the number of values that were added."""
        return pl.col(self._name("count"))

    def parts(self) -> list[pl.Expr]:
        """Return the aggregations, over rows `with_terms`, from which `sum` and `mean` are made."""
        values = pl.col(self.column.name)
        if self.is_float:
            rest = pl.col(self._name("rest"))
            parts = {"units": pl.col(self._name("units")).sum(), "rest": rest.sum(), "largest": rest.abs().max()}
        elif self.column.type.precision > WIDEST_ADDED_WHOLE:
            units, half = values.to_physical(), pl.lit(LOW_HALF, pl.Int128)
            parts = {"units": (units % half).sum(), "high": (units // half).sum()}
        else:
            parts = {"units": values.to_physical().cast(pl.Int128).sum()}
        return [part.alias(self._name(name)) for name, part in (parts | {"count": values.count()}).items()]

    @cached_property
    def part_names(self) -> list[str]:
        """Return the names of the parts."""
        return [part.meta.output_name() for part in self.parts()]

    def joined_parts(self) -> list[pl.Expr]:
        """Return the aggregations that make one row of parts out of those of several groups."""
        largest = self._name("largest")
        return [pl.col(name).max() if name == largest else pl.col(name).sum() for name in self.part_names]

    def rough_sum(self) -> pl.Expr:
        """Return an expression, over the parts, for the sum as a double. It serves to put groups in order."""
        total = pl.col(self._name("units")).cast(pl.Float64)
        if self.column.type.precision > WIDEST_ADDED_WHOLE:
            total += pl.col(self._name("high")).cast(pl.Float64) * float(LOW_HALF)
        total /= 10.0**self.places
        return pl.when(self.count > 0).then(total + pl.col(self._name("rest")) if self.is_float else total)

    def sum(self, parts: Mapping[str, Any]) -> Decimal | None:
        """Return the sum that a row of parts stands for, or None if there was no value to add."""
        if not parts[self._name("count")]:
            return None
        units = parts[self._name("units")] + parts.get(self._name("high"), 0) * LOW_HALF
        total = Decimal(units).scaleb(-self.places, _EXACT)
        if not self.is_float:
            return total
        rest, largest = parts[self._name("rest")], parts[self._name("largest")]
        if not math.isfinite(rest):
            return Decimal(rest)
        if largest:
            # What is left of 1/3 - 1/3 is measured against the thirds, and not against itself.
            last_digit = Decimal(max(largest, abs(rest))).adjusted() - TRUSTED_DIGITS + 1
            total = _EXACT.add(total, Decimal(rest)).quantize(Decimal(f"1e{last_digit}"), context=_EXACT)
        return _trimmed(total)

    def mean(self, parts: Mapping[str, Any]) -> Decimal | None:
        """Return the mean of the values that are not NULL, to 15 digits, or to more if the sum is exact and longer."""
        if (total := self.sum(parts)) is None or not total.is_finite():
            return total
        digits = DOUBLE_DIGITS if self.is_float else max(DOUBLE_DIGITS, len(total.as_tuple().digits) + 2)
        return _trimmed(Context(prec=digits).divide(total, parts[self._name("count")]))

    def _name(self, part: str) -> str:
        return f"{self.column.name} {part}"


def with_terms(rows: pl.LazyFrame, columns: Iterable[Column]) -> pl.LazyFrame:
    """Return the rows with the columns that `Adder.parts` needs besides their own.

    A double that is a short decimal becomes a whole number of billionths, and any other is left as the rest. This goes
    in stages, because within one expression Polars would work out each shared piece again wherever it is used.
    """
    stages = [_stages(column) for column in columns if column.type.name in FLOATS]
    for stage in zip(*stages, strict=True):
        rows = rows.with_columns(**{name: each for expressions in stage for name, each in expressions.items()})
    return rows


def _stages(column: Column) -> list[dict[str, pl.Expr]]:
    value, scale, digits, units, rest = (
        f"{column.name} {each}" for each in ("value", "scale", "digits", "units", "rest")
    )
    stored = pl.col(column.name)
    places = (DOUBLE_DIGITS - 1 - pl.col(value).abs().log10().floor()).clip(0, EXACT_PLACES)
    is_short = (pl.col(digits) / pl.col(scale) == pl.col(value)) & (pl.col(digits).abs() <= 2.0**53)
    billionths = (10.0**EXACT_PLACES / pl.col(scale)).cast(pl.Int128, strict=False)
    return [
        # Widened directly, the FLOAT 0.1 would become 0.10000000149.
        {value: stored.cast(pl.String).cast(pl.Float64) if column.type.name == "FLOAT" else stored},
        {scale: pl.lit(10.0).pow(places)},
        {digits: (pl.col(value) * pl.col(scale)).round()},
        {rest: pl.when(~is_short).then(value)},
        {units: pl.when(pl.col(rest).is_null()).then(digits).cast(pl.Int128, strict=False) * billionths},
    ]


def _trimmed(number: Decimal) -> Decimal:
    """Return the number without zeros at the end of its fraction, and zero without a sign."""
    return Decimal(f"{number.normalize(_EXACT):f}") if number else Decimal(0)
