"""Finds the rows that may be totals, and proves them by summing the rows around them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial
from operator import add, sub

import polars as pl

from ingest.column_types.series import fill_gaps, null_unless
from ingest.layout.grid import Grid
from ingest.layout.kinds import DATE, NUMBER, kind_of
from ingest.layout.layout import Layout
from ingest.outline import Total

_WORDS = (
    r"(?:sub-?|sous-|grand|sub)?total(?:s|e|es|t|en|i)?|totaux|(?:sub|eind)?totaal|sum|\w*summe|summa|suma|somme|soma"
    r"|gesamt\w*|insgesamt|razem|celkem|összesen|toplam|yhteensä|i alt|итого|всего"
)
_SIGNS = "合計|合计|总计|総計|小計|小计|합계|소계"
_BARE_TOTAL = rf"(?i)^\W*(?:(?:grand|sub|overall) )?(?:{_WORDS}|{_SIGNS})(?: general| général)?\W*$"
_TOTAL = rf"(?i)^\W*(?:\S+\s+)?(?:{_WORDS})\b|\b(?:{_WORDS})\W*(?:\(.*\))?$|{_SIGNS}|^\s*\*+\s*$"
_BALANCE = (
    r"(?i)^\W*(?:(?:opening|closing|starting|beginning|ending|previous|new|final) balance|balance (?:brought|carried"
    r"|b/f|c/f|forward|as|at|on)\b|(?:brought|carried) forward|(?:anfangs|end|begin|eind|schluss)saldo|saldo\b|solde\b"
    r"|(?:alter|neuer) (?:kontostand|saldo))"
)
_STEMS = [
    *("tota", "sum", "som", "gesamt", "razem", "celkem", "sszesen", "toplam", "yhteens", "i alt", "*"),
    *("того", "ТОГО", "сего", "СЕГО", "計", "计", "계", "balance", "forward", "sald", "solde", "kontostand"),
]
"""Each label of a total or a balance contains one of these, which are far quicker to search for."""
_LONGEST_LABEL = 80
_SEARCHED_COLUMNS = 2
_MOST_ROUNDING_STEPS = 10
_MOST_GROUPS = 200
"""A subtotal is tried against the rows since each of so many earlier breaks, and against all rows."""
_MOST_GROUPS_WITHOUT_WORD = 8


class TotalSign(IntEnum):
    """What suggests that a row is a total. The weaker the sign is, the more the sums have to prove."""

    BREAK = 0
    """It is no total, but a group of rows may end here."""
    PLACE = 1
    """It is the first or last row of a group, and is named like any other."""
    SOME_LABELS_MISSING = 2
    NO_LABEL = 3
    WORD = 4
    """Its label has a word for a total, as `North total` does, but so does `Total Energies`."""
    CATEGORY = 5
    """It has `Total` in one column and is otherwise like any row, as in `Leeds,2024,Total,512`."""
    LABEL = 6
    DECLARED = 7


_DIGITS_NEEDED = {TotalSign.PLACE: 8, TotalSign.SOME_LABELS_MISSING: 5, TotalSign.NO_LABEL: 2}
"""So many digits must agree to rule out chance, where no word says that a row is a total."""


def labelled_rows(grid: Grid, layout: Layout, *, quickly: bool = False) -> tuple[dict[int, TotalSign], list[int]]:
    """Return the rows that are labelled as totals, and those that state a balance and have no date."""
    frame = grid.frame
    if not layout.amounts or (found := _rows_with_a_stem(frame, layout, quickly)).is_empty():
        return {}, []
    cells = pl.nth(_present({layout.columns.start, *layout.text_columns, *layout.label_columns}, frame))
    labels = [pl.nth(position) for position in _present(layout.label_columns, frame)]

    def says(pattern: str) -> pl.Expr:
        return pl.any_horizontal(cells.str.contains(pattern) & (cells.str.len_chars() <= _LONGEST_LABEL))

    lacks_label = pl.any_horizontal(False, *(each.is_null() | (each.str.strip_chars() == "") for each in labels))
    is_typed_first = layout.kinds[layout.columns.start : layout.columns.start + 1] in ((DATE,), (NUMBER,))
    is_odd = lacks_label | (pl.nth(layout.columns.start).str.contains(_TOTAL) & is_typed_first)
    sign = (
        pl.when(says(_TOTAL) & is_odd)
        .then(TotalSign.LABEL.value)
        .when(says(_BARE_TOTAL))
        .then(TotalSign.CATEGORY.value if len(labels) > 1 else TotalSign.LABEL.value)
        .when(
            says(_TOTAL)
            & (says(r"(?i)(sub-?|grand )total") | (len(labels) <= 1) | pl.nth(layout.columns.start).is_null())
        )
        .then(TotalSign.WORD.value)
    )
    dates = [pl.nth(at) for at in _present(layout.date_columns, frame)]
    has_date = pl.any_horizontal(not dates, *(each.str.contains(r"^\W*\d|\d{4}$").fill_null(False) for each in dates))
    rows = frame[found].select(index=found, sign=sign, is_balance=says(_BALANCE) & ~has_date)
    rows = rows.filter(~pl.col("index").is_in(list(grid.faults)))
    totals = rows.filter(pl.col("sign").is_not_null()).select("index", "sign").iter_rows()
    return {index: TotalSign(sign) for index, sign in totals}, rows.filter("is_balance")["index"].to_list()


def _present(positions: Iterable[int], frame: pl.DataFrame) -> list[int]:
    return sorted(position for position in positions if position < frame.width)


def _rows_with_a_stem(frame: pl.DataFrame, layout: Layout, quickly: bool) -> pl.Series:
    """Return the rows that deserve a closer look. This runs on every block, so it reads few of the cells.

    A label stands in the first columns of text, unless the row leaves the table's first label out. To go `quickly`
    through a long file whose start had no total, only the first column is searched in rows that have that label.
    """
    first, texts = layout.columns.start, _present(layout.text_columns, frame)
    found = [pl.Series(dtype=pl.UInt32)]

    def search(position: int, rows: pl.Series | None = None) -> None:
        cells = frame.to_series(position) if rows is None else frame.to_series(position).gather(rows)
        hits = cells.str.contains_any(_STEMS, ascii_case_insensitive=True).arg_true()
        found.append(hits if rows is None else rows.gather(hits))

    searched = [position for position in texts[:_SEARCHED_COLUMNS] if position == first or not quickly]
    for position in searched:
        search(position)
    if first not in texts and first < frame.width:
        search(first, (~frame.to_series(first).is_between(pl.lit("0"), pl.lit(":"))).arg_true())
    for key in _present(layout.label_columns[:1], frame):
        if frame.to_series(key).has_nulls():
            unlabelled = frame.to_series(key).is_null().arg_true()
            for position in set(texts) - set(searched):
                search(position, unlabelled)
    return pl.concat(found).unique().sort()


def unlabelled_rows(grid: Grid, layout: Layout) -> dict[int, TotalSign]:
    """Return the rows that have numbers but lack some of the labels that other rows have."""
    labels = _present(layout.label_columns, grid.frame)
    numbers = _present({position for position, _ in layout.amounts} - set(labels), grid.frame)
    if not numbers or not any(grid.frame.to_series(position).has_nulls() for position in labels):
        return {}
    missing = pl.sum_horizontal(pl.nth(labels).is_null())
    rows = grid.frame.select(missing=missing, has_number=pl.any_horizontal(pl.nth(numbers).is_not_null()))
    found = rows.with_row_index().filter(pl.col("missing") > 0, "has_number").select("index", "missing")
    return {
        index: TotalSign.NO_LABEL if count == len(labels) else TotalSign.SOME_LABELS_MISSING
        for index, count in found.iter_rows()
    }


def is_outsized(grid: Grid, index: int, others: list[int], layout: Layout) -> bool:
    """Tell whether a row is as large as the `others` together in most columns of numbers, as their total would be."""
    marks = dict(reversed(layout.amounts))
    cells = grid.cells(index)
    places = [place for place in _present(marks, grid.frame) if kind_of(cells[place]) == NUMBER]
    if len(others) < 2 or not places:
        return False
    rows = amounts(grid.frame[[index, *others]], [(place, marks[place]) for place in places])
    outsized = rows.select((pl.all().first() > 0) & (pl.all().first() * 1.01 >= pl.all().slice(1).sum())).row(0)
    return 2 * outsized.count(True) > len(places)


def amounts(frame: pl.DataFrame, columns: Sequence[tuple[int, str]]) -> pl.DataFrame:
    """Return the numbers in these columns, each of which is given by its position and its decimal mark."""
    found = {}
    for mark in {mark for _, mark in columns}:
        positions = [position for position, its_mark in columns if its_mark == mark]
        # The columns are read end to end as one, so that a wide table takes no more steps than a narrow one.
        numbers = _numbers_in(pl.concat([frame.to_series(position) for position in positions]), mark)
        for count, position in enumerate(positions):
            found[position, mark] = numbers.slice(count * frame.height, frame.height).alias(f"{position}{mark}")
    return pl.DataFrame([found[each] for each in columns])


def _numbers_in(cells: pl.Series, mark: str) -> pl.Series:
    """Return the cells' numbers. Most are plain, so only the others are searched with patterns."""
    plain = cells.cast(pl.Float64 if mark == "." else pl.Int64, strict=False).cast(pl.Float64)
    numbers = fill_gaps(plain, cells, partial(_dressed_numbers, mark=mark))
    return null_unless(numbers, numbers.is_finite())


