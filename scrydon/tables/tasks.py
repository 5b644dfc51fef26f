from datetime import timedelta

from scrydon.jobs import schedule
from scrydon.tables import applying, deciding, purging, scratch


@schedule.every(timedelta(minutes=1))
def clear_up_after_crashes() -> None:
    applying.repair()
    scratch.sweep()
    purging.finish()


@schedule.every(timedelta(hours=1))
def void_outdated_changes() -> None:
    """A change to a table voids its own. This catches those that a new role or policy has made outdated."""
    deciding.void_outdated()
