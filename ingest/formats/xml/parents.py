"""Gives each XML row the values of the elements around it, such as the `id` of the order that a line is in.

A parent may have a value after its rows, so the values are collected in a pass of their own.
"""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import polars as pl

from ingest import limits
from ingest.blocks import Cells, fields_for
from ingest.formats.content import Content
from ingest.formats.records import enforce_cell_size
from ingest.formats.xml.fields import data_attributes
from ingest.formats.xml.outline import Level, XmlOutline
from ingest.formats.xml.parsing import Element, local_name, parse_in_pieces
from ingest.options import Options

_Path = tuple[str, ...]
"""The names that lead from an element to one of its values. An attribute's name begins with `_ATTRIBUTE`."""
_ATTRIBUTE = "@"


@dataclass
class _OpenElement:
    """What is known of an element that is not a row, until it closes."""

    level: Level
    first_row: int
    values: dict[_Path, str] = field(default_factory=dict)
    tails: list[str] = field(default_factory=list)
    """The text that stands after each child."""
    children: Counter[str] = field(default_factory=Counter)


@dataclass
class _Stretches:
    """One column's values. Each holds for the rows from its start up to its end."""

    starts: "array[int]" = field(default_factory=lambda: array("q"))
    ends: "array[int]" = field(default_factory=lambda: array("q"))
    values: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ParentValues:
    """The values around the rows of a document, or of its beginning."""

    columns: dict[tuple[Level, _Path], pl.DataFrame]
    """For each, the `start`, the `end` and the `value` of its stretches of rows."""
    left_out: list[str]
    """The elements, as `<name>`, that repeat outside the rows, and so have no one value to give."""
    prefix: str

    @classmethod
    def read(cls, content: Content, row: Level, options: Options, up_to: int | None = None) -> "ParentValues":
        """Collect the values in the whole document, or in about its first `up_to` bytes."""
        collector = _Collector(row, bool(options.attributes))
        for tree in parse_in_pieces(content):
            deque(collector.take(tree), maxlen=0)
            if up_to is not None and tree.position >= up_to and tree.progress < 1:
                break
        collector.close_all()
        columns = {
            key: pl.DataFrame({"start": found.starts, "end": found.ends, "value": found.values})
            for key, found in sorted(collector.columns.items(), key=lambda each: each[0][0].depth)
            if not collector.repeats_on(*key)
        }
        for each in columns.values():
            enforce_cell_size(each.select("value"))
        return cls(columns, [f"<{name}>" for name in collector.left_out], options.attribute_prefix or "")

    def added_to(self, cells: Cells, first_row: int) -> Cells:
        """Return the block with these columns before its own. `first_row` counts the rows of the earlier blocks."""
        rows = pl.int_range(first_row, first_row + cells.height, eager=True)
        added = []
        for stretches in self.columns.values():
            places = stretches["end"].search_sorted(rows, "right").clip(upper_bound=stretches.height - 1)
            found = stretches[places].with_columns(row=rows)
            is_within = pl.col("row").is_between("start", "end", closed="left")
            added.append(found.select(pl.when(is_within).then("value")).to_series())
        # The rows' own columns have the first claim to a key.
        fields = fields_for([*(each.header for each in cells.columns), *self._headers()])[len(cells.columns) :]
        return replace(cells, columns=dict(zip(fields, added, strict=True)) | cells.columns)

    def _headers(self) -> Iterator[str]:
        """Yield headers such as `order._id` and `order.customer.name`."""
        for level, path in self.columns:
            yield ".".join([level.name, *(name.replace(_ATTRIBUTE, self.prefix) for name in path)])


class _Collector(XmlOutline):
    """Notes the values of the elements that the outline takes out of the tree.

    An element with rows in it gives its values to those rows. One without hands them up to its parent.
    """

    def __init__(self, row: Level, attributes: bool) -> None:
        super().__init__(row)
        self.columns: defaultdict[tuple[Level, _Path], _Stretches] = defaultdict(_Stretches)
        self.left_out: dict[str, None] = {}
        self._row_level, self._with_attributes = row, attributes
        self._stack: list[tuple[Element, _OpenElement]] = []
        self._repeated: set[tuple[Level, str]] = set()
        """Each parent that has had several children of one name, with that name."""
        self._handed_up: dict[tuple[Level, str], None] = {}

    def repeats_on(self, level: Level, path: _Path) -> bool:
        """Tell whether any element on the way from a parent to this value repeats anywhere."""
        above = [level, *(Level(level.depth + steps, name) for steps, name in enumerate(path, 1))]
        return any(pair in self._repeated for pair in zip(above, path, strict=False))

    def close_all(self) -> None:
        """Finish the elements that are still open where the reading has stopped."""
        while self._stack:
            self._close()
        self.left_out = dict.fromkeys(name for level, name in self._handed_up if (level, name) in self._repeated)

    def _take(self, parent: Element, level: Level, finished: bool) -> Iterator[list[Element]]:
        if len(self._stack) == level.depth:
            self._open_element(parent, level)
        tails = (child.tail for child in islice(parent, None if finished else max(len(parent) - 1, 0)))
        self._stack[level.depth][1].tails += [tail.strip() for tail in tails if tail and not tail.isspace()]
        yield from super()._take(parent, level, finished)
        if finished:
            self._close()

    def _open_element(self, element: Element, level: Level) -> None:
        opened = _OpenElement(level, self.counts[self._row_level])
        for name, value in data_attributes(element) if self._with_attributes else ():
            if value and not value.isspace():
                opened.values[(_ATTRIBUTE + local_name(name),)] = value
        if self._stack:
            above = self._stack[-1][1]
            above.children[level.name] += 1
            if above.children[level.name] > 1:
                self._repeated.add((above.level, level.name))
        self._stack.append((element, opened))

    def _close(self) -> None:
        element, closed = self._stack.pop()
        text = " ".join([(element.text or "").strip(), *closed.tails]).strip()
        values = closed.values | ({(): text} if text else {})
        end = self.counts[self._row_level]
        # The rows beside an element are counted before it is closed, but only one above them can hold them.
        if closed.level.depth < self._row_level.depth and end > closed.first_row:
            for path, value in values.items():
                column = self.columns[closed.level, path]
                column.starts.append(closed.first_row)
                column.ends.append(end)
                column.values.append(value)
            limits.COLUMNS.enforce(len(self.columns))
        elif values and self._stack and closed.level not in self._in_schema:
            above, name = self._stack[-1][1], closed.level.name
            self._handed_up[above.level, name] = None
            if (above.level, name) not in self._repeated:
                above.values |= {(name, *path): value for path, value in values.items()}
                limits.COLUMNS.enforce(len(above.values))
