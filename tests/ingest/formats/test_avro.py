import json
import os
import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal
from io import BytesIO
from uuid import UUID

import cramjam
import fastavro
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import open_files
from ingest.formats.avro.panics import unprinted_panics
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.test_parquet import columns_of, opened

MAP = {"type": "map", "values": "int"}
SUIT = {"type": "enum", "name": "Suit", "symbols": ["CLUBS", "HEARTS"]}


def record(name="Row", /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def logical(stored, name, /, **more):
    return {"type": stored, "logicalType": name, **more}


def write(folder, schema, rows, **writing):
    with (folder / "a.avro").open("wb") as file:
        fastavro.writer(file, schema, rows, **writing)
    return folder / "a.avro"


def write_block(folder, schema, count, data, codec="null"):
    """For bytes that fastavro would not write."""
    out = BytesIO()
    out.write(b"Obj\x01")
    metadata = {"avro.schema": json.dumps(schema), "avro.codec": codec}
    fastavro.schemaless_writer(out, {"type": "map", "values": "string"}, metadata)
    out.write(bytes(16))
    fastavro.schemaless_writer(out, record(count="long", data="bytes"), {"count": count, "data": data})
    (folder / "a.avro").write_bytes(out.getvalue() + bytes(16))
    return folder / "a.avro"


def read(path):
    return {field.key: (str(field.type), values) for field, values in columns_of(opened(path)).items()}


@pytest.mark.parametrize("beside", [{}, {"m": MAP}], ids=["flat", "beside a map"])
@pytest.mark.parametrize(
    ("kind", "written", "type_name", "expected"),
    [
        (logical("bytes", "decimal", precision=5, scale=2), Decimal("-1.10"), "DECIMAL(5,2)", Decimal("-1.10")),
        (logical("bytes", "decimal", precision=50, scale=9), Decimal("1E-9"), "STRING", "0.000000001"),
        (logical("bytes", "decimal", precision=2, scale=1), b"\x7f", "STRING", "12.7"),
        (logical("int", "date"), 3_000_000, "STRING", "10183-09-21"),
        (logical("int", "time-millis"), time(1, 2, 3, 4000), "TIME", "01:02:03.004000"),
        (logical("long", "timestamp-nanos"), 1000, "TIMESTAMP", datetime(1970, 1, 1, 0, 0, 0, 1, UTC)),
        (logical("long", "local-timestamp-nanos"), 1, "STRING", "1970-01-01T00:00:00.000000001"),
        (logical("long", "unheard-of"), 7, "BIGINT", 7),
        (logical("string", "uuid"), UUID(int=1), "STRING", str(UUID(int=1))),
        (logical("fixed", "uuid", name="U", size=16), UUID(int=1).bytes, "STRING", str(UUID(int=1))),
        (logical("fixed", "duration", name="D", size=12), struct.pack("<III", 1, 2, 3000), "STRING", "P1M2DT3S"),
        (SUIT, "HEARTS", "STRING", "HEARTS"),
        ({"type": "array", "items": "double"}, [float("nan"), 1.5], "JSON", '["NaN",1.5]'),
        ({"type": "map", "values": ["null", "bytes"]}, {"a": b"A", "b": None}, "JSON", '{"a":"QQ==","b":null}'),
    ],
)
def test_each_type_maps_to_the_narrowest_that_holds_it(tmp_path, kind, written, type_name, expected, beside):
    path = write(tmp_path, record(a=[kind, "null"], **beside), [{"a": written, "m": {}}, {"a": None, "m": {}}])
    assert read(path)["a"] == (type_name, [expected, None])


def test_a_union_of_several_types_is_json_of_whichever_was_written(tmp_path):
    union = ["null", logical("int", "date"), "long", "string", record("Point", x="int")]
    rows = [{"a": value} for value in [date(2024, 3, 4), 2**40, None, "7", {"x": 1}]]
    expected = ['"2024-03-04"', str(2**40), None, '"7"', '{"x":1}']
    assert read(write(tmp_path, record(a=union), rows)) == {"a": ("JSON", expected)}


def test_only_a_union_with_null_is_nullable(tmp_path):
    path = write(tmp_path, record(a="int", b=["int", "null"], c=["int", "string"], d="null", e=["int"]), [])
    assert [field.nullable for field in columns_of(opened(path))] == [False, True, False, True, False]


def test_named_types_can_be_used_again_and_within_themselves(tmp_path):
    schema = record("shop.Node", suit=SUIT, again="Suit", next=["null", "Node", "string"])
    last = {"suit": "CLUBS", "again": "CLUBS", "next": "end"}
    found = read(write(tmp_path, schema, [{"suit": "CLUBS", "again": "HEARTS", "next": last}]))
    assert found["again"] == ("STRING", ["HEARTS"])
    assert json.loads(found["next"][1][0]) == last


@pytest.mark.parametrize(
    ("schema", "rows", "expected"),
    [("long", [1, 2], ("BIGINT", [1, 2])), (["int", "string"], [1, "a"], ("JSON", ["1", '"a"']))],
)
def test_a_schema_that_is_no_record_is_one_column(tmp_path, schema, rows, expected):
    assert read(write(tmp_path, schema, rows)) == {"value": expected}


def test_zstandard_and_lz4(tmp_path):
    for codec, pack in {"zstandard": cramjam.zstd.compress, "lz4": cramjam.lz4.compress_block}.items():
        assert read(write_block(tmp_path, "int", 2, bytes(pack(b"\2\4")), codec)) == {"value": ("INT", [1, 2])}


COLUMNS = [
    ("boolean", st.booleans()),
    ("int", st.integers(-(2**31), 2**31 - 1)),
    ("long", st.integers(-(2**63), 2**63 - 1)),
    ("float", st.floats(width=32, allow_nan=False)),
    ("double", st.floats(allow_nan=False)),
    ("string", st.text()),
    ("bytes", st.binary()),
    (SUIT, st.sampled_from(SUIT["symbols"])),
    ({"type": "fixed", "name": "Pair", "size": 2}, st.binary(min_size=2, max_size=2)),
    (logical("int", "date"), st.dates()),
    (logical("long", "timestamp-micros"), st.datetimes(timezones=st.just(UTC))),
    (logical("bytes", "decimal", precision=38, scale=2), st.decimals(-(10**20), 10**20, places=2)),
]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.sampled_from(COLUMNS), min_size=1, max_size=5, unique_by=id),
    st.sampled_from(["null", "deflate", "snappy", "bzip2", "xz"]),
    st.sampled_from([{}, {"m": MAP}]),
    st.data(),
)
def test_any_table_reads_as_fastavro_reads_it(tmp_path_factory, columns, codec, beside, data):
    kinds, cells = {}, {"m": st.just({})}
    for index, (kind, values) in enumerate(columns):
        kinds[f"c{index}"] = declared = data.draw(st.sampled_from([kind, ["null", kind], [kind, "null"]]))
        cells[f"c{index}"] = values if declared == kind else st.none() | values
    rows = data.draw(st.lists(st.fixed_dictionaries(cells), max_size=6))
    path = write(tmp_path_factory.mktemp("avro"), record(**kinds, **beside), rows, codec=codec, sync_interval=20)
    expected, found = list(fastavro.reader(BytesIO(path.read_bytes()))), read(path)
    assert {name: found[name][1] for name in kinds} == {name: [row[name] for row in expected] for name in kinds}


