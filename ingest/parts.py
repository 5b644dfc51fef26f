"""The files that a check leaves in its folder: typed parts, bad rows and their problems."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import uuid4

import polars as pl

from ingest import disk
from ingest.column_types import dtype
from ingest.findings import Findings, Part
from ingest.fixes import RowId
from ingest.splicing import ParquetFile, Pieces, StoredColumn, blank_file, splice
from ingest.storage import StoragePath

ROW = pl.Schema({"row": pl.Int64, "place": pl.Int64})
"""What tells the rows of one file apart: the row of the file, and the place among the rows that steps made from it."""
PROBLEMS = pl.Schema(
    ROW | dict.fromkeys(("key", "column", "value", "code", "message"), pl.String()) | {"rows_down": pl.Int64()}
)
"""`column` and `rows_down` say where the faulty cell stands in the file, even if a step has moved it."""
ROW_ID = ("row", "place", "origin")
"""The columns that tell apart the rows of all the files and sheets of a load. They are the fields of `RowId`."""
POSITION = "position"
"""The column that says where a bad row stood among its block's rows, so that it can go back there once mended."""
ABOVE = "above"
"""Likewise for a row that could not be split, and so is none of those rows: the position of the next that is."""

_FROM = pl.Schema({"source": pl.String, "origin": pl.Int64})
_KINDS = ("part", "bad", "problems")


def write(folder: StoragePath, rows: pl.DataFrame, bad: pl.DataFrame | None, problems: pl.DataFrame | None) -> Part:
    """Write one block's good rows, bad rows and problems.

    No name is used twice, because tables hold hard links to parts.
    """
    token = uuid4().hex
    (file, size), (bad_file, _), (problems_file, _) = (
        ("", 0) if frame is None else _write(frame, folder / f"{kind}-{token}.parquet")
        for kind, frame in zip(_KINDS, (rows, bad, problems), strict=True)
    )
    return Part(file=file, rows=rows.height, size=size, bad_file=bad_file, problems_file=problems_file)


def write_bad_rows(folder: StoragePath, bad: pl.DataFrame, problems: pl.DataFrame) -> tuple[str, str]:
    """Write one block's bad rows and problems without its good rows, and return the names of the two files."""
    token = uuid4().hex
    return _write(bad, folder / f"bad-{token}.parquet")[0], _write(problems, folder / f"problems-{token}.parquet")[0]


def _write(frame: pl.DataFrame, path: StoragePath) -> tuple[str, int]:
    return path.name, disk.write_parquet(frame, path)


class Revision(NamedTuple):
    """A column of a revised part."""

    name: str
    dtype: pl.DataType
    earlier_name: str | None
    """Its name in the earlier part, or None if it has new values."""


def revised(
    earlier_folder: StoragePath,
    earlier: Part,
    held: Sequence[str],
    folder: StoragePath,
    columns: Sequence[Revision],
    fresh: Part | None,
) -> Part:
    """Give the folder a part with the rows of an earlier one, which `held` these columns, and return it.

    The new values are in the part `fresh` of the same folder, for the bad rows too. Its file is used up.
    """
    token = uuid4().hex
    file, bad_file, problems_file = (f"{kind}-{token}.parquet" for kind in _KINDS)
    part = replace(earlier, file=file)
    if earlier.bad_file:
        part = replace(part, bad_file=bad_file, problems_file=problems_file)
        disk.share(earlier_folder / earlier.bad_file, folder / bad_file)
        disk.share(earlier_folder / earlier.problems_file, folder / problems_file)
    if [(each.name, each.earlier_name) for each in columns] == [(name, name) for name in held]:
        disk.share(earlier_folder / earlier.file, folder / file)
    else:
        new = _of_good_rows(folder, fresh, part) if fresh else b""
        with (folder / file).open("wb") as out:
            out.writelines(_joined((earlier_folder / earlier.file).read_bytes(), new, columns))
        part = replace(part, size=(folder / file).stat().st_size)
    if fresh:
        (folder / fresh.file).unlink()
    return part


def _of_good_rows(folder: StoragePath, whole: Part, part: Part) -> bytes:
    """Return the file of a part that has all of a block's rows, without those that are bad in another part."""
    path = folder / whole.file
    if whole.rows != part.rows:
        bad = disk.scan_parquet([folder / part.bad_file]).select(POSITION).drop_nulls().collect().to_series()
        rows = pl.read_parquet(path.read_bytes())
        disk.write_parquet(rows.filter(pl.repeat(True, rows.height, eager=True).scatter(bad, False)), path)
    return path.read_bytes()


