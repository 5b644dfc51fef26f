"""An upload step by step, as on the confirmation page, where the same draft can be opened."""

from dataclasses import replace
from typing import Any, Literal
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from ingest import contracts, documents
from ingest.exports.bad_rows import stream_bad_rows
from ingest.mapping.suggesting import SuggestedColumn
from ingest.names import physical_name
from ingest.plan import Plan
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe.drift import KeyChange
from ingest.steps import Step
from scrydon.api import bodies
from scrydon.api.access import OUT_OF_SCOPE, PersonalToken, TokenRequest, known_table, own_draft, team_to_load_in
from scrydon.api.parameters import ColumnEdit, Paging, Parameters, SchemaParameters, Settings, StrictModel, Text
from scrydon.api.responses import CSV, TEXT, ChangeState, gives
from scrydon.governance.visibility import without_names
from scrydon.tables.reading.steps import hidden_steps
from scrydon.tables.views.downloads import attachment
from scrydon.uploads import confirming, editing, forms, mapping, staging
from scrydon.uploads.access import require_unfinished
from scrydon.uploads.confirming import ShownDraft
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState
from scrydon.uploads.step_suggestions import suggestions_for

router = Router(tags=["Drafts"])
DRAFT = "/drafts/{draft_id}"


class UploadParameters(Parameters):
    """The name of an uploaded file, and the table that it is for."""

    file_name: Text = Field("file", description="Its extension is a hint to the format.")
    table: Text = Field("", description="A table to add to. Without one, the draft is for a new table.")


class DraftChoices(StrictModel):
    """The choices about a load that do not concern any one column."""

    name: Text = Field("", description="Only for a new table.")
    description: Text = Field("", description="Only for a new table.")
    level: Literal["public", "internal", "confidential", "restricted"] = Field(
        "internal", description="Only for a new table."
    )
    mode: str = Field("append", description="append, replace or upsert.")
    bad_rows: str = Field("fail", description="fail, or skip to set them aside and load the rest.")
    skip_existing: bool = Field(False, description="Leave out the rows that the table already has.")
    skip_erased: bool = Field(False, description="Leave out the rows of people who have been erased.")
    where: list[Text] = Field([], description="With replace: only the rows that pass these tests, as day>=2024-04-01.")
    replaces: int | None = Field(
        None, ge=1, le=2**31 - 1, description="With replace: only the rows of this version's load."
    )
    accept: list[Text] = Field(
        [], description="The codes of warnings to accept, such as similar-keys, so that the file is loaded anyway."
    )
    again: bool = Field(False, description="Append a file that the table already holds.")


class ColumnEdits(StrictModel):
    """Edits of a draft's columns."""

    columns: dict[str, ColumnEdit] = Field(description="By each column's key, or its header where it has none.")


class MappingAnswers(StrictModel):
    """Answers about which of the file's columns go into which of the table's."""

    accept_all: bool = Field(False, description="Take every suggestion that is not declined or answered here.")
    map: dict[Text, Text | None] = Field({}, description="The file's key for a table's column. Null takes it back.")
    declined: dict[Text, Text] = Field({}, description="Suggestions to say no to, in the same way. It is remembered.")


class SampledColumn(BaseModel):
    """A column of the file, by its key, or of the table, by its physical name."""

    id: str
    values: list[str] = Field(description="A few of its values. A column that is masked for you has none.")


class DraftMapping(BaseModel):
    """What is left to map, with sample values on both sides."""

    table_columns: list[SampledColumn] = Field(description="Those that the file does not have under their own names.")
    new_columns: list[SampledColumn] = Field(description="The file's columns that go into none of the table's.")
    mapped: dict[str, str] = Field(description="The file's key for a table's column, as you or an earlier file chose.")
    suggestions: list[SuggestedColumn]


class DraftSteps(StrictModel):
    """All the steps of a draft."""

    steps: list[dict[str, Any]] | None = Field(description="As in a schema document. Null goes back to the table's.")


