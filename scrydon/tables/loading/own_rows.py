"""The limits on a load by someone with a row filter. It may change and add only rows that pass their filter."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import polars as pl

from ingest import column_types, store
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Schema
from ingest.store.conversion import conformed
from scrydon.tables.row_filters import FilteredTable, RowVisibility


def masked_filter_problems(own: RowVisibility, masked: Collection[str]) -> Iterator[Problem]:
    """Yield a problem if the uploader's filter tests one of the columns that are `masked` for them.

    Otherwise they could learn the filter's value by loading guesses.
    """
    if any(name in masked for each in own.filters for name in each.types):
        message = "You cannot load into this table, because your row filter tests a column that is masked for you."
        yield Problem("masked-filter", message, "Ask an owner of the team.")


def require_own_rows(own: RowVisibility, schema: Schema, rows: store.CheckedRows, mode: str) -> None:
    """Raise a Refusal unless every row that the load writes would be one of the uploader's afterwards."""
    if not own.is_filtered:
        return
    in_file, written = rows.table.snapshot.types, _as_written(own, schema, rows, mode)
    for each in own.filters:
        for condition in each.conditions:
            name = condition[0].column
            outside = written.filter(~replace(each, tests=condition).passes(schema.included))
            if not (count := outside.select(pl.len()).collect(engine="streaming").item()):
                continue
            message = f"The file has {counted(count, 'row')} that your row filter would hide from you."
            if name not in in_file:
                raise Refusal(Problem("outside-your-rows", message, "Add this column to the file.", column=name))
            value = column_types.as_text(outside.select(name).head(1).collect().to_series()).item()
            fix = "Take such rows out, or ask someone who sees every row to load the file."
            raise Refusal(Problem("outside-your-rows", message, fix, column=name, value=value))


def require_no_hidden_key(own: RowVisibility, schema: Schema, rows: store.CheckedRows) -> None:
    """Raise a Refusal if a row that is hidden from the uploader has one of the file's keys.

    This is all that a load tells of hidden rows. It says neither which key nor how many, and no plan says it.
    """
    key, table = schema.primary_key, own.table
    if not (own.is_filtered and key and set(key) <= rows.table.snapshot.types.keys()):
        return
    hidden = FilteredTable.of(table.stored, ~own.passes_in(table.current))
    taken = conformed(hidden, schema).select(key).join(rows.table.rows().select(key), on=key, how="semi")
    if taken.head(1).collect(engine="streaming").height:
        message = "The file has a key that belongs to a row which its uploader does not see, so nothing was loaded."
        raise Refusal(Problem("key-taken", message, "Check the keys, or ask someone who sees every row to load it."))


def _as_written(own: RowVisibility, schema: Schema, rows: store.CheckedRows, mode: str) -> pl.LazyFrame:
    """Return the file's rows as the table would hold them. In a column that it lacks, an upsert keeps the values."""
    written, in_file, key = conformed(rows.table, schema), rows.table.snapshot.types, schema.primary_key
    tested = {name for each in own.filters for name in each.types}
    lacking = [each.name for each in schema.included if each.name in tested and each.name not in in_file]
    if mode != "upsert" or not lacking or not set(key) <= in_file.keys():
        return written
    return written.drop(lacking).join(conformed(own.stored(), schema).select(*key, *lacking), on=key, how="left")
