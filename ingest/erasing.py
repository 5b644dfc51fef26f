"""Taking a person's rows out of a checked file: its good rows, its bad rows, and what its findings quote."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TypeAlias

import polars as pl

from ingest import disk, parts
from ingest.exports.bad_rows import UNSPLIT
from ingest.findings import Findings, Part
from ingest.fixes import RowId
from ingest.pipeline.mending import recounted_causes
from ingest.storage import StoragePath

RowTest: TypeAlias = Callable[[pl.DataFrame], pl.Series]
"""A function that tells for each row whether it goes. The columns have their physical names."""

_WHOLE_NUMBER = re.compile(r"\+?0*([0-9]+)(?:\.0+)?")


def comparable(text: str) -> str:
    """Return a value without its case and padding. `0042`, `+42` and `42.0` all give `42`."""
    text = text.strip().lower()
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text


def good_rows(folder: StoragePath, findings: Findings, part: Part) -> pl.DataFrame:
    """Return the good rows of one part."""
    return parts.read_rows(folder, replace(findings, parts=(part,))).collect()


def bad_rows(folder: StoragePath, findings: Findings, part: Part) -> tuple[list[RowId], pl.DataFrame]:
    """Return the ids of one part's bad rows, and their cells as written. A row that was not split is in `UNSPLIT`."""
    rows = parts.read_bad_rows(folder, replace(findings, parts=(part,))).collect()
    names = [each.name if each.include else f"{each.key} (left out)" for each in findings.schema.columns]
    cells = {name: pl.col("cells").list.get(place, null_on_oob=True) for place, name in enumerate(names)}
    return [RowId(*at) for at in rows.select(parts.ROW_ID).rows()], rows.select(**cells, **{UNSPLIT: "text"})


def bad_row_ids(folder: StoragePath, findings: Findings, goes: RowTest) -> set[RowId]:
    """Return the bad rows that pass the test."""
    read = (bad_rows(folder, findings, part) for part in findings.parts if part.bad_file)
    return {ids[position] for ids, cells in read for position in goes(cells).arg_true()}


def without_good_rows(folder: StoragePath, findings: Findings, goes: RowTest) -> Findings:
    """Return the findings without the good rows that pass the test. New files are added, and none is removed."""

    def thinned(part: Part) -> Part:
        if not part.rows or not (gone := goes(rows := good_rows(folder, findings, part))).any():
            return part
        written = parts.write(folder, rows.filter(~gone), None, None)
        return replace(part, file=written.file, rows=written.rows, size=written.size, mended="")

    remaining = tuple(map(thinned, findings.parts))
    count = findings.rows - sum(part.rows for part in remaining)
    return replace(findings, parts=remaining, rows=findings.rows - count, erased=findings.erased + count)


def without_bad_rows(folder: StoragePath, findings: Findings, ids: Collection[RowId]) -> Findings:
    """Return the findings without these bad rows. New files are added, and none is removed."""

    def thinned(part: Part) -> Part:
        own = [RowId(at.row - part.first_row, at.place) for at in ids if at.origin == part.origin.index]
        if not (part.bad_file and own):
            return part
        bad, problems = (disk.scan_parquet([folder / name]).collect() for name in (part.bad_file, part.problems_file))
        if (kept := _without(bad, own)).height == bad.height:
            return part
        bad_file = problems_file = ""
        if kept.height:
            bad_file, problems_file = parts.write_bad_rows(folder, kept, _without(problems, own))
        return replace(part, bad_file=bad_file, problems_file=problems_file, mended="")

    if not ids:
        return findings
    remaining = tuple(map(thinned, findings.parts))
    left = replace(findings, parts=remaining, bad_rows=findings.bad_rows - len(ids), erased=findings.erased + len(ids))
    return replace(left, causes=recounted_causes(folder, left, findings.causes))


def _without(frame: pl.DataFrame, ids: Collection[RowId]) -> pl.DataFrame:
    place = pl.col("place").fill_null(0) if "place" in frame else pl.lit(0, pl.Int64)
    marked = frame.with_columns(_place=place)
    gone = parts.frame_of_ids(ids).select("row", _place="place")
    return marked.join(gone, on=["row", "_place"], how="anti", maintain_order="left").drop("_place")


def without_quotes(findings: Findings) -> Findings:
    """Return the findings without the cells that they give as examples, since any of those may be the person's."""
    columns = {
        key: replace(found, values=(), remarks=tuple(replace(each, examples=(), offers=()) for each in found.remarks))
        for key, found in findings.columns.items()
    }
    return replace(
        findings,
        columns=columns,
        causes=tuple(replace(each, first=replace(each.first, value=None)) for each in findings.causes),
        notices=tuple(replace(each, problem=replace(each.problem, value=None)) for each in findings.notices),
    )
