"""Schema edits, restores, deletions, amendments and comments: each is refused when stale, and lands once."""

import pytest

TABLE = "/teams/finance/tables/orders"
ORDERS = "id,city,code\n1,Oslo,a\n2,Bergen,b\n3,Oslo,c\n"


@pytest.fixture(autouse=True)
def _orders(api):
    api(f"PUT {TABLE}/files/a.csv?create=true", ORDERS, status=201)


def append(api, row):
    api(f"PUT {TABLE}/files/more.csv", f"id,city,code\n{row}\n", status=201)


def ids(api):
    return [row["id"] for row in api(f"GET {TABLE}/rows")["rows"]]


def test_a_schema_edit_outlasts_a_load_but_not_another_edit(api):
    append(api, "4,Oslo,d")
    columns = {"id": {"type": "decimal(9,2)", "display_name": "Number"}, "code": {"include": False}}
    edit = {"version": 1, "columns": columns}
    first = api(f"POST {TABLE}/schema-edits", edit)
    assert api(f"POST {TABLE}/schema-edits", edit) == first
    assert (first["version"], api(f"GET {TABLE}")["version"]) == (3, 3)
    assert api(f"GET {TABLE}/rows")["rows"][0] == {"id": "1.00", "city": "Oslo"}

    assert api(f"POST {TABLE}/schema-edits", {"version": 2, "level": "public"}, status=409) == ["table-changed"]
    for column, wrong, code in [
        ("town", {"description": "x"}, "unknown-column"),
        ("city", {"type": "WORD"}, "unknown-type"),
        ("city", {"masks": {"viewer": "blurred"}}, "wrong-field"),
        ("city", {"name": "town"}, "wrong-entry"),
    ]:
        assert api(f"POST {TABLE}/schema-edits", {"version": 3, "columns": {column: wrong}}, status=422) == [code]


def test_a_rule_is_tried_on_the_stored_rows_and_then_holds(api):
    def set_rule(version, status, **rule):
        return api(f"POST {TABLE}/schema-edits", {"version": version, "columns": {"city": rule}}, status=status)

    set_rule(1, 422, allowed=["Oslo"])
    set_rule(1, 200, allowed=["Oslo", "Bergen"])
    api(f"PUT {TABLE}/files/more.csv", "id,city,code\n4,Paris,d\n", status=422)
    set_rule(2, 200, allowed=[])
    append(api, "4,Paris,d")


def test_a_deletion_and_a_restore_act_only_on_what_was_read_and_a_late_retry_undoes_nothing(api):
    append(api, "4,Oslo,d")
    assert api(f"POST {TABLE}/deletions", {"version": 1, "where": ["city=Oslo"], "count": 2}, status=409)
    assert api(f"POST {TABLE}/deletions", {"version": 2, "count": 4}, status=422) == ["wrong-entry"]
    deletion, restore = {"version": 2, "where": ["city=Oslo"], "count": 3}, {"version": 3, "to": 2}
    deleted = api(f"POST {TABLE}/deletions", deletion)
    assert ids(api) == [2]

    assert api(f"POST {TABLE}/restores", {"version": 2, "to": 1}, status=409) == ["table-changed"]
    restored = api(f"POST {TABLE}/restores", restore)
    append(api, "5,Bergen,e")
    assert (api(f"POST {TABLE}/deletions", deletion), api(f"POST {TABLE}/restores", restore)) == (deleted, restored)
    assert ids(api) == [1, 2, 3, 4, 5]


def test_roles_and_reviews_hold_as_on_the_pages(api, api_of, analyst, viewer):
    author, deletion = api_of(analyst), {"version": 1, "where": [], "count": 3}
    assert api_of(viewer)(f"POST {TABLE}/deletions", deletion, status=403) == ["not-allowed"]
    waiting = author(f"POST {TABLE}/deletions", deletion, status=202)
    assert author(f"POST {TABLE}/deletions", deletion, status=202)["id"] == waiting["id"]
    api(f"POST /changes/{waiting['id']}/reject", {})
    again = author(f"POST {TABLE}/deletions", deletion, status=202)
    assert (again["id"] != waiting["id"], ids(api)) == (True, [1, 2, 3])


def test_a_reviewer_comments_amends_and_approves(api, api_of, analyst, viewer):
    author = api_of(analyst)
    waiting = author(f"POST {TABLE}/schema-edits", {"version": 1, "level": "public"}, status=202)
    change = f"/changes/{waiting['id']}"
    question = {"column": "code", "text": "Is this fit for everyone?"}
    asked = api(f"POST {change}/comments", question, status=201)
    author(f"POST {change}/comments", {"column": "code", "text": "No."}, status=201)
    assert api(f"POST {change}/comments", question) == asked
    thread = [(each["author"], each["column"], each["text"]) for each in author(f"GET {change}/comments")]
    assert thread == [("owner", "code", question["text"]), ("analyst", "code", "No.")]
    assert api_of(viewer)(f"GET {change}/comments", status=404) == ["not-found"]

    columns = {"code": {"classification": "confidential", "masks": {"viewer": "null"}}}
    amendment = {"fingerprint": waiting["fingerprint"], "columns": columns}
    assert author(f"POST {change}/amend", amendment, status=403) == ["not-allowed"]
    amended = api(f"POST {change}/amend", amendment)
    assert api(f"POST {change}/amend", amendment, status=409) == ["change-amended"]
    api(f"POST {change}/approve", {"fingerprint": amended["fingerprint"]})
    assert api_of(viewer)(f"GET {TABLE}/rows")["rows"][0] == {"id": 1, "city": "Oslo", "code": None}
    assert api(f"POST {change}/comments", {"text": "Too late."}, status=409) == ["comments-closed"]
