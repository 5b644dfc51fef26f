"""Signs that a value is not one person's, as `North` and `1042` are not. An erasure cannot be undone, so it asks."""

from collections.abc import Collection, Iterator, Sequence

import polars as pl

from ingest.problems import Problem, counted
from scrydon.erasure.search import Search, is_distinctive
from scrydon.erasure.table_rows import TableRows

_MOST_ROWS = 1_000
_MOST_ROWS_OF_AN_ADDRESS = 10_000
_LARGE_SHARE, _FEWEST_FOR_A_SHARE = 0.1, 10
"""A tenth of a table is too much for one person, unless that is under ten rows."""
_FEWEST_FOR_A_WORD = 2
"""A single word that many rows share, such as `North`, is more likely a category than a name."""
_MOST_DIGITS_THAT_COLLIDE = 5
_ADDRESS = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"
_FIX = (
    "Search by a value that only this person has, or choose the columns. If it is right, confirm that all of it goes."
)


def doubts(search: Search, tables: Sequence[TableRows], columns: Collection[str]) -> Iterator[Problem]:
    """Yield the reasons to think that other people's rows would go too. The values stand in these `columns`."""
    for found in tables:
        if message := _too_many(search, found):
            yield Problem("too-many-rows", message, _FIX, setting="many")
    may_collide = any(not is_distinctive(each) and len(each) <= _MOST_DIGITS_THAT_COLLIDE for each in search.values)
    if may_collide and len(columns) > 1 and not search.columns:
        listed = ", ".join(sorted(columns))
        message = f"A short number stands in several columns ({listed}), and may mean other things in some."
        yield Problem("too-many-rows", message, _FIX, setting="column")


def _too_many(search: Search, found: TableRows) -> str:
    table, rows = found.table, found.current if found.count else found.earlier
    count, whole = found.count or rows.height, table.rows if found.count else max(table.rows, rows.height)
    is_address = pl.Series(search.values).str.contains(_ADDRESS).all()
    fewest = _FEWEST_FOR_A_WORD if any(map(str.isalpha, search.values)) else _FEWEST_FOR_A_SHARE
    is_large_share = count >= max(fewest, _LARGE_SHARE * whole) and not is_address
    if is_large_share or count > (_MOST_ROWS_OF_AN_ADDRESS if is_address else _MOST_ROWS):
        return f"{counted(count, 'row')} of {table} would go, which is a lot for one person."
    for cells in rows:
        # Orders may be sent to many addresses, but a row with an address of its own is a person of its own.
        addresses = cells.filter(cells.str.contains(_ADDRESS)).str.strip_chars().str.to_lowercase().unique()
        others = [each for each in addresses if each not in search.values]
        if len(others) > 1 and len(addresses) == rows.height and not _has_their_address(search, found):
            return f"The rows of {table} that would go have {len(addresses):,} different addresses in {cells.name}."
    return ""


def _has_their_address(search: Search, found: TableRows) -> bool:
    """Tell whether one column has a searched address in every row. Other addresses are then whom they wrote to."""
    rows = found.current if found.count else found.earlier
    addresses = [value for value in search.values if "@" in value]
    return any(cells.str.strip_chars().str.to_lowercase().is_in(addresses).fill_null(False).all() for cells in rows)
