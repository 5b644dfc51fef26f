"""The totals under the grid. They are fetched in a request of their own, so that the rows never wait for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from ingest.problems import Refusal
from ingest.schema import Column
from ingest.summaries import Totals
from ingest.types import NUMBERS
from scrydon.accounts.middleware import TeamRequest
from scrydon.tables import figures
from scrydon.tables.reading import TableView, summaries
from scrydon.tables.records import digest
from scrydon.tables.views.address import WHICH_ROWS, Address
from scrydon.tables.views.frame import REFUSED, known_table

LABELS = ("Sum", "Mean", "Least", "Greatest", "Empty")
OF_NUMBERS_ONLY = ("Sum", "Mean")
LONGEST_TEXT = 30


@dataclass(frozen=True)
class TotalsPlaceholder:
    """The empty rows that keep the totals' place under the grid, and fetch them."""

    labels: Sequence[str]
    query_string: str
    id: str
    """This stays the same while the totals do, so that sorting and paging keep those that have been fetched."""

    @classmethod
    def of(cls, address: Address, view: TableView, columns: Sequence[Column]) -> Self:
        """Return the placeholder for the grid that the address shows, which has these columns."""
        asked = address.keeping(*WHICH_ROWS, "find", "columns")
        asked["version"] = str(view.version.number)  # A load that lands meanwhile must not get into the totals.
        identity = digest(asked.urlencode(), view.masks, view.row_visibility.filters)[:16]
        return cls(_labels_for(columns), asked.urlencode(), f"totals-{identity}")


@require_GET
def totals(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Give the rows of totals for the columns, the filters, the version and the role that the address asks for."""
    table, address = known_table(request, table_id), Address(request.GET)
    try:
        view = address.view(request.user, table)
        columns = list(address.columns(view.columns))
        found = summaries.totals(view, address.filters, [column.name for column in columns])
    except Refusal as refusal:
        return render(request, "tables/totals.html", {"refusal": refusal}, status=REFUSED)
    cells = [(column, written_totals(column, found.get(column.name))) for column in columns]
    lines = [
        (label, [(_css_class(column, texts), texts.get(label, "")) for column, texts in cells])
        for label in _labels_for(columns)
    ]
    return render(request, "tables/totals.html", {"lines": lines})


def written_totals(column: Column, totals: Totals | None) -> dict[str, str]:
    """Return a column's totals as the page shows them, by label. A masked column has none."""
    if totals is None:
        return {}
    texts = {"Empty": f"{totals.empty:,}"}
    if totals.least is None or totals.greatest is None:
        return texts
    if totals.sum is None or totals.mean is None:
        return texts | {"Least": _cut(totals.least), "Greatest": _cut(totals.greatest)}
    ends = [Decimal(totals.least), Decimal(totals.greatest)]
    places, is_identifier = figures.places_for(column, [totals.sum, *ends]), figures.is_identifier(column)
    marks = not (is_identifier or (not places and figures.are_years(ends)))
    texts["Least"], texts["Greatest"] = (figures.written(end, column, places, marks=marks) for end in ends)
    if not is_identifier:
        texts["Sum"] = figures.written(totals.sum, column, places, marks=marks)
        texts["Mean"] = figures.written(totals.mean, column, max(places, figures.USUAL_PLACES), marks=marks)
    return texts


def _labels_for(columns: Sequence[Column]) -> list[str]:
    adds_up = any(column.type.name in NUMBERS and not figures.is_identifier(column) for column in columns)
    return [label for label in LABELS if adds_up or label not in OF_NUMBERS_ONLY]


def _css_class(column: Column, texts: dict[str, str]) -> str:
    return "masked" if not texts else "number" if column.type.name in NUMBERS else ""


def _cut(text: str) -> str:
    return (text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…").replace("\n", "↵")
