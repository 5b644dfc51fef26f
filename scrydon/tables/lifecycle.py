"""What can be done to a table without touching its rows or its schema."""

from dataclasses import replace

from django.db import transaction

from ingest.options import Options
from ingest.problems import Problem, Refusal, refuse
from ingest.schema import DriftPolicy
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.tables import signals
from scrydon.tables.applying import write_lock
from scrydon.tables.models import Table
from scrydon.tables.models.table import LegalBasis
from scrydon.tables.names import name_problems
from scrydon.tables.records import plain


def require_not_archived(table: Table) -> None:
    """Raise a Refusal if the table is archived, and so cannot be changed."""
    if table.archived:
        raise Refusal(Problem("table-archived", f"The table {table} is archived.", "Unarchive it to change it."))


def may_manage(actor: User | None, table: Table) -> bool:
    """Tell whether the actor may change the table's settings, as admins and the person responsible may."""
    return table.team.grants(actor, _manager_role(actor, table))


def require_manager(actor: User | None, table: Table) -> None:
    """Raise PermissionDenied unless the actor may change the table's settings."""
    require(table.team, actor, _manager_role(actor, table))


def may_manage_as(role: Role | None, actor: User, table: Table) -> bool:
    """Tell what `may_manage` does, for a person whose role in the table's team has been looked up already."""
    return role is not None and role >= _manager_role(actor, table)


def rename(*, actor: User | None, table: Table, name: str) -> None:
    """Give the table another name, which must be free in its team."""
    require_manager(actor, table)
    with write_lock(table.team, None):
        refuse(name_problems(table.team, name, table))
        _update("table.renamed", actor, table, name=name)


def describe(*, actor: User | None, table: Table, description: str) -> None:
    """Set the table's description."""
    _update("table.described", actor, table, description=description)


def set_purpose(
    *, actor: User | None, table: Table, purpose: str | None = None, legal_basis: str | None = None
) -> None:
    """Say why the table's data is kept, and on which legal basis. None leaves either as it is."""
    if legal_basis and legal_basis not in LegalBasis.values:
        message = f"There is no legal basis “{legal_basis}”."
        fix = f"Choose one of {', '.join(LegalBasis.values)}."
        raise Refusal(Problem("wrong-setting", message, fix, setting="legal_basis"))
    given = {"purpose": purpose, "legal_basis": legal_basis}
    _update("table.purpose_set", actor, table, **{name: value for name, value in given.items() if value is not None})


def hand_over(*, actor: User | None, table: Table, to: User) -> None:
    """Make another member of the team responsible for the table."""
    require_manager(actor, table)
    if not table.team.grants(to, Role.ANALYST):
        message = "The person responsible must be an analyst, an admin or an owner of the team."
        raise Refusal(Problem("cannot-be-responsible", message, "Choose another.", setting="responsible"))
    _update("table.handed_over", actor, table, responsible=to)


def set_drift_policy(*, actor: User | None, table: Table, new_columns: str, type_drift: str) -> None:
    """Set how the table takes new columns and changed types. An empty policy follows the team's."""
    policy = DriftPolicy(new_columns, type_drift)
    _update("table.policy_changed", actor, table, new_columns=policy.new_columns, type_drift=policy.types)


def set_stops_unusual(*, actor: User | None, table: Table, stops: bool) -> None:
    """Set whether a file that is unlike the earlier loads is stopped until its uploader accepts that."""
    _update("table.policy_changed", actor, table, stops_unusual=stops)


def forget_options(*, actor: User | None, table: Table) -> None:
    """Make every reading setting of every source automatic again. The sources keep their headers and steps."""
    with write_lock(table.team, table), transaction.atomic():
        require_manager(actor, table)
        if table.remembered_settings:
            require_not_archived(table)
            automatic = [replace(recipe, read=Options()) for recipe in table.recipes]
            table.current.recipes = table.recipe_versions.create(definition=plain(automatic))
            table.current.save(update_fields=["recipes"])
            audit.record(action="table.settings_forgotten", actor=actor, team=table.team, subject=table)
            signals.table_changed.send(Table, table=table)


def archive(*, actor: User | None, table: Table) -> None:
    """Leave the table out of lists, and make it read-only."""
    _update("table.archived", actor, table, archived=True)


def unarchive(*, actor: User | None, table: Table) -> None:
    """Make an archived table listed and writable again."""
    _update("table.unarchived", actor, table, archived=False)


def _manager_role(actor: User | None, table: Table) -> Role:
    return Role.ANALYST if actor and actor.pk == table.responsible_id else Role.ADMIN


def _update(action: str, actor: User | None, table: Table, **values: object) -> None:
    with write_lock(table.team, table), transaction.atomic():
        require_manager(actor, table)
        if all(getattr(table, name) == value for name, value in values.items()):
            return
        if "archived" not in values:
            require_not_archived(table)
        noted = {name: str(value) for name, value in values.items() if name not in ("description", "purpose")}
        audit.record(action=action, actor=actor, team=table.team, subject=table, **noted)
        Table.objects.filter(id=table.id).update(**values)
        table.refresh_from_db()
        signals.table_changed.send(Table, table=table)
