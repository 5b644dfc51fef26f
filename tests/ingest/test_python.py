import subprocess
import sys
from datetime import date, time
from decimal import Decimal

import pandas as pd
import pytest

import ingest

TEXT = """id,price,day,paid at,opens,ok,zip
9007199254740993,$1.10,2024-03-04,2024-03-04T09:15:00+01:00,08:30,yes,01970
,$2.00,,,,,10115
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "orders.csv").write_text(TEXT)
    return tmp_path / "orders.csv"


def test_read_gives_faithful_dtypes(path):
    frame = ingest.read(path)
    assert frame.iloc[0].tolist() == [
        9007199254740993,
        Decimal("1.10"),
        date(2024, 3, 4),
        pd.Timestamp("2024-03-04T08:15:00Z"),
        time(8, 30),
        True,
        "01970",
    ]
    assert (str(frame["id"].dtype), str(frame["ok"].dtype)) == ("Int64", "boolean")
    assert frame.iloc[1].isna().tolist() == [True, False, True, True, True, True, False]


def test_read_refuses_an_open_question_until_a_setting_answers_it(tmp_path):
    (path := tmp_path / "due.csv").write_text("name,due\na,03/04/2024\n")
    with pytest.raises(ingest.Refusal, match="3 April 2024"):
        ingest.read(path)
    assert ingest.read(str(path), date_order="mdy")["due"].tolist() == [date(2024, 3, 4)]


def test_read_enforces_a_declared_schema(path, tmp_path):
    (schema := tmp_path / "schema.yaml").write_text("columns:\n- {name: zip, type: INT}\n")
    with pytest.raises(ingest.Refusal, match="01970"):
        ingest.read(path, schema=schema)
    assert ingest.read(path, schema=schema, bad_rows="skip")["zip"].tolist() == [10115]


def test_infer_needs_neither_django_nor_pandas(path):
    code = f"import ingest, sys; print(ingest.infer({str(path)!r}).rows, {{'django', 'pandas'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "2 set()\n"


@pytest.mark.parametrize(
    "text",
    [
        "id,city,pay\n1,Oslo,100\n2,Rome,200\n3,Bern,300\n",
        "city,pay\nOslo,100\nRome,200\nBern,300\n",
        "Id;Menge;Preis\n1;2;1,50\n2;12;2,25\n3;7;3,75\n",
    ],
)
def test_a_tidy_file_whose_last_row_happens_to_add_up_raises_no_question(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert len(ingest.read(tmp_path / "a.csv")) == 3
