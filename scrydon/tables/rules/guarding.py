"""The last word on whether a change keeps every rule. Each kind of change puts a `Guard` around its effect.

A rule that needs values which are masked for the author is never tried for them, since they could find out those
values by guessing. Their change waits, whatever the team's policy, for a reviewer who sees the values.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from ingest import rules
from ingest.column_rules import NO_RULES, RULE_LABELS
from ingest.column_types import as_text
from ingest.problems import Problem, counted, refuse
from ingest.rules import Breach, ColumnRule
from ingest.rules.reference import values_as
from ingest.schema import Column
from ingest.storage import StoragePath
from ingest.store import Snapshot, Stamp
from scrydon.accounts.models import User
from scrydon.governance.risks import UNCHECKED_RULE, Risk
from scrydon.tables.effects import Effect
from scrydon.tables.models import Table
from scrydon.tables.rules.access import EVERYTHING, Access
from scrydon.tables.rules.references import OWN_TABLE, referenced_column, referring_to
from scrydon.tables.rules.row_change import RowChange, conformed_rows

_CANNOT_APPROVE = Problem(
    "not-in-clear", "A rule has to be checked against values that you do not see unmasked.", "Ask an owner of the team."
)


@dataclass(frozen=True)
class _Test:
    """One thing that has to hold after a change."""

    is_open: Callable[[Access], bool]
    """This function tells whether a person may learn the result."""
    problems: Callable[[Access], Iterator[Problem]]
    is_done: Callable[[], bool] = lambda: False
    """This function tells whether the check of a file has run it for the author, and the result still holds."""


class Guard:
    """The tests that one change must pass.

    Only the rules that are `judged` are tried on the written rows. While `is_done`, a check has done that.
    """

    def __init__(
        self,
        change: RowChange,
        author: Access,
        *,
        judged: Callable[[ColumnRule], bool] = lambda _: True,
        is_done: Callable[[], bool] = lambda: False,
    ) -> None:
        self._change, self._author = change, author
        self._own_tests = [*_of_written_rows(change, judged, is_done), *_of_stored_rows(change)]
        self._find_referrers()

    def _find_referrers(self) -> None:
        """Make the tests for the tables that refer to this one, as they are now."""
        self._tests = [*self._own_tests, *_of_referrers(self._change)]

    @property
    def risks(self) -> tuple[Risk, ...]:
        """The reason why the change has to wait, if a test is closed to its author."""
        return (UNCHECKED_RULE,) if self._closed else ()

    @property
    def _closed(self) -> list[_Test]:
        return [test for test in self._tests if not test.is_open(self._author)]

    def problems_for_author(self) -> Iterator[Problem]:
        """Yield the failures of the tests that are open to the author."""
        for test in self._tests:
            if not test.is_done() and test.is_open(self._author):
                yield from test.problems(self._author)

    def obstacles(self, reviewer: User | None) -> list[Problem]:
        """Return why a reviewer cannot approve: the other tests fail, or are closed to them as well."""
        if not all(test.is_open(Access(reviewer)) for test in self._closed):
            return [_CANNOT_APPROVE]
        return [problem for test in self._closed for problem in test.problems(Access(reviewer))]

    def around(self, effect: Effect) -> Effect:
        """Return the effect, which now refuses to be planned or committed if it would break a rule."""
        referenced = frozenset(_referenced_tables(self._change))
        if not (self._tests or referenced):
            return effect

        def plan() -> object:
            planned = effect.plan()
            refuse(self.problems_for_author())
            return planned

        def commit(location: StoragePath, stamp: Stamp) -> Snapshot:
            self._find_referrers()  # Only now are the locks held that keep them from changing.
            refuse(self.problems_for_author())
            refuse(problem for test in self._closed for problem in test.problems(EVERYTHING))
            return effect.commit(location, stamp)

        return replace(
            effect,
            risks=(*effect.risks, *self.risks),
            plan=plan,
            commit=commit,
            obstacles=self.obstacles,
            referenced_tables=referenced,
        )


def _referenced_tables(change: RowChange) -> Iterator[str]:
    """Yield the ids of the tables that the change's table refers to, and its own if it may lose values."""
    yield from {column.rules.referenced_table for column in change.schema.included} - {"", OWN_TABLE}
    if change.table and _may_lose_values(change):
        yield str(change.table.pk)


def _of_written_rows(
    change: RowChange, judged: Callable[[ColumnRule], bool], is_done: Callable[[], bool]
) -> Iterator[_Test]:
    if (written := change.written) is None or not rules.any_in(change.schema.included):
        return

    def problems(rule: ColumnRule, rows: pl.LazyFrame, access: Access) -> Iterator[Problem]:
        for breach in rules.breaches([rule], rows, change.lookups(access, [rule])):
            yield _about_written_rows(breach, change, access)

    for rule in change.rules_for_written():
        if not rule.only_warns and judged(rule):
            yield _Test(partial(change.may_judge, rule=rule), partial(problems, rule, written), is_done)
    # A check has no cell to blame for a condition of which the file has no column, so it is left to this.
    for rule in rules.column_rules(rules.columns_of_table(change.schema.included)):
        is_absent = set(change.written_names).isdisjoint(each.name for each in (rule.column, *rule.read))
        if rule.name == "condition" and is_absent and not rule.only_warns:
            if not (change.upserts and change.keeps_rows):
                yield _Test(lambda _: True, partial(problems, rule, conformed_rows(written, change.schema)))
            elif _fails_when_empty(rule, change):
                new = written.join(change.staying(), on=change.upsert_key, how="anti")
                is_open = partial(change.sees_own, names=())
                yield _Test(is_open, partial(problems, rule, conformed_rows(new, change.schema)))


