"""One draft, open in several browser tabs.

The draft notes which tab last changed each of its values. Each request says what its tab has seen. A value that was
changed elsewhere since then cannot be overwritten, and stops the draft from being confirmed, until the person has
acknowledged it. The same holds for a request for review that was submitted elsewhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Self

from ingest.options import SETTINGS
from ingest.problems import shorten
from ingest.steps import Step
from scrydon.tables.reading.steps import hidden_steps
from scrydon.uploads.records import LastEdit

if TYPE_CHECKING:
    from scrydon.uploads.models import Draft

TAB_HEADER = "Draft-Tab"
SEEN_HEADER = "Draft-Seen"
LONGEST_TAB_ID = 40
MOST_REASONS = 3

Values = dict[tuple[str | None, str], object]
"""What has been chosen in a draft, by column key and field. The key is None for what concerns the whole load."""

LABELS = {name: setting.label for name, setting in SETTINGS.items()} | {
    "name": "Table name",
    "description": "Description of the table",
    "level": "Level of the table",
    "table": "Table to load into",
    "bad_rows": "Set bad rows aside",
    "steps": "The list of steps",
    "again": "Append it again",
    "skip_existing": "Leave out the rows that the table has",
    "skip_erased": "Leave out the rows of erased people",
    "where": "Rows to replace",
    "replaces": "Load to replace",
    "accept": "Accepted warnings",
    "declined": "The list of declined mappings",
}
_COLUMN_LABELS = {"name": "Physical name", "classification": "Level", "nullable": "“Can be empty”"}
_NOTED_APART = ("options", "edits", "fixes")
SUBMITTED = "The draft was submitted for review."


@dataclass(frozen=True)
class Tab:
    """A browser tab, and the draft as the person there last knew it: when the page opened, or at an acknowledgement."""

    id: str
    revision: int
    waiting_change: str
    """The id of the change that was waiting for review then, or empty text."""

    @classmethod
    def from_headers(cls, headers: Mapping[str, str]) -> Self | None:
        """Return None for a request that did not come from within the draft's page."""
        revision, _, waiting_change = headers.get(SEEN_HEADER, "").partition(":")
        try:
            return cls(headers[TAB_HEADER][:LONGEST_TAB_ID], int(revision), waiting_change)
        except (KeyError, ValueError):
            return None


@dataclass(frozen=True)
class _StepList:
    """A draft's steps as one value. Its text quotes nothing that the table's masks hide from the uploader."""

    steps: tuple[Step, ...]
    draft: "Draft" = field(compare=False)

    def __str__(self) -> str:
        hidden = hidden_steps(self.draft.table, self.draft.uploader)
        return " ".join(hidden[step].sentence if step in hidden else step.describe() for step in self.steps)


class StaleEdit(Exception):
    """An edit would undo something that its tab has not seen. The entry is not wrong, so this is no `Refusal`."""


def seen_mark(draft: "Draft") -> str:
    """Return what a tab sends in `SEEN_HEADER` once it has seen the draft as it is now."""
    return f"{draft.revision}:{draft.waiting_change_id}"


def unseen_changes(draft: "Draft") -> list[str]:
    """Return a sentence for each thing that was changed elsewhere, and that the requesting tab has not acknowledged."""
    values = values_of(draft) if (edits := _unseen_edits(draft)) else {}
    changes = [f"{_label(each)} is now {_in_words(each, values)}." for each in edits]
    return [SUBMITTED, *changes] if _is_submitted_unseen(draft) else changes


def note_edit(draft: "Draft", before: Values) -> None:
    """Note which values this revision changes. Raise StaleEdit if that undoes something that its tab has not seen."""
    after = values_of(draft)
    changed = [place for place in before | after if before.get(place) != after.get(place)]
    overwritten = set(changed)
    reasons = [
        f"{_label(each)} is now {_in_words(each, before)}; you entered {_in_words(each, after)}."
        for each in _unseen_edits(draft)
        if (each.key, each.field) in overwritten
    ]
    if changed and _is_submitted_unseen(draft):
        reasons.insert(0, f"{SUBMITTED} Saving your edit withdraws that request.")
    if reasons:
        raise StaleEdit(" ".join(["Not saved, because of a change made elsewhere.", *reasons[:MOST_REASONS]]))
    tab_id = draft.tab.id if draft.tab else None
    kept = (each for each in draft.last_edits if (each.key, each.field) not in overwritten)
    draft.last_edits = (*kept, *(LastEdit(key, field, draft.revision, tab_id) for key, field in changed))


def values_of(draft: "Draft") -> Values:
    """Return every choice in the draft, with each role's mask as a value of its own."""
    load = draft.load
    whole = {each.name: getattr(load, each.name) for each in fields(load) if each.name not in _NOTED_APART}
    whole |= load.options.given() | {"table": draft.table or "a new table", "bad_rows": load.bad_rows == "skip"}
    whole["steps"] = None if load.steps is None else _StepList(load.steps, draft)
    values: Values = {(None, name): value for name, value in whole.items()}
    for key, edit in load.edits.items():
        given = edit.given()
        masks = {f"{role}_mask": mask for role, mask in given.pop("masks", {}).items()}
        values |= {(key, name): value for name, value in (given | masks).items()}
    for fix in load.fixes:
        # A label shows the field up to its colon. The rest tells apart the rows that have the same number.
        field = f"row {fix.at.row:,}:{fix.at.origin} {fix.at.place} {fix.basis}"
        values[fix.key or None, field] = "left out" if fix.leaves_row_out else fix.new or ""
    return values


def _unseen_edits(draft: "Draft") -> list[LastEdit]:
    """Return the edits that the requesting tab has not seen, with those of the whole load first."""
    if (tab := draft.tab) is None:
        return []
    unseen = (each for each in draft.last_edits if each.revision > tab.revision and each.tab != tab.id)
    return sorted(unseen, key=lambda each: each.key is not None)


def _is_submitted_unseen(draft: "Draft") -> bool:
    return draft.tab is not None and draft.waiting_change_id not in ("", draft.tab.waiting_change)


def _label(edit: LastEdit) -> str:
    words = edit.field.partition(":")[0].replace("_", " ").capitalize()
    if edit.key is None:
        return LABELS.get(edit.field, words)
    return f"{_COLUMN_LABELS.get(edit.field, words)} of {shorten(edit.key)}"


def _in_words(edit: LastEdit, values: Values) -> str:
    match value := values.get((edit.key, edit.field)):
        case None:
            return "as in the file" if ":" in edit.field else "automatic"
        case bool():
            return "on" if value else "off"
        case "" | () | _StepList(steps=()):
            return "empty"
        case _StepList():
            return f"“{value}”"
        case tuple():
            return f"“{shorten(', '.join(map(str, value)))}”"
    return f"“{shorten(str(value))}”"
