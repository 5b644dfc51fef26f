"""Drives the Chromium on PATH against one real server. Each test gets a team of its own.

A test fails on any script error, console error or breach of the Content-Security-Policy. Set SCREENSHOTS to a folder
to keep what `screenshot` takes.
"""

import json
import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.servers import Server

PATIENCE_MS = 30_000
EXPECTED_FAILURE = re.compile(r"Failed to load resource: (net::|.* status of 4)|^htmx:(send(Error|Abort)|afterRequest)")
COLOURS_ONLY = {"runOnly": ["color-contrast", "link-in-text-block"], "resultTypes": ["violations"]}
"""These are the checks of axe whose result can differ between light and dark."""
MAKE_TEAMS = """
import json
import sys
from django.test import Client
from scrydon.accounts.models import Role, Team, User

for policies in map(json.loads, sys.stdin):
    number = Team.objects.count() + 1
    team = Team.objects.create(name=f"Finance {number}", slug=f"finance-{number}", **policies)
    sessions = {}
    for role in Role:
        user = User.objects.create(username=f"{role.slug}{number}", email=f"{role.slug}{number}@example.com")
        team.memberships.create(user=user, role=role)
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        sessions[role.slug] = client.session.session_key
    print(json.dumps({"name": team.name, "slug": team.slug, "number": number, "sessions": sessions}), flush=True)
"""


# Playwright's event loop makes Django refuse database calls in this thread, so it must not outlive these tests.
@pytest.fixture(scope="package")
def browser(chromium):
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        expect.set_options(timeout=PATIENCE_MS)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def chromium():
    """The headless shell comes first, since it does not draw a browser's own windows."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need Chromium on PATH.")
    return path


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def make_team(server):
    """`make_team(review_policy="always")` makes a team with one person in each role, named `owner1` and so on."""

    def make(**policies):
        print(json.dumps(policies), file=program.stdin, flush=True)
        return SimpleNamespace(**json.loads(program.stdout.readline()))

    with server.start_python(MAKE_TEAMS) as program:
        yield make


@pytest.fixture
def team(make_team):
    return make_team()


@pytest.fixture
def new_page(browser, server):
    """`new_page()` is a signed-out browser of its own, in which `page.goto("/…")` goes to the server."""
    contexts, errors = [], []
    logged = len(server.log)

    def note(message):
        # A refused or unanswered request is the page's to handle, and some tests provoke one.
        if message.type == "error" and not EXPECTED_FAILURE.search(message.text):
            errors.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"base_url": server.url, "viewport": {"width": 1280, "height": 800}} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    print(server.log[logged:])
    assert not errors


@pytest.fixture
def page_of(new_page, server, request):
    """`page_of("analyst")` is a browser signed in as that member of `team`, or of the team given."""

    def sign_in(role, team=None, **options):
        page = new_page(**options)
        session = (team or request.getfixturevalue("team")).sessions[role]
        page.context.add_cookies([{"name": "scrydon_session", "value": session, "url": server.url}])
        return page

    return sign_in


@pytest.fixture
def check_page():
    """`check_page(page)` asserts that axe finds nothing, in light and dark, and that nothing scrolls sideways."""

    def check(page):
        page.wait_for_load_state()
        for scheme, options in (("dark", {"options": COLOURS_ONLY}), ("light", {})):
            page.emulate_media(color_scheme=scheme)
            found = Axe().run(page, **options)
            assert not found.violations_count, f"{scheme}: {found.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.fixture
def screenshot():
    """`screenshot(page, "home")` saves home-light.png and home-dark.png, if SCREENSHOTS is set."""

    def take(page, name):
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme in ("dark", "light"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=Path(folder) / f"{name}-{scheme}.png", full_page=True)

    return take


@pytest.fixture
def file(tmp_path):
    """`file(content, name)` writes a file to upload, and gives its path."""

    def write(content, name="orders.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
