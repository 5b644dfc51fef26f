"""A checked file as it would be loaded, for its uploader to see before submitting it."""

from dataclasses import dataclass, replace

from ingest.plan import Plan
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe.drift import Drift
from ingest.schema import Schema
from ingest.sensitivity import Suggestion
from ingest.storage import StoragePath
from ingest.store import log
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.risks import UNCHECKED_RULE, Classified, reasons_for
from scrydon.tables import changes, hidden_rows, rounds
from scrydon.tables.effects import ChangeContext
from scrydon.tables.loading.checking import FileCheck, Load
from scrydon.tables.loading.objections import loaded_before, may_repeat_mended_rows, objections
from scrydon.tables.loading.proposed_schema import propose_schema
from scrydon.tables.loading.request import LoadRequest, plan_for
from scrydon.tables.loading.unusual import stop_for
from scrydon.tables.models import Change, ChangeKind, Receipt, Table

# With any of these problems, a plan would mislead.
_NO_PLAN = {
    "stale-check",
    "not-checked-yet",
    "wrong-field",
    "wrong-rule",
    "no-columns",
    "upsert-without-key",
    "open-question",
    "not-in-clear",
    "not-every-row",
    "masked-filter",
    "masked-comparison",
    "not-replaceable",
}


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """What loading a file would do, whether it would need review, and what is in its way."""

    schema: Schema
    """The file's columns, with the suggested levels and the person's edits."""
    suggestions: dict[str, Suggestion]
    problems: tuple[Problem, ...]
    reasons: tuple[str, ...] = ()
    needs_review: bool = False
    drift: Drift | None = None
    plan: Plan | None = None
    loaded_before: Receipt | None = None
    may_repeat_mended_rows: bool = False


def propose(
    *,
    actor: User | None,
    team: Team,
    table: Table | None,
    load: Load,
    checked: FileCheck,
    folder: StoragePath | None = None,
    after: Change | None = None,
    plan: Plan | None = None,
) -> Proposal:
    """Return what loading would do. No row is read, unless there is a table and the check's folder to plan with.

    `after` is the change that was last submitted from the same draft. Give the `plan` if it was made earlier.
    """
    team = table.team if table else team
    require(team, actor, Role.ANALYST)
    context, request, visibility = (
        ChangeContext(actor, team, table, folder),
        LoadRequest(load, checked),
        ColumnVisibility.of(actor, team),
    )
    proposed = propose_schema(team, table, load, checked)
    problems = list(objections(context, load, checked, proposed))
    codes = {problem.code for problem in problems}
    previous = rounds.previous_round(context, ChangeKind.LOAD if table else ChangeKind.CREATE, load.name, after)
    undoing = rounds.risks_of_undoing(previous, Classified(proposed.schema, proposed.level))
    risks = [] if "wrong-field" in codes else [*undoing, *request.risks(context, proposed)]
    risks += hidden_rows.risks_to_filters(table, proposed.schema) if table else ()
    guard = None if "wrong-field" in codes else request.guard(context, proposed)
    risks += guard.risks if guard else ()
    proposal = Proposal(
        schema=proposed.file,
        suggestions=proposed.suggestions,
        problems=(),
        plan=plan,
        needs_review=UNCHECKED_RULE in risks or context.needs_review(bool(risks)),
    )
    withheld: set[str] = set()
    if table and proposed.drift:
        # The uploader knows the columns of their own file.
        withheld = visibility.withheld(table.schema.included, table.level) - {
            pair.name for pair in proposed.drift.matched
        }
        proposal = replace(
            proposal,
            drift=proposed.drift.without(withheld),
            loaded_before=loaded_before(table, checked.sha256, checked.findings, actor),
            may_repeat_mended_rows=may_repeat_mended_rows(table, checked),
        )
        if "wrong-field" not in codes:
            problems += changes.author_problems(actor, table, Classified(proposed.schema, proposed.level))
        if folder and not any(problem.code in _NO_PLAN for problem in problems):
            try:
                proposal = replace(proposal, plan=plan_for(actor, request, context, proposed, withheld))
                with changes.guarding_values(actor, table):
                    refuse(guard.problems_for_author() if guard else ())
            except Refusal as refusal:
                problems += refusal.problems
        if log.first_foreign(table.location, table.current.snapshot.version):
            problems[:0] = log.foreign_commit().problems
    problems += stop_for(table, load, proposal.plan.unusual if proposal.plan else ())
    return replace(proposal, problems=tuple(dict.fromkeys(problems)), reasons=reasons_for(risks, withheld))
