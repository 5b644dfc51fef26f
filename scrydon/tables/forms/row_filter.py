"""The form that sets a row filter: whom it is for, and a line for each test."""

from collections.abc import Sequence
from itertools import zip_longest

from django.http import QueryDict

from ingest.problems import Problem, Refusal
from scrydon.accounts.models import Role, Team
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables.filters import OPERATORS, Filter
from scrydon.tables.row_filters import PERSON

Line = tuple[str, str, str]
"""A column, a test and a value, as they stand in the form. A line with no column is unused."""
UNUSED: Line = ("", "eq", "")


def audience_choices(team: Team) -> dict[str, dict[str, str]]:
    """Return the roles and the members that a filter can be for, each group with its labels by audience."""
    members = team.memberships.filter(role__lt=Role.OWNER).select_related("user").order_by("user__username")
    return {
        "Roles": {role: f"{role.capitalize()}s" for role in MASKED_ROLES},
        "People": {PERSON + each.user.username: f"{each.user} ({Role(each.role).slug})" for each in members},
    }


def lines_of(tests: Sequence[Filter]) -> list[Line]:
    """Return the lines that show stored tests. Text that would pass for NULL is in quotes, as it was typed."""
    return [
        (each.column, each.operator, f'"{each.value}"' if each.value.strip().lower() == "null" else each.value)
        for each in tests
    ]


def posted_lines(posted: QueryDict) -> list[Line]:
    """Return the lines that were sent, without those that have neither a column nor a value."""
    lines = zip_longest(posted.getlist("column"), posted.getlist("test"), posted.getlist("value"), fillvalue="")
    return [(column, test, value) for column, test, value in lines if column or value]


def tests_in(lines: Sequence[Line]) -> list[Filter]:
    """Return the tests that the lines ask for. One that is incomplete is refused, since without it more rows pass."""
    if not lines:
        raise Refusal(Problem("wrong-filter", "A row filter needs at least one condition.", "Choose a column for it."))
    for column, test, value in lines:
        if not column or test not in OPERATORS:
            raise Refusal(
                Problem("wrong-filter", "A condition has no column.", "Choose one, or clear it.", value=value)
            )
    # A space that came with a pasted value would make "is not South" let every row through.
    return [Filter.from_form(column, test, value.strip()) for column, test, value in lines]
