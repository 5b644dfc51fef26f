"""How long a table keeps its rows and earlier versions."""

from typing import TYPE_CHECKING

from scrydon.python.session import in_catalog

if TYPE_CHECKING:
    from scrydon.retention.state import RetentionState


@in_catalog
def get_retention(table: str, *, team: str | None = None) -> "RetentionState":
    """Return how long the table keeps things, and what goes next."""
    from scrydon.accounts.teams import operator_team
    from scrydon.retention.state import RetentionState
    from scrydon.tables import names

    return RetentionState.of(None, names.get(operator_team(team), table))


@in_catalog
def set_retention(
    table: str,
    *,
    rows_for: str | None = None,
    date_column: str | None = None,
    version_days: int | None = None,
    dry_run: bool = False,
    team: str | None = None,
) -> "RetentionState":
    """Set how long the table keeps things, and erase what has expired, for good. What is left out has no limit.

    The result's `forecast` counts what went, or with `dry_run` what would go.
    """
    from scrydon.accounts.teams import operator_team
    from scrydon.retention import enforcing, setting
    from scrydon.retention.policy import Policy
    from scrydon.retention.state import RetentionState
    from scrydon.tables import names

    found, policy = names.get(operator_team(team), table), Policy.parse(rows_for, date_column, version_days)
    state = RetentionState.of(None, found, policy)
    if state.forecast and not dry_run:
        setting.set_retention(actor=None, table=found, policy=policy, fingerprint=state.forecast.fingerprint)
        enforcing.enforce(found)
    return state
