"""Bad rows mean what they did in their own file, however they come back, and whatever the table's files write."""

import re
from datetime import date

import pytest

from ingest import exports
from ingest.fixes import Fix, RowId
from ingest.schema import Edit
from ingest.types import DOUBLE
from scrydon.tables.mending import mend_set_aside
from scrydon.tables.models import Change
from scrydon.tables.reading import ChangeView
from scrydon.tables.sources import forget_source, list_sources
from tests.scrydon.collecting.test_reviewing import page_of
from tests.scrydon.collecting.test_sending import approve

AMERICAN = "id,day,amount\n1,01/25/2026,10.50\n2,01/26/2026,2000.25\n"
GERMAN = "id;day;amount\n{};03/04/2026;1.234\n4;25/04/2026;2.000,50\n"
MENDED = (9, date(2026, 4, 3), 1234)


@pytest.fixture
def table(load):
    return load(AMERICAN, name="orders", by=["id"]).table


def download(change, reader=None):
    return b"".join(ChangeView(reader=reader, change=change).bad_rows()).decode()


def test_rows_that_a_reviewer_set_aside_keep_their_senders_conventions(sender, table, admin, browser_of, load, rows):
    sender.send(GERMAN.format(2))
    (reviewer := browser_of(admin)).visit(page_of(sender))
    reviewer.press("Set the bad rows aside")
    approve(sender, admin)
    mended = download(sender.sent.change).replace(",2,", ",9,")
    load(mended, name="orders")
    assert rows(table)[-1] == MENDED
    assert rows(load(mended, name="another").table) == [MENDED]


def test_a_senders_own_download_keeps_them_too(sender, table, admin, rows):
    sender.upload(GERMAN.format("x"))
    sender.send(sender.client.get(f"{sender.url}bad-rows/").getvalue().replace(b",x,", b",9,"))
    approve(sender, admin)
    assert rows(table)[-1] == MENDED


def test_columns_that_differ_are_named_but_not_to_a_reader_who_lacks_them(load, rows, viewer):
    text = 'id;"a ""b""]";zq_pay\n1;1,5;2.5\n1;1.234;1.234\n'
    change = load(text, by=["id"], bad_rows="skip", edits={"zq_pay": Edit(classification="restricted")})
    assert "zq_pay" not in download(change, viewer)
    assert rows(load(download(change), name="another").table) == [(1, 1234, 1.234)]


def test_downloads_that_differ_cannot_be_pasted_together(load, refused):
    one, other = (
        download(load(f"id;n\n1;{number}\n1;1.234\n", name=name, by=["id"], bad_rows="skip"))
        for name, number in (("commas", "1,5"), ("points", "1.5"))
    )
    assert refused(load, one + other.splitlines()[1], name="both") == ["mixed-bad-rows"]
    by_column = '"row 3 [Read with: decimal point in ""n""; decimal comma in ""id""]",2,1.234'
    assert refused(load, one + by_column, name="both") == ["mixed-bad-rows"]


def test_a_spreadsheet_that_saves_with_semicolons_may_have_changed_the_mark(load, refused):
    change = load("id,n\n1,1.5\n1,1.234\n", by=["id"], bad_rows="skip")
    saved = download(change).replace(",1,1.234", ",9,1.234").replace(",", ";").replace("1.234", "1,234")
    assert refused(load, saved) == ["open-question"]


def test_the_numbers_of_a_workbook_keep_their_point_though_no_reading_was_stored(load, rows):
    """The first release stored neither a reading nor a decimal mark for them."""
    table = load("id;n\n1;1.000,5\n", by=["id"], edits={"n": Edit(type=DOUBLE)}).table
    change = load(exports.workbook({"Sheet": [("id", "n"), (1, 1.234), (2, 3)]}), file="n.xlsx", bad_rows="skip")
    del change.request["checked"]["findings"]["columns"]["n"]["reading"]
    change.save()
    table.refresh_from_db()
    forget_source(actor=None, table=table, source_id=list_sources(reader=None, table=table)[0].id)
    receipt = Change.objects.get(pk=change.pk).receipt
    mend_set_aside(actor=None, receipt=receipt, fixes=[Fix(at=RowId(row=2), key="id", old="1", new="9")])
    assert rows(table)[-1] == (9, 1.234)


@pytest.mark.parametrize(
    ("usual", "proof", "doubtful", "answers"),
    [
        ("10.50", "2.000,50", "1.234", ({"decimal_mark": "."}, {"decimal_mark": ","})),
        ("01/25/2026", "25/04/2026", "03/04/2026", ({"date_order": "mdy"}, {"date_order": "dmy"})),
        ("5.00 DR", "7.00 CR", "6.00 DR", ({"negative_mark": "DR"}, {"negative_mark": "CR"})),
    ],
)
def test_without_its_note_a_download_is_not_read_as_the_table_is(load, refused, usual, proof, doubtful, answers):
    load(f"id;v\n1;{usual}\n", by=["id"], read=answers[0])
    change = load(f"id;v\n1;{doubtful}\n2;{proof}\n", bad_rows="skip", read=answers[1])
    load(f"id;v\n3;{usual}\n", read=answers[0])
    without_note = re.sub(r" \[Read with: .*?\]", "", download(change)).replace(",1,", ",9,")
    assert refused(load, without_note) == refused(load, without_note, name="another") == ["open-question"]


def test_a_fraction_that_is_typed_in_history_needs_no_question(load, rows):
    change = load("id,n\n1,2\n2,x\n", bad_rows="skip", edits={"n": Edit(type=DOUBLE)})
    mend_set_aside(actor=None, receipt=change.receipt, fixes=[Fix(at=RowId(row=3), key="n", old="x", new="1.234")])
    assert rows(change.table)[-1] == (2, 1.234)
