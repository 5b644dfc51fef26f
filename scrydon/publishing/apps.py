"""The Django app of publishing."""

from django.apps import AppConfig


class PublishingConfig(AppConfig):
    """The app's configuration."""

    name = "scrydon.publishing"

    def ready(self) -> None:
        """Check the configured destinations, and have copies follow their tables' changes and purges."""
        from scrydon.publishing import destinations, publications
        from scrydon.tables import signals

        destinations.configured()  # A wrong value stops start-up.
        signals.table_changed.connect(publications.after_change)
        signals.table_purged.connect(publications.before_purge)