def _dressed_numbers(cells: pl.Series, mark: str) -> pl.Series:
    """Return the cells' numbers, however each is dressed. A total often has a currency sign that its rows lack."""
    cell = pl.first()
    digits = cell.str.replace_all(rf"[^0-9{mark}]", "").str.replace(",", ".", literal=True)
    is_amount = cell.str.contains(r"^[^\pL\d]*(?:[A-Z]{3})?[^\pL\d]*\d[\d\s.,'’]*[^\pL\d]*(?:[A-Z]{3})?\s*$")
    sign = pl.when(cell.str.contains(r"^\D*[-−(]|-\s*$")).then(-1).otherwise(1)
    return cells.to_frame().select(pl.when(is_amount).then(digits.cast(pl.Float64, strict=False) * sign)).to_series()


Sums = tuple[float, ...]
"""For each of a layout's `amounts` its sum, then for each how many values are not zero, and last the number of rows."""


@dataclass
class Landmark:
    """A row that may be a total, or where a group may end."""

    index: int
    sign: TotalSign
    cells: Sequence[str]
    own: Sums
    before: Sums
    """The sums of the rows above it, without any that are labelled as totals."""
    total: Total | None = None
    """What the sums have proved it to be."""
    is_subtracted: bool = False
    """It is a total without a label, and has been taken out of the sums below it."""


