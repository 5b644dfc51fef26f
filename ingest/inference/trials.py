"""Which readings are worth trying on a column, and which of its examples each of them fails."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import polars as pl

from ingest.column_types import FAMILIES, family_of, parse_all, temporal
from ingest.column_types.date_patterns import order_in
from ingest.inference.evidence import Evidence
from ingest.options import EXCEL, Options
from ingest.types import NUMBERS, PLAIN, TEMPORAL, TIME, ColumnType, Reading, Spelling

Trial = dict[Reading, frozenset[str]]
"""The examples that each reading does not fit, narrowest reading first."""

CONVENTIONS = ("decimal_mark", "date_order", "currency", "century", "negative_mark")
"""The ways in which two readings of one text can differ in meaning. Each is a field of Edit and of Options."""


def convention(reading: Reading, kind: str) -> str:
    """Return the convention of this kind that a reading follows, such as `dmy`, or empty text if it needs none."""
    if kind == "decimal_mark":
        return reading.spelling.fraction_mark if reading.type.name in NUMBERS else ""
    name: str = getattr(reading.spelling, kind)
    return "" if name == "named" else name


def saved_convention(evidence: Evidence, kind: str) -> str:
    """Return the convention of this kind that the table's earlier loads followed, or empty text."""
    if not (saved := evidence.learned):
        return ""
    return convention(saved.reading, kind) or (
        order_in(saved.reading.spelling.date_format) if kind == "date_order" else ""
    )


def chosen_convention(evidence: Evidence, options: Options, kind: str) -> str:
    """Return the convention that leaves no room for doubt, because the file or a person has stated it."""
    if kind == "decimal_mark" and evidence.has_true_numbers:
        return "."
    choice = getattr(evidence.edit, kind) or getattr(options, kind) or ""
    saved = saved_convention(evidence, kind)
    return choice or (saved if kind in ("century", "negative_mark") and saved != "near" else "")


def run(work: Sequence[tuple[Evidence, Iterable[Reading]]]) -> list[Trial]:
    """Try each column's readings on its examples."""
    lists = [list(dict.fromkeys(readings)) for _, readings in work]
    texts = [pl.Series(list(evidence.examples), dtype=pl.String) for evidence, _ in work]
    results = iter(parse_all([(text, each) for text, readings in zip(texts, lists, strict=True) for each in readings]))

    def failed(evidence: Evidence) -> frozenset[str]:
        misfits = next(results).misfits
        return frozenset(() if misfits is None else compress(evidence.examples, misfits.to_list()))

    return [
        {reading: failed(evidence) for reading in readings} for (evidence, _), readings in zip(work, lists, strict=True)
    ]


def candidates(evidence: Evidence, options: Options, within: ColumnType | None, generous: bool) -> Iterator[Reading]:
    """Yield the readings worth trying on a column, narrowest first.

    They agree with the person's choices, and are of the family of `within` if the column has that type already.
    `generous` adds spellings that are never inferred unasked, such as `20240131` for a date.
    """
    chosen = {kind: name for kind in CONVENTIONS if (name := chosen_convention(evidence, options, kind))}
    saved = evidence.learned.reading.spelling if evidence.learned else PLAIN
    # True numbers bring their own point, but that does not turn the comma of a text among them into thousands.
    mark_in_text = evidence.edit.decimal_mark or options.decimal_mark or saved.fraction_mark
    wrong_thousands_mark = "," if evidence.has_true_numbers and mark_in_text == "," else None
    for reading in _all_candidates(evidence, options, within, generous, saved):
        if reading.spelling.thousands_mark == wrong_thousands_mark:
            continue
        if not (_has_allowed_type(reading, within, options) and _follows(reading, chosen, saved)):
            continue
        spelling = with_allowances(reading.spelling, evidence)
        if spelling.date_order and options.format in EXCEL:
            spelling = replace(spelling, iso_too=True)
        yield reading if spelling is reading.spelling else replace(reading, spelling=spelling)
        if saved.percent:
            yield replace(reading, spelling=replace(spelling, percent=True))


def _has_allowed_type(reading: Reading, within: ColumnType | None, options: Options) -> bool:
    if within:
        return family_of(reading.type) is family_of(within) and (reading.type == TIME) == (within == TIME)
    return options.convert_times is not False or reading.type.name not in TEMPORAL


def _follows(reading: Reading, chosen: Mapping[str, str], saved: Spelling) -> bool:
    """Tell whether a reading keeps to the chosen conventions. `03.04.2024` is month first only on someone's word."""
    if any(convention(reading, kind) not in ("", name) for kind, name in chosen.items()):
        return False
    is_dotted_month_first = reading.spelling.date_separator == "." and reading.spelling.date_order == "mdy"
    return not is_dotted_month_first or "mdy" in (chosen.get("date_order"), saved.date_order)


def _all_candidates(
    evidence: Evidence, options: Options, within: ColumnType | None, generous: bool, saved: Spelling
) -> Iterator[Reading]:
    """Yield the readings for the date formats that a person gave, and then those that the examples suggest."""
    if evidence.edit.date_format and (not within or within.name in TEMPORAL):
        yield from temporal.readings_for_format(evidence.edit.date_format)
        return
    for date_format in options.date_formats:
        yield from temporal.readings_for_format(date_format)
    # A saved format has a date order like any other reading, so that a file which contradicts it is a question.
    order = order_in(saved.date_format)
    for reading in temporal.readings_for_format(saved.date_format) if saved.date_format else ():
        yield reading.spelled(date_order=order)
    unit = with_allowances(PLAIN, evidence).unit
    values = [value.removesuffix(unit).rstrip() for value in evidence.unlike_examples]
    for family in [family_of(within)] if within else FAMILIES:
        found = family.candidates(values, generous or (evidence.has_true_numbers and family.NAMES == NUMBERS))
        # Beside any other saved format, such as YY/MM/DD, only a four-digit year in front is beyond doubt.
        yield from (each for each in found if order or not (saved.date_format and convention(each, "date_order")))


def with_allowances(spelling: Spelling, evidence: Evidence) -> Spelling:
    """Add what a person has allowed, now or at an earlier load, and no file can show."""
    if evidence.learned:
        saved = evidence.learned.reading.spelling
        spelling = replace(
            spelling, leading_zeros=saved.leading_zeros, unit=saved.unit, zone=saved.zone, rounding=saved.rounding
        )
    allowed = {name: getattr(evidence.edit, name) for name in ("leading_zeros", "percent", "unit", "zone", "rounding")}
    given = {name: value for name, value in allowed.items() if value is not None}
    return replace(spelling, **given) if given else spelling
