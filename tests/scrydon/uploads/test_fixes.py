"""Mending single cells: in a draft, in rows that a load set aside, and in a stored table."""

import html
import json
import re
from dataclasses import replace

import pytest
from django.urls import reverse

from ingest.fixes import WHOLE_LINE, Fix, RowId
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import FillDown
from scrydon.accounts import tokens
from scrydon.tables import deciding, purging, schemas, undoing
from scrydon.tables.correcting import Correction, correct_cell
from scrydon.tables.filters import Filter
from scrydon.tables.mending import mend_set_aside
from scrydon.tables.models import Receipt, Status, Table
from scrydon.tables.reading import ChangeView, TableView
from scrydon.uploads.models import Draft
from tests.scrydon.uploads.conftest import HTMX

AGES = "id,name,age\n1,Ann,31\n2,Bo,4O\n3,Cy,52\n4,Di,4O\n5,Ed,x\n"
BO, DI, ED = Fix(RowId(3), "age", "4O", "40"), Fix(RowId(5), "age", "4O", "40"), Fix(RowId(6), "age", "x", "7")


def fresh(table):
    return Table.objects.get(pk=table.pk)


def ages(table):
    return TableView(reader=None, table=fresh(table)).page().rows["age"].to_list()


def cell_in(page, row):
    """Return what the page's box for the age in this row posts."""
    page.look(tab="problems")
    posted = re.search(rf'hx-vals="([^"]*)">\s*<input [^>]*aria-label="age in row {row}"', page.html)[1]
    return json.loads(html.unescape(posted))["cell"]


def type_over(page, row, value):
    return page.post("fixes", "?tab=problems", cell=cell_in(page, row), value=value)


def press(page, label):
    name, value = re.search(rf'name="(\w+)" value="([^"]*)"[^>]*{label}', page.html).groups()
    return page.post("fixes", "?tab=problems", **{name: html.unescape(value)})


@pytest.fixture
def page(upload):
    page = upload(AGES)
    page.edit("age", type="BIGINT")
    page.edit("id", primary_key="true")
    page.look(tab="problems")
    return page


@pytest.fixture
def table(page):
    """A table of Ann and Cy, whose load set three rows aside."""
    page.post("choices", set_aside="true")
    return page.confirm().table


def mend(actor, table, *fixes, **more):
    receipt = Receipt.objects.get(version__table=table, version__number=1)
    return mend_set_aside(actor=actor, receipt=receipt, fixes=fixes, **more)


def test_the_counts_follow_a_fix_at_once_and_the_receipt_lists_it(page, owner, upload):
    check, staged = page.state.check.pk, page.draft.files[0].path
    assert "3 good rows, 2 bad, 1 cell mended" in type_over(page, 3, "40")
    assert "4 good rows, 1 bad" in press(page, ">Apply to 1 more cell like it")
    assert "4 rows will load, 0 set aside, 1 left out" in press(page, "Leave out row 6")
    assert (page.state.check.pk, staged.read_text()) == (check, AGES)

    change = page.confirm()
    assert ages(change.table) == [31, 40, 52, 40]
    assert (change.receipt.rows_in_file, change.receipt.fixed, change.receipt.left_out) == (5, 2, 1)
    listed = [
        (each.row, each.column, each.old, each.new, each.by) for each in ChangeView(reader=owner, change=change).fixes
    ]
    who = owner.username
    assert listed == [(3, "age", "4O", "40", who), (5, "age", "4O", "40", who), (6, None, None, None, who)]

    next_month = upload("id,name,age\n6,Al,31\n7,Bo,4O\n", table=fresh(change.table))
    next_month.look()
    assert next_month.state.findings.bad_rows == 1


def test_a_fix_can_be_typed_again_and_undone(page):
    assert "2 good rows, 3 bad" in type_over(page, 3, "forty")
    assert "3 good rows, 2 bad" in type_over(page, 3, "40")
    assert "2 good rows, 3 bad" in press(page, "Undo the fix in row 3")
    assert page.draft.load.fixes == ()


