"""Candidates for flaws within a column's cells: several values in one cell, and one value in several spellings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import fmean

import msgspec

from ingest.column_types import as_text
from ingest.layout.kinds import NUMBER, TEXT, kind_of
from ingest.step_suggestions.grid import Candidate, GridColumn, SampleGrid, agreement, pattern_of, ramp, share
from ingest.steps import Expand, MergeSpellings, RowForEachItem, Step
from ingest.steps.headers import words_of
from ingest.steps.merge_spellings import propose_groups
from ingest.steps.step import in_sentence, listed

_SEPARATORS = {
    ",": 1.0,
    ";": 1.0,
    "|": 1.0,
    "、": 1.0,
    "•": 1.0,
    "\n": 0.85,
    "/": 0.7,
    " & ": 0.6,
    " and ": 0.5,
    "+": 0.6,
}
"""Each with how surely it parts the items of a list."""
_MOST_LISTS = 60
_MOST_TEXT_COLUMNS = 40
_LONGEST_LIST = 2000
_ONE_VALUE = {"address", "location", "description", "comment", "comments", "note", "notes", "remarks", "text"}
"""Words in the header of a column whose commas are only punctuation."""
_POSITIONS = {"coordinates", "coords", "bbox", "bounds", "latlng", "latlon", "lonlat", "centroid"}
_MOST_DIMENSIONS = 4
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_END_OF_A_NAME = re.compile(r"(?i)(?:inc|ltd|llc|llp|plc|gmbh|corp|co|sons|jr|sr|the)\.?")
"""`Acme, Inc.` and `Smith & Sons` are one name each."""
_QUANTITY = re.compile(r"[\d.]+ ?(?P<unit>[a-z]+)")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d,])")


def nested_lists(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose a row for each item of a JSON or XML list, also of one inside an object, as in `<lines><line>`."""
    for column in grid.columns:
        nested = [(row, cell) for row, cell in enumerate(column.cells) if cell[:1] in ("[", "{")][:_MOST_LISTS]
        for row, cell in nested:
            value = None
            with suppress(msgspec.DecodeError, RecursionError):
                value = msgspec.json.decode(cell)
            steps: tuple[Step, ...] = ()
            key = column.key
            if isinstance(value, dict) and len(value) == 1:
                ((name, value),) = value.items()
                steps, key = (Expand((key,)),), f"{key}.{name}"
            if isinstance(value, list) and len(value) > 1:
                if _is_position(key, value, [cell for _, cell in nested]):
                    break
                score = 0.95 if isinstance(value[0], dict) else 0.7 if isinstance(value[0], str) else 0.55
                says = f"Make a row for each item in {in_sentence(column.key)}."
                yield Candidate((*steps, RowForEachItem(key)), says, score, (column.key,), row)
                break


def _is_position(key: str, items: Sequence[object], cells: Sequence[str]) -> bool:
    """Tell whether a list's numbers have their meaning from their place in it, as those of `[-116.7, 33.4]` do.

    Either the header says so, or every row has the same few fractions.
    """
    if any(isinstance(item, str | dict) for item in items):
        return False
    is_same_length = len(cells) > 2 and len({cell.count(",") for cell in cells}) == 1
    are_few_fractions = len(items) <= _MOST_DIMENSIONS and any(isinstance(item, float) for item in items)
    return not _POSITIONS.isdisjoint(words_of(key)) or (is_same_length and are_few_fractions)


