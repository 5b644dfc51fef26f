"""Try the best candidates on the sample, look for flaws in each result again, and rank the alternatives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ingest.blocks import Reader
from ingest.problems import Refusal
from ingest.step_suggestions import across, labels, sideways, within_cells
from ingest.step_suggestions.grid import Candidate, SampleGrid
from ingest.steps import RowsIntoColumns, Step, SwapRowsAndColumns
from ingest.steps.running import with_steps

MOST_SUGGESTIONS = 3
LIKELY = 0.5
"""A table with no candidate of this score is tidy. Only such candidates are put together into one alternative."""
PLAIN = 0.58
"""Mending the labels alone ranks above mending them and reshaping, unless the reshaping has this score."""
POSSIBLE = 0.25
"""A candidate of this score is worth offering after a likely one, in case that is not what the person wants."""
MOST_CELLS = 8000
FEWEST_ROWS = 4
"""The search looks at the sample's first `MOST_CELLS` cells, but at no fewer rows than this."""
MOST_COLUMNS_TRIED = 1000
"""Trying a step takes time for each column, so a wide table gets fewer tries. It gets at least one."""

_BEFORE_RESHAPING = (labels.section_headings, labels.labels_written_once, within_cells.mixed_spellings)
"""These mend labels and leave the table's shape. They go together with each other, and with one of the others."""
_RESHAPING = (
    across.series_across,
    across.groups_across,
    across.alike_across,
    sideways.on_its_side,
    sideways.names_and_values,
    within_cells.nested_lists,
    within_cells.lists_in_text,
)


@dataclass(frozen=True)
class Trial:
    """The first rows of the sample after some candidates."""

    reader: Reader
    full_height: int
    has_header: bool
    applied: tuple[Candidate, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps that led here."""
        return tuple(step for candidate in self.applied for step in candidate.steps)

    @cached_property
    def grid(self) -> SampleGrid:
        """The rows, as the candidates are scored on them."""
        return SampleGrid(self.reader.sample, has_header=self.has_header, full_height=self.full_height)

    @cached_property
    def mending(self) -> list[Candidate]:
        """The candidates that mend labels, best first."""
        return _ranked([candidate for propose in _BEFORE_RESHAPING for candidate in propose(self.grid)])

    @cached_property
    def reshaping(self) -> list[Candidate]:
        """The candidates that change the table's shape, best first."""
        return _ranked([candidate for propose in _RESHAPING for candidate in propose(self.grid)])

    def then(self, candidate: Candidate) -> "Trial | None":
        """Return the rows after one more candidate, or None if its steps refuse them or leave nothing."""
        candidate = across.with_totals_settled(self.grid, candidate)
        try:
            reader = with_steps(self.reader, candidate.steps, whole_file=False)
        except Refusal:
            return None
        if not reader.sample.height or any(effect.problem for effect in reader.sample.effects):
            return None
        has_header = self.has_header or _makes_header(candidate.steps)
        return Trial(reader, self.full_height, has_header, (*self.applied, candidate))


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    """Return the possible candidates, best first. Of those that would read the same, only the best is kept."""
    best_first = sorted((each for each in candidates if each.score >= POSSIBLE), key=lambda each: -each.score)
    different: dict[tuple[str, tuple[str, ...]], Candidate] = {}
    for candidate in best_first:
        different.setdefault((candidate.says, candidate.columns), candidate)
    return list(different.values())


def first_rows(reader: Reader, earlier: tuple[Step, ...]) -> Trial:
    """Return the start of a search: as much of the reader's sample as is looked at, after the `earlier` steps."""
    sample = reader.sample
    rows = max(MOST_CELLS // max(len(sample.columns), 1), FEWEST_ROWS)
    cut = replace(sample.slice(0, rows) if rows < sample.height else sample, effects=())
    has_header = reader.options.header is not False or _makes_header(earlier)
    return Trial(replace(reader, sample=cut), sample.height, has_header)


def _makes_header(steps: tuple[Step, ...]) -> bool:
    return any(isinstance(step, RowsIntoColumns | SwapRowsAndColumns) for step in steps)


def best_alternatives(start: Trial) -> list[Trial]:
    """Return up to three different ways to tidy the rows, best first, or none if they are tidy."""
    if not start.grid.columns or not start.grid.height:
        return []
    most = min(max(MOST_COLUMNS_TRIED // (2 * len(start.grid.columns)), 1), MOST_SUGGESTIONS)
    found: dict[tuple[Step, ...], Trial] = {}
    for trial in _alternatives(start):
        if not found and trial.applied[0].score < LIKELY:
            break
        found.setdefault(trial.steps, trial)
        if len(found) == most:
            break
    return list(found.values())


def _alternatives(start: Trial) -> Iterator[Trial]:
    """Yield all the likely candidates together, and then parts of that and its rivals, in the order of their scores."""
    mended = start
    tried: set[type[Step]] = set()
    while likely := [c for c in mended.mending if c.score >= LIKELY and type(c.steps[0]) not in tried]:
        tried.add(type(likely[0].steps[0]))
        mended = mended.then(likely[0]) or mended

    # Each entry is a score, the rows to go on from, and the candidate to try on them, if any.
    entries: list[tuple[float, Trial, Candidate | None]] = [(c.score, mended, c) for c in mended.reshaping]
    if mended.applied:
        entries.append((PLAIN, mended, None))
        # The labels may be right as they are, so each of the first rows' own candidates is an alternative too.
        entries += [(c.score * LIKELY, start, c) for c in (*start.mending, *start.reshaping)]
    else:
        entries += [(c.score, start, c) for c in start.mending]
    swapped: list[Trial] = []
    for score, before, candidate in sorted(entries, key=lambda entry: -entry[0])[: 3 * MOST_SUGGESTIONS]:
        if score < PLAIN and swapped:
            yield from _after_swapping(swapped.pop())
        if after := before.then(candidate) if candidate else before:
            swapped += [after] if isinstance(after.steps[-1], SwapRowsAndColumns) else []
            yield after
    for trial in swapped:
        yield from _after_swapping(trial)


def _after_swapping(swapped: Trial) -> Iterator[Trial]:
    """Yield the swapped table with its likeliest flaw mended too, since swapping can bring a flaw to light."""
    if len(swapped.grid.columns) >= swapped.full_height:  # Otherwise some of its columns are not known here.
        for candidate in _ranked([*swapped.mending, *swapped.reshaping])[:1]:
            is_new = candidate.score >= LIKELY and not isinstance(candidate.steps[0], SwapRowsAndColumns)
            if is_new and (after := swapped.then(candidate)):
                yield after
