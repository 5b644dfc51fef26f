"""What every step has in common. `running` applies steps to the blocks of a file."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import msgspec
import polars as pl

from ingest.blocks import HEADER_OF, Cells, Field, Reader
from ingest.names import pair_names, short_hash
from ingest.problems import Problem, Refusal
from ingest.steps.fields import Holds, fields_of

ERASED = "(erased by a purge)"
"""Stands in a step for a value that was erased. Such a step stops every load until it is changed or removed."""
_BLOCKS_READ_AHEAD = 2
_MOST_LISTED = 5
_BLANK_KEY = re.compile(r"\(blank(?:, column (?P<position>\d+))?\)(?: \((?P<copy>\d+)\))?")


class Step(msgspec.Struct, frozen=True, tag_field="step", forbid_unknown_fields=True, omit_defaults=True):
    """One change to a file's cells. Its result must not depend on where the file is cut into blocks.

    A step that adds, drops or repeats rows does so with `Cells.take` or `Cells.filter`, which keep each row's origin.
    Its rows and changed cells are then counted for it. A column that it makes or changes names its parents in
    `Field.made_from`. Each of its fields is annotated with `fields.about`.
    """

    title: ClassVar[str] = ""
    """The name of this kind of step, as a menu shows it."""
    in_order: ClassVar[bool] = False
    """Whether `apply` hands something on to the next block. If not, blocks are changed side by side."""

    def describe(self) -> str:
        """Return what the step does, as a sentence. It quotes none of the values that the step holds."""
        raise NotImplementedError

    def start(self, rows: "IncomingRows") -> Any:
        """Return the carry for the first block, having looked at as many of the rows as the step needs to."""
        return None

    def apply(self, cells: Cells, carry: Any) -> tuple[Cells, Any]:
        """Return the changed block, and the carry for the next one. The carry that was given is left as it is."""
        raise NotImplementedError

    def most_rows(self, carry: Any) -> int | None:
        """Return how many rows a block may have before this step, if it would otherwise grow too large."""
        return None

    def group_starts(self, cells: Cells, carry: Any) -> pl.Series | None:
        """Tell for each row whether a group begins with it, if an `in_order` step has to see whole groups of rows.

        The last group of a block is then held back until the next group begins, or its file or sheet ends.
        """
        return None

    def headers_from(self, carry: Any) -> tuple[str, ...]:
        """Return the keys of the columns whose values the step turns into headers."""
        return ()

    def question(self, carry: Any) -> Problem | None:
        """Return what a person has to settle in the step before this file may load. A preview goes on meanwhile."""
        return None

    def answers(self, question: Problem) -> dict[str, Self]:
        """Return the ways to settle the step's question with one press: the step as each leaves it, by its label."""
        return {}

    def needed_columns(self) -> tuple[str, ...]:
        """Return the headers of the columns that the step names, which a file has to have."""
        return self.headers("columns")

    def headers(self, holds: Holds) -> tuple[str, ...]:
        """Return the headers in one kind of field: the "columns" that the step reads, or the "headers" of new ones."""
        given = (getattr(self, each.name) for each in fields_of(type(self)) if each.holds == holds)
        return tuple(header for each in given if each for header in ([each] if isinstance(each, str) else each))

    def held_values(self) -> list[str]:
        """Return the values of cells that the step holds, such as the spellings to merge."""
        found: list[str] = []

        def note(value: str) -> str:
            found.append(value)
            return value

        self.with_values(note)
        return found

    def with_values(self, change: Callable[[str], str]) -> Self:
        """Return the step with each value that it holds changed, as a mask changes it."""
        held = (each.name for each in fields_of(type(self)) if each.holds == "values")
        return msgspec.structs.replace(self, **{name: _changed(getattr(self, name), change) for name in held})

    def without_values(self, erased: Collection[str]) -> Self | None:
        """Return the step with no trace of these values, or None if nothing is left of it."""
        return self.with_values(lambda value: ERASED if value in erased else value)

    def inserted_texts(self) -> list[str]:
        """Return the values that the step writes into cells, and that the file itself does not give away."""
        return []

    def refusal(self, problem: Problem) -> Refusal:
        """Return a Refusal with the problem, whose message then names this step."""
        return Refusal(replace(problem, message=f"{problem.message} The step is: {self.describe()}"))


def _changed(held: Any, change: Callable[[str], str]) -> Any:
    """Return a text, a tuple or a struct with each of the texts in it changed."""
    if isinstance(held, str):
        return change(held) if held else held
    if isinstance(held, tuple):
        return tuple(_changed(each, change) for each in held)
    return type(held)(*_changed(msgspec.structs.astuple(held), change))


