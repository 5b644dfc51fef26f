"""A table's columns with some of their latest values, for guesses about a file."""

from collections.abc import Collection

from ingest.mapping.samples import SAMPLED_COLUMNS, ColumnSample, sample_values
from scrydon.tables.reading.table_view import TableView

LATEST_ROWS = 1000


def column_samples(view: TableView, read: Collection[str]) -> list[ColumnSample]:
    """Return the columns that the reader may know of. Of those to `read`, the ones in clear have values.

    The values come from the reader's own rows, so a guess rests on nothing that they could not look up.
    """
    columns, clear, empty = view.schema.included, view.in_clear, set(view.version.snapshot.never_filled)
    names = [each.name for each in columns if each.name in read and each.name in clear][:SAMPLED_COLUMNS]
    rows = view.latest(names, LATEST_ROWS) if names else ()
    values = {each.name: sample_values(each) for each in rows}
    return [
        ColumnSample(
            id=column.name,
            names=tuple(dict.fromkeys(filter(None, (column.name, column.display_name, column.header)))),
            place=place,
            type=None if column.name in empty and "type" not in column.declared else column.type,
            values=values.get(column.name, ()),
        )
        for place, column in enumerate(columns)
    ]
