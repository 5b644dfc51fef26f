"""Columns that would go into the wrong place, or be read as what they are not."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from ingest.doubts.comparison import Comparison
from ingest.mapping.samples import SAMPLED_COLUMNS, ColumnSample, sample_values
from ingest.mapping.values import TELLING, Values, ValueSummary, compare_values
from ingest.names import fold
from ingest.options import EXCEL, JSON, XML
from ingest.problems import Problem, counted
from ingest.recipe.memory import kind_of
from ingest.schema import NO_EDIT
from ingest.types import TEXTS

Layout = Sequence[tuple[str, str]]
"""A file's columns in order: the key of the table's column, or empty text for a new one, and the folded header."""

_NESTED = r'(?s)^(?:\[(?:["{\[]|-?[0-9.]+,).*\]|\{".*\})$'
"""This matches the JSON of a list or an object, and not text such as `[deleted]`."""
_LATEST_ROWS = 1000
_SHIFT_FIX = "Map the columns that moved. If none has moved, confirm that the file is right as it is."


def shifted_columns(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if columns that only their place tells apart are not where the table's files had them."""
    findings, specs = comparison.rows.findings, comparison.recipe.by_key
    if comparison.recipe.own_file:
        return
    if findings.options.header is False:
        yield from list(_another_width(comparison)) or _changed_places(comparison)
        return
    # An empty column cannot put a value in the wrong place, and sheets have them at their edges.
    columns = [c for c in findings.schema.columns if c.header or findings.columns[c.key].nulls < findings.rows]
    layout = [(specs[column.key].table_key, fold(column.header)) for column in columns]
    earlier = _earlier_layouts(comparison)
    repeated = _repeated_headers(layout).union(*map(_repeated_headers, earlier))
    for header in sorted(repeated | {""}):
        alike = [column for column in columns if fold(column.header) == header]
        chosen = {specs[c.key].table_key for c in alike if comparison.recipe.edits.get(c.key, NO_EDIT).name}
        is_matched = any(specs[c.key].table_key for c in alike)
        if is_matched and not any(_is_in_place(header, layout, each, chosen - {""}) for each in earlier):
            which = "Columns with no header" if not header else "Columns with the same header"
            message = (
                f"{which} can be told apart only by their position, and their positions are not the same as in "
                "earlier files."
            )
            yield Problem("shifted-columns", message, _SHIFT_FIX, column=alike[0].key, setting="accept")


def _earlier_layouts(comparison: Comparison) -> list[Layout]:
    """Return the layout of each of the table's sources, and the table's own."""
    table = comparison.table
    sources = [[(each.table_key, fold(each.header)) for each in recipe.columns] for recipe in table.recipes]
    return [*sources, [(column.key, fold(column.header)) for column in table.schema.columns]]


def _repeated_headers(layout: Layout) -> set[str]:
    """Return the headers that several columns of a layout have."""
    return {header for header, count in Counter(header for _, header in layout).items() if count > 1}


def _is_in_place(header: str, layout: Layout, earlier: Layout, chosen: set[str]) -> bool:
    """Tell whether each column with this header follows the same column as it did, and none has joined them.

    Once a person has mapped some to the table's `chosen` columns, only the others that are matched must be in place.
    """
    now, then = _neighbours(header, layout), _neighbours(header, earlier)
    if chosen:
        return all((key, left) in then for key, left in now if key and key not in chosen)
    is_complete = not header or len(now) == len(then)
    return is_complete and all(each in then for each in now)


def _neighbours(header: str, layout: Layout) -> list[tuple[str, str | None]]:
    """Return each column with this header, and the nearest one to its left that has another."""
    found: list[tuple[str, str | None]] = []
    left: str | None = None
    for key, own in layout:
        if own == header:
            found.append((key, left))
        elif own:
            left = key
    return found


def _another_width(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if a file without a header has not as many columns as the table's files had."""
    findings, table = comparison.rows.findings, comparison.table
    width, stored = len(findings.schema.columns), table.schema.columns
    sources = (each for each in table.recipes if kind_of(each.detected) == kind_of(findings.options))
    is_usual = width in (len(stored), *(len(each.columns) for each in sources if each.detected.header is False))
    # A sheet does not show that it has an empty last column.
    ends_empty = findings.options.format in EXCEL and width < len(stored) and all(c.nullable for c in stored[width:])
    if not (is_usual or ends_empty or any(spec.is_mapped for spec in comparison.recipe.columns)):
        message = (
            f"The file has no header and {counted(width, 'column')}, where the table has {len(stored):,}, "
            "so values may end up in the wrong columns."
        )
        yield Problem("shifted-columns", message, _SHIFT_FIX, setting="accept")


def _changed_places(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem if, in a file without a header, a column has another column's values and not its own."""
    columns = [each for each in comparison.shared if each.name not in comparison.hidden][:SAMPLED_COLUMNS]
    if len(columns) < 2 or any(spec.is_mapped for spec in comparison.recipe.columns):
        return

    def summaries(rows: pl.DataFrame) -> list[ValueSummary]:
        samples = (
            ColumnSample(id=c.key, names=(), place=0, type=c.type, values=sample_values(rows[c.name])) for c in columns
        )
        return list(map(ValueSummary, samples))

    own, stored = summaries(comparison.sample), summaries(comparison.latest([c.name for c in columns], _LATEST_ROWS))
    strays = [place for place in range(len(columns)) if compare_values(own[place], stored[place]) not in TELLING]
    for place in strays:
        if compare_values(own[place], stored[place]) is not Values.UNLIKE:
            continue
        if other := next((columns[n] for n in strays if compare_values(own[place], stored[n]) in TELLING), None):
            column = columns[place]
            message = f"The file has no header, and the values for {column.name} look like those of {other.name}."
            value = next(iter(comparison.rows.findings.columns[column.key].values), None)
            yield Problem("shifted-columns", message, _SHIFT_FIX, column=column.key, value=value, setting="accept")
            return


def lists_as_text(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for a column of plain text that would get lists, as when an XML child first repeats."""
    if comparison.rows.findings.options.format not in (*XML, *JSON):
        return
    texts = [each for each in comparison.shared if each.type.name in TEXTS and each.name not in comparison.hidden]
    if not texts:
        return
    nested = (pl.col(each.name).filter(pl.col(each.name).str.contains(_NESTED)).first() for each in texts)
    firsts = comparison.file_rows.select(nested).collect(engine="streaming").row(0)
    for column, value in zip(texts, firsts, strict=True):
        if value is None:
            continue
        stored = comparison.latest([column.name], _LATEST_ROWS).to_series().drop_nulls()
        if len(stored) and not stored.str.contains(_NESTED).any():
            message = (
                "This file has lists or objects where the table has plain text, so they would be stored as JSON text."
            )
            fix = "Leave the column out. If you do want JSON text, confirm that the file is right as it is."
            yield Problem("lists-as-text", message, fix, column=column.key, value=value, setting="accept")


def codes_as_numbers(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for codes such as `1.10` that a column of numbers would change, unless its type was chosen."""
    findings = comparison.rows.findings
    declared = {column.name for column in comparison.table.schema.included if "type" in column.declared}
    by_header = {column.header: column for column in comparison.shared if column.name not in declared}
    for problem in (notice.problem for notice in findings.notices if notice.problem.code == "codes-as-numbers"):
        if column := by_header.get(problem.column or ""):
            fix = (
                "If they are codes, change the type to STRING (text). "
                "If they are numbers, say so, and later files will follow."
            )
            value = next(iter(findings.columns[column.key].values), None)
            yield Problem(problem.code, problem.message, fix, column=column.key, value=value, setting="convert_codes")
