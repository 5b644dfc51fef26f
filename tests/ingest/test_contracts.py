"""Writing a schema as SQL and as data contracts."""

import json
import re
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest
import sqlglot
import yaml
from sqlglot import exp

from ingest import contracts, documents, exports
from ingest.contracts import sql
from ingest.contracts.engines import ENGINES
from ingest.contracts.standards import FRICTIONLESS_TYPES, ODCS_TYPES
from ingest.problems import Refusal
from ingest.schema import Schema
from ingest.types import TYPE_NAMES, ColumnType

AWKWARD = "it's \"x\"; DROP TABLE t; -- \\' $$ %s {} `é` \\"
TABLE = 'orders"; DROP TABLE t; ' + "x" * 100


@pytest.fixture
def schema(every_type, column):
    return Schema(
        (
            *every_type[1],
            column("select", "BIGINT", primary_key=True, nullable=False, description=AWKWARD),
            column("a" * 127 + "1", "DATE", primary_key=True, nullable=False, classification="restricted"),
            column("a" * 127 + "2", "VARCHAR(999999999)", display_name="two\nlines\x00"),
            column("xmin", "DECIMAL(9,2)"),
            column("column_xmin"),
            column("_PARTITION_key"),
            column("left_out", include=False),
        )
    )


def test_postgres_makes_the_table(schema, postgres_url):
    import psycopg

    with psycopg.connect(postgres_url) as connection:
        connection.execute(contracts.render(schema, TABLE, "postgres", description=AWKWARD))
        (table, comment), *others = connection.execute(
            "SELECT relid, obj_description(relid) FROM pg_stat_user_tables"
        ).fetchall()
        made = connection.execute(
            "SELECT attname, format_type(atttypid, atttypmod), attnotnull, col_description(attrelid, attnum)"
            " FROM pg_attribute WHERE attrelid = %s AND attnum > 0 ORDER BY attnum",
            [table],
        ).fetchall()
        keys = connection.execute("SELECT conkey FROM pg_constraint WHERE conrelid = %s AND contype = 'p'", [table])
        assert keys.fetchall() == [([18, 19],)]
    assert (comment, others) == (AWKWARD, [])
    assert [name for name, *_ in made] == list(sql.names(schema, "postgres").values())
    assert ("select", "bigint", True, AWKWARD) in made
    assert ("timestamp", "timestamp with time zone", False, None) in made
    assert ("decimal", "numeric(38,2)", False, None) in made


def test_duckdb_makes_a_table_that_holds_the_parquet_export(schema, every_type, tmp_path):
    rows, columns = every_type
    with (tmp_path / "rows.parquet").open("wb") as out:
        out.writelines(exports.stream([rows], columns, "parquet"))
    with duckdb.connect() as connection:
        connection.execute(contracts.render(schema, TABLE, "duckdb", description=AWKWARD))
        made = connection.sql(
            "SELECT column_name, is_nullable, comment FROM duckdb_columns WHERE NOT internal"
        ).fetchall()
        connection.execute(contracts.render(Schema(tuple(columns)), "plain", "duckdb"))
        connection.execute("INSERT INTO plain FROM read_parquet(?)", [str(tmp_path / "rows.parquet")])
        held = connection.sql('SELECT "decimal", "json", "binary" FROM plain').fetchall()
    assert [name for name, *_ in made] == [column.name for column in schema.included]
    assert ("select", False, AWKWARD) in made
    assert held == rows.select("decimal", "json", "binary").rows()


@pytest.mark.parametrize("engine", ["snowflake", "bigquery", "databricks", "starrocks"])
def test_a_warehouse_gets_one_statement_in_its_own_dialect(schema, engine):
    (statement,) = sqlglot.parse(contracts.render(schema, TABLE, engine, description=AWKWARD), engine)
    assert {column.name for column in statement.find_all(exp.ColumnDef)} == set(sql.names(schema, engine).values())
    assert [text.name for text in statement.find_all(exp.Literal)].count(AWKWARD) == 2
    assert statement.find(exp.PrimaryKey)


def test_starrocks_puts_the_key_first_and_refuses_one_that_it_cannot_have(schema, column):
    assert contracts.render(schema, "t", "starrocks").splitlines()[1].startswith("  `select`")
    with pytest.raises(Refusal, match="no primary key of type DOUBLE"):
        contracts.render(Schema((column("a", "DOUBLE", primary_key=True, nullable=False),)), "t", "starrocks")


def test_frictionless_accepts_the_schema_and_the_rows(schema, every_type):
    import frictionless

    descriptor = json.loads(contracts.render(schema, TABLE, "frictionless"))
    assert frictionless.Schema.validate_descriptor(descriptor).valid
    assert descriptor["primaryKey"] == list(schema.primary_key)
    rows, columns = every_type
    plain = frictionless.Schema.from_descriptor(
        json.loads(contracts.render(Schema(tuple(columns)), "t", "frictionless"))
    )
    exported = b"".join(exports.stream([rows], columns, "csv", raw=True))
    report = frictionless.Resource(exported, format="csv", encoding="utf-8", schema=plain).validate()
    assert report.flatten(["note"]) == []


def test_the_data_contract_meets_the_standard_and_carries_the_higher_level(schema):
    import jsonschema
    from open_data_contract_standard.model import OpenDataContractStandard

    text = contracts.render(schema, TABLE, "odcs", description=AWKWARD, classification="confidential")
    standard = json.loads((files("open_data_contract_standard") / "schema.json").read_text())
    jsonschema.validate(yaml.safe_load(text), standard)
    properties = OpenDataContractStandard.from_string(text).schema_[0].properties
    assert {each.classification for each in properties} == {"confidential", "restricted"}


def test_our_own_yaml_comes_back(schema):
    back = documents.parse(contracts.render(schema, "t", "yaml")).schema()
    assert documents.describe_schema(back) == documents.describe_schema(schema)


def test_an_unknown_target_is_refused(schema):
    with pytest.raises(Refusal, match="postgres"):
        contracts.render(schema, "t", "oracle")


@pytest.mark.parametrize("name", TYPE_NAMES)
def test_the_manual_gives_the_type_mapping(name):
    kind = ColumnType.parse({"DECIMAL": "DECIMAL(9,2)", "VARCHAR": "VARCHAR(10)"}.get(name, name))
    manual = (Path(__file__).parents[2] / "docs" / "exports.md").read_text().partition("## Type mapping")[2]
    (line,) = re.findall(rf"^\| {re.escape(str(kind))} \| (.*) \|$", manual, re.MULTILINE)
    standards = [types.get(name, "string") for types in (FRICTIONLESS_TYPES, ODCS_TYPES)]
    assert line.split(" | ") == [*(engine.type_of(kind) for engine in ENGINES.values()), *standards]
