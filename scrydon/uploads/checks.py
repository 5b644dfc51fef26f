"""Keeps a check of every row running, or done, for whatever the draft says now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.db.models import Exists, Q

from ingest import parts, profiles, room, store
from ingest.outages import StorageUnavailable
from ingest.problems import Problem, Refusal
from scrydon.jobs import queue
from scrydon.tables import loading
from scrydon.tables.loading import Checked, checking
from scrydon.tables.records import digest
from scrydon.uploads import cleaning, first_rows, previews, series
from scrydon.uploads.first_rows import FirstRows
from scrydon.uploads.models import Check, Draft, Stage
from scrydon.uploads.records import Seen
from scrydon.uploads.stored import encode

PROFILED_CELLS = 20_000_000
"""Between looks at whether the work is still wanted."""


class Superseded(Exception):
    """The draft was edited or discarded."""


def catch_up(draft: Draft) -> Check | None:
    """The draft's check, begun anew if anything that it rests on has changed. None while the file cannot be read."""
    if not draft.files:
        return None
    if previews.is_due(draft) and not previews.needs_worker(draft):
        series.join(draft)
        previews.refresh(draft, Q(revision=draft.revision))
    checks = Check.objects.filter(draft=draft)
    check = checks.first()
    if check and previews.is_due(draft):
        draft.refresh_from_db(fields=previews.FIELDS)  # The worker may have opened the file since.
    wanted = draft.arrived if previews.is_due(draft) else draft.preview and not draft.problems
    basis = _basis(draft) if wanted else None
    if basis == (check.basis if check else None):
        return check
    with transaction.atomic():
        if not Draft.objects.select_for_update().filter(pk=draft.pk, revision=draft.revision).only("pk"):
            return None  # Whoever made the newer revision starts its check.
        if (check := checks.first()) and check.basis == basis:
            return check
        checks.delete()
        return _begin(draft, basis, check) if basis else None


def keep_only_if_current(draft: Draft) -> None:
    """Before a purge of history, drop the draft's check unless it is a finished one of the table's current version.

    An older check's plan quotes rows that are being purged, and a running one reads files that are about to go.
    `catch_up` begins the next check when the draft is opened.
    """
    checks = Check.objects.filter(draft=draft)
    if (check := checks.first()) and not (check.through and check.basis == _basis(draft)):
        checks.delete()
        transaction.on_commit(partial(cleaning.sweep_draft, draft.pk))


def _basis(draft: Draft) -> str:
    table = draft.table
    planned_for = table and (draft.load.mode, table.published_id, table.level, draft.team.role_of(draft.uploader))
    return digest(checking.basis(table, draft.load), planned_for, draft.arrived)


def _begin(draft: Draft, basis: str, older: Check | None) -> Check:
    check = Check(draft=draft, basis=basis)
    if older and older.seen and older.seen.load.options == draft.load.options:
        check.seen_json, check.profiles_json = older.seen_json, older.profiles_json
    check.save()
    queue.enqueue(run, size=draft.size if draft.arrived else 0, on_failure=fail, check_id=str(check.pk))
    return check


def run(*, check_id: str) -> None:
    check = Check.objects.select_related("draft").filter(pk=check_id).first()
    if check is None:
        return
    if check.basis != _basis(check.draft):  # The table has changed, or an edit is on its way.
        Check.objects.filter(pk=check_id).delete()
        return
    try:
        if previews.is_due(check.draft):
            if series.join(check.draft):
                catch_up(check.draft)
                return
            previews.refresh(check.draft, Q(Exists(Check.objects.filter(pk=check_id))))
        if check.draft.problems:
            Check.objects.filter(pk=check_id).delete()
            return
        if not check.draft.arrived:
            _sample(check)
            _note(check, stage=Stage.SAMPLED)
            return
        if not check.through:
            _check(check)
        _profile(check)
    except Exception:
        if Check.objects.filter(pk=check_id).exists():
            raise
        # Superseded. Any other error only came of the files having been cleared away.
        cleaning.sweep_draft(check.draft_id)


def fail(problems: Sequence[Problem], *, check_id: str) -> None:
    check = Check.objects.filter(pk=check_id)
    for unfinished in check.filter(stage=Stage.CHECKING).only("draft"):
        with suppress(StorageUnavailable):  # The hourly sweep removes them then.
            store.destroy(unfinished.folder)  # First, since its half-written parts may leave the catalog no room.
    check.filter(stage=Stage.PROFILING).update(stage=Stage.DONE)  # A load does without profiles.
    check.filter(stage=Stage.CHECKING).update(stage=Stage.FAILED, problems_json=encode(problems))


def _note(check: Check, **fields: object) -> None:
    if not Check.objects.filter(pk=check.pk).update(**fields):
        raise Superseded


def _sample(check: Check) -> None:
    load = check.draft.load.without_labels()
    if load.edits or check.seen:
        preview = previews.sample(check.draft)
        checked = Checked(findings=preview.findings, suggestions=loading.suggest(preview, check.draft.table))
        _note(check, seen_json=encode(Seen(load, checked)))


def _check(check: Check) -> None:
    draft = check.draft
    load = replace(draft.load, sha256=draft.sha256)
    cleaning.sweep_draft(draft.pk)
    check.folder.mkdir(parents=True, exist_ok=True)
    reader = loading.open_reader(draft.sources, draft.table, load)
    keeps_rows, edits, sampled = previews.needs_worker(draft), load.without_labels().edits, {}
    if keeps_rows or edits:
        preview = previews.sample(draft, reader=reader)
        sampled = {column.key: column for column in preview.findings.schema.columns if column.key in edits}
        if keeps_rows:
            first_rows.keep(check, FirstRows.of(preview))
    checked = loading.check(
        actor=draft.uploader,
        sources=draft.sources,
        table=draft.table,
        load=load,
        folder=check.folder,
        explain=True,
        progress=lambda share: _note(check, progress=share),
        reader=reader,
    )
    if keeps_rows:
        first_rows.keep(check, FirstRows.of(previews.sample(draft, checked.findings.schema.included, reader)))
    Draft.objects.filter(pk=draft.pk).update(sha256=checked.sha256)
    check.seen = Seen(load.without_labels(), checked, sampled)
    if draft.table:
        propose = partial(loading.propose, actor=draft.uploader, team=draft.team, table=draft.table, load=load)
        planned, unplanned = propose(checked=checked, folder=check.folder), propose(checked=checked)
        if room.DISK_FULL in planned.problems:
            raise Refusal(room.DISK_FULL)  # This says nothing about the file, so the check fails and can be repeated.
        check.plan, check.problems = planned.plan, tuple(p for p in planned.problems if p not in unplanned.problems)
    results = {name: getattr(check, name) for name in ("seen_json", "plan_json", "problems_json")}
    _note(check, stage=Stage.PROFILING, progress=1, **results)


def _profile(check: Check) -> None:
    assert check.seen is not None
    findings = check.seen.checked.findings
    if any(findings.schema.problems()):  # The parts may not have the columns under these names.
        _note(check, stage=Stage.DONE)
        return
    columns, rows = findings.schema.included, parts.read_rows(check.folder, findings)
    at_once = max(PROFILED_CELLS // max(findings.rows, 1), 1)
    found: dict[str, profiles.Profile] = {}
    for start in range(0, len(columns), at_once):
        _note(check, stage=Stage.PROFILING)
        found |= profiles.profile(rows, columns[start : start + at_once])
    _note(check, stage=Stage.DONE, profiles_json=encode({column.key: found[column.name] for column in columns}))
