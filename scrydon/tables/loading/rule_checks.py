"""Applies the rules that need stored rows, such as `unique` and references, while a file is being checked.

The pipeline knows only the file. To find that an email address is in the table already, it needs the stored addresses,
and this module hands them over if the uploader may see them. If they may not, the rule is left to a reviewer. If a
table that was looked into changes afterwards, the rule is applied again when the load commits.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ingest import parts, store
from ingest.findings import Findings
from ingest.pipeline.rule_findings import UNCHECKED, with_rule_findings
from ingest.problems import Refusal
from ingest.recipe import Recipe
from ingest.recipe.drift import compare
from ingest.rules import ColumnRule, Lookups
from ingest.schema import Schema
from ingest.storage import StoragePath
from scrydon.accounts.models import Team, User
from scrydon.tables.loading.replacing import deciding_columns, replaceable_loads, replaced_rows
from scrydon.tables.models import Table
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.references import versions_referred_to, with_tables_found
from scrydon.tables.rules.row_change import RowChange
from scrydon.tables.targets import target_of

if TYPE_CHECKING:
    from scrydon.tables.loading.checking import Load


@dataclass(frozen=True, kw_only=True)
class RuleScope:
    """Who ran a check, for which kind of load, and against which versions of the tables that its rules refer to.

    It is kept with the check, so that bad rows which are mended later are judged as the other rows were.
    """

    team_id: int
    person_id: int | None
    may_look_up: bool
    name: str
    mode: str
    replaces: int | None
    referenced_versions: tuple[int | None, ...]

    @classmethod
    def of(cls, actor: User | None, team: Team, load: "Load", recipe: Recipe, *, may_look_up: bool) -> "RuleScope":
        """Return the scope of a check that begins now."""
        return cls(
            team_id=team.pk,
            person_id=actor.pk if actor else None,
            may_look_up=may_look_up,
            name=load.name,
            mode=load.mode,
            replaces=load.replaces,
            referenced_versions=versions_referred_to(team, (spec.rules for spec in recipe.columns)),
        )

    @property
    def team(self) -> Team:
        """The team whose tables a reference can name."""
        return Team.objects.get(pk=self.team_id)

    def has_settled(self, recipe: Recipe, findings: Findings) -> bool:
        """Tell whether the check applied every rule in full, and no table that it looked into has changed since."""
        now = versions_referred_to(self.team, (spec.rules for spec in recipe.columns))
        return now == self.referenced_versions and all(each.problem.code != UNCHECKED.code for each in findings.notices)


def row_change(
    team: Team,
    table: Table | None,
    load: "Load",
    schema: Schema,
    findings: Findings,
    folder: StoragePath | None,
    author: User | None,
) -> RowChange:
    """Return what loading the checked rows would do to the table, whose next schema this is.

    Without the check's folder, the result has the file's columns but none of its rows.
    """
    no_rows = store.CheckedRows(folder or Path(), replace(findings, parts=()))
    written = parts.read_rows(no_rows.folder, findings if folder else no_rows.findings)
    change = RowChange(team=team, table=table, schema=schema, written=written)
    if table is None or load.mode != "replace":
        return replace(change, upserts=load.mode == "upsert" and bool(schema.primary_key))
    own = RowVisibility.of(author, table)
    if not (load.is_partial or own.is_filtered):
        return replace(change, removes_all=True)
    # During the check, the file may still have rows outside the filter, for which its own rows would be refused here.
    removed = partial(replaced_rows, own, load, schema, no_rows)
    return replace(change, removed=removed, deciding=deciding_columns(table, load))


@dataclass(frozen=True)
class RulesOfCheck:
    """Fetches the stored values that one check's rules need, and adds the rules' results to its findings."""

    scope: RuleScope
    table: Table | None
    load: "Load"
    folder: StoragePath

    @cached_property
    def _access(self) -> Access:
        return Access(
            User.objects.get(pk=self.scope.person_id) if self.scope.person_id else None, self.scope.may_look_up
        )

    def lookups(self, recipe: Recipe, findings: Findings) -> Lookups:
        """Return the stored values that the rules compare the file with, as far as the uploader may see them."""
        if change := self._change(recipe, findings):
            with suppress(Refusal):  # The rows to replace cannot be told, which the load's plan will say.
                return change.lookups(self._access, change.rules_for_written())
        return Lookups(upsert_key=findings.schema.primary_key if self.load.mode == "upsert" else ())

    def concluded(self, recipe: Recipe, findings: Findings) -> Findings:
        """Return the findings with the rules' warnings, and a notice for each rule that needs masked values."""
        if (change := self._change(recipe, findings)) is None:
            return findings
        closed = {(r.column.name, r.name) for r in change.rules_for_written() if not change.may_judge(self._access, r)}

        def unchecked(rule: ColumnRule) -> str:
            if (rule.column.name, rule.name) not in closed:
                return ""
            outcome = "so it is not checked" if rule.only_warns else "so the reviewer checks it"
            return f"A rule of this column needs stored values that you do not see, {outcome}."

        def quotable(rule: ColumnRule) -> bool:
            return (rule.column.name, rule.name) not in closed and self._access.may_quote(self.table, rule)

        lookups = partial(self.lookups, recipe, findings)
        return with_rule_findings(findings, recipe, self.folder, lookups, quotable=quotable, unchecked=unchecked)

    def _change(self, recipe: Recipe, findings: Findings) -> RowChange | None:
        """Return what the load would do, or None if it is too faulty to tell."""
        table, target, load = self.table, target_of(self.table), self.load
        team = table.team if table else self.scope.team
        schema = compare(target, recipe, findings, recipe.edits).schema if target else findings.schema
        if any(findings.schema.problems()) or any(schema.problems()):
            return None
        if table and load.replaces is not None and not replaceable_loads(table, self._access.person, [load.replaces]):
            return None
        schema = with_tables_found(schema, team, table.name if table else self.scope.name)
        change = row_change(team, table, load, schema, findings, self.folder, self._access.person)
        stored = table.classified.columns if table and load.skip_existing else ()
        return replace(change, existing_by=tuple(name for name in change.written_names if name in stored))
