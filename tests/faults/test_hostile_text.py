"""The same hostile text goes in wherever people can write, and every way out is searched for it."""

import csv
import io
import re
from contextlib import redirect_stderr, redirect_stdout
from uuid import uuid4

import lxml.html
import openpyxl
import pytest
from django.test import Client
from django.urls import get_resolver

from ingest.schema import Edit
from scrydon.accounts import teams, tokens
from scrydon.cli import main
from scrydon.reviews import comments, periodic
from scrydon.tables import deciding, lifecycle, schemas
from scrydon.tables.models import Change, Table
from scrydon.uploads import confirming, editing, staging
from scrydon.uploads.models import Draft
from tests.faults.crawling import crawl

MARKUP = "=1+1\"'><evil evil=1>{{7}}"
HOSTILE = f"{MARKUP}</textarea></title>\x1b]0;x\x07\x9b2J\r\nBcc: evil@example.com\n../../evil"
CONTROLS = re.compile("[\x1b\x07\x9b]")


def table_text(mark):
    csv.writer(out := io.StringIO()).writerows(
        [["id", HOSTILE, "note"], [1, HOSTILE, mark], [2, "plain", HOSTILE], [3, HOSTILE, "x", HOSTILE]]
    )
    return out.getvalue().encode()


def workbook():
    book = openpyxl.Workbook()
    for sheet, title in ((book.active, MARKUP), (book.create_sheet(), f"{MARKUP}\x9b")):
        sheet.title = title
        sheet.append(["id", "note"])
        sheet.append([1, "x"])
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def site(settings, team, owner, analyst, run_jobs):
    """A table with bad rows, a change that waits with comments, a periodic review, and open drafts."""
    settings.SENDS_EMAIL = True

    def draft(actor, content, table=None, **choices):
        made = staging.start_with(actor=actor, team=team, name=HOSTILE, content=content, table=table)
        editing.choose(actor=actor, draft=made, choices={"bad_rows": "skip", **choices})
        run_jobs()
        return Draft.objects.get(pk=made.pk)

    teams.update(team=team, actor=owner, name=MARKUP)
    tokens.create(name=MARKUP, actor=owner)
    table = confirming.confirm(actor=owner, draft=draft(owner, table_text("a"), name="t", description=HOSTILE)).table
    edit = Edit(display_name=MARKUP, description=HOSTILE, classification="confidential", primary_key=False)
    schemas.edit_schema(actor=owner, table=table, edits={"note": edit})
    lifecycle.describe(actor=owner, table=table, description=HOSTILE)
    for returned in (True, False):
        change = confirming.confirm(actor=analyst, draft=draft(analyst, table_text("b"), table, mode="replace"))
        for column in ("", "note"):
            comments.add(actor=owner, change=change, text=HOSTILE, column=column)
        if returned:
            deciding.request_changes(actor=owner, change=change, note=HOSTILE)
    for item in periodic.start(actor=owner, team=team).items.all():
        periodic.decide(actor=owner, item=item, decision="", note=HOSTILE)
    draft(owner, workbook(), name=HOSTILE)
    draft(owner, table_text("c"))
    draft(owner, table_text("d"), table)
    run_jobs()
    return Table.objects.get()


def test_it_stays_text_in_every_page_header_and_download(site, owner, client_of):
    shown, kinds = set(), set()
    for url, response, body in crawl(
        client_of(owner), "/", *(each.get_absolute_url() for each in Change.objects.all())
    ):
        kind = response["Content-Type"].split(";")[0]
        assert not re.search("[\r\n\x1b]|\\.\\./", "".join(response.headers.values())), url
        assert response["X-Content-Type-Options"] == "nosniff"
        if kind == "text/html" and body.strip():
            page = lxml.html.fromstring(body)
            assert not page.xpath("//evil | //@evil | //script[not(@src)] | //@style"), url
            assert "default-src 'self'" in response["Content-Security-Policy"]
            shown |= {response.resolver_match.view_name} if "<evil" in page.text_content() else set()
        elif kind == "text/csv":
            cells = [cell for row in csv.reader(io.StringIO(body.decode("utf-8-sig"), newline="")) for cell in row]
            assert not [cell for cell in cells if cell.startswith("=")], url
        elif "spreadsheetml" in kind:
            sheets = openpyxl.load_workbook(io.BytesIO(body))
            assert not [cell for sheet in sheets for row in sheet for cell in row if cell.data_type == "f"], url
        kinds.add(kind.rpartition(".")[2])
    assert shown >= {"uploads:draft", "tables:data", "tables:history", "reviews:change", "reviews:audit"}
    assert kinds >= {"text/csv", "sheet"}


def test_it_adds_no_header_or_recipient_to_an_email(site, mailoutbox, owner, analyst):
    assert {address for mail in mailoutbox for address in mail.recipients()} == {owner.email, analyst.email}
    for mail in mailoutbox:
        assert (mail.message().get_content_type(), mail.message()["Bcc"]) == ("text/plain", None)
        assert not CONTROLS.search(mail.subject + mail.body)
        assert not re.search("^Bcc", mail.body, re.MULTILINE)


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def on_a_terminal(*command):
    screen = Terminal(io.BytesIO(), encoding="utf-8", write_through=True)
    with redirect_stdout(screen), redirect_stderr(screen):
        assert main(list(map(str, command)), standalone_mode=False) in (None, 1)
    return screen.buffer.getvalue().decode()


def test_it_neither_reaches_the_terminal_nor_chooses_a_path(site, settings, tmp_path):
    file, book = tmp_path / "\x1b]0;x\x07\x9b.csv", tmp_path / "book.xlsx"
    file.write_bytes(table_text("e"))
    book.write_bytes(workbook())
    for command in (
        ["infer", file],
        ["infer", book],
        ["infer", book, "--sheet", HOSTILE],
        ["infer", f"{file}-absent"],
        ["load", file, "--table", HOSTILE],
        ["load", file, "--table=t", "--dry-run"],
        ["load", file, "--table=t", "--bad-rows=skip"],
        ["load", file, "--table=t", "--bad-rows=skip"],
        ["load", file, "--table=t", "--bad-rows=skip", "--again", "--json"],
        ["infer", file, "--json"],
        ["table", "rename", "t", "../evil"],
        ["table", "history", "t"],
        ["table", "history", "t", "--json"],
        ["schema", "t"],
        ["schema", "t", "--as=postgres"],
        ["export", "t"],
        ["export", "t", "--format=csv"],
        ["table", "bad-rows", "t", "1"],
        ["read", file, "--bad-rows=skip"],
    ):
        assert not re.search("\x1b]|[\x07\x9b]", on_a_terminal(*command)), command
    assert [table.name for table in Table.objects.all()] == ["t"]
    assert not [path for path in settings.STORAGE_ROOT.parent.rglob("*") if "evil" in path.name]


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def test_no_address_takes_a_write_on_the_strength_of_a_cookie_alone(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    for route in routes(get_resolver().url_patterns):
        path = re.sub("<.*?>", lambda part: str(uuid4()) if "uuid:" in part[0] else "1", route)
        assert client.post(path).status_code in ((401, 403, 405) if path.startswith("/api/") else (403,)), path
