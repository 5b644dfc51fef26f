"""Fixtures that upload a file and use its draft's page as a person does."""

import html
import re

import pytest
from django.utils.html import strip_tags

from scrydon.uploads import confirming, staging
from scrydon.uploads.models import Draft
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState

HTMX = {"HX-Request": "true", "HX-Target": "draft"}


class DraftPage:
    """A person at a draft's page. `html` is what they were last shown."""

    def __init__(self, client, draft, run_jobs):
        self.client, self.pk, self.url, self.run_jobs = client, draft.pk, draft.get_absolute_url(), run_jobs

    @property
    def draft(self):
        return Draft.objects.get(pk=self.pk)

    @property
    def state(self):
        return DraftState.of(self.draft)

    @property
    def columns(self):
        return {column.key: column for column in self.state.proposal.schema.columns}

    def look(self, **query):
        """Once the worker has done its part."""
        self.run_jobs()
        return self._read(self.client.get(self.url, query))

    def first_rows(self, **query):
        """The rows under the field form, which the page fetches on their own."""
        self.run_jobs()
        return self._read(self.client.get(f"{self.url}first-rows/", query))

    def post(self, control, query="", **entries):
        return self._read(self.client.post(f"{self.url}{control}/{query}", entries, headers=HTMX))

    def edit(self, *keys, **entries):
        return self.post("columns", keys=" ".join(map(token_of, keys)), **entries)

    def press(self, label, *keys):
        name, value = re.search(rf'name="(\w+)" value="([^"]*)"[^>]*>{re.escape(label)}', self.html).groups()
        return self.edit(*keys, **{name: html.unescape(value)})

    def confirm(self):
        self.run_jobs()
        return confirming.confirm(actor=self.draft.uploader, draft=self.draft)

    def _read(self, response):
        assert response.status_code == 200
        self.html = response.content.decode()
        return " ".join(html.unescape(strip_tags(self.html)).split())


@pytest.fixture
def upload(owner, team, client_of, run_jobs):
    def start(content, name="orders.csv", actor=owner, table=None):
        content = content.encode() if isinstance(content, str) else content
        draft = staging.start_with(actor=actor, team=team, name=name, content=content, table=table)
        return DraftPage(client_of(actor), draft, run_jobs)

    return start


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)
