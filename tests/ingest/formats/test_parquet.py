import json
import math
import pickle
from base64 import b64encode
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.blocks import Restart
from ingest.column_types import dtype
from ingest.formats import open_files
from ingest.formats.arrow import reader_of
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal

AN_ID = UUID("12345678-1234-5678-1234-567812345678")
NOON = datetime(2024, 3, 4, 12)


def opened(path, **options):
    return open_files([InputFile(path, path.name)], Options(**options))


def columns_of(reader):
    """Each field with its values, from blocks that have travelled as they would to another machine."""
    try:
        blocks = [pickle.loads(pickle.dumps(block.read))() for block in reader.blocks()]
    except Restart as restart:
        return columns_of(restart.reader)
    columns = {field: pl.concat([block.columns[field] for block in blocks]) for field in reader.sample.columns}
    assert all(values.dtype == dtype(field.type) for field, values in columns.items())
    return {field: values.to_list() for field, values in columns.items()}


def through_parquet(folder, array, **writing):
    pq.write_table(pa.table({"a": array}), folder / "a.parquet", **writing)
    [(field, values)] = columns_of(opened(folder / "a.parquet")).items()
    return str(field.type), values


@pytest.mark.parametrize(
    ("kind", "written", "type_name", "read"),
    [
        (pa.int8(), -128, "SMALLINT", -128),
        (pa.uint16(), 65535, "INT", 65535),
        (pa.uint32(), 2**32 - 1, "BIGINT", 2**32 - 1),
        (pa.uint64(), 2**64 - 1, "DECIMAL(20,0)", 2**64 - 1),
        (pa.float16(), 0.5, "FLOAT", 0.5),
        (pa.decimal32(5, 2), Decimal("1.10"), "DECIMAL(5,2)", Decimal("1.10")),
        (pa.decimal256(38, 1), Decimal("1.5"), "DECIMAL(38,1)", Decimal("1.5")),
        (pa.decimal256(50, 10), Decimal("1E-10"), "STRING", "0.0000000001"),
        (pa.date64(), date(9999, 12, 31), "DATE", date(9999, 12, 31)),
        (pa.date32(), 3_000_000, "STRING", "10183-09-21"),
        (pa.time32("ms"), time(1, 2, 3, 4000), "TIME", "01:02:03.004000"),
        (pa.time64("ns"), time(1, 2, 3), "TIME", "01:02:03"),
        (pa.time64("ns"), 1, "STRING", "00:00:00.000000001"),
        (pa.timestamp("ns"), NOON, "DATETIME", NOON),
        (pa.timestamp("ms", "Asia/Tokyo"), NOON.replace(tzinfo=UTC), "TIMESTAMP", NOON.replace(tzinfo=UTC)),
        (pa.timestamp("ns", "+02:00"), -1, "STRING", "1969-12-31T23:59:59.999999999Z"),
        (pa.timestamp("ms"), 2**62, "STRING", "146140482-04-24T15:36:27.904000"),
        (pa.duration("s"), timedelta(hours=-36), "STRING", "-36:00:00"),
        (pa.uuid(), AN_ID.bytes, "STRING", str(AN_ID)),
        (pa.json_(), '{"a": 1.10}', "JSON", '{"a": 1.10}'),
        (pa.binary(2), b"ab", "BINARY", b"ab"),
        (pa.string(), "", "STRING", ""),
        (pa.null(), None, "STRING", None),
        (pa.dictionary(pa.int8(), pa.string()), "007", "STRING", "007"),
        (pa.list_(pa.float64()), [math.nan, -math.inf, None, 1.5], "JSON", '["NaN","-Infinity",null,1.5]'),
        (pa.list_(pa.decimal128(30, 2), 1), [Decimal("1.10")], "JSON", "[1.10]"),
        (pa.map_(pa.int8(), pa.date32()), [(1, date(2024, 3, 4))], "JSON", '{"1":"2024-03-04"}'),
        (pa.struct({'a"': pa.binary(), "b": pa.time32("s")}), {'a"': b"A"}, "JSON", '{"a\\"":"QQ==","b":null}'),
    ],
    ids=str,
)
def test_each_type_maps_to_the_narrowest_that_holds_it(tmp_path, kind, written, type_name, read):
    assert through_parquet(tmp_path, pa.array([written, None], kind)) == (type_name, [read, None])


