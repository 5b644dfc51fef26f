"""Reads all of the unpacked data folder that its argument names, and finishes what was left open there."""

import json
import sys
from pathlib import Path

from tests.faults.releases.folder import open_at


def main(folder, *options):
    open_at(folder / "home")
    from deltalake import DeltaTable
    from django.test import Client

    from scrydon.accounts.models import User
    from scrydon.jobs import queue
    from scrydon.tables import deciding
    from scrydon.tables.models import Change, Table
    from scrydon.uploads import confirming, tasks
    from scrydon.uploads.models import Draft
    from tests.faults.crawling import crawl
    from tests.faults.killing.trials import scrydon, succeed
    from tests.faults.releases import story

    succeed("doctor", "--deep")
    expected, found = json.loads((folder / "contents.json").read_text()), story.contents()
    for name, content in expected.items():
        assert found[name] == content, (name, found[name], content)
    for table in Table.objects.all():
        assert DeltaTable(table.location).scan().read_all().num_rows == table.rows
    if "--only-read" in options:
        return

    owner, client = User.objects.get(username="owner"), Client(headers={"Host": "localhost"})
    assert client.post("/sign-in/", {"username": "owner", "password": story.PASSWORD}).status_code == 302
    pages = [body for _, response, body in crawl(client, "/") if response.status_code == 200]
    assert any(b"Is one row all of it?" in page for page in pages)

    for waiting in Change.objects.waiting():
        deciding.approve(actor=owner, change=waiting, fingerprint=waiting.fingerprint)
    tasks.check_outdated_drafts()
    queue.run_waiting()
    for draft in Draft.objects.unfinished():
        confirming.confirm(actor=draft.uploader, draft=draft)
    assert json.loads(scrydon("export", "orders").stdout)["id"] == 8
    assert json.loads(scrydon("export", "drafted").stdout) == {"code": "007", "name": "first"}
    if "customers 1 for the owner" in expected:
        load_next_month(folder)
    succeed("table", "restore", "orders", "1")
    succeed("doctor", "--deep")


def load_next_month(folder):
    """With no flag given, later files are read by what the tables remembered in the release."""
    from tests.faults.killing.trials import scrydon, succeed

    def rows_after(table, file_name, text):
        (folder / file_name).write_text(text)
        succeed("load", folder / file_name, f"--table={table}")
        return [tuple(json.loads(line).values()) for line in scrydon("export", table).stdout.splitlines()]

    april = "Kunden;April;2026;Export\nNr;Town;total;since\n6;Trier;1.500;11/12/2024\n"
    assert rows_after("customers", "customers-4.csv", april)[2:] == [
        (3, "Kiel", 2.5, "2024-08-07", None),
        (5, "Gera", 3.75, "2024-10-09", "e@example.com"),
        (6, "Trier", 1500, "2024-12-11", None),
    ]
    parcels = '{"parcels": [{"id": 3, "to": {"city": "Bodo", "zip": "8006"}}]}'
    assert rows_after("parcels", "parcels-3.json", parcels) == [
        (1, "Oslo", "0150", "parcels-1.json"),
        (2, "Bergen", "5003", "parcels-2.json"),
        (3, "Bodo", "8006", "parcels-3.json"),
    ]


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