def test_a_fix_outlasts_an_edit_of_a_column_but_waits_while_a_setting_differs(page):
    type_over(page, 3, "40")
    page.post("choices", set_aside="true")
    page.edit("name", name="first_name")
    assert "3 rows will load" in page.look()
    page.post("settings", quote="'")
    assert "1 fix is not applied" in page.look(tab="problems")
    with pytest.raises(Refusal, match="Some fixes do not apply"):
        page.confirm()
    page.post("settings", quote="")
    assert "3 rows will load" in page.look()
    page.post("settings", quote="'")
    page.look(tab="problems")
    press(page, ">Remove it")
    assert ages(page.confirm().table) == [31, 52]


def test_a_tab_cannot_overwrite_a_fix_that_it_has_not_seen(page):
    cell, seen = cell_in(page, 3), {"Draft-Tab": "other", "Draft-Seen": f"{page.draft.revision}:"}
    type_over(page, 3, "40")
    response = page.client.post(f"{page.url}fixes/", {"cell": cell, "value": "41"}, headers=HTMX | seen)
    assert "Row 3 of age is now" in response["Draft-Stale-Edit"]
    assert [fix.new for fix in page.draft.load.fixes] == ["40"]


def test_a_mended_key_is_compared_with_the_table_and_the_plan_follows(table, upload):
    page = upload("id,name,age\n1,Al,3\n9,Bo,4\n", table=table)
    page.look(tab="problems")
    cell = html.unescape(re.search(r'name="leave_out" value="([^"]*)"', page.html)[1])
    cell = cell.replace('"key":"","old":null', '"key":"id","old":"1"')
    assert "1 good row, 1 bad" in page.post("fixes", cell=cell, value="3")
    page.post("fixes", cell=cell, value="8")
    assert page.state.proposal.plan.inserted == 2


def test_set_aside_rows_are_mended_once_and_history_says_so(table, owner, client_of):
    with pytest.raises(Refusal, match="row 6, column 'age', value 'seven'"):
        mend(owner, table, BO, replace(ED, new="seven"))
    change = mend(owner, table, BO, all_alike=True)
    assert ages(table) == [31, 52, 40, 40]
    assert [(each.row, each.old) for each in ChangeView(reader=owner, change=change).fixes] == [(3, "4O"), (5, "4O")]
    assert "2 mended in version 2" in client_of(owner).get(f"/tables/{table.pk}/history/").text
    download = client_of(owner).get(f"/tables/{table.pk}/history/1/bad-rows/").getvalue()
    assert (b"Ed" in download, b"Bo" in download) == (True, False)
    with pytest.raises(Refusal, match="not among the rows that are still set aside"):
        mend(owner, table, DI)
    undoing.restore(actor=owner, table=fresh(table), version=1)
    mend(owner, table, DI)
    assert ages(table) == [31, 52, 40]


def test_a_download_of_bad_rows_and_history_do_not_both_load_a_row_unasked(page, owner, upload):
    page.edit("id", primary_key="false")
    page.post("choices", set_aside="true")
    change = page.confirm()
    download = b"".join(ChangeView(reader=owner, change=change).bad_rows()).replace(b"4O", b"40").replace(b",x", b",7")
    mend(owner, change.table, BO)
    again = upload(download, table=fresh(change.table))
    assert "this file may hold them too. Append it again" in again.look()
    with pytest.raises(Refusal, match="may hold them too"):
        again.confirm()
    again.post("choices", again="true")
    again.confirm()
    with pytest.raises(Refusal, match="Version 3 loaded a download of bad rows"):
        mend(owner, change.table, DI)


def test_the_first_rows_show_the_fixes(page):
    type_over(page, 3, "40")
    type_over(page, 5, "forty")
    press(page, "Leave out row 6")
    rows = page.client.get(reverse("uploads:first_rows", args=[page.pk])).text
    assert re.findall(r'<td class="(\w+)[^>]*>(40|4O|forty|x)<', rows) == [("number", "40"), ("misfit", "forty")]


def test_a_row_whose_label_is_unknown_stays_bad_until_the_label_is_typed(upload, owner):
    page = upload("team,age\nA,31\n,32\nB,x,33\n,34\nC,35\n")
    drafts = Draft.objects.filter(pk=page.draft.pk)
    draft = drafts.get()
    draft.load = replace(draft.load, steps=(FillDown(("team",)),))
    drafts.update(load_json=draft.load_json)
    page.post("choices", set_aside="true")
    table = page.confirm().table
    with pytest.raises(Refusal, match="cannot tell this value"):
        mend(owner, table, Fix(RowId(5), "age", "34", "43"))
    mend(owner, table, Fix(RowId(5), "team", None, "B"))
    assert TableView(reader=None, table=fresh(table)).page().rows["team"].to_list() == ["A", "A", "C", "B"]


