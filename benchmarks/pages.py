"""How long a person waits for pages, measured against a real server that this starts on 127.0.0.1.

python -m benchmarks.pages [--megabytes 1000] [--rows 50000000] [--tables 5000] [--only PART ...]
"""

import argparse
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks import data
from benchmarks.waits import LONGEST_WAIT, Timing, appending, browsing, confirming, crowd, essentials, publishing
from benchmarks.waits.visitor import Visitor
from tests.servers import Server

PARTS = ("essentials", "confirming", "crowd", "appending", "publishing", "rows", "tables")
PASSWORD = "a password for measuring"
TOKEN = """
from scrydon.accounts import models, tokens
print(models.Team.objects.get().slug, tokens.create(name="measuring", actor=models.User.objects.get()))
"""
ARCHIVING = """
from scrydon.tables import lifecycle, models
lifecycle.archive(actor=None, table=models.Table.objects.latest("loaded_at"))
"""


def signed_in(page: Page, server: Server) -> Visitor:
    """Make an owner, sign them in on the page, and return a visitor with the same session."""
    server.scrydon("user", "add", "owner", "--role", "owner", input=PASSWORD, check=True)
    page.goto("/")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")
    team, token = server.python(TOKEN).split()
    return Visitor(server.url, team, token, {each["name"]: each["value"] for each in page.context.cookies()})


def measure(server: Server, given: argparse.Namespace) -> Iterator[Timing]:
    """Run the parts that were asked for, and yield each timing."""
    folder, runs = given.data or server.folder, given.runs
    folder.mkdir(parents=True, exist_ok=True)

    def long_file() -> Path:
        return data.made(folder, "clean.csv", scale=given.megabytes / 1000)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
        )
        page = browser.new_page(base_url=server.url, bypass_csp=True)  # Playwright's waiting needs eval.
        page.set_default_timeout(LONGEST_WAIT * 1000)
        page.add_init_script(confirming.CLOCK)
        visitor = signed_in(page, server)
        for _ in range(runs if "essentials" in given.only else 0):
            yield from essentials.small_file(page, data.made(folder, "small.csv", scale=1))
            yield from confirming.wide_file(page, folder)
            uploaded = data.made(folder, "clean.csv", scale=0.4 * given.megabytes / 1000)
            yield from essentials.upload(page, uploaded)
            server.python(ARCHIVING)
            yield from essentials.upload_over_a_network(page, uploaded)
            yield from essentials.edits(page, long_file())
            server.python(ARCHIVING)
        for _ in range(runs if "confirming" in given.only else 0):
            yield from confirming.long_file(page, long_file())
            server.python(ARCHIVING)  # Or the same file would next be taken for more of this table's rows.
            yield from confirming.wide_file(page, folder)
    for _ in range(runs if "crowd" in given.only else 0):
        yield from crowd.crowd(visitor, long_file(), data.made(folder, "small.csv", scale=1), given.people)
    if "appending" in given.only:
        yield from appending.appends(server, visitor, given.appended, runs)
    if "publishing" in given.only and given.destination:
        yield from publishing.copies(server, given.destination, given.published, runs)
    if "rows" in given.only:
        yield from browsing.long_table(server, visitor, given.rows, runs)
    if "tables" in given.only:
        yield from browsing.many_tables(server, visitor, given.tables, runs)


def main() -> None:
    """Start a server, measure it, and print the median and slowest waits as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="roughly, of the large CSV file")
    parser.add_argument("--rows", type=int, default=50_000_000, help="of the table that is browsed and exported")
    parser.add_argument("--tables", type=int, default=5000, help="in the list")
    parser.add_argument("--appended", type=int, default=100_000, help="rows in each append")
    parser.add_argument("--destination", help="the address of a PostgreSQL database, without which none is published")
    parser.add_argument("--published", type=int, default=1_000_000, help="rows in the table that is published")
    parser.add_argument("--people", type=int, default=20, help="previewing while the large file loads")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, help="a folder in which the generated files are kept")
    timings = defaultdict(list)
    given = parser.parse_args()
    destinations = f"measured={given.destination}" if given.destination else ""
    with TemporaryDirectory() as scratch, Server(Path(scratch), SCRYDON_DESTINATIONS=destinations) as server:
        try:
            for name, seconds in measure(server, given):
                timings[name].append(seconds)
        finally:  # A part that fails does not take the earlier figures with it.
            print("| Waiting for | Median | Slowest |\n| --- | --- | --- |")
            for name, each in timings.items():
                print(f"| {name} | {median(each):.2f} s | {max(each):.2f} s |")


if __name__ == "__main__":
    main()
