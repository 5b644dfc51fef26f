"""The uploads app, as Django loads it."""

from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from scrydon.tables.jobs.models import Job


class UploadsConfig(AppConfig):
    """The configuration that has drafts follow what happens to their tables and changes."""

    name = "scrydon.uploads"

    def ready(self) -> None:
        """Connect the receivers of the tables' signals."""
        from scrydon.tables import signals
        from scrydon.uploads import cleaning

        signals.change_decided.connect(cleaning.after_decision)
        signals.table_changed.connect(cleaning.after_table_change)
        signals.table_purged.connect(cleaning.before_purge)
        signals.job_ended.connect(_after_job)


def _after_job(*, job: "Job", **signal: object) -> None:
    """Have a draft linked to the change that its job made, since its request may not have waited for that."""
    from scrydon.jobs import queue
    from scrydon.uploads import tasks  # It brings Polars, and this module is loaded with Django.

    if job.has_page:
        queue.enqueue(tasks.check_outdated_drafts)
