"""Laying a summary's groups out along an axis, which is time wherever the summary has dates."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import polars as pl

from ingest.column_types import as_text
from ingest.summaries import PERIODS, Group, Grouping, Summary
from ingest.summaries.groups import SIZE
from ingest.types import INTEGERS
from scrydon.tables.charts.drawing import is_drawn

MOST_SERIES = 6
LONGEST_GAP = 31
"""A longer run of periods with no rows is cut short, or one date in the year 9999 would squeeze all the others."""
CUT = None
"""The slot that stands for such a run."""


@dataclass(frozen=True)
class Layout:
    """The groups that a chart draws: one series for each value of one grouping, along the values of the other."""

    axis: Grouping
    split: Grouping | None
    slots: list[str | None]
    """The keys along the axis, at even steps. Periods and whole numbers with no rows have their slots too."""
    series: dict[str | None, dict[str | None, Group]]
    """The groups that have a number to draw, by the key of their series and then by that of their slot."""
    notes: list[str]

    @classmethod
    def of(cls, summary: Summary, most_slots: int, *, shared: bool) -> Self:
        """Lay out the largest series over the last slots. With `shared`, the series share `most_slots` between them."""
        axis = min(reversed(summary.groupings), key=_rank_as_axis)
        split = next((each for each in summary.groupings if each is not axis), None)
        frame, notes = summary.frame.drop_nulls(axis.name), []
        if frame.height < len(summary):
            notes.append(f"Rows in which {_label(axis)} is NULL are only in the table.")
        if split:
            sizes = frame.group_by(split.name).agg(pl.col(SIZE).abs().fill_nan(0).sum())
            largest = sizes.top_k(MOST_SERIES, by=[SIZE, split.name], reverse=[False, True])
            frame = frame.join(largest, on=split.name, how="semi", nulls_equal=True).sort(split.name, nulls_last=True)
            most_slots //= max(largest.height, 1) if shared else 1
            if sizes.height > MOST_SERIES:
                notes.append(f"The {MOST_SERIES} largest of {sizes.height:,} values of {split.label} are drawn.")
        keys = frame[axis.name].unique().sort()
        slots = _slots(axis, keys.tail(most_slots))[-most_slots:]
        drawn = keys.filter(as_text(keys).is_in([slot for slot in slots if slot is not CUT]))
        slots = slots[slots.index(as_text(drawn)[0]) :] if slots else []
        if len(drawn) < len(keys):
            wider = " Group by a longer period, or filter, to see others." if axis.period in PERIODS[:-1] else ""
            notes.append(f"The last {len(drawn):,} of {len(keys):,} values of {axis.label} are drawn.{wider}")
        series: dict[str | None, dict[str | None, Group]] = {}
        on_axis = summary.groupings.index(axis)
        frame = frame.join(drawn.to_frame(), on=axis.name, how="semi", maintain_order="left")
        for group in filter(is_drawn, replace(summary, frame=frame).groups()):
            series.setdefault(group.keys[1 - on_axis] if split else None, {})[group.keys[on_axis]] = group
        if any(len(points) < len(slots) for points in series.values()):
            notes.append(
                "Where there is a gap, there are no values." + " Long gaps are cut short at ⋯." * (CUT in slots)
            )
        return cls(axis, split, slots, series, notes)


def _label(grouping: Grouping) -> str:
    return replace(grouping, period="").label


def _rank_as_axis(grouping: Grouping) -> int:
    """Rank the shortest period first, and whole numbers, which may be years or weeks, before other values."""
    if grouping.period:
        return PERIODS.index(grouping.period)
    return len(PERIODS) + (grouping.column.type.name not in INTEGERS)


def _slots(axis: Grouping, keys: pl.Series) -> list[str | None]:
    """Return the keys as text, and between them any periods or whole numbers that are missing."""
    if not (axis.period or axis.column.type.name in INTEGERS):
        return as_text(keys).to_list()
    slots: list[str | None] = []
    steps = [_step_of(key, axis.period) for key in keys] if axis.period else keys.to_list()
    for before, step in zip([None, *steps], steps, strict=False):
        missing = 0 if before is None else step - before - 1
        slots += (
            [CUT] if missing > LONGEST_GAP else [_key_at(each, axis.period) for each in range(step - missing, step)]
        )
        slots.append(_key_at(step, axis.period))
    return slots


def _step_of(day: date, period: str) -> int:
    """Return a number that grows by one from each period to the next."""
    return {"day": day.toordinal(), "month": day.year * 12 + day.month - 1, "year": day.year}[period]


def _key_at(step: int, period: str) -> str:
    if period == "day":
        return date.fromordinal(step).isoformat()
    if period == "month":
        return date(step // 12, step % 12 + 1, 1).isoformat()
    return date(step, 1, 1).isoformat() if period else str(step)
