"""Showing a checked file to its uploader as it would be loaded, and submitting it."""

from dataclasses import dataclass, replace

from ingest.drift import Drift
from ingest.plan import Plan
from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from ingest.sensitivity import Suggestion
from ingest.storage import StoragePath
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import Sight
from scrydon.governance.levels import under
from scrydon.governance.reads import note_read
from scrydon.governance.risks import Classified, overreach, reasons_for
from scrydon.tables import changes, rounds
from scrydon.tables.effects import Scene
from scrydon.tables.loading.checking import Checked
from scrydon.tables.loading.load import Load
from scrydon.tables.loading.objections import loaded_before, objections
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.loading.shaping import Shape, shape_of
from scrydon.tables.models import Change, Kind, Receipt, Table

_NO_PLAN = {
    "stale-check",
    "not-checked-yet",
    "wrong-field",
    "no-columns",
    "upsert-without-key",
    "open-question",
    "not-in-clear",
}


@dataclass(frozen=True, kw_only=True)
class Proposal:
    schema: Schema
    """The file's columns, with the suggested levels and the person's edits."""
    suggestions: dict[str, Suggestion]
    problems: tuple[Problem, ...]
    reasons: tuple[str, ...] = ()
    needs_review: bool = False
    drift: Drift | None = None
    plan: Plan | None = None
    loaded_before: Receipt | None = None


def propose(
    *,
    actor: User | None,
    team: Team,
    table: Table | None,
    load: Load,
    checked: Checked,
    folder: StoragePath | None = None,
    with_plan: bool = True,
    after: Change | None = None,
) -> Proposal:
    """Reads no rows, unless it is given a table and the check's folder to plan with.

    `after` is the change that was last submitted from the same draft.
    """
    team = table.team if table else team
    require(team, actor, Role.ANALYST)
    scene, request, sight = Scene(actor, team, table, folder), LoadRequest(load, checked), Sight.of(actor, team)
    shape = shape_of(table, load, checked)
    problems = list(objections(scene, load, checked, shape))
    codes = {problem.code for problem in problems}
    previous = rounds.previous_round(scene, Kind.LOAD if table else Kind.CREATE, load.name, after)
    undoing = rounds.risks_of_undoing(previous, Classified(shape.schema, shape.level))
    risks = [] if "wrong-field" in codes else [*undoing, *request.risks(scene, shape)]
    proposal = Proposal(
        schema=shape.file, suggestions=shape.suggestions, problems=(), needs_review=scene.needs_review(bool(risks))
    )
    withheld: set[str] = set()
    if table and shape.drift:
        # The uploader knows the columns of their own file.
        withheld = sight.withheld(table.schema.included, table.level) - {pair.name for pair in shape.drift.matched}
        proposal = replace(
            proposal, drift=drift_less(shape.drift, withheld), loaded_before=loaded_before(table, checked)
        )
        if "wrong-field" not in codes:
            problems += overreach(sight, table.classified, Classified(shape.schema, shape.level))
        if folder and with_plan and not any(problem.code in _NO_PLAN for problem in problems):
            try:
                proposal = replace(proposal, plan=plan_for(actor, request, scene, shape, withheld))
            except Refusal as refusal:
                problems += refusal.problems
    return replace(proposal, problems=tuple(dict.fromkeys(problems)), reasons=reasons_for(risks, withheld))


def submit_load(
    *,
    actor: User | None,
    team: Team,
    table: Table | None,
    load: Load,
    checked: Checked,
    folder: StoragePath,
    key: str = "",
    after: Change | None = None,
) -> Change:
    """The folder stays the caller's."""
    kind, request = Kind.LOAD if table else Kind.CREATE, LoadRequest(load, checked)
    change = changes.submit(
        actor=actor, team=team, table=table, kind=kind, request=request, key=key, folder=folder, after=after
    )
    refuse_reused_key(change, table, load, checked.sha256)
    return change


def refuse_reused_key(change: Change, table: Table | None, load: Load, sha256: str) -> None:
    """To answer another load with the first one's receipt would lose it without a word."""
    delivery = change.outcome.delivery
    same_table = change.table_id == table.id if table and change.table_id else change.table_name == load.name
    if not (delivery and same_table and (delivery.sha256, delivery.mode) == (sha256, load.mode)):
        raise Refusal(Problem("key-reused", "This key was used for another load.", "Give each its own.", setting="key"))


def plan_for(reader: User | None, request: LoadRequest, scene: Scene, shape: Shape, withheld: set[str]) -> Plan:
    mode, stored = request.load.mode, scene.existing.current.snapshot
    if mode != "replace" and request.key_is_masked(scene, shape, reader):
        # Even a refusal would tell whether the table holds the file's keys.
        unchanged = stored.rows if mode == "append" else 0
        return Plan(mode=mode, version=stored.version, inserted=request.checked.findings.rows, unchanged=unchanged)
    with changes.guarding_values(reader, scene.table):
        plan = request.plan(scene, shape, request.hidden(scene, shape, Sight.of(reader, scene.team)))
    sampled = {name for cell in plan.sample for name in (cell.column, *cell.key)}
    columns = [under(column, shape.level) for column in scene.existing.schema.included if column.name in sampled]
    note_read("table.read_in_clear", reader, scene.team, scene.existing, columns)
    return replace(plan, uncompared=tuple(name for name in plan.uncompared if name not in withheld))


def drift_less(drift: Drift, withheld: set[str]) -> Drift:
    return replace(
        drift,
        schema=Schema(tuple(column for column in drift.schema.columns if column.name not in withheld)),
        matched=tuple(pair for pair in drift.matched if pair.name not in withheld),
        missing=tuple(name for name in drift.missing if name not in withheld),
        drifting=tuple(each for each in drift.drifting if each.name not in withheld),
        renames=tuple(pair for pair in drift.renames if pair.name not in withheld),
    )