def in_sentence(header: str) -> str:
    """Return a header as a sentence names it: in quotes if its own punctuation would break the sentence up.

    A column with no header has a key such as `(blank)`, `(blank) (2)` or `(blank, column 5)`, which is put in words.
    """
    if blank := _BLANK_KEY.fullmatch(header):
        number = f"unnamed column {blank['copy']}" if blank["copy"] else "the unnamed column"
        return f"column {blank['position']}" if blank["position"] else number
    return f"“{header}”" if any(f"{mark} " in f"{header} " for mark in ".,;:?") else header


def as_heading(header: str) -> str:
    """Return a header as it stands alone, on a label or before a message: `(blank)` is "The unnamed column"."""
    return in_sentence(header).capitalize() if _BLANK_KEY.fullmatch(header) else header


def listed(headers: Sequence[str]) -> str:
    """Return headers as a sentence lists them, leaving out the middle of a long list."""
    headers = list(map(in_sentence, headers))
    if len(headers) > _MOST_LISTED:
        return ", ".join([*headers[:2], "…", headers[-1]])
    return " and ".join(filter(None, [", ".join(headers[:-1]), *headers[-1:]]))


@dataclass(frozen=True)
class IncomingRows:
    """The rows that reach a step."""

    step: Step
    reader: Reader
    whole_file: bool
    """False for a preview, which has only the sample."""
    expected: Collection[str]
    """The headers that the steps gave for the table's earlier files."""
    earlier: frozenset[str] = frozenset()
    """The hashed keys of the columns that the source's last file had. It is empty for a first file."""

    def is_new(self, column: Field) -> bool:
        """Tell whether there was an earlier file, and it gave the table neither this column's values nor its header."""
        marks = (short_hash(prefix + column.key) for prefix in ("", HEADER_OF))
        return bool(self.earlier) and self.earlier.isdisjoint(marks)

    @property
    def has_records(self) -> bool:
        """Whether each row names its own fields, so that a column may first appear after the sample."""
        return self.reader.options.format in ("json", "xml")

    def blocks(self) -> Iterator[Cells]:
        """Read the blocks in order. Nothing is read unless a step asks for it."""
        return (cells for cells, _ in read_ahead(self.reader)) if self.whole_file else iter([self.reader.sample])

    def all_fields(self) -> list[Field]:
        """Return every column. For records, and for several files or sheets, that takes reading them all once."""
        seen = {each.key: each for each in self.reader.sample.columns}
        for cells in self.blocks() if self.has_records or len(self.reader.members) > 1 else ():
            seen |= {each.key: each for each in cells.columns if each.key not in seen}
        return list(seen.values())

    def field(self, header: str) -> Field:
        """Return the column with this header, as `fields` does."""
        return self.fields([header])[0]

    def fields(self, headers: Sequence[str]) -> list[Field]:
        """Return the columns with these headers, in their order, or raise `ColumnMissing`."""
        seen = {each.key: each for each in self.reader.sample.columns}
        headers = list(dict.fromkeys(headers))

        def keys_by_header() -> dict[str, str]:
            return pair_names(zip(headers, headers, strict=True), zip(seen, seen, strict=True))

        blocks = self.blocks()  # A JSON key may first appear after the sample.
        while len(found := keys_by_header()) < len(headers) and (cells := next(blocks, None)) is not None:
            seen |= {each.key: each for each in cells.columns}
        if missing := [header for header in headers if header not in found]:
            message = "The file lacks a column that a step needs."
            fix = "If the column has a new name, choose that in the step. Otherwise change or remove the step."
            raise ColumnMissing(
                *self.step.refusal(Problem("step-column-missing", message, fix, column=missing[0])).problems
            )
        return [seen[found[header]] for header in headers]


class ColumnMissing(Refusal):
    """A step names a column that the rows lack. A preview goes on without the step, and a load stops."""


def read_ahead(reader: Reader) -> Iterator[tuple[Cells, float]]:
    """Yield each block's cells and progress in order, while other threads read the next blocks."""
    waiting: deque[tuple[Future[Cells], float]] = deque()
    with ThreadPoolExecutor(_BLOCKS_READ_AHEAD, thread_name_prefix="read") as threads:
        for block in reader.blocks():
            waiting.append((threads.submit(block.read), block.progress))
            if len(waiting) >= _BLOCKS_READ_AHEAD:
                future, progress = waiting.popleft()
                yield future.result(), progress
        yield from ((future.result(), progress) for future, progress in waiting)
