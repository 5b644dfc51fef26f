"""The Django app that collects files, and what it does when tables and changes send signals."""

from django.apps import AppConfig


class CollectingConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.collecting"

    def ready(self) -> None:
        """Have sent files follow their changes, and their tables' purges."""
        from scrydon.collecting import following
        from scrydon.tables import signals

        signals.change_waiting.connect(following.after_submission)
        signals.change_decided.connect(following.after_decision)
        signals.table_purged.connect(following.before_purge)