def landmarks(
    windows: Iterable[tuple[int, Grid, pl.Series]], signs: dict[int, TotalSign], layout: Layout
) -> Iterator[Landmark]:
    """Yield a landmark for each row with a sign, and one for the table's end.

    Each window comes with the index of its first row, and with those of its rows that hold no data.
    """
    done: Sums = (0.0,) * (2 * len(layout.amounts) + 1)
    end = layout.top
    for start, grid, skipped in windows:
        end = start + grid.height
        marked = sorted(index - start for index in signs if start <= index < end)
        own = amounts(grid.frame, layout.amounts).fill_null(0)
        own = own.with_columns((pl.all() != 0).cast(pl.Float64).name.suffix(" count"), rows=1.0)
        weights = pl.repeat(1.0, grid.height, eager=True).scatter(skipped, 0.0)
        weights = weights.scatter([index for index in marked if signs[index + start] >= TotalSign.WORD], 0.0)
        counted = own.select(pl.all() * weights)
        before = counted.select(pl.all().cum_sum().shift(fill_value=0))[marked]
        for index, values, sums in zip(marked, own[marked].iter_rows(), before.iter_rows(), strict=True):
            sign = signs[index + start]
            yield Landmark(index + start, sign, grid.cells(index) if sign else (), values, _plus(done, sums))
        done = _plus(done, counted.sum().row(0))
    yield Landmark(end, TotalSign.BREAK, (), (0.0,) * len(done), done)


