"""A spreadsheet link reads one table as its maker does now, until it expires or is revoked."""

import json
import logging
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from ingest.schema import Edit
from scrydon.accounts.models import Token
from scrydon.audit.models import Entry
from scrydon.logs import JsonFormatter
from scrydon.tables import purging, schemas, spreadsheet_links
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from tests.scrydon.forms.conftest import tab
from tests.scrydon.tables.conftest import load, people, write_files

__all__ = ["load", "people", "tab", "write_files"]


def address_on(page):
    return page.tree.get_element_by_id("secret").get("value")


@pytest.fixture
def link_of(tab, people):
    return lambda user: address_on(tab(user, "api:usage", people).press("Create link", name="Budget"))


def fetch(address):
    """The rows, or the code of the problem."""
    response = Client().get(address)
    answer = json.loads(response.getvalue())
    assert (response.status_code, "no-store" in response["Cache-Control"]) == (200 if "rows" in answer else 404, True)
    return answer["rows"] if "rows" in answer else answer["problems"][0]["code"]


def test_a_link_follows_its_makers_role_row_filter_and_membership(link_of, people, admin, other_team, load):
    address = link_of(admin)
    load("id,city,code,pay\n4,Oslo,last-code-4444,1\n")
    assert [row[2] for row in fetch(address)][2:] == ["first-code-1111", "last-code-4444"]
    admin.memberships.update(role=1)
    set_row_filter(actor=None, table=people, audience="viewer", tests=[Filter.parse("city=Bergen")])
    schemas.edit_schema(actor=None, table=people, edits={"code": Edit(masks={"viewer": "null"})})
    assert fetch(address) == [["2", "Bergen", None]]
    admin.memberships.update(team=other_team)
    assert fetch(address) == "link-not-open"


def test_a_link_is_shown_once_stored_hashed_audited_and_no_api_token(tab, people, analyst, api_of):
    form = tab(analyst, "api:usage", people)
    first, second = (form.press("Create link", name="</pre>Budget", lifetime="7") for _ in range(2))
    address, link = address_on(first), analyst.tokens.get()
    secret = address.rpartition("/")[2]
    assert address_on(second) == address
    assert all(f'"{address}"' in code for code in first.texts("//pre"))
    assert link.expires_at - timezone.now() > timedelta(days=6, hours=23)
    assert len(fetch(address)) == 3
    assert secret not in str([*Token.objects.values(), *Entry.objects.values(), tab(analyst, "api:usage", people).text])
    assert list(Entry.objects.about(people).values_list("action", "actor")[:2]) == [
        ("table.exported", analyst.pk),
        ("spreadsheet_link.created", analyst.pk),
    ]

    assert Client().get("/api/tables", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    token = api_of(analyst, table_ids=[people.pk]).client.defaults["HTTP_AUTHORIZATION"].split()[1]
    assert fetch(address.replace(secret, token)) == "link-not-open"
    assert form.press("Create link", name="For ever", lifetime="").status == 422


def test_a_link_ends_when_it_expires_is_revoked_or_loses_its_table(link_of, tab, people, analyst, admin, viewer, owner):
    expired, revoked, last = link_of(analyst), link_of(analyst), link_of(analyst)
    first, second, _ = analyst.tokens.order_by("pk").values_list("pk", flat=True)
    Token.objects.filter(pk=first).update(expires_at=timezone.now())
    assert fetch(expired) == "token-expired"

    of_viewer = tab(viewer, "api:usage", people)
    assert "Revoke" not in of_viewer.text
    assert of_viewer.client.post(f"/api/usage/links/{second}/revoke/").status_code == 404
    assert "The link is revoked" in tab(admin, "api:usage", people).press(f"Revoke link {second}").text
    assert (fetch(revoked), Entry.objects.about(people).first().action) == ("link-not-open", "spreadsheet_link.revoked")

    purging.purge_table(actor=owner, table=people)
    assert fetch(last) == "link-not-open"
    assert "purged" in tab(analyst, "accounts:tokens").text


@pytest.mark.parametrize("failing", ["scrydon.tables.spreadsheet_links.read", "django.urls.URLResolver.resolve"])
def test_the_log_of_a_failed_fetch_does_not_hold_the_link(people, owner, monkeypatch, caplog, failing):
    secret = spreadsheet_links.create(actor=owner, table=people, name="Budget", lifetime=timedelta(days=1))
    monkeypatch.setattr(failing, lambda *_: 1 / 0)
    with caplog.at_level(logging.ERROR):
        Client(raise_request_exception=False).get(f"/api/spreadsheet/{secret}")
    (line,) = map(JsonFormatter().format, caplog.records)
    assert "ZeroDivisionError" in line
    assert secret not in line
