"""How much room a table's history takes, worked out from the catalog alone."""

from dataclasses import dataclass

from ingest.problems import Refusal
from scrydon.accounts.models import User
from scrydon.tables import snapshots
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.models import Table
from scrydon.tables.row_filters import sees_some_rows_only


@dataclass(frozen=True)
class HistoryCost:
    """The bytes of a table's parts. Its log and its bad rows are not counted."""

    present: int
    earlier: int
    """The bytes of the parts that the present rows do not use, which a purge of history would free."""
    earlier_versions: int
    """How many earlier versions are kept."""


def history_cost(*, reader: User | None, table: Table) -> HistoryCost:
    """Return what the history costs. It is refused to a reader with a row filter, since sizes tell of hidden rows."""
    if sees_some_rows_only(reader, table):
        raise Refusal(needs_every_row("see how much room it takes"))
    present = {part.file: part.size for part in table.current.snapshot.parts}
    return HistoryCost(
        present=sum(present.values()),
        earlier=sum(part.size for _, part in snapshots.all_parts(table) if part.file not in present),
        earlier_versions=table.versions.filter(purged=False, number__lt=table.current.number).count(),
    )
