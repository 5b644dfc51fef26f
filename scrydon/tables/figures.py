"""Numbers and groups as people read them: `1,268,425.00` and `Mar 2026`, but the year `2026`."""

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from typing import TYPE_CHECKING

from ingest.schema import Column
from ingest.summaries import Grouping, Measure
from ingest.summaries.sums import DOUBLE_DIGITS, FLOATS, TRUSTED_DIGITS
from ingest.types import INTEGERS, NUMBERS

if TYPE_CHECKING:
    from ingest.plan import CellChange
    from ingest.profiles import Profile

YEARS = range(1800, 2201)
USUAL_PLACES, MOST_PLACES = 2, 6
FEWEST_DIGITS = 3
"""A number that is rounded keeps this many significant digits, so that 0.00123 does not become 0.00."""
PLAIN_EXPONENTS = range(-9, 21)
"""A double outside these is written with an exponent."""
_IDENTIFIER = re.compile(
    r"(?:^|_)(?:id|no|nr|code|key|ref|sku|ean|phone|zip|zipcode|postcode|year)$|_number$|(?-i:[a-z](?:I[dD]|No|Number))$",
    re.IGNORECASE,
)
_THING_WITH_A_NUMBER = re.compile(
    r"(?:(?:gl|g_l|ledger|nominal|cost|profit|sales|purchase|sub)_?)?"
    r"(?:account|acct|konto|compte|cuenta|cent(?:er|re)|kostenstelle|invoice|order|voucher|document|ticket|policy"
    r"|customer|client|vendor|supplier|employee|member|product|item|article|store|branch|department|dept|project)"
    r"|\w*(?:nummer|_num|iban|barcode|plz|postal)",
    re.IGNORECASE,
)
"""Whole numbers under `Account` or `Cost centre` say which one. Under `Accounts` or `Sales per store` they count."""
_WITH_MARKS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DOUBLE = Context(prec=DOUBLE_DIGITS)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def is_identifier(column: Column) -> bool:
    """Tell whether a column's numbers name things, as those of `order_id`, `Account`, `year` or a primary key do."""
    names_a_thing = column.type.name in INTEGERS and _THING_WITH_A_NUMBER.fullmatch(column.name)
    return column.primary_key or bool(names_a_thing or _IDENTIFIER.search(column.name))


def are_years(numbers: Sequence[Decimal]) -> bool:
    """Tell whether the numbers could all be years, or means of years, whatever their column is called."""
    return all(number.is_finite() and int(number) in YEARS for number in numbers)


def places_for(column: Column, numbers: Iterable[Decimal | None]) -> int:
    """Return the decimal places with which to show numbers of this column, so that they line up."""
    if column.type.name not in FLOATS:
        return column.type.scale
    rounded = (_DOUBLE.normalize(each) for each in numbers if each and each.is_finite())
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


def written_cells(column: Column, texts: Sequence[str | None]) -> list[str | None]:
    """Return a column's stored numbers as the grid shows them: `91,000.00` for `91000.0`, but the year `2026`.

    No digit that counts is rounded away, so a value can be typed into a filter as it is shown.
    """
    is_float = column.type.name in FLOATS
    numbers = {text: Decimal(text) for text in set(texts) if text is not None}
    if is_float:
        plain = (each for each in numbers.items() if each[1].is_finite() and each[1].adjusted() in PLAIN_EXPONENTS)
        numbers = {text: _without_noise(number) for text, number in plain}
    own_places = {text: _places_of(number) if is_float else column.type.scale for text, number in numbers.items()}
    places = max(own_places.values(), default=0)
    marks = "" if is_identifier(column) or (not places and are_years(list(numbers.values()))) else ","
    if is_float and marks:
        places = max(places, USUAL_PLACES)
    shared_places = min(places, MOST_PLACES)
    shown = {text: f"{number:{marks}.{max(shared_places, own_places[text])}f}" for text, number in numbers.items()}
    return [None if text is None else shown.get(text, text) for text in texts]


def written_profile(column: Column, profile: "Profile") -> "Profile":
    """Return the profile with its range and its commonest values as the grid shows them."""
    texts = [profile.least, profile.greatest, *(each.value for each in profile.commonest)]
    least, greatest, *values = _written_if_numbers(column, texts)
    commonest = tuple(replace(each, value=value or "") for each, value in zip(profile.commonest, values, strict=True))
    return replace(profile, least=least, greatest=greatest, commonest=commonest)


def written_changes(columns: Iterable[Column], changes: Sequence["CellChange"]) -> list["CellChange"]:
    """Return a plan's changed cells with their old and new values as the grid shows them."""
    found = list(changes)
    for column in columns:
        places = [place for place, each in enumerate(changes) if each.column == column.name]
        shown = _written_if_numbers(column, [text for at in places for text in (changes[at].old, changes[at].new)])
        for place, old, new in zip(places, shown[::2], shown[1::2], strict=True):
            if old != new:  # Otherwise they differ only in the last digits of a double, which then have to be seen.
                found[place] = replace(changes[place], old=old, new=new)
    return found


def _written_if_numbers(column: Column, texts: Sequence[str | None]) -> Sequence[str | None]:
    """Return numbers as the grid shows them. Texts that are not exactly of the column's type are left as they are."""
    if column.type.name not in NUMBERS:
        return texts
    try:
        numbers = [Decimal(text) for text in texts if text is not None]
    except InvalidOperation:
        return texts
    fit = column.type.name in FLOATS or all(n.is_finite() and _places_of(n) <= column.type.scale for n in numbers)
    return written_cells(column, texts) if fit else texts


def without_marks(column: Column, text: str) -> str:
    """Return a number that was typed as the grid shows it in its plain spelling, and any other text as it is.

    `1,500` is left alone in a column of fractions, where it may mean one and a half. The grid has `1,500.00` there.
    """
    is_whole = column.type.name not in FLOATS and not column.type.scale
    is_certain = is_whole or "." in text or text.count(",") > 1
    return text.replace(",", "") if is_certain and _WITH_MARKS.fullmatch(text) else text


def written_key(grouping: Grouping, key: str | None) -> str:
    """Return the name of a group. A value is written plainly, so a year or an id has no mark."""
    if key is None:
        return "NULL"
    if grouping.period == "year":
        return key[:4]
    if grouping.period == "month":
        return f"{calendar.month_abbr[int(key[5:7])]} {key[:4]}"
    return key if key.strip() else f'"{key}"'


def _without_noise(number: Decimal) -> Decimal:
    """Return 204552.71 for 204552.71000000002, whose last digits come of binary arithmetic."""
    short = _DOUBLE.normalize(number)
    return short if len(short.as_tuple().digits) <= TRUSTED_DIGITS and number != int(number) else number


def _places_of(number: Decimal) -> int:
    return max(-int(_ROUNDING.normalize(number).as_tuple().exponent), 0)


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(f"1e{-places}"), context=_ROUNDING)
