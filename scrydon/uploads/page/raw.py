"""The first lines of a text file as they are, for the File tab."""

import re

from ingest.formats.decoding import guess_encoding, known_encoding
from ingest.formats.detection import binary_format
from ingest.formats.unpacking import unpack
from ingest.input_file import InputFile
from ingest.problems import Refusal

BYTES = 256 * 1024
LINES = 60
LONGEST_LINE = 2000


def first_lines(source: InputFile, encoding: str | None, member: str | None = None) -> list[str]:
    """Return the first lines of a file, or an empty list if it is not text."""
    try:
        content = unpack(source, member)
        head = content.head(BYTES)
        if binary_format(content, head):
            return []
    except Refusal:
        return []
    try:
        encoding = known_encoding(encoding or "")
    except Refusal:
        encoding = guess_encoding(head).encoding or "utf-8"
    text = head.decode(encoding, "replace").removeprefix("\ufeff").rstrip("\r\n")
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=LINES)[:LINES] if text else []
    return [line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "…" for line in lines]
