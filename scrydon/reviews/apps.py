"""The Django app of reviews, and what it does when tables and changes send signals.

Every command loads this module, so a receiver imports what it needs only when its signal is sent.
"""

from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

if TYPE_CHECKING:
    from scrydon.tables.models import Table


def void_outdated_changes(*, table: "Table", **signal: object) -> None:
    """Have a worker void those of the table's waiting changes that no longer stand."""
    if table.changes.waiting().exists():
        from scrydon.jobs import queue
        from scrydon.tables import deciding

        queue.enqueue(deciding.void_outdated, table_id=str(table.pk))


def copy_amendments(**signal: Any) -> None:
    """Copy a reviewer's amendments into the author's draft."""
    from scrydon.reviews import amendments

    amendments.copy_to_draft(**signal)


def purge_comments(**signal: Any) -> None:
    """Delete the comments that a purge takes with it."""
    from scrydon.reviews import comments

    comments.before_purge(**signal)


class ReviewsConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.reviews"

    def ready(self) -> None:
        """Connect the emails, the inventory and the clean-ups to the signals of tables."""
        from scrydon.reviews import inventory, notices
        from scrydon.tables import signals

        signals.change_waiting.connect(notices.tell_reviewers)
        signals.change_amended.connect(copy_amendments)
        signals.change_decided.connect(notices.tell_author)
        signals.table_changed.connect(inventory.refresh)
        signals.table_changed.connect(void_outdated_changes)
        signals.table_purged.connect(purge_comments)
