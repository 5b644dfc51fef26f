"""The spellings of a column with their counts, from which a person chooses those to merge."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import polars as pl

from ingest import parts
from ingest.steps import SpellingGroup
from ingest.steps.merge_spellings import MOST_SPELLINGS, groups_among
from ingest.types import STRING
from scrydon.uploads.state import DraftState
from scrydon.uploads.step_trials import SampleAtStep

MOST_PROPOSED = 100
MOST_OTHERS = 300


@dataclass(frozen=True)
class SpellingChoice:
    """One way in which the column's cells are written."""

    text: str
    count: int
    is_chosen: bool = False

    @property
    def json(self) -> str:
        return msgspec.json.encode(self.text).decode()


@dataclass(frozen=True)
class GroupChoice:
    """Spellings that may be merged into one."""

    into: str
    spellings: list[SpellingChoice]


@dataclass(frozen=True)
class SpellingChoices:
    """The step's own groups and the proposed ones, and the commonest other values, to make one more group of."""

    groups: list[GroupChoice]
    more_groups: int
    others: list[SpellingChoice]
    counted_rows: int | None
    """How many of the first rows were counted, or None if all were."""


def spelling_choices(
    state: DraftState, key: str, sample: SampleAtStep | None, saved: Sequence[SpellingGroup], *, is_last: bool
) -> SpellingChoices:
    """Return what there is to choose from. For a step that is saved already, further groups begin unticked."""
    counts = _counts_in_every_row(state, key) if is_last else None
    counted_rows = None
    if counts is None:
        values = sample.text(key) if sample and key in sample.columns else pl.Series(dtype=pl.String)
        counts, counted_rows = _counts(values.to_frame().lazy()), len(values)

    def group(into: str, spellings: Sequence[str], *, is_chosen: bool) -> GroupChoice:
        listed = dict.fromkeys([into, *spellings] if into in counts else spellings)
        return GroupChoice(into, [SpellingChoice(each, counts.get(each, 0), is_chosen) for each in listed])

    groups = [group(each.into, each.spellings, is_chosen=True) for each in saved]
    merged = {spelling for each in saved for spelling in each.spellings}
    proposed = [each.group for each in groups_among({text: n for text, n in counts.items() if text not in merged})]
    groups += [group(each.into, each.spellings, is_chosen=not saved) for each in proposed[:MOST_PROPOSED]]
    grouped = {spelling.text for each in groups for spelling in each.spellings}
    others = [SpellingChoice(text, count) for text, count in counts.items() if text not in grouped][:MOST_OTHERS]
    return SpellingChoices(groups, max(len(proposed) - MOST_PROPOSED, 0), others, counted_rows)


def _counts_in_every_row(state: DraftState, key: str) -> dict[str, int] | None:
    """Count a column of text in the checked rows, which are as the last step leaves them, or return None."""
    if not (state.readable and state.check and state.all_rows_checked) or any(state.findings.schema.problems()):
        return None
    column = next((each for each in state.findings.schema.included if each.key == key), None)
    if column is None or column.type != STRING:
        return None
    return _counts(parts.read_rows(state.check.folder, state.findings).select(column.name))


def _counts(column: pl.LazyFrame) -> dict[str, int]:
    """Return how often each of the commonest values is in a frame of one column, the commonest first."""
    counts = column.select(value=pl.first()).drop_nulls().group_by("value").len()
    commonest = counts.sort("len", "value", descending=[True, False]).head(MOST_SPELLINGS)
    return dict(commonest.collect(engine="streaming").iter_rows())
