"""Writing a table's rows as a file, a batch at a time."""

import importlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from ingest.exports.csv import unguarded
from ingest.exports.excel_limits import check_rows
from ingest.problems import Problem, Refusal
from ingest.schema import Column

__all__ = ["FORMATS", "check_format", "check_size", "stream", "template", "unguarded", "workbook"]

SLICE_CELLS = 1_000_000


@dataclass(frozen=True)
class ExportFormat:
    """A format that rows can be exported in."""

    label: str
    media_type: str


FORMATS = {
    "jsonl": ExportFormat("JSON Lines", "application/jsonl"),
    "csv": ExportFormat("CSV", "text/csv; charset=utf-8"),
    "xlsx": ExportFormat("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "parquet": ExportFormat("Parquet", "application/vnd.apache.parquet"),
}
"""The formats by extension, which also names the module that has the format's `chunks`."""


def stream(
    batches: Iterable[pl.DataFrame], columns: Sequence[Column], format: str, *, raw: bool = False
) -> Iterator[bytes]:
    """Return the bytes of an export, in chunks.

    The first chunk is made at once, so that a refusal comes before a response has begun.
    """
    check_format(format)
    _require_columns(columns)
    names = [column.name for column in columns]
    slices = (each for batch in batches for each in batch[names].iter_slices(SLICE_CELLS // len(names)))
    module = importlib.import_module(f"{__name__}.{format}")
    chunks = module.chunks(slices, columns, raw=raw) if format == "csv" else module.chunks(slices, columns)
    return chain([next(chunks, b"")], chunks)


def check_format(format: str) -> None:
    """Raise a Refusal unless rows can be exported in this format."""
    if format not in FORMATS:
        raise Refusal(Problem("unknown-export-format", f"{format!r} is not a format.", f"Use {', '.join(FORMATS)}."))


def check_size(format: str, rows: int) -> None:
    """Refuse at once what `stream` would refuse only on reaching the row too many."""
    if format == "xlsx":
        check_rows(rows)


def template(columns: Sequence[Column]) -> bytes:
    """Return an empty workbook to fill in and upload, with the columns' rules as drop-downs and validations."""
    from ingest.exports.blank_workbook import blank_workbook

    _require_columns(columns)
    return blank_workbook(columns)


def _require_columns(columns: Sequence[Column]) -> None:
    if not columns:
        raise Refusal(Problem("nothing-to-export", "There is no column to export."))


def workbook(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """Return a workbook of plain rows, which are given by sheet title. The first row of each sheet is its header."""
    from ingest.exports.sheets import plain_workbook

    return b"".join(plain_workbook(sheets))
