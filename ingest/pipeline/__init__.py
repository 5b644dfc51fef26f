"""Running a recipe: bytes → cells → steps → types → rules → parts. Every interface loads a file through `run`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from ingest import parts, rules, sensitivity
from ingest.blocks import Field, Reader, Restart
from ingest.column_types import as_text, dtype, parse
from ingest.column_types.series import all_null, null_unless
from ingest.findings import Findings
from ingest.input_file import InputFile
from ingest.pipeline.block import column_cells, frame_of, parse_columns
from ingest.pipeline.passes import Passes, Work, threads
from ingest.pipeline.rechecking import EarlierCheck, NothingToBuildOn
from ingest.pipeline.records import CheckRecord, basis_of_cells, check_and_locate
from ingest.pipeline.report import report
from ingest.pipeline.rule_findings import with_rule_findings
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Choices, Recipe, TargetTable
from ingest.recipe.resolve import resolve, with_columns
from ingest.recipe.sources import InputFiles
from ingest.rules import ColumnRule, Lookups
from ingest.schema import Column, Learned
from ingest.sensitivity import SensitivityDetector, Suggestion
from ingest.storage import StoragePath
from ingest.types import Reading

if TYPE_CHECKING:
    from ingest.documents import Document
    from ingest.step_suggestions import StepSuggestion


class SampleRows(NamedTuple):
    """The sample's rows, by physical name. Bad rows are among them."""

    values: pl.DataFrame
    """Typed, with null for a cell that does not fit."""
    misfits: pl.DataFrame
    """The written text of each cell that does not fit."""
    numbers: pl.Series


@dataclass(frozen=True)
class RunResult:
    """What running a recipe found. Questions and bad rows are among the findings, and are never raised."""

    recipe: Recipe
    """The recipe that was given, with any columns that first appeared after the sample."""
    findings: Findings
    suggestions: dict[str, Suggestion] = field(default_factory=dict)
    """The levels that sensitive columns should have, by key."""
    rows: SampleRows | None = None
    step_suggestions: "tuple[StepSuggestion, ...]" = ()


def run(
    files: InputFiles,
    recipe: Recipe,
    table: TargetTable | None = None,
    folder: StoragePath | None = None,
    *,
    explain: bool = False,
    stored_keys: pl.LazyFrame | None = None,
    lookups: Callable[[Recipe, Findings], Lookups] | None = None,
    within: Callable[[Sequence[Column]], pl.Expr] | None = None,
    progress: Callable[[float], None] | None = None,
    executor: Executor | None = None,
    suggest_levels: bool = True,
    earlier: Sequence[StoragePath] | None = None,
) -> RunResult:
    """Check every row, and write the typed parts and the bad rows into the folder.

    Rules across rows are applied to the parts, so only if there is a folder. With `explain`, columns get remarks.
    `lookups` gives what the columns' rules may know of stored rows, which is otherwise nothing.
    `within` gives, for the file's columns, a test that each row has to pass.
    Without `suggest_levels`, the file is not searched for sensitive values.
    `earlier` has the folders of earlier checks of these very files. If it is given, even empty, the check builds on
    one that read the same cells, and leaves what the next one needs in order to do so.
    """
    refuse(recipe.problems)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    reader, detector = files.open(recipe), SensitivityDetector() if suggest_levels else None
    basis, restarts = "", 0
    with threads() as local:
        while True:
            try:
                stepped = recipe.apply_steps(reader, whole_file=True)
                work = Work(stepped.blocks, executor or local, folder, progress, detector)
                if earlier is not None:
                    basis = basis_of_cells(recipe, stepped, restarts)
                    work = replace(
                        work, check=check_and_locate, earlier=EarlierCheck.among(earlier, basis, files.members)
                    )
                recipe, passes, findings = _check_all(stepped, recipe, table, work, explain)
                break
            except Restart as restart:
                reader, restarts = restart.reader, restarts + 1
            except NothingToBuildOn:
                earlier = ()
        if folder and not any(findings.schema.problems()):
            keys = None if stored_keys is None else in_new_types(stored_keys, findings)
            known = replace(lookups(recipe, findings) if lookups else Lookups(), stored_keys=keys)
            test = within(findings.schema.included) if within else None
            if passes.apply_rules_across_rows(work, parts.read_rows(folder, findings), known, test):
                findings = report(passes, complete=True)
    if folder:
        _finish_folder(folder, findings, passes.record(basis) if basis else None)
    for input_file in files.members:
        input_file.refuse_if_changed()
    levels = detector.suggestions(findings, table.filled if table else ()) if detector else {}
    return RunResult(recipe, findings, levels)


def _finish_folder(folder: StoragePath, findings: Findings, record: CheckRecord | None) -> None:
    """Remove what earlier passes left in a check's folder, and add the record for the next check if there is one."""
    parts.remove_others(folder, findings)
    if record:
        record.keep(folder)


