"""What a person chooses about a load, and the check of a file's rows under those choices."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl
from django.conf import settings

from ingest import blocks, doubts, erasing, parts, pipeline, rules
from ingest.findings import Findings
from ingest.fixes import Fix
from ingest.hashing import RunningHash, hashing
from ingest.mapping.samples import ColumnSample
from ingest.names import parse_pairs
from ingest.pipeline.mending import basis_of, mend
from ingest.plan import MODES
from ingest.problems import Problem, Refusal
from ingest.recipe import Choices, Recipe, TargetTable
from ingest.recipe.drift import compare
from ingest.recipe.memory import pair_mark
from ingest.recipe.resolve import resolve
from ingest.recipe.sources import InputFiles
from ingest.schema import Column, DriftPolicy, Edit, Schema
from ingest.sensitivity import Suggestion
from ingest.storage import StoragePath
from ingest.store import CheckedRows
from scrydon.accounts.models import Team, User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import INTERNAL
from scrydon.tables.blocking import Blocklist
from scrydon.tables.effects import ChangeContext
from scrydon.tables.filters import Filter, predicate
from scrydon.tables.loading.masked_values import columns_holding_masks
from scrydon.tables.loading.replacing import replaced_among_own
from scrydon.tables.loading.rule_checks import RuleScope, RulesOfCheck
from scrydon.tables.models import Table, Version
from scrydon.tables.records import digest
from scrydon.tables.row_filters import RowFilter, RowVisibility
from scrydon.tables.targets import target_of, target_of_sent_file

BAD_ROW_POLICIES = ("fail", "skip")
ACCEPTABLE = (
    "shifted-columns",
    "changed-scale",
    "similar-keys",
    "similar-rows",
    "lost-zeros",
    "swapped-days",
    "lists-as-text",
    "rows-remain",
    "repeated-file",
    "unusual",
)
"""The codes of the doubts that a person can overrule for one load."""
BLOCKS_WORTH_A_CLUSTER = 8
LABELS = ("display_name", "classification", "kind", "masks", "description", "drift")
"""The fields of an edit that have no bearing on the rows, so that changing them needs no new check."""


@dataclass(frozen=True)
class MendedRows:
    """The rows that an earlier load set aside, and that a later one brings in."""

    version: int
    """The version that the earlier load made."""
    fixes: tuple[Fix, ...]
    """Each names its row as the earlier load does, and its column as the later one does."""


@dataclass(frozen=True, kw_only=True)
class Load(Choices):
    """All that a person chooses about a load. `name`, `description` and `level` are those of a new table."""

    name: str = ""
    description: str = ""
    level: str = INTERNAL
    mode: str = "append"
    bad_rows: str = "fail"
    again: bool = False
    skip_existing: bool = False
    skip_erased: bool = False
    """The file may be loaded without its rows of erased people. With them it never is."""
    where: tuple[str, ...] = ()
    """Tests such as `day>=2024-04-01`. Only the stored rows that pass them all are replaced."""
    replaces: int | None = None
    """The version of an earlier load. Only its rows are replaced."""
    accept: tuple[str, ...] = ()
    declined: tuple[str, ...] = ()
    """Suggested mappings that the person says no to, each as `Town=city`. The file's source remembers them."""
    file_name: str = ""
    sha256: str = ""
    """The file's, if it is known already."""
    fixes: tuple[Fix, ...] = ()
    """They belong to this file alone, so they are no part of the `choices`, from which recipes are made."""
    mends: MendedRows | None = None
    blank_table: Schema | None = None
    """For a file from outside the team, all that its sender may know of the table."""

    def __post_init__(self) -> None:
        for setting, choices in {"mode": MODES, "bad_rows": BAD_ROW_POLICIES}.items():
            if getattr(self, setting) not in choices:
                raise Refusal(Problem("wrong-setting", f"Choose one of {', '.join(choices)}.", setting=setting))
        if not set(self.accept) <= set(ACCEPTABLE):
            raise Refusal(Problem("wrong-setting", f"Choose among {', '.join(ACCEPTABLE)}.", setting="accept"))
        parse_pairs(self.declined, "declined")
        if self.filters and self.replaces is not None:
            raise Refusal(Problem("wrong-setting", "Replace by a filter or one load, not both.", setting="where"))
        if self.is_partial and self.mode != "replace":
            message = "To replace only some rows, choose to replace rather than to append or upsert."
            raise Refusal(Problem("wrong-setting", message, setting="mode"))
        if self.skip_existing and self.mode != "append":
            message = "Only an append can leave out the rows that the table has."
            raise Refusal(Problem("wrong-setting", message, setting="mode"))

    @property
    def filters(self) -> list[Filter]:
        """Return the tests of `where`, or raise a Refusal if one cannot be read."""
        return [Filter.parse(text) for text in self.where]

    @property
    def declined_marks(self) -> tuple[str, ...]:
        """Return the declined mappings as a recipe keeps them."""
        return tuple(pair_mark(*pair) for pair in parse_pairs(self.declined, "declined"))

    @property
    def is_partial(self) -> bool:
        """Tell whether the load replaces only some of the table's rows."""
        return bool(self.where) or self.replaces is not None

    @property
    def choices(self) -> Choices:
        """Return those of the choices that decide how the rows are read."""
        bare = {key: replace(edit, **dict.fromkeys(LABELS)) for key, edit in self.edits.items()}
        return Choices(
            options=self.options, steps=self.steps, edits={k: edit for k, edit in bare.items() if edit.given()}
        )


