"""No change goes round a rule, and no rule tells anyone what is masked for them."""

import random
from contextlib import suppress

import pytest
from django.apps import apps

from ingest.fixes import Fix, RowId
from ingest.problems import Refusal
from ingest.recipe.sources import InputFiles
from ingest.schema import Edit
from ingest.types import BIGINT, STRING
from scrydon.audit.models import Entry
from scrydon.tables import deciding, lifecycle, purging, undoing
from scrydon.tables.correcting import Correction, correct_cell
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from scrydon.tables.loading import Load, check, submit_load, with_fixes
from scrydon.tables.mending import mend_set_aside
from scrydon.tables.reading import ChangeView, TableView, history
from scrydon.tables.rules.reports import proposed_rules
from scrydon.tables.schemas import edit_schema

HEADER = "id,ref,credit,plan,low,high\n"
RULES = {
    "ref": Edit(pattern="C-[0-9]+", unique=True),
    "credit": Edit(min="0", max="1000", warn=("max",)),
    "plan": Edit(references="plans.code"),
    "high": Edit(condition="high >= low"),
}


@pytest.fixture
def plans(load):
    return load("code,price\nbasic,5\npro,9\nold,1\n", name="plans", by=["code"]).table


@pytest.fixture
def customers(load, plans):
    return load(HEADER + "1,C-1,10,basic,1,5\n2,C-2,20,pro,2,6\n", by=["id"], edits=RULES).table


def causes(change):
    return [(each.row, each.code) for each in ChangeView(reader=None, change=change).problems()]


def edit(table, actor=None, **edits):
    table.refresh_from_db()
    return edit_schema(actor=actor, table=table, edits=edits)


def correct(table, row, column, old, new, actor=None):
    table.refresh_from_db()
    return correct_cell(actor=actor, table=table, correction=Correction(table.current.number, row, column, old, new))


def approve(change, actor):
    deciding.approve(actor=actor, change=change, fingerprint=change.fingerprint)


def rules_of(table, reader=None, **more):
    table.refresh_from_db()
    return {column.name: column.rules for column in TableView(reader=reader, table=table, **more).schema.included}


def test_a_later_file_is_held_to_every_rule(customers, load, rows):
    lines = ["3,X-3,1,pro,1,1", "4,C-1,1,pro,1,1", "5,C-5,-500,pro,1,1", "6,C-6,1,gold,1,1", "7,C-7,1,pro,2,1"]
    change = load(HEADER + "\n".join([*lines, "8,C-6,5000,pro,1,1"]), bad_rows="skip")
    codes = ["pattern-mismatch", "value-exists", "below-minimum", "unknown-reference", "condition-not-met"]
    assert causes(change) == list(enumerate(codes, 2))
    assert [row[0] for row in rows(customers)] == [1, 2, 8]
    (entry, _) = history(reader=None, table=customers)
    assert entry.document()["receipt"]["warnings"] == [{"column": "credit", "rule": "max", "count": 1}]
    widening = load(HEADER + "9,C-9,much,pro,1,1\n10,C-10,-0.5,pro,1,1\n11,C-11,0.5,pro,1,1\n", bad_rows="skip")
    assert causes(widening) == [(2, "not-a-number"), (3, "below-minimum")]


@pytest.mark.parametrize(
    ("chosen", "taken"),
    [
        ({"mode": "replace"}, []),
        ({"mode": "upsert"}, [3]),
        ({"mode": "replace", "where": ("id>=2",)}, [3]),
        ({"mode": "replace", "replaces": 1}, []),
    ],
)
def test_a_unique_value_is_taken_only_by_a_stored_row_that_stays(customers, load, chosen, taken):
    change = load(HEADER + "2,C-9,1,pro,1,1\n3,C-1,1,pro,1,1\n4,C-2,1,pro,1,1\n", bad_rows="skip", **chosen)
    assert causes(change) == [(row, "value-exists") for row in taken]


def test_a_row_that_the_table_has_is_left_out_and_is_no_clash(customers, load):
    change = load(
        HEADER + "1,C-1,10,basic,1,5\n3,C-2,1,pro,1,1\n4,C-4,1,pro,1,1\n", skip_existing=True, bad_rows="skip"
    )
    assert (change.receipt.existing, change.receipt.rows_loaded, causes(change)) == (1, 1, [(3, "value-exists")])


