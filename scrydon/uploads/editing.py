"""What a person can change about a draft. Each change starts whatever reading and checking it calls for."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
from django.db import transaction

from ingest import documents
from ingest.recipe import Choices
from ingest.recipe.answers import Parents
from ingest.recipe.resolve import over_document
from ingest.schema import Edit, Edits
from ingest.steps import Step
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.tables import deciding
from scrydon.tables.lifecycle import require_not_archived
from scrydon.tables.models import Table
from scrydon.uploads import answers, borrowed_steps, matching_tables, previews, step_trials, tabs
from scrydon.uploads.access import require_no_job, require_references_in_scope, require_unfinished, require_uploader
from scrydon.uploads.checks import ensure_check
from scrydon.uploads.models import Check, Draft, Stage
from scrydon.uploads.records import Mistake

_OF_ONE_MODE: dict[str, Any] = {"where": (), "replaces": None, "skip_existing": False}


def set_options(*, actor: User, draft: Draft, options: Mapping[str, Any]) -> None:
    """Change fields of `Options`. None, or an empty tuple for a list, goes back to automatic."""
    with revising(actor, draft, options):
        draft.load = replace(draft.load, options=replace(draft.load.options, **options))
        _put_right(draft, [None], options)


def set_steps(*, actor: User, draft: Draft, steps: tuple[Step, ...] | None) -> None:
    """Put these steps in the place of the draft's. None goes back to those that the table has for such a file."""
    with revising(actor, draft, ["steps"]):
        _put_steps(draft, steps)


def change_steps(*, actor: User, draft: Draft, change: Callable[[tuple[Step, ...]], tuple[Step, ...]]) -> None:
    """Apply a change to the steps that are in force at this moment, be they the person's own or the table's."""
    with revising(actor, draft, ["steps"]):
        before = step_trials.steps_of(draft)
        if (after := change(before)) != before:
            # With no table there is nothing to overrule, and the file may yet be sent to one that has steps.
            steps = documents.parse_steps(msgspec.to_builtins(after)) if after or draft.table else None
            _put_steps(draft, steps)


def _put_steps(draft: Draft, steps: tuple[Step, ...] | None) -> None:
    """Give the draft these steps, and move the edits of the columns that they rename or no longer make."""
    before = step_trials.steps_of(draft)
    draft.load = replace(draft.load, steps=steps)
    edits = answers.after_step_change(draft.load.edits, _parents(draft), before, step_trials.steps_of(draft))
    draft.load = replace(draft.load, edits=edits)


def _parents(draft: Draft) -> Parents:
    return answers.parents_in(draft.preview.findings) if draft.preview else {}


def choose(*, actor: User, draft: Draft, choices: Mapping[str, Any]) -> None:
    """Change fields of `Load`, such as its name, level or mode. Another mode drops what belonged to the last."""
    with revising(actor, draft, choices):
        is_other_mode = choices.get("mode", draft.load.mode) != draft.load.mode
        draft.load = replace(draft.load, **{**(_OF_ONE_MODE if is_other_mode else {}), **choices})


def edit_columns(*, actor: User, draft: Draft, edits: Edits, reset: Collection[str] = ()) -> None:
    """Lay the edits over the earlier ones, once the fields in `reset` of those columns are automatic again."""
    fields = {name for edit in edits.values() for name in edit.given()}.union(reset)
    with revising(actor, draft, fields):
        merged = answers.taken_back(draft.load.edits, _parents(draft), edits, reset)
        for key, edit in edits.items():
            merged[key] = replace(merged.get(key, Edit()), **dict.fromkeys(reset)) | edit
        draft.load = replace(draft.load, edits={key: edit for key, edit in merged.items() if edit.given()})
        # Only a TIMESTAMP has a box for its zone, so a wrong entry there must not outlast the type.
        _put_right(draft, edits, fields | {"zone"} if "type" in fields else fields)


def note_mistake(*, actor: User, draft: Draft, mistake: Mistake) -> None:
    """Keep an entry that could not be saved, so that it stays on the page and blocks the load until corrected."""
    with revising(actor, draft, ()):
        _put_right(draft, [mistake.problem.column], mistake.entries)
        draft.mistakes = (*draft.mistakes, mistake)


def declare(*, actor: User, draft: Draft, text: str | bytes) -> None:
    """Take what a schema document says, in place of the last one. The person's own choices come first."""
    require_uploader(actor, draft)
    document = documents.parse(text)
    fields = previews.fields(draft, over_document(draft.load.choices.without(draft.document), document, None))
    with revising(actor, draft, ["schema"]):
        draft.load = over_document(draft.load.without(draft.document), document, fields)
        draft.document, draft.mistakes = over_document(Choices(), document, fields), ()


def set_target_table(*, actor: User, draft: Draft, table: Table | None) -> None:
    """Send the file to one of the team's tables, or with None to a new one."""
    if table:
        require(table.team, actor, Role.ANALYST)
        require_not_archived(table)
    with revising(actor, draft, ["table"]):
        if table != draft.table and borrowed_steps.give_up(draft):
            draft.save(update_fields=borrowed_steps.CHANGED_FIELDS)
        draft.table, draft.team = table, table.team if table else draft.team
        draft.load = replace(
            draft.load, mode=matching_tables.usual_mode(table), again=False, accept=(), declined=(), **_OF_ONE_MODE
        )
        Check.objects.filter(draft=draft).delete()


def check_again(*, actor: User, draft: Draft) -> None:
    """Begin a new check if the last one is outdated, or failed through no fault of the file, as on a full disk."""
    require_uploader(actor, draft)
    Check.objects.filter(draft=draft, stage=Stage.FAILED).delete()
    ensure_check(draft)


@contextmanager
def revising(actor: User, draft: Draft, fields: Collection[str]) -> Iterator[None]:
    """Save what the block changes in the draft as its next revision, withdraw it from review and check it again."""
    require_uploader(actor, draft)
    with transaction.atomic():
        draft.refresh_from_db(from_queryset=Draft.objects.select_for_update())
        require_unfinished(draft)
        require_no_job(draft)
        before = draft.load, draft.table_id
        values_before = tabs.values_of(draft)
        yield
        require_references_in_scope(actor, draft, earlier=before[0].edits)
        changed = (draft.load, draft.table_id) != before
        draft.revision += 1
        tabs.note_edit(draft, values_before)
        draft.save(
            update_fields=[
                "load_json",
                "document_json",
                "mistakes_json",
                "last_edits_json",
                "table",
                "team",
                "revision",
                "updated_at",
            ]
        )
        if changed:
            audit.record(action="upload.edited", actor=actor, team=draft.team, subject=draft, fields=sorted(fields))
    if changed and draft.change and draft.waiting:
        deciding.withdraw(actor=actor, change=draft.change)
        draft.change.refresh_from_db()
    ensure_check(draft)


def _put_right(draft: Draft, keys: Collection[str | None], fields: Collection[str]) -> None:
    """Forget the wrong entries in these fields of these columns. The key None stands for the settings."""
    draft.mistakes = tuple(
        each for each in draft.mistakes if each.problem.column not in keys or each.entries.keys().isdisjoint(fields)
    )