def labels_of(edit: Edit) -> Edit:
    """Return the part of an edit that has no bearing on the rows, such as a description or a mask."""
    return Edit(**{name: value for name, value in edit.given().items() if name in LABELS})


@dataclass(frozen=True, kw_only=True)
class FileCheck:
    """What was found in a file, or in its sample, and what it was checked against."""

    choices: Choices
    recipe: Recipe
    findings: Findings
    suggestions: dict[str, Suggestion] = field(default_factory=dict)
    sha256: str = ""
    version_id: int | None = None
    """The table's version at the time."""
    policy: DriftPolicy | None = None
    has_compared_keys: bool = False
    """The rows whose key that version has were set aside."""
    masked: tuple[str, ...] = ()
    """The keys of the columns that hold their own mask's output."""
    fixes: tuple[Fix, ...] = ()
    unmended: Findings | None = None
    """If there are fixes, or existing or erased rows are left out, the findings of the file without any of that."""
    mode: str = ""
    """The mode for which the file was compared with its table, or empty text if it was not."""
    where: tuple[str, ...] = ()
    replaces: int | None = None
    skip_existing: bool = False
    hidden: tuple[str, ...] = ()
    """The physical names of the table's columns that were not compared, being masked for the uploader."""
    row_filters: tuple[RowFilter, ...] = ()
    """The uploader's. The file was compared only with the stored rows that pass them."""
    doubts: tuple[Problem, ...] = ()
    rule_scope: RuleScope | None = None
    """It is set if any column has a rule, once every row has been checked."""
    team_id: int | None = None
    """The team whose erased people were looked for. It is None while a file is with its outside sender."""
    latest_block: int = 0
    """The last entry that the team's `Blocklist` had then."""
    unmapped: tuple[ColumnSample, ...] = ()
    """In a draft's preview, the file's columns that the table does not know, if it also lacks some of the table's."""

    @property
    def basis(self) -> str:
        """Return what a fix must name in order to be applied to the file as it was read for this check."""
        return basis_of(self.recipe, self.findings)

    @property
    def applied_fixes(self) -> list[Fix]:
        """Return the fixes that found their cell."""
        unapplied = set(self.findings.unapplied_fixes)
        return [fix for fix in self.fixes if fix not in unapplied]

    def still_holds(self, table: Table | None, load: Load) -> bool:
        """Tell whether the rows would be read in the same way now. Another load may have landed in between."""
        if (self.choices, self.fixes) != (load.choices, load.fixes) or (
            self.has_compared_keys and load.mode != "append"
        ):
            return False
        if (self.where, self.skip_existing) != (load.where, load.skip_existing):
            return False
        if table and self.rule_scope and (self.rule_scope.mode, self.rule_scope.replaces) != (load.mode, load.replaces):
            return False
        if table and self.skip_existing and self.version_id != table.published_id:
            return False  # The table may have gained or lost some of the file's rows.
        if table is None or self.version_id == table.published_id:
            return self.policy == (table and table.drift_policy)
        then = table.versions.filter(pk=self.version_id or 0, purged=False).first()
        return self.policy == table.drift_policy and then is not None and _how_read(then) == _how_read(table.current)


def _how_read(version: Version) -> tuple[list[Column], tuple[str, ...]]:
    """Return all of a version that bears on how a file is read."""
    unlabelled = [
        replace(each, classification="", kind="", masks={}, description="", declared=each.declared.difference(LABELS))
        for each in version.schema_version.schema.columns
    ]
    return unlabelled, version.snapshot.never_filled


def inputs_hash(table: Table | None, choices: Choices, *more: object) -> str:
    """Return a hash of all that a check or a preview rests on. While it stays, neither has to be made again."""
    return digest(choices, table and (table.published_id, table.current.recipes_id, table.drift_policy), more)


