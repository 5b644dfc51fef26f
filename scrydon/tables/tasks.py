"""The scheduled background work on tables."""

from datetime import timedelta

from scrydon.jobs import schedule
from scrydon.tables import applying, deciding, purging, scratch


@schedule.every(timedelta(minutes=1))
def clear_up_after_crashes() -> None:
    """Settle interrupted changes, remove abandoned scratch folders, and finish interrupted purges."""
    applying.repair()
    scratch.sweep()
    purging.finish()


@schedule.every(timedelta(minutes=5))
def compact_tables() -> None:
    """Join the small parts of the tables that have many, and write their checkpoints."""
    from scrydon.tables import compacting  # It brings Arrow, which a load need not import.

    compacting.compact_all()


@schedule.every(timedelta(hours=1))
def void_outdated_changes() -> None:
    """Void the waiting changes that a new role or policy has outdated. A change to a table voids its own."""
    deciding.void_outdated()
