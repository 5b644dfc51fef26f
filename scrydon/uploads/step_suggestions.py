"""The steps that are suggested for a draft's file.

They quote its cells, so they lie in the draft's folder, which only its uploader can reach. They never enter the
catalog or a change, and are removed with the draft's checks.
"""

from contextlib import suppress

import msgspec

from ingest import disk
from ingest.problems import Refusal
from ingest.recipe.sources import InputFiles
from ingest.step_suggestions import StepSuggestion, suggest_steps
from ingest.storage import StoragePath
from scrydon.uploads import previews
from scrydon.uploads.models import Draft, views_folder


def suggestions_for(draft: Draft) -> tuple[StepSuggestion, ...]:
    """Return the suggestions for the draft's file, under its settings and after its steps.

    A file that only a worker may open has none until the worker has begun to check its rows.
    """
    if not draft.files or not draft.preview or draft.problems or previews.is_due(draft):
        return ()
    with suppress(FileNotFoundError):
        return msgspec.msgpack.decode(_path(draft).read_bytes(), type=tuple[StepSuggestion, ...])
    return () if previews.needs_worker(draft) else _from_file(draft, previews.files_of(draft))


def keep(draft: Draft, files: InputFiles) -> None:
    """Store the suggestions, unless they are there for these settings and steps, so that no request need make them."""
    if not (path := _path(draft)).exists():
        packed = msgspec.msgpack.encode(_from_file(draft, files))
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # Another check of the same settings got there first.
            disk.write_once(path, packed)


def _from_file(draft: Draft, files: InputFiles) -> tuple[StepSuggestion, ...]:
    with suppress(Refusal):  # The check reports why the file cannot be read.
        return suggest_steps(files, draft.preview.recipe) if draft.preview else ()
    return ()


def _path(draft: Draft) -> StoragePath:
    return views_folder(draft.pk, draft.preview_hash) / "step-suggestions"
