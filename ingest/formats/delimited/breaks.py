"""Detects the column breaks of fixed-width text, from its bars, its dashed rule or the gaps that its lines share."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from ingest import limits
from ingest.formats.delimited.ruler import BARS, ROW_COUNT, Ruler, is_drawn_line, on_screen, title_key
from ingest.layout.kinds import is_typed, kind_of
from ingest.options import Options, parse_breaks

_LOOK_BYTES = 64 * 1024
_MOST_LINES = 300
_MOST_LINES_ABOVE_RULE = 30
_MOST_TITLES = 6
_FEWEST_TITLE_LETTERS = 4
_FEWEST_LINES = 3
_FITTING_SHARE = 0.7
_PADDED_SHARE = 0.5
_DASHED_RULE = re.compile(r" *[-=─]+(?: +[-=─]+)+ *")
_SEPARATED_RULE = re.compile(r"-+([,;])(?:-+\1)*-+")
_COMMENT = re.compile(r"#+(?: |$)")
_WORD = re.compile(r"[^ ]+")


def first_lines(head: bytes) -> list[str]:
    """Return the first whole lines of a text, with their tabs as spaces."""
    lines = re.split(r"\r\n?|\n", head[:_LOOK_BYTES].decode(errors="ignore"), maxsplit=_MOST_LINES)
    return [line.expandtabs().rstrip() for line in (lines[:-1] if lines[1:] and _is_cut(head, lines) else lines)]


def _is_cut(head: bytes, lines: list[str]) -> bool:
    """Tell whether the last of the lines is less or more than one line."""
    return len(head) > _LOOK_BYTES or len(lines) > _MOST_LINES


def given_ruler(lines: Sequence[str], options: Options) -> Ruler | None:
    """Return the ruler with the person's breaks, which keeps any bars and titles that the file shows."""
    if not (breaks := parse_breaks(options.breaks or "")):
        return None
    limits.COLUMNS.enforce(len(breaks))
    found = drawn_ruler(lines) or ruler_of_gaps(lines) or Ruler(breaks=())
    return found if found.breaks == breaks else replace(found, breaks=breaks, is_given=True)


def drawn_ruler(lines: Sequence[str]) -> Ruler | None:
    """Return the ruler of a table whose header has a rule under it, or above it, and whose rows line up with it."""
    for number, rule in enumerate(lines[:_MOST_LINES_ABOVE_RULE]):
        if not is_drawn_line(rule):
            continue
        for at in (number - 1, number + 1):
            header = lines[at] if 0 <= at < len(lines) and not is_drawn_line(lines[at]) else ""
            ruler = _ruler_of_bars(header) or (_ruler_of_dashes(rule, lines[at:]) if header and at < number else None)
            if ruler and at > number > 0 and _has_same_bars(lines[number - 1], header, ruler.bar):
                return None  # This is the first row, and it does not line up with the header above the rule.
            if ruler and _mostly_fit(ruler, [header], 1) and _mostly_fit(ruler, lines[at:], _FITTING_SHARE):
                is_escaped = ruler.bar and any("\\" + ruler.bar in line for line in lines)  # As Markdown does.
                # SQL*Plus may wrap a header over two lines, and the upper one then fits as well.
                titles = [line for line in lines[:at] if not _is_part_of_header(line, ruler)]
                return (
                    None
                    if is_escaped
                    else replace(
                        ruler, titles=_title_keys(titles), has_header=any(map(is_drawn_line, lines[at + 1 : at + 2]))
                    )
                )
    return None


def _has_same_bars(line: str, other: str, bar: str) -> bool:
    """Tell whether bars divide two lines into as many cells, wherever the bars stand."""
    return has_values(line) and line.count(bar) == other.count(bar)


def _is_part_of_header(line: str, ruler: Ruler) -> bool:
    """Tell whether a line above the header has the same columns, rather than being a title."""
    return ruler.fits(line) and bool(ruler.bar or ("  " in line.strip() and not re.search(r"\d", line)))


def _ruler_of_bars(header: str) -> Ruler | None:
    """Return the ruler that the bars of a header give, as in `|Document|Year|` or ` id | name`."""
    bar = next((each for each in BARS if each in header), "")
    places = [place for place, character in enumerate(on_screen(header)) if character == bar]
    if places[1:] and header.lstrip().startswith(bar) and header.endswith(bar):
        return Ruler(breaks=tuple(places[1:-1]), bar=bar, left=places[0])
    return Ruler(breaks=tuple(places), bar=bar) if places and places[0] else None


