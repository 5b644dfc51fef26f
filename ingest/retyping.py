"""How to read a table's stored text as another type. It is inferred as for an upload, with the same questions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from ingest import store
from ingest.blocks import Block, Cells, Field, Reader
from ingest.column_types import family_of, parse
from ingest.column_types.series import null_unless
from ingest.findings import Question
from ingest.options import Options
from ingest.pipeline.passes import InThisThread, Passes, Work
from ingest.pipeline.report import report
from ingest.problems import Problem
from ingest.schema import Column, ColumnSpec, Edit
from ingest.types import INTEGERS, NUMBERS, TEMPORAL, Reading, Spelling

_EITHER_MARK = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"
"""A number such as 2.037, whose one mark may set off thousands or a fraction."""


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """How a table's files write values. Where they have differed, a set has several members."""

    delimiters: frozenset[str] = frozenset()
    decimal_marks: frozenset[str] = frozenset()
    date_orders: frozenset[str] = frozenset()
    date_formats: tuple[str, ...] = ()
    earlier_readings: dict[str, Reading] = field(default_factory=dict)
    """By physical name, how a column was last read before it became text."""


@dataclass(frozen=True)
class Retyping:
    """How a text column is to be read as its new type, and the questions that are still open."""

    stored: Spelling
    """How the stored text is written."""
    in_files: Spelling
    """How the table's files write the column, which later uploads go by."""
    questions: tuple[Problem, ...]


def infer_retyping(table: store.StoredTable, column: Column, edit: Edit, conventions: Conventions) -> Retyping:
    """Work out how a text column is to be read as the type that the edit gives it.

    The edit's answers count first, then what the values prove, then the conventions. What is left is a question.
    """
    new_type, allowed = edit.type, column.spelling
    assert new_type is not None
    edit = Edit(null_words=allowed.null_words, leading_zeros=allowed.leading_zeros, zone=allowed.zone) | edit

    # Values that became text were spelled plainly, as 2.5 or 2026-03-25. Files may have added their own since.
    earlier = conventions.earlier_readings.get(column.name)
    earlier = earlier if earlier and family_of(earlier.type) is family_of(new_type) else None
    has_iso_dates = earlier is not None and new_type.name in TEMPORAL
    marks = conventions.decimal_marks if new_type.name in NUMBERS else frozenset()
    if earlier and new_type.name in NUMBERS and earlier.type.name not in INTEGERS:
        marks |= {".", earlier.spelling.fraction_mark or "."}

    def is_from_a_file(text: pl.Series) -> pl.Series:
        return parse(text, Reading(new_type)).values.is_null() if has_iso_dates else text.is_not_null()

    # With semicolons inference assumes no decimal mark, which leaves the last word to the conventions.
    options = Options(delimiter=";" if marks or ";" in conventions.delimiters else None)
    infer = partial(_infer, table, column.name, replace(options, date_formats=conventions.date_formats))
    found = infer(edit, is_from_a_file)
    usual = Edit(decimal_mark=_only_member(marks), date_order=_only_member(conventions.date_orders))
    if any(question.setting in usual.given() for question in found.questions):
        found = infer(usual | edit, is_from_a_file)
    if len(marks) > 1 and not found.questions:
        # Where both marks have been in use, a stored 1,5 proves nothing about a stored 2.037.
        found = replace(found, questions=infer(edit, lambda text: text.str.contains(_EITHER_MARK)).questions)

    if earlier and found.in_files.fraction_mark != "," and not found.in_files.date_order:
        found = replace(found, in_files=earlier.spelling)  # The plain spelling says nothing of the next file's.
    return replace(found, stored=replace(found.stored, iso_too=has_iso_dates))


def _infer(
    table: store.StoredTable, name: str, options: Options, edit: Edit, wanted: Callable[[pl.Series], pl.Series]
) -> Retyping:
    """Check the wanted values of a stored column as though they were a file, with a block for each part."""

    def read(part: store.StoredPart) -> Cells:
        text = table.rows([part]).select(name).collect().to_series()
        return Cells(columns={Field(name, name): null_unless(text, wanted(text))}, height=len(text), span=len(text))

    def blocks() -> Iterator[Block]:
        return (Block(partial(read, part), progress=0) for part in table.snapshot.parts)

    reader = Reader(options=options, sample=Cells(columns={}, height=0, span=0), blocks=blocks)
    passes = Passes(reader, {name: ColumnSpec(key=name, header=name).edited(edit)}, explain=False)
    passes.check_all(Work(blocks, InThisThread()))
    findings = report(passes, complete=True)
    return Retyping(
        stored=passes.guesses[name].reading.spelling,
        in_files=findings.schema.columns[0].spelling,
        questions=tuple(map(_as_problem, findings.questions)),
    )


def _as_problem(question: Question) -> Problem:
    return replace(question.problem, message=question.message.replace("The file does", "The stored text does"))


def _only_member(choices: frozenset[str]) -> str | None:
    return min(choices) if len(choices) == 1 else None
