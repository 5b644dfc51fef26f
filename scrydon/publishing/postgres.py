"""A table's copy in PostgreSQL. Only a table that is known to be the copy is ever touched.

The copy is known by its object id, which stays when it is renamed, moved to another schema or given another comment.
An object id means nothing in another database, and a restored dump has new ones, so the copy also has a mark in its
comment.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import polars as pl
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Identifier

from ingest.column_types import as_text
from ingest.contracts.sql import names, statements
from ingest.exports import SLICE_CELLS
from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from scrydon.publishing.altering import alterations, is_retyped
from scrydon.publishing.models import Identity

PATIENCE_SECONDS = 30
_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_COPIES = """
    SELECT pg_class.oid, nspname, relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind = 'r' AND (pg_class.oid = %(oid)s OR pg_class.oid IN (
        SELECT objoid FROM pg_description
        WHERE classoid = 'pg_class'::regclass AND objsubid = 0 AND strpos(description, %(mark)s) > 0
    ))
    ORDER BY pg_class.oid = %(oid)s DESC, (nspname, relname) = (current_schema(), %(name)s) DESC, pg_class.oid
"""
_DATABASE = """
    SELECT system_identifier || '/' || oid FROM pg_control_system(), pg_database WHERE datname = current_database()
"""
_FIXES = {
    "2BP01": "A view or key there depends on a column that was dropped or masked. Change or drop it.",
    "0A000": "A view, a foreign key or forced row security there is in the way. Change or drop it.",
    "42501": "The destination's user must own the copy, and be allowed to create tables in its schema.",
    "55P03": "A long query there holds a lock on the table.",
    "22P05": "A value holds a character that this database cannot store, such as \\u0000 in JSON.",
}
_PAST_A_LIMIT = {
    "54000": Problem(
        "engine-cannot-hold",
        "A row or its key is too large for PostgreSQL. A row has room for about 8,000 bytes, which is about 1,000"
        " numbers or 450 long texts, and a key for about 2,700.",
        "Publish with a role from which some columns are withheld, split the table, or choose a shorter key.",
    ),
    "54011": Problem(
        "engine-cannot-hold",
        "The copy would have too many columns for PostgreSQL, which allows 1,600 in a table and 32 in a key."
        " Columns that were dropped from the copy count too.",
        "Publish with a role from which some columns are withheld, or split the table. If many columns were dropped,"
        " stop this publication and start it again.",
    ),
}


@dataclass(frozen=True)
class RemoteTable:
    """A table in the destination, under the name that it has now."""

    oid: int
    namespace: str
    name: str

    @property
    def identifier(self) -> Identifier:
        """The table's name with its schema, quoted for SQL."""
        return Identifier(self.namespace, self.name)


