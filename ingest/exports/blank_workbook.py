"""The blank workbook of a table, in which Excel offers the allowed values and checks what is typed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from itertools import zip_longest

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.datavalidation import DataValidation

from ingest import portable_rules
from ingest.column_rules import TODAY, read_bound
from ingest.exports.excel_limits import FIRST_DATE, MAX_ROWS
from ingest.exports.sheets import OutputSheet, workbook_chunks
from ingest.exports.xlsx import cell_values, heading
from ingest.rule_wording import rule_in_words
from ingest.schema import Column
from ingest.types import INTEGERS

_LISTS = "Allowed values"
"""The hidden sheet with the drop-downs' values. Written into a drop-down, they could hold no comma, and few letters."""
_LONGEST_MESSAGE = 225
_RANGE_KINDS = {
    **dict.fromkeys(INTEGERS, "whole"),
    **dict.fromkeys(("FLOAT", "DOUBLE", "DECIMAL"), "decimal"),
    **dict.fromkeys(("DATE", "DATETIME"), "date"),
}
"""Excel's kind of validation for each type whose cells are not text."""


def blank_workbook(columns: Sequence[Column]) -> bytes:
    """Return a workbook with the columns' headers and no row. It quotes their rules, so mask those first."""
    lists = {column.name: portable_rules.allowed_values(column) for column in columns}
    listed = [(column, cell_values(it, column)) for column in columns if (it := lists[column.name]) is not None]
    ranges = {
        column.name: f"'{_LISTS}'!${letter}$2:${letter}${len(values) + 1}"
        for place, (column, values) in enumerate(listed, 1)
        for letter in [get_column_letter(place)]
    }
    headings = [
        replace(
            heading(column), validation=_validation(column, get_column_letter(place), ranges.get(column.name), columns)
        )
        for place, column in enumerate(columns, 1)
    ]
    sheets = [OutputSheet("Data", headings, [])]
    if listed:
        rows = zip_longest(*(values for _, values in listed))
        sheets.append(OutputSheet(_LISTS, [heading(column) for column, _ in listed], rows, is_hidden=True))
    return b"".join(workbook_chunks(sheets))


def _validation(column: Column, letter: str, listed: str | None, columns: Sequence[Column]) -> DataValidation | None:
    """Return the one validation that a column can have in Excel. Its note names all of the column's rules."""
    if not (rules := column.rules.given()) and not column.type.length:
        return None
    validation = DataValidation(sqref=f"{letter}2:{letter}{MAX_ROWS}", allow_blank=True, showErrorMessage=True)
    limits = {name: limit for name in ("min", "max") if (limit := _limit(column, name))}
    checked: Sequence[str] = ()
    if listed:
        checked, validation.type, validation.formula1 = ["allowed"], "list", listed
    elif limits:
        checked, validation.type = list(limits), _RANGE_KINDS[column.type.name]  # type: ignore[assignment]
        validation.formula1, validation.formula2 = [*limits.values(), None][:2]
        if len(limits) == 1:
            validation.operator = "greaterThanOrEqual" if "min" in limits else "lessThanOrEqual"
    elif "unique" in rules:
        # COUNTIF would take 007 for 7, and * for any text.
        checked, validation.type = ["unique"], "custom"
        validation.formula1 = f"SUMPRODUCT(--EXACT({letter}$2:{letter}2,{letter}2))=1"
    elif column.type.length:
        validation.type, validation.operator = "textLength", "lessThanOrEqual"
        validation.formula1, validation.error = str(column.type.length), f"At most {column.type.length:,} characters."
    if checked:
        validation.error = _in_words(column, checked, columns)
        validation.errorStyle = "stop" if set(checked).isdisjoint(column.rules.warn) else "warning"
    if rules:
        validation.prompt, validation.showInputMessage = _in_words(column, list(rules), columns), True
    return validation


def _limit(column: Column, name: str) -> str | None:
    """Return the column's `min` or `max` as a formula, or None if Excel cannot test it."""
    if column.type.name not in _RANGE_KINDS:
        return None
    if read_bound(getattr(column.rules, name)) == TODAY:
        return "TODAY()+1" if (name, column.type.name) == ("max", "DATETIME") else "TODAY()"
    value = portable_rules.bound(column, name)
    if isinstance(value, date):
        day = value.date() if isinstance(value, datetime) else value
        return str(to_excel(value)) if day >= FIRST_DATE else None  # type: ignore[no-untyped-call]
    return portable_rules.spell(value) if isinstance(value, Decimal) else None


def _in_words(column: Column, rules: Sequence[str], columns: Sequence[Column]) -> str:
    """Return what these rules ask, as far as one of Excel's messages holds it."""
    said = (rule_in_words(column, name, columns) for name in rules)
    text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", f"Rules: {'; '.join(said)}")
    units = text.encode("utf-16-le")  # Excel counts an emoji as two characters.
    is_long = len(units) > 2 * _LONGEST_MESSAGE
    return units[: 2 * _LONGEST_MESSAGE - 2].decode("utf-16-le", "ignore") + "…" if is_long else text
