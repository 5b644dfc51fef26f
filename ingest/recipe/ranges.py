"""What a table remembers of the cells that a person chose, and how it finds them in the next file."""

from collections.abc import Callable
from dataclasses import replace

from ingest.options import ROW_SETTINGS, Options
from ingest.outline import CellRange, Outline
from ingest.problems import Problem, Refusal

_MOST_TABLES_TRIED = 8


def remembered(read: Options, outline: Outline, detected: Options) -> Options:
    """Return the settings for later files, which may be longer and have other rows at the same numbers.

    A range that reached its table's end is kept as running to the end. One that cut a table short is kept as it is.
    """
    area = CellRange.parse(read.range or "")
    if area and all(other.bottom <= area.bottom for other in _areas(outline, detected) if other.overlaps(area)):
        read = replace(read, range=str(area.open_ended()))
    return read.without(*ROW_SETTINGS)


def moved_range(saved: str, outline: Outline, detected: Options, known_headers: Callable[[str], int]) -> str:
    """Return the range of the table with the saved range's headers, since a longer table above may have moved it.

    `known_headers` counts the known headers in a range. A person has to choose between tables that have as many.
    """
    others = [str(area.open_ended()) for area in _areas(outline, detected)][:_MOST_TABLES_TRIED]
    counts = {each: known_headers(each) for each in dict.fromkeys([saved, *others])}
    best = [each for each, count in counts.items() if count == max(counts.values())]
    if len(best) > 1 and saved not in best:
        message = f"The table is no longer at {saved}, and could be at {' or '.join(best)}."
        raise Refusal(Problem("which-rows", message, "Choose one. It is remembered.", setting="range"))
    return best[0]


def ranges_share_cells(one: Options, other: Options, outline: Outline) -> bool:
    """Tell whether two readings of one sheet have cells in common. No range stands for the likeliest table."""
    areas = _areas(outline, other)

    def cells(options: Options) -> CellRange | None:
        if not (area := CellRange.parse(options.range or "")):
            return next(iter(areas), None)
        # An open range ends where the first table in it does.
        ends = [each.bottom for each in areas if each.overlaps(area) and area == area.open_ended()]
        return replace(area, bottom=min(ends, default=area.bottom))

    first, second = cells(one), cells(other)
    return first is None or second is None or first.overlaps(second)


def _areas(outline: Outline, detected: Options) -> list[CellRange]:
    """Return the cells of the tables on the sheet that is read, the likeliest first."""
    sheet = next(iter(detected.sheet_names), None)
    return [area for table in outline.tables if table.sheet == sheet and (area := CellRange.parse(table.range))]
