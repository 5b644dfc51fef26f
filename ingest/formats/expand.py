"""Split the columns of objects that the person names into one column per key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from ingest import blocks, limits
from ingest.blocks import Block, Cells, Field, Reader, Restart, fields_for
from ingest.formats.json import objects
from ingest.formats.records import block_rows
from ingest.formats.wrapping import restarting_within, transformed
from ingest.options import wrong_setting


@dataclass
class _Plan:
    """What the file holds of one column. It is learned from every row first, so that new columns stand in its place."""

    column: str
    headers: dict[str, Field] = field(default_factory=dict)
    """The file's own fields, by key."""
    names: dict[str, None] = field(default_factory=dict)
    """The keys of its objects, in the order first seen."""
    mixed: bool = False
    """Some values are not objects. They stay in the column itself."""
    has_lists: bool = False
    tallest: int = 0
    """The most rows in a block."""

    def learn(self, cells: Cells) -> None:
        self.tallest = max(self.tallest, cells.height)
        for each, column in cells.columns.items():
            self.headers[each.key] = each
            if each.key == self.column:
                if column.dtype != pl.String:
                    raise wrong_setting("expand", f"names {self.column!r}, which holds {each.type} values, not objects")
                parts, places = _objects_in(column)
                self.names.update(dict.fromkeys(parts))
                self.mixed = self.mixed or column.count() > len(places)
                self.has_lists = self.has_lists or column.str.starts_with("[").any()
        limits.COLUMNS.enforce(self.width)

    @property
    def width(self) -> int:
        return len(self.headers) + len(self.names) - 1

    @property
    def outgrows_blocks(self) -> bool:
        """Tell whether a block would have too many cells once the column is expanded."""
        return self.tallest * len(self.names) > blocks.BLOCK_CELLS

    def require_keys(self) -> None:
        """Raise a Refusal if no row of the column holds an object with a key, since expanding would do nothing."""
        if not self.names:
            held = "lists, not objects" if self.has_lists else "no object with a key"
            raise wrong_setting("expand", f"names {self.column!r}, which holds {held}")

    def applied_to(self, reader: Reader) -> Reader:
        """Return the reader with the column expanded, in shorter blocks if need be."""
        return transformed(
            _in_short_blocks(reader, block_rows(self.width)) if self.outgrows_blocks else reader, self.apply
        )

    def fields(self) -> dict[str, Field]:
        headers = [f"{self.column}.{name}" for name in self.names]
        return dict(zip(self.names, fields_for([*self.headers, *headers])[len(self.headers) :], strict=True))

    def apply(self, cells: Cells) -> Cells:
        columns, numbers = {}, set(cells.numbers)
        for each, column in cells.columns.items():
            if each.key != self.column or not self.names:
                columns[each] = column
                continue
            parts, rest = _split(column)
            if self.mixed:
                columns[each] = rest
            fields = self.fields()
            nothing = column.clear(cells.height)
            columns.update((new, parts[name].text if name in parts else nothing) for name, new in fields.items())
            numbers.update(fields[name].key for name, part in parts.items() if part.has_numbers)
        return replace(cells, columns=columns, numbers=frozenset(numbers & {each.key for each in columns}))


def expanded(reader: Reader, earlier: Sequence[str]) -> Reader:
    """A column whose keys are among the headers of `earlier` files may be absent. Where it is null, so are they."""
    # A parent's name is shorter than those of the columns that come out of it.
    for column in sorted(set(reader.options.expand), key=len):
        inner = tuple(f"{other}." for other in reader.options.expand if other.startswith(f"{column}."))
        own = (header for header in earlier if header.startswith(f"{column}.") and not header.startswith(inner))
        known = [header.removeprefix(f"{column}.") for header in own]
        reader = _from_sample(reader, column, known, remembered=column in earlier)
    return reader


def _from_sample(reader: Reader, column: str, known: list[str], *, remembered: bool) -> Reader:
    plan = _Plan(column, names=dict.fromkeys(known))
    plan.learn(reader.sample)
    sampled = plan.applied_to(reader)

    def read_blocks() -> Iterator[Block]:
        whole, settled = _from_every_row(reader, column, known)
        if not remembered:  # A table may remember such a setting from when it was accepted, and must still load.
            whole.require_keys()
        as_sampled = (whole.fields(), whole.mixed) == (plan.fields(), plan.mixed)
        if settled is not reader or not as_sampled or whole.outgrows_blocks:
            raise Restart(whole.applied_to(settled))
        yield from sampled.blocks()

    return replace(sampled, blocks=read_blocks)


def _from_every_row(reader: Reader, column: str, known: list[str]) -> tuple[_Plan, Reader]:
    plan = _Plan(column, names=dict.fromkeys(known))
    try:
        for block in reader.blocks():
            plan.learn(block.read())
    except Restart as restart:
        return _from_every_row(restart.reader, column, known)
    if column not in plan.headers and not known:
        raise wrong_setting("expand", f"names {column!r}, which is not a column of the file")
    return plan, reader


def _in_short_blocks(reader: Reader, most_rows: int) -> Reader:
    """Return the reader with its sample and its blocks cut to at most `most_rows` rows."""

    def read_blocks() -> Iterator[Block]:
        with restarting_within(partial(_in_short_blocks, most_rows=most_rows)):
            for block in reader.blocks():
                for cells in block.read().split(most_rows):
                    yield Block(partial(replace, cells), block.progress)

    return replace(reader, sample=next(reader.sample.split(most_rows)), blocks=read_blocks)


def _objects_in(column: pl.Series) -> tuple[objects.Columns, pl.Series]:
    """Return the values of the column's sound objects by key, and the places of those objects."""
    places = column.str.starts_with("{").arg_true()
    parts, faults = objects.one_by_one(column.gather(places).cast(pl.Binary).to_list())
    return parts, places.filter(~pl.int_range(len(places), eager=True).is_in(list(faults))) if faults else places


def _split(column: pl.Series) -> tuple[objects.Columns, pl.Series]:
    """Return a full column for each key of the sound objects, and the column without those objects."""
    parts, places = _objects_in(column)
    spread = {name: part.filled(len(places)).spread(places, len(column)) for name, part in parts.items()}
    return spread, column.clone().scatter(places, None)
