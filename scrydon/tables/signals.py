"""Each is sent inside the transaction that it tells of, so that a job queued by a receiver is never lost."""

from django.dispatch import Signal

change_waiting = Signal()
"""With `change`."""

change_amended = Signal()
"""With `change`, and the reviewer's `edits` and `level`."""

change_decided = Signal()
"""With `change`, which had been waiting and is now applied, returned, rejected, withdrawn or void."""

table_changed = Signal()
"""With `table`, when its rows, its schema, its name or anyone's sight of it changed."""

table_purged = Signal()
"""With `table`, `change_ids`, `whole` and `erase_drafts`, before the purge. Receivers delete their copies of values."""
