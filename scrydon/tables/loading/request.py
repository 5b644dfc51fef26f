"""Submitting a checked file as a change to its table. `LoadRequest` works out its effect and its risks for review."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from ingest import plan as plans
from ingest import store
from ingest.findings import Findings
from ingest.options import Options
from ingest.plan import Plan
from ingest.problems import Problem, Refusal, counted, refuse
from ingest.recipe import Recipe
from ingest.recipe.memory import remember, replaced_recipe
from ingest.schema import Edits, Schema
from ingest.storage import StoragePath
from ingest.types import NUMBERS
from scrydon.accounts.models import Team, User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import has_uneven_masks, under
from scrydon.governance.reads import note_read
from scrydon.governance.risks import Classified, Risk, schema_risks
from scrydon.tables import changes
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.loading.checking import LABELS, FileCheck, Load
from scrydon.tables.loading.objections import objections
from scrydon.tables.loading.own_rows import require_no_hidden_key, require_own_rows
from scrydon.tables.loading.proposed_schema import ProposedSchema, propose_schema
from scrydon.tables.loading.replacing import replaced_rows
from scrydon.tables.loading.rule_checks import row_change
from scrydon.tables.loading.unusual import unusual_for
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.records import Delivery, Dismissal, Outcome, plain
from scrydon.tables.retyping import ask_about_stored_text
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.guarding import Guard

OF_ROWS = ("type", "nullable", "primary_key")
"""The fields of an edit that a reviewer may set although the rows have to be checked against them."""
_VERBS = {"append": "Append", "replace": "Replace all rows with", "upsert": "Upsert"}
_TELLING = {
    "append": ("key-taken",),
    "replace": ("key-taken",),
    "upsert": ("missing-column", "key-taken", "outside-your-rows"),
}
"""The refusals that depend on whether the table holds the file's keys."""