@dataclass
class Copy:
    """A publication's table in the destination, with the connection to it."""

    connection: psycopg.Connection[Any]
    name: str
    """The name under which the copy is created."""
    mark: str
    database: str
    """What tells this database from every other, or "" if the server does not say."""
    identity: Identity | None
    """The copy as it was last written."""

    def is_lost(self) -> bool:
        """Tell whether the copy can be neither found nor shown to have been dropped."""
        return not self._known_oid and not self._tables()

    def fill(
        self,
        schema: Schema,
        description: str,
        batches: Iterable[pl.DataFrame],
        remember: Callable[[Identity], None],
        *,
        was_emptied: bool,
    ) -> None:
        """Replace the copy's rows, wholly or not at all. `remember` is called before any of them is committed.

        The table is altered, not made anew, so that its grants, indexes and views stay. The old rows are deleted where
        that is possible, since after TRUNCATE a transaction that began earlier sees no rows at all. If the copy
        `was_emptied` to withdraw values, that is just what is wanted, and it clears them out of the table's file too.
        """
        with self.connection.transaction():
            if tables := self._tables():
                table = tables[0]
                self._lock(table)
                # A change of type hides the old rows anyway, and a DELETE could cascade into somebody else's table.
                truncates = was_emptied or is_retyped(self.connection, table.identifier, schema)
                if truncates or self._is_referred_to(table) or not self._delete_rows(table):
                    self._run("TRUNCATE ONLY {}", table)
                for alteration in alterations(self.connection, table.identifier, schema):
                    self.connection.execute(alteration)
            else:
                table = self._create(schema)
            self._write(table, schema, description, batches, remember)

    def append(
        self,
        schema: Schema,
        description: str,
        held: int,
        batches: Iterable[pl.DataFrame],
        remember: Callable[[Identity], None],
    ) -> bool:
        """Add rows, wholly or not at all, if the copy still has its schema and `held` rows. Tell whether it has."""
        with self.connection.transaction():
            tables = self._tables()
            if not (tables and self.identity and tables[0].oid == self.identity.oid):
                return False
            self._lock(table := tables[0])
            is_altered = any(alterations(self.connection, table.identifier, schema))
            if is_altered or self._run("SELECT count(*) FROM ONLY {}", table).fetchall() != [(held,)]:
                return False
            self._write(table, schema, description, batches, remember)
        return True

    def empty(self) -> None:
        """Remove every row from the copy and from any other table with its mark, or raise an error."""
        for table in self._tables():
            self._empty(table)

    def empty_duplicates(self) -> None:
        """Remove every row from the tables that have the mark, but are not the one that `fill` keeps up to date."""
        for table in self._tables()[1:]:
            self._empty(table)

    def drop(self) -> None:
        """Drop the copy. One that someone's view rests on is left where it is."""
        for table in self._tables():
            with suppress(psycopg.errors.DependentObjectsStillExist), self.connection.transaction():
                self._lock(table)
                self._run("DROP TABLE {}", table)

    @property
    def _known_oid(self) -> int:
        """The copy's object id if it was written to this very database, and otherwise 0, which no table has."""
        return self.identity.oid if self.identity and self.database and self.identity.database == self.database else 0

    def _tables(self) -> list[RemoteTable]:
        """Return the copy first, and then any other table with its mark, from every schema."""
        wanted = {"oid": self._known_oid, "mark": self.mark, "name": self.name}
        return [RemoteTable(*row) for row in self.connection.execute(_COPIES, wanted)]

    def _create(self, schema: Schema) -> RemoteTable:
        ((namespace,),) = self.connection.execute("SELECT current_schema()").fetchall()
        if namespace is None:
            message = "No schema on the destination's search path exists, or is open to its user."
            raise Refusal(Problem("publish-failed", message, "Ask Scrydon's operator to check it."))
        if self._oid_of(Identifier(namespace, self.name)):
            message = f"The destination has a table named {self.name} that this publication did not create."
            raise Refusal(Problem("not-our-table", message, "Stop this one, and publish under another name."))
        self.connection.execute(statements(schema, self.name, "postgres", namespace=namespace)[0].encode())
        return RemoteTable(self._oid_of(Identifier(namespace, self.name)), namespace, self.name)

    def _write(
        self,
        table: RemoteTable,
        schema: Schema,
        description: str,
        batches: Iterable[pl.DataFrame],
        remember: Callable[[Identity], None],
    ) -> None:
        remember(Identity(self.database, table.oid, table.namespace, table.name))
        comment = f"{description} {self.mark}".strip()
        _, *comments = statements(schema, table.name, "postgres", comment, table.namespace)
        self.connection.execute(";".join(comments).encode())
        columns = SQL(", ").join(map(Identifier, names(schema, "postgres").values()))
        statement = SQL("COPY {} ({}) FROM STDIN").format(table.identifier, columns)
        with self.connection.cursor().copy(statement) as copy:
            for batch in batches:
                for rows in batch.iter_slices(SLICE_CELLS // batch.width):
                    copy.write(_lines(rows))

    def _is_referred_to(self, table: RemoteTable) -> bool:
        return bool(self.connection.execute("SELECT 1 FROM pg_constraint WHERE confrelid = %s", [table.oid]).fetchall())

    def _delete_rows(self, table: RemoteTable) -> bool:
        """Delete every row or none, and tell whether they are gone.

        Row security or a trigger can make DELETE pass over rows, and logical replication forbids it on a table with no
        key. None of these stops TRUNCATE.
        """
        with suppress(psycopg.DatabaseError), self.connection.transaction():
            self._lock(table)
            self.connection.execute("SET LOCAL row_security = off")  # A policy then gives an error, and hides no row.
            self._run("DELETE FROM ONLY {}", table)
            if not self._run("SELECT 1 FROM ONLY {} LIMIT 1", table).fetchall():
                self.connection.execute("SET LOCAL row_security TO DEFAULT")
                return True
            raise psycopg.Rollback
        return False

    def _empty(self, table: RemoteTable) -> None:
        if self._delete_rows(table):  # It waits for no reader, so it comes first.
            return
        with self.connection.transaction():
            self._lock(table)
            self._run("TRUNCATE ONLY {}", table)
        # The size is asked, since row security could hide rows from a query.
        if self.connection.execute("SELECT pg_relation_size(%s::oid)", [table.oid]).fetchall() != [(0,)]:
            message = "The copy had rows again as soon as it was emptied."
            raise Refusal(Problem("publish-failed", message, "Remove the trigger or job that writes to it."))

    def _lock(self, table: RemoteTable) -> None:
        """Make sure that the name stands for this table until the transaction ends."""
        self._run("LOCK TABLE ONLY {} IN ROW EXCLUSIVE MODE", table)
        if self._oid_of(table.identifier) != table.oid:
            raise Refusal(Problem("publish-failed", "The copy was renamed or replaced just now.", "Try again."))

    def _oid_of(self, table: Identifier) -> int:
        ((oid,),) = self.connection.execute("SELECT to_regclass(%s)::oid", [table.as_string()]).fetchall()
        return int(oid or 0)

    def _run(self, statement: str, table: RemoteTable) -> psycopg.Cursor[Any]:
        return self.connection.execute(SQL(statement).format(table.identifier))


@contextmanager
def connected(url: str, name: str, publication_id: UUID, identity: Identity | None) -> Iterator[Copy]:
    """Connect to a destination, and provide the copy there. Its errors become refusals.

    PostgreSQL's own messages are never passed on: they quote cells, and the destination's address.
    """
    try:
        given: dict[str, Any] = {
            "connect_timeout": PATIENCE_SECONDS,
            **conninfo_to_dict(url),
            "client_encoding": "UTF8",
        }
        with psycopg.connect(**given, autocommit=True) as connection:
            connection.execute(f"SET standard_conforming_strings = on; SET lock_timeout = '{PATIENCE_SECONDS}s'")
            mark = f"[Published by Scrydon, {publication_id}. Keep this mark.]"
            yield Copy(connection, name, mark, _database_of(connection), identity)
    except psycopg.Error as error:
        if error.sqlstate is None:
            fix = "Ask Scrydon's operator to check that it is up, and its address and password."
            raise Refusal(Problem("destination-unreachable", "The destination cannot be reached.", fix)) from None
        if error.sqlstate in _PAST_A_LIMIT:
            raise Refusal(_PAST_A_LIMIT[error.sqlstate]) from None
        message = f"PostgreSQL refused it: {type(error).__name__} ({error.sqlstate})."
        fix = _FIXES.get(error.sqlstate, "The destination's log has the details.")
        raise Refusal(Problem("publish-failed", message, fix)) from None


def _database_of(connection: psycopg.Connection[Any]) -> str:
    try:
        ((database,),) = connection.execute(_DATABASE).fetchall()
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.UndefinedFunction):
        return ""  # Some hosted services withhold the function. The mark alone then tells the copy.
    return str(database)


def _lines(rows: pl.DataFrame) -> bytes:
    """Return rows in COPY's text format, in which no value can pass for NULL or for the end of the data."""
    out = io.BytesIO()
    cells = pl.DataFrame({values.name: _cells(values) for values in rows})
    cells.write_csv(out, include_header=False, separator="\t", null_value=r"\N", quote_style="never")
    return out.getvalue()


def _cells(values: pl.Series) -> pl.Series:
    if values.dtype == pl.Binary:
        return r"\\x" + values.bin.encode("hex")
    if values.dtype != pl.String:
        return as_text(values)
    if values.str.contains("\0", literal=True).any():
        message = "A value holds the character NUL, which PostgreSQL cannot store in text."
        raise Refusal(Problem("engine-cannot-hold", message, "Mend or delete those rows."))
    return values.str.replace_many(_ESCAPES)
