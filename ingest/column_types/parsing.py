"""What all types share: nulls, surrounding white space, and which cells do not fit."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from ingest.column_types.dtypes import dtype
from ingest.column_types.families import family_of
from ingest.column_types.series import all_null, fill_gaps, null_unless
from ingest.column_types.text import as_stored_text, as_text
from ingest.types import BINARY, NESTED, TEXTS, Reading

SPREADSHEET_ERRORS = (
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#WERT!", "#BEZUG!", "#ZAHL!", "#NV", "#VALEUR!", "#NOM?", "#NOMBRE!", "#¡DIV/0!", "#¡VALOR!", "#¡REF!", "#N/D"),
)
"""What a spreadsheet saves for a formula that failed, in English and then in German, French and Spanish."""
NULL_WORDS = ("null", "nil", "NA", "N/A", "#N/A", "NaN", "None", r"\N", *SPREADSHEET_ERRORS)
BLANK_WORDS = ("", "NULL", "null", r"\N")
"""A column of nothing but these is empty. The other null words may be text, as `NA` is Namibia."""
_NULLS = ["", *(word.lower() for word in NULL_WORDS)]

FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | {"￥": "¥", "￡": "£", "￦": "₩"}
"""East Asian text may write `１２３` for `123`."""

_STACK_BELOW = 20_000
"""Under this many rows a call to Polars costs more than its work, so like columns are parsed as one."""


class Parsed(NamedTuple):
    values: pl.Series
    misfits: pl.Series | None
    """This is true where a cell holds a value that does not fit. It is None if all fit."""


def parse(cells: pl.Series, reading: Reading) -> Parsed:
    """Read text, or values of another type by way of their plain spelling."""
    if words := reading.spelling.null_words:
        cells = null_unless(cells, ~_folded(as_text(cells)).is_in([word.strip().lower() for word in words]))
    if cells.dtype != pl.String and cells.dtype == dtype(reading.type):
        return Parsed(cells, None)
    if cells.dtype != pl.String and reading.type == BINARY:  # `true` and `1234` only happen to be valid base64.
        return Parsed(
            all_null(pl.Binary(), len(cells)).alias(cells.name), cells.is_not_null() if cells.count() else None
        )
    text = as_stored_text(cells) if reading.type.name in TEXTS else as_text(cells)

    if reading.is_empty:
        filled = ~text.str.strip_chars().is_in(BLANK_WORDS).fill_null(True)
        return Parsed(all_null(text.dtype, len(text)).alias(cells.name), filled if filled.any() else None)
    # Text is kept as written: NA is Namibia, and Null is a surname.
    as_written = reading.type.name in TEXTS and not (reading.pattern or reading.unless)
    values = _read(text, reading)
    if not as_written:
        values = fill_gaps(values, text, partial(_read_tidied, reading=reading))
    if values.null_count() == text.null_count():
        return Parsed(values.alias(cells.name), None)
    misfits = values.is_null() & text.is_not_null()
    if not as_written:
        left = misfits.arg_true()
        misfits.scatter(left, ~_folded(text.gather(left)).is_in(_NULLS))
    return Parsed(values.alias(cells.name), misfits if misfits.any() else None)


def _read(text: pl.Series, reading: Reading) -> pl.Series:
    if reading.pattern:
        text = null_unless(text, text.str.contains(reading.pattern))
    if reading.unless:
        text = null_unless(text, ~text.str.contains(reading.unless))
    return family_of(reading.type).parse(text, reading)


def _read_tidied(text: pl.Series, reading: Reading) -> pl.Series:
    """Read the cells that have white space around them or full-width characters in them, without those."""
    tidied = text.str.strip_chars()
    if reading.type.name not in (*NESTED, "BINARY") and tidied.str.contains("[！-￦]").any():
        tidied = tidied.str.replace_many(FULL_WIDTH)
    changed = tidied != text
    return _read(null_unless(tidied, changed), reading) if changed.any() else all_null(dtype(reading.type), len(text))


def parse_all(work: Sequence[tuple[pl.Series, Reading]]) -> list[Parsed]:
    """Parse many columns, at a cost that suits a wide file."""
    stacks: dict[Reading, list[int]] = defaultdict(list)
    parsed: dict[int, Parsed] = {}
    lengths = [len(cells) for cells, _ in work]
    for index, (cells, reading) in enumerate(work):
        if cells.dtype != pl.String or lengths[index] >= _STACK_BELOW:
            parsed[index] = parse(cells, reading)
        else:
            stacks[reading].append(index)
    for reading, members in stacks.items():
        values, misfits = parse(pl.concat([work[index][0] for index in members], rechunk=True), reading)
        start = 0
        for index in members:
            length = lengths[index]
            own = None if misfits is None else misfits.slice(start, length)
            parsed[index] = Parsed(values.slice(start, length), own if own is not None and own.any() else None)
            start += length
    return [parsed[index] for index in range(len(work))]


def null_words_in(columns: Sequence[pl.Series]) -> list[list[str]]:
    """Return the usual null words that each text column holds, as written. The columns must be of one length."""
    found: list[list[str]] = [[] for _ in columns]
    if not columns:
        return found
    cell, cells = pl.col("cell"), pl.concat(columns, rechunk=False).to_frame("cell")
    short = cells.select(cell.filter(cell.str.len_bytes().is_between(2, 4)).unique()).to_series()
    if words := short.filter(short.str.to_lowercase().is_in(_NULLS)).to_list():
        placed = cells.with_row_index().filter(cell.is_in(words)).select(pl.col("index") // len(columns[0]), cell)
        for index, word in placed.unique().sort(cell).iter_rows():
            found[index].append(word)
    return found


def _folded(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase()
