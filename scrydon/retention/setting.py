"""Previewing and setting a table's retention. It erases for good, so like a purge it is an owner's to do."""

from dataclasses import replace

from django.db import transaction

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.retention import enforcing
from scrydon.retention.forecast import Expired, Forecast
from scrydon.retention.models import Retention
from scrydon.retention.policy import Policy, date_columns
from scrydon.tables.applying import holding_off_writers, write_lock
from scrydon.tables.filters import column_named
from scrydon.tables.models import Table


def preview_retention(*, actor: User | None, table: Table, policy: Policy | None = None) -> Forecast:
    """Return what a policy would take from the table today, by default the one in force. Nothing is changed."""
    require(table.team, actor, Role.OWNER)
    with holding_off_writers(table.team, table):
        return Expired(table, checked_policy(table, policy) if policy else Policy.of(table)).forecast


def set_retention(*, actor: User | None, table: Table, policy: Policy, fingerprint: str = "") -> None:
    """Put a policy in force, and queue the removal of what has expired under it.

    If anything would go at once, the `fingerprint` must be that of the preview which showed it.
    """
    require(table.team, actor, Role.OWNER)
    with write_lock(table.team, table):
        policy = checked_policy(table, policy)
        if policy == Policy.of(table):
            return
        forecast = Expired(table, policy).forecast
        if fingerprint != forecast.fingerprint and (fingerprint or forecast.removes_anything):
            message = (
                "The table or its retention has changed since the preview."
                if fingerprint
                else "Some of the table would be erased at once."
            )
            raise Refusal(
                Problem(
                    "not-previewed", f"{message} Nothing was saved.", "Look at what will be erased, and confirm it."
                )
            )
        stated = {
            "rows_for": str(policy.period or ""),
            "date_column": policy.date_column,
            "version_days": policy.version_days,
        }
        with transaction.atomic():
            Retention.objects.filter(table=table).delete()
            if not policy.keeps_everything:
                Retention.objects.create(table_id=table.pk, **stated)
                enforcing.queue_run(table.pk)
            audit.record(action="table.retention_changed", actor=actor, team=table.team, subject=table, **stated)


def checked_policy(table: Table, policy: Policy) -> Policy:
    """Return the policy with its column's physical name, or raise a Refusal if that column holds no dates."""
    if not policy.date_column:
        return policy
    column = column_named(policy.date_column, table.schema.included)
    if column not in date_columns(table):
        message = f"Rows cannot be kept by {column.display_name}, since its type is {column.type}."
        fix = "Choose a column of dates, or give this one a date type first."
        raise Refusal(Problem("not-a-date-column", message, fix, setting="date_column"))
    return replace(policy, date_column=column.name)
