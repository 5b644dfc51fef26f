"""Cuts tables into sections at each repeat of a header, since `Sales` and `Returns` may share their columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice

from ingest.layout.grid import GridSource
from ingest.layout.labelling import LabelledTable, Window
from ingest.layout.rows import lone_text
from ingest.outline import NO_END, CellRange, Section

_MOST_SECTIONS = 200
"""The last section of a table with more takes in all the rest."""
_MOST_ROWS_BETWEEN = 30


def sections_of(source: GridSource, tables: Sequence[LabelledTable]) -> tuple[Section, ...]:
    """Return the sections of all the tables, from the top down and from left to right."""
    found = (section for table in tables if table.layout.columns for section in _sections(source, table))
    return tuple(sorted(found, key=lambda section: (section.area.top, section.area.left)))


def _sections(source: GridSource, table: LabelledTable) -> Iterator[Section]:
    """Yield the sections of one table."""
    layout = table.layout
    headers = _hashed(f"header {field.header}" for field in layout.fields)
    starts = [layout.start, *islice(_repeats(source, table), _MOST_SECTIONS)]
    title = layout.titles[-1] if layout.titles else ""

    def holds_data(row: int) -> bool:
        grid = source.grid(row, row + 1, layout.width).within(layout.bounds)
        return row not in table.labels and grid.empty_rows().is_empty()

    for start, following in zip(starts, [*starts[1:], None], strict=True):
        top = start + len(layout.header_rows)
        bottom, next_title = (table.bottom, "") if following is None else _gap_above(source, table, top, following)
        data_end = bottom
        while data_end > top and data_end != NO_END and not holds_data(data_end - 1):
            data_end -= 1
        yield Section(
            area=CellRange(start, layout.columns.start, max(bottom, start + 1), layout.columns.stop),
            data=range(top, data_end),
            headers=headers,
            title=_hashed(re.findall(r"\w+", title)),
            is_continued=following is not None,
        )
        title = next_title


def _repeats(source: GridSource, table: LabelledTable) -> Iterator[int]:
    """Yield the first row of each repeat of the table's header."""
    layout, free = table.layout, 0
    for start, grid in source.windows(layout.top, table.bottom, layout.width):
        for index in Window(grid.within(layout.bounds), layout).repeats:
            if start + index >= free:
                yield start + index
                free = start + index + len(layout.header_rows)


def _gap_above(source: GridSource, table: LabelledTable, top: int, header: int) -> tuple[int, str]:
    """Return where the empty rows and titles above a repeated header begin, and the title nearest to it."""
    start = max(top, header - _MOST_ROWS_BETWEEN)
    grid = source.grid(start, header, table.layout.width).within(table.layout.bounds)
    title = ""
    for row in reversed(range(start, header)):
        cells = grid.cells(row - start)
        is_title = lone_text(cells) and (row in table.labels or (not title and len(table.layout.columns) > 1))
        if any(cells) and not is_title:
            return row + 1, title
        title = title or lone_text(cells)
    return start, title


def _hashed(texts: Iterable[str]) -> tuple[str, ...]:
    """Return a short hash of each text, so that a title can be known again without being stored."""
    return tuple(sorted({blake2b(text.casefold().encode(), digest_size=4).hexdigest() for text in texts}))
