"""Mending rows that an earlier load set aside. They come in as a load of their own, under all of a load's rules."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ingest import disk
from ingest.bad_cells import BadRow, BadRows
from ingest.blocks import UNKNOWN_CELL, fields_for
from ingest.exports import bad_rows, conventions_note
from ingest.fixes import WHOLE_LINE, Fix, RowId, merged
from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal, refuse
from ingest.schema import Column
from scrydon.accounts.models import User
from scrydon.tables import loading
from scrydon.tables.loading.checking import MendedRows
from scrydon.tables.loading.objections import NOT_SET_ASIDE
from scrydon.tables.models import Change, Receipt
from scrydon.tables.reading import ChangeView
from scrydon.tables.scratch import scratch_folder

_FIRST_ROW = 2
"""The number of the first row below the header of a file of bad rows."""


def mend_set_aside(
    *, actor: User | None, receipt: Receipt, fixes: Sequence[Fix], all_alike: bool = False, key: str = ""
) -> Change:
    """Load the rows that these fixes mend, or none if any of them would still be bad.

    With `all_alike`, other rows come too if the same fixes cover all of their faulty cells.
    """
    view, table = ChangeView(reader=actor, change=receipt.change), receipt.version.table
    set_aside, fixes = view.set_aside(), merged((), fixes)
    if not fixes:
        raise Refusal(Problem("nothing-to-change", "No cell was changed, so nothing was loaded."))
    rows, fixes = _rows_and_fixes(set_aside, fixes, all_alike=all_alike)
    columns = bad_rows.cell_columns(set_aside.findings)
    _, *fields = fields_for([bad_rows.REASON, *(column.header for column in columns)])
    next_keys = {column.key: field.key for column, field in zip(columns, fields, strict=True)}
    next_keys.setdefault(WHOLE_LINE, WHOLE_LINE)
    refuse(NOT_SET_ASIDE for fix in fixes if fix.key not in next_keys or not (fix.at in rows and rows[fix.at].has(fix)))
    rows = _typed_over(rows, fixes, columns)

    conventions = bad_rows.conventions(receipt.change.folder, set_aside.findings)
    load = loading.Load(
        name=table.name,
        mode=_mode(receipt),
        again=True,
        edits={next_keys[key]: edit for key, edit in conventions.items() if key in next_keys},
        file_name=f"the bad rows of version {receipt.version.number}",
        mends=MendedRows(receipt.version.number, tuple(replace(fix, key=next_keys[fix.key]) for fix in fixes)),
    )
    with scratch_folder() as folder:
        file = InputFile(folder / "bad-rows.csv", "bad-rows.csv")
        disk.write_at(file.path, 0, _as_csv(list(rows.values()), columns))
        result = loading.load_files(actor=actor, team=table.team, files=[file], load=load, key=key)
    if result.findings and result.findings.bad_rows and not result.findings.questions:
        numbers, still_bad = [at.row for at in rows], (cause.first for cause in result.findings.causes)
        raise Refusal(*(replace(each, row=each.row and numbers[each.row - _FIRST_ROW]) for each in still_bad))
    return result.require_change()


def _rows_and_fixes(
    set_aside: BadRows, typed: Sequence[Fix], *, all_alike: bool
) -> tuple[dict[RowId, BadRow], list[Fix]]:
    """Return the rows to load and their fixes: those that were typed, and with `all_alike` their likes elsewhere."""
    chosen = {fix.at for fix in typed}
    alike = {(fix.key, fix.old): fix for fix in typed}.values() if all_alike else ()
    fixes = merged((each for fix in alike for each in set_aside.fixes_like(fix)), typed)
    fixed_cells = {(fix.at, fix.key) for fix in fixes}
    rows = {
        row.at: row
        for row in set_aside.named({fix.at for fix in fixes})
        if row.at in chosen or all((row.at, faulty) in fixed_cells for faulty in row.faults)
    }
    return rows, [fix for fix in fixes if fix.at in rows or fix.at in chosen]


def _typed_over(bad: dict[RowId, BadRow], fixes: Sequence[Fix], columns: Sequence[Column]) -> dict[RowId, BadRow]:
    """Return the rows with the fixes' values, or raise a Refusal if the value of a cell is still unknown."""
    rows = dict(bad)
    for fix in fixes:
        rows[fix.at] = rows[fix.at].typed_over(fix)
    headers = {column.key: column.header for column in columns}
    untyped = ((at, each) for at, row in rows.items() for each in row.unknown)
    refuse(replace(UNKNOWN_CELL, row=at.row, column=headers.get(each)) for at, each in untyped)
    return rows


def _mode(receipt: Receipt) -> str:
    """Return `upsert` for the rows of an upsert, but only while they cannot overwrite what came after it."""
    later = receipt.version.table.versions.filter(number__gt=receipt.version.number)
    is_overtaken = later.exclude(receipt__mends=receipt.version.number).exists()
    return "upsert" if receipt.mode == "upsert" and not is_overtaken else "append"


def _as_csv(rows: Sequence[BadRow], columns: Sequence[Column]) -> bytes:
    """Write the mended rows as a file of bad rows, which a table knows how to read."""
    cells = {c.name: [row.cells[c.key] for row in rows] for c in columns}
    frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
    whole = frame.with_columns(pl.lit("Mended").alias(bad_rows.REASON), pl.lit(None).alias(bad_rows.UNSPLIT))
    return b"".join(bad_rows.as_csv(iter([whole]), columns, conventions_note.AS_THE_TABLE))
