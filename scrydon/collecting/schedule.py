"""The days on which files are due, and which of those days is the next to want a file."""

import calendar
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
LAST_OF_MONTH = 31
LONGEST_PERIOD = timedelta(days=32)
_A_DAY = timedelta(days=1)


class Period(StrEnum):
    """How often a file is due."""

    WEEK = "week"
    MONTH = "month"


@dataclass(frozen=True)
class Schedule:
    """A file is due by the end of a day of each week or month, as the clocks of one time zone have it."""

    every: Period
    day: int
    """Monday is 1. In a month that is too short for it, the last day counts."""
    zone: str = "UTC"

    def __str__(self) -> str:
        if self.every == Period.WEEK:
            return f"every week by {WEEKDAYS[self.day - 1]} ({self.zone})"
        return f"every month by {'the last day' if self.day == LAST_OF_MONTH else f'day {self.day}'} ({self.zone})"

    def date_of(self, moment: datetime) -> date:
        """Return the date that it is in the schedule's time zone at this moment."""
        return moment.astimezone(ZoneInfo(self.zone)).date()

    def next_due(self, since: datetime, arrivals: Iterable[datetime]) -> date:
        """Return the first due day, from `since` on, for which no file has arrived.

        A file counts for the coming due day. One that arrives while a file is late makes up for that, and counts for
        the coming due day too only if it is nearer to that one. So January's file on 8 February does not hide that
        February's is missing on 6 March, and a sender who skipped a month is not late for ever after.
        """
        due = self._due_from(self.date_of(since))
        for day in sorted(map(self.date_of, arrivals)):
            coming, passed = self._due_from(day), self._due_before(day)
            if coming >= due:
                only_makes_up = day > due and day - passed <= coming - day
                due = coming if only_makes_up else self._due_from(coming + _A_DAY)
        return due

    def _is_due(self, day: date) -> bool:
        if self.every == Period.WEEK:
            return day.isoweekday() == self.day
        return day.day == min(self.day, calendar.monthrange(day.year, day.month)[1])

    def _due_from(self, day: date) -> date:
        """Return the first due day that is not before this day."""
        return next(filter(self._is_due, (day + _A_DAY * ahead for ahead in range(LONGEST_PERIOD.days))))

    def _due_before(self, day: date) -> date:
        """Return the last due day before this day."""
        return next(filter(self._is_due, (day - _A_DAY * back for back in range(1, LONGEST_PERIOD.days))))
