"""A value cannot be removed from one table while rows that refer to it are loaded into another."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from ingest.schema import Edit
from scrydon.locks import locked
from scrydon.tables import applying, signals, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Table
from tests.scrydon.tables.test_crashes import dying_at

REFERENCE = {"plan": Edit(references="plans.code")}
REFUSALS = {"remove": "still-referred-to", "append": "unknown-reference", "create": "unknown-reference"}


@pytest.fixture
def changes(load):
    plans = load("code,price\nbasic,5\npro,9\n", name="plans", by=["code"]).table
    return {
        "begin": lambda: load("id,plan\n1,basic\n", edits=REFERENCE),
        "remove": lambda: undoing.delete_rows(actor=None, table=plans, filters=[Filter.parse("code=pro")], count=1),
        "append": lambda: load("id,plan\n2,pro\n"),
        "create": lambda: load("id,plan\n2,pro\n", name="others", edits=REFERENCE),
    }


@pytest.mark.parametrize("pair", ["remove append", "append remove", "remove create", "create remove"])
def test_a_change_that_the_other_overtakes_after_its_check_is_refused(changes, refused, monkeypatch, pair):
    slow, quick = pair.split()
    if "append" in pair:
        changes["begin"]()

    def overtaken(*arguments):
        monkeypatch.setattr(applying, "apply", apply)
        changes[quick]()
        apply(*arguments)

    apply = applying.apply
    monkeypatch.setattr(applying, "apply", overtaken)
    assert refused(changes[slow]) == [REFUSALS[slow]]


@pytest.mark.parametrize("pair", ["remove append", "append remove"])
def test_a_change_that_a_crash_left_unpublished_counts(changes, refused, pair):
    first, second = pair.split()
    changes["begin"]()
    with dying_at(signals.table_changed, Table):
        changes[first]()
    assert refused(changes[second]) == [REFUSALS[second]]


def test_both_changes_hold_one_lock_until_they_are_published(changes, monkeypatch):
    name, found = f"references-{Table.objects.get().pk}", []

    def is_held():
        try:
            with locked(name, wait=False):
                return False
        except TimeoutError:
            return True
        finally:
            connection.close()

    def publish(*arguments):
        with ThreadPoolExecutor(1) as other:
            found.append(other.submit(is_held).result())
        add_version(*arguments)

    add_version = applying.add_version
    monkeypatch.setattr(applying, "add_version", publish)
    changes["begin"]()
    changes["remove"]()
    assert found == [True, True]