def test_a_condition_is_tried_on_the_row_as_it_would_be_stored(customers, load, refused):
    change = load("id,low\n1,9\n2,3\n", mode="upsert", bad_rows="skip")
    assert causes(change) == [(2, "condition-not-met")]
    edit(customers, credit=Edit(condition="credit is not null or plan is not null"))
    assert load("id,low\n1,0\n", mode="upsert").status == "applied"
    for mode in ("append", "upsert"):
        assert refused(load, "id,low\n7,1\n", mode=mode) == ["condition-not-met"]


def test_fixes_and_mended_rows_are_held_to_the_rules(customers, load, write_files, team, tmp_path, refused, rows):
    text, chosen = HEADER + "3,X,1,pro,1,1\n4,C-4,1,gold,1,1\n", Load(name="people")
    checked = check(
        actor=None, files=InputFiles(write_files(text)), table=customers, load=chosen, folder=tmp_path / "c"
    )

    def after(*fixes):
        fixes = tuple(Fix(RowId(row), *cell, checked.basis) for row, *cell in fixes)
        findings = with_fixes(checked, fixes, customers, tmp_path / "c").findings
        return [cause.first.code for cause in findings.causes], [each.count for each in findings.warnings]

    assert after((2, "ref", "X", "C-1"), (3, "plan", "gold", "tin")) == (["value-exists", "unknown-reference"], [])
    assert after((2, "ref", "X", "C-3"), (2, "credit", "1", "2000"), (3, "plan", "gold", "pro")) == ([], [1])

    receipt = load(text + "5,C-5,1,pro,1,1\n", bad_rows="skip").receipt
    wrong, right = ([Fix(RowId(2), "ref", "X", new)] for new in ("C-5", "C-3"))
    assert refused(mend_set_aside, actor=None, receipt=receipt, fixes=wrong) == ["value-exists"]
    mend_set_aside(actor=None, receipt=receipt, fixes=right)
    assert [row[1] for row in rows(customers)] == ["C-1", "C-2", "C-5", "C-3"]


def test_a_load_that_was_overtaken_is_checked_again_as_it_lands(
    customers, plans, load, write_files, team, tmp_path, refused
):
    def checked_now(line):
        folder, chosen = tmp_path / line, Load(name="people")
        customers.refresh_from_db()
        found = check(
            actor=None, files=InputFiles(write_files(HEADER + line)), table=customers, load=chosen, folder=folder
        )
        return {"actor": None, "team": team, "table": customers, "load": chosen, "checked": found, "folder": folder}

    late = checked_now("3,C-3,1,pro,1,1")
    load(HEADER + "4,C-3,1,pro,1,1\n")
    assert refused(submit_load, **late) == ["value-exists"]
    late = checked_now("5,C-5,1,old,1,1")
    undoing.delete_rows(actor=None, table=plans, filters=[Filter.parse("code=old")], count=1)
    assert refused(submit_load, **late) == ["unknown-reference"]


def test_a_correction_is_held_to_the_rules(customers, refused, rows):
    for column, old, new, code in [
        ("ref", "C-1", "C-2", "value-exists"),
        ("credit", "10", "-1", "below-minimum"),
        ("plan", "basic", "gold", "unknown-reference"),
        ("low", "1", "6", "condition-not-met"),
    ]:
        assert refused(correct, customers, 1, column, old, new) == [code]
    correct(customers, 1, "ref", "C-1", "C-7")
    correct(customers, 1, "credit", "10", "5000")
    assert rows(customers)[0] == (1, "C-7", 5000, "basic", 1, 5)


