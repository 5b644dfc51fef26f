"""The uploads app, as Django loads it."""

from django.apps import AppConfig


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
