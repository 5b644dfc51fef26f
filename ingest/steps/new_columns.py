"""Finds the columns that a later file has gained, and that would become rows although they may be something else.

`Apr` follows `Mar` by itself. But `Headcount` beside the months would be loaded as one more month's amount.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from ingest.blocks import Cells
from ingest.steps.cells import columns_for, is_blank
from ingest.steps.headers import period_of, series_of
from ingest.steps.step import IncomingRows
from ingest.steps.total_columns import Group


class NewGroups(NamedTuple):
    """The positions of the groups that are new and continue no series."""

    unlike: list[int]
    """These differ from the others, by their header or by their values, so a person has to say what they are."""
    alike: list[int]
    """Nothing sets these apart, as with one more product among products."""


def find_new(groups: Sequence[Group], rows: IncomingRows, settled: Collection[int]) -> NewGroups:
    """Return the new groups that continue no series, apart from the `settled` ones."""
    labels = {at: label for at, (label, _) in enumerate(groups) if at not in settled}
    new = {at for at in labels if all(map(rows.is_new, groups[at][1].values()))}
    series = _series_among(labels, new) if new else set()
    if not (others := sorted(new - series)):
        return NewGroups([], [])
    usual = sorted(labels.keys() - others)
    are_figures = bool(usual) and all(_has_figures(groups[at], rows.reader.sample) is not False for at in usual)

    def is_unlike(at: int) -> bool:
        # A header between two months is more likely a month in another language.
        if series and not min(series) < at < max(series):
            return any(len(_values(groups[at], cells)) for cells in rows.blocks())
        return are_figures and _has_figures(groups[at], rows.reader.sample) is False

    unlike = list(filter(is_unlike, others))
    return NewGroups(unlike, [at for at in others if at not in unlike])


def _series_among(labels: Mapping[int, str], new: set[int]) -> set[int]:
    """Return the positions of the labels that form a series, unless most of the known columns are outside it."""
    series = {at: series_of(label) for at, label in labels.items()}
    counts = Counter(filter(None, series.values()))
    periods = set(map(period_of, labels.values()))
    possible = (each for each, count in counts.items() if count > 1 or each in periods)
    longest = max(possible, key=lambda each: (counts[each], each in periods), default=None)
    members = {at for at, each in series.items() if each == longest}
    return members if len(members) >= len(labels.keys() - members - new) else set()


def _has_figures(group: Group, cells: Cells) -> bool | None:
    """Tell whether any of the group's values has a digit. None says that it has no values."""
    values = _values(group, cells)
    return values.str.contains(r"\d").any() if len(values) else None


def _values(group: Group, cells: Cells) -> pl.Series:
    """Return the group's filled cells as text."""
    texts = pl.concat([each.as_text().values for each in columns_for(cells, list(group[1].values()))])
    return texts.filter(~is_blank(texts))
