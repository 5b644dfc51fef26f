"""Adding up the results of a file's blocks into findings: columns, counts, bad rows, questions and notices."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

import polars as pl

from ingest.blocks import Notice, Origin, Reader, StepEffect
from ingest.column_types import as_text, family_of, parse
from ingest.findings import Answer, Cause, ColumnFindings, Findings, Misfit, Offer, Question, Remark
from ingest.inference import Evidence, Guess
from ingest.inference.evidence import Doubt
from ingest.inference.trials import convention
from ingest.options import DEFAULT_SAMPLE_ROWS
from ingest.outline import Outline
from ingest.pipeline.block import ColumnTally, Failures
from ingest.pipeline.passes import Passes
from ingest.pipeline.remarks import nearly, remarks
from ingest.problems import Problem, counted
from ingest.schema import Column, Edit, Schema
from ingest.types import DOUBLE, NESTED, NUMBERS, TEXTS, ColumnType, Reading, Spelling

_SHOWN_VALUES = 4
_SHOWN_EXAMPLES = 3
_COUNTED_CAUSES = {"missing-value": "empty cell", "repeated-key": "repeated key", "key-exists": "existing key"}
_SUBJECTS = {
    "date_order": "whether the day or the month comes first",
    "decimal_mark": "whether the comma or point separates thousands or decimals",
    "century": "which century its two-digit years are in",
    "negative_mark": "whether the amounts marked DR or those marked CR are negative",
    "month_language": "which language its month names are in",
}
_CONVENTIONS = {
    "dmy": "day first",
    "mdy": "month first",
    "ymd": "year first",
    ".": "a decimal point",
    ",": "a decimal comma",
}


def report(passes: Passes, complete: bool) -> Findings:
    """Return the findings of the blocks that have been checked. `complete` tells whether those are the whole file."""
    results, evidence, totals, causes = passes.results, passes.inference.evidence, _totals(passes), _causes(passes)
    height = sum(result.height for result in results)
    included = [key for key, task in passes.plan.tasks.items() if task.name]
    columns = _column_findings(passes, totals, causes, height)
    noticed = list(_notices_of_blocks(passes))
    placed = zip(results, passes.first_rows, strict=True)
    return Findings(
        complete=complete,
        options=passes.reader.options.with_defaults(sample_rows=DEFAULT_SAMPLE_ROWS),
        schema=Schema(tuple(_column(passes, key, found.nulls, height) for key, found in columns.items())),
        columns=columns,
        rows=sum(result.part.rows for result in results),
        bad_rows=sum(result.bad_rows for result in results),
        skipped=sum(result.skipped for result in results),
        filtered=sum(result.filtered for result in results),
        added=sum(result.added for result in results),
        questions=(
            *(_question(evidence[key], doubt) for key in included for doubt in passes.guesses[key].doubts),
            *_questions_of_reader(noticed, passes),
            *_questions_about_rows(passes.reader),
        ),
        effects=tuple(sum(each, StepEffect()) for each in zip(*(result.effects for result in results), strict=True)),
        causes=causes,
        notices=(*(notice for notice in noticed if not notice.answers), *_notices_of_columns(passes, included, totals)),
        choices=dict(passes.reader.choices),
        outline=_outline(passes, complete),
        parts=tuple(replace(result.part, first_row=first_row) for result, first_row in placed if result.part.file),
    )


def _outline(passes: Passes, complete: bool) -> Outline:
    """Return the reader's outline. The rows of a long table are counted only now that they have all been read."""
    own = [result for result in passes.results if not result.origin.index]
    rows = sum(result.part.rows + result.bad_rows + result.filtered - result.added for result in own)
    outline = passes.reader.outline
    tables = (
        replace(table, rows=rows) if complete and table.rows is None and table.is_read else table
        for table in outline.tables
    )
    return replace(outline, tables=tuple(tables))


def _totals(passes: Passes) -> dict[str, ColumnTally]:
    """Add up each column's tallies, keeping the first few distinct examples of each failure."""
    totals: dict[str, ColumnTally] = defaultdict(ColumnTally)
    for result, first_row in zip(passes.results, passes.first_rows, strict=True):
        for each, tally in result.tallies.items():
            total = totals[each.key]
            total.filled += tally.filled
            total.null_words += tally.null_words
            total.errors += tally.errors
            total.words_as_text |= tally.words_as_text
            total.magnitude = max(total.magnitude, tally.magnitude)
            for reading, failures in tally.failures.items():
                examples = {example.value: example for example in total.examples(reading)}
                for example in failures.examples:
                    if len(examples) < _SHOWN_EXAMPLES:
                        examples.setdefault(example.value, Misfit(example.row + first_row, example.value))
                total.failures[reading] = Failures(total.failed(reading) + failures.count, list(examples.values()))
    return totals


