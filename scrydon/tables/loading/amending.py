"""Giving the checked rows of a waiting load other types, or another key, as a reviewer asks.

The file may be gone by now, so its typed parts are converted, as a schema edit converts a table's. An amendment never
sets a row aside or changes what a value means: if any row does not fit, it is refused.
"""

from collections.abc import Collection
from dataclasses import replace

from ingest import parts, store
from ingest.conditions import names_in
from ingest.findings import Findings
from ingest.problems import Problem, Refusal, refuse
from ingest.retyping import Conventions, infer_retyping
from ingest.schema import Column, Edit, Edits, Schema
from ingest.storage import StoragePath
from ingest.store.conversion import conformed, retyped
from ingest.types import TEXTS
from scrydon.tables.loading.request import OF_ROWS, LoadRequest
from scrydon.tables.retyping import with_spellings


def edits_of_rows(edits: Edits) -> dict[str, Edit]:
    """Return the part of each edit that bears on the rows, for the columns that have one."""
    parts_of = {name: Edit(**{field: getattr(edit, field) for field in OF_ROWS}) for name, edit in edits.items()}
    return {name: edit for name, edit in parts_of.items() if edit.given()}


def with_rows_amended(request: LoadRequest, edits: Edits, folder: StoragePath) -> LoadRequest:
    """Return an amended request with a check that agrees with it, or raise a Refusal if the rows do not fit.

    Converted rows are written to new parts in the folder. The old ones are the caller's to remove.
    """
    checked, edits = request.checked, edits_of_rows(edits)
    if not edits:
        return request
    rows = store.CheckedRows(folder, checked.findings)
    schema = Schema(tuple(_edited(column, edits) for column in checked.findings.schema.columns))
    changed = retyped(rows.table.snapshot, schema)
    _refuse_retyping_under_rules(schema, {column.name for column in changed})
    schema = _with_spellings_of_text(rows, schema, changed)
    try:
        store.check(rows.table, schema)
    except Refusal as refusal:
        fix = "Choose something else, or request changes, so that the author can mend the file or set those rows aside."
        raise Refusal(*(replace(_of_the_file(each), fix=fix) for each in refusal.problems)) from None
    findings = replace(_converted(rows, schema) if changed else checked.findings, schema=schema)
    checked = replace(checked, findings=findings, choices=request.load.choices, has_compared_keys=False)
    return replace(request, checked=checked)


def _edited(column: Column, edits: Edits) -> Column:
    if not column.include or column.name not in edits:
        return column
    edited = edits[column.name].apply(column)
    return replace(edited, declared=column.declared | edited.declared)


def _refuse_retyping_under_rules(schema: Schema, names: Collection[str]) -> None:
    """Refuse to retype a column that a rule reads, since the rows were judged by that rule under the old type."""
    in_conditions = {name for column in schema.included for name in names_in(column.rules.condition)}
    message = "The rows were checked against a rule that reads this column, so its type cannot be amended."
    refuse(
        Problem("cannot-amend", message, "Request changes.", column=column.name)
        for column in schema.included
        if column.name in names and (column.rules or column.name.lower() in in_conditions)
    )


def _with_spellings_of_text(rows: store.CheckedRows, schema: Schema, changed: list[Column]) -> Schema:
    """Work out how text that gets another type is written. A doubt about that is the author's to settle."""
    before, options = {column.name: column for column in rows.findings.schema.included}, rows.findings.options
    conventions = Conventions(
        delimiters=frozenset(filter(None, [options.delimiter])),
        decimal_marks=frozenset(filter(None, [options.decimal_mark])),
        date_orders=frozenset(filter(None, [options.date_order])),
        date_formats=options.date_formats,
    )
    found = {
        column.name: infer_retyping(rows.table, before[column.name], Edit(type=column.type), conventions)
        for column in changed
        if before[column.name].type.name in TEXTS and column.type.name not in TEXTS and rows.table.filled([column.name])
    }
    fix = "Request changes, so that the author can answer that."
    refuse(replace(_of_the_file(each), fix=fix, setting=None) for one in found.values() for each in one.questions)
    return with_spellings(schema, {name: each.stored for name, each in found.items()})


def _converted(rows: store.CheckedRows, schema: Schema) -> Findings:
    stored, written = {part.file: part for part in rows.table.snapshot.parts}, []
    for part in rows.findings.parts:
        if part.rows:
            new = parts.write(rows.folder, conformed(rows.table, schema, [stored[part.file]]).collect(), None, None)
            part = replace(part, file=new.file, size=new.size)
        written.append(part)
    return replace(rows.findings, parts=tuple(written))


def _of_the_file(problem: Problem) -> Problem:
    """Word a problem of the store for rows that are not stored yet."""
    return replace(problem, message=problem.message.replace("stored value", "value").replace("stored text", "file"))
