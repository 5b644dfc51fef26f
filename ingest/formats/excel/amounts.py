"""Writes a column's numbers with the currency, or the Dr or Cr, that only their format shows.

The cells then read as they would in a text file, such as `12.50 €`, and the same rules give their type and questions.
"""

from collections.abc import Sequence
from decimal import Context, Decimal

import polars as pl

from ingest.formats.excel.format_labels import FormatLabel, is_known_currency

_EXCEL_DIGITS = 15
"""Excel shows no more digits than these. Any beyond them are left by binary arithmetic, as in 0.30000000000000004."""


def labels_to_write(labels: Sequence[FormatLabel], *, as_text: bool) -> list[FormatLabel]:
    """Return those of a column's labels without which its numbers would lose some of their meaning.

    A column that is read `as_text` has no use for a currency that all its amounts share.
    """
    currencies = {label.text for label in labels if label.kind == "currency"}
    sides = {(label.text, label.if_negative) for label in labels if label.kind == "side"}
    is_needed = {
        "currency": len(currencies) > 1 or (not as_text and all(map(is_known_currency, currencies))),
        # Where one format shows Dr for a positive number and Cr for a negative one, the sign says it all.
        "side": len(sides) > 1 or not all(if_negative for _, if_negative in sides),
        "percentage": any(label.kind == "fraction" for label in labels),
        "fraction": False,
    }
    return [label for label in labels if is_needed[label.kind]]


def with_label(numbers: pl.Series, label: FormatLabel) -> pl.Series:
    """Return the numbers followed by the label, with at least as many decimal places as the format shows."""
    long = (numbers.str.contains(".", literal=True) & (numbers.str.len_bytes() > _EXCEL_DIGITS + 1)).arg_true()
    if len(long):
        numbers = numbers.clone().scatter(long, [_as_excel_shows(number) for number in numbers.gather(long)])
    number = pl.col("number")
    parts = number.str.split_exact(".", 1)
    fraction = parts.struct[1].fill_null("").str.pad_end(label.places, "0")
    padded = (parts.struct[0] + "." + fraction).str.strip_suffix(".")
    text = padded + " " + label.text
    if label.if_negative:
        negative = padded.str.strip_prefix("-") + " " + label.if_negative
        text = pl.when(number.str.starts_with("-")).then(negative).otherwise(text)
    return numbers.to_frame("number").select(text).to_series()


def _as_excel_shows(number: str) -> str:
    """Round a number to 15 digits, and to 15 decimal places."""
    rounded = Decimal(f"{Context(prec=_EXCEL_DIGITS).create_decimal(number):.{_EXCEL_DIGITS}f}")
    return f"{rounded.normalize():f}" if rounded else "0"
