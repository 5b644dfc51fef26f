"""The special categories and a plain `Name`, which show in words and not in shapes."""

import polars as pl
import pytest

from ingest.blocks import Field
from ingest.column_kinds import COLUMN_KINDS
from ingest.sensitivity import suggest
from ingest.sensitivity.kinds import KINDS
from ingest.sensitivity.vocabularies import VOCABULARIES


def suggestion(header, values):
    return suggest({Field(header, header): pl.Series(values)}).get(header)


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("diagnosis", ["under observation"], "health"),
        ("hiv_status", ["positive", "negative"], "health"),
        ("has_diabetes", [True, False], "health"),
        ("Nebendiagnose", pl.Series([None], dtype=pl.String), "health"),
        ("c1", ["E11.9", "I10", "J45.0", "M54.5"], "health"),
        ("c1", ["Ramipril 5 mg", "Simvastatin 20 mg", "Amoxicillin"], "health"),
        ("Disabled", ["Yes", "No", "Prefer not to say"], "disability"),
        ("Religión", [1, 2, 3], "religion"),
        ("c1", ["katholisch", "evangelisch", "keine Angabe"], "religion"),
        ("ethnicity", ["A1", "B2"], "ethnicity"),
        ("race", ["White", "Black"], "ethnicity"),
        ("c1", ["Heterosexual", "Gay", "Bisexual"], "sexual-orientation"),
        ("party", ["Labour", "Conservative"], "politics"),
        ("union", ["yes", "no"], "union-membership"),
        ("TU Member", ["Yes", "No"], "union-membership"),
        ("Name", ["N/D", "Vacant", "N/D", "MOCKFORD, GARETH", "T. Examplar"], "personal-name"),
        ("Actual Pay Floor (£)", ["85000", "0"], "salary"),
    ],
)
def test_a_kind_is_noticed_and_the_reason_quotes_no_value(header, values, kind):
    found = suggestion(header, values)
    assert (found.kind, found.level) == (kind, COLUMN_KINDS[kind].level)
    assert not any(isinstance(each, str) and len(each) > 3 and each in found.reason for each in values)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("race_number", ["1", "2", "3"]),
        ("race", ["London Marathon", "Great North Run"]),
        ("health_check", ["ok", "failed"]),
        ("health_check", ["yes", "no"]),
        ("disabled", ["true", "false"]),
        ("colour", ["White", "Black"]),
        ("orientation", ["portrait", "landscape"]),
        ("third_party", ["yes", "no"]),
        ("diabetes_prevalence", ["7.1", "8.0"]),
        ("Asthma", ["1204", "877"]),
        ("shelf", ["A01.1", "A02.4", "B07.2", "C01.1"]),
        ("month", ["April", "March", "May"]),
        ("Name", ["Oak Table", "St Anna", "Peter Sons Ltd"]),
    ],
)
def test_a_harmless_twin_stays_quiet(header, values):
    assert suggestion(header, values) is None


def test_every_kind_that_is_detected_can_be_stored():
    assert {each.name for each in KINDS} | {each.kind for each in VOCABULARIES} <= COLUMN_KINDS.keys()