def recipe_for(files: InputFiles, table: Table | None, load: Load) -> Recipe:
    """Return the recipe by which the files would be read into the table under the load's choices."""
    recipe = resolve(files, _target(table, load), load.choices)
    return replace(recipe, own_file="through a link") if load.blank_table else recipe


def _target(table: Table | None, load: Load) -> TargetTable | None:
    return target_of_sent_file(table, load.blank_table) if load.blank_table else target_of(table)


def preview(
    files: InputFiles,
    table: Table | None,
    load: Load,
    recipe: Recipe,
    proven: Sequence[Column] = (),
    keys: Collection[str] = (),
) -> tuple[FileCheck, pipeline.SampleRows]:
    """Check the sample alone. `proven` and `keys` are as in `pipeline.run_on_sample`."""
    result = pipeline.run_on_sample(files, recipe, _target(table, load), proven, keys)
    assert result.rows is not None
    return _file_check(result, table, load), result.rows


def check(
    *,
    actor: User | None,
    files: InputFiles,
    table: Table | None,
    load: Load,
    folder: StoragePath,
    team: Team | None = None,
    look_up: bool = True,
    recipe: Recipe | None = None,
    explain: bool = False,
    progress: Callable[[float], None] | None = None,
    sha256: RunningHash | None = None,
    earlier: Sequence[StoragePath] | None = None,
) -> FileCheck:
    """Check every row, and leave the parts in the folder. Give the `recipe` and the `sha256` if they are at hand.

    A new table needs its `team` if a column refers to another table. Without `look_up`, no rule sees a stored row.
    `earlier` is as in `pipeline.run`.
    """
    recipe, team = recipe or recipe_for(files, table, load), table.team if table else team
    has_rules = rules.any_in(recipe.columns)
    scope = RuleScope.of(actor, team, load, recipe, may_look_up=look_up) if team and has_rules else None
    if recipe.steps:
        from scrydon.tables.reading.steps import refuse_revealing_steps  # That package imports this one.

        refuse_revealing_steps(recipe.steps, table, actor)
    adds_every_row = load.mode == "append" and not load.skip_existing
    row_filters = RowVisibility.of(actor, table).filters if table else ()
    keys = _keys_to_compare(actor, table, recipe) if table and adds_every_row else None
    with (
        nullcontext(sha256) if sha256 else hashing(files.members, load.sha256) as hashed,
        _cluster_for(files) as cluster,
    ):
        result = pipeline.run(
            files,
            recipe,
            _target(table, load),
            folder,
            explain=explain,
            stored_keys=keys,
            lookups=RulesOfCheck(scope, table, load, folder).lookups if scope else None,
            within=partial(predicate, load.filters) if load.where else None,
            progress=progress,
            executor=cluster,
            earlier=earlier,
        )
        masked = columns_holding_masks(table, result.findings, folder) if table else ()
        checked = replace(_file_check(result, table, load), has_compared_keys=keys is not None, masked=masked)
        checked = replace(checked, sha256=hashed.result(), where=load.where, skip_existing=load.skip_existing)
        checked = replace(checked, replaces=load.replaces)
    checked = replace(checked, rule_scope=scope, row_filters=row_filters)
    if team and (table or not load.blank_table):  # A sender must not learn who has been erased.
        checked = replace(checked, team_id=team.pk)
    if table and not load.mends:
        checked = replace(checked, mode=load.mode, hidden=tuple(sorted(masked_for(actor, table))))
    return with_fixes(checked, load.fixes, table, folder) if load.fixes else _concluded(checked, table, folder)


def check_ahead(
    *, files: InputFiles, table: Table | None, load: Load, folder: StoragePath, progress: Callable[[float], None]
) -> str:
    """Leave in the folder what a later `check` of these files can build on, and return their hash."""
    recipe = recipe_for(files, table, load)
    with hashing(files.members) as hashed:
        pipeline.run(files, recipe, _target(table, load), folder, explain=True, progress=progress, earlier=())
        return hashed.result()


def _rules_of(checked: FileCheck, table: Table | None, folder: StoragePath) -> RulesOfCheck | None:
    if (scope := checked.rule_scope) is None:
        return None
    load = Load(mode=scope.mode, where=checked.where, replaces=scope.replaces, skip_existing=checked.skip_existing)
    return RulesOfCheck(scope, table, load, folder)


def _concluded(checked: FileCheck, table: Table | None, folder: StoragePath) -> FileCheck:
    """Return the check with all that has to wait until the file's good rows are known."""
    checked = _compared(_without_erased(checked, folder), table, folder)
    ruling = _rules_of(checked, table, folder)
    return replace(checked, findings=ruling.concluded(checked.recipe, checked.findings)) if ruling else checked


