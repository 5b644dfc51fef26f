"""Proves which rows are totals by summing the rows around them, and tells which the file leaves open."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, permutations

from ingest.layout.kinds import NUMBER, kind_of
from ingest.layout.landmarks import Landmark, Sums, may_sum_rows_below, minus, plus
from ingest.layout.layout import Layout
from ingest.layout.totals import (
    AVERAGE,
    EVERYTHING,
    GROUP_AVERAGE,
    RATIO,
    RESULT,
    STATISTIC,
    TotalSign,
    is_plainly_a_total,
    names_a_total,
    significant_digits,
)
from ingest.outline import Total

_MOST_ROUNDING_STEPS = 10
_MOST_ROUNDING_SHARE = 0.005
_MOST_GROUPS = 200
"""A subtotal is tried against the rows since each of so many earlier breaks, and against all rows."""
_MOST_GROUPS_WITHOUT_WORD = 8
_MOST_OPERANDS = 4
"""A row such as `Net profit` is tried against the differences between so many totals above it."""
_MOST_WRONG_TOTALS = 20
_LARGEST_RATIO = 100
_DIGITS_NEEDED = {TotalSign.PLACE: 8, TotalSign.SOME_LABELS_MISSING: 5, TotalSign.NO_LABEL: 2}
"""So many digits must agree to rule out chance, where no word says that a row is a total."""
_SIGNIFICANT_DIGITS_NEEDED = 4
"""So many of those digits must be no mere zeros, where a row is named like any other."""
_DIGITS_OF_A_DIFFERENCE = 4
"""So many digits, apart from zeros, prove a row that is labelled as a result."""
_DIGITS_NEEDED_WITH_HINT = 3
"""So many are enough where a row's label or place hints at a total."""

_MAY_BE_CHANCE = "It equals the sum of the rows next to it, but that may be a coincidence."
_DOES_NOT_ADD_UP = "It is not the sum of the rows next to it, though it looks like the file's other totals."
_NEARLY_ADDS_UP = "It is nearly the sum of the other rows."
_MAY_BE_SUMMARY = "It is below the last total, and is labelled as a summary."

