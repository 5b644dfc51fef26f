"""The person's rows in every version of a table."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import polars as pl

from ingest.store import Snapshot, StoredPart, StoredTable
from ingest.store.patches import last_holders
from scrydon.erasure import cells
from scrydon.erasure.cells import MOST_ROWS_KEPT
from scrydon.erasure.places import Kind, Place
from scrydon.erasure.search import MARK, SHORT_MARK, Search
from scrydon.tables import snapshots
from scrydon.tables.models import ChangeKind, Table


class TableRows:
    """The result of reading each part of a table's history once.

    A row is also the person's if it later became one that has the value, as when their email address was corrected.
    Otherwise a restore would bring them back under the old one.
    """

    def __init__(self, search: Search, table: Table) -> None:
        self._search, self.table, self._current = search, table, table.current.uncompacted
        self._theirs: dict[StoredPart, pl.Series] = {}
        """For each part that has rows of the person, their positions."""
        self._mentions: dict[StoredPart, dict[str, list[str]]] = {}
        self._latest = last_holders(snapshot for _, snapshot in snapshots.uncompacted(table))
        """Every part that a change wrote. A compacted one has only copies of their rows, and goes with its folder."""
        self.columns: set[str] = set()
        """The columns that have a value as a cell in some version, chosen or not."""
        for batch in self._batches(self._latest):
            self._read(batch)
        for kind, before, after in reversed(self._rewritings() if self._theirs else []):
            self._follow_back(kind, before, after)
        now = set(self._current.parts)
        self.count = sum(len(positions) for part, positions in self._theirs.items() if part in now)
        self.current = self._rows_in([part for part in self._current.parts if part in self._theirs])
        """The person's current rows, as text. There are at most `MOST_ROWS_KEPT`, as in `earlier`."""
        earlier_rows = self._rows_in([part for part in self._theirs if part not in now])
        self.earlier = _not_among(earlier_rows, self.current)
        """Their different rows that only earlier versions have."""
        self.is_complete = max(self.count, earlier_rows.height) < MOST_ROWS_KEPT

    def __bool__(self) -> bool:
        return bool(self._theirs or self._mentions)

    def _batches(self, parts: Iterable[StoredPart]) -> Iterator[StoredTable]:
        """Yield these parts in order, as tables to read whole. Small neighbours with the same columns share one."""
        for _, group in groupby(parts, lambda part: self._latest[part].columns):
            alike = tuple(group)
            snapshot = replace(self._latest[alike[0]], parts=alike)
            for batch in StoredTable(self.table.location, snapshot).batched_parts():
                yield StoredTable(self.table.location, replace(snapshot, parts=tuple(batch)))

    def _read(self, batch: StoredTable) -> None:
        """Search a batch, and note what is found under the part that has it."""
        found = cells.matches(self._search, self.table.name, batch.rows().collect(), batch.snapshot.primary_key)
        self.columns.update(found.by_column)
        starts = []
        for start, part in batch.parts_with_offsets():
            starts.append(start)
            if (is_theirs := found.is_theirs.slice(start, part.rows)).any():
                self._theirs[part] = is_theirs.arg_true()
        for name, texts in found.mentions.items():
            for position, text in zip(found.mentioning_rows[name], texts, strict=True):
                part = batch.snapshot.parts[bisect_right(starts, position) - 1]
                self._mentions.setdefault(part, {}).setdefault(name, []).append(text)

    def _rewritings(self) -> list[tuple[str, Snapshot, Snapshot]]:
        """Return the kind of each change that carried rows over into new parts, with its old and its new parts."""
        carrying = self.table.versions.exclude(change__kind=ChangeKind.RESTORE).exclude(receipt__mode="replace")
        kinds = dict(carrying.values_list("number", "change__kind"))
        return [
            (kinds[number], replace(before, parts=old), replace(after, parts=after.parts_not_in(before)))
            for (_, before), (number, after) in pairwise(snapshots.uncompacted(self.table))
            if number in kinds and (old := before.parts_not_in(after))
        ]

    def _part(self, part: StoredPart) -> pl.DataFrame:
        return StoredTable(self.table.location, self._latest[part]).rows([part]).collect()

    def _follow_back(self, kind: str, before: Snapshot, after: Snapshot) -> None:
        """Mark the rows that one change turned into rows of the person. Current rows are never taken for that."""
        staying = set(self._current.parts)
        new = [part for part in after.parts if part in self._theirs]
        old = [part for part in before.parts if part not in staying]
        shared = [name for name in after.types if name in before.types]
        if not (new and old and shared):
            return
        if kind == ChangeKind.CORRECT and before.rows == new[0].rows:
            positions = self._theirs[new[0]]  # The cell may have been the key's, but no row has moved.
            for start, part in StoredTable(self.table.location, before).parts_with_offsets():
                if part not in staying:
                    self._mark(part, positions.filter(positions.is_between(start, start + part.rows - 1)) - start)
            return
        names = list(after.primary_key) if after.primary_key and after.primary_key == before.primary_key else shared
        theirs = pl.concat(cells.written(self._part(part).select(names)[self._theirs[part]]) for part in new)
        for part in old:
            numbered = cells.written(self._part(part).select(names)).with_row_index("row number")
            self._mark(part, numbered.join(theirs, on=names, how="semi", nulls_equal=True)["row number"])

    def _mark(self, part: StoredPart, positions: pl.Series) -> None:
        if len(positions):
            self._theirs[part] = pl.concat([self._theirs.get(part, positions), positions]).unique().sort()

    def _rows_in(self, parts: list[StoredPart]) -> pl.DataFrame:
        frames, room = [pl.DataFrame()], MOST_ROWS_KEPT
        for batch in self._batches(parts):
            if room:
                positions = pl.concat(self._theirs[part] + start for start, part in batch.parts_with_offsets())
                frames.append(cells.written(batch.rows().collect()[positions.head(room)]))
                room -= frames[-1].height
        return pl.concat(frames, how="diagonal")

    @property
    def mentions(self) -> pl.DataFrame:
        """The different texts that mention the person in other rows, each with its column."""
        found = ((name, text) for each in self._mentions.values() for name, texts in each.items() for text in texts)
        return pl.DataFrame(list(dict.fromkeys(found)), {"column": pl.String, "text": pl.String}, orient="row")

    def places(self) -> Iterator[Place]:
        """Yield what the table's versions hold of the person."""
        name, table_id = self.table.name, str(self.table.pk)
        chosen = ", ".join(sorted(each for each in self.columns if self._search.is_chosen(name, each)))
        if self.count:
            yield Place(Kind.ROWS, name, self.count, f"found in {chosen}", table_id)
        if self.earlier.height:
            yield Place(Kind.EARLIER_ROWS, name, self.earlier.height, f"found in {chosen}", table_id)
        if self._mentions:
            mentions, now = self.mentions, (self._mentions.get(part, {}) for part in self._current.parts)
            count = max(mentions.height, sum(len(texts) for each in now for texts in each.values()))
            yield Place(Kind.MENTIONS, name, count, f"in {', '.join(sorted(set(mentions['column'])))}", table_id)

    def changed_since(self) -> int:
        """Return how many current rows have the key of one of the person's earlier rows, but none of the values."""
        key = list(self._current.primary_key)
        if not (key and self.earlier.height and set(key) <= set(self.earlier.columns)):
            return 0
        gone = _not_among(self.earlier.select(key), self.current)
        stored = self.table.stored
        keys = (cells.written(stored.rows(parts).select(key).collect()) for parts in stored.batched_parts())
        return sum(each.join(gone, on=key, how="semi").height for each in keys) if gone.height else 0

    def revise(self, _: StoredTable, part: StoredPart) -> pl.DataFrame | None:
        """Return a part without the person's rows and mentions, or None if it has neither. This is a `Revise`."""
        if part not in self._theirs and part not in self._mentions:
            return None
        rows = self._part(part)
        for name, texts in self._mentions.get(part, {}).items():
            mark = SHORT_MARK if self._latest[part].types[name].length else MARK
            blanked = {text: self._search.distinctive.blanked(text, mark) for text in texts}
            rows = rows.with_columns(pl.col(name).replace(blanked))
        if (positions := self._theirs.get(part)) is None:
            return rows
        return rows.filter(~pl.int_range(pl.len()).is_in(positions.cast(pl.Int64).implode()))

    def revise_foreign(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return rows that another program wrote, without the person's rows and mentions."""
        nested = [name for name, dtype in rows.schema.items() if dtype.is_nested()]
        rows = rows.with_columns(pl.struct(name).struct.json_encode() for name in nested)  # Only text can be searched.
        found = cells.matches(self._search, self.table.name, rows, self._current.primary_key)
        for name, texts in found.mentions.items():
            rows = rows.with_columns(
                pl.col(name).replace({text: self._search.distinctive.blanked(text) for text in texts})
            )
        return rows.filter(~found.is_theirs)


def _not_among(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Return the different rows that the others lack. A column that only the others have is not compared."""
    if rows.height and others.height and set(rows.columns) <= set(others.columns):
        rows = rows.join(others, on=rows.columns, how="anti", nulls_equal=True, maintain_order="left")
    return rows.unique(maintain_order=True)
