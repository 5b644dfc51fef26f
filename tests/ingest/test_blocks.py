"""However few bytes its rows take, a block has only so many rows and cells, so a small file cannot fill the memory."""

import json

import pytest

from ingest import blocks
from ingest.input_file import InputFile
from ingest.options import Options
from tests.ingest.checking import GivenFiles, check_files
from tests.ingest.formats.documents import read, refusal

ROWS, CELLS = 2000, 30_000
SPARSE = [{f"k{row % 50}": row, f"k{row * 7 % 50}": row} for row in range(2500)]
LATE_KEYS = [{"k0": 1, "k1": 2}] * 1900 + [{f"k{key}": key for key in range(50)}]


def as_xml(records):
    rows = ("".join(f"<{key}>{value}</{key}>" for key, value in record.items()) for record in records)
    return "<r>" + "".join(f"<row>{row}</row>" for row in rows) + "</r>"


def shrink_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ROWS", ROWS)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", CELLS)
    monkeypatch.setattr("ingest.formats.delimited.cutting._SHEET_ROWS", ROWS)


NESTED = [json.dumps({"id": row, "to": record}) + "\n" for row, record in enumerate(SPARSE)]
FILES = {
    "blank-lines.csv": ("a,b\n1,2\n3,4\n5,6\n" + "\n" * 30_000 + "7,8\n", {}),
    "only-delimiters.csv": ("a,b,c\n1,2,3\n3,4,5\n5,6,7\n" + ",,\r\n" * 30_000 + "7,8,9\n", {}),
    "bad-rows.csv": ("a,b\n" + "1,2\n" * 300 + "1,2,3\n" * 10_000, {}),
    "empty-records.jsonl": ('{"a": 1}\n' + "{}\n" * 10_000, {}),
    "sparse.json": (json.dumps(SPARSE), {}),
    "late-keys.json": (json.dumps(LATE_KEYS), {"sample_rows": 10}),
    "late-cells.json": (json.dumps([["a", "b"]] + [[1, 2]] * 1900 + [list(range(50))]), {"sample_rows": 10}),
    "sparse.xml": (as_xml(SPARSE), {}),
    "late-keys.xml": (as_xml(LATE_KEYS), {"sample_rows": 10}),
    "expanded.jsonl": ("".join([*NESTED[:1000], "{oops\n", *NESTED[1000:], "{oops\n"]), {"expand": ("to",)}),
}


@pytest.mark.parametrize("name", FILES)
def test_blocks_are_small_and_hold_the_same_rows(tmp_path, monkeypatch, name):
    text, options = FILES[name]
    expected = read(text, name, **options)
    shrink_blocks(monkeypatch)
    table = read(text, name, folder=tmp_path, **options)
    assert (table.headers, table.rows, table.rejects) == (expected.headers, expected.rows, expected.rejects)
    found = [block.read() for block in table.reader.blocks()]
    assert max(cells.span for cells in found) <= 3 * ROWS  # The last block takes in the few rows that follow it.
    assert max(cells.height * len(cells.columns) for cells in [table.reader.sample, *found]) <= CELLS


def test_late_keys_in_one_of_several_files_are_read(tmp_path, monkeypatch):
    shrink_blocks(monkeypatch)
    (tmp_path / "a.json").write_text(json.dumps(LATE_KEYS[:5]))
    (tmp_path / "b.json").write_text(json.dumps(LATE_KEYS))
    findings = check_files(
        GivenFiles([InputFile.at(tmp_path / name) for name in ("a.json", "b.json")], Options(sample_rows=10))
    )
    assert (findings.rows, len(findings.schema.columns)) == (5 + len(LATE_KEYS), 50)


def test_too_many_blank_lines_above_the_table_are_refused_at_a_stated_limit(monkeypatch):
    monkeypatch.setattr("ingest.formats.delimited.reader._MOST_EMPTY_ROWS", 1000)
    assert "first 1,000 lines" in refusal("\n" * 2000 + "a,b\n1,2\n", "a.csv").message


def test_too_many_cells_above_the_table_are_refused_at_a_stated_limit():
    row = ",".join(f"c{number}" for number in range(2000))
    assert "first 20,000,000 cells" in refusal("\n" * 10_001 + f"{row}\n" * 3, "a.csv").message
