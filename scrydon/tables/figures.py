"""Numbers and groups as people read them: `1,268,425.00` and `Mar 2026`, but the year `2026`."""

import calendar
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from ingest.schema import Column
from ingest.summaries import Grouping, Measure
from ingest.summaries.sums import DOUBLE_DIGITS, FLOATS, TRUSTED_DIGITS

YEARS = range(1800, 2201)
USUAL_PLACES, MOST_PLACES = 2, 6
FEWEST_DIGITS = 3
"""A number that is rounded keeps this many significant digits, so that 0.00123 does not become 0.00."""
PLAIN_EXPONENTS = range(-9, 21)
"""A double outside these is written with an exponent."""
_IDENTIFIER = re.compile(r"(?:^|_)(?:id|no|nr|code|key|zip|postcode|year)$|(?-i:[a-z]I[dD])$", re.IGNORECASE)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def is_identifier(column: Column) -> bool:
    """Tell whether a column's numbers name things, as those of `order_id`, `year` or a primary key do."""
    return column.primary_key or bool(_IDENTIFIER.search(column.name))


def are_years(numbers: Sequence[Decimal]) -> bool:
    """Tell whether the numbers could all be years, or means of years, whatever their column is called."""
    return all(number.is_finite() and int(number) in YEARS for number in numbers)


def places_for(column: Column, numbers: Iterable[Decimal | None]) -> int:
    """Return the decimal places with which to show numbers of this column, so that they line up."""
    if column.type.name not in FLOATS:
        return column.type.scale
    rounded = (Context(prec=DOUBLE_DIGITS).normalize(each) for each in numbers if each and each.is_finite())
    places = max(map(_places_of, rounded), default=0)
    return min(max(places, USUAL_PLACES), MOST_PLACES) if places > 0 else 0


def written(number: Decimal, column: Column | None = None, places: int = 0, *, marks: bool = True) -> str:
    """Return a number that was worked out from the column, with thousands marks unless `marks` is false."""
    if not number.is_finite():
        return str(number)
    if not number:
        number = Decimal(0)
    if column and column.type.name in FLOATS:
        if number.adjusted() not in PLAIN_EXPONENTS:
            return f"{Context(prec=MOST_PLACES).normalize(number):e}"
        if places > USUAL_PLACES:  # The sum may have been rounded, and is not padded with zeros that it never had.
            places = min(places, max(_places_of(number), TRUSTED_DIGITS - 1 - number.adjusted()))
    if number != _rounded(number, places) and (needed := FEWEST_DIGITS - 1 - number.adjusted()) > places:
        places = max(places, _places_of(_rounded(number, needed)))
    return format(_rounded(number, places), ",f" if marks else "f")


def written_values(measure: Measure, values: Sequence[Decimal | None]) -> list[str | None]:
    """Return the measure of several groups, each with the same decimal places."""
    column, places, marks = measure.column, 0, True
    if column:
        is_mean = measure.kind == "mean"
        places = max(column.type.scale, USUAL_PLACES) if is_mean else places_for(column, values)
        marks = not (is_identifier(column) or (is_mean and are_years([each for each in values if each is not None])))
    return [None if value is None else written(value, column, places, marks=marks) for value in values]


def written_key(grouping: Grouping, key: str | None) -> str:
    """Return the name of a group. A value is written as the grid shows it, so a year or an id has no mark."""
    if key is None:
        return "NULL"
    if grouping.period == "year":
        return key[:4]
    if grouping.period == "month":
        return f"{calendar.month_abbr[int(key[5:7])]} {key[:4]}"
    return key if key.strip() else f'"{key}"'


def _places_of(number: Decimal) -> int:
    return max(-int(_ROUNDING.normalize(number).as_tuple().exponent), 0)


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(f"1e{-places}"), context=_ROUNDING)
