"""The scheduled work of retention."""

from datetime import timedelta

from scrydon.jobs.schedule import every
from scrydon.retention import enforcing

every(timedelta(hours=1))(enforcing.queue_due_runs)
