"""Fixtures for the tests of the rule for forms."""

import pytest
from django.urls import reverse

from tests.scrydon.reviews.conftest import change, submit  # noqa: F401
from tests.scrydon.tables.conftest import load, people, write_files  # noqa: F401
from tests.scrydon.tables.pages.conftest import VisitedPage


@pytest.fixture
def tab(client_of):
    """`tab(owner, "accounts:policies")` opens that page in a new tab of the person's one browser."""
    browsers = {}

    def open_page(user, name, *arguments):
        if user not in browsers:
            browsers[user] = client_of(user)
        address = reverse(name, args=[getattr(each, "pk", each) for each in arguments])
        return VisitedPage(browsers[user], browsers[user].get(address, follow=True))

    return open_page
