"""Applying fixes to a finished check. The file is not read again, since the check has kept the cells of its bad rows.

The mended rows are typed and judged like any block, and those that pass go back to their places among the good rows.
A fix never changes a column's type.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import polars as pl

from ingest import disk, parts, rules
from ingest.bad_cells import BadRow, BadRows
from ingest.blocks import Block, Cells, Field
from ingest.findings import Cause, ColumnFindings, Findings, Part
from ingest.fixes import WHOLE_LINE, Fix, RowId
from ingest.pipeline import in_new_types
from ingest.pipeline.block import BlockPlan, BlockResult, ColumnTask, check_block
from ingest.problems import Refusal
from ingest.recipe import Recipe
from ingest.recipe.memory import ANSWERS
from ingest.rules import Lookups
from ingest.schema import Schema
from ingest.storage import StoragePath

_BASIS_LENGTH = 16
_NO_BEARING_ON_CELLS = (*ANSWERS, "sample_rows", "infer_columns")


def basis_of(recipe: Recipe, findings: Findings) -> str:
    """Return a hash of all that decides which cell of a file a row's number and a column's key stand for."""
    deciding = (findings.options.without(*_NO_BEARING_ON_CELLS).given(), recipe.all_steps, recipe.expected)
    return hashlib.sha256(msgspec.json.encode(deciding, order="deterministic")).hexdigest()[:_BASIS_LENGTH]


def mend(
    folder: StoragePath,
    findings: Findings,
    recipe: Recipe,
    fixes: Sequence[Fix],
    stored_keys: pl.LazyFrame | None,
    earlier: Sequence[Part] = (),
    lookups: Lookups | None = None,
) -> Findings:
    """Return the findings as they are with the fixes. New files are added to the folder, and none is removed.

    `findings` are those of the file as it stands. A fix that does not find its very cell there is not applied.
    Those of the `earlier` mended parts that would come out the same are not written again.
    """
    found, candidates = _bad_rows_to_fix(folder, findings, recipe, fixes)
    dropping = [fix for fix in candidates if fix.leaves_row_out]
    rows, typed = _typed_over(found, [fix for fix in candidates if not fix.leaves_row_out])
    applied, left_out = [*dropping, *typed], {fix.at for fix in dropping}
    rows = {at: row for at, row in rows.items() if at not in left_out}
    is_applied = set(applied)
    unapplied = tuple(fix for fix in fixes if fix not in is_applied)
    if not applied:
        return replace(findings, unapplied_fixes=unapplied)

    keys = None if stored_keys is None else in_new_types(stored_keys, findings)
    judged = _judge(folder, findings, recipe, list(rows.values()), replace(lookups or Lookups(), stored_keys=keys))
    touched, reusable = {*rows, *left_out}, {part.mended: part for part in earlier}
    mended = replace(
        findings,
        parts=tuple(_mended_part(folder, findings, part, judged, touched, reusable) for part in findings.parts),
        rows=findings.rows + judged.good.height,
        bad_rows=findings.bad_rows - judged.good.height - len(left_out),
        left_out=len(left_out),
        fixed=sum(fix.at in rows for fix in typed),
        unapplied_fixes=unapplied,
    )
    mended = replace(mended, causes=recounted_causes(folder, mended, [*findings.causes, *judged.causes]))
    before = [found[at] for at in (*rows, *left_out)]
    return _with_columns_recounted(mended, judged.good, before, list(rows.values()))


def _bad_rows_to_fix(
    folder: StoragePath, findings: Findings, recipe: Recipe, fixes: Sequence[Fix]
) -> tuple[dict[RowId, BadRow], list[Fix]]:
    """Return the bad rows that have fixes which were made for this reading of the file, and those fixes."""
    basis = basis_of(recipe, findings)
    candidates = [] if any(findings.schema.problems()) else [fix for fix in fixes if fix.basis == basis]
    found = {row.at: row for row in BadRows(folder, findings).named({fix.at for fix in candidates})}
    return found, [fix for fix in candidates if fix.at in found]


def _typed_over(found: dict[RowId, BadRow], fixes: Sequence[Fix]) -> tuple[dict[RowId, BadRow], list[Fix]]:
    """Return the rows that these fixes change, with their new values, and the fixes that found their cell.

    Whole lines go first, since a cell of a line that was typed over may have been typed over in its turn.
    """
    rows: dict[RowId, BadRow] = {}
    applied = []
    for fix in sorted(fixes, key=lambda fix: fix.key != WHOLE_LINE):
        if (row := rows.get(fix.at, found[fix.at])).has(fix):
            with suppress(Refusal):
                rows[fix.at] = row.typed_over(fix)
                applied.append(fix)
    return rows, applied


@dataclass(frozen=True)
class _Judged:
    """What became of the mended rows. Each frame has the columns `parts.ROW_ID` besides its own."""

    good: pl.DataFrame
    bad: pl.DataFrame
    problems: pl.DataFrame
    causes: Sequence[Cause]


def _judge(
    folder: StoragePath, findings: Findings, recipe: Recipe, rows: Sequence[BadRow], lookups: Lookups
) -> _Judged:
    """Check the mended rows as one block, in which they are numbered from 1. A clash of keys is theirs to lose."""
    columns = findings.schema.columns
    written = {Field(c.key, c.header): pl.Series([row.cells[c.key] for row in rows], dtype=pl.String) for c in columns}
    unknown_keys = {key for row in rows for key in row.unknown}
    unknown = {key: pl.Series([key in row.unknown for row in rows]) for key in unknown_keys}
    block = Block(partial(Cells, columns=written, height=len(rows), span=len(rows), unknown=unknown), 1.0)
    enforced = rules.enforced(rules.columns_of_check(recipe.by_key, findings.schema))
    tasks = {
        column.key: ColumnTask(column.name if column.include else "", place, findings.reading_of(column))
        for place, column in enumerate(columns)
    }
    plan = BlockPlan(tasks, tuple(rule for rule in enforced if not rule.across_rows))

    result = check_block(block, plan, folder, (), None)
    all_good = parts.read_rows(folder, replace(findings, parts=(*findings.parts, result.part)))
    violations = [
        replace(violation, positions=own)
        for violation in rules.violations_across_rows(enforced if result.part.rows else (), all_good, lookups)
        if len(own := violation.positions.filter(violation.positions >= findings.rows) - findings.rows)
    ]
    if violations:
        result = check_block(block, plan, folder, violations, None)
    return _read_back(folder, replace(findings, parts=(result.part,)), result, [row.at for row in rows])


def _read_back(folder: StoragePath, of_block: Findings, result: BlockResult, ids: Sequence[RowId]) -> _Judged:
    numbered = parts.frame_of_ids(ids).with_row_index("number", offset=1).cast({"number": pl.Int64})

    def with_ids(name: str, empty: Mapping[str, pl.DataType]) -> pl.DataFrame:
        frame = disk.scan_parquet([folder / name]).collect() if name else pl.DataFrame(schema=empty)
        own = frame.drop("place", parts.POSITION, strict=False).rename({"row": "number"})
        return own.join(numbered, on="number", maintain_order="left").drop("number")

    bad, problems = with_ids(result.part.bad_file, parts.ROW), with_ids(result.part.problems_file, parts.PROBLEMS)
    good_ids = numbered.join(bad, on=parts.ROW_ID, how="anti", maintain_order="left").select(parts.ROW_ID)
    good = good_ids.with_columns(parts.read_rows(folder, of_block).collect().to_struct("values"))
    return _Judged(good, bad, problems, result.causes)


def _mended_part(
    folder: StoragePath,
    findings: Findings,
    part: Part,
    judged: _Judged,
    touched: set[RowId],
    reusable: Mapping[str, Part],
) -> Part:
    """Return the part with its mended rows among the good ones, and without the rows that are left out."""
    if not (part.bad_file and any(at.origin == part.origin.index and at.row >= part.first_row for at in touched)):
        return part

    def placed(name: str) -> pl.LazyFrame:
        origin = pl.lit(part.origin.index, pl.Int64)
        return disk.scan_parquet([folder / name]).with_columns(pl.col("row") + part.first_row, origin=origin)

    own = parts.only_rows(placed(part.bad_file), touched).collect()
    if own.is_empty():
        return part
    outcomes = (
        each.join(own, on=parts.ROW_ID, how="semi").sort(parts.ROW_ID)
        for each in (own, judged.good, judged.bad, judged.problems)
    )
    mended = hashlib.sha256(repr([part.file, *(each.rows() for each in outcomes)]).encode()).hexdigest()
    if mended in reusable:
        return reusable[mended]
    places = (
        pl.col(name) if name in own else pl.lit(None, pl.Int64).alias(name) for name in (parts.POSITION, parts.ABOVE)
    )
    positions = own.select(*parts.ROW_ID, *places)

    def revised(name: str, new: pl.DataFrame) -> pl.DataFrame | None:
        kept = parts.without_rows(placed(name), touched).collect()
        frame = pl.concat([kept, new.join(own, on=parts.ROW_ID, how="semi")], how="diagonal_relaxed")
        frame = frame.drop("origin").with_columns(pl.col("row") - part.first_row).sort(*parts.ROW, maintain_order=True)
        return frame if frame.height else None

    good = parts.read_rows(folder, replace(findings, parts=(part,))).collect()
    returning = judged.good.join(positions, on=parts.ROW_ID).sort(parts.ROW_ID)
    if returning.height:
        good = _merged_in_order(good, returning, placed(part.bad_file).collect())
    bad = revised(part.bad_file, judged.bad.join(positions, on=parts.ROW_ID))
    problems = _pointing_to_file(judged.problems, parts.read_problems(folder, replace(findings, parts=(part,))))
    written = parts.write(folder, good, bad, revised(part.problems_file, problems))
    return replace(written, first_row=part.first_row, source=part.source, origin=part.origin, mended=mended)


def _pointing_to_file(problems: pl.DataFrame, earlier: pl.LazyFrame) -> pl.DataFrame:
    """Give the problems of cells that are still faulty the place in the file that their earlier problems name."""
    cell, place = [*parts.ROW_ID, "key"], ["column", "rows_down"]
    joined = problems.lazy().join(
        earlier.select(*cell, *place).unique(cell), on=cell, how="left", maintain_order="left", suffix=" before"
    )
    return (
        joined.with_columns(pl.coalesce(f"{name} before", name).alias(name) for name in place)
        .select(problems.columns)
        .collect()
    )


def _merged_in_order(good: pl.DataFrame, returning: pl.DataFrame, all_bad: pl.DataFrame) -> pl.DataFrame:
    """Return a block's good rows and its mended ones, in the order that they have in the file."""
    taken = all_bad.get_column(parts.POSITION, default=pl.Series([], dtype=pl.Int64)).drop_nulls()
    every = pl.int_range(good.height + len(taken), eager=True)
    own = returning.select(pl.coalesce(parts.POSITION, pl.col(parts.ABOVE) - 0.5).cast(pl.Float64)).to_series()
    order = pl.concat([every.filter(~every.is_in(taken.implode())).cast(pl.Float64), own])
    return pl.concat([good, returning["values"].struct.unnest()]).sort(order, nulls_last=True, maintain_order=True)


