"""Applying steps to the blocks of a file, and counting what each one does."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import polars as pl

from ingest import limits
from ingest.blocks import Block, Cells, Reader, StepEffect
from ingest.column_types import as_text
from ingest.problems import Problem, Refusal
from ingest.steps.cells import stacked
from ingest.steps.step import ERASED, ColumnMissing, IncomingRows, Step, read_ahead

_VALUE_ERASED = Problem(
    "step-value-erased", "A purge has erased a value that a step needs.", "Change or remove the step."
)


def with_steps(
    reader: Reader,
    steps: Sequence[Step],
    *,
    whole_file: bool,
    expected: Collection[str] = (),
    earlier: Collection[str] = (),
) -> Reader:
    """Return a reader of the rows that the steps make. Without `whole_file`, only its sample may be used."""
    for step in steps:
        if whole_file and ERASED in step.held_values():
            raise step.refusal(_VALUE_ERASED)
        try:
            carry = step.start(IncomingRows(step, reader, whole_file, expected, frozenset(earlier)))
            if whole_file and (question := step.question(carry)):
                raise Refusal(question)
            reader = _with_step(reader, step, carry)
        except ColumnMissing as missing:
            if whole_file:
                raise
            sample = reader.sample
            unchanged = StepEffect(sample.height, sample.height, problem=missing.problems[0])
            reader = replace(reader, sample=replace(sample, effects=(*sample.effects, unchanged)))
    return reader


def _with_step(reader: Reader, step: Step, first_carry: Any) -> Reader:
    most_rows = step.most_rows(first_carry)

    def side_by_side() -> Iterator[Block]:
        for block in reader.blocks():
            yield replace(block, read=partial(_read_and_apply, block.read, step, first_carry))

    def in_order() -> Iterator[Block]:
        carry = first_carry
        for whole, progress in _in_whole_groups(read_ahead(reader), step, first_carry):
            for cells in whole.split(most_rows, step.group_starts(whole, carry)) if most_rows else [whole]:
                if step.in_order:
                    changed, carry = _apply(step, cells, carry)
                    yield Block(partial(replace, changed), progress)
                else:  # It was only cut in order, and can still be changed side by side with the others.
                    yield Block(partial(_read_and_apply, partial(replace, cells), step, carry), progress)

    sample = _beside_rejects(reader.sample, [each.row for each in reader.sample.rejects])
    if most_rows:
        sample = next(sample.split(most_rows, step.group_starts(sample, first_carry)))
    sample, _ = _apply(step, sample, first_carry)
    return replace(reader, sample=sample, blocks=in_order if step.in_order or most_rows else side_by_side)


def _in_whole_groups(blocks: Iterator[tuple[Cells, float]], step: Step, carry: Any) -> Iterator[tuple[Cells, float]]:
    """Yield the blocks, with the rows beside each reject marked.

    If the step sees whole groups of rows, the last group of each block moves into the next of the same file or sheet.
    """
    held: Cells | None = None
    rejects: list[int] = []  # The numbers of those below the last row that was yielded.
    for (block, progress), (following, _) in pairwise(chain(blocks, [(None, 1.0)])):
        assert block is not None
        rejects += [each.row for each in block.rejects]
        cells, held = _beside_rejects(block if held is None else stacked(held, block), rejects), None
        goes_on = following is not None and following.origin == cells.origin
        starts = step.group_starts(cells, carry)
        if starts is not None and goes_on:
            cut = (starts & (cells.row_places() == 0)).arg_true().last() or 0
            assert isinstance(cut, int)
            held = cells.slice(cut)
            limits.STEP_CELLS.enforce(held.height * len(held.columns))
            cells, held = cells.slice(0, cut), replace(held, rows=held.row_numbers() - cells.span)
        if rejects and cells.height:
            last_row = cells.row_numbers()[-1]
            rejects = [row for row in rejects if row > last_row]
        rejects = [row - cells.span for row in rejects] if goes_on else []
        yield cells, progress


def _beside_rejects(cells: Cells, rejects: Sequence[int]) -> Cells:
    """Return the block with the rows marked that come next after, and last before, the rows with these numbers."""
    if not (rejects and cells.height):
        return replace(cells, after_reject=None, before_reject=None)
    above = pl.Series(rejects, dtype=pl.Int64).sort().search_sorted(cells.row_numbers())
    return replace(
        cells,
        after_reject=above != above.shift(1, fill_value=0),
        before_reject=above != above.shift(-1, fill_value=len(rejects)),
    )


def _read_and_apply(read: Callable[[], Cells], step: Step, carry: Any) -> Cells:
    return _apply(step, read(), carry)[0]


def _apply(step: Step, cells: Cells, carry: Any) -> tuple[Cells, Any]:
    """Apply a step to a block, and count the cells that it changed or the rows that it dropped and made."""
    changed, next_carry = step.apply(cells, carry)
    effect = StepEffect(
        cells.height, changed.height, headers_from=step.headers_from(carry), problem=step.question(carry)
    )
    if changed.rows is cells.rows and changed.height == cells.height:
        effect = replace(effect, changed_cells=_count_changed(cells, changed))
    else:
        places = _places(changed.row_numbers())
        rows_lost = (cells.height - cells.added) - (changed.height if places is None else int((places == 0).sum()))
        changed = replace(changed, places=places, filtered=cells.filtered + rows_lost)
    return replace(changed, effects=(*cells.effects, effect)), next_carry


def _places(rows: pl.Series) -> pl.Series | None:
    """Return each row's place among the neighbours that have its number, or None if no number is repeated."""
    is_first = rows.ne_missing(rows.shift())
    if is_first.all():
        return None
    position = pl.int_range(len(rows))
    return pl.select(position - pl.when(is_first).then(position).forward_fill()).to_series()


def _count_changed(before: Cells, after: Cells) -> int:
    """Count the cells that differ from those under the same key before, and the filled cells of new columns."""
    old = {each.key: values for each, values in before.columns.items()}
    count = 0
    for each, values in after.columns.items():
        if each.key not in old:
            count += values.count()
        elif values is not old[each.key]:
            is_same_type = values.dtype == old[each.key].dtype
            count += int(values.ne_missing(old[each.key] if is_same_type else as_text(old[each.key])).sum())
    return count
