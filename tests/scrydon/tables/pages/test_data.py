"""The pages that show a table's rows."""

import io

import openpyxl
import polars as pl
import pytest

from ingest.schema import Edit
from ingest.types import ColumnType
from scrydon.tables import undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Change

OSLO = {"column": "city", "test": "eq", "value": "Oslo"}


def ids(page):
    return [int(row[0]) for row in page.grid]


def test_paging_sorting_and_filtering_keep_each_other(visit, load, viewer):
    table = load("id,city\n" + "".join(f"{n},{'Oslo' if n % 2 else 'Rome'}\n" for n in range(240))).table
    page = visit(viewer, "data", table).follow("id").follow("id").press("Add filter", **OSLO)
    assert ids(page.follow("Next")) == list(range(139, 40, -2))
    narrower = page.follow("Next").press("Add filter", column="id", test="lt", value="6")
    assert ids(narrower) == [5, 3, 1]
    assert narrower.follow("Open row 2").texts("//td") == ["3", "Oslo"]
    assert ids(narrower.follow("Take off the filter city is Oslo")) == [5, 4, 3, 2, 1, 0]
    assert ids(visit(viewer, "data", table, page=99))[-1] == 239


def test_null_and_masks_are_drawn_apart_from_text_that_looks_like_them(visit, people, load, viewer):
    load("id,city,code,pay\n4,NULL,a,1\n5,,a,1\n6,<script>[REDACTED],a,1\n")
    cells = visit(viewer, "data", people).tree.xpath("//tbody/tr[position() > 3]/td[position() > 2]")
    assert [(cell.text, *cell.classes) for cell in cells[::2]] == [("NULL",), ("NULL", "null"), ("<script>[REDACTED]",)]
    assert {(cell.text, *cell.classes) for cell in cells[1::2]} == {("[REDACTED]", "masked")}


def test_a_long_value_is_cut_in_the_grid_and_whole_in_its_row(visit, load, viewer):
    page = visit(viewer, "data", load(f"id,note\n1,{'x' * 900}\n").table)
    assert page.grid[0][1] == "x" * 200 + "…"
    assert page.follow("Open row 1").texts("//td")[1] == "x" * 900


def test_a_wide_table_is_paged_and_searched_sideways(visit, load, viewer):
    table = load(",".join(f"c{n}" for n in range(130)) + "\n" + ",".join(map(str, range(130))) + "\n").table
    page = visit(viewer, "data", table)
    assert (len(page.grid[0]), page.follow("Next").grid[0][0]) == (100, "100")
    assert visit(viewer, "data", table, find="C129").grid == [["129"]]
    assert "No column matches" in visit(viewer, "schema", table, find="z").text


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"column": "id", "test": "gt", "value": "soon"}, "This value is not a valid BIGINT."),
        ({"column": "pay", "test": "gt", "value": "1"}, "The table has no such column."),
        ({"column": "id", "test": "like", "value": "1"}, "cannot be read"),
        ({"column": "id", "test": "eq"}, "cannot be read"),
        ({"sort": "-pay"}, "The table has no such column."),
        ({"version": "7"}, "no version 7"),
    ],
)
def test_a_wrong_address_names_the_cause_and_exports_nothing(visit, people, viewer, query, message):
    page = visit(viewer, "data", people, **query)
    assert (page.status, page.grid) == (422, [])
    assert message in page.errors[0]
    assert message.removesuffix(".") in visit(viewer, "export", people, "csv", **query).errors[0]
    assert visit(viewer, "row", people, 1, **query).status == 404


def test_odd_numbers_are_no_error(visit, people, viewer):
    for odd in ("0", "-1", "²", "9" * 5000, "\0"):
        assert ids(visit(viewer, "data", people, page=odd, columns=odd)) == [1, 2, 3]
        assert visit(viewer, "data", people, version=odd).status in (404, 422)
    for number in (0, 4, 10**30):
        assert {visit(viewer, page, people, number).status for page in ("row", "bad_rows")} == {404}


def test_the_uploader_is_shown_the_counts_of_their_load(visit, people, load, owner, viewer):
    load("id,city\n4,Rome\nx,Pisa\n", owner, bad_rows="skip")
    page = visit(owner, "data", people)
    assert "The file had 2 rows. 1 was loaded and 1 was set aside as bad." in page.text
    assert b"Pisa" in page.follow("Download the bad rows").content
    assert "in the file" not in visit(viewer, "data", people).text


