import gzip
import hashlib
import io
import zipfile

import polars as pl
import pytest

from ingest.formats import open_files
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.checking import GivenFiles, check_files, with_steps
from tests.ingest.formats.text_tables import read, saved, table_of

CSV = b"id,item\n1,Pen\n2,Ink\n"
NOISE = hashlib.shake_128(b"noise").digest(4000)
ASCII_ROWS = b"id,item\n" + b"1,Stapler\n" * 120_000


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def encrypted(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


@pytest.mark.parametrize(
    ("name", "data", "format"),
    [
        ("a.json", CSV, "csv"),
        ("a.xlsx", CSV, "csv"),
        ("a.txt", CSV, "text"),
        ("a", b"[Order],[Item]\n1,Pen\n", "csv"),
        ("a.csv", b"[2023],[2024]\n1,2\n", "csv"),
        ("a.csv", b"<5,5 to 10\n1,2\n", "csv"),
        ("a.csv", b"<TICKER>,<DATE>\nA,2\n", "csv"),
        ("a.csv", b"PAR1,PAR2\n1,2\n", "csv"),
        ("a.csv", b' [{"a": 1}]', "json"),
        ("a.txt", b'// note\n{"a": 1}\n{"a": 2}', "json"),
        ("a.txt", b'```json\n[{"a": 1}]\n```', "json"),
        ("a.txt", b"[1, 2, 3]", "json"),
        ("a.txt", '[{"a": "é"}]'.encode("utf-16"), "json"),
        ("a.csv", b"<r><i>1</i><i>2</i></r>", "xml"),
        ("a.txt.gz", gzip.compress(CSV, mtime=0), "text"),
        ("a.zip", zipped(**{"in/a.csv": CSV, "__MACOSX/._a.csv": "x", ".DS_Store": "x", "README.md": "x"}), "csv"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_the_format_is_told_from_the_content(tmp_path, name, data, format):
    assert open_files([saved(tmp_path, data, name)], Options()).options.format == format


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (b"", "empty-file", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty-file", "empty"),
        (b",,\n,,\n", "empty-file", "empty"),
        (b"%PDF-1.4\n", "unknown-format", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "unknown-format", "picture"),
        (b"<!DOCTYPE html><html></html>", "unknown-format", "web page"),
        (NOISE, "unknown-format", "binary"),
        (bytes(4000), "unknown-format", "binary"),
        (gzip.compress(ASCII_ROWS, mtime=0)[:-30], "damaged-archive", "cut off"),
        (zipped(a=CSV)[:-30], "damaged-archive", "cut off"),
        (zipped(), "empty-archive", "empty"),
        (zipped(north=CSV, south=CSV), "several-files-in-archive", "north, south"),
        (encrypted(zipped(a=CSV)), "encrypted-archive", "password"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_what_is_not_data_is_refused_by_name(tmp_path, data, code, words):
    with pytest.raises(Refusal, match=words) as refusal:
        read(tmp_path, data)
    assert refusal.value.problems[0].code == code


@pytest.mark.parametrize("packed", [gzip.compress(ASCII_ROWS), zipped(a=ASCII_ROWS)], ids=["gzip", "zip"])
def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch, packed):
    monkeypatch.setenv("SCRYDON_MAX_UNPACKED_BYTES", "100000")
    with pytest.raises(Refusal, match="SCRYDON_MAX_UNPACKED_BYTES"):
        read(tmp_path, packed)


def test_a_gzip_that_is_still_arriving_has_a_sample(tmp_path):
    source = saved(tmp_path, gzip.compress(ASCII_ROWS)[:400], partial=True)
    assert open_files([source], Options()).sample.height > 100


def test_several_files_are_read_as_one_each_in_its_own_dialect(tmp_path):
    sources = [saved(tmp_path, CSV, "a.csv"), saved(tmp_path, "Title\nITEM;id\nLamp;3\n", "b.csv")]
    reader = with_steps(sources, Options(file_name_column="From"))
    read_blocks = [block.read() for block in reader.blocks()]
    assert [cells.origin.file for cells in read_blocks] == ["a.csv", "b.csv"]
    assert {field.key: cells.item() for field, cells in read_blocks[1].columns.items()} == {
        "id": "3",
        "item": "Lamp",
        "From": "b.csv",
    }
    assert list(reader.sample.columns) == list(read_blocks[0].columns)


def test_one_file_can_have_its_name_in_a_column(tmp_path):
    assert read(tmp_path, CSV, file_name_column="From").rows[0] == ["1", "Pen", "data.csv"]
    with pytest.raises(Refusal, match="must differ"):
        table_of(with_steps([saved(tmp_path, CSV)], Options(file_name_column="Item")))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("id,price\n1,2\n", "b.csv does not have the columns of a.csv: it lacks 'item'; it adds 'price'"),
        ("", "b.csv: The file is empty"),
    ],
)
def test_a_file_that_does_not_belong_is_named(tmp_path, second, message):
    with pytest.raises(Refusal, match=message):
        open_files([saved(tmp_path, CSV, "a.csv"), saved(tmp_path, second, "b.csv")], Options())


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.xls", "<html><body><p>Please sign in.</p></body></html>", "login page"),
        ("a.md", 'The data:\n\n```json\n[{"a": 1}]\n```\n', "inside the fence"),
    ],
)
def test_data_inside_a_document_is_refused_with_the_way_out(tmp_path, name, text, advice):
    with pytest.raises(Refusal) as refusal:
        read(tmp_path, text, name)
    assert advice in refusal.value.problems[0].fix


def test_no_file_or_column_is_lost_when_a_late_block_changes_a_type(tmp_path):
    for name, ticks in {"a": [0], "b": [0] * 20_000 + [1]}.items():
        pl.Series("at", ticks, pl.Datetime("ns")).to_frame().write_parquet(tmp_path / f"{name}.parquet")
    early, late = (InputFile.at(tmp_path / f"{name}.parquet") for name in "ab")
    assert headers_and_height([late], file_name_column="From") == (["at", "From"], 20_001)
    with pytest.raises(Refusal, match=r"b\.parquet: Its later rows have a different structure"):
        headers_and_height([early, late])


def headers_and_height(sources, **options):
    findings = check_files(GivenFiles(sources, Options(**options)))
    return [column.header for column in findings.schema.columns], findings.rows


def test_files_from_two_countries_do_not_settle_each_others_numbers(tmp_path):
    files = [saved(tmp_path, "item;kg\nA;1,5\n", "a.csv"), saved(tmp_path, "item,kg\nC,1.250\n", "b.csv")]
    for order in (files, files[::-1]):
        with pytest.raises(Refusal, match="is not delimited like"):
            open_files(order, Options())
    assert headers_and_height(files, decimal_mark=".") == (["item", "kg"], 2)


def test_documents_are_not_read_as_one_at_different_levels(tmp_path):
    order = "<order><id>1</id><line><id>1</id></line><line><id>2</id></line></order>"
    files = [saved(tmp_path, f"<all>{order * count}</all>", f"{count}.xml") for count in (2, 1)]
    with pytest.raises(Refusal, match="but 'line' in 1"):
        open_files(files, Options())
    assert headers_and_height(files, row_tag="order") == (["id", "line"], 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("id,x\n1,A-100.200\n", "id;x\n2;B-101.300\n"),
        ("id,x\n1,1.125\n", "id\tx\n2\t1.5\n"),
        ("id,x\n1,1.125\n", '[{"id": 2, "x": 2.5}]'),
    ],
)
def test_files_with_other_delimiters_are_read_as_one_where_no_mark_is_in_doubt(tmp_path, first, second):
    assert headers_and_height([saved(tmp_path, first, "a"), saved(tmp_path, second, "b")]) == (["id", "x"], 2)
