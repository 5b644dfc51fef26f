"""Signs that a value is not one person's, as `North` and `1042` are not. An erasure cannot be undone, so it asks."""

from collections.abc import Callable, Collection, Iterator, Sequence

from ingest.problems import Problem, counted
from ingest.sensitivity.words import words_of_header
from scrydon.erasure.cells import matches
from scrydon.erasure.search import ADDRESS, Search, is_address, is_distinctive
from scrydon.erasure.table_rows import TableRows

_MOST_ROWS = 1_000
_MOST_ROWS_OF_AN_ADDRESS = 10_000
_LARGE_SHARE, _FEWEST_FOR_A_SHARE = 0.1, 10
"""A tenth of a table is too much for one person, unless that is under ten rows."""
_FEWEST_FOR_A_WORD = 2
"""A single word that many rows share, such as `North`, is more likely a category than a name."""
_MOST_DIGITS_THAT_COLLIDE = 5
_ROLES = """manager mgr boss supervisor reports approver reviewer assignee assigned by referrer referee mentor emergency
kin guardian parent spouse teacher tutor doctor rep vorgesetzter responsable"""
_OTHER_ROLES = frozenset(_ROLES.split())
"""A header with one of these words names somebody other than the person whom the row is about."""
_FIX = (
    "Search by a value that only this person has, or choose the columns. "
    "If the search is right, confirm that all of it should be erased."
)


def doubts(
    search: Search, tables: Sequence[TableRows], columns_with: Callable[[str], Collection[str]]
) -> Iterator[Problem]:
    """Yield the reasons to think that other people's rows would go too. `columns_with` says where a value stands."""
    for found in tables:
        if message := _too_many(search, found):
            yield Problem("too-many-rows", message, _FIX, setting="many")
    if not search.columns:
        about_numbers = list(_colliding_numbers(search, columns_with))
        about_roles = (_in_several_roles(search, found) or _in_another_role(search, found) for found in tables)
        for message in about_numbers or filter(None, about_roles):
            yield Problem("too-many-rows", message, _FIX, setting="column")


def _colliding_numbers(search: Search, columns_with: Callable[[str], Collection[str]]) -> Iterator[str]:
    short = (each for each in search.values if not is_distinctive(each) and len(each) <= _MOST_DIGITS_THAT_COLLIDE)
    for columns in map(columns_with, short):
        if len(columns) > 1:
            listed = ", ".join(sorted(columns))
            yield f"A short number was found in several columns ({listed}), and may mean other things in some."


def _in_several_roles(search: Search, found: TableRows) -> str:
    """Describe rows that have the person in different columns, as their own and those of whom they manage do."""
    rows = found.current if found.count else found.earlier
    counts = matches(search, found.table.name, rows).by_column
    if len(counts) < 2 or rows.height in counts.values():
        return ""
    listed = ", ".join(f"{name} in {counted(count, 'row')}" for name, count in counts.items())
    return f"The rows of {found.table} have the person in different columns ({listed}), so some may be other people's."


def _in_another_role(search: Search, found: TableRows) -> str:
    """Describe rows that only refer to the person, as the row of somebody whom they manage does.

    The header shows that, or an address in an earlier column, since a row's own address comes first.
    """
    rows = found.current if found.count else found.earlier
    names = list(matches(search, found.table.name, rows).by_column)
    if not names or _too_many(search, found) or found.table.current.snapshot.primary_key == tuple(names[:1]):
        return ""
    earlier = rows.columns[: rows.columns.index(names[0])]
    has_own_address = rows[names[0]].str.contains(ADDRESS).any() and any(
        rows[name].str.contains(ADDRESS).any() for name in earlier
    )
    if not (has_own_address or all(_OTHER_ROLES.intersection(words_of_header(name)) for name in names)):
        return ""
    return (
        f"{found.table} has the person only in {' and '.join(names)}, so the {counted(rows.height, 'row')} that would"
        " go may be somebody else's."
    )


def _too_many(search: Search, found: TableRows) -> str:
    table, rows = found.table, found.current if found.count else found.earlier
    count, whole = found.count or rows.height, table.rows if found.count else max(table.rows, rows.height)
    are_addresses = all(map(is_address, search.values))
    fewest = _FEWEST_FOR_A_WORD if any(map(str.isalpha, search.values)) else _FEWEST_FOR_A_SHARE
    is_large_share = count >= max(fewest, _LARGE_SHARE * whole) and not are_addresses
    if is_large_share or count > (_MOST_ROWS_OF_AN_ADDRESS if are_addresses else _MOST_ROWS):
        return f"{counted(count, 'row')} of {table} would be erased, which is a lot for one person."
    for cells in rows:
        # Orders may be sent to many addresses, but a row with an address of its own is a person of its own.
        addresses = cells.filter(cells.str.contains(ADDRESS)).str.strip_chars().str.to_lowercase().unique()
        others = [each for each in addresses if each not in search.values]
        if len(others) > 1 and len(addresses) == rows.height:
            return (
                f"The rows of {table} that would be erased have {len(addresses):,} different addresses in {cells.name}."
            )
    return ""
