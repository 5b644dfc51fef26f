"""Taking a file's blocks through the check until each has been checked against the final plan.

That is one pass, unless a late value changes a guess. The blocks before it are then read again from their source text,
since a typed part cannot give back what was written.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, cast

import polars as pl

from ingest import disk, rules
from ingest.blocks import Block, Reader
from ingest.findings import Misfit
from ingest.inference import Guess, Inference
from ingest.names import physical_names
from ingest.pipeline.block import BlockPlan, BlockResult, ColumnTask, check_block
from ingest.pipeline.rechecking import BlockCheck, EarlierCheck, Rechecking
from ingest.pipeline.records import BlockRecord, CheckRecord, LocatedResult, rule_marks
from ingest.pipeline.remarks import offer_probes
from ingest.rules import Lookups, Rule, RuledColumn, Violation
from ingest.schema import ColumnSpec
from ingest.sensitivity import SensitivityDetector
from ingest.storage import StoragePath
from ingest.types import ColumnType

_MOST_THREADS = 8
"""Each holds a block in memory, and Polars spreads a block over the remaining cores by itself."""


def thread_count() -> int:
    """Return how many blocks to check at once: one more than there are cores,
    since a thread also waits for the disk.
    """
    return min(pl.thread_pool_size() + 1, _MOST_THREADS)


def threads() -> ThreadPoolExecutor:
    """Return a pool of threads for checking blocks."""
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="block")


class InThisThread(Executor):
    """An executor that does the work at once, for a sample."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Do the work now, and return a future that already has its result."""
        future: Future[Any] = Future()
        future.set_result(work(*args, **kwargs))
        return future


@dataclass(frozen=True)
class Work:
    """The blocks to check, where to check them and where to write their parts. To cancel, raise from `progress`."""

    blocks: Callable[[], Iterator[Block]]
    executor: Executor
    folder: StoragePath | None = None
    progress: Callable[[float], None] | None = None
    detector: SensitivityDetector | None = None
    """It is shown each block once, to notice sensitive values."""
    check: BlockCheck = check_block
    earlier: EarlierCheck | None = None
    """What it has answered is not done again."""