def test_nan_is_not_null(tmp_path):
    _, (nan, null) = through_parquet(tmp_path, pa.array([math.nan, None]))
    assert math.isnan(nan)
    assert null is None


def test_nanoseconds_found_late_make_the_whole_column_text(tmp_path):
    type_name, values = through_parquet(tmp_path, pa.array([0] * 20_000 + [1], pa.timestamp("ns")))
    assert (type_name, values[0], values[-1]) == ("STRING", "1970-01-01T00:00:00", "1970-01-01T00:00:00.000000001")


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (pa.array([datetime(9999, 12, 31), None]), ("DATETIME", [datetime(9999, 12, 31), None])),
        (pa.array([-1, None], pa.timestamp("ns")), ("STRING", ["1969-12-31T23:59:59.999999999", None])),
    ],
)
def test_old_timestamps_keep_far_years_and_nanoseconds(tmp_path, array, expected):
    assert through_parquet(tmp_path, array, use_deprecated_int96_timestamps=True) == expected


NANOS = pa.timestamp("ns")
FINE = '"1970-01-01T00:00:00.000000001"'


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        (pa.struct({"n": pa.int8(), "at": NANOS}), {"n": 7, "at": 1}, f'{{"n":7,"at":{FINE}}}'),
        (pa.list_(NANOS), [1, None, 0], f'[{FINE},null,"1970-01-01T00:00:00"]'),
        (pa.list_(NANOS, 1), [1], f"[{FINE}]"),
        (pa.map_(pa.string(), pa.large_list(NANOS)), [("a", [1]), ("b", None)], f'{{"a":[{FINE}],"b":null}}'),
        (pa.map_(NANOS, pa.int8()), [(1, 7)], f"{{{FINE}:7}}"),
        (pa.list_(pa.timestamp("us")), [datetime(9999, 12, 31)], '["9999-12-31T00:00:00"]'),
    ],
)
def test_old_timestamps_are_exact_inside_other_values(tmp_path, kind, value, text):
    array = pa.array([value, None, value], kind)
    assert through_parquet(tmp_path, array, use_deprecated_int96_timestamps=True) == ("JSON", [text, None, text])


NOT_JSON = pa.array(["[1]", "{oops"], pa.json_())


@pytest.mark.parametrize(
    ("array", "metadata"),
    [
        (NOT_JSON, None),
        (pa.StructArray.from_arrays([NOT_JSON], ["inner"]), None),
        (NOT_JSON.storage, {"scrydon.type": "JSON"}),
    ],
)
def test_text_that_is_only_labelled_as_json_is_refused(tmp_path, array, metadata):
    schema = pa.schema([pa.field("a", array.type, metadata=metadata)])
    pq.write_table(pa.table([array], schema=schema), tmp_path / "a.parquet")
    with pytest.raises(Refusal) as refusal:
        opened(tmp_path / "a.parquet")
    assert [(problem.code, problem.column) for problem in refusal.value.problems] == [("damaged-value", "a")]


def test_the_least_duration_keeps_its_digits(tmp_path):
    assert through_parquet(tmp_path, pa.array([-(2**63)], pa.duration("ns")))[1] == ["-2562047:47:16.854775808"]


def test_intervals_are_text_wherever_they_are(tmp_path):
    query = "select interval '14 months 3 days 1.5 seconds' a, {'n': 1, 'i': [a]} b, map {'k': a} c"
    duckdb.sql(query).write_parquet(str(tmp_path / "a.parquet"))
    assert list(columns_of(opened(tmp_path / "a.parquet")).values()) == [
        ["P14M3DT1.500S"],
        ['{"n":1,"i":["P14M3DT1.500S"]}'],
        ['{"k":"P14M3DT1.500S"}'],
    ]


@pytest.mark.parametrize("rows", [0, 1])
def test_the_schema_gives_names_nullability_and_exported_types(tmp_path, rows):
    exported = pa.field("a", pa.string(), metadata={"scrydon.type": "ARRAY"})
    schema = pa.schema([pa.field("a", pa.int32(), nullable=False), exported])
    pq.write_table(pa.table([[1], ["[1]"]], schema=schema)[:rows], tmp_path / "a.parquet")
    columns = columns_of(opened(tmp_path / "a.parquet"))
    found = [(field.key, str(field.type), field.nullable, values) for field, values in columns.items()]
    assert found == [("a", "INT", False, [1] * rows), ("a (2)", "ARRAY", True, ["[1]"] * rows)]


