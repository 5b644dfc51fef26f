"""Which stored values a rule may be tried on for one person."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from ingest.conditions import names_in
from ingest.rules import ColumnRule
from scrydon.accounts.models import User
from scrydon.governance import ColumnVisibility
from scrydon.tables.models import Table
from scrydon.tables.row_filters import RowVisibility, sees_some_rows_only, visibility_in


@dataclass(frozen=True)
class Access:
    """What one person may learn from a rule. Whether a value passes it says something about the values it looks at."""

    person: User | None
    """None is the operator, who sees everything."""
    may_look_up: bool = True
    """False for someone who may learn nothing that is stored, such as a sender from outside the team."""

    def sees(self, table: Table, names: Iterable[str]) -> bool:
        """Tell whether the person sees in clear all of these columns that the table has."""
        return self.may_look_up and _in_clear(ColumnVisibility.of(self.person, table.team), table, names)

    def sees_all_of(self, table: Table, names: Iterable[str]) -> bool:
        """Tell whether the person sees these columns in clear, and in every row."""
        return self.sees(table, names) and not sees_some_rows_only(self.person, table)

    def values_of(self, table: Table, name: str) -> pl.LazyFrame:
        """Return a column that the person `sees`, in the rows that they get."""
        return RowVisibility.of(self.person, table).stored().rows().select(name)

    def may_quote(self, table: Table | None, rule: ColumnRule) -> bool:
        """Tell whether a message to the person may say what a rule of the table asks."""
        if rule.name == "references" and not self.may_look_up:
            return False
        if table is None:
            return True
        own = visibility_in(table, self.person) if self.may_look_up else ColumnVisibility.as_role("viewer")
        named = names_in(rule.column.rules.condition) if rule.name == "condition" else ()
        return not own.is_filtered and _in_clear(own, table, (rule.column.name, *named))


EVERYTHING = Access(None)


def _in_clear(visibility: ColumnVisibility, table: Table, names: Iterable[str]) -> bool:
    wanted = {name.lower() for name in names}
    return all(visibility.in_clear(c, table.level) for c in table.schema.included if c.name.lower() in wanted)
