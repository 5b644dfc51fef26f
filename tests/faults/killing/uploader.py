"""A person at the web app, who does what the page allows and comes back to it after a failure."""

import json
import re
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4
from zlib import crc32

from django.conf import settings

from scrydon.uploads.models import Draft
from tests.faults.drafts import signed_in
from tests.servers import wait_for

PIECES = 8
CSRF_SECRET = "0123456789abcdef" * 2


class Uploader:
    def __init__(self, user, team, trial, server):
        session = signed_in(user).cookies[settings.SESSION_COOKIE_NAME].value
        cookies = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={CSRF_SECRET}"
        self.headers = {"Cookie": cookies, "X-CSRFToken": CSRF_SECRET}
        self.team, self.trial, self.server, self.table = team, trial, server, trial.table
        self.draft, self.arrived, self.key = None, False, uuid4()

    def go_on(self):
        if self.trial.write == "restore":
            self._ask(f"/tables/{self.table.pk}/history/1/restore/", {"once": self.key})
            return
        if not self.arrived:
            self._send()
        wait_for(self._confirm, seconds=60)

    def _send(self):
        content = self.trial.file.read_bytes()
        files = [{"name": "t.csv", "size": len(content)}]
        wanted = {"files": files, "team": self.team.pk, "table": self.table and str(self.table.pk)}
        if draft := Draft.objects.unfinished().first():  # Home lists it, and the person chooses the file again.
            length = draft.files[0].received
            wanted |= {"draft": str(draft.pk), "beginnings": [{"length": length, "crc32": crc32(content[:length])}]}
        if not self.draft or "Uploading" in self._ask(self.draft):
            started = json.loads(self._ask("/uploads/", json.dumps(wanted).encode()))
            self.draft, (place,), step = started["url"], started["files"], len(content) // PIECES + 1
            self._ask(f"{self.draft}choices/", {"mode": self.trial.mode})
            for offset in range(place["received"], len(content), step):
                address = f"{place['url']}?offset={offset}&attempt={place['attempt']}"
                self._ask(address, content[offset : offset + step], "PUT")
        self.arrived = True

    def _confirm(self):
        """True once the draft's address leads to the table."""
        button = re.search(r'<button id="confirm"[^>]* value="([^"]*)"[^>]*>', self._ask(self.draft))
        if button and "aria-disabled" not in button[0]:
            self._ask(f"{self.draft}confirm/", {"check": button[1]})
        return not button

    def _ask(self, path, body=None, method=None):
        data = urlencode(body).encode() if isinstance(body, dict) else body
        kind = {"Content-Type": "application/octet-stream"} if isinstance(body, bytes) else {}
        request = Request(self.server.url + path, data, self.headers | kind, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return response.read().decode()
