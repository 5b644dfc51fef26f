"""The scheduled background work on the records of jobs."""

from datetime import timedelta

from scrydon.jobs.schedule import every
from scrydon.tables.jobs import running

every(timedelta(minutes=1))(running.sweep)
