"""The job that checks every row of a draft, and the service that keeps it in step with the draft's edits."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ParamSpec

from django.db import transaction
from django.db.models import Exists, Q

from ingest import disk, outages, store
from ingest.column_rules import NO_RULES
from ingest.outages import StorageUnavailable
from ingest.problems import Problem, Refusal
from ingest.recipe.sources import InputFiles
from scrydon.jobs import queue
from scrydon.locks import locked
from scrydon.tables import loading
from scrydon.tables.rules.references import versions_referred_to
from scrydon.uploads import cleaning, file_views, previews, profiling, step_suggestions
from scrydon.uploads.models import Check, Draft, Stage
from scrydon.uploads.previews import FirstRows
from scrydon.uploads.stored import encode

SECONDS_BETWEEN_SAVES = 0.1
"""A job learns that it is superseded when it saves its progress, and the next check waits for that."""

Given = ParamSpec("Given")


class Superseded(Exception):
    """The draft was edited or discarded while its check ran."""


def ensure_check(draft: Draft) -> None:
    """Bring the preview up to date, and begin a new check if anything that the last one rests on has changed."""
    if not draft.files:
        return
    if previews.is_due(draft) and not previews.needs_worker(draft):
        previews.refresh(draft, previews.files_of(draft), Q(revision=draft.revision))
    checks = Check.objects.filter(draft=draft)
    if (check := checks.first()) and previews.is_due(draft):
        draft.refresh_from_db(fields=previews.FIELDS)  # The worker may have opened the file since.
    if (wanted := wanted_hash(draft)) == (check and check.inputs_hash):
        if lacks_fixes(check, draft):
            _follow_fixes(draft)
        return
    with transaction.atomic():
        if not Draft.objects.select_for_update().filter(pk=draft.pk, revision=draft.revision).only("pk"):
            return  # Whoever made the newer revision starts its check.
        if not ((check := checks.first()) and check.inputs_hash == wanted):
            checks.delete()
            if wanted:
                _begin(draft, wanted, check)


def wanted_hash(draft: Draft) -> str | None:
    """Return the `inputs_hash` of the check that the draft should have, or None while its file cannot be read."""
    if not (draft.arrived if previews.is_due(draft) else draft.preview and not draft.problems):
        return None
    load = draft.load
    planned_for: object = draft.table and (load.mode, draft.team.role_of(draft.uploader))
    if load.is_partial or load.skip_existing:
        planned_for = planned_for, load.where, load.replaces, load.skip_existing
    if referred_to := _versions_referred_to(draft):
        planned_for = planned_for, referred_to
    return loading.inputs_hash(draft.table, draft.load.choices, planned_for, draft.arrived)


def _versions_referred_to(draft: Draft) -> list[object]:
    """Return what the draft's references rest on, so that its rows are checked again once a missing value is added."""
    declared = [edit.ruled(NO_RULES) for edit in draft.load.edits.values() if edit.references]
    stored = [column.rules for column in draft.table.schema.included] if draft.table else []
    is_own = [each.referenced[0].lower() == draft.load.name.lower() for each in declared]
    return [*versions_referred_to(draft.team, [*declared, *stored]), *is_own]


def keep_only_if_current(draft: Draft) -> None:
    """Before a purge of history, drop the draft's check unless it is a finished one of the table's current version.

    An older check's plan quotes rows that are being purged, and a running one reads files that are about to go.
    What is unusual about a file quotes the figures of earlier loads, so such a check is dropped too.
    """
    checks = Check.objects.filter(draft=draft)
    if (check := checks.first()) is None:
        return
    if not (check.all_rows_checked and check.inputs_hash == wanted_hash(draft)) or (check.plan and check.plan.unusual):
        checks.delete()
        transaction.on_commit(partial(cleaning.sweep_draft, draft.pk))


def _begin(draft: Draft, inputs_hash: str, older: Check | None) -> None:
    """Queue a check. Until it has results of its own, it shows those of the older one, if that read the same cells."""
    check = Check(draft=draft, inputs_hash=inputs_hash)
    if older and older.result and replace(older.result.choices, edits={}) == replace(draft.load.choices, edits={}):
        check.result_json, check.profiles_json = older.result_json, older.profiles_json
    check.save()
    queue.enqueue(run, size=draft.size if draft.arrived else 0, on_failure=fail, check_id=str(check.pk))


def run(*, check_id: str) -> None:
    """Run a check's job: open the file if no request could, check its sample or every row, and profile its columns."""
    if (check := Check.objects.select_related("draft").filter(pk=check_id).first()) is None:
        return
    draft, files = check.draft, InputFiles(check.draft.input_files)
    try:
        if check.inputs_hash == wanted_hash(draft) and previews.is_due(draft):
            previews.refresh(draft, files, Q(Exists(Check.objects.filter(pk=check_id))))
        if check.inputs_hash != wanted_hash(draft):  # The table or the draft has changed, or the file cannot be read.
            ensure_check(Draft.objects.get(pk=draft.pk))
        elif not draft.arrived:
            _check_sample(check, files)
        else:
            if not check.all_rows_checked:
                _check_all_rows(check, files)
                if lacks_fixes(check, Draft.objects.get(pk=draft.pk)):  # They were changed while the check ran.
                    _follow_fixes(draft)
            assert check.result is not None
            file_views.keep(draft, files, check.result)
            _profile(check)
    except Exception:
        if check.all_rows_checked and Check.objects.filter(pk=check_id).exclude(result_json=check.result_json).exists():
            return  # Its fixes have changed, and another job profiles the rows as they are now.
        if Check.objects.filter(pk=check_id).exists():
            raise
        # The check was superseded. Any other error only came of its files having been cleared away.
        cleaning.sweep_draft(check.draft_id)


