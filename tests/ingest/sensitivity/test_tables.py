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


NAMES = ["Anna Berg", "John Smith", "Maria Lopez"]
YES_NO, DAYS = ["yes", "no"], ["2024-03-01", "2024-03-02"]


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("BP", MEASURED, "health"),
        ("reading", ["120/80", "135/90"], "health"),
        ("why", ["Flu", "Stress", "Broken arm, fracture"], "health"),
        ("christened", DAYS, "religion"),
        ("ideo5", [1, 2, 3], "politics"),
        ("Immigration is too high", ["Agree", "Disagree"], "politics"),
        ("hourly_rate", MEASURED, "salary"),
        ("guardian", [f"Oluwaseun Ade{each}" for each in "abcdefghij"], "personal-name"),
    ],
)
def test_a_clue_counts_where_the_rows_are_people(header, values, kind):
    assert kinds(respondent=SERIAL, **{header: values}) == {header: kind}
    assert kinds(sensor=SERIAL, user_id=SERIAL, **{header: values}) == {}


@pytest.mark.parametrize(
    ("people", "topic", "kind"),
    [
        ({"age": AGES}, {"trt": [1, 2], "stage": [1, 2, 3], "x7": MEASURED}, "health"),
        ({"id": SERIAL}, {"spo2": MEASURED, "hr": MEASURED, "temp": MEASURED}, "health"),
        ({"member_id": SERIAL}, {"baptised": DAYS, "confirmed": DAYS, "ministry": ["Choir", "Youth"]}, "religion"),
        ({"sex": ["F", "M"]}, {"vote": [1, 2, 3], "q4": ["Favour", "Oppose"]}, "politics"),
        ({"emp_no": SERIAL}, {"gross": MEASURED, "tax": MEASURED, "net": MEASURED}, "salary"),
    ],
)
def test_vague_columns_together_show_what_a_table_is_about(people, topic, kind):
    assert kinds(**people, **topic) == dict.fromkeys(topic, kind)


@pytest.mark.parametrize(
    "columns",
    [
        {"account_health": ["Red", "Green"], "health_score": AGES, "pain_point": ["Price"], "stage": ["New", "Won"]},
        {"disabled": [True, False], "black_friday": YES_NO, "vote": [1, -1], "home": ["Leeds", "York"]},
        {"order_id": SERIAL, "weight": MEASURED, "gross": MEASURED, "tax": MEASURED, "net": MEASURED, "bonus": AGES},
        {"age": AGES, "race": ["5k", "10k"], "bib": MEASURED},
    ],
)
def test_a_business_file_that_names_people_has_only_their_names_flagged(columns):
    assert kinds(contact=NAMES, **columns) == {"contact": "personal-name"}


def test_food_has_cholesterol_too():
    assert kinds(item=SERIAL, cholesterol=MEASURED, fiber=MEASURED) == {}


@pytest.mark.parametrize(
    ("header", "kind"), [("Диагноз", "health"), ("民族", "ethnicity"), ("BLOODGROUP", "health"), ("ДИАГНОЗ", "health")]
)
def test_a_header_is_known_in_another_script_or_without_its_gaps(header, kind):
    assert kinds(**{header: ["x"]}) == {header: kind}


def test_a_file_is_judged_like_its_sample_and_no_inference_builds_on_itself(tmp_path):
    columns = table(employee_id=SERIAL, smoker=YES_NO, bp=MEASURED, weight=MEASURED, shirt=["S", "M", "L"], x=AGES)
    pl.DataFrame({field.header: values for field, values in columns.items()}).write_csv(path := tmp_path / "rows.csv")
    assert run(*GivenFiles([InputFile.at(path)], Options()).resolved()).suggestions == suggest(columns)


RARE_NAMES = [f"{given} Okonkwo" for given in ("Anna", "Ngozi", "Uche", "Dirk", "Ifeoma", "Obi", "Ada", "Emeka")]
MONEY = [f"{amount}.25" for amount in MEASURED]


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("Canvasser", RARE_NAMES, "personal-name"),
        ("ICE Number", ["07700 900123", "07700 900456"], "phone"),
        ("Sort Code", ["20-11-45", "40-02-17"], "iban"),
        ("House number", AGES, "street-address"),
        ("UNISON Subs", MONEY, "union-membership"),
        ("Access needs", ["Large print"], "disability"),
        ("Outcome", ["Arrest", "Summons", "Community resolution"], "criminal-record"),
        ("Salutation", ["Mr", "Mrs", "Dr"], None),
        ("Muslim", MEASURED, None),
    ],
)
def test_a_register_of_people_shows_kinds_under_headers_of_its_own(header, values, kind):
    assert kinds(respondent=SERIAL, **{header: values}).get(header) == kind


def test_the_other_amounts_of_a_payslip_are_pay():
    found = kinds(emp_no=SERIAL, gross=MONEY, tax=MONEY, net=MONEY, x9=MONEY, hours=MONEY)
    assert found == dict.fromkeys(["gross", "tax", "net", "x9"], "salary")


def test_a_charge_is_a_criminal_record_only_of_the_accused():
    assert kinds(inmate=SERIAL, charge=["A", "B"]) == {"charge": "criminal-record"}
    assert kinds(guest=SERIAL, charge=["A", "B"]) == {}


@pytest.mark.parametrize(
    ("header", "values", "is_health"),
    [
        ("Cubicle", [1, 2, 3], False),
        ("Seen by", ["AB", "CD"], False),
        ("Total", MONEY, False),
        ("Nº Historia", MEASURED, False),
        ("Status", ["Attended", "Cancelled", "Moved"], False),
        ("Form signed", YES_NO, False),
        ("Frame", ["Oakley", "Own brand"], False),
        ("Hearing", ["Normal", "Reduced"], True),
        ("Gait", ["Normal", "Unsteady"], True),
        ("Palpitations", YES_NO, True),
        ("MOD", ["ELCS", "SVD"], True),
        ("Review notes", ["Sleeps badly"], True),
        ("Theatre", ["Cardiology", "Oncology"], True),
    ],
)
def test_the_office_columns_of_a_clinic_are_not_health_data(header, values, is_health):
    assert kinds(patient=NAMES, diagnosis=["Gout"], **{header: values}).get(header) == ("health" if is_health else None)


def test_a_study_keeps_its_unexplained_labels_flagged():
    assert kinds(patient_id=SERIAL, Rhythm=["Sinus", "Paced"]) == health("Rhythm")


def test_those_who_answer_an_equality_survey_are_not_patients():
    found = kinds(age=AGES, sex=["F", "M"], religion=FAITHS, illness=YES_NO, q9=[1, 2, 3, 4, 5])
    assert found == {"religion": "religion", "illness": "health"}


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("Partner Name", [f"Oluwaseun Ade{each}" for each in "abcdefghij"], "personal-name"),
        ("Reach on", ["07700900123", "07700900456"], "phone"),
        ("Mailing", ["904 Austin Fork", "3 Rees Estate"], "street-address"),
        ("PAN", ["ABCPD1234E", "FGHPI5678J"], "national-id"),
        ("Tribe/Clan", ["A", "B"], "ethnicity"),
        ("504 Plan", YES_NO, "disability"),
        ("Level", ["Felony", "Misdemeanor"], "criminal-record"),
        ("Site", ["Victoria Park", "Anna Square"], None),
        ("Solicitor Firm", ["Douglas Pope", "Howard Doyle"], None),
    ],
)
def test_headers_and_values_are_read_together_among_described_people(header, values, kind):
    assert kinds(respondent=SERIAL, age=AGES, **{header: values}).get(header) == kind
