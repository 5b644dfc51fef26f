"""A Table Schema or a data contract that somebody else wrote, used as a declaration."""

import json

import pytest

from ingest import documents
from ingest.problems import Refusal

CONTRACT = """
apiVersion: v3.1.0
kind: DataContract
schema:
  - name: orders
    relationships: [{from: orders.plan, to: plans.code}]
    quality: [{type: text, description: Looked after by sales.}]
    properties:
      - {name: id, logicalType: integer, physicalType: int8, primaryKey: true}
      - name: total
        physicalName: Total due
        logicalType: number
        physicalType: numeric(9, 2)
        logicalTypeOptions: {exclusiveMinimum: 0, maximum: 1e3}
      - {name: day, logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}, required: true}
      - {name: sent, logicalType: date, physicalType: timestamptz}
      - {name: mail, logicalType: string, logicalTypeOptions: {pattern: "@"}, classification: PII}
      - name: plan
        logicalType: string
        quality:
          - {metric: invalidValues, arguments: {validValues: [no, 010]}, mustBe: 0, severity: warning}
          - {metric: duplicateValues, mustBe: 0}
"""


def declared(document):
    text = document if isinstance(document, str) else json.dumps(document)
    found = {column.header: column.edit.given() for column in documents.parse(text).columns}
    return {
        header: {key: str(value) if key == "type" else value for key, value in edit.items() if value != header}
        for header, edit in found.items()
    }


def refusal(document):
    with pytest.raises(Refusal) as caught:
        declared(document)
    return str(caught.value)


def test_a_data_contract_declares_types_keys_and_rules():
    assert declared(CONTRACT) == {
        "id": {"type": "BIGINT", "nullable": False, "primary_key": True},
        "Total due": {"name": "Total_due", "type": "DECIMAL(9,2)", "nullable": True, "max": "1e3"}
        | {"condition": '"Total_due" > 0'},
        "day": {"type": "DATE", "nullable": False, "date_order": "dmy"},
        "sent": {"type": "TIMESTAMP", "nullable": True},
        "mail": {"type": "STRING", "nullable": True, "pattern": ".*(@).*", "classification": "confidential"},
        "plan": {"type": "STRING", "nullable": True, "allowed": ("no", "010"), "warn": ("allowed",), "unique": True}
        | {"references": "plans.code"},
    }


def test_a_table_schema_declares_them_also_from_within_a_package():
    fields = [
        {"name": "Order no.", "type": "integer", "constraints": {"minimum": 0}},
        {"name": "code", "constraints": {"minLength": 2, "maxLength": 5, "enum": ["ab", "abc"]}},
        {"name": "day", "type": "date", "format": "%m/%d/%Y", "missingValues": ["", "n.k."]},
    ]
    schema = {"fields": fields, "primaryKey": "Order no."}
    expected = {
        "Order no.": {"name": "Order_no", "type": "BIGINT", "nullable": False, "primary_key": True, "min": "0"},
        "code": {"type": "VARCHAR(5)", "nullable": True, "allowed": ("ab", "abc"), "condition": 'length("code") >= 2'},
        "day": {"type": "DATE", "nullable": True, "date_order": "mdy", "null_words": ("n.k.",)},
    }
    package = {"resources": [{"name": "other", "schema": "other.json"}, {"name": "orders", "schema": schema}]}
    assert declared(schema) == declared(package | {"scrydon": {"table": "orders"}}) == expected
    assert "several tables: other, orders" in refusal(package)
    assert "another file" in refusal(package | {"scrydon": {"table": "other"}})


def test_a_check_that_scrydon_cannot_make_is_named_and_is_skipped_only_if_the_document_says_so():
    contract = CONTRACT.replace("maximum: 1e3", "multipleOf: 5").replace("type: text", "metric: rowCount")
    message, *faults = refusal(contract).splitlines()
    assert faults == [
        "Scrydon has no rule for “quality: rowCount”.",
        "Scrydon has no rule for “multipleOf” (column 'Total due').",
    ]
    assert declared(contract + message.split("`")[1]).keys() == declared(CONTRACT).keys()

    schema = {"fields": [{"name": "a"}, {"name": "b", "type": "geopoint"}], "uniqueKeys": [["a", "b"]]}
    message = refusal(schema)
    assert "2 checks" in message
    assert declared(schema | json.loads(f"{{{message.split('`')[1]}}}")).keys() == {"a", "b"}


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ({"fields": "a"}, "$.fields"),
        ({"fields": []}, "no columns"),
        ({"fields": [{"name": "a"}], "primaryKey": "b"}, "does not list"),
        ({"fields": [{"name": "a", "scrydon": {"colour": "red"}}]}, "colour"),
        ({"fields": [{"name": "a", "constraints": {"enum": [{"a": 1}]}}]}, "allowed"),
        ({"kind": "DataContract"}, "no table"),
        ({"kind": "DataContract", "apiVersion": "v2.2.2"}, "version 3"),
    ],
)
def test_a_faulty_document_is_refused_with_its_fault(document, said):
    assert said in refusal(document)