def _column_findings(
    passes: Passes, totals: Mapping[str, ColumnTally], causes: tuple[Cause, ...], height: int
) -> dict[str, ColumnFindings]:
    misfits: Counter[str] = Counter()
    for cause in causes:
        misfits[cause.key] += cause.count
    made_from = _parents_in_any_block(passes)
    return {
        key: ColumnFindings(
            nulls=height - totals[key].filled,
            misfits=misfits[key],
            values=tuple(dict.fromkeys(evidence.first))[:_SHOWN_VALUES],
            remarks=tuple(_remarks(passes, key, totals[key], causes)) if passes.inference.explain else (),
            sampled_type=passes.sampled_types.get(key),
            made_from=made_from.get(key, evidence.source.made_from),
            reading=_reading_unless_shown(evidence, passes.guesses[key]),
        )
        for key, evidence in passes.inference.evidence.items()
    }


def _parents_in_any_block(passes: Passes) -> dict[str, tuple[str, ...]]:
    """Return the parents of each column that a step made. A later block may have one that the sample lacks."""
    found: dict[str, tuple[str, ...]] = {}
    for each in (each for result in passes.results for each in result.tallies if each.made_from):
        if found.get(each.key) != each.made_from:
            found[each.key] = tuple(dict.fromkeys((*found.get(each.key, ()), *(each.made_from or ()))))
    return found


def _column(passes: Passes, key: str, nulls: int, height: int) -> Column:
    """Return the column as its spec and its values make it."""
    evidence, guess, name = passes.inference.evidence[key], passes.guesses[key], passes.names[key]
    spec, field = evidence.spec, evidence.source
    shows_nulls = nulls > 0 or (height == 0 if field.nullable is None else field.nullable)
    column = Column(key=key, header=field.header, name=name, display_name=field.header or name, type=guess.reading.type)
    return replace(
        spec.declared.apply(column) if spec.declared else column,
        name=name,
        spelling=_shown_spelling(evidence, guess),
        include=spec.include,
        nullable=shows_nulls if spec.nullable is None else spec.nullable,
        primary_key=spec.primary_key,
    )


@lru_cache(maxsize=64)
def _respelled(spelling: Spelling, **changes: Any) -> Spelling:
    """Return the spelling with some fields replaced. A wide file has a few spellings for many columns."""
    return replace(spelling, **changes)


def _shown_spelling(evidence: Evidence, guess: Guess) -> Spelling:
    """Return only what the file has shown of a column's spelling, since later loads go by it."""
    # These only made a guess strict enough to be refuted. Kept, they would differ from load to load of one table.
    spelling = _respelled(guess.reading.spelling, exponent=True, letters=True, times=True, iso_too=False)
    spelling = _respelled(spelling, dash_for_zero=False, time_separator="")
    if spelling.month_language and not (
        evidence.edit.month_language
        or any(p.spelling.month_language not in ("", spelling.month_language) for p in guess.probes)
    ):
        spelling = replace(spelling, month_language="")  # `mai` is May in several languages, and shows none of them.
    if guess.either_order:
        return replace(spelling, date_order="", date_separator="")
    if (
        evidence.has_true_numbers and evidence.learned
    ):  # True numbers do not show how the table's text files write theirs.
        return replace(spelling, decimal_mark="", thousands_mark="")
    return spelling


def _reading_unless_shown(evidence: Evidence, guess: Guess) -> Reading | None:
    """Return a reading under which each cell means what it did in the check, or None if the shown spelling is one.

    If the file has shown no order of day and month, the reading takes no date whose meaning depends on that.
    """
    spelling = _respelled(guess.reading.spelling, exponent=True, letters=True, times=True)
    if guess.either_order:
        same_day_and_month = guess.probes[0].pattern
        return Reading(guess.reading.type, replace(spelling, iso_too=True), f"{same_day_and_month}|^[0-9]{{4}}-")
    return None if spelling == _shown_spelling(evidence, guess) else Reading(guess.reading.type, spelling)


