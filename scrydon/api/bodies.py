"""Reading a request's body. A file is the whole body, and is never in memory at once."""

from hashlib import sha256
from typing import Any

import msgspec
from django.http import HttpRequest
from ninja.parser import Parser

from ingest import disk, limits
from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath
from scrydon.uploads.staging import PIECE_BYTES, STAGED, Announced

CUT_OFF = Problem("cut-off", "Fewer bytes arrived than Content-Length said, so nothing was kept.", "Send it again.")
FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class StrictJson(Parser):
    """A parser that takes only valid JSON."""

    def parse_body(self, request: HttpRequest) -> Any:
        """Decode the body. The standard library would accept NaN and halves of characters, which cannot be stored."""
        return msgspec.json.decode(request.body)


def announced(request: HttpRequest, name: str) -> Announced:
    """Return the name and size of the file in the body, or raise a Refusal if it is not sent as plain bytes."""
    length = request.META.get("CONTENT_LENGTH", "")
    if not length.isdecimal():  # Django would hand on an empty body.
        fix = "Send one; curl --upload-file does for a file, but not for a pipe."
        raise Refusal(Problem("length-required", "The request has no Content-Length.", fix))
    if (request.content_type or "").startswith("multipart/"):
        fix = "Send the file itself as the body, as curl --upload-file does."
        raise Refusal(Problem("form-upload", "The file was sent inside a form.", fix))
    return Announced(name, int(length))


def save(request: HttpRequest, file: Announced, path: StoragePath) -> str:
    """Write the body to storage a piece at a time, and return its SHA-256."""
    limits.FILE_SIZE.enforce(file.size)
    STAGED.enforce(file.size)
    checksum, written = sha256(), 0
    disk.write_at(path, 0, b"")
    while piece := request.read(PIECE_BYTES):
        checksum.update(piece)
        disk.write_at(path, written, piece)
        written += len(piece)
    if written != file.size:
        raise Refusal(CUT_OFF)
    return checksum.hexdigest()
