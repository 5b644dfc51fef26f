"""Adding up the checked blocks into findings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ingest.blocks import Notice, Reader
from ingest.findings import Cause, ColumnFindings, Findings, Misfit, Offer, Remark
from ingest.inference import Evidence, Guess
from ingest.options import DEFAULT_SAMPLE_ROWS
from ingest.problems import Problem, counted
from ingest.scan.notices import about_columns
from ingest.scan.passes import Passes
from ingest.scan.questions import question
from ingest.scan.remarks import remarks
from ingest.scan.totals import Totals, totals
from ingest.schema import Column, Edit, Schema
from ingest.types import Spelling

_SHOWN_VALUES = 4


def report(reader: Reader, passes: Passes, complete: bool) -> Findings:
    checked, evidence = passes.checked, passes.inference.evidence
    height = sum(done.height for done in checked)
    by_key = totals(checked, passes.first_rows)
    causes = _causes(passes)
    misfits: Counter[str] = Counter()
    for cause in causes:
        misfits[cause.key] += cause.count
    columns, found = [], {}
    for key, each in evidence.items():
        total = by_key.get(key, Totals())
        columns.append(_column(passes, key, nulls=height - total.filled, height=height))
        said = _remarks(passes, key, total, causes) if passes.inference.explain else ()
        values = tuple(dict.fromkeys(each.first))[:_SHOWN_VALUES]
        found[key] = ColumnFindings(
            nulls=height - total.filled, misfits=misfits[key], values=values, remarks=tuple(said)
        )
    included = [key for key, task in passes.plan.items() if task.name]
    return Findings(
        complete=complete,
        options=reader.options.with_defaults(sample_rows=DEFAULT_SAMPLE_ROWS),
        schema=Schema(tuple(columns)),
        columns=found,
        rows=sum(done.part.rows for done in checked),
        bad_rows=sum(done.bad_rows for done in checked),
        skipped=sum(done.skipped for done in checked),
        questions=tuple(question(evidence[key], doubt) for key in included for doubt in passes.guesses[key].doubts),
        causes=causes,
        notices=(*_notices(passes), *about_columns(passes, included, by_key)),
        choices=dict(reader.choices),
        parts=tuple(
            replace(done.part, first_row=first_row)
            for done, first_row in zip(checked, passes.first_rows, strict=True)
            if done.part.file
        ),
    )


def _column(passes: Passes, key: str, nulls: int, height: int) -> Column:
    evidence, guess = passes.inference.evidence[key], passes.guesses[key]
    header = evidence.source.header
    proposed = Column(
        key=key,
        header=header,
        name=passes.names[key],
        display_name=header or passes.names[key],
        type=guess.reading.type,
        nullable=nulls > 0 or (height == 0 if evidence.source.nullable is None else evidence.source.nullable),
    )
    return replace(evidence.edit.apply(proposed), spelling=_shown_spelling(evidence, guess))


def _shown_spelling(evidence: Evidence, guess: Guess) -> Spelling:
    """Later loads go by this, so it holds only what the file has shown."""
    # These only made a guess strict enough to be refuted. Kept, they would differ from load to load of one table.
    spelling = replace(guess.reading.spelling, exponent=True, letters=True, times=True, iso_too=False)
    if guess.either_order:
        return replace(spelling, date_order="", date_separator="")
    if evidence.numbers and evidence.edit.saved:  # True numbers do not show how the table's text files write theirs.
        return replace(spelling, decimal_mark="", thousands_mark="")
    return spelling


def _remarks(passes: Passes, key: str, total: Totals, causes: tuple[Cause, ...]) -> Iterator[Remark]:
    guess = passes.guesses[key]
    before = passes.previewed.get(key)
    if before and before != guess.reading.type and (value := passes.turned_by.get(key)):
        yield Remark(f"The sample suggested {before}, but a later value does not fit that.", (value,))
    yield from remarks(passes.inference.evidence[key], guess, total)
    for cause in causes:
        if cause.key == key and cause.first.code in _COUNTED_CAUSES:
            yield _cause_remark(cause, is_key=bool(passes.inference.evidence[key].edit.primary_key))


_COUNTED_CAUSES = {"missing-value": "empty cell", "repeated-key": "repeated key", "key-exists": "existing key"}


def _cause_remark(cause: Cause, is_key: bool) -> Remark:
    first = cause.first
    examples = (Misfit(first.row, first.value),) if first.row and first.value else ()
    where = "" if examples else f", from row {first.row:,}"
    message = f"{counted(cause.count, _COUNTED_CAUSES[first.code])}{where}."
    if first.code != "missing-value":
        return Remark(message, examples, needs_attention=True)
    if is_key:
        return Remark(f"{message} A key cannot be empty.", examples, needs_attention=True)
    return Remark(message, examples, (Offer("Make it nullable", Edit(nullable=True)),), needs_attention=True)


def _placed(problem: Problem, first_row: int) -> Problem:
    return problem if problem.row is None else replace(problem, row=problem.row + first_row)


def _causes(passes: Passes) -> tuple[Cause, ...]:
    merged: dict[tuple[str, str], Cause] = {}
    for done, first_row in zip(passes.checked, passes.first_rows, strict=True):
        for cause in done.causes:
            if earlier := merged.get(identity := (cause.first.code, cause.key)):
                merged[identity] = replace(earlier, count=earlier.count + cause.count)
            else:
                first = _placed(cause.first, first_row)
                if cause.key:
                    first = _about_column(first, passes.inference.evidence[cause.key])
                merged[identity] = replace(cause, first=first)
    return tuple(sorted(merged.values(), key=lambda cause: cause.first.row or 0))


def _about_column(problem: Problem, evidence: Evidence) -> Problem:
    """Name the problem's column by its header, and do not advise making a key nullable, which it cannot be."""
    if problem.code == "missing-value" and evidence.edit.primary_key:
        problem = replace(problem, fix="A key cannot be empty. Fill it in, or choose another key.")
    return replace(problem, column=evidence.source.header)


def _notices(passes: Passes) -> Iterator[Notice]:
    merged: dict[tuple[str, str | None], Notice] = {}
    for done, first_row in zip(passes.checked, passes.first_rows, strict=True):
        for notice in done.notices:
            if earlier := merged.get(identity := (notice.problem.code, notice.problem.column)):
                merged[identity] = replace(earlier, count=earlier.count + notice.count)
            else:
                merged[identity] = replace(notice, problem=_placed(notice.problem, first_row))
    yield from merged.values()
