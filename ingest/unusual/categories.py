"""New values in a column that has always had the same few."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from ingest.problems import counted
from ingest.steps.headers import period_of
from ingest.unusual import Bar, UnusualFigure
from ingest.unusual.figures import MOST_CATEGORIES, Figures

_ROWS_PER_VALUE = 5
"""With fewer rows than this for each of its values, a column is not known to hold categories."""
_WELL_KNOWN = 10
"""If even the rarest value was seen so often, there is hardly a rarer one left to see."""
_BY_CHANCE = 1e-4
_PASSING_PERIODS = {"Date", "Week", "Month", "Quarter", "Year"}
_SHOWN_VALUES = 5
_SHOWN_BARS = 9


def new_values(name: str, earlier: Sequence[Figures], file: Figures, stored: pl.LazyFrame) -> UnusualFigure | None:
    """Return a figure if a column of settled categories has values that no `stored` row has."""
    earlier = [load for load in earlier if load.empty.get(name, load.rows_read) < load.rows_read]
    if not earlier or not all(name in load.categories for load in (*earlier, file)):
        return None
    known = _settled([load.categories[name] for load in earlier], file.categories[name])
    new = Counter({value: count for value, count in file.categories[name].items() if value not in known})
    if not (known and new and _is_beyond_chance(new, known, file.rows_read)) or _are_periods([*known, *new]):
        return None
    held = stored.select(pl.col(name).cast(pl.String)).filter(pl.col(name).is_in(list(new))).unique()
    for value in held.collect(engine="streaming").to_series():
        del new[value]
    return _figure(name, new, known, file) if new else None


def _figure(name: str, new: Counter[str], known: Counter[str], file: Figures) -> UnusualFigure:
    """Return the figure that shows a column's most frequent new values beside its usual ones."""
    shown = _most_frequent(new, _SHOWN_VALUES)
    usual = _most_frequent(Counter({value: file.categories[name].get(value, 0) for value in known}), _SHOWN_BARS)
    message = (
        f"{counted(new.total(), 'row')} {'has' if new.total() == 1 else 'have'} "
        f"{'a value' if len(new) == 1 else f'one of {len(new)} values'} that the table does not have."
    )
    bars = [Bar(value, count) for value, count in usual[: _SHOWN_BARS - len(shown)]]
    bars += [Bar(value, count, is_new=True) for value, count in shown]
    values = tuple(value for value, _ in shown)
    return UnusualFigure(kind="new-values", column=name, message=message, values=values, bars=tuple(bars))


def _settled(loads: Sequence[dict[str, int]], file: dict[str, int]) -> Counter[str]:
    """Return how often each value was seen, or nothing if new values are usual, as in a column that names the month."""
    known: Counter[str] = Counter()
    brought_new = 0
    for counts in loads:
        brought_new += bool(known and counts.keys() - known.keys())
        known.update(counts)
    may_name_the_load = len(loads) == 1 and 1 in (len(known), len(file))
    is_few = len(known) <= min(MOST_CATEGORIES, known.total() / _ROWS_PER_VALUE)
    return known if is_few and not may_name_the_load and 2 * brought_new < len(loads) else Counter()


def _are_periods(values: Sequence[str]) -> bool:
    """Tell whether the values are all periods of one kind, such as `2026-03`, of which each file brings new ones."""
    kinds = set(map(period_of, values))
    return len(kinds) == 1 and kinds <= _PASSING_PERIODS


def _is_beyond_chance(new: Counter[str], known: Counter[str], rows: int) -> bool:
    """Tell whether the new values are more than rare ones that had not come up yet."""
    chance_of_all_in_file: float = (rows / (rows + known.total())) ** max(new.values())
    return min(known.values()) >= _WELL_KNOWN or chance_of_all_in_file < _BY_CHANCE


def _most_frequent(counts: Counter[str], limit: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:limit]
