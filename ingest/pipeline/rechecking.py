"""Checking a block again after an edit, by redoing only the columns that the edit has touched.

The passes over the file run as they do from scratch. But where an earlier check of the same cells has answered a
column's task, its tally and its pages are taken over. So a new name needs no cell, and a new type needs one column.
A block in which the edit changes the bad rows is checked whole.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from ingest import parts
from ingest.blocks import Block, Cells
from ingest.column_types import dtype
from ingest.input_file import InputFile
from ingest.pipeline.block import BlockPlan, BlockResult, ColumnTally, ColumnTask, check_block
from ingest.pipeline.records import BlockRecord, CheckRecord, LocatedResult, RuleMarks, check_and_locate, rule_marks
from ingest.rules import Violation
from ingest.rules.not_null import NotNull
from ingest.sensitivity import Search
from ingest.storage import StoragePath

BlockCheck = Callable[[Block, BlockPlan, StoragePath | None, Sequence[Violation], Search | None], BlockResult]


class NothingToBuildOn(Exception):
    """The earlier check cut the file into other blocks, or has lost a file. The check has to begin afresh."""


class EarlierCheck(NamedTuple):
    """A finished check of the same cells."""

    record: CheckRecord
    folder: StoragePath
    input_files: Sequence[InputFile]

    @classmethod
    def among(cls, folders: Sequence[StoragePath], basis: str, files: Sequence[InputFile]) -> "EarlierCheck | None":
        """Return a check in one of the folders whose cells have this basis, if there is one."""
        return next((cls(record, each, files) for each in folders if (record := CheckRecord.kept(each, basis))), None)


class Rechecking:
    """One pass over the blocks of a file that has been checked before. The file is read only as far as is needed."""

    def __init__(self, earlier: EarlierCheck, blocks: Callable[[], Iterator[Block]]) -> None:
        self.earlier, self.folder = earlier.record, earlier.folder
        self._files = {str(each.path): each for each in earlier.input_files}
        self._blocks, self._next = blocks(), 0

    def blocks(self) -> Iterator[Block]:
        """Yield a stand-in for each block. `prepare` gives the block itself, if its cells are needed."""
        return (Block(_unread, each.progress) for each in self.earlier.blocks)

    def prepare(
        self, index: int, plan: BlockPlan, found: Sequence[Violation], search: Search | None
    ) -> tuple[BlockCheck, Block]:
        """Return the function that checks a block by this plan, and the block to give it. Call it in their order."""
        record = self.earlier.blocks[index]
        recheck = None if found else Recheck.of(record, self.folder, plan, is_searched=search is not None)
        if recheck and not recheck.keys:
            return recheck, Block(_unread, record.progress)
        text = record.result.text
        if recheck and text and (file := self._files.get(text.path)):
            read = partial(_read_verbatim, record.result, file)
            everything = Block(partial(read, frozenset(text.positions)), record.progress)
            return replace(recheck, read_columns=partial(read, recheck.keys)), everything
        block = next(islice(self._blocks, index - self._next, None), None)
        self._next = index + 1
        if block is None or block.progress != record.progress:
            raise NothingToBuildOn
        return recheck or check_and_locate, block


def _read_verbatim(done: LocatedResult, input_file: InputFile, keys: Collection[str]) -> Cells:
    """Return some columns of a block, straight from its file."""
    assert done.text is not None
    cells = done.text.read(input_file, [each for each in done.tallies if each.key in keys])
    return replace(cells, origin=done.origin, notices=done.notices)


def _unread() -> Cells:
    raise AssertionError("A block that needs no cells was read.")


@dataclass(frozen=True)
class Recheck:
    """What has to be done again in one block. Calling it gives what `check_block` would."""

    earlier: LocatedResult
    earlier_folder: StoragePath
    keys: frozenset[str]
    """The columns to type and judge again."""
    searched_keys: frozenset[str]
    """Those of them to search again for sensitive values."""
    read_columns: Callable[[], Cells] | None = None
    """Reads just those columns, where that is quicker than reading the block."""

    @classmethod
    def of(cls, record: BlockRecord, folder: StoragePath, plan: BlockPlan, *, is_searched: bool) -> "Recheck | None":
        """Return what the plan calls for beyond the earlier result, or None if the block must be checked whole."""
        done = record.result
        tallies = {each.key: tally for each, tally in done.tallies.items()}
        before, now = done.plan.tasks, plan.tasks_for(done.tallies)
        if not (record.is_reusable and _has_same_columns(before, now, tallies)):
            return None
        keys = {key for key, task in now.items() if not _is_answered(task, before[key], tallies[key])}
        searched = {key for key in now if is_searched and _is_searched_otherwise(now[key], record.searched[key])}
        rules = rule_marks(plan)
        keys = _with_keys_for_rules(keys | searched, record, rules, tallies)
        left_out = {key for key, task in now.items() if before[key].name and not task.name}
        if _may_change_bad_rows(record, rules, keys | left_out):
            return None
        return cls(done, folder, frozenset(keys), frozenset(searched))

    def __call__(
        self,
        block: Block,
        plan: BlockPlan,
        folder: StoragePath | None,
        found: Sequence[Violation],
        search: Search | None,
    ) -> LocatedResult:
        """Check the columns that need it, and take the others from the earlier check."""
        assert folder is not None
        done, tasks = self.earlier, plan.tasks_for(self.earlier.tallies)
        tallies = {each: _as_asked(tally, tasks[each.key]) for each, tally in done.tallies.items()}
        runs, fresh = [run for run in done.runs if run.key not in self.searched_keys], None
        if self.keys:
            cells = (self.read_columns or block.read)()
            if (cells.height, cells.span) != (done.height, done.span):
                raise NothingToBuildOn
            own = replace(_with_columns(cells, self.keys), rejects=())
            searching = _within(search, self.searched_keys) if search and self.searched_keys else None
            redone = check_block(Block(lambda: own, 1), _for_columns(plan, self.keys), folder, (), searching)
            if redone.bad_rows:
                whole = check_block(
                    block if self.read_columns else Block(lambda: cells, 1), plan, folder, found, search
                )
                return LocatedResult(**vars(whole), text=done.text)
            tallies, runs, fresh = tallies | redone.tallies, [*runs, *redone.runs], redone.part
        columns = [
            parts.Revision(task.name, dtype(task.reading.type), None if key in self.keys else done.plan.tasks[key].name)
            for key, task in tasks.items()
            if task.name
        ]
        held = [task.name for task in done.plan.tasks_for(done.tallies).values() if task.name]
        try:
            part = parts.revised(self.earlier_folder, done.part, held, folder, columns, fresh)
        except FileNotFoundError:
            raise NothingToBuildOn from None
        return replace(done, plan=plan, tallies=tallies, part=part, runs=runs if search else ())


def _has_same_columns(
    before: Mapping[str, ColumnTask], now: Mapping[str, ColumnTask], tallies: Mapping[str, ColumnTally]
) -> bool:
    """Tell whether both plans have a block's columns in the same places, and each includes at least one of them.

    If none is included, the block's part holds a stand-in for a column.
    """
    return (
        now.keys() == tallies.keys() <= before.keys()
        and all(task.position == before[key].position for key, task in now.items())
        and all(any(tasks[key].name for key in now) for tasks in (before, now))
    )


def _with_keys_for_rules(
    changed: Collection[str], record: BlockRecord, rules: RuleMarks, tallies: Mapping[str, ColumnTally]
) -> set[str]:
    """Return the keys of the changed columns, and of those that the rules have to judge again."""
    keys = set(changed)
    for mark, judged in rules.items():
        is_full = mark.is_not_null and all(tallies[key].filled == record.result.height for key in judged)
        if mark not in record.rules and not is_full:
            keys |= judged
    while more := {key for judged in rules.values() if judged & keys for key in judged} - keys:
        keys |= more  # A rule that reads a column which is typed again needs its other columns too.
    return keys


def _may_change_bad_rows(record: BlockRecord, rules: RuleMarks, changed: set[str]) -> bool:
    """Tell whether a row was bad because of a changed column, or of one that has lost a rule."""
    touched = changed | {key for mark, judged in record.rules.items() if mark not in rules for key in judged}
    return any(cause.key in touched for cause in record.result.causes)


def _is_answered(task: ColumnTask, done: ColumnTask, tally: ColumnTally) -> bool:
    """Tell whether a column's tally and values under the task `done` serve for this task, whatever its name."""
    if task.name and not done.name:
        return False
    if task.wants_first and not done.wants_first and (tally.filled or tally.null_words):
        return False
    return task.measure == done.measure and task.is_answered_by(replace(done, name=task.name))


