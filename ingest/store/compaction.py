"""Joining small neighbouring parts, so that a table of many small loads is read as fast as one of a few large ones.

The rows and their order stay the same. The small parts stay in the folder, since history goes on naming them.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from ingest import disk
from ingest.store.log import COMPACTION, Stamp
from ingest.store.part_writing import revised, write
from ingest.store.snapshot import Snapshot, StoredPart
from ingest.store.table import StoredTable
from ingest.store.transaction import Writer, commit

SMALL_ROWS = 20_000
SMALL_BYTES = 2 * 1024 * 1024
"""A part is small while it is below both. Others are never copied, since opening them is little of their cost."""
FEWEST_SAVED = 7
"""A compaction is worth its commit once it leaves so many fewer parts."""
_MOST_CELLS = 4_000_000
_MOST_BYTES = 16 * 1024 * 1024


def is_small(part: StoredPart) -> bool:
    """Tell whether a part may be joined with others."""
    return part.rows < SMALL_ROWS and part.size < SMALL_BYTES


def is_due(snapshot: Snapshot, apart: int = 0) -> bool:
    """Tell whether a snapshot has enough small parts for a compaction."""
    return len(snapshot.parts) - len(_groups(snapshot, apart)) >= FEWEST_SAVED


def compact(table: StoredTable, stamp: Stamp, apart: int = 0) -> Snapshot:
    """Commit the same rows in fewer parts. The parts of the last `apart` rows are joined with no earlier ones."""

    def build(writer: Writer) -> Snapshot:
        groups = _groups(table.snapshot, apart)
        return replace(table.snapshot, parts=tuple(revised(partial(_join, table, writer), [groups], len(groups))))

    return commit(table, stamp, COMPACTION, build)


def with_joined_parts(earlier: Snapshot, uncompacted: Snapshot, compacted: Snapshot) -> Snapshot:
    """Return an earlier snapshot with today's joined parts in the place of the small ones that they were made of.

    The other two snapshots are both of today's rows.
    """
    joined = {sources[0]: (sources, part) for part, sources in _sources(uncompacted, compacted)}
    parts: list[StoredPart] = []
    place = 0
    while place < len(earlier.parts):
        first = earlier.parts[place]
        sources, part = joined.get(first, ((), first))
        is_whole = bool(sources) and earlier.parts[place : place + len(sources)] == sources
        parts.append(part if is_whole else first)
        place += len(sources) if is_whole else 1
    return replace(earlier, parts=tuple(parts))


def _sources(uncompacted: Snapshot, compacted: Snapshot) -> Iterator[tuple[StoredPart, tuple[StoredPart, ...]]]:
    place = 0
    for part in compacted.parts:
        first, rows = place, 0
        while rows < part.rows:
            rows, place = rows + uncompacted.parts[place].rows, place + 1
        yield part, uncompacted.parts[first:place]


def _groups(snapshot: Snapshot, apart: int) -> list[Sequence[StoredPart]]:
    """Return all the parts in order, with those that are to be joined in one group."""
    groups: list[Sequence[StoredPart]] = []
    border = bisect_right(list(accumulate(part.rows for part in snapshot.parts)), snapshot.rows - apart)
    for side in (snapshot.parts[:border], snapshot.parts[border:]):
        for are_small, run in groupby(side, is_small):
            groups += _grouped(list(run), _MOST_CELLS // len(snapshot.columns) if are_small else 0)
    return groups


def _grouped(parts: list[StoredPart], most_rows: int) -> list[Sequence[StoredPart]]:
    """Group neighbouring parts from the last one back, with at most so many rows in a group of several.

    A part is joined only with later ones that have half as many rows together. So a row is copied a few times in all,
    and not after every load. A group ends once it is no longer small, so that an upsert has little to rewrite.
    """
    groups: list[Sequence[StoredPart]] = []
    end = len(parts)
    while end:
        first, rows, size = end - 1, parts[end - 1].rows, parts[end - 1].size
        while first and rows < SMALL_ROWS and size < _MOST_BYTES:
            if parts[first - 1].rows > min(2 * rows, most_rows - rows):
                break
            first -= 1
            rows, size = rows + parts[first].rows, size + parts[first].size
        groups.append(parts[first:end])
        end = first
    return groups[::-1]


def _join(table: StoredTable, writer: Writer, parts: Sequence[StoredPart]) -> list[StoredPart]:
    """Return one part with the rows of these. It has no column that they all lack, so it fits wherever they do."""
    if len(parts) == 1:
        return [parts[0]]
    rows = table.rows(parts).collect().rechunk()
    of_first = disk.scan_parquet([table.folder / parts[0].file]).collect_schema()
    names = [each.name for each in rows if each.name in of_first or each.null_count() < len(each)]
    return write(writer, rows[names], key=())  # Without a key, the rows are never cut.
