"""Whole numbers, floating-point numbers and DECIMAL. None is rounded unless the person has chosen that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

import polars as pl

from ingest.column_types.dtypes import dtype
from ingest.column_types.number_spellings import INFINITY, plain_digits, spellings
from ingest.column_types.series import fill_gaps, null_unless
from ingest.problems import Problem
from ingest.types import (
    BIGINT,
    DOUBLE,
    INTEGERS,
    MAX_PRECISION,
    NUMBERS,
    STRING,
    ColumnType,
    Reading,
    Spelling,
    decimal,
)

NAMES = NUMBERS

MONEY_PRECISION = 18
_LARGEST = {"SMALLINT": "at most 32,767", "INT": "at most 2,147,483,647", "BIGINT": "about 19 digits"}
_SURE_DIGITS = {"FLOAT": 6, "DOUBLE": 15}
_MOST_DIGITS = {"FLOAT": 9, "DOUBLE": 17}

_BARE_SPELLINGS = (Spelling(), Spelling(exponent=False))
_FEWEST_FOR_SHORTCUT = 5_000

_OCTET = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})"
_NOT_NUMBERS = Reading(STRING, pattern=rf"^(?:{INFINITY}|[0-9]+\.|{_OCTET}(?:\.{_OCTET}){{3}})$")
"""`inf`, `1.` and `192.168.100.200` would parse, but are numbers only among other numbers."""
EXPONENT_LIKE_CODES = Reading(STRING, pattern=r"^[-+]?[0-9]+(?:[eE][0-9]+)?$")
"""2E10 is a shelf, until some value has a point or a signed exponent."""


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    if reading.type.name in INTEGERS:
        return _integers(text, reading)
    from_digits = _decimals if reading.type.name == "DECIMAL" else _floats

    def spelled_out(some: pl.Series) -> pl.Series:
        return from_digits(plain_digits(some, reading.spelling), reading)

    if reading.spelling in _BARE_SPELLINGS and len(text) >= _FEWEST_FOR_SHORTCUT and _are_bare_fractions(text):
        return fill_gaps(from_digits(text, reading.spelled(exponent=False)), text, spelled_out)
    return spelled_out(text)


def _are_bare_fractions(text: pl.Series) -> bool:
    """Tell whether each value that the cast to a number takes is written like `12.5`, `0.25`, `-3` or `0`.

    The cast would also take `+1`, `007`, `1.`, `1e5` and `nan`. These tests cost less than a pattern does.
    """
    starts_well = (text >= "1") & (text < ":")
    if not starts_well.all():
        unsigned = text.filter(~starts_well).str.strip_prefix("-")
        if not (((unsigned >= "1") & (unsigned < ":")) | (unsigned == "0") | unsigned.str.starts_with("0.")).all():
            return False
    joined = text.str.join("").item()
    return "e" not in joined and "E" not in joined and not text.str.ends_with(".").any()


def _integers(text: pl.Series, reading: Reading) -> pl.Series:
    def spelled_out(some: pl.Series) -> pl.Series:
        # 1.23457E+11 is what a spreadsheet leaves of a long id, so a whole number never has an exponent.
        digits = plain_digits(some, replace(reading.spelling, exponent=False))
        if reading.spelling.decimal_mark or reading.spelling.percent:
            digits = _decimals(digits, Reading(decimal(MAX_PRECISION, 0), reading.spelling))
        return digits.cast(dtype(reading.type), strict=False)

    if reading.spelling.percent:
        return spelled_out(text)
    # The cast takes only a sign and digits, so comparing text is enough to keep out a plus or a leading zero.
    bare = text >= "1"
    if not bare.all():
        bare |= (text == "0") | ((text >= "-1") & (text < "."))
    return fill_gaps(null_unless(text.cast(dtype(reading.type), strict=False), bare), text, spelled_out)


def _decimals(digits: pl.Series, reading: Reading) -> pl.Series:
    if reading.spelling.exponent:
        digits = fill_gaps(null_unless(digits, ~digits.str.contains("[eE]")), digits, _without_exponent)
    places = digits.str.len_bytes() - digits.str.find(".", literal=True) - 1
    if not (places > reading.type.scale).any():
        return digits.cast(dtype(reading.type), strict=False)
    too_fine = digits.str.contains(rf"\.[0-9]{{{reading.type.scale}}}0*[1-9]")  # Further zeros lose nothing.
    if reading.spelling.rounding:
        digits = fill_gaps(
            null_unless(digits, ~too_fine), digits, lambda some: _half_away_from_zero(some, reading.type.scale)
        )
    else:
        digits = null_unless(digits, ~too_fine)
    return digits.cast(dtype(reading.type), strict=False)


def _without_exponent(digits: pl.Series) -> pl.Series:
    return pl.Series([value and format(Decimal(value), "f") for value in digits.to_list()], dtype=pl.String)


def _half_away_from_zero(digits: pl.Series, scale: int) -> pl.Series:
    """Append a 1 so that a half rounds as in a spreadsheet. Polars' cast would round it to the even neighbour."""
    return digits.str.replace(rf"(\.[0-9]{{{scale}}}[0-9]).*", "${1}1")