def test_a_new_rule_checks_the_stored_rows_unless_it_only_warns(customers, load, refused):
    with pytest.raises(Refusal) as refusal:
        edit(customers, credit=Edit(min="15"))
    assert [(p.code, p.row, p.value, p.setting) for p in refusal.value.problems] == [
        ("stored-rows-break-rule", 1, "10", "min")
    ]
    assert refused(load, HEADER + "3,C-3,50,pro,1,1\n", edits={"credit": Edit(min="15")}) == ["stored-rows-break-rule"]
    assert refused(load, HEADER + "3,C-3,50,pro,1,1\n", edits={"plan": Edit(unique=True)}) == ["bad-rows"]
    edit(customers, credit=Edit(min="15", warn=("min",)))
    assert refused(edit, customers, credit=Edit(warn=())) == ["stored-rows-break-rule"]
    load(HEADER + "1,C-1,15,pro,1,1\n", mode="upsert", edits={"credit": Edit(warn=())})
    assert rules_of(customers)["credit"].warn == ()


def test_loosening_a_rule_waits_for_review_which_shows_it(customers, analyst, admin):
    assert edit(customers, analyst, credit=Edit(min="5")).status == "applied"
    change = edit(customers, analyst, credit=Edit(min="-5"), ref=Edit(unique=False))
    assert change.reasons == ["The rule “unique” of ref is removed.", "The rule “minimum” of credit is loosened."]
    shown = ["ref: unique yes → none", "credit: minimum 5 → -5"]
    assert list(map(str, ChangeView(reader=admin, change=change).differences)) == shown
    approve(change, admin)
    customers.refresh_from_db()
    assert list(map(str, history(reader=admin, table=customers)[0].differences)) == shown


def test_what_a_rule_needs_cannot_be_dropped_retyped_or_deleted(customers, plans, load, refused):
    assert refused(edit, customers, low=Edit(include=False)) == ["needed-by-rule"]
    assert refused(edit, customers, low=Edit(type=STRING)) == ["wrong-rule"]
    assert refused(edit, plans, code=Edit(include=False)) == ["needed-by-rule"]
    delete = {"actor": None, "table": plans, "filters": [Filter.parse("code=pro")], "count": 1}
    assert refused(undoing.delete_rows, **delete) == ["still-referred-to"]
    assert refused(correct, plans, 2, "code", "pro", "plus") == ["still-referred-to"]
    assert refused(load, "code,price\nbasic,5\n", name="plans", mode="replace") == ["still-referred-to"]
    load("code,price\nbasic,5\npro,9\nnew,2\n", name="plans", mode="replace")
    load(HEADER + "3,C-3,1,new,1,1\n")
    assert refused(undoing.restore, actor=None, table=plans, version=1) == ["still-referred-to"]
    undoing.restore(actor=None, table=customers, version=1)
    undoing.restore(actor=None, table=plans, version=1)
    assert refused(undoing.restore, actor=None, table=customers, version=2) == ["unknown-reference"]
    edit(customers, high=Edit(include=False), low=Edit(include=False))


def test_retyping_may_not_make_unique_values_equal(load, refused):
    table = load("id,code\n1,+7\n2,7\n", edits={"code": Edit(type=STRING, unique=True)}).table
    assert refused(edit, table, code=Edit(type=BIGINT)) == ["stored-rows-break-rule"]


def test_a_reference_follows_its_table_until_that_is_purged(customers, plans, load, refused):
    lifecycle.rename(actor=None, table=plans, name="tiers")
    lifecycle.archive(actor=None, table=plans)
    load("code\ngold\nsilver\n", name="plans")
    assert rules_of(customers)["plan"].references == "tiers.code"
    change = load(HEADER + "3,C-3,1,gold,1,1\n4,C-4,1,pro,1,1\n", edits=RULES, bad_rows="skip")
    assert (causes(change), change.differences) == ([(2, "unknown-reference")], [])
    purging.purge_table(actor=None, table=plans)
    assert refused(load, HEADER + "5,C-5,1,pro,1,1\n") == ["reference-gone"]
    load("code\nbasic\npro\n", name="plans")
    edit(customers, plan=Edit(references="plans.code"))
    load(HEADER + "5,C-5,1,gold,1,1\n")


