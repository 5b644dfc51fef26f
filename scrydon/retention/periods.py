"""Lengths of time, as people state them: so many days, months or years."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from ingest.problems import Problem, Refusal, counted

MOST = {"days": 36_500, "months": 1_200, "years": 100}
"""The longest period in each unit."""


@dataclass(frozen=True)
class Period:
    """A number of days, months or years."""

    count: int
    unit: str

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST[self.unit]:
            message = f"Rows cannot be kept for {self}."
            raise Refusal(
                Problem("wrong-period", message, f"Enter a number from 1 to {MOST[self.unit]:,}.", setting="rows_for")
            )

    def __str__(self) -> str:
        return counted(self.count, self.unit.removesuffix("s"))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the period that text such as `7 years` or `90 days` names, or raise a Refusal."""
        if not (
            found := re.fullmatch(r"([0-9]{1,9})(day|month|year)s?", "".join(text.lower().split()).replace(",", ""))
        ):
            fix = "Give a whole number of days, months or years, such as “7 years”."
            raise Refusal(Problem("wrong-period", f"“{text}” is not a length of time.", fix, setting="rows_for"))
        return cls(int(found[1]), f"{found[2]}s")

    def before(self, day: date) -> date:
        """Return the day that lies this long before another. A month before 31 March is the last of February."""
        if self.unit == "days":
            return day - timedelta(days=self.count)
        months = self.count * (12 if self.unit == "years" else 1)
        year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
