"""The person in a team's drafts. A file cannot be rewritten, so a draft whose file holds them is deleted."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F

from scrydon.accounts import mail
from scrydon.erasure.draft_files import DraftFiles, search_files
from scrydon.erasure.places import Kind, Place
from scrydon.erasure.quotes import Redactor
from scrydon.erasure.search import Search
from scrydon.uploads import checks, cleaning
from scrydon.uploads.models import Check, Draft
from scrydon.uploads.stored import encode

_TYPED = ("load_json", "document_json", "mistakes_json")
_WORKED_OUT = ("preview_json", "problems_json")
_OF_CHECK = ("result_json", "problems_json", "plan_json", "profiles_json")


@dataclass(frozen=True)
class DraftSearch:
    """What one draft holds of the person."""

    draft: Draft
    files: DraftFiles
    is_file_theirs: bool
    """A file holds the person, or is named after them."""
    typed: dict[str, str]
    """See `typed_without`."""

    @property
    def place(self) -> Place | None:
        """The draft as a place that holds the person, or None if it is none."""
        draft = self.draft
        if not self.is_file_theirs:
            return place_of(draft, Kind.DRAFT_SETTINGS) if self.typed else None
        of_member = Kind.LOADED_FILE if draft.landed else Kind.DRAFT
        return place_of(draft, Kind.SENT_FILE if draft.uploader.is_sender else of_member)


def place_of(draft: Draft, kind: Kind) -> Place:
    """Return a draft as a place. Its title is a file's name, which may be the person's."""
    detail = "" if draft.uploader.is_sender else f"by {draft.uploader.username}"
    return Place(kind, str(draft.table or ""), 1, detail, str(draft.pk))


def search_draft(search: Search, draft: Draft) -> DraftSearch:
    """Search a draft's files, and what its uploader has typed."""
    files, is_named = search_files(search, draft), any(search.distinctive.is_in(each.name) for each in draft.files)
    return DraftSearch(draft, files, files.holds_person or is_named, typed_without(search, draft))


def typed_without(search: Search, draft: Draft) -> dict[str, str]:
    """Return those of the fields with the uploader's choices that hold the person, as they are without them."""
    redactor, typed = Redactor(search.distinctive), {}
    for name in _TYPED if search.distinctive else ():
        stored = msgspec.json.decode(getattr(draft, name))
        if (left := redactor.redacted(_without_entries(stored, search))) != stored:
            typed[name] = encode(left)
    return typed


def _without_entries(stored: Any, search: Search) -> Any:
    """Drop the fixes and the wrong entries that hold a value. Blanked out, a fix would load the mark as a value."""

    def is_free(entry: object) -> bool:
        return not search.distinctive.is_in(encode(entry))

    if isinstance(stored, list):
        return list(filter(is_free, stored))
    return stored | {"fixes": list(filter(is_free, stored["fixes"]))} if stored.get("fixes") else stored


def delete(found: DraftSearch) -> None:
    """Delete a draft's files and all that was found in them, and tell an uploader whose work that was."""
    draft = found.draft
    with transaction.atomic():
        if not (draft.landed or draft.waiting or draft.uploader.is_sender):
            mail.send(
                to=[draft.uploader.email],
                subject=f"One of your drafts in {draft.team} was deleted",
                body=f"Your draft of {draft.updated_at:%Y-%m-%d} for {draft.table or 'a new table'} held a person who"
                " had to be erased. You can upload the file again, and leave their rows out.\n",
            )
        cleaning.remove(draft)


def quotes_person(search: Search, draft: Draft) -> bool:
    """Tell whether a draft's preview or check has a value, which it may have from its table."""
    worked_out = [getattr(draft, name) for name in _WORKED_OUT]
    worked_out += (text for texts in Check.objects.filter(draft=draft).values_list(*_OF_CHECK) for text in texts)
    return bool(search.distinctive) and any(map(search.distinctive.is_in, worked_out))


def start_afresh(draft: Draft, typed: dict[str, str]) -> None:
    """Give a draft these fields, drop all that was worked out for it, and have it checked again."""
    with transaction.atomic():
        Check.objects.filter(draft=draft).delete()
        Draft.objects.filter(pk=draft.pk).update(
            **typed,
            preview_json="null",
            preview_hash="",
            problems_json="[]",
            revision=F("revision") + (1 if typed else 0),
        )
    cleaning.sweep_draft(draft.pk)
    if fresh := Draft.objects.unfinished().filter(pk=draft.pk).first():
        checks.ensure_check(fresh)