def fail(problems: Sequence[Problem], *, check_id: str) -> None:
    """Note why the job failed."""
    check = Check.objects.filter(pk=check_id)
    for unfinished in check.filter(stage=Stage.CHECKING).only("draft"):
        with suppress(StorageUnavailable):  # The hourly sweep removes them then.
            store.destroy(unfinished.folder)  # First, since its half-written parts may leave the catalog no room.
    check.filter(stage=Stage.PROFILING).update(stage=Stage.DONE)  # A load does without profiles.
    check.filter(stage=Stage.CHECKING).update(stage=Stage.FAILED, problems_json=encode(problems))


def _save(check: Check, **fields: object) -> None:
    if not Check.objects.filter(pk=check.pk).update(**fields):
        raise Superseded


def _save_while_unchanged(check: Check, **fields: object) -> None:
    """Save the fields, unless the check is gone or a fix has changed its result."""
    if not Check.objects.filter(pk=check.pk, result_json=check.result_json).update(**fields):
        raise Superseded


def _check_sample(check: Check, files: InputFiles) -> None:
    """Show the effect of the edits on the sample, while the rest of the file has yet to arrive."""
    draft = check.draft
    if draft.load.choices.edits or check.result:
        check.result, _ = loading.preview(files, draft.table, draft.load, previews.recipe_of(draft, files))
    _save(check, stage=Stage.SAMPLED, result_json=check.result_json)


def _check_all_rows(check: Check, files: InputFiles) -> None:
    draft = check.draft
    load, recipe = replace(draft.load, sha256=draft.sha256), previews.recipe_of(draft, files)
    cleaning.sweep_draft(draft.pk)
    check.folder.mkdir(parents=True, exist_ok=True)
    step_suggestions.keep(draft, files)
    if keeps_rows := previews.needs_worker(draft):
        FirstRows.read(draft, files, recipe).keep(check)
    check.result = checked = loading.check(
        actor=draft.uploader,
        files=files,
        team=draft.team,
        table=draft.table,
        load=load,
        folder=check.folder,
        recipe=recipe,
        explain=True,
        progress=_now_and_then(lambda share: _save(check, progress=share)),
        earlier=[folder for folder in cleaning.finished_checks(draft.pk) if folder != check.folder],
    )
    if keeps_rows:
        FirstRows.read(draft, files, checked.recipe, checked.findings.schema.included).keep(check)
    Draft.objects.filter(pk=draft.pk).update(sha256=checked.sha256)
    _plan_and_save(check, draft)
    cleaning.sweep_draft(draft.pk)


def _now_and_then(save: Callable[Given, None]) -> Callable[Given, None]:
    """Return a function that passes on its first call, and later ones only after a pause."""
    due = 0.0

    def when_due(*args: Given.args, **kwargs: Given.kwargs) -> None:
        nonlocal due
        if time.monotonic() >= due:
            save(*args, **kwargs)
            due = time.monotonic() + SECONDS_BETWEEN_SAVES

    return when_due


def _plan_and_save(check: Check, draft: Draft) -> None:
    """Plan the load of the check's result, and store both. From then on the draft can be confirmed."""
    checked = check.result
    assert checked is not None
    if draft.table:
        load = replace(draft.load, sha256=checked.sha256)
        propose = partial(loading.propose, actor=draft.uploader, team=draft.team, table=draft.table, load=load)
        planned = propose(checked=checked, folder=check.folder)
        unplanned = propose(checked=checked, plan=planned.plan)
        if outages.DISK_FULL in planned.problems:
            # This says nothing about the file, so the check fails and can be repeated.
            raise Refusal(outages.DISK_FULL)
        check.plan, check.problems = planned.plan, tuple(p for p in planned.problems if p not in unplanned.problems)
    results = {name: getattr(check, name) for name in ("result_json", "plan_json", "problems_json")}
    check.stage = Stage.PROFILING
    _save(check, stage=check.stage, progress=1, **results)


def lacks_fixes(check: Check | None, draft: Draft) -> bool:
    """Tell whether a finished check has other fixes than its draft."""
    return bool(check and check.all_rows_checked and check.result and check.result.fixes != draft.load.fixes)


def _follow_fixes(draft: Draft) -> None:
    """Give the draft's finished check the draft's fixes. This reads only what the check has kept, so no job waits."""
    with locked(f"fixes-{draft.uploader_id}"):
        check = Check.objects.select_related("draft").filter(draft=draft).first()
        if not (check and check.result and lacks_fixes(check, check.draft)):
            return
        draft = check.draft
        try:
            with disk.refusing_when_full():
                check.result = loading.with_fixes(check.result, draft.load.fixes, draft.table, check.folder)
            _plan_and_save(check, draft)
        except Exception:
            if Check.objects.filter(pk=check.pk).exists():
                raise
            return  # A newer check has taken its place, and will have the fixes.
    queue.enqueue(run, size=draft.size, on_failure=fail, check_id=str(check.pk))  # For the profiles.


def _profile(check: Check) -> None:
    assert check.result is not None
    findings = check.result.findings
    if any(findings.schema.problems()):  # The parts may not have the columns under these names.
        _save_while_unchanged(check, stage=Stage.DONE)
        return
    require_wanted = _now_and_then(lambda: _save_while_unchanged(check, stage=Stage.PROFILING))
    found = profiling.profile_columns(check, require_wanted)
    _save_while_unchanged(check, stage=Stage.DONE, profiles_json=encode(found))