def run_on_sample(
    files: InputFiles,
    recipe: Recipe,
    table: TargetTable | None = None,
    proven: Sequence[Column] = (),
    keys: Collection[str] = (),
) -> RunResult:
    """Check the sample alone. The `proven` columns are read as the whole file has shown that they must be.

    If `keys` are given, only those columns are looked at.
    """
    reader, specs = recipe.apply_steps(files.open(recipe), whole_file=False), recipe.by_key
    if keys:
        columns = {field: values for field, values in reader.sample.columns.items() if field.key in keys}
        reader = replace(reader, sample=replace(reader.sample, columns=columns))
        specs = {key: spec for key, spec in specs.items() if key in keys}
    specs |= {c.key: replace(specs[c.key], learned=Learned(c.reading)) for c in proven if c.key in specs}
    passes = Passes(reader, specs, explain=True)
    tasks = {key: task for key, task in passes.plan.tasks.items() if task.name}
    cells = column_cells(reader.sample, tasks)
    parsed, no_misfits = parse_columns(cells, tasks), all_null(pl.String(), reader.sample.height)
    values, misfits = {}, {}
    for key, task in tasks.items():
        values[task.name], failed = parsed[key]
        misfits[task.name] = no_misfits if failed is None else null_unless(as_text(cells[key]), failed)
    findings = report(passes, complete=False)
    rows = SampleRows(frame_of(values), frame_of(misfits), reader.sample.row_numbers())
    return RunResult(recipe, findings, _suggest_levels(findings, rows.values, table.filled if table else set()), rows)


@contextmanager
def run_without_table(
    input_files: Sequence[InputFile],
    choices: Choices,
    document: "Document | None" = None,
    *,
    keep_rows: bool,
    suggest: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Iterator[tuple[RunResult, Path]]:
    """Run files that go into no table, and give the result and a folder that lasts until the block ends.

    With `keep_rows` the parts are in that folder. Without, the columns get remarks. With `suggest`, the result
    has suggested levels and steps.
    """
    files = InputFiles(input_files)
    recipe = resolve(files, None, choices, document)
    with TemporaryDirectory(prefix="scrydon-") as name:
        folder = Path(name) if keep_rows or recipe.primary_key or rules.any_in(recipe.columns) else None
        result = run(files, recipe, None, folder, explain=not keep_rows, progress=progress, suggest_levels=suggest)
        refuse([*document.missing(result.findings.schema), *result.findings.schema.problems()] if document else ())
        if rules.any_in(recipe.columns):
            refuse(rules.problems(result.findings.schema.included))
            findings = with_rule_findings(result.findings, result.recipe, Path(name), Lookups, unchecked=_needs_table)
            result = replace(result, findings=findings)
        if suggest:
            from ingest.step_suggestions import suggest_steps  # A load has no use for it.

            result = replace(result, step_suggestions=suggest_steps(files, recipe))
        yield result, Path(name)


def _needs_table(rule: ColumnRule) -> str:
    return (
        "A rule that refers to another table is checked only when the file is loaded."
        if rule.name == "references"
        else ""
    )


def _check_all(
    reader: Reader, recipe: Recipe, table: TargetTable | None, work: Work, explain: bool
) -> tuple[Recipe, Passes, Findings]:
    """Check every block. If that shows columns which the recipe did not expect, match them and check again."""
    if not {each.key for each in reader.sample.columns} <= recipe.keys_in_file:
        recipe = with_columns(recipe, list(reader.sample.columns), table)
    while True:
        refuse(recipe.problems)
        passes = Passes(reader, recipe.by_key, explain)
        if work.detector:
            work.detector.begin(reader.sample)
        passes.check_all(work)
        findings = report(passes, complete=True)
        if findings.rows and not findings.schema.columns:
            raise Refusal(Problem("no-fields", "The file's records have no fields.", "Check that the export had data."))
        if findings.columns.keys() == recipe.keys_in_file:
            return recipe, passes, findings
        recipe = with_columns(recipe, findings.fields, table)
        used = passes.inference.evidence
        if not recipe.problems and all(recipe.by_key[key].reads_like(used[key].spec) for key in used):
            return recipe, passes, findings


def _suggest_levels(findings: Findings, rows: pl.DataFrame, filled: set[str]) -> dict[str, Suggestion]:
    """Suggest levels from the sample. A column that the table has filled is not judged by its header alone."""
    groups: Mapping[bool, dict[Field, pl.Series]] = {True: {}, False: {}}
    for column, values in zip(findings.schema.included, rows, strict=True):
        groups[column.name in filled][Field(column.key, column.header)] = values
    return sensitivity.suggest(groups[False]) | sensitivity.suggest(groups[True], header_alone=False)


def in_new_types(stored_keys: pl.LazyFrame, findings: Findings) -> pl.LazyFrame:
    """Return the table's keys in the types that this load widens them to."""

    def converted(values: pl.Series, reading: Reading) -> pl.Series:
        return parse(values, reading).values

    stored = stored_keys.collect_schema()
    return stored_keys.with_columns(
        pl.col(c.name).map_batches(partial(converted, reading=Reading(c.type)), dtype(c.type), is_elementwise=True)
        for c in findings.schema.included
        if c.primary_key and stored[c.name] != dtype(c.type)
    )
