"""A draft is confirmed only as the person saw it."""

import html
import re

import pytest

from scrydon.tables import deciding
from scrydon.tables.models import Table
from tests.scrydon.uploads.conftest import HTMX

ORDERS = "id,city,total\n1,Oslo,10\n2,Lima,40020\n"


def button_of(draft_page):
    """What the button of the page posts, once the worker has done its part."""
    draft_page.look()
    attributes = dict(re.findall(r'([\w-]+)="([^"]*)"', re.search(r'<button id="confirm"[^>]*>', draft_page.html)[0]))
    names = {"check": "value", "table_version": "data-table-version"}
    seen = re.search(r'data-seen="([^"]*)"', draft_page.html)[1]
    draft_page.tab = {"Draft-Tab": "this", "Draft-Seen": seen}
    return {"figures": attributes["data-figures"]} | {name: attributes[each] for name, each in names.items()}


def press(draft_page, shown, own_edits=0):
    """Press the button in a tab that has seen only the first `own_edits` of the edits made since `button_of`."""
    revision, waiting_change = draft_page.tab["Draft-Seen"].split(":")
    tab = draft_page.tab | {"Draft-Seen": f"{int(revision) + own_edits}:{waiting_change}"}
    return draft_page.client.post(f"{draft_page.url}confirm/", shown, headers=HTMX | tab)


def words(response):
    return html.unescape(response.content.decode())


@pytest.fixture
def table(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("id", primary_key="true")
    return draft_page.confirm().table


@pytest.mark.parametrize(
    "edit_elsewhere",
    [
        lambda draft_page: draft_page.post("choices", level="public"),
        lambda draft_page: draft_page.post("choices", name="other"),
        lambda draft_page: draft_page.post("choices", table="orders", mode="replace"),
        lambda draft_page: draft_page.post("choices", set_aside="true"),
        lambda draft_page: draft_page.post("settings", all_strings="true"),
        lambda draft_page: draft_page.edit("total", type="STRING"),
        lambda draft_page: draft_page.edit("total", classification="public"),
        lambda draft_page: draft_page.edit("total", mask_viewer="null"),
    ],
)
def test_a_stale_tab_loads_nothing(upload, table, edit_elsewhere):
    draft_page = upload("id,city,total\n3,Rome,30\n", name="towns.csv")
    shown = button_of(draft_page)
    edit_elsewhere(draft_page)
    draft_page.run_jobs()
    assert "edited elsewhere" in words(press(draft_page, shown))
    assert not draft_page.draft.change
    assert "HX-Redirect" in press(draft_page, button_of(draft_page))


@pytest.mark.parametrize("checked_again", [False, True])
def test_a_plan_that_a_colleague_overtook_says_so(upload, table, checked_again):
    draft_page = upload("id,city,total\n3,Rome,30\n", table=table)
    shown = button_of(draft_page)
    upload("id,city,total\n4,Kyiv,5\n", table=table).confirm()
    if checked_again:
        draft_page.look()
    refused = words(press(draft_page, shown))
    assert "The table has changed since this plan was shown" in refused
    assert "Not every row" not in refused


def test_confirming_straight_after_an_edit_waits_and_goes_on(upload):
    draft_page = upload(ORDERS)
    shown = button_of(draft_page)
    draft_page.edit("total", type="INT")
    waiting = press(draft_page, shown, own_edits=1)
    assert (waiting.status_code, "Not every row" in words(waiting)) == (202, False)
    draft_page.run_jobs()
    press(draft_page, shown, own_edits=1)
    assert str(Table.objects.get().schema.columns[2].type) == "INT"


@pytest.mark.parametrize(("key", "entries"), [("total", {"type": "SMALLINT"}), ("day", {"date_format": "%d.%m.%Y"})])
def test_it_does_not_go_on_if_the_edit_sets_rows_aside_or_changes_a_type_unseen(upload, key, entries):
    draft_page = upload("day,total\n2024-01-05,10\n2024-01-06,40020\n")
    draft_page.post("choices", set_aside="true")
    shown = button_of(draft_page)
    draft_page.edit(key, **entries)
    draft_page.run_jobs()
    assert "Look at the new figures" in words(press(draft_page, shown, own_edits=1))
    assert not Table.objects.exists()


def test_a_press_before_any_figures_were_shown_does_not_blame_a_change(upload):
    draft_page = upload(ORDERS)
    shown = button_of(draft_page) | {"check": "", "figures": ""}
    assert "The rows were still being checked" in words(press(draft_page, shown))
    assert not Table.objects.exists()


def test_it_does_not_go_on_with_a_plan_that_was_never_shown(upload, table):
    draft_page = upload("id,city,total\n3,Rome,30\n", table=table)
    shown = button_of(draft_page)
    draft_page.post("choices", mode="replace")
    draft_page.run_jobs()
    assert "Look at the new figures" in words(press(draft_page, shown, own_edits=1))


@pytest.mark.parametrize("entries", [{"primary_key": "true"}, {"name": "number"}, {"null_words": "?"}])
def test_the_bar_says_that_later_rows_changed_an_edited_columns_type(upload, entries):
    draft_page = upload("n\n" + "".join(f"{n}\n" for n in range(200)) + "tbc\n201\n202\n")
    draft_page.post("settings", sample_rows="10")
    draft_page.edit("n", **entries)
    shown = draft_page.look()
    assert "Later rows changed the type of 1 column." in shown
    assert "Changed from BIGINT to STRING" in shown


@pytest.mark.parametrize("entries", [{"null_words": "?"}, {"type": "VARCHAR(9)"}])
def test_later_rows_are_not_blamed_for_what_an_edit_did(upload, entries):
    draft_page = upload("n,m\n1,1\n?,2\n3,3\n")
    draft_page.edit("n", **entries)
    assert "Later rows" not in draft_page.look()
    assert draft_page.columns["n"].type.name != "STRING"


def test_columns_can_be_mapped_in_any_order(upload, table, analyst, admin):
    draft_page = upload("town,cust_no,total\nRome,3,30\n", actor=analyst, table=table)
    draft_page.edit("town", name="city")
    draft_page.edit("cust_no", name="id")
    change = draft_page.confirm()
    change.refresh_from_db()
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert Table.objects.get().rows == 3


def test_masks_can_be_loosened_in_any_order(upload, analyst, owner):
    draft_page = upload(ORDERS, actor=analyst)
    draft_page.edit(
        "total", classification="restricted", mask_viewer="redact", mask_analyst="clear", mask_admin="clear"
    )
    change = draft_page.confirm()
    change.refresh_from_db()
    assert len([risk for risk in change.risks if "will see" in risk.reason]) > 1
    deciding.approve(actor=owner, change=change, fingerprint=change.fingerprint)
    assert Table.objects.get().rows == 2
