"""A reviewer's amendments go into the author's draft too, or its next submission would undo them unseen."""

from ingest.schema import Edits
from scrydon.governance import ColumnVisibility
from scrydon.tables import deciding
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change
from scrydon.uploads import tabs
from scrydon.uploads.models import Draft


def copy_to_draft(*, change: Change, edits: Edits, level: str | None, **signal: object) -> None:
    """Lay a reviewer's edits and level over the draft that the change came from."""
    request = deciding.request_of(change)
    if not isinstance(request, LoadRequest):
        return
    if table := change.table:  # The author could not submit a choice about a column that is masked for them.
        visibility = ColumnVisibility.of(change.author, change.team)
        masked = {column.name for column in table.schema.included if not visibility.in_clear(column, table.level)}
        edits = {name: edit for name, edit in edits.items() if name not in masked}
    for draft in Draft.objects.filter(change=change):
        values_before = tabs.values_of(draft)
        draft.load = LoadRequest(draft.load, request.checked).amended(edits, level).load
        draft.revision += 1
        tabs.note_edit(draft, values_before)
        draft.save(update_fields=["load_json", "last_edits_json", "revision"])
