"""Candidates for a table whose headers hold values: months across the top, or groups of columns that repeat."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import fmean

import msgspec

from ingest.layout.kinds import EMPTY, NUMBER, is_column_name
from ingest.step_suggestions.grid import (
    Candidate,
    GridColumn,
    SampleGrid,
    agreement,
    likeness,
    ramp,
    reads_as_names,
    share,
)
from ingest.steps import CleanText, ColumnsIntoRows
from ingest.steps.columns_into_rows import name_of
from ingest.steps.headers import (
    cuts_of,
    names_category,
    names_measure,
    period_of,
    series_of,
    without_numbers,
    words_of,
)
from ingest.steps.step import in_sentence, listed
from ingest.steps.total_columns import Verdict, is_named_like_a_total

_MOST_COMPARED_COLUMNS = 12
_MOST_SERIES = 3
_MOST_GROUPINGS = 4
_ALIKE = 0.8
"""Neighbouring columns with this likeness are taken to hold the same kind of thing."""
_MERELY_NUMBERED = {"address", "addr", "line", "street", "column", "col", "field", "unnamed"}
"""`Address 1, Address 2` and `Column 1, Column 2` are numbered, but are no series."""
_WITH_NOTE = re.compile(r"(?P<header>.+?) (?P<note>[(\[].*[)\]]|[$€£¥%]\S*|[A-Z]{3})")

Groups = dict[str, dict[str, GridColumn]]
"""Columns by their measure, and then by their label: `Q1 Hours` is under `Hours` and `Q1`."""


def series_across(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose to turn columns into rows if their headers form a series, as `Jan, Feb` or `Sprint 1, Sprint 2` do."""
    by_series: dict[str, list[GridColumn]] = defaultdict(list)
    headers = _without_lone_notes([column.header for column in grid.columns])
    for column, header in zip(grid.columns, headers, strict=True) if grid.has_header else ():
        if series := series_of(header):
            by_series[series].append(column)
    for series, columns in sorted(by_series.items(), key=lambda each: -len(each[1]))[:_MOST_SERIES]:
        if len(columns) < 2 or _MERELY_NUMBERED.intersection(words_of(series)):
            continue
        first = headers[grid.columns.index(columns[0])]
        is_period = bool(period_of(first))
        enough = {2: 0.6 if is_period else 0.4, 3: 0.9 if is_period else 0.7}.get(len(columns), 0.9)
        coverage = 0.6 + 0.4 * ramp(len(columns) / len(grid.columns), 0.1, 0.45)
        score = enough * coverage * ramp(_likeness(columns), 0.2, 0.7)
        label = series if is_period else "Name"
        candidate = _taking_out(columns[0].header.removeprefix(first).strip(), _into_rows(grid, columns, score, label))
        if totals := _totals_beside(grid, columns):
            # A total that stayed would be repeated in each new row, and so be counted several times.
            steps = (*_into_rows(grid, [*columns, *totals], score, label).steps, *candidate.steps[1:])
            yield with_totals_settled(grid, replace(candidate, steps=steps))
        yield candidate


def _without_lone_notes(headers: Sequence[str]) -> list[str]:
    """Return the headers, with `Jun 2026` for `Jun 2026 (EUR)` if a neighbour is a plain one of the same series.

    A report often writes its unit under the first month only. `Jun (budget)` beside `Jun` is another measure.
    """

    def plain(at: int, header: str) -> str:
        found = _WITH_NOTE.fullmatch(header)
        if not found or found["header"] in headers or is_named_like_a_total(found["note"]):
            return header
        series = series_of(found["header"])
        neighbours = (each for each in headers[max(at - 1, 0) : at + 2] if not _WITH_NOTE.fullmatch(each))
        return found["header"] if series and series in map(series_of, neighbours) else header

    return [plain(at, header) for at, header in enumerate(headers)]


def _taking_out(unit: str, candidate: Candidate) -> Candidate:
    """Return the candidate with a step that takes the first header's unit, if it has one, out of the new column."""
    if not unit:
        return candidate
    (step,) = candidate.steps
    cleaning = CleanText(step.headers("headers")[:1], take_out=(unit,))
    return replace(candidate, steps=(step, cleaning), says=f"{candidate.says} Take {unit} off the first.")


def _totals_beside(grid: SampleGrid, columns: Sequence[GridColumn]) -> list[GridColumn]:
    """Return the other columns that the rows prove to be totals of these."""
    moved, first = set(columns), grid.columns.index(columns[0])
    others = [
        each
        for at, each in enumerate(grid.columns)
        if each not in moved and each.kind == NUMBER and (at > first or is_named_like_a_total(each.header))
    ]
    if not others or len(others) > _MOST_COMPARED_COLUMNS:
        return []
    found = ColumnsIntoRows(_others(grid, [*columns, *others])).totals_in(grid.cells)
    keys = {each.key for (_, group), verdict in found if verdict == Verdict.TOTAL for each in group.values()}
    return [each for each in others if each.key in keys]


