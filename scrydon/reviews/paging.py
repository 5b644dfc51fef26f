"""A page of a list, where one address may hold several lists."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


@dataclass(frozen=True)
class Paged:
    """One page of a list, with the links to the pages beside it."""

    page: "Page[Any]"
    previous: str
    next: str
    """The link to the next page. Like `previous`, it is empty at the end of the list."""


def paged(
    request: HttpRequest, items: Any, size: int, name: str = "page", anchor: str = "", path: str = "", team: str = ""
) -> Paged:
    """Return the page of the items that the query parameter `name` asks for.

    `path` is the list's own, for a page that is also drawn in answer to a refused form.

    `team` is the slug that the links name, for a list that belongs to the team on the page.
    """
    page = Paginator(items, size).get_page(request.GET.get(name))

    def link(number: int) -> str:
        query = request.GET.copy()
        query[name] = str(number)
        if team:
            query["team"] = team
        return f"{path}?{query.urlencode()}{anchor}" if number in page.paginator.page_range else ""

    return Paged(page, link(page.number - 1), link(page.number + 1))
