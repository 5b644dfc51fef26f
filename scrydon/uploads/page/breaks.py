"""The lines of a fixed-width file, cut at its breaks, with the controls that move, add and remove a break."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from ingest.options import parse_breaks

LONGEST_RULER = 400


@dataclass(frozen=True)
class FixedColumn:
    """The characters between two breaks. Each text is the value of the `breaks` setting that a button posts."""

    start: int
    moved_left: str
    moved_right: str
    removed: str
    added: list[tuple[int, str]]
    """Each place inside the column, with the setting that has a break there too."""


@dataclass(frozen=True)
class BreaksEditor:
    """A fixed-width file's first lines, as columns of characters."""

    columns: list[FixedColumn]
    lines: list[list[str]]

    @classmethod
    def of(cls, setting: str, lines: list[str]) -> "BreaksEditor":
        """Return the editor for the breaks in force."""
        breaks, lines = set(parse_breaks(setting)), [line.expandtabs() for line in lines]
        width = max([*map(len, lines), *(each + 1 for each in breaks)], default=1)
        spans = list(pairwise([0, *sorted(breaks), width]))
        columns = [
            FixedColumn(
                start=start,
                moved_left=_setting(breaks - {start} | {start - 1}),
                moved_right=_setting(breaks - {start} | {start + 1}),
                removed=_setting(breaks - {start}),
                added=[(place, _setting(breaks | {place})) for place in range(start, min(stop, LONGEST_RULER))],
            )
            for start, stop in spans
        ]
        return cls(columns, [[line[start:stop] for start, stop in spans] for line in lines])


def _setting(breaks: Iterable[int]) -> str:
    return ",".join(str(each) for each in sorted(breaks) if each > 0) or "none"
