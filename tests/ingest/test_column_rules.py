import json

import msgspec
import pytest

from ingest import conditions, documents
from ingest.column_rules import Rules, as_typed_list, listed_values
from ingest.problems import Refusal
from ingest.schema import Edit, Schema

DOCUMENT = """
columns:
  - {name: ref, type: STRING, pattern: 'C-[0-9]+', unique: true, warn: pattern}
  - {name: size, type: STRING, allowed: [S, M, '010']}
  - {name: credit, type: BIGINT, min: 0, max: 1000, condition: "credit < 10 or size = 'M'"}
  - {name: plan, type: STRING, references: plans.code}
"""


def test_rules_survive_a_document_in_either_syntax_and_the_catalog():
    schema = documents.parse(DOCUMENT).schema()
    assert [column.rules for column in schema.columns] == [
        Rules(pattern="C-[0-9]+", unique=True, warn=("pattern",)),
        Rules(allowed=("S", "M", "010")),
        Rules(min="0", max="1000", condition="credit < 10 or size = 'M'"),
        Rules(references="plans.code"),
    ]
    described = documents.describe_schema(schema)
    assert described["columns"][2]["min"] == 0
    for text in (documents.to_yaml(described), json.dumps(described)):
        assert [c.rules for c in documents.parse(text).schema().columns] == [c.rules for c in schema.columns]
    assert msgspec.json.decode(msgspec.json.encode(schema), type=Schema) == schema


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("min: 0, warn: [minimum]", "among allowed, min"),
        ("pattern: '[a-'", "not a regular expression"),
        ("type: DATE, max: 31.12.2024", "written like 2024-03-31"),
        ("condition: 'a >'", "needs a column or a value"),
    ],
)
def test_a_wrong_rule_is_refused_before_any_file_is_read(rule, message):
    with pytest.raises(Refusal, match=message):
        documents.parse(f"columns: [{{name: a, {rule}}}]")


def test_an_edit_changes_only_the_rules_that_it_names():
    rules = Rules(min="0", max="9", references="plans.code", referenced_table="id", warn=("min", "max"))
    assert Edit(min="", references="plans.code").ruled(rules) == Rules(
        max="9", references="plans.code", referenced_table="id", warn=("max",)
    )
    assert Edit(references="tiers.code").ruled(rules).referenced_table == ""


@pytest.mark.parametrize(
    ("old", "new", "is_looser"),
    [
        ({"allowed": ("S", "M")}, {"allowed": ("M",)}, False),
        ({"allowed": ("S", "M")}, {"allowed": ("M", "L")}, True),
        ({"min": "9"}, {"min": "10"}, False),
        ({"min": "0"}, {"min": "-0.5"}, True),
        ({"max": "2024-01-01"}, {"max": "2023-12-31"}, False),
        ({"max": "2024-01-01"}, {"max": "today"}, True),
        ({"pattern": "a"}, {"pattern": "b"}, True),
        ({"unique": True}, {}, True),
        ({"unique": True}, {"unique": True, "warn": ("unique",)}, True),
        ({"unique": True, "warn": ("unique",)}, {"unique": True}, False),
        ({"condition": "a > b"}, {"condition": "a>b AND c > 0"}, False),
        ({"condition": "a > b"}, {"condition": "a > b or c > 0"}, True),
        ({"references": "a.x", "referenced_table": "1"}, {"references": "b.x", "referenced_table": "1"}, False),
        ({"references": "a.x", "referenced_table": "1"}, {"references": "a.x", "referenced_table": "2"}, True),
    ],
)
def test_a_rule_is_looser_if_it_may_let_a_row_pass_that_it_stopped(old, new, is_looser):
    assert any(Rules(**new).loosened_from(Rules(**old))) == is_looser


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("end >=", "needs a column or a value at its end"),
        ("a > 1 b", "or nothing more at character 7"),
        ("a = null", "is not null"),
        ("a.b > 1", "cannot be read from character 2"),
        ("open('x')", "or nothing more at character 5"),
        ("(" * 200 + "a" + ")" * 200, "more than 20 levels"),
        ("a" + "+a" * 200 + ">0", "more than 20 terms"),
        ("(a in (1, 2)) in (true, false)", "a column or a value before"),
        ("a > 1 and " * 60, "longer than 500"),
    ],
)
def test_a_condition_that_cannot_be_read_says_where(text, message):
    with pytest.raises(conditions.ConditionError, match=message):
        conditions.parse(text)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("S, M,L, \n", ("S", "M", "L")),
        ("1,5; 2,5", ("1,5", "2,5")),
        ('Oslo, "Hull, UK", “a; b”', ("Oslo", "Hull, UK", "a; b")),
        ('"Hull, UK"', ("Hull, UK",)),
        ("Hull, UK\nOslo", ("Hull, UK", "Oslo")),
        ('5" nail', ('5" nail',)),
    ],
)
def test_allowed_values_are_typed_on_a_line_each_or_all_on_one(typed, values):
    assert listed_values(typed) == listed_values(as_typed_list(values)) == values
