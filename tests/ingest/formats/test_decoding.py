import pytest

from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read, saved

ASCII_ROWS = b"id,item\n" + b"1,Stapler\n" * 120_000


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "Łódź"),
        ("utf-8-sig", "Café"),
        ("utf-16", "Łódź"),
        ("utf-16-le", "Café"),
        ("utf-16-be", "Café"),
        ("utf-32", "Café"),
        ("windows-1252", "£5.00"),
        ("windows-1252", "Bœuf à l’ancienne"),
        ("windows-1252", "Café"),
        ("windows-1252", "Jürgen"),
        ("windows-1252", "£5\0"),
        ("gb18030", "北京有限公司"),
        ("cp949", "서울 주식회사"),
        ("cp932", "鉛筆と消しゴムを買いました"),
    ],
)
def test_the_encoding_is_detected(tmp_path, encoding, word):
    table = read(tmp_path, f"id,item\n1,{word}\n2,Ink\n".encode(encoding))
    assert (table.headers, table.rows[0]) == (["id", "item"], ["1", word])
    assert ("encoding-guessed" in table.notices) != encoding.startswith("utf")


def test_a_guess_is_shown_with_a_word(tmp_path):
    reader = open_files([saved(tmp_path, "id,item\n1,Corner café\n".encode("cp1252"))], Options())
    assert [(each.problem.value, each.problem.setting) for each in reader.sample.notices] == [("café", "encoding")]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    table = read(tmp_path, ASCII_ROWS + "2,Café\n".encode(encoding))
    assert (table.rows[-1], table.options.encoding) == (["2", "Café"], encoding)


def test_the_encodings_to_choose_from_are_a_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRYDON_ENCODINGS", "utf-8,cp1257")
    assert read(tmp_path, "id,town\n1,Klaipėda\n".encode("cp1257")).rows == [["1", "Klaipėda"]]


@pytest.mark.parametrize("ending", [b"2,Caf\xe9\n", b"2,Ink,Caf\xe9\n", b"2,Caf\xc3"])
@pytest.mark.parametrize("rows", [1, 120_000])
def test_bytes_that_do_not_decode_are_refused_with_their_line(tmp_path, rows, ending):
    with pytest.raises(Refusal, match=f"Line {rows + 2:,} has bytes that are not utf-8"):
        read(tmp_path, b"id,item\n" + b"1,Stapler\n" * rows + ending, encoding="utf-8")
