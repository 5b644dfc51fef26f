"""Suggesting, for the columns of a file that a table does not know, which of its missing columns they are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ingest.mapping.names import Names, compare_names
from ingest.mapping.samples import ColumnSample
from ingest.mapping.values import Values, ValueSummary, compare_values

_FOR_NAMES = {Names.SAME: 10, Names.PART: 6, Names.KIND: 4, Names.UNRELATED: 0, Names.VARIANTS: 0}
_FOR_VALUES = {
    Values.SHARED: 8,
    Values.SAME_FORM: 7,
    Values.SIMILAR: 3,
    Values.UNKNOWN: 0,
    Values.UNLIKE: -2,
    Values.OTHER_TYPE: -5,
}
_FOR_SAME_PLACE = 2
_FOR_NEW_SENDER = 2
"""Where most headers are unknown, a column is likelier to be one of the table's than a new one."""
_ENOUGH = 5
"""A pair is suggested if it has so many points, and more than any other pair with one of its columns."""
_MOST_PAIRS = 2500
_LEAST_NEIGHBOURS = 2
"""In a very wide table only the columns nearby are compared, which keeps the search linear."""

_ABOUT_NAMES = {Names.SAME: "a matching name", Names.PART: "a similar name", Names.KIND: "a similar name"}
_ABOUT_VALUES = {
    Values.SHARED: "the same values",
    Values.SAME_FORM: "values of the same form",
    Values.SIMILAR: "similar values",
}


@dataclass(frozen=True)
class SuggestedColumn:
    """A guess that the file's column with this `key` is the table's with this physical `name`."""

    key: str
    name: str
    reason: str
    """A sentence that quotes no value."""


def suggest_columns(
    new: Sequence[ColumnSample],
    missing: Sequence[ColumnSample],
    *,
    is_new_sender: bool = False,
    is_declined: Callable[[str, str], bool] = lambda _key, _name: False,
) -> list[SuggestedColumn]:
    """Pair a file's `new` columns with a table's `missing` ones, in the table's order. A tie gives no suggestion."""
    reach = max(_MOST_PAIRS // max(len(new), 1), _LEAST_NEIGHBOURS)
    theirs = [(column, ValueSummary(column)) for column in missing]
    by_points: dict[int, list[SuggestedColumn]] = defaultdict(list)
    for rank, column in enumerate(new):
        ours, middle = ValueSummary(column), rank * len(missing) // len(new)
        for other, values in theirs[max(middle - reach, 0) : middle + reach]:
            points, reason = _weigh(column, other, compare_values(ours, values), is_new_sender)
            if points >= _ENOUGH and not is_declined(column.id, other.id):
                by_points[points].append(SuggestedColumn(column.id, other.id, reason))
    found: dict[str, SuggestedColumn] = {}
    keys: set[str] = set()
    names: set[str] = set()
    for points in sorted(by_points, reverse=True):
        pairs = [each for each in by_points[points] if each.key not in keys and each.name not in names]
        by_key, by_name = Counter(each.key for each in pairs), Counter(each.name for each in pairs)
        found |= {each.name: each for each in pairs if by_key[each.key] == by_name[each.name] == 1}
        keys.update(by_key)
        names.update(by_name)
    return [found[column.id] for column in missing if column.id in found]


def _weigh(column: ColumnSample, other: ColumnSample, values: Values, is_new_sender: bool) -> tuple[int, str]:
    """Return the points for a pair, and a sentence that says what they are for."""
    found = {compare_names(ours, theirs) for ours in column.names for theirs in other.names}
    names = next(each for each in Names if each in found)
    if names is not Names.SAME and (Names.NEIGHBOURS in found or (names is Names.VARIANTS and not is_new_sender)):
        return 0, ""
    is_same_place = column.place == other.place
    points = _FOR_NAMES[names] + _FOR_VALUES[values] + _FOR_SAME_PLACE * is_same_place + _FOR_NEW_SENDER * is_new_sender
    reasons = [*filter(None, (_ABOUT_NAMES.get(names), _ABOUT_VALUES.get(values)))]
    reasons += ["the same place"] * (is_same_place and len(reasons) == 1)
    return points, f"It has {' and '.join(reasons)}."
