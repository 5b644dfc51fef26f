"""Who sees what of a table, and its level."""

from collections import defaultdict
from uuid import UUID

from django.http import HttpResponse

from ingest.schema import Column
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role, Team
from scrydon.forms.repeats import submission_key
from scrydon.governance import MASKS, higher, mask_for
from scrydon.tables import schemas
from scrydon.tables.forms.base import LevelForm
from scrydon.tables.forms.choices import AUDIENCE_LABELS
from scrydon.tables.reading import TableView
from scrydon.tables.reading.row_filters import counted_row_filters
from scrydon.tables.views.address import Address
from scrydon.tables.views.frame import redirect_after, show, team_table
from scrydon.tables.views.jobs import shows_progress


@shows_progress
def access(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show each role's mask for each column and the row filters, and let an analyst change the table's level."""
    table = team_table(request, table_id, Role.ANALYST if request.POST else Role.VIEWER)
    form = LevelForm(request.POST or None, initial={"level": table.level})
    if form.is_valid():
        with form.showing_refusal():
            level = form.cleaned_data["level"]
            change = schemas.edit_schema(
                actor=request.user, table=table, edits={}, level=level, key=submission_key(request)
            )
            return redirect_after(request, change, "tables:access", f"The table is now {level}.")
    columns = Address(request.GET).columns(TableView(reader=request.user, table=table).schema.included)
    people = _people(table.team)
    context = {
        "form": form,
        "columns": columns,
        "row_filters": counted_row_filters(reader=request.user, table=table),
        "audiences": [(role, label, people[role]) for role, label in AUDIENCE_LABELS.items()],
        "listed": [(each, higher(each.classification, table.level), _masks(each, table.level)) for each in columns],
    }
    return show(request, table, "tables/access.html", refused=form.is_bound, tab="access", **context)


def _people(team: Team) -> dict[str, list[str]]:
    people = defaultdict(list)
    for role, name in team.memberships.order_by("user__username").values_list("role", "user__username"):
        people[Role(role).slug].append(name)
    return people


def _masks(column: Column, level: str) -> list[tuple[str, str]]:
    return [(mask := mask_for(column, level, role), MASKS[mask]) for role in AUDIENCE_LABELS]