def test_mending_from_history_never_widens_a_column(upload, owner):
    page = upload("id,age\n1,31\n1,52\n")
    page.edit("id", primary_key="true")
    page.post("choices", set_aside="true")
    with pytest.raises(Refusal, match="do not fit the table's column"):
        mend(owner, page.confirm().table, Fix(RowId(3), "id", "1", "2"), Fix(RowId(3), "age", "52", "5.2"))


def test_of_two_waiting_loads_of_one_row_only_the_first_lands(page, owner, team):
    page.edit("id", primary_key="false")
    page.post("choices", set_aside="true")
    table = page.confirm().table
    team.four_eyes, team.review_policy = True, "always"
    team.save()
    first, second = mend(owner, table, BO), mend(owner, table, BO)
    deciding.approve(actor=None, change=first, fingerprint=first.fingerprint)
    with pytest.raises(Refusal, match="no longer"):
        deciding.approve(actor=None, change=second, fingerprint=second.fingerprint)
    assert ages(table) == [31, 52, 40]


def test_a_purge_erases_the_values_of_every_kind_of_fix(page, owner, settings):
    type_over(page, 3, "987654321")
    page.post("choices", set_aside="true")
    table = page.confirm().table
    mend(owner, table, replace(ED, new="876543219"))
    for version, row, old in ((2, 2, "987654321"), (3, 4, "876543219")):
        correct_cell(actor=owner, table=fresh(table), correction=Correction(version, row, "age", old, "1"))
    purging.purge_history(actor=owner, table=fresh(table))
    assert [ChangeView(reader=owner, change=change).fixes for change in table.changes.all()] == [[]] * 4
    assert not re.search("987654321|876543219|4O", str(list(table.changes.values())))
    assert not list(table.changes.first().folder.parent.rglob("*.parquet"))


def test_a_correction_is_bound_to_the_row_and_value_that_were_shown(table, owner):
    def correct(*correction):
        return correct_cell(actor=owner, table=fresh(table), correction=Correction(*correction))

    correct(1, 1, "age", "31", "52")
    assert ages(table) == [52, 52]
    refused = {
        "cell has changed": (1, 1, "age", "31", "33"),
        "whole number": (2, 1, "age", "52", "old"),
        "cannot be empty": (2, 1, "id", "1", None),
        "already has a row with this key": (2, 1, "id", "1", "3"),
    }
    for reason, correction in refused.items():
        with pytest.raises(Refusal, match=reason):
            correct(*correction)
    undoing.delete_rows(actor=owner, table=fresh(table), filters=[Filter("id", "eq", "1")], count=1)
    with pytest.raises(Refusal, match="rows have moved"):  # Cy is in row 1 now, and is also 52.
        correct(2, 1, "age", "52", "53")
    undoing.restore(actor=owner, table=fresh(table), version=1)
    assert ages(table) == [31, 52]


def test_an_analyst_corrects_only_what_they_see_in_clear_and_waits_for_review(table, analyst, owner, client_of):
    schemas.edit_schema(actor=owner, table=table, edits={"name": Edit(classification="confidential")})
    with pytest.raises(Refusal, match="see unmasked"):
        correct_cell(actor=analyst, table=fresh(table), correction=Correction(2, 1, "name", "Ann", "Anne"))
    with pytest.raises(Refusal, match="every column unmasked"):
        mend(analyst, table, BO)
    change = correct_cell(actor=analyst, table=fresh(table), correction=Correction(2, 2, "age", "52", "25"))
    assert change.status == Status.WAITING
    assert "<code>25</code>" in client_of(owner).get(change.get_absolute_url()).text
    deciding.approve(actor=owner, change=change, fingerprint=change.fingerprint)
    assert ages(table) == [31, 25]


