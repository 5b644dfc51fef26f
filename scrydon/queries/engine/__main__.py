"""The engine's half of the conversation in `queries.messages`. Its one argument is the descriptor of its socket."""

import os
import resource
import sys
import threading
from collections.abc import Iterator
from functools import partial
from multiprocessing.connection import Connection
from typing import TypeVar

import msgspec
import pyarrow as pa

from scrydon.queries import messages
from scrydon.queries.engine.database import PlanningDatabase, QueriedTable, RunningDatabase
from scrydon.queries.engine.errors import Stop, failure_of
from scrydon.queries.engine.output import converted
from scrydon.queries.engine.syntax import tables_in

BATCH_ROWS, BATCH_CELLS, MESSAGE_BYTES = 65_536, 2_000_000, 16_000_000
_JSON_DEPTH = 10_000
"""DuckDB's parser stops at a nesting of 1,000, each level of which is several levels of JSON."""

Expected = TypeVar("Expected", bound=messages.Message)


class Site:
    """The connection to the process that started this one. DuckDB's threads share it."""

    def __init__(self, descriptor: int) -> None:
        self._connection, self._lock = Connection(descriptor), threading.RLock()

    def send(self, message: messages.FromEngine) -> None:
        """Send a message."""
        with self._lock:
            self._connection.send_bytes(msgspec.msgpack.encode(message))

    def receive(self, kind: type[Expected]) -> Expected:
        """Wait for the next message."""
        return msgspec.msgpack.decode(self._connection.recv_bytes(), type=kind)

    def ask(self, message: messages.FromEngine, kind: type[Expected]) -> Expected:
        """Send a message, and return its answer."""
        with self._lock:
            self.send(message)
            return self.receive(kind)

    def read_part(self, table: int, part: int) -> bytes:
        """Return one part of a table, as an Arrow stream."""
        return self.ask(messages.PartWanted(table, part), messages.Rows).arrow


def answer(site: Site) -> None:
    """Wait for a query, and send its result."""
    planning, running = PlanningDatabase(), RunningDatabase()
    start = site.receive(messages.Start)
    planning.close_off(start.memory_bytes)
    names = tables_in(planning.connection, start.sql)
    tables = list(map(QueriedTable, names, site.ask(messages.TablesWanted(names), messages.Schemas).tables))
    used = planning.used_columns(start.sql, tables)
    sources = site.ask(messages.ColumnsWanted(used), messages.Sources).tables
    files, shift = [file for source in sources for file in source.files], 0
    try:
        running.close_off(start.memory_bytes, files)
        for number, table in enumerate(tables):
            running.add(table, used[number], sources[number], partial(site.read_part, number))
        described, converting, shift = converted(planning.connection, start)
        site.send(described)
        batch_rows = max(min(BATCH_ROWS, BATCH_CELLS // len(described.types)), 1)
        for batch in running.connection.sql(converting).to_arrow_reader(batch_rows):
            for stream in _as_streams(batch.rename_columns(list(described.types))):
                site.send(messages.Rows(stream))
    except Stop:
        raise
    except Exception as error:
        raise Stop(failure_of(error, start.sql, shift, files)) from error
    site.send(messages.Done())


def _as_streams(batch: pa.RecordBatch) -> Iterator[bytes]:
    """Yield the rows in pieces that the site can hold, even if their text is long."""
    step = max(batch.num_rows * MESSAGE_BYTES // max(batch.nbytes, 1), 1)
    for start in range(0, batch.num_rows, step):
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch.slice(start, step))
        yield sink.getvalue().to_pybytes()


def _end_with_site() -> None:
    """End this process when the site's ends, even by kill -9, which closes our standard input."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    """Answer one query."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would keep the query and its rows.
    sys.setrecursionlimit(_JSON_DEPTH)
    threading.Thread(target=_end_with_site, daemon=True).start()
    site = Site(int(sys.argv[1]))
    try:
        answer(site)
    except Stop as stop:
        site.send(stop.failed)
    except Exception as error:  # noqa: BLE001
        site.send(failure_of(error, "", 0, ()))


if __name__ == "__main__":
    main()
