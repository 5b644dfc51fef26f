"""A table with a link, and people who use the link's pages as a browser does."""

import html
import json
import re

import pytest
from django.test import Client
from django.utils.html import strip_tags

from scrydon.collecting import upload_links
from scrydon.collecting.models import SentFile
from tests.scrydon.tables.conftest import load, refused, rows, write_files  # noqa: F401

ORDERS = "id,day,amount,city\n1,2026-01-05,10.50,Oslo\n2,2026-01-06,20.25,Bergen\n"
HEADER = "id,day,amount,city\n"


class Browser:
    """A person at a page. `text` is what they were last shown."""

    def __init__(self, client, run_jobs):
        self.client, self.run_jobs = client, run_jobs

    def visit(self, url=None):
        """Once the worker has done its part."""
        self.run_jobs()
        return self._read(self.client.get(url or self.url, follow=True))

    def press(self, label, **entries):
        """Send the form of the button with this label, with its hidden inputs and boxes as they are on the page."""
        button = rf'<button[^>]* name="(\w+)"(?: value="([^"]*)")?[^>]*>{re.escape(html.escape(label))}<'
        form = next(each for each in re.findall(r"<form.*?</form>", self.html, re.S) if re.search(button, each))
        posted = {}
        for tag in re.findall(r"<input[^>]*>", form):
            if 'type="checkbox"' not in tag:
                value = re.search(r' value="([^"]*)"', tag)
                name = re.search(r' name="([^"]*)"', tag)[1]
                posted.setdefault(name, []).append(html.unescape(value[1]) if value else "")
        posted |= dict(re.findall(r'<select[^>]* name="([^"]*)"(?:(?!</select>).)*value="(\w+)" selected', form, re.S))
        name, value = re.search(button, form).groups("")
        self.posted = posted | {name: html.unescape(value)} | entries
        response = self.client.post(self.url, self.posted)
        return self.visit(response.url) if response.status_code == 302 else self._read(response)

    def _read(self, response):
        self.status, self.html, self.url = response.status_code, response.text, response.request["PATH_INFO"]
        self.text = " ".join(html.unescape(strip_tags(self.html)).split())
        return self.text


class Sender(Browser):
    """Someone with no account, who has followed a link."""

    def __init__(self, address, run_jobs):
        super().__init__(Client(), run_jobs)
        self.visit(address)
        self.home = self.url

    def announce(self, size, name="orders.csv"):
        return self.client.post(f"{self.home}files/", json.dumps({"name": name, "size": size}), "application/json")

    def upload(self, content, name="orders.csv"):
        content = content.encode() if isinstance(content, str) else content
        place = self.announce(len(content), name).json()
        self.arrival = self.client.put(f"{place['files'][0]['url']}?offset=0", content)
        self.sent_id = place["url"].split("/")[-2]
        return self.visit(place["url"])

    def send(self, content=None, **entries):
        if content is not None:
            self.upload(content)
        return self.press("Send for review", **{"name": "A partner"} | entries)

    @property
    def sent(self):
        return SentFile.objects.get(pk=self.sent_id)


@pytest.fixture
def table(load):  # noqa: F811
    return load(ORDERS, name="orders", by=["id"]).table


@pytest.fixture
def sender_to(admin, run_jobs):
    """`sender_to(table)` has followed a new link, and `sender_to(table, like=other)` the other's."""

    def follow(table, like=None, **more):
        table.refresh_from_db()
        made = {"actor": admin, "table": table, "name": "North"} | more
        link, address = (like.link, like.address) if like else upload_links.create(**made)
        sender = Sender(address, run_jobs)
        sender.link, sender.address = link, address
        return sender

    return follow


@pytest.fixture
def sender(sender_to, table):
    return sender_to(table)


@pytest.fixture
def browser_of(client_of, run_jobs):
    return lambda user: Browser(client_of(user), run_jobs)
