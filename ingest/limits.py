"""The largest inputs that are read. Each limit can be changed with an environment variable."""

import os
from dataclasses import dataclass

from ingest.problems import Problem, Refusal

MB = 1000**2
GB = 1000**3


@dataclass(frozen=True)
class Limit:
    """The most that is read of something, and the environment variable that changes it."""

    variable: str
    default: int
    subject: str
    unit: str

    @property
    def value(self) -> int:
        """The limit in force, which is the variable's value if that is set."""
        given = os.environ.get(self.variable, str(self.default))
        if not given.isdecimal():
            raise Refusal(Problem("bad-configuration", f"{self.variable} must be a whole number of {self.unit}."))
        return int(given)

    @property
    def _in_words(self) -> str:
        """The limit as a person would say it, such as `20 GB` or `5,000 columns`."""
        for size, name in ((GB, "GB"), (MB, "MB")):
            if self.unit == "bytes" and self.value and self.value % size == 0:
                return f"{self.value // size:,} {name}"
        return f"{self.value:,} {self.unit}"

    @property
    def problem(self) -> Problem:
        """What to tell a person whose input is past the limit."""
        message = f"{self.subject} is past the limit of {self._in_words}."
        return Problem(
            "past-a-limit",
            message,
            f"Make it smaller, or ask the operator to raise the limit, which is set by {self.variable}.",
        )

    def enforce(self, amount: int) -> None:
        """Raise a Refusal if the amount is past the limit."""
        if amount > self.value:
            raise Refusal(self.problem)


FILE_SIZE = Limit("SCRYDON_MAX_FILE_BYTES", 20 * GB, "The file", "bytes")
UNPACKED_SIZE = Limit("SCRYDON_MAX_UNPACKED_BYTES", 100 * GB, "The unpacked file", "bytes")
WORKBOOK_SIZE = Limit("SCRYDON_MAX_WORKBOOK_BYTES", 2 * GB, "The unpacked workbook", "bytes")
ARCHIVE_ENTRIES = Limit("SCRYDON_MAX_ARCHIVE_ENTRIES", 10_000, "The archive", "entries")
COLUMNS = Limit("SCRYDON_MAX_COLUMNS", 5000, "The table's width", "columns")
CELL_SIZE = Limit("SCRYDON_MAX_CELL_BYTES", 16 * MB, "A cell", "bytes")
NESTING = Limit("SCRYDON_MAX_NESTING", 100, "The nesting of a value", "levels")
STEP_CELLS = Limit("SCRYDON_MAX_STEP_CELLS", 10_000_000, "The amount of data that a step handles at once", "cells")
DISTINCT_ROWS = Limit("SCRYDON_MAX_DISTINCT_ROWS", 50_000_000, "The search for duplicates", "different rows")
REPLACED_TEXT = Limit("SCRYDON_MAX_REPLACED_BYTES", 4000, "The text that a replacement searches or adds", "bytes")
