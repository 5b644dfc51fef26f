"""The Django app of reviews, and what it does when tables and changes send signals."""

from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from scrydon.tables.models import Table


def void_outdated_changes(*, table: "Table", **signal: object) -> None:
    """Have a worker void those of the table's waiting changes that no longer stand."""
    from scrydon.jobs import queue
    from scrydon.tables import deciding

    if table.changes.waiting().exists():
        queue.enqueue(deciding.void_outdated, table_id=str(table.pk))


class ReviewsConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.reviews"

    def ready(self) -> None:
        """Connect the emails, the inventory and the clean-ups to the signals of tables."""
        from scrydon.reviews import amendments, comments, inventory, notices
        from scrydon.tables import signals

        signals.change_waiting.connect(notices.tell_reviewers)
        signals.change_amended.connect(amendments.copy_to_draft)
        signals.change_decided.connect(notices.tell_author)
        signals.table_changed.connect(inventory.refresh)
        signals.table_changed.connect(void_outdated_changes)
        signals.table_purged.connect(comments.before_purge)
