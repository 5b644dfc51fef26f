"""The ways in which people write numbers, and how each becomes plain digits."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product

import polars as pl

from ingest.column_types.series import all_null, fill_gaps, null_unless
from ingest.types import Spelling

INFINITY = r"-?(?i:inf|infinity)"

_THOUSANDS = {",": ",", ".": ".", " ": " \u00a0\u202f\u2009\u2007", "'": "'’"}
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|kr|zł|Kč"
_CURRENCY = re.compile(
    rf"(?:US|R|A|C|NZ|HK)?\$|[¢£¥฿\u20a0-\u20c0]|^(?:{_CURRENCY_CODES})(?=\s)|(?<=\s)(?:{_CURRENCY_CODES})$"
)
_NUMERIC = re.compile(rf"[-+−(\s]*(?:[.,]?[0-9][0-9.,'’\s]*(?:[eE][-+]?[0-9]+)?|{INFINITY})[-)%\s]*")
_LONGEST = 400
_PHONE_NUMBER = r"^\+(?:[0-9]\s?){7,}$"


def spellings(values: Sequence[str]) -> Iterator[Spelling]:
    """Yield each spelling whose marks occur in the values that look like numbers, those for whole numbers first."""
    currencies: dict[str, None] = {}
    seen: set[str] = set()
    for value in values:
        symbol = None if value.isdigit() or len(value) > _LONGEST else _CURRENCY.search(value)
        bare = value.replace(symbol[0], "", 1).strip() if symbol else value
        if (symbol and bare == "-") or (len(bare) <= _LONGEST and _NUMERIC.fullmatch(bare)):
            seen.update(bare)
            currencies.update({symbol[0]: None} if symbol else {})
    decimal_marks = ["", *(mark for mark in ".," if mark in seen)] if seen else []
    thousands_marks = ["", *(mark for mark, variants in _THOUSANDS.items() if seen.intersection(variants))]
    exponent = not seen.isdisjoint("eE")
    for currency, point, thousands in product(currencies or [""], decimal_marks, thousands_marks):
        if not point or point != thousands:
            yield Spelling(decimal_mark=point, thousands_mark=thousands, currency=currency, exponent=exponent)


def plain_digits(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Return each number as `-1234.5` or `1.2e5`, and null for anything else."""
    bare = all_null(text.dtype, len(text)) if spelling.percent else text
    if symbol := spelling.currency:
        bare = bare.str.strip_prefix(symbol).str.strip_suffix(f" {symbol}")
    usual = null_unless(bare, bare.str.contains(_pattern(spelling)))
    digits = fill_gaps(usual, text, partial(_without_symbols, spelling=spelling))
    if len(marks := _THOUSANDS.get(spelling.thousands_mark, "")) == 1:
        digits = digits.str.replace_all(marks, "", literal=True)
    elif marks:
        digits = digits.str.replace_many(list(marks), [""])
    if spelling.decimal_mark == ",":
        digits = digits.str.replace(",", ".", literal=True)
    return _hundredth(digits) if spelling.percent else digits


@cache
def _pattern(spelling: Spelling) -> str:
    """Return the pattern of a number in this spelling, with no symbol and no sign but a leading minus."""
    # 01970 is a postcode; as a number it would lose its zero.
    whole = "[0-9]+" if spelling.leading_zeros else "0|[1-9][0-9]*"
    if spelling.thousands_mark:
        whole += rf"|[1-9][0-9]{{0,2}}(?:[{_THOUSANDS[spelling.thousands_mark]}][0-9]{{3}})+"
    if spelling.thousands_mark == ",":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # Lakhs and crores.
    number = f"(?:{whole})"
    if mark := spelling.decimal_mark:
        number = f"(?:{number}(?:[{mark}][0-9]+)?|[{mark}][0-9]+)"
    exponent = "(?:[eE][-+]?[0-9]{1,3})?" if spelling.exponent and not spelling.percent else ""
    return f"^(?:-?{number}{exponent}|{INFINITY})$"


def _without_symbols(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Take off a currency, a per cent sign or a bare last point, and turn each kind of sign into a leading minus."""
    cell = pl.col("cell")
    if spelling.percent:
        cell = cell.str.extract(r"^(.*?)\s*%$")
    if spelling.currency:
        symbol = re.escape(spelling.currency)
        cell = cell.str.replace(rf"^(?:{symbol}\s*-|-\s*{symbol})$", "0")  # A spreadsheet's accounting format.
        cell = cell.str.replace(rf"^([-+−(]?)\s*{symbol}\s*|\s*{symbol}([-)]?)$", "${1}${2}")
    if spelling.decimal_mark == ".":
        cell = cell.str.replace(r"^([^.]*[0-9])\.$", "${1}")
    if not spelling.leading_zeros:
        cell = cell.str.replace(_PHONE_NUMBER, "")
    signed = cell.str.replace(r"^\+([^-])", "${1}").str.replace(r"^(?:\((.+)\)|(.+)-|−(.+))$", "-${1}${2}${3}")
    bare = text.to_frame("cell").select(signed).to_series()
    return null_unless(bare, bare.str.contains(_pattern(spelling)))


def _hundredth(digits: pl.Series) -> pl.Series:
    """Move the point in the text, since dividing a double by 100 would blur its last digits."""
    padded = digits.str.replace(r"^(-?)([0-9.])", "${1}000${2}")
    return padded.str.replace(r"^(-?)0*([0-9]+?)([0-9]{2})(?:\.([0-9]+))?$", "${1}${2}.${3}${4}")
