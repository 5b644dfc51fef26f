"""Merge the spellings of one value, such as `USA`, `usa ` and `U.S.A.`, and propose which ones belong together."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Self

import msgspec
import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_types import as_text
from ingest.names import fold
from ingest.problems import Problem, counted
from ingest.steps.cells import text_column, with_changed
from ingest.steps.fields import about
from ingest.steps.step import IncomingRows, Step, in_sentence

MOST_SPELLINGS = 50_000
"""No groups are proposed for a column with more different values than this, which is no list of categories."""
_PUNCTUATION = re.compile(r"[\s.,'’_\-\u0300-\u036f]")


class SpellingGroup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The spellings that stand for one value."""

    into: Annotated[str, about("Merge into", "The spelling to keep.", "values", min_length=1)]
    spellings: Annotated[tuple[str, ...], about("Spellings", "The cells to replace, exactly as written.", "values")]


class MergeSpellings(Step, frozen=True, tag="merge_spellings"):
    """The step that replaces whole cells. It changes only the spellings that it lists."""

    column: Annotated[str, about("Column", "The column with mixed spellings.", "columns")]
    groups: Annotated[
        tuple[SpellingGroup, ...],
        about("Groups", "The spellings that mean the same.", "values", min_length=1, max_length=MOST_SPELLINGS),
    ]

    title = "Merge spellings"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        count = sum(len(group.spellings) for group in self.groups)
        return f"Merge {counted(count, 'spelling')} in {in_sentence(self.column)}."

    def without_values(self, erased: Collection[str]) -> Self | None:
        """Return the step without the groups that merge into these values, and without them as spellings."""
        kept = (
            SpellingGroup(group.into, tuple(each for each in group.spellings if each not in erased))
            for group in self.groups
            if group.into not in erased
        )
        groups = tuple(group for group in kept if group.spellings)
        return msgspec.structs.replace(self, groups=groups) if groups else None

    def inserted_texts(self) -> list[str]:
        """Return each kept spelling that is more than one of its group in another case or with other punctuation."""
        return [
            group.into
            for group in self.groups
            if any(_fingerprint(each) != _fingerprint(group.into) for each in group.spellings)
        ]

    def start(self, rows: IncomingRows) -> tuple[Field, dict[str, str]]:
        """Find the column, and what each spelling becomes. Raise a Refusal if two groups claim one."""
        field, merged = rows.field(self.column), dict[str, str]()
        for group in self.groups:
            for spelling in group.spellings:
                if merged.setdefault(spelling, group.into) != group.into:
                    message, fix = "A spelling is in two groups.", "Keep it in one of them."
                    raise self.refusal(Problem("wrong-step", message, fix, column=field.key, value=spelling))
        return field, merged

    def apply(self, cells: Cells, carry: tuple[Field, dict[str, str]]) -> tuple[Cells, tuple[Field, dict[str, str]]]:
        """Return the block with each listed spelling replaced."""
        field, merged = carry
        column = text_column(cells, field)
        return with_changed(cells, [column.changed_to(column.values.replace(merged))]), carry


@dataclass(frozen=True)
class ProposedGroup:
    """Spellings that seem to mean the same."""

    counts: dict[str, int]
    """The number of cells for each spelling. The one to keep is first: the commonest that has no stray spaces."""

    @property
    def group(self) -> SpellingGroup:
        """The group that merges all the others into the first."""
        into, *others = self.counts
        return SpellingGroup(" ".join(into.split()), tuple(others if _is_tidy(into) else self.counts))


def propose_groups(column: Iterable[pl.Series]) -> list[ProposedGroup]:
    """Return the groups of spellings that differ only in case, spacing, accents or punctuation, the largest first.

    The column is given in pieces, such as one for each block.
    """
    counts: Counter[str] = Counter()
    for values in column:
        counts.update(dict(as_text(values).drop_nulls().alias("value").value_counts().iter_rows()))
        if len(counts) > MOST_SPELLINGS:
            return []
    return groups_among(counts)


def groups_among(counts: Mapping[str, int]) -> list[ProposedGroup]:
    """Return the groups that `propose_groups` does, given the number of cells for each spelling."""
    alike: dict[str, dict[str, int]] = defaultdict(dict)
    for spelling in sorted(counts, key=lambda each: (not _is_tidy(each), -counts[each], each)):
        alike[_fingerprint(spelling)][spelling] = counts[spelling]
    groups = [ProposedGroup(found) for fingerprint, found in alike.items() if fingerprint and len(found) > 1]
    return sorted(groups, key=lambda each: -sum(each.counts.values()))


def _fingerprint(spelling: str) -> str:
    """Return what alike spellings share. Punctuation counts beside digits and at the end, as in `1.5` and `A-`."""
    folded = fold(spelling)
    if any(map(str.isdigit, folded)) or folded.endswith("-"):
        return folded
    return _PUNCTUATION.sub("", unicodedata.normalize("NFD", folded))


def _is_tidy(spelling: str) -> bool:
    return spelling == " ".join(spelling.split())
