import json
import re
from contextlib import suppress
from itertools import cycle, zip_longest
from unittest import mock

import msgspec
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.blocks import SAMPLE_BYTES
from ingest.column_types.nested import valid_json
from ingest.formats.json import arrays, cursor, lenient, objects, punctuation, values
from ingest.formats.json.batches import RecordBatch
from ingest.pipeline.block import ColumnTask, parse_columns
from ingest.problems import Refusal
from ingest.types import JSON, Reading
from tests.ingest.formats.documents import opened, read, refusal

AB = {"a": ["1", "2"], "b": ["x", None]}
MANY = SAMPLE_BYTES // 70
LONG_ARRAY = json.dumps([{"id": number, "text": "x" * 100} for number in range(MANY)])


@pytest.mark.parametrize(
    "text",
    [
        '[{"a": 1, "b": "x"}, {"a": 2}]',
        '{"a": 1, "b": "x"}\r\n\r\n{"b": null, "a": 2}',
        '{"a":1,"b":"x"}{"a":2}',
        '\ufeff{"a": 1, "b": "x"}\n\ufeff{"a": 2}\n',
        '{"a": 1, "b": "x"},\n{"a": 2},\n',
        '{\n  "a": 1,\n  "b": "x"\n}\n{\n  "a": 2\n}',
        '[{"a": 1, "b": "x"}]\n[{"a": 2}]',
        '[{"a": 1, "b": "x",}, {"a": 2},]',
        "[{'a': 1, 'b': 'x'}, {'a': 2, 'b': None}]",
        '// it\'s a list\n[{"a": 1, /* } */ "b": "x"}, /* {"a": 9}, */ {"a": 2} // ]\n]',
        '{"meta": {"links": [{"u": 1}]}, "errors": [], "data": [{"a": 1, "b": "x"}, {"a": 2}], "n": 2}',
        '{"response": {"items": [{"a": 1, "b": "x"}, {"a": 2}]}}',
        '[["a", "b"], [1, "x"], [2]]',
        '["a", "b"]\n[1, "x"]\n[2, null]\n',
        '[{"a": 1, "b": "x"}, {"a": 2}]'.encode("utf-16"),
    ],
)
def test_the_same_records_in_any_form(text):
    table = read(text, "a.json")
    assert (table.columns, table.rejects, table.numbers) == (AB, [], {"a"})


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ("1.10", "1.10"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("-1E+400", "-1E+400"),
        ("true", "true"),
        ("NaN", "NaN"),
        ("-Infinity", "-Infinity"),
        ('""', ""),
        ('"null"', "null"),
        (r'"\"a\" \u00e9\n\ud83d\ude00\\"', '"a" é\n😀\\'),
        ('"a\tb"', "a\tb"),
        (r"""'it\'s "so" // True'""", 'it\'s "so" // True'),
        ('{"n": [1.50, "}"]}', '{"n": [1.50, "}"]}'),
        ('{\r\n  "n": 1.50\r\n}', '{"n": 1.50}'),
        ("[" * 20 + "]" * 20, "[" * 20 + "]" * 20),
    ],
)
def test_values_stay_as_written(written, cell):
    assert read(f'{{"a": {written}}}\n' * 3, "a.json").columns == {"a": [cell] * 3}


def test_a_markdown_fence_is_passed_over():
    table = read('```json\n[{"a": 1, "b": "x"}, {"a": 2}]\n```\n', "a.json", format="json")
    assert (table.columns, table.rejects) == (AB, [])


def test_plain_values_are_one_column():
    assert read('[1, "a, b", null, 2.50]', "a.json").columns == {"value": ["1", "a, b", None, "2.50"]}


