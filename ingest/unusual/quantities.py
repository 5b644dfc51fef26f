"""Unusual numbers of rows, shares of empty cells, medians and sums.

Each must pass two tests: the difference is large beside those among the earlier loads, and it is more than chance
would give with so few rows.
"""

import math
import re
from collections.abc import Sequence

from ingest.problems import counted
from ingest.unusual import UnusualFigure
from ingest.unusual.figures import ENOUGH_LOADS, Amounts, Figures, bars, had

_CHANCE = 5.0
"""A difference of fewer standard errors than this may be chance. It is high, since a file has many figures."""
_ROWS_FACTORS = 1.6, 4.0
_MEDIAN_FACTORS = 2.0, 5.0
_SUM_FACTORS = 4.0, 8.0
"""How far outside the earlier loads' range a figure must be: if they are all alike, and if they vary or are few."""
_EMPTY_ANGLES = 0.4, 0.7
"""The same for a share, as an angle. From none, these are shares of 4% and 12%; from a half, 69% and 82%."""
_SPREADS = 5
"""The margin is this many times the earlier loads' range, divided by the number of steps between them."""
_MANY_LOADS = 6
"""Fewer than these may be alike by chance, so the least margin is wider."""
_FEWEST_NUMBERS = 5
_FEWEST_FOR_A_SUM = 20
_UNIT_FACTORS = 100, 1000
_NEAR_A_UNIT = 1.5
_NO_AMOUNT = re.compile(r"(?i:(^|_)(id|no|nr|number|code|zip|year|quarter|month|week|day))$|[a-z]I[dD]$")
"""This matches the names of whole numbers that are labels, such as `customer_id` and `OrderID`."""


def unusual_rows(earlier: Sequence[Figures], file: Figures, *, is_cut_short: bool = False) -> UnusualFigure | None:
    """Return a figure if the file has far more or far fewer rows than the earlier loads.

    If its dates show that it `is_cut_short`, it is enough that it has clearly fewer.
    """
    counts = [load.rows for load in earlier]
    nearest = min(counts, key=lambda count: abs(count - file.rows))
    is_chance = 2 * abs(math.sqrt(file.rows) - math.sqrt(nearest)) < _CHANCE
    if is_chance or not (file.rows < min(counts) if is_cut_short else is_far_in_rows(file.rows, counts)):
        return None
    message = f"The file has {counted(file.rows, 'row')}, where {had(earlier, counts, spell)}."
    message += " Its dates cover a shorter period too." * is_cut_short
    return UnusualFigure(kind="rows", message=message, bars=bars(earlier, file, lambda load: load.rows))


def is_far_in_rows(now: float, earlier: Sequence[float]) -> bool:
    """Tell whether a number of rows, or of rows a day, is far outside the earlier ones."""
    factor = _factor(earlier, _ROWS_FACTORS)
    return not min(earlier) / factor <= now <= max(earlier) * factor


def unusual_empty_share(name: str, earlier: Sequence[Figures], file: Figures) -> UnusualFigure | None:
    """Return a figure if far more of a column's cells are empty than before."""
    if not (earlier := [load for load in earlier if name in load.empty]):
        return None

    def share(load: Figures) -> float:
        return load.empty[name] / load.rows_read

    # As an angle, a share has the same standard error whatever its size.
    *before, now = (2 * math.asin(math.sqrt(share(load))) for load in (*earlier, file))
    error = math.sqrt(1 / file.rows_read + 1 / sum(load.rows_read for load in earlier))
    if now - max(before) < max(_margin(before, *_EMPTY_ANGLES), _CHANCE * error):
        return None
    message = f"{_per_cent(share(file))} of the cells are empty, where {had(earlier, map(share, earlier), _per_cent)}."
    return UnusualFigure(kind="empty", column=name, message=message, bars=bars(earlier, file, share))


def is_amount(name: str, loads: Sequence[Figures], is_whole: bool) -> bool:
    """Tell whether a column's numbers measure something. The median of ids, or of weeks' numbers, means nothing."""
    is_serial = all(load.amounts[name].is_serial for load in loads if name in load.amounts)
    return not (is_whole and (is_serial or _NO_AMOUNT.search(name)))


