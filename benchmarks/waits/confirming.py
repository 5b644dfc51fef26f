"""The confirmation page, in Chromium."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import data
from benchmarks.waits import Timing

WIDE_COLUMNS = 1000
# The clock starts in the browser, at the person's own action, and outlasts a change of page.
CLOCK = (
    "for (const name of ['change', 'click']) addEventListener(name, () => (sessionStorage.began = Date.now()), true)"
)
CHECKED = "document.querySelector('#counts') && !document.querySelector('#draft').dataset.saving"
IDLE = "document.querySelector('#draft-state:not([data-working])')"


def seconds_until(page: Page, condition: str) -> float:
    """Return the seconds from the last action to the first frame in which the JavaScript condition holds."""
    waited = page.wait_for_function(f"({condition}) && Date.now() - sessionStorage.began + 0.1")
    return float(waited.json_value()) / 1000


def shows(label: str) -> str:
    """Return a JavaScript condition that holds while the page has a control with this label."""
    return f"document.querySelector('[aria-label=\"{label}\"]')"


def choose(page: Page, path: Path) -> None:
    """Choose a file to upload on Home."""
    page.goto("/")
    page.get_by_label("Choose files").set_input_files(path)


def long_file(page: Page, path: Path) -> Iterator[Timing]:
    """Time each step from choosing a long file to seeing its table."""
    choose(page, path)
    yield (
        f"{path.stat().st_size / 1e6:,.0f} MB of CSV: choosing the file, to its preview",
        seconds_until(page, shows("Type of price")),
    )
    yield "Choosing the file, to every row checked", seconds_until(page, CHECKED)
    seconds_until(page, IDLE)

    page.get_by_text("Advanced settings").click()
    page.get_by_label("First row is header", exact=True).select_option("false")
    yield "A reparse", seconds_until(page, f"!{shows('Type of price')}")
    page.get_by_label("First row is header", exact=True).select_option("")
    seconds_until(page, f"{shows('Type of price')} && {IDLE}")

    page.get_by_label("Type of price").select_option("DECIMAL")
    yield "A field edit", seconds_until(page, shows("Precision of price"))
    yield "A field edit, to its effect on every row", seconds_until(page, CHECKED)
    with page.expect_response("**/confirm/") as reply:
        page.get_by_role("button", name="Create table").click()
    shown = seconds_until(page, "location.pathname.startsWith('/tables/')")
    timing, began = reply.value.request.timing, float(page.evaluate("sessionStorage.began"))
    yield (
        "Create table, to the reply that it is committed",
        (timing["startTime"] + timing["responseStart"] - began) / 1000,
    )
    yield "Create table, to the table's page", shown


def wide_file(page: Page, folder: Path) -> Iterator[Timing]:
    """Time the confirmation page of a file with very many columns."""
    rows, path = data.orders(0, 1000), folder / "columns.csv"
    rows.select(**{f"c{n}": rows.columns[n % rows.width] for n in range(WIDE_COLUMNS)}).write_csv(path)
    choose(page, path)
    yield f"{WIDE_COLUMNS:,} columns: choosing the file, to its preview", seconds_until(page, shows("Type of c0"))
    seconds_until(page, IDLE)
    page.get_by_label("Type of c3", exact=True).select_option("DECIMAL")
    yield f"{WIDE_COLUMNS:,} columns: a field edit", seconds_until(page, shows("Precision of c3"))
    seconds_until(page, IDLE)
    page.get_by_text("Advanced settings").click()
    page.get_by_label("First row is header", exact=True).select_option("false")
    yield f"{WIDE_COLUMNS:,} columns: a reparse", seconds_until(page, f"!{shows('Type of c0')}")
    seconds_until(page, IDLE)
