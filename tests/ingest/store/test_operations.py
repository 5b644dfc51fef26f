"""Each change that a stored table can undergo."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pytest
from deltalake import DeltaTable
from polars.testing import assert_frame_equal

from ingest import store
from ingest.schema import Edit, Schema
from ingest.store.matching import KeyMatching
from ingest.types import STRING, TYPE_NAMES, ColumnType
from tests.ingest.store.loaded_table import LoadedTable, refused, stamp

KEY = Edit(primary_key=True)
EVERY_TYPE = {
    "BOOLEAN": ("true", "boolean"),
    "SMALLINT": ("7", "short"),
    "INT": ("7", "integer"),
    "BIGINT": ("7", "long"),
    "FLOAT": ("1.5", "float"),
    "DOUBLE": ("1.5", "double"),
    "DECIMAL(12,2)": ("1.50", "decimal(12,2)"),
    "DATE": ("2024-01-31", "date"),
    "TIME": ("09:30:00", "string"),
    "DATETIME": ("2024-01-31 09:30:00", "timestamp_ntz"),
    "TIMESTAMP": ("2024-01-31T09:30:00+01:00", "timestamp"),
    "JSON": ("[1]", "string"),
    "ARRAY": ("[1]", "string"),
    "OBJECT": ("{}", "string"),
    "STRING": ("text", "string"),
    "VARCHAR(9)": ("text", "string"),
    "BINARY": ("AAE=", "binary"),
}


def test_other_engines_read_every_type_after_every_operation(tmp_path):
    types = {f"a_{ColumnType.parse(name).name}": ColumnType.parse(name) for name in EVERY_TYPE}
    assert {each.name for each in types.values()} == set(TYPE_NAMES)
    header, cells = ",".join(["id", *types]), ",".join(cell for cell, _ in EVERY_TYPE.values())
    edits = {name: Edit(type=each, nullable=True) for name, each in types.items()}
    live = LoadedTable(tmp_path, f"{header}\n1,{cells}\n", id=KEY, **edits)
    first, (row,) = live.snapshot, live.rows()
    assert None not in row
    fields = DeltaTable(live.folder).schema().fields[1:]
    assert [field.type.type for field in fields] == [delta for _, delta in EVERY_TYPE.values()]
    assert [field.metadata["scrydon.type"] for field in fields if field.metadata] == [
        "TIME",
        "JSON",
        "ARRAY",
        "OBJECT",
        "VARCHAR(9)",
    ]

    live.load("id\n2\n")
    assert live.rows() == [row, (2, *[None] * len(types))]
    live.load(f"{header}\n2,{cells}\n", "upsert")
    assert live.rows() == [row, (2, *row[1:])]
    assert_frame_equal(pl.read_delta(str(live.folder)).sort("id"), live.table.rows().collect())
    dataset = DeltaTable(live.folder).to_pyarrow_dataset()
    assert duckdb.from_arrow(dataset).aggregate("sum(a_DECIMAL)").fetchall() == [(Decimal("3.00"),)]
    live.load(f"{header}\n1{',' * len(types)}\n", "upsert")
    assert live.rows() == [(1, *[None] * len(types)), (2, *row[1:])]
    live.snapshot = store.restore(live.table, first, stamp())
    assert live.rows() == [row]
    for name in types:
        live.edit(name, type=STRING)
    assert all(isinstance(value, str) for value in live.rows()[0][1:])


def test_a_folder_name_is_no_pattern(tmp_path):
    (root := tmp_path / "id=7 [a]*").mkdir()
    assert LoadedTable(root, "id\n1\n").table.page(0, 5).rows() == [(1,)]


def test_a_declared_table_starts_empty(tmp_path):
    live = LoadedTable(tmp_path, "id,name\n1,a\n")
    live.folder = tmp_path / "declared"
    live.snapshot = store.create(live.folder, live.schema, None, stamp())
    assert live.rows() == []
    assert [batch.columns for batch in live.table.batches()] == [["id", "name"]]
    live.load("id,name\n2,b\n")
    assert live.rows() == [(2, "b")]


def test_pages_open_only_the_parts_that_they_show(tmp_path):
    live = LoadedTable(tmp_path, "n\n0\n1\n2\n")
    live.load("n\n3\n4\n")
    live.load("n\n5\n6\n7\n")
    for offset in range(10):
        for limit in (0, 1, 4, 20):
            assert live.table.page(offset, limit)["n"].to_list() == list(range(8))[offset : offset + limit]
    assert [batch.height for batch in live.table.batches()] == [8]
    for part in live.snapshot.parts[::2]:
        (live.folder / part.file).unlink()
    assert live.table.page(3, 2).rows() == [(3,), (4,)]


def test_upsert_keeps_places_missing_columns_and_untouched_parts(tmp_path):
    live = LoadedTable(tmp_path, "shop,n,price,note\nb,1,10,p\na,1,20,q\na,2,30,r\n", shop=KEY, n=KEY)
    live.load("shop,n,price,note\nc,1,40,s\n")
    untouched = live.snapshot.parts[1]
    live.load("price,n,shop\n50,9,z\n,2,a\n11,1,b\n40,1,c\n", "upsert")
    assert live.rows() == [
        ("b", 1, 11, "p"),
        ("a", 1, 20, "q"),
        ("a", 2, None, "r"),
        ("c", 1, 40, "s"),
        ("z", 9, 50, None),
    ]
    assert live.snapshot.parts[1] == untouched


def test_a_file_too_large_for_memory_is_matched_in_groups(tmp_path):
    live = LoadedTable(tmp_path, "id,v\n0,a\n1,a\n", id=KEY)
    other = LoadedTable(tmp_path, "id,v\n7,h\n0,a\n99,z\n", id=KEY)
    for first in (2, 4, 6):
        live.load(f"id,v\n{first},a\n{first + 1},a\n")
    other.load("id,v\n6,g\n3,d\n")
    before = live.files()
    with KeyMatching(live.table, live.schema, other.table, group_bytes=1).groups() as dealt:
        groups = list(dealt)
    assert len(groups) > 1
    assert [(match.places.to_list(), match.rows["v"].to_list()) for group in groups for match in group] == [
        ([0], ["a"]), ([1], ["d"]), ([], []), ([0, 1], ["g", "h"]),
    ]  # fmt: skip
    assert live.files() == before


def test_a_required_column_may_be_missing_only_if_no_row_is_added(tmp_path):
    live = LoadedTable(tmp_path, "id,name,v\n1,a,5\n", id=KEY, name=Edit(nullable=False))
    live.load("id,v\n1,6\n", "upsert")
    for mode in ("append", "replace", "upsert"):
        with refused("missing-column"):
            live.load("id,v\n2,7\n", mode)
    assert live.rows() == [(1, "a", 6)]


@pytest.mark.parametrize(
    ("mode", "text", "code"), [("replace", "id\n", "replace-with-nothing"), ("upsert", "id\n1\n", "upsert-without-key")]
)
def test_loads_that_make_no_sense_are_refused(tmp_path, mode, text, code):
    live = LoadedTable(tmp_path, "id\n1\n")
    for attempt in (live.plan, live.load):
        with refused(code):
            attempt(text, mode)
    assert live.rows() == [(1,)]


def test_rows_checked_for_other_columns_are_refused(tmp_path):
    live, other = LoadedTable(tmp_path, "id\n1\n"), LoadedTable(tmp_path, "id\nx\n")
    with refused("checked-for-another-schema"):
        store.append(live.table, live.schema, other.first, stamp())


def test_a_left_out_column_is_not_stored(tmp_path):
    live = LoadedTable(tmp_path, "id,secret\n1,x\n", secret=Edit(include=False))
    live.load("id,secret\n2,y\n")
    assert [list(pl.read_parquet_schema(path.read_bytes())) for path in live.folder.glob("*.parquet")] == [["id"]] * 2


def test_a_dropped_column_does_not_come_back_with_its_namesake(tmp_path):
    live = LoadedTable(tmp_path, "id,note\n1,old\n")
    schema, first = live.schema, live.snapshot
    live.alter(Schema(schema.columns[:1]))
    live.load("id,note\n2,new\n")
    assert live.rows() == [(1, None), (2, "new")]
    live.schema, live.snapshot = schema, store.restore(live.table, first, stamp())
    assert live.rows() == [(1, "old")]


@pytest.mark.parametrize(
    ("old", "cell", "new", "value"),
    [
        ("INT", "7", "DECIMAL(5,2)", Decimal("7.00")),
        ("BIGINT", "7", "DOUBLE", 7.0),
        ("DOUBLE", "7.0", "BIGINT", 7),
        ("DECIMAL(5,2)", "7.00", "INT", 7),
        ("DOUBLE", "0.00000001", "DECIMAL(12,10)", Decimal("0.00000001")),
        ("DECIMAL(5,3)", "1.230", "DECIMAL(4,2)", Decimal("1.23")),
        ("DATE", "31.01.2024", "DATETIME", datetime(2024, 1, 31)),
        ("DATETIME", "2024-01-31 00:00:00", "DATE", date(2024, 1, 31)),
        ("STRING", "2024-01-31", "DATE", date(2024, 1, 31)),
        ("STRING", "NA", "VARCHAR(2)", "NA"),
        ("DECIMAL(5,2)", "1.50", "STRING", "1.50"),
    ],
)
def test_a_type_change_converts_stored_rows(tmp_path, old, cell, new, value):
    live = LoadedTable(tmp_path, f"id,v\n1,{cell}\n2,\n", v=Edit(type=ColumnType.parse(old)))
    live.edit("v", type=ColumnType.parse(new))
    assert live.rows() == [(1, value), (2, None)]


@pytest.mark.parametrize(
    ("old", "cell", "new"),
    [
        ("BIGINT", "9007199254740993", "DOUBLE"),
        ("BIGINT", "16777217", "FLOAT"),
        ("BIGINT", "40000", "SMALLINT"),
        ("DOUBLE", "1.239", "DECIMAL(10,2)"),
        ("DOUBLE", "0.123456789012", "FLOAT"),
        ("DOUBLE", "1.23456789012e-9", "FLOAT"),
        ("DOUBLE", "1.5", "BIGINT"),
        ("DECIMAL(30,20)", "1.00000000000000000001", "DOUBLE"),
        ("STRING", "007", "BIGINT"),
        ("STRING", "NA", "BIGINT"),
        ("STRING", "03/04/2024", "DATE"),
        ("STRING", "long", "VARCHAR(3)"),
        ("DATETIME", "2024-01-31T09:30:00", "DATE"),
        ("DATETIME", "2024-01-31T09:30:00", "TIMESTAMP"),
        ("TIMESTAMP", "2024-01-31T09:30:00Z", "DATETIME"),
    ],
)
def test_a_type_change_that_would_change_a_value_is_refused(tmp_path, old, cell, new):
    live = LoadedTable(tmp_path, "id,v\n1,\n" + f"2,{cell}\n" * 4, v=Edit(type=ColumnType.parse(old)))
    before = live.files()
    with refused("value-would-change") as caught:
        live.edit("v", type=ColumnType.parse(new))
    assert [(problem.row, problem.value) for problem in caught.value.problems] == [(2, cell), (3, cell), (4, cell)]
    assert "4 stored values" in caught.value.problems[0].message
    assert live.files() == before


def test_nullability_and_keys_are_checked_against_stored_rows(tmp_path):
    live = LoadedTable(tmp_path, "id,team,note\n1,x,a\n")
    live.load("id,team\n2,x\n")
    with refused("stored-nulls") as caught:
        live.edit("note", nullable=False)
    assert caught.value.problems[0].row == 2
    with refused("stored-key-repeats") as caught:
        live.edit("team", primary_key=True)
    assert (caught.value.problems[0].row, caught.value.problems[0].value) == (2, "x")
    live.edit("id", primary_key=True)
    assert live.snapshot.primary_key == ("id",)


def test_a_type_change_may_not_merge_keys(tmp_path):
    live = LoadedTable(tmp_path, "id\n1.5\n1.50\n", id=Edit(type=STRING, primary_key=True))
    with refused("stored-key-repeats"):
        live.edit("id", type=ColumnType("DOUBLE"))


def test_delete_keeps_rows_for_which_the_predicate_is_null(tmp_path):
    live = LoadedTable(tmp_path, "id,v\n1,5\n2,\n3,9\n")
    live.load("id,v\n4,9\n")
    live.snapshot = store.delete(live.table, pl.col("v") > 6, stamp())
    assert live.rows() == [(1, 5), (2, None)]
