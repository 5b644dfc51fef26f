"""The owner, at the server's pages and its API, without a browser."""

import json
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.waits import LONGEST_WAIT

POLL_SECONDS = 0.1
READ_AT_ONCE = 1024 * 1024


@dataclass(frozen=True)
class Visitor:
    """A signed-in owner who makes plain HTTP requests to the server."""

    url: str
    team: str
    token: str
    cookies: dict[str, str]

    def visit(self, path: str, form: dict[str, str] | None = None) -> None:
        """Request a page and read the answer to its end. A form is posted as the confirmation page posts it."""
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        if form:
            headers |= {"X-CSRFToken": self.cookies["scrydon_csrf"], "HX-Request": "true", "HX-Target": "draft"}
        with self._open(Request(self.url + path, urlencode(form).encode() if form else None, headers)) as answer:
            assert answer.url == self.url + path, f"{path} led to {answer.url}"
            while answer.read(READ_AT_ONCE):
                pass

    def api(self, method: str, path: str, file: Path | None = None, body: object = None) -> Any:
        """Make a request to the API with the owner's token. It sends a file, a `body` as JSON, or nothing."""
        request = Request(f"{self.url}/api{path}", headers={"Authorization": f"Bearer {self.token}"}, method=method)
        with ExitStack() as stack:
            if file:
                request.data = stack.enter_context(file.open("rb"))
                request.add_header("Content-Length", str(file.stat().st_size))
                request.add_header("Content-Type", "application/octet-stream")
            elif body is not None:
                request.data = json.dumps(body).encode()
                request.add_header("Content-Type", "application/json")
            return json.load(stack.enter_context(self._open(request)))

    def upload(self, file: Path, table: str = "") -> str:
        """Upload a file as a draft for this table or for a new one, and return the draft's id."""
        return str(self.api("POST", f"/teams/{self.team}/drafts?file_name={file.name}&table={table}", file)["id"])

    def is_checking(self, draft: str) -> bool:
        """Tell whether a draft's check is still running."""
        return bool(self.api("GET", f"/drafts/{draft}")["state"] == "checking")

    def wait_for_check(self, draft: str) -> None:
        """Return once a draft's check has ended."""
        deadline = time.monotonic() + LONGEST_WAIT
        while self.is_checking(draft):
            assert time.monotonic() < deadline, "The check never ended."
            time.sleep(POLL_SECONDS)

    def _open(self, request: Request) -> Any:
        return build_opener(ProxyHandler({})).open(request, timeout=LONGEST_WAIT)
