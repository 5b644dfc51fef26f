"""What one version changed, which is all that the log and the catalog keep of it.

A patch names the rows that stay by their place, and not by their parts. So it fits a snapshot whether or not that
snapshot's parts have been compacted.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from ingest.store.snapshot import Snapshot, StoredColumn, StoredPart


class Kept(NamedTuple):
    """A run of whole parts that stay: the number of rows that were before them, and the number of their own."""

    start: int
    rows: int


class PatchMisfit(ValueError):
    """A patch was applied to a snapshot that it was not made for."""


@dataclass(frozen=True, kw_only=True)
class Patch:
    """A snapshot, without what it has in common with the one before. None stands for a field that has not changed."""

    table_id: str
    version: int
    change_id: str
    columns: tuple[StoredColumn, ...] | None = None
    parts: tuple[StoredPart | Kept, ...] = ()
    never_filled: tuple[str, ...] | None = None
    changed_rows: int = 0

    @property
    def new_parts(self) -> tuple[StoredPart, ...]:
        """The parts that it names one by one."""
        return tuple(each for each in self.parts if isinstance(each, StoredPart))


def between(old: Snapshot | None, new: Snapshot) -> Patch:
    """Return the patch that turns the old snapshot into the new one. With no old one, the patch holds everything."""
    return Patch(
        table_id=new.table_id,
        version=new.version,
        change_id=new.change_id,
        columns=None if old and old.columns == new.columns else new.columns,
        parts=_in_runs(old, new) if old and old.parts else new.parts,
        never_filled=None if old and old.never_filled == new.never_filled else new.never_filled,
        changed_rows=new.changed_rows,
    )


def _in_runs(old: Snapshot, new: Snapshot) -> tuple[StoredPart | Kept, ...]:
    if new.extends(old):
        return (Kept(0, old.rows), *new.parts[len(old.parts) :])
    starts = dict(zip(old.parts, accumulate((part.rows for part in old.parts), initial=0), strict=False))
    pieces: list[StoredPart | Kept] = []
    for part in new.parts:
        if (start := starts.get(part)) is None:
            pieces.append(part)
        elif pieces and isinstance(run := pieces[-1], Kept) and run.start + run.rows == start:
            pieces[-1] = Kept(run.start, run.rows + part.rows)
        else:
            pieces.append(Kept(start, part.rows))
    return tuple(pieces)


class Replay:
    """A snapshot to which patches are applied in turn. An append takes no longer for the parts that are there."""

    def __init__(self, base: Snapshot | None = None) -> None:
        base = base or Snapshot(table_id="")
        self._latest: Patch | Snapshot = base
        self._columns, self._never_filled, self._parts = base.columns, base.never_filled, list(base.parts)
        self._bounds = list(accumulate((part.rows for part in base.parts), initial=0))

    def apply(self, patch: Patch) -> None:
        """Move on by one patch."""
        staying = 0
        following: list[StoredPart] = []
        for piece in patch.parts:
            if isinstance(piece, StoredPart):
                following.append(piece)
            elif piece.start or staying or following:
                following += self._parts[self._place(piece.start) : self._place(piece.start + piece.rows)]
            else:
                staying = self._place(piece.rows)
        self._parts[staying:] = following
        self._bounds[staying:] = accumulate((part.rows for part in following), initial=self._bounds[staying])
        self._latest = patch
        self._columns = self._columns if patch.columns is None else patch.columns
        self._never_filled = self._never_filled if patch.never_filled is None else patch.never_filled

    @property
    def rows(self) -> int:
        """The number of rows after the patches so far."""
        return self._bounds[-1]

    @property
    def snapshot(self) -> Snapshot:
        """The snapshot after the patches so far."""
        return Snapshot(
            table_id=self._latest.table_id,
            version=self._latest.version,
            change_id=self._latest.change_id,
            columns=self._columns,
            parts=tuple(self._parts),
            never_filled=self._never_filled,
            changed_rows=self._latest.changed_rows,
        )

    def _place(self, rows_before: int) -> int:
        place = bisect_left(self._bounds, rows_before)
        if self._bounds[place : place + 1] != [rows_before]:
            raise PatchMisfit(f"No part begins after {rows_before} rows.")
        return place


def applied(base: Snapshot | None, patches: Iterable[Patch]) -> Snapshot:
    """Return the snapshot that the patches make of another, or of nothing."""
    replay = Replay(base)
    for patch in patches:
        replay.apply(patch)
    return replay.snapshot


def snapshots(patches: Iterable[Patch]) -> Iterator[Snapshot]:
    """Yield the snapshot after each patch. The first patch must hold everything."""
    replay = Replay()
    for patch in patches:
        replay.apply(patch)
        yield replay.snapshot


def last_holders(snapshots: Iterable[Snapshot]) -> dict[StoredPart, Snapshot]:
    """Return each part of these snapshots, which come oldest first, with the latest of them that has it."""
    holders: dict[StoredPart, Snapshot] = {}
    for snapshot, following in pairwise(chain(snapshots, [None])):
        if snapshot and not (following and following.extends(snapshot)):
            holders.update(dict.fromkeys(snapshot.parts, snapshot))
    return holders
