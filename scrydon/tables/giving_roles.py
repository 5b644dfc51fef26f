"""An admin may give no role that sees more than they do, or they could read the rest through a second account."""

from collections.abc import Sequence

from ingest.problems import Problem, Refusal
from scrydon.accounts.models import Role, Team, User
from scrydon.governance.levels import mask_for
from scrydon.governance.masks import loosens
from scrydon.tables.models import Table
from scrydon.tables.row_filters import RowFilter, RowVisibility, row_filters_of


def require_no_wider_view(*, team: Team, role: Role, before: Role | None, actor: User) -> None:
    """Refuse if the role opens rows or columns that are hidden from the admin, and that `before` did not open.

    The refusal names no table, since the person who accepts an invitation may be the one who reads it.
    """
    for table in Table.objects.filter(team=team).select_related("published__schema_version"):
        if _opens_rows(table, role, before, actor) or _opens_columns(table, role, before):
            message = (
                f"Only an owner can make someone {'an' if role.can_upload else 'a'} {role.slug} here, since "
                f"{role.slug}s see rows or columns of a table that are hidden from {actor}."
            )
            raise Refusal(Problem("role-sees-more", message, "Ask an owner of the team."))


def _opens_rows(table: Table, role: Role, before: Role | None, admin: User) -> bool:
    given = _filters_of(role, table)
    if before and _is_within(given, _filters_of(before, table)):
        return False
    return not _is_within(given, RowVisibility.of(admin, table).filters)


def _opens_columns(table: Table, role: Role, before: Role | None) -> bool:
    compared = [Role.ADMIN, before] if before else [Role.ADMIN]
    return any(
        all(
            loosens(mask_for(column, table.level, each.slug), mask_for(column, table.level, role.slug))
            for each in compared
        )
        for column in table.schema.included
    )


def _filters_of(role: Role, table: Table) -> list[RowFilter]:
    return [each for each in row_filters_of(table) if each.role == role.slug]


def _is_within(filters: Sequence[RowFilter], others: Sequence[RowFilter]) -> bool:
    """Tell whether the tests alone prove that a row which passes all the filters passes all the others too."""
    return all(any(each.is_broken or each.is_within(other) for each in filters) for other in others)
