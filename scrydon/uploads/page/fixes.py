"""The list of a draft's fixes in the Problems tab. Fixes that do the same to several cells share a line."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ingest.fixes import Fix
from scrydon.tables.mend_grid import encode_fix
from scrydon.uploads.fixing import bad_rows_of
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState

MOST_LINES = 100


@dataclass(frozen=True)
class FixLine:
    """Fixes with the same column, old value and new value, or one row that is left out."""

    fixes: list[Fix]
    is_applied: bool
    more_like_it: int
    """The faulty cells of the column that still have the old value."""

    @property
    def first(self) -> Fix:
        """Return the fix that stands for the line."""
        return self.fixes[0]

    @property
    def value(self) -> str:
        """Return what the line's buttons post."""
        return encode_fix(self.first)


@dataclass
class FixList:
    """A draft's fixes, and what has become of them."""

    state: DraftState

    @staticmethod
    def same_as(fix: Fix, draft: Draft) -> list[Fix]:
        """Return the draft's fixes that share a line with this one."""
        return [each for each in draft.load.fixes if _line_of(each) == _line_of(fix)]

    @cached_property
    def unapplied(self) -> set[Fix]:
        """Return the fixes that the finished check could not apply."""
        return set(self.state.findings.unapplied_fixes) if self.state.all_rows_checked else set()

    @cached_property
    def all_lines(self) -> list[FixLine]:
        """Return the lines, with those that are not applied first, and then the latest."""
        fixes, groups = self.state.draft.load.fixes, defaultdict(list)
        for fix in fixes:
            groups[_line_of(fix), fix not in self.unapplied].append(fix)
        alike = bad_rows_of(self.state).count_like(fixes) if fixes and self.state.all_rows_checked else {}
        lines = [
            FixLine(same, is_applied, alike.get((same[0].key, same[0].old), 0) if is_applied and same[0].key else 0)
            for (_, is_applied), same in reversed(groups.items())
        ]
        return sorted(lines, key=lambda line: line.is_applied)

    @property
    def lines(self) -> list[FixLine]:
        """Return as many lines as the page shows."""
        return self.all_lines[:MOST_LINES]


def _line_of(fix: Fix) -> tuple[object, ...]:
    return fix.target if fix.leaves_row_out else (fix.basis, fix.key, fix.old, fix.new)