def _remarks(passes: Passes, key: str, total: ColumnTally, causes: tuple[Cause, ...]) -> Iterator[Remark]:
    evidence, guess, before = passes.inference.evidence[key], passes.guesses[key], passes.sampled_types.get(key)
    if before and before != guess.reading.type and (value := passes.turned_by.get(key)):
        yield Remark(f"The first rows looked like {before}, but a later value does not fit that type.", (value,))
    yield from remarks(evidence, guess, total)
    for cause in causes:
        if cause.key == key and cause.first.code in _COUNTED_CAUSES:
            yield _cause_remark(cause, evidence.spec.primary_key)


def _cause_remark(cause: Cause, is_key: bool) -> Remark:
    first = cause.first
    examples = (Misfit(first.row, first.value),) if first.row and first.value else ()
    where = "" if examples else f", from row {first.row:,}"
    message = f"{counted(cause.count, _COUNTED_CAUSES[first.code])}{where}."
    if first.code != "missing-value":
        return Remark(message, examples, needs_attention=True)
    if is_key:
        return Remark(f"{message} A key cannot be empty.", examples, needs_attention=True)
    return Remark(message, examples, (Offer("Let its cells be empty", Edit(nullable=True)),), needs_attention=True)


def _placed(problem: Problem, first_row: int) -> Problem:
    """Return the problem with the row's number in the file, where it had that in its block."""
    return problem if problem.row is None else replace(problem, row=problem.row + first_row)


def _causes(passes: Passes) -> tuple[Cause, ...]:
    merged: dict[tuple[str, str], Cause] = {}
    for result, first_row in zip(passes.results, passes.first_rows, strict=True):
        for cause in result.causes:
            if earlier := merged.get(identity := (cause.first.code, cause.key)):
                merged[identity] = replace(earlier, count=earlier.count + cause.count)
            else:
                merged[identity] = replace(cause, first=_placed(cause.first, first_row), source=str(result.origin))
    return tuple(sorted(merged.values(), key=lambda cause: cause.first.row or 0))


def _questions_of_reader(notices: list[Notice], passes: Passes) -> Iterator[Question]:
    """Yield the questions that the reader asks, except about columns that are left out."""
    for notice in notices:
        task, problem = passes.plan.tasks.get(notice.key), notice.problem
        if notice.answers and (task is None or task.name):  # A step may have moved the values to another column.
            answers = tuple(Answer(choice, meaning) for choice, meaning in notice.answers)
            column, setting, value = problem.column or "", problem.setting or "", problem.value or ""
            yield Question(notice.key, column, setting, problem.message, value, answers)


def _questions_about_rows(reader: Reader) -> Iterator[Question]:
    """Yield a question for each row that may be either a total or data."""
    has_several_sheets = len(reader.options.sheet_names) > 1
    for total in reader.outline.totals:
        if total.question:
            place = f"Row {total.row:,} of {total.source}" if total.source else f"Row {total.row:,}"
            message = f"{place} may be {'a note' if total.may_be_note else 'a total'} or data. {total.question}"
            entry = f"{total.sheet}!{total.row}" if has_several_sheets else str(total.row)
            answers = (Answer(entry, "Keep it as data", "keep_rows"), Answer(entry, "Leave it out", "leave_out_rows"))
            names_a_file = total.source not in ("", str(Origin(sheet=total.sheet, is_sheet_shown=True)))
            offered = () if names_a_file else answers
            yield Question("", "", "leave_out_rows", message, "", offered, total.row, total.sheet)


def _notices_of_blocks(passes: Passes) -> Iterator[Notice]:
    merged: dict[tuple[str, str | None], Notice] = {}
    for result, first_row in zip(passes.results, passes.first_rows, strict=True):
        for notice in result.notices:
            if earlier := merged.get(identity := (notice.problem.code, notice.problem.column)):
                merged[identity] = replace(earlier, count=earlier.count + notice.count)
            else:
                merged[identity] = replace(notice, problem=_placed(notice.problem, first_row))
    yield from merged.values()


