"""Make a row for each item of a list, beside the other cells of the list's row.

id  lines                           id  lines.sku        id  tags        id  tags
1   [{"sku": "A"}, {"sku": "B"}] →  1   A                1   a, b   →    1   a
                                    1   B                                1   b
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, cast

import msgspec
import polars as pl

from ingest import blocks, limits
from ingest.blocks import Cells, Field, fields_for
from ingest.steps.cells import StepColumn, empty_as_null, enforce_growth, text_column, with_new
from ingest.steps.expand import objects_in
from ingest.steps.fields import about
from ingest.steps.step import IncomingRows, Step, in_sentence

_LIST = msgspec.json.Decoder(list[msgspec.Raw])


@dataclass(frozen=True)
class _Lists:
    """What the step learned from the whole file."""

    field: Field
    children: dict[str, Field]
    """The new column for each key of the items that are objects."""
    has_plain_items: bool
    """Some items are not objects. They stay in the column itself."""
    most_rows: int | None


class RowForEachItem(Step, frozen=True, tag="row_for_each_item"):
    """The step that repeats a row for each item of its list. A row whose list is empty stays, with empty cells."""

    column: Annotated[str, about("Column", "The column of lists.", "columns")]
    separator: Annotated[
        str,
        about("Separator", "What separates the items, such as a comma. Leave it empty for JSON and XML lists."),
    ] = ""

    title = "A row for each item"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Make a row for each item in {in_sentence(self.column)}."

    def start(self, rows: IncomingRows) -> _Lists:
        """Read every row once to learn the items' keys, and how small blocks must be for their rows to fit."""
        field, prefix = rows.field(self.column), f"{rows.field(self.column).key}."
        keys: dict[str, None] = {}
        # Where all lists are empty or lack a key that earlier files had, its column is emptied.
        names = dict.fromkeys(each.removeprefix(prefix) for each in rows.expected if each.startswith(prefix))
        names = {} if self.separator else {name: None for name in names if "." not in name}
        has_plain_items, most_rows = False, []
        for cells in rows.blocks():
            keys |= dict.fromkeys(each.key for each in cells.columns)
            text = text_column(cells, field).values
            if self.separator:
                counts = text.str.count_matches(self.separator, literal=True).fill_null(0) + 1
            else:
                counts, items, _ = _json_items(text)
                parts, places = objects_in(items)
                names |= dict.fromkeys(parts)
                has_plain_items |= items.count() > len(places)
            limits.COLUMNS.enforce(len(keys) + len(names))
            enforce_growth(cells, counts, len(keys) + len(names))
            most_rows += _rows_that_fit(counts, len(keys) + len(names))
        children = fields_for([*keys, *(prefix + name for name in names)])[len(keys) :]
        by_name = {name: replace(child, made_from=field.parents) for name, child in zip(names, children, strict=True)}
        return _Lists(field, by_name, has_plain_items or not names, min(most_rows, default=None))

    def most_rows(self, carry: _Lists) -> int | None:
        """Return how many rows a block may have, if long lists would make it too large."""
        return carry.most_rows

    def apply(self, cells: Cells, carry: _Lists) -> tuple[Cells, _Lists]:
        """Return a row for each item, with the items' columns in the place of the column of lists."""
        text = text_column(cells, carry.field).values
        counts, items, has_numbers = _text_items(text, self.separator) if self.separator else _json_items(text)
        repeated = cells.take(
            pl.select(pl.int_range(cells.height).repeat_by(counts).explode().drop_nulls()).to_series()
        )
        own = text_column(repeated, carry.field)
        own = replace(own.changed_to(items), has_numbers=has_numbers or own.has_numbers)
        return with_new(self, repeated, _item_columns(own, carry), [carry.field]), carry


def _item_columns(items: StepColumn, lists: _Lists) -> list[StepColumn]:
    """Return the column of the items that are not objects, if the file has any, and a column for each key."""
    if not lists.children:
        return [items]
    height = len(items.values)
    parts, places = objects_in(items.values)
    columns = [replace(items, values=items.values.clone().scatter(places, None))] if lists.has_plain_items else []
    for name, child in lists.children.items():
        part = parts[name].filled(len(places)).spread(places, height) if name in parts else None
        values = part.text if part else items.values.clear(height)
        columns.append(StepColumn(child, values, bool(part and part.has_numbers), items.rows_down))
    return columns


def _text_items(text: pl.Series, separator: str) -> tuple[pl.Series, pl.Series, bool]:
    """Return the number of rows for each cell, and the trimmed items. An empty item, as in `a,,b`, makes no row."""
    lists = text.fill_null("").str.split(separator)
    items = pl.DataFrame({"item": lists}).with_row_index("row").explode("item")
    items = items.with_columns(pl.col("item").str.strip_chars())
    if not (is_empty := items["item"] == "").any():
        return lists.list.len(), items["item"], False
    has_items = items["row"].is_in(items["row"].filter(~is_empty).implode())
    items = items.filter(~is_empty | (~has_items & items["row"].is_first_distinct()))
    return items["row"].rle().struct.field("len"), empty_as_null(items["item"]), False


def _json_items(text: pl.Series) -> tuple[pl.Series, pl.Series, bool]:
    """Return the number of rows for each cell, the text of the items, and whether any of those is a number."""
    from ingest.formats.json import values  # Most loads have no use for the JSON reader.

    lists = list(map(_elements, text.to_list()))
    counts = pl.Series(list(map(len, lists)), dtype=pl.UInt32)
    if not lists:
        return counts, text, False
    items = values.column_of(values.array_of(chain.from_iterable(lists)))
    return counts, items.text, items.has_numbers


def _elements(cell: str | None) -> list[msgspec.Raw]:
    """Return a list's elements as they are written. Any other cell is a list of one, as a lone XML element is."""
    if cell and cell.startswith("["):
        try:
            return _LIST.decode(cell) or [msgspec.Raw(b"null")]
        except (msgspec.DecodeError, RecursionError):
            pass
    return [msgspec.Raw(msgspec.json.encode(cell))]


def _rows_that_fit(counts: pl.Series, width: int) -> list[int]:
    """Return how many of a block's rows can be turned into their items at once, or nothing if all of them can."""
    longest = cast(int, counts.max() or 0)  # One very long list must not leave a block for each of the other rows.
    room, rows = min(2 * blocks.BLOCK_CELLS // max(width, 1), max(blocks.BLOCK_ROWS, 2 * longest)), len(counts)
    while rows > 1 and counts.cast(pl.Int64).rolling_sum(rows).drop_nulls().sort()[-1] > room:
        rows //= 2
    return [rows] if rows < len(counts) else []
