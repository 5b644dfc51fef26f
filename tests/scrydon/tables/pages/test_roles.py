"""Every address, as each role."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ingest.schema import Edit
from scrydon.tables import schemas, undoing, urls
from scrydon.tables.models import Table

ROLES = ("outsider", "viewer", "analyst", "admin", "owner")
# The least role for a GET and for a POST; "outsider" needs the table to be public.
LEAST = {
    ("data",): ("outsider", None),
    ("row", 1): ("outsider", None),
    ("export", "csv"): ("outsider", None),
    ("totals",): ("outsider", None),
    ("summary",): ("outsider", None),
    ("export_summary", "csv"): ("outsider", None),
    ("template",): ("outsider", None),
    ("schema",): ("outsider", None),
    ("profiles",): ("outsider", None),
    ("profile", "city"): ("outsider", None),
    ("contract", "yaml"): ("outsider", None),
    ("download_contract", "yaml"): ("outsider", None),
    ("column", "city"): ("outsider", "analyst"),
    ("rules",): ("outsider", None),
    ("rule_proposals",): ("analyst", None),
    ("add_rule",): (None, "analyst"),
    ("sources",): ("viewer", None),
    ("forget_source", "none"): (None, "analyst"),
    ("schema_versions",): ("viewer", None),
    ("history",): ("viewer", None),
    ("bad_rows", 2): ("viewer", None),
    ("fixes", 2): ("viewer", None),
    ("mend", 2): ("analyst", "analyst"),
    ("correct", 2, 1, "city"): ("analyst", "analyst"),
    ("access",): ("viewer", "analyst"),
    ("delete_rows",): ("analyst", "analyst"),
    ("row_filter",): ("analyst", "analyst"),
    ("key",): ("analyst", "analyst"),
    ("drop_column", "none"): (None, "analyst"),
    ("restore", 9): (None, "analyst"),
    ("settings",): ("admin", "admin"),
    ("history_cost",): ("admin", None),
    ("forget_options",): (None, "admin"),
    ("archive",): (None, "admin"),
    ("unarchive",): (None, "admin"),
    ("purge_history",): ("owner", "owner"),
    ("purge",): ("owner", "owner"),
}
QUERIES = {"export_summary": {"by": "city"}}
CLEAR_FOR = {b"code-1111": ("admin", "owner"), b"51000": ("owner",), b"stipend": ("owner",)}
HEADER = "id,city,code,stipend\n"


def address(table, page):
    return reverse(f"tables:{page[0]}", args=[table.pk, *page[1:]], query=QUERIES.get(page[0]))


@pytest.fixture
def make_table(load):
    def make(level):
        levels = {"id": level, "city": level, "code": "confidential", "stipend": "restricted"}
        edits = {name: Edit(classification=each) for name, each in levels.items()}
        load(f"{HEADER}1,Oslo,code-1111,51000\n", edits=edits, level=level)
        return load(f"{HEADER}2,Rome,b,7\nx,Oslo,code-1111,51000\n", bad_rows="skip").table

    return make


def test_every_address_of_a_table_is_listed_here():
    assert {page[0] for page in LEAST} == {pattern.name for pattern in urls.urlpatterns[-1].url_patterns}


@pytest.mark.parametrize(("role", "level"), [*((role, "internal") for role in ROLES), ("outsider", "public")])
def test_a_role_reaches_its_own_pages_and_sees_only_its_own_values(role, level, make_table, client_of, request):
    table, client = make_table(level), client_of(request.getfixturevalue(role))
    known, seen = role != "outsider" or level == "public", b""
    for page, leasts in LEAST.items():
        for send, least in zip((client.get, client.post), leasts, strict=True):
            response = send(address(table, page), {"once": "1"} | QUERIES.get(page[0], {}))
            seen += response.getvalue()
            if least is None:
                assert response.status_code == 405, page
            elif page[0] == "mend" and role in ("analyst", "admin"):
                # Bad rows are mended only by their uploader, or by someone who sees every column in clear.
                assert response.status_code == 422
                assert b"sees every column unmasked" in response.getvalue()
            elif known and ROLES.index(role) >= ROLES.index(least):
                assert response.status_code in ((200,) if send == client.get else (302, 422)), page
            else:
                assert response.status_code == 404, page
    assert {marker for marker in CLEAR_FOR if marker in seen} == {m for m, roles in CLEAR_FOR.items() if role in roles}


def test_signed_out_every_address_asks_to_sign_in(people):
    addresses = [reverse("tables:list"), reverse("tables:new", args=["finance"]), *(address(people, p) for p in LEAST)]
    assert all(Client().get(each).url.startswith("/sign-in/") for each in addresses)


@pytest.mark.parametrize("page", ["new", "new_from_document"])
def test_only_those_who_upload_make_tables(page, visit, viewer, analyst, outsider):
    assert [visit(user, page, "finance").status for user in (viewer, outsider, analyst)] == [404, 404, 200]


def test_no_page_asks_more_queries_of_a_larger_table_or_catalog(make_table, load, owner, team, make_member, client_of):
    table, client = make_table("internal"), client_of(owner)
    pages = [page for page, leasts in LEAST.items() if leasts[0] and page[0] != "rule_proposals"]  # It reads others.
    addresses = [reverse("tables:list"), *(address(table, page) for page in pages)]

    def counts():
        found = {}
        for each in addresses:
            client.get(each)  # The first profile of a version is stored.
            with CaptureQueriesContext(connection) as queries:
                assert client.get(each).getvalue()
            found[each] = len(queries)
        return found

    load(f"{HEADER}3,Bern,c,1\n", make_member("sender", team, "analyst"), mode="replace")  # So that one change waits.
    load(f"{HEADER}4,Graz,d,2\n")  # So that version 2 is an earlier one both times, which takes a query to replay.
    small = counts()
    more = ",".join(f"c{number}" for number in range(30))
    load(f"{HEADER[:-1]},{more}\n" + "".join(f"{n},Oslo,c,1{',5' * 30}\n" for n in range(10, 200)))
    for number in range(3):
        member = make_member(f"analyst{number}", team, "analyst")
        schemas.edit_schema(actor=member, table=table, edits={"city": Edit(description=f"Take {number}")})
        undoing.restore(actor=member, table=table, version=1)
        Table.objects.create(team=team, name=f"other{number}", responsible=member)
    assert counts() == small
    assert max(small.values()) <= 21