def _ruler_of_dashes(rule: str, table: Sequence[str]) -> Ruler | None:
    """Return the ruler that has a column for each run of dashes in a rule such as `---- ------` or `----,------`."""
    if (separated := _SEPARATED_RULE.fullmatch(rule)) and " " + separated[1] in table[0]:
        return Ruler(breaks=tuple(place for place, each in enumerate(rule) if each != "-"), bar=separated[1])
    if set(rule) == {"-"}:
        # A title may be underlined too, so only a shell's count of the rows shows that this is one column.
        is_counted = any(re.match(ROW_COUNT, line) for line in table)
        is_narrow = all(len(line) <= len(rule) and "  " not in line.strip() for line in table if has_values(line))
        return Ruler(breaks=()) if is_counted and is_narrow else None
    if not _DASHED_RULE.fullmatch(rule):
        return None
    return Ruler(breaks=tuple(run.start() for run in _WORD.finditer(rule))[1:])


def _mostly_fit(ruler: Ruler, lines: Sequence[str], share: float) -> bool:
    """Tell whether this share of the lines with values line up with the ruler."""
    rows = [line for line in lines if has_values(line) and ruler.bar in line]
    fitting = (ruler.fits(line) or (not line.isascii() and ruler.cells(line) is not None) for line in rows)
    return sum(fitting) >= share * len(rows)


def has_values(line: str) -> bool:
    """Tell whether a line is more than blank, drawn, or a count of the rows."""
    return bool(line) and not is_drawn_line(line) and not re.match(ROW_COUNT, line)


def ruler_of_gaps(lines: Sequence[str]) -> Ruler | None:
    """Return the ruler of a table that only spaces line up."""
    filled = [line for line in lines if has_values(line)]
    if comments := leading_comments(filled):
        return _ruler_below(comments, filled[len(comments) :])
    return _ruler_below_titles(filled)


def leading_comments(lines: Sequence[str]) -> list[str]:
    """Return the lines that start with `#`, if they stand above enough others to make a table."""
    filled = [line for line in lines if has_values(line)]
    comments = list(takewhile(_COMMENT.match, filled))
    return comments if len(filled) - len(comments) >= _FEWEST_LINES else []


def _ruler_below(comments: list[str], table: list[str]) -> Ruler | None:
    """Return the ruler of a table below `#` comments. The last of them is its header if it names every column."""
    if not (ruler := _ruler_below_titles(table)):
        return None
    breaks = _breaks_at_gaps([on_screen(line) for line in (comments[-1], *table)])
    if breaks and not any(line[: breaks[0]].strip() for line in table):
        breaks = breaks[1:]  # The `#` stands in the margin, and heads no column.
    if "  " in comments[-1] and len(breaks) >= len(ruler.breaks) and _spans(comments[-1], breaks):
        return Ruler(breaks=breaks, titles=frozenset(map(title_key, comments[:-1])))
    return replace(ruler, titles=ruler.titles.union(map(title_key, comments)))


def _ruler_below_titles(lines: list[str]) -> Ruler | None:
    """Return the ruler of lines with values. A title would cover some gaps, so each start is tried."""
    rows = [on_screen(line) for line in lines]
    found = [_breaks_at_gaps(rows[start:]) for start in range(min(_MOST_TITLES, len(rows) - _FEWEST_LINES) + 1)]
    for start, breaks in enumerate(found):
        hides_gaps = any(len(later) > len(breaks) for later in found[start + 1 :])
        if not (hides_gaps and _may_be_title(rows[start], rows[start + 1], breaks)):
            return Ruler(breaks=breaks, titles=_title_keys(lines[:start])) if breaks else None
    return None


def _may_be_title(line: str, below: str, breaks: tuple[int, ...]) -> bool:
    """Tell whether a line is a sentence, or has a date or page number as `Stock     Page 1` does, above a header."""
    is_sentence, is_above_words = "  " not in line.strip(), not re.search(r"\d", below)
    if is_sentence:
        return is_above_words or not _spans(line, breaks)
    return is_above_words and bool(re.search(r"\d", line))