class Passes:
    """The guesses, the plan and each block's result so far. It begins with the sample checked."""

    def __init__(self, reader: Reader, columns: Mapping[str, ColumnSpec], explain: bool) -> None:
        self.reader = reader
        self.inference = Inference(reader.options, columns, explain)
        self.guesses: dict[str, Guess] = {}
        self.names: dict[str, str] = {}
        self.plan = BlockPlan()
        self.rules: list[Rule] = []
        self.results: list[BlockResult] = []
        self.first_rows: list[int] = []
        """What to add to each block's row numbers to get those of the file."""
        self.turned_by: dict[str, Misfit] = {}
        """For each column, the value that overturned the type that its sample suggested."""
        self._violations: dict[int, list[Violation]] = defaultdict(list)
        self._redo: set[int] = set()
        self._first_pass: dict[int, tuple[float, BlockResult]] = {}
        """Each block's progress and first result."""
        self.check_all(Work(lambda: iter([Block(lambda: reader.sample, 1.0)]), InThisThread()))
        self.sampled_types: dict[str, ColumnType] = {key: guess.reading.type for key, guess in self.guesses.items()}
        self.turned_by = {}

    def check_all(self, work: Work) -> None:
        """Check every block, and again each one whose plan a later block has changed."""
        self.results, self.first_rows, self._first_pass = [], [], {}
        self._pass(work, last=None)
        self._check_stale(work)

    def apply_rules_across_rows(self, work: Work, rows: pl.LazyFrame, lookups: Lookups, within: pl.Expr | None) -> bool:
        """Set aside those of the good `rows` that break such a rule or fail `within`, and tell whether any did."""
        ends = pl.Series([result.part.rows for result in self.results]).cum_sum()
        for violation in rules.violations_across_rows(self.rules, rows, lookups, within):
            found = pl.DataFrame({"position": violation.positions.cast(pl.Int64)})
            for (index,), own in found.group_by(ends.search_sorted(found["position"], "right").alias("block")):
                first = ends[index] - self.results[index].part.rows
                self._violations[index].append(replace(violation, positions=own["position"] - first))
        self._redo = set(self._violations)
        self._check_stale(work)
        return bool(self._violations)

    def record(self, basis: str) -> CheckRecord:
        """Return what a later check of the same cells can build on. Its `Work.check` was `check_and_locate`."""
        plans = {id(result.plan): result.plan for result in self.results}
        marks = {identity: rule_marks(plan) for identity, plan in plans.items()}
        blocks = [
            BlockRecord(
                result=replace(cast(LocatedResult, result), runs=first.runs),
                rules=marks[id(result.plan)],
                searched=first.plan.tasks,
                progress=progress,
                is_reusable=index not in self._violations,
            )
            for result, (index, (progress, first)) in zip(self.results, self._first_pass.items(), strict=True)
        ]
        return CheckRecord(basis, blocks)

    def _check_stale(self, work: Work) -> None:
        while stale := [index for index in range(len(self.results)) if self._is_stale(index)]:
            self._pass(replace(work, detector=None), last=stale[-1])

    def _is_stale(self, index: int) -> bool:
        if index >= len(self.results) or index in self._redo:
            return True
        done = self.results[index]
        if done.plan is self.plan:
            return False
        has_column = any(self.plan.tasks[each.key].name for each in done.tallies)
        needed = self.plan.tasks_for(done.tallies) if has_column else self.plan.tasks
        is_answered = (
            key in done.plan.tasks and task.is_answered_by(done.plan.tasks[key]) for key, task in needed.items()
        )
        return done.plan.rules != self.plan.rules or not all(is_answered)

    def _pass(self, work: Work, last: int | None) -> None:
        """Check the stale blocks up to the `last`, several at a time, and take in their results in order."""
        running: deque[tuple[int, float, Future[BlockResult]]] = deque()
        ahead = getattr(work.executor, "blocks_at_once", thread_count()) + 1
        # The first block often fills a column that the sample left empty, and blocks beside it would be read twice.
        unsettled = any(task.wants_first for task in self.plan.tasks.values())

        def finish_one() -> None:
            index, share, future = running.popleft()
            done = future.result()
            flush([work.folder / name for name in done.part.files] if work.folder else [])  # Or the commit would wait.
            self._first_pass.setdefault(index, (share, done))
            self._take(index, done)
            if work.detector:
                work.detector.note(done.runs, self.first_rows[index], done.part.source)
            if work.progress:
                work.progress(share)

        again = work.earlier and Rechecking(work.earlier, work.blocks)
        try:
            with disk.flushing() as flush:
                for index, block in enumerate(again.blocks() if again else work.blocks()):
                    if self._is_stale(index):
                        search = work.detector.search() if work.detector else None
                        found = self._violations.get(index, ())
                        check, read = again.prepare(index, self.plan, found, search) if again else (work.check, block)
                        future = work.executor.submit(check, read, self.plan, work.folder, found, search)
                        running.append((index, block.progress, future))
                    most = 1 if unsettled and not self.results else ahead
                    while running and (len(running) >= most or running[0][2].done()):
                        finish_one()
                    if index == last:
                        break
                while running:
                    finish_one()
        finally:
            for _, _, future in running:
                future.cancel()

    def _take(self, index: int, done: BlockResult) -> None:
        if index == len(self.results):
            follows = index > 0 and self.results[-1].origin == done.origin
            self.first_rows.append(self.first_rows[-1] + self.results[-1].span if follows else 0)
        self.results[index : index + 1] = [done]
        self._redo.discard(index)
        if not self._violations:  # They are positions among the good rows, so the plan has to stay as it is.
            self._learn(done, self.first_rows[index])

    def _learn(self, done: BlockResult, first_row: int) -> None:
        """Add a block's counter-examples to the evidence, and plan again if they change a guess."""

        def placed(found: list[Misfit]) -> list[Misfit]:
            return [Misfit(each.row + first_row, each.value) for each in found]

        for each, tally in done.tallies.items():
            evidence = self.inference.evidence_for(each)
            evidence.has_true_numbers |= each.key in done.numbers
            evidence.begin(placed(tally.first))
            for reading, failures in tally.failures.items():
                guess = self.guesses[each.key]
                if reading == guess.reading and not guess.enforced:
                    self.turned_by.setdefault(each.key, placed(failures.examples[:1])[0])
                if reading == guess.reading and guess.enforced:
                    self.inference.add_misfits(evidence, placed(failures.examples))
                elif reading in (guess.reading, guess.near, *guess.probes):
                    evidence.add(placed(failures.examples), decisive=reading != guess.near)
        if (guesses := self.inference.guesses()) is not self.guesses:
            self.guesses = guesses
            self._make_plan()

    def _make_plan(self) -> None:
        columns, explain = self.inference.evidence, self.inference.explain
        self.names = self._physical_names()
        # A person may be halfway through renaming. The schema reports such names; the parts need sound ones meanwhile.
        included = [key for key, each in columns.items() if each.spec.include]
        sound = dict(zip(included, physical_names(self.names[key] for key in included), strict=True))
        tasks = {
            key: ColumnTask(
                name=sound.get(key, ""),
                position=position,
                reading=self.guesses[key].reading,
                is_typed=self.guesses[key].reading.type == each.source.type and not each.null_words,
                probes=frozenset(self.guesses[key].probes) | offer_probes(each, self.guesses[key], explain),
                wants_first=not each.first,
                measure=explain,
            )
            for position, (key, each) in enumerate(columns.items())
        }
        present = (RuledColumn.of(columns[key].spec, name, tasks[key].reading.type) for key, name in sound.items())
        self.rules = rules.enforced(rules.columns_of_file(self.inference.columns.values(), present))
        if (plan := BlockPlan(tasks, tuple(rule for rule in self.rules if not rule.across_rows))) != self.plan:
            self.plan = plan

    def _physical_names(self) -> dict[str, str]:
        """Name each column as its spec says, or else after its header. To rename one column moves no other's name."""
        columns = self.inference.evidence
        taken = [spec.name for spec in self.inference.columns.values() if spec.table_key and spec.name]
        new = {key: each.source.header for key, each in columns.items() if not (each.spec.table_key and each.spec.name)}
        derived = dict(zip(new, physical_names(new.values(), taken), strict=True))
        return {key: derived[key] if each.spec.name is None else each.spec.name for key, each in columns.items()}
