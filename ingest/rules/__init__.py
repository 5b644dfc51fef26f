"""Rules judge the typed rows. A row that breaks one is a bad row, unless the rule only warns.

To add one, give `Rules` and `Edit` a field for it, write a module with a subclass of `ColumnRule`, and add that to
`RULES`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest import conditions
from ingest.column_types import as_text
from ingest.problems import Problem
from ingest.rules.allowed import Allowed
from ingest.rules.bounds import Maximum, Minimum
from ingest.rules.condition import Condition
from ingest.rules.not_null import NotNull
from ingest.rules.pattern import Pattern
from ingest.rules.primary_key import POSITION, PrimaryKey
from ingest.rules.reference import Reference
from ingest.rules.rule import ColumnRule, Lookups, Referenced, Rule, RuledColumn, Violation
from ingest.rules.unique import TAKEN, Unique
from ingest.rules.within_filter import rows_outside
from ingest.schema import Column, ColumnSpec, Schema

__all__ = ["RULES", "Breach", "ColumnRule", "Lookups", "Referenced", "Rule", "RuledColumn", "Violation"]

RULES: tuple[type[ColumnRule], ...] = (Allowed, Minimum, Maximum, Pattern, Unique, Reference, Condition)

_EXAMPLES = 3


def any_in(columns: Iterable[Column | ColumnSpec]) -> bool:
    """Tell whether a person has given any of the columns a rule."""
    return any(column.rules for column in columns)


def rule_broken(code: str) -> str:
    """Return the name of the column's rule that a bad row's problem comes from, or empty text if it is none."""
    return Unique.name if code == TAKEN.code else next((kind.name for kind in RULES if kind.problem.code == code), "")


def columns_of_file(specs: Iterable[ColumnSpec], present: Iterable[RuledColumn]) -> list[RuledColumn]:
    """Return a file's columns, followed by those that its table has and it lacks."""
    columns = {column.name: column for column in present}
    for spec in specs:
        if spec.learned and spec.name and spec.table_key and spec.name not in columns:
            columns[spec.name] = RuledColumn(spec.name, spec.learned.reading.type, spec.rules, is_present=False)
    return list(columns.values())


def columns_of_check(specs: Mapping[str, ColumnSpec], found: Schema) -> list[RuledColumn]:
    """Return the columns of a checked file with the rules of its recipe, whose specs are by key."""
    return columns_of_file(specs.values(), (RuledColumn.of(specs[c.key], c.name, c.type) for c in found.included))


def columns_of_table(columns: Iterable[Column], present: Collection[str] | None = None) -> list[RuledColumn]:
    """Return a table's columns, for judging rows that have all of them or only those that are `present`."""
    return [RuledColumn(c.name, c.type, c.rules, is_present=present is None or c.name in present) for c in columns]


def column_rules(columns: Sequence[RuledColumn]) -> list[ColumnRule]:
    """Return the rules that people gave the columns and that can judge these rows, warnings included."""
    return [rule for rule in _declared(columns) if rule.columns and not _fault_of(rule)]


def enforced(columns: Sequence[RuledColumn]) -> list[Rule]:
    """Return every rule that makes bad rows, beginning with those that the schema itself implies."""
    declared = (rule for rule in column_rules(columns) if not rule.only_warns)
    return [*NotNull.for_columns(columns), *PrimaryKey.for_columns(columns), *declared]


def problems(columns: Sequence[Column]) -> Iterator[Problem]:
    """Yield a problem for each rule that is wrong, or does not suit the columns."""
    if any_in(columns):
        keys = {column.name: column.key for column in columns}
        for rule in _declared(columns_of_table(columns)):
            if fault := _fault_of(rule):
                yield Problem("wrong-rule", fault, column=keys[rule.column.name], setting=rule.name)


def problems_before_reading(column: Column) -> Iterator[Problem]:
    """Yield what is wrong with a declared column's rules, whatever other columns and types a file may bring."""
    of_any_type = ("pattern", "references")
    judged = column.rules.only(*of_any_type, *(("allowed", "min", "max") if "type" in column.declared else ()))
    yield from problems([replace(column, rules=judged)])
    try:
        conditions.parse(column.rules.condition or "true")
    except conditions.ConditionError as error:
        yield Problem("wrong-rule", str(error), column=column.key, setting="condition")


def _declared(columns: Sequence[RuledColumn]) -> Iterator[ColumnRule]:
    ruled = [column for column in columns if column.rules]
    by_name = {column.name: column for column in columns} if ruled else {}
    return (kind.of(column, by_name) for column in ruled for kind in RULES if getattr(column.rules, kind.name))


def _fault_of(rule: ColumnRule) -> str:
    try:
        rule.validate()
    except ValueError as error:
        return str(error).removesuffix(".") + "."
    return ""


def violations_across_rows(
    rules: Sequence[Rule], rows: pl.LazyFrame, lookups: Lookups, within: pl.Expr | None = None
) -> list[Violation]:
    """Return the violations of the rules that need all rows at once, and the rows that fail the test `within`.

    Unique columns come last, and do not see the rows that are bad by then, since those take no value from another.
    """
    found = [] if within is None else list(rows_outside(rows, within))
    for rule in sorted((rule for rule in rules if rule.across_rows), key=lambda rule: isinstance(rule, Unique)):
        judged = rows
        if found and isinstance(rule, Unique):
            is_bad = pl.col(POSITION).is_in(pl.concat([each.positions for each in found]).implode())
            judged = rows.with_row_index(POSITION).select(pl.when(~is_bad).then(pl.exclude(POSITION)).name.keep())
        found += (violation for violation in rule.violations(judged, lookups) if len(violation.positions))
    return found


@dataclass(frozen=True)
class Breach:
    """How often some rows break one rule."""

    rule: ColumnRule
    count: int
    examples: tuple[tuple[int, str | None], ...]
    """The first few: each row's number among those judged, from 1, and its value in the column at fault."""
    problem: Problem


def breaches(rules: Iterable[ColumnRule], rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Breach]:
    """Yield a breach for each rule that any of the rows breaks."""
    for rule in rules:
        if found := [violation for violation in rule.violations(rows, lookups) if len(violation.positions)]:
            positions = pl.concat([violation.positions for violation in found]).sort()
            column = rows.select(rule.columns[0])
            first = positions.head(_EXAMPLES).to_list()
            examples = tuple((at + 1, as_text(column.slice(at, 1).collect().to_series()).item()) for at in first)
            yield Breach(rule, len(positions), examples, found[0].problem)
