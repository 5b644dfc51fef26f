"""What the charts share: SVG elements, the scale of values, and the link around each mark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Self
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.safestring import SafeString

from ingest.summaries import Group, Summary
from scrydon.tables.figures import written_key

WIDTH = 720
CHARACTER_WIDTH = 7
"""A little more than that of an average character of a label."""
MOST_STEPS = 6
LONGEST_TOOLTIP_NAME = 120
_ABBREVIATIONS = {12: "T", 9: "B", 6: "M"}
_PLAIN_EXPONENTS = range(-6, 15)

GroupLink = Callable[[Group], str]
"""Gives the address of a group's rows."""


@dataclass(frozen=True)
class Chart:
    """A chart, and sentences about anything that it leaves out. `svg` is empty if there is nothing to draw."""

    svg: SafeString
    notes: tuple[str, ...] = ()


NOTHING = Chart(SafeString(""), ("There is no number to draw.",))


@dataclass(frozen=True)
class Scale:
    """Round numbers at even steps that take in all the values."""

    ticks: tuple[Decimal, ...]

    @classmethod
    def of(cls, values: Sequence[Decimal], *, from_zero: bool, whole: bool) -> Self:
        """Return the scale for the values. With `whole`, as for counts, no tick is a fraction."""
        low, high = min(values), max(values)
        if from_zero or float(low) == float(high):
            low, high = min(low, Decimal(0)), max(high, Decimal(0))
        least_step = max((high - low or Decimal(1)) / MOST_STEPS, Decimal(whole))
        step = next(each for n in (1, 2, 5, 10) if (each := Decimal(n).scaleb(least_step.adjusted())) >= least_step)
        first, last = int((low / step).to_integral(ROUND_FLOOR)), int((high / step).to_integral(ROUND_CEILING))
        return cls(tuple(step * n for n in range(first, max(last, first + 1) + 1)))

    def share(self, value: Decimal) -> float:
        """Return how far along the scale a value lies, from 0 to 1."""
        return float((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]))

    def label(self, tick: Decimal) -> str:
        """Return a tick as it is written on the axis, such as `2,500` or `1.5M`."""
        exponent = (self.ticks[1] - self.ticks[0]).adjusted()
        if tick and exponent not in _PLAIN_EXPONENTS:
            return f"{tick.normalize():e}"
        reached = min(exponent + 1, max(map(abs, self.ticks)).adjusted())
        power = next((power for power in _ABBREVIATIONS if tick and reached >= power), 0)
        return f"{tick.scaleb(-power).normalize():,f}{_ABBREVIATIONS.get(power, '')}"


def is_drawn(group: Group) -> bool:
    """Tell whether the group has a number to draw, which NULL, NaN and Infinity are not."""
    return group.value is not None and group.value.is_finite()


def name_of(summary: Summary, group: Group) -> str:
    """Return the group's name, such as `Tea · Mar 2026`."""
    return " · ".join(map(written_key, summary.groupings, group.keys))


def text_width(text: str) -> int:
    """Return roughly how wide the text is drawn. Capitals are wider, and East Asian characters twice as wide."""
    widths = (2 if east_asian_width(each) in "WF" else 1.25 if each.isupper() else 1 for each in text)
    return round(CHARACTER_WIDTH * sum(widths))


def shortened(text: str, width: int) -> str:
    """Return the text on one line, cut short with an ellipsis if it would be wider than this."""
    line = text = " ".join(text[:width].split())
    while text_width(line) > width:
        text = text[:-1]
        line = f"{text}…"
    return line


def canvas(summary: Summary, kind: str, height: int) -> Element:
    """Return an empty chart, named for screen readers."""
    name = f"{kind.title()} chart: {summary.title}"
    return Element("svg", {"class": "chart", "viewBox": f"0 0 {WIDTH} {height}", "role": "group", "aria-label": name})


def add(parent: Element, tag: str, css: str = "", text: str | None = None, **attributes: str | float) -> Element:
    """Add an element of the CSS class `css`. Its text and attributes are escaped when the chart is written."""
    written = {name: f"{value:.1f}" if isinstance(value, float) else str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, written | ({"class": css} if css else {}))
    element.text = text
    return element


def add_link(parent: Element, address: str, name: str, value: str | None) -> Element:
    """Add the link that holds a group's mark. The keyboard skips it, since the table has the same link."""
    link = add(parent, "a", href=address, tabindex="-1")
    add(link, "title", text=f"{name[:LONGEST_TOOLTIP_NAME]}: {value or 'NULL'}")
    return link


def finished(svg: Element, notes: Sequence[str]) -> Chart:
    """Return the chart as markup, with those of its notes that say something."""
    return Chart(SafeString(tostring(svg, encoding="unicode")), tuple(filter(None, notes)))
