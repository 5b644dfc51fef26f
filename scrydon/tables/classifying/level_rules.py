"""A team's rules about levels, which `loading.proposed_schema` has every upload follow."""

from django.db import transaction
from django.db.models import QuerySet

from ingest.column_kinds import COLUMN_KINDS
from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance.levels import CONFIDENTIAL, RESTRICTED
from scrydon.tables.models import LevelRule
from scrydon.tables.models.level_rule import comparable

RULE_LEVELS = (CONFIDENTIAL, RESTRICTED)
LONGEST_NAME = 128
MOST_RULES = 200


def listed(*, reader: User | None, team: Team) -> QuerySet[LevelRule]:
    """Return the team's rules. Only owners get those that name a restricted column, since only they may know of it."""
    require(team, reader, Role.ADMIN)
    rules = team.level_rules.all()
    return rules if team.grants(reader, Role.OWNER) else rules.exclude(kind="", level=RESTRICTED)


@transaction.atomic
def add(*, actor: User | None, team: Team, level: str, kind: str = "", name: str = "") -> LevelRule:
    """Have later uploads give at least this level to the columns of a kind, or to those of a name."""
    require(team, actor, Role.ADMIN)
    name = name.strip()
    _validate(level, kind, name)
    if name and level == RESTRICTED and not team.grants(actor, Role.OWNER):
        message = "Only an owner can make a rule that names a restricted column."
        raise Refusal(Problem("wrong-setting", message, "Ask an owner, or choose confidential.", setting="level"))
    if team.level_rules.count() >= MOST_RULES:
        message = f"A team can have {MOST_RULES} rules about levels."
        raise Refusal(Problem("wrong-setting", message, "Remove some. In a name, * stands for any text."))
    rule, is_new = team.level_rules.get_or_create(kind=kind, name=name, level=level)
    if is_new:
        _audit("team.level_rule_added", actor, rule)
    return rule


@transaction.atomic
def remove(*, actor: User | None, team: Team, rule_id: int) -> None:
    """Remove a rule, if it is still there. The columns keep the levels that they have."""
    if rule := listed(reader=actor, team=team).filter(pk=rule_id).first():
        _audit("team.level_rule_removed", actor, rule)
        rule.delete()


def as_document(rule: LevelRule) -> dict[str, object]:
    """Return a rule as the API and the command line give it."""
    return {"id": rule.pk, "kind": rule.kind, "name": rule.name, "level": rule.level}


def _validate(level: str, kind: str, name: str) -> None:
    is_name = len(name) <= LONGEST_NAME and name.isprintable() and comparable(name).strip("*")
    faults = (
        ("level", level not in RULE_LEVELS and f"A rule’s level is {' or '.join(RULE_LEVELS)}."),
        ("name", bool(kind) == bool(name) and "A rule needs either a kind or a name, and not both."),
        ("kind", kind not in ("", *COLUMN_KINDS) and f"Choose one of the kinds {', '.join(COLUMN_KINDS)}."),
        ("name", name and not is_name and f"A name needs a letter or a digit, and at most {LONGEST_NAME} characters."),
    )
    for setting, message in faults:
        if message:
            raise Refusal(Problem("wrong-setting", message, setting=setting))


def _audit(action: str, actor: User | None, rule: LevelRule) -> None:
    """Record a change of the rules. Admins read the log, so it does not name a restricted column."""
    said = "columns of one name are restricted" if rule.name and rule.level == RESTRICTED else str(rule)
    audit.record(action=action, actor=actor, team=rule.team, subject=rule.team, rule=said)
