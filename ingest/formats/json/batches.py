"""Groups JSON records into batches, one for each block."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from ingest import blocks
from ingest.blocks import Reject
from ingest.formats.decoding import UNDECODABLE, has_bad_bytes, show_bad_bytes
from ingest.formats.json.cursor import BrokenRecord, RecordRun, joined
from ingest.formats.json.values import array_of, elements_of
from ingest.problems import Problem

_LEAST_BYTES_PER_VALUE = 14
"""A shorter value counts as so long, since finding it takes as much memory as finding a long one."""
_RUNS_IN_A_BATCH = 8
"""A batch ends with a whole run, so it is at most an eighth longer than it should be."""
_ALWAYS_FITTING_ROWS = 500
"""No batch is refused as too long at this length, so that shortening the batches always comes to an end."""
FIRST_ROWS = 200
"""The records that show what kind they all are. A layout needs as many at either end of the file."""


class TooManyCells(Exception):
    """Raised when a batch's records have so many more keys than the sample's that they would not fit in a block."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.width = width


@dataclass(frozen=True)
class RecordBatch:
    """The records of one block, still as JSON text. `span` counts the broken ones too."""

    array: bytes
    """The sound records, as an array of strict JSON."""
    span: int
    broken: tuple[Reject, ...]

    @classmethod
    def of(cls, runs: Iterable[RecordRun]) -> "RecordBatch":
        """Return the batch that holds these runs of records."""
        pieces: list[bytes] = []
        broken: list[Reject] = []
        span = 0
        for run in runs:
            if isinstance(run, BrokenRecord):
                broken.append(Reject(span + 1, _problem(run), show_bad_bytes(run.text.decode(errors="replace"))))
            elif has_bad_bytes(piece := joined(run)):
                for row, record in enumerate(map(bytes, run), span + 1):
                    if has_bad_bytes(record):
                        broken.append(Reject(row, UNDECODABLE, show_bad_bytes(record.decode())))
                    else:
                        pieces.append(record)
            elif piece:
                pieces.append(piece)
            span += count(run)
        return cls(array_of(pieces), span, tuple(broken))

    def require_room(self, width: int) -> None:
        """Raise TooManyCells if the batch is too long for a table of this width."""
        if self.span * width > blocks.BLOCK_CELLS and self.span > _ALWAYS_FITTING_ROWS:
            raise TooManyCells(width)

    def without(self, faults: Mapping[int, Problem]) -> tuple[pl.Series, tuple[Reject, ...]]:
        """Reject the sound records at these places too, and return the remaining row numbers and all the rejects."""
        rows = pl.int_range(1, self.span + 1, eager=True)
        rejects = list(self.broken)
        if faults:
            sound, elements = _except(rows, rejects).to_list(), elements_of(self.array)
            rejects += (Reject(sound[place], fault, bytes(elements[place]).decode()) for place, fault in faults.items())
        return _except(rows, rejects), tuple(sorted(rejects, key=lambda reject: reject.row))


def _except(rows: pl.Series, rejects: Sequence[Reject]) -> pl.Series:
    """Return the row numbers that are not those of rejects."""
    return rows.filter(~rows.is_in([reject.row for reject in rejects])) if rejects else rows


def _problem(broken: BrokenRecord) -> Problem:
    """Return what to tell the person about a broken record."""
    if broken.cut_off and not broken.text:
        message = f"The file ends at line {broken.line:,} before its JSON does, so records may be missing."
        return Problem("cut-off-json", message, "Download or export it again.")
    message = f"The record at line {broken.line:,} is incomplete or is not valid JSON."
    return Problem("broken-record", message, "Correct it; if it is the last, the file may have been cut off.")


def count(run: RecordRun) -> int:
    """Return the number of records in a run."""
    return 1 if isinstance(run, BrokenRecord) else len(run)


def size(run: RecordRun) -> int:
    """Return the number of bytes in a run, with a comma between its records."""
    return len(run.text) if isinstance(run, BrokenRecord) else len(joined(run))


def first_records(runs: Iterable[RecordRun], rows: int) -> tuple[list[RecordRun], bool]:
    """Return the records of the sample, and whether they are all that the file has."""
    taken: list[RecordRun] = []
    room = blocks.SAMPLE_BYTES
    for run in runs:
        if rows <= 0 or room <= 0:
            return taken, False
        taken.append(run if isinstance(run, BrokenRecord) else run[:rows])
        rows, room = rows - count(run), room - size(run)
    return taken, rows >= 0


def batches_of(runs: Iterable[RecordRun], *, most_rows: int, least_rows: int) -> Iterator[tuple[RecordBatch, bool]]:
    """Yield batches of about a block each, with whether each is the last.

    Only a sole batch is shorter than `least_rows`.
    """
    full: list[RecordRun] = []
    filling: list[RecordRun] = []
    rows = weight = 0
    for run in _in_short_runs(runs, max(most_rows // _RUNS_IN_A_BATCH, 1)):
        filling.append(run)
        rows, weight = rows + count(run), weight + _weight(run)
        if full and rows >= least_rows:
            yield RecordBatch.of(full), False
            full = []
        if rows >= least_rows and (rows >= most_rows or weight >= blocks.BLOCK_BYTES):
            full, filling, rows, weight = filling, [], 0, 0
    yield RecordBatch.of(full + filling), True


def _weight(run: RecordRun) -> int:
    """Return the bytes that a run counts for in a block. The commas of its first record tell how many values it has."""
    values = 0 if isinstance(run, BrokenRecord) else bytes(run[0]).count(b",") * len(run)
    return max(size(run), values * _LEAST_BYTES_PER_VALUE)


def _in_short_runs(runs: Iterable[RecordRun], most_rows: int) -> Iterator[RecordRun]:
    """Yield the same records in runs of at most `most`."""
    for run in runs:
        if isinstance(run, BrokenRecord) or len(run) <= most_rows:
            yield run
        else:
            yield from (run[start : start + most_rows] for start in range(0, len(run), most_rows))
