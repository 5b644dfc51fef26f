"""Some columns of a table, for an engine that reads them by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ingest import disk
from ingest.store import StoredPart, StoredTable
from scrydon.governance.masks import CLEAR
from scrydon.tables.reading.masking import Masking

_ONLY_COUNTED = "no column"  # No physical name has a space.


@dataclass(frozen=True)
class Scan:
    """The columns that a query uses of one reader's rows, a part at a time. `TableView.scan` makes it."""

    _stored: StoredTable
    _masking: Masking
    _is_filtered: bool

    @property
    def parts(self) -> tuple[StoredPart, ...]:
        """Return the parts that hold the reader's rows, in order."""
        return self._stored.snapshot.parts

    @property
    def masked(self) -> list[str]:
        """Return the physical names of those of the columns that the reader gets through a mask."""
        return [name for name, mask in self._masking.masks.items() if mask != CLEAR]

    @property
    def files(self) -> list[str]:
        """Return the parts' files if these columns are in them just as the reader gets them, and otherwise none.

        The files hold the table's other columns too, so their names must never reach the reader.
        """
        is_as_stored = not self._is_filtered and len(self._masking.clear) == len(self._masking.protected)
        folder = self._stored.folder
        return [str(folder / part.file) for part in self.parts] if is_as_stored and disk.is_local(folder) else []

    def read(self, parts: Sequence[StoredPart]) -> pl.DataFrame:
        """Return the reader's rows of these parts, masked. If no column is used, an empty one gives their number."""
        if not self._masking.protected:
            return pl.repeat(None, sum(part.rows for part in parts), dtype=pl.Boolean, eager=True).to_frame(
                _ONLY_COUNTED
            )
        return self._masking.apply(self._stored.rows(parts)).collect()
