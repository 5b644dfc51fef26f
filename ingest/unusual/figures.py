"""The figures by which loads are compared: for each column, a few that sum up its values."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ingest.store import StoredTable
from ingest.unusual import Bar

ENOUGH_LOADS = 3
"""With fewer earlier loads, little is known of how much they vary, so only a far larger difference is unusual."""
MOST_CATEGORIES = 50
_STRETCHES = 5
_MEDIAN_ERRORS = 3.0
"""The range in which a median may lie by chance reaches so many standard errors to each side."""
_ONE_SIGN = 0.9


@dataclass(frozen=True)
class LoadedRows:
    """The rows of one load, or of the whole table, with the words that name them in a picture."""

    label: str
    table: StoredTable


@dataclass(frozen=True, kw_only=True)
class Amounts:
    """The figures of a column of numbers. Its sizes are the values without their signs, and without the zeros."""

    count: int
    mean: float
    deviation: float
    sizes: int
    negatives: int
    median: float
    """The median size."""
    low: float
    high: float
    """By chance alone, the median size might have been anywhere from `low` to `high`."""
    is_serial: bool
    """The values are whole and count upwards, as ids and the numbers of weeks do."""

    @property
    def sign(self) -> int:
        """Return 1 or -1 if nearly all values have that sign, and otherwise 0."""
        share = self.negatives / self.sizes
        return -1 if share >= _ONE_SIGN else 1 if share <= 1 - _ONE_SIGN else 0


@dataclass(frozen=True, kw_only=True)
class Figures:
    """The figures of one load, by the physical names of its columns."""

    label: str
    rows: int
    rows_read: int
    empty: dict[str, int] = field(default_factory=dict)
    amounts: dict[str, Amounts] = field(default_factory=dict)
    categories: dict[str, dict[str, int]] = field(default_factory=dict)
    """For text with few different values, the number of rows that have each."""
    days: dict[str, dict[int, int]] = field(default_factory=dict)
    """For dates, the number of rows on each day since 1970-01-01."""


def figures_of(load: LoadedRows, names: Sequence[str], most_cells: int) -> Figures:
    """Return the figures of these columns. With more cells than `most_cells`, they are those of a sample."""
    table = load.table
    names = [name for name in names if name in table.snapshot.types]
    if not names:
        return Figures(label=load.label, rows=table.snapshot.rows, rows_read=0)
    rows = _sample(table, names, most_cells // len(table.snapshot.columns))
    figures = Figures(label=load.label, rows=table.snapshot.rows, rows_read=rows.height)
    for values in rows:
        name, filled = values.name, values.drop_nulls()
        figures.empty[name] = values.null_count()
        if filled.is_empty():
            continue
        if values.dtype.is_numeric() and (amounts := _amounts(filled)):
            figures.amounts[name] = amounts
        elif values.dtype in (pl.Date, pl.Datetime):
            figures.days[name] = _counts(filled.cast(pl.Date).to_physical())
        elif values.dtype == pl.String and _has_few_values(filled):
            figures.categories[name] = _counts(filled)
    return figures


def _sample(table: StoredTable, names: Sequence[str], size: int) -> pl.DataFrame:
    """Return all rows, or about `size` of them in a few stretches from the first row to the last."""
    if table.snapshot.rows <= size:
        return table.rows().select(names).collect()
    length = size // _STRETCHES + 1
    offsets = [(table.snapshot.rows - length) * place // (_STRETCHES - 1) for place in range(_STRETCHES)]
    return pl.concat(table.page(offset, length).select(names) for offset in offsets)


def _has_few_values(values: pl.Series) -> bool:
    """Tell whether text is one of a few categories. Its first values nearly always show that it is not."""
    return all(each.n_unique() <= MOST_CATEGORIES for each in (values.head(4 * MOST_CATEGORIES), values))


def _counts(values: pl.Series) -> dict[Any, int]:
    return dict(values.alias("value").value_counts().iter_rows())


def _amounts(values: pl.Series) -> Amounts | None:
    """Return the figures of numbers, or None if they are all zero or not finite."""
    numbers = values.cast(pl.Float64)
    numbers = numbers.filter(numbers.is_finite())
    sizes = numbers.filter(numbers != 0).abs()
    mean, deviation = _float(numbers.mean()), _float(numbers.std())
    if sizes.is_empty() or not math.isfinite(mean + deviation):
        return None
    reach = min(_MEDIAN_ERRORS * 0.5 / math.sqrt(len(sizes)), 0.5)
    low, median, high = map(_float, sizes.quantile([0.5 - reach, 0.5, 0.5 + reach], "linear"))
    return Amounts(
        count=len(numbers),
        mean=mean,
        deviation=deviation,
        sizes=len(sizes),
        negatives=int((numbers < 0).sum()),
        median=median,
        low=low,
        high=high,
        is_serial=values.dtype.is_integer() and (values.is_sorted() or _fills_its_range(numbers)),
    )


def _fills_its_range(numbers: pl.Series) -> bool:
    """Tell whether whole numbers are all different and leave few out, as shuffled ids do."""
    return _float(numbers.max()) - _float(numbers.min()) < 2 * len(numbers) and numbers.n_unique() == len(numbers)


def _float(value: Any) -> float:
    return float(value or 0)


def bars(earlier: Sequence[Figures], file: Figures, value: Callable[[Figures], float]) -> tuple[Bar, ...]:
    """Return a bar for each earlier load, and then one for the file."""
    return tuple(Bar(load.label, value(load), is_new=load is file) for load in (*earlier, file))


def had(earlier: Sequence[Figures], values: Iterable[float], spell: Callable[[float], str]) -> str:
    """Say what the earlier loads had, as in `the 3 earlier loads had 980 to 1,040`."""
    ordered = sorted(values)
    span = " to ".join(dict.fromkeys(map(spell, (ordered[0], ordered[-1]))))
    return f"{earlier[0].label if len(earlier) == 1 else f'the {len(earlier)} earlier loads'} had {span}"
