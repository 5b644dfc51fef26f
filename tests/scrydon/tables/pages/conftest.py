"""A helper that reads a table's pages and sends their forms as a browser does."""

from urllib.parse import urljoin

import pytest
from django.urls import reverse
from lxml import html


class VisitedPage:
    """A response as a person sees it. Its forms are sent as a browser sends them."""

    def __init__(self, client, response):
        self.client, self.response, self.status = client, response, response.status_code
        self.address = response.wsgi_request.get_full_path()
        self.content = b"".join(response.streaming_content) if response.streaming else response.content
        self.tree = None if response.streaming else html.fromstring(self.content.decode() or "<p></p>")

    def texts(self, path):
        return [" ".join(each.text_content().split()) for each in self.tree.xpath(path)]

    @property
    def text(self):
        return self.texts("/*")[0]

    @property
    def errors(self):
        return self.texts("//main//*[@class='error' or contains(@class, 'callout danger')]")

    @property
    def grid(self):
        return [[cell.text_content() for cell in row[1:]] for row in self.tree.xpath("//*[@id='grid']//tbody/tr")]

    def follow(self, label):
        link = self._control("a", label)
        return VisitedPage(self.client, self.client.get(urljoin(self.address, link.get("href")), follow=True))

    def press(self, label, **entries):
        """An entry of None unticks a box."""
        button = self._control("button", label)
        form = self.tree.get_element_by_id(button.get("form", ""), None)
        form = next(button.iterancestors("form")) if form is None else form
        for empty in form.xpath(".//input[not(@value or @type = 'checkbox')]"):
            empty.set("value", "")
        values = {}
        for name, value in form.form_values():
            values.setdefault(name, []).append(value)
        for name, value in entries.items():
            values[name] = [*values.get(name, [])[:-1], value] if form.method == "GET" else value
        send = self.client.post if form.method == "POST" else self.client.get
        sent = {name: value for name, value in values.items() if value is not None}
        return VisitedPage(self.client, send(form.action or self.address, sent, follow=True))

    def _control(self, tag, label):
        return self.tree.xpath(f"//main//{tag}[normalize-space() = $label or @aria-label = $label]", label=label)[0]


@pytest.fixture
def visit(client_of):
    """`visit(analyst, "column", table, "city")` opens `tables:column`; keywords go into the query string."""

    def open_page(user, name, *arguments, **query):
        client = client_of(user)
        address = reverse(f"tables:{name}", args=[getattr(each, "pk", each) for each in arguments])
        return VisitedPage(client, client.get(address, query, follow=True))

    return open_page
