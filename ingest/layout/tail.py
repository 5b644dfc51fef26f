"""What follows the table: notes, and a total."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from ingest.column_types import parse
from ingest.layout.grid import Grid
from ingest.layout.kinds import NUMBER, TEXT, is_rule, is_typed, kind_of
from ingest.types import DOUBLE, Reading, Spelling

TAIL_ROWS = 30
"""Notes and a total are looked for among so many last rows that are not empty."""

_SOURCE = re.compile(r"\W*(data )?(sources?|notes?|footnotes?|quelle|fuente|fonte|bron|hinweis)\b[^:]{0,10}:", re.I)
_NOTE = re.compile(
    r"[*†©]|```|# |[(\[]\w{1,2}[)\]] |\(?\d+ (rows?|records?)\b"
    r"|\W*(copyright|end of|(report )?(generated|exported|printed|created) (on|by|at|\d))\b",
    re.IGNORECASE,
)
_SIGNED = re.compile(r"(?i)(prepared|approved|checked|generated|exported|printed|created) (by|on|at):?")
_LABELLED = re.compile(r"[^\W\d][\w ]{0,30}: ")
_TOTAL = re.compile(
    r"(?i)(\w+ )?(total(s|e|es|t|en)?|totaal|sum|summe|summa|suma|gesamt\w*|insgesamt|razem|celkem|összesen|toplam"
    r"|yhteensä|i alt|итого|всего|合計|合计|总计|総計|합계)\b"
)
_WORD = re.compile(r"[^\W\d]{3}|```")
_SENTENCE_WORDS = 4
_MOST_ROUNDING_STEPS = 10


def notes_start(grid: Grid, rows: list[int], kinds: Sequence[str]) -> int:
    """How many of these last rows come before the notes. The first does: a table of one sparse row is still a table."""
    gaps = [count for count, (before, after) in enumerate(pairwise(rows), 1) if after > before + 1]
    gaps = gaps if len(gaps) < len(rows) - 1 else []  # Else they are the file's spacing.
    notes = [_is_note(grid, index, kinds, bool(gaps) and count >= gaps[0]) for count, index in enumerate(rows)]
    end = len(rows)
    while end > 1 and notes[end - 1]:
        end -= 1
    # Lines that stand apart with a note, and have none of the table's delimiters, are notes too.
    if gaps and any(notes[gaps[-1] :]) and grid.lengths is not None and len(kinds) > 1:
        return min(end, gaps[-1]) if grid.lengths.gather(rows[gaps[-1] :]).max() == 1 else end
    return end


def lone_texts_start(grid: Grid, rows: list[int]) -> int:
    """How many of these last rows come before those that hold one cell of text. The first does."""
    end = len(rows)
    while end > 1 and [kind_of(cell) for cell in grid.cells(rows[end - 1]) if cell] == [TEXT]:
        end -= 1
    return end


def _is_note(grid: Grid, index: int, kinds: Sequence[str], set_apart: bool) -> bool:
    """Whether a row below the data is a lone cell that does not fit its column. An empty row may set it apart."""
    if index in grid.faults:
        return bool(_SOURCE.match(grid.text(index)))
    if len(kinds) > 1 and is_rule(grid.cells(index)):
        return True
    cells = [(cell, kind) for cell, kind in zip(grid.cells(index), kinds, strict=False) if cell]
    if not cells or len(kinds) < 2:
        return any(cell == "```" or (is_typed(kind) and _SOURCE.match(cell)) for cell, kind in cells)
    text, kind = cells[0]
    short = grid.lengths is not None and grid.lengths[index] < len(kinds)
    if sum(map(bool, grid.cells(index))) > 1:
        # A note's own commas have split it.
        misfit = any(is_typed(kind) and kind_of(cell) == TEXT for cell, kind in cells)
        is_signed = set_apart and len(cells) == 2 and bool(_SIGNED.fullmatch(text))
        return is_signed or (bool(_SOURCE.match(text)) and (short or misfit or set_apart))
    if kind_of(text) != TEXT or not _WORD.search(text):
        return False
    if is_typed(kind) or _SOURCE.match(text):
        return True
    in_first_column = not any(kinds[: grid.cells(index).index(text)])
    is_prose = len(text.split()) >= _SENTENCE_WORDS or bool(_LABELLED.match(text))
    return in_first_column and (bool(_NOTE.match(text)) or (is_prose and (set_apart or short)))


def is_total(row: Sequence[str], above: Callable[[], Iterable[pl.DataFrame]]) -> bool:
    """Whether the row is labelled as a total, and sums the rows above. Its other numbers may be averages or rates."""
    label = next((cell for cell in row if kind_of(cell) == TEXT), "")
    if not _TOTAL.match(label.strip("*-= ")):
        return False
    places = [place for place, cell in enumerate(row) if kind_of(cell) == NUMBER and "%" not in cell]
    sums = {(place, reading): 0.0 for place in places for reading in _readings(row[place])}
    count = 0
    for frame in above() if sums else ():
        count += frame.height
        for place, reading in sums:
            if place < frame.width:
                sums[place, reading] += float(parse(frame.to_series(place), reading).values.sum())
    summed = {place for (place, reading), amount in sums.items() if _agrees(row[place], reading, amount, count)}
    is_no_accident = count > 1 and any(re.search("[1-9]", row[place]) for place in summed)
    return is_no_accident or (bool(summed) and 2 * len(summed) >= len(places))


def _readings(total: str) -> list[Reading]:
    """With either decimal mark, since a total of 1,234 does not say which the rows above use."""
    from ingest.inference import reading_of

    spelling = reading_of([total]).spelling
    return [Reading(DOUBLE, _with_mark(spelling, mark, other)) for mark, other in (".,", ",.")]


def _with_mark(spelling: Spelling, mark: str, other: str) -> Spelling:
    thousands = other if spelling.thousands_mark in ",." else spelling.thousands_mark
    return replace(spelling, decimal_mark=mark, thousands_mark=thousands, rounding=True)


def _agrees(total: str, reading: Reading, amount: float, count: int) -> bool:
    """Fractions are rounded one by one for print, so their total may be a few last places off."""
    value: float | None = parse(pl.Series([total]), reading).values.item()
    if value is None or not count:
        return False
    fraction = re.search(rf"[{reading.spelling.decimal_mark}](\d+)", total)
    slack: float = min(count, _MOST_ROUNDING_STEPS) / 2 * 10 ** -len(fraction[1]) if fraction else 0
    return abs(value - amount) <= slack + abs(value) * 1e-11
