"""Nobody changes or erases rows that they cannot see, or learns of them by trying."""

import pytest
from django.core.exceptions import PermissionDenied

from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import MergeSpellings, SpellingGroup
from ingest.types import ColumnType
from scrydon.accounts.models import ReviewPolicy
from scrydon.tables import correcting, deciding, filtering, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Change, Status
from scrydon.tables.reading import ChangeView, history

HEADER = "id,region,amount\n"
HIDDEN = [(1, "South", 10), (3, "West", 30), (5, None, 50)]


@pytest.fixture
def north(team, sales, only, analyst, load):
    """`north(text, …)` loads as an analyst who gets only the North, in a team that reviews nothing."""
    team.review_policy = ReviewPolicy.NEVER
    team.save()
    only("analyst", "region=North")
    return lambda text, **chosen: load(text, analyst, name="sales", **chosen)


@pytest.fixture
def in_north(sales, rows):
    """Give the rows of the North, having checked that all others are as they were."""

    def read():
        assert [row for row in rows(sales) if row[1] != "North"] == HIDDEN
        return [(row[0], row[2]) for row in rows(sales) if row[1] == "North"]

    return read


def test_each_mode_writes_and_counts_only_the_uploaders_rows(north, in_north):
    plan = north(HEADER + "6,North,60\n", dry_run=True).plan
    assert (plan.inserted, plan.unchanged) == (1, 2)
    north("id,amount\n2,21\n", mode="upsert")
    assert in_north() == [(2, 21), (4, 40)]

    some = {"mode": "replace", "where": ("amount>=30",)}
    plan = north(HEADER + "7,North,70\n", dry_run=True, **some).plan
    assert (plan.removed, plan.unchanged) == (1, 1)
    own = north(HEADER + "7,North,70\n", **some)
    north(HEADER + "8,North,80\n", mode="replace", replaces=own.version.number)
    assert in_north() == [(2, 21), (8, 80)]

    plan = north(HEADER + "2,North,22\n", mode="replace", dry_run=True).plan
    assert (plan.changed, plan.removed, plan.unchanged) == (1, 1, 0)
    assert north(HEADER + "2,North,22\n", mode="replace").receipt.removed == 2
    assert in_north() == [(2, 22)]


def test_a_load_cannot_reach_other_rows(north, in_north, refused):
    for mode in ("append", "upsert", "replace"):
        assert refused(north, HEADER + "9,South,1\n", mode=mode) == ["outside-your-rows"]
        assert refused(north, HEADER + "1,North,1\n", mode=mode) == ["key-taken"]
    assert refused(north, HEADER + "2,South,1\n", mode="upsert") == ["outside-your-rows"]
    assert refused(north, "id,amount\n9,1\n") == ["outside-your-rows"]
    assert refused(north, HEADER + "9,North,1\n", mode="replace", replaces=1) == ["not-replaceable"]
    assert refused(north, HEADER + "9,North,lots\n", edits={"amount": Edit(type=ColumnType("STRING"))}) == [
        "not-every-row"
    ]
    assert in_north() == [(2, 20), (4, 40)]


def test_only_submitting_tells_that_a_key_is_taken_and_not_which(north):
    for mode in ("append", "upsert", "replace"):
        hidden, free = (north(f"{HEADER}{key},North,1\n", mode=mode, dry_run=True) for key in (1, 9))
        assert (hidden.plan, hidden.problems) == (free.plan, ())
    answers = set()
    for keys in ((1, 8), (8, 3), (1, 3)):
        with pytest.raises(Refusal) as refusal:
            north(HEADER + "".join(f"{key},North,1\n" for key in keys), bad_rows="skip")
        answers.add(refusal.value.problems)
    assert len(answers) == 1


def test_a_filter_on_a_masked_column_cannot_be_guessed_by_loading(north, sales, refused):
    schemas.edit_schema(actor=None, table=sales, edits={"region": Edit(classification="confidential")})
    assert refused(north, HEADER + "9,North,1\n") == refused(north, HEADER + "9,South,1\n") == ["masked-filter"]


def test_deleting_and_correcting_go_by_the_rows_that_were_shown(north, sales, analyst, in_north, refused):
    def correct(*cell):
        correction = correcting.Correction(sales.current.number, *cell)
        return correcting.correct_cell(actor=analyst, table=sales, correction=correction)

    assert refused(correct, 3, "amount", "30", "0") == ["rows-changed"]
    assert refused(correct, 1, "region", "North", "South") == ["outside-your-rows"]
    change = correct(2, "amount", "40", "41")
    assert in_north() == [(2, 20), (4, 41)]
    assert [ChangeView(reader=each, change=change).fixes[0].row for each in (analyst, None)] == [2, 4]
    assert refused(undoing.delete_rows, actor=analyst, table=sales, filters=[], count=5) == ["count-changed"]
    undoing.delete_rows(actor=analyst, table=sales, filters=[], count=2)
    assert in_north() == []


