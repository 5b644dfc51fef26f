"""Split columns of objects into one column for each key.

id  to                                 id  to.town  to.zip
1   {"town": "Oslo", "zip": 150}   →   1   Oslo     150
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated

import polars as pl

from ingest import blocks, limits
from ingest.blocks import Cells, Field, fields_for
from ingest.column_types import nested
from ingest.formats.records import block_rows
from ingest.options import wrong_setting
from ingest.steps.fields import about
from ingest.steps.step import IncomingRows, Step, listed

if TYPE_CHECKING:
    from ingest.formats.json.objects import Columns


@dataclass
class _ObjectColumn:
    """What the whole file holds in one of the columns to expand."""

    names: dict[str, None]
    """The keys of its objects, in the order first seen."""
    is_in_file: bool = False
    has_lists: bool = False
    is_mixed: bool = False
    """Some values are not objects. They stay in the column itself."""
    children: dict[str, Field] = field(default_factory=dict)
    """The new column for each of the `names`."""


@dataclass(frozen=True)
class _Expansion:
    """What the step learned from the whole file, which it needs for every block."""

    columns: dict[str, _ObjectColumn]
    most_rows: int | None


class Expand(Step, frozen=True, tag="expand"):
    """The step that splits columns of objects into one column for each key."""

    columns: Annotated[
        tuple[str, ...],
        about("Columns", "A column that comes out of another, such as to.address, can be among them.", "columns"),
    ]

    title = "Expand objects"

    def needed_columns(self) -> tuple[str, ...]:
        """Return no column: a later file may lack one whose objects are all null, and `start` judges the rest."""
        return ()

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Expand {listed(self.columns)} into one column for each key."

    def start(self, rows: IncomingRows) -> _Expansion:
        """Read every row once to learn the keys, so that the new columns can stand where the old one stood."""
        # A parent's header is shorter than those of the columns that come out of it.
        headers = sorted(set(self.columns), key=len)
        columns = {header: _ObjectColumn(self._expected_names(header, rows)) for header in headers}
        keys: dict[str, None] = {}
        tallest = 0
        for cells in rows.blocks():
            keys |= dict.fromkeys(each.key for each in cells.columns)
            tallest = max(tallest, cells.height)
            _learn_keys(columns, cells)
            limits.COLUMNS.enforce(len(keys) + sum(len(column.names) - 1 for column in columns.values()))
        for header, column in columns.items():
            if rows.whole_file and not column.names and header not in rows.expected:
                raise wrong_setting("expand", f"names {header!r}, which {_why_not_expandable(column)}")
            children = fields_for([*keys, *(f"{header}.{name}" for name in column.names)])[len(keys) :]
            column.children = dict(zip(column.names, children, strict=True))
            keys |= dict.fromkeys(child.key for child in children)
        is_too_large = tallest * sum(len(column.names) for column in columns.values()) > blocks.BLOCK_CELLS
        return _Expansion(columns, block_rows(len(keys)) if is_too_large else None)

    def most_rows(self, carry: _Expansion) -> int | None:
        """Return how many rows a block may have, if the new columns would make it too large."""
        return carry.most_rows

    def apply(self, cells: Cells, carry: _Expansion) -> tuple[Cells, _Expansion]:
        """Return the block with each column of objects replaced by the columns for its keys."""
        for header, column in carry.columns.items():
            cells = _expanded(cells, header, column) if column.children else cells
        return cells, carry

    def _expected_names(self, header: str, rows: IncomingRows) -> dict[str, None]:
        """Return the keys that earlier files had. Where the object is null or lacks them, their columns are emptied."""
        inner = tuple(f"{other}." for other in self.columns if other.startswith(f"{header}."))
        known = [*rows.expected, *self.columns] if rows.expected else []
        own = (each for each in known if each.startswith(f"{header}.") and not each.startswith(inner))
        return dict.fromkeys(each.removeprefix(f"{header}.") for each in own)


def _learn_keys(columns: dict[str, _ObjectColumn], cells: Cells) -> None:
    """Note what one block holds in each of the columns, parents first."""
    pending = {each.key: values for each, values in cells.columns.items() if each.key in columns}
    for header, column in columns.items():
        if (values := pending.get(header)) is None:
            continue
        if values.dtype != pl.String:
            held = next(each.type for each in cells.columns if each.key == header)
            raise wrong_setting("expand", f"names {header!r}, which holds {held} values, not objects")
        parts, places = objects_in(values)
        column.names |= dict.fromkeys(parts)
        column.is_in_file = True
        column.is_mixed |= values.count() > len(places)
        column.has_lists |= values.str.starts_with("[").any()
        pending = {f"{header}.{name}": part.text for name, part in parts.items()} | pending


def _why_not_expandable(column: _ObjectColumn) -> str:
    if not column.is_in_file:
        return "is not a column of the file"
    return "holds lists, not objects" if column.has_lists else "holds no object with a key"


def _expanded(cells: Cells, header: str, column: _ObjectColumn) -> Cells:
    columns, numbers = {}, set(cells.numbers)
    for each, values in cells.columns.items():
        if each.key != header:
            columns[each] = values
            continue
        parts, places = objects_in(values)
        if column.is_mixed:
            columns[each] = values.clone().scatter(places, None)
        nothing = values.clear(cells.height)
        for name, child in column.children.items():
            part = parts[name].filled(len(places)).spread(places, cells.height) if name in parts else None
            columns[replace(child, made_from=each.parents)] = part.text if part else nothing
            numbers |= {child.key} if part and part.has_numbers else set()
    return replace(cells, columns=columns, numbers=frozenset(numbers & {each.key for each in columns}))


def objects_in(values: pl.Series) -> tuple["Columns", pl.Series]:
    """Return the values of a column's sound objects by key, and the places of those objects."""
    from ingest.formats.json import objects  # Most loads have no use for the JSON reader.

    places = values.str.starts_with("{").arg_true()
    texts = values.gather(places)
    parts, faults = objects.columns_of(_as_one_array(texts))
    return parts, places.filter(~pl.int_range(len(places), eager=True).is_in(list(faults))) if faults else places


def _as_one_array(texts: pl.Series) -> bytes:
    """Return the texts as a JSON array, with null for each that is not valid JSON."""
    return f"[{nested.valid_json(texts).fill_null('null').str.join(',').item()}]".encode()
