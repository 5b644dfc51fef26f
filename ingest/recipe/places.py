"""Finding again, in a later file, the table that a person once chose by a range such as `A3:F20`.

Next month's tables are longer or shorter, so the same cells would be wrong. A `Place` therefore describes the chosen
table by its headers and its title. If it could mean two tables of a file, a person has to choose.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ingest.outline import NO_END, CellRange, Section
from ingest.problems import Problem, Refusal

_MOST_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class Place:
    """What a range meant in the file for which it was given. It holds hashes, and no cell."""

    headers: tuple[str, ...]
    marks: tuple[tuple[str, ...], ...]
    """The headers and the words of the title of each section that has most of these headers, in the file's order."""
    index: int
    """Which of those the range began in."""
    rows_down: int
    columns_in: int
    """The range began `rows_down` below that section's first cell, and so far to the right of it."""
    width: int
    has_last_column: bool
    starts_among_rows: bool
    end: Literal["section", "table", "cut"]
    """The range took the rows of its section, or those of later sections too, or it stopped short of some."""
    height: int = 0
    section_rows: int = 0
    """For a range that stopped short, these are its own height and the number of its section's rows."""


def place_of(area: CellRange, sections: Sequence[Section]) -> Place | None:
    """Return what a range means in a file with these sections, or None if it lies in none."""
    covered = [each for each in sections if each.area.overlaps(area)]
    if not covered:
        return None
    first = covered[0]
    alike, run = _alike(first.headers, sections), _run_from(first, sections)
    end: Literal["section", "table", "cut"] = "cut"
    if len(run) > 1 and area.bottom >= run[-1].data.stop:
        end = "table"
    elif area.bottom == NO_END or (area.bottom >= first.data.stop and not any(each in covered for each in run[1:])):
        end = "section"
    return Place(
        headers=first.headers,
        marks=tuple(each.marks for each in alike),
        index=alike.index(first),
        rows_down=area.top - first.area.top,
        columns_in=area.left - first.area.left,
        width=area.right - area.left,
        has_last_column=area.right >= first.area.right,
        starts_among_rows=area.top > first.data.start,
        end=end,
        height=area.bottom - area.top if end == "cut" else 0,
        section_rows=len(first.data),
    )


def find_place(place: Place, sections: Sequence[Section]) -> CellRange | None:
    """Return the cells that the place means in another file, or None if no table there has most of its headers.

    Raise a Refusal if the file does not settle which cells are meant.
    """
    if not (alike := _alike(place.headers, sections)):
        return None
    if not (section := _same_section(place, alike)):
        listed = " or ".join(str(each.area) for each in alike[:_MOST_NAMED])
        raise which_range(
            f"The file has several tables, and it is unclear which one was loaded before. It has {listed}."
        )
    if (place.end == "cut" or place.starts_among_rows) and len(section.data) != place.section_rows:
        raise which_range(
            "Last time only some rows of this table were chosen. "
            f"It now has a different number of rows, at {section.area}."
        )
    top, left = max(0, section.area.top + place.rows_down), max(0, section.area.left + place.columns_in)
    right = max(left + place.width, section.area.right if place.has_last_column else 0)
    return CellRange(top, left, top + place.height if place.end == "cut" else _bottom(place, section, sections), right)


def which_range(message: str) -> Refusal:
    """Return the Refusal that asks a person for the range."""
    return Refusal(
        Problem(
            "which-rows",
            message,
            "Enter the cells to read under “Range”. Your choice is remembered for later files.",
            setting="range",
        )
    )


def _alike(headers: Sequence[str], sections: Sequence[Section]) -> list[Section]:
    """Return the sections that have at least half of these headers."""
    return [each for each in sections if 2 * len(set(headers).intersection(each.headers)) >= len(headers)]


def _run_from(first: Section, sections: Sequence[Section]) -> list[Section]:
    """Return a section and those that follow it in the same table."""
    run = [first]
    for each in sections:
        if run[-1].is_continued and each.area.top > run[-1].area.top and each.area.left == first.area.left:
            run.append(each)
    return run


def _same_section(place: Place, alike: Sequence[Section]) -> Section | None:
    """Return the section that stands for the one in which the range began, if the file tells which that is."""
    if tuple(each.marks for each in alike) == place.marks:
        return alike[place.index]
    is_one_table = len(_run_from(alike[0], alike)) == len(alike)
    if is_one_table and place.index == 0 and place.end == "table":
        return alike[0]
    if is_one_table and len(place.marks) == 1 and all(_continues(each, alike[0]) for each in alike[1:]):
        return alike[0]
    found = [_best_match(place.marks, index, alike) for index in range(len(place.marks))]
    section = found[place.index]
    # `March` and `April` may have become `April` and `May`. Then the title says one table, and the order another.
    has_rolled_on = None in found and any(each not in found for each in alike)
    return None if section and has_rolled_on and alike.index(section) != place.index else section


def _best_match(marks: Sequence[Sequence[str]], index: int, alike: Sequence[Section]) -> Section | None:
    """Return the only section that has most of what set an earlier one apart, and nothing that set the others apart."""
    ours, theirs = set(marks[index]), {mark for other, each in enumerate(marks) if other != index for mark in each}
    scores = [0 if (theirs - ours) & set(each.marks) else len((ours - theirs) & set(each.marks)) for each in alike]
    best = max(scores)
    return alike[scores.index(best)] if best and scores.count(best) == 1 else None


def _continues(later: Section, first: Section) -> bool:
    """Tell whether a section is only another page of an earlier one, since it has no title of its own."""
    return later.title in ((), first.title)


def _bottom(place: Place, section: Section, sections: Sequence[Section]) -> int:
    """Return the row after the last that is meant, which is NO_END if the range may run to the table's end."""
    run = _run_from(section, sections)
    if place.end == "table":
        return NO_END
    has_untitled_twin = place.marks.count(place.marks[place.index]) > 1 or place.headers in place.marks[1:]
    for last, following in pairwise(run):
        if has_untitled_twin or not _continues(following, section):
            if len(place.marks) == 1:
                raise which_range(f"The table at {section.area} is now followed by one with another title.")
            return last.area.bottom
    return NO_END
