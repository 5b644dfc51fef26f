"""Which of the first rows are titles, which are the header, and where the data begins."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest
from statistics import mode

from ingest.layout.kinds import DATE, EMPTY, NUMBER, TEXT, column_kinds, is_column_name, is_rule, is_typed, kind_of
from ingest.layout.rows import (
    PADDING,
    YEAR,
    Row,
    filled,
    has_figures,
    is_comment,
    is_pair,
    is_run,
    joined,
    lone_text,
    names_groups,
    repeats_groups,
)

_MOST_LIST_TITLES = 4
_WORDS_IN_A_PHRASE = 3
_MOST_TITLES = 100
_LONGEST_UNIT = 5
_FEWEST_ROWS = 3
_LABELLED_SHARE = 0.8
_BODY_CELLS = 3000
_MOST_SCATTERED_ROWS = 15
_FOOTNOTE_MARK = re.compile(r"\w{1,2}\)")
_UNIT = re.compile(r"\(.*\)|\[.*\]|[$€£¥%]|°[CF]")


class Head:
    """A table's first rows. They are judged against the `body`: the later ones, which are surely not titles."""

    def __init__(self, written: Sequence[Row]) -> None:
        self.written = written
        self.rows = rows = _tidied(written)
        self.used = [index for index, row in enumerate(rows) if any(row)]
        table = _likely_table([rows[index] for index in _above_small_print(rows, self.used)])
        body = table[max(1, len(table) // 2) :] if len(table) > 5 else table[2:] or table[1:]
        self.body = body[: max(3, _BODY_CELLS // max(map(len, body), default=1))]
        self._first_row = next((row for row in table if filled(row) > 1), ())
        self.length = mode(map(len, body or table or [[]]))
        """How many cells a row usually has."""
        self.full = max((filled(row) for row in self.body or table if len(row) <= self.length), default=0)
        """How many cells the fullest row fills."""

    @cached_property
    def kinds(self) -> list[str]:
        """Return the kind of each column. A repeat of the header says nothing of that."""
        header = self._first_row if all(kind_of(cell) == TEXT for cell in self._first_row if cell) else None
        return column_kinds([row for row in self.body if row != header] or self.body)

    def start(self) -> int:
        """Return the index of the first row that is not a title or a comment."""
        return self._scattered_header.start if self._scattered_header else self._first_of_table

    @cached_property
    def _first_of_table(self) -> int:
        """Return the index of the first row that is wide enough for the table, or belongs to the one that is."""
        top = self.used[:_MOST_TITLES]
        first = next((index for index in top if self._is_wide(self.rows[index])), None)
        if first is None:
            return top[0] if top else 0
        first = next((index for index in top if index > first and self._outranks(index, first)), first)
        if self.full <= 1:
            first = next((index for index in top[:_MOST_LIST_TITLES] if self._heads_a_list(index, first)), first)
        first = self._with_rows_above(first)
        return self._header_over_amounts(first) if self.full == 2 and self.is_data(self.rows[first]) else first

    def _with_rows_above(self, first: int) -> int:
        """Return the index of the highest of the sparse rows that belong above this one, or else its own."""
        while first and self._belongs_above(self.rows[first - 1], self.rows[first]):
            first -= 1
        return first

    @cached_property
    def _scattered_header(self) -> range:
        """Return the rows of a header that is set out for print, so that only its lines together name the numbers.

        It is looked for where the table would otherwise start with data, or with the heading of its first group.
        """
        first = self._first_of_table
        if not first or self.full <= 2:
            return range(0)
        columns = enumerate(zip(self.kinds, zip_longest(*self.body, fillvalue=""), strict=False))
        numbers = {
            place for place, (kind, cells) in columns if place and kind == NUMBER and 2 * filled(cells) > len(cells)
        }

        def named_by(index: int) -> set[int]:
            return {place for place, cell in enumerate(self.rows[index]) if cell and place in numbers}

        if named_by(first) and not self.is_data(self.rows[first]):
            return range(0)
        above = takewhile(self._may_be_header_line, reversed(range(max(0, first - _MOST_SCATTERED_ROWS), first)))
        lines = [index for index in above if named_by(index)]
        highest = [next(index for index in lines if at in named_by(index)) for at in set().union(*map(named_by, lines))]
        is_like_a_header = len(highest) > 2 and any(len(named_by(index)) > 1 for index in lines)
        if not is_like_a_header or len(highest) < _LABELLED_SHARE * len(numbers):
            return range(0)
        return range(self._with_rows_above(min(highest)), lines[0] + 1)

    def _may_be_header_line(self, index: int) -> bool:
        """Tell whether a row is neither a remark nor has a figure. A footnote's mark, such as `1)`, is no figure."""
        cells = [cell for cell in self.rows[index] if not _FOOTNOTE_MARK.fullmatch(cell)]
        return not any(cells) or not (has_figures(cells) or is_comment(cells) or is_pair(cells))

    def _header_over_amounts(self, first: int) -> int:
        """Return the row above the `first` of data that names only the amounts, as `,Total` does, or else that one.

        Only headings such as `Income` may stand between them.
        """
        for index in reversed(range(first)):
            row = self.rows[index]
            if filled(row) != 1:
                break
            if not row[0]:
                return index if self.kinds[0] == TEXT and self._is_labels(row) else first
        return first

    def is_data(self, row: Row) -> bool:
        """Tell whether the row is evidently data: its cells are of their columns' kinds, and are no run of years."""
        kinds = self.kinds if self.body else [kind_of(cell) for cell in row]
        if not self.body and _is_a_record(row):
            return True
        fitting, labels = self._against(row, kinds)
        if not self.body:
            labels = kinds.count(TEXT) - 1
        if len(fitting) <= max(labels, 0):
            return not labels and self._shares_a_code(row)
        if all(map(YEAR.fullmatch, fitting)):
            is_named = row[0].isalpha() and is_column_name(row[0])
            return not is_named and self._are_years_data(fitting, kinds)
        return not self._numbers_columns(row, fitting, labels)

    def _are_years_data(self, years: list[str], kinds: Sequence[str]) -> bool:
        """Tell whether a row's years are values like those below them, and not the names of the columns."""
        below = [cell for other in self.body[-3:] for cell in self._against(other, kinds)[0]]
        if not any(YEAR.fullmatch(cell) or (len(cell) == 4 and cell.isdecimal()) for cell in below):
            return False
        counts_up = len(years) > 1 and is_run(years)
        return not counts_up or (all(map(YEAR.fullmatch, below)) and is_run(below[: len(years)]))

    def header_end(self, start: int) -> int:
        """Return the index of the first row below the header that begins at `start`."""
        if self._scattered_header and start == self._scattered_header.start:
            return self._scattered_header.stop
        end = start + 1
        for above, index in pairwise(index for index in self.used[:-1] if index >= start):
            upper = self.rows[above]
            if not (self._continues(upper, index) if index == above + 1 else self._is_units(index)):
                break
            end = index + 1
        if facts := self._count_facts(end):
            end += facts
            below = next((index for index in self.used[:-1] if index >= end), None)
            end = below + 1 if below is not None and self._is_units(below) else end
        # Below a header of several rows, pandas gives the name of the index a row of its own.
        row = self.rows[end] if start + 1 < end < len(self.rows) - 1 else [""]
        is_index_name = filled(row) == 1 and row[0] and (self._is_labels(row) or is_column_name(row[0]))
        return end + bool(is_index_name)

    def names_index_below(self, index: int) -> bool:
        """Tell whether the next row names just the first columns that this one leaves empty, as pandas prints an index.

        If a later row has only those cells too, both are headings of groups.
        """
        upper, *rest = self.rows[index:]
        count = next((place for place, cell in enumerate(upper) if cell), 0)
        if not count or len(rest) < 2 or filled(rest[0][:count]) < count or any(rest[0][count:]):
            return False
        is_words = all(kind_of(cell) == TEXT for cell in rest[0][:count])
        return is_words and not self.is_data(upper) and all(any(row[count:]) for row in rest[1:] if any(row))

    def names(self, start: int, end: int) -> list[str]:
        """Return the columns' headers.

        A first row that names every column needs no more. Below it may stand a survey's questions and ids, or facts
        about a series, which change from file to file. One further row, such as that of units, is joined to it.
        """
        rows = [row for row in self.rows[start:end] if any(row)]
        if len(rows) > 2 and len(set(rows[0]) - {""}) == filled(rows[0]) >= self.full and self._has_facts(rows[1:]):
            return list(rows[0])
        return joined(rows)

    def opens_a_record(self, start: int) -> bool:
        """Tell whether a row is the first of records that have a name and a value on each line, as `Name,Ada` is.

        It is if its name comes again with another value, or if the same names follow each of its repeats.
        """
        first, *rest = [row for row in self.rows[start:] if any(row)] or [[]]
        if len(first) != 2 or not all(first) or is_column_name(first[1]):
            return False
        again = [index for index, row in enumerate(rest) if row[0] == first[0]]
        if not again or any(rest[index] != first for index in again):
            return bool(again)
        names = [row[0] for row in rest[: again[0]]]
        names_recur = len(names) > 1 and names == [row[0] for row in rest[again[0] + 1 :][: len(names)]]
        has_words = any(kind_of(cell) == TEXT for row in rest[: again[0]] for cell in row[1:])
        return names_recur and has_words

    def _has_facts(self, rows: Sequence[Row]) -> bool:
        """Tell whether further rows of a header say something in a first column of numbers or dates."""
        return is_typed(self.kinds[0]) and all(row[0] for row in rows)

    def _count_facts(self, index: int) -> int:
        """Count the rows from `index` on that state facts about a series, as `Unit,per cent` does above `2019,1.5`."""
        if not self.kinds or self.kinds[0] not in (NUMBER, DATE):
            return 0
        facts = list(takewhile(lambda row: kind_of(row[0]) == TEXT and not row[0][0].isdigit(), self.rows[index:-1]))
        names = {row[0] for row in facts}
        is_new = len(names) == len(facts) and not any(row[0] in names for row in self.rows[index + len(facts) :])
        has_words = any(self._against(row)[1] > 1 for row in facts)
        return len(facts) if len(facts) > 1 and is_new and has_words else 0

    def _shares_a_code(self, row: Row) -> bool:
        """Tell whether it starts with a code such as `A001`, written as those below it are."""
        shapes = {re.sub(r"\d", "0", other[0]) for other in (row, *self.body)}
        return bool(self.body) and len(shapes) == 1 and "000" in shapes.pop()

    def _numbers_columns(self, row: Row, numbers: list[str], labels: int) -> bool:
        """Tell whether the row's numbers are the names of the columns: `0,1,2`, or rising sizes above measurements."""
        if not all(cell.isdecimal() and len(cell) <= 4 for cell in numbers):
            return False
        if (
            is_run(numbers)
            and numbers[0] in ("0", "1")
            and ((labels > 0 and len(numbers) > 1) or self._has_corner(row))
        ):
            return True
        rises = len(numbers) > 2 and all(int(before) < int(after) for before, after in pairwise(numbers))
        below = [cell for other in self.body for cell in self._against(other)[0]]
        return rises and bool(below) and not any(cell.lstrip("-").isdecimal() for cell in below)

    def _heads_a_list(self, index: int, first: int) -> bool:
        """Tell whether a row is the header of a single column, and the phrases above it are titles."""
        titles = [" ".join(row).split() for row in self.rows[first:index] if any(row)]
        cell = "".join(self.rows[index])
        set_apart = not any(self.rows[index - 1])
        if not titles or len(titles[0]) + set_apart < 2 or kind_of(cell) != TEXT or index == self.used[-1]:
            return False
        is_phrase = len(titles[0]) > max(2, len(cell.split())) and not titles[0][-1].endswith("?")
        is_name = is_column_name(cell) * (1 if " " in cell else 2) - is_column_name(titles[0][-1])
        return set_apart + is_phrase + is_name + self._is_labels(self.rows[index]) >= 2

    def _against(self, row: Row, kinds: Sequence[str] | None = None) -> tuple[list[str], int]:
        """Return the cells that fit their typed columns, and how many do not."""
        pairs = [(cell, kind) for cell, kind in zip(row, kinds or self.kinds, strict=False) if is_typed(kind)]
        seen = [(cell, found == kind) for cell, kind in pairs if (found := kind_of(cell))]
        fitting = [cell for cell, fits in seen if fits]
        return fitting, len(seen) - len(fitting)

    def _is_labels(self, row: Row) -> bool:
        """Tell whether the row has words or years wherever the rows below have numbers or dates."""
        fitting, labels = self._against(row)
        return (labels > 0 or len(fitting) > 1) and all(map(YEAR.fullmatch, fitting)) and not self.is_data(row)

    def _is_wide(self, row: Row) -> bool:
        """Tell whether the row fills enough cells to be the header or data."""
        if is_comment(row) and (len(row) != self.length or (self.length == 1 and " " in row[0])):
            return False
        if len(row) == 1 and re.fullmatch(r"(?i)sep=.?|```\w*", row[0]):
            return False
        return self.full <= 1 or filled(row) > max(1, self.full / 2)

    def _outranks(self, index: int, first: int) -> bool:
        """Tell whether a later row is the real header, and all above it a preamble such as `Account,1234`."""
        row, candidate = self.rows[index], self.rows[first]
        if filled(row) < self.full or len(row) > self.length + 1 or row == candidate or row in self.body:
            return False
        above = [other for other in range(first, index) if any(self.rows[other])]
        if len(above) == 1 and self._is_wide_title(candidate, row):
            return True
        return self._ends_a_preamble(index, above)

    def _is_wide_title(self, upper: Row, row: Row) -> bool:
        """Tell whether `upper` is a title although it is wide, as `Account,4400123` is above `Date,Amount`."""
        words = [cell for cell in row if cell]
        if not self._is_labels(row) or len(set(words) - set(upper)) < len(words) or self._are_units(words):
            return False
        if any(kind_of(cell) in (NUMBER, DATE) for cell in words) or names_groups(upper) or repeats_groups(upper):
            return False
        values = [cell for cell in upper if is_typed(kind_of(cell))]
        if values and filled(upper) < len(words):
            return not all(map(YEAR.fullmatch, values))
        is_phrase = any(len(cell.split()) >= _WORDS_IN_A_PHRASE for cell in upper)
        is_named = any(map(is_column_name, words)) and not any(map(is_column_name, upper))
        return is_named and (is_phrase or bool(values))

    def _ends_a_preamble(self, index: int, above: list[int]) -> bool:
        """Tell whether the rows `above` differ enough from a row of labels to be no part of its table."""
        row, candidate = self.rows[index], self.rows[above[0]]
        marked = all(map(self._is_remark, above)) and not self._is_remark(index)
        set_apart = not any(self.rows[index - 1])
        narrower = all(filled(self.rows[other]) < filled(row) for other in above)
        misshapen = all(len(self.rows[other]) != len(row) for other in above) and len(candidate) != self.length
        if not any(map(is_typed, self.kinds)):
            signs = marked + set_apart + narrower + misshapen + candidate[0].startswith("# ")
            return signs >= (2 if marked else 3) and len(above) <= len(self.body)
        if not (marked or set_apart or narrower or misshapen) or not self._is_labels(row):
            return False
        return marked or self._lacks_a_table(above, signs=set_apart + narrower)

    def _lacks_a_table(self, above: list[int], signs: int) -> bool:
        """Tell whether these rows are not themselves a header and data. `signs` counts what speaks for a preamble."""
        candidate = self.rows[above[0]]
        if self._is_labels(candidate) and len(candidate) == self.length:
            # It would do as the header itself, and in doubt no row is skipped.
            has_rows = len(above) > 1 and self.is_data(self.rows[above[1]])
            return not has_rows and (signs + (len(above) > 1 or self.length == 1) >= 2)
        data = (other for other in above if filled(self.rows[other]) > 2 and self.is_data(self.rows[other]))
        return len(above) == 1 or next(data, None) is None

    def _is_remark(self, index: int) -> bool:
        """Tell whether a row is a comment, `Name:` before a value, or a sentence that its commas have split."""
        cells = self.written[index]
        sentence = len(cells) > 1 and cells[1].startswith(" ") and all(cell[:1] in " " for cell in cells[2:])
        return sentence or is_comment(self.rows[index]) or is_pair(self.rows[index])

    def _belongs_above(self, upper: Row, lower: Row) -> bool:
        """Tell whether a sparse row belongs to the header: it names groups of columns, or is all of it."""
        if not any(upper) or is_comment(upper):
            return False
        if self.is_data(lower):
            lone_title = filled(upper) == 1 and self._is_first_column(upper)
            return self.is_data(upper) or not lone_title
        if len(upper) != len(lower):
            return False
        repeats = len(set(lower) - {""}) < filled(lower)
        if filled(upper) == 1:
            return repeats and not self._is_first_column(upper)
        return names_groups(upper) and (repeats or self._is_labels(lower) or self._names_the_rest(upper, lower))

    def _names_the_rest(self, upper: Row, lower: Row) -> bool:
        """Tell whether `upper` names several first columns that `lower` leaves out, and groups of those it names."""
        words = [cell for cell in lower if cell]
        if not words or has_figures(lower) or self.is_data(lower) or self._are_in_body(words):
            return False
        first = lower.index(words[0])
        named = [kind for cell, kind in zip(upper[:first], self.kinds, strict=False) if cell]
        return len(named) > 1 and EMPTY not in named and 0 < filled(upper[first:]) < len(words) - 1

    def _is_first_column(self, row: Row) -> bool:
        """Tell whether the row has a cell in the table's first column or left of it, as a title does."""
        return any(row[: next((place for place, kind in enumerate(self.kinds) if kind != EMPTY), 0) + 1])

    def _continues(self, upper: Row, index: int) -> bool:
        """Tell whether a row is a further line of the header. In doubt it is data, which loses nothing."""
        row = self.rows[index]
        if row == upper or len(row) > max(len(upper), self.length):
            return False
        if not any(map(is_typed, self.kinds)) and self._are_in_body([cell for cell in row if cell]):
            return False
        if self._divides_groups(upper, row):
            is_all_text = not any(map(is_typed, self.kinds))
            is_lower_line = self._is_labels(row) or self._names_the_rest(upper, row)
            return is_lower_line or (is_all_text and self._belongs_above(upper, row))
        return self._is_units(index) or self._names_again(upper, row)

    def _divides_groups(self, upper: Row, row: Row) -> bool:
        """Tell whether the row tells apart the columns of each group above it, as `,In,Out` does below `Day,Sum,`."""
        if repeats_groups(upper) and len(set(zip(upper, row, strict=False))) > len(set(upper)):
            return self._is_labels(row)
        fills_gaps = any(cell and not above for above, cell in zip_longest(upper, row, fillvalue=""))
        # A name with no gap after it is no group's, so words below it in a text column are data.
        under_a_name = len(upper) > 1 and all((upper[0], upper[1], row[0])) and self.kinds[:1] == [TEXT]
        return fills_gaps and not under_a_name and (self._belongs_above(upper, row) or names_groups(upper))

    def _names_again(self, upper: Row, row: Row) -> bool:
        """Tell whether the row has a word of its own over each typed column, as a survey's row of questions does."""
        words = [cell for cell, kind in zip(row, self.kinds, strict=False) if is_typed(kind) and cell]
        if not self._is_labels(row) or any(kind_of(word) != TEXT or word[0] in "<>0123456789" for word in words):
            return False
        if 2 * len(words) <= sum(map(is_typed, self.kinds)) or self._are_in_body(words):
            return False
        repeats_a_name = any(cell and cell == above for above, cell in zip(upper, row, strict=False))
        # In a sideways table, `City,Oslo,Rome` is a row like those of numbers below it.
        is_short_name = all(word[0].isupper() and len(word.split()) < _WORDS_IN_A_PHRASE for word in words)
        if is_short_name and not repeats_a_name and self.kinds[0] == TEXT and row[0] and all(upper):
            return False
        return len(set(words)) >= (2 if repeats_a_name else 3)

    def _is_units(self, index: int) -> bool:
        """Tell whether a row under the header holds units, as `kg` does in `Weight / kg / 12.5`."""
        row = self.rows[index]
        if not self._is_labels(row) or any(is_typed(kind_of(cell)) for cell in row):
            return False
        words = [cell for cell in row if cell]
        if self._are_units(words) or (len(words) == 1 and self._has_corner(row) and not self._are_in_body(words)):
            return True
        in_text_columns = [cell for cell, kind in zip(row, self.kinds, strict=False) if kind == TEXT]
        if any(in_text_columns) or self._are_in_body(words):
            return False
        like_units = self._has_corner(row) or (bool(in_text_columns) and max(map(len, words)) <= _LONGEST_UNIT)
        return len(words) > 1 and len(self.rows) - index > _FEWEST_ROWS and (len(set(words)) > 1 or like_units)

    def _are_units(self, words: Sequence[str]) -> bool:
        return all(map(_UNIT.fullmatch, words))

    def _are_in_body(self, words: Sequence[str]) -> bool:
        """Tell whether any of the words also stands among the data, as `tbc` may."""
        has_values = any(map(is_typed, self.kinds))
        rows = (other for other in self.body if not set(words).isdisjoint(other))
        return any(not has_values or bool(other[0]) or self.is_data(other) for other in rows)

    def _has_corner(self, row: Row) -> bool:
        """Tell whether the row leaves its first cell empty, although the rows of the body have a label there."""
        return not row[0] and sum(bool(other[0]) for other in self.body) >= _LABELLED_SHARE * len(self.body)


def _tidied(written: Sequence[Row]) -> list[Row]:
    """Return the rows stripped, with drawn lines empty, and with a title only once where a merged cell repeats it."""
    rows: list[Row] = [[""] if is_rule(row) else [cell.strip(PADDING) for cell in row] for row in written]
    left = min((next(place for place, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    for index, (row, below) in enumerate(pairwise([*rows, []])):
        # Further right and directly above other labels, it names a group of columns.
        if filled(row) > 1 and (text := lone_text(row)) and (row[left] or not any(below)):
            rows[index] = [text if place == row.index(text) else "" for place in range(len(row))]
    return rows


def _above_small_print(rows: Sequence[Row], used: list[int]) -> list[int]:
    """Return the used rows without those below an empty row that are all far narrower than the table above them."""
    counts = [filled(rows[index]) for index in used]
    for count in range(_FEWEST_ROWS, len(used)):
        if used[count] > used[count - 1] + 1 and 2 * max(counts[count:]) <= min(counts[count - 2 : count]):
            return used[:count]
    return used


def _likely_table(rows: list[Row]) -> list[Row]:
    """Return the rows without comments and lone cells, unless little else is there.

    Notes are lone cells, and in a small table may outnumber the rows.
    """
    plain = [row for row in rows if not (is_comment(row) or is_pair(row))] or rows
    wide = [row for row in plain if filled(row) > 1]
    return (wide if len(wide) > 1 or len(plain) <= _FEWEST_ROWS else plain) or plain


def _is_a_record(row: Row) -> bool:
    """Tell whether a file's only row is data, as `19/02/2024,Shop,Card,20.59` is by its date or its fraction."""
    kinds = [kind_of(cell) for cell in row]
    has_fraction = any(kind == NUMBER and re.search(r"[.,]\d\d", cell) for cell, kind in zip(row, kinds, strict=True))
    return has_fraction or (has_figures(row) and DATE in kinds)
