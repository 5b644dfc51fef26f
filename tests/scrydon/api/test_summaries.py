"""The API gives the totals and the summaries that the pages do, of the caller's own rows."""

from ingest.schema import Edit
from ingest.types import decimal
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from tests.scrydon.tables.conftest import load, write_files  # noqa: F401

SALES = "/teams/finance/tables/sales"
ROWS = "day,region,revenue\n2026-01-05,North,0.10\n2026-01-19,North,0.20\n2026-02-02,South,99.99\n,South,\n"


def test_totals_groups_and_their_export_cover_only_the_callers_rows(api, api_of, viewer, load):  # noqa: F811
    table = load(ROWS, name="sales", edits={"revenue": Edit(type=decimal(4, 2))}).table
    revenue = {"sum": "100.29", "mean": "33.43", "least": "0.10", "greatest": "99.99", "empty": 1}
    assert api(f"GET {SALES}/totals?column=Revenue") == {"version": 1, "rows": 4, "columns": {"revenue": revenue}}
    assert api(f"GET {SALES}/summary?by=region&by=day:month&measure=sum:revenue&offset=1") == {
        "total": 3,
        "rows": [
            {"region": "South", "day_month": "2026-02", "rows": 1, "sum_revenue": "99.99"},
            {"region": "South", "day_month": None, "rows": 1, "sum_revenue": None},
        ],
    }
    assert api(f"GET {SALES}/summary?by=day&where=region=East&measure=mean:revenue") == {"total": 0, "rows": []}
    assert api(f"GET {SALES}/summary?by=region:year", status=422) == ["wrong-summary"]
    assert api(f"GET {SALES}/summary/export?by=region&format=pdf", status=422) == ["unknown-export-format"]

    set_row_filter(actor=None, table=table, audience="viewer", tests=[Filter.parse("region=North")])
    for caller, more in ((api_of(viewer, read_only=True), ""), (api, "view_as=viewer")):
        totals = caller(f"GET {SALES}/totals?{more}")
        assert (totals["rows"], totals["columns"]["revenue"]["sum"]) == (2, "0.30")
        assert totals["columns"]["region"]["greatest"] == "North"
        exported = caller(f"GET {SALES}/summary/export?by=day:year&measure=mean:revenue&format=csv&raw=true&{more}")
        assert exported == b"day (year),Rows,Mean of revenue\n2026,2,0.15\n"
