"""Open a JSON file: a sample now, and its blocks on demand."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from ingest.blocks import Block, Cells, Reader, Restart
from ingest.formats.content import Content
from ingest.formats.detection import empty_file
from ingest.formats.json import batches, rows
from ingest.formats.json.batches import Batch, TooManyCells
from ingest.formats.json.cursor import Broken, Run
from ingest.formats.json.document import first_byte
from ingest.formats.json.finding import OtherRecords, Records, find_records
from ingest.formats.json.lenient import Dialect
from ingest.formats.records import block_rows, no_records
from ingest.formats.wrapping import noted
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Refusal

if TYPE_CHECKING:
    from ingest.formats.json.grids import Arrays

_Work: TypeAlias = "_Rows | Arrays"
_SPARSE = 8
"""Past this many fields for each value, it is quicker to take the keys as they come."""


def open_reader(content: Content, options: Options) -> Reader:
    options = options.with_defaults(convert_times=True, single_quotes=True, comments=True, multiline=True)
    dialect = Dialect(bool(options.single_quotes), bool(options.comments), bool(options.multiline))
    return _reader(find_records(content, dialect, options.records_path), options)


def _reader(records: Records, options: Options, width: int = 0) -> Reader:
    """Return the reader of these records, with blocks that are short enough for a table of at least this width."""
    try:
        return _open(records, options, width)
    except TooManyCells as too_many:
        return _reader(records, options, too_many.width)
    except OtherRecords as other:
        return _reader(other.records, options)
    except Refusal as refusal:
        # A document that is too large for one row can still be read by one of its arrays.
        hints = (notice.problem for notice in records.notices if notice.problem.code == "several-arrays")
        raise Refusal(*hints, *refusal.problems) from None


def _open(records: Records, options: Options, width: int) -> Reader:
    sample_rows = options.sample_rows or DEFAULT_SAMPLE_ROWS
    sample_rows = min(sample_rows, block_rows(width)) if width else sample_rows
    runs, whole = batches.first_records(records.runs(records.start()), max(sample_rows, batches.FIRST_ROWS))
    whole = whole and not records.content.partial
    kind = _kind(runs)
    if not runs and whole:
        raise no_records() if records.start().cursor.peek() else empty_file()
    if kind == b"[":
        from ingest.formats.json import grids

        work: _Work
        work, sample = grids.opened(records, Batch.of(runs), options, whole=whole, width=width)
    else:
        read = rows.of_objects if kind == b"{" else rows.of_scalars
        sample = read(Batch.of(batches.first_records(runs, sample_rows)[0]))
        read = partial(rows.of_objects, likely_keys=_dense_keys(sample)) if kind == b"{" else read
        work = _Rows(records, block_rows(max(width, len(sample.columns))), read)
    return Reader(
        options=replace(options, records_path=records.path),
        sample=noted(records.notices, sample),
        blocks=partial(_blocks, work, options),
        choices={"records_path": records.choices} if len(records.choices) > 1 else {},
    )


@dataclass(frozen=True)
class _Rows:
    records: Records
    most: int
    read: Callable[[Batch], Cells]
    least = 1

    def cells(self, batch: Batch, number: int, last: bool) -> Cells:
        return self.read(batch)


def _blocks(work: _Work, options: Options) -> Iterator[Block]:
    document = work.records.start()
    try:
        found = batches.grouped(work.records.runs(document), most=work.most, least=work.least)
        for number, (batch, last) in enumerate(found):
            yield Block(partial(_cells, work, options, batch, number, last), 1.0 if last else document.cursor.progress)
    except OtherRecords as other:
        raise Restart(_reader(other.records, options)) from None


def _cells(work: _Work, options: Options, batch: Batch, number: int, last: bool) -> Cells:
    try:
        return noted(() if number else work.records.notices, work.cells(batch, number, last))
    except TooManyCells as too_many:
        raise Restart(_reader(work.records, options, too_many.width)) from None


def _kind(runs: list[Run]) -> bytes:
    """The opening bracket of most records; none if most are plain values. Nulls say nothing."""
    records = islice((record for run in runs if not isinstance(run, Broken) for record in run), batches.FIRST_ROWS)
    starts = (first_byte([record]) for record in records)
    kinds = Counter(start if start in b"[{" else b"" for start in starts if start != b"n")
    if not kinds:
        return b"{" if all(isinstance(run, Broken) for run in runs) else b""
    return max((b"{", b"[", b""), key=kinds.__getitem__)


def _dense_keys(sample: Cells) -> tuple[str, ...]:
    filled = sum(column.count() for column in sample.columns.values())
    dense = filled * _SPARSE >= sample.height * len(sample.columns)
    return tuple(field.header for field in sample.columns) if dense else ()