def _floats(digits: pl.Series, reading: Reading) -> pl.Series:
    """Cast to floats, and check one by one only the values that are long enough to have lost a digit."""
    values = digits.cast(dtype(reading.type), strict=False)
    sure = digits.str.len_bytes() <= _SURE_DIGITS[reading.type.name]
    if reading.spelling.exponent:
        sure &= values.is_finite() & ((values != 0) | ~digits.str.contains("[eE]"))
    if sure.all():
        return values
    doubtful = (~sure).arg_true()
    written, held = digits.gather(doubtful), values.gather(doubtful)
    same = held.cast(pl.String) == written
    if len(rest := (~same).arg_true()):
        pairs = zip(written.gather(rest).to_list(), held.gather(rest).to_list(), strict=True)
        same.scatter(rest, pl.Series([_keeps_every_digit(value, text, reading) for text, value in pairs]))
    return null_unless(values, sure.scatter(doubtful, same))


def _keeps_every_digit(value: float, written: str, reading: Reading) -> bool:
    """Tell whether the float gives back every digit that was written."""
    exact = Decimal(written)
    if exact.is_infinite() or exact.is_zero():
        return True
    if value == 0 or abs(value) == float("inf"):
        return False
    mantissa, _, exponent = written.lower().partition("e")
    if reading.spelling.rounding or (exponent and reading.type == DOUBLE):
        return True
    significant = len(mantissa.replace(".", "").strip("-0"))
    fits = significant <= _MOST_DIGITS[reading.type.name] and (bool(exponent) or exact.adjusted() < MAX_PRECISION)
    return fits and Decimal(f"{value:.{significant - 1}e}") == exact


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    """Yield the readings for each spelling that the values show, and before them those that keep look-alikes text."""
    found = list(spellings(values))
    if not found:
        return
    if not declared and any(value.count(".") == 3 or not value[-1:].isdigit() for value in values):
        yield _NOT_NUMBERS
    for spelling in found:
        yield from _readings_in(spelling, values)
    if found[0].currency or found[0].negative_mark:
        return
    if found[0].exponent and not declared:
        yield EXPONENT_LIKE_CODES
    if any(not value[-1:].isdigit() or "e" in value.lower() for value in values):  # As in `inf` and `1e-3`.
        yield from (Reading(DOUBLE, spelling) for spelling in found if not spelling.decimal_mark)


def _readings_in(spelling: Spelling, values: Sequence[str]) -> Iterator[Reading]:
    """Yield the usual type for this spelling, and then a DECIMAL if some value may have too many digits for that."""
    without_exponent = replace(spelling, exponent=False)
    if spelling.currency or spelling.negative_mark:
        yield _widest_decimal(values, without_exponent, MONEY_PRECISION)
    elif spelling.decimal_mark:
        yield Reading(DOUBLE, spelling)
    else:
        yield Reading(BIGINT, without_exponent)
    if any(len(value) > _SURE_DIGITS["DOUBLE"] for value in values):
        yield _widest_decimal(values, without_exponent, MAX_PRECISION)


def _widest_decimal(values: Sequence[str], spelling: Spelling, precision: int) -> Reading:
    """Return a DECIMAL with the most places that a value has. A later one with more, even zeros, fails its pattern."""
    if not (mark := spelling.decimal_mark):
        return Reading(decimal(precision, 0), spelling)
    fractions = (re.search(rf"(?<![^\W\d])[{mark}]([0-9]+)[^0-9]*$", value) for value in values)
    scale = min(max((len(found[1]) for found in fractions if found), default=0), precision)
    return Reading(
        decimal(precision, scale), spelling, rf"^(?:-?\(?\p{{L}}+\.)?[^{mark}]*(?:[{mark}][0-9]{{0,{scale}}}[^0-9]*)?$"
    )


def decimal_for(values: Sequence[str], spelling: Spelling, at_least: ColumnType) -> ColumnType | None:
    """Return the smallest DECIMAL that holds the numbers among these values, and all that `at_least` holds."""
    whole, scale = at_least.precision - at_least.scale, at_least.scale
    for digits in plain_digits(pl.Series(values, dtype=pl.String).str.strip_chars(), spelling).drop_nulls():
        if (number := Decimal(digits)).is_finite():
            before, _, after = format(number, "f").lstrip("-0").partition(".")
            whole, scale = max(whole, len(before)), max(scale, len(after.rstrip("0")))
    return decimal(whole + scale, scale) if whole + scale <= MAX_PRECISION else None


def complaint(column_type: ColumnType) -> Problem:
    fix = "Correct the cell, or choose another type."
    if column_type.name in INTEGERS:
        message = f"This is not a whole number, or it is too large for {column_type} ({_LARGEST[column_type.name]})."
        return Problem("not-a-whole-number", message, fix)
    if column_type.name == "DECIMAL":
        room = f"{column_type.precision - column_type.scale} before the decimal mark and {column_type.scale} after it"
    else:
        room = f"about {_SURE_DIGITS[column_type.name]}"
    message = f"This is not a number, or it has more digits than {column_type} holds ({room})."
    return Problem("not-a-number", message, fix)
