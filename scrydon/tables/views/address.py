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
from scrydon.tables.filters import EXACT, OPERATORS, Filter
from scrydon.tables.models import Table
from scrydon.tables.reading import Query, TableView

COLUMNS_A_PAGE = 100
MOST_DIGITS = 15
FILTER_PARTS = ("column", "test", "value")
WHICH_ROWS = (*FILTER_PARTS, "version", "role")


@dataclass(frozen=True)
class Address:
    """The version, role, filters, order and columns that a page's query string asks for."""

    given: QueryDict

    def view(self, reader: User, table: Table) -> TableView:
        """Return the reader's view of the version that is asked for, under the role that is asked for."""
        version = self.number("version")
        if self.given.get("version") and version is None:
            raise Http404
        return TableView(reader=reader, table=table, version=version, view_as=self.given.get("role", ""))

    def number(self, name: str) -> int | None:
        """Return a parameter as a whole number, or None if it is missing or is not one."""
        text = self.given.get(name, "")
        return int(text) if text.isdecimal() and len(text) <= MOST_DIGITS else None

    @cached_property
    def filters(self) -> tuple[Filter, ...]:
        """Return the filters. One that is cut short is refused, since leaving it out would delete or export more."""
        parts = list(zip_longest(*map(self.given.getlist, FILTER_PARTS)))
        if any(None in each or each[1] not in (*OPERATORS, EXACT) for each in parts):
            raise Refusal(Problem("wrong-filter", "A filter in this address cannot be read.", "Set it again."))
        return tuple(Filter.from_form(*each) for each in parts)

    @property
    def query(self) -> Query:
        """Return the filters and the order. A minus before the column's name means descending."""
        sort = self.given.get("sort", "")
        return Query(self.filters, sort.removeprefix("-"), descending=sort.startswith("-"))

    def keeping(self, *names: str) -> QueryDict:
        """Return these parameters alone, for a link to another page that shows the same rows."""
        kept = QueryDict(mutable=True)
        for name in filter(self.given.__contains__, names):
            kept.setlist(name, list(self.given.getlist(name)))
        return kept

    def without(self, unwanted: Filter) -> str:
        """Return the query string for the first page with one filter taken off."""
        others = self.given.copy()
        others.pop("page", None)
        for name in FILTER_PARTS:
            typed = zip(self.given.getlist(name), self.filters, strict=True)
            others.setlist(name, [text for text, each in typed if each != unwanted])
        return f"?{others.urlencode()}"

    def columns(self, columns: Sequence[Column]) -> "Page[Column]":
        """Return the page of columns that is asked for, among those that match the search for a column."""
        wanted = self.given.get("find", "").strip()
        found = [each for each in columns if each.matches(wanted)]
        return Paginator(found, COLUMNS_A_PAGE).get_page(self.given.get("columns"))
