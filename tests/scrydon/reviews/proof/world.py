"""A team whose protected columns hold markers, in every place where Scrydon keeps a value."""

from datetime import timedelta
from types import SimpleNamespace

from ingest.fixes import WHOLE_LINE, Fix, RowId
from ingest.problems import Problem
from ingest.schema import Edit
from ingest.steps import CleanText, DropRows
from ingest.types import BIGINT
from scrydon.accounts import tokens
from scrydon.accounts.models import Invitation
from scrydon.reviews import comments, periodic
from scrydon.tables import correcting, deciding, mending, schemas, spreadsheet_links, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status
from scrydon.tables.reading import ChangeView
from scrydon.tables.records import plain
from scrydon.uploads import confirming, editing, fixing, mapping, staging
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState
from scrydon.uploads.step_suggestions import suggestions_for
from tests.scrydon.reviews.proof.sent_files import send_through_link
from tests.scrydon.reviews.test_governance import close

OWNERS = {"owner"}
ADMINS = {"admin", *OWNERS}
TEAM = {"viewer", "analyst", "uploader", *ADMINS}
PEOPLE = ["signed out", "outsider", "viewer", "analyst", "uploader", "admin", "owner"]

OWN_LINK = "own-link"
"""In an address, it stands for the secret of the visitor's own spreadsheet link."""
WITHHELD = "zq_withheld_name"
FIRST_NAME, LAST_NAME = "zq_name_in_first_round", "zq_name_since_restricted"
ENTITLED = {
    "zq_stored_public": {"outsider", *TEAM},
    "zq_stored_internal": TEAM,
    "zq_stored_confidential": ADMINS,
    "zq_stored_restricted": OWNERS,
    "zq_old_public": TEAM,
    "zq_old_confidential": ADMINS,
    "zq_old_restricted": OWNERS,
    "zq_old_since_raised": ADMINS,
    "zq_old_since_dropped": OWNERS,
    "zq_bad_confidential": {"uploader", *ADMINS},
    "zq_bad_restricted": {"uploader", *OWNERS},
    "zq_bad_short": {"uploader", *OWNERS},
    "zq_bad_semicolons": {"uploader", *OWNERS},
    "zq_bad_swapped": {"uploader", *OWNERS},
    "zq_new_shifted": {"uploader", *OWNERS},
    "zq_bad_unsplit": {"uploader", *OWNERS},
    "zq_draft": {"analyst"},
    "zq_row_of_suggestion": {"analyst"},
    "zq_new_internal": {"uploader", *ADMINS},
    "zq_new_confidential": {"uploader", *ADMINS},
    "zq_new_restricted": {"uploader", *OWNERS},
    "zq_new_left_out": {"uploader"},
    "zq_telling_word": {"uploader"},
    "zq_new_misfit": {"uploader", *OWNERS},
    "zq_plan_confidential": {"uploader", *ADMINS},
    "zq_plan_added_restricted": {"uploader", *OWNERS},
    "zq_filter_restricted": OWNERS,
    "zq_replace_filter_restricted": OWNERS,
    "zq_comment_restricted": OWNERS,
    "zq_comment_since_restricted": OWNERS,
    "zq_amended_description": OWNERS,
    "zq_key_confidential": ADMINS,
    "zq_note_restricted": OWNERS,
    "zq_step_saved_confidential": ADMINS,
    "zq_step_saved_restricted": OWNERS,
    "zq_step_new_confidential": {"uploader", *ADMINS},
    "zq_step_new_restricted": {"uploader", *OWNERS},
    "zq_rule_confidential": ADMINS,
    "zq_rule_restricted": OWNERS,
    "zq_rule_in_condition": OWNERS,
    "zq_rule_waiting": OWNERS,
    "zq_fix_old_restricted": {"uploader", *OWNERS},
    "zq_fix_new_confidential": {"uploader", *ADMINS},
    "zq_fix_new_restricted": {"uploader", *OWNERS},
    "zq_fix_in_draft": {"analyst"},
    "zq_mended_old_shifted": {"uploader", *OWNERS},
    "zq_mended_new_confidential": {"uploader", *ADMINS},
    "zq_line_old": {"uploader"},
    "zq_line_new_left_out": {"uploader"},
    "zq_corrected_confidential": ADMINS,
    "zq_corrected_restricted": OWNERS,
    "zq_usual_confidential": ADMINS,
    "zq_unsent_own": {"signed out"},
    "zq_unsent_of_another": set(),
    "zq_sent_confidential": ADMINS,
    "zq_sent_name": ADMINS,
    "zq_sent_note": ADMINS,
    # Names, which those who may not know of them are not to learn either.
    WITHHELD: OWNERS,
    FIRST_NAME: {"uploader", *OWNERS},  # It is also the header in their own file.
    LAST_NAME: OWNERS,
    "zq_table_name": TEAM,
}
"""Each marker, and exactly who gets to see it."""