def _plus(one: Sums, other: Sums) -> Sums:
    return tuple(map(add, one, other))


def _minus(one: Sums, other: Sums) -> Sums:
    return tuple(map(sub, one, other))


def may_sum_rows_below(index: int, sign: TotalSign, layout: Layout) -> bool:
    """Tell whether a row may be a total that stands above its rows. Any other can only sum the rows above it."""
    return sign >= TotalSign.WORD or (sign != TotalSign.BREAK and index == layout.top)


@dataclass(frozen=True)
class _Start:
    """A row at which a group may start, with the sums of the rows above it."""

    index: int
    sums: Sums
    doubtful: Sums
    """The sums of the rows above that are labelled as totals but are none, and so may count as data."""


@dataclass
class Prover:
    """Goes down a table's landmarks, and tries each possible total against the groups of rows next to it."""

    layout: Layout
    marks: list[Landmark]
    _starts: list[_Start] = field(default_factory=list)

    def totals(self) -> list[Total]:
        """Return the rows that the sums prove to be totals, and those that look like totals but do not add up."""
        self._prove_from_above()
        proven = sum(mark.total is not None for mark in self.marks)
        for position, mark in enumerate(self.marks):
            if may_sum_rows_below(mark.index, mark.sign, self.layout):
                mark.total = mark.total or self._prove_from_below(mark, position)
        if sum(mark.total is not None for mark in self.marks) > proven:
            self._prove_from_above()  # A grand total may sum groups whose own totals stand above them.
        self._keep_categories_together()
        has_subtotals = any(mark.total for mark in self.marks if mark.sign == TotalSign.WORD)
        found = (mark.total or self._unproven(mark, has_subtotals) for mark in self.marks)
        return [total for total in found if total]

    def _keep_categories_together(self) -> None:
        """Keep every row of the category `Total` if several do not add up, since half a category would mislead."""
        categories = [mark for mark in self.marks if mark.sign == TotalSign.CATEGORY]
        if sum(mark.total is None for mark in categories) > 1:
            for mark in categories:
                mark.total = mark.total and replace(mark.total, is_left_out=False, is_grand=False)

    def _prove_from_above(self) -> None:
        """Prove the totals that stand below their rows."""
        unlabelled = doubtful = zero = (0.0,) * len(self.marks[0].own)
        self._starts = [_Start(self.layout.top, zero, zero)]
        for mark in self.marks:
            mark.before = _minus(mark.before, unlabelled)
            if mark.sign and not mark.total:
                mark.total = _best(self._groups_above(mark, doubtful))
            if mark.total and mark.sign < TotalSign.WORD and not mark.is_subtracted:
                unlabelled, mark.is_subtracted = _plus(unlabelled, mark.own), True
            elif not mark.total and mark.sign >= TotalSign.WORD:
                doubtful = _plus(doubtful, mark.own)
            if mark.total or not mark.sign or mark.sign >= TotalSign.WORD:
                self._starts.append(_Start(mark.index + 1, mark.before, doubtful))

    def _groups_above(self, mark: Landmark, doubtful: Sums) -> Iterator[Total | None]:
        most = _MOST_GROUPS if mark.sign >= TotalSign.WORD else _MOST_GROUPS_WITHOUT_WORD
        latest = self._starts[max(1, len(self._starts) - most) :]
        for start in (*reversed(latest), self._starts[0]):
            sums = _minus(mark.before, start.sums)
            yield self._compare(mark, sums, start.index, mark.index)
            if doubtful != start.doubtful:
                yield self._compare(mark, _plus(sums, _minus(doubtful, start.doubtful)), start.index, mark.index)

    def _prove_from_below(self, mark: Landmark, position: int) -> Total | None:
        """Prove a total that stands above its rows."""
        above = mark.before if mark.sign >= TotalSign.WORD else _plus(mark.before, mark.own)
        later = (*self.marks[position + 1 : position + 1 + _MOST_GROUPS], self.marks[-1])
        ends = (end for end in later if end.total or not end.sign or end.sign >= TotalSign.WORD)
        return _best(self._compare(mark, _minus(end.before, above), mark.index + 1, end.index) for end in ends)

    def _compare(self, mark: Landmark, sums: Sums, start: int, stop: int) -> Total | None:
        """Return the total that the row is, if it agrees well enough with the sums of the rows from `start` on."""
        count, columns = round(sums[-1]), self.layout.amounts
        agreeing: dict[int, int] = {}
        for number, (position, decimal_mark) in enumerate(columns if count else ()):
            if _agrees(mark.cells[position], decimal_mark, mark.own[number], sums[number], count):
                is_proof = mark.own[number] and (mark.sign >= TotalSign.WORD or sums[len(columns) + number] > 1)
                agreeing[position] = len(re.sub(r"\D", "", mark.cells[position]).lstrip("0")) if is_proof else 0
        if not agreeing or not _is_proof(mark.sign, list(agreeing.values()), len(self._numbers(mark)), count):
            return None
        # A number that is nearer to the rows' average than to their sum is an average or a rate.
        differing = {
            position
            for (position, _), value, amount in zip(columns, mark.own, sums, strict=False)
            if position in self._numbers(mark) and abs(value - amount) < abs(value - amount / count) / 2
        }
        return Total(
            row=mark.index + 1,
            first_row=start + 1,
            last_row=stop,
            adds_up=self._keys(agreeing),
            differs=self._keys(differing - set(agreeing)),
            row_count=count,
        )

    def _unproven(self, mark: Landmark, has_subtotals: bool) -> Total | None:
        """Return what to say of a row that sums no group: nothing, unless it looks like a total."""
        if mark.sign == TotalSign.DECLARED:
            return Total(row=mark.index + 1)
        if (mark.sign > TotalSign.WORD or (mark.sign == TotalSign.WORD and has_subtotals)) and (
            numbers := self._numbers(mark)
        ):
            return Total(row=mark.index + 1, differs=self._keys(numbers), is_left_out=False)
        return None

    def _numbers(self, mark: Landmark) -> set[int]:
        """Return the columns in which the row has a number that could be a sum."""
        cells = ((position, mark.cells[position]) for position, _ in self.layout.amounts)
        return {position for position, cell in cells if "%" not in cell and kind_of(cell) == NUMBER}

    def _keys(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.layout.field(position).key for position in sorted(positions))


