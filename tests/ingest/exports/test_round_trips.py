"""What goes out comes back in, through the real readers."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import documents, exports, parts, sensitivity
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.recipe import TargetTable
from ingest.schema import Schema
from tests.ingest.checking import GivenFiles, check_files

AUTOMATIC = Options()


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    def open_content(content, name="rows.csv", options=AUTOMATIC):
        path = tmp_path_factory.mktemp("file") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return GivenFiles([InputFile(path, name)], options)

    return open_content


@pytest.fixture(scope="module")
def uploaded_again(opened, tmp_path_factory):
    def upload(rows, columns, format, options=AUTOMATIC):
        given = opened(b"".join(exports.stream([rows], columns, format)), f"rows.{format}", options)
        folder = tmp_path_factory.mktemp("check")
        table = TargetTable(schema=Schema(tuple(columns)), has_exported=lambda _: True)
        findings = check_files(given, folder=folder, table=table)
        assert (findings.questions, findings.causes) == ((), ())
        return parts.read_rows(folder, findings).collect()

    return upload


@pytest.mark.parametrize("format", exports.FORMATS)
def test_every_type_comes_back(every_type, uploaded_again, format):
    rows, columns = every_type
    assert uploaded_again(rows, columns, format).to_dicts() == rows.to_dicts()


@pytest.mark.parametrize("format", exports.FORMATS)
@pytest.mark.parametrize(
    "content",
    [
        'id,price,day\n1,"$1,200.50",25.03.2024\n2,$3.00,01.04.2024\n',
        "id,day,flag,zip\n1,03/25/24,yes,01970\n2,04/01/24,no,10115\n",
        "=id,'=a,a,a\n1,-x,@y,'z\n",
    ],
)
def test_a_table_from_a_file_with_its_own_spelling_takes_its_export(opened, uploaded_again, tmp_path, content, format):
    findings = check_files(opened(content), {}, tmp_path)
    rows = parts.read_rows(tmp_path, findings).collect().head(1)
    assert uploaded_again(rows, findings.schema.included, format).to_dicts() == rows.to_dicts()


def test_a_table_of_decimal_commas_asks_before_it_reads_its_exports_points(opened, uploaded_again, tmp_path):
    findings = check_files(opened("id;weight\n1;1,234\n2;2,5\n"), {}, tmp_path)
    rows, columns = parts.read_rows(tmp_path, findings).collect().head(1), findings.schema.included
    asked = check_files(
        opened(b"".join(exports.stream([rows], columns, "csv"))), table=TargetTable(schema=findings.schema)
    )
    assert [question.kind for question in asked.questions] == ["decimal_mark"]
    assert uploaded_again(rows, columns, "csv", Options(decimal_mark=".")).equals(rows)


@pytest.mark.parametrize("format", exports.FORMATS)
@pytest.mark.parametrize("names", [["a"], ["n", "a"]])
def test_awkward_text_comes_back(column, uploaded_again, format, names):
    texts = ["a;b;c", "a\r\nb", "\x01", "_x0041_", " padded ", "N/A", "#DIV/0!", '="007"', 'C:\\"new"\\', "1e5", "😀"]
    rows = pl.DataFrame({"n": range(len(texts)), "a": texts}).select(names)
    columns = [column(name, "BIGINT" if name == "n" else "STRING") for name in names]
    assert uploaded_again(rows, columns, format).to_dicts() == rows.to_dicts()


@given(texts=st.lists(st.text("'=+-@ \tx", min_size=1).map(lambda text: text + "x"), min_size=1))
@settings(max_examples=20)
def test_the_csv_guard_is_undone_exactly(column, uploaded_again, texts):
    rows = pl.DataFrame({"n": range(len(texts)), "a": texts})
    assert uploaded_again(rows, [column("n", "BIGINT"), column("a")], "csv").equals(rows)


def test_parquet_proposes_the_types_that_it_left_with(every_type, opened):
    rows, columns = every_type
    findings = check_files(opened(b"".join(exports.stream([rows], columns, "parquet")), "rows.parquet"))
    assert [column.type for column in findings.schema.columns] == [column.type for column in columns]


def described(reader):
    findings = check_files(reader, explain=True)
    return documents.describe(findings, AUTOMATIC, sensitivity.suggest(reader.sample.columns))


def scanned_with(document, opened, content, answers=AUTOMATIC, folder=None):
    parsed = documents.parse(json.dumps(document))
    reader = opened(content, options=answers.with_defaults(**parsed.options.given()))
    return check_files(reader, parsed.edits(reader.sample.columns), folder)


def test_an_unedited_document_gives_the_same_schema_also_for_a_file_saved_another_way(opened):
    content = "Day;Total;Note;Note;Mail\n25 Mar 2024;1,50 €;é;;a@example.com\n1 Apr 2024;2,00 €;ü;x;b@example.com\n"
    document = described(opened(content.encode("cp1252")))
    again = documents.describe(scanned_with(document, opened, content.replace(";", "\t")))
    assert again["bad_rows"] == 0
    for key in ("name", "header", "type", "nullable", "classification"):
        assert [each[key] for each in again["columns"]] == [each[key] for each in document["columns"]]
    assert document["columns"][-1]["classification"] == "confidential"


def test_an_edited_setting_applies(opened):
    document = described(opened("a,b\n1,2\n"))
    document["options"]["delimiter"] = ";"
    assert documents.parse(json.dumps(document)).options == Options(delimiter=";")


@pytest.mark.parametrize(
    ("content", "kind", "answer", "meant"),
    [
        ("n,a\n1,03/04/2024\n", "date_order", "mdy", "2024-03-04"),
        ("n,a\n1,03/04/2024\n", "date_order", "dmy", "2024-04-03"),
        ("n;a\n1;1,234\n", "decimal_mark", ",", "1.234"),
        ("n;a\n1;1,234\n", "decimal_mark", ".", "1234"),
        ("n,a\n1,25/04/65\n", "century", "past", "1965-04-25"),
    ],
)
def test_a_question_stays_open_until_it_is_answered(opened, tmp_path, content, kind, answer, meant):
    document = described(opened(content))
    assert [question.kind for question in scanned_with(document, opened, content).questions] == [kind]
    assert not scanned_with(document, opened, content, Options(**{kind: answer})).questions
    document["columns"][1][kind] = answer
    findings = scanned_with(document, opened, content, folder=tmp_path)
    assert (findings.questions, str(parts.read_rows(tmp_path, findings).collect()["a"][0])) == ((), meant)
    assert not scanned_with(documents.describe_schema(findings.schema), opened, content).questions


def test_a_declared_column_is_missing_only_if_the_whole_file_lacks_it(opened):
    document = documents.parse("columns: [{name: A, type: int}, {name: late, type: int}, {name: never, type: int}]")
    reader = opened('{"a": 1}\n' * 5 + '{"a": 1, "late": 2}\n', "rows.jsonl", Options(sample_rows=2))
    findings = check_files(reader, document.edits(reader.sample.columns))
    assert [str(column.type) for column in findings.schema.columns] == ["INT", "INT"]
    assert [problem.column for problem in document.missing(findings.schema)] == ["never"]