@pytest.mark.parametrize(
    ("broken", "code"),
    [
        ('{"a": 9', "broken-record"),
        ('{"a": 9, "b":', "broken-record"),
        ('{"a": 9, "b": "cut', "broken-record"),
        ('{"a": 9, "b": [1, 2', "broken-record"),
        ('{"a": 9, "b": [{"a": 7}, {"a": 8}]', "broken-record"),
        ('{"a": 9 "b": 2}', "broken-record"),
        ('{"other": 9', "broken-record"),
        ('{"a": 09}', "broken-record"),
        ("oops", "broken-record"),
        ('{"a": 9, "a": 9}', "repeated-field"),
        (r'{"a": 9, "\u0061": 8, "c": 1}', "repeated-field"),
        ("9", "not-an-object"),
    ],
)
@pytest.mark.parametrize(("start", "between", "end"), [("", "\n", "\n"), ("[\n  ", ",\n  ", "\n]"), ("[", ",", "]")])
def test_a_bad_record_leaves_its_neighbours_alone(broken, code, start, between, end):
    records = ['{"a": 1}', '{"a": 2}', broken, '{"a": 3}', '{"a": 4}']
    table = read(start + between.join(records) + end, "a.json")
    assert (table.columns, table.rejects) == ({"a": ["1", "2", "3", "4"]}, [(3, code, broken)])