def unusual_median(name: str, earlier: Sequence[Figures], file: Figures) -> UnusualFigure | None:
    """Return a figure if a column's numbers have another size than before, as cents for euros do, or another sign."""
    now, earlier = file.amounts[name], [load for load in earlier if name in load.amounts]
    before = [load.amounts[name] for load in earlier]
    if min(now.sizes, sum(each.sizes for each in before)) < _FEWEST_NUMBERS:
        return None
    medians = [each.median for each in before]
    factor = _factor(medians, _MEDIAN_FACTORS)
    is_far = not min(medians) / factor <= now.median <= max(medians) * factor
    # The upper middle one, so that one small load with a wide range does not hide every change.
    high, low = _upper_middle([each.high for each in before]), -_upper_middle([-each.low for each in before])
    is_beyond_chance = now.low > high * _MEDIAN_FACTORS[0] or now.high < low / _MEDIAN_FACTORS[0]
    is_turned = _has_other_sign(now, before)
    if not (is_turned or (is_far and is_beyond_chance)):
        return None

    def median(load: Figures) -> float:
        return load.amounts[name].median * (load.amounts[name].sign or 1)

    subject = _median_in_words([*before, now])
    message = f"{subject} is {spell(median(file))}, where {had(earlier, map(median, earlier), spell)}."
    message += (
        " Positive and negative seem to be swapped." if is_turned else _other_unit(now.median / _upper_middle(medians))
    )
    return UnusualFigure(kind="median", column=name, message=message, bars=bars(earlier, file, median))


def _has_other_sign(now: Amounts, before: Sequence[Amounts]) -> bool:
    """Tell whether the numbers have the opposite sign to those of every earlier load, and are enough to show it."""
    return (
        now.sizes >= 2 * _FEWEST_NUMBERS
        and all(each.sign * now.sign < 0 for each in before)
        and sum(each.sizes for each in before) >= _FEWEST_FOR_A_SUM
    )


def _median_in_words(loads: Sequence[Amounts]) -> str:
    """Return the start of a sentence about the median, which says so if zeros or signs were disregarded."""
    aside = ["zeros"] * any(each.sizes < each.count for each in loads)
    aside += ["signs"] * any(0 < each.negatives < each.sizes for each in loads)
    return f"Apart from {' and '.join(aside)}, the median" if aside else "The median"


def unusual_sum(name: str, earlier: Sequence[Figures], file: Figures) -> UnusualFigure | None:
    """Return a figure if a column adds up to far more or less than its rows explain, as with one mistyped amount."""
    now, earlier = file.amounts[name], [load for load in earlier if name in load.amounts]
    before = [load.amounts[name] for load in earlier]
    count = sum(each.count for each in before)
    if count < _FEWEST_FOR_A_SUM or not all(each.mean for each in before):
        return None

    def total(load: Figures) -> float:
        return load.amounts[name].mean * load.amounts[name].count * (load.rows / load.rows_read)

    means, totals = [abs(each.mean) for each in before], [abs(total(load)) for load in earlier]
    factor = _factor(means, _SUM_FACTORS)
    error = max(each.deviation for each in before) * math.sqrt(1 / now.count + 1 / count)
    is_more = abs(now.mean) > (max(means) + _CHANCE * error) * factor and abs(total(file)) > max(totals) * factor
    is_less = abs(now.mean) < (min(means) - _CHANCE * error) / factor and abs(total(file)) < min(totals) / factor
    if not (is_more or is_less):
        return None
    message = f"The sum is {spell(total(file))}, where {had(earlier, map(total, earlier), spell)}."
    return UnusualFigure(kind="sum", column=name, message=message, bars=bars(earlier, file, total))


def _margin(earlier: Sequence[float], least: float, most: float) -> float:
    """Return how far outside the earlier figures another must be. The more they vary, the further."""
    if len(earlier) < ENOUGH_LOADS:
        return most
    least *= max(_MANY_LOADS / len(earlier), 1) ** 0.5
    return min(max(_SPREADS * (max(earlier) - min(earlier)) / (len(earlier) - 1), least), most)


def _factor(earlier: Sequence[float], limits: tuple[float, float]) -> float:
    """Return the margin for figures that differ by factors."""
    return math.exp(_margin([math.log(each) for each in earlier], *map(math.log, limits)))


def _upper_middle(values: Sequence[float]) -> float:
    return sorted(values)[len(values) // 2]


def _other_unit(ratio: float) -> str:
    """Return a sentence that suggests another unit if the ratio is near to one, and otherwise empty text."""
    for factor in _UNIT_FACTORS:
        if 1 / _NEAR_A_UNIT < max(ratio, 1 / ratio) / factor < _NEAR_A_UNIT:
            return f" That is about {factor:,} times {'more' if ratio > 1 else 'less'}, so the unit may have changed."
    return ""


def spell(number: float) -> str:
    """Return a number as people read it, such as `1,268,425`, `45.20` or `0.00312`."""
    if number == round(number) or abs(number) >= 1000:
        return f"{number:,.0f}"
    return f"{number:.2f}" if abs(number) >= 1 else f"{number:.3g}"


def _per_cent(share: float) -> str:
    """Return a share, rounded so that only none is 0% and only all is 100%."""
    return "under 1%" if 0 < share < 0.01 else f"{min(round(100 * share), 100 if share == 1 else 99)}%"
