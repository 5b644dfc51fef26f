"""A load in one request, for scheduled jobs."""

from dataclasses import replace
from datetime import timedelta
from itertools import count

import msgspec
from django.utils import timezone
from ninja import Query, Router
from ninja import Status as Answer
from pydantic import Field

from ingest import documents
from ingest.documents import syntax
from ingest.names import parse_pairs
from ingest.options import Options
from ingest.problems import Problem, Refusal
from ingest.recipe.resolve import NamedColumns
from ingest.unusual import UnusualFigure
from scrydon.accounts.models import Team, User
from scrydon.api import bodies, tasks
from scrydon.api.access import TokenRequest, known_table, team_to_load_in
from scrydon.api.parameters import IdempotencyKey, Parameters, Settings, Text
from scrydon.api.responses import ChangeState
from scrydon.jobs import queue
from scrydon.tables import changes, names
from scrydon.tables.loading import Load
from scrydon.tables.models import Change, Status
from scrydon.tables.records import digest
from scrydon.tables.scratch import scratch_folder
from scrydon.uploads import forms

RETRIES_LAST = timedelta(hours=1)

router = Router(tags=["Loads"])


class LoadChoices(Parameters):
    """How a file's rows go into the table."""

    mode: str = Field("append", description="append, replace or upsert.")
    create: bool = Field(False, description="Make the table if there is none of this name.")
    primary_key: list[Text] = Field([], description="The columns that identify a row.")
    map: list[Text] = Field([], description="A column of the file and the table's that it goes into, as Town=city.")
    declined: list[Text] = Field([], description="Suggested mappings to say no to, written in the same way.")
    leave_out: list[Text] = Field([], description="Columns of the file that are not to be loaded.")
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
    again: bool = Field(False, description="Append a file that the table already holds. Needs an Idempotency-Key.")
    steps: str | None = Field(None, description="A JSON list, as in a schema document. Without it, the table's apply.")


class LoadParameters(Settings, LoadChoices):
    """How a file is read, and how its rows go into the table."""


class LoadResponse(ChangeState):
    """The change that a load made, with what was noticed in reading its file."""

    repeated: bool = Field(description="An earlier request made this change, and this one wrote nothing.")
    notices: list[Problem] = Field(
        description="What was left out or assumed in reading the file, and any suggested mapping."
    )
    unusual: list[UnusualFigure] = Field(description="How the file differs from the table's earlier loads.")


@router.put(
    "/teams/{slug:team}/tables/{table}/files/{file_name}",
    response={200: LoadResponse, 201: LoadResponse, 202: LoadResponse},
    openapi_extra=bodies.FILE_BODY,
)
def load_file(
    request: TokenRequest,
    team: str,
    table: str,
    file_name: str,
    given: Query[LoadParameters],
    key: IdempotencyKey = "",
) -> Answer[LoadResponse]:
    """Check every row of the body and load it: 201 when loaded, 202 while it waits for review, 200 for a retry."""
    actor, owners = request.auth, team_to_load_in(request, team)
    if not given.create:  # Or a job would go on filling a new table after its own was renamed.
        known_table(request, team, table)
    if given.again and not key:
        message = "With again=true, a retry would load the rows a second time."
        raise Refusal(Problem("key-required", message, "Send an Idempotency-Key header.", setting="again"))
    options = Options(**forms.cleaned(given.as_posted(), forms.OPTIONS))
    steps = None if given.steps is None else documents.parse_steps(syntax.load(given.steps))
    load = Load(
        name=table,
        mode=given.mode,
        bad_rows=given.bad_rows,
        skip_existing=given.skip_existing,
        skip_erased=given.skip_erased,
        where=tuple(given.where),
        replaces=given.replaces,
        accept=tuple(given.accept),
        declined=tuple(given.declined),
        again=given.again,
        options=options,
        steps=steps,
    )
    named = NamedColumns(
        primary_key=given.primary_key, leave_out=given.leave_out, mapping=dict(parse_pairs(given.map, "mapping"))
    )
    file = bodies.announced(request, file_name)
    with scratch_folder() as folder:
        load = replace(load, sha256=bodies.save(request, file, folder / tasks.BODY))
        order = tasks.LoadOrder(
            actor_id=actor.pk,
            team_id=owners.pk,
            folder_name=folder.name,
            file_name=file.mark[0],
            size=file.size,
            load=load,
            named=named,
            key=key or _own_key(actor, owners, load, named),
        )
        order_json = msgspec.json.encode(order).decode()
        result = queue.run_and_wait(tasks.load_body, returns=tasks.LoadAnswer, size=file.size, order_json=order_json)
    change = Change.objects.get(id=result.change_id)
    if change.status not in (Status.APPLIED, Status.WAITING):
        message = f"The load with this key was not applied. Its state: {change.get_status_display()}."
        raise Refusal(Problem("not-waiting", message, f"See /api/changes/{change.id}, then use a new key."))
    status = 202 if change.status == Status.WAITING else 200 if result.repeated else 201
    noticed = {"notices": list(result.notices), "unusual": list(result.unusual)}
    return Answer(status, LoadResponse.seen_by(actor, change, repeated=result.repeated, **noticed))


def _own_key(actor: User, team: Team, load: Load, named: NamedColumns) -> str:
    """Return an idempotency key for a request that sent none.

    The same bytes and choices count as a retry for as long as their change waits, or is the table's latest.
    """
    table = names.find(team, load.name)

    def is_usable(key: str) -> bool:
        earlier = changes.submitted(actor=actor, team=team, key=key)
        if earlier is None or (earlier.status == Status.WAITING and earlier.table == table):
            return True
        if table is None or earlier.table != table or earlier.status != Status.APPLIED:
            return False
        if earlier.id == table.current.change_id:
            return True
        if load.mode != "append" and earlier.version.created_at > timezone.now() - RETRIES_LAST:
            message = (
                "The same load was applied within the last hour, and the table has changed since. It may be a retry."
            )
            fix = "If you do want to apply it over the later changes, send an Idempotency-Key header."
            raise Refusal(Problem("maybe-a-retry", message, fix))
        return False

    return next(filter(is_usable, (digest(load, named, attempt) for attempt in count())))
