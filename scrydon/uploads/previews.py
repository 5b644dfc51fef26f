"""The first look at a draft's file: its sample, read under the draft's settings."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec
import polars as pl
from django.db.models import Q

from ingest import disk
from ingest.blocks import SAMPLE_BYTES, Field
from ingest.formats.detection import binary_format
from ingest.formats.unpacking import unpack
from ingest.problems import Refusal
from ingest.recipe import Choices, Recipe
from ingest.recipe.sources import InputFiles, find_source
from ingest.schema import Column
from scrydon.tables import loading
from scrydon.tables.loading.mapping import unmapped_samples
from scrydon.tables.reading.steps import refuse_revealing_steps
from scrydon.tables.targets import target_of
from scrydon.uploads import matching_tables, step_trials
from scrydon.uploads.models import Check, Draft

ENOUGH_BYTES = 2 * SAMPLE_BYTES
HEAD_BYTES = 1024
SHOWN_ROWS = 100
FIELDS = ("preview_hash", "preview_json", "problems_json", "similar_tables")
_KEPT_ROWS = "first-rows"


def needs_worker(draft: Draft) -> bool:
    """Tell whether the file is binary. To open one can take minutes, or crash the library that does it."""
    with suppress(Refusal):
        return any(binary_format(content, content.head(HEAD_BYTES)) for content in map(unpack, draft.input_files))
    return False


def files_of(draft: Draft) -> InputFiles:
    """Return the draft's files. Within one request of its page, they are opened once for the same settings."""
    return draft.opened or InputFiles(draft.input_files)


def is_due(draft: Draft) -> bool:
    """Tell whether there are bytes enough for a preview, and the stored one is of other settings, table or bytes."""
    first = draft.files[0]
    if first.received < min(first.size, ENOUGH_BYTES) or (not draft.arrived and not first.received):
        return False
    return _inputs_hash(draft) != draft.preview_hash


def refresh(draft: Draft, files: InputFiles, unchanged: Q) -> None:
    """Read the sample with none of the edits, and store what it shows if the draft is still `unchanged`."""
    recipe = matching_tables.auto_select_table(draft, files)
    unchanged = Q(revision=draft.revision) if recipe else unchanged
    draft.preview_hash, unedited = _inputs_hash(draft), replace(draft.load, edits={})
    try:
        recipe = recipe or loading.recipe_for(files, draft.table, unedited)
        refuse_revealing_steps(recipe.steps, draft.table, draft.uploader)
        preview = loading.preview(files, draft.table, unedited, recipe)[0]
        unmapped = unmapped_samples(files, draft.table, recipe) if draft.table else ()
        draft.preview, draft.problems = replace(preview, unmapped=unmapped), ()
    except Refusal as refusal:
        # A zip cannot be read from its beginning alone, which is no fault of the file.
        draft.problems = refusal.problems if draft.arrived or draft.preview else ()
    if draft.preview and not draft.table:
        draft.similar_tables = [
            str(table.pk) for table in matching_tables.offered(draft, files, draft.preview.findings.fields)
        ]
    if needs_worker(draft):
        step_trials.keep(draft, files)
    Draft.objects.filter(unchanged, pk=draft.pk).update(**{name: getattr(draft, name) for name in FIELDS})


def _inputs_hash(draft: Draft) -> str:
    return loading.inputs_hash(draft.table, Choices(options=draft.load.options, steps=draft.load.steps), draft.arrived)


def recipe_of(draft: Draft, files: InputFiles, latest: loading.FileCheck | None = None) -> Recipe:
    """Return the draft's recipe. It is resolved only if neither the preview nor the `latest` check has it."""
    known = (each.recipe for each in (latest, draft.preview) if each and each.choices == draft.load.choices)
    recipe = (not is_due(draft) and next(known, None)) or loading.recipe_for(files, draft.table, draft.load)
    refuse_revealing_steps(recipe.steps, draft.table, draft.uploader)
    return recipe


def fields(draft: Draft, choices: Choices) -> Sequence[Field]:
    """Return the file's columns under these settings and steps, as far as a request can know them."""
    if not needs_worker(draft):
        return find_source(files_of(draft), target_of(draft.table), choices)[1]
    is_known = draft.preview and draft.preview.choices == replace(choices, edits={})
    return draft.preview.findings.fields if draft.preview and is_known else ()


class FirstRows(NamedTuple):
    """The first rows of the table to be. Those of a file that only a worker may open are kept with its check."""

    columns: Sequence[Column]
    rows: pl.DataFrame
    misfits: pl.DataFrame
    numbers: list[int]

    @classmethod
    def read(
        cls, draft: Draft, files: InputFiles, recipe: Recipe, proven: Sequence[Column] = (), keys: Collection[str] = ()
    ) -> "FirstRows":
        """Read the first rows from the file, under the draft's edits."""
        checked, (rows, misfits, numbers) = loading.preview(files, draft.table, draft.load, recipe, proven, keys)
        columns = checked.findings.schema.included
        return cls(columns, rows.head(SHOWN_ROWS), misfits.head(SHOWN_ROWS), numbers.head(SHOWN_ROWS).to_list())

    def keep(self, check: Check) -> None:
        """Store the rows in the check's folder, so that a request need not open the file."""
        frames = [frame.write_ipc(None).getvalue() for frame in (self.rows, self.misfits)]
        with suppress(FileExistsError):  # From an earlier try of the same check.
            disk.write_once(check.folder / _KEPT_ROWS, msgspec.msgpack.encode((self.columns, *frames, self.numbers)))

    @classmethod
    def kept(cls, check: Check) -> "FirstRows | None":
        """Return the rows that were stored with the check, or None if there are none."""
        try:
            packed = (check.folder / _KEPT_ROWS).read_bytes()
        except FileNotFoundError:
            return None
        columns, rows, misfits, numbers = msgspec.msgpack.decode(
            packed, type=tuple[list[Column], bytes, bytes, list[int]]
        )
        return cls(columns, pl.read_ipc(rows), pl.read_ipc(misfits), numbers)