class ConfirmParameters(Parameters):
    """The state of the draft that the caller saw, so that no other is loaded."""

    check: UUID | None = Field(None, description="Refuse, unless the draft's check is still this one.")
    revision: int | None = Field(None, description="Refuse if the draft has been edited since this revision.")


class DraftSummary(BaseModel):
    """A draft in a list."""

    id: UUID
    file_name: str
    change: UUID | None = Field(description="The last one that it was submitted as.")


class DraftDetail(DraftSummary):
    """A draft with its proposed schema, its plan, and whatever is in its way."""

    state: Literal["checking", "blocked", "ready", "waiting", "loaded"]
    table: str
    revision: int = Field(description="It grows with every edit, also of a name, level or mask, which keeps the check.")
    check: UUID | None = None
    progress: float = 1
    obstacles: list[Problem] = Field([], description="Why it cannot be confirmed yet.")
    needs_review: bool = False
    proposal: dict[str, Any] | None = Field(None, description="A schema document, as scrydon infer --json prints.")
    plan: Plan | None = Field(None, description="What it would do to the rows of an existing table.")
    key_change: KeyChange | None = Field(None, description="How it would change the primary key of an existing table.")


@router.post(
    "/teams/{slug:team}/drafts",
    response={201: DraftDetail},
    auth=PersonalToken(finds_tables=True),
    openapi_extra=bodies.FILE_BODY,
)
def upload_file(request: TokenRequest, team: str, given: Query[UploadParameters]) -> Status[DraftDetail]:
    """Keep the body as a draft, and begin to check every row. Nothing is loaded until it is confirmed."""
    owners = team_to_load_in(request, team)
    table = known_table(request, team, given.table) if given.table else None
    if table is None and request.auth.table_scope is not None:
        raise Refusal(OUT_OF_SCOPE)
    file = bodies.announced(request, given.file_name)
    draft = staging.start(actor=request.auth, team=owners, files=[file], table=table)
    try:
        staging.receive(actor=request.auth, file=draft.files[0], offset=0, stream=request)
        refuse([] if draft.arrived else [bodies.CUT_OFF])
    except Exception:
        confirming.discard(actor=request.auth, draft=draft)  # Its sender never learns its address.
        raise
    return Status(201, draft_detail(draft))


@router.get("/drafts", response=list[DraftSummary], auth=PersonalToken(finds_tables=True))
def list_drafts(request: TokenRequest, given: Query[Paging]) -> list[DraftSummary]:
    """List your drafts that are not loaded yet."""
    drafts = Draft.objects.of(request.auth).unfinished().values_list("pk", "title", "change")
    return [DraftSummary(id=pk, file_name=title, change=change) for pk, title, change in drafts[given.part]]


@router.get(DRAFT, response=DraftDetail)
def get_draft(request: TokenRequest, draft_id: UUID) -> DraftDetail:
    """Get a draft and its proposal. While the state is checking, the figures are the sample's: ask again."""
    return draft_detail(own_draft(request, draft_id))