@dataclass(frozen=True)
class LoadRequest:
    """A request to load a checked file into a table, which it makes if there is none."""

    load: Load
    checked: FileCheck

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the load, or raise a Refusal with all that is in its way."""
        proposed = propose_schema(context.team, context.table, self.load, self.checked)
        refuse(objections(context, self.load, self.checked, proposed))
        effect = Effect(
            outcome=self._outcome(context, proposed),
            risks=tuple(self.risks(context, proposed)),
            commit=partial(self._commit, context, proposed),
            plan=partial(self._bound_plan, context, proposed),
        )
        return self.guard(context, proposed).around(effect)

    def guard(self, context: ChangeContext, proposed: ProposedSchema) -> Guard:
        """Return the tests of rules that the check could not settle for good, since they depend on stored rows."""
        table, checked, scope = context.table, self.checked, self.checked.rule_scope
        change = row_change(
            context.team, table, self.load, proposed.schema, checked.findings, context.folder, context.author
        )

        def is_done() -> bool:
            return (
                scope is not None
                and checked.version_id == (table and table.published_id)
                and not (checked.findings.bad_rows or checked.unmended)  # Leaving a row out may make another one bad.
                and scope.has_settled(checked.recipe, checked.findings)
            )

        return Guard(
            replace(change, as_stored=partial(self._for_store, context, proposed)),
            Access(context.author, scope is None or scope.may_look_up),
            judged=lambda rule: rule.across_rows,
            is_done=is_done,
        )

    def amended(self, edits: Edits, level: str | None) -> "LoadRequest":
        """Return the request with a reviewer's edits, by physical name. `amending` brings its check in line."""
        keys = {column.name: column.key for column in self.checked.findings.schema.included}
        for name, edit in edits.items():
            if name not in keys:
                message = "The file does not have this column, so it cannot be amended here."
                raise Refusal(Problem("cannot-amend", message, "Edit the table's schema instead.", column=name))
            if not edit.given().keys() <= {*LABELS, *OF_ROWS}:
                message = (
                    "A reviewer can amend a column's type, key, level, kind, masks, display name and description,"
                    " and whether it can be empty."
                )
                raise Refusal(Problem("cannot-amend", message, "Request changes for anything else.", column=name))
        load = self.load.edited({keys[name]: edit for name, edit in edits.items()})
        return replace(self, load=replace(load, level=level or load.level))

    def risks(self, context: ChangeContext, proposed: ProposedSchema) -> Iterator[Risk]:
        """Yield each reason why a reviewer may have to see the load first."""
        table, load = context.table, self.load
        if load.blank_table:
            yield Risk("from-outside", "The file came from outside the team, through an upload link.")
        retyped = {key for key, edit in load.edits.items() if edit.type}
        widened = frozenset(column.name for column in proposed.file.included if column.key not in retyped)
        suggested = _risks_of_suggestions(proposed)
        after = Classified(proposed.schema, proposed.level)
        for risk in schema_risks(table.classified if table else None, after, widened):
            yield replace(risk, is_suggested=risk in suggested)
        names = _shown_names(proposed)
        for name, suggestion in proposed.dismissed.items():
            told = f"The suggestion to make {names.get(name, name)} {suggestion.level} is dismissed."
            yield Risk("suggestion-dismissed", f"{told} {suggestion.reason}.", name, (suggestion.level,))
        for name, suggestion in proposed.raised.items():
            told = f"The column {names.get(name, name)} becomes {suggestion.level}."
            yield Risk("level-raised", f"{told} {suggestion.reason}.", name, (suggestion.level,), is_suggested=True)
        filled_before = any(recipe.read.short_rows == "fill" for recipe in (table.recipes if table else ()))
        begins_filling = self.checked.recipe.read.short_rows == "fill" and not filled_before
        if begins_filling and has_uneven_masks(proposed.schema.included, proposed.level):
            reason = "Rows with too few cells are loaded, so a masked value may land in a column that is not masked."
            yield Risk("short-rows-filled", reason)
        if table and self._changes_steps(table, proposed):
            yield Risk("steps-changed", "The steps that the file goes through are changed.")
        if table:
            yield from self._risks_to_stored_rows(context, proposed)

    def _changes_steps(self, table: Table, proposed: ProposedSchema) -> bool:
        """Tell whether the file's source had other steps. A new source may have none, or those of another."""
        recipe = self.checked.recipe
        if recipe.own_file or not any(each.steps for each in (recipe, *table.recipes)):
            return bool(recipe.steps)
        after = remember(table.recipes, recipe, self.checked.findings, proposed.schema)
        if former := replaced_recipe(table.recipes, after):
            return recipe.steps != former.steps
        return recipe.steps not in ((), *(each.steps for each in table.recipes))

    def _risks_to_stored_rows(self, context: ChangeContext, proposed: ProposedSchema) -> Iterator[Risk]:
        names = _shown_names(proposed)
        for spec in self.checked.recipe.columns:
            if spec.is_mapped:
                name = spec.name or ""
                reason = f"The file's column “{spec.key}” is loaded into the column {names.get(name, name)}."
                yield Risk("column-mapped", reason, name)
        if self._is_partial(context):
            yield Risk("some-rows-replaced", "Some of the table's rows are replaced.")
        elif self.load.mode == "replace":
            yield Risk("all-rows-replaced", "All of the table's rows are replaced.")
        elif context.existing.rows and self.key_is_masked(context, proposed, context.author):
            yield Risk("masked-key", "Rows are matched on a key that is masked for the uploader.")

    def hidden(self, context: ChangeContext, proposed: ProposedSchema, visibility: ColumnVisibility) -> set[str]:
        """Return the physical names of the columns that are masked for a reader, or are about to be."""
        columns = [*context.existing.schema.included, *proposed.schema.included]
        return {column.name for column in columns if not visibility.in_clear(column, proposed.level)}

    def key_is_masked(self, context: ChangeContext, proposed: ProposedSchema, reader: User | None) -> bool:
        """Tell whether any column of the primary key is masked for the reader, or is about to be."""
        return not self.hidden(context, proposed, ColumnVisibility.of(reader, context.team)).isdisjoint(
            proposed.schema.primary_key
        )

    def plan(self, context: ChangeContext, proposed: ProposedSchema, hidden: set[str], seen: RowVisibility) -> Plan:
        """Return what the load would do to the stored rows that are `seen`, without comparing the `hidden` columns."""
        stored, schema, rows = seen.stored(), self._for_store(context, proposed), self._rows(context)
        require_own_rows(_own_rows(context), schema, rows, self.load.mode)
        if self.load.is_partial or (self._is_partial(context) and not seen.is_filtered):
            replaced = self._replaced(context, schema)
            among_seen = replaced.filter(seen.selection()) if seen.is_filtered else replaced
            return plans.make_partial(stored, schema, rows, among_seen, hidden)
        return plans.make(stored, schema, rows, self.load.mode, hidden)

    def _is_partial(self, context: ChangeContext) -> bool:
        """Tell whether only some rows are replaced. To someone who gets only some, those are all that there are."""
        replaces_stored_rows = self.load.mode == "replace" and context.table is not None
        return self.load.is_partial or (replaces_stored_rows and _own_rows(context).is_filtered)

    def _replaced(self, context: ChangeContext, schema: Schema) -> pl.Series:
        return replaced_rows(_own_rows(context), self.load, schema, self._rows(context))

    def _for_store(self, context: ChangeContext, proposed: ProposedSchema) -> Schema:
        """Return the table's next schema. Stored text that is retyped is read by its own spelling."""
        keeps_no_row = self.load.mode == "replace" and not self._is_partial(context)
        return proposed.schema if keeps_no_row else ask_about_stored_text(context.existing, proposed.schema)

    def _bound_plan(self, context: ChangeContext, proposed: ProposedSchema) -> object:
        """Return the part of the plan that an approval is for. Rows that the load would leave alone are not in it."""
        if context.table is None:
            return None
        try:
            require_no_hidden_key(_own_rows(context), proposed.schema, self._rows(context))
            plan = self.plan(context, proposed, set(), RowVisibility.of(None, context.table))
            if self._is_partial(context) and self.load.replaces is None:
                # With another version, as many rows may pass the filter and yet be others.
                return plan.inserted, plan.removed, context.table.current.uncompacted.version
            cells = [(cell.key, cell.column, cell.old, cell.new) for cell in plan.sample]
            return (
                None
                if plan.mode == "append"
                else (plan.inserted, plan.changed, plan.removed, plan.changed_cells, cells)
            )
        except Refusal as refusal:
            telling = refusal.problems[0].code in _TELLING[self.load.mode]
            if telling and self.key_is_masked(context, proposed, context.author):
                return None  # The reviewer meets it instead.
            raise

    def _commit(
        self, context: ChangeContext, proposed: ProposedSchema, location: StoragePath, stamp: store.Stamp
    ) -> store.Snapshot:
        table, rows = context.table, self._rows(context)
        if table is None:
            return store.create(location, proposed.schema, rows, stamp)
        schema, own = self._for_store(context, proposed), _own_rows(context)
        require_own_rows(own, schema, rows, self.load.mode)
        require_no_hidden_key(own, schema, rows)
        if self._is_partial(context):
            return store.replace_some(table.stored, schema, rows, self._replaced(context, schema), stamp)
        has_compared = self.checked.has_compared_keys and self.checked.version_id == table.published_id
        has_compared = has_compared and not self.checked.row_filters
        if self.load.mode == "append" and not (has_compared and schema.primary_key == table.schema.primary_key):
            store.check_new_keys(table.stored, schema, rows)
        write = {"append": store.append, "replace": store.replace, "upsert": store.upsert}[self.load.mode]
        return write(table.stored, schema, rows, stamp)

    def _rows(self, context: ChangeContext) -> store.CheckedRows:
        assert context.folder is not None
        return store.CheckedRows(context.folder, self.checked.findings)

    def _outcome(self, context: ChangeContext, proposed: ProposedSchema) -> Outcome:
        load, findings = self.load, self.checked.findings
        verb = _verb(load, self._is_partial(context)) if context.table else "Create the table with"
        author = context.author.username if context.author else ""
        saved = context.table.recipes if context.table else ()
        recipes = remember(saved, replace(self.checked.recipe, declined=load.declined_marks), findings, proposed.schema)
        return Outcome(
            summary=f"{verb} {counted(findings.rows, 'row')} from {load.file_name or 'a file'}",
            schema=proposed.schema,
            level=proposed.level,
            name=load.name,
            description=load.description,
            recipes=None if recipes == saved else plain(recipes),
            dismissed={
                name: Dismissal(it.kind, it.level, it.reason, author) for name, it in proposed.dismissed.items()
            },
            parts=tuple(part.file for part in findings.parts if part.file),
            bad_files=tuple(name for part in findings.parts for name in (part.bad_file, part.problems_file) if name),
            delivery=Delivery(
                file_name=load.file_name,
                sha256=self.checked.sha256,
                mode=load.mode,
                options=_settings_for_receipt(findings, self.checked.recipe),
                rows_loaded=findings.rows,
                bad_rows=findings.bad_rows,
                skipped=findings.skipped,
                filtered=findings.filtered,
                added=findings.added,
                fixed=len(load.mends.fixes) if load.mends else findings.fixed,
                left_out=findings.left_out,
                existing=findings.existing,
                erased=findings.erased,
                warnings=findings.warnings,
                is_partial=self._is_partial(context),
                replaces=load.replaces,
                is_download_of_bad_rows=self.checked.recipe.own_file == "bad rows" and not load.mends,
                is_export=self.checked.recipe.own_file in ("export", "edited export"),
                mends=load.mends.version if load.mends else None,
                mended_rows=tuple(sorted({fix.at for fix in load.mends.fixes})) if load.mends else (),
            ),
        )


