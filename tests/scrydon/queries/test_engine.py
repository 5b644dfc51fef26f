"""Each of the engine's guards holds by itself. They are tried in this process, on files and a socket of the test's."""

import socket

import duckdb
import polars as pl
import pytest

from scrydon.queries.engine.database import PlanningDatabase, QueriedTable, RunningDatabase
from scrydon.queries.engine.errors import Stop, failure_of
from scrydon.queries.engine.output import converted
from scrydon.queries.engine.syntax import FUNCTIONS, tables_in
from scrydon.queries.messages import Source, Start, TableName
from scrydon.queries.writing import KEYWORDS

TABLE = QueriedTable(TableName("", "t", None), {"a": "INT", "b": "STRING", "c": "INT"})
MEMORY = 10**9


@pytest.fixture(scope="module")
def _planning():
    database = PlanningDatabase()
    database.close_off(MEMORY)
    return database


@pytest.fixture
def planning(_planning):
    _planning.connection.execute("DROP TABLE IF EXISTS t")
    return _planning


def stopped(function, *arguments):
    with pytest.raises(Stop) as stop:
        function(*arguments)
    return stop.value.failed


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t",
        "WITH d AS (DELETE FROM t RETURNING *) FROM d",
        "SELECT 1; SELECT 2",
        "COPY t TO 'out.csv'",
        "ATTACH 'other.db'",
        "INSTALL httpfs",
        "LOAD httpfs",
        "SET threads = 1",
        "PRAGMA version",
        "CALL range(1)",
        "EXPLAIN FROM t",
        "EXPLAIN ANALYZE FROM t",
        "SHOW ALL TABLES",
        "FROM duckdb_views()",
        "FROM t, LATERAL (SELECT (FROM system.main.DuckDB_Settings()))",
        "FROM parquet_metadata('part.parquet')",
        "DESCRIBE FROM read_parquet('part.parquet')",
        "FROM query('FROM t')",
        "FROM query_table('t')",
        "FROM histogram(t, a)",
    ],
)
def test_only_one_select_over_tables_is_let_through(planning, sql):
    assert stopped(tables_in, planning.connection, sql).kind == "not-allowed"


@pytest.mark.parametrize(
    "call",
    [
        "current_setting('allowed_paths')",
        "('allowed_paths').current_setting()",
        "list_transform(['allowed_paths'], lambda x: current_setting(x))",
        "pg_get_viewdef(1)",
        "json_serialize_plan('FROM t')",
        "stats(a)",
        "current_query()",
    ],
)
def test_no_function_looks_into_the_engine(planning, call):
    for sql in (
        f"SELECT {call} FROM t",
        f"FROM range(length({call}))",
        f"FROM t ORDER BY sum(a) OVER (ORDER BY {call})",
    ):
        assert "There is no function named" in stopped(tables_in, planning.connection, sql).message


def test_the_listed_words_are_duckdbs_and_no_listed_macro_hides_another_function(planning):
    macros = "SELECT function_name, macro_definition FROM duckdb_functions() WHERE function_type = 'macro'"
    listed = [text for name, text in planning.connection.execute(macros).fetchall() if name in FUNCTIONS]
    assert len(listed) > 50
    for definition in listed:
        assert tables_in(planning.connection, f"SELECT {definition}") == []
    reserved = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    assert {word for (word,) in planning.connection.execute(reserved).fetchall()} <= KEYWORDS


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("FROM t JOIN T USING (a), north.u", [".t", "north.u"]),
        ("WITH x AS (FROM t), y AS (FROM x) FROM y", [".t"]),
        ("WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views", [".duckdb_views"]),
        ("FROM (WITH sqlite_master AS (SELECT 1) FROM sqlite_master), sqlite_master", [".sqlite_master"]),
        ("WITH RECURSIVE r AS (FROM t UNION ALL FROM r) FROM r", [".t"]),
        ("WITH RECURSIVE r AS (FROM r UNION ALL FROM r) FROM r", [".r"]),
        ("FROM 'part.parquet', information_schema.views", [".part.parquet", "information_schema.views"]),
    ],
)
def test_every_name_that_is_no_cte_is_looked_up_among_the_tables(planning, sql, names):
    assert sorted(f"{each.team}.{each.name}" for each in tables_in(planning.connection, sql)) == names


