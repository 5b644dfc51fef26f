"""Rules in other systems: SQL engines and Frictionless judge rows as Scrydon does, and Excel offers the values."""

import io
import json
import re
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files

import duckdb
import openpyxl
import psycopg
import pytest
import sqlglot
import yaml

import ingest
from ingest import contracts, documents, exports, portable_rules
from ingest.column_rules import Rules
from ingest.problems import Refusal
from ingest.schema import Schema

AWKWARD = "it's \"x\", \\'); DROP TABLE t; --"
DOCUMENT = {
    "columns": [
        {"name": "id", "header": "Order no.", "type": "INT", "primary_key": True, "min": "0.5"},
        {"name": "size", "type": "STRING", "allowed": ["S", "007", "=1+1", AWKWARD], "masks": {"viewer": "hash"}},
        {"name": "ref", "type": "VARCHAR(9)", "pattern": r"(?:C|D)-\d{1,3}|X\.", "unique": True},
        {"name": "price", "type": "DECIMAL(9,2)", "min": "0", "max": "99.99", "condition": "price * id <= 500"},
        {"name": "share", "type": "FLOAT", "max": "0.1", "decimal_mark": "."},
        {"name": "start", "type": "DATE", "min": "2024-01-01", "max": "today"},
        {"name": "end", "type": "DATETIME", "max": "2024-12-31", "condition": "end >= start and end - start < 30"},
        {"name": "at", "type": "TIMESTAMP", "min": "2024-01-01"},
        {"name": "opens", "type": "TIME", "min": "08:00:00"},
        {"name": "plan", "type": "STRING", "references": "plans.code", "condition": "plan is not null or id < 90"},
        {"name": "word", "type": "STRING", "pattern": r"\p{L}+", "classification": "confidential"},
        {"name": "rating", "type": "SMALLINT", "allowed": [1, 2, 3], "warn": ["allowed"]},
    ]
}
GOOD = {
    "size": AWKWARD,
    "price": "1.50",
    "share": "0.1",
    "start": "2024-12-30",
    "end": "2024-12-31T23:00:00",
    "at": "2024-01-01T00:00:00Z",
    "opens": "08:00:00",
    "plan": "basic",
    "word": "é",
    "rating": "9",
}
ROWS = [
    ({"id": "1", "ref": "C-1"}, ""),
    (dict.fromkeys(GOOD) | {"id": "2"}, ""),
    ({"id": "3", "ref": "X.", "size": "007", "price": "99.99", "start": "2024-12-31"}, ""),
    ({"id": "0"}, "min"),
    ({"id": "5", "size": "7"}, "allowed"),
    ({"id": "6", "ref": "C-1X"}, "pattern"),
    ({"id": "7", "ref": "C-1"}, "unique"),
    ({"id": "8", "price": "-0.01"}, "min"),
    ({"id": "9", "price": "99.00"}, "condition"),
    ({"id": "10", "share": "0.11"}, "max"),
    ({"id": "11", "end": "2025-01-01T00:00:00"}, "max"),
    ({"id": "12", "start": "2024-11-01"}, "condition"),
    ({"id": "13", "at": "2024-01-01T00:30:00+01:00"}, "min"),
    ({"id": "14", "opens": "07:59:59"}, "min"),
    ({"id": "15", "plan": "gold"}, "references"),
    ({"id": "99", "plan": None}, "condition"),
]
"""What differs from a good row, and the rule that this breaks."""


@pytest.fixture
def schema():
    return documents.parse(json.dumps(DOCUMENT)).schema()


@pytest.fixture
def rows(schema):
    return [[(GOOD | row).get(column.name) for column in schema.included] for row, _ in ROWS]


def ids_passing(*unchecked):
    return [int(row["id"]) for row, rule in ROWS if rule in ("", *unchecked)]


def ids_taken(connection, engine, schema, rows):
    connection.execute("CREATE TABLE plans (code TEXT PRIMARY KEY); INSERT INTO plans VALUES ('basic')")
    connection.execute(contracts.render(schema, "orders", engine, keys=["plans.code"]))
    for row in rows:
        with suppress(duckdb.ConstraintException, psycopg.IntegrityError):
            marks = ", ".join(["?" if engine == "duckdb" else "%s"] * len(row))
            connection.execute(f"INSERT INTO orders VALUES ({marks})", row)
    return [row[0] for row in connection.execute("SELECT id FROM orders ORDER BY id").fetchall()]


