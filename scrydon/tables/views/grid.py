"""Rows as the cells of a grid. They are written here because a template takes too long over thousands of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

import polars as pl
from django.utils.safestring import SafeString

from ingest import column_types
from ingest.schema import Column
from ingest.types import NUMBERS
from scrydon.governance import CLEAR, MASKS
from scrydon.tables import figures

LONGEST_CELL = 200


@dataclass(frozen=True)
class ColumnHeading:
    """A column as the head of a grid shows it, with the reader's mask."""

    column: Column
    mask: str

    @property
    def is_number(self) -> bool:
        """Tell whether the column holds numbers, which are aligned to the right."""
        return self.column.type.name in NUMBERS

    @property
    def masked(self) -> str:
        """Return the name of the mask, or empty text if the column is in clear."""
        return "" if self.mask == CLEAR else MASKS[self.mask].lower()


@dataclass(frozen=True)
class RowGrid:
    """A page of rows as HTML cells, each row with its number."""

    headings: list[ColumnHeading]
    rows: list[tuple[int, SafeString]]

    @classmethod
    def of(cls, columns: Sequence[Column], rows: pl.DataFrame, masks: Mapping[str, str], first: int = 1) -> Self:
        """Make the grid of these rows, numbering them from `first`."""
        cells = [cells_of(column, rows[column.name], masked=masks[column.name] != CLEAR) for column in columns]
        lines = (SafeString("".join(row)) for row in zip(*cells, strict=True))
        return cls([ColumnHeading(column, masks[column.name]) for column in columns], list(enumerate(lines, first)))


def cells_of(column: Column, values: pl.Series, *, masked: bool, misfits: pl.Series | None = None) -> list[str]:
    """Return a `<td>` for each value. `misfits` holds the written text wherever a cell does not fit its type."""
    kind = "masked" if masked else "number" if column.type.name in NUMBERS else ""
    written = [None] * len(values) if misfits is None else misfits.head(len(values))
    texts = column_types.as_text(values).to_list()
    if kind == "number" and values.dtype.is_numeric():
        texts = figures.written_cells(column, texts)
    return [
        _cell(f"misfit {kind}", bad)
        if bad is not None
        else _cell(f"null {kind}", "NULL")
        if text is None
        else _cell(kind, text)
        for text, bad in zip(texts, written, strict=True)
    ]


def _cell(kind: str, text: str) -> str:
    shown = text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
    return f'<td class="{kind}">{escape(shown.replace(chr(10), "↵"))}</td>'
