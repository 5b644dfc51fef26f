"""A table that expects files says when one is late."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.core import mail
from django.utils import timezone

from scrydon.collecting import expectations
from scrydon.collecting.models import Expectation
from scrydon.collecting.schedule import Period, Schedule
from scrydon.tables import deciding, lifecycle
from tests.scrydon.collecting.conftest import HEADER

FIFTH, LAST, FRIDAY = Schedule(Period.MONTH, 5), Schedule(Period.MONTH, 31), Schedule(Period.WEEK, 5)


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("schedule", "since", "arrivals", "due"),
    [
        (LAST, "2027-02-01", [], "2027-02-28"),
        (Schedule(Period.MONTH, 30), "2028-02-01", [], "2028-02-29"),
        (LAST, "2027-01-10", ["2027-01-31", "2027-02-28"], "2027-03-31"),
        (FRIDAY, "2026-12-28", ["2026-12-29", "2026-12-30"], "2027-01-08"),  # Two files in a week count once.
        (FIFTH, "2027-01-20", ["2027-01-05"], "2027-02-05"),  # That was the last month's.
        (FIFTH, "2027-01-20", ["2027-01-10"], "2027-03-05"),
        (FIFTH, "2027-01-20", ["2027-02-08"], "2027-03-05"),  # A late file does not count for the next month too.
        (FIFTH, "2027-01-20", ["2027-05-03"], "2027-06-05"),  # Months that were skipped are not owed for ever.
        (Schedule(Period.MONTH, 5, "Pacific/Auckland"), "2027-01-05T11:30", [], "2027-02-05"),
        (Schedule(Period.MONTH, 5, "America/Los_Angeles"), "2027-01-06T07:30", [], "2027-01-05"),
        (Schedule(Period.WEEK, 7, "Europe/Oslo"), "2027-03-28T22:30", [], "2027-04-04"),  # Summer time has begun.
    ],
)
def test_the_next_due_day(schedule, since, arrivals, due):
    assert schedule.next_due(at(since), map(at, arrivals)) == date.fromisoformat(due)


def test_home_and_one_email_say_that_a_file_is_late(
    table, admin, analyst, browser_of, sender_to, settings, monkeypatch
):
    def home_at(moment):
        monkeypatch.setattr(timezone, "now", lambda: moment)
        expectations.remind()
        expectations.remind()
        return browser_of(analyst).visit("/")

    settings.SENDS_EMAIL, year = True, timezone.now().year + 2
    lifecycle.hand_over(actor=admin, table=table, to=analyst)
    home_at(at(f"{year}-01-20"))
    entries = {"due": "month 31", "zone": "America/New_York"}
    assert browser_of(analyst).client.post(f"/collecting/{table.pk}/expectation/", entries).status_code == 302
    assert "is late" not in home_at(at(f"{year}-02-01T04:59"))
    assert f"orders is late. It was due on 31 January {year}" in home_at(at(f"{year}-02-01T05:00"))
    assert "is late" in home_at(at(f"{year}-02-03"))
    assert sorted(each.to[0] for each in mail.outbox) == [admin.email, analyst.email]

    (sender := sender_to(table)).send(f"{HEADER}3,2026-02-01,1.00,Moss\n")
    assert "is late" not in home_at(at(f"{year}-02-04"))
    deciding.reject(actor=admin, change=sender.sent.change)
    assert "is late" in home_at(at(f"{year}-02-05"))
    assert sum("is late" in each.subject for each in mail.outbox) == 2


def test_a_members_load_counts_and_an_archived_table_expects_nothing(table, admin, load):
    expectations.expect(actor=admin, table=table, schedule=FRIDAY)
    long_ago = timezone.now() - timedelta(days=30)
    Expectation.objects.update(since=long_ago)
    table.changes.update(created_at=long_ago)
    assert len(expectations.late_files(table.team.tables.all())) == 1
    lifecycle.archive(actor=admin, table=table)
    assert expectations.late_files(table.team.tables.all()) == []
    lifecycle.unarchive(actor=admin, table=table)
    load(f"{HEADER}3,2026-02-01,1.00,Moss\n", name="orders")
    assert not expectations.expected_by(table).is_late
