"""The waits that matter most, in Chromium: a small file, a long upload, edits of a long file, and a reparse."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks import processes
from benchmarks.waits import Timing
from benchmarks.waits.confirming import CHECKED, IDLE, choose, seconds_until

ARRIVED = "document.querySelector('#draft-state:not([data-working=arriving])')"
LINE_MEGABITS = 400
TABLE_SHOWN = "location.pathname.startsWith('/tables/')"


def small_file(page: Page, path: Path) -> Iterator[Timing]:
    """Time a small file from choosing it to the end of its check."""
    choose(page, path)
    yield f"{path.stat().st_size / 1e3:,.0f} KB: choosing the file, to every row checked", seconds_until(page, CHECKED)
    seconds_until(page, IDLE)


def upload(page: Page, path: Path) -> Iterator[Timing]:
    """Time a file on the command line, and then in the browser, where the button is pressed once the check ends."""
    with TemporaryDirectory() as folder:
        processes.run([processes.SCRYDON, "tables"], Path(folder))  # This makes the catalog, which the site has too.
        os.sync()
        load = processes.run([processes.SCRYDON, "load", path, "--table", "orders"], Path(folder))
    yield f"{_size(path)}: `scrydon load`", load.seconds
    os.sync()
    choose(page, path)
    yield f"{_size(path)}: choosing the file, to its arrival", seconds_until(page, ARRIVED)
    checked = seconds_until(page, CHECKED)
    yield f"{_size(path)}: choosing the file, to every row checked", checked
    whole = checked + _create_table(page)
    yield f"{_size(path)}: choosing the file, to its table", whole


def upload_over_a_network(page: Page, path: Path) -> Iterator[Timing]:
    """Time a file on a line that is slower than loopback, where the check can keep up with the transfer."""
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    line = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": LINE_MEGABITS * 1e6 / 8}
    network.send("Network.emulateNetworkConditions", line)
    choose(page, path)
    label = f"{_size(path)} at {LINE_MEGABITS} Mbit/s"
    yield f"{label}: choosing the file, to its arrival", (arrived := seconds_until(page, ARRIVED))
    yield f"{label}: its arrival, to every row checked", seconds_until(page, CHECKED) - arrived
    network.detach()
    seconds_until(page, IDLE)


def edits(page: Page, path: Path) -> Iterator[Timing]:
    """Time the effect on every row of each kind of edit, and then the button."""
    actions: dict[str, Callable[[], object]] = {
        "a rename": lambda: _type_into(page, "Physical name of town", "city"),
        "allowing NULL": page.get_by_label("status can be empty").check,
        "forbidding NULL where there is none": page.get_by_label("status can be empty").uncheck,
        "another type": lambda: page.get_by_label("Type of price").select_option("DECIMAL"),
    }
    choose(page, path)
    seconds_until(page, CHECKED)
    for name, action in actions.items():
        seconds_until(page, IDLE)
        check = page.locator("#confirm").get_attribute("value")
        action()
        is_new = f"document.querySelector('#confirm').value != '{check}'"
        yield f"{_size(path)}: {name}, to its effect on every row", seconds_until(page, f"{CHECKED} && {is_new}")
    yield f"{_size(path)}: Create table right after that, to the table's page", _create_table(page)


def _type_into(page: Page, label: str, text: str) -> None:
    page.get_by_label(label).fill(text)
    page.get_by_label(label).press("Tab")


def _create_table(page: Page) -> float:
    page.get_by_role("button", name="Create table").click()
    return seconds_until(page, TABLE_SHOWN)


def _size(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:,.0f} MB"
