"""One version of a table: all that a reader needs, and what the catalog publishes."""

from dataclasses import dataclass

from ingest.schema import Schema
from ingest.types import ColumnType


@dataclass(frozen=True)
class StoredColumn:
    """As much of a column as constrains the stored rows."""

    name: str
    type: ColumnType
    nullable: bool
    primary_key: bool


@dataclass(frozen=True)
class StoredPart:
    """A Parquet file in the table's folder. It may lack columns, which are NULL, but never has others."""

    file: str
    rows: int
    size: int


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """One version of a stored table: its columns, and the parts that hold its rows."""

    table_id: str
    version: int = -1
    """Delta's number for the version, or -1 before the first commit."""
    change_id: str = ""
    columns: tuple[StoredColumn, ...] = ()
    parts: tuple[StoredPart, ...] = ()
    """The parts in the order of their rows, which Delta itself does not keep."""
    never_filled: tuple[str, ...] = ()
    """The STRING columns that have never held a value."""
    changed_rows: int = 0
    """If an upsert made this version, the number of stored rows in which it changed a value."""

    @property
    def rows(self) -> int:
        """The number of rows in this version."""
        return sum(part.rows for part in self.parts)

    @property
    def types(self) -> dict[str, ColumnType]:
        """Each column's type, by its physical name."""
        return {column.name: column.type for column in self.columns}

    @property
    def primary_key(self) -> tuple[str, ...]:
        """The physical names of the primary key's columns."""
        return tuple(column.name for column in self.columns if column.primary_key)

    def extends(self, earlier: "Snapshot") -> bool:
        """Tell whether this version begins with all the parts of an earlier one, as it does after appends."""
        return self.parts[: len(earlier.parts)] == earlier.parts

    def parts_not_in(self, other: "Snapshot") -> tuple[StoredPart, ...]:
        """Return the parts that another version lacks, in order. This is quick where one extends the other."""
        if self.extends(other) or other.extends(self):
            return self.parts[len(other.parts) :]
        theirs = set(other.parts)
        return tuple(part for part in self.parts if part not in theirs)


def columns_of(schema: Schema) -> tuple[StoredColumn, ...]:
    """Return a schema's included columns as a snapshot records them."""
    return tuple(StoredColumn(each.name, each.type, each.nullable, each.primary_key) for each in schema.included)