def _notices_of_columns(passes: Passes, keys: list[str], totals: Mapping[str, ColumnTally]) -> Iterator[Notice]:
    """Yield a notice for each reading that may surprise, so that every interface tells of it."""
    marks = {key: _fraction_mark(passes.guesses[key].reading) for key in keys}
    has_points = "." in marks.values()
    for key in keys:
        guess, evidence = passes.guesses[key], passes.inference.evidence[key]
        if marks[key] == "," and has_points and not guess.enforced:
            message = "The comma is read as a decimal mark here, though another column has a decimal point."
            fix = "If these are lists or codes, change the type to STRING (text)."
            yield Notice(Problem("mixed-decimal-marks", message, fix, column=evidence.source.label, value=guess.proof))
        yield from _notices_of_column(evidence, guess, totals[key], passes.inference.explain)


def _notices_of_column(evidence: Evidence, guess: Guess, total: ColumnTally, has_remarks: bool) -> Iterator[Notice]:
    header, declared = evidence.source.label, evidence.edit.type or evidence.source.type
    if evidence.spec.primary_key and guess.reading.type == DOUBLE and not (declared or evidence.has_true_numbers):
        message = "This key is read as a number, so 1.1 and 1.10 are the same key."
        yield Notice(
            Problem("fraction-as-key", message, "If they are codes, change the type to STRING (text).", column=header)
        )
    if total.filled and _is_respelled(evidence.source.type, guess.reading.type):
        message = f"The file's {evidence.source.type} values are converted to {guess.reading.type} as they are written."
        fix = (
            "Check that they match the column's other values: "
            "numbers have no leading zeros, and bytes are written as Base64."
        )
        yield Notice(Problem("respelled", message, fix, column=header), total.filled)
    if guess.why_codes and guess.enforced and guess.reading.type.name in NUMBERS:
        message = f"The table stores this column as numbers, but {guess.why_codes}."
        yield Notice(
            Problem("codes-as-numbers", message, "If they are codes, change the type to STRING (text).", column=header)
        )
    if total.errors:
        message = "Cells with an error such as #DIV/0! are read as empty."
        yield Notice(
            Problem("error-cells", message, "To load their values, correct the formulas.", column=header), total.errors
        )
    if guess.reading.spelling.century == "near":
        message = "Two-digit years are read as 1969 to 2068."
        yield Notice(Problem("two-digit-years", message, column=header, setting="century"), total.filled)
    # Where there are remarks, one of them says this and offers the remedies.
    if guess.near and (examples := total.examples(guess.near)) and not has_remarks:
        message = f"Kept as text. {nearly(guess.near, total.failed(guess.near))}"
        yield Notice(Problem("nearly-typed", message, "", examples[0].row, header, examples[0].value))


def _fraction_mark(reading: Reading) -> str:
    return reading.spelling.decimal_mark if reading.type.name in ("DOUBLE", "DECIMAL") else ""


def _is_respelled(declared: ColumnType | None, kind: ColumnType) -> bool:
    """Tell whether typed values go into a type that takes nearly anything, so that no bad row would show it."""
    loose = (*TEXTS, *NESTED, "BINARY")
    return declared is not None and kind.name in loose and family_of(declared) is not family_of(kind)


def _question(evidence: Evidence, doubt: Doubt) -> Question:
    """Put a doubt into words, with both meanings of a real value."""
    choices = [convention(reading, doubt.kind) for reading in doubt.readings]
    if doubt.contradicts:
        now, before = (_CONVENTIONS.get(choice, choice) for choice in choices)
        message = f"This file has {now}, where the table's earlier loads had {before}."
    else:
        subject = "the order of day, month and year" if "ymd" in choices else _SUBJECTS[doubt.kind]
        message = f"The file does not show {subject}."
    answers = tuple(
        Answer(convention(reading, doubt.kind), _meaning(doubt.value, reading)) for reading in doubt.readings
    )
    return Question(evidence.source.key, evidence.source.label, doubt.kind, message, doubt.value, answers)


def _meaning(text: str, reading: Reading) -> str:
    values = parse(pl.Series([text]), reading).values
    value = values.item()
    if value is None:
        return "a bad row"
    if isinstance(value, date):
        month_first = reading.spelling.date_order == "mdy"
        return f"{value:%B} {value.day}, {value.year}" if month_first else f"{value.day} {value:%B} {value.year}"
    digits = as_text(values).item()
    is_money = reading.spelling.currency or reading.spelling.negative_mark
    fraction = " (a fraction)" if value % 1 and not is_money else ""
    return f"{reading.spelling.currency} {digits}{fraction}".strip()
