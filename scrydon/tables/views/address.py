"""What a page's address asks to see, so that any view of a table can be bookmarked or passed on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from django.core.paginator import Page, Paginator
from django.http import Http404, QueryDict

from ingest.problems import Problem, Refusal
from ingest.schema import Column
from scrydon.accounts.models import User
from scrydon.tables.filters import OPERATORS, Filter
from scrydon.tables.models import Table
from scrydon.tables.reading import Query, TableView

COLUMNS_A_PAGE = 100
MOST_DIGITS = 15
FILTER_PARTS = ("column", "test", "value")


@dataclass(frozen=True)
class Address:
    given: QueryDict

    def view(self, reader: User, table: Table) -> TableView:
        version = self.number("version")
        if self.given.get("version") and version is None:
            raise Http404
        return TableView(reader=reader, table=table, version=version, view_as=self.given.get("role", ""))

    def number(self, name: str) -> int | None:
        text = self.given.get(name, "")
        return int(text) if text.isdecimal() and len(text) <= MOST_DIGITS else None

    @cached_property
    def filters(self) -> tuple[Filter, ...]:
        """One that is cut short is refused: leaving it out would export, or delete, more than was meant."""
        parts = list(zip_longest(*map(self.given.getlist, FILTER_PARTS)))
        if any(None in each or each[1] not in OPERATORS for each in parts):
            raise Refusal(Problem("wrong-filter", "A filter in this address cannot be read.", "Set it again."))
        return tuple(Filter.from_form(*each) for each in parts)

    @property
    def query(self) -> Query:
        sort = self.given.get("sort", "")
        return Query(self.filters, sort.removeprefix("-"), descending=sort.startswith("-"))

    def without(self, unwanted: Filter) -> str:
        others = self.given.copy()
        others.pop("page", None)
        for name in FILTER_PARTS:
            typed = zip(self.given.getlist(name), self.filters, strict=True)
            others.setlist(name, [text for text, each in typed if each != unwanted])
        return f"?{others.urlencode()}"

    def columns(self, columns: Sequence[Column]) -> "Page[Column]":
        """A wide table is searched and paged sideways, too."""
        wanted = self.given.get("find", "").strip()
        found = [each for each in columns if each.matches(wanted)]
        return Paginator(found, COLUMNS_A_PAGE).get_page(self.given.get("columns"))
