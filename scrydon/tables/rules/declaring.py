"""Whether the rules of a table's next schema are sound, and whether its author may ask for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest import rules
from ingest.column_rules import NO_RULES, RULE_FIELDS
from ingest.conditions import names_in
from ingest.problems import Problem, Refusal
from ingest.schema import Column, Edits, Schema
from scrydon.governance import ColumnVisibility
from scrydon.tables.effects import ChangeContext
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.models import Table
from scrydon.tables.row_filters import sees_some_rows_only
from scrydon.tables.rules.references import OWN_TABLE, referenced_column, referenced_table

_NOT_IN_CLEAR = Problem(
    "not-in-clear", "Only someone who sees a column unmasked may set a rule that tests it.", "Ask someone who does."
)
_NO_SUCH_TABLE = Problem(
    "wrong-rule", "The team has no table of that name.", "Write it like plans.code.", setting="references"
)


def rule_problems(context: ChangeContext, after: Schema, *, loads_rows: bool = False) -> list[Problem]:
    """Return what is wrong with the rules of the next schema, in words that tell its author nothing withheld.

    A reference whose table is gone is in the way only of a change that `loads_rows`, or sets that reference.
    """
    table = context.table
    before = table.classified.columns if table else {}
    if not rules.any_in((*before.values(), *after.included)):
        return []
    visibility, level = ColumnVisibility.of(context.author, context.team), table.level if table else ""
    withheld = visibility.withheld(before.values(), level)
    masked = {name.lower() for name, column in before.items() if not visibility.in_clear(column, level)}
    # To its author, a new rule that names a withheld column names no column.
    known = Schema(tuple(column for column in after.included if column.name not in withheld))
    found: list[Problem] = []
    for column in after.included:
        changed = column.rules.changed_from(before[column.name].rules if column.name in before else NO_RULES)
        if refused := _beyond_authors_rights(context, column, changed, known, masked):
            return refused
        if all(column.rules.referenced) and "references" in changed:
            found += _about_new_reference(context, column, known, masked)
        elif all(column.rules.referenced) and loads_rows and not _is_found(context, column, after):
            message = "The table or the column that this column refers to no longer exists."
            fix = "Remove that rule in the table's schema, or choose another column for it."
            found.append(Problem("reference-gone", message, fix, column=column.key, setting="references"))
    found += _about_dropped_columns(before, after) or rules.problems(after.included)
    hidden = [before[name] for name in withheld]
    return visibility.problems(found, hidden, level)


def refuse_amended_rules(edits: Edits) -> None:
    """Raise a Refusal if a reviewer's edits touch a rule. It would be tried on the rows with its author's rights."""
    for name, edit in edits.items():
        if not edit.given().keys().isdisjoint(RULE_FIELDS):
            raise Refusal(Problem("cannot-amend", "A reviewer cannot amend a rule.", "Request changes.", column=name))


def _beyond_authors_rights(
    context: ChangeContext, column: Column, changed: Sequence[str], known: Schema, masked: set[str]
) -> list[Problem]:
    """Return why the author may not change these rules of a column, if they would test hidden rows or values."""
    table = context.table
    if changed and table and sees_some_rows_only(context.author, table):
        return [needs_every_row("change its rules")]
    if changed and column.name.lower() in masked:
        return [replace(_NOT_IN_CLEAR, column=column.key, setting=changed[0])]
    if "condition" in changed and not masked.isdisjoint(names_in(column.rules.condition)):
        unknown = [each for each in rules.problems(known.included) if each.column == column.key]
        return unknown or [replace(_NOT_IN_CLEAR, column=column.key, setting="condition")]
    return []


def _is_found(context: ChangeContext, column: Column, own: Schema) -> bool:
    table = referenced_table(context.team, column.rules)
    schema = own if column.rules.referenced_table == OWN_TABLE else table.schema if table else Schema(())
    return referenced_column(column.rules, schema) is not None


def _about_new_reference(context: ChangeContext, column: Column, own: Schema, masked: set[str]) -> Iterator[Problem]:
    visibility, table = ColumnVisibility.of(context.author, context.team), referenced_table(context.team, column.rules)
    if column.rules.referenced_table == OWN_TABLE:
        target = referenced_column(column.rules, own)
        is_clear = target is not None and target.name.lower() not in masked
    elif table and Table.objects.visible_to(context.author).filter(pk=table.pk).exists():  # A token may be limited.
        target = referenced_column(column.rules, Schema(visibility.columns(table.schema.included, table.level)))
        is_clear = target is not None and visibility.in_clear(target, table.level)
    else:
        yield replace(_NO_SUCH_TABLE, column=column.key)
        return
    if target is None:
        yield replace(_NO_SUCH_TABLE, message="That table has no such column.", column=column.key)
    elif not is_clear:
        yield replace(_NOT_IN_CLEAR, column=column.key, setting="references")


def _about_dropped_columns(before: dict[str, Column], after: Schema) -> list[Problem]:
    """Return a problem for each rule of another column that reads one which is dropped."""
    kept = {column.name for column in after.included}
    dropped = {name.lower(): name for name in before if name not in kept}

    def read_by(column: Column) -> Iterator[str]:
        yield from names_in(column.rules.condition)
        if column.rules.referenced_table == OWN_TABLE:
            yield column.rules.referenced[1].lower()

    return [
        Problem("needed-by-rule", f"A rule of this column needs {dropped[name]}.", "Remove it first.", column=c.key)
        for c in (after.included if dropped else ())
        for name in read_by(c)
        if name in dropped
    ]
