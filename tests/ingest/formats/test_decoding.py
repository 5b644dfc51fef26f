from dataclasses import replace

import pytest

from ingest.formats import open_files
from ingest.formats.decoding import guess_encoding, utf8_chunks, with_bad_bytes_marked
from ingest.formats.unpacking import unpack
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
        ("windows-1250", "Jiří Dvořák z Plzně"),
        ("windows-1250", "Michał Wójcik z Łodzi"),
        ("iso8859-2", "Paweł Śliwiński z Dąbrowy"),
        ("windows-1251", "Иван Петров"),
        ("koi8-r", "Иван Петров"),
        ("windows-1253", "Νίκος Παππάς"),
        ("windows-1254", "Ayşe Yılmaz"),
        ("windows-1255", "דוד כהן מירושלים"),
        ("big5", "臺北市有限公司"),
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


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        ('id,page\n1,"<meta charset=windows-1252>Café"\n'.encode(), "utf-8"),
        ("id,item\n1,Café\n2,Thé".encode()[:-1], "utf-8"),
        ("id,item\n1,Crème\n2,Café".encode("cp1252"), "windows-1252"),
    ],
)
def test_text_is_utf8_if_its_whole_characters_are(data, encoding):
    assert guess_encoding(data).encoding == encoding


def test_the_encodings_to_choose_from_are_a_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRYDON_ENCODINGS", "utf-8,cp1257")
    assert read(tmp_path, "id,town\n1,Klaipėda\n".encode("cp1257")).rows == [["1", "Klaipėda"]]


def examples_by_encoding(tmp_path, data):
    reader = open_files([saved(tmp_path, data)], Options())
    return {choice.value: choice.note for choice in reader.choices.get("encoding", ())}


def test_the_likely_encodings_are_offered_with_a_word_that_tells_them_apart(tmp_path):
    examples = examples_by_encoding(tmp_path, "id,name\n1,Novák\n2,Dvořák\n3,Jiří\n".encode("cp1250"))
    assert next(iter(examples.items())) == ("windows-1250", "Dvořák")
    assert examples["windows-1252"] == "Dvoøák"


def test_the_right_encoding_is_offered_where_there_is_too_little_text_to_guess_it(tmp_path):
    assert examples_by_encoding(tmp_path, "id,town\n1,Plzeň\n".encode("cp1250"))["windows-1250"] == "Plzeň"


def test_utf8_is_offered_for_a_file_that_one_damaged_byte_keeps_from_being_utf8(tmp_path):
    assert examples_by_encoding(tmp_path, "id,town\n1,Málaga\n".encode() + b"2,Caf\xe9\n")["utf-8"] == "Málaga"


def test_unicode_needs_no_choice(tmp_path):
    assert examples_by_encoding(tmp_path, "id,town\n1,Łódź\n".encode()) == {}


def rejects_and_height(tmp_path, data, **settings):
    blocks = [block.read() for block in open_files([saved(tmp_path, data)], Options(**settings)).blocks()]
    rejects = [(reject.row, reject.problem.code, reject.text) for cells in blocks for reject in cells.rejects]
    return rejects, sum(cells.height for cells in blocks)


@pytest.mark.parametrize(
    ("ending", "code", "text"),
    [
        (b"2,Caf\xe9\n", "wrong-encoding", r"2,Caf\xE9"),
        (b"2,Ink,Caf\xe9\n", "surplus-cells", r"2,Ink,Caf\xE9"),
        (b"2,Caf\xc3", "wrong-encoding", r"2,Caf\xC3"),
    ],
)
@pytest.mark.parametrize("rows", [5, 120_000])
def test_bytes_that_do_not_decode_make_a_bad_row(tmp_path, rows, ending, code, text):
    data = b"id,item\n" + b"1,Stapler\n" * rows + ending
    assert rejects_and_height(tmp_path, data, encoding="utf-8") == ([(rows + 2, code, text)], rows)


def test_a_byte_that_a_code_page_lacks_makes_a_bad_row(tmp_path):
    data = b"id,item\n1,Caf\xe9\n2,In\x81k\n3,Pen\n"
    assert rejects_and_height(tmp_path, data, encoding="cp1252") == ([(3, "wrong-encoding", r"2,In\x81k")], 2)


def test_bytes_that_do_not_decode_make_a_bad_json_record(tmp_path):
    data = b'{"a": "Ink"}\n{"a": "Caf\xe9"}\n{"a": "Pen"}\n'
    assert rejects_and_height(tmp_path, data, encoding="utf-8") == ([(2, "wrong-encoding", r'{"a": "Caf\xE9"}')], 2)


def test_a_replacement_character_that_the_file_holds_is_a_value(tmp_path):
    assert read(tmp_path, "id,item\n1,Caf\ufffd\n".encode()).rows == [["1", "Caf\ufffd"]]


def test_a_file_that_cannot_be_decoded_at_all_is_refused(tmp_path):
    with pytest.raises(Refusal, match="not utf-16 text"):
        read(tmp_path, "id,item\n1,Ink\n".encode("utf-16-le"), encoding="utf-16")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("row", "options"), [("{},{}\n", {}), ("{:4}{}\n", {"breaks": "4"}), ("{:4}{}\n", {})])
def test_no_valid_character_is_taken_for_a_bad_byte_or_dropped(tmp_path, encoding, row, options):
    rows = [[str(number), f"a{chr(code)}E9"] for number, code in enumerate([*range(0xFDD0, 0xFDF0), 0xFFFD, 0xFFFF])]
    text = "".join(row.format(*cells) for cells in [["id", "name"], *rows])
    table = read(tmp_path, text.encode(encoding), encoding=encoding, **options)
    assert (table.rows, table.rejects) == (rows, [])


def test_a_bad_byte_just_before_a_column_break_makes_a_bad_row(tmp_path):
    table = read(tmp_path, b"nameid\nAnna1\nZoe\xe92\nOtto3\n", encoding="utf-8", breaks="4", header=True)
    assert (table.rows, len(table.rejects)) == ([["Anna", "1"], ["Otto", "3"]], 1)


@pytest.mark.parametrize("size", range(1, 10))
def test_the_text_does_not_depend_on_where_its_bytes_are_cut(tmp_path, size):
    data = "Café €5 😀\n".encode() * 3 + b"\xe2\x82" + "é€".encode() + b"\xff" + "😀 Łódź".encode() + b"\xf0\x9f"
    content = replace(unpack(saved(tmp_path, data)), encoding="utf-8")
    assert b"".join(chunk.data for chunk in utf8_chunks(content, size)) == with_bad_bytes_marked(data)
