"""A reviewer's amendments to a change."""

from ingest.schema import Edit
from scrydon.accounts.models import Team
from scrydon.tables import deciding
from tests.scrydon.tables.conftest import PEOPLE
from tests.scrydon.uploads.conftest import upload  # noqa: F401


def amended_and_submitted_again(draft_page, reviewer, **amendment):
    first = draft_page.confirm()
    deciding.amend(actor=reviewer, change=first, fingerprint=first.fingerprint, **amendment)
    deciding.request_changes(actor=reviewer, change=first)
    draft_page.look()
    second = draft_page.confirm()
    assert second != first
    return second.outcome.classified


def test_amendments_outlast_the_return_of_a_draft(upload, analyst, admin):  # noqa: F811
    Team.objects.update(review_policy="always")
    edits = {"city": Edit(classification="restricted")}
    again = amended_and_submitted_again(upload(PEOPLE, actor=analyst), admin, edits=edits, level="confidential")
    assert (again.level, again.columns["city"].classification) == ("confidential", "restricted")


def test_an_amendment_to_a_masked_column_does_not_block_its_author(upload, people, analyst, admin):  # noqa: F811
    Team.objects.update(review_policy="always")
    draft_page = upload("id,city,code,pay\n4,Oslo,fourth-code-4444,1\n", actor=analyst, table=people)
    edits = {"code": Edit(masks={"viewer": "partial"}), "city": Edit(description="Of the office")}
    columns = amended_and_submitted_again(draft_page, admin, edits=edits).columns
    assert (columns["code"].masks, columns["city"].description) == ({}, "Of the office")
