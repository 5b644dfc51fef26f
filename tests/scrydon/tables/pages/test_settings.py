"""The page of a table's settings."""

from scrydon.tables.models import Table


def test_the_person_responsible_renames_describes_and_hands_over(visit, load, analyst, admin):
    table = load("id\n1\n", analyst).table
    load("id\n1\n", name="taken")
    form = visit(analyst, "settings", table)
    assert "already a table named taken" in form.press("Save", name="TAKEN").errors[0]
    page = form.press("Save", name="staff", description="All of us", new_columns="reject", responsible=admin.pk)
    table.refresh_from_db()
    assert (table.name, table.description, table.new_columns, table.responsible) == (
        "staff",
        "All of us",
        "reject",
        admin,
    )
    assert (page.status, visit(analyst, "settings", table).status) == (200, 404)


def test_remembered_reading_settings_are_on_the_receipt_and_can_be_forgotten(visit, load, admin):
    table = load("id\tcity\n1\tOslo\n", read={"delimiter": "\t"}, file='<b>"x".csv').table
    history = visit(admin, "history", table)
    assert '<b>"x".csv' in history.texts("//dd")
    assert table.current.receipt.sha256 in history.texts("//dd")
    assert "Forget them" not in visit(admin, "settings", table).press("Forget them").text
    table.refresh_from_db()
    assert table.remembered_settings == []


def test_a_receipt_does_not_name_a_withheld_column(visit, people, load, viewer):
    load("id,city,pay\n4,Rome,1\n", read={"infer_columns": ("id", "pay")})
    assert "pay" not in visit(viewer, "history", people).text


def test_an_archived_table_is_read_only_until_it_is_unarchived(visit, people, admin):
    form = visit(admin, "column", people, "city")
    page = visit(admin, "settings", people).press("Archive")
    assert (len(page.grid), "Upload more" in page.text) == (3, False)
    assert "is archived" in form.press("Save", description="Late").errors[0]
    assert "Upload more" in page.press("Unarchive").text


def test_a_purge_warns_and_asks_for_the_name(visit, people, load, owner):
    load("id,city\n4,Rome\nx,Pisa\n", bad_rows="skip")
    settings = visit(owner, "settings", people)
    form = settings.follow("Purge history…")
    assert "You cannot undo this" in form.text
    assert "Nothing was purged" in form.press("Purge the history for good", name="staff").text
    assert visit(owner, "data", people, version=1).grid
    history = form.press("Purge the history for good", name="people")
    assert "Restore" not in history.text
    assert "was purged" in visit(owner, "data", people, version=1).errors[0]
    assert visit(owner, "bad_rows", people, 2).errors
    assert "No tables yet" in settings.follow("Purge table…").press("Purge the table for good", name="people").text
    assert not Table.objects.exists()
