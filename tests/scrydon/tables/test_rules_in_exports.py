"""A table's rules in what is written for other systems, for each reader."""

import io
import zipfile

from ingest.contracts import TARGETS
from ingest.schema import Edit
from scrydon.tables.reading import TableView


def test_a_masked_columns_values_are_in_no_export_of_the_schema(load, owner, viewer, client_of):
    edits = {"kind": Edit(classification="confidential", allowed=("a", "secret")), "size": Edit(allowed=("Small",))}
    table = load("kind,size\na,Small\n", edits=edits).table

    def exported(reader):
        workbook = zipfile.ZipFile(io.BytesIO(client_of(reader).get(f"/tables/{table.pk}/template/").getvalue()))
        texts = {target: TableView(reader=reader, table=table).contract(target) for target in TARGETS}
        return texts | {"workbook": b"".join(map(workbook.read, workbook.namelist())).decode()}

    with_values = {*TARGETS, "workbook"} - {"bigquery", "starrocks"}
    assert {name for name, text in exported(owner).items() if "secret" in text} == with_values
    assert {name for name, text in exported(viewer).items() if "Small" in text and "secret" not in text} == with_values


def test_only_a_reference_to_a_primary_key_is_a_foreign_key(load):
    load("code,label\nx,y\n", name="plans", by=["code"])
    table = load("a,b\nx,y\n", edits={"a": Edit(references="plans.code"), "b": Edit(references="plans.label")}).table
    sql = TableView(reader=None, table=table).contract("postgres")
    assert sql.startswith("-- Checked by Scrydon alone: b, must exist in\n")
    assert 'FOREIGN KEY ("a") REFERENCES "plans" ("code")' in sql
