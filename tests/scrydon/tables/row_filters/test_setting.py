"""Who may set a row filter, when that goes to review, and what others are told of it."""

from django.urls import reverse

from ingest.schema import Edit
from scrydon.audit.models import Entry
from scrydon.tables import deciding, purging, schemas
from scrydon.tables.models import Status
from scrydon.tables.reading import ChangeView, shown_row_filters
from tests.scrydon.api.conftest import ApiClient


def test_only_a_change_that_may_show_more_rows_waits_for_review(sales, only, analyst, admin, viewer, ids):
    tightened = [("region=North", "region=West"), ("region=North",), ("region=North", "amount>20")]
    assert {only("viewer", *tests, actor=analyst).status for tests in tightened} == {Status.APPLIED}
    loosened = [("region=North",), ("region=North", "region=West", "amount>20"), ("region=South", "amount>20"), ()]
    *others, removal = (only("viewer", *tests, actor=analyst) for tests in loosened)
    assert {each.status for each in (*others, removal)} == {Status.WAITING}
    assert ids(viewer) == [4]
    shown = ChangeView(reader=admin, change=others[1]).row_filters
    assert str(shown[1]) == "region is North or West and amount is more than 20"

    deciding.approve(actor=admin, change=removal, fingerprint=removal.fingerprint)
    assert ids(viewer) == [1, 2, 3, 4, 5]
    deciding.void_outdated()
    assert not sales.changes.waiting().exists()
    logged = [each.details for each in Entry.objects.filter(action="table.row_filter_changed").order_by("pk")]
    assert [each["row_filter"].split()[0] for each in logged] == ["Set", "Tighten", "Tighten", "Remove"]
    assert "North" not in str(logged)
    purging.purge_history(actor=None, table=sales)
    assert "North" not in str(list(sales.changes.values()))


def test_wrong_filters_are_refused(only, owner, refused):
    wrong = {
        ("owner", "region=North"): "unknown-role",
        ("person:owner", "region=North"): "unknown-role",
        ("person:nobody", "region=North"): "no-such-member",
        ("viewer", "area=North"): "unknown-column",
        ("viewer", "amount=many"): "wrong-filter-value",
        ("viewer",): "nothing-to-change",
    }
    assert {asked: refused(only, *asked)[0] for asked in wrong} == wrong


def test_a_filter_is_changed_and_read_only_by_those_who_see_what_it_tests(
    sales, only, viewer, analyst, admin, owner, refused
):
    def told(reader):
        return [str(each) for each in shown_row_filters(reader=reader, table=sales)]

    only("viewer", "region=North")
    only("admin", "region=South")
    assert (told(viewer), told(analyst)) == (["region is North"], ["region is North", "region is South"])
    assert refused(only, "admin", actor=admin) == ["not-every-row"]
    schemas.edit_schema(actor=None, table=sales, edits={"region": Edit(classification="confidential")})
    assert told(viewer) == ["region meets the condition [REDACTED]"]
    assert refused(only, "viewer", actor=analyst) == ["not-in-clear"]
    schemas.edit_schema(actor=None, table=sales, edits={"region": Edit(classification="restricted")})
    assert (told(viewer), told(owner)[0]) == (["a withheld column meets a condition"], "region is North")


def test_dropping_a_tested_column_says_what_becomes_of_the_filter(sales, only, analyst):
    only("viewer", "region=North")
    change = schemas.edit_schema(actor=analyst, table=sales, edits={"region": Edit(include=False)})
    assert "The row filter for viewers loses a column that it tests" in change.reasons[-1]


def test_the_pages_set_show_and_remove_a_filter(sales, client_of, owner, viewer, ids):
    here, form, as_owner = sales.get_absolute_url(), f"{sales.get_absolute_url()}access/rows/", client_of(owner)
    lines = {"audience": "person:viewer", "column": ["amount", ""], "test": ["gt", "eq"], "value": ["many", ""]}
    refused = as_owner.post(form, lines)
    assert refused.status_code == 422
    assert 'value="many"' in refused.text
    mistyped = {"audience": "analyst", "column": "region", "test": "eq", "value": "Nroth"}
    assert "no row passes it" in as_owner.post(form, mistyped, follow=True).text
    assert "It lets through 2 of 5 rows." in as_owner.post(form, lines | {"value": [" 30 ", ""]}, follow=True).text
    for page in (client_of(viewer).get(here).text, as_owner.get(f"{here}?role=person:viewer").text):
        assert "only part of this table" in page
        assert "South" not in page
    assert "only part of sales" in client_of(viewer).post(reverse("queries:run"), {"sql": "FROM sales"}).text
    assert as_owner.post(form, {"audience": "person:viewer", "remove": "", "shown": "another"}).status_code == 422
    assert ids(viewer) == [4, 5]
    as_owner.post(form, {"audience": "person:viewer", "remove": ""})
    assert ids(viewer) == [1, 2, 3, 4, 5]


def test_the_api_sets_lists_and_removes_a_filter(sales, analyst, viewer, admin):
    table, where = "/teams/finance/tables/sales", ["region=North", 'region=" = null"', "amount is not null"]
    as_analyst, as_viewer = ApiClient(analyst), ApiClient(viewer)
    as_analyst(f"PUT {table}/row-filters/person:viewer", {"where": where})
    assert as_viewer(f"GET {table}/row-filters")[0]["where"] == where
    for described in (as_viewer(f"GET {table}"), as_viewer("GET /tables")[0]):
        assert (described["rows"], described["is_filtered"]) == (2, True)
    waiting = as_analyst(f"DELETE {table}/row-filters/person:viewer", status=202)
    assert ApiClient(admin)(f"GET /changes/{waiting['id']}/review")["row_filter"][1] is None
    as_viewer(f"DELETE {table}/row-filters/person:viewer", status=403)
