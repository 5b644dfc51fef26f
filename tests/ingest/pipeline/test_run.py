"""Running a recipe over every row of a file."""

import msgspec
import polars as pl
import pytest

from ingest import blocks, parts
from ingest.findings import Findings, Misfit
from ingest.pipeline import run_on_sample
from ingest.schema import Edit
from ingest.types import BIGINT, DATE, DOUBLE, ColumnType, decimal
from tests.ingest.checking import check_columns, check_files, file_of_columns


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)


def test_a_late_value_rebuilds_earlier_blocks_from_their_source_text(tmp_path):
    result = check_columns(tmp_path, ["1.50"] * 1000 + ["tbc"], sample_rows=10)
    assert result.values() == ["1.50"] * 1000 + ["tbc"]
    changed, near = result.remarks()
    assert "first rows looked like DOUBLE" in changed.message
    assert changed.examples == near.examples == (Misfit(1002, "tbc"),)
    assert len(list(result.folder.iterdir())) == len(result.findings.parts) > 3


def test_a_near_miss_offers_the_narrower_type_and_the_offer_keeps_its_word(tmp_path):
    cells = ["4"] * 100 + ["tbc", "5", "soon"]
    offered = check_columns(tmp_path, cells).offers()["Use BIGINT, set 2 rows aside"]
    result = check_columns(tmp_path, cells, {"x": offered})
    assert result.problems() == [(102, "x", "tbc", "not-a-whole-number"), (104, "x", "soon", "not-a-whole-number")]
    assert (result.findings.rows, result.findings.bad_rows, result.findings.rows_in_file) == (101, 2, 103)
    assert parts.read_bad_rows(result.folder, result.findings).collect()["cells"][0].to_list() == ["r100", "tbc"]


@pytest.mark.parametrize(
    ("cells", "edit", "label", "expected"),
    [
        (["0", "1"], Edit(), "Use BOOLEAN", ["false", "true"]),
        (["Y", "N"], Edit(), "Use BOOLEAN", ["true", "false"]),
        (["20240115"], Edit(), "Use DATE", ["2024-01-15"]),
        (["1.50", "22.25"], Edit(), "Use DECIMAL(9,2)", ["1.50", "22.25"]),
        (["12.5%", "5%"], Edit(), "Use DOUBLE, read 12.5% as 0.125", ["0.125", "0.05"]),
        (["2E3", "1E2"], Edit(), "Use DOUBLE", ["2000.0", "100.0"]),
        (["1", "?", "2"], Edit(), "Treat ? as NULL", ["1", None, "2"]),
        (
            ["2024-01-02", "0000-00-00", "2024-01-03"],
            Edit(),
            "Treat 0000-00-00 as NULL",
            ["2024-01-02", None, "2024-01-03"],
        ),
        (["ZA", "NA"], Edit(), "Treat NA as NULL", ["ZA", None]),
        (["01970", "10115"], Edit(), "Use BIGINT, drop leading zeros and plus signs", ["1970", "10115"]),
        (
            ["2024-01-02 10:00Z", "2024-01-02 11:00"],
            Edit(),
            "Use TIMESTAMP, read times without a time zone as UTC",
            ["2024-01-02T10:00:00Z", "2024-01-02T11:00:00Z"],
        ),
        (["2024-01-02 10:00:00.1234567"], Edit(), "Use DATETIME, round", ["2024-01-02T10:00:00.123457"]),
        (["1.5", "1234567.25"], Edit(type=decimal(6, 2)), "Use DECIMAL(9,2)", ["1.50", "1234567.25"]),
        (["1.5", "1.2391"], Edit(type=decimal(6, 2)), "Round to DECIMAL(6,2)", ["1.50", "1.24"]),
        (["ab", "abcde"], Edit(type=ColumnType("VARCHAR", length=2)), "Use VARCHAR(5)", ["ab", "abcde"]),
        (["1", "2.5"], Edit(type=BIGINT), "Use DOUBLE", ["1.0", "2.5"]),
        (["2024-01-02 10:00"], Edit(type=DATE), "Use DATETIME", ["2024-01-02T10:00:00"]),
        (["1", ""], Edit(nullable=False), "Let its cells be empty", ["1", None]),
    ],
)
def test_each_offer_is_one_edit_that_works(tmp_path, cells, edit, label, expected):
    offered = check_columns(tmp_path, cells, {"x": edit}).offers()[label]
    assert check_columns(tmp_path, cells, {"x": edit | offered}).values() == expected


