from datetime import timedelta

import pytest
from django.utils import timezone

from scrydon.retention.enforcing import enforce
from scrydon.retention.policy import Policy
from scrydon.retention.setting import preview_retention, set_retention
from tests.scrydon.tables.conftest import load, refused, rows, write_files  # noqa: F401


def ago(days):
    return timezone.localdate() - timedelta(days=days)


@pytest.fixture
def keep():
    """`keep(table, "1 year", "seen")` previews, saves and enforces a policy, and gives what went."""

    def run(table, rows_for=None, column=None, version_days=None):
        policy = Policy.parse(rows_for, column, version_days)
        shown = preview_retention(actor=None, table=table, policy=policy)
        set_retention(actor=None, table=table, policy=policy, fingerprint=shown.fingerprint)
        went = enforce(table)
        assert went.lines == shown.lines
        return went

    return run