def _joined(earlier: bytes, new: bytes, columns: Sequence[Revision]) -> Pieces:
    """Return the pieces of a Parquet file that takes each column from one of two others, which have the same rows."""
    files = {is_new: ParquetFile(data) for is_new, data in ((False, earlier), (True, new)) if data}
    if new and files[True].group_rows != files[False].group_rows:
        files = {is_new: file.in_one_group() for is_new, file in files.items()}
    stored = {c.name: StoredColumn(files[c.earlier_name is None], c.earlier_name or c.name) for c in columns}
    return splice(blank_file(tuple((each.name, each.dtype) for each in columns)), stored)


def remove_others(folder: StoragePath, *all_findings: Findings) -> None:
    """Remove the files that earlier passes and checks left, which these findings do not name."""
    kept = {name for findings in all_findings for part in findings.parts for name in part.files}
    for path in list(folder.iterdir()):
        if path.name.partition("-")[0] in _KINDS and path.suffix == ".parquet" and path.name not in kept:
            path.unlink()


def read_rows(folder: StoragePath, findings: Findings) -> pl.LazyFrame:
    """Return the good rows, in the file's order."""
    return _scan([folder / part.file for part in findings.parts if part.rows], findings)


def read_batches(folder: StoragePath, findings: Findings) -> Iterator[pl.DataFrame]:
    """Yield the good rows in the file's order, one part at a time."""
    return (_scan([folder / part.file], findings).collect() for part in findings.parts if part.rows)


def _scan(paths: list[StoragePath], findings: Findings) -> pl.LazyFrame:
    schema = {column.name: dtype(column.type) for column in findings.schema.included}
    if not paths:
        return pl.LazyFrame(schema=schema)
    return disk.scan_parquet(paths, schema=schema, missing_columns="insert")


def read_problems(folder: StoragePath, findings: Findings) -> pl.LazyFrame:
    """Return a row for each problem of a bad row.

    Its columns are `source` (the file's name), `origin` and those of `PROBLEMS`. The key is empty if the row could not
    be read. `cell_row` is the number of the file's row that has the faulty cell.
    """
    frames = [_placed(folder / part.problems_file, part, PROBLEMS) for part in findings.parts if part.problems_file]
    problems = pl.concat(frames) if frames else pl.LazyFrame(schema={**_FROM, **PROBLEMS})
    return problems.with_columns(cell_row=pl.col("row") + pl.col("rows_down").fill_null(0))


def read_bad_rows(folder: StoragePath, findings: Findings) -> pl.LazyFrame:
    """Return the bad rows.

    Each has `source` (the file's name), the columns `ROW_ID`, and either its `cells` as written, in the order of the
    schema's columns, or the `text` that could not be split.
    """
    positions = [str(position) for position in range(len(findings.schema.columns))]
    schema = pl.Schema(ROW | dict.fromkeys(["text", *positions], pl.String()))
    blank = pl.LazyFrame(schema={**_FROM, **schema})
    frames = [_placed(folder / part.bad_file, part, schema) for part in findings.parts if part.bad_file]
    cells = pl.when(pl.col("text").is_null()).then(pl.concat_list(positions or [pl.lit(None, pl.String)]))
    return pl.concat([blank, *frames]).select("source", *ROW_ID, cells.alias("cells"), "text")


def _placed(path: StoragePath, part: Part, schema: pl.Schema) -> pl.LazyFrame:
    frame = disk.scan_parquet([path], schema=schema, missing_columns="insert", extra_columns="ignore")
    frame = frame.with_columns(pl.col("row") + part.first_row, pl.col("place").fill_null(0))
    return frame.select(
        pl.lit(part.source).alias("source"), pl.lit(part.origin.index, pl.Int64).alias("origin"), pl.all()
    )


def frame_of_ids(ids: Iterable[RowId]) -> pl.DataFrame:
    """Return a frame with the columns `ROW_ID`."""
    return pl.DataFrame([(at.row, at.place, at.origin) for at in ids], dict.fromkeys(ROW_ID, pl.Int64), orient="row")


def only_rows(frame: pl.LazyFrame, ids: Collection[RowId]) -> pl.LazyFrame:
    """Keep the bad rows, or the problems, of these rows."""
    return frame.join(frame_of_ids(ids).lazy(), on=ROW_ID, how="semi", maintain_order="left")


def without_rows(frame: pl.LazyFrame, ids: Collection[RowId]) -> pl.LazyFrame:
    """Drop the bad rows, or the problems, of these rows."""
    return frame.join(frame_of_ids(ids).lazy(), on=ROW_ID, how="anti", maintain_order="left") if ids else frame