def test_an_offer_that_a_late_row_would_break_is_not_made(tmp_path):
    assert check_columns(tmp_path, ["0", "1"] * 100 + ["2"], sample_rows=10).offers() == {}


def test_a_text_column_says_how_many_values_keep_it_from_being_numbers(tmp_path):
    (remark,) = check_columns(tmp_path, ["10115", "01970"] * 50).remarks()
    assert (remark.message, remark.examples[0]) == ("Kept as text: 50 values start with 0 or +.", Misfit(3, "01970"))


def test_a_repeated_key_is_a_bad_row_across_blocks_and_by_value(tmp_path):
    result = check_columns(tmp_path, [*map(str, range(100)), "+7", "", "100"], {"x": Edit(primary_key=True)})
    assert result.problems() == [(102, "x", "+7", "repeated-key"), (103, "x", None, "missing-value")]
    assert result.values() == list(map(str, range(101)))


def test_a_key_of_several_columns_repeats_only_as_a_whole(tmp_path):
    key = {"x": Edit(primary_key=True), "y": Edit(primary_key=True)}
    result = check_columns(tmp_path, {"x": ["1", "1", "1"], "y": ["a", "b", "a"]}, key)
    assert (result.findings.bad_rows, result.values("y")) == (1, ["a", "b"])


def test_a_key_that_the_table_holds_is_a_bad_row_even_after_widening(tmp_path):
    edits = {"x": Edit(primary_key=True, type=DOUBLE)}
    result = check_columns(tmp_path, ["1.5", "2.0"], edits, taken_keys=pl.LazyFrame({"x": [2, 3]}))
    assert result.problems() == [(3, "x", "2.0", "key-exists")]


def test_a_column_that_is_left_out_makes_no_bad_row_and_is_not_written(tmp_path):
    result = check_columns(tmp_path, ["tbc"], {"x": Edit(include=False, type=BIGINT), "id": Edit(name="code")})
    assert parts.read_rows(result.folder, result.findings).collect().to_dicts() == [{"code": "r0"}]


def test_a_repeated_name_is_reported_and_does_not_stop_the_check(tmp_path):
    findings = check_columns(tmp_path, ["1"], {"x": Edit(name="ID")}).findings
    assert [(problem.column, problem.setting) for problem in findings.schema.problems()] == [
        ("id", "name"),
        ("x", "name"),
    ]


def test_the_preview_marks_what_does_not_fit(tmp_path):
    shown = run_on_sample(*file_of_columns(tmp_path, {"x": ["1", "tbc"]}).resolved({"x": Edit(type=BIGINT)}))
    assert (shown.rows.values["x"].to_list(), shown.rows.misfits["x"].to_list()) == ([1, None], [None, "tbc"])
    assert (shown.rows.numbers.to_list(), shown.findings.complete) == ([2, 3], False)


def test_raising_from_progress_cancels_the_scan(tmp_path):
    def stop(share):
        raise InterruptedError(share)

    with pytest.raises(InterruptedError) as stopped:
        check_files(file_of_columns(tmp_path, {"x": ["1"] * 500}), progress=stop)
    assert 0 < stopped.value.args[0] < 0.5


def test_findings_can_be_stored(tmp_path):
    findings = check_columns(
        tmp_path, {"x": ["1", "?", "2"], "y": ["03/04/2024"] * 3}, {"x": Edit(type=BIGINT)}
    ).findings
    assert msgspec.json.decode(msgspec.json.encode(findings), type=Findings) == findings


def test_a_few_dates_in_another_layout_do_not_outvote_the_rest(tmp_path):
    cells = ["2024-01-02"] * 100 + ["May 5, 2024", "May 6, 2024", "May 15, 2024", "May 16, 2024"]
    offered = check_columns(tmp_path, cells).offers()["Use DATE, set 4 rows aside"]
    assert check_columns(tmp_path, cells, {"x": offered}).findings.bad_rows == 4


def test_a_type_is_not_said_to_fit_all_when_junk_follows_many_misfits(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_000)
    (remark,) = check_columns(tmp_path, [*(f"{n}.5" for n in range(300)), "tbc"], {"x": Edit(type=BIGINT)}).remarks()
    assert remark.message == "301 values would not fit BIGINT."


def test_a_key_edit_for_a_column_that_the_file_lacks_is_passed_over(tmp_path):
    key = {"x": Edit(primary_key=True), "gone": Edit(primary_key=True)}
    assert check_columns(tmp_path, ["1", "1"], key).problems() == [(3, "x", "1", "repeated-key")]
