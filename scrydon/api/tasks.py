"""The worker's part of a load in one request: it checks every row and submits the change."""

from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.core.exceptions import PermissionDenied

from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal
from ingest.recipe.resolve import NamedColumns
from ingest.unusual import UnusualFigure
from scrydon.accounts.models import Team, User
from scrydon.tables import names, scratch
from scrydon.tables.loading import Load, load_files
from scrydon.tables.loading.objections import loaded_before

BODY = "body"
"""The name of the request's body inside its scratch folder."""


@dataclass(frozen=True, kw_only=True)
class LoadOrder:
    """What the request asked for, and where its body is."""

    actor_id: int
    team_id: int
    folder_name: str
    file_name: str
    size: int
    load: Load
    named: NamedColumns
    key: str


@dataclass(frozen=True)
class LoadAnswer:
    """What the worker tells the waiting request about its load."""

    change_id: UUID
    repeated: bool
    """True if an earlier request made the change."""
    notices: tuple[Problem, ...] = ()
    unusual: tuple[UnusualFigure, ...] = ()


def load_body(*, order_json: str) -> LoadAnswer:
    """Load a request's body. The order's key makes it safe to run this twice."""
    order = msgspec.json.decode(order_json, type=LoadOrder)
    actor, team, load = User.objects.get(pk=order.actor_id), Team.objects.get(pk=order.team_id), order.load
    input_file = InputFile(scratch.folder_named(order.folder_name) / BODY, order.file_name)
    _require_whole(input_file, order.size)
    try:
        result = load_files(
            actor=actor,
            team=team,
            files=[input_file],
            load=load,
            named=order.named,
            key=order.key,
            progress=lambda _: _require_whole(input_file, order.size),
        )
    except PermissionDenied as error:  # The person's role was lowered while the job waited.
        raise Refusal(Problem("not-allowed", str(error) or "Your role does not allow this.")) from None
    if result.findings is None:
        return LoadAnswer(result.require_change().id, repeated=True)
    if any(problem.code == "already-loaded" for problem in result.problems):
        held = loaded_before(names.get(team, load.name), load.sha256, result.findings, actor)
        used = held.version.recipes.recipes[0].steps if held and held.version.recipes else ()
        if held and load.steps in (None, used) and load.options.given().items() <= held.options.given().items():
            return LoadAnswer(held.change.id, repeated=True)
    return LoadAnswer(result.require_change().id, repeated=False, notices=result.notices, unusual=result.unusual)


def _require_whole(input_file: InputFile, size: int) -> None:
    """Raise a Refusal if the body has been cleared away, as it is when its request ends or its process stops."""
    if not input_file.path.exists() or input_file.path.stat().st_size != size:
        raise Refusal(Problem("cut-off", "The request ended before its file was loaded.", "Send it again."))
