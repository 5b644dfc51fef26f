"""Queries from their text to their result, each in a real process."""

import io
import time
from datetime import UTC, date, datetime
from datetime import time as time_of_day
from decimal import Decimal
from uuid import uuid4

import polars as pl
import psutil
import pytest
from filelock import FileLock

from ingest.schema import Edit
from ingest.types import JSON
from scrydon.audit.models import Entry
from scrydon.queries import cancelling, processes, running
from scrydon.queries.running import run_query
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from scrydon.tables.reading import TableView
from scrydon.tables.schemas import edit_schema

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"


def engines():
    return [each for each in psutil.Process().children() if "scrydon.queries.engine" in each.cmdline()]


@pytest.mark.parametrize("is_filtered", [False, True], ids=["from the files", "a part at a time"])
def test_every_type_comes_out_as_in_an_export(load, team, viewer, is_filtered):
    values = {
        "whole": pl.Series([2**63 - 1]),
        "small": pl.Series([-3], dtype=pl.Int16),
        "amount": pl.Series([Decimal("12345678901234567890.10")], dtype=pl.Decimal(38, 2)),
        "share": pl.Series([0.1], dtype=pl.Float32),
        "huge": [float("inf")],
        "flag": [True],
        "day": [date(1, 1, 1)],
        "at": [time_of_day(10, 0, 0, 250_000)],
        "local": [datetime(9999, 12, 31, 23, 59, 59, 1)],
        "instant": [datetime(2024, 3, 31, 1, 30, tzinfo=UTC)],
        "bytes": [b"\0\xff"],
        "nested": ['{"a": 1.10}'],
        "filename": ["=é"],
    }
    pl.DataFrame(values).write_parquet(first := io.BytesIO())
    load(first.getvalue(), file="a.parquet", edits={"nested": Edit(type=JSON)})
    table = load("small,later\n4,x\n").table  # Each part lacks columns that the other has.
    if is_filtered:
        set_row_filter(actor=None, table=table, audience="viewer", tests=[Filter.parse("small<100")])
        table.refresh_from_db()
    view = TableView(reader=viewer, table=table)
    assert bool(view.scan(["whole"]).files) != is_filtered

    result = run_query(reader=viewer, team=team, sql="FROM people", more_to_come=False)

    assert [column.type for column in result.columns] == [column.type for column in view.columns]
    for format in ("jsonl", "csv"):
        assert b"".join(result.export(format)) == b"".join(view.export(format))
    assert pl.read_parquet(b"".join(result.export("parquet"))).equals(pl.read_parquet(b"".join(view.export("parquet"))))


def test_joins_ctes_and_windows_keep_decimals_and_large_sums_exact(people, load, ask):
    load("city,rate\nOslo,12345678901234567.10\nBergen,0.20\n", name="rates")
    sql = """
        WITH priced AS (SELECT id, rate FROM people JOIN finance.Rates USING (city))
        SELECT id, sum(rate) OVER (ORDER BY id), sum(id) OVER (), sum(id + 9000000000000000000) OVER ()
        FROM priced ORDER BY id DESC LIMIT 2;
    """
    assert ask(sql) == [
        (3, "24691357802469134.40", 6, "27000000000000000006"),
        (2, "12345678901234567.30", 6, "27000000000000000006"),
    ]


def test_filters_joins_and_errors_see_only_the_mask(people, ask, problem, viewer):
    edit_schema(actor=None, table=people, edits={"code": Edit(masks={"viewer": "partial"})})
    sql = """
        SELECT list(DISTINCT a.code ORDER BY a.code), count(*), (SELECT count(*) FROM people WHERE code LIKE 'first%')
        FROM people a JOIN people b USING (code)
    """
    assert ask(sql, viewer) == [(["•••• 1111", "•••• 2222"], 5, 0)]
    told = problem("SELECT id\nFROM people WHERE code::INT = 1", viewer).message
    assert told.startswith("Line 2, column 23: Could not convert string '•••• 1111'")


def test_a_withheld_column_does_not_exist(people, problem, admin):
    told = problem("SELECT pay FROM people", admin)
    assert told.message == "Line 1, column 8: There is no column named 'pay'."
    assert "pay" not in told.fix


