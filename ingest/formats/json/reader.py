"""Opens a JSON file: reads a sample now, and gives its blocks on demand."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from ingest.blocks import Block, Cells, Reader, Restart
from ingest.formats.content import Content
from ingest.formats.detection import empty_file
from ingest.formats.json import batches, objects
from ingest.formats.json.batches import RecordBatch, TooManyCells
from ingest.formats.json.cursor import BrokenRecord, RecordRun
from ingest.formats.json.document import RecordsMoved, RecordSource, find_records, first_byte
from ingest.formats.json.lenient import Syntax
from ingest.formats.json.wrapped import may_have_wrappers, unwrap_values
from ingest.formats.records import block_rows, no_records
from ingest.formats.wrapping import noted
from ingest.layout import NeedsSurvey
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Refusal

if TYPE_CHECKING:
    from ingest.formats.json.arrays import ArrayRows

_RowReader: TypeAlias = "_KeyedRows | ArrayRows"


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of a JSON or JSON Lines file."""
    options = options.with_defaults(
        convert_times=True, single_quotes=True, comments=True, multiline=True, unwrap_values=True
    )
    syntax = Syntax(bool(options.single_quotes), bool(options.comments), bool(options.multiline))
    return _reader(find_records(content, syntax, options.records_path), options)


def _reader(records: RecordSource, options: Options, width: int = 0, *, surveyed: bool = False) -> Reader:
    """Return the reader of these records, with blocks that are short enough for a table of at least this width."""
    try:
        return _open(records, options, width, surveyed)
    except TooManyCells as too_many:
        return _reader(records, options, too_many.width, surveyed=surveyed)
    except RecordsMoved as other:
        return _reader(other.records, options)
    except Refusal as refusal:
        # A document that is too large for one row can still be read by one of its arrays.
        hints = (notice.problem for notice in records.notices if notice.problem.code == "several-arrays")
        raise Refusal(*hints, *refusal.problems) from None


def _open(records: RecordSource, options: Options, width: int, surveyed: bool) -> Reader:
    """Read the sample, and choose by it whether the records are objects, arrays or plain values."""
    sample_rows = options.sample_rows or DEFAULT_SAMPLE_ROWS
    sample_rows = min(sample_rows, block_rows(width)) if width else sample_rows
    runs, whole = batches.first_records(records.runs(records.start()), max(sample_rows, batches.FIRST_ROWS))
    whole = whole and not records.content.partial
    kind = _kind(runs)
    if not runs and whole:
        raise no_records() if records.start().cursor.peek() else empty_file()
    if kind == b"[":
        from ingest.formats.json import arrays

        row_reader: _RowReader
        layout = options.with_defaults(header=True, skip_rows=0, keep=("header-rows",)) if records.header else options
        row_reader, sample = arrays.open_arrays(
            records, RecordBatch.of(runs), layout, whole=whole, width=width, surveyed=surveyed
        )
    else:
        read = objects.cells_of_objects if kind == b"{" else objects.cells_of_scalars
        sample = read(RecordBatch.of(batches.first_records(runs, sample_rows)[0]))
        row_reader = _KeyedRows(records, block_rows(max(width, len(sample.columns))), read)
    return Reader(
        options=replace(options, records_path=records.path, header=bool(records.header) or options.header),
        sample=noted(records.notices, unwrap_values(sample) if options.unwrap_values else sample),
        blocks=partial(_blocks, row_reader, options),
        choices={"records_path": records.choices} if len(records.choices) > 1 else {},
    )


@dataclass(frozen=True)
class _KeyedRows:
    """Turns batches of objects or plain values into cells. Unlike arrays, they need no header or layout."""

    records: RecordSource
    most_rows: int
    read: Callable[[RecordBatch], Cells]
    least_rows = 1

    def cells(self, batch: RecordBatch, number: int, last: bool) -> Cells:
        """Return the cells of a batch, wherever in the file it is."""
        return self.read(batch)


def _blocks(row_reader: _RowReader, options: Options) -> Iterator[Block]:
    """Yield a block for each batch of records, and restart if the rest of the file shows that the records are
    elsewhere.
    """
    document = row_reader.records.start()
    try:
        found = batches.batches_of(
            row_reader.records.runs(document), most_rows=row_reader.most_rows, least_rows=row_reader.least_rows
        )
        for number, (batch, last) in enumerate(found):
            yield Block(
                partial(_cells, row_reader, options, batch, number, last), 1.0 if last else document.cursor.progress
            )
    except RecordsMoved as other:
        raise Restart(_reader(other.records, options)) from None


def _cells(row_reader: _RowReader, options: Options, batch: RecordBatch, number: int, last: bool) -> Cells:
    """Return the cells of a batch, and restart with shorter batches if it has too many."""
    try:
        cells = row_reader.cells(batch, number, last)
        cells = unwrap_values(cells) if options.unwrap_values and may_have_wrappers(batch.array) else cells
        return noted(() if number else row_reader.records.notices, cells)
    except TooManyCells as too_many:
        raise Restart(_reader(row_reader.records, options, too_many.width)) from None
    except NeedsSurvey:
        raise Restart(_reader(row_reader.records, options, surveyed=True)) from None


def _kind(runs: list[RecordRun]) -> bytes:
    """Return the opening bracket of most records, or nothing if most are plain values. Nulls are not counted."""
    records = islice(
        (record for run in runs if not isinstance(run, BrokenRecord) for record in run), batches.FIRST_ROWS
    )
    starts = (first_byte([record]) for record in records)
    kinds = Counter(start if start in b"[{" else b"" for start in starts if start != b"n")
    if not kinds:
        return b"{" if all(isinstance(run, BrokenRecord) for run in runs) else b""
    return max((b"{", b"[", b""), key=kinds.__getitem__)
