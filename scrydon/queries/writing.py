"""How names are written in a query, for the list beside the editor."""

import re

from scrydon.accounts.models import Team
from scrydon.tables.models import Table

_KEYWORDS = """
all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
collation column columns concurrently constraint create cross default deferrable desc describe distinct do else end
except false fetch for foreign freeze from full generated glob group having ilike in initially inner intersect into is
isnull join lambda lateral leading left like limit map natural not notnull null offset on only or order outer overlaps
pivot pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar
some struct summarize symmetric table tablesample then to trailing true try_cast tuple union unique unpack unpivot using
variadic verbose when where window with
"""
KEYWORDS = frozenset(_KEYWORDS.split())
"""The words that DuckDB does not take for a name unless they are quoted."""


def name_in_sql(name: str) -> str:
    """Return the name, in quotes if it needs them, as `order` and `north-sales` do."""
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) and name.lower() not in KEYWORDS else f'"{name}"'


def table_in_sql(table: Table, team: Team) -> str:
    """Return the name by which a query of this team finds the table."""
    return (
        name_in_sql(table.name) if table.team == team else f"{name_in_sql(table.team.slug)}.{name_in_sql(table.name)}"
    )
