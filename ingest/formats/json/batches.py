"""Groups JSON records into batches, one for each block."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import polars as pl

from ingest import blocks
from ingest.blocks import Reject
from ingest.formats.decoding import UNDECODABLE, has_bad_bytes, show_bad_bytes
from ingest.formats.json.cursor import BrokenRecord, RecordRun
from ingest.formats.json.values import elements_of
from ingest.problems import Problem

_PIECE_RECORDS = 250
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

    pieces: tuple[bytes, ...]
    """The sound records as strict JSON, in arrays that are small enough for the processor's cache."""
    span: int
    broken: tuple[Reject, ...]

    @classmethod
    def of(cls, runs: Iterable[RecordRun]) -> "RecordBatch":
        """Return the batch that holds these runs of records."""
        records: list[bytes | msgspec.Raw] = []
        broken: list[Reject] = []
        for run in runs:
            if isinstance(run, BrokenRecord):
                row = len(records) + len(broken) + 1
                broken.append(Reject(row, _problem(run), show_bad_bytes(run.text.decode(errors="replace"))))
            elif has_bad_bytes(b"".join(run)):
                for record in map(bytes, run):
                    if has_bad_bytes(record):
                        broken.append(
                            Reject(len(records) + len(broken) + 1, UNDECODABLE, show_bad_bytes(record.decode()))
                        )
                    else:
                        records.append(record)
            else:
                records += run
        starts = range(0, len(records), _PIECE_RECORDS)
        pieces = tuple(b"[%s]" % b",".join(records[start : start + _PIECE_RECORDS]) for start in starts)
        return cls(pieces, len(records) + len(broken), tuple(broken))

    def require_room(self, width: int) -> None:
        """Raise TooManyCells if the batch is too long for a table of this width."""
        if self.span * width > blocks.BLOCK_CELLS and self.span > _ALWAYS_FITTING_ROWS:
            raise TooManyCells(width)

    @property
    def array(self) -> bytes:
        """Return all the sound records as one JSON array."""
        return b"[%s]" % b",".join(piece[1:-1] for piece in self.pieces)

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
    """Return the number of bytes in a run."""
    return len(run.text) if isinstance(run, BrokenRecord) else sum(map(len, run))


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
        rows, weight = rows + count(run), weight + size(run)
        if full and rows >= least_rows:
            yield RecordBatch.of(full), False
            full = []
        if rows >= least_rows and (rows >= most_rows or weight >= blocks.BLOCK_BYTES):
            full, filling, rows, weight = filling, [], 0, 0
    yield RecordBatch.of(full + filling), True


def _in_short_runs(runs: Iterable[RecordRun], most_rows: int) -> Iterator[RecordRun]:
    """Yield the same records in runs of at most `most`."""
    for run in runs:
        if isinstance(run, BrokenRecord) or len(run) <= most_rows:
            yield run
        else:
            yield from (run[start : start + most_rows] for start in range(0, len(run), most_rows))