def _own_rows(context: ChangeContext) -> RowVisibility:
    return RowVisibility.of(context.author, context.existing)


def _verb(load: Load, is_partial: bool) -> str:
    """Return the words that begin the summary of a load. Every reader sees them, so they do not quote the filter."""
    if load.replaces is not None:
        return f"Replace the load of version {load.replaces} with"
    return "Replace some rows with" if is_partial else _VERBS[load.mode]


def _settings_for_receipt(findings: Findings, recipe: Recipe) -> Options:
    """Return the settings in force, with the file's decimal mark if it has just one. Bad rows have another file's."""
    marks = {c.spelling.fraction_mark for c in findings.schema.included if c.type.name in NUMBERS} - {""}
    has_own_mark = len(marks) == 1 and recipe.own_file != "bad rows"
    return findings.options.with_defaults(decimal_mark=marks.pop()) if has_own_mark else findings.options


def submit_load(
    *,
    actor: User | None,
    team: Team,
    table: Table | None,
    load: Load,
    checked: FileCheck,
    folder: StoragePath,
    key: str = "",
    after: Change | None = None,
) -> Change:
    """Submit a checked file as a change. The folder stays the caller's to remove."""
    kind, request = ChangeKind.LOAD if table else ChangeKind.CREATE, LoadRequest(load, checked)
    change = changes.submit(
        actor=actor, team=team, table=table, kind=kind, request=request, key=key, folder=folder, after=after
    )
    refuse_reused_key(change, table, load, checked.sha256)
    return change


