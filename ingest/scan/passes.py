"""Taking blocks through the check until each has been checked against the final plan.

That is one pass, unless a late value changes a guess. The blocks before it are then read again from their source text,
since a typed part cannot give back what was written.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future

from ingest import disk
from ingest.blocks import Block
from ingest.findings import Misfit
from ingest.inference import Guess, Inference
from ingest.names import physical_names
from ingest.options import Options
from ingest.scan.check import Checked, Clashes, Task, check
from ingest.scan.offers import offer_probes
from ingest.scan.workers import thread_count
from ingest.schema import Edits
from ingest.sensitivity import Lookout
from ingest.storage import StoragePath
from ingest.types import ColumnType

Blocks = Callable[[], Iterator[Block]]
Progress = Callable[[float], None] | None


class Passes:
    def __init__(self, options: Options, edits: Edits, explain: bool) -> None:
        self.inference = Inference(options, edits, explain)
        self.guesses: dict[str, Guess] = {}
        self.names: dict[str, str] = {}
        self.plan: dict[str, Task] = {}
        self.checked: list[Checked] = []
        self.first_rows: list[int] = []
        self.previewed: dict[str, ColumnType] = {}
        self.turned_by: dict[str, Misfit] = {}
        """The value that overturned a column's previewed type."""
        self.lookout: Lookout | None = None
        """It is shown each block once, in the first pass."""
        self._clashes: Mapping[int, Clashes] = {}
        self._redo: set[int] = set()

    def run(self, blocks: Blocks, executor: Executor, folder: StoragePath | None, progress: Progress) -> None:
        self.checked, self.first_rows = [], []
        self._pass(blocks, executor, folder, progress, last=None)
        self.resume(blocks, executor, folder, progress)

    def resume(self, blocks: Blocks, executor: Executor, folder: StoragePath | None, progress: Progress) -> None:
        while stale := [index for index in range(len(self.checked)) if self._is_stale(index)]:
            self._pass(blocks, executor, folder, progress, last=stale[-1])

    def note_preview(self) -> None:
        self.previewed = {key: guess.reading.type for key, guess in self.guesses.items()}
        self.turned_by = {}

    def set_aside(self, clashes: Mapping[int, Clashes]) -> None:
        self._clashes, self._redo = clashes, set(clashes)

    def _is_stale(self, index: int) -> bool:
        if index >= len(self.checked) or index in self._redo:
            return True
        done = self.checked[index]
        if done.plan is self.plan:
            return False
        present = {source.key for source in done.tallies}
        bare = not any(self.plan[key].name for key in present)
        needed = ((key, task) for key, task in self.plan.items() if key in present or task.required or bare)
        return not all(key in done.plan and task.answered_by(done.plan[key]) for key, task in needed)

    def _pass(
        self, blocks: Blocks, executor: Executor, folder: StoragePath | None, progress: Progress, last: int | None
    ) -> None:
        running: deque[tuple[int, float, Future[Checked]]] = deque()
        ahead = getattr(executor, "blocks_at_once", thread_count()) + 1
        key_columns = [
            key for key, each in self.inference.evidence.items() if each.edit.primary_key and self.plan[key].name
        ]

        # The first block often fills a column that the sample left empty, and blocks beside it would be read twice.
        unsettled = any(task.wants_first for task in self.plan.values())

        def finish() -> None:
            index, share, future = running.popleft()
            done = future.result()
            # Left to the commit, someone would wait for it.
            flush([folder / name for name in done.part.files] if folder else [])
            self._take(index, done)
            if progress:
                progress(share)

        try:
            with disk.flushing() as flush:
                for index, block in enumerate(blocks()):
                    if self._is_stale(index):
                        search = self.lookout.search() if self.lookout and last is None else None
                        work = (block, self.plan, folder, self._clashes.get(index, {}), key_columns, search)
                        running.append((index, block.progress, executor.submit(check, *work)))
                    most = 1 if unsettled and not self.checked else ahead
                    while running and (len(running) >= most or running[0][2].done()):
                        finish()
                    if index == last:
                        break
                while running:
                    finish()
        finally:
            for _, _, future in running:
                future.cancel()

    def _take(self, index: int, done: Checked) -> None:
        if index == len(self.checked):
            follows = index > 0 and self.checked[-1].part.source == done.part.source
            self.first_rows.append(self.first_rows[-1] + self.checked[-1].span if follows else 0)
        self.checked[index : index + 1] = [done]
        self._redo.discard(index)
        if self.lookout:
            self.lookout.note(done.runs, self.first_rows[index], done.part.source)
        if not self._clashes:  # They are positions among the good rows, so the plan has to stay as it is.
            self._learn(done, self.first_rows[index])

    def _learn(self, done: Checked, first_row: int) -> None:
        def placed(found: list[Misfit]) -> list[Misfit]:
            return [Misfit(each.row + first_row, each.value) for each in found]

        for source, tally in done.tallies.items():
            evidence = self.inference.evidence_for(source)
            evidence.numbers |= source.key in done.numbers
            evidence.begin(placed(tally.first))
            for reading, failures in tally.failures.items():
                guess = self.guesses[source.key]
                if reading == guess.reading and not guess.enforced:
                    self.turned_by.setdefault(source.key, placed(failures.examples[:1])[0])
                if reading == guess.reading and guess.enforced:
                    self.inference.add_misfits(evidence, placed(failures.examples))
                elif reading in (guess.reading, guess.near, *guess.probes):
                    evidence.add(placed(failures.examples), decisive=reading != guess.near)
        if (guesses := self.inference.guesses()) is not self.guesses:
            self.guesses = guesses
            self._make_plan()

    def _make_plan(self) -> None:
        columns = self.inference.evidence
        taken = [edit.name for edit in self.inference.edits.values() if edit.saved and edit.name]
        unnamed = {key: each.source.header for key, each in columns.items() if not (each.edit.saved and each.edit.name)}
        derived = dict(zip(unnamed, physical_names(unnamed.values(), taken), strict=True))
        self.names = {
            key: derived.get(key, "") if each.edit.name is None else each.edit.name for key, each in columns.items()
        }
        # A person may be halfway through renaming. The schema reports such names; the parts need sound ones meanwhile.
        included = [key for key, each in columns.items() if each.edit.include is not False]
        sound = dict(zip(included, physical_names(self.names[key] for key in included), strict=True))
        plan = {}
        for position, (key, each) in enumerate(columns.items()):
            guess, edit = self.guesses[key], each.edit
            plan[key] = Task(
                name=sound.get(key, ""),
                position=position,
                reading=guess.reading,
                as_it_is=guess.reading.type == each.source.type and not each.null_words,
                required=edit.nullable is False or bool(edit.primary_key),
                probes=frozenset(guess.probes) | offer_probes(each, guess, self.inference.explain),
                wants_first=not each.first,
                measure=self.inference.explain,
            )
        if plan != self.plan:
            self.plan = plan
