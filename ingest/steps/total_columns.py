"""Finds the totals among columns that are about to become rows, where they would be counted a second time.

A group is the columns that make one row: `Total` alone, or `Total Hours` with `Total Cost`. Its label is `Total`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

import polars as pl

from ingest.blocks import Cells, Field
from ingest.layout.totals import amounts, names_a_total
from ingest.steps.cells import columns_for, is_blank
from ingest.steps.headers import series_of, words_of

_RUNNING_TOTAL = re.compile(r"\b(?:[yqm]td|(?:year|quarter|month) to date|cumul\w*|kumul\w*|full year)\b")
_ROWS_WITH_NAME = 2
_ROWS_WITHOUT_NAME = 3
"""So many rows have to add up to prove a total, with and without a label that says it is one."""
_ROUNDING = 0.011
"""A total that is named as one may be this far from the sum, since amounts are rounded to cents."""

Group = tuple[str, Mapping[str, Field]]
"""A label, and the group's columns by measure."""


class Verdict(Enum):
    """What the rows say about a group that may be a total."""

    TOTAL = auto()
    DOES_NOT_ADD_UP = auto()
    UNPROVEN = auto()


@dataclass
class _Sum:
    """One way in which a group may be the sum of others, and how the rows have borne it out so far."""

    total: int
    parts: tuple[int, ...]
    decimal_mark: str
    is_named: bool
    telling_rows: int = 0
    has_failed: bool = False


def is_named_like_a_total(label: str) -> bool:
    """Tell whether a label has a word for a total or a running total, as `Total`, `row_sum` and `YTD` do."""
    words = " ".join(words_of(label))
    return names_a_total(label) or names_a_total(words) or bool(_RUNNING_TOTAL.search(words))


def find_totals(
    groups: Sequence[Group], sample: Cells, blocks: Iterable[Cells] | None = None, settled: Collection[int] = ()
) -> dict[int, Verdict]:
    """Return a verdict for each group that is or may be a total, by its position. The `settled` groups get none.

    The file's `blocks` are read only if the sample leaves a group under suspicion, and the verdicts then rest on every
    row. A row in which the group is empty says nothing about it.
    """
    named = {at for at, (label, _) in enumerate(groups) if is_named_like_a_total(label)}
    if len(named) == len(groups):  # In `Total 2024, Total 2025` the word sets no column apart.
        named = set()
    in_series = _longest_series({at: label for at, (label, _) in enumerate(groups) if at not in named})
    plain = in_series or set(range(len(groups))) - named
    if not plain:
        return {}
    suspects = ((set(range(len(groups))) - plain) | {min(plain), max(plain)}) - set(settled)
    sums = _possible_sums(suspects, plain, named)
    _try_sums(sums, groups, sample)
    if blocks is not None:
        sums = _tried_on_every_row(sums, groups, blocks)
    verdicts = {at: _verdict([each for each in sums if each.total == at], at in in_series) for at in sorted(suspects)}
    return {at: verdict for at, verdict in verdicts.items() if verdict}


def _longest_series(labels: Mapping[int, str]) -> set[int]:
    """Return the positions of the labels that form a series, such as the months, if most of them do."""
    series = {at: series_of(label) for at, label in labels.items()}
    for commonest, count in Counter(filter(None, series.values())).most_common(1):
        if count > max(len(labels) / 2, 1):
            return {at for at, each in series.items() if each == commonest}
    return set()


def _possible_sums(suspects: set[int], plain: set[int], named: set[int]) -> list[_Sum]:
    """Return each way in which a suspected group may be a sum of plain ones, once for each decimal mark."""
    return [
        _Sum(at, parts, mark, at in named)
        for at in sorted(suspects)
        for parts in _possible_parts(at, plain)
        if len(parts) > 1 or at in named
        for mark in ".,"
    ]


def _possible_parts(total: int, plain: set[int]) -> set[tuple[int, ...]]:
    """Return what a group may be the sum of: all the plain groups, or as a subtotal those just before or after it."""
    before = takewhile(plain.__contains__, range(total - 1, -1, -1))
    after = takewhile(plain.__contains__, range(total + 1, max(plain) + 1))
    return {tuple(sorted(parts)) for parts in (plain - {total}, before, after)} - {()}


def _tried_on_every_row(sums: Sequence[_Sum], groups: Sequence[Group], blocks: Iterable[Cells]) -> list[_Sum]:
    """Return the sums that are named as totals or have held in the sample, after trying them on the whole file."""
    if not (kept := [each for each in sums if each.is_named or not each.has_failed]):
        return []
    for each in kept:
        each.telling_rows = 0
    for cells in blocks:
        _try_sums(kept, groups, cells)
        if all(each.has_failed for each in kept):
            break
    return kept


def _try_sums(sums: Sequence[_Sum], groups: Sequence[Group], cells: Cells) -> None:
    """Note for each sum that has held so far whether it fails in this block, and in how many rows it tells."""
    for mark in ".,":
        if not (open_sums := [each for each in sums if each.decimal_mark == mark and not each.has_failed]):
            continue
        tells = [pl.repeat(False, cells.height, eager=True) for _ in open_sums]
        for measure in dict.fromkeys(measure for each in open_sums for measure in groups[each.total][1]):
            fields = [columns.get(measure, Field("", measure)) for _, columns in groups]
            texts = [each.as_text().values.alias(str(at)) for at, each in enumerate(columns_for(cells, fields))]
            figures = amounts(pl.DataFrame(texts), [(at, mark) for at in range(len(texts))]).fill_null(0)
            for number, each in enumerate(open_sums):
                if not each.has_failed:
                    total, parts = figures.to_series(each.total), figures[:, list(each.parts)]
                    allowed = total.abs() * 1e-12 + (_ROUNDING if each.is_named else 1e-9)
                    is_off = (total - parts.sum_horizontal()).abs() > allowed
                    each.has_failed = (is_off & ~is_blank(texts[each.total])).any()
                    # Without a name, a figure that merely equals one other figure is no sign of a total.
                    has_parts = each.is_named or parts.max_horizontal() != total
                    tells[number] |= (total != 0) & has_parts
        for each, rows in zip(open_sums, tells, strict=True):
            each.telling_rows += int(rows.sum())


def _verdict(sums: Sequence[_Sum], is_in_series: bool) -> Verdict | None:
    """Return what the sums that were tried for one group prove, or None if it is an ordinary group."""
    rows = max((each.telling_rows for each in sums if not each.has_failed), default=None)
    if any(each.is_named for each in sums):
        if rows is None:
            return Verdict.DOES_NOT_ADD_UP
        return Verdict.TOTAL if rows >= _ROWS_WITH_NAME else Verdict.UNPROVEN
    if not rows:
        return None
    if is_in_series:  # March may well be January plus February in a row or two, and is never left out unasked.
        return Verdict.UNPROVEN if rows >= _ROWS_WITHOUT_NAME else None
    return Verdict.TOTAL if rows >= _ROWS_WITHOUT_NAME else Verdict.UNPROVEN
