"""The tables app, as Django loads it."""

from typing import Any

from django.apps import AppConfig


class TablesConfig(AppConfig):
    """The configuration that holds admins to their own masks and row filters when they give a role."""

    name = "scrydon.tables"

    def ready(self) -> None:
        """Connect the receiver of the accounts' signal."""
        from scrydon.accounts.signals import giving_role

        giving_role.connect(_before_giving_role)


def _before_giving_role(**given: Any) -> None:
    from scrydon.tables.giving_roles import require_no_wider_view  # It brings Polars, which starting Django must not.

    require_no_wider_view(team=given["team"], role=given["role"], before=given["before"], actor=given["actor"])
