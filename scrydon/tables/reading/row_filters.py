"""Row filters as one reader may see them. The value in a test is masked like the cells of its column."""

from collections.abc import Collection
from dataclasses import dataclass

from scrydon.accounts.models import User
from scrydon.governance.masks import REDACTED
from scrydon.tables.filters import OPERATORS, Filter
from scrydon.tables.models import Table
from scrydon.tables.reading.history import withheld
from scrydon.tables.reading.masking import visibility_of
from scrydon.tables.row_filters import PERSON, RowFilter, RowVisibility, row_filters_of, sees_some_rows_only


@dataclass(frozen=True)
class ShownRowFilter:
    """One row filter, through a reader's masks."""

    audience: str
    """Whom it is for, as `viewer` or `person:ann`."""
    label: str
    """The same in words, as `viewers` or `ann`."""
    conditions: tuple[str, ...]
    """What a row must meet, each as in `region is North or South`."""
    tests: tuple[Filter, ...] | None
    """The tests themselves, unless one of them is masked for the reader."""
    is_broken: bool

    @property
    def is_personal(self) -> bool:
        """Tell whether the filter is a person's and not a role's."""
        return self.audience.startswith(PERSON)

    def document(self) -> dict[str, object]:
        """Return the filter as the API and the command line print it."""
        where = self.tests and [each.as_typed() for each in self.tests]
        return {"audience": self.audience, "description": str(self), "where": where, "is_broken": self.is_broken}

    def __str__(self) -> str:
        return " and ".join(self.conditions)


def shown_row_filters(*, reader: User | None, table: Table) -> list[ShownRowFilter]:
    """Return a table's row filters. A filtered reader gets only their own, since the others tell of hidden rows."""
    found = RowVisibility.of(reader, table).filters or row_filters_of(table)
    return filters_through_masks(found, reader, table)


def counted_row_filters(*, reader: User | None, table: Table) -> list[tuple[ShownRowFilter, int | None]]:
    """Return the filters that the reader may know of, each with how many rows pass it if they could count those."""
    shown = shown_row_filters(reader=reader, table=table)
    if sees_some_rows_only(reader, table):
        return [(each, None) for each in shown]
    pairs = zip(shown, row_filters_of(table), strict=True)
    return [(each, RowVisibility(table, (stored,)).count() if each.tests else None) for each, stored in pairs]


def filters_in_force(*, reader: User | None, table: Table, view_as: str = "") -> list[ShownRowFilter]:
    """Return the filters that choose the rows which the reader gets, by themselves or while they view as another."""
    own = RowVisibility.of(reader, table).filters
    added = [each for each in RowVisibility.of(reader, table, view_as).filters if each not in own] if view_as else []
    return filters_through_masks(own, reader, table, view_as) + filters_through_masks(
        added, reader, table, view_as, redact=bool(own)
    )


def filters_through_masks(
    filters: Collection[RowFilter], reader: User | None, table: Table, view_as: str = "", *, redact: bool = False
) -> list[ShownRowFilter]:
    """Return the filters with only the values that the reader sees in clear, or with `redact` none at all."""
    if not filters:
        return []
    visibility = visibility_of(reader, table.team, view_as)
    hidden = withheld(table, visibility)
    columns = [*table.schema.included, *(each.column for each in table.dropped.values())]
    masked = {each.name for each in columns if redact or not visibility.in_clear(each, table.level)}

    def in_words(condition: tuple[Filter, ...]) -> str:
        first, *others = condition
        if first.column in hidden:
            return "a withheld column meets a condition"
        if first.column in masked:  # That a cell is empty can be the secret, so the kind of test is left out too.
            return f"{first.column} meets the condition {REDACTED}"
        return " or ".join(
            [str(first), *(str(each).removeprefix(f"{each.column} {OPERATORS['eq']} ") for each in others)]
        )

    return [
        ShownRowFilter(
            each.audience,
            each.audience_in_words,
            tuple(dict.fromkeys(map(in_words, each.conditions))),
            each.tests if masked.isdisjoint(test.column for test in each.tests) else None,
            each.is_broken,
        )
        for each in filters
    ]