def _best(totals: Iterable[Total | None]) -> Total | None:
    """Return the first of the proofs that hold in the most columns."""
    best = None
    for total in filter(None, totals):
        if not total.differs and len(total.adds_up) > 1:
            return total
        best = total if best is None or len(total.adds_up) > len(best.adds_up) else best
    return best


def _agrees(written: str, mark: str, value: float, amount: float, count: int) -> bool:
    """Tell whether a total is this sum. Fractions are rounded one by one for print, so it may be a little off."""
    if abs(value - amount) > 1 + abs(value) * 1e-9 or not re.search(r"\d", written):
        return False
    fraction = re.search(rf"[{mark}](\d+)", written)
    slack: float = min(count, _MOST_ROUNDING_STEPS) / 2 * 10 ** -len(fraction[1]) if fraction else 0
    return abs(value - amount) <= slack + abs(value) * 1e-9 + 1e-9


def _is_proof(sign: TotalSign, digits: list[int], numbers: int, count: int) -> bool:
    """Tell whether chance is ruled out.

    `digits` has the length of each number that agrees, out of the row's `numbers`. They sum `count` rows.
    """
    if sign < TotalSign.WORD:
        has_enough_columns = len(digits) > 1 or sign > TotalSign.PLACE
        return has_enough_columns and 2 * len(digits) > numbers and sum(digits) >= _DIGITS_NEEDED[sign]
    if len(digits) >= numbers:
        return sign > TotalSign.WORD or sum(digits) > (count == 1)
    return count > 1 and sum(digits) >= (1 if 2 * len(digits) >= numbers else 3)
