"""Fixtures for every test. Only those that ask for a team or a person touch the database."""

import gc
from importlib import import_module

import hypothesis
import pytest
from django.test import Client

pytest_plugins = ["tests.postgres"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("catalog")


def pytest_collection_finish():
    """Spare the garbage collector the modules and tests that have been loaded, which stay to the end."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _own_storage(tmp_path_factory, request):
    if request.node.get_closest_marker("catalog"):
        request.getfixturevalue("settings").STORAGE_ROOT = tmp_path_factory.mktemp("storage")


@pytest.fixture(autouse=True)
def _worker_for_waiting_requests(monkeypatch):
    """No worker runs beside the test client, so a request that waits for a job does the worker's part itself."""
    from scrydon.jobs import queue

    monkeypatch.setattr(queue, "leave_time_to_workers", queue.run_waiting)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """The flush after a test with real transactions has to get past the audit log's triggers."""
    from django.db import connection

    guards = import_module("scrydon.audit.migrations.0002_append_only").GUARDS[connection.vendor]
    lifted = {
        "sqlite": ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete"],
        "postgresql": ["DROP FUNCTION audit_refuse CASCADE"],
    }[connection.vendor]
    flush = connection.ops.execute_sql_flush
    connection.ops.execute_sql_flush = lambda statements: flush([*lifted, *statements, *guards])


@pytest.fixture
def password():
    return "correct horse battery"


@pytest.fixture
def team(db):
    from scrydon.accounts.models import Team

    return Team.objects.create(name="Finance", slug="finance")


@pytest.fixture
def other_team(db):
    from scrydon.accounts.models import Team

    return Team.objects.create(name="Marketing", slug="marketing")


@pytest.fixture
def make_member(db, password):
    """`make_member("second-admin", team, "admin")`"""
    from scrydon.accounts.models import Role, User

    def make(name, team, role):
        user = User(username=name, email=f"{name}@example.com")
        user.set_password(password)
        user.save()
        team.memberships.create(user=user, role=Role[role.upper()])
        return user

    return make


@pytest.fixture
def owner(make_member, team):
    return make_member("owner", team, "owner")


@pytest.fixture
def admin(make_member, team):
    return make_member("admin", team, "admin")


@pytest.fixture
def analyst(make_member, team):
    return make_member("analyst", team, "analyst")


@pytest.fixture
def viewer(make_member, team):
    return make_member("viewer", team, "viewer")


@pytest.fixture
def outsider(make_member, other_team):
    """The owner of another team."""
    return make_member("outsider", other_team, "owner")


@pytest.fixture
def client_of():
    """`client_of(analyst)` is a client signed in as that person."""

    def sign_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` does the worker's part: it runs every job that is due."""
    from scrydon.jobs import queue

    return queue.run_waiting