_Shape = tuple[bool, ...]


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
    above_their_rows: Container[int] = ()
    """The totals that are known to sum rows below them."""
    has_groups: bool = False
    """Some rows are known to sum a group, so a labelled total that does not add up is worth a question."""
    _starts: list[_Start] = field(default_factory=list)
    _counting_doubtful: set[Total] = field(default_factory=set)
    """The proofs that hold only if the unproven totals among their rows are data."""

    def totals(self) -> list[Total]:
        """Return the rows that the sums prove to be totals, and those that look like totals but are not proved."""
        self._recognise_subtotals_by_shape()
        self._prove_from_above()
        proven = len(self._proven())
        for position, mark in enumerate(self.marks):
            if may_sum_rows_below(mark.index, mark.sign, self.layout):
                mark.total = mark.total or self._prove_from_below(mark, position)
        # A grand total may sum groups whose own totals stand above them, or count a row that seemed to be a total.
        if len(self._proven()) > proven:
            self._prove_from_above()
        if self._withdraw_coincidences():
            self._prove_from_above()
        if self._prove_differences():
            self._prove_from_above()
        self._label_statistics()
        self._prove_zeros()
        self._keep_categories_together()
        found = [total for _, total in self._proven()] + list(self._unproven())
        return sorted(found, key=lambda total: total.row)

    def _proven(self) -> list[tuple[Landmark, Total]]:
        return [(mark, mark.total) for mark in self.marks if mark.total]

    def _recognise_subtotals_by_shape(self) -> None:
        """Treat rows that lack the same labels as labelled totals, if most of them sum the rows above them.

        Together they rule out chance where one alone cannot, as in a group of one row or with small numbers.
        """
        zero = (0.0,) * len(self.marks[0].own)
        tried: Counter[_Shape] = Counter()
        digits: dict[_Shape, list[int]] = defaultdict(list)
        since: dict[_Shape, Sums] = {}
        after_break = after_previous = zero
        for mark in self.marks:
            if not mark.sign or mark.sign >= TotalSign.WORD:
                after_break = after_previous = mark.before
                since.clear()
            elif mark.sign > TotalSign.PLACE:
                shape = self._shape(mark)
                groups = [minus(mark.before, start) for start in (since.get(shape, after_break), after_previous)]
                if round(groups[0][-1]):  # A row directly below a subtotal may be a total of a higher level.
                    tried[shape] += 1
                    digits[shape] += sorted(self._telling_digits(mark, groups))[-1:]
                since[shape] = after_previous = plus(mark.before, mark.own)
        shapes = {
            shape
            for shape, found in digits.items()
            if 1 < tried[shape] <= 2 * len(found) and sum(found) >= _DIGITS_NEEDED[TotalSign.SOME_LABELS_MISSING]
        }
        recognised = zero
        for mark in self.marks if shapes else ():
            mark.before = minus(mark.before, recognised)
            if TotalSign.PLACE < mark.sign < TotalSign.WORD and self._shape(mark) in shapes:
                mark.sign, mark.is_known_by_shape = TotalSign.LABEL, True
                recognised = plus(recognised, mark.own)

    def _shape(self, mark: Landmark) -> _Shape:
        """Return which of its labels and details a row has."""
        details = (mark.cells[position] for position in self.layout.detail_columns if position < len(mark.cells))
        return tuple(map(bool, (*mark.labels, *details)))

    def _telling_digits(self, mark: Landmark, groups: list[Sums]) -> Iterator[int]:
        """Yield, for each group that a row agrees with in most columns, how many digits speak against chance.

        A single digit agrees too often to count. So does most of a copy of one row, since data repeats itself too.
        """
        for sums in groups:
            agreeing = self._agreeing(mark, sums, round(sums[-1]))
            if agreeing and 2 * len(agreeing) > len(self._numbers(mark)):
                count = sum(_digits(mark.cells[position]) for position in agreeing)
                if round(sums[-1]) == 1:
                    yield int(count >= _DIGITS_NEEDED_WITH_HINT)
                else:
                    yield count if count > 1 else 0

    def _withdraw_coincidences(self) -> bool:
        """Take back the proofs that rest on one coincidence, and tell whether there were any."""
        sums = [(mark, total) for mark, total in self._proven() if not total.is_summary]
        support = Counter(mark.has_own_labels for mark, total in sums if total.row_count > 1)
        # Among many rows of a company called Total, a few will agree with a sum.
        if 2 * support[True] <= sum(mark.has_own_labels and mark.sign >= TotalSign.WORD for mark in self.marks):
            support[True] = 0
        widest = max((total for _, total in sums), key=lambda total: total.row_count, default=None)
        withdrawn = False
        for mark, total in sums:
            has_peers = support[mark.has_own_labels] > (total.row_count > 1)
            is_passed_over = bool(widest and widest.first_row <= total.row <= widest.last_row)
            if not (has_peers or is_passed_over) and self._may_be_chance(mark, total):
                mark.coincidence, mark.total, withdrawn = total, None, True
        return withdrawn

    def _may_be_chance(self, mark: Landmark, total: Total) -> bool:
        """Tell whether a row may be data that happens to agree with a sum, as that of a company called Total may."""
        if mark.is_known_by_shape:
            return total.row_count == 1
        if mark.sign == TotalSign.PLACE and not any(map(names_a_total, mark.labels)):
            return self._digits_against_chance(mark, total) < _SIGNIFICANT_DIGITS_NEEDED
        if not TotalSign.WORD <= mark.sign < TotalSign.DECLARED or not all(mark.labels):
            return False
        if any(map(is_plainly_a_total, mark.labels)) or self._has_word_in_place_of_value(mark):
            return False
        cells = [mark.cells[place] for place in self._numbers(mark) if self.layout.field(place).key in total.adds_up]
        digits = sum(significant_digits(cell) for cell in cells)
        is_long = digits >= _DIGITS_NEEDED[TotalSign.SOME_LABELS_MISSING]
        if mark.has_own_labels:
            return total.row_count == 1 or len(cells) < 2 or not is_long
        is_telling = total.row_count > 1 and (len(cells) > 1 or digits >= _DIGITS_NEEDED_WITH_HINT)
        return not (is_long or is_telling or self._covers_table(total))

    def _has_word_in_place_of_value(self, mark: Landmark) -> bool:
        """Tell whether the word for a total stands in a column of dates or numbers."""
        values = {*self.layout.date_columns, *(position for position, _ in self.layout.amounts)}
        return any(names_a_total(mark.cells[position]) for position in values.intersection(self.layout.label_columns))

    def _covers_table(self, total: Total) -> bool:
        return total.row_count >= round(self.marks[-1].before[-1])

    def _keep_categories_together(self) -> None:
        """Keep every row of the category `Total` if most do not add up, since half a category would mislead."""
        categories = [mark for mark in self.marks if mark.sign == TotalSign.CATEGORY and not mark.has_own_labels]
        if sum(mark.total is None for mark in categories) > max(_MOST_WRONG_TOTALS, len(categories) / 2):
            for mark in categories:
                mark.total = replace(mark.total or self._mismatch(mark), is_left_out=False, is_grand=False)

    def _prove_from_above(self) -> None:
        """Prove the totals that stand below their rows."""
        unlabelled = doubtful = zero = (0.0,) * len(self.marks[0].own)
        self._starts = [_Start(self.layout.top, zero, zero)]
        above: list[Landmark] = []
        for mark in self.marks:
            mark.before = minus(mark.before, unlabelled)
            if mark.sign and not mark.total and not mark.coincidence and mark.index not in self.above_their_rows:
                mark.total = self._best(mark, self._groups_above(mark, doubtful)) or self._summary(mark, above)
            if mark.total and mark.sign < TotalSign.WORD and not mark.is_subtracted:
                unlabelled, mark.is_subtracted = plus(unlabelled, mark.own), True
            elif not mark.total and mark.sign >= TotalSign.WORD:
                doubtful = plus(doubtful, mark.own)
            if mark.total or not mark.sign or mark.sign >= TotalSign.WORD:
                self._starts.append(_Start(mark.index + 1, mark.before, doubtful))
            if mark.total:
                above = [*above[1 - _MOST_OPERANDS :], mark]

    def _groups_above(self, mark: Landmark, doubtful: Sums) -> Iterator[Total | None]:
        most = _MOST_GROUPS if mark.sign >= TotalSign.WORD else _MOST_GROUPS_WITHOUT_WORD
        for start in self._latest_starts(most):
            sums = minus(mark.before, start.sums)
            yield self._compare(mark, sums, start.index, mark.index)
            if doubtful != start.doubtful:
                total = self._compare(mark, plus(sums, minus(doubtful, start.doubtful)), start.index, mark.index)
                self._counting_doubtful.update([total] if total else [])
                yield total

    def _latest_starts(self, most: int) -> list[_Start]:
        """Return the latest starts of groups, going upwards, and then the table's own."""
        return [*reversed(self._starts[max(1, len(self._starts) - most) :]), self._starts[0]]

    def _summary(self, mark: Landmark, above: list[Landmark]) -> Total | None:
        """Prove a row to be the average of a group, or what is left of one of the totals `above` it."""
        is_summary = self._is_average(mark, above) or self._is_result_of(mark, above)
        return Total(row=mark.index + 1, is_summary=True) if is_summary else None

    def _is_average(self, mark: Landmark, above: list[Landmark]) -> bool:
        """Tell whether a row is labelled as an average, and is that of a group in most of its columns."""
        is_set_apart = not all(self._shape(mark)) or any(total.index == mark.index - 1 for total in above)
        if _says(mark, AVERAGE) or (is_set_apart and _says(mark, GROUP_AVERAGE)):
            groups = (minus(mark.before, start.sums) for start in self._latest_starts(_MOST_GROUPS_WITHOUT_WORD))
            for sums in (sums for sums in groups if round(sums[-1]) > 1):
                averages = tuple(amount / round(sums[-1]) for amount in sums)
                if 2 * len(self._agreeing(mark, averages, 1, is_rounded=True)) > len(self._numbers(mark)):
                    return True
        return False

    def _is_result_of(self, mark: Landmark, above: list[Landmark]) -> bool:
        """Tell whether a row is the difference of two totals, or the last total with or without the rows since."""
        # If `Gross pay` seems to sum the rows down to `Net pay`, the same sum cannot prove `Net pay` as well.
        if not above or mark.has_own_labels or (above[-1].total and above[-1].total.last_row > mark.index):
            return False
        numbers, since = self._numbers(mark), minus(mark.before, above[-1].before)
        if _says(mark, RESULT) and round(since[-1]):
            results = [minus(above[-1].own, since), plus(above[-1].own, since)]
        else:
            results = [] if round(since[-1]) else [minus(one.own, other.own) for one, other in permutations(above, 2)]
        needed = 1 if _says(mark, RESULT) else _DIGITS_NEEDED[TotalSign.SOME_LABELS_MISSING]
        for result in results:
            agreeing = self._agreeing(mark, result, 2)
            if agreeing >= numbers and sum(_digits(mark.cells[position]) for position in agreeing) >= needed:
                return True
        return False

    def _prove_differences(self) -> bool:
        """Beside proven totals, prove rows such as `Gross profit` that take some ordinary rows from another.

        Tell whether there were any.
        """
        if not any(mark.total or mark.sign == TotalSign.DECLARED for mark in self.marks):
            return False
        found, start = False, self.layout.top
        for mark in self.marks:
            if not mark.total and mark.sign == TotalSign.PLACE and self._is_what_is_left(mark, mark.index - start):
                mark.total, found = Total(row=mark.index + 1, is_summary=True), True
            if mark.total or mark.sign == TotalSign.DECLARED:
                start = mark.index + 1
        return found

    def _is_what_is_left(self, mark: Landmark, count: int) -> bool:
        """Tell whether a row is one of the `count` rows above it, less all those between them."""
        numbers = self._numbers(mark)
        if sum(significant_digits(mark.cells[position]) for position in numbers) < _DIGITS_OF_A_DIFFERENCE:
            return False
        upwards = mark.rows_above[:count]
        pairs = zip(upwards[1:], accumulate(upwards, plus), strict=False)
        return any(any(rest) and self._agreeing(mark, minus(first, rest), 2) >= numbers for first, rest in pairs)

    def _label_statistics(self) -> None:
        """Label rows such as `Max` that stand in one run with a total and a proven average."""
        for run in self._runs() if any(mark.total for mark in self.marks) else ():
            proven = [mark.total for mark in run if mark.total]
            if any(total.is_summary for total in proven) and len(proven) > 1:
                for mark in run:
                    if _says(mark, STATISTIC) and not mark.has_own_labels:
                        mark.total = mark.total or Total(row=mark.index + 1, is_summary=True)

    def _prove_zeros(self) -> None:
        """Beside proven totals, prove one of only zeros whose group has only zeros too, or has no rows at all."""
        peers = {mark.has_own_labels for mark, _ in self._proven()}
        for above, mark in pairwise(self.marks):
            is_labelled = TotalSign.WORD <= mark.sign < TotalSign.DECLARED and _is_like_peers(mark, peers)
            if is_labelled and not mark.total and self._numbers(mark) and not any(mark.own[:-1]):
                is_empty = not round(minus(mark.before, above.before)[-1]) and not above.sign
                if is_empty or not any(mark.neighbour):
                    mark.total = Total(row=mark.index + 1, is_summary=True)

    def _runs(self) -> list[list[Landmark]]:
        """Return the runs of totals and of rows labelled as summaries that no other row interrupts."""
        runs: list[list[Landmark]] = []
        following = None
        for mark in self.marks:
            if not mark.sign or mark.total or _says(mark, STATISTIC) or _says(mark, RESULT):
                if mark.index != following:
                    runs.append([])
                runs[-1].append(mark)
                following = mark.index + 1
        return runs

    def _prove_from_below(self, mark: Landmark, position: int) -> Total | None:
        """Prove a total that stands above its rows."""
        above = mark.before if mark.sign >= TotalSign.WORD else plus(mark.before, mark.own)
        later = (*self.marks[position + 1 : position + 1 + _MOST_GROUPS], self.marks[-1])
        ends = (end for end in later if end.total or not end.sign or end.sign >= TotalSign.WORD)
        return self._best(
            mark, (self._compare(mark, minus(end.before, above), mark.index + 1, end.index) for end in ends)
        )

    def _best(self, mark: Landmark, totals: Iterable[Total | None]) -> Total | None:
        """Return the first of the proofs that hold in the most columns."""
        best = None
        for total in filter(None, totals):
            if not total.differs and len(total.adds_up) >= min(2, len(self._numbers(mark))):
                return total
            best = total if best is None or len(total.adds_up) > len(best.adds_up) else best
        return best

    def _agreeing(self, mark: Landmark, sums: Sums, count: int, *, is_rounded: bool = False) -> set[int]:
        """Return the columns in which the row has these sums of `count` rows."""
        return {
            position
            for (position, decimal_mark), value, amount in zip(self.layout.amounts, mark.own, sums, strict=False)
            if count and _agrees(mark.cells[position], decimal_mark, value, amount, count, is_rounded=is_rounded)
        }

    def _compare(self, mark: Landmark, sums: Sums, start: int, stop: int) -> Total | None:
        """Return the total that the row is, if it agrees well enough with the sums of the rows from `start` on."""
        count, columns = round(sums[-1]), self.layout.amounts
        agreeing: dict[int, int] = {}
        # `All regions` is hardly data, so it need only agree as well as rounded numbers do.
        says_all = mark.sign < TotalSign.WORD and count > 1 and _says(mark, EVERYTHING)
        for number, (position, decimal_mark) in enumerate(columns if count else ()):
            if _agrees(mark.cells[position], decimal_mark, mark.own[number], sums[number], count, is_rounded=says_all):
                is_proof = mark.own[number] and (mark.sign >= TotalSign.WORD or sums[len(columns) + number] > 1)
                agreeing[position] = _digits(mark.cells[position]) if is_proof else 0
        is_hinted = says_all and not mark.has_own_labels and sum(agreeing.values()) >= _DIGITS_NEEDED_WITH_HINT
        sign = TotalSign.WORD if is_hinted else mark.sign
        if not agreeing or not _is_proof(sign, list(agreeing.values()), len(self._numbers(mark)), count):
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

    def _digits_against_chance(self, mark: Landmark, total: Total) -> int:
        """Count the digits of the numbers that add up in a total, without the zeros that make them round.

        Columns that are in proportion, as a price and its tax are, add up together and so count as one.
        """
        by_share: dict[float, int] = {}
        for (position, _), value, other in zip(self.layout.amounts, mark.own, mark.neighbour, strict=False):
            if value and self.layout.field(position).key in total.adds_up:
                share = round(other / value, 3)
                by_share[share] = max(by_share.get(share, 0), significant_digits(mark.cells[position]))
        return sum(by_share.values()) if len(by_share) > 1 else 0

    def _unproven(self) -> Iterator[Total]:
        """Yield what there is to say of the rows that look like totals but are not proved, with any question."""
        proven = [(mark, total) for mark, total in self._proven() if total.is_left_out]
        has_subtotals = self.has_groups or any(mark.sign == TotalSign.WORD for mark, _ in proven)
        weakest_doubted = TotalSign.WORD if has_subtotals else TotalSign.CATEGORY
        peers = {mark.has_own_labels for mark, _ in proven} | ({False} if self.has_groups else set())
        last_total = self._last_total()
        for mark in self._possible_totals([total for _, total in proven]):
            row = mark.index + 1
            if mark.sign == TotalSign.DECLARED:
                yield Total(row=row, is_declared=True)
            elif self._is_ratio(mark):
                continue
            elif mark.coincidence:
                if not mark.has_own_labels or self._covers_table(mark.coincidence):
                    yield Total(row=row, is_left_out=False, question=_MAY_BE_CHANCE)
            elif self._nearly_sums_table(mark):
                yield Total(row=row, is_left_out=False, question=_NEARLY_ADDS_UP)
            elif mark.sign >= weakest_doubted:
                yield replace(self._mismatch(mark), question=_DOES_NOT_ADD_UP if _is_like_peers(mark, peers) else "")
            elif mark.index > last_total and not mark.has_own_labels:
                yield Total(row=row, is_left_out=False, question=_MAY_BE_SUMMARY)

    def _is_ratio(self, mark: Landmark) -> bool:
        """Tell whether a row is labelled as a ratio and has only small fractions, as `Total debt to equity` has."""
        numbers = self._numbers(mark)
        values = [
            value for (position, _), value in zip(self.layout.amounts, mark.own, strict=False) if position in numbers
        ]
        is_small = all(abs(value) < _LARGEST_RATIO for value in values) and any(value % 1 for value in values)
        return is_small and _says(mark, RATIO) and not any(map(is_plainly_a_total, mark.labels))

    def _last_total(self) -> int:
        """Return the index of the first proved total in the last run, or else that of the last landmark."""
        return next((mark.index for mark in self._runs()[-1] if mark.total), self.marks[-1].index)

    def _possible_totals(self, proven: list[Total]) -> Iterator[Landmark]:
        """Yield the rows that look like totals, and are proved to be neither totals nor data.

        A total that adds up only with such a row proves that row to be data.
        """
        counting = [total for total in proven if total in self._counting_doubtful]
        for mark in self.marks:
            if mark.total or not mark.sign:
                continue
            counted_in = (each.first_row <= mark.index + 1 <= each.last_row for each in counting)
            if mark.sign == TotalSign.DECLARED or (self._numbers(mark) and not any(counted_in)):
                yield mark

    def _nearly_sums_table(self, mark: Landmark) -> bool:
        """Tell whether the table's first or last row is the sum of all the others in most columns, but for rounding."""
        others = self.marks[-1].before if mark.sign >= TotalSign.WORD else minus(self.marks[-1].before, mark.own)
        count = round(others[-1])
        if count < 2 or round(mark.before[-1]) not in (0, count):
            return False
        agreeing = self._agreeing(mark, others, count, is_rounded=True)
        if all(mark.labels) and not any(map(names_a_total, mark.labels)):
            # Ids and round numbers agree too easily, as in `3,Bern,300` below `1,Oslo,100` and `2,Rome,200`.
            lengths = [significant_digits(mark.cells[position]) for position in agreeing]
            telling = [length for length in lengths if length > 1]
            is_long = sum(telling) > _DIGITS_NEEDED_WITH_HINT and not mark.has_own_labels
            if len(telling) < 2 and not is_long:
                return False
        digits = sum(_digits(mark.cells[position]) for position in agreeing)
        return 2 * len(agreeing) >= len(self._numbers(mark)) and digits >= _DIGITS_NEEDED_WITH_HINT

    def _mismatch(self, mark: Landmark) -> Total:
        return Total(row=mark.index + 1, differs=self._keys(self._numbers(mark)), is_left_out=False)

    def _numbers(self, mark: Landmark) -> set[int]:
        """Return the columns in which the row has a number that could be a sum."""
        cells = ((position, mark.cells[position]) for position, _ in self.layout.amounts)
        return {position for position, cell in cells if "%" not in cell and kind_of(cell) == NUMBER}

    def _keys(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.layout.field(position).key for position in sorted(positions))


