"""Candidates for a table whose labels are written once: beside the first row of a group, or in a row above it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ingest.layout.kinds import NUMBER, TEXT, kind_of
from ingest.step_suggestions.grid import Candidate, GridColumn, SampleGrid, ramp, share
from ingest.steps import FillDown, HeadingsIntoColumn
from ingest.steps.headers import names_period, period_of
from ingest.steps.step import in_sentence, listed

_MOST_COLUMNS = 40
_MOST_LABEL_COLUMNS = 6


def _filled_in_each_row(grid: SampleGrid) -> list[int]:
    rows = zip(*(column.cells for column in grid.columns[:_MOST_COLUMNS]), strict=True)
    return [len(row) - row.count("") for row in rows]


def section_headings(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose a column for the headings, if rows that hold only a text stand above runs of full rows."""
    counts = _filled_in_each_row(grid)
    for place, column in enumerate(grid.columns[:2]):
        is_heading = [count == 1 and bool(cell) for count, cell in zip(counts, column.cells, strict=True)]
        headings = [row for row, is_one in enumerate(is_heading) if is_one]
        full = [count for count in counts if count > 1]
        if not headings or len(full) < max(len(headings), 2):
            continue
        leads = share([row + 1 < grid.height and counts[row + 1] > 1 for row in headings])
        is_text = share([kind_of(column.cells[row]) == TEXT for row in headings[:50]])
        # Where rows often have few values, one with a single value is nothing special.
        stands_out = 0.6 + 0.4 * share([count > 2 for count in full])
        on_top = 1.0 if headings[0] == 0 else 0.75 if headings[0] <= 2 or len(headings) > 2 else 0.5
        enough = {1: 0.55, 2: 0.95}.get(len(headings), 1.0)
        score = 0.98 * ramp(leads, 0.2, 0.75) * (0.6 + 0.4 * is_text) * stands_out * on_top * enough * 0.9**place
        step = HeadingsIntoColumn(column.key, grid.free_header("Section"))
        says = f"Turn the headings in {in_sentence(column.key)} into a column."
        yield Candidate((step,), says, score, (column.key,), headings[0])


def labels_written_once(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose to fill down the columns at the left that have a value only where a group of rows begins."""
    counts = _filled_in_each_row(grid)
    found: list[tuple[GridColumn, float]] = []
    full: list[GridColumn] = []
    for column in grid.columns[: min(_MOST_LABEL_COLUMNS, len(grid.columns) - 1)]:
        if score := _is_written_once(column, counts):
            if found and _begins_anew(column, [bool(cell) for cell in found[-1][0].cells]):
                found.append((column, score))
            elif not found:
                is_within_groups = all(
                    sum(starts) > 1 and _begins_anew(column, starts) for starts in map(_changes, full)
                )
                found.append(
                    (column, score * (1 if not full else 0.75 if is_within_groups else 0.5 / len(full) ** 0.5))
                )
        elif any(column.cells):
            if found:
                break
            full.append(column)
    for size in dict.fromkeys([len(found), 1]) if found else ():
        keys = tuple(column.key for column, _ in found[:size])
        score = found[0][1] * (1 if size == len(found) else 0.8)
        row = max(found[0][0].cells.index("") - 1, 0)
        yield Candidate((FillDown(keys),), f"Fill {listed(keys)} down.", score, keys, row)


def _changes(column: GridColumn) -> list[bool]:
    """Tell for each row whether its value differs from the one above."""
    return [above != cell for above, cell in pairwise(["", *column.cells])]


def _begins_anew(column: GridColumn, group_starts: Sequence[bool]) -> bool:
    """Tell whether a column has a value wherever a wider group begins, as a month has with each quarter."""
    return all(cell for cell, is_start in zip(column.cells, group_starts, strict=True) if is_start)


def _is_written_once(column: GridColumn, counts: Sequence[int]) -> float:
    """Return, from 0 to 1, how much a column's empty cells look as if they meant the same as above."""
    cells = [cell for cell, count in zip(column.cells, counts, strict=True) if count]
    labels = [cell for cell in cells if cell]
    if not labels or len(labels) == len(cells) or not (cells[0] or (len(cells) > 3 and cells[1])):
        return 0.0
    # Somebody who writes a label only once does not write it twice running.
    is_once = 1 - ramp(share([above == below for above, below in pairwise(labels)]), 0.1, 0.4)
    gaps = len(cells) - len(labels)
    has_gaps = ramp(gaps / len(cells), 0.03, 0.25) * (0.5 if gaps == 1 else 1)
    is_beside_values = share([count > 1 for cell, count in zip(column.cells, counts, strict=True) if cell])
    is_label = 0.75 if column.kind == NUMBER and not _are_periods(column.header, labels) else 1.0
    # A single value above a long empty column is more likely a note.
    enough = (1 if len(labels) > 1 else 0.65 if len(cells) < 30 else 0.4) * (1 if cells[0] else 0.6)
    return 0.95 * is_once * has_gaps * (0.5 + 0.5 * is_beside_values) * is_label * enough


def _are_periods(header: str, labels: Sequence[str]) -> bool:
    """Tell whether a column holds periods, such as years, by its header or by its first labels."""
    return bool(names_period(header)) or all(period_of(label) for label in labels[:10])