def _is_searched_otherwise(task: ColumnTask, done: ColumnTask) -> bool:
    """Tell whether the search would see other values. It sees the text, except in dates, times and booleans."""
    if task.reading == done.reading:
        return False
    dtypes = (dtype(each.reading.type) for each in (task, done))
    return any(each.is_temporal() or each.to_python() is bool for each in dtypes)


def _as_asked(tally: ColumnTally, task: ColumnTask) -> ColumnTally:
    """Return a tally without what an earlier task asked for and this one does not."""
    failures = {each: failed for each, failed in tally.failures.items() if each == task.reading or each in task.probes}
    return replace(tally, failures=failures, first=tally.first if task.wants_first else [])


def _with_columns(cells: Cells, keys: Collection[str]) -> Cells:
    return replace(cells, columns={each: values for each, values in cells.columns.items() if each.key in keys})


def _within(search: Search, keys: Collection[str]) -> Search:
    return lambda cells: search(_with_columns(cells, keys))


def _for_columns(plan: BlockPlan, keys: Collection[str]) -> BlockPlan:
    """Return the plan for some columns, with the rules that judge them."""
    tasks: Mapping[str, ColumnTask] = {key: task for key, task in plan.tasks.items() if key in keys}
    names = {task.name for task in tasks.values()}
    rules = (rule.only(names) if isinstance(rule, NotNull) else rule for rule in plan.rules)
    return BlockPlan(tasks, tuple(rule for rule in rules if names.intersection(rule.columns)))
