"""The totals under the grid and the Summarise page, as a person uses them."""

import io
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from scrydon.audit.models import Entry
from tests.scrydon.tables.pages.conftest import VisitedPage

SALES = """order_id,Jahr,day,product,revenue,units
10001,2025,2025-12-31,Tea,204552.41,1200
10002,2026,2026-01-01,Tea,0.1,
10003,2026,2026-01-31,Tea,0.2,3
10004,2026,2026-01-15,=1+1,-5.5,4
10005,2026,,=1+1,,5
"""


@pytest.fixture
def sales(load):
    return load(SALES, name="sales").table


def opened(page, address):
    return VisitedPage(page.client, page.client.get(address))


def totals_under(page):
    foot = opened(page, page.tree.xpath("//tfoot/@hx-get")[0])
    return {row[0].text: [cell.text or "" for cell in row[1:]] for row in foot.tree.xpath("//tr")}


def groups_on(page):
    return [[cell.text_content() for cell in row] for row in page.tree.xpath("//*[@id='groups']//tr[td]")]


def test_totals_are_written_as_people_read_them_and_follow_the_filter_and_the_version(visit, load, sales, viewer):
    first = visit(viewer, "data", sales)
    assert "204,547.21" not in first.text
    load("order_id,Jahr,day,product,revenue,units\n10006,2026,2026-02-01,Tea,1.0,1\n", name="sales")
    assert totals_under(first) == {
        "Sum": ["", "10129", "", "", "204,547.21", "1,212"],
        "Mean": ["", "2025.80", "", "", "51,136.80", "303.00"],
        "Least": ["10001", "2025", "2025-12-31", "=1+1", "-5.50", "3"],
        "Greatest": ["10005", "2026", "2026-01-31", "Tea", "204,552.41", "1,200"],
        "Empty": ["0", "0", "1", "0", "1", "1"],
    }
    tea = {"column": "product", "test": "eq", "value": "Tea", "find": "revenue"}
    assert totals_under(visit(viewer, "data", sales, **tea))["Sum"] == ["204,553.71"]
    assert totals_under(visit(viewer, "data", sales, **tea, version=1))["Sum"] == ["204,552.71"]


def test_masks_hold_in_totals_and_summaries_and_reads_in_clear_are_audited(visit, people, owner, viewer):
    reads = Entry.objects.filter(action="table.read_in_clear")
    assert visit(viewer, "totals", people).texts("//tr[th='Least']/td") == ["1", "Bergen", ""]
    assert groups_on(visit(viewer, "summary", people, by="code")) == [["[REDACTED]", "3"], ["All 1 group", "3"]]
    assert "masked for you" in visit(viewer, "summary", people, by="city", measure="sum:code").errors[0]
    assert "no such column" in visit(viewer, "summary", people, by="city", measure="sum:pay").errors[0]
    assert not reads.exists()

    assert totals_under(visit(owner, "data", people, role="viewer"))["Least"] == ["1", "Bergen", ""]
    assert not reads.exists()
    assert visit(owner, "totals", people).texts("//tr[th='Sum']/td")[-1] == "166,000"
    assert groups_on(visit(owner, "summary", people, by="city", measure="mean:pay"))[0] == ["Bergen", "1", "72,000.00"]
    assert reads.count() == 2


def test_a_summary_keeps_the_grids_filter_and_exports_text_as_text(visit, sales, viewer):
    start = visit(viewer, "data", sales, column="Jahr", test="eq", value="2026", sort="day").follow("Summarise")
    page = opened(start, f"{start.address}&by=product&by=day:month&measure=sum:revenue")
    assert groups_on(page) == [
        ["=1+1", "Jan 2026", "1", "-5.50"],
        ["=1+1", "NULL", "1", "NULL"],
        ["Tea", "Jan 2026", "2", "0.30"],
        ["All 3 groups", "4", "-5.20"],
    ]
    assert [row[0] for row in page.follow("Open the 2 rows of Tea, Jan 2026").grid] == ["10002", "10003"]
    assert groups_on(page.follow("Sum of revenue"))[0][0] == "Tea"
    assert page.follow("CSV .csv").content.decode("utf-8-sig").splitlines() == [
        "product,day (month),Rows,Sum of revenue",
        "'=1+1,2026-01,1,-5.5",
        "'=1+1,,1,",
        "Tea,2026-01,2,0.3",
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(page.follow("Excel .xlsx").content)).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [
        ("=1+1", "s"),
        ("2026-01", "s"),
        (1, "n"),
        (-5.5, "n"),
    ]
    assert Entry.objects.filter(action="table.exported").count() == 2


def test_a_group_opens_exactly_its_rows_whatever_its_value(visit, load, owner):
    long = "x" * 9000
    moments = [datetime(2026, 1, 31, 23, 59, 59, 999999), datetime(2026, 2, 1), datetime(2024, 2, 29, 12), None]
    values = {
        "text": ["", " ", None, "NULL", '"NULL"', "a\nb", "a\r\nb", "a", "A", "a ", "a&b=c#d", f"{long}1", f"{long}2"],
        "double": [0.0, -0.0, 0.1 + 0.2, 0.3, 1e300, float("inf"), float("nan"), 5e-324, None],
        "single": pl.Series([0.1, 16777216.0, 1e-30], dtype=pl.Float32),
        "money": [Decimal("1.50"), Decimal("-0.01")],
        "paid": [True, False, None],
        "bytes": [b"", b"\x9e\xe9e", b"\x00"],
        "day": [date(1, 1, 1), date(999, 12, 31), date(9999, 12, 31)],
        "moment": moments,
        "instant": [each and each.replace(tzinfo=UTC) for each in moments],
    }
    count, file = len(values["text"]), io.BytesIO()
    columns = {name: pl.Series(each).gather([n % len(each) for n in range(count)]) for name, each in values.items()}
    pl.DataFrame({"id": range(count)} | columns).write_parquet(file)
    table = load(file.getvalue(), file="odd.parquet").table
    for by in [*values, "day:year", "moment:month", "instant:month"]:
        page, ids = visit(owner, "summary", table, by=by), []
        for link in page.tree.xpath("//*[@id='groups']//tbody//a"):
            assert len(link.get("href")) < 1000
            rows = opened(page, f"{link.get('href')}&find=id").grid
            assert len(rows) == int(link.text), (by, link.get("href"))
            ids += [int(row[0]) for row in rows]
        assert sorted(ids) == list(range(count)), by


def test_a_summary_that_cannot_be_made_says_why(visit, sales, viewer, monkeypatch):
    monkeypatch.setattr("scrydon.tables.reading.summaries.MOST_GROUPS", 3)
    for asked, reason in [
        ({"by": ["day", "day:day"]}, "chosen twice"),
        ({"by": ["day", "product", "units"]}, "one or two columns"),
        ({"by": "day:week"}, "by day, month or year"),
        ({"by": "product:year"}, "holds STRING, not dates"),
        ({"by": "day", "measure": "sum:product"}, "holds STRING, not numbers"),
        ({"by": "day", "measure": "median:units"}, "cannot be calculated"),
        ({"by": "day", "order": "up"}, "cannot be put in this order"),
        ({"by": "day", "column": "units", "test": "eq", "value": "many"}, "not a valid BIGINT"),
        ({"by": ["product", "day"]}, "more than about 3 groups"),
    ]:
        page = visit(viewer, "summary", sales, **asked)
        assert page.status == 422
        assert reason in page.errors[0]
        assert reason in visit(viewer, "export_summary", sales, "csv", **asked).errors[0]
    assert "No row matches" in visit(viewer, "summary", sales, by="day", column="units", test="lt", value="0").text
