"""Turning a chosen range, such as `A3:F20`, into the settings that a recipe saves, and those back into a range.

`places` decides which table of a file is meant. This module asks it about an open file, and writes the settings.
"""

from collections.abc import Callable
from dataclasses import replace

from ingest.blocks import Reader
from ingest.options import ROW_SETTINGS, Options
from ingest.outline import CellRange, Outline
from ingest.recipe.places import Place, find_place, place_of, which_range

_MOST_TABLES_TRIED = 8


def remembered(read: Options, place: Place | None) -> Options:
    """Return the settings for later files, which may be longer and have other rows at the same numbers.

    A range that took all its table's rows is kept as running to the end. One that cut a table short is kept as it is.
    """
    if (area := CellRange.parse(read.range or "")) and place and place.end != "cut":
        read = replace(read, range=str(area.open_ended()))
    return read.without(*ROW_SETTINGS)


def place_in(reader: Reader, cells: str, *, is_complete: bool) -> Place | None:
    """Return what a range means in a file that is read without one. Only a complete file is read to its end."""
    if not (area := CellRange.parse(cells)):
        return None
    place = place_of(area, reader.sections(False))
    return place_of(area, reader.sections(True)) if is_complete and not (place and _is_plain(place)) else place


def range_of(place: Place, reader: Reader) -> str | None:
    """Return the range that a place has in the files, or None if none of them has a table with its headers."""

    def in_one(member: Reader) -> CellRange | None:
        area = find_place(place, member.sections(False)) if _is_plain(place) else None
        return area or find_place(place, member.sections(True))

    found = list(dict.fromkeys(str(area) for area in map(in_one, reader.members or [reader]) if area))
    if len(found) > 1:
        raise which_range(f"The table is at {found[0]} in one sheet or file, but at {found[1]} in another.")
    return next(iter(found), None)


def _is_plain(place: Place) -> bool:
    """Tell whether a place is all of the only table with its headers, so that a long file's start is enough."""
    return len(place.marks) == 1 and place.end == "section" and not place.starts_among_rows


def moved_range(saved: str, outline: Outline, detected: Options, known_headers: Callable[[str], int]) -> str:
    """Return the range with most of the table's headers, for a file in which no place is found.

    `known_headers` counts the known headers in a range. A person has to choose between tables that have as many.
    """
    others = [str(area.open_ended()) for area in _areas(outline, detected)][:_MOST_TABLES_TRIED]
    counts = {each: known_headers(each) for each in dict.fromkeys([saved, *others])}
    best = [each for each, count in counts.items() if count == max(counts.values())]
    if len(best) > 1 and saved not in best:
        raise which_range(f"The table is no longer at {saved}, and could be at {' or '.join(best)}.")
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
