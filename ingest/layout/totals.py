"""Finds the rows that may be totals, by their labels and their place."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import partial

import polars as pl

from ingest.column_types.series import fill_gaps, null_unless
from ingest.layout.grid import Grid
from ingest.layout.kinds import DATE, NUMBER, kind_of
from ingest.layout.layout import Layout

_WORDS = (
    r"(?:sub-?|sous-|grand|sub)?total(?:s|e|es|t|en|i)?|totaux|(?:sub|eind)?totaal|sum|\w*summe|summa|suma|somme|soma"
    r"|gesamt\w*|insgesamt|razem|celkem|összesen|toplam|yhteensä|i alt|итого|всего"
)
_SIGNS = "合計|合计|总计|総計|小計|小计|합계|소계"
_BARE_TOTAL = rf"(?i)^\W*(?:(?:grand|sub|overall) )?(?:{_WORDS}|{_SIGNS})(?: general| général)?\W*$"
_TOTAL_IN_WORDS = rf"(?i)^\W*(?:\S+\s+)?(?:{_WORDS})\b|\b(?:{_WORDS})\W*(?:\(.*\))?$|{_SIGNS}"
_TOTAL = rf"{_TOTAL_IN_WORDS}|^\s*\*+\s*$"
_PLAIN_TOTAL = r"(?i)(sub-?|grand )total"
_BALANCE = (
    r"(?i)^\W*(?:(?:opening|closing|starting|beginning|ending|previous|new|final) balance|balance (?:brought|carried"
    r"|b/f|c/f|forward|as|at|on)\b|(?:brought|carried) forward|(?:anfangs|end|begin|eind|schluss)saldo|saldo\b|solde\b"
    r"|(?:alter|neuer) (?:kontostand|saldo))"
)
BALANCE_OR_NAME = re.compile(r"(?i)\W*new balance")
"""The label of a balance that a brand has too."""
_PERIOD_TOTAL = r"(?i)^\W*(?:(?:day|daily|(?:week|month|quarter|year)(?:ly)?|period|page) totals?\W*$|totals? for )"
"""A ledger gives such a row a date like any entry, so only its words set it apart."""
_CARRIED = r"(?i)^\W*(?:(?:balance )?(?:(?:brought|carried) (?:forward|over)|[bc]/f(?:wd)?)|übertrag|à reporter)\W*$"
"""Where no dates tell a balance from an entry, such a row is taken for the total of the pages so far."""
_ZERO = r"^[\s$€£¥]*(?:0(?:[.,]0+)?)?[\s$€£¥%]*$"
_STEMS = [
    *("tota", "sum", "som", "gesamt", "razem", "celkem", "sszesen", "toplam", "yhteens", "i alt", "*"),
    *("того", "ТОГО", "сего", "СЕГО", "計", "计", "계", "balance", "forward", "sald", "solde", "kontostand"),
    *("carried", "brought", "b/f", "c/f", "bertrag", "reporter"),
]
"""Each label of a total or a balance contains one of these, which are far quicker to search for."""
AVERAGE = re.compile(r"(?i)\W*(average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|media|gemiddelde)\W*")
GROUP_AVERAGE = re.compile(r"(?i).*\b(average|avg|durchschnitt|mittelwert|moyenne|promedio|gemiddelde)\b.*")
"""The label of one group's average, such as `Sales Average`."""
RATIO = re.compile(r"(?i).*(\b(to|per|ratio|rate|margin|return)\b|[/%]).*")
STATISTIC = re.compile(
    rf"{AVERAGE.pattern}|\W*(median|(max|min)(imum)?|highest|lowest|count|anzahl|(std|st|standard)\W*dev(iation)?)\W*"
)
RESULT = re.compile(
    r"(?i)\W*((net|gross|operating) (profit|loss|income|result|margin|assets|cash flow)|profit|surplus|deficit"
    r"|difference|net|ebit(da)?|gewinn|überschuss|ergebnis|résultat|resultado)\b.{0,20}"
)
"""The label of a row that takes one total from another."""
PERIOD = re.compile(
    r"(?i)\W*(\d{4}\W+)?(q[1-4]|h[12]|[qy]td|fy ?\d*|(full )?year( to date)?|quarter [1-4]|[1-4]\w\w quarter)"
    r"(\W+\d{2,4})?\W*"
)
"""The label of a row that may sum the shorter periods above it."""
EVERYTHING = re.compile(r"(?i)\W*(all|overall|combined|alle|tous|toutes|ensemble|todos|todas)(\s.*|\W*)")
_MOST_SUMMARY_ROWS = 8
_MOST_STATEMENT_ROWS = 1_000
_LONGEST_LABEL = 80
_SEARCHED_COLUMNS = 2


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
    """It is known to be a total, from an Excel Table, its formulas, or the groups that the table falls into."""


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
    total = _TOTAL_IN_WORDS if layout.has_ratings else _TOTAL
    is_odd = lacks_label | (pl.nth(layout.columns.start).str.contains(total) & is_typed_first)
    sign = (
        pl.when(says(total) & is_odd)
        .then(TotalSign.LABEL.value)
        .when(says(_BARE_TOTAL))
        .then(TotalSign.CATEGORY.value if len(labels) > 1 else TotalSign.LABEL.value)
        .when(says(total) & (says(_PLAIN_TOTAL) | (len(labels) <= 1) | pl.nth(layout.columns.start).is_null()))
        .then(TotalSign.WORD.value)
        .when(says(_PERIOD_TOTAL if layout.date_columns else _CARRIED))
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
        if len(cells):
            hits = cells.str.contains_any(_STEMS, ascii_case_insensitive=True).arg_true()
            found.append(hits if rows is None else rows.gather(hits))

    searched = [position for position in texts[:_SEARCHED_COLUMNS] if position == first or not quickly]
    for position in searched:
        search(position)
    if first not in texts and first < frame.width:
        search(first, ((frame.to_series(first) < "0") | (frame.to_series(first) > ":")).arg_true())
    for key in _present(layout.label_columns[:1], frame):
        if frame.to_series(key).has_nulls():
            unlabelled = frame.to_series(key).is_null().arg_true()
            for position in set(texts) - set(searched):
                search(position, unlabelled)
    return pl.concat(found).unique().sort() if len(found) > 1 else found[0]


def unlabelled_rows(grid: Grid, layout: Layout) -> dict[int, TotalSign]:
    """Return the rows that have numbers but lack some of the labels that other rows have."""
    labels = _present((*layout.label_columns, *layout.detail_columns), grid.frame)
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


def zero_rows(grid: Grid, unlabelled: Mapping[int, TotalSign], layout: Layout) -> list[int]:
    """Return those of the `unlabelled` rows that have zeros in some columns of numbers, and nothing else at all."""
    rows = pl.Series([index for index, sign in unlabelled.items() if sign == TotalSign.NO_LABEL], dtype=pl.UInt32)
    if rows.is_empty():
        return []
    numbers = _present({position for position, _ in layout.amounts} - set(layout.label_columns), grid.frame)
    has_only_zeros = pl.all_horizontal(pl.all().str.contains(_ZERO).fill_null(True))
    is_padding = has_only_zeros & pl.any_horizontal(pl.nth(numbers).is_null())
    return [index for index in rows.filter(grid.frame[rows].select(is_padding).to_series()) if index not in grid.faults]


def labels_of(cells: Sequence[str], layout: Layout) -> list[str]:
    """Return a row's labels. A mark that stands for no value, such as a dash, is empty."""
    labels = (cells[position] if position < len(cells) else "" for position in layout.label_columns)
    return [label if kind_of(label) else "" for label in labels]


def names_a_total(label: str) -> bool:
    """Tell whether a label has a word such as `Total` or `All`."""
    return bool(re.search(_TOTAL, label) or EVERYTHING.fullmatch(label))


def has_everyday_words(cells: Sequence[str], layout: Layout) -> bool:
    """Tell whether a row has all its labels, with such words for a total as `Carried over`, which entries have too."""
    labels, words = labels_of(cells, layout), _PERIOD_TOTAL if layout.date_columns else _CARRIED
    return all(labels) and any(re.search(words, label) for label in labels)


def is_plainly_a_total(label: str) -> bool:
    """Tell whether a label has a word such as `Subtotal`, which no company or product is called."""
    return bool(re.search(_PLAIN_TOTAL, label))


def significant_digits(cell: str) -> int:
    """Count a number's digits without the zeros at either end, so that a round number counts as short."""
    return len(re.sub(r"\D", "", cell).strip("0"))


def summary_rows(grid: Grid, totals: Collection[int], last_rows: list[int], layout: Layout) -> list[int]:
    """Return the rows with a label such as `Average` or `Net profit` that follow a total or are among the last."""
    labels = _present(layout.label_columns, grid.frame)
    near = {index + step for index in totals for step in range(1, _MOST_SUMMARY_ROWS + 1)}
    rows = pl.Series(sorted(row for row in near.union(last_rows[-_MOST_SUMMARY_ROWS:]) if row < grid.height))
    if not (labels and layout.amounts and len(rows)):
        return []
    pattern = f"^(?:{STATISTIC.pattern}|{RESULT.pattern})$"
    is_summary = grid.frame[rows].select(pl.any_horizontal(pl.nth(labels).str.contains(pattern))).to_series()
    is_average = grid.frame[rows].select(pl.any_horizontal(pl.nth(labels).str.contains(GROUP_AVERAGE.pattern)))
    follows_total = rows.is_in([index + 1 for index in totals])
    return rows.filter(is_summary | (is_average.to_series() & follows_total)).to_list()


def result_rows(grid: Grid, layout: Layout) -> list[int]:
    """Return the rows of a short statement with a label such as `Gross profit`, wherever they stand."""
    if len(layout.label_columns) != 1 or layout.date_columns or grid.height > _MOST_STATEMENT_ROWS:
        return []
    labels = (grid.frame.to_series(position) for position in _present(layout.label_columns, grid.frame))
    return [index for cells in labels for index in cells.str.contains(f"^(?:{RESULT.pattern})$").arg_true()]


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


def ends_with_largest(grid: Grid, layout: Layout) -> bool:
    """Tell whether the last row has a number that is further from zero than any above it, as their total might be."""
    if grid.height < 2:
        return False
    sizes = amounts(grid.frame, list(dict(reversed(layout.amounts)).items())).select(pl.all().abs())
    return any(sizes.select(pl.all().last() > pl.all().head(grid.height - 1).max()).row(0))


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
