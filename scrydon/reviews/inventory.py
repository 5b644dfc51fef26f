"""Keeps the copy of each column's protection in step with its table, in the transaction that changes the table."""

from collections.abc import Iterator
from uuid import UUID

from scrydon.accounts.models import Team
from scrydon.governance import DENY, higher, mask_for
from scrydon.governance.levels import MASKED_ROLES, OUTSIDER
from scrydon.reviews.models import Protection
from scrydon.tables.models import Table

_AUDIENCES = (OUTSIDER, *MASKED_ROLES)
_FIELDS = ("name", "level", "dropped", "dismissal", *_AUDIENCES)


def refresh(*, table: Table, **signal: object) -> None:
    """Bring the stored protection of a table's columns up to date."""
    stored, wanted = Protection.objects.filter(table=table), list(_protections(table))
    if list(stored.order_by("pk").values(*_FIELDS)) != wanted:
        stored.delete()
        Protection.objects.bulk_create(Protection(table=table, **fields) for fields in wanted)


def withheld_from_admins(team: Team) -> set[tuple[UUID, str]]:
    """Return the table's id and the name of each column, present or dropped, that only owners may know of."""
    return set(Protection.objects.filter(table__team=team, admin=DENY).values_list("table", "name"))


def _protections(table: Table) -> Iterator[dict[str, object]]:
    for dropped, columns in ((False, table.schema.included), (True, [each.column for each in table.dropped.values()])):
        for column in columns:
            yield {
                "name": column.name,
                "level": higher(column.classification, table.level),
                "dropped": dropped,
                "dismissal": table.dismissals.get(column.name),
                **{audience: mask_for(column, table.level, audience) for audience in _AUDIENCES},
            }
