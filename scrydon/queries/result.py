"""A query's result. It is complete before any of it is given out, so no error can cut a file short."""

import weakref
from collections.abc import Iterator, Sequence
from datetime import date
from tempfile import SpooledTemporaryFile

import polars as pl
from django.conf import settings

from ingest import column_types, exports
from ingest.limits import MB
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.types import BIGINT, ColumnType
from scrydon.queries import limits
from scrydon.queries.messages import ResultColumns

HELD_IN_MEMORY = 32 * MB
"""A larger result goes to a file that has no name, and so is gone with this object, or with this process."""
_FIRST_DAY, _LAST_DAY = ((day - date(1970, 1, 1)).days for day in (date.min, date.max))
_MICROSECONDS_PER_DAY = 86_400_000_000


class QueryResult:
    """The rows that a query gave, in the types that tables have."""

    def __init__(self, described: ResultColumns, notices: Sequence[str] = ()) -> None:
        self.rows = 0
        self.notices = notices
        """Sentences that say where a row filter or a mask kept part of a table from the query."""
        self._types = {name: ColumnType.parse(text) for name, text in described.types.items()}
        self._fit_bigint = set(described.wide_integers)
        self._sizes: list[int] = []
        self._file = SpooledTemporaryFile(HELD_IN_MEMORY, dir=str(settings.HOME))  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    @property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns. A sum of whole numbers is a BIGINT, or a DECIMAL if any is too large for that."""
        types = self._types | dict.fromkeys(self._fit_bigint, BIGINT)
        return tuple(Column(key=name, header=name, name=name, display_name=name, type=types[name]) for name in types)

    def add(self, arrow: bytes) -> None:
        """Keep one more batch of rows, or raise a Refusal if the result cannot hold it."""
        batch = pl.read_ipc_stream(arrow)
        self.rows += batch.height
        limits.RESULT_ROWS.enforce(self.rows)
        limits.RESULT_SIZE.enforce(self._file.tell() + len(arrow))
        for values in batch:
            _refuse_far_dates(values)
            if values.name in self._fit_bigint and not values.is_between(-(2**63), 2**63 - 1).all():
                self._fit_bigint.remove(values.name)
        self._sizes.append(self._file.write(arrow))

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the rows in at least one batch."""
        dtypes = {column.name: column_types.dtype(column.type) for column in self.columns}
        yield pl.DataFrame(schema=dtypes)
        self._file.seek(0)
        for size in self._sizes:
            batch = pl.read_ipc_stream(self._file.read(size))
            yield pl.DataFrame([values.cast(dtypes[values.name]) for values in batch])

    def export(self, format: str, *, raw: bool = False) -> Iterator[bytes]:
        """Return the rows as a file, in chunks, spelled as a table's export is."""
        exports.check_size(format, self.rows)
        return exports.stream(self.batches(), self.columns, format, raw=raw)


def _refuse_far_dates(values: pl.Series) -> None:
    """Refuse `infinity`, and the years that no table can hold and no export can spell."""
    if values.dtype.is_temporal():
        days = values.to_physical() // (1 if values.dtype == pl.Date else _MICROSECONDS_PER_DAY)
        if not days.is_between(_FIRST_DAY, _LAST_DAY).all():
            message = "The result has a date outside the years 1 to 9999."
            raise Refusal(Problem("wrong-query", message, "Cast it to VARCHAR, or leave it out.", column=values.name))
