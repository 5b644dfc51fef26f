"""What a column means depends on what the table's rows are."""

import polars as pl
import pytest

from ingest.blocks import Field
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import run
from ingest.sensitivity import suggest
from tests.ingest.checking import GivenFiles

ROWS = 40
SERIAL = [f"K{n:05}" for n in range(ROWS)]
AGES, MEASURED = list(range(20, 60)), list(range(120, 160))
DRUGS = ["Ramipril", "Simvastatin", "Amoxicillin"]
FAITHS = ["Catholic", "Muslim", "Hindu"]


def table(**columns):
    return {Field(header, header): pl.Series((values * ROWS)[:ROWS]) for header, values in columns.items()}


def kinds(**columns):
    return {key: each.kind for key, each in suggest(table(**columns)).items()}


def health(*headers):
    return dict.fromkeys(headers, "health")


def test_a_treatment_is_health_data_only_beside_other_health_data():
    assert kinds(plot=["B"], treatment=["B"]) == {}
    assert kinds(ward=["B"], diagnosis=["B"], treatment=["B"]) == health("diagnosis", "treatment")


def test_what_is_recorded_of_patients_is_health_data_but_ids_dates_and_background_are_not():
    assert kinds(
        patient_id=AGES,
        TXN=SERIAL,
        seen=["2024-03-01", "2024-03-02"],
        age=AGES,
        room=["eye", "mdc"],
        total_charges=[10.5, 99.0],
        email=["a@example.com"],
        diagnosis=["Gout"],
        GESTAGE=[38.5, 40.0],
        fbs=[True, False],
        notes=["Worse at night"],
    ) == {"email": "email"} | health("diagnosis", "GESTAGE", "fbs", "notes")


def test_people_with_a_clinical_measurement_are_patients():
    found = kinds(age=AGES, sex=[0, 1], chol=MEASURED, trestbps=MEASURED, cp=[1, 2, 3])
    assert found == health("chol", "trestbps", "cp")


@pytest.mark.parametrize(
    "people",
    [
        {"employee_id": SERIAL, "smoker": ["yes", "no"], "patient_facing": ["yes", "no"]},
        {"student": SERIAL, "bmi": MEASURED},
        {"age": AGES},
    ],
)
def test_health_data_in_a_list_kept_for_another_reason_does_not_spread(people):
    found = kinds(**people, allergies=["Nuts"], shirt=["S", "M"], score=MEASURED)
    assert found.keys() - {"smoker", "bmi"} == {"allergies"}


def test_a_vague_header_over_codes_counts_among_people_with_another_special_category():
    assert kinds(age=AGES, race=[1, 2, 3]) == {}
    assert kinds(age=AGES, race=[1, 2, 3], religion=[1, 2]) == {"race": "ethnicity", "religion": "religion"}


@pytest.mark.parametrize(
    "columns",
    [
        {"region": ["North", "South"], "religion": FAITHS, "count": MEASURED},
        {"year": [2023, 2024], "disease": ["Gout", "Malaria"], "new_cases": MEASURED},
        {"sku": SERIAL, "medicine": DRUGS, "price": [1.5, 2.5]},
    ],
)
def test_statistics_and_catalogues_stay_quiet_unless_a_row_may_be_a_person(columns):
    assert kinds(**columns) == {}
    for person in (
        {"id": AGES},
        {"zq": SERIAL},
        {"zq": AGES[:15]},
        {"customer": ["a", "b"]},
        {"zq": ["a@example.com"]},
        {"Name": ["Xq", "Zq"]},
        {"postcode": ["AB1 2CD", "EF3 4GH"]},
    ):
        assert kinds(**columns, **person).keys() & {"religion", "disease", "medicine"}, person


def test_goods_with_a_date_or_a_religion_may_be_somebodys():
    assert kinds(sku=SERIAL, medicine=DRUGS, sold=["2024-03-01"]) == health("medicine")
    assert kinds(sku=SERIAL, religion=FAITHS) == {"religion": "religion"}


@pytest.mark.parametrize(
    ("header", "row", "early", "late", "expected"),
    [
        ("religion,count,remark", "Hindu,3,", "ok", "ok", {}),
        ("religion,count,remark", "Hindu,3,", "ok", "a@example.com", {"religion": "religion", "remark": "email"}),
        ("patient,fbs,diagnosis", "7,1,", "", "Gout", health("fbs", "diagnosis")),
    ],
)
def test_a_file_is_judged_with_what_its_last_rows_show(tmp_path, header, row, early, late, expected):
    path = tmp_path / "rows.csv"
    path.write_text(f"{header}\n" + f"{row}{early}\n" * 200_000 + f"{row}{late}\n" * 300)
    result = run(*GivenFiles([InputFile.at(path)], Options()).resolved())
    assert {key: each.kind for key, each in result.suggestions.items()} == expected
