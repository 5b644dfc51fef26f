"""Whether a file belongs to a table. Sharing its headers is not enough, since many files have an id and a name."""

from collections.abc import Mapping, Sequence

from ingest.mapping.names import words_of
from ingest.mapping.samples import ColumnSample
from ingest.mapping.suggesting import suggest_columns
from ingest.mapping.values import TELLING, Values, ValueSummary, compare_values

_COMMON_WORDS = frozenset(
    {"id", "name", "date", "amount", "value", "description", "type", "status", "category", "note", "count"}
    | {"title", "time", "timestamp", "year", "month", "created", "updated", "at", "label", "column"}
)
"""Headers of only these words may be any table's."""
_FEWEST_ALIKE = 3
"""With so many columns, all of them the table's and none with values that speak against it, a file belongs."""
_FEW_OTHERS = 0.2
"""A file that both adds and lacks columns belongs only if the fewer of those are at most this share of the shared."""


def belongs(
    file: Sequence[ColumnSample], table: Sequence[ColumnSample], matched: Mapping[str, str], *, is_named_alike: bool
) -> bool:
    """Tell whether the file is one of the table's. `matched` has the table's column for each header that it knows.

    `is_named_alike` says that the file's name is that of an earlier one but for its date or number.
    """
    ours, theirs, names = {each.id: each for each in file}, {each.id: each for each in table}, set(matched.values())
    if 2 * len(matched) <= max(len(file), len(table)):
        return False
    new, missing = [each for each in file if each.id not in matched], [each for each in table if each.id not in names]
    replaced = min(len(new), len(missing)) - len(suggest_columns(new, missing))
    verdicts = {
        key: compare_values(ValueSummary(ours[key]), ValueSummary(theirs[name])) for key, name in matched.items()
    }
    found = list(verdicts.values())
    signs = sum(map(found.count, TELLING)) + is_named_alike
    doubts = found.count(Values.UNLIKE) + 2 * found.count(Values.OTHER_TYPE)
    own_headers = sum(not _COMMON_WORDS.issuperset(words_of(ours[key].names[0])) for key in matched)
    if replaced > _FEW_OTHERS * len(matched) and not is_named_alike:
        return False
    if not doubts and not replaced and len(file) == len(table) >= _FEWEST_ALIKE:
        return True
    # Each two headers that few tables have weigh as much as a column whose values are the table's.
    return signs + own_headers / 2 > doubts
