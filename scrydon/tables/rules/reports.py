"""A table's rules as a list, and the rules that could be added. Both rest only on what the reader sees in clear."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from ingest import rules
from ingest.column_rules import NO_RULES, RULE_LABELS
from ingest.rules import ColumnRule
from ingest.schema import Column
from scrydon.accounts.models import Team, User
from scrydon.governance.levels import higher, is_sensitive
from scrydon.tables.models import Table
from scrydon.tables.reading import TableView
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.references import referring_to
from scrydon.tables.rules.row_change import RowChange

if TYPE_CHECKING:
    from ingest.rules.proposing import OtherColumn, ProposedRule

MOST_TABLES_SEARCHED = 200
MOST_COLUMNS_PROPOSED_FOR = 50


@dataclass(frozen=True, kw_only=True)
class ListedRule:
    """One rule of a column, as a reader may see it."""

    column: str
    rule: str
    value: str | bool | tuple[str, ...] | None
    """None if it is hidden from the reader."""
    says: str
    warns: bool
    broken: int | None = None
    """If it only warns, how many of the reader's rows break it. None unless they were counted."""

    def __str__(self) -> str:
        counted = "" if self.broken is None else f"; broken by {self.broken:,} of the stored rows"
        return f"{self.column}: {self.says}" + (f" (warns{counted})" if self.warns else "")


def listed_rules(*, reader: User | None, table: Table, count: bool = True) -> list[ListedRule]:
    """Return the table's rules. With `count`, the stored rows are read for those that only warn."""
    view = TableView(reader=reader, table=table)
    columns = view.schema.included
    broken = _stored_warnings(view, reader) if count and any(c.rules.warn for c in columns) else {}
    return [replace(each, broken=broken.get((each.column, each.rule))) for c in columns for each in rules_of(c)]


def rules_of(column: Column) -> list[ListedRule]:
    """Return the rules of a column whose hidden ones have been emptied."""
    own = column.rules
    return [
        ListedRule(
            column=column.name,
            rule=name,
            value=own.given().get(name),
            says=own.in_words(name),
            warns=name in own.warn,
        )
        for name in RULE_LABELS
        if name in own.given() or name in own.hidden
    ]


def _stored_warnings(view: TableView, reader: User | None) -> dict[tuple[str, str], int]:
    """Count the reader's rows that break each rule that only warns, if all that the rule looks at is theirs to see."""
    rows, access = view.row_visibility.stored().rows(), Access(reader)
    change = RowChange(
        team=view.table.team,
        table=view.table,
        schema=view.schema,
        written=rows,
        removes_all=True,
        copied=view.masks,
    )

    def is_open(rule: ColumnRule) -> bool:
        own = [each.own_column for each in change.lookups(access, [rule]).referenced.values() if each.own_column]
        return change.may_judge(access, rule) and view.in_clear.issuperset(own)

    judged = [rule for rule in change.rules_for_written() if rule.only_warns and is_open(rule)]
    found = {breach.rule: breach.count for breach in rules.breaches(judged, rows, change.lookups(access, judged))}
    return {(rule.column.name, rule.name): found.get(rule, 0) for rule in judged}


def referrers(*, reader: User | None, table: Table) -> list[tuple[Table, Column]]:
    """Return the other tables' columns that refer to this one, as far as the reader may know of the reference."""
    known = Table.objects.with_role(reader)
    return [
        (other, shown)
        for other, column in referring_to(table)
        if known.filter(pk=other.pk).exists()
        for shown in TableView(reader=reader, table=other).schema.included
        if shown.name == column.name and shown.rules.references
    ]


def proposed_rules(*, reader: User | None, table: Table, names: Collection[str] = ()) -> "list[ProposedRule]":
    """Return rules that the named columns could have, or else the first ones, with their effect on the stored rows."""
    from ingest.rules.proposing import propose  # It brings the profiles, which a load has no use for.

    view = TableView(reader=reader, table=table)
    clear = [column for column in view.schema.included if column.name in view.in_clear]
    wanted = [column for column in clear if not names or column.name in names][:MOST_COLUMNS_PROPOSED_FOR]
    if view.is_filtered or not (wanted and view.total):  # Only someone who gets every row may change the rules.
        return []
    rows, profiles = view.row_visibility.stored().rows(), view.profiles([column.name for column in wanted])
    others = other_columns(reader, table.team, table, wanted)
    return [
        proposed
        for c in wanted
        for proposed in propose(rows, c, profiles[c.name], clear, others, may_list_values=may_list(c, table.level))
    ]


def may_list(column: Column, level: str) -> bool:
    """Tell whether a column's values may be proposed as its allowed ones.

    Not if it is sensitive, since anyone who may load rows can find out by trying whether a value is allowed.
    """
    return not is_sensitive(higher(column.classification, level))


def other_columns(reader: User | None, team: Team, own: Table | None, wanted: Sequence[Column]) -> "list[OtherColumn]":
    """Return the keys of the team's other tables, and their namesakes of these columns that have rules.

    Only columns that the reader sees in clear are among them, with the rows that the reader gets.
    """
    from ingest.rules.proposing import OtherColumn

    names = {column.name.lower() for column in wanted}
    tables = Table.objects.with_role(reader).listed().filter(team=team).select_related("published__schema_version")
    found = []
    for table in (tables.exclude(pk=own.pk) if own else tables).order_by("-created_at")[:MOST_TABLES_SEARCHED]:
        key, access = table.schema.primary_key, Access(reader)
        for column in table.schema.included:
            is_key = table.rows > 0 and (key == (column.name,) or column.rules.unique)
            lends_rules = bool(column.rules) and column.name.lower() in names and may_list(column, table.level)
            lends_rules = lends_rules and access.sees_all_of(table, [column.name])
            lends_rules = lends_rules and access.sees_all_of(table, [column.name])  # They may quote hidden rows.
            if (is_key or lends_rules) and access.sees(table, [column.name]):
                values: pl.LazyFrame | None = access.values_of(table, column.name) if is_key else None
                found.append(
                    OtherColumn(table.name, column if lends_rules else replace(column, rules=NO_RULES), values)
                )
    return found
