"""The SQL page: running a query, finding a mistake, cancelling and exporting."""

from playwright.sync_api import expect

ORDERS = "product,day,total,email\nTea,2026-01-05,10.5,ann@example.com\nTea,2026-02-01,4,bo@example.com\n"


def test_a_query_is_written_mended_cancelled_and_exported(page_of, server, team, file, check_page, screenshot):
    assert server.scrydon("load", str(file(ORDERS)), "--table", "orders", "--team", team.slug).returncode == 0
    table_id = server.python(
        f"from scrydon.tables.models import Table; print(Table.objects.get(team__slug={team.slug!r}).pk)"
    ).strip()
    page = page_of("admin", viewport={"width": 1280, "height": 720})
    page.goto(f"/sql/?table={table_id}")  # Beside other teams' public tables, only the chosen one is unfolded.
    editor, result = page.get_by_role("textbox", name="Query"), page.locator("#result")
    screenshot(page, "sql-empty")

    editor.fill("SELECT '😀' AS mood, max(email), sum(totl)\nFROM")
    page.get_by_role("button", name="orders table").click()
    editor.press("Control+Enter")
    expect(result).to_contain_text("Line 1, column 37: There is no column named 'totl'. Did you mean total?")
    screenshot(page, "sql-mistake")
    page.get_by_role("button", name="total DOUBLE").click()  # It takes the place of the selected mistake.
    page.get_by_role("button", name="Run").click()
    expect(result.locator("tbody td")).to_have_text(["1", "😀", "bo@example.com", "14.50"])
    check_page(page)
    screenshot(page, "sql-result")

    page.get_by_label("View as").select_option("viewer")
    expect(result).to_contain_text("[REDACTED]")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig") == "mood,max(email),sum(total)\n😀,[REDACTED],14.5\n"

    editor.fill("SELECT sum(hash(range)) FROM range(1000000000000)")
    page.reload()
    expect(editor).to_have_value("SELECT sum(hash(range)) FROM range(1000000000000)")
    editor.press("Control+Enter")
    page.get_by_role("button", name="Cancel").click()
    expect(result).to_contain_text("The query was cancelled.")
    assert "range" not in server.log
