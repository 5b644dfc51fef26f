"""The pages that show and edit a table's columns."""

import pytest

from ingest.contracts import TARGETS
from ingest.schema import Edit
from scrydon.tables import schemas
from scrydon.tables.models import Change


def column(table, name):
    table.refresh_from_db()
    return table.classified.columns[name]


def test_profiles_follow_the_page_and_leave_out_masked_columns(visit, people, viewer):
    assert "Bergen" not in visit(viewer, "schema", people).text
    assert visit(viewer, "profiles", people).texts("//div[@hx-swap-oob]") == ["1 … 3 unique", "Oslo Bergen 2 distinct"]
    assert "Oslo × 2" in visit(viewer, "profile", people, "city").text
    assert visit(viewer, "profile", people, "code").status == 404
    assert visit(viewer, "column", people, "pay").status == 404


def test_an_edit_makes_a_numbered_version_with_a_diff_and_an_author(visit, people, load, admin):
    load("id,city,code,pay\n4,Rome,a,1\n")
    form = visit(admin, "column", people, "city")
    page = form.press("Save", display_name="Town", type="VARCHAR", length="6", nullable="on", drift="reject")
    versions = page.follow("Versions")
    assert versions.texts("//*[@class='version-number']") == ["2", "1"]
    assert versions.texts("//main//li")[0].startswith("2 Edit the schema current admin ·")
    assert versions.texts("//tr[@class='changed']") == [
        "city display name city → Town",
        "city type STRING → VARCHAR(6)",
        "city can be empty no → yes",
        "city if a later file does not fit as for the table → keep the type",
    ]


def test_a_form_left_open_undoes_no_later_edit(visit, people, owner):
    form = visit(owner, "column", people, "code")
    raised = Edit(classification="restricted", masks={"analyst": "hash"})
    schemas.edit_schema(actor=None, table=people, edits={"code": raised})
    refused = form.press("Save", description="Of the door", mask_viewer="null")
    assert "restricted" in refused.errors[0].lower()  # The mask was chosen for a lower level.
    refused.press("Save")
    saved = column(people, "code")
    assert (saved.description, saved.classification) == ("Of the door", "restricted")
    assert saved.masks == {"analyst": "hash", "viewer": "null"}
    assert "type" not in saved.declared


def test_saving_no_change_makes_no_version(visit, people, analyst):
    for name in ("id", "code"):
        assert not visit(analyst, "column", people, name).press("Save").errors
    assert Change.objects.count() == 1


@pytest.mark.parametrize(
    ("name", "entries", "field", "message"),
    [
        ("city", {"type": "BIGINT"}, "type", "4 stored values would change or be lost. See row 1 (“Oslo”), row 2"),
        ("city", {"type": "DECIMAL", "precision": "39"}, "precision", "1 to 38 digits"),
        ("city", {"type": "DECIMAL", "precision": "2", "scale": "3"}, "scale", "0 to its precision"),
        ("city", {"type": "VARCHAR", "length": "many"}, "length", "Enter a whole number."),
        ("id", {"nullable": "on"}, "nullable", "A key column cannot allow empty cells."),
        ("code", {"nullable": None}, "nullable", "empty in 1 row. See row 4."),
    ],
)
def test_an_edit_that_does_not_fit_gets_a_message_by_its_field(
    visit, people, load, owner, name, entries, field, message
):
    load("id,city\n4,Rome\n")
    page = visit(owner, "column", people, name).press("Save", **entries)
    assert (page.status, Change.objects.count()) == (422, 2)
    assert message in page.texts(f"//*[@id='id_{field}_error']")[0]


def test_an_edit_survives_the_refusal_of_another_field(visit, people, owner):
    refused = visit(owner, "column", people, "city").press("Save", type="BIGINT", description="Where")
    refused.press("Save", type="STRING", length="left over")
    assert column(people, "city").description == "Where"


def test_a_masked_column_can_be_described_but_not_lowered(visit, people, analyst):
    form = visit(analyst, "column", people, "code")
    assert "sees a column unmasked" in form.press("Save", classification="internal").errors[0]
    form.press("Save", description="Of the door")
    assert (column(people, "code").description, column(people, "code").classification) == (
        "Of the door",
        "confidential",
    )


def test_a_key_of_several_columns_is_set_at_once(visit, people, owner):
    form = visit(owner, "schema", people).follow("Change the primary key")
    assert "repeats an earlier one in 1 row. See row 3 (“Oslo”)." in form.press("Save", primary_key=["city"]).errors[0]
    page = form.press("Save", primary_key=["city", "pay"])
    assert page.texts("//th[.//*[text() = 'key']]//a") == ["city", "pay"]
    assert "Set a primary key" in page.follow("Change the primary key").press("Save", primary_key=None).text


def test_a_column_is_dropped(visit, people, admin):
    page = visit(admin, "column", people, "city").press("Drop the column")
    assert page.texts("//tbody/tr/th//a") == ["id", "code"]


def test_the_schema_is_shown_and_downloaded_for_each_system(visit, people, viewer):
    for target, about in TARGETS.items():
        page = visit(viewer, "contract", people, target)
        download = page.follow("Download")
        assert b"city" in download.content
        assert page.tree.get_element_by_id("contract").text == download.content.decode()
        assert f"people.{about.extension}" in download.response["Content-Disposition"]
    assert visit(viewer, "contract", people, "oracle").status == 404


def test_access_shows_each_roles_mask_as_the_level_and_masks_change(visit, people, owner):
    visit(owner, "access", people).follow("Edit the masks of code").press("Save", mask_viewer="partial")
    page = visit(owner, "access", people)
    assert page.texts("//tbody/tr[3]/td")[1:6] == ["Withheld", "Last four characters", "Redacted", *["Unmasked"] * 2]
    raised = page.press("Set level", level="restricted")
    assert raised.texts("//tbody/tr[3]/td")[:6] == ["restricted", *["Withheld"] * 4, "Unmasked"]


def test_a_table_with_every_column_withheld_says_so(visit, people, viewer):
    schemas.edit_schema(actor=None, table=people, edits={}, level="restricted")
    for page in ("data", "schema", "access"):
        assert "Every column is withheld from you" in visit(viewer, page, people).text
    for page in [("template",), ("export", "csv"), ("contract", "yaml"), ("download_contract", "yaml")]:
        assert visit(viewer, page[0], people, *page[1:]).errors
    assert visit(viewer, "row", people, 1).status == 404
