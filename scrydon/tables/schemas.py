"""Declaring an empty table, and editing the schema of one that exists."""

from dataclasses import dataclass, replace

from ingest import store
from ingest.column_rules import NO_RULES
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Recipe
from ingest.recipe.memory import after_schema_edit
from ingest.schema import Column, ColumnSpec, DriftPolicy, Edit, Edits, Schema
from ingest.steps import AnyStep, Step
from ingest.storage import StoragePath
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import INTERNAL, after_raising, protection_problems
from scrydon.governance.risks import Classified, schema_risks
from scrydon.tables import changes
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.filters import column_named
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.names import name_problems
from scrydon.tables.records import Outcome, plain
from scrydon.tables.retyping import retypings, with_spellings
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.declaring import rule_problems
from scrydon.tables.rules.guarding import Guard
from scrydon.tables.rules.references import with_tables_found
from scrydon.tables.rules.row_change import RowChange


def declare_table(
    *,
    actor: User | None,
    team: Team,
    name: str,
    schema: Schema,
    description: str = "",
    level: str = INTERNAL,
    key: str = "",
    steps: tuple[Step, ...] = (),
) -> Change:
    """Submit a change that makes an empty table with this schema, and with these steps for its files."""
    request = Declaration(name, description, level, schema, steps)
    return changes.submit(actor=actor, team=team, table=None, kind=ChangeKind.DECLARE, request=request, key=key)


def edit_schema(
    *,
    actor: User | None,
    table: Table,
    edits: Edits,
    level: str | None = None,
    shown_version: int | None = None,
    key: str = "",
) -> Change:
    """Submit a change to a table's columns, or to its own `level`.

    The edits are by physical name, and `include=False` drops a column. With `shown_version`, they are refused if the
    schema has changed since.
    """
    require(table.team, actor, Role.ANALYST)
    if earlier := changes.submitted(actor=actor, team=table.team, key=key):
        return earlier
    shown = ColumnVisibility.of(actor, table.team).columns(table.schema.included, table.level)
    request = SchemaEdit({column_named(name, shown).name: edit for name, edit in edits.items()}, level)
    return changes.submit(
        actor=actor,
        team=table.team,
        table=table,
        kind=ChangeKind.SCHEMA,
        request=request,
        key=key,
        shown_version=shown_version,
    )


@dataclass(frozen=True)
class Declaration:
    """A request to make an empty table."""

    name: str
    description: str
    level: str
    schema: Schema
    steps: tuple[AnyStep, ...] = ()

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of making the table, or raise a Refusal if its name or schema is wrong."""
        refuse(name_problems(context.team, self.name))
        _validate(self.schema, self.level)
        schema = with_tables_found(self.schema, context.team, self.name)
        refuse(rule_problems(context, schema))
        specs = tuple(ColumnSpec(key=c.key, header=c.header, table_key=c.key) for c in self.schema.included)
        outcome = Outcome(
            summary="Create the empty table",
            schema=schema,
            level=self.level,
            name=self.name,
            description=self.description,
            recipes=plain([Recipe(steps=self.steps, columns=specs)]) if self.steps else None,
        )
        return Effect(
            outcome=outcome,
            risks=tuple(schema_risks(None, outcome.classified)),
            commit=lambda location, stamp: store.create(location, self.schema, None, stamp),
        )

    def amended(self, edits: Edits, level: str | None) -> "Declaration":
        """Return the request with a reviewer's edits and level."""
        return replace(self, schema=_edited(self.schema, edits), level=level or self.level)


@dataclass(frozen=True)
class SchemaEdit:
    """A request to edit a table's columns, by physical name, or its level."""

    edits: dict[str, Edit]
    level: str | None

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the edits. Stored rows are checked only when it is planned or committed."""
        table = context.existing
        before, level = table.classified, self.level or table.level
        edited = with_tables_found(_edited(before.schema, self.edits), context.team, table.name)
        _validate(edited, level)
        refuse(rule_problems(context, edited))
        pairs = zip(before.schema.columns, edited.columns, strict=True)
        schema = Schema(tuple(after_raising(old, before.level, new, level) for old, new in pairs))
        if Classified(schema, level) == before:
            raise Refusal(Problem("nothing-to-change", "Nothing was changed."))
        found = retypings(table, schema, self.edits)
        as_stored = with_spellings(schema, {name: each.stored for name, each in found.items()})
        schema = with_spellings(schema, {name: each.in_files for name, each in found.items()})

        def ask() -> None:
            """Raise the open questions. They quote stored values, so the right to retype is checked first."""
            refuse(question for each in found.values() for question in each.questions)

        def plan() -> None:
            ask()
            store.check(table.stored, as_stored)

        def commit(_: StoragePath, stamp: store.Stamp) -> store.Snapshot:
            ask()
            stored = table.stored
            unmoved = store.columns_of(schema) == stored.snapshot.columns
            return stored.snapshot if unmoved else store.alter(stored, as_stored, stamp)

        recipes = after_schema_edit(table.recipes, before.schema, schema)
        changed = None if recipes == table.recipes else plain(recipes)
        effect = Effect(
            outcome=Outcome(summary="Edit the schema", schema=schema, level=level, recipes=changed),
            risks=tuple(schema_risks(before, Classified(schema, level))),
            commit=commit,
            writes_to_delta=store.columns_of(schema) != table.current.snapshot.columns,
            plan=plan,
        )
        change = RowChange(team=context.team, table=table, schema=schema, as_stored=lambda: as_stored)
        return Guard(change, Access(context.author)).around(effect)

    def amended(self, edits: Edits, level: str | None) -> "SchemaEdit":
        """Return the request with a reviewer's edits and level on top of the author's."""
        merged = {name: self.edits.get(name, Edit()) | edit for name, edit in edits.items()}
        return SchemaEdit(self.edits | merged, level or self.level)


def _edited(schema: Schema, edits: Edits) -> Schema:
    for name in edits.keys() - {column.name for column in schema.included}:
        column_named(name, ())
    return Schema(tuple(_edit(c, edits[c.name]) if c.include and c.name in edits else c for c in schema.columns))


def _edit(column: Column, edit: Edit) -> Column:
    """Return the edited column. A dropped one stays as left out, so that the next file does not bring it back."""
    if edit.name not in (None, column.name):
        message = "A column's physical name cannot be changed, because queries depend on it."
        raise Refusal(
            Problem("name-is-fixed", message, "Change its display name instead.", column=column.name, setting="name")
        )
    edited = replace(edit, name=None).apply(column)
    if edit.references:  # It means the table that has this name now, which may not be the one that had it before.
        edited = replace(edited, rules=edited.rules.edited(referenced_table=""))
    edited = replace(edited, declared=column.declared | edited.declared)
    return edited if edited.include else replace(edited, primary_key=False, rules=NO_RULES)


def _validate(schema: Schema, level: str) -> None:
    refuse([*schema.problems(), *protection_problems(schema, level)])
    for column in schema.included:
        DriftPolicy(types=column.drift)
