"""Lists the tables of a sheet or a text file, and chooses the one to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import islice

from ingest.blocks import Notice
from ingest.layout import labels
from ingest.layout.boundaries import LONGEST_PREAMBLE, Apartness, side_by_side
from ingest.layout.grid import GridSource, only
from ingest.layout.labelling import LabelledTable, label_table, starts_outsized
from ingest.layout.layout import HEAD_ROWS, Layout, Region, find_layout
from ingest.layout.rows import PADDING, Row
from ingest.layout.table import ChosenTable
from ingest.options import Options, wrong_setting
from ingest.outline import NO_END, CellRange, FoundTable, Outline, Total, parse_rows
from ingest.problems import Problem

_MOST_TABLES = 100
_MOST_TOTALS = 200
_MOST_NAMED = 5
_HEAD_CELLS = 40_000
_FEWEST_HEAD_ROWS = 30
_MOST_HEAD_ROWS = 10 * HEAD_ROWS


@dataclass(frozen=True)
class DeclaredTable:
    """A table that the workbook itself declares."""

    area: CellRange
    has_header: bool
    total_rows: int


@dataclass(frozen=True)
class Survey:
    """The tables that were found, the likeliest first, and the one that the settings choose."""

    tables: list[LabelledTable]
    table: ChosenTable
    is_plain: bool
    """Nothing stands out, so blocks can be read without knowing where in the file they are."""

    def outline(self, sheet: str | None = None) -> Outline:
        """Return what may be stored and shown of the survey."""
        read = area_of(self.table.found)
        tables = tuple(
            FoundTable(
                sheet=sheet,
                range=str(area_of(each)),
                rows=each.rows,
                columns=len(each.layout.columns),
                structure=_structure(each.layout),
                is_read=area_of(each).open_ended() == read.open_ended(),
            )
            for each in self.tables
        )
        telling = sorted(
            self.table.found.totals, key=lambda total: (not total.is_grand, not total.question, not total.differs)
        )
        return Outline(tables, tuple(sorted(telling[:_MOST_TOTALS], key=lambda total: total.row)), str(read))


def area_of(table: LabelledTable) -> CellRange:
    """Return a table's cells, from its header to its last row or total."""
    layout = table.layout
    right = max(layout.columns.stop, layout.columns.start + 1)
    return CellRange(layout.start, layout.columns.start, max(table.bottom, layout.start + 1), right)


def _structure(layout: Layout) -> str:
    headers = sorted(field.header.casefold() for field in layout.fields)
    return sha256(repr(headers).encode()).hexdigest()[:12] if layout.header_rows else ""


def survey(source: GridSource, options: Options, *, is_whole: bool, declared: Sequence[DeclaredTable] = ()) -> Survey:
    """Find every table, and choose one. Unless the source `is_whole`, it has only the start of a long file."""
    finder = _Finder(source, options, is_whole)
    tables = finder.tables(declared)
    area = CellRange.parse(options.range or "")
    chosen = _with_choices(finder.table_at(area, tables) if area else tables[0], options)
    others = [each for each in tables if not area_of(each).overlaps(area_of(chosen))]
    later = [] if area else [each for each in others if _may_continue(chosen, each)]
    table = ChosenTable(
        found=chosen,
        options=options,
        notices=(*_header_notices(chosen.layout, others, options), *_notices(chosen, others, options)),
        lookalikes=tuple(range(each.layout.start, each.bottom) for each in later),
    )
    layout = chosen.layout
    has_choices = area or options.keep_rows or options.leave_out_rows
    has_labels = set(chosen.labels) - {layout.top}
    stands_out = any(
        (others, chosen.readings, layout.bounds, layout.stray_marks, chosen.totals, has_labels, has_choices)
    )
    if not stands_out and not is_whole:
        stands_out = starts_outsized(source.grid(layout.top, layout.top + HEAD_ROWS, layout.width), layout)
    return Survey(tables, table, not stands_out)


