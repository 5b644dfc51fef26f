"""Stored text is retyped as an upload would read it, or the person is asked."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.types import BIGINT, BOOLEAN, DATE, DATETIME, DOUBLE, STRING, decimal
from scrydon.cli.tables import column as column_command
from scrydon.tables import deciding
from scrydon.tables.schemas import edit_schema

AS_TEXT = {"x": Edit(type=STRING)}
GERMAN, UNKNOWN, AMERICAN = "x;other\n{};1,5\n", "x;other\n{};a\n", 'x,other\n"{}",12/25/2026\n'


def file_of(kind, *cells):
    header, row = kind.splitlines()
    return "\n".join([header, *map(row.format, cells), ""])


def retype(table, column_type, actor=None, **answers):
    return edit_schema(actor=actor, table=table, edits={"x": Edit(type=column_type, **answers)})


def values(table):
    table.refresh_from_db()
    return table.stored.rows().collect()["x"].to_list()


@pytest.mark.parametrize(
    ("kind", "cells", "column_type", "expected"),
    [
        (GERMAN, ["2.037", "12"], BIGINT, [2037, 12]),
        (GERMAN, ["2.037", ""], DOUBLE, [2037, None]),
        (GERMAN, ["1.234,50 €"], decimal(9, 2), [Decimal("1234.50")]),
        (GERMAN, ["2.037", "1.5"], DOUBLE, [2.037, 1.5]),
        (GERMAN, ["25.03.2026", "01.02.2026"], DATE, [date(2026, 3, 25), date(2026, 2, 1)]),
        (GERMAN, ["25.03.2026 14:30"], DATETIME, [datetime(2026, 3, 25, 14, 30)]),
        (AMERICAN, ["2.037"], DOUBLE, [2.037]),
        (AMERICAN, ["2,037"], BIGINT, [2037]),
        (AMERICAN, ["03/04/2026"], DATE, [date(2026, 3, 4)]),
        (UNKNOWN, ["2.037"] * 300 + ["0,5"], DOUBLE, [2037] * 300 + [0.5]),
        (UNKNOWN, ["yes", "N"], BOOLEAN, [True, False]),
    ],
)
def test_text_is_read_as_the_tables_files_write_it(load, kind, cells, column_type, expected):
    table = load(file_of(kind, *cells), edits=AS_TEXT, read={"header": True}).table
    retype(table, column_type)
    assert values(table) == expected


@pytest.mark.parametrize(
    ("cell", "column_type", "answer", "expected"),
    [
        ("2.037", DOUBLE, {"decimal_mark": ","}, 2037),
        ("2.037", DOUBLE, {"decimal_mark": "."}, 2.037),
        ("03/04/2026", DATE, {"date_order": "dmy"}, date(2026, 4, 3)),
        ("25.03.55", DATE, {"century": "past"}, date(1955, 3, 25)),
    ],
)
def test_what_nothing_settles_is_asked_on_the_page(load, visit, owner, cell, column_type, answer, expected):
    table = load(file_of(UNKNOWN, cell), edits=AS_TEXT, read={"header": True}).table
    form = visit(owner, "column", table, "x")
    assert not form.tree.xpath("//input[@type='radio']")
    asked = form.press("Save", type=column_type.name)
    assert "The stored text does not show" in asked.errors[0]
    assert cell in asked.errors[0]
    assert set(asked.tree.xpath("//input[@type='radio']/@name")) == set(answer)
    assert values(table) == [cell]
    asked.press("Save", **answer)
    assert values(table) == [expected]


def test_the_command_takes_the_answer_as_a_flag(load):
    table = load(file_of(UNKNOWN, "2.037"), edits=AS_TEXT).table
    with pytest.raises(Refusal, match="',' for 2037"):
        column_command.main(["people", "x", "--type=BIGINT"], standalone_mode=False)
    column_command.main(["people", "x", "--type=BIGINT", "--decimal-mark=,"], standalone_mode=False)
    assert values(table) == [2037]


def test_the_answer_waits_for_review_with_the_edit(load, analyst, admin):
    table = load(file_of(UNKNOWN, "2.037"), edits=AS_TEXT).table
    change = retype(table, DOUBLE, analyst, decimal_mark=",")
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert values(table) == [2037]


@pytest.mark.parametrize("between", [[], ["26.03.2026"]])
def test_dates_come_back_from_text(load, between):
    table = load(file_of(GERMAN, "25.03.2026")).table
    retype(table, STRING)
    for cell in between:
        load(file_of(GERMAN, cell))
    retype(table, DATE)
    assert values(table) == [date(2026, 3, 25), date(2026, 3, 26)][: 1 + len(between)]


def test_after_a_round_trip_later_files_are_read_as_before(load):
    table = load(file_of(GERMAN, "2,5")).table
    retype(table, STRING)
    retype(table, DOUBLE)
    load(file_of(GERMAN, "2.037"))
    assert values(table) == [2.5, 2037]


@pytest.mark.parametrize("between", [[], ["1,5"]])
def test_a_fraction_that_became_text_is_not_taken_for_thousands(load, refused, between):
    table = load(file_of(GERMAN, "2,037")).table
    retype(table, STRING)
    for cell in between:
        load(file_of(GERMAN, cell))
    assert refused(retype, table, DOUBLE) == ["open-question"]


def test_dates_that_read_the_same_either_way_settle_nothing_for_later_files(load, refused):
    table = load(file_of(UNKNOWN, "01/01/2026"), edits=AS_TEXT).table
    retype(table, DATE)
    assert values(table) == [date(2026, 1, 1)]
    assert refused(load, file_of(UNKNOWN, "03/04/2026")) == ["open-question"]


def test_no_question_quotes_a_masked_value(load, refused, analyst):
    table = load(file_of(UNKNOWN, "2.037"), edits={"x": Edit(type=STRING, classification="confidential")}).table
    assert refused(retype, table, DOUBLE, analyst) == ["not-in-clear"]


def test_a_question_that_arises_during_review_tells_the_reviewer_no_masked_value(load, team, owner, admin):
    team.four_eyes = True
    team.save()
    edits = {"x": Edit(type=STRING, classification="confidential", masks={"admin": "redact"})}
    change = retype(load(file_of(UNKNOWN, "12"), edits=edits).table, DOUBLE, owner)
    load(file_of(UNKNOWN, "2.037"))
    with pytest.raises(Refusal, match="does not show") as refusal:
        deciding.amend(actor=admin, change=change, fingerprint=change.fingerprint, edits={"x": Edit(description="X")})
    assert "037" not in str(refusal.value)
