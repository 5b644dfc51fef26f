"""Which readings are worth trying on a column, and which of its witnesses each of them fails."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import polars as pl

from ingest.column_types import FAMILIES, family_of, parse_all, temporal
from ingest.column_types.date_patterns import order_in
from ingest.inference.evidence import Evidence
from ingest.options import EXCEL, Options
from ingest.types import NUMBERS, TEMPORAL, TIME, ColumnType, Reading, Spelling

Trial = dict[Reading, frozenset[str]]
"""The witnesses that each reading does not fit, narrowest reading first."""

SIDES = ("decimal_mark", "date_order", "currency", "century")
"""The ways in which two readings of one text can differ in meaning. Each is a field of Edit and of Options."""


def side(reading: Reading, kind: str) -> str:
    """The stand that a reading takes, if any."""
    if kind == "decimal_mark":
        return reading.spelling.fraction_mark if reading.type.name in NUMBERS else ""
    taken: str = getattr(reading.spelling, kind)
    return "" if taken == "named" else taken


def saved_side(evidence: Evidence, kind: str) -> str:
    """The stand of the table's earlier loads, if any."""
    if not (saved := evidence.learned):
        return ""
    return side(saved.reading, kind) or (order_in(saved.reading.spelling.date_format) if kind == "date_order" else "")


def chosen(evidence: Evidence, options: Options, kind: str) -> str:
    """The side that leaves no room for doubt: the file's own word, or the person's."""
    if kind == "decimal_mark" and evidence.numbers:
        return "."
    choice = getattr(evidence.edit, kind) or getattr(options, kind) or ""
    saved = saved_side(evidence, kind)
    return choice or (saved if kind == "century" and saved != "near" else "")


def run(work: Sequence[tuple[Evidence, Iterable[Reading]]]) -> list[Trial]:
    """Try each column's readings on its witnesses."""
    lists = [list(dict.fromkeys(readings)) for _, readings in work]
    texts = [pl.Series(list(evidence.witnesses), dtype=pl.String) for evidence, _ in work]
    results = iter(parse_all([(text, each) for text, readings in zip(texts, lists, strict=True) for each in readings]))

    def failed(evidence: Evidence) -> frozenset[str]:
        misfits = next(results).misfits
        return frozenset(() if misfits is None else compress(evidence.witnesses, misfits.to_list()))

    return [
        {reading: failed(evidence) for reading in readings} for (evidence, _), readings in zip(work, lists, strict=True)
    ]


def candidates(evidence: Evidence, options: Options, within: ColumnType | None, generous: bool) -> Iterator[Reading]:
    """The readings that agree with the person's choices, and with the family of a type that is already `within`."""
    choices = {kind: chosen(evidence, options, kind) for kind in SIDES}
    saved = evidence.learned.reading.spelling if evidence.learned else Spelling()
    # True numbers bring their own point, but that does not turn the comma of a text among them into thousands.
    comma = evidence.numbers and (evidence.edit.decimal_mark or options.decimal_mark or saved.fraction_mark) == ","
    for reading in _all_candidates(evidence, options, within, generous, saved):
        if comma and reading.spelling.thousands_mark == ",":
            continue
        if within and (family_of(reading.type) is not family_of(within) or (reading.type == TIME) != (within == TIME)):
            continue
        if not within and options.convert_times is False and reading.type.name in TEMPORAL:
            continue
        if any(choice and side(reading, kind) not in ("", choice) for kind, choice in choices.items()):
            continue
        dotted_month_first = reading.spelling.date_separator == "." and reading.spelling.date_order == "mdy"
        if dotted_month_first and "mdy" not in (choices["date_order"], saved.date_order):
            continue
        spelling = with_allowances(reading.spelling, evidence)
        if spelling.date_order and options.format in EXCEL:
            spelling = replace(spelling, iso_too=True)
        yield replace(reading, spelling=spelling)
        if saved.percent:
            yield replace(reading, spelling=replace(spelling, percent=True))


def _all_candidates(
    evidence: Evidence, options: Options, within: ColumnType | None, generous: bool, saved: Spelling
) -> Iterator[Reading]:
    if evidence.edit.date_format and (not within or within.name in TEMPORAL):
        yield from temporal.formatted(evidence.edit.date_format)
        return
    for date_format in options.date_formats:
        yield from temporal.formatted(date_format)
    # A saved format takes a side like any other reading, so that a file which contradicts it is a question.
    order = order_in(saved.date_format)
    for reading in temporal.formatted(saved.date_format) if saved.date_format else ():
        yield replace(reading, spelling=replace(reading.spelling, date_order=order))
    values = list(evidence.witnesses)
    for family in [family_of(within)] if within else FAMILIES:
        found = family.candidates(values, generous or (evidence.numbers and family.NAMES == NUMBERS))
        # Beside any other saved format, such as YY/MM/DD, only a four-digit year in front is beyond doubt.
        yield from (each for each in found if order or not (saved.date_format and side(each, "date_order")))


def with_allowances(spelling: Spelling, evidence: Evidence) -> Spelling:
    """Add what a person has allowed, now or at an earlier load, and no file can show."""
    if evidence.learned:
        saved = evidence.learned.reading.spelling
        spelling = replace(spelling, leading_zeros=saved.leading_zeros, zone=saved.zone, rounding=saved.rounding)
    allowed = {name: getattr(evidence.edit, name) for name in ("leading_zeros", "percent", "zone", "rounding")}
    given = {name: value for name, value in allowed.items() if value is not None}
    return replace(spelling, **given) if given else spelling
