"""Comparing columns, constants and sums of them, as bounds and conditions do."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta
from decimal import Decimal

import polars as pl

from ingest.column_rules import read_bound
from ingest.conditions import ConditionError
from ingest.types import INTEGERS, MAX_PRECISION, NUMBERS, TEMPORAL, ColumnType

NUMBER, TEXT, BOOLEAN, BYTES = "a number", "text", "true or false", "bytes"
DATE, TIME, DATETIME, TIMESTAMP = "a date", "a time", "a date with a time", "a timestamp"
MOMENTS = (DATETIME, TIMESTAMP)

_KINDS = (
    dict.fromkeys(NUMBERS, NUMBER)
    | dict(zip(TEMPORAL, (DATE, TIME, DATETIME, TIMESTAMP), strict=True))
    | {"BOOLEAN": BOOLEAN, "BINARY": BYTES}
)
_COMPARISONS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ZONE_OFFSETS = (timedelta(hours=-12), timedelta(hours=14))


@dataclass(frozen=True)
class Operand:
    """One side of a comparison. Its kind is in the words that a message uses."""

    values: pl.Expr
    kind: str
    type_name: str = ""
    """For a number, the name of its column type."""
    text: str | None = None
    """For constant text, which may yet turn out to mean a date or a time."""
    error: pl.Expr | None = None
    """For the result of arithmetic on fractions, how far rounding may have taken it from the true one."""

    @property
    def is_whole(self) -> bool:
        """Whether it is a whole number."""
        return self.type_name in INTEGERS


def column_operand(name: str, column_type: ColumnType) -> Operand:
    """Return a column as an operand."""
    return Operand(pl.col(name), _KINDS.get(column_type.name, TEXT), column_type.name)


def number_operand(number: Decimal) -> Operand:
    """Return a constant number as an operand, exactly wherever a column type could hold it."""
    if number == number.to_integral_value() and abs(number) < 2**63:
        return Operand(pl.lit(int(number), pl.Int64), NUMBER, "BIGINT")
    if len(written := f"{number:f}") <= MAX_PRECISION:
        return Operand(pl.lit(Decimal(written)), NUMBER, "DECIMAL")
    return Operand(pl.lit(float(number), pl.Float64), NUMBER, "DOUBLE")


def text_operand(text: str) -> Operand:
    """Return constant text as an operand."""
    return Operand(pl.lit(text, pl.String), TEXT, text=text)


def todays() -> list[Operand]:
    """Return the first and the last date that it is now anywhere, since a sender's today may not be the server's."""
    now = datetime.now(UTC)
    return [Operand(pl.lit((now + offset).date()), DATE) for offset in _ZONE_OFFSETS]


def compare(sign: str, left: Operand, right: Operand) -> pl.Expr:
    """Return the comparison of two operands, or raise a ConditionError if they cannot be compared."""
    left, right = read_like(left, right), read_like(right, left)
    if DATE in (left.kind, right.kind):  # A day stands for all of its moments. A TIMESTAMP's day is that in UTC.
        left, right = as_day(left), as_day(right)
    if left.kind != right.kind:
        raise ConditionError(f"The rule compares {left.kind} with {right.kind}.")
    if errors := [each.error for each in (left, right) if each.error is not None]:
        # Otherwise 0.1 * 3 would not be 0.3.
        difference = left.values.cast(pl.Float64) - right.values.cast(pl.Float64)
        settled = difference * (difference.abs() > pl.sum_horizontal(errors))
        return _COMPARISONS[sign](settled, pl.lit(0))
    for name, dtype in (("FLOAT", pl.Float32), ("DOUBLE", pl.Float64)):
        if name in (left.type_name, right.type_name):
            return _COMPARISONS[sign](left.values.cast(dtype), right.values.cast(dtype))
    return _COMPARISONS[sign](left.values, right.values)


def as_day(operand: Operand) -> Operand:
    """Return the day of a date with a time, and any other operand as it is."""
    return Operand(operand.values.dt.date(), DATE) if operand.kind in MOMENTS else operand


def read_like(operand: Operand, other: Operand) -> Operand:
    """Return constant text as the date or time that it means beside the other operand, and anything else as it is."""
    if operand.text is None or other.kind not in (DATE, TIME, *MOMENTS):
        return operand
    value = read_bound(operand.text)
    if isinstance(value, datetime) and value.tzinfo and not MINYEAR < value.year < MAXYEAR:
        value = None  # In UTC it could be outside the calendar.
    if isinstance(value, datetime):
        if other.kind != TIMESTAMP:
            return Operand(pl.lit(value), TIMESTAMP if value.tzinfo else DATETIME)
        return Operand(pl.lit(value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)), TIMESTAMP)
    if isinstance(value, date):
        return Operand(pl.lit(value), DATE)
    if isinstance(value, time) and not value.tzinfo:
        return replace(text_operand(value.isoformat()), kind=TIME, text=None)  # A TIME is stored as such text.
    example = "14:30" if other.kind == TIME else "2024-03-31"
    raise ConditionError(f"The rule needs {other.kind} here, written like {example}.")