def test_one_row_group_of_long_repeated_text_comes_in_small_blocks(tmp_path):
    repeated = pa.DictionaryArray.from_arrays([0] * 1000, ["x" * 100_000])
    pq.write_table(pa.table({"a": repeated}), tmp_path / "a.parquet")
    heights = [block.read().height for block in opened(tmp_path / "a.parquet").blocks()]
    assert sum(heights) == 1000
    assert max(heights) < 400


def test_a_table_in_memory_maps_the_same_way():
    table = pa.table({"a": pa.chunked_array([[[1]], [None, [2, 3]]]), "b": pa.array([1, 2, 3], pa.uint8())})
    found = {str(field.type): values for field, values in columns_of(reader_of(table)).items()}
    assert found == {"JSON": ["[1]", None, "[2,3]"], "SMALLINT": [1, 2, 3]}


def _nested(inner):
    return st.one_of(
        inner.map(lambda of: (pa.list_(of[0]), st.none() | st.lists(of[1], max_size=3))),
        inner.map(lambda of: (pa.map_(pa.string(), of[0]), st.none() | st.dictionaries(st.text(), of[1], max_size=3))),
        st.tuples(inner, inner).map(
            lambda of: (
                pa.struct({"é": of[0][0], "b": of[1][0]}),
                st.none() | st.fixed_dictionaries({"é": of[0][1], "b": of[1][1]}),
            )
        ),
    )


SCALARS = st.sampled_from(
    [
        (pa.int64(), st.none() | st.integers(-(2**63), 2**63 - 1)),
        (pa.float64(), st.none() | st.floats(allow_nan=False, allow_infinity=False)),
        (pa.string(), st.none() | st.text()),
        (pa.bool_(), st.none() | st.booleans()),
        (pa.binary(), st.none() | st.binary()),
        (pa.timestamp("us"), st.none() | st.datetimes()),
        (pa.date32(), st.none() | st.dates()),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.recursive(SCALARS, _nested, max_leaves=4), st.sampled_from(["none", "snappy", "zstd", "brotli"]), st.data())
def test_any_column_reads_back_the_same(tmp_path_factory, column, codec, data):
    kind, values = column
    written = data.draw(st.lists(values, max_size=5))
    folder = tmp_path_factory.mktemp("parquet")
    type_name, read = through_parquet(folder, pa.array(written, kind), compression=codec, row_group_size=2)
    if type_name == "JSON":
        read = [value and json.loads(value) for value in read]
        spelled = json.dumps(written, default=lambda v: b64encode(v).decode() if type(v) is bytes else v.isoformat())
        written = json.loads(spelled)
    assert read == written


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda data: data[:-20], "damaged-parquet"),
        (lambda data: data.replace(b"needle", b"noodle"), "damaged-parquet"),
        (lambda data: b"PARE" + data[4:-4] + b"PARE", "encrypted-parquet"),
        (lambda data: b"a,b\n1,2\n", "not-parquet"),
    ],
)
def test_a_spoiled_file_is_refused_by_its_cause(tmp_path, spoil, code):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"a": ["needle"]}), path, compression="none", write_page_checksum=True)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Refusal) as refusal:
        columns_of(opened(path, format="parquet"))
    assert refusal.value.problems[0].code == code


def test_text_that_is_not_utf8_is_refused(tmp_path):
    with pytest.raises(Refusal, match="damaged"):
        through_parquet(tmp_path, pa.array([b"\xff"]).view(pa.string()))


@pytest.mark.parametrize(("variable", "value"), [("CELL_BYTES", "x" * 9), ("NESTING", [[[[1]]]])])
def test_limits_hold(tmp_path, monkeypatch, variable, value):
    monkeypatch.setenv(f"SCRYDON_MAX_{variable}", "3")
    with pytest.raises(Refusal, match="past the limit"):
        through_parquet(tmp_path, pa.array([value]))