def test_what_touches_every_row_is_refused(north, sales, analyst, refused):
    assert refused(undoing.restore, actor=analyst, table=sales, version=1) == ["not-every-row"]
    edits = [
        Edit(type=ColumnType("BIGINT")),
        Edit(include=False),
        Edit(nullable=False),
        Edit(classification="public"),
    ]
    for edit in edits:
        assert refused(schemas.edit_schema, actor=analyst, table=sales, edits={"region": edit}) == ["not-every-row"]
    assert "not-every-row" in refused(
        schemas.edit_schema, actor=analyst, table=sales, edits={"id": Edit(primary_key=False)}
    )
    schemas.edit_schema(actor=analyst, table=sales, edits={"amount": Edit(description="Net")})


def test_a_filtered_admin_neither_sees_nor_decides_the_changes_of_others(
    sales, only, load, analyst, admin, owner, refused, in_north
):
    only("person:analyst", "region=North")
    only("admin", "region=South")
    change = load(HEADER + "9,North,90\n", analyst, name="sales", mode="replace")
    assert change not in Change.objects.visible_to(admin)
    with pytest.raises(PermissionDenied):
        ChangeView(reader=admin, change=change)
    assert refused(deciding.approve, actor=admin, change=change, fingerprint=change.fingerprint) == ["not-every-row"]
    plan = ChangeView(reader=owner, change=change).plan()
    assert (plan.removed, plan.unchanged) == (2, 3)
    deciding.approve(actor=owner, change=change, fingerprint=change.fingerprint)
    assert in_north() == [(9, 90)]
    sales.refresh_from_db()
    latest = history(reader=admin, table=sales)[0].document()
    assert (latest["summary"], latest["rows"], latest["receipt"]) == ("Load", None, None)
    assert history(reader=analyst, table=sales)[0].receipt.removed == 2


def test_a_waiting_change_is_void_once_its_author_no_longer_sees_its_rows(sales, only, load, analyst):
    waiting = [
        load(HEADER + "9,North,90\n", analyst, name="sales", mode="replace"),
        undoing.delete_rows(actor=analyst, table=sales, filters=[], count=5),
    ]
    only("analyst", "region=North")
    deciding.void_outdated()
    assert {Change.objects.get(pk=each.pk).status for each in waiting} == {Status.VOID}


def test_a_file_is_compared_only_with_the_uploaders_rows(team, load, analyst, refused):
    team.review_policy = ReviewPolicy.NEVER
    team.save()
    south, north = ("".join(f"2024-01-0{day},{region}\n" for day in (1, 2, 3)) for region in ("South", "North"))
    load(f"day,region\n{south}", name="visits")
    table = load(f"day,region\n{north}", name="visits").table
    filtering.set_row_filter(actor=None, table=table, audience="analyst", tests=[Filter("region", "eq", "North")])
    assert refused(load, f"day,region\n{north}", analyst, name="visits") == ["rows-exist"]
    for chosen in ({}, {"skip_existing": True}):
        assert refused(load, f"day,region\n{south}", analyst, name="visits", **chosen) == ["outside-your-rows"]


def test_a_load_may_widen_a_type_and_a_hidden_value_in_its_way_is_not_quoted(north, load, sales, analyst, rows):
    load(HEADER + "6,South,123456789012345678\n", name="sales")
    with pytest.raises(Refusal) as refusal:
        north(HEADER + "9,North,1.5\n")
    assert [(each.code, each.value) for each in refusal.value.problems] == [("not-every-row", None)]
    undoing.restore(actor=None, table=sales, version=1)
    north(HEADER + "9,North,1.5\n")
    assert [row[2] for row in rows(sales, analyst)] == [20, 40, 1.5]


def test_the_tables_steps_apply_to_their_file_without_showing_them_its_values(north, load, sales, analyst, in_north):
    merge = MergeSpellings("region", (SpellingGroup("North", ("Nord",)), SpellingGroup("South", ("Süd",))))
    load(HEADER + "6,Nord,60\n", name="sales", steps=(merge,))
    change = north(HEADER + "7,Nord,70\n")
    assert in_north()[-1] == (7, 70)
    assert [shown.step for _, shown in ChangeView(reader=analyst, change=change).steps] == [None]
