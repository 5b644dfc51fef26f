"""What a check leaves beside its parts, so that the next check of the same cells can build on it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

import msgspec

from ingest import blocks, disk
from ingest.blocks import Block, Reader
from ingest.pipeline.block import BlockPlan, BlockResult, ColumnTask, check_block
from ingest.recipe import Recipe
from ingest.rules import Violation
from ingest.rules.not_null import NotNull
from ingest.sensitivity import Search
from ingest.storage import StoragePath
from ingest.verbatim import VerbatimText, text_of

_FILE_NAME = "blocks"


class RuleMark(NamedTuple):
    """What tells one rule from another. It quotes none of the rule's values."""

    digest: str
    is_not_null: bool = False


RuleMarks = Mapping[RuleMark, frozenset[str]]
"""The keys of the columns that each rule reads."""


@dataclass(frozen=True, kw_only=True)
class LocatedResult(BlockResult):
    """A block's result, with the text from which single columns can be read again, if there is such a text."""

    text: VerbatimText | None


def check_and_locate(
    block: Block, plan: BlockPlan, folder: StoragePath | None, found: Sequence[Violation], search: Search | None
) -> LocatedResult:
    """Do what `check_block` does, and note where the block is in its file."""
    cells = block.read()
    result = check_block(Block(lambda: cells, block.progress), plan, folder, found, search)
    return LocatedResult(**vars(result), text=text_of(cells))


@dataclass(frozen=True, kw_only=True)
class BlockRecord:
    """How one block was checked, and with what result."""

    result: LocatedResult
    """Its plan lacks the rules, and its runs are those of the first pass, which alone searches."""
    rules: RuleMarks
    searched: Mapping[str, ColumnTask]
    """The tasks of that first pass."""
    progress: float
    is_reusable: bool
    """It is not if a rule across rows made some rows bad, since that has to be decided afresh."""


@dataclass(frozen=True)
class CheckRecord:
    """The blocks of a finished check."""

    basis: str
    """A hash of all that decided which cells the blocks had."""
    blocks: Sequence[BlockRecord]

    def keep(self, folder: StoragePath) -> None:
        """Store the record in the check's folder. Most blocks share their tasks, which are stored once."""
        tasks = {id(each): each for block in self.blocks for each in (block.result.plan.tasks, block.searched)}
        numbers = {identity: number for number, identity in enumerate(tasks)}
        stored = [
            (
                replace(block, result=replace(block.result, plan=BlockPlan()), searched={}),
                numbers[id(block.result.plan.tasks)],
                numbers[id(block.searched)],
            )
            for block in self.blocks
        ]
        (path := folder / _FILE_NAME).unlink(missing_ok=True)  # An earlier try of the same check may have left one.
        disk.write_once(path, self.basis.encode() + msgspec.msgpack.encode((list(tasks.values()), stored)))

    @classmethod
    def kept(cls, folder: StoragePath, basis: str) -> "CheckRecord | None":
        """Return the record in a folder, if there is one with this basis."""
        with suppress(FileNotFoundError):
            if (packed := (folder / _FILE_NAME).read_bytes()).startswith(basis.encode()):
                shape = tuple[list[dict[str, ColumnTask]], list[tuple[BlockRecord, int, int]]]
                tasks, stored = msgspec.msgpack.decode(packed[len(basis) :], type=shape)
                return cls(
                    basis,
                    [
                        replace(block, result=replace(block.result, plan=BlockPlan(tasks[last])), searched=tasks[first])
                        for block, last, first in stored
                    ],
                )
        return None


def has_record(folder: StoragePath) -> bool:
    """Tell whether a folder holds a check that another can build on."""
    return (folder / _FILE_NAME).exists()


def basis_of_cells(recipe: Recipe, reader: Reader, restarts: int) -> str:
    """Return a hash of all that decides the cells of a file's blocks, as this reader gives them after the steps."""
    reading = replace(recipe, columns=(), problems=(), left_out=(), declined=())
    cutting = _release(), blocks.BLOCK_BYTES, blocks.BLOCK_ROWS, blocks.BLOCK_CELLS
    return _digest(reading, reader.options, reader.outline, list(reader.sample.columns), restarts, cutting)


def rule_marks(plan: BlockPlan) -> RuleMarks:
    """Return the marks of a plan's rules. Each column that is not nullable has its own, which outlasts a new name."""
    keys = {task.name: key for key, task in plan.tasks.items()}
    hour = f"{datetime.now(UTC):%F %H}"  # A rule may compare with today, which begins at each hour somewhere.
    marks = {}
    for rule in plan.rules:
        if isinstance(rule, NotNull):
            for name in rule.columns:
                marks[RuleMark(f"{name in rule.key} {keys[name]}", is_not_null=True)] = frozenset([keys[name]])
        else:
            judged: Iterable[str] = [keys[name] for name in rule.columns]
            marks[RuleMark(_digest(repr(rule), judged, hour))] = frozenset(judged)
    return marks


@cache
def _release() -> str:
    return version("scrydon")


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()