def test_the_api_mends_all_three(page, owner, team, client):
    headers = {"Authorization": f"Bearer {tokens.create(name='test', actor=owner)}"}

    def call(method, path, body=None):
        response = getattr(client, method)(f"/api/{path}", body, content_type="application/json", headers=headers)
        assert response.status_code == 200, response.text
        return response.json()

    bad = call("get", f"drafts/{page.pk}/bad-cells")
    assert (bad["total"], bad["rows"][0]["cells"]) == (3, {"id": "2", "name": "Bo", "age": "4O"})
    fix = {"row": 3, "column": "age", "old": "4O", "new": "40"}
    call("patch", f"drafts/{page.pk}/fixes", {"basis": bad["basis"], "fixes": [fix], "all_alike": True})
    assert len(call("get", f"drafts/{page.pk}/fixes")) == 2
    call("patch", f"drafts/{page.pk}", {"bad_rows": "skip"})
    change = call("post", f"drafts/{page.pk}/confirm")
    assert [each["row"] for each in call("get", f"changes/{change['id']}/fixes")] == [3, 5]
    address = f"teams/{team.slug}/tables/orders"
    assert call("get", f"{address}/history/1/bad-cells")["total"] == 1
    call("post", f"{address}/history/1/fixes", {"fixes": [{"row": 6, "column": "age", "old": "x", "new": "7"}]})
    selected = "version=2&where=age=40&sort=name&descending=true"
    call("post", f"{address}/corrections?{selected}", {"row": 1, "column": "age", "old": "40", "new": "41"})
    assert ages(Table.objects.get()) == [31, 40, 52, 41, 7]


TOWNS = "id,town,age\n1,Oslo,31\n2,Hull, UK,32\n3,Rome, IT,3x\n4,Bern,x\n5,Bonn,35\n6,Cork, IE,36\n"


def type_line(page, row, text):
    page.look(tab="problems")
    posted = re.search(rf'hx-vals="([^"]*)">\s*<input [^>]*aria-label="\(whole line\) in row {row}"', page.html)[1]
    return page.post("fixes", "?tab=problems", cell=json.loads(html.unescape(posted))["cell"], value=text)


def test_a_line_that_could_not_be_split_is_typed_over_and_goes_back_to_its_place(upload, owner, admin):
    page = upload(TOWNS + "".join(f"{n},Oslo,{n}\n" for n in range(7, 12)))
    page.edit("age", type="BIGINT")
    for line, reason in {"2,Hull": "has 2 cells", '2,"Hull,32': "not closed", "2,a,1\n3,b,1": "more than one"}.items():
        assert reason in type_line(page, 3, line)
        assert f'value="{html.escape(line)}"' in page.html
    assert page.draft.load.fixes == ()
    type_line(page, 4, '3,"Rome, IT",3x')
    type_line(page, 3, '2,"Hull, ""UK""",32')
    type_over(page, 4, "33")
    type_over(page, 5, "34")
    page.post("choices", set_aside="true")
    change = page.confirm()
    assert ages(change.table)[:6] == [31, 32, 33, 34, 35, 7]
    assert TableView(reader=None, table=change.table).page().rows["town"][1] == 'Hull, "UK"'

    line = Fix(RowId(7), WHOLE_LINE, "6,Cork, IE,36", '6,"Cork, IE",36')
    with pytest.raises(Refusal, match="not among the rows"):  # An admin may not see the line, nor test a guess at it.
        mend(admin, change.table, line)
    mended = mend(owner, change.table, line)
    assert ages(change.table)[-1] == 36
    for each in (change, mended):
        lines = [ChangeView(reader=reader, change=each).fixes[0] for reader in (owner, admin)]
        assert [(fix.column, "," in fix.old, "," in fix.new) for fix in lines] == [
            (WHOLE_LINE, True, True),
            (WHOLE_LINE, False, False),
        ]


def test_a_line_cannot_be_typed_over_where_steps_would_have_changed_it(upload):
    page = upload(TOWNS + "".join(f"{n},Oslo,{n}\n" for n in range(7, 12)))
    drafts = Draft.objects.filter(pk=page.draft.pk)
    draft = drafts.get()
    draft.load = replace(draft.load, steps=(FillDown(("town",)),))
    drafts.update(load_json=draft.load_json)
    page.post("choices", set_aside="true")
    page.look(tab="problems")
    assert "<code>2,Hull, UK,32</code>" in page.html