@pytest.mark.parametrize(
    ("sql", "used"),
    [
        ("SELECT count(*) FROM t", ""),
        ("SELECT count(b) FROM t WHERE c > 1", "bc"),
        ("WITH x AS (FROM t) SELECT x.a FROM x JOIN x y USING (c)", "ac"),
        ("SELECT isnan('nan'::FLOAT), '-inf'::FLOAT, 'inf'::DOUBLE, -'nan'::DOUBLE FROM t", ""),
        ("SELECT * EXCLUDE (b) FROM t", "ac"),
        ("SELECT to_json(t) FROM t", "abc"),
        ("SELECT a FROM (SELECT DISTINCT * FROM t)", "abc"),
        ("SELECT a FROM (FROM t EXCEPT FROM t)", "abc"),
        ("SELECT 1 FROM t x NATURAL JOIN t y", "abc"),
        ("SELECT y FROM t renamed(x, y)", "b"),
        ("SELECT a FROM t QUALIFY rank() OVER (ORDER BY b) = 1", "ab"),
        ("SELECT a FROM t WHERE EXISTS (SELECT 1 FROM t u WHERE u.c = t.a) LIMIT 0", "ac"),
    ],
)
def test_planning_finds_the_columns_that_the_result_depends_on(planning, sql, used):
    assert planning.used_columns(sql, [TABLE]) == [list(used)]


@pytest.fixture
def part(tmp_path):
    pl.DataFrame({"a": [1], "secret": ["x"]}, {"a": pl.Int32, "secret": pl.String}).write_parquet(
        tmp_path / "p.parquet"
    )
    return str(tmp_path / "p.parquet")


@pytest.mark.parametrize(
    "sql", ["FROM duckdb_views", "SELECT pg_get_viewdef(1)", "FROM '{}'", "FROM parquet_metadata('{}')"]
)
def test_planning_refuses_files_and_the_catalog_even_without_the_first_check(planning, part, sql):
    assert stopped(planning.used_columns, sql.format(part), [TABLE]).kind in ("not-allowed", "wrong")


def test_a_running_query_reaches_no_other_file_no_address_and_no_setting(part, tmp_path):
    (other := tmp_path / "other.csv").write_text("a\n1\n")
    running = RunningDatabase()
    running.close_off(MEMORY, [part])
    running.add(TABLE, ["a", "c"], Source(1, [part], b""), None)
    assert running.connection.execute("FROM t").fetchall() == [(1, None, None)]
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        for sql in (
            f"FROM read_csv('{other}')",
            f"FROM glob('{tmp_path}/*')",
            f"COPY t TO '{tmp_path}/out.csv'",
            f"FROM read_csv('{address}/a.csv')",
            f"INSTALL httpfs FROM '{address}'",
            "SET enable_external_access = true",
            *(f"SELECT {name} FROM t" for name in ("secret", "filename", "file_row_number", "file_index")),
        ):
            with pytest.raises(duckdb.Error):
                running.connection.execute(sql)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not (tmp_path / "out.csv").exists()

    (tmp_path / "p.parquet").write_text("damaged")
    with pytest.raises(duckdb.Error, match=r"p\.parquet") as error:
        running.connection.execute("FROM t")
    assert "parquet" not in str(failure_of(error.value, "FROM t", 0, [part]))


def test_a_mistake_is_placed_by_characters(planning):
    sql = "SELECT 'é😀',\n  FROM WHERE"
    assert sql[stopped(tables_in, planning.connection, sql).offset :] == "WHERE"
    assert stopped(tables_in, planning.connection, " -- nothing").message == "The query is empty."
    assert "parameters" in stopped(tables_in, planning.connection, "SELECT $1").message
    assert "depth" in stopped(tables_in, planning.connection, "SELECT " + "abs(" * 2000 + "1" + ")" * 2000).message
    sql = "SELECT 'é', bb FROM t"
    failed = stopped(planning.used_columns, sql, [TABLE])
    assert (sql[failed.offset :], failed.fix) == ("bb FROM t", "Did you mean b?")
    assert "single quotes" in stopped(planning.used_columns, 'SELECT "Oslo"', []).fix


def test_every_result_gets_names_and_types_that_a_table_could_have(planning):
    sql = """; SELECT 'é;' a, 1::TINYINT A, [1.25] a_2, {'k': 1} a, INTERVAL 2 DAY i, TIME '10:00:00.25' t; -- end"""
    described, converting, _ = converted(planning.connection, Start(sql, MEMORY, None))
    assert described.types == {
        "a": "STRING",
        "A_3": "SMALLINT",
        "a_2": "ARRAY",
        "a_4": "OBJECT",
        "i": "STRING",
        "t": "TIME",
    }
    values = ("é;", 1, "[1.25]", '{"k":1}', "2 days", "10:00:00.250000")
    assert planning.connection.execute(converting).fetchall() == [values]
    assert "cannot be named" in stopped(converted, planning.connection, Start('SELECT 1 "*"', MEMORY, None)).message
