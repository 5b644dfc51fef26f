"""A change's columns as a reviewer reads them: what needs attention first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import islice

from django.utils.text import get_text_list

from ingest import column_types
from ingest.schema import Column
from scrydon.governance import CLEAR, higher, is_sensitive, mask_for
from scrydon.governance.levels import MASKED_ROLES
from scrydon.governance.masks import SEEN
from scrydon.reviews import comments
from scrydon.reviews.models import Comment
from scrydon.tables.differences import Difference
from scrydon.tables.models import ChangeKind, Status
from scrydon.tables.reading import ChangeView
from scrydon.tables.records import Dismissal

SAMPLE_ROWS = 8
SAMPLE_COLUMNS = 12
LONGEST_CELL = 200


class Rank(IntEnum):
    """How much attention a column needs. The lowest is listed first."""

    RISKY = 0
    DISCUSSED = 1
    PROTECTED = 2
    """New and sensitive under the usual masks, which is the least surprising of the risks."""
    CHANGED = 3
    SAME = 4


@dataclass(kw_only=True)
class ColumnDiff:
    """One column of a change, with its differences, comments and sample values."""

    name: str
    column: Column | None
    """The column as the change would leave it, or None if it is dropped."""
    table_level: str
    differences: list[Difference]
    risky: bool
    dismissal: Dismissal | None
    comments: list[Comment]
    values: list[str | None] = field(default_factory=list)
    look: str = ""
    """The CSS class of its values."""

    @property
    def label(self) -> str:
        """The column's display name, or its physical name if it has none."""
        return (self.column and self.column.display_name) or self.name

    @property
    def has_other_name(self) -> bool:
        """Whether the physical name differs from the label by more than underscores for spaces."""
        return self.label.replace(" ", "_") != self.name

    def matches(self, wanted: str) -> bool:
        """Tell whether a search for this text finds the column."""
        return self.column.matches(wanted) if self.column else wanted.casefold() in self.name.casefold()

    @property
    def state(self) -> str:
        """What the change does to the column: `added`, `removed`, `changed` or `same`."""
        if self.column is None:
            return "removed"
        if any(each.field == "added" for each in self.differences):
            return "added"
        return "changed" if self.differences else "same"

    @property
    def level(self) -> str:
        """The level in force, which is the higher of the column's own and its table's."""
        return higher(self.column.classification, self.table_level) if self.column else ""

    @property
    def masks(self) -> list[str]:
        """What the roles that do not get it in clear see of it, in a sentence for each mask."""
        found: dict[str, list[str]] = {}
        for role in MASKED_ROLES:
            if self.column and (mask := mask_for(self.column, self.table_level, role)) != CLEAR:
                found.setdefault(mask, []).append(f"{role}s")
        return [f"{get_text_list([*roles], 'and').capitalize()} see {SEEN[mask]}." for mask, roles in found.items()]

    @property
    def rank(self) -> Rank:
        """How much attention the column needs."""
        usual = self.column and self.state == "added" and is_sensitive(self.level) and not self.column.masks
        if self.dismissal or (self.risky and not usual):
            return Rank.RISKY
        if self.comments:
            return Rank.DISCUSSED
        if self.risky:
            return Rank.PROTECTED
        return Rank.CHANGED if self.differences else Rank.SAME

    @property
    def group(self) -> str:
        """The heading under which the column is listed."""
        return {Rank.CHANGED: "Other changes", Rank.SAME: "Unchanged"}.get(self.rank, "Needs attention")


class Diff:
    """A change's columns and comments, as one reader may see them."""

    def __init__(self, view: ChangeView) -> None:
        self.view, self.change, self.outcome = view, view.change, view.change.outcome
        self.threads = comments.threads(reader=view.reader, change=view.change)
        self._differences: dict[str, list[Difference]] = defaultdict(list)
        for each in view.differences:
            self._differences[each.column].append(each)

    @property
    def of_table(self) -> list[Difference]:
        """The differences that concern the table as a whole."""
        return self._differences.get(comments.WHOLE, [])

    @property
    def talk(self) -> list[Comment]:
        """The comments on the change as a whole."""
        return self.threads.get(comments.WHOLE, [])

    @property
    def amendable(self) -> bool:
        """Whether a reviewer can still amend the change's columns."""
        not_of_columns = (ChangeKind.RESTORE, ChangeKind.DELETE, ChangeKind.CORRECT, ChangeKind.FORGET)
        return self.change.status == Status.WAITING and self.change.kind not in not_of_columns

    @property
    def has_rows(self) -> bool:
        """Whether the change still waits and has a file whose rows can be shown."""
        return self.change.status == Status.WAITING and self.view.has_file

    @property
    def has_bad_rows(self) -> bool:
        """Whether the change still waits and its file has bad rows."""
        return self.has_rows and bool(self.outcome.delivery and self.outcome.delivery.bad_rows)

    @cached_property
    def lines(self) -> dict[str, ColumnDiff]:
        """The columns by physical name, with those that need attention first."""
        columns = {column.name: column for column in self.view.proposed}
        risky = {risk.column for risk in self.change.risks}
        lines = [
            ColumnDiff(
                name=name,
                column=columns.get(name),
                table_level=self.outcome.level,
                differences=self._differences.get(name, []),
                risky=name in risky,
                dismissal=self.outcome.dismissed.get(name),
                comments=self.threads.get(name, []),
            )
            for name in dict.fromkeys([*columns, *self._differences])
            if name != comments.WHOLE
        ]
        return {line.name: line for line in sorted(lines, key=lambda line: line.rank)}

    @cached_property
    def reasons(self) -> list[str]:
        """Why the change needs a review.

        Reasons about the whole table come first, so that those about columns cannot bury them.
        """
        places = {name: place for place, name in enumerate(self.lines, 1)}
        ranks = {risk.reason: places.get(risk.column, 0) for risk in self.change.risks}
        return sorted(self.view.reasons, key=lambda reason: ranks.get(reason, 0))

    def sampled(self, view: ChangeView, lines: Sequence[ColumnDiff]) -> list[ColumnDiff]:
        """Return the columns that the file has values for, each filled with its first few as the view shows them.

        Those given come first, and a few others follow so that a row can be recognised.
        """
        if not self.has_rows:
            return []
        rows = view.rows(limit=SAMPLE_ROWS)
        wanted = {line.name: line for line in [*lines, *islice(self.lines.values(), SAMPLE_COLUMNS)]}
        found = [line for line in wanted.values() if line.name in rows]
        for line in found:
            masked = view.masks[line.name] != CLEAR
            line.look = "masked" if masked else "number" if rows[line.name].dtype.is_numeric() else ""
            line.values = column_types.as_text(rows[line.name]).str.head(LONGEST_CELL).to_list()
        return found
