"""Suggesting which of a draft's columns is which of its table's, and saving the person's answer."""

from collections.abc import Mapping
from dataclasses import replace

from ingest.problems import Problem, Refusal, refuse
from ingest.schema import NO_EDIT
from scrydon.accounts.models import User
from scrydon.tables.loading.mapping import MappingProposal, propose_mapping
from scrydon.tables.reading import TableView
from scrydon.uploads.editing import revising
from scrydon.uploads.models import Draft


def proposal_for(draft: Draft) -> MappingProposal:
    """Return the mapping as the uploader may see it. It rests on the preview, so it needs no finished check."""
    if not (draft.table and draft.preview):
        return MappingProposal()
    preview = draft.preview
    return propose_mapping(
        reader=draft.uploader, table=draft.table, load=draft.load, recipe=preview.recipe, samples=preview.unmapped
    )


def answer(*, actor: User, draft: Draft, mapped: Mapping[str, str | None], declined: Mapping[str, str]) -> None:
    """Say which of the file's keys goes into each of the table's `mapped` columns, and which do not.

    None takes a mapping back. The file's source remembers both once the draft is loaded.
    """
    with revising(actor, draft, ["name"] * bool(mapped) + ["declined"] * bool(declined)):
        _require_known(draft, mapped)
        _require_known(draft, declined)
        edits = {key: replace(it, name=None) if it.name in mapped else it for key, it in draft.load.edits.items()}
        edits |= {key: replace(edits.get(key, NO_EDIT), name=name) for name, key in mapped.items() if key is not None}
        pairs = dict.fromkeys([*draft.load.declined, *(f"{key}={name}" for name, key in declined.items())])
        edits = {key: edit for key, edit in edits.items() if edit.given()}
        draft.load = replace(draft.load, edits=edits, declined=tuple(pairs))


def _require_known(draft: Draft, keys: Mapping[str, str | None]) -> None:
    """Raise a Refusal unless the file has each key, and the table each column that the uploader may know of."""
    if not (draft.table and draft.preview):
        raise Refusal(Problem("wrong-mapping", "Only a readable file that goes into a table can be mapped."))
    known, fix = TableView(reader=draft.uploader, table=draft.table).masks, "Look at the mapping again."
    absent = {key for key in keys.values() if key is not None} - draft.preview.findings.columns.keys()
    refuse(Problem("unknown-column", "The file, as it is now read, has no such column.", fix, column=k) for k in absent)
    refuse(Problem("unknown-column", "The table has no such column.", fix, column=n) for n in keys if n not in known)