def test_a_table_can_refer_to_itself(load, refused):
    change = load(
        "id,boss\n1,\n2,3\n3,1\n4,9\n", by=["id"], edits={"boss": Edit(references="people.id")}, bad_rows="skip"
    )
    assert causes(change) == [(5, "unknown-reference")]
    load("id,boss\n5,2\n")
    delete = {"actor": None, "table": change.table, "filters": [Filter.parse("id=3")], "count": 1}
    change.table.refresh_from_db()
    assert refused(undoing.delete_rows, **delete) == ["still-referred-to"]


@pytest.mark.parametrize("masked", ["plans.code", "people.ref", "people.high", "rows"])
def test_a_rule_that_needs_masked_values_answers_no_guess(customers, plans, load, team, analyst, admin, owner, masked):
    """Whether the guess is right or wrong, the uploader meets the same, even in a team that reviews nothing."""
    type(team).objects.update(review_policy="never")
    if masked == "rows":
        set_row_filter(actor=None, table=customers, audience="analyst", tests=[Filter.parse("id>=2")])
    else:
        table, name = masked.split(".")
        edit(plans if table == "plans" else customers, **{name: Edit(classification="restricted")})
    guesses = {
        "plans.code": ("id,plan\n2,old\n", "id,plan\n2,gold\n"),
        "people.high": ("id,low\n2,6\n", "id,low\n2,7\n"),
    }.get(masked, ("id,ref\n2,C-9\n", "id,ref\n2,C-1\n"))
    passing, failing = changes = [load(text, analyst, mode="upsert") for text in guesses]
    proposals = [load(text, analyst, mode="upsert", dry_run=True) for text in guesses]
    assert {(each.problems, each.needs_review) for each in proposals} == {((), True)}
    deciding.void_outdated()
    for change in changes:
        change.refresh_from_db()
        assert (change.status, change.outcome.delivery.bad_rows) == ("waiting", 0)
        if masked != "rows":
            assert [each.code for each in deciding.obstacles(admin, change)] == ["not-in-clear"]
    with pytest.raises(Refusal, match="1 row would break a rule"):
        approve(failing, owner)
    approve(passing, owner)


def test_nobody_sets_a_rule_that_would_test_what_is_masked_for_them(people, load, analyst, refused):
    other = load("code,n\nguess,1\n", name="guesses").table
    for column, rule, code in [
        ("code", Edit(references="people.code"), "not-in-clear"),
        ("n", Edit(references="people.pay"), "wrong-rule"),
        ("n", Edit(references="people.nothing"), "wrong-rule"),
    ]:
        assert refused(edit, other, analyst, **{column: rule}) == [code]
        assert refused(load, "code,n\nfirst-code-1111,51000\n", analyst, name="new", edits={column: rule}) == [code]
    assert refused(edit, people, analyst, code=Edit(pattern="f.*")) == ["not-in-clear"]
    assert refused(edit, people, analyst, id=Edit(condition="code < 'g'")) == ["not-in-clear"]
    assert refused(edit, people, analyst, id=Edit(condition="pay < 60000")) == ["wrong-rule"]


def test_a_check_without_lookups_finds_only_what_the_file_shows(customers, write_files, tmp_path):
    files = InputFiles(write_files(HEADER + "3,C-1,1,gold,1,1\n4,C-4,-1,pro,1,1\n5,C-1,1,pro,1,1\n"))
    checked = check(actor=None, files=files, table=customers, load=Load(), folder=tmp_path / "c", look_up=False)
    assert [(cause.first.row, cause.first.code) for cause in checked.findings.causes] == [
        (3, "below-minimum"),
        (4, "repeated-value"),
    ]


def test_the_values_in_rules_obey_masks_and_purges(people, load, analyst, admin, owner):
    allowed = ("first-code-1111", "second-code-2222")
    change = edit(people, code=Edit(allowed=(*allowed, "erased-3333")), id=Edit(condition="pay < 99999"))
    edit(people, code=Edit(allowed=allowed), id=Edit(condition=""))

    def seen_by(reader):
        people.refresh_from_db()
        change.refresh_from_db()
        view, entries = ChangeView(reader=reader, change=change), history(reader=reader, table=people)
        return str([rules_of(people, reader), view.proposed, view.differences, [each.differences for each in entries]])

    assert all(value in seen_by(owner) for value in ("first-code", "erased-3333", "99999"))
    assert "first-code" in seen_by(admin)
    assert not any(value in seen_by(admin) for value in ("99999", "pay"))
    assert not any(value in seen_by(analyst) for value in ("first-code", "erased-3333", "99999"))
    assert rules_of(people, analyst)["code"].hidden == ("allowed",)
    undoing.delete_rows(actor=owner, table=people, filters=[Filter.parse("id=2")], count=1)
    purging.purge_history(actor=owner, table=people)
    stored = str([*people.schema_versions.values(), *people.changes.values()])
    assert not any(value in stored for value in ("second-code", "erased-3333", "99999"))
    assert rules_of(people)["code"].allowed == ("first-code-1111",)


