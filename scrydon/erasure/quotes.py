"""Taking the person out of the JSON in which the catalog keeps requests, recipes, schemas and row filters.

Only the fields that can quote a cell are changed. The others hold names and codes, which a value such as `Max` or
`Date` must not damage.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from ingest.steps import AnyStep
from ingest.types import TEXTS
from scrydon.erasure.search import MARK, Search
from scrydon.tables.records import plain

_CELLS = {"value", "values", "old", "new"}
"""The fields that hold one cell, in a fix, a correction, a filter or an example."""
_TYPED_TEXT = {"description", "file_name", "where", "reason", "source", "file", "label", "meaning", "note"}
_OWN_TEXT = {"summary", "message"}
"""Scrydon's own sentences. A short number in them is a count."""
_LISTS = {"allowed", "null_words"}
_RULES = {"min", "max", "pattern", "condition"}


def _never(_: str) -> bool:
    return False


@dataclass(frozen=True)
class Redactor:
    """Takes the values of a search out of stored JSON, along with the person's other cells."""

    search: Search
    is_their_cell: Callable[[str], bool] = _never
    """Tells whether only the person's rows had this cell. Records of the past lose it."""
    is_their_secret: Callable[[str], bool] = _never
    """Likewise, for cells of sensitive columns alone. Steps, rules and row filters, which go on working, lose it."""

    def redacted(self, data: Any, field: str = "") -> Any:
        """Return the data, which stands in the named field, without the person."""
        if isinstance(data, str):
            return self._text(data, field)
        if isinstance(data, list):
            if field in _LISTS:
                return [each for each in data if not self._is_secret(each)]
            return self._steps(data) if field == "steps" else [self.redacted(each, field) for each in data]
        if isinstance(data, dict):
            if isinstance(data.get("tests"), list) and "is_broken" in data:
                return self._row_filter(data)
            return {name: self.redacted(each, name) for name, each in data.items()}
        return data

    def _text(self, text: str, field: str) -> str:
        distinctive = self.search.distinctive
        if field in _CELLS:
            return MARK if self.is_their_cell(text) or self.search.is_value(text) else distinctive.blanked(text)
        if field in _RULES:  # A rule with a hole in it would mean something else, so all of it goes.
            return "" if distinctive.is_in(re.sub(r"\\(\W)", r"\1", text)) else text
        if field in _TYPED_TEXT:
            return self.search.blanked(text)
        return distinctive.blanked(text) if field in _OWN_TEXT else text

    def _is_secret(self, text: str) -> bool:
        return self.search.is_value(text) or self.search.distinctive.is_in(text) or self.is_their_secret(text)

    def _steps(self, stored: list[Any]) -> Any:
        steps = msgspec.convert(stored, list[AnyStep])
        if not (erased := {value for step in steps for value in step.held_values() if self._is_secret(value)}):
            return stored
        return plain([kept for step in steps if (kept := step.without_values(erased))])

    def _row_filter(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Return a row filter without the person. If it would then mean something else, it lets no row through."""
        tests, is_broken = [], stored["is_broken"]
        for test in stored["tests"]:
            has_others = any(
                (each["column"], each["operator"]) == (test["column"], "eq") and not self._is_secret(each["value"])
                for each in stored["tests"]
            )
            if not self._is_secret(test["value"]):
                tests.append(test)
            elif not (test["operator"] == "eq" and has_others):
                tests.append(test | {"value": MARK})
                # Other rows may have the mark in the value's place, so only "is not" still keeps back what it did.
                is_text = stored["types"].get(test["column"], {}).get("name") in TEXTS
                is_broken = is_broken or not (is_text and test["operator"] == "ne")
        return stored | {"tests": tests, "is_broken": is_broken}


def texts_in(data: Any) -> Iterator[str]:
    """Yield every text in the data, other than the names of its fields."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from texts_in(each)
