"""Finding the person in a frame of rows, wherever those rows are kept."""

from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from ingest.column_types import as_text
from ingest.exports.bad_rows import UNSPLIT
from scrydon.erasure.search import Search

MOST_ROWS_KEPT = 50_000
"""Of each table, so many of the rows that are found are held in memory, to be shown or exported."""


@dataclass
class Matches:
    """Where a frame holds the person."""

    is_theirs: pl.Series
    """For each row, whether it is the person's."""
    by_column: dict[str, int] = field(default_factory=dict)
    """How many cells of each column are a value, including the columns that were not chosen."""
    mentions: dict[str, list[str]] = field(default_factory=dict)
    """By column, the texts in other people's rows that are to lose a value."""
    mentioning_rows: dict[str, list[int]] = field(default_factory=dict)
    """By column, the position of the row that each of the `mentions` stands in."""


def matches(search: Search, table: str, rows: pl.DataFrame, key: Collection[str] = ()) -> Matches:
    """Return where these rows of the named table hold the person. A mention in a column of the `key` takes the row."""
    found = Matches(pl.repeat(False, rows.height, eager=True))
    mentioning: dict[str, list[str]] = {}
    for cells in rows:
        values, mentions = search.in_column(cells)
        members = list(filter(search.is_member_of, mentions))
        if cells.name in key and not search.keeps_mentions:
            members = mentions  # Blanking them out could make two keys alike.
        if own := [*values, *members]:
            is_own = as_text(cells).is_in(own).fill_null(False)
            found.by_column[cells.name] = int(is_own.sum())
            if cells.name == UNSPLIT or search.is_chosen(table, cells.name):
                found.is_theirs |= is_own
        if cells.dtype == pl.String and cells.name not in key and not search.keeps_mentions:
            mentioning[cells.name] = [*filter(search.distinctive.is_value, values), *mentions]
    for name, texts in mentioning.items():
        if texts and len(left := (rows[name].is_in(texts) & ~found.is_theirs).arg_true()):
            found.mentions[name], found.mentioning_rows[name] = rows[name][left].to_list(), left.to_list()
    return found


def holds(search: Search, table: str, rows: pl.DataFrame) -> pl.Series:
    """Tell for each row whether it is the person's or mentions them. It is for rows that can only go whole."""
    found = matches(search, table, rows)
    mentioning = (rows[name].is_in(texts).fill_null(False) for name, texts in found.mentions.items())
    return pl.select(pl.any_horizontal(found.is_theirs, *mentioning)).to_series()


def written(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows with every value as an export writes it."""
    return pl.DataFrame([as_text(cells) for cells in rows])
