"""Steps that a draft has from its table, and whose values the table's masks hide from the uploader.

Changing one step makes the whole list the draft's own. Only the table knows that some of them are hidden, so the draft
has to give those up before it leaves the table, or the table forgets them.
"""

from collections.abc import Collection
from dataclasses import replace

from ingest.steps import Step
from scrydon.tables.reading.steps import ShownStep, hidden_steps
from scrydon.uploads.models import Draft

CHANGED_FIELDS = ("load_json", "preview_json", "preview_hash", "problems_json")


def hidden_from_uploader(draft: Draft) -> dict[Step, ShownStep]:
    """Return the steps of the draft's table that its uploader may not see whole, each with what they see instead."""
    return hidden_steps(draft.table, draft.uploader)


def give_up(draft: Draft, *, but: Collection[Step] = ()) -> bool:
    """Take the hidden steps out of the draft, and drop a preview that has any. Tell whether there was one.

    The caller saves `CHANGED_FIELDS`, and deletes the draft's check.
    """
    held = {*(draft.load.steps or ()), *(draft.preview.recipe.steps if draft.preview else ())}.difference(but)
    if not held or not (hidden := held.intersection(hidden_from_uploader(draft))):
        return False
    if draft.load.steps is not None:
        draft.load = replace(draft.load, steps=tuple(step for step in draft.load.steps if step not in hidden) or None)
    draft.preview, draft.preview_hash, draft.problems = None, "", ()
    return True
