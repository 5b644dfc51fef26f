"""The Django app of retention."""

from typing import TYPE_CHECKING

from django.apps import AppConfig

if TYPE_CHECKING:
    from scrydon.tables.models import Table


class RetentionConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.retention"

    def ready(self) -> None:
        """Have each load followed by a run of its table's retention."""
        from scrydon.tables import signals

        signals.table_changed.connect(_after_change)


def _after_change(*, table: "Table", **signal: object) -> None:
    """Queue a run after a load, since its rows may have expired while the file was a draft or waited for review."""
    from scrydon.retention.models import Retention

    if Retention.objects.filter(table=table, table__published__change__kind="load").exclude(date_column="").exists():
        from scrydon.retention import enforcing  # It brings Polars, and this module is loaded with Django.

        enforcing.queue_run(table.pk)
