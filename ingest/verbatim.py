"""Reading a few columns of a block again, straight from the bytes of a delimited file.

That is for a block which a check has split before, and found to need nothing but splitting: no other encoding, no
mended quote, no row left out. It takes a quarter of the time that cutting and reading the whole block does.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from ingest.blocks import Cells, Field
from ingest.input_file import InputFile

_PLAIN_START = re.compile(rb'["0-9A-Za-w]')
"""Polars might take other bytes for a compressed file's first, or for a byte order mark, unless a line precedes."""


@dataclass(frozen=True, kw_only=True)
class VerbatimText:
    """Bytes of a file that are whole rows of UTF-8, all of one width, and quoted as RFC 4180 says."""

    path: str
    start: int
    length: int
    delimiter: str
    quote: str
    """It is empty if nothing is quoted."""
    width: int
    positions: Mapping[str, int] = field(default_factory=dict)
    """Where the block's columns are in a row, by key."""

    def read(self, input_file: InputFile, fields: Collection[Field]) -> Cells:
        """Return the cells of some of the columns."""
        with input_file.open() as file:
            file.seek(self.start)
            data = file.read(self.length)
        if needs_header := not (_PLAIN_START.match(data) and data.endswith(b"\n")):
            header = self.delimiter.join("AB"[self.delimiter == "A"] * self.width).encode()
            data = b"".join([header, b"\n", data, b"" if data.endswith(b"\n") else b"\n"])
        rows = pl.scan_csv(
            data,
            has_header=False,
            schema=dict.fromkeys(map(str, range(self.width)), pl.String),
            separator=self.delimiter,
            quote_char=self.quote or None,
            null_values=[""],
        )
        frame = rows.select(str(self.positions[each.key]) for each in fields).collect().slice(int(needs_header))
        return Cells(columns=dict(zip(fields, frame, strict=True)), height=frame.height, span=frame.height)


@dataclass(frozen=True, kw_only=True)
class VerbatimCells(Cells):
    """The cells of a block that was split from verbatim text. A step or another reader may have changed them since."""

    text: VerbatimText
    as_split: Mapping[int, pl.Series]
    """The columns that splitting gave, by their position in a row."""

    @classmethod
    def of(cls, cells: Cells, text: VerbatimText, as_split: Mapping[int, pl.Series]) -> Self:
        """Return the cells together with the text that they were split from."""
        return cls(**vars(cells), text=text, as_split=as_split)


def text_of(cells: Cells) -> VerbatimText | None:
    """Return the text from which a block can be read again, or None unless all its cells are as split."""
    if not isinstance(cells, VerbatimCells) or cells.effects or cells.unknown or cells.rows is not None:
        return None
    split = {id(values): position for position, values in cells.as_split.items()}
    positions = {each.key: split[id(values)] for each, values in cells.columns.items() if id(values) in split}
    return replace(cells.text, positions=positions) if len(positions) == len(cells.columns) else None