def test_a_long_file_comes_in_several_blocks_in_order(tmp_path):
    path = write(tmp_path, "string", [f"{number:05000}" for number in range(2000)], codec="snappy")
    assert len(list(opened(path).blocks())) > 1
    assert [int(value[-4:]) for value in read(path)["value"][1]] == list(range(2000))


def test_a_cut_off_file_is_refused_unless_it_is_still_arriving(tmp_path):
    path = write(tmp_path, "long", range(100), sync_interval=50)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(Refusal, match="cut off"):
        read(path)
    assert open_files([InputFile(path, path.name, partial=True)], Options()).sample.height >= 50


@pytest.mark.parametrize(
    ("schema", "count", "data", "codec", "code"),
    [
        ("long", 2**60, b"\2", "null", "damaged-avro"),
        ("long", 1, b"\2\2", "null", "damaged-avro"),
        ("string", 1, b"\2\xff", "null", "damaged-avro"),
        ("string", 1, b"\xfe" * 8 + b"\1", "null", "damaged-avro"),
        ("string", 1, b"\x7ea", "null", "damaged-avro"),
        pytest.param("string", 30_000, b"\2a" * 29_999 + b"\x7ea", "null", "damaged-avro", id="large block"),
        ("double", 3, b"abc", "null", "damaged-avro"),
        (MAP, 1, b"\0\0", "null", "damaged-avro"),
        (SUIT, 1, b"\x08", "null", "damaged-avro"),
        ("long", 1, b"nonsense", "snappy", "damaged-avro"),
        ("Unknown", 1, b"\2", "null", "damaged-avro"),
        ("long", 1, b"\2", "lzo", "unknown-codec"),
        (record(next=["null", "Row"]), 1, b"\2" * 5000 + b"\0", "null", "past-a-limit"),
    ],
)
def test_nonsense_is_refused(tmp_path, schema, count, data, codec, code, capfd):
    with pytest.raises(Refusal) as refusal:
        read(write_block(tmp_path, schema, count, data, codec))
    assert (refusal.value.problems[0].code, capfd.readouterr().err) == (code, "")


def test_what_else_is_written_to_standard_error_while_decoding_is_only_delayed(capfd):
    with unprinted_panics():
        with unprinted_panics():  # As a second thread would.
            os.write(2, b"one ")
        assert capfd.readouterr().err == "one "
        os.write(2, b"two ")
    os.write(2, b"three")
    assert capfd.readouterr().err == "two three"
