import subprocess
import sys
from datetime import date

import pytest
from babel.dates import format_date

from ingest.column_types.languages import LANGUAGES
from ingest.schema import Edit
from ingest.types import DATE, TIMESTAMP
from tests.ingest.checking import check_columns
from tests.ingest.inference.helpers import kinds, saved


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024.02.03.", "2024-02-03"),
        ("2024. 2. 3.", "2024-02-03"),
        ("23.02.2024 г.", "2024-02-23"),
        ("２０２４／０２／０３", "2024-02-03"),
        ("1er AOUT 2024", "2024-08-01"),
        ("03. Mrz 24", "2024-03-03"),
        ("3 stycznia 2024 r.", "2024-01-03"),
        ("15-DEZ-24", "2024-12-15"),
        ("15-févr.-24", "2024-02-15"),
        ("3 MAYIS 2024", "2024-05-03"),
        ("3. März 2024 um 09:30", "2024-03-03T09:30:00"),
        ("2024年3月5日 09:30", "2024-03-05T09:30:00"),
        ("16-FEB-24 01.05.09.250000000 PM", "2024-02-16T13:05:09.250000"),
        ("16-FEB-24 01.05.09.000000 PM EUROPE/PARIS", "2024-02-16T12:05:09Z"),
        ("2024-01-15-10.30.00.123456", "2024-01-15T10:30:00.123456"),
        ("2024-06-15 10:00:00 CEST", "2024-06-15T08:00:00Z"),
        ("2024-06-15 10:00 GMT-5", "2024-06-15T15:00:00Z"),
        ("2024-06-15 10:00 UTC+5:30", "2024-06-15T04:30:00Z"),
        ("2024-06-15T10:00+02:00[Europe/Paris]", "2024-06-15T08:00:00Z"),
        ("Thu Mar 14 09:30:00 EDT 2024", "2024-03-14T13:30:00Z"),
        ("Thu Mar 14 2024 09:30:00 GMT+0100 (Central European Standard Time)", "2024-03-14T08:30:00Z"),
        ("14/Mar/2024:09:30:00 -0130", "2024-03-14T11:00:00Z"),
    ],
)
def test_dates_and_times_are_read_as_programs_and_people_write_them(tmp_path, cell, expected):
    result = check_columns(tmp_path, [cell])
    assert (result.values(), kinds(result)) == ([expected], [])


@pytest.mark.parametrize(
    "cell",
    [
        "2024-06-15 10:00 CST",
        "2024-06-15 10:00 IST",
        "2024-10-27 02:30 Europe/Paris",
        "2024-01-15-10.30.60",
        "vers 3 août 2024",
        "3 boxes 2024",
    ],
)
def test_what_names_no_single_moment_stays_text(tmp_path, cell):
    assert check_columns(tmp_path, [cell]).types["x"] == "STRING"


def test_a_chosen_zone_gives_its_own_abbreviations_their_meaning(tmp_path):
    edit = Edit(type=TIMESTAMP, zone="America/Chicago")
    result = check_columns(
        tmp_path, ["2024-01-15 10:00 CST", "2024-06-15 10:00 CDT", "2024-06-15 10:00 IST"], {"x": edit}
    )
    assert (result.values(), result.findings.bad_rows) == (["2024-01-15T16:00:00Z", "2024-06-15T15:00:00Z"], 1)


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_month_is_read_in_each_languages_own_layouts(tmp_path, code):
    days = [date(2024, month, 2 * month) for month in range(1, 13)]
    lengths = ["long", "full"]
    result = check_columns(tmp_path, [format_date(day, length, code) for length in lengths for day in days])
    assert (result.values(), kinds(result)) == ([day.isoformat() for day in days] * len(lengths), [])


def test_a_late_month_name_decides_the_language(tmp_path):
    result = check_columns(tmp_path, ["3 Jan 2024"] * 30 + ["3 mai 2024"] * 30 + ["3 août 2024"], sample_rows=2)
    assert result.values()[-2:] == ["2024-05-03", "2024-08-03"]


def test_a_name_that_is_another_month_in_another_language_is_a_question(tmp_path):
    cells = ["3 listopada 2024"]
    assert kinds(check_columns(tmp_path, cells)) == [("x", "month_language")]
    assert check_columns(tmp_path, cells, month_language="hr").values() == ["2024-10-03"]
    again = check_columns(tmp_path, cells, saved(DATE, date_order="named", month_language="pl"))
    assert (kinds(again), again.values()) == ([], ["2024-11-03"])
    assert kinds(check_columns(tmp_path, cells * 40 + ["3 grudnia 2024"], sample_rows=2)) == []


def test_english_dates_and_plain_text_do_not_load_babel():
    script = """
import sys
from ingest.inference import reading_of
for value in ("3 March 2024", "07-MAR-24", "2024-03-05T10:00:00", "12 High Street", "2024-W05", "INV-2024-12"):
    reading_of([value])
sys.exit("babel" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
