"""The list of tables, and making an empty one."""

from django.core.paginator import Paginator
from django.db.models import BigIntegerField, Case, F, QuerySet, Value, When
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role, Team, User
from scrydon.forms.repeats import submission_key
from scrydon.tables import schemas
from scrydon.tables.forms.declaring import ColumnsForm, DocumentForm
from scrydon.tables.models import Table
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.views.frame import REFUSED, redirect_after

TABLES_A_PAGE = 50
ORDERS = {"-rows": F("rows_seen").desc(), "-loaded": F("loaded_at").desc(nulls_last=True)}
_LARGE = ("dismissals", "dropped_columns", "masks_used")


@require_GET
def table_list(request: TeamRequest) -> HttpResponse:
    """Show the tables that the person may see, searched, sorted and paged."""
    tables = Table.objects.search(request.user, request.GET.get("q", "")).filter(archived="archived" in request.GET)
    if request.GET.get("sort") == "-rows":
        tables = tables.alias(rows_seen=_rows_seen(request.user, tables))
    if order := ORDERS.get(request.GET.get("sort", "")):
        tables = tables.order_by(order, Lower("name"), "team_id")
    listed = Paginator(tables.select_related("team", "responsible").defer(*_LARGE), TABLES_A_PAGE)
    return render(request, "tables/list.html", {"tables": listed.get_page(request.GET.get("page"))})


def _rows_seen(reader: User, tables: QuerySet[Table]) -> Case:
    """Return an expression for the number of rows that the reader gets, since even an order can tell of hidden rows."""
    counts = {table.pk: RowVisibility.of(reader, table).count() for table in tables.exclude(row_filters=[])}
    whens = (When(pk=pk, then=Value(count)) for pk, count in counts.items())
    return Case(*whens, default=F("rows"), output_field=BigIntegerField())


def new_table(request: TeamRequest, team: str, from_document: bool = False) -> HttpResponse:
    """Show and take the form for an empty table. The address names the team, since another tab may switch it."""
    owner = get_object_or_404(Team.objects.with_role(request.user, Role.ANALYST), slug=team)
    form = (DocumentForm if from_document else ColumnsForm)(request.POST or None, request.FILES or None)
    if form.is_valid():
        with form.showing_refusal():
            change = schemas.declare_table(
                actor=request.user, team=owner, **form.declaration(), key=submission_key(request)
            )
            return redirect_after(request, change, "tables:data", "The table is created. Upload a file to fill it.")
    context = {"team": owner, "form": form, "from_document": from_document}
    return render(request, "tables/new.html", context, status=REFUSED if form.is_bound else 200)