HEADER = f"id,city,team,code,pay,{WITHHELD}"
LEVELS = {"id": "public", "city": "public", "code": "confidential", "pay": "restricted", WITHHELD: "restricted"}


def levels(**chosen):
    return {name: Edit(classification=level) for name, level in chosen.items()}


def restricted_after_two_rounds(people, draft, run_jobs):
    """A column is read, amended, discussed and renamed on its way into a new table, and restricted afterwards."""
    admin, uploader = people["admin"], people["uploader"]
    first = confirming.confirm(actor=uploader, draft=draft)
    ChangeView(reader=admin, change=first).rows()
    amendment = {FIRST_NAME: Edit(masks={"viewer": "null"}, description="zq_amended_description")}
    deciding.amend(actor=admin, change=first, fingerprint=first.fingerprint, edits=amendment)
    comments.add(actor=admin, change=first, column=FIRST_NAME, text="zq_comment_since_restricted")
    deciding.request_changes(actor=admin, change=first)
    editing.choose(actor=uploader, draft=draft, choices={"name": "renamed"})
    editing.edit_columns(actor=uploader, draft=draft, edits={FIRST_NAME: Edit(name=LAST_NAME, masks={})})
    run_jobs()
    second = confirming.confirm(actor=uploader, draft=draft)
    deciding.approve(actor=admin, change=second, fingerprint=second.fingerprint)
    schemas.edit_schema(actor=people["owner"], table=second.table, edits=levels(**{LAST_NAME: "restricted"}))
    return first, second


def unusual_load(load, uploader):
    """A replace waits whose picture of new values names a stored one."""
    load("kind\n" + "zq_usual_confidential\nb\n" * 10, name="feed", edits=levels(kind="confidential"))
    return load("kind\nb\nc\n", uploader, name="feed", mode="replace")