@router.patch(DRAFT, response=DraftDetail)
def choose(request: TokenRequest, draft_id: UUID, choices: DraftChoices) -> DraftDetail:
    """Change the choices that are given, and leave the others."""
    draft = own_draft(request, draft_id)
    given = choices.model_dump(exclude_unset=True)
    lists = {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    editing.choose(actor=request.auth, draft=draft, choices=given | lists)
    return draft_detail(draft)


@router.patch(f"{DRAFT}/settings", response=DraftDetail)
def change_settings(request: TokenRequest, draft_id: UUID, settings: Settings) -> DraftDetail:
    """Change how the file is read. Null goes back to automatic."""
    draft = own_draft(request, draft_id)
    editing.set_options(actor=request.auth, draft=draft, options=forms.cleaned(settings.as_posted(), forms.OPTIONS))
    return draft_detail(draft)


@router.patch(f"{DRAFT}/columns", response=DraftDetail)
def edit_columns(request: TokenRequest, draft_id: UUID, edits: ColumnEdits) -> DraftDetail:
    """Edit columns and answer their questions. Null goes back to automatic; a column's masks are set together."""
    draft = own_draft(request, draft_id)
    state = readable_state(draft)
    known = {*state.findings.columns, *state.orphans}
    fix = "Give its key, or its header where the proposal shows none."
    refuse(
        Problem("unknown-column", "The file has no such column.", fix, column=k) for k in edits.columns.keys() - known
    )
    by_reset: dict[frozenset[str], dict[str, Any]] = {}
    for key, entries in edits.columns.items():
        try:
            edit, reset = forms.column_edit(entries.as_posted())
        except Refusal as refusal:
            raise Refusal(*(replace(problem, column=key) for problem in refusal.problems)) from None
        by_reset.setdefault(frozenset(reset), {})[key] = edit
    for fields, alike in by_reset.items():
        editing.edit_columns(actor=request.auth, draft=draft, edits=alike, reset=fields)
    return draft_detail(draft)


@router.get(f"{DRAFT}/mapping", response=DraftMapping)
def get_mapping(request: TokenRequest, draft_id: UUID) -> DraftMapping:
    """Get the columns that the file and its table do not share, and which of them may be the same."""
    return _mapping_of(readable_state(own_draft(request, draft_id)).draft)


@router.patch(f"{DRAFT}/mapping", response=DraftMapping)
def answer_mapping(request: TokenRequest, draft_id: UUID, answers: MappingAnswers) -> DraftMapping:
    """Map columns, accept the suggestions, or say no to some. The table remembers it once the draft is loaded."""
    draft = readable_state(own_draft(request, draft_id)).draft
    suggested = mapping.proposal_for(draft).suggestions if answers.accept_all else ()
    open_pairs = (each for each in suggested if answers.declined.get(each.name) != each.key)
    keys = {each.name: each.key for each in open_pairs if each.key not in answers.map.values()} | answers.map
    mapping.answer(actor=request.auth, draft=draft, mapped=keys, declined=answers.declined)
    return _mapping_of(draft)


@router.put(f"{DRAFT}/steps", response=DraftDetail)
def set_steps(request: TokenRequest, draft_id: UUID, given: DraftSteps) -> DraftDetail:
    """Set the steps that reshape and clean the file, in their order."""
    draft = own_draft(request, draft_id)
    steps = None if given.steps is None else documents.parse_steps(given.steps)
    editing.set_steps(actor=request.auth, draft=draft, steps=steps)
    return draft_detail(draft)


@router.put(f"{DRAFT}/schema", response=DraftDetail, openapi_extra=bodies.FILE_BODY)
def declare_schema(request: TokenRequest, draft_id: UUID) -> DraftDetail:
    """Take settings and columns from the body, which is a schema document in JSON or YAML."""
    draft = own_draft(request, draft_id)
    require_unfinished(draft)
    bodies.announced(request, "schema")
    editing.declare(actor=request.auth, draft=draft, text=request.body)
    return draft_detail(draft)


@router.get(f"{DRAFT}/schema", openapi_extra=gives(TEXT))
def get_draft_schema(request: TokenRequest, draft_id: UUID, given: Query[SchemaParameters]) -> HttpResponse:
    """Get the proposed schema, written for another system."""
    draft = own_draft(request, draft_id)
    state, name = readable_state(draft), physical_name(_table_name(draft))
    text = contracts.render(
        state.proposal.schema, name, given.target, classification=draft.level, steps=_steps(draft, state)
    )
    return HttpResponse(text, content_type=TEXT)


@router.get(f"{DRAFT}/bad-rows", openapi_extra=gives(CSV))
def get_draft_bad_rows(request: TokenRequest, draft_id: UUID) -> HttpResponseBase:
    """Download the draft's bad rows, as a CSV file to mend and upload again."""
    state = readable_state(own_draft(request, draft_id))
    if not (state.check and state.all_rows_checked):
        raise Refusal(*state.obstacles)
    return attachment(stream_bad_rows(state.check.folder, state.findings), "bad-rows.csv", CSV)


@router.post(f"{DRAFT}/check", response=DraftDetail)
def check_again(request: TokenRequest, draft_id: UUID) -> DraftDetail:
    """Start the check again if it failed through no fault of the file, such as on a full disk."""
    draft = own_draft(request, draft_id)
    editing.check_again(actor=request.auth, draft=draft)
    return draft_detail(draft)


@router.post(f"{DRAFT}/confirm", response={200: ChangeState, 202: ChangeState})
def confirm(request: TokenRequest, draft_id: UUID, given: Query[ConfirmParameters]) -> Status[ChangeState]:
    """Load the draft (200) or submit it for review (202). A retry gives the same change."""
    draft = own_draft(request, draft_id)
    shown = ShownDraft(revision=given.revision, check=str(given.check) if given.check else None)
    change = confirming.confirm(actor=request.auth, draft=draft, shown=shown)
    return Status(202 if draft.waiting else 200, ChangeState.seen_by(request.auth, change))


@router.delete(DRAFT, response={204: None})
def discard(request: TokenRequest, draft_id: UUID) -> None:
    """Delete the draft and its file, and withdraw it from review."""
    confirming.discard(actor=request.auth, draft=own_draft(request, draft_id))


def readable_state(draft: Draft) -> DraftState:
    """Return the state of a draft, or raise a Refusal if it is loaded or its file cannot be read."""
    require_unfinished(draft)
    if not (state := DraftState.of(draft)).readable:
        raise Refusal(*state.obstacles)
    return state


def _steps(draft: Draft, state: DraftState) -> tuple[Step, ...]:
    """Return the draft's steps, or none if any is a step of the table's that the uploader may not see whole."""
    steps, hidden = (
        state.checked.recipe.steps,
        hidden_steps(draft.table, draft.uploader),
    )
    return steps if hidden.keys().isdisjoint(steps) else ()


def _mapping_of(draft: Draft) -> DraftMapping:
    proposal = mapping.proposal_for(draft)
    return DraftMapping(
        table_columns=[SampledColumn(id=each.id, values=list(each.shown_values)) for each in proposal.columns],
        new_columns=[SampledColumn(id=each.id, values=list(each.shown_values)) for each in proposal.new],
        mapped={name: key for key, name in (proposal.remembered | proposal.chosen).items()},
        suggestions=list(proposal.suggestions),
    )


def _table_name(draft: Draft) -> str:
    return draft.table.name if draft.table else draft.load.name


def draft_detail(draft: Draft) -> DraftDetail:
    """Describe a draft as it now stands."""
    summary: dict[str, Any] = {"id": draft.pk, "file_name": draft.title, "change": draft.change_id}
    if draft.change and draft.landed:
        return DraftDetail(**summary, state="loaded", revision=draft.revision, table=draft.change.table_name)
    state = DraftState.of(draft)
    checking = state.working and not state.all_rows_checked
    answer = DraftDetail(
        **summary,
        state="waiting" if draft.waiting else "checking" if checking else "blocked" if state.obstacles else "ready",
        table=_table_name(draft),
        revision=draft.revision,
        obstacles=list(state.obstacles),
    )
    if state.check and not state.is_outdated:
        answer.check, answer.progress = state.check.pk, state.check.progress
    if state.readable:
        proposal = state.proposal
        options = draft.load.options.with_defaults(**without_names(state.findings.options).given())
        findings = replace(state.findings, schema=proposal.schema, options=options)
        answer.proposal = documents.describe(findings, draft.load.options, proposal.suggestions, _steps(draft, state))
        answer.proposal["suggestions"] = [each.as_document() for each in suggestions_for(draft)]
        answer.needs_review, answer.plan = proposal.needs_review, proposal.plan
        answer.key_change = proposal.drift.key_change if proposal.drift else None
    return answer
