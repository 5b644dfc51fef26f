"""The labels that rows get when they are not data, each with the notice that tells of it."""

from dataclasses import dataclass

from ingest.outline import RowRole
from ingest.problems import Problem


@dataclass(frozen=True)
class Label:
    """What a row is, and why that leaves it out."""

    role: RowRole
    reason: str
    notice: Problem
    keep: str = ""
    """The value of the `keep` setting that reads such rows after all."""


TITLE = Label(
    RowRole.TITLE,
    "It is above the header.",
    Problem("titles-skipped", "Lines above the table were left out.", setting="keep"),
    "titles",
)
BLANK = Label(
    RowRole.BLANK,
    "It holds no value.",
    Problem("empty-rows-skipped", "Empty rows were left out.", setting="keep"),
    "empty-rows",
)
ZEROS = Label(RowRole.BLANK, "It has no label and only zeros, and stands next to a total.", BLANK.notice, BLANK.keep)
REPEATED_HEADER = Label(
    RowRole.HEADER,
    "It repeats the header.",
    Problem("repeated-headers-skipped", "Repeats of the header were left out.", setting="keep"),
    "repeated-headers",
)
REPEATED_TITLE = Label(
    RowRole.TITLE,
    "It is above a repeated header.",
    Problem("repeated-titles-skipped", "Titles above repeats of the header were left out.", setting="keep"),
    "titles",
)
NOTE = Label(
    RowRole.NOTE,
    "It is a note below the table.",
    Problem("notes-skipped", "Notes below the table were left out.", setting="keep"),
    "notes",
)
BALANCE = Label(
    RowRole.NOTE,
    "It shows a balance, and has no date.",
    Problem("balances-skipped", "Opening and closing balance lines were left out.", setting="keep"),
    "notes",
)
TOTAL = Label(
    RowRole.TOTAL,
    "It is a total.",
    Problem("total-skipped", "Totals and subtotals of other rows were left out.", setting="keep"),
    "total",
)
LEFT_OUT = Label(
    RowRole.DATA,
    "The settings leave it out.",
    Problem("rows-left-out", "Rows were left out as the settings say.", setting="leave_out_rows"),
)
OUTSIDE = Label(
    RowRole.OUTSIDE,
    "It lies outside the table that is read.",
    Problem("rows-outside", "Rows below the table's range were not read.", setting="range"),
)
