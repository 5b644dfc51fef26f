"""Which changes wait for review, and what each decision does to them."""

import pytest
from django.core.exceptions import PermissionDenied

from ingest.schema import Edit
from ingest.types import STRING
from scrydon.tables import deciding, signals, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Change, Table
from scrydon.tables.reading import ChangeView
from scrydon.tables.schemas import edit_schema

EMAILS = "id,contact\n" + "".join(f"{n},person{n}@example.com\n" for n in range(20))


def approve(change, actor):
    deciding.approve(actor=actor, change=change, fingerprint=change.fingerprint)


def set_policy(team, **policy):
    type(team).objects.filter(id=team.id).update(**policy)


@pytest.fixture
def plain(load):
    return load("id,n\n1,10\n2,20\n", by=["id"]).table


@pytest.mark.parametrize(
    ("text", "chosen", "reason"),
    [
        ("id,n\n3,1.5\n", {}, None),
        ("id,n,more\n2,5,x\n", {"mode": "upsert"}, None),
        ("id,n\n3,1\n", {"mode": "replace"}, "replaced"),
        ("id,m\n3,1\n", {"edits": {"m": Edit(name="n")}}, "loaded into the column n"),
        ("id,n\n3,x\n", {"edits": {"n": Edit(type=STRING)}}, "type of n"),
        ("id,n\n3,1\n", {"by": ["id", "n"]}, "primary key"),
        (EMAILS, {"mode": "upsert"}, "contact is confidential"),
        (EMAILS, {"mode": "upsert", "edits": {"contact": Edit(classification="internal")}}, "dismissed"),
    ],
)
def test_an_analysts_load_waits_only_if_it_is_risky(plain, load, analyst, admin, text, chosen, reason):
    change = load(text, analyst, **chosen)
    assert (change.status, plain.versions.count()) == (("waiting", 1) if reason else ("applied", 2))
    if reason:
        assert reason in " ".join(change.reasons)
        approve(change, admin)
        assert (change.status, change.decided_by, plain.versions.count()) == ("applied", admin, 2)


def test_other_risky_changes_wait_too(plain, load, rows, analyst, admin):
    load("id,n\n3,30\n")
    plain.refresh_from_db()
    deletion = undoing.delete_rows(actor=analyst, table=plain, filters=[Filter("n", "gt", "10")], count=2)
    assert len(rows(plain)) == 3
    approve(deletion, admin)
    restore = undoing.restore(actor=analyst, table=plain, version=1)
    assert rows(plain) == [(1, 10)]
    approve(restore, admin)
    approve(edit_schema(actor=analyst, table=plain, edits={"n": Edit(include=False)}), admin)
    assert rows(plain) == [(1,), (2,)]


def test_the_teams_policy_decides(plain, load, team, analyst, admin):
    set_policy(team, review_policy="never")
    assert load("id,n\n3,1\n", analyst, mode="replace").status == "applied"
    set_policy(team, review_policy="always")
    assert load("id,n\n4,1\n", analyst).status == "waiting"
    assert load("id,n\n5,1\n", admin).status == "applied"


def test_a_new_table_exists_only_once_approved_and_only_once(load, analyst, admin, viewer):
    change = load(EMAILS, analyst)
    assert not Table.objects.exists()
    for actor in (analyst, viewer):
        with pytest.raises(PermissionDenied):
            approve(change, actor)
    second_click = Change.objects.get()
    approve(change, admin)
    approve(second_click, admin)
    assert (Table.objects.get().rows, Table.objects.get().responsible) == (20, analyst)


def test_four_eyes(load, team, admin, owner, refused):
    set_policy(team, four_eyes=True)
    change = load(EMAILS, owner)
    assert refused(approve, change, owner) == ["four-eyes"]
    assert [bool(Change.objects.decidable_by(user)) for user in (owner, admin)] == [False, True]
    approve(change, admin)


def test_under_four_eyes_a_reviewer_cannot_approve_a_risk_of_their_own(load, team, analyst, admin, owner, refused):
    set_policy(team, four_eyes=True)
    change = load(EMAILS, analyst)
    edits = {"contact": Edit(classification="internal")}
    deciding.amend(actor=admin, change=change, fingerprint=change.fingerprint, edits=edits)
    assert refused(approve, change, admin) == ["four-eyes"]
    approve(change, owner)


