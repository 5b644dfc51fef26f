"""The page that sets, changes or removes one row filter."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.views.decorators.http import require_http_methods

from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role, User
from scrydon.forms.repeats import submission_key
from scrydon.forms.stale import require_as_shown
from scrydon.tables import filtering
from scrydon.tables.filters import OPERATORS
from scrydon.tables.forms.row_filter import UNUSED, audience_choices, lines_of, posted_lines, tests_in
from scrydon.tables.models import Table
from scrydon.tables.reading import TableView, shown_row_filters
from scrydon.tables.reading.row_filters import counted_row_filters
from scrydon.tables.views.frame import redirect_after, show, team_table
from scrydon.tables.views.jobs import shows_progress

SPARE_LINES = 10
"""The page shows the first of them, and the next as each is used."""


@require_http_methods(["GET", "POST"])
@shows_progress
def row_filter(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the filter of the audience in the address, or with none the form for a new one, and save it."""
    table = team_table(request, table_id, Role.ANALYST)
    view = TableView(reader=request.user, table=table)
    if view.is_filtered:
        raise Http404
    audience = request.GET.get("for") or request.POST.get("audience", "")
    existing = {each.audience: each for each in shown_row_filters(reader=request.user, table=table)}
    current = existing.get(audience)
    lines, problems = lines_of(current.tests or ()) if current else [], tuple[Problem, ...]()
    if request.method == "POST":
        lines = posted_lines(request.POST)
        try:
            require_as_shown(request.POST, current, "Their row filter has been changed since you opened the page.")
            tests = [] if "remove" in request.POST else tests_in(lines)
            change = filtering.set_row_filter(
                actor=request.user, table=table, audience=audience, tests=tests, key=submission_key(request)
            )
            done = _outcome(request.user, table, audience) if tests else "The row filter is removed."
            return redirect_after(request, change, "tables:access", done)
        except Refusal as refusal:
            problems = refusal.problems
    context = {
        "audience": audience,
        "audiences": {
            group: [(name, label) for name, label in choices.items() if name not in existing]
            for group, choices in audience_choices(table.team).items()
        },
        "current": current,
        "lines": [*lines, *[UNUSED] * SPARE_LINES],
        "columns": [column for column in view.columns if column.name in view.in_clear],
        "in_clear": view.in_clear,
        "tests": OPERATORS,
        "problems": problems,
    }
    return show(request, table, "tables/row_filter.html", refused=bool(problems), tab="access", **context)


def _outcome(reader: User, table: Table, audience: str) -> str:
    """Say what the audience's filter now does. The count shows at once if a value was mistyped."""
    table.refresh_from_db()
    counts = {each.audience: count for each, count in counted_row_filters(reader=reader, table=table)}
    if (count := counts.get(audience)) is None:
        return "The row filter is set."
    if not count:
        return "The row filter is set, but no row passes it. Check the spelling and the capitals of its values."
    return f"The row filter is set. It lets through {count:,} of {table.current.snapshot.rows:,} rows."
