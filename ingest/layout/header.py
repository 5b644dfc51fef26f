"""Which of the first rows are titles, which are the header, and where the data begins."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, zip_longest
from statistics import mode

from ingest.layout.kinds import EMPTY, TEXT, column_kinds, is_column_name, is_rule, is_typed, kind_of
from ingest.layout.rows import YEAR, Row, filled, is_comment, is_pair, is_run, names_groups

_MOST_HEADER_ROWS = 4
_MOST_TITLES = 100
_LONGEST_UNIT = 5
_FEWEST_ROWS = 3
_BODY_CELLS = 3000
_UNIT = re.compile(r"\(.*\)|\[.*\]|[$€£¥%]|°[CF]")


class Head:
    """The first rows of a grid, stripped, judged against the last of them, which are surely not titles."""

    def __init__(self, written: Sequence[Row]) -> None:
        self.written = written
        self.rows = rows = [[""] if is_rule(row) else [cell.strip() for cell in row] for row in written]
        self.used = [index for index, row in enumerate(rows) if any(row)]
        plain = [rows[index] for index in self.used if not (is_comment(rows[index]) or is_pair(rows[index]))]
        plain = plain or [rows[index] for index in self.used]
        # Trailing notes are lone cells, and in a small table may outnumber the rows.
        wide = [row for row in plain if filled(row) > 1]
        table = wide if len(wide) > 1 or len(plain) <= 3 else plain
        table = table or plain
        body = table[max(1, len(table) // 2) :] if len(table) > 5 else table[2:] or table[1:]
        self.body = body[: max(3, _BODY_CELLS // max(map(len, body), default=1))]
        self.length = mode(map(len, body or table or [[]]))
        self.full = max((filled(row) for row in self.body or table if len(row) <= self.length), default=0)

    @cached_property
    def kinds(self) -> list[str]:
        return column_kinds(self.body)

    def start(self) -> int:
        """The first row that is not a title or a comment."""
        top = self.used[:_MOST_TITLES]
        first = next((index for index in top if self._is_wide(self.rows[index])), None)
        if first is None:
            return top[0] if top else 0
        first = next((index for index in top if index > first and self._outranks(index, first)), first)
        if self.full <= 1:
            first = next((index for index in top[:_MOST_HEADER_ROWS] if self._heads_a_list(index, first)), first)
        while first and self._belongs_above(self.rows[first - 1], self.rows[first]):
            first -= 1
        return first

    def is_data(self, row: Row) -> bool:
        """Whether the row is evidently data: its cells are of their columns' kinds, and are no run of years."""
        kinds = self.kinds if self.body else [kind_of(cell) for cell in row]
        fitting, labels = self._against(row, kinds)
        if not self.body:
            labels = kinds.count(TEXT) - 1
        if len(fitting) <= max(labels, 0):
            return not labels and self._shares_a_code(row)
        counts_up = len(fitting) > 1 and is_run(fitting)
        if all(map(YEAR.fullmatch, fitting)):
            below = [cell for other in self.body[-3:] for cell in self._against(other, kinds)[0]]
            if not any(len(cell) == 4 and cell.isdecimal() for cell in below):
                return False
            return not counts_up or (all(map(YEAR.fullmatch, below)) and is_run(below[: len(fitting)]))
        return not self._numbers_columns(row, fitting, labels)

    def header_end(self, start: int) -> int:
        end = start + 1
        while end < min(len(self.rows) - 1, start + _MOST_HEADER_ROWS) and self._continues(end):
            end += 1
        # Below a header of several rows, pandas gives the name of the index a row of its own.
        row = self.rows[end] if start + 1 < end < len(self.rows) - 1 else [""]
        is_index_name = filled(row) == 1 and row[0] and (self._is_labels(row) or is_column_name(row[0]))
        return end + bool(is_index_name)

    def _shares_a_code(self, row: Row) -> bool:
        """Whether it starts with a code such as `A001`, written as those below it are."""
        shapes = {re.sub(r"\d", "0", other[0]) for other in (row, *self.body)}
        return bool(self.body) and len(shapes) == 1 and "000" in shapes.pop()

    def _numbers_columns(self, row: Row, numbers: list[str], labels: int) -> bool:
        """Whether the row's numbers are the names of the columns: `0,1,2`, or rising sizes above measurements."""
        if not all(cell.isdecimal() and len(cell) <= 4 for cell in numbers):
            return False
        has_corner = not row[0] and all(other[0] for other in self.body)
        if is_run(numbers) and numbers[0] in ("0", "1") and ((labels > 0 and len(numbers) > 1) or has_corner):
            return True
        rises = len(numbers) > 2 and all(int(before) < int(after) for before, after in pairwise(numbers))
        below = [cell for other in self.body for cell in self._against(other)[0]]
        return rises and bool(below) and not any(cell.lstrip("-").isdecimal() for cell in below)

    def _heads_a_list(self, index: int, first: int) -> bool:
        """Whether a row is the header of a single column, and the phrases above it are titles."""
        titles = [" ".join(row).split() for row in self.rows[first:index] if any(row)]
        cell = "".join(self.rows[index])
        set_apart = not any(self.rows[index - 1])
        if not titles or len(titles[0]) + set_apart < 2 or kind_of(cell) != TEXT or index == self.used[-1]:
            return False
        is_phrase = len(titles[0]) > max(2, len(cell.split())) and not titles[0][-1].endswith("?")
        is_name = is_column_name(cell) * (1 if " " in cell else 2) - is_column_name(titles[0][-1])
        return set_apart + is_phrase + is_name + self._is_labels(self.rows[index]) >= 2

    def _against(self, row: Row, kinds: Sequence[str] | None = None) -> tuple[list[str], int]:
        """In the typed columns: the cells that fit, and how many do not."""
        pairs = [(cell, kind) for cell, kind in zip(row, kinds or self.kinds, strict=False) if is_typed(kind)]
        seen = [(cell, found == kind) for cell, kind in pairs if (found := kind_of(cell))]
        fitting = [cell for cell, fits in seen if fits]
        return fitting, len(seen) - len(fitting)

    def _is_labels(self, row: Row) -> bool:
        """Whether the row has words or years wherever the rows below have numbers or dates."""
        fitting, labels = self._against(row)
        return (labels > 0 or len(fitting) > 1) and all(map(YEAR.fullmatch, fitting)) and not self.is_data(row)

    def _is_wide(self, row: Row) -> bool:
        if is_comment(row) and (len(row) != self.length or (self.length == 1 and " " in row[0])):
            return False
        if len(row) == 1 and re.fullmatch(r"(?i)sep=.?|```\w*", row[0]):
            return False
        return self.full <= 1 or filled(row) > max(1, self.full / 2)

    def _outranks(self, index: int, first: int) -> bool:
        """Whether a later row is the real header, and all above it a preamble such as `Account,1234`."""
        row, candidate = self.rows[index], self.rows[first]
        if filled(row) < self.full or len(row) > self.length + 1 or row == candidate or row in self.body:
            return False
        above = [other for other in range(first, index) if any(self.rows[other])]
        marked = all(map(self._is_remark, above)) and not self._is_remark(index)
        set_apart = not any(self.rows[index - 1])
        narrower = all(filled(self.rows[other]) < filled(row) for other in above)
        misshapen = all(len(self.rows[other]) != len(row) for other in above) and len(candidate) != self.length
        if not any(map(is_typed, self.kinds)):
            signs = marked + set_apart + narrower + misshapen + candidate[0].startswith("# ")
            return signs >= (2 if marked else 3) and len(above) <= len(self.body)
        if not (marked or set_apart or narrower or misshapen) or not self._is_labels(row):
            return False
        if marked:
            return True
        if self._is_labels(candidate) and len(candidate) == self.length:
            # It would do as the header itself, and in doubt no row is skipped.
            has_rows = len(above) > 1 and self.is_data(self.rows[above[1]])
            return not has_rows and (set_apart + narrower + (len(above) > 1 or self.length == 1) >= 2)
        data = (other for other in above if filled(self.rows[other]) > 2 and self.is_data(self.rows[other]))
        return len(above) == 1 or next(data, None) is None

    def _is_remark(self, index: int) -> bool:
        """A comment, `Name:` before a value, or a sentence that its commas have split."""
        cells = self.written[index]
        sentence = len(cells) > 1 and cells[1].startswith(" ") and all(cell[:1] in " " for cell in cells[2:])
        return sentence or is_comment(self.rows[index]) or is_pair(self.rows[index])

    def _belongs_above(self, upper: Row, lower: Row) -> bool:
        """Whether a sparse row is part of the header: it names groups of columns, or is all the header there is."""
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
        return names_groups(upper) and (repeats or self._is_labels(lower))

    def _is_first_column(self, row: Row) -> bool:
        return any(row[: next((place for place, kind in enumerate(self.kinds) if kind != EMPTY), 0) + 1])

    def _continues(self, index: int) -> bool:
        """Whether the row is a further line of the header. In doubt it is data, which loses nothing."""
        upper, row = self.rows[index - 1], self.rows[index]
        if not any(row) or row == upper or len(row) > max(len(upper), self.length):
            return False
        fills_gaps = any(cell and not above for above, cell in zip_longest(upper, row, fillvalue=""))
        # A name with no gap after it is no group's, so words below it in a text column are data.
        under_a_name = len(upper) > 1 and all((upper[0], upper[1], row[0])) and self.kinds[:1] == [TEXT]
        if fills_gaps and not under_a_name and (self._belongs_above(upper, row) or names_groups(upper)):
            return self._is_labels(row) or (not any(map(is_typed, self.kinds)) and self._belongs_above(upper, row))
        if not self._is_labels(row) or any(is_typed(kind_of(cell)) for cell in row):
            return False
        words = [cell for cell in row if cell]
        if all(map(_UNIT.fullmatch, words)):
            return True
        in_text_columns = [cell for cell, kind in zip(row, self.kinds, strict=False) if kind == TEXT]
        if any(in_text_columns) or any(word in other for word in set(words) for other in self.body):
            return False
        has_corner = not row[0] and all(other[0] for other in self.body)
        like_units = has_corner or (bool(in_text_columns) and max(map(len, words)) <= _LONGEST_UNIT)
        return len(words) > 1 and len(self.rows) - index > _FEWEST_ROWS and (len(set(words)) > 1 or like_units)