def test_a_record_with_more_members_than_columns_are_allowed_is_judged_by_its_first_ones(monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_COLUMNS", "3")
    repeated = "{" + ", ".join(['"a": 1'] * 9) + "}"
    table = read(f'{{"a": 1}}\n{repeated}\n9\n{{"a": 2}}\n', "a.jsonl")
    assert table.columns == {"a": ["1", "2"]}
    assert table.rejects == [(2, "repeated-field", repeated), (3, "not-an-object", "9")]
    assert len(read("[1, 2, 3]\n[4, 5, 6]\n", "a.jsonl").columns) == 3
    for too_wide in ('{"a": 1, "b": 1, "c": 1, "d": 1}\n', "[1, 2, 3]\n[4, 5, 6, 7]\n"):
        with pytest.raises(Refusal, match="limit of 3 columns"):
            read(too_wide, "a.jsonl")


def test_a_broken_first_record_is_not_taken_for_a_wrapper():
    table = read('{"a": 9, "b": [{"c": 1},\n{"a": 1}\n{"a": 2}\n', "a.jsonl")
    assert (table.columns, len(table.rejects)) == ({"a": ["1", "2"]}, 1)


@pytest.mark.parametrize("start", ["[", '{"data": ['])
@pytest.mark.parametrize("end", ["", ",", ', {"a": 3, "b'])
def test_a_file_that_is_cut_off_has_a_bad_last_row(start, end):
    table = read(start + '{"a": 1, "b": "x"}, {"a": 2}' + end, "a.json")
    assert (table.columns, [row for row, _, _ in table.rejects]) == (AB, [3])


def test_a_bad_row_among_arrays_keeps_its_number():
    table = read('[\n["a", "b"],\n[1, "x"],\n[9, oops],\n{"a": 9},\n[2, null]\n]', "a.json")
    assert (table.columns, [reject[:2] for reject in table.rejects]) == (
        AB,
        [(3, "broken-record"), (4, "not-an-array")],
    )


def test_arrays_do_not_depend_on_blocks():
    text = json.dumps([["Sales"], ["item", "n"], *([f"i{n}", 1] for n in range(610)), ["Total", 610]])
    table = read(text, "a.json", block_bytes=100)
    assert table == read(text, "a.json")
    assert (table.headers, len(table.rows)) == (["item", "n"], 610)


@pytest.mark.parametrize(
    ("setting", "record"), [("single_quotes", "{'a': 2}"), ("comments", '{"a": /**/ 2}'), ("multiline", '{"a":\n2}')]
)
def test_each_leniency_can_be_turned_off(setting, record):
    text = f'{{"a": 1}}\n{record}\n{{"a": 3}}\n'
    assert read(text, "a.json").columns == {"a": ["1", "2", "3"]}
    strict = read(text, "a.json", **{setting: False})
    assert (strict.columns, strict.rejects[0][0]) == ({"a": ["1", "3"]}, 2)


def test_a_wrapper_is_announced_and_can_be_kept():
    text = '{"n": 1, "data": [{"a": 1}]}'
    table = read(text, "a.json")
    assert (table.reader.options.records_path, table.notices) == ("data", ["records-unwrapped"])
    assert read(text, "a.json", records_path="$").columns == {"n": ["1"], "data": ['[{"a": 1}]']}


def test_several_arrays_are_one_row_until_one_is_chosen():
    text = '{"x": [{"a": 1}], "y": [{"b": 1}, {"b": 2}]}'
    table = read(text, "a.json")
    assert (table.headers, table.notices) == (["x", "y"], ["several-arrays"])
    assert [(c.value, c.count) for c in table.reader.choices["records_path"]] == [("$", None), ("x", 1), ("y", 2)]
    assert read(text, "a.json", records_path="y").columns == {"b": ["1", "2"]}
    assert refusal(text, "a.json", records_path="z").fix == "Choose one of: $, x, y."


def test_a_path_is_followed_in_every_page():
    text = '{"r": {"d": [{"a": 1, "b": "x"}]}}\n{"r": {"d": [{"a": 2}]}}'
    assert read(text, "a.json", records_path="r.d").columns == AB


def test_a_long_wrapper_is_streamed():
    table = read(f'{{"data": {LONG_ARRAY}, "n": 1}}', "a.json", block_bytes=100_000)
    assert (len(table.rows), table.restarts) == (MANY, 0)


@pytest.mark.parametrize(("end", "rows"), [(', "more": [{"b": 1}]}', 1), ('}\n{"data": []}', 2)])
def test_what_follows_a_long_array_can_show_that_it_was_no_wrapper(end, rows):
    table = read('{"data": ' + LONG_ARRAY + end, "a.json")
    assert (len(table.rows), table.restarts, table.headers[0]) == (rows, 1, "data")


def test_several_arrays_too_large_for_a_row_are_named(monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_CELL_BYTES", "1000")
    problem = refusal(f'{{"x": {LONG_ARRAY}, "y": [{{"b": 1}}]}}', "a.json")
    assert (problem.setting, problem.fix.endswith("x, y.")) == ("records_path", True)


@pytest.mark.parametrize("start", ["", "[", '{"data": ['])
def test_the_first_chunk_of_an_upload_gives_its_whole_records(tmp_path, start):
    sample = opened(tmp_path, start + '{"a": 1},\n{"a": 2},\n{"a": 3', "a.json", partial=True).sample
    assert ([column.to_list() for column in sample.columns.values()], sample.rejects) == ([["1", "2"]], ())


def test_the_sample_has_as_many_rows_as_asked(tmp_path):
    assert opened(tmp_path, LONG_ARRAY, "a.json", sample_rows=7).sample.height == 7


@pytest.mark.parametrize(
    ("variable", "limit", "record"),
    [
        ("SCRYDON_MAX_NESTING", 3, '{"a": [[[[1]]]]}'),
        ("SCRYDON_MAX_NESTING", 100, '{"a": ' + "[" * 100_000),
        ("SCRYDON_MAX_CELL_BYTES", 10, '{"a": "12345678901"}'),
        ("SCRYDON_MAX_CELL_BYTES", 1000, '{"a": "' + "x" * 2_000_000),
        ("SCRYDON_MAX_COLUMNS", 2, '{"a": 1, "b": 2, "c": 3}'),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, variable, limit, record):
    monkeypatch.setenv(variable, str(limit))
    assert variable in refusal(f'{{"a": 1}}\n{record}\n{{"a": 1}}', "a.json").fix


def test_an_empty_array_is_refused():
    assert refusal("[]", "a.json").code == "no-records"


TEXT = st.text(st.sampled_from("ab {}[],:\"\\/*\n'é😀\0"), max_size=6)
KEYS = st.sampled_from(["a", "b", "c", 'd"', "é"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=4)
RECORDS = st.lists(st.dictionaries(KEYS, VALUES, min_size=1), min_size=2, max_size=12)


@given(RECORDS, st.sampled_from([None, 0, 2]), st.sampled_from(["lines", "array", "wrapped"]), st.integers(1, 400))
def test_what_is_written_is_read_back(records, indent, form, block_bytes):
    documents = {"lines": records, "array": [records], "wrapped": [{"data": records}]}[form]
    text = "\n".join(json.dumps(document, indent=indent) for document in documents)
    table = read(text, "a.json", block_bytes, sample_rows=1, records_path="data" if form == "wrapped" else None)

    def cell(value):
        return value if value is None or isinstance(value, str) else json.dumps(value)

    keys = list(dict.fromkeys(key for record in records for key in record))
    assert (table.headers, table.rejects) == (keys, [])
    assert table.rows == [[cell(record.get(key)) for key in keys] for record in records]


TRICKY = st.lists(st.sampled_from([",", " ", '"', "},{", "]", ":", "\\", "null"]), max_size=4).map("".join)
WRITTEN = (VALUES | TRICKY).map(json.dumps) | st.sampled_from(["1.50", "-0", "1E400", '"é😀"', "[ ]", '{"a":1,"a":2}'])
SPELLED_KEYS = st.sampled_from(['"a"', '"\\u0061"', '"b"', '""', '"\\\\"', '"\\":"', '"é"'])
MEMBERS = st.lists(st.tuples(SPELLED_KEYS, WRITTEN).map("§:§".join), max_size=3)
OBJECTS = MEMBERS.map(lambda members: "{§" + "§,§".join(members) + "§}")
ARRAYS = st.lists(WRITTEN, max_size=3).map(lambda items: "[§" + "§,§".join(items) + "§]")
SPACES = st.lists(st.sampled_from(["", " ", "\t ", "\r\n    "]), min_size=1, max_size=3)


def spaced(texts, spaces):
    endless = cycle(spaces)
    return [re.sub("§", lambda _: next(endless), text).encode() for text in texts]


def parsed_column(written):
    """Return what a parser makes of a column's values, and whether any is a number."""
    texts = [bytes(value).decode() for value in written]
    cells = [json.loads(text) if text[0] in '"n' else text for text in texts]
    return cells, any(text[0] in "-0123456789" for text in texts)


@settings(max_examples=150)
@given(st.lists(OBJECTS | WRITTEN, max_size=4), st.integers(1, 3), SPACES, st.integers(1, 200))
def test_objects_cut_at_their_punctuation_agree_with_a_parser(texts, copies, spaces, window):
    texts = spaced(texts, spaces) * copies
    records, faults = [], {}
    for place, text in enumerate(texts):
        if not text.startswith(b"{"):
            faults[place] = "not-an-object"
        elif len(json.loads(text)) < len(json.loads(text, object_pairs_hook=list)):
            faults[place] = "repeated-field"
        else:
            records.append(msgspec.json.decode(text, type=dict[str, msgspec.Raw]))
    with mock.patch.multiple(punctuation, _WINDOW_BYTES=window, _SECTION_MARKS=window // 8 + 1):
        columns, found = objects.columns_of(values.array_of(texts))
    assert {place: fault.code for place, fault in found.items()} == faults
    assert list(columns) == list(dict.fromkeys(key for record in records for key in record))
    for key, column in columns.items():
        expected = parsed_column(record.get(key, b"null") for record in records)
        assert (column.filled(len(records)).text.to_list(), column.has_numbers) == expected


@pytest.mark.parametrize("length", [1, 6, 7, 14, 100])
def test_a_key_that_differs_in_its_last_letter_is_another_column(length):
    usual, other = "k" * length, "k" * (length - 1) + "x"
    records = [{"a": 1, usual: 2}, {"a": 3, usual: 4}, {"a": 5, other: 6}]
    columns = read(json.dumps(records), "a.json").columns
    assert columns == {"a": ["1", "3", "5"], usual: ["2", "4", None], other: [None, None, "6"]}


def test_only_columns_of_objects_and_arrays_are_spared_the_check_for_valid_json(tmp_path):
    sample = opened(tmp_path, '[{"a": [1], "b": [1]}, {"a": null, "b": "[oops"}, {"a": {}}]', "a.json").sample
    assert [column.to_list() for column in sample.nested] == [["[1]", None, "{}"]]
    task = ColumnTask(name="a", position=0, reading=Reading(JSON))
    written = {"a": sample.nested[0], "replaced": sample.nested[0].str.head(2)}
    parsed = parse_columns(written, dict.fromkeys(written, task), sample.nested)
    assert (parsed["a"].misfits, parsed["replaced"].misfits.to_list()) == (None, [True, False, False])


def test_cells_that_are_valid_json_only_when_joined_are_not_valid():
    assert valid_json(pl.Series(["[1", "2]", "3,4", " 5", None])).to_list() == [None, None, None, " 5", None]
    assert valid_json(pl.Series(["[1", "2]", "3,4"])).count() == 0


@given(st.lists(ARRAYS | WRITTEN, min_size=1, max_size=4), SPACES)
def test_arrays_cut_at_their_punctuation_agree_with_a_parser(texts, spaces):
    texts = spaced(texts, spaces)
    rows = [values.elements_of(text) if text.startswith(b"[") else [] for text in texts]
    columns, rejects = arrays._split(RecordBatch.of([texts]))
    assert [reject.row for reject in rejects] == [row for row, text in enumerate(texts, 1) if text[:1] != b"["]
    expected = list(zip_longest(*rows, fillvalue=b"null")) or [[b"null"] * len(rows)]
    assert [(column.text.to_list(), column.has_numbers) for column in columns] == list(map(parsed_column, expected))


PIECES = [
    '{"a": 1}',
    '{"a": [{"a": 2}, {"a": 3}]}',
    '{"a":',
    "[1, 2]",
    "//",
    "/*",
    "*/",
    "null",
    "é",
    *"{}[],\n\"'\\1 -",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES, "{'a': 1}, ", '{"a": 1},', '{"a": 1}\n']), max_size=40),
    st.integers(1, 60),
    st.booleans(),
)
def test_any_text_ends_in_a_refusal_or_in_one_table_wherever_it_is_cut(pieces, block_bytes, multiline):
    def outcome(size):
        with suppress(Refusal):
            return read("".join(pieces), "a.json", size, format="json", multiline=multiline)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cursor, "LOOKAHEAD", 64)
        assert outcome(block_bytes) == outcome(1_000_000)


@pytest.mark.parametrize("value", ["a, [b]", -1.5, [1, "]"]])
def test_the_members_of_a_huge_object_are_not_taken_one_by_one(value, monkeypatch):
    members = {f"k{number}": value for number in range(20_000)}
    keys, take_key = [], cursor.Cursor.key
    monkeypatch.setattr(cursor.Cursor, "key", lambda self: keys.append(1) or take_key(self))
    with pytest.raises(Refusal, match="past the limit"):
        read(json.dumps(members), "a.json")
    assert len(keys) < 1000
    wrapper = dict(list(members.items())[:150]) | {"data": [{"a": 1, "b": "x"}, {"a": 2}], "last": 1}
    assert read(json.dumps(wrapper), "a.json").columns == AB


@pytest.mark.parametrize("value", ['"x"', "[[1], 2]", '{"f%d": {"a": "]"}}'])
def test_a_wide_object_is_passed_over_in_bulk_and_hides_no_records(value, monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_COLUMNS", "100")
    members = ", ".join(f'"k{number}": {value.replace("%d", str(number))}' for number in range(20_000))
    with (
        mock.patch.object(cursor.Cursor, "key", autospec=True, side_effect=cursor.Cursor.key) as keys,
        mock.patch.object(lenient, "measure", side_effect=lenient.measure) as measured,
    ):
        assert refusal(f"{{{members}}}", "a.json").code == "past-a-limit"
    assert keys.call_count < 400
    assert measured.call_count <= 2
    rows = ", ".join(['{"a": 1}'] * cursor.LOOKAHEAD)
    if "[" not in value:  # Only the first arrays of a file are noted.
        assert len(read(f'{{{members}, "data": {{"rows": [{rows}]}}}}', "a.json").columns["a"]) == cursor.LOOKAHEAD


def test_records_keyed_by_id_are_the_same_whether_or_not_they_are_taken_in_bulk():
    usual = ['{"a": 1, "b": "},\\"{"}', '{ "a": [{"c": 2}] }', "{}", '{"a": %s}' % ("[" * 9 + "]" * 9)]
    odd = ['{"a": NaN,}', "{'b': 'x'}", "5", '{"a": 1 /* } */}']
    values = [usual[0]] * 60 + usual * 30 + odd + usual * 30
    text = "{" + ",\n ".join(f'"\\u00e5{number}" : {value}' for number, value in enumerate(values)) + "}"
    in_bulk = read(text, "a.json", records_path="*")
    with mock.patch.object(cursor.Cursor, "take_object_members", return_value=[]):
        singly = read(text, "a.json", records_path="*")
    assert (in_bulk.columns, in_bulk.rejects) == (singly.columns, singly.rejects)
    assert (in_bulk.columns["key"][-1], len(in_bulk.rejects)) == (f"å{len(values) - 1}", 1)
