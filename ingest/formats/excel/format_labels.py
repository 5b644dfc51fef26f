"""Reads what a number format shows beside a number: a currency, a per cent sign, Dr and Cr, or leading zeros."""

import re
from dataclasses import dataclass
from typing import Literal

import polars as pl

from ingest.column_types.number_spellings import spellings

_PART = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<named>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?P<bare>.)')
_DEBIT_OR_CREDIT = re.compile(r"(?i)(dr|cr)\.?")
_PADDING = re.compile(r"0[0# -]{0,40}[0#]")
_SCALED = re.compile(r"[0#],+(?![0#?,])")


@dataclass(frozen=True)
class FormatLabel:
    """What a format shows beside a number, such as `€` for `#,##0.00 [$€-407]`."""

    kind: Literal["currency", "side", "fraction", "percentage"]
    """A `side` is Dr or Cr. Where 12% is on show, a `fraction` stores 0.12 and a `percentage` stores 12."""
    text: str
    places: int = 0
    """The number of decimal places on show."""
    if_negative: str = ""
    """The other side, if the format shows that in place of a minus sign."""


@dataclass
class _Section:
    """One of the parts of a format that semicolons set apart. The first is for positive numbers."""

    digits: str = ""
    """The characters that lay out the number, such as `#,##0.00`."""
    words: str = ""
    named_currency: str = ""

    @property
    def side(self) -> str:
        """Return `Dr` or `Cr` if the section shows one. After an amount that commas scale down, Cr is a crore."""
        sides = (found[1].title() for word in self.words.split() if (found := _DEBIT_OR_CREDIT.fullmatch(word)))
        return "" if _SCALED.search(self.digits) else next(sides, "")


def label_of(code: str) -> FormatLabel | None:
    """Return the label that a number format shows, or None if it shows none that bears on the number's meaning."""
    positive, *others = _sections(code)
    places = positive.digits.partition(".")[2].count("0")
    if positive.side:
        negative = others[0].side if others else ""
        return FormatLabel("side", positive.side, places, if_negative="" if negative == positive.side else negative)
    if "%" in positive.digits:
        return FormatLabel("fraction", "%")
    if "%" in positive.words:
        return FormatLabel("percentage", "%")
    currency = positive.named_currency or next(filter(is_known_currency, positive.words.split()), "")
    return FormatLabel("currency", currency, places) if currency else None


def is_known_currency(symbol: str) -> bool:
    """Tell whether an amount that is followed by this symbol or code is read as money."""
    return any(spelling.currency == symbol for spelling in spellings([f"1 {symbol}"]))


def padding_of(code: str, *, zeros_only: bool = False) -> str:
    """Return the zeros to which a format pads a whole number, such as `000-00` for `0##-##`, or empty text."""
    pattern = re.sub(r'[\\"]|\[[^\]<>=]*\]', "", code.partition(";")[0])
    is_padding = _PADDING.fullmatch(pattern) and not (zeros_only and "#" in pattern)
    return pattern.replace("#", "0") if is_padding else ""


def with_padding(pattern: str, stored: pl.Series) -> pl.Series:
    """Write numbers as a format of zeros shows them, such as `00501` for 501 under `00000`."""
    digits = stored.str.strip_suffix(".0").str.zfill(pattern.count("0"))
    groups = "".join(rf"(\d{{{len(zeros)}}})" for zeros in re.findall("0+", pattern))
    separated = "".join(f"${{{group}}}{gap}" for group, gap in enumerate(re.split("0+", pattern)[1:], 1))
    return digits.str.replace(groups + "$", separated) if pattern.strip("0") else digits


def _sections(code: str) -> list[_Section]:
    """Split a format into its sections, leaving out colours, locales and the gaps that line up a column."""
    sections = [_Section()]
    for part in _PART.finditer(code):
        section, bare = sections[-1], part["bare"]
        if bare == ";":
            sections.append(_Section())
        elif bare and bare in "0#?.,%":
            section.digits += bare
            section.words += " "
        elif part["named"]:
            section.named_currency = part["named"].strip()
        else:
            section.words += re.sub(r"[-+()]", " ", part["quoted"] or part["escaped"] or bare or " ")
    return sections