def test_only_clear_sight_may_lower_or_approve_a_lowering(people, team, analyst, admin, owner, make_member, refused):
    lower, mask = Edit(classification="internal"), Edit(masks={"analyst": "partial"})
    for edit in (lower, mask, Edit(nullable=False, primary_key=True)):
        assert refused(edit_schema, actor=analyst, table=people, edits={"code": edit}) == ["not-in-clear"]
    assert refused(edit_schema, actor=admin, table=people, edits={"pay": lower}) == ["unknown-column"]
    set_policy(team, four_eyes=True)
    change = edit_schema(actor=owner, table=people, edits={"pay": lower})
    assert refused(approve, change, admin) == ["not-in-clear"]
    seen = ChangeView(reader=admin, change=change)
    assert "pay" not in str((seen.reasons, seen.differences, seen.proposed))
    approve(change, make_member("second", team, "owner"))


def test_a_load_is_no_way_to_lower_a_level(people, load, analyst, refused):
    edits = {"code": Edit(classification="internal")}
    assert refused(load, "id,code\n9,x\n", analyst, edits=edits) == ["not-in-clear"]


def test_a_reviewer_sees_the_file_through_the_proposed_masks(load, analyst, admin, viewer, refused):
    change = load(EMAILS, analyst, edits={"contact": Edit(classification="restricted")})
    assert ChangeView(reader=admin, change=change).rows().columns == ["id"]
    assert ChangeView(reader=analyst, change=change).rows()["contact"][0] == "person0@example.com"
    peek = {"contact": Edit(classification="confidential")}
    assert refused(deciding.amend, actor=admin, change=change, fingerprint=change.fingerprint, edits=peek)
    with pytest.raises(PermissionDenied):
        ChangeView(reader=viewer, change=change)


def test_an_amendment_voids_what_another_reviewer_was_shown(load, analyst, admin, owner, refused):
    change = load(EMAILS, analyst)
    shown = change.fingerprint
    deciding.amend(actor=admin, change=change, fingerprint=shown, edits={"contact": Edit(masks={"viewer": "deny"})})
    assert refused(deciding.approve, actor=owner, change=change, fingerprint=shown) == ["change-amended"]
    approve(change, owner)
    assert change.table.classified.columns["contact"].masks == {"viewer": "deny"}


def test_a_change_to_the_table_voids_an_approval_only_if_it_alters_the_plan(plain, load, team, analyst, admin, refused):
    set_policy(team, review_policy="always")
    replace, append = load("id,n\n7,1\n", analyst, mode="replace"), load("id,n\n8,1\n", analyst)
    load("id,n\n3,30\n")
    edit_schema(actor=admin, table=plain, edits={"n": Edit(description="A number")})
    assert ChangeView(reader=admin, change=append).plan().inserted == 1
    assert refused(approve, replace, admin) == ["change-void"]
    approve(append, admin)
    assert (replace.status, append.version.rows) == ("void", 4)


def test_matching_on_a_masked_key_needs_review_and_tells_nothing_before(load, analyst, admin, refused):
    load("id,n\n1,10\n", by=["id"], edits={"id": Edit(classification="confidential")})
    for mode in ("append", "upsert"):
        hit, miss = (load(f"id,n\n{n},5\n", analyst, mode=mode, dry_run=True) for n in (1, 2))
        assert (hit.plan, hit.problems, hit.needs_review) == (miss.plan, miss.problems, True)
    change = load("id,n\n1,5\n", analyst)
    assert (refused(approve, change, admin), change.status) == (["key-taken"], "waiting")


def test_a_reviewers_plan_does_not_show_a_new_column_that_is_masked_for_them(plain, load, analyst, admin):
    change = load(
        "id,n,secret\n1,11,marker\n", analyst, mode="upsert", edits={"secret": Edit(classification="restricted")}
    )
    view = ChangeView(reader=admin, change=change)
    assert [(cell.old, cell.new) for cell in view.plan().sample] == [("10", "11")]
    assert "marker" not in str((view.plan(), view.drift(), view.rows(), view.proposed))


def test_an_unapplied_change_keeps_no_file_and_tells_of_its_end(load, analyst, admin, settings, refused):
    heard = []

    def listen(change, **_):
        heard.append(change.status)

    signals.change_waiting.connect(listen)
    signals.change_decided.connect(listen)
    for end, actor in ((deciding.reject, admin), (deciding.request_changes, admin), (deciding.withdraw, analyst)):
        change = load(EMAILS, analyst)
        end(actor=actor, change=change)
        assert refused(approve, change, admin) == ["not-waiting"]
    assert heard == ["waiting", "rejected", "waiting", "returned", "waiting", "withdrawn"]
    assert not list(settings.STORAGE_ROOT.rglob("*.parquet"))
    assert "person1" not in str(list(Change.objects.values()))
