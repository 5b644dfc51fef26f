"""Fixes: what a person types over the cells of one file's bad rows. The file itself is never changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from ingest.problems import Problem, Refusal

MOST_FIXES = 5_000
LONGEST_VALUE = 10_000
WHOLE_LINE = "(whole line)"
"""The key of a fix that gives new text to a row which could not be split."""


@dataclass(frozen=True, order=True)
class RowId:
    """What tells a row from all others in one load."""

    row: int
    place: int = 0
    """The place, from 0, among the rows that steps made from the same row of the file."""
    origin: int = 0
    """Which of the files and sheets that are read as one holds the row, from 0."""


@dataclass(frozen=True)
class Fix:
    """A new value for one cell of a bad row. With no key, it leaves the whole row out."""

    at: RowId
    key: str = ""
    old: str | None = None
    new: str | None = None
    basis: str = ""
    """A hash of the settings and steps under which the row was shown. Under any others, the fix is not applied."""

    @property
    def target(self) -> tuple[str, RowId, str]:
        """What the fix is for. A later fix with the same target takes its place."""
        return self.basis, self.at, self.key

    @property
    def leaves_row_out(self) -> bool:
        """Whether the fix leaves its row out, and so has no values."""
        return not self.key


def merged(earlier: Iterable[Fix], later: Iterable[Fix]) -> tuple[Fix, ...]:
    """Return the earlier fixes with the later ones laid over them. To type a cell's own value takes its fix back."""
    latest = {fix.target: fix for fix in (*earlier, *later)}
    fixes = tuple(fix for fix in latest.values() if fix.leaves_row_out or fix.new != fix.old)
    if len(fixes) > MOST_FIXES:
        message = f"A load can have at most {MOST_FIXES:,} fixes."
        raise Refusal(
            Problem("too-many-fixes", message, "To change more values than that, use a step or edit the file.")
        )
    if any(len(value or "") > LONGEST_VALUE for fix in fixes for value in (fix.old, fix.new)):
        message = f"A cell can be mended only if it has at most {LONGEST_VALUE:,} characters."
        raise Refusal(Problem("fix-too-long", message, "Change it in the file."))
    return fixes
