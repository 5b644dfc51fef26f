"""Finds the sheets that only sum up other sheets, and would double every amount if they were read with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

import polars as pl

from ingest.blocks import Reader
from ingest.problems import Problem, Refusal

_SUMMARY_NAME = re.compile(r"(?i)\b(totals?|totaal|totale|summary|consolidated|combined|gesamt|summe)\b|^all$|合計")
_AROUND_AN_AMOUNT = r"[\p{Sc}\s]|^[A-Z]{3} | [A-Z]{3}$"
_PROVING_DIGITS = 6
"""So many digits do not agree by chance."""
_DOUBTFUL_DIGITS = 2
_MOST_NEIGHBOURS = 12


@dataclass(frozen=True)
class _Sums:
    """What one sheet's columns of numbers add up to."""

    sheet: str
    totals: dict[str, float]
    """By folded key. It is empty for a sheet that is longer than its sample."""
    values: dict[str, pl.Series]


def summary_sheets(readers: Sequence[Reader]) -> list[str]:
    """Return the sheets whose sums prove them summaries. Raise a Refusal if a sheet may be one, but is not proven."""
    sheets, found = [_sums(reader) for reader in readers], []
    while proven := next((each for each in sheets if _is_proven(each, sheets)), None):
        found.append(proven.sheet)
        sheets = [each for each in sheets if each is not proven]
    for sheet in sheets if len(sheets) > 1 else ():
        others = [each for each in sheets if each is not sheet]
        adds_up = len(others) > 1 and _agreeing_digits(sheet, others, share=1) >= _DOUBTFUL_DIGITS
        is_named = _SUMMARY_NAME.search(sheet.sheet) and not all(_SUMMARY_NAME.search(each.sheet) for each in others)
        if adds_up or is_named:
            message = (
                f"The sheet {sheet.sheet!r} may be a summary of the other sheets. "
                "If it is read with them, their amounts are counted twice."
            )
            raise Refusal(Problem("which-rows", message, "Choose which sheets to read.", setting="sheet"))
    return found


def _sums(reader: Reader) -> _Sums:
    """Add up each column of a sheet that is mostly numbers."""
    sample, name = reader.sample, reader.options.sheet_names[0]
    is_whole = not any(
        each.is_read and (each.rows is None or each.rows > sample.span) for each in reader.outline.tables
    )
    values = {}
    for field, text in sample.columns.items():
        if is_whole and text.dtype == pl.String:
            numbers = text.str.replace_all(_AROUND_AN_AMOUNT, "").cast(pl.Float64, strict=False).drop_nulls()
            if 2 * len(numbers) > text.count() and numbers.is_finite().all():
                values[field.key.casefold()] = numbers
    return _Sums(name, {key: float(numbers.sum()) for key, numbers in values.items()}, values)


def _is_proven(sheet: _Sums, sheets: Sequence[_Sums]) -> bool:
    """Tell whether a sheet adds up others in too many digits for chance, or does so and is named as a summary."""
    is_named = bool(_SUMMARY_NAME.search(sheet.sheet))
    return any(
        _agreeing_digits(sheet, group, share=0.5) >= (_DOUBTFUL_DIGITS if is_named else _PROVING_DIGITS)
        for group in _groups(sheet, sheets)
        if len(group) > 1 or (is_named and len(sheets) == 2)
    )


def _groups(sheet: _Sums, sheets: Sequence[_Sums]) -> Iterator[Sequence[_Sums]]:
    """Yield the sheets that one may sum: all the others, or those right before or after it, as a quarter's months."""
    place = next(number for number, each in enumerate(sheets) if each is sheet)
    before, after = sheets[:place], sheets[place + 1 :]
    yield [*before, *after]
    for count in range(2, _MOST_NEIGHBOURS + 1):
        yield from (group for group in (before[-count:], after[:count]) if len(group) == count)


def _agreeing_digits(sheet: _Sums, others: Sequence[_Sums], *, share: float) -> int:
    """Return the digits of the sheet's totals that are the others' sums, or 0 if less than this share of them are.

    A column that holds one value throughout, as a year does, says nothing.
    """
    agreeing = [
        key
        for key, total in sheet.totals.items()
        if total
        and all(key in each.totals for each in others)
        and isclose(total, sum(each.totals[key] for each in others), rel_tol=1e-12, abs_tol=1e-6)
    ]
    if not agreeing:
        return 0
    varying = [
        key
        for key in sheet.totals
        if pl.concat(each.values[key] for each in (sheet, *others) if key in each.values).n_unique() > 1
    ]
    telling = [sheet.totals[key] for key in agreeing if key in varying]
    if len(telling) < share * len(varying):
        return 0
    return sum(len(re.sub(r"\D", "", f"{total:.4f}").strip("0")) for total in set(telling))
