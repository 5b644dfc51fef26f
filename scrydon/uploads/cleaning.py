"""Deleting a draft's files, and all that was found in them, as soon as nobody needs them.

A draft that waits for review is kept, so that its uploader can correct it. The waiting change does not need the
draft's files, since it has its own links to the checked rows.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from ingest.limits import Limit
from ingest.storage import StoragePath
from scrydon.jobs import queue
from scrydon.tables.models import Change, Receipt, Status, Table
from scrydon.uploads.models import (
    Check,
    Draft,
    Stage,
    StagedFile,
    checks_folder,
    drafts_folder,
    head_start_folder,
    views_folder,
)
from scrydon.uploads.stored import encode

KEPT_DAYS = Limit("SCRYDON_DRAFT_DAYS", 14, "A draft's age", "days")
_WHILE_BUSY = tuple(timedelta(minutes=each) for each in (1, 10, 60))


def empty(draft: Draft) -> None:
    """Remove a loaded draft's findings and files. Its address goes on leading to its table.

    A file that holds more tables stays for a short while, with the settings that read the next one.
    """
    from scrydon.uploads import another_table  # It brings Polars, and this module is loaded with Django.

    next_table = another_table.next_table(draft)
    with transaction.atomic():
        _forget_erased(draft)
        Check.objects.filter(draft=draft).delete()
        Draft.objects.filter(pk=draft.pk).update(
            load_json=encode({"options": next_table} if next_table else {}),
            document_json="{}",
            mistakes_json="[]",
            last_edits_json="[]",
            preview_json="null",
            preview_hash="",
            updated_at=timezone.now(),
        )
        if not next_table:
            draft.staged.all().delete()
        queue.enqueue(sweep_draft, draft_id=str(draft.pk))  # Removing gigabytes takes longer than the load did.


def drop_file(draft: Draft) -> None:
    """Delete the file that a loaded draft had kept."""
    draft.staged.all().delete()
    Draft.objects.filter(pk=draft.pk).update(load_json="{}")
    transaction.on_commit(partial(sweep_draft, draft.pk))


def remove(draft: Draft) -> None:
    """Delete a draft, and its files once the transaction is committed."""
    with transaction.atomic():
        _forget_erased(draft)
        Draft.objects.filter(pk=draft.pk).delete()
    transaction.on_commit(partial(sweep_draft, draft.pk))


def _forget_erased(draft: Draft) -> None:
    """Have the catalog's file cleared if a draft that is going has rows of an erased person, which it may quote."""
    if any(check.result and check.result.findings.erased for check in Check.objects.filter(draft=draft)):
        queue.enqueue(clear_catalog, retry_after=_WHILE_BUSY)


def clear_catalog() -> None:
    """Clear deleted drafts out of the catalog's own file. The job is tried again while a long read prevents that."""
    from scrydon.tables import purging  # It brings Polars, and this module is loaded with Django.

    if not purging.scrub_catalog():
        raise TimeoutError("The database file cannot be cleared yet, because something is still reading it.")


def after_decision(*, change: Change, **signal: object) -> None:
    """Give the drafts of a decided change their full time again, and empty them if it was applied."""
    drafts = Draft.objects.filter(change=change)
    drafts.update(updated_at=timezone.now())  # However long the review took, the uploader has their days to answer.
    for draft in drafts if change.status == Status.APPLIED else ():
        empty(draft)


def after_table_change(*, table: Table, **signal: object) -> None:
    """Have the drafts that are going into the table checked again."""
    if Draft.objects.filter(table=table).unfinished().exists():
        from scrydon.uploads import tasks  # It brings Polars, and this module is loaded with Django.

        queue.enqueue(tasks.check_outdated_drafts)


def before_purge(*, table: Table, change_ids: Collection[UUID], erase_drafts: bool, **signal: object) -> None:
    """Remove the table's drafts, or else only what they hold of its history."""
    from scrydon.uploads import borrowed_steps, checks  # They bring Polars, and this module is loaded with Django.

    present_steps = {step for recipe in table.recipes for step in recipe.steps}
    for draft in Draft.objects.filter(Q(table=table) | Q(change__table=table) | Q(change__in=change_ids)):
        if erase_drafts or draft.landed:
            remove(draft)
        else:
            if borrowed_steps.give_up(draft, but=present_steps):
                draft.revision += 1
                draft.save(update_fields=[*borrowed_steps.CHANGED_FIELDS, "revision"])
            checks.keep_only_if_current(draft)
    # A file that was kept after the load of another table holds this table's rows too.
    loaded = Receipt.objects.filter(version__table=table).values("sha256")
    for draft in Draft.objects.loaded_with_file().filter(team=table.team, sha256__in=loaded):
        drop_file(draft)


def sweep() -> None:
    """Remove abandoned drafts, kept files whose time is up, superseded checks, and whatever a crash left behind."""
    old = Draft.objects.filter(updated_at__lt=timezone.now() - timedelta(days=KEPT_DAYS.value))
    for draft in old.exclude(change__status=Status.WAITING).light():
        with transaction.atomic():
            _forget_erased(draft)
            old.filter(pk=draft.pk).delete()
    for draft in Draft.objects.loaded_with_file().exclude(pk__in=Draft.objects.with_kept_file()).light():
        drop_file(draft)
    for folder in _within(drafts_folder()):
        with suppress(ValueError):
            sweep_draft(UUID(folder.name))


def sweep_draft(draft_id: UUID | str) -> None:
    """Remove the folders of a draft's superseded and failed checks, or its whole folder if it has no files.

    A finished check's folder stays until the check that has taken its place ends, since that one builds on it.
    """
    from ingest import store  # It brings Polars, and this module is loaded with Django.

    draft_id = UUID(str(draft_id))  # A job's arguments are JSON.
    # Folders are listed before the database is asked, so that one made in between is not taken for unwanted.
    folders = _within(checks_folder(draft_id))
    if not StagedFile.objects.filter(draft=draft_id).exists():
        folders = [drafts_folder() / str(draft_id)]
    checks = Check.objects.filter(draft=draft_id).exclude(stage=Stage.FAILED)
    wanted = [str(pk) for pk in checks.values_list("pk", flat=True)]
    hashes = Draft.objects.filter(pk=draft_id).values_list("preview_hash", flat=True)
    wanted += [views_folder(draft_id, each).name for each in hashes]
    if checks.filter(stage=Stage.CHECKING).exists():
        wanted += [folder.name for folder in finished_checks(draft_id)]
    if checks.exists() and StagedFile.objects.filter(draft=draft_id, received__lt=F("size")).exists():
        wanted.append(head_start_folder(draft_id).name)
    for folder in folders:
        if folder.name not in wanted:
            with suppress(OSError):  # A superseded job may still be writing there. It sweeps when it stops.
                store.destroy(folder)


def finished_checks(draft_id: UUID) -> list[StoragePath]:
    """Return the folders of a draft's checks that another can build on."""
    from ingest.pipeline.records import has_record  # It brings Polars, and this module is loaded with Django.

    return list(filter(has_record, _within(checks_folder(draft_id))))


def _within(folder: StoragePath) -> list[StoragePath]:
    try:
        return list(folder.iterdir())
    except FileNotFoundError:
        return []
