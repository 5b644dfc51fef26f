from django.apps import AppConfig


class UploadsConfig(AppConfig):
    name = "scrydon.uploads"

    def ready(self) -> None:
        from scrydon.tables import signals
        from scrydon.uploads import cleaning

        signals.change_decided.connect(cleaning.after_decision)
        signals.table_changed.connect(cleaning.after_table_change)
        signals.table_purged.connect(cleaning.before_purge)
