"""Mending and correcting single cells from a script or a notebook."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from scrydon.python.session import in_catalog


@in_catalog
def mend(
    table: str,
    version: int,
    fixes: Sequence[tuple[int, str, str | None]],
    *,
    all_alike: bool = False,
    team: str | None = None,
) -> int:
    """Load rows that a version's load set aside, and return the new version.

    Each fix is a row's number in the file, a column, and its new value as text, written as that column is.
    """
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import named_cells, names

    if not all(value is None or isinstance(value, str) for _, _, value in fixes):
        raise TypeError("A new value is text, written as the file writes its column, or None.")
    found = names.get(operator_team(team), table)
    change = named_cells.mend_numbered(actor=None, table=found, version=version, values=fixes, all_alike=all_alike)
    return change.version.number


@in_catalog
def correct(
    table: str,
    column: str,
    value: str | float | Decimal | date | None,
    *,
    where: str | Sequence[str],
    team: str | None = None,
) -> int:
    """Correct a cell of the one row that passes every test of `where`, and return the new version. None is NULL."""
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import named_cells, names
    from scrydon.tables.filters import Filter

    filters = [Filter.parse(test) for test in ([where] if isinstance(where, str) else where)]
    found = names.get(operator_team(team), table)
    new = None if value is None else str(value)
    return named_cells.correct_matching(actor=None, table=found, filters=filters, column=column, new=new).version.number
