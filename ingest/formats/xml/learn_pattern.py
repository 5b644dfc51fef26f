"""Learns the pattern that the next XML rows probably have, from those that were read element by element."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from ingest.formats.xml.fields import ElementFields, Member
from ingest.formats.xml.parsing import Element
from ingest.formats.xml.row_pattern import JsonTemplates, Prefixes, RowPattern
from ingest.formats.xml.runs import RowRun

_MOST_MEMBERS = 500
_MISSES_BEFORE_BACKING_OFF = 8
"""After this many runs in a row that fit no form, only one in so many is tried."""


class PatternLearner:
    """Keeps the order in which rows have their members, and tries the pattern for it on new rows."""

    def __init__(self, fields: ElementFields) -> None:
        self._fields = fields
        self._order = tuple(fields.names)
        self._earlier: dict[Member, dict[Member, None]] | None = {}
        """By member, those that have stood just before it. None once the rows have disagreed."""
        self._templates: tuple[Prefixes, JsonTemplates] | None = None
        self._misses = 0

    def fit(self, rows: list[Element]) -> tuple[RowPattern, RowRun] | None:
        """Return the pattern and the cells of these rows, or None unless they all fit it."""
        self._misses += 1
        if self._misses > _MISSES_BEFORE_BACKING_OFF and self._misses % _MISSES_BEFORE_BACKING_OFF:
            return None
        if not (row_pattern := self._of(rows[0])) or not (run := row_pattern.parsed_rows(rows)):
            return None
        self._misses = 0
        return row_pattern, run

    def _of(self, row: Element) -> RowPattern | None:
        """Return the pattern to try on this row and its siblings, or None if no pattern can serve."""
        parent, fields = row.getparent(), self._fields
        if parent is None or not 0 < len(fields.names) <= _MOST_MEMBERS or row.tag in fields.names:
            return None
        prefixes = tuple(parent.nsmap.items())
        if not self._templates or self._templates[0] != prefixes:
            self._templates = prefixes, JsonTemplates(fields, prefixes)
        members = tuple(member for member in dict.fromkeys([*self._order, *fields.names]) if member in fields.names)
        return RowPattern(row.tag, members, fields.nested_tags, *self._templates)

    def learn(self, rows: Iterable[Iterable[Member]]) -> None:
        """Learn an order of members that all rows keep.

        Rows `a, c` and then `a, b, c` show that `b` comes before `c`.
        """
        if self._earlier is None or len(self._fields.names) > _MOST_MEMBERS:
            return
        for members in dict.fromkeys(map(tuple, rows)):
            for before, member in pairwise(members):
                self._earlier.setdefault(member, {})[before] = None
        try:
            self._order = tuple(TopologicalSorter(self._earlier).static_order())
        except CycleError:
            self._earlier = None
