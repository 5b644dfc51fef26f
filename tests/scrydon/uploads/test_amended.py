"""A draft that a reviewer amended and returned says who chose what."""

from ingest.schema import Edit
from scrydon.tables import deciding


def test_a_level_that_a_reviewer_lowered_is_not_put_down_to_the_author(upload, analyst, admin):
    draft_page = upload("email,backup\nann@example.com,a@example.org\nbo@example.com,b@example.org\n", actor=analyst)
    draft_page.edit("backup", classification="internal")
    change = draft_page.confirm()
    edits = {"email": Edit(classification="internal")}
    deciding.amend(actor=admin, change=change, fingerprint=change.fingerprint, edits=edits)
    deciding.request_changes(actor=admin, change=change)
    shown = draft_page.look()
    assert shown.count("You dismissed the suggestion") == 1
    assert f"{admin} amended this to internal, below the suggestion" in shown

    draft_page.edit("email", classification="public")
    assert draft_page.look().count("You dismissed the suggestion") == 2
