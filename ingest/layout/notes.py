"""Tells which of a table's last rows are notes."""

import re
from itertools import pairwise

from ingest.layout.grid import Grid
from ingest.layout.kinds import NUMBER, TEXT, is_rule, is_typed, kind_of
from ingest.layout.layout import Layout
from ingest.layout.rows import filled, lone_text

TAIL_ROWS = 60
"""Notes are looked for among so many last rows that are not empty."""

_SOURCE = re.compile(
    r"\W*(data )?(sources?|notes?|footnotes?|quelle|fuente|fonte|bron|hinweis)\b[^:]{0,10}:"
    r"|\W*(注|註|備考|备注|資料|出典|出所|[资資]料[来來]源|数据来源|자료|출처)\s*\d*\s*[:：)）]",
    re.IGNORECASE,
)
_MARKED = re.compile(
    r"[*†‡§©¹²³※]|\S{1,3} = |```|# |[(\[]?\w{1,2}[)\]/] +\S+ \S|[(\[]\w{1,2}[)\]] |\(?\d+ (rows?|records?)\b"
    r"|\W*(copyright|end of|page \d+ of|(report )?(generated|exported|printed|created) (on|by|at|\d))\b"
    r"|[(（]?\w{1,2}[)）].+。",  # Chinese and Japanese have no spaces to count words by, but a sentence ends so.
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\w{1,2}\.? +\S+( \S+){3,}\.")
_CLOSING = re.compile(
    r"(?i)\W*(no (data|rows?|records?|results?|transactions?|entries)( (were |was )?(found|selected|returned|available"
    r"|to display)\b.*)?|\d+ (rows?|records?)(\(s\))? (selected|affected|returned|found|in set)\b.*|\d+ rows?\))\W*"
)
_CAPTION = re.compile(r"(?i).*:|(\w+ )?((foot)?notes?|sources?|key|legend|definitions|abbreviations|remarks)")
_SIGNED = re.compile(r"(?i)(prepared|approved|checked|generated|exported|printed|created) (by|on|at):?")
_LABELLED = re.compile(r"[^\W\d][\w ]{0,30}: ")
_WORD = re.compile(r"[^\W\d]{3}|```")
_WORDS_IN_A_PHRASE = 4
_WORDS_IN_A_SENTENCE = 8


def count_before_notes(grid: Grid, rows: list[int], layout: Layout) -> int:
    """Return how many of a table's last `rows` come before its notes.

    The first does, since a table of one sparse row is still a table, unless it says `No data found` or the like.
    """
    if len(layout.columns) > 1 and all(_CLOSING.fullmatch(lone_text(grid.cells(index))) for index in rows):
        return 0
    gaps = [count for count, (before, after) in enumerate(pairwise(rows), 1) if after > before + 1]
    gaps = gaps if len(gaps) < len(rows) - 1 else []  # Otherwise they are the file's spacing.

    def is_note(count: int) -> bool:
        return _is_note(grid, rows[count], layout, set_apart=bool(gaps) and count >= gaps[0])

    end = len(rows)
    # A paragraph of notes may have lines that would not pass for notes by themselves.
    for start in reversed(range(1, len(rows))):
        if _fits(grid, rows[start], layout) and not is_note(start):
            break
        is_paragraph = (
            start in gaps
            and (is_note(start) or _is_caption(grid, rows[start], layout))
            and any(map(is_note, range(start, len(rows))))
        )
        leads_on = end < len(rows) and _is_long(grid, rows[start], layout)
        is_next = start == end - 1 and (is_note(start) or leads_on)
        if is_paragraph or is_next or (is_note(start) and _opens_notes(grid, rows[start:end])):
            end = start
    return end


def doubtful_notes(grid: Grid, rows: list[int], count: int, layout: Layout) -> list[int]:
    """Return the notes if they could as well be rows whose other values are missing. They follow `count` of `rows`.

    That is so if nothing marks any of them as a note, and the first column has phrases in its other rows too.
    """
    first = layout.columns.start
    if count in (0, len(rows)) or layout.kinds[first : first + 1] != (TEXT,):
        return []
    longest = max(len(grid.cells(index)[first].split()) for index in rows[:count])
    if longest < 2 or not all(_is_plain_phrase(grid, index, layout) for index in rows[count:]):
        return []
    return rows[count:]


def _is_plain_phrase(grid: Grid, index: int, layout: Layout) -> bool:
    """Tell whether a row has only some words in its first column, with none of the marks that notes have."""
    row = grid.cells(index)
    text = row[layout.columns.start]
    is_short = grid.lengths is not None and grid.lengths[index] < len(layout.kinds)
    if is_short or index in grid.faults or filled(row) != 1 or not text[:1].isalpha() or text.endswith("."):
        return False
    marks = (_SOURCE.match, _MARKED.match, _LABELLED.match, _CLOSING.fullmatch, _CAPTION.fullmatch)
    return not any(mark(text) for mark in marks)


def _fits(grid: Grid, index: int, layout: Layout) -> bool:
    """Tell whether a row could be data: it has a number in a column of numbers, or fills most of the columns."""
    cells = grid.cells(index)
    if layout.full < 2:
        return True
    if lone_text(cells):
        return False
    pairs = [(kind_of(cell), kind) for cell, kind in zip(cells, layout.kinds, strict=False) if cell and is_typed(kind)]
    # A merged cell repeats its text.
    count = len({cell if " " in cell else place for place, cell in enumerate(cells) if cell})
    fitting = sum(found == kind for found, kind in pairs)
    has_number = (NUMBER, NUMBER) in pairs
    if 3 * count > 2 * layout.full or (has_number and 2 * count > layout.full):
        return bool(fitting) or not pairs or index in grid.faults
    return fitting > 1 or (has_number and len(pairs) == 1 and 3 * count > layout.full)


def _is_caption(grid: Grid, index: int, layout: Layout) -> bool:
    """Tell whether a row could head some notes: it has none of the table's delimiters, or is a word such as `Key`."""
    is_bare = grid.lengths is not None and grid.lengths[index] == 1 < len(layout.columns)
    return is_bare or bool(_CAPTION.fullmatch(lone_text(grid.cells(index))))


def _is_long(grid: Grid, index: int, layout: Layout) -> bool:
    """Tell whether a lone text is longer than the label of a row in a table of numbers is likely to be."""
    return NUMBER in layout.kinds and len(lone_text(grid.cells(index)).split()) > _WORDS_IN_A_PHRASE + 1


def _opens_notes(grid: Grid, rows: list[int]) -> bool:
    """Tell whether the first of these rows opens a note, as `Notes:` or `* Rounded` do, and the rest have no value."""
    first = next(filter(None, grid.cells(rows[0])), "")
    has_values = any(kind_of(cell) == NUMBER for index in rows for cell in grid.cells(index))
    return not has_values and bool(_SOURCE.match(first) or _MARKED.match(first))


def _is_note(grid: Grid, index: int, layout: Layout, set_apart: bool) -> bool:
    """Tell whether a row below the data is a note by itself. An empty row may set it apart."""
    row, kinds = grid.cells(index), layout.kinds
    if index in grid.faults:
        return bool(_SOURCE.match(grid.text(index)))
    cells = [(cell, kind) for cell, kind in zip(row, kinds, strict=False) if cell]
    if not cells or len(kinds) < 2:
        return any(_ends_a_list(cell, kind) for cell, kind in cells) or (
            set_apart and bool(lone_text(row)) > len(cells)
        )
    is_short = grid.lengths is not None and grid.lengths[index] < len(kinds)
    if is_rule(row):
        return True
    if lone_text(row):
        return _is_lone_note(row, layout, stands_out=set_apart or is_short or filled(row) > 1)
    return _is_split_note(cells, set_apart, is_short)


def _ends_a_list(cell: str, kind: str) -> bool:
    """Tell whether a cell below a single column is no value of it."""
    return (
        cell == "```"
        or bool(_CLOSING.fullmatch(cell) and cell[0] in "(0123456789")
        or bool(is_typed(kind) and _SOURCE.match(cell))
    )


def _is_split_note(cells: list[tuple[str, str]], set_apart: bool, is_short: bool) -> bool:
    """Tell whether several cells, each with its column's kind, are a note, such as one that its commas have split."""
    text = cells[0][0]
    if _CLOSING.fullmatch(" ".join(cell for cell, _ in cells)):
        return True
    misfit = any(is_typed(kind) and kind_of(cell) == TEXT for cell, kind in cells)
    if _SOURCE.match(text):
        return is_short or misfit or set_apart
    is_words = not any(is_typed(kind_of(cell)) for cell, _ in cells)
    is_marked = bool(_MARKED.match(text)) and (misfit or set_apart or len(text.split()) >= _WORDS_IN_A_PHRASE)
    is_translated = all(_MARKED.match(cell) for cell, _ in cells)
    is_footnote = is_marked and is_words and (len(cells) <= 2 or (is_translated and set_apart))
    return is_footnote or (set_apart and len(cells) == 2 and bool(_SIGNED.fullmatch(text)))


def _is_lone_note(row: list[str], layout: Layout, stands_out: bool) -> bool:
    """Tell whether a row's only text is a note, and not a row whose other values are missing."""
    text = lone_text(row)
    place = row.index(text)
    if not _WORD.search(text):
        return False
    if any(map(is_typed, layout.kinds[place : place + 1])) or _SOURCE.match(text) or _CLOSING.fullmatch(text):
        return True
    words = len(text.split())
    if any(layout.kinds[:place]):  # Outside the first column, it is more likely the rest of a cell above.
        return stands_out and NUMBER in layout.kinds and words >= _WORDS_IN_A_PHRASE
    is_explanation = words >= _WORDS_IN_A_PHRASE and bool(_LABELLED.match(text))
    is_sentence = words >= _WORDS_IN_A_SENTENCE or is_explanation or bool(_NUMBERED.fullmatch(text))
    is_phrase = words >= _WORDS_IN_A_PHRASE or bool(_LABELLED.match(text))
    return bool(_MARKED.match(text)) or (is_phrase and stands_out) or (is_sentence and NUMBER in layout.kinds)