def lists_in_text(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose a row for each item of cells such as `red, green, blue`."""
    scored = 0
    for column in grid.columns:
        joined = "".join(column.cells)
        for separator, sureness in _SEPARATORS.items():
            if separator in joined and scored < _MOST_TEXT_COLUMNS and len(grid.columns) > 1:
                scored += 1
                if rows := _rows_with_lists(column, separator):
                    score = sureness * _is_list_column(column, separator, rows)
                    says = f"Make a row for each item in {in_sentence(column.key)}."
                    yield Candidate((RowForEachItem(column.key, separator),), says, score, (column.key,), rows[0])


def _rows_with_lists(column: GridColumn, separator: str) -> list[int]:
    """Return the rows with the separator, unless it is mostly part of a number, a date, a path or JSON."""
    rows = [row for row, cell in enumerate(column.cells) if separator in cell.strip(separator)]
    cells = [column.cells[row] for row in rows[:_MOST_LISTS]]
    is_list = [
        len(cell) <= _LONGEST_LIST
        and not cell.startswith(("[", "{", "/"))
        and kind_of(cell) == TEXT
        and separator in _THOUSANDS.sub("", cell)
        for cell in cells
    ]
    return rows if share(is_list) >= 0.4 else []


def _is_list_column(column: GridColumn, separator: str, rows: Sequence[int]) -> float:
    """Return, from 0 to 1, how much more regular the column's items are than its cells."""
    cells = list(dict.fromkeys(column.cells[row][:_LONGEST_LIST] for row in rows))[:_MOST_LISTS]
    lists = [[item.strip() for item in cell.split(separator) if item.strip()][:30] for cell in cells]
    lists = [each for each in lists if len(each) > 1 and not _END_OF_A_NAME.fullmatch(each[-1])]
    if not lists:
        return 0.0
    singles = [cell for cell in column.cells if cell and separator not in cell]
    items = [item for each in lists for item in each]

    # The items of a list are of one sort, whereas the parts of `12 High St, Leeds` or `May 1, 2020` are not.
    one_sort = fmean(agreement([_sort_of(item) for item in each]) for each in lists)
    is_whole = 1 - share([item.count("(") != item.count(")") for item in items])
    is_short = 1 - ramp(fmean(len(item.split()) for item in items), *((3.5, 8) if separator == "," else (6, 14)))
    evidence = _evidence_of_lists(column.header, lists, singles)
    is_common = (
        0.55 + 0.35 * ramp(len(rows) / (len(rows) + len(singles)), 0.02, 0.2) + 0.1 * len(rows) / len(column.cells)
    )
    enough = {1: 0.55, 2: 0.85}.get(len(lists), 1.0)
    return min(evidence, 0.95) * ramp(one_sort, 0.2, 0.75) * is_whole * is_short * is_common * enough


def _evidence_of_lists(header: str, lists: Sequence[Sequence[str]], singles: Sequence[str]) -> float:
    """Add up what speaks for these cells being lists. `singles` are the column's cells that have no separator."""
    items = [item for each in lists for item in each]
    firsts, lasts = {each[0] for each in lists}, {each[-1] for each in lists}
    # The items of a list turn up alone or in another place, whereas `UK` in `Leeds, UK` is always last.
    alone, not_last = set(singles), {item for each in lists for item in each[:-1]}
    moves = share([each[-1] in alone or each[-1] in not_last for each in lists])
    is_always_last = len(lists) > 3 and len(lasts) < 0.8 * len(firsts) and moves < 0.15
    lengths = {len(each) for each in lists} | ({1} if singles else set())
    is_long = ramp(share([len(each) > 2 for each in lists]), 0, 0.25)
    is_plural = header.endswith(("s", "(s)")) and not header.endswith(("ss", "us"))
    is_numbers = all(kind_of(item) == NUMBER for item in items[:50])

    evidence = 0.3 + 0.25 * (len(lengths) > 1) + 0.22 * is_long + 0.3 * ramp(moves, 0, 0.4) + 0.12 * is_plural
    evidence += 0.15 * is_numbers * is_long - 0.3 * is_always_last
    evidence -= 0.35 * bool(_ONE_VALUE.intersection(words_of(header)))
    return evidence


def _sort_of(item: str) -> str:
    """Return what the items of one list share: how they begin, or their unit, in which `1 hour, 48 min` differ."""
    if quantity := _QUANTITY.fullmatch(item):
        return quantity["unit"].removesuffix("s")
    return "lower" if item[0].islower() else pattern_of(item)[:1]


def mixed_spellings(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose to merge spellings such as `USA`, `usa` and `U.S.A.`, in columns that hold a few values many times."""
    steps, row, score = [], grid.height, 0.0
    for column in [each for each in grid.columns[:200] if each.is_text][:_MOST_TEXT_COLUMNS]:
        # A space at the end of a cell cannot be seen, so it is enough to make another spelling.
        written = [cell.lstrip() if cell else "" for cell in as_text(column.values).to_list()]
        counts = Counter(filter(None, written))
        values = len({_NOT_ALPHANUMERIC.sub("", cell.casefold()) for cell in counts})
        is_list_of_names = values > 0.7 * counts.total() and len(counts) < 1.1 * values
        if values == len(counts) or is_list_of_names:
            continue
        proposed = [each for each in propose_groups([column.values]) if kind_of(each.group.into) == TEXT]
        # Single letters, as in the units `m` and `M`, often differ by their case alone.
        if groups := tuple(each.group for each in proposed if len(each.group.into) > 1):
            steps.append(MergeSpellings(column.key, groups))
            row = min(row, written.index(groups[0].spellings[0].lstrip()))
            score = max(score, 0.45 + 0.35 * ramp((len(counts) - values) / values, 0.02, 0.2))
    if keys := tuple(step.column for step in steps):
        yield Candidate(tuple(steps), f"Merge the spellings in {listed(keys)}.", score, keys, max(row - 1, 0))
