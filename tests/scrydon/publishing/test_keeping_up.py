"""How a copy in a real PostgreSQL follows its table: what is written again, and what its readers see meanwhile."""

import psycopg
import pyarrow as pa

from scrydon.publishing import publications
from scrydon.publishing.models import Publication
from scrydon.tables import filtering, undoing
from scrydon.tables.filters import Filter
from tests.scrydon.publishing.test_publishing import load, people, problems, publish, there  # noqa: F401

# ruff: noqa: F811

HEADER = "id,city,code,pay\n"
IDS = "SELECT id FROM people ORDER BY id"


def test_an_append_adds_only_its_own_rows_filtered_and_masked(people, publish, there, load):
    filtering.set_row_filter(actor=None, table=people, audience="viewer", tests=[Filter.parse("city=Oslo")])
    publish(people)
    first = there("SELECT xmin FROM people")
    load(HEADER + "3,Bergen,c-3,1\n")
    load(HEADER + "4,Oslo,d-4,1\n5,Alta,e-5,1\n")
    assert there("SELECT * FROM people") == [(1, "Oslo", "[REDACTED]"), (4, "Oslo", "[REDACTED]")]
    assert (there("SELECT xmin FROM people WHERE id = 1"), Publication.objects.get().rows) == (first, 2)

    there("DELETE FROM people WHERE id = 1")
    load(HEADER + "6,Oslo,f-6,1\n")
    assert there(IDS) == [(1,), (4,), (6,)]


def test_nothing_is_appended_to_what_a_killed_run_left(people, publish, there, load, run_jobs):
    publish(people)
    load(HEADER + "1,Alta,a-1,510\n", mode="upsert")
    Publication.objects.update(version=1)  # As if killed after PostgreSQL's commit.
    undoing.restore(actor=None, table=people, version=1)
    load(HEADER + "3,Bodø,c-3,1\n")
    assert there("SELECT city FROM people ORDER BY id") == [("Oslo",), ("Bergen",), ("Bodø",)]


def test_an_earlier_transaction_goes_on_seeing_the_old_rows(people, publish, there, load, postgres_url):
    publish(people)
    with psycopg.connect(postgres_url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        load(HEADER + "7,Alta,g-7,1\n", mode="replace")
        load("id,city,code,pay,age\n8,Bodø,h-8,1,40\n")
        assert (reader.execute(IDS).fetchall(), there(IDS)) == ([(1,), (2,)], [(7,), (8,)])


def test_a_refill_deletes_nothing_in_a_table_that_refers_to_the_copy(people, publish, there, admin, run_jobs):
    publish(people)
    there("CREATE TABLE theirs (id bigint REFERENCES people ON DELETE CASCADE); INSERT INTO theirs VALUES (1)")
    publications.retry(actor=admin, publication=Publication.objects.get())
    run_jobs()
    assert (there("SELECT id FROM theirs"), problems()) == ([(1,)], ["publish-failed"])


def test_a_row_that_is_too_wide_is_explained(load, publish):
    publish(load(pa.table({f"c{number}": [2**40] for number in range(1100)})))
    assert "about 1,000 numbers" in Publication.objects.get().problems[0].message
