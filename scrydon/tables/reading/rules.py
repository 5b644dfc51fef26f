"""A table's rules as one reader may see them. Allowed values, bounds, patterns and conditions are masked like cells."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ingest.column_rules import NO_RULES, RULE_LABELS, Rules
from ingest.schema import Column
from scrydon.accounts.models import Team
from scrydon.governance import DENY, ColumnVisibility
from scrydon.tables.differences import Difference
from scrydon.tables.models import Table
from scrydon.tables.rules.references import OWN_TABLE, referenced_column, referenced_table

_RULE_NAMES = {label: name for name, label in RULE_LABELS.items()}


def with_rules_shown(
    columns: Iterable[Column], protected: Sequence[Column], visibility: ColumnVisibility, team: Team, table_name: str
) -> tuple[Column, ...]:
    """Return a table's columns with their rules masked, and with the name that each referenced table has now.

    `protected` holds all of the table's columns, each already under the table's level.
    """

    def shown(rules: Rules) -> Rules:
        if rules.referenced_table == OWN_TABLE:
            name, withheld = table_name, {each.lower() for each in visibility.withheld(protected)}
            is_withheld = rules.referenced[1].lower() in withheld
        elif table := referenced_table(team, rules):
            name, target = table.name, referenced_column(rules, table.schema)
            is_withheld = target is not None and visibility.mask(target, table.level) == DENY
        else:
            return rules
        if is_withheld:
            return rules.hiding("references")
        return rules.edited(references=f"{name}.{rules.referenced[1]}", referenced_table=rules.referenced_table)

    masked = visibility.with_rules_masked(columns, protected)
    return tuple(replace(c, rules=shown(c.rules)) if c.rules.references else c for c in masked)


def columns_of_version(table: Table, number: int, visibility: ColumnVisibility) -> tuple[Column, ...]:
    """Return the columns that a table had in one version, with their rules as the reader may see them."""
    then = table.version(number).schema_version.classified
    return with_rules_shown(then.schema.included, table.protected(then, number), visibility, table.team, table.name)


def names_rules(differences: Iterable[Difference]) -> bool:
    """Tell whether any of the differences is one of a rule."""
    return any(each.field in _RULE_NAMES for each in differences)


def with_rule_values(
    found: Iterable[Difference], before: Iterable[Column], after: Iterable[Column]
) -> list[Difference]:
    """Return the differences with the values of their rules filled in, from columns that `with_rules_shown` gave.

    A stored difference holds no such value, so that it needs neither masking nor purging.
    """
    old, new = ({column.name: column.rules for column in columns} for columns in (before, after))

    def filled(each: Difference) -> Difference:
        name, was, now = _RULE_NAMES[each.field], old.get(each.column, NO_RULES), new.get(each.column, NO_RULES)
        if (bool(each.old), bool(each.new)) != (name in was.given(), name in now.given()):
            return each  # The values are hidden or purged.
        if name == "allowed" and was.allowed and now.allowed:  # A long list is cut short, so what differs goes first.
            was, now = _differing_first(was, now), _differing_first(now, was)
        return replace(each, old=_in_words(was, name), new=_in_words(now, name))

    return [filled(each) if each.field in _RULE_NAMES else each for each in found]


def _differing_first(rules: Rules, other: Rules) -> Rules:
    shared = set(other.allowed)
    is_cut = rules.value_in_words("allowed").endswith(" more")
    return rules.edited(allowed=tuple(sorted(rules.allowed, key=shared.__contains__))) if is_cut else rules


def _in_words(rules: Rules, name: str) -> str:
    return rules.value_in_words(name) + (" (warns)" if name in rules.warn else "")