def build(team, people, load, run_jobs):
    owner, analyst, uploader = people["owner"], people["analyst"], people["uploader"]

    def draft_of(actor, text, table=None, edits=None, **choices):
        content = text.encode("cp1252")
        draft = staging.start_with(actor=actor, team=team, name="file.csv", content=content, table=table)
        editing.choose(actor=actor, draft=draft, choices=choices)
        editing.edit_columns(actor=actor, draft=draft, edits=edits or {})
        run_jobs()
        return draft

    def type_over(draft, row, *cells):
        basis = DraftState.of(draft).checked.basis
        fixing.add_fixes(actor=draft.uploader, draft=draft, fixes=[Fix(RowId(row), *cell, basis) for cell in cells])

    def correct(actor, column, old, new):
        table.refresh_from_db()
        correction = correcting.Correction(table.current.number, 2, column, old, new)
        return correcting.correct_cell(actor=actor, table=table, correction=correction)

    old = f"{HEADER},raised,gone\n1,zq_old_public,a,zq_old_confidential,1,zq_old_restricted,"
    old += "zq_old_since_raised,zq_old_since_dropped\n"
    edits = levels(**LEVELS, gone="restricted") | {"pay": Edit(classification="restricted", type=BIGINT)}
    edits["id"] = Edit(classification="public", type=BIGINT)
    first = load(old, by=["id"], level="public", edits=edits, read={"infer_columns": ("id", "pay", WITHHELD)})
    table = first.table
    masks = {"code": Edit(masks={"viewer": "partial", "analyst": "hash"})}
    schemas.edit_schema(
        actor=None, table=table, edits=levels(raised="confidential") | masks | {"gone": Edit(include=False)}
    )
    stored = "1,zq_stored_public,zq_stored_internal,zq_stored_confidential,1,zq_stored_restricted\n"
    stored += "2,b,b,b,2,zq_filter_restricted\n"
    saved = (
        CleanText(("code",), find="zq_step_saved_confidential"),  # With a replacement, the uploader could not load.
        DropRows("pay", values=("zq_step_saved_restricted",)),
    )
    load(f"{HEADER}\n{stored}", mode="replace", steps=saved)
    bad = "id,city,code,pay\n3,c,c,3\n1,d,zq_bad_confidential,4\n4,d,d,zq_bad_restricted\n5,e,e,5,zq_bad_unsplit\n"
    bad += "zq_bad_short,f,6\n7;g;g;zq_bad_semicolons\n8,zq_bad_swapped,h,h\n"  # Each is in a public column.
    with_bad_rows = load(f"{bad}zq_mended_old_shifted,i,i,9\n", uploader, bad_rows="skip")
    fixes = [
        Fix(RowId(9), "id", "zq_mended_old_shifted", "9"),
        Fix(RowId(9), "code", "i", "zq_mended_new_confidential"),
    ]
    mended = mending.mend_set_aside(actor=uploader, receipt=with_bad_rows.receipt, fixes=fixes)
    corrected = correct(owner, "code", "b", "zq_corrected_confidential")
    period = "zq_replace_filter_restricted"
    load(f"{HEADER}\n20,j,j,j,20,{period}\n", mode="replace", where=(f"{WITHHELD}={period}",))
    ruled = {
        "code": Edit(allowed=("zq_rule_confidential",), warn=("allowed",)),
        WITHHELD: Edit(pattern=".*|zq_rule_restricted"),
        "city": Edit(condition=f"{WITHHELD} <> 'zq_rule_in_condition'", warn=("condition",)),
    }
    table.refresh_from_db()
    schemas.edit_schema(actor=None, table=table, edits=ruled)
    keyed = "id,city,code\n1,a,zq_key_confidential\n2,a,zq_key_confidential\n"
    keyed = load(keyed, name="zq_table_name", by=["code", "id"], edits=levels(code="confidential")).table
    table.refresh_from_db()

    in_rounds = draft_of(uploader, f"id,{FIRST_NAME}\n1,a\n", edits=levels(**{FIRST_NAME: "confidential"}))
    rounds = restricted_after_two_rounds(people, in_rounds, run_jobs)

    signed = periodic.start(actor=owner, team=team)
    for item in signed.items.filter(owners_only=True):
        periodic.decide(actor=owner, item=item, decision="follow_up", note="zq_note_restricted")
    close(signed, owner)
    review = periodic.start(actor=owner, team=team)

    team.four_eyes = True  # So that an owner's change can wait, too.
    team.save()
    table.refresh_from_db()
    new = "a,b,c,d,e\nzq_new_internal,zq_new_confidential,zq_new_restricted,zq_new_left_out,1\nx,x,x,x,zq_new_misfit\n"
    new += "zq_new_shifted,x,x,zq_telling_word_café,x\n"  # The page shows this word in each likely encoding.
    new += "x,x,x,x,zq_fix_old_restricted\nx,x,x,x,3,zq_line_old\n"
    edits = levels(b="confidential", c="restricted")
    edits |= {"d": Edit(include=False), "e": Edit(classification="restricted", type=BIGINT)}
    submitted = draft_of(uploader, new, edits=edits, name="new", bad_rows="skip")
    typed = ("b", "x", "zq_fix_new_confidential"), ("c", "x", "zq_fix_new_restricted")
    type_over(submitted, 5, *typed, ("e", "zq_fix_old_restricted", "2"))
    type_over(submitted, 6, (WHOLE_LINE, "x,x,x,x,3,zq_line_old", "x,x,x,zq_line_new_left_out,3"))
    upsert = "id,city,code,added\n1,f,zq_plan_confidential,zq_plan_added_restricted\n"
    steps = (
        saved[0],
        CleanText(("code",), find="zq_step_new_confidential"),
        DropRows("added", values=("zq_step_new_restricted",)),
    )
    waiting = [
        unusual_load(load, uploader),
        confirming.confirm(actor=uploader, draft=submitted),
        load(upsert, uploader, mode="upsert", edits=levels(added="restricted"), steps=steps),
        undoing.delete_rows(
            actor=owner, table=table, filters=[Filter(WITHHELD, "eq", "zq_filter_restricted")], count=1
        ),
        correct(owner, WITHHELD, "zq_filter_restricted", "zq_corrected_restricted"),
        undoing.restore(actor=analyst, table=table, version=1),
        schemas.edit_schema(
            actor=owner, table=table, edits={WITHHELD: Edit(classification="internal", pattern=".*|zq_rule_waiting")}
        ),
    ]
    assert {change.status for change in waiting} == {Status.WAITING}
    comments.add(actor=owner, change=waiting[-1], column=WITHHELD, text="zq_comment_restricted")
    guesses = draft_of(analyst, "id,city,code,pay\n1,g,zq_draft,9\n2,g,g,g\n", table, mode="upsert", bad_rows="skip")
    type_over(guesses, 3, ("code", "g", "zq_fix_in_draft"))
    with_suggestion = draft_of(analyst, "team,Jan,Feb,Mar\nzq_row_of_suggestion,1,2,3\nb,4,5,7\n")
    assert suggestions_for(Draft.objects.get(pk=with_suggestion.pk))
    to_map = draft_of(analyst, "id,city,other\n30,k,k\n", table)
    assert "code" in mapping.proposal_for(Draft.objects.get(pk=to_map.pk)).masked

    cause = plain([Problem("value-would-change", "It would be lost.", column="city", value="zq_draft")])
    job = table.jobs.create(team=team, actor=analyst, size=0, stage="failed", has_page=True, stored_problems=cause)

    sent = send_through_link(table, people["admin"], run_jobs)
    invitation = Invitation.objects.create(team=team, role=1, invited_by=owner, expires_at=review.started_at)
    publication = table.publications.create(team=team, destination="none", name="copy", role=4, publisher=owner)
    links = {
        name: spreadsheet_links.create(actor=user, table=table, name="proof", lifetime=timedelta(days=1))
        for name, user in people.items()
    }
    return SimpleNamespace(
        links=links,
        tokens={name: tokens.create(name="proof", actor=user) for name, user in people.items()},
        sender_cookies=sent.cookies,
        keyed=keyed,
        fixed_versions=[mended.version.number, corrected.version.number],
        arguments={
            **sent.arguments,
            "team": [team.slug],
            "table": [table.name],
            "table_id": [table.pk],
            "change_id": [change.pk for change in (*waiting, sent.change, *rounds, with_bad_rows, mended)],
            "draft_id": [submitted.pk, guesses.pk, with_suggestion.pk, to_map.pk],
            "job_id": [job.pk],
            "file_id": [guesses.files[0].pk],
            "review_id": [signed.pk, review.pk],
            "item_id": [review.items.filter(owners_only=True).first().pk],
            "name": ["code", "pay"],
            "number": [1],
            "version": [with_bad_rows.version.number],
            "format": ["csv"],
            "target": ["yaml"],
            "file_name": ["file.csv"],
            "membership_id": [analyst.memberships.get().pk],
            "invitation_id": [invitation.pk],
            "publication_id": [publication.pk],
            "token_id": [owner.tokens.filter(is_link=each).first().pk for each in (False, True)],
            "link_secret": [OWN_LINK],
            "user_id": [owner.pk],
            "secret": ["wrong"],
        },
    )
