"""The note in which a download of bad rows says how its file wrote numbers and dates, so that it is read alike again.

It ends each row's reason, as in `[Read with: decimal comma; day first]`. Where the file's columns differ, it names
them, as in `[Read with: decimal comma in "net", "tax"; decimal point in "rate"]`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import polars as pl

from ingest.problems import Problem, Refusal
from ingest.schema import Edit

_WORDS = {
    ("decimal_mark", "."): "decimal point",
    ("decimal_mark", ","): "decimal comma",
    ("date_order", "dmy"): "day first",
    ("date_order", "mdy"): "month first",
    ("date_order", "ymd"): "year first",
    ("century", "past"): "two-digit years in the past",
    ("century", "future"): "two-digit years in the future",
    ("negative_mark", "DR"): "DR negative",
    ("negative_mark", "CR"): "CR negative",
}
_MONTHS = "months of the language "
_OPENING = "[Read with: "
_AS_THE_TABLE = "the table's conventions"
AS_THE_TABLE = f"{_OPENING}{_AS_THE_TABLE}]"
"""The note of rows that are mended in History, where what is typed is read as the table's files are."""
_HEADER = r'"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"'
_CLAUSE = re.compile(rf"({'|'.join(_WORDS.values())}|{_MONTHS}[a-z]+)((?:(?: in|,) {_HEADER})*)")


@dataclass(frozen=True)
class Conventions:
    """How a file writes its values, as the settings of `Options` and the fields of `Edit` would say it."""

    of_file: dict[str, str] = field(default_factory=dict)
    by_header: dict[str, dict[str, str]] = field(default_factory=dict)
    follows_table: bool = False
    """Whatever is not said is as in the table. Otherwise it is unknown, since a note may have been deleted."""


def write(edits: Mapping[str, Edit], unsettled: Collection[str] = ()) -> str:
    """Return the note for columns that keep these edits, by header, or empty text if there is nothing to say.

    The `unsettled` settings have a question open in some column, so they are not stated for the whole file.
    """
    headers: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for header, edit in edits.items():
        for convention in edit.given().items():
            headers[convention].append(header)
    settings, clauses = [setting for setting, _ in headers], []
    for (setting, value), own in headers.items():
        words = _MONTHS + value if setting == "month_language" else _WORDS[setting, value]
        named = ", ".join(json.dumps(each, ensure_ascii=False) for each in own)
        clauses.append(words if settings.count(setting) == 1 and setting not in unsettled else f"{words} in {named}")
    return f"{_OPENING}{'; '.join(clauses)}]" if clauses else ""


def notes_in(reasons: pl.Series) -> set[str]:
    """Return the different notes that these reasons end in."""
    note = rf'{re.escape(_OPENING)}((?:[^"\]]|{_HEADER})*)\]\s*$'
    return set(reasons.cast(pl.String).str.extract(note).drop_nulls().unique())


def read(notes: Collection[str]) -> Conventions:
    """Return what the notes of one file say, or raise a Refusal if they contradict each other."""
    found = Conventions(follows_table=_AS_THE_TABLE in notes)
    meanings = {words: convention for convention, words in _WORDS.items()}
    for words, named in (clause for note in sorted(notes) for clause in _CLAUSE.findall(note)):
        setting, value = meanings.get(words) or ("month_language", words.removeprefix(_MONTHS))
        headers = map(json.loads, re.findall(_HEADER, named))
        for said in [found.by_header.setdefault(each, {}) for each in headers] or [found.of_file]:
            if said.setdefault(setting, value) != value:
                raise mixed_downloads()
    if any(
        found.of_file.get(name, value) != value for said in found.by_header.values() for name, value in said.items()
    ):
        raise mixed_downloads()
    return found


def mixed_downloads() -> Refusal:
    """Return the refusal for bad rows of several files that were pasted together, and cannot be read in one way."""
    message = "These bad rows come from files that write numbers or dates in different ways."
    return Refusal(Problem("mixed-bad-rows", message, "Upload each download by itself."))
