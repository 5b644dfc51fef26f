"""A review as one reader may see it, on a page or in a workbook."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

import msgspec

from ingest import exports
from ingest.schema import LEVELS
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.reviews import inventory
from scrydon.reviews.models import Item, Review
from scrydon.reviews.overview import Figures
from scrydon.tables.models import Table

WITHHELD = "This is about columns or rows that are withheld from you."


@dataclass(frozen=True)
class VisibleItem:
    """An item of a review, and whether its contents are withheld from the reader."""

    item: Item
    withheld: bool

    @property
    def lines(self) -> list[str]:
        """What the item says, or a note that it is withheld."""
        return [WITHHELD] if self.withheld else self.item.lines

    @property
    def note(self) -> str:
        """The note on the decision, unless the item is withheld."""
        return "" if self.withheld else self.item.note


def items(*, reader: User | None, review: Review, among: Iterable[Item] | None = None) -> list[VisibleItem]:
    """Return a review's items as the reader may see them.

    A column that has been restricted since the review is withheld from its record too. So is an item about a
    table in which the reader gets only some rows, since it may count the others.
    """
    require(review.team, reader, Role.ADMIN)
    among = review.items.select_related("decided_by") if among is None else among
    if review.team.grants(reader, Role.OWNER):
        return [VisibleItem(item, False) for item in among]
    hidden = inventory.withheld_from_admins(review.team)
    filtered = set(Table.objects.filtered_for(reader).values_list("pk", flat=True)) if reader else set()
    return [VisibleItem(item, is_for_owners(item, hidden) or item.table_id in filtered) for item in among]


def is_for_owners(item: Item, hidden: set[tuple[UUID, str]]) -> bool:
    """Tell whether an item is about any of the `hidden` columns, which are withheld from admins."""
    return item.owners_only or any((item.table_id, name) in hidden for name in item.columns)


def figures(review: Review) -> Figures:
    """Return the team's figures as they stood when the review was signed off."""
    return msgspec.convert(review.figures, Figures)


def workbook(*, reader: User | None, review: Review) -> bytes:
    """Return a signed-off review as an Excel workbook, and record that it was exported."""
    shown, counts = items(reader=reader, review=review), figures(review)
    agenda: list[Sequence[object]] = [("Item", "Topic", "Subject", "What", "Decision", "Note", "Decided by")]
    for number, each in enumerate(shown, 1):
        item = each.item
        about = (number, item.get_topic_display(), item.subject)
        decided = (item.get_decision_display(), each.note, str(item.decided_by or "operator"))
        agenda += [(*about, line, *decided) for line in each.lines]
    facts = {
        "Team": review.team.name,
        "Covers from": review.since.date() if review.since else "the beginning",
        "Covers until": review.started_at.date(),
        "Signed off on": review.signed_at and review.signed_at.date(),
        "Signed off by": str(review.signed_by or "operator"),
        "Closing note": review.note,
        "Next review due": review.next_due,
        "Tables": counts.tables,
        "Tables with nobody responsible": counts.unowned,
    }
    book = exports.workbook(
        {
            "Review": [("Fact", "Value"), *facts.items()],
            "Agenda": agenda,
            "Columns unmasked": [("Role", *LEVELS), *((each.name, *each.in_clear) for each in counts.audiences)],
            "People": [("Person", "Role"), *((name, each.name) for each in counts.audiences for name in each.people)],
        }
    )
    audit.record(action="review.exported", actor=reader, team=review.team, subject=review)
    return book
