"""What happens in a kept data folder, and what can be read of it afterwards."""

import hashlib

from django.contrib.auth.hashers import make_password

from ingest import documents
from ingest.input_file import InputFile
from ingest.schema import Edit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import operator_team
from scrydon.audit.models import Entry
from scrydon.jobs import queue
from scrydon.reviews import comments, periodic
from scrydon.tables.loading import Load, load_files
from scrydon.tables.models import Table
from scrydon.tables.reading import ChangeView, TableView
from scrydon.uploads import confirming, editing, staging
from tests.faults.killing.trials import succeed

PASSWORD = "correct horse battery"
EVERY_TYPE = {
    "BOOLEAN": "true",
    "SMALLINT": "-32768",
    "INT": "2147483647",
    "BIGINT": "123456789012",
    "FLOAT": "0.5",
    "DOUBLE": "0.1",
    "DECIMAL(38,2)": "123456789012345678901234567890.10",
    "DATE": "2024-04-03",
    "TIME": "09:30:00",
    "DATETIME": "2024-04-03T09:30:00.000001",
    "TIMESTAMP": "2024-04-03T09:30:00+02:00",
    "JSON": '{"a":1.10}',
    "ARRAY": "[1]",
    "OBJECT": "{}",
    "VARCHAR(5)": "007",
    "BINARY": "+/8=",
    "STRING": "Größe",
}
ORDERS = "id;qty;email\n1;2;a@example.com\n2;3;b@example.com\n3;4;c@example.com;surplus\n"


def play(folder):
    def saved(name, text):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    team, password = operator_team(None), make_password(PASSWORD)
    for role in Role:
        team.memberships.create(user=User.objects.create(username=role.slug, password=password), role=role)
    owner, analyst = (User.objects.get(username=name) for name in ("owner", "analyst"))

    names = [f"a_{kind.split('(')[0].lower()}" for kind in EVERY_TYPE]
    columns = [{"name": name, "type": kind} for name, kind in zip(names, EVERY_TYPE, strict=True)]
    rows = [names, EVERY_TYPE.values(), ["false", *[""] * (len(names) - 1)]]
    types = saved("types.tsv", "".join("\t".join(row) + "\n" for row in rows))
    succeed("load", types, "--table=types", "--schema", saved("types.yaml", documents.to_yaml({"columns": columns})))

    succeed("load", saved("orders.csv", ORDERS), "--table=orders", "--primary-key=id", "--bad-rows=skip")
    succeed("load", saved("wider.csv", "id,qty,day\n4,1.5,2024-01-31\n"), "--table=orders")
    succeed("load", saved("changed.csv", "id,qty\n1,9\n5,7\n"), "--table=orders", "--mode=upsert")
    succeed("table", "column", "orders", "qty", "--display-name=Quantity")
    succeed("table", "delete-rows", "orders", "--where=id=2", "--yes")
    succeed("table", "restore", "orders", "4")

    for _ in range(2):
        succeed("load", saved("purged.csv", "n\n1\n"), "--table=purged", "--again")
    succeed("table", "purge", "purged", "--history", "--yes")

    files = [InputFile.at(saved("waiting.csv", "id,qty,email\n8,1,d@example.com\n"))]
    waiting = load_files(actor=analyst, team=team, files=files, load=Load(name="orders", mode="replace")).change
    comments.add(actor=owner, change=waiting, text="Is one row all of it?")
    periodic.start(actor=owner, team=team)
    draft = staging.start_with(actor=owner, team=team, name="draft.csv", content=b"code,name\n007,first\n")
    editing.choose(actor=owner, draft=draft, choices={"name": "drafted"})
    queue.run_waiting()

    # Tables that remember how their files are read: rows to skip, a decimal comma, a date order and a mapping.
    january = "Kunden;Januar;2026;Export\nid;city;total;since\n1;Bonn;1.234,50;03/04/2024\n2;Ulm;7,25;05/06/2024\n"
    first = ("--primary-key=id", "--skip-rows=1", "--date-order=dmy")
    succeed("load", saved("customers-1.csv", january), "--table=customers", *first)
    february = "Kunden;Februar;2026;Export\nid;Town;total;since\n3;Kiel;2,50;07/08/2024\n4;Jena;1,00;x;surplus\n"
    succeed("load", saved("customers-2.csv", february), "--table=customers", "--map=Town=city", "--bad-rows=skip")
    parcels = saved("parcels-1.json", '{"parcels": [{"id": 1, "to": {"city": "Oslo", "zip": "0150"}}]}')
    succeed("load", parcels, "--table=parcels", "--expand=to", "--file-name-column=File")

    # A draft that waits for review, and one that is ready to go into a table that exists.
    customers = Table.objects.get(name="customers")
    march = b"Kunden;Maerz;2026;Export;x\nNr;Town;total;since;email\n5;Gera;3,75;09/10/2024;e@example.com\n"
    draft = staging.start_with(actor=analyst, team=team, name="customers-3.csv", content=march, table=customers)
    editing.edit_columns(actor=analyst, draft=draft, edits={"Nr": Edit(name="id"), "total": Edit(description="Net")})
    queue.run_waiting()
    comments.add(actor=owner, change=confirming.confirm(actor=analyst, draft=draft), column="email", text="Needed?")
    more = b'{"parcels": [{"id": 2, "to": {"city": "Bergen", "zip": "5003"}}]}'
    parcels = Table.objects.get(name="parcels")
    staging.start_with(actor=analyst, team=team, name="parcels-2.json", content=more, table=parcels)
    queue.run_waiting()


def contents():
    """Every version as the owner and as a viewer see it, and all else that must outlive an upgrade."""
    found = {"audit": Entry.objects.filter(action="table.loaded").count()}
    for table in Table.objects.all():
        for version in table.versions.filter(purged=False):
            for name in ("owner", "viewer"):
                view = TableView(reader=User.objects.get(username=name), table=table, version=version.number)
                found[f"{table} {version.number} for the {name}"] = {
                    "columns": [f"{column.display_name} {column.type}" for column in view.columns],
                    "rows": b"".join(view.export("jsonl")).decode().splitlines(),
                }
    first = Table.objects.get(name="orders").version(1).change
    found["bad rows"] = b"".join(ChangeView(reader=None, change=first).bad_rows()).decode("utf-8-sig")
    assert first.receipt.sha256 == hashlib.sha256(ORDERS.encode()).hexdigest()
    return found
