"""Every fenced example in the manual is run, page by page and in order, unless it is listed here with its reason."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.servers import Server

CHECKOUT = Path(__file__).parents[1]
EXAMPLES = {
    path.name: found
    for path in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")))
    if (found := re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.MULTILINE | re.DOTALL))
}

# Each by how it begins.
BLOCKS_NOT_RUN = {
    "make run": "These tests are what `make test` runs.",
    "bytes →": "A diagram.",
    "id  item": "Two listings that can be read.",
    "/tables/ID/": "The shape of an address.",
    '{"rows": [[': "It shows what the server answers.",
    '{"total": ': "It shows what the server answers.",
    "$ scrydon load may.csv": "It shows what a command prints.",
    "upstream scrydon": "Needs nginx and a certificate.",
}
LINES_NOT_RUN = {
    "pip install": "It would change the environment that is being tested.",
    "scrydon serve --no-worker --host": "Needs the hosts named above it. tests/cluster runs it on loopback.",
    "scrydon worker": "Likewise.",
    "dask ": "Needs certificates and a scheduler's host. tests/cluster runs it on loopback, without TLS.",
    "scrydon person unblock": "Needs a certificate's id, which is random. The page's Python example lifts a block.",
    "spark.read": "Needs a Spark session. tests/cluster reads through Sail.",
}

# A reader of these has no data yet. A reader of the others has these files, and a table with a past.
FROM_NOTHING = ("README.md", "command-line.md")
FILES = {
    "orders.csv": b"Order ID,Day,Total\n10,19/04/2024,12.5\n11,03/04/2024,7\n",
    "april.csv": b"Order ID,Day,Total\n20,30/04/2024,8\n",
    "shipments.csv": b"id;Shipped on;total\n1;03/04/2024;12.50\n",
    "report.txt": "Report\nApril\nAll regions\ncity\ttotal\nTromsø\t2\n".encode(),
    "export.json.gz": gzip.compress(b'{"data": {"items": [{"id": 1}]}}'),
}
# The files that only one page needs. A schema document is always tried on shipments.csv.
OWN_FILES = {
    "fixes.md": {"people.csv": b"id,City,Age\n1,Oslo,30\n2,Rome,4O\n3,Bern,31\n4,Graz,5O\n5,Riga,32\n6,Cork, IE,36\n"},
    "rules.md": {"shipments.csv": b"ref,size,credit,plan,start,end\nC-1,M,500,basic,2024-04-19,2024-05-19\n"},
    "steps.md": {"shipments.csv": b"Department,Account,Jan,Feb\nSales,Salaries,10,12\n,Travel,3,5\n"},
    "unusual-files.md": {"may.csv": b"Order ID,Day,Total\n30,19/05/2024,1050.5\n"},
}
# The name and the rows of a table that only one page needs.
OWN_TABLES = {
    "erasing-a-person.md": ("customers", "number,email\n48211,bo@example.com\n48212,ann@example.com\n48213,\n"),
    "fixes.md": ("people", "id,City,Age\n17,Hull,41\n18,York,14\n"),
    "retention.md": ("visits", "id,visit_date\n1,2001-04-19\n2,\n"),
    "rules.md": ("plans", "code,price\nbasic,10\n"),
}
PAST = """
import json, pathlib, scrydon
from scrydon.accounts import teams, tokens
from scrydon.accounts.models import Role, User
from scrydon.tables.models import Table

reader = User.objects.create(username="reader")
teams.operator_team("Finance").memberships.create(user=reader, role=Role.OWNER)
for ids in ([1], [2], [3], [4, 4]):
    pathlib.Path("past.csv").write_text("Order ID,Day,Total\\n" + "".join(f"{n},19/03/2024,10.5\\n" for n in ids))
    scrydon.load("past.csv", table="orders", primary_key="Order ID", bad_rows="skip")
print(json.dumps([tokens.create(name="job", actor=reader), str(Table.objects.get().location)]))
"""

# Between them they read the variables, and connect to nothing.
LOAD_SETTINGS = """python -m django check --settings scrydon.settings
python -c 'import ingest; ingest.infer("report.txt")'"""
PARSE_REFUSAL = """
import msgspec, sys
from ingest.problems import Problem
text = open(sys.argv[1]).read()
assert msgspec.to_builtins(msgspec.json.decode(text, type=dict[str, list[Problem]])) == msgspec.json.decode(text)
"""
RUNNERS = {
    "sh": ["sh", "-ae"],
    "python": ["python", "-W", "error"],
    "yaml": ["scrydon", "load", "shipments.csv", "--table=shipments", "--schema"],
    "json": ["python", "-c", PARSE_REFUSAL],
}


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """A data folder, a token for it, and its table's location."""
    site = Server(tmp_path_factory.mktemp("past"))
    return site.home, *json.loads(site.python(PAST))


def runnable(page):
    for language, text in EXAMPLES[page]:
        lines = [line for line in text.splitlines() if not line.startswith(tuple(LINES_NOT_RUN))]
        if lines and not text.startswith(tuple(BLOCKS_NOT_RUN)):
            configures = re.search(r"^(export )?SCRYDON_\w+=\S+( +#.*)?$", text, re.MULTILINE)
            yield language or "sh", "\n".join([*lines, LOAD_SETTINGS] if configures else lines)


@pytest.mark.parametrize("page", [page for page in EXAMPLES if any(runnable(page))])
def test_the_examples_run(page, past, tmp_path):
    home, token, location = past
    programs = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    site = Server(tmp_path, PATH=programs, SCRYDON_TOKEN=token, no_proxy="127.0.0.1")
    site.environment.pop("DJANGO_SETTINGS_MODULE", None)
    if page not in FROM_NOTHING:
        shutil.copytree(home, site.home)
        for name, content in (FILES | OWN_FILES.get(page, {})).items():
            (tmp_path / name).write_bytes(content)
    if page in OWN_TABLES:
        table, rows = OWN_TABLES[page]
        (tmp_path / "own.csv").write_text(rows)
        assert site.scrydon("load", str(tmp_path / "own.csv"), "--table", table).returncode == 0
    stand_ins = {"/backups/": "backups/", "/srv/": "srv/", "LOCATION": location, "KEY=...": f"KEY={token}"}
    calls_the_server = any("curl " in text for _, text in runnable(page))
    with site if calls_the_server else nullcontext():
        if calls_the_server:
            stand_ins["https://scrydon.example.com"] = site.url
        for language, text in runnable(page):
            example = tmp_path / f"example.{language}"
            example.write_text(re.sub("|".join(map(re.escape, stand_ins)), lambda found: stand_ins[found[0]], text))
            command = [*RUNNERS[language], example]
            done = subprocess.run(  # The reader says yes to a command that asks.
                command, cwd=tmp_path, env=site.environment, input="y\n", capture_output=True, text=True
            )
            assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"


def test_what_is_listed_as_not_run_is_still_in_the_manual():
    lines = [line for examples in EXAMPLES.values() for _, text in examples for line in text.splitlines()]
    assert [
        start for start in BLOCKS_NOT_RUN | LINES_NOT_RUN if not any(each.startswith(start) for each in lines)
    ] == []
