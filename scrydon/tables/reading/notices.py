"""Sentences that tell a reader that they are not getting the whole, stored table."""

from collections.abc import Iterator, Sequence

from ingest.problems import counted
from scrydon.tables.reading.table_view import TableView

MOST_NAMES_IN_NOTICE = 5


def of_view(view: TableView) -> Iterator[str]:
    """Yield what row filters and masks keep from a view. It counts withheld columns, so it is for the operator."""
    if view.is_filtered:
        yield f"A row filter applies, so these are only some of the rows of {view.table}."
    clear = view.in_clear
    if masked := [name for name in view.masks if name not in clear]:
        yield f"A mask applies, so these are not the values of {listed(masked)}."
    if count := len(view.version.schema_version.schema.included) - len(view.masks):
        yield f"A mask applies, so {counted(count, 'column')} of {view.table} {'is' if count == 1 else 'are'} left out."


def listed(names: Sequence[str]) -> str:
    """Return the names as in `a, b and c`. Only the first are given, since a notice has to fit in a header."""
    shown = list(dict.fromkeys(names))
    if len(shown) > MOST_NAMES_IN_NOTICE + 1:
        shown[MOST_NAMES_IN_NOTICE:] = [f"{len(shown) - MOST_NAMES_IN_NOTICE} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
