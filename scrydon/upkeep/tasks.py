"""Housekeeping for the storage."""

from datetime import timedelta

from scrydon.jobs import schedule
from scrydon.upkeep import leftovers


@schedule.every(timedelta(hours=6))
def sweep_leftovers() -> None:
    """Remove the files that crashes have left."""
    leftovers.sweep()
