"""Finds runs of sensitive values within one block, at a small part of the cost of reading all its cells.

Evenly spaced values, the probes, are tried against one pattern for each kind. Only where a probe matches are the
values around it weighed as a sample would be.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_kinds import is_more_harmful
from ingest.schema import LEVELS
from ingest.sensitivity.kinds import KINDS, SensitiveKind, Suggestion, kinds_named_by, kinds_ruled_out_by
from ingest.sensitivity.meanings import is_worth_weighing, suggest_by_meaning
from ingest.sensitivity.samples import as_sample, by_header, by_values, tidy

WIDEST_STEP = 97
"""The most values from one probe to the next. It is prime, so that rows that take turns are all probed."""
PROBES_IN_A_SMALL_BLOCK = 5_000
NEIGHBOURS = WIDEST_STEP + 2
"""The values that are weighed on each side of a probe that matches."""
GLANCED_IN_A_BLOCK = 4
"""The values of each column whose words are looked up. If none holds a term, no more are."""

_KINDS_WITH_SIGNS = [kind for kind in KINDS if kind.signs]
_ANY_CLUE = "|".join(f"(?:{kind.clue})" for kind in _KINDS_WITH_SIGNS)


@dataclass(frozen=True)
class SensitiveRun:
    """A stretch of one column that looks sensitive. It holds no cell."""

    key: str
    row: int
    """The number, within its block, of a row in the stretch."""
    suggestion: Suggestion


class _Probes:
    """The probes of several columns end to end, so that one search serves all columns, however many."""

    def __init__(self, columns: Mapping[Field, pl.Series]) -> None:
        self._fields = list(columns)
        self._starts = list(accumulate(map(len, columns.values()), initial=0))
        self._text = tidy(pl.concat(columns.values(), rechunk=True)) if columns else pl.Series(dtype=pl.String)
        self._found: dict[str, dict[Field, list[int]]] = {}

    def matches(self, pattern: str) -> dict[Field, list[int]]:
        """Return which of each column's probes match. A column without a match is left out."""
        if pattern not in self._found:
            places = self._text.str.contains(pattern).arg_true().to_list()
            cuts = [bisect_left(places, start) for start in self._starts]
            self._found[pattern] = {
                field: [place - start for place in places[first:stop]]
                for field, start, (first, stop) in zip(self._fields, self._starts, pairwise(cuts), strict=False)
                if first < stop
            }
        return self._found[pattern]


def find_runs(cells: Cells, known: Mapping[str, Suggestion]) -> list[SensitiveRun]:
    """Return the runs of each column, unless what is `known` under the column's key is as harmful."""
    return [*_runs_of_shapes(cells, known), *_runs_of_words(cells, known)]


def _runs_of_words(cells: Cells, known: Mapping[str, Suggestion]) -> Iterator[SensitiveRun]:
    """Yield a run for each column whose values in this block, taken together, have words of a more harmful kind."""
    for field, values in cells.columns.items():
        so_far = known.get(field.key)
        if so_far and so_far.level == LEVELS[-1]:
            continue
        # The header of a column that is known has had its say, so only its values can bring news.
        if not is_worth_weighing("" if so_far else field.header, values, GLANCED_IN_A_BLOCK):
            continue
        suggestion = suggest_by_meaning(field.header, values, header_alone=False)
        if suggestion and (so_far is None or is_more_harmful(suggestion.kind, than=so_far.kind)):
            rows = cells.row_numbers().filter(values.is_not_null())
            yield SensitiveRun(field.key, rows[len(rows) // 2], suggestion)


def _runs_of_shapes(cells: Cells, known: Mapping[str, Suggestion]) -> list[SensitiveRun]:
    filled = {field: _without_gaps(values) for field, values in cells.columns.items() if _may_tell(field, values)}
    if not filled:
        return []
    step = min(WIDEST_STEP, sum(map(len, filled.values())) // PROBES_IN_A_SMALL_BLOCK | 1)
    places = pl.int_range(0, cells.height, step, dtype=pl.UInt32, eager=True)
    probed = {
        field: as_sample(values[places.slice(0, math.ceil(len(values) / step))]) for field, values in filled.items()
    }
    with_clues = _Probes(probed).matches(_ANY_CLUE)
    suspects = {
        field: values for field, values in probed.items() if field in with_clues or kinds_named_by(field.header)
    }
    probes = _Probes(suspects)

    runs = []
    for field in suspects:
        values = filled[field]
        if found := next(_weighed(field, values, probes, step, known.get(field.key)), None):
            place, suggestion = found
            rows = cells.row_numbers()
            rows = rows if len(values) == len(rows) else rows.filter(cells.columns[field].is_not_null())
            runs.append(SensitiveRun(field.key, rows[place], suggestion))
    return runs


def _may_tell(field: Field, values: pl.Series) -> bool:
    """Tell whether a column is worth probing.

    Fractions, dates and the like show no kind by themselves, so they count only under a header that names one.
    """
    is_text_or_digits = values.dtype == pl.String or values.dtype.is_integer() or values.dtype.is_decimal()
    return values.count() > 0 and (is_text_or_digits or bool(kinds_named_by(field.header)))


def _without_gaps(values: pl.Series) -> pl.Series:
    """Drop the nulls of a column that is mostly empty, where the probes would otherwise meet little else."""
    return values.drop_nulls() if values.null_count() > values.count() else values


def _weighed(
    field: Field, values: pl.Series, probes: _Probes, step: int, known: Suggestion | None
) -> Iterator[tuple[int, Suggestion]]:
    """Yield what the column's runs suggest, the most harmful first, each with its place among the values."""
    header = field.header

    def around(pattern: str) -> tuple[int, pl.Series] | None:
        if not (matches := probes.matches(pattern).get(field)):
            return None
        place = _middle_of_longest_streak(matches) * step
        return place, tidy(as_sample(values[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1].drop_nulls()))

    for kind in KINDS:
        if known and not is_more_harmful(kind.name, than=known.kind):
            return
        if kind in kinds_named_by(header) and (near := around(kind.plausible)):
            place, neighbours = near
            if suggestion := by_header(kind, neighbours, header_alone=False):
                yield place, suggestion
        if kind.signs and kind not in kinds_ruled_out_by(header) and (near := around(kind.clue)):
            place, neighbours = near
            if _is_varied(kind, neighbours) and (suggestion := by_values(kind, neighbours, kind.signs)):
                yield place, suggestion


def _middle_of_longest_streak(matches: list[int]) -> int:
    """Return the middle of the first of the longest streaks of neighbouring places.

    A stray match must not draw the eye from a run further down the block.
    """
    streaks = groupby(enumerate(matches), lambda pair: pair[1] - pair[0])
    longest = max(([place for _, place in streak] for _, streak in streaks), key=len)
    return longest[len(longest) // 2]


def _is_varied(kind: SensitiveKind, values: pl.Series) -> bool:
    return not kind.fewest_clues or values.str.extract(kind.clue, 0).drop_nulls().n_unique() >= kind.fewest_clues
