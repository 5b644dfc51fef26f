"""Makes another table from a draft's file, with no second upload.

A file that holds more tables than the one that was loaded is kept for a short while, to give time for that.
"""

from dataclasses import replace

from ingest import disk
from ingest.findings import Findings
from ingest.options import Options
from ingest.problems import Problem, Refusal
from scrydon.accounts.models import User
from scrydon.tables.names import free_name
from scrydon.uploads import cleaning, placing, staging
from scrydon.uploads.access import require_uploader
from scrydon.uploads.checks import ensure_check
from scrydon.uploads.models import Draft

FILE_IS_GONE = Problem("file-not-kept", "The file is no longer kept.", "Upload it again.")
_HOW_TO_OPEN = ("format", "member", "encoding", "delimiter", "row_delimiter", "quote", "escape")
"""These settings hold for the whole file. All others concern one table in it."""


def start(*, actor: User, draft: Draft) -> Draft:
    """Begin a draft with the same file, which opens on the file's next table. The first draft may be loaded already."""
    require_uploader(actor, draft)
    if draft.landed and not Draft.objects.with_kept_file().filter(pk=draft.pk).exists():
        raise Refusal(FILE_IS_GONE)
    if not draft.arrived:
        raise Refusal(Problem("not-arrived-yet", "The file has not arrived in full.", "Send the rest."))
    options = draft.load.options if draft.landed else next_table(draft) or _file_settings(draft)
    announced = [staging.Announced(file.name, file.size, file.modified) for file in draft.files]
    successor_of = draft if draft.landed else None
    new = staging.announce(actor=actor, team=draft.team, files=announced, successor_of=successor_of)
    try:
        _share_files(draft, new)
    except Exception:
        cleaning.remove(new)
        raise
    stem = draft.files[0].name.split(".")[0]
    new.load = replace(new.load, options=options, name=free_name(new.team, f"{stem} {options.sheet or 2}.table"))
    new.save(update_fields=["load_json"])
    if draft.landed:
        cleaning.drop_file(draft)  # The new draft has it now, and keeps it in turn.
    ensure_check(new)
    return new


def next_table(draft: Draft) -> Options | None:
    """Return the settings that read another table of the draft's file, or None if it has no other."""
    findings: Findings | None = draft.preview.findings if draft.preview else None
    if findings and (others := placing.unread_tables(findings)):
        return replace(_file_settings(draft), **placing.read_table(findings, others[0]))
    return None


def _file_settings(draft: Draft) -> Options:
    return Options(**{name: getattr(draft.load.options, name) for name in _HOW_TO_OPEN})


def _share_files(draft: Draft, new: Draft) -> None:
    """Give the new draft the other's files. On a disk that takes no room and no time."""
    with disk.refusing_when_full():
        for original, copy in zip(draft.files, new.files, strict=True):
            copy.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                disk.share(original.path, copy.path)
            except FileNotFoundError:  # A purge or the sweep came first.
                raise Refusal(FILE_IS_GONE) from None
            disk.flush([copy.path.parent])
            copy.received = copy.size
            copy.save(update_fields=["received"])