def recounted_causes(folder: StoragePath, findings: Findings, known: Sequence[Cause]) -> tuple[Cause, ...]:
    """Count the problems that remain. `known` has the wording of each."""
    wording = {(cause.first.code, cause.key): cause.first for cause in known}
    grouped = parts.read_problems(folder, findings).group_by("code", pl.col("key").fill_null(""), maintain_order=True)
    counted = grouped.agg(pl.len(), pl.col("source", "cell_row", "column", "value").first()).collect()
    return tuple(
        Cause(replace(wording[code, key], row=row, column=column, value=value), count, key, source)
        for code, key, count, source, row, column, value in counted.rows()
    )


def _with_columns_recounted(
    findings: Findings, good: pl.DataFrame, before: Sequence[BadRow], after: Sequence[BadRow]
) -> Findings:
    """Bring each column's figures up to date. One that had no NULL becomes nullable if a fix has emptied a cell."""
    misfits: Counter[str] = Counter()
    for cause in findings.causes:
        misfits[cause.key] += cause.count
    with_nulls = {values.name for values in good["values"].struct.unnest() if values.has_nulls()}

    def empty_cells(rows: Sequence[BadRow]) -> Iterator[str]:
        return (key for row in rows for key, value in row.cells.items() if value is None)

    emptied = Counter(empty_cells(after))
    emptied.subtract(empty_cells(before))

    def recounted(key: str, found: ColumnFindings) -> ColumnFindings:
        remarks = tuple(
            replace(remark, message=f"Before the fixes: {remark.message}") if is_outdated else remark
            for remark in found.remarks
            for is_outdated in [remark.needs_attention and misfits[key] != found.misfits]
            if misfits[key] or not is_outdated
        )
        return replace(found, misfits=misfits[key], nulls=max(found.nulls + emptied[key], 0), remarks=remarks)

    columns = (replace(c, nullable=True) if c.include and c.name in with_nulls else c for c in findings.schema.columns)
    return replace(
        findings,
        schema=Schema(tuple(columns)),
        columns={key: recounted(key, found) for key, found in findings.columns.items()},
    )
