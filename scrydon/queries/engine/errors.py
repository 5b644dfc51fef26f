"""DuckDB's errors, as the `Failed` message that the site turns into a problem."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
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
        return Failed("wrong", f"There is no column named {details['name']!r}.", _fix_for_column(details, sql), offset)
    text = details.get("error_message") or details.get("exception_message", "")
    message = " ".join(re.split(r"\n\s*Candidate (?:functions|bindings):", text)[0].split())
    if len(message) > LONGEST_MESSAGE:
        message = message[:LONGEST_MESSAGE] + "…"
    return Failed("wrong", f"{message[:1].upper()}{message[1:].rstrip('.!')}.", offset=offset)


def _fix_for_column(details: Mapping[str, Any], sql: str) -> str:
    """Return what to do about an unknown column. DuckDB's candidates are its nearest names, however far they are."""
    candidates = [each.rpartition(".")[2] for each in details.get("candidates", "").split(",")]
    if alike := get_close_matches(details["name"], candidates, 1):
        return f"Did you mean {alike[0]}?"
    return "If it is meant as text, put it in single quotes." if f'"{details["name"]}"' in sql else "Check the name."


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