def refuse_reused_key(change: Change, table: Table | None, load: Load, sha256: str) -> None:
    """Raise a Refusal if the change is another load with the same key. To answer with it would lose this one unseen."""
    delivery = change.outcome.delivery
    same_table = change.table_id == table.id if table and change.table_id else change.table_name == load.name
    if not (delivery and same_table and (delivery.sha256, delivery.mode) == (sha256, load.mode)):
        raise Refusal(Problem("key-reused", "This key was used for another load.", "Give each its own.", setting="key"))


def plan_for(
    reader: User | None, request: LoadRequest, context: ChangeContext, proposed: ProposedSchema, withheld: set[str]
) -> Plan:
    """Return what the load would do to the rows, in figures that tell the reader nothing that is hidden from them."""
    plan = _counts_for(reader, request, context, proposed, withheld)
    return replace(plan, unusual=unusual_for(reader, context, request.load, request.checked, proposed))


def _counts_for(
    reader: User | None, request: LoadRequest, context: ChangeContext, proposed: ProposedSchema, withheld: set[str]
) -> Plan:
    mode, stored = request.load.mode, context.existing.current.snapshot
    seen = RowVisibility.of(reader, context.existing)
    if mode != "replace" and request.key_is_masked(context, proposed, reader):
        # Even a refusal would tell whether the table holds the file's keys.
        unchanged = seen.count() if mode == "append" else 0
        return Plan(mode=mode, version=stored.version, inserted=request.checked.findings.rows, unchanged=unchanged)
    with changes.guarding_values(reader, context.table):
        plan = request.plan(
            context, proposed, request.hidden(context, proposed, ColumnVisibility.of(reader, context.team)), seen
        )
    sampled = {name for cell in plan.sample for name in (cell.column, *cell.key)}
    columns = [under(column, proposed.level) for column in context.existing.schema.included if column.name in sampled]
    note_read("table.read_in_clear", reader, context.team, context.existing, columns)
    return replace(plan, uncompared=tuple(name for name in plan.uncompared if name not in withheld))


def _shown_names(proposed: ProposedSchema) -> dict[str, str]:
    return {column.name: column.shown_name for column in proposed.schema.included}


def _risks_of_suggestions(proposed: ProposedSchema) -> set[Risk]:
    """Return the risks that the file's columns would have as new ones, with the suggested levels and usual masks."""
    columns = (
        replace(column, classification=proposed.suggestions[column.key].level, masks={})
        for column in proposed.file.included
        if column.key in proposed.suggestions
    )
    return set(schema_risks(None, Classified(Schema(tuple(columns)))))
