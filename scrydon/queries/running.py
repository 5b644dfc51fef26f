"""Running a query: the site's half of the conversation in `messages`."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import polars as pl
from django.conf import settings
from filelock import FileLock

from ingest.problems import Problem, Refusal
from ingest.store import StoredPart
from scrydon.accounts.models import Team, User
from scrydon.queries import limits, messages, processes
from scrydon.queries.catalog import Catalog
from scrydon.queries.hints import hint_for
from scrydon.queries.places import refusal_at
from scrydon.queries.result import QueryResult
from scrydon.tables.reading import TableView
from scrydon.tables.reading.masking import visibility_of
from scrydon.tables.reading.notices import listed
from scrydon.tables.reading.scan import Scan

LONGEST_WAIT_FOR_TURN = 10
"""In seconds. A query that waits holds one of the web server's threads."""

_ADVICE_TO_CAST = " You might need to add explicit type casts."
"""DuckDB ends some messages with this, which is wrong where a hint names another cause."""

_TABLE_GONE = Problem(
    "query-interrupted",
    "A table's stored rows could not be read. It may just have been purged.",
    "Run it again. If it persists, the operator should run `scrydon doctor`.",
)

Expected = TypeVar("Expected", bound=messages.Message)
logger = logging.getLogger(__name__)


def run_query(
    *,
    reader: User | None,
    team: Team,
    sql: str,
    view_as: str = "",
    to: str = "",
    most_rows: int | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
    more_to_come: bool = True,
) -> QueryResult:
    """Run one read-only query over the tables that the reader may read, and return its result.

    `to` tells the audit log the format in which the result leaves, if it is exported. With `most_rows`, the query is
    stopped once it has given that many. With `more_to_come`, a process is left waiting for the next query.
    """
    limits.LENGTH.enforce(len(sql))
    if "\0" in sql or sql.encode(errors="replace").decode() != sql:
        raise Refusal(Problem("wrong-query", "The query holds a character that is not text.", "Type it again."))
    visibility_of(reader, team, view_as)  # This refuses a role that the reader may not view as.
    try:
        with _turn(is_cancelled), processes.engine_process() as process:
            conversation = _Conversation(process, sql, Catalog(reader, team, view_as), is_cancelled)
            conversation.prepare(to, most_rows)
            return conversation.result()
    finally:
        if more_to_come:
            processes.start_spare()


@contextmanager
def _turn(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Wait for one of this machine's places for a query, which keeps all of them together within its memory."""
    folder = settings.HOME / "locks"
    folder.mkdir(exist_ok=True)
    give_up_at = time.monotonic() + LONGEST_WAIT_FOR_TURN
    while time.monotonic() < give_up_at:
        for place in range(limits.AT_ONCE.value):
            try:
                held = FileLock(folder / f"query-{place}").acquire(blocking=False)
            except TimeoutError:
                continue
            with held:
                yield
            return
        if is_cancelled():
            raise Refusal(processes.CANCELLED)
        time.sleep(processes.WATCH_SECONDS)
    raise Refusal(Problem("too-many-queries", "Too many queries are running.", "Try again shortly."))


class _Conversation:
    """The messages of one query, from its text to its last row."""

    def __init__(
        self, process: processes.EngineProcess, sql: str, catalog: Catalog, is_cancelled: Callable[[], bool]
    ) -> None:
        self._process, self._sql, self._catalog, self._is_cancelled = process, sql, catalog, is_cancelled
        self._started = time.monotonic()
        self._scans: Sequence[Scan] = ()
        self._views: Sequence[TableView] = ()

    def prepare(self, to: str, most_rows: int | None) -> None:
        """Have the query checked, and tell the engine where it gets the columns that the query uses."""
        self._process.send(messages.Start(self._sql, limits.MEMORY.value, most_rows))
        views = [self._catalog.open(named, self._sql) for named in self._expect(messages.TablesWanted).tables]
        self._views = views
        self._process.send(messages.Schemas([{each.name: str(each.type) for each in view.columns} for view in views]))
        used = self._expect(messages.ColumnsWanted).tables
        # The read is audited now, since an error can quote a value as well as a result can.
        self._scans = [view.scan(names, to=to) for view, names in zip(views, used, strict=True)]
        sources = [messages.Source(len(scan.parts), scan.files, _as_arrow(scan, [])) for scan in self._scans]
        self._process.send(messages.Sources(sources))

    def result(self) -> QueryResult:
        """Collect the rows that the query gives."""
        result = QueryResult(self._expect(messages.ResultColumns), list(self._notices()))
        while isinstance(rows := self._receive(), messages.Rows):
            result.add(rows.arrow)
        return result

    def _notices(self) -> Iterator[str]:
        """Yield what the reader must know before they take the result for one of the whole, stored table."""
        if filtered := [view.table.name for view in self._views if view.is_filtered]:
            yield f"A row filter applies, so this query saw only part of {listed(filtered)}."
        if masked := [name for scan in self._scans for name in scan.masked]:
            yield f"A mask applies, so this query did not see the values of {listed(masked)}."

    def _expect(self, kind: type[Expected]) -> Expected:
        message = self._receive()
        assert isinstance(message, kind)
        return message

    def _receive(self) -> messages.FromEngine:
        """Return the engine's next message, after giving it the parts that it asks for on the way."""
        while True:
            match self._process.receive(self._started, self._is_cancelled):
                case messages.PartWanted(table, part):
                    scan = self._scans[table]
                    self._process.send(messages.Rows(_as_arrow(scan, [scan.parts[part]])))
                case messages.Failed() as failed:
                    if failed.kind == "wrong" and (hint := hint_for(failed, self._sql, self._catalog, self._views)):
                        failed.message, failed.fix = failed.message.removesuffix(_ADVICE_TO_CAST), hint
                    raise refusal_at(_problem_of(failed), self._sql, failed.offset)
                case message:
                    return message


def _as_arrow(scan: Scan, parts: Sequence[StoredPart]) -> bytes:
    try:
        return scan.read(parts).write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()
    except FileNotFoundError:
        raise Refusal(_TABLE_GONE) from None


def _problem_of(failed: messages.Failed) -> Problem:
    match failed.kind:
        case "wrong":
            return Problem("wrong-query", failed.message, failed.fix)
        case "not-allowed":
            return Problem("query-not-allowed", failed.message, failed.fix)
        case "memory":
            return limits.MEMORY.problem
        case "storage":
            return _TABLE_GONE
    logger.error("The query engine failed: %s", failed.message)
    return Problem("query-interrupted", "The query engine stopped unexpectedly.", "Try again, or reword the query.")
