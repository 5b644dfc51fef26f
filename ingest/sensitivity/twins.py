"""Finding the columns that give a flagged column away, as a code does its label. A mask on only one hides nothing."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from ingest.sensitivity import table_words
from ingest.sensitivity.table_columns import TableColumn

COMPARED_ROWS = 300
FLAGGED_ON_EACH_SIDE = 15
"""Each column is compared with at most this many flagged ones, so that the time grows evenly with a table's width."""
FEWEST_REPEATS = 5
FEWEST_REPEATS_OF_A_CODE = 2
"""Fewer rows are enough under a header that speaks of a code or a label."""
MOST_CODES_FOR_A_LABEL = 3
"""A column with more is likely to number households or visits."""
ROWS_FOR_A_SLIP = 30
"""One row in this many may disagree, as after a typing error."""

_CODE_OR_LABEL = frozenset(table_words.CODE_OR_LABEL.split())


def find_twins(
    table: Sequence[TableColumn], flagged: Sequence[TableColumn]
) -> Iterator[tuple[TableColumn, TableColumn]]:
    """Yield each column without a kind that holds the same data as a flagged one, with that one."""
    places, rows = {column: place for place, column in enumerate(table)}, cache(_first_rows)
    flagged_places = [places[each] for each in flagged]
    for column in table:
        if column.kind or not column.values or column.is_date or _is_who(column):
            continue
        middle = bisect(flagged_places, places[column])
        near = flagged[max(0, middle - FLAGGED_ON_EACH_SIDE) : middle + FLAGGED_ON_EACH_SIDE]
        for other in sorted(near, key=lambda each: abs(places[each] - places[column])):
            if _is_named_alike(column, other) or _goes_with(column, rows(column), rows(other)):
                yield column, other
                break


def _is_who(column: TableColumn) -> bool:
    """Tell whether a column says who the person is. Where they have many rows, that goes with all else about them."""
    return column.words == ["id"] or column.says("PATIENTS", "PEOPLE", "OTHER_ROLES", "HOMES", "PLACES")


def _is_named_alike(column: TableColumn, other: TableColumn) -> bool:
    """Tell whether two headers differ only in words such as `code` and `label`."""
    own, theirs = ([word for word in each.words if word not in _CODE_OR_LABEL] for each in (column, other))
    return bool(own) and own == theirs and column.words != other.words


def _goes_with(column: TableColumn, own: list[object], theirs: list[object]) -> bool:
    """Tell whether a column's values stand for those of a flagged one, or group them, too often for chance."""
    is_code = column.says("CODE_OR_LABEL")
    if column.is_background and not is_code:
        return False
    repeats = max(_repeats(own, theirs), _repeats(theirs, own))
    return repeats >= FEWEST_REPEATS_OF_A_CODE if is_code else repeats >= FEWEST_REPEATS and not _takes_turns(own)


def _repeats(codes: list[object], labels: list[object]) -> int:
    """Return how many rows confirm that each code stands for one label, or 0 if it does not.

    Rows with the commonest label do not count, since two columns that nearly always say no agree by chance.
    """
    meanings: dict[object, object] = {}
    repeats: Counter[object] = Counter()
    slips = 0
    for row, (code, label) in enumerate(zip(codes, labels, strict=False)):
        if code is None or label is None:
            continue
        if code not in meanings:
            meanings[code] = label
        elif meanings[code] == label:
            repeats[label] += 1
        elif (slips := slips + 1) > row // ROWS_FOR_A_SLIP + (len(codes) > ROWS_FOR_A_SLIP):
            return 0
    if len(meanings) > MOST_CODES_FOR_A_LABEL * len(set(meanings.values())):
        return 0
    return (repeats.total() - max(repeats.values(), default=0)) // (1 + slips)


def _takes_turns(values: list[object]) -> bool:
    """Tell whether the values come round in a fixed order, as in a rota. Any two such columns may keep step."""
    period = len(set(values))
    return values[period:] == values[:-period]


def _first_rows(column: TableColumn) -> list[object]:
    sample = column.sample.head(COMPARED_ROWS)
    return [] if sample.dtype.is_nested() else sample.to_list()
