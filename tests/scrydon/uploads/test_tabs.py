"""A draft in several tabs: none undoes, or confirms, what it has not seen."""

import html
import json
import re

import pytest

from ingest.schema import Edit
from scrydon.tables import deciding
from scrydon.uploads.page.tokens import token_of
from tests.scrydon.uploads.conftest import HTMX

ORDERS = "id,city\n1,Oslo\n2,Lima\n"
CITY = token_of("city")


class Tab:
    def __init__(self, draft_page):
        draft_page.look()
        self.draft_page, self.page = draft_page, draft_page.html
        self.id, self.seen = re.search(r'data-new-tab="(.*?)"', self.page)[1], seen_in(self.page)

    def post(self, control, **entries):
        """Return why the edit was not saved, or None."""
        headers = HTMX | {"Draft-Tab": self.id, "Draft-Seen": self.seen}
        response = self.draft_page.client.post(f"{self.draft_page.url}{control}/", entries, headers=headers)
        self.html = html.unescape(response.content.decode())
        self.draft_page.run_jobs()
        return json.loads(response.get("Draft-Stale-Edit", "{}")).get("message")

    def acknowledge(self):
        self.seen = seen_in(self.html)


def seen_in(page):
    return re.search(r'data-seen="(.*?)"', page)[1]


def test_a_change_made_elsewhere_is_in_the_way_until_it_is_acknowledged(upload):
    draft_page = upload(ORDERS)
    stale, other = Tab(draft_page), Tab(draft_page)
    other.post("choices", level="public")
    for name in ("a", "ab"):
        assert stale.post("choices", name=name) is None
        assert re.findall("<li>(.* is now .*?)</li>", stale.html) == ["Level of the table is now “public”."]
    stale.post("confirm", check=draft_page.state.check.pk)
    assert not draft_page.draft.change
    stale.acknowledge()
    stale.post("confirm", check=draft_page.state.check.pk)
    assert draft_page.draft.landed


@pytest.mark.parametrize(
    ("control", "theirs", "mine", "named"),
    [
        ("columns", {"classification": "restricted"}, {"classification": "public"}, "city is now “restricted”"),
        ("columns", {"classification": "restricted"}, {"reset": "all"}, "you entered automatic"),
        ("columns", {"mask_viewer": "null"}, {"mask_viewer": "clear"}, "Viewer mask of city is now “null”"),
        ("choices", {"level": "restricted"}, {"level": "public"}, "the table is now “restricted”"),
        ("settings", {"delimiter": ";"}, {"delimiter": "|"}, "is now “;”; you entered “|”"),
    ],
)
def test_the_same_field_is_not_overwritten_unseen(upload, control, theirs, mine, named):
    draft_page = upload(ORDERS)
    stale, other = Tab(draft_page), Tab(draft_page)
    other.post(control, keys=CITY, **theirs)
    saved = draft_page.draft.load
    assert stale.post(control, keys=CITY, **theirs) is None
    assert named in stale.post(control, keys=CITY, **mine)
    assert (draft_page.draft.load, draft_page.draft.mistakes) == (saved, ())
    stale.acknowledge()
    assert stale.post(control, keys=CITY, **mine) is None
    assert draft_page.draft.load != saved


def test_a_stale_tab_does_not_withdraw_a_review(upload, analyst):
    draft_page = upload(ORDERS, actor=analyst)
    draft_page.post("choices", level="public")
    stale = Tab(draft_page)
    draft_page.confirm()
    assert "submitted for review" in stale.post("choices", name="other")
    shown = re.search(r'name="shown" value="(.*?)"', stale.page)[1]
    refused = draft_page.client.post(f"{draft_page.url}discard/", {"shown": shown}, follow=True)
    assert "Not discarded" in refused.content.decode()
    assert draft_page.draft.waiting
    stale.acknowledge()
    assert stale.post("choices", name="other") is None
    assert not draft_page.draft.waiting


def test_a_stale_tab_does_not_undo_an_amendment(upload, analyst, admin):
    draft_page = upload(ORDERS, actor=analyst)
    draft_page.post("choices", level="public")
    change = draft_page.confirm()
    stale = Tab(draft_page)
    edits = {"city": Edit(classification="restricted")}
    deciding.amend(actor=admin, change=change, fingerprint=change.fingerprint, edits=edits)
    assert "is now “restricted”" in stale.post("columns", keys=CITY, classification="internal")