def test_a_purge_leaves_no_marker_of_a_purged_row_in_any_rule(load):
    secret = Edit(classification="confidential")
    text = (
        "id,email,pay,seen,nick,bonus\n1,ann@example.com,10.25,2020-01-01T08:00:00,an,5\n"
        "2,zq.purged@example.com,98765.50,2031-07-09T10:11:00,zq_nick,0\n"
    )
    edits = {
        "id": Edit(min="1", max="2", condition="nick <> 'zq_nick' or id = 2"),
        "email": secret | Edit(pattern=r"(?i)(?:ann|bo)@example\.com|zq\.purged@example.com"),
        "pay": secret | Edit(min="10.25", max="98765.5"),
        "seen": secret | Edit(max="2031-07-09T10:11:00"),
        "nick": secret | Edit(pattern="[a-z_]{2,}"),
        "bonus": secret | Edit(min="0", condition="pay <= 98765.500", warn=("condition",)),
    }
    table = load(text, edits=edits).table
    undoing.delete_rows(actor=None, table=table, filters=[Filter.parse("id=2")], count=1)
    purging.purge_history(actor=None, table=table)
    stored = str([list(model.objects.values()) for model in apps.get_models()])
    assert [marker for marker in ("zq_nick", "purged@", "98765.5", "2031-07-09") if marker in stored] == []
    left = {name: list(rules.given()) for name, rules in rules_of(table).items() if rules}
    assert left == {"id": ["min", "max"], "pay": ["min"], "nick": ["pattern"], "bonus": ["min"]}
    assert Entry.objects.get(action="table.history_purged").details == {"removed_rules": 5}


def test_no_proposal_rests_on_what_is_hidden_from_its_reader(people, load, admin):
    edit(people, city=Edit(allowed=("Oslo", "Bergen", "Hidden")), pay=Edit(unique=True))
    guesses = load("city,pay\n" + "Oslo,51000\n" * 5, name="guesses").table

    def proposed(reader):
        return [each.says for each in proposed_rules(reader=reader, table=guesses)]

    assert proposed(None) == ["one of Oslo, Bergen, Hidden", "exists in people.pay", "at least 0"]
    assert proposed(admin) == ["one of Oslo, Bergen, Hidden", "at least 0"]
    set_row_filter(actor=None, table=people, audience="admin", tests=[Filter.parse("city=Oslo")])
    assert proposed(admin) == ["at least 0"]


def test_whatever_is_done_to_a_table_its_rows_keep_its_rules(load, rows):
    chance, edits = random.Random(4), {"ref": Edit(unique=True), "boss": Edit(references="people.id")}
    table = load("id,ref,boss\n1,a,1\n2,b,1\n", by=["id"], edits=edits).table
    for _ in range(16):
        ids, refs = chance.sample(range(1, 8), 3), chance.choices("abcdefg", k=3)
        lines = "".join(f"{n},{ref},{chance.choice([1, *ids, 9])}\n" for n, ref in zip(ids, refs, strict=True))
        chosen = chance.choice([{}, {"mode": "upsert"}, {"mode": "replace", "where": (f"id>={min(ids)}",)}])
        with suppress(Refusal):
            load(f"id,ref,boss\n{lines}", bad_rows="skip", **chosen)
        ids, refs, bosses = zip(*rows(table), strict=True)
        assert (len(set(refs)), set(bosses) <= set(ids)) == (len(ids), True)
    assert table.current.number > 8