def test_no_row_that_a_filter_hides_is_counted_or_raises_an_error(load, ask, admin):
    table = load("region,amount\nNorth,1\nSouth,a secret\nNorth,2\n").table
    set_row_filter(actor=None, table=table, audience="viewer", tests=[Filter.parse("region=North")])
    sql = "SELECT sum(amount::INT), (SELECT count(*) FROM finance.people) FROM people WHERE amount::INT > 0"
    assert ask(sql, admin, view_as="viewer") == [(3, 2)]


def test_a_table_that_is_hidden_is_refused_as_one_that_is_absent(people, problem, outsider):
    told = problem("FROM people", outsider)
    assert (told.message, told.fix) == ("Line 1, column 6: There is no table named 'people'.", "Check the name.")


def test_the_columns_that_are_used_are_audited_even_if_the_query_fails(people, ask, problem, owner):
    reads = Entry.objects.filter(action="table.read_in_clear")
    assert ask("SELECT count(*) FROM (FROM people) WHERE city = 'Oslo'", owner) == [(2,)]
    assert not reads.exists()
    assert "first-code" in problem("SELECT code::INT FROM people WHERE code <> 'a literal'", owner).message
    details = {"version": 1, "by_query": True, "confidential_columns": ["code"], "restricted_columns": 0}
    assert [(each.actor, each.details) for each in reads] == [(owner, details)]


@pytest.mark.parametrize(
    ("variable", "value", "sql"),
    [
        ("SCRYDON_MAX_QUERY_SECONDS", 1, ENDLESS),
        ("SCRYDON_MAX_QUERY_BYTES", 200_000_000, "SELECT length(repeat('x', 300000000 + range)) FROM range(1000)"),
        ("SCRYDON_MAX_RESULT_ROWS", 1000, "FROM range(1000000000000)"),
        ("SCRYDON_MAX_QUERY_CHARACTERS", 5, "SELECT 1"),
    ],
)
def test_a_query_past_a_limit_is_stopped(problem, monkeypatch, variable, value, sql):
    processes.end_spare()
    monkeypatch.setenv(variable, str(value))
    assert variable in problem(sql).fix
    assert engines() == []


def test_a_query_is_cancelled_by_its_own_person_alone_and_holds_no_secret(problem, viewer, admin, monkeypatch):
    processes.end_spare()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a secret")
    query_id, looks = uuid4(), []
    watch = cancelling.watcher(viewer, query_id)

    def is_cancelled():
        looks.append(engines()[0].environ())
        if len(looks) == 1:
            cancelling.cancel(actor=admin, query_id=query_id)
        if len(looks) == 20:
            cancelling.cancel(actor=viewer, query_id=query_id)
        return watch()

    assert problem(ENDLESS, viewer, is_cancelled=is_cancelled).code == "query-cancelled"
    assert len(looks) >= 20
    assert not {"AWS_SECRET_ACCESS_KEY", "SCRYDON_HOME"} & looks[-1].keys()
    assert engines() == []


def test_a_process_that_dies_and_a_full_machine_are_told_of(problem, monkeypatch, settings):
    processes.end_spare()

    def kill():
        for engine in engines():
            engine.kill()
        time.sleep(0.01)

    assert problem(ENDLESS, is_cancelled=kill).code == "query-interrupted"
    monkeypatch.setenv("SCRYDON_MAX_RUNNING_QUERIES", "1")
    monkeypatch.setattr(running, "LONGEST_WAIT_FOR_TURN", 0.05)
    with FileLock(settings.HOME / "locks" / "query-0"):
        assert problem("SELECT 1").code == "too-many-queries"


def test_what_no_result_can_hold_is_refused(problem):
    assert "years 1 to 9999" in problem("SELECT 'infinity'::TIMESTAMP").message
    assert problem("SELECT '\ud800'").code == problem("SELECT 1\0").code == "wrong-query"


def test_a_mistake_that_duckdb_does_not_explain_gets_a_hint(people, load, problem, viewer):
    load("Order,Group\n1,2\n", name="orders", edits={"Group": Edit(classification="restricted")})
    masked = problem("SELECT sum(code) FROM people", viewer)
    assert masked.fix.startswith("code is masked for you")
    assert "cast" not in masked.message
    assert problem("SELECT sum(code) FROM people").fix == ""
    assert problem("SELECT order FROM orders", viewer).fix.endswith('write "Order".')
    assert problem("SELECT group FROM orders", viewer).fix == ""  # That column is withheld, with its name.
    assert "curly quotes" in problem("FROM people WHERE code = ‘a’").fix