def _without_erased(checked: FileCheck, folder: StoragePath) -> FileCheck:
    """Return the check without the rows of the team's erased people, and then without any example of a cell."""
    if not (checked.team_id and (blocked := Blocklist.of(checked.team_id))) or any(checked.findings.schema.problems()):
        return checked
    checked, findings = replace(checked, latest_block=blocked.latest), blocked.applied_to(folder, checked.findings)
    if not findings.erased:
        return checked
    unmended = erasing.without_quotes(checked.unmended or checked.findings)
    return replace(checked, findings=erasing.without_quotes(findings), unmended=unmended)


def masked_for(reader: User | None, table: Table) -> set[str]:
    """Return the physical names of the table's columns that a reader does not see in clear."""
    visibility = ColumnVisibility.of(reader, table.team)
    return {column.name for column in table.schema.included if not visibility.in_clear(column, table.level)}


def _compared(checked: FileCheck, table: Table | None, folder: StoragePath) -> FileCheck:
    """Return the check with its doubts about the file, and without the rows that the table has if that was asked."""
    findings, target = checked.findings, target_of(table)
    if not (table and target and checked.mode) or findings.questions:
        return checked
    schema = compare(target, checked.recipe, findings, checked.choices.edits).schema
    if any(findings.schema.problems()) or any(schema.problems()):
        return checked
    own, rows = RowVisibility(table, checked.row_filters), CheckedRows(folder, findings)
    load = Load(mode=checked.mode, where=checked.where, replaces=checked.replaces)
    comparison = doubts.Comparison(
        table=target,
        stored=own.stored(),
        replaced=replaced_among_own(own, load, schema, rows, checked.hidden) if load.is_partial else None,
        recipe=checked.recipe,
        rows=rows,
        schema=schema,
        hidden=checked.hidden,
    )
    checked = replace(checked, doubts=tuple(doubts.find(comparison, checked.mode)))
    if not checked.skip_existing or not set(checked.hidden).isdisjoint(each.name for each in comparison.shared):
        return checked  # Masks are among the objections to such a load.
    return replace(checked, findings=doubts.without_existing(comparison), unmended=checked.unmended or findings)


def with_fixes(checked: FileCheck, fixes: tuple[Fix, ...], table: Table | None, folder: StoragePath) -> FileCheck:
    """Return a finished check with these fixes in the place of those that it had. The file is not read."""
    if fixes == checked.fixes:
        return checked
    unmended = checked.unmended or checked.findings
    keys = RowVisibility(table, checked.row_filters).stored().keys() if table and checked.has_compared_keys else None
    ruling = _rules_of(checked, table, folder)
    lookups = ruling.lookups(checked.recipe, unmended) if ruling and fixes else None
    findings = (
        mend(folder, unmended, checked.recipe, fixes, keys, checked.findings.parts, lookups) if fixes else unmended
    )
    parts.remove_others(folder, unmended, checked.findings, findings)  # A page may still be reading the last ones.
    masked = columns_holding_masks(table, findings, folder) if table else ()
    mended = replace(checked, findings=findings, fixes=fixes, unmended=unmended if fixes else None, masked=masked)
    return _concluded(mended, table, folder)


def _file_check(result: pipeline.RunResult, table: Table | None, load: Load) -> FileCheck:
    return FileCheck(
        choices=load.choices,
        recipe=result.recipe,
        findings=result.findings,
        suggestions=result.suggestions,
        version_id=table.published_id if table else None,
        policy=table.drift_policy if table else None,
    )


def _cluster_for(files: InputFiles) -> AbstractContextManager[Executor | None]:
    sizes = (file.size for file in files.members)
    if not settings.DASK_SCHEDULER or sum(sizes) < BLOCKS_WORTH_A_CLUSTER * blocks.BLOCK_BYTES:
        return nullcontext()
    from ingest.pipeline import cluster

    return cluster.connected(settings.DASK_SCHEDULER)


def _keys_to_compare(actor: User | None, table: Table, recipe: Recipe) -> pl.LazyFrame | None:
    """Return the stored keys that an appended row must not have. Without them, the commit compares the keys."""
    if not table.rows or {spec.name for spec in recipe.primary_key} != set(table.schema.primary_key):
        return None
    visibility = ColumnVisibility.of(actor, table.team)
    masked = any(
        column.primary_key and not visibility.in_clear(column, table.level) for column in table.schema.included
    )
    if masked and ChangeContext(actor, table.team, table).needs_review(risky=True):
        return None  # Bad rows would tell the uploader, before any review, which of their guesses are in the table.
    return RowVisibility.of(actor, table).stored().keys()
