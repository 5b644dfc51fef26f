"""A draft's steps, tried one at a time on its sample. This gives the rows at each step, and finds a step that fails.

A request tries them itself on a text file. For a binary file the worker that opens it keeps the result in the draft's
folder, where it is removed with the draft's checks.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import polars as pl

from ingest import disk
from ingest.blocks import Cells
from ingest.column_types import as_text
from ingest.problems import Problem, Refusal
from ingest.recipe.sources import InputFiles
from ingest.steps import Step
from ingest.steps.running import with_steps
from ingest.storage import StoragePath
from scrydon.tables import loading
from scrydon.tables.reading.steps import refuse_revealing_steps
from scrydon.uploads.models import Draft, views_folder

_NUMBERS = "numbers"
"""The name under which the row numbers are stored. The columns are stored under their positions."""


@dataclass(frozen=True)
class SampleAtStep:
    """The sample as one step leaves it, or as the first step finds it."""

    columns: dict[str, pl.Series]
    """By key."""
    numbers: pl.Series
    """Each row's number in the file."""
    problem: Problem | None = None
    """Why the step could not be applied. The rows are then those that reached it."""

    @classmethod
    def of(cls, cells: Cells, problem: Problem | None = None) -> "SampleAtStep":
        return cls({field.key: values for field, values in cells.columns.items()}, cells.row_numbers(), problem)

    def text(self, key: str, rows: int | None = None) -> pl.Series:
        """Return the cells of a column as text, or only its first `rows`."""
        return as_text(self.columns[key].slice(0, rows))


def steps_of(draft: Draft) -> tuple[Step, ...]:
    """Return the steps in force: the person's own, or else those that the table remembers for such a file."""
    if draft.load.steps is not None:
        return draft.load.steps
    if draft.preview and not draft.problems and draft.preview.choices.steps is None:
        return draft.preview.recipe.steps
    # If no source can read the file, the refusal that is shown is that of the one used last.
    return draft.table.recipes[0].steps if draft.table and draft.table.recipes else ()


def try_steps(draft: Draft, files: InputFiles) -> list[SampleAtStep]:
    """Return the sample before the first step and after each, or nothing if the file cannot be read even without."""
    try:
        if draft.preview and not draft.problems:
            recipe = draft.preview.recipe
        else:
            recipe = loading.recipe_for(files, draft.table, replace(draft.load, steps=(), edits={}))
        reader = replace(recipe, steps=()).apply_steps(files.open(recipe), whole_file=False)
    except Refusal:
        return []
    samples = [SampleAtStep.of(reader.sample)]
    for step in steps_of(draft):
        try:
            refuse_revealing_steps([step], draft.table, draft.uploader)
            reader = with_steps(reader, [step], whole_file=False, expected=recipe.expected, earlier=recipe.earlier)
            problem = reader.sample.effects[-1].problem
        except Refusal as refusal:
            problem = refusal.problems[0]
        samples.append(SampleAtStep.of(reader.sample, problem))
    return samples


def keep(draft: Draft, files: InputFiles) -> None:
    """Try the steps and store the result, so that no request need open the file."""
    if draft.problems and not steps_of(draft):
        return
    packed = msgspec.msgpack.encode([_packed(sample) for sample in try_steps(draft, files)])
    _path(draft).parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):  # Another check of the same settings got there first.
        disk.write_once(_path(draft), packed)


def kept(draft: Draft) -> list[SampleAtStep]:
    """Return what a worker has stored for the draft's preview, or nothing if it has not."""
    try:
        stored = msgspec.msgpack.decode(_path(draft).read_bytes(), type=list[tuple[list[str], bytes, Problem | None]])
    except FileNotFoundError:
        return []
    return [_unpacked(*each) for each in stored]


def _packed(sample: SampleAtStep) -> tuple[list[str], bytes, Problem | None]:
    columns = {str(position): values for position, values in enumerate(sample.columns.values())}
    frame = pl.DataFrame({_NUMBERS: sample.numbers, **columns})
    return list(sample.columns), frame.write_ipc(None, compression="lz4").getvalue(), sample.problem


def _unpacked(keys: list[str], frame: bytes, problem: Problem | None) -> SampleAtStep:
    numbers, *columns = pl.read_ipc(frame).get_columns()
    return SampleAtStep(dict(zip(keys, columns, strict=True)), numbers, problem)


def _path(draft: Draft) -> StoragePath:
    return views_folder(draft.pk, draft.preview_hash) / "step-trials"
