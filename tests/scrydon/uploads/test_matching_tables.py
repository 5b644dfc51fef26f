"""Which existing table a dropped file is sent to, and which are only offered."""

import io

import openpyxl
import pytest

from ingest.fixes import Fix, RowId
from scrydon.tables.mending import mend_set_aside
from scrydon.tables.reading import ChangeView, TableView
from scrydon.uploads.models import Draft
from tests.scrydon.uploads.conftest import DraftPage

MARCH, APRIL = "id,city\n1,Oslo\n2,Lima\n", "id,city\n2,Kyiv\n3,Rome\n"


@pytest.fixture
def drop(owner, team, client_of, run_jobs):
    """As the browser does on Home."""

    def send(content, name, actor=owner):
        client, content = client_of(actor), content.encode() if isinstance(content, str) else content
        wanted = {"files": [{"name": name, "size": len(content)}], "team": team.pk}
        begun = client.post("/uploads/", wanted, content_type="application/json").json()
        client.put(f"{begun['files'][0]['url']}?offset=0", content)
        return DraftPage(client, Draft.objects.get(pk=begun["url"].split("/")[-2]), run_jobs)

    return send


@pytest.fixture
def table(drop):
    draft_page = drop(MARCH, "Sales March 2025.csv")
    draft_page.post("choices", name="sales")
    return draft_page.confirm().table


def pack(*rows):
    book, written = openpyxl.Workbook(), io.BytesIO()
    for line in ("Month-end pack", "Unaudited"):
        book.active.append([line])
    ledger = book.create_sheet("Ledger")
    for row in rows:
        ledger.append(row)
    book.save(written)
    return written.getvalue()


def test_next_months_file_is_one_click_from_its_table(drop, table, analyst):
    draft_page = drop(APRIL, "sales-apr-2025 (1).csv", analyst)
    assert "Into sales internal 2 rows will load" in draft_page.look()
    assert draft_page.confirm().table.rows == 4


@pytest.mark.parametrize("own_file", ["mended rows", "bad rows", "export"])
def test_a_tables_own_files_do_not_count_as_its_last_file(drop, upload, owner, own_file):
    first = drop("id,age\n1,31\n2,4O\n", "Ages March.csv")
    first.edit("age", type="BIGINT")
    first.post("choices", set_aside="true")
    change = first.confirm()
    table = change.table
    if own_file == "mended rows":
        mend_set_aside(actor=owner, receipt=change.receipt, fixes=[Fix(RowId(3), "age", "4O", "40")])
    elif own_file == "bad rows":
        bad_rows = b"".join(ChangeView(reader=owner, change=change).bad_rows())
        upload(bad_rows.replace(b"4O", b"40"), "bad-rows.csv", table=table).confirm()
    else:
        export = b"".join(TableView(reader=owner, table=table).export("csv"))
        page = upload(export, "export.csv", table=table)
        page.post("choices", mode="replace")
        page.confirm()
    assert table.versions.count() == 2
    assert drop("id,age\n3,52\n", "Ages April.csv").draft.table == table


def test_the_choice_of_a_new_table_instead_stands(drop, table):
    draft_page = drop(APRIL, "Sales April 2025.csv")
    draft_page.post("choices", table="")
    draft_page.post("settings", delimiter=",")
    assert "Load it into sales" in draft_page.look()
    assert draft_page.confirm().table != table


@pytest.mark.parametrize(
    ("content", "name"),
    [(APRIL, "Budget April 2025.csv"), ("id,city,note\n3,Rome,x\n", "Sales April 2025.csv")],
)
def test_another_name_or_other_columns_only_bring_an_offer(drop, table, content, name):
    draft_page = drop(content, name)
    assert "Load it into sales" in draft_page.look()
    assert draft_page.draft.table is None


def test_a_file_that_lacks_a_column_is_not_sent_to_the_table(drop, table):
    assert drop("id\n3\n", "Sales April 2025.csv").draft.table is None


def test_no_table_is_chosen_between_two(drop, upload, table):
    upload(APRIL, "Sales April 2025.csv").confirm()
    assert drop(APRIL, "Sales May 2025.csv").draft.table is None


def test_a_public_table_is_never_chosen(drop):
    draft_page = drop(MARCH, "march.csv")
    draft_page.post("choices", level="public")
    draft_page.confirm()
    assert drop(APRIL, "april.csv").draft.table is None


def test_a_table_whose_files_replace_its_rows_is_never_chosen(drop, table):
    draft_page = drop(APRIL, "Sales April 2025.csv")
    draft_page.post("choices", mode="replace")
    draft_page.confirm()
    assert drop(MARCH, "Sales May 2025.csv").draft.table is None


def test_a_guess_at_a_withheld_columns_name_is_not_confirmed(drop, analyst):
    draft_page = drop(MARCH, "march.csv")
    draft_page.edit("city", classification="restricted")
    draft_page.confirm()
    assert drop(APRIL, "april.csv", analyst).draft.table is None


def test_a_table_that_was_last_upserted_is_upserted_again_whether_chosen_or_offered(drop):
    draft_page = drop(MARCH, "march.csv")
    draft_page.edit("id", primary_key="true")
    draft_page.confirm()
    draft_page = drop(APRIL, "april.csv")
    draft_page.post("choices", mode="upsert")
    draft_page.confirm()
    assert drop(MARCH, "may.csv").draft.load.mode == "upsert"
    draft_page = drop(MARCH, "corrections.csv")
    draft_page.post("choices", table="march")
    assert draft_page.draft.load.mode == "upsert"


def test_a_workbook_is_recognised_by_the_sheet_that_its_table_reads(drop):
    draft_page = drop(pack(["id", "city"], [1, "Oslo"]), "Pack 01.xlsx")
    draft_page.post("settings", sheet="Ledger")
    draft_page.confirm()
    assert "Load it into pack_01" in drop(pack(["id", "city", "note"], [2, "Lima", "x"]), "Pack 02.xlsx").look()
    assert drop(pack(["id", "city"], [2, "Lima"]), "Pack 02.xlsx").confirm().table.rows == 2


def test_a_file_with_the_tables_headers_and_other_values_is_not_claimed(drop):
    drop("id,name,type\n1,Ann Roe,lead\n2,Bo Lind,client\n", "export.csv").confirm()
    other = drop("id,name,type\nP-1,Oak desk,indoor\nP-2,Tin mug,outdoor\n", "export (1).csv").draft
    assert (other.table, other.similar_tables) == (None, [])


def test_each_senders_file_finds_the_table_whoever_sent_last(drop, upload, table):
    partner = upload("Nr,Ort\n3,Bonn\n", "Umsatz 03.csv", table=table)
    partner.edit("Nr", name="id")
    partner.edit("Ort", name="city")
    partner.confirm()
    assert drop("id,city\n4,Moss\n", "Sales April 2025.csv").confirm().table == table
    assert drop("Nr,Ort\n5,Ulm\n", "Umsatz 04.csv").draft.table == table
    assert drop("Nr,Ort\n5,Ulm\n", "Kopie.csv").draft.similar_tables == [str(table.pk)]
