"""Candidates for a table whose field names run down its first column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from ingest.step_suggestions.grid import (
    MOST_COMPARED_ROWS,
    Candidate,
    SampleGrid,
    look_of,
    ramp,
    reads_as_names,
    regularity,
    share,
)
from ingest.steps import HeaderIntoRow, RowsIntoColumns, SplitColumn, Step, SwapRowsAndColumns
from ingest.steps.headers import names_category, names_period, period_of

_MOST_FIELDS = 120
"""A table with more rows than this is not taken to lie on its side."""
_MOST_COMPARED_COLUMNS = 40
_FIELD_NAMES = re.compile(
    r"(?i)(?:attribute|parameter|metric|feature|field|measure|indicator|variable|statistic|specification|kpi)s?"
)
"""The header of a column that lists the names of fields."""
_NAME_AND_VALUE = re.compile(r"([^\W\d][^:=]{0,40}?)\s*([:=])(?!//)")


def on_its_side(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose to swap rows and columns if the rows are more regular than the columns, and begin with field names."""
    if len(grid.columns) < 3 or not 2 <= grid.full_height <= _MOST_FIELDS:
        return
    first, *body = grid.columns[:_MOST_COMPARED_COLUMNS]
    names = [cell for cell in first.cells if cell]
    down, across = (
        regularity([each.looks for each in body]),
        regularity(list(zip(*(e.looks for e in body), strict=True))),
    )
    if not (down and across and names) or len(names) < 0.7 * grid.height:
        return
    typing_gain = (across.kind - down.kind) + (across.pattern - down.pattern)
    value_gain = (across.size - down.size) + (across.text - down.text)
    headers = [each.header for each in body] if grid.has_header else []
    naming_gain = reads_as_names(names) - (reads_as_names(headers) if headers else 0.3)
    corner_names_headers = names_period(first.header) and share([period_of(each) for each in headers]) > 0.5
    evidence = 1.1 * typing_gain + 0.5 * value_gain + 0.45 * naming_gain + 0.5 * corner_names_headers
    evidence += 0.3 * bool(_FIELD_NAMES.fullmatch(first.header)) + 0.1 * (len(grid.columns) > grid.full_height)
    is_header_like = ramp(len(set(names)) / len(names), 0.5, 0.85) * (1 if first.is_text else 0.4)
    enough = 0.7 if len(body) == 2 or grid.height == 2 else 1
    score = ramp(evidence, -0.25, 0.8) * is_header_like * enough * (0.8 if names_category(first.header) else 1)
    yield Candidate((SwapRowsAndColumns(),), "Swap rows and columns, since the field names run down the side.", score)


def names_and_values(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose a column for each name, if records are written one field a line, as `Age,36` or `Age: 36`."""
    says = "Turn the name and value rows into one row for each record."
    if len(grid.columns) == 1:
        yield from _pairs_in_one_column(grid, says)
    elif len(grid.columns) == 2:
        yield from _pairs_in_two_columns(grid, says)
    elif len(grid.columns) <= 6:
        yield from _pairs_after_a_record(grid, says)


def _pairs_in_one_column(grid: SampleGrid, says: str) -> Iterator[Candidate]:
    """Propose the steps for lines such as `Age: 36`."""
    (column,) = grid.columns
    lines = [column.header] * grid.has_header + [cell for cell in column.cells if cell]
    found = [match for line in lines if (match := _NAME_AND_VALUE.match(line))]
    if found and len(found) >= 0.9 * len(lines):
        has_title = grid.has_header and not _NAME_AND_VALUE.match(column.header)
        split = SplitColumn(column.key if has_title else "Column 1", found[0][2], ("Field name", "Field value"))
        steps: tuple[Step, ...] = (*(() if has_title else (HeaderIntoRow(),)), split, RowsIntoColumns(*split.into))
        yield Candidate(steps, says, _repeats_as_records([match[1] for match in found]))


def _pairs_in_two_columns(grid: SampleGrid, says: str) -> Iterator[Candidate]:
    """Propose the steps for rows such as `Age,36`."""
    names, values = grid.columns
    is_header_data = not grid.has_header or names.header in names.cells
    rows = [(names.header, values.header)] * (is_header_data and grid.has_header)
    rows += [row for row in zip(names.cells, values.cells, strict=True) if row[0]]
    steps: tuple[Step, ...] = (RowsIntoColumns(names.key, values.key),)
    if is_header_data:
        steps = (HeaderIntoRow(), RowsIntoColumns("Column 1", "Column 2"))
    evidence = (
        1.0 if is_header_data and grid.has_header else 0.2 + 0.6 * reads_as_names(list(dict(rows))) + _typing_gain(rows)
    )
    if names.is_text:
        yield Candidate(steps, says, min(evidence, 1) * _repeats_as_records([name for name, _ in rows]))


def _pairs_after_a_record(grid: SampleGrid, says: str) -> Iterator[Candidate]:
    """Propose the step for rows such as `Ada,Age,36`, whose first cells say which record they belong to."""
    *others, names, values = grid.columns
    records = list(zip(*(each.cells for each in others), strict=True))
    runs = sum(1 for _ in groupby(records))
    is_each_name_once = len(set(zip(records, names.cells, strict=True))) == grid.height
    if names.is_text and is_each_name_once and 2 <= runs == len(set(records)) <= grid.height / 2:
        gain = _typing_gain(list(zip(names.cells, values.cells, strict=True)))
        repeats = len(set(names.cells)) <= grid.height / 2
        yield Candidate((RowsIntoColumns(names.key, values.key),), says, ramp(gain, 0.2, 0.9) * repeats)


def _repeats_as_records(names: Sequence[str]) -> float:
    """Return, from 0 to 1, how nearly the names are the same few again and again, each record with the same first."""
    records: list[list[str]] = []
    for name in names:
        if name == names[0]:
            records.append([])
        records[-1].append(name)
    if len(records) < 2 or len(set(names)) < 2 or any(len(set(each)) < len(each) for each in records):
        return 0.0
    return ramp(len(names) / (len(records) * len(set(names))), 0.3, 0.8)


def _typing_gain(rows: Sequence[tuple[str, str]]) -> float:
    """Return how much more regular the values are in a column for each name than in one column."""
    by_name = defaultdict(list)
    for name, value in rows[: 2 * MOST_COMPARED_ROWS]:
        by_name[name].append(look_of(value))
    apart, together = regularity(list(by_name.values())), regularity([list(chain(*by_name.values()))])
    return (apart.kind - together.kind) + (apart.pattern - together.pattern) if apart and together else 0.0
