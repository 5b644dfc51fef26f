"""Learns which elements a document has at which depth, and which of them make the rows."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from ingest import limits
from ingest.formats.records import enforce_record_size
from ingest.formats.xml.fields import data_attributes
from ingest.formats.xml.parsing import Element, PartialTree, local_name

_LEVELS_PER_COLUMN = 10
_WEIGHT_OF_CHILDREN = 5
_HAS_TEXT = etree.XPath("boolean(text()[normalize-space()])")
_SCHEMA_NAMESPACES = (
    "{http://www.w3.org/2001/XMLSchema}",
    "{urn:schemas-microsoft-com:xml-data}",
    "{uuid:BDC6E3F0-6DA3-11d1-A2A3-00AA00C14882}",  # ADO's recordsets
)
_EARLIER_ROWS = tuple(f"{{urn:schemas-microsoft-com:xml-diffgram-v1}}{name}" for name in ("before", "errors"))
"""After its rows, a .NET data set repeats those that were changed, as they were before."""


class Level(NamedTuple):
    """An element's depth and name, without its namespace."""

    depth: int
    name: str


class XmlOutline:
    """Takes finished elements out of a growing tree. It hands on the rows, and counts the rest."""

    def __init__(self, row: Level | None = None) -> None:
        self.row = row
        self.counts: Counter[Level] = Counter()
        self.repeating: set[Level] = set()
        self.with_data: dict[Level, None] = {}
        """The elements, other than rows, that have text or attributes of their own."""
        self.parents: set[Level] = set()
        self._in_schema: set[Level] = set()
        """The elements of an inline schema, which describe the rows and are not rows unless the person names them."""
        self._attributes: dict[Level, str] = {}
        """For the elements, other than rows, that have attributes, the name of the first."""
        self._position = self._taken_up_to = 0
        self._deepest = limits.NESTING.value
        self._open: dict[Element, set[str]] = {}

    def take(self, tree: PartialTree) -> Iterator[list[Element]]:
        """Yield runs of rows that share a parent. Each run is removed from the tree when the next is asked for."""
        enforce_record_size(tree.position - self._taken_up_to)
        self._position, root, finished = tree.position, tree.root, tree.finished
        level = Level(0, local_name(root.tag))
        self.counts[level] = 1
        if level != self.row:
            yield from self._take(root, level, finished)
        elif finished:
            yield [root]

    def count_rows(self, count: int) -> None:
        """Count rows that went round the parser, and so never entered the tree."""
        if self.row:
            self.counts[self.row] += count

    def _take(self, parent: Element, level: Level, finished: bool) -> Iterator[list[Element]]:
        """Yield the finished rows at any depth below `parent`, and remove its finished children."""
        if level.depth > self._deepest:
            limits.NESTING.enforce(level.depth)
        done = len(parent) if finished else max(0, len(parent) - 1)
        siblings = self._open.pop(parent, set())
        if len(parent):
            self.parents.add(level)
        if attributes := data_attributes(parent):
            self._attributes.setdefault(level, local_name(attributes[0][0]))
        if level in self._attributes or (parent.text or "").strip() or (len(parent) and _HAS_TEXT(parent)):
            self.with_data[level] = None
        rows = self._rows(parent, level.depth + 1, done)
        if rows and self.row:
            self._count(self.row, len(rows), siblings)
            if self.row not in self.parents and any(map(len, rows)):
                self.parents.add(self.row)
            yield rows
        if len(rows) < len(parent):
            yield from self._others([parent[-1]] if len(rows) == done else list(parent), level, siblings, finished)
        rows.clear()  # An element that Python no longer holds is freed at once, rather than moved.
        del parent[:done]
        if not finished:
            self._open[parent] = siblings

    def _others(self, some: list[Element], above: Level, siblings: set[str], finished: bool) -> Iterator[list[Element]]:
        """Count the children that are not rows, and yield the rows inside them."""
        for child in some:
            level = Level(above.depth + 1, local_name(child.tag))
            if child.tag in _EARLIER_ROWS:
                self.with_data[level] = None
            elif level != self.row:
                is_schema = child.tag.startswith(_SCHEMA_NAMESPACES)
                if above in self._in_schema or (is_schema and level.name.lower() == "schema"):
                    self._in_schema.add(level)
                elif self._in_schema:
                    self._in_schema.discard(level)
                closed = finished or child is not some[-1]
                if closed:
                    self._count(level, 1, siblings)
                yield from self._take(child, level, closed)

    def _rows(self, parent: Element, depth: int, done: int) -> list[Element]:
        """Return the finished children of `parent` that are rows."""
        if not self.row or self.row.depth != depth:
            return []
        rows = list(parent.iterchildren(f"{{*}}{self.row.name}"))
        return rows[:-1] if rows and done < len(parent) and rows[-1] is parent[-1] else rows

    def _count(self, level: Level, count: int, siblings: set[str]) -> None:
        """Count elements, and note that they repeat if one parent has several."""
        if count > 1 or level.name in siblings:
            self.repeating.add(level)
        siblings.add(level.name)
        self._taken_up_to = self._position
        self.counts[level] += count
        if self.counts[level] == count:
            limits.COLUMNS.enforce(len(self.counts) // _LEVELS_PER_COLUMN)

    def outside(self) -> list[str]:
        """Return the elements whose data is in no row, as `<name>`, or `<day date="…">` for one with attributes.

        A record beside the rows is named, not its fields.
        """
        depth = self.row.depth if self.row else 0
        levels = {level for level in self.with_data if level.depth <= depth}
        if len(levels) < len(self.with_data):
            levels |= {level for level in self.parents if level.depth == depth and level != self.row}
        return list(dict.fromkeys(map(self._as_tag, sorted(levels))))

    def _as_tag(self, level: Level) -> str:
        return f'<{level.name} {self._attributes[level]}="…">' if level in self._attributes else f"<{level.name}>"

    def nearest(self, name: str | None = None) -> Level | None:
        """Return the repeating element nearest the root.

        Of several, the weightiest wins: a feed's entries, not its links.
        """
        levels = [level for level in self.counts if level in self.repeating and name in (None, level.name)]
        levels = levels if name else [level for level in levels if level not in self._in_schema]
        return min(levels, key=lambda level: (level.depth, -self._weight(level)), default=None)

    def _weight(self, level: Level) -> int:
        """Return how much data a level seems to hold. An element with children counts several times."""
        return self.counts[level] * (_WEIGHT_OF_CHILDREN if level in self.parents else 1)

    def choose(self, name: str | None) -> Level | None:
        """Return the level of the rows: the one with this name, or the likeliest if no name is given."""
        if repeating := self.nearest(name):
            return repeating
        if name:
            return min((level for level in self.counts if level.name == name), default=None)
        return self._only_row()

    def _only_row(self) -> Level | None:
        """Return the row of a document in which nothing repeats.

        It is the root, or the one record that the root merely wraps, as in `<export><order>…</order></export>`.
        """
        levels = sorted(self.counts.keys() - self._in_schema)
        depths = Counter(level.depth for level in levels)
        for level, below in pairwise(levels):
            is_record = depths[below.depth + 1] or below in self._attributes
            if depths[below.depth] > 1 or level in self.with_data or not is_record:
                return level
        return levels[-1] if levels else None