def test_view_as_is_for_admins_and_never_shows_more(visit, people, admin, analyst):
    page = visit(admin, "access", people)
    assert page.follow("View as viewer").grid[0] == ["1", "Oslo", "[REDACTED]"]
    assert "Every column is withheld" in page.follow("View as another team").text
    assert visit(admin, "data", people, role="owner").grid[0] == ["1", "Oslo", "first-code-1111"]
    assert visit(analyst, "data", people, role="owner").status == 403


@pytest.mark.parametrize(
    ("label", "read"),
    [
        ("CSV .csv", pl.read_csv),
        ("Parquet .parquet", pl.read_parquet),
        ("JSON Lines .jsonl", pl.read_ndjson),
        ("Excel .xlsx", lambda file: pl.read_excel(file, engine="openpyxl")),
    ],
)
def test_an_export_is_the_view_on_the_page(visit, people, viewer, label, read):
    download = visit(viewer, "data", people, sort="-id", **OSLO).follow(label)
    assert read(io.BytesIO(download.content)).rows() == [(3, "Oslo", "[REDACTED]"), (1, "Oslo", "[REDACTED]")]
    assert download.response["Content-Disposition"] == f'attachment; filename="people-filtered{label.split()[-1]}"'


def test_the_template_is_an_empty_workbook(visit, people, viewer):
    content = visit(viewer, "data", people).follow("Empty workbook to fill in").content
    assert list(openpyxl.load_workbook(io.BytesIO(content)).active.values) == [("id", "city", "code")]


def test_rows_are_deleted_only_in_the_number_that_was_shown(visit, people, load, admin):
    asked = visit(admin, "data", people, **OSLO).follow("Delete these rows…")
    assert ids(asked) == [1, 3]
    load("id,city\n4,Oslo\n")
    asked_again = asked.press("Delete 2 rows")
    assert "now matches 3 rows" in asked_again.errors[0]
    assert ids(asked_again.press("Delete 3 rows")) == [2]


def test_an_analysts_deletion_waits_for_review(visit, people, analyst, viewer):
    assert visit(analyst, "delete_rows", people, **OSLO).press("Delete 2 rows").address.startswith("/reviews/")
    assert (ids(visit(analyst, "data", people)), Change.objects.waiting().count()) == ([1, 2, 3], 1)
    assert "Delete 2 rows" in visit(analyst, "history", people).text
    assert "Delete 2 rows" not in visit(viewer, "history", people).text


def test_an_earlier_version_is_viewed_exported_and_restored(visit, people, admin):
    undoing.delete_rows(actor=None, table=people, filters=[Filter("city", "eq", "Oslo")], count=2)
    earlier = visit(admin, "history", people).follow("View version 1")
    assert ids(earlier) == [1, 2, 3]
    assert earlier.follow("CSV .csv").content.count(b"Oslo") == 2
    assert visit(admin, "delete_rows", people, version=1).status == 404
    for _ in range(2):
        assert ids(earlier.press("Restore")) == [1, 2, 3]
    assert visit(admin, "history", people).texts("//*[@class='version-number']") == ["3", "2", "1"]


def test_every_type_is_sorted_and_found_by_the_value_that_the_grid_shows(visit, load, owner):
    cells = {
        "BOOLEAN": "yes",
        "FLOAT": "0.1",
        "DOUBLE": "1e300",
        "DECIMAL(9,2)": "1.5",
        "DATE": "31/01/2024",
        "TIME": "9:30 PM",
        "DATETIME": "2024-01-31 09:30:00.25",
        "TIMESTAMP": "2024-01-31T09:30:00+02:00",
        "ARRAY": "[1]",
        "VARCHAR(9)": " a & b ",
        "BINARY": "AAE=",
    }
    edits = {f"c{place}": Edit(type=ColumnType.parse(name)) for place, name in enumerate(cells)}
    table = load(f"{','.join(edits)}\n{','.join(cells.values())}\n", edits=edits).table
    [shown] = visit(owner, "data", table).grid
    for name, value in zip(edits, shown, strict=True):
        tests = {"column": [name] * 3, "test": ["eq", "ge", "contains"], "value": [value] * 3}
        assert visit(owner, "data", table, sort=name, **tests).grid == [shown], name
        assert visit(owner, "data", table, column=name, test="lt", value="\0(").status in (200, 422)
    assert len(visit(owner, "profiles", table).texts("//div[@hx-swap-oob]")) == len(cells)
