"""Checking and loading files in one call, for the command line, the API and Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ingest.findings import Findings
from ingest.hashing import RunningHash, sha256_of
from ingest.input_file import InputFile
from ingest.mapping.suggesting import SuggestedColumn
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Recipe, TargetTable
from ingest.recipe.resolve import NamedColumns, resolve
from ingest.recipe.sources import InputFiles
from ingest.schema import Edit
from ingest.unusual import UnusualFigure
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.tables import changes, names
from scrydon.tables.effects import ChangeContext
from scrydon.tables.lifecycle import require_not_archived
from scrydon.tables.loading.checking import Load, check
from scrydon.tables.loading.mapping import as_problem, suggest_mapping
from scrydon.tables.loading.proposal import Proposal, propose
from scrydon.tables.loading.request import refuse_reused_key, submit_load
from scrydon.tables.loading.unusual import stop_for, unusual_if_loadable
from scrydon.tables.locks import retry_if_purged
from scrydon.tables.models import Change
from scrydon.tables.scratch import scratch_folder
from scrydon.tables.targets import target_of

if TYPE_CHECKING:
    from ingest.documents import Document


@dataclass(frozen=True, kw_only=True)
class LoadResult:
    """What became of a load: its change, its proposal if it was a dry run, or the problems that stopped it."""

    findings: Findings | None = None
    """None if the file was not checked, since the key had been used before or its columns have to be mapped first."""
    proposal: Proposal | None = None
    """What a dry run would have done."""
    change: Change | None = None
    problems: tuple[Problem, ...] = ()
    """Why the file was not loaded."""
    mapping: tuple[SuggestedColumn, ...] = ()
    """Which of the table's columns the file's unknown ones may be."""
    unusual: tuple[UnusualFigure, ...] = ()
    """How the file differs from the table's earlier loads. A dry run has this in its plan."""

    @property
    def notices(self) -> tuple[Problem, ...]:
        """Return what was skipped or assumed in reading the file, and the suggested mapping."""
        of_reading = self.findings.notices if self.findings else ()
        return (*(notice.problem for notice in of_reading), *map(as_problem, self.mapping))

    def require_change(self) -> Change:
        """Return the change, or raise a Refusal with the problems and the first bad row of each cause."""
        if self.change is None:
            problems = (*self.problems, *map(as_problem, self.mapping))
            raise self.findings.refusal(problems) if self.findings else Refusal(*problems)
        return self.change


def load_files(
    *,
    actor: User | None,
    team: Team,
    files: Sequence[InputFile],
    load: Load,
    document: "Document | None" = None,
    named: NamedColumns | None = None,
    dry_run: bool = False,
    key: str = "",
    sha256: RunningHash | None = None,
    progress: Callable[[float], None] | None = None,
) -> LoadResult:
    """Load files into the team's table named `load.name`, which is made if there is none.

    A Refusal is raised only while the rows have yet to be checked. From then on, the result has the problems.
    """
    require(team, actor, Role.ANALYST)
    table = names.find(team, load.name)
    if key and not dry_run and (earlier := changes.submitted(actor=actor, team=team, key=key)):
        refuse_reused_key(earlier, table, load, load.sha256 or sha256_of(files))
        return LoadResult(change=earlier)
    if table:
        require_not_archived(table)
    else:
        refuse(names.name_problems(team, load.name))

    opened, target = InputFiles(files), target_of(table)
    recipe = resolve(opened, target, load, document, named)
    edits = _without_repeated_levels(recipe, target, load) if document and target else recipe.edits
    load = replace(load, edits=edits, file_name=load.file_name or ", ".join(file.name for file in files))
    mapping = suggest_mapping(reader=actor, table=table, files=opened, load=load, recipe=recipe) if table else ()
    if mapping and recipe.problems:
        return LoadResult(problems=recipe.problems, mapping=mapping)
    with scratch_folder() as folder:
        run = partial(check, actor=actor, files=opened, team=team, table=table, load=load, folder=folder)
        checked = retry_if_purged(table, partial(run, recipe=recipe, progress=progress, sha256=sha256))
        result = LoadResult(findings=checked.findings, mapping=mapping)
        try:
            refuse(document.missing(checked.findings.schema) if document else ())
            if dry_run:
                plan = partial(propose, actor=actor, team=team, table=table, load=load, checked=checked, folder=folder)
                return replace(result, proposal=retry_if_purged(table, plan))
            if table:
                compare = partial(unusual_if_loadable, ChangeContext(actor, team, table, folder), load, checked)
                result = replace(result, unusual=retry_if_purged(table, compare))
                if stop := stop_for(table, load, result.unusual):
                    raise Refusal(*stop, *(figure.problem for figure in result.unusual))
            change = submit_load(
                actor=actor, team=team, table=table, load=load, checked=checked, folder=folder, key=key
            )
        except Refusal as refusal:
            return replace(result, problems=refusal.problems)
    return replace(result, change=change)


def _without_repeated_levels(recipe: Recipe, table: TargetTable, load: Load) -> dict[str, Edit]:
    """Return the recipe's edits, less each level from the schema document that a column with values has already.

    A document that is passed to every load was written for earlier files, so it dismisses nothing in this one.
    """
    levels = {column.key: column.classification for column in table.schema.included if column.name in table.filled}
    edits = recipe.edits
    for spec in recipe.columns:
        is_from_document = spec.key not in load.edits or load.edits[spec.key].classification is None
        if spec.declared and is_from_document and spec.declared.classification == levels.get(spec.table_key):
            edits[spec.key] = replace(spec.declared, classification=None)
    return edits