def test_postgres_refuses_the_rows_that_break_a_rule(schema, rows, postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        assert ids_taken(connection, "postgres", schema, rows) == ids_passing()


def test_duckdb_refuses_the_rows_that_break_a_rule(schema, rows):
    with duckdb.connect() as connection:
        assert ids_taken(connection, "duckdb", schema, rows) == ids_passing()


@pytest.mark.parametrize(
    ("engine", "checks", "lacking"),
    [("snowflake", 13, 3), ("databricks", 13, 4), ("bigquery", 0, 17), ("starrocks", 0, 18)],
)
def test_a_warehouse_gets_the_constraints_that_it_has_and_a_comment_for_each_other_rule(
    schema, engine, checks, lacking
):
    text = contracts.render(schema, "orders", engine, keys=["plans.code"])
    assert len(sqlglot.parse(text, engine)) == (1 + checks if engine == "databricks" else 1)
    assert (text.count("CHECK ("), text.count("-- Checked by Scrydon alone")) == (checks, lacking)
    assert "-- Checked by Scrydon alone: start, maximum\n" in text


def test_frictionless_refuses_the_rows_that_break_a_rule_that_it_has(schema, rows):
    import frictionless

    descriptor = json.loads(contracts.render(schema, "orders", "frictionless"))
    header = [column.display_name for column in schema.included]
    orders = frictionless.Resource(
        [header, *rows], name="orders", schema=frictionless.Schema.from_descriptor(descriptor)
    )
    report = frictionless.Package(
        resources=[orders, frictionless.Resource([["code"], ["basic"]], name="plans")]
    ).validate()
    refused = {number - 2 for (number,) in report.flatten(["rowNumber"])}
    assert [int(row[0]) for place, row in enumerate(rows) if place not in refused] == ids_passing("condition")


def test_the_data_contract_has_the_rules_in_the_standards_own_keys(schema):
    import jsonschema
    from open_data_contract_standard.model import OpenDataContractStandard

    text = contracts.render(schema, "orders", "odcs")
    standard = json.loads((files("open_data_contract_standard") / "schema.json").read_text())
    jsonschema.validate(yaml.safe_load(text), standard)
    found = {each.name: each for each in OpenDataContractStandard.from_string(text).schema_[0].properties}
    assert found["size"].quality[0].arguments == {"validValues": DOCUMENT["columns"][1]["allowed"]}
    assert found["price"].logicalTypeOptions == {"minimum": 0, "maximum": 99.99}
    assert (found["ref"].unique, found["plan"].relationships[0].to) == (True, "plans.code")
    assert [(each.description, each.severity) for each in found["rating"].quality] == [("one of 1, 2, 3", "warning")]


@pytest.mark.parametrize("target", ["frictionless", "odcs"])
def test_a_schema_comes_back_from_either_standard(schema, every_type, column, target):
    more = [column("a", display_name="Twice", header="A b"), column("b", display_name="Twice", description="Why")]
    typed = [
        replace(each, name=f"a_{each.name}", key=f"a {each.name}", header=f"a {each.name}") for each in every_type[1]
    ]
    whole = Schema((*schema.columns, *typed, *(replace(each, key=each.header) for each in more)))
    text = contracts.render(whole, "orders", target)
    assert documents.describe_schema(documents.parse(text).schema()) == documents.describe_schema(whole)
    edited = re.sub(r'(minimum"?: )1\b', r"\g<1>5", text)
    assert documents.parse(edited).schema().columns[0].rules.min == "5"


@pytest.mark.parametrize("pattern", [r"(?i)a", r"\bx", r"a+?", r"[a&&b]", r"[[:alpha:]]", r"a{300}", r"\w+", r"\<a"])
def test_a_pattern_that_other_systems_read_otherwise_is_left_to_scrydon(column, pattern):
    assert portable_rules.common_pattern(column("a", rules=Rules(pattern=pattern))) is None


@pytest.mark.parametrize(
    ("engine", "kind", "is_key"),
    [*(("bigquery", kind, True) for kind in ("TIME", "DOUBLE", "BINARY", "JSON")), ("starrocks", "DOUBLE", False)],
)
def test_a_table_that_the_engine_would_refuse_is_not_written(column, engine, kind, is_key):
    with pytest.raises(Refusal, match=kind):
        contracts.render(Schema((column("a", kind, primary_key=is_key, nullable=not is_key),)), "t", engine)


def test_the_blank_workbook_offers_the_allowed_values_and_loads_once_it_is_filled_in(schema, column, tmp_path):
    many = column("town", rules=Rules(allowed=tuple(f"Town, no. {n}" for n in range(1000))))
    book = openpyxl.load_workbook(io.BytesIO(exports.template([*schema.included, many])))
    sheet, lists = book.worksheets
    found = {str(each.sqref)[0]: each for each in sheet.data_validations.dataValidation}

    def offered(letter):
        return [(cell.value, cell.data_type) for (cell,) in lists[found[letter].formula1.partition("!")[2]]]

    assert offered("B") == [(value, "s") for value in DOCUMENT["columns"][1]["allowed"]]
    assert (offered("L"), found["L"].errorStyle) == ([(1, "n"), (2, "n"), (3, "n")], "warning")
    assert (len(offered("M")), len(found["M"].prompt), lists.sheet_state) == (1000, 225, "hidden")
    ranges = {letter: (found[letter].type, found[letter].formula1, found[letter].formula2) for letter in "ADF"}
    assert ranges == {"A": ("whole", "1", None), "D": ("decimal", "0", "99.99"), "F": ("date", "45292.0", "TODAY()")}

    sheet.append([1, "007"])
    book.save(tmp_path / "filled.xlsx")
    assert ingest.read(tmp_path / "filled.xlsx")[["Order_no", "size"]].values.tolist() == [[1, "007"]]