def _title_keys(titles: Sequence[str]) -> frozenset[str]:
    """Return the keys of the titles that have words, since a row of numbers must never be taken for a title."""
    return frozenset(key for key in map(title_key, titles) if sum(map(str.isalpha, key)) >= _FEWEST_TITLE_LETTERS)


def _spans(line: str, breaks: tuple[int, ...]) -> bool:
    """Tell whether a line has a word in each column."""
    return bool(breaks) and all(line[start:end].strip() for start, end in pairwise([0, *breaks, None]))


def _breaks_at_gaps(rows: Sequence[str]) -> tuple[int, ...]:
    """Return a break in each gap between two columns, unless the rows are too little padded to be a table."""
    rows = _with_index_names(rows)
    used = bytearray(b" " * max(map(len, rows)))
    for row in rows:
        for word in _WORD.finditer(row):
            used[word.start() : word.end()] = b"x" * len(word[0])
    spans: list[tuple[int, int]] = []
    for span in _joined_rightwards(rows, [run.span() for run in _WORD.finditer(used.decode())]):
        if spans and _is_one_column(rows, spans[-1], span):
            span = (spans.pop()[0], span[1])
        spans.append(span)
    breaks = tuple(_break_between(rows, before, after) for before, after in pairwise(spans))
    if sum("  " in row.strip() for row in rows) < _PADDED_SHARE * len(rows):
        return ()
    return breaks


def _with_index_names(rows: Sequence[str]) -> Sequence[str]:
    """Move the second line into the header if it alone ends before the header starts, as an index's names do."""
    indent = len(rows[0]) - len(rows[0].lstrip())
    if [number for number, row in enumerate(rows) if len(row) < indent] != [1]:
        return rows
    return [rows[1] + rows[0][len(rows[1]) :], *rows[2:]]


def _joined_rightwards(rows: Sequence[str], spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join words that have no header to the next column where text is aligned right, as `New` of `New York` is."""
    joined: list[tuple[int, int]] = []
    loose: list[tuple[int, int]] = []
    for start, end in spans:
        if not rows[0][start:end].strip():
            loose.append((start, end))
            continue
        if loose and joined and _ends_flush(rows, joined[-1][1]) and _ends_flush(rows, end):
            while loose and _runs_on(rows, loose[-1], start):
                start = loose.pop()[0]
        joined += [*loose, (start, end)]
        loose = []
    return joined + loose


def _ends_flush(rows: Sequence[str], end: int) -> bool:
    """Tell whether the header and every value of a column reach its right edge."""
    return all(row[end - 1 : end].strip() for row in rows)


def _runs_on(rows: Sequence[str], span: tuple[int, int], following: int) -> bool:
    """Tell whether just one space parts each word in a span from a word that starts at `following`."""
    start, end = span
    return following == end + 1 and all(
        " " not in row[end - 1] + row[following] for row in rows if row[start:end].strip()
    )


def _is_one_column(rows: Sequence[str], before: tuple[int, int], after: tuple[int, int]) -> bool:
    """Tell whether a gap of one space is only between words, as between a date and its time under one header."""
    gap = before[1]
    if after[0] - gap > 1:
        return False
    left, right = ([row[start:end].strip() for row in rows] for start, end in (before, after))
    if not left[0] and all(map(str.isdecimal, left[1:])) and any(row[after[0] :][:1] == "-" for row in rows):
        return False  # These are the rows' numbers, and a minus sign has narrowed the gap after them.
    if not (left[0] and right[0] and any(left[1:]) and any(right[1:])):
        return True
    is_padded = any("  " in row[gap - 1 : gap + 2] for row, cell in zip(rows, right, strict=True) if cell)
    return not is_padded and not is_typed(kind_of(left[-1])) and not is_typed(kind_of(right[-1]))


def _break_between(rows: Sequence[str], before: tuple[int, int], after: tuple[int, int]) -> int:
    """Return the place in a gap that leaves later, longer values the most room on the side to which they grow."""
    if all(row[after[0]] != " " for row in rows if row[after[0] : after[1]].strip()):
        return after[0]
    if all(row[before[1] - 1 : before[1]].strip() for row in rows if row[before[0] : before[1]].strip()):
        return before[1] + 1
    return (before[1] + after[0] + 1) // 2
