"""What is merely unusual about a file, beside the earlier loads of its table. `comparing.compare` finds it.

Nothing is kept for each load. The figures are worked out from the stored parts whenever there is a file to compare.
"""

from dataclasses import dataclass
from typing import Literal

from ingest.problems import Problem, shorten

Kind = Literal["rows", "empty", "median", "sum", "new-values", "gap", "overlap"]


@dataclass(frozen=True)
class Bar:
    """One bar of a picture. It runs from `start` to `end`, which for dates are days since 1970-01-01."""

    label: str
    end: float
    start: float = 0
    is_new: bool = False
    """The bar stands for the file, or for a value that only the file has."""


@dataclass(frozen=True, kw_only=True)
class UnusualFigure:
    """One way in which a file differs from the earlier loads, in words and as a picture.

    All of it comes from cells, so it is made for one reader, from the columns that they see in clear.
    """

    kind: Kind
    column: str = ""
    """The physical name. It is empty for the number of rows."""
    message: str
    values: tuple[str, ...] = ()
    """The most frequent of the new values."""
    bars: tuple[Bar, ...]

    @property
    def problem(self) -> Problem:
        """The figure as a problem, for a refusal."""
        column, value = self.column or None, ", ".join(self.values) or None
        return Problem("unusual-figure", self.message, column=column, value=value)

    def __str__(self) -> str:
        values = ", ".join(repr(shorten(value)) for value in self.values)
        return f"{self.column}{': ' * bool(self.column)}{self.message}{' New: ' * bool(values)}{values}"