class _Finder:
    """Finds the tables in the regions of one source."""

    def __init__(self, source: GridSource, options: Options, is_whole: bool) -> None:
        self._source, self._options, self._is_whole = source, options, is_whole
        self._width = max(map(len, source.first_rows[-1:]), default=1)

    def tables(self, declared: Sequence[DeclaredTable]) -> list[LabelledTable]:
        """Return the tables, the likeliest first. There is always one, if only an empty one."""
        options = self._options
        skipped = None if options.range else options.skip_rows
        whole = Region(skipped or 0, starts_with_table=skipped is not None, is_one_table="notes" in options.keep)
        found = list(islice(self._stacked(whole, self._options), _MOST_TABLES))
        if not found and skipped:
            raise wrong_setting("skip_rows", "leaves no row to read")
        own = [] if skipped is not None else [table for each in declared if (table := self._declared(each, found))]
        found = own + [each for each in found if not any(area_of(each).overlaps(area_of(table)) for table in own)]
        found.sort(key=lambda each: (each.layout.start, each.layout.columns.start))
        if not found:
            return [LabelledTable(layout=find_layout([], whole, options), bottom=0, rows=0)]
        likeliest = found[0] if skipped is not None else _likeliest(found)
        return [likeliest, *sorted((each for each in found if each is not likeliest), key=_size, reverse=True)]

    def table_at(self, area: CellRange, tables: list[LabelledTable]) -> LabelledTable:
        """Return the table in a range that a person gave."""
        for table in tables:
            if area in (area_of(table), area_of(table).open_ended()) and self._options.header is None:
                return replace(table, end=min(table.end, area.bottom))
        region = _region_of(area)
        if not (rows := self._first_rows(region)):
            raise wrong_setting("range", "holds no cell with a value")
        return label_table(self._source, find_layout(rows, region, self._options), region, is_whole=self._is_whole)

    def _declared(self, declared: DeclaredTable, found: list[LabelledTable]) -> LabelledTable | None:
        """Return a declared table, with any rows that were added below it and that the declaration has missed."""
        area = declared.area
        if not declared.total_rows and any(area_of(each).open_ended() == area.open_ended() for each in found):
            has_more = self._first_rows(replace(_region_of(area), top=area.bottom, bottom=area.bottom + 1))
            area = area.open_ended() if has_more else area
        region = _region_of(area)
        if not (rows := self._first_rows(region)):
            return None
        options = self._options.with_defaults(header=declared.has_header)
        layout = find_layout(rows, region, replace(options, keep=(*options.keep, "header-rows")))
        return label_table(self._source, layout, region, is_whole=self._is_whole, declared_totals=declared.total_rows)

    def _stacked(self, region: Region, options: Options) -> Iterator[LabelledTable]:
        """Yield the tables of a region, from the top down and from left to right."""
        while region.top < region.bottom and (rows := self._first_rows(region)):
            layout = find_layout(rows, region, options)
            self._width = layout.width
            table = label_table(self._source, layout, region, is_whole=self._is_whole)
            own_rows = rows[layout.start - region.top : table.bottom - region.top]
            may_split = region.columns is None and layout.header_rows and "margins" not in options.keep
            has_gap = may_split and not all(layout.headers[layout.columns.start : layout.columns.stop])
            bands = side_by_side(own_rows) if has_gap else []
            readings = _open_readings(own_rows, table) if has_gap else ()
            for band in bands:
                for each in self._stacked(replace(region, bottom=table.end, columns=band), options):
                    yield replace(each, readings=readings)
            if not bands:
                yield replace(table, readings=readings)
            region, options = replace(region, top=table.end, starts_with_table=False), options.without("header")

    def _first_rows(self, region: Region) -> Sequence[Row]:
        """Return the rows from the region's top that decide a layout, or none if the region is empty."""
        source = self._source
        if source.first_rows and region.top == (self._options.skip_rows or 0):
            rows = list(source.first_rows[region.top : region.bottom])
            return rows if _has_a_value(rows, region) else []
        for start, grid in source.windows(region.top, region.bottom, self._width):
            if len(filled := grid.within(region.columns).filled_rows()):
                first = start + filled[0]
                grid = source.grid(first, min(region.bottom, first + _MOST_HEAD_ROWS), self._width)
                count = max(_FEWEST_HEAD_ROWS, min(HEAD_ROWS, _HEAD_CELLS // max(1, grid.frame.width)))
                last = grid.within(region.columns).filled_rows().head(count)[-1]
                rows = [[""]] * (first - region.top) + [grid.row(index) for index in range(last + 1)]
                return rows if _has_a_value(rows, region) else []
        return []


def _open_readings(rows: Sequence[Row], table: LabelledTable) -> tuple[CellRange, ...]:
    """Return the ranges that a table may have, unless its rows show whether an empty column parts two tables."""
    sides = side_by_side(rows, Apartness.POSSIBLE)
    if sides == side_by_side(rows, Apartness.PROVEN):
        return ()
    whole = area_of(table).open_ended()
    return whole, *(replace(whole, left=side.start, right=side.stop) for side in sides)


def _has_a_value(rows: Sequence[Row], region: Region) -> bool:
    return any(cell.strip(PADDING) for row in rows for cell in only(row, region.columns))


def _region_of(area: CellRange) -> Region:
    columns = range(area.left, area.right)
    return Region(area.top, area.bottom, columns, starts_with_table=True, is_one_table=area.bottom != NO_END)


def _counted_rows(table: LabelledTable) -> int:
    """Return the number of rows up to a limit, so that the start of a long file is enough to choose a table."""
    return LONGEST_PREAMBLE if table.rows is None else min(table.rows, LONGEST_PREAMBLE)


def _size(table: LabelledTable) -> int:
    return (NO_END if table.rows is None else table.rows) * len(table.layout.columns)


def _likeliest(tables: list[LabelledTable]) -> LabelledTable:
    """Return the first table, unless it is short and a later one is wider or has more than twice its cells."""
    best = tables[0]
    for table in tables[1:]:
        rows, width = _counted_rows(best), len(best.layout.columns)
        its_rows, its_width = _counted_rows(table), len(table.layout.columns)
        if (
            rows < LONGEST_PREAMBLE
            and its_rows >= rows
            and (its_width > width or its_rows * its_width > 2 * rows * width)
        ):
            best = table
    return best


def _may_continue(table: LabelledTable, other: LabelledTable) -> bool:
    """Tell whether a later table has the same kinds of values in the same columns, as more of the same rows would."""
    ours, theirs = table.layout, other.layout
    is_alike = ours.columns == theirs.columns and ours.kinds[: ours.columns.stop] == theirs.kinds[: ours.columns.stop]
    return is_alike and theirs.start > ours.start and ours.bounds is None


def _with_choices(table: LabelledTable, options: Options) -> LabelledTable:
    """Return the table with its totals as the settings leave them. With other rows, a total no longer proves them."""
    kept = [rows for text in options.keep_rows if (rows := parse_rows(text))]
    if any(rows.start < table.layout.top for rows in kept):
        raise wrong_setting("keep_rows", "must lie below the header. Choose another header row or range instead")
    if "notes" in options.keep:
        table = replace(table, totals=tuple(total for total in table.totals if not total.may_be_note))
    if not (kept or options.leave_out_rows or "total" in options.keep):
        return table
    unwanted = [rows for text in options.leave_out_rows if (rows := parse_rows(text))]

    def as_chosen(total: Total) -> Total:
        is_kept = ("total" in options.keep and not total.may_be_note) or any(total.row - 1 in rows for rows in kept)
        is_left_out = (total.is_left_out and not is_kept) or any(total.row - 1 in rows for rows in unwanted)
        question = "" if is_kept or is_left_out else total.question
        return replace(total, is_left_out=is_left_out, is_grand=False, question=question)

    return replace(table, totals=tuple(map(as_chosen, table.totals)))


def _header_notices(layout: Layout, others: list[LabelledTable], options: Options) -> Iterator[Notice]:
    """Yield the notices about the titles, the header and the margins."""
    if layout.start:
        title = next(iter(layout.titles), None)
        is_chosen = (
            options.skip_rows is not None or options.range or any(each.layout.start < layout.start for each in others)
        )
        keep = labels.TITLE.keep if title and not is_chosen else ""
        yield Notice(replace(labels.TITLE.notice, row=1, value=title), layout.start, keep)
    if len(layout.header_rows) > 1:
        message = "The header has several rows, which were joined."
        problem = Problem("header-joined", message, row=layout.start + 1, setting="keep")
        yield Notice(problem, len(layout.header_rows), "header-rows")
    if not layout.header_rows and options.header is None:
        message = "The first row looks like data and not a header, so the columns were numbered."
        yield Notice(Problem("no-header", message, row=layout.start + 1, setting="header"))
    if layout.bounds is None and (margins := layout.width - len(layout.columns)):
        problem = Problem("margins-skipped", "Empty columns beside the table were left out.", setting="keep")
        yield Notice(problem, margins, "margins")


def _notices(table: LabelledTable, others: list[LabelledTable], options: Options) -> Iterator[Notice]:
    """Yield the notices about other tables and about totals."""
    if others:
        places = ", ".join(str(area_of(each)) for each in others[:_MOST_NAMED]) + " …" * (len(others) > _MOST_NAMED)
        message = f"Only the table at {area_of(table)} is read. There are other tables: {places}."
        yield Notice(
            Problem("other-tables", message, "To read another one, enter its cells under “Range”.", setting="range"),
            len(others),
        )
    if table.readings and not options.range:
        whole, *sides = table.readings
        answers = ((str(whole), "one table"), *((str(side), f"only the table at {side}") for side in sides))
        message = "An empty column divides the cells, so this may be one table or several side by side."
        yield Notice(Problem("open-question", message, setting="range"), answers=answers)
    doubted = [each for each in table.totals if each.is_doubted]
    if doubted and "total" not in options.keep:
        first = doubted[0]
        message = "A row looks like a total, but is not the sum of the rows next to it."
        fix = "Check the file's rows." if first.is_left_out else "It is read as data. If it is a total, leave it out."
        problem = Problem("total-mismatch", message, fix, first.row, first.differs[0], setting="leave_out_rows")
        yield Notice(problem, len(doubted), needs_attention=True)