def _fails_when_empty(rule: ColumnRule, change: RowChange) -> bool:
    empty_row = conformed_rows(pl.LazyFrame(), change.schema).clear(1)
    return any(rules.breaches([rule], empty_row, rules.Lookups()))


def _about_written_rows(breach: Breach, change: RowChange, access: Access) -> Problem:
    rule, problem = breach.rule, breach.problem
    if rule.name != "unique" and access.may_quote(change.table, rule):
        problem = replace(problem, fix=f"The rule: {rule.column.rules.in_words(rule.name)}. {problem.fix}")
    if change.altered is None:
        problem = replace(problem, message=f"{counted(breach.count, 'row')} would break a rule. {problem.message}")
    name = rule.columns[0]
    return replace(problem, column=name, value=None if name in change.copied else breach.examples[0][1])


def _of_stored_rows(change: RowChange) -> Iterator[_Test]:
    """Yield a test of all the table's next rows for each rule that is new, or stricter, or reads a retyped column."""
    if change.table is None or not change.keeps_rows or not rules.any_in(change.schema.included):
        return
    before = change.table.classified.columns
    # A type that widens by itself changes no value.
    retyped = {c.name for c in change.schema.included if "type" in c.declared and c.type != before.get(c.name, c).type}

    def problems(rule: ColumnRule, access: Access) -> Iterator[Problem]:
        lookups = change.without_rows().lookups(access, [rule])
        own = [each.own_column for each in lookups.referenced.values() if each.own_column]
        rows = change.after([rule.column.name, *(each.name for each in rule.read), *own])
        for breach in rules.breaches([rule], rows, lookups):
            yield from _about_stored_rows(breach, is_numbered=change.written is None)

    for rule in rules.column_rules(rules.columns_of_table(change.schema.included)):
        old = before[rule.column.name].rules if rule.column.name in before else NO_RULES
        is_new = rule.name in rule.column.rules.tightened_from(old)
        if not rule.only_warns and (is_new or not retyped.isdisjoint(each.name for each in rule.read)):
            yield _Test(partial(change.may_judge, rule=rule, stored_rows=True), partial(problems, rule))


def _about_stored_rows(breach: Breach, *, is_numbered: bool) -> Iterator[Problem]:
    rule = breach.rule
    message = f"{counted(breach.count, 'stored row')} would break the rule “{RULE_LABELS[rule.name]}”."
    fix = "Correct or delete those rows first, or let the rule only warn."
    for row, value in breach.examples:
        yield Problem(
            "stored-rows-break-rule", message, fix, row if is_numbered else None, rule.column.name, value, rule.name
        )


def _of_referrers(change: RowChange) -> Iterator[_Test]:
    """Yield a test for each column that refers to one from which the change may take values away."""
    table = change.table
    if table is None or not _may_lose_values(change):
        return
    own = [(table, column) for column in change.schema.included if column.rules.referenced_table == OWN_TABLE]
    for other, column in (*referring_to(table), *own):
        if (old := referenced_column(column.rules, table.schema)) is None:
            continue
        if (new := referenced_column(column.rules, change.schema)) is None:
            message = f"A rule of the table {other} refers to this column."
            problem = Problem("needed-by-rule", message, "Remove that rule first.", column=old.name)
            yield _Test(lambda _: True, partial(_always, problem))
        elif "references" not in column.rules.warn and table.rows and _may_lose_values_of(change, old, new):
            is_open = partial(_sees_both, change, old.name, other, column.name)
            yield _Test(is_open, partial(_orphans, change, old.name, other, column))


def _may_lose_values(change: RowChange) -> bool:
    """Tell whether the change is anything but an append that keeps every column as it is. This makes no query."""
    assert change.table is not None
    types = {column.name: column.type for column in change.schema.included}
    is_reshaped = any(types.get(column.name) != column.type for column in change.table.schema.included)
    return is_reshaped or change.removes_all or change.upserts or change.removed is not None


def _may_lose_values_of(change: RowChange, old: Column, new: Column) -> bool:
    is_overwritten = change.upserts and old.name in change.written_names and old.name not in change.upsert_key
    loses_rows = (change.removes_all or change.removed is not None) and change.alters([old.name])
    return loses_rows or is_overwritten or (new.type != old.type and "type" in new.declared)


def _always(problem: Problem, _: Access) -> Iterator[Problem]:
    yield problem


def _sees_both(change: RowChange, name: str, other: Table, referring: str, access: Access) -> bool:
    assert change.table is not None
    sees_own = access.sees_all_of(change.table, (name, *change.deciding, *change.upsert_key))
    return sees_own and access.sees_all_of(other, [referring])


def _orphans(change: RowChange, name: str, other: Table, column: Column, _: Access) -> Iterator[Problem]:
    """Yield a problem if rows of the other table refer to values that the change takes away."""
    assert change.table is not None
    held, kept = (
        values_as(rows.select(name), column.type) for rows in (change.table.stored.rows(), change.after([name]))
    )
    if (lost := held.filter(~held.is_in(kept.implode()))).is_empty():
        return
    rows = change.after([column.name]) if other == change.table else other.stored.rows()
    orphans = rows.select(column.name).filter(pl.col(column.name).is_in(lost.implode()))
    count, first = orphans.select(pl.len(), pl.col(column.name).first()).collect(engine="streaming")
    if count.item():
        message = f"In {other}.{column.name}, {counted(count.item(), 'row')} would refer to a value that is gone."
        fix = "Keep the value, or change those rows first, or let their rule only warn."
        yield Problem("still-referred-to", message, fix, column=name, value=as_text(first).item())