def with_totals_settled(grid: SampleGrid, candidate: Candidate) -> Candidate:
    """Return the candidate so that it turns no total into rows. A proven one is left out, and a possible one stays."""
    step = candidate.steps[0]
    if not isinstance(step, ColumnsIntoRows) or step.leave_out:
        return candidate
    found = step.totals_in(grid.cells)
    proven = tuple(name_of(group) for group, verdict in found if verdict == Verdict.TOTAL)
    possible = (each.key for (_, group), verdict in found if verdict != Verdict.TOTAL for each in group.values())
    step = msgspec.structs.replace(step, keep=(*step.keep, *possible), leave_out=proven)
    which = "which is the total of the others" if len(proven) == 1 else "which are totals of the others"
    says = f"{candidate.says} Leave out {listed(proven)}, {which}." if proven else candidate.says
    return replace(candidate, steps=(step, *candidate.steps[1:]), says=says)


def alike_across(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose to turn neighbouring columns into rows if they hold the same values, as a column for each judge does."""
    if not grid.has_header or len(grid.columns) > 100:
        return
    for run in sorted(_alike_runs(grid), key=len, reverse=True)[:2]:
        if sum(column.kind != EMPTY for column in run) >= 2 and all(column.header for column in run):
            yield _into_rows(grid, run, _one_measure(grid, run), "Name")
    for word, count in Counter(word for column in grid.columns for word in _end_words(column)).most_common(2):
        if count > 1 and not word.isdigit():
            columns = [column for column in grid.columns if word in _end_words(column)]
            yield _into_rows(grid, columns, 0.4 * _likeness(columns), "Name")
    figures = list(takewhile(lambda column: column.kind in (NUMBER, EMPTY), reversed(grid.columns[1:])))[::-1]
    if len(figures) >= 3:
        # Figures of different sizes may be one measure too, as the sales of a large and a small town are.
        evidence = ramp(len(figures), 2, 5) * _is_one_format(figures) * (len(grid.columns) - len(figures) <= 3)
        yield _into_rows(grid, figures, (0.35 + 0.22 * evidence) * _reads_as_values(figures), "Name")


def _alike_runs(grid: SampleGrid) -> list[list[GridColumn]]:
    """Divide the columns after the first into runs of neighbours whose values are alike."""
    runs = [[grid.columns[1]]] if len(grid.columns) > 1 else []
    for left, right in pairwise(grid.columns[1:]):
        if right.kind == EMPTY or left.kind == EMPTY or (left.kind == right.kind and likeness([left, right]) >= _ALIKE):
            runs[-1].append(right)
        else:
            runs.append([right])
    return runs


def _end_words(column: GridColumn) -> list[str]:
    """Return the first and the last word of a header that has several, such as `north` and `sales`."""
    words = words_of(column.header)
    return [words[0], words[-1]] if len(words) > 1 and words[0] != words[-1] else []


def _one_measure(grid: SampleGrid, run: Sequence[GridColumn]) -> float:
    """Score a run of alike columns by all else that speaks for their being one measure."""
    words = Counter(word for column in run for word in set(words_of(column.header)))
    shares_word = max(words.values(), default=0) == len(run)
    enough = {2: 0.6, 3: 0.9}.get(len(run), 1.0)
    is_rest_of_table = len(grid.columns) - len(run) <= 2 and run[-1] is grid.columns[-1]
    if run[0].kind == NUMBER:
        evidence = (
            0.3 + 0.3 * is_rest_of_table * ramp(_likeness(run), 0.75, 0.92) * _is_one_format(run) + 0.28 * shares_word
        )
    elif run[0].kind == "switch":  # Columns of yes and no have the same values whatever they are about.
        evidence = 0.3 + 0.2 * shares_word
    else:
        columns_with = Counter(text for column in run for text in {look.text for look in column.filled})
        overlap = share([columns_with[look.text] > 1 for column in run for look in column.filled])
        evidence = 0.1 + 0.45 * ramp(overlap, 0.2, 0.8) + 0.1 * is_rest_of_table + 0.1 * shares_word
    return enough * evidence * _reads_as_values(run)


def _is_one_format(columns: Sequence[GridColumn]) -> float:
    """Return, from 0 to 1, how nearly all these columns have fractions, or none. A count beside prices has not."""
    have_fractions = [any("." in look.text.removesuffix(".0") for look in column.filled) for column in columns]
    return ramp(agreement(have_fractions), 0.5, 0.9)


def _reads_as_values(columns: Sequence[GridColumn]) -> float:
    """Return, from 0 to 1, how much headers read as values, such as towns, apart from the words that all share."""
    words = [words_of(column.header) for column in columns]
    shared = set(words[0]).intersection(*words)
    own = [" ".join(word for word in each if word not in shared) for each in words]
    is_one_form = 1.0 if shared else 0.7 + 0.3 * ramp(agreement([len(each) for each in words]), 0.3, 0.7)
    texts = own if shared else [column.header for column in columns]
    return is_one_form * (1 - 0.5 * ramp(share([names_measure(text) for text in texts]), 0, 0.6))


def _likeness(columns: Sequence[GridColumn]) -> float:
    return likeness(columns[:: len(columns) // _MOST_COMPARED_COLUMNS + 1])


def _into_rows(grid: SampleGrid, columns: Sequence[GridColumn], score: float, label: str) -> Candidate:
    if (grid.columns[1] in columns or not grid.columns[1].is_text) and not names_category(grid.columns[0].header):
        # Rows such as `Height (m)` and `Weight (kg)` would put different measures into the one column of values.
        score *= 1 - 0.4 * ramp(reads_as_names([cell for cell in grid.columns[0].cells if cell]), 0.5, 0.8)
    moved = tuple(column.key for column in columns)
    step = ColumnsIntoRows(_others(grid, columns), grid.free_header(label, "Name"), grid.free_header("Value"))
    first, last = (each.header or in_sentence(each.key) for each in (columns[0], columns[-1]))
    return Candidate((step,), f"Turn {first} … {last} into rows.", score, moved)


def _others(grid: SampleGrid, columns: Sequence[GridColumn]) -> tuple[str, ...]:
    moved = set(columns)
    return tuple(column.key for column in grid.columns if column not in moved)


def groups_across(grid: SampleGrid) -> Iterator[Candidate]:
    """Propose a row for each group of columns that repeats, as in `Q1 Hours, Q1 Cost, Q2 Hours, Q2 Cost`."""
    if not grid.has_header:
        return
    label_first: Groups = defaultdict(dict)
    label_last: Groups = defaultdict(dict)
    for column in grid.columns:
        if not column.header or period_of(column.header):
            continue
        # A header without a label is the first of its kind, as in `Name, Name.1`, or is simply repeated.
        label_last[column.header][column.key.removeprefix(column.field.header).strip()] = column
        for start, end in cuts_of(column.header):
            label_first[end][start], label_last[start][end] = column, column
    for groups in (*_groupings(label_first), *_groupings(label_last)):
        columns = list(dict.fromkeys(column for by_label in groups.values() for column in by_label.values()))
        labels = list(dict.fromkeys(label for by_label in groups.values() for label in by_label))
        alike = fmean(_likeness(list(each.values())) for each in list(groups.values())[:_MOST_COMPARED_COLUMNS])
        is_series, is_wrong_way = _is_series(labels), _is_series(list(groups))
        evidence = 0.97 if is_series else _are_values(labels, columns)
        coverage = (
            0.55 + 0.4 * ramp(len(columns) / len(grid.columns), 0.15, 0.6) + 0.05 * len(columns) / len(grid.columns)
        )
        score = evidence * coverage * ramp(alike, 0.2, 0.8) * (0.8 if is_wrong_way else 1) * (0.9 + 0.1 * alike)
        names_to = grid.free_header(period_of(labels[-1]) or "Group", "Group")
        step = ColumnsIntoRows(_others(grid, columns), names_to, measures=tuple(groups))
        says = f"Turn the repeating columns {listed(list(groups))} into a row for each group."
        yield Candidate((step,), says, score, tuple(column.key for column in columns))


def _groupings(by_measure: Groups) -> Iterator[Groups]:
    """Yield sets of measures that have the same labels, or most of them, beginning with that of the most columns."""
    repeated = {measure: by_label for measure, by_label in by_measure.items() if len(by_label) > 1}
    sizes = Counter[frozenset[str]]()
    for by_label in repeated.values():
        sizes[frozenset(by_label)] += len(by_label)
    for labels, _ in sizes.most_common(_MOST_GROUPINGS):
        groups: Groups = {}
        taken: set[GridColumn] = set()
        for measure, by_label in repeated.items():
            own = {label: column for label, column in by_label.items() if label in labels and column not in taken}
            if len(own) > max(len(labels) / 2, 1):
                groups[measure] = own
                taken.update(own.values())
        if len(groups) > 1:
            yield groups


def _are_values(labels: Sequence[str], columns: Sequence[GridColumn]) -> float:
    """Score labels that form no series. `North, South, West` are values, and `Billing, Shipping` are mere roles."""
    has_many_figures = len(columns) > 4 and share([column.kind == NUMBER for column in columns]) > 0.5
    evidence = 0.72 if len(labels) > 2 else 0.6 if has_many_figures else 0.48
    return evidence * (1 - 0.5 * share([names_measure(label) or is_column_name(label) for label in labels]))


def _is_series(labels: Sequence[str]) -> bool:
    """Tell whether labels count through something, as `Q1, Q2` and `Puzzle A, Puzzle B` do."""
    labels = [label for label in labels if label]
    is_numbered = all(map(series_of, labels)) and agreement([without_numbers(label) for label in labels]) > 0.6
    is_lettered = all(len(word) == 1 for label in labels for word in words_of(label)[-1:])
    return is_numbered or is_lettered or all(map(period_of, labels))
