"""The labels that rows get when they are not data, each with the notice that tells of it."""

from dataclasses import dataclass

from ingest.outline import Role
from ingest.problems import Problem


@dataclass(frozen=True)
class Label:
    """What a row is, and why that leaves it out."""

    role: Role
    reason: str
    notice: Problem
    keep: str = ""
    """The value of the `keep` setting that reads such rows after all."""


def _skipped(role: Role, reason: str, keep: str, message: str) -> Label:
    return Label(role, reason, Problem(f"{keep}-skipped", message, setting="keep"), keep)


TITLE = _skipped(Role.TITLE, "It stands above the header.", "titles", "Lines above the table were skipped.")
BLANK = _skipped(Role.BLANK, "It holds no value.", "empty-rows", "Empty rows were skipped.")
REPEATED_HEADER = _skipped(
    Role.HEADER, "It repeats the header.", "repeated-headers", "Repeats of the header were skipped."
)
REPEATED_TITLE = Label(
    Role.TITLE,
    "It stands above a repeat of the header.",
    Problem("repeated-titles-skipped", "Titles above repeats of the header were skipped.", setting="keep"),
    "titles",
)
NOTE = _skipped(Role.NOTE, "It is a note below the table.", "notes", "Notes below the table were skipped.")
BALANCE = Label(
    Role.NOTE,
    "It states a balance, and has no date.",
    Problem("balances-skipped", "Lines that state a balance were skipped.", setting="keep"),
    "notes",
)
TOTAL = _skipped(Role.TOTAL, "It is a total.", "total", "Totals and subtotals of other rows were skipped.")
LEFT_OUT = Label(
    Role.DATA,
    "The settings leave it out.",
    Problem("rows-left-out", "Rows were left out as the settings say.", setting="leave_out_rows"),
)
OUTSIDE = Label(
    Role.OUTSIDE,
    "It lies outside the table that is read.",
    Problem("rows-outside", "Rows below the table's range were not read.", setting="range"),
)
