"""A GET changes nothing, at any address of the site or the API, apart from the few records in `ALLOWED`."""

import re

from django.conf import settings
from django.db import connection
from django.urls import reverse

from scrydon.accounts import credentials
from scrydon.accounts.models import Team
from scrydon.tables import signals
from scrydon.tables.models import Change, Status, Table
from tests.scrydon.reviews.proof import walking
from tests.scrydon.tables.test_crashes import dying_at

ALLOWED = {
    "an audit entry": r'INSERT INTO "audit_entry" ',
    "a token's last use": r'UPDATE "accounts_token" SET "last_used_at" = %s WHERE ',
    "the team last worked in, or a message that was shown": r'UPDATE "django_session" ',
    "an export's checksum": r'(INSERT INTO|UPDATE) "tables_export" ',
    "cached profiles": r'UPDATE "tables_version" SET "profiles" = %s WHERE ',
}
READS = ("SELECT", "SAVEPOINT", "RELEASE SAVEPOINT", "ROLLBACK TO SAVEPOINT")


def stored_files():
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in settings.STORAGE_ROOT.rglob("*")}


def writes_of(client, urls):
    """GET each address. Return the name of each allowed kind of write that was made, and any other in full."""
    found, files = set(), stored_files()

    def note(execute, sql, *arguments):
        if not sql.startswith(READS):
            kinds = [kind for kind, pattern in ALLOWED.items() if re.match(pattern, sql)]
            found.update(kinds or [f"GET {url}: {sql[:80]}"])
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        for url in urls:
            status, _ = walking.answer(client, "GET", url, None)
            assert status < 500, url
    return found | {f"the file {path}" for path, _ in stored_files().items() ^ files.items()}


def test_a_get_writes_only_what_is_allowed(world, people, browser_of, load):
    # The addresses that are meant for other methods are fetched too, since a link can lead anywhere.
    every = dict.fromkeys(url for _, _, url, _ in walking.requests(world))
    of_drafts = [url for url in every if any(str(pk) in url for pk in world.arguments["draft_id"])]
    of_changes = [url for url in every if any(str(pk) in url for pk in world.arguments["change_id"])]
    owner, analyst, uploader = map(browser_of, ("owner", "analyst", "uploader"))
    reset_link = credentials.issue_reset_link(user=people["viewer"])

    found = writes_of(owner, [*every, reverse("uploads:home") + "?team=finance"])
    found |= writes_of(analyst, of_drafts) | writes_of(uploader, of_drafts)
    assert found == set(ALLOWED)
    assert writes_of(browser_of("signed out"), [reset_link, reverse("accounts:sign_in")]) <= set(ALLOWED)

    # Now there is work for the worker: outdated drafts and reviews, and a load that a crash left half done.
    load("id,city,code,pay\n900,a,a,1\n")
    Team.objects.update(new_columns="reject")
    with dying_at(signals.table_changed, Table):
        load("id,city,code,pay\n901,a,a,1\n")
    assert Change.objects.filter(status=Status.APPLYING).exists()
    found = writes_of(owner, of_changes) | writes_of(analyst, of_drafts) | writes_of(uploader, of_drafts)
    assert found - set(ALLOWED) == set()
