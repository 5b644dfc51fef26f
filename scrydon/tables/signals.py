"""The signals about tables. Each is sent inside its transaction, so that a job queued by a receiver is never lost."""

from django.dispatch import Signal

change_waiting = Signal()
"""This is sent with `change` when it begins to wait for review."""

change_amended = Signal()
"""This is sent with `change`, `edits` and `level` when a reviewer amends it."""

change_decided = Signal()
"""This is sent with `change` when it stops waiting: it is applied, returned, rejected, withdrawn or void."""

table_changed = Signal()
"""This is sent with `table` when its rows, its schema, its name or who may see it has changed."""

table_purged = Signal()
"""This is sent with `table`, `change_ids`, `whole` and `erase_drafts` before a purge.

Receivers must delete their copies of its values.
"""

job_ended = Signal()
"""This is sent with `job` when it is done or has failed. The request that began it may have ended long before."""
