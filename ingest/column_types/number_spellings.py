"""The ways in which people write numbers, and how each becomes plain digits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product

import polars as pl

from ingest.column_types.series import all_null, fill_gaps, null_unless
from ingest.types import Spelling

INFINITY = r"-?(?i:inf|infinity)"

_THOUSANDS = {",": ",", ".": ".", " ": " \u00a0\u202f\u2009\u2007", "'": "'’"}
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|kr|zł|Kč"
_ABBREVIATIONS = "Rs|Rp|Fr|SFr|kr|руб|грн|лв"
"""These currencies may end in a point, as in `Rs. 500` and `Rs.500`."""
_CURRENCY = re.compile(
    rf"(?:US|R|A|C|NZ|HK)?\$|[¢£¥฿\u20a0-\u20c0]|[円元원]$|^(?:{_CURRENCY_CODES})(?=\s)|(?<=\s)(?:{_CURRENCY_CODES})$"
    rf"|(?P<abbreviation>(?<![^-(])(?:{_ABBREVIATIONS})(?:\.|(?=\s))|(?<=\s)(?:{_ABBREVIATIONS})\.?$)"
)
_NUMERIC = re.compile(rf"[-+−(\s]*(?:[.,]?[0-9][0-9.,'’\s]*(?:[eE][-+]?[0-9]+)?|{INFINITY})[-)%\s]*")
_PLAIN = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_SIGN_OF_A_NUMBER = re.compile(rf"[-0-9]|{INFINITY}")
"""Every number has one of these. A dash alone is zero beside a currency."""
_DATE_OR_TIME = re.compile("[0-9]+[-/:][0-9]")
_DEBIT_OR_CREDIT = re.compile(r"(?i)(?<=[0-9\s])[cd]r\.?$")
_NO_CENTS = re.compile(r"(?<=[0-9])([.,/])[-–—]{1,2}$")
_LONGEST = 400
_PHONE_NUMBER = r"^\+(?:[0-9]\s?){7,}$"


@dataclass
class _Marks:
    """What has been seen in the values that look like numbers."""

    characters: set[str] = field(default_factory=set)
    currencies: list[str] = field(default_factory=list)
    has_debit_or_credit: bool = False
    has_dash_for_zero: bool = False

    def add(self, value: str) -> None:
        """Note the marks of a value, unless it is no number once they are taken off."""
        bare, signs = _DEBIT_OR_CREDIT.subn("", value)
        symbol = _CURRENCY.search(bare.rstrip())
        bare, dashes = _NO_CENTS.subn(r"\g<1>0", (bare.replace(symbol[0], "", 1) if symbol else bare).strip())
        bare = bare.removesuffix("/0") if dashes else bare
        if (symbol and bare == "-") or _NUMERIC.fullmatch(bare):
            self.characters.update(bare)
            self.has_debit_or_credit |= signs > 0
            self.has_dash_for_zero |= dashes > 0
            if symbol:
                self.currencies.append(symbol[0].rstrip(".") + "." if symbol["abbreviation"] else symbol[0])


def spellings(values: Sequence[str]) -> Iterator[Spelling]:
    """Yield each spelling whose marks occur in the values that look like numbers, those for whole numbers first."""
    seen = _Marks()
    for value in values:
        if len(value) > _LONGEST or _DATE_OR_TIME.match(value):
            continue
        if _PLAIN.fullmatch(value):
            seen.characters.update(value)
        elif _SIGN_OF_A_NUMBER.search(value):
            seen.add(value)
    if not seen.characters:
        return
    decimal_marks = ["", *(mark for mark in ".," if mark in seen.characters)]
    thousands_marks = ["", *(mark for mark, variants in _THOUSANDS.items() if seen.characters.intersection(variants))]
    negative_marks = ("DR", "CR") if seen.has_debit_or_credit else ("",)
    spelling = partial(Spelling, exponent=not seen.characters.isdisjoint("eE"), dash_for_zero=seen.has_dash_for_zero)
    currencies = dict.fromkeys(seen.currencies or [""])
    for currency, point, thousands, negative in product(currencies, decimal_marks, thousands_marks, negative_marks):
        if not point or point != thousands:
            yield spelling(decimal_mark=point, thousands_mark=thousands, currency=currency, negative_mark=negative)


def plain_digits(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Return each number as `-1234.5` or `1.2e5`, and null for anything else."""
    bare = all_null(text.dtype, len(text)) if spelling.percent else text
    if symbol := spelling.currency:
        bare = bare.str.strip_prefix(symbol).str.strip_suffix(f" {symbol}")
        if symbol.isalpha():  # The point of `kr.50` belongs to the symbol.
            bare = null_unless(bare, ~bare.str.starts_with("."))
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
        # Beside `45.-`, `-.50` is fifty cents and not minus a half, so there a number needs its whole part.
        bare_fraction = "" if spelling.dash_for_zero else f"|[{mark}][0-9]+"
        number = f"(?:{number}(?:[{mark}][0-9]+)?{bare_fraction})"
    exponent = "(?:[eE][-+]?[0-9]{1,3})?" if spelling.exponent and not spelling.percent else ""
    return f"^(?:-?{number}{exponent}|{INFINITY})$"


def _without_symbols(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Take off a currency, a unit, a per cent sign or a bare last point, and make each kind of sign a minus."""
    cell = pl.col("cell")
    if spelling.percent:
        cell = cell.str.extract(r"^(.*?)\s*%$")
    if spelling.unit:
        cell = cell.str.strip_suffix(spelling.unit).str.strip_chars_end()
    if spelling.negative_mark:
        # An amount with a sign of its own keeps its mark, and so does not fit.
        cell = cell.str.replace(rf"^([^-+−(]*?)\s*(?i:{spelling.negative_mark})\.?$", "-${1}")
        cell = cell.str.replace(r"^([^-+−(]*?)\s*(?i:[cd]r)\.?$", "${1}")
    if spelling.currency:
        symbol = re.escape(spelling.currency.rstrip(".")) + (r"\.?" if spelling.currency[0].isalpha() else "")
        cell = cell.str.replace(rf"^(?:{symbol}\s*-|-\s*{symbol})$", "0")  # A spreadsheet's accounting format.
        cell = cell.str.replace(rf"^([-+−(]?)\s*{symbol}\s*|\s*{symbol}([-)]?)$", "${1}${2}")
    if spelling.dash_for_zero:
        cell = cell.str.replace(rf"^([^{spelling.decimal_mark}/]*[0-9])[{spelling.decimal_mark}/][-–—]{{1,2}}$", "${1}")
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
