"""A table can expect a file every week or month. Home and one email say when that file is late."""

from dataclasses import asdict, dataclass
from datetime import date, datetime
from zoneinfo import available_timezones

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import links, mail
from scrydon.accounts.models import Role, User
from scrydon.collecting.models import Expectation, SentFile
from scrydon.collecting.schedule import LAST_OF_MONTH, LONGEST_PERIOD, WEEKDAYS, Period, Schedule
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables import lifecycle
from scrydon.tables.models import ChangeKind, Status, Table


@dataclass(frozen=True)
class ExpectedFile:
    """The next file that a table expects."""

    expectation: Expectation
    due_on: date
    is_late: bool

    def document(self) -> dict[str, object]:
        """Return the schedule and the next file, as the API and the command line give them."""
        return asdict(self.expectation.schedule) | {"due_on": self.due_on, "is_late": self.is_late}


@transaction.atomic
def expect(*, actor: User | None, table: Table, schedule: Schedule | None) -> None:
    """Have the table expect files on this schedule, from now on. With None, it expects no more."""
    lifecycle.require_manager(actor, table)
    Table.objects.select_for_update().only("pk").get(pk=table.pk)
    current = Expectation.objects.filter(table=table).first()
    if schedule == (current and current.schedule):
        return
    Expectation.objects.filter(table=table).delete()
    if schedule:
        lifecycle.require_not_archived(table)
        _require_possible(schedule)
        Expectation.objects.create(
            table=table, every=schedule.every, day=schedule.day, zone=schedule.zone, since=timezone.now()
        )
    expected = str(schedule or "no longer")
    audit.record(action="table.expectation_changed", actor=actor, team=table.team, subject=table, expected=expected)


def _require_possible(schedule: Schedule) -> None:
    last = len(WEEKDAYS) if schedule.every == Period.WEEK else LAST_OF_MONTH
    if not 1 <= schedule.day <= last:
        message = f"A {schedule.every} has no day {schedule.day}."
        raise Refusal(Problem("wrong-setting", message, f"Choose one from 1 to {last}.", setting="day"))
    if schedule.zone not in available_timezones():
        message = f"There is no time zone called {schedule.zone!r}."
        raise Refusal(Problem("wrong-setting", message, "Give one such as Europe/Oslo.", setting="zone"))


def expected_by(table: Table) -> ExpectedFile | None:
    """Return the next file that the table expects, or None if it expects none."""
    expectation = Expectation.objects.filter(table=table).first()
    return _next_file(expectation) if expectation else None


def late_files(tables: QuerySet[Table]) -> list[ExpectedFile]:
    """Return the files that are late for these tables, the longest overdue first. An archived table expects none."""
    expectations = Expectation.objects.filter(table__in=tables, table__archived=False).select_related("table")
    return sorted((each for each in map(_next_file, expectations) if each.is_late), key=lambda each: each.due_on)


def _next_file(expectation: Expectation) -> ExpectedFile:
    schedule = expectation.schedule
    due_on = schedule.next_due(expectation.since, _arrivals(expectation.table, expectation.since - LONGEST_PERIOD))
    return ExpectedFile(expectation, due_on, is_late=schedule.date_of(timezone.now()) > due_on)


def _arrivals(table: Table, since: datetime) -> list[datetime]:
    """Return when files arrived that were loaded or wait for review. The table's own exports and bad rows are none."""
    own = Q(receipt__mends__isnull=False) | Q(receipt__is_download_of_bad_rows=True) | Q(receipt__is_export=True)
    loads = table.changes.filter(
        kind__in=(ChangeKind.CREATE, ChangeKind.LOAD),
        status__in=(Status.WAITING, Status.APPLIED),
        created_at__gte=since,
        author__sends_to=None,  # A sent file arrived when it was sent, however long a reviewer held it.
    )
    sent = SentFile.objects.filter(link__table=table, sent_at__gte=since)
    sent = sent.undecided() | sent.filter(outcome=Status.APPLIED)
    sent_at = filter(None, sent.values_list("sent_at", flat=True))
    return [*loads.exclude(own).values_list("created_at", flat=True), *sent_at]


def remind() -> None:
    """Email the admins and the person responsible, once, about each file that has become late."""
    for late in late_files(Table.objects.all()):
        table, untold = late.expectation.table, Expectation.objects.exclude(reminded_of=late.due_on)
        people = table.team.members(Role.ADMIN) | table.team.members().filter(pk=table.responsible_id or 0)
        with going_on_after_failure("table", table.pk), transaction.atomic():
            if untold.filter(pk=late.expectation.pk).update(reminded_of=late.due_on):
                mail.send(
                    to=set(people.values_list("email", flat=True)),
                    subject=f"The file for {table} is late",
                    body=f"{table} in {table.team} expects a file {late.expectation.schedule}. The one that was due on"
                    f" {late.due_on.day} {late.due_on:%B %Y} has not arrived.\n\n"
                    f"{links.absolute('collecting:table', table.pk)}\n",
                )
