"""The app of jobs on tables, as Django loads it."""

from django.apps import AppConfig


class TableJobsConfig(AppConfig):
    """The configuration that tells this app from `scrydon.jobs`, which is the queue that it uses."""

    name = "scrydon.tables.jobs"
    label = "table_jobs"
