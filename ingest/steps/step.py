"""What every step has in common, and how steps are applied to the blocks of a file."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import msgspec
import polars as pl

from ingest.blocks import Block, Cells, Field, Reader
from ingest.names import pair_names
from ingest.problems import Problem, Refusal

_BLOCKS_READ_AHEAD = 2


class Step(msgspec.Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """One change to a file's cells. Its result must not depend on where the file is cut into blocks.

    A step that adds, drops or repeats rows does so with `Cells.take`, which keeps each row's origin. The rows are then
    counted for it. A column that it makes or changes names its parents in `Field.made_from`.
    """

    in_order: ClassVar[bool] = False
    """Whether `apply` hands something on to the next block. If not, blocks are changed side by side."""

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        raise NotImplementedError

    def start(self, rows: "IncomingRows") -> Any:
        """Return the carry for the first block, having looked at as many of the rows as the step needs to."""
        return None

    def apply(self, cells: Cells, carry: Any) -> tuple[Cells, Any]:
        """Return the changed block, and the carry for the next one."""
        raise NotImplementedError

    def most_rows(self, carry: Any) -> int | None:
        """Return how many rows a block may have before this step, if it would otherwise grow too large."""
        return None


@dataclass(frozen=True)
class IncomingRows:
    """The rows that reach a step."""

    step: Step
    reader: Reader
    whole_file: bool
    """False for a preview, which has only the sample."""
    expected: Collection[str]
    """The headers that the steps gave for the table's earlier files."""

    def blocks(self) -> Iterator[Cells]:
        """Read the blocks in order. Nothing is read unless a step asks for it."""
        return (cells for cells, _ in _read_ahead(self.reader)) if self.whole_file else iter([self.reader.sample])

    def fields(self, headers: Sequence[str]) -> list[Field]:
        """Return the columns with these headers, or raise a Refusal if the whole file lacks one."""
        seen = {field.key: field for field in self.reader.sample.columns}

        def keys_by_header() -> dict[str, str]:
            return pair_names(zip(headers, headers, strict=True), zip(seen, seen, strict=True))

        blocks = self.blocks()  # A JSON key may first appear after the sample.
        while len(found := keys_by_header()) < len(set(headers)) and (cells := next(blocks, None)) is not None:
            seen |= {field.key: field for field in cells.columns}
        if self.whole_file and (missing := [header for header in headers if header not in found]):
            message = f"The file lacks a column that a step needs. The step is: {self.step.describe()}"
            raise Refusal(Problem("step-column-missing", message, "Change or remove the step.", column=missing[0]))
        return [seen[key] for key in found.values()]


def with_steps(reader: Reader, steps: Sequence[Step], *, whole_file: bool, expected: Collection[str] = ()) -> Reader:
    """Return a reader of the rows that the steps make. Without `whole_file`, only its sample may be used."""
    for step in steps:
        reader = _with_step(reader, step, step.start(IncomingRows(step, reader, whole_file, expected)))
    return reader


def _with_step(reader: Reader, step: Step, first_carry: Any) -> Reader:
    most_rows = step.most_rows(first_carry)

    def side_by_side() -> Iterator[Block]:
        for block in reader.blocks():
            yield replace(block, read=partial(_read_and_apply, block.read, step, first_carry))

    def in_order() -> Iterator[Block]:
        carry = first_carry
        for whole, progress in _read_ahead(reader):
            for cells in whole.split(most_rows) if most_rows else [whole]:
                changed, carry = _apply(step, cells, carry)
                yield Block(partial(replace, changed), progress)

    sample, _ = _apply(step, next(reader.sample.split(most_rows)) if most_rows else reader.sample, first_carry)
    return replace(reader, sample=sample, blocks=in_order if step.in_order or most_rows else side_by_side)


def _read_and_apply(read: Callable[[], Cells], step: Step, carry: Any) -> Cells:
    return _apply(step, read(), carry)[0]


def _apply(step: Step, cells: Cells, carry: Any) -> tuple[Cells, Any]:
    """Apply a step to a block, and count the rows of the file that it dropped or turned into several."""
    changed, carry = step.apply(cells, carry)
    if changed.rows is cells.rows and changed.height == cells.height:
        return changed, carry
    rows = changed.row_numbers()
    before, after = cells.row_numbers().n_unique(), rows.n_unique()
    places = pl.DataFrame({"row": rows}).select(pl.int_range(pl.len()).over("row")).to_series()
    return replace(changed, places=places, filtered=cells.filtered + before - after), carry


def _read_ahead(reader: Reader) -> Iterator[tuple[Cells, float]]:
    """Yield each block's cells and progress in order, while other threads read the next blocks."""
    waiting: deque[tuple[Future[Cells], float]] = deque()
    with ThreadPoolExecutor(_BLOCKS_READ_AHEAD, thread_name_prefix="read") as threads:
        for block in reader.blocks():
            waiting.append((threads.submit(block.read), block.progress))
            if len(waiting) >= _BLOCKS_READ_AHEAD:
                future, progress = waiting.popleft()
                yield future.result(), progress
        yield from ((future.result(), progress) for future, progress in waiting)
