"""Keeping copies of tables in a real PostgreSQL."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

import scrydon
from ingest.input_file import InputFile
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.types import STRING
from scrydon.accounts.models import Role
from scrydon.publishing import destinations, publications, tasks
from scrydon.publishing.models import Publication
from scrydon.tables import filtering, purging, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.loading import Load, load_files

PEOPLE = "id,city,code,pay\n1,Oslo,a-1,510\n2,Bergen,b-2,720\n"
PROTECTED = {
    "id": Edit(primary_key=True),
    "code": Edit(classification="confidential"),
    "pay": Edit(classification="restricted"),
}


@pytest.fixture
def there(postgres_url, monkeypatch):
    """Run a statement in the destination, as its administrator. Scrydon is an ordinary user, named as the database."""
    user = postgres_url.rpartition("/")[2]
    monkeypatch.setenv("SCRYDON_DESTINATIONS", f"warehouse={postgres_url}?user={user}&password=secret")
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(f"CREATE USER {user} PASSWORD 'secret'; GRANT ALL ON SCHEMA public TO {user}")
        yield lambda statement: (found := connection.execute(statement)).description and found.fetchall()


@pytest.fixture
def load(team, tmp_path, run_jobs):
    def run(content, **chosen):
        path = tmp_path / "file"
        path.write_text(content) if isinstance(content, str) else pq.write_table(content, path)
        chosen = Load(name="people", **chosen)
        table = load_files(actor=None, team=team, files=[InputFile(path, "file")], load=chosen).change.table
        run_jobs()
        return table

    return run


@pytest.fixture
def people(load):
    return load(PEOPLE, edits=PROTECTED)


@pytest.fixture
def publish(there, admin, run_jobs):
    def run(table, role=Role.VIEWER, actor=admin):
        publications.start(actor=actor, table=table, destination="warehouse", name="people", role=role)
        run_jobs()

    return run


@pytest.fixture
def edit(people, run_jobs):
    def run(**edits):
        schemas.edit_schema(actor=None, table=people, edits=edits)
        run_jobs()

    return run


def problems():
    return [problem.code for problem in Publication.objects.get().problems]


def test_every_type_arrives_as_it_is(load, publish, there):
    texts = ["\\.", "\\N", "", None, 'tab\t"line"\r\n\\.\n', "😀 100%"]
    values = {
        "flag": True,
        "count": 2**63 - 1,
        "ratio": float("-inf"),
        "amount": Decimal("12345678901234567890.10"),
        "day": date(1, 1, 1),
        "clock": time(23, 59, 59, 1),
        "local": datetime(2024, 3, 31, 2, 30),
        "instant": datetime(2024, 3, 31, 2, 30, tzinfo=UTC),
        "nested": {"a": ["b\\\n"]},
        "xmin": b"\0\\\xff",
    }
    rows = [{'it\'s 100% "text"': text, **values} for text in texts]
    publish(load(pa.Table.from_pylist(rows), description="Who's %s"))
    assert there("SELECT * FROM people") == [tuple(row.values()) for row in rows]


def test_the_copy_has_the_roles_masks_and_follows_each_change(people, publish, there, load, edit, run_jobs):
    publish(people)
    assert there("SELECT * FROM people") == [(1, "Oslo", "[REDACTED]"), (2, "Bergen", "[REDACTED]")]
    there("CREATE VIEW ids AS SELECT id FROM people")
    load("id,city,code,pay,age\n3,,c-3,1,40\n")
    undoing.delete_rows(actor=None, table=people, filters=[Filter.parse("id=1")], count=1)
    edit(age=Edit(type=STRING), code=Edit(masks={"viewer": "deny"}))
    assert there("SELECT * FROM people") == [(2, "Bergen", None), (3, None, "40")]
    assert there("SELECT * FROM ids") == [(2,), (3,)]


def test_a_masked_key_is_no_key_there(people, publish, there, edit):
    keys = "SELECT count(*) FROM pg_constraint WHERE conrelid = 'people'::regclass AND contype = 'p'"
    publish(people)
    assert there(keys) == [(1,)]
    edit(id=Edit(classification="confidential"))
    assert (there(keys), there("SELECT id FROM people")) == ([(0,)], [("[REDACTED]",)] * 2)


def test_nobody_publishes_more_than_they_see(people, publish, there, edit, analyst):
    for role, actor in ((Role.OWNER, {}), (Role.VIEWER, {"actor": analyst})):
        with pytest.raises(PermissionDenied):
            publish(people, role, **actor)
    edit(city=Edit(masks={"admin": "redact"}))
    publish(people)
    assert there("SELECT DISTINCT city FROM people") == [("[REDACTED]",)]


def test_a_table_that_scrydon_did_not_create_is_never_touched(people, publish, there, edit, admin, run_jobs):
    publish(people)
    there("DROP TABLE people; CREATE TABLE people AS SELECT 'theirs' AS city")
    edit(city=Edit(classification="restricted"))
    assert problems() == ["not-our-table"]
    publications.stop(actor=admin, publication=Publication.objects.get())
    run_jobs()
    assert (there("SELECT * FROM people"), Publication.objects.count()) == ([("theirs",)], 0)


def test_a_failed_publish_leaves_the_load_and_the_old_copy_and_quotes_no_cell(people, publish, there, load, run_jobs):
    publish(people)
    there("ALTER TABLE people ADD CONSTRAINT few CHECK (id < 3)")
    assert load("id,city,code,pay\n3,Tromsø,c-3,1\n").rows == 3
    assert (problems(), there("SELECT count(*) FROM people")) == (["publish-failed"], [(2,)])
    assert "Tromsø" not in str(Publication.objects.get().problems)
    there("ALTER TABLE people DROP CONSTRAINT few")
    tasks.retry_failed()
    run_jobs()
    assert (problems(), there("SELECT count(*) FROM people")) == ([], [(3,)])


def test_a_raised_level_holds_even_if_the_publish_fails(people, publish, there, edit):
    publish(people)
    there("CREATE VIEW cities AS SELECT city FROM people")
    edit(city=Edit(classification="restricted"))
    assert (problems(), there("SELECT * FROM cities")) == (["publish-failed"], [])


def test_a_row_filter_holds_even_if_the_publish_fails(people, publish, there, run_jobs):
    def only(city):
        filtering.set_row_filter(actor=None, table=people, audience="viewer", tests=[Filter("city", "eq", city)])
        run_jobs()

    publish(people)
    only("Oslo")
    assert (there("SELECT city FROM people"), Publication.objects.get().rows) == ([("Oslo",)], 1)
    there("ALTER TABLE people ADD CHECK (city <> 'Bergen')")
    only("Bergen")
    assert (problems(), there("SELECT city FROM people")) == (["publish-failed"], [])


def test_expired_rows_leave_the_copy(load, publish, there, run_jobs):
    publish(load("id,seen\n1,2001-01-31\n2,2999-01-31\n"))
    scrydon.set_retention("people", rows_for="1 year", date_column="seen")
    run_jobs()
    assert there("SELECT id FROM people") == [(2,)]


def test_a_purge_holds_even_if_the_publish_fails(people, publish, there, run_jobs):
    publish(people)
    there("ALTER TABLE people ADD CONSTRAINT none CHECK (false) NOT VALID")
    undoing.delete_rows(actor=None, table=people, filters=[Filter.parse("id=1")], count=1)
    purging.purge_history(actor=None, table=people)
    run_jobs()
    assert (problems(), there("SELECT * FROM people")) == (["publish-failed"], [])


def test_a_purged_tables_copy_goes_once_its_destination_is_back(
    people, publish, there, monkeypatch, run_jobs, postgres_url
):
    publish(people)
    monkeypatch.setenv("SCRYDON_DESTINATIONS", f"warehouse={postgres_url}_gone")
    purging.purge_table(actor=None, table=people)
    run_jobs()
    assert problems() == ["copy-not-emptied", "destination-unreachable"]
    monkeypatch.setenv("SCRYDON_DESTINATIONS", f"warehouse={postgres_url}")
    tasks.retry_failed()
    run_jobs()
    assert (there("SELECT to_regclass('people')"), Publication.objects.count()) == ([(None,)], 0)


def test_another_admin_takes_over_on_the_page(people, there, admin, owner, analyst, client_of, edit, run_jobs):
    page = reverse("publishing:table", args=[people.pk])
    entries = {"destination": "warehouse", "name": "people", "role": Role.VIEWER}
    assert client_of(analyst).post(page, entries).status_code == 404
    assert client_of(admin).post(page, entries | {"role": Role.OWNER}).status_code == 422
    assert [client_of(admin).post(page, entries).status_code for _ in range(2)] == [302, 422]
    run_jobs()
    admin.memberships.all().delete()
    edit(city=Edit(classification="confidential"))
    assert there("SELECT * FROM people") == []
    assert "no longer an admin" in client_of(owner).get(page).text
    client_of(owner).post(reverse("publishing:retry", args=[people.pk, Publication.objects.get().pk]))
    run_jobs()
    assert there("SELECT DISTINCT city FROM people") == [("[REDACTED]",)]
    assert "Up to date" in client_of(owner).get(page).text


MOVE = "CREATE SCHEMA other; GRANT ALL ON SCHEMA other TO public; ALTER TABLE people SET SCHEMA other"
OWN_SCHEMA = "DO $$ BEGIN EXECUTE format('CREATE SCHEMA AUTHORIZATION %I', current_database()); END $$"
NEW_COMMENT = "COMMENT ON TABLE people IS 'Ours now'"
KEEP_ROWS = "CREATE RULE keep AS ON DELETE TO people DO INSTEAD NOTHING"
CHANGES_THERE = {
    "new comment": (NEW_COMMENT, "people"),
    "moved": (MOVE, "other.people"),
    "renamed, with a new comment": (f"{NEW_COMMENT}; ALTER TABLE people RENAME TO staff", "staff"),
    "schema of the user's name": (OWN_SCHEMA, "public.people"),
    "row security": ("ALTER TABLE people ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "people"),
    "replicated": ("ALTER TABLE people DROP CONSTRAINT people_pkey; CREATE PUBLICATION p FOR TABLE people", "people"),
    "rule against deleting": (KEEP_ROWS, "people"),
}


@pytest.fixture
def page_text(people, admin, client_of):
    return lambda: client_of(admin).get(reverse("publishing:table", args=[people.pk])).text


@pytest.mark.parametrize(("change", "copy"), CHANGES_THERE.values(), ids=CHANGES_THERE)
def test_a_withdrawn_value_leaves_the_copy_whatever_was_done_to_it(people, publish, there, edit, change, copy):
    publish(people)
    there(change)
    there(f"CREATE VIEW public.cities AS SELECT city FROM {copy}")  # So that the publish itself fails.
    edit(city=Edit(classification="restricted"))
    assert (there("SELECT * FROM cities"), problems()) == ([], ["publish-failed"])


@pytest.mark.parametrize("case", ["new comment", "moved", "renamed, with a new comment", "schema of the user's name"])
def test_the_copy_is_followed_and_no_second_one_is_made(people, publish, there, load, admin, run_jobs, case):
    change, copy = CHANGES_THERE[case]
    tables = "SELECT count(*) FROM pg_stat_user_tables"
    publish(people)
    there(change)
    load("id,city,code,pay\n3,Turku,c-3,1\n")
    assert (there(f"SELECT count(*) FROM {copy}"), there(tables), problems()) == ([(3,)], [(1,)], [])
    publications.stop(actor=admin, publication=Publication.objects.get())
    run_jobs()
    assert there(tables) == [(0,)]


def test_a_copy_that_could_not_be_emptied_is_not_called_empty(people, publish, there, edit, page_text, run_jobs):
    publish(people)
    there(f"{KEEP_ROWS}; CREATE TABLE visits (person bigint REFERENCES people)")
    edit(city=Edit(classification="restricted"))
    assert problems() == ["copy-not-emptied", "publish-failed"]
    assert ("Not emptied" in page_text(), "emptied, because" in page_text()) == (True, False)
    there("DROP TABLE visits")
    tasks.retry_failed()
    run_jobs()
    assert ("Oslo" in str(there("SELECT * FROM people")), "Up to date" in page_text()) == (False, True)


def test_a_copy_with_no_identity_is_found_by_its_mark_and_its_duplicate_is_emptied(people, publish, there, run_jobs):
    publish(people)
    Publication.objects.update(stored_identity={})
    ((comment,),) = there("SELECT obj_description('people'::regclass)")
    there(f"{MOVE}; CREATE TABLE people (LIKE other.people); COMMENT ON TABLE people IS '{comment}'")
    there("DO $$ BEGIN EXECUTE format('ALTER TABLE people OWNER TO %I', current_database()); END $$")
    tasks.retry_failed()
    run_jobs()
    assert (there("SELECT id FROM people"), there("SELECT id FROM other.people")) == ([(1,), (2,)], [])
    assert Publication.objects.get().identity.namespace == "public"


def test_a_copy_that_was_only_believed_to_be_empty_is_emptied(people, publish, there, run_jobs):
    publish(people)
    there(CHANGES_THERE["row security"][0])
    Publication.objects.update(stored_identity={}, version=None, rows=0)
    tasks.retry_failed()
    run_jobs()
    assert (there("SELECT * FROM people"), problems()) == ([], ["publish-failed"])


@pytest.mark.parametrize("identity", ["none", "of another database"])
def test_a_copy_that_cannot_be_accounted_for_is_reported_until_an_admin_says_it_is_gone(
    people, publish, there, edit, page_text, admin, client_of, run_jobs, identity
):
    publish(people)
    publication = Publication.objects.get()
    elsewhere = publication.stored_identity | {"database": "1/1"}
    Publication.objects.update(stored_identity={} if identity == "none" else elsewhere)
    there(NEW_COMMENT)
    edit(city=Edit(classification="restricted"))
    assert problems() == ["copy-not-emptied", "copy-not-found"]
    assert (there("SELECT count(*) FROM people"), "The copy is gone" in page_text()) == ([(2,)], True)
    there("DROP TABLE people")
    client_of(admin).post(reverse("publishing:retry", args=[people.pk, publication.pk]), {"copy_is_gone": ""})
    run_jobs()
    assert (there("SELECT id FROM people"), problems()) == ([(1,), (2,)], [])


def test_a_wrong_destination_is_refused_without_quoting_its_password(monkeypatch):
    monkeypatch.setenv("SCRYDON_DESTINATIONS", "postgresql://me:hunter2@host/database")
    with pytest.raises(Refusal, match="cannot be read") as refusal:
        destinations.configured()
    assert "hunter2" not in str(refusal.value)