def _is_like_peers(mark: Landmark, peers: set[bool]) -> bool:
    """Tell whether a row looks like the proved totals. `peers` says of those whether they have labels of their own."""
    return mark.has_own_labels in peers or bool(peers and any(map(is_plainly_a_total, mark.labels)))


def _says(mark: Landmark, words: re.Pattern[str]) -> bool:
    return any(map(words.fullmatch, mark.labels))


def _digits(cell: str) -> int:
    return len(re.sub(r"\D", "", cell).lstrip("0"))


def _agrees(written: str, mark: str, value: float, amount: float, count: int, *, is_rounded: bool = False) -> bool:
    """Tell whether a total is this sum. Fractions are rounded one by one for print, so it may be a little off.

    A whole number must be exact, unless it is said that it `is_rounded` too.
    """
    gap, rounding = abs(value - amount), min(count, _MOST_ROUNDING_STEPS) / 2
    if gap > (rounding if is_rounded else 1) + abs(value) * 1e-9 or not re.search(r"\d", written):
        return False
    slack: float = 0
    if fraction := re.search(rf"[{mark}](\d+)", written):
        slack = rounding * 10 ** -len(fraction[1])
    elif is_rounded:
        slack = rounding if count == 1 else min(rounding, abs(value) * _MOST_ROUNDING_SHARE)
    return gap <= slack + abs(value) * 1e-9 + 1e-9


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
