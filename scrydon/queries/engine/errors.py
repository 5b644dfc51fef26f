"""DuckDB's errors, as the `Failed` message that the site turns into a problem."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import duckdb

from scrydon.queries.messages import Failed

LONGEST_MESSAGE = 500
_NOT_THE_QUERYS_FAULT = {"Out of Memory": "memory", "IO": "storage", "INTERNAL": "crash", "FATAL": "crash"}


class Stop(Exception):
    """The query cannot be answered."""

    def __init__(self, failed: Failed) -> None:
        super().__init__(failed)
        self.failed = failed


def offset_in(sql: str, position: int | str | None) -> int | None:
    """Return how many characters come before a position that DuckDB gives in bytes, or None if it is outside."""
    encoded = sql.encode()
    if position is None or not 0 <= int(position) <= len(encoded):
        return None
    return len(encoded[: int(position)].decode(errors="ignore"))


def wrong(details: Mapping[str, Any], sql: str, shift: int = 0) -> Failed:
    """Describe an error that DuckDB gave as JSON. `shift` is the position of `sql` in the text that it was given."""
    offset = offset_in(sql, int(details["position"]) - shift if "position" in details else None)
    if details.get("error_subtype") == "COLUMN_NOT_FOUND":
        alike = details.get("candidates", "").split(",")[0].rpartition(".")[2]
        fix = f"Did you mean {alike}?" if alike else "Text goes in single quotes."
        return Failed("wrong", f"There is no column named {details['name']!r}.", fix, offset)
    text = details.get("error_message") or details.get("exception_message", "")
    message = " ".join(re.split(r"\n\s*Candidate (?:functions|bindings):", text)[0].split())
    if len(message) > LONGEST_MESSAGE:
        message = message[:LONGEST_MESSAGE] + "…"
    return Failed("wrong", f"{message[:1].upper()}{message[1:].rstrip('.!')}.", offset=offset)


def failure_of(error: Exception, sql: str, shift: int, files: Iterable[str]) -> Failed:
    """Describe an error that was raised while the query ran. One that names a part's file is never passed on."""
    text = str(error)
    if isinstance(error, MemoryError):
        return Failed("memory")
    if any(file.rpartition("/")[2] in text for file in files):
        return Failed("storage")
    try:
        details = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        kind = details["exception_type"]
    except (ValueError, KeyError):
        if isinstance(error, duckdb.ProgrammingError):  # DuckDB's Python module gives some as text, with no position.
            return wrong({"error_message": text.partition("Error: ")[2].partition("\n\nLINE")[0]}, sql)
        return Failed("crash", type(error).__name__)
    return Failed(_NOT_THE_QUERYS_FAULT[kind], kind) if kind in _NOT_THE_QUERYS_FAULT else wrong(details, sql, shift)
