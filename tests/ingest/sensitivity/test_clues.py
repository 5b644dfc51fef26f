"""Rows that name somebody: whose name it is, and what else is said of them."""

import pytest

from tests.ingest.sensitivity.test_tables import AGES, DAYS, MEASURED, NAMES, SERIAL, YES_NO, kinds

TICKETS = {"ticket": SERIAL, "caller": NAMES, "sla": YES_NO, "resolution": ["Replaced"], "symptom": ["No display"]}


def test_a_small_team_is_known_by_its_full_names_even_among_things():
    team = ["Anna Berg", "Xolani Dube", "Tuan Pham", "Ngaio Reti"]
    assert kinds(order=SERIAL, email=["a@example.com"], approved_by=team)["approved_by"] == "personal-name"
    assert "approved_by" not in kinds(order=SERIAL, email=["a@example.com"], approved_by=["Head Office", "Night Shift"])


def test_what_is_named_after_somebody_is_no_person():
    assert kinds(zq=["Mary Berg Trust", "Thomas Dube Fund", "John Reti Academy"]) == {}
    assert kinds(zq=["Mary Park", "Thomas Park", "John Park"]) == {"zq": "personal-name"}


def test_one_word_for_a_thing_does_not_hide_a_record_of_people():
    found = kinds(name=NAMES, age=AGES, order_type=["A"], offence=["x", "y"])
    assert found["offence"] == "criminal-record"


def test_a_phrase_counts_though_its_first_word_is_an_everyday_one():
    assert kinds(volunteer=NAMES, dbs_result=["Clear"])["dbs_result"] == "criminal-record"


def test_what_became_of_an_appointment_is_not_health_data():
    found = kinds(patient_id=SERIAL, status=["Attended", "Cancelled"], outcome=["Attended", "Worse", "Better"])
    assert found == {"outcome": "health"}


def test_the_symptom_of_a_machine_is_not_that_of_whoever_reported_it():
    assert kinds(**TICKETS) == {"caller": "personal-name"}


@pytest.mark.parametrize("sign", [{"symptom": ["Migraine"]}, {"dob": DAYS}, {"medication": ["x"]}, {"mrn": SERIAL}])
def test_any_sign_of_a_patient_keeps_a_tickets_symptom_flagged(sign):
    assert kinds(**TICKETS | sign)["symptom"] == "health"


def test_tallies_by_place_are_quiet_unless_other_numbers_may_tell_people_apart():
    tallies = {"borough": ["Brent", "Ealing"], "group": ["Burglary", "Robbery", "Shoplifting"], "offences": MEASURED}
    assert kinds(**tallies) == {}
    assert kinds(**tallies, zq=AGES)["group"] == "criminal-record"
