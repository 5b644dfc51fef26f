"""Taking out of a draft those of its table's steps that quote values which are masked for the uploader.

If the uploader changes one step, all of the table's steps are copied into the draft. They stay masked only while the
draft goes to that table and the table still has them. Before either ends, the copies are removed.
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
