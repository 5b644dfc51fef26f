"""Tables of groups and things stay quiet, and any sign of a person brings the flags back."""

import pytest

from tests.ingest.sensitivity.test_tables import AGES, DAYS, DRUGS, FAITHS, MEASURED, NAMES, SERIAL, YES_NO, kinds

CARS = {"make": ["Ford"], "model": ["Transit"], "age": AGES, "diagnosis": ["Flat battery"]}
SCHOOLS = {"school": SERIAL, "gender": ["Mixed", "Girls"], "religion": FAITHS, "number_of_pupils": MEASURED}
HERD = {"ear_tag": SERIAL, "breed": ["Jersey"], "name": ["Anna", "Emma", "Rosa"], "dob": DAYS, "pregnant": YES_NO}


@pytest.mark.parametrize(
    "columns",
    [
        CARS,
        SCHOOLS,
        HERD,
        {"country": SERIAL, "median_age": AGES, "bmi": MEASURED, "income": MEASURED, "population": MEASURED},
        {"tree_id": SERIAL, "latin_name": ["Ilex"], "disease": ["Canker"]},
        {"line": SERIAL, "description": DRUGS, "on_hand": AGES, "reorder_level": AGES, "expiry": DAYS},
        {"dish": ["Dal"], "cuisine": ["Indian"], "cholesterol": MEASURED},
        {"sample_point": SERIAL, "nitrate": MEASURED, "lab_result": ["Pass"]},
    ],
)
def test_groups_and_things_are_quiet_unless_a_column_may_point_to_a_person(columns):
    assert kinds(**columns) == {}
    for person in ({"patient_id": AGES}, {"customer": SERIAL}, {"zq": ["a@example.com"]}, {"zq": NAMES}):
        assert kinds(**columns, **person).keys() & columns.keys(), person


@pytest.mark.parametrize(
    ("columns", "flagged"),
    [
        (SCHOOLS | {"school": ["Oak", "Elm"], "number_of_pupils": [300, 410]}, "religion"),
        (SCHOOLS | {"id": AGES}, "religion"),
        (CARS | {"diagnosis": ["Epilepsy", "Diabetes"]}, "diagnosis"),
        (CARS | {"convictions": YES_NO}, "convictions"),
        (HERD | {"name": NAMES}, "name"),
        ({"slip_no": SERIAL, "given": DAYS, "drug": DRUGS, "pack": [28], "stock": AGES}, "drug"),
    ],
)
def test_people_who_are_listed_with_their_school_car_or_animal_stay_flagged(columns, flagged):
    assert flagged in kinds(**columns)


def test_the_salaries_of_a_budget_are_nobodys_pay():
    headings = {"service": ["Housing", "Parks"], "premises": MEASURED, "variance": MEASURED}
    assert kinds(**headings, salaries=MEASURED) == {}
    assert kinds(**headings, salary=MEASURED) == {"salary": "salary"}
    for person in ({"employee": SERIAL}, {"id": AGES}, {"zq": NAMES}):
        assert "salaries" in kinds(**headings, **person, salaries=MEASURED), person


def test_the_health_of_a_pet_is_not_that_of_its_owner():
    pets = {"pet": ["Rex"], "species": ["Dog"], "breed": ["Pug"], "owner": NAMES, "vaccination": DAYS}
    assert kinds(**pets) == {"owner": "personal-name"}
    assert "owner_diagnosis" in kinds(**pets, owner_diagnosis=["Gout"])
    assert "vaccination" in kinds(**pets, bitten=DAYS)
    assert "vaccination" in kinds(resident=pets.pop("owner"), **pets)
