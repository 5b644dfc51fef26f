"""Lines or upright bars along an axis. Each series has a dash, a marker and a hatching as well as a colour."""

import math
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import Element

from ingest.summaries import Group, Summary
from scrydon.tables.charts.axis import CUT, Layout
from scrydon.tables.charts.drawing import (
    NOTHING,
    WIDTH,
    Chart,
    GroupLink,
    Scale,
    add,
    add_link,
    canvas,
    finished,
    name_of,
    shortened,
    text_width,
)
from scrydon.tables.figures import written_key, written_values

HEIGHT, TOP, BOTTOM, GAP = 300, 10, 274, 10
WIDEST_NAME, WIDEST_LABEL, SWATCH, LEGEND_ROW = 120, 100, 28, 22
MOST_POINTS, MOST_BARS = 400, 150
"""The most slots of a line, and the most bars of all series together."""
WIDEST_BAR, NARROWEST_MARKED_SLOT = 48, 10
MARKERS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",  # A circle.
    "m-3.5-3.5h7v7h-7z",  # A square.
    "m0-5 4.5 8h-9z",  # A triangle.
    "m0-5 5 5-5 5-5-5z",  # A diamond.
    "m0 5 4.5-8h-9z",  # A triangle on its tip.
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",  # A cross.
)
HATCHINGS = ("", "M0 6 6 0", "M0 3H6", "M0 0 6 6", "M2 3h2", "M0 6 6 0M0 0 6 6")
"""What is drawn over a series' bars, in a tile of 6 by 6."""


@dataclass(frozen=True)
class Plot:
    """The area in which marks are drawn."""

    left: int
    right: int
    slots: int
    scale: Scale

    @property
    def slot_width(self) -> float:
        """Return the width that each key has along the axis."""
        return (self.right - self.left) / self.slots

    def x(self, slot: int) -> float:
        """Return where the middle of a slot is."""
        return self.left + self.slot_width * (slot + 0.5)

    def y(self, value: Decimal | None) -> float:
        """Return how far down a value is."""
        return BOTTOM - (BOTTOM - TOP) * self.scale.share(value or Decimal(0))


@dataclass(frozen=True)
class Mark:
    """One group's place in the chart, and the link into which its mark is drawn."""

    slot: int
    group: Group
    link: Element


def chart_along_axis(summary: Summary, kind: str, link: GroupLink) -> Chart:
    """Draw a line or a bar for each series. A line is broken wherever a slot has no value."""
    layout = Layout.of(summary, MOST_BARS if kind == "bar" else MOST_POINTS, shared=kind == "bar")
    if not layout.series:
        return NOTHING
    numbers = [group.value or Decimal(0) for points in layout.series.values() for group in points.values()]
    from_zero = kind == "bar" or summary.measure.kind != "mean"
    scale = Scale.of(numbers, from_zero=from_zero, whole=not summary.measure.column)
    names = [shortened(written_key(layout.split, key), WIDEST_NAME) for key in layout.series] if layout.split else []
    legend = max(map(text_width, names)) + SWATCH + 2 * GAP if names else 0
    left = max(text_width(scale.label(tick)) for tick in scale.ticks) + GAP
    plot = Plot(left, WIDTH - GAP - legend, len(layout.slots), scale)

    svg = canvas(summary, kind, HEIGHT)
    _add_axes(svg, plot, layout)
    values = dict(zip(numbers, written_values(summary.measure, numbers), strict=True))
    for number, points in enumerate(layout.series.values()):
        series = add(svg, "g", f"series-{number}")
        placed = [(slot, points[key]) for slot, key in enumerate(layout.slots) if key in points]
        marks = [
            Mark(slot, group, add_link(series, link(group), name_of(summary, group), values[group.value or Decimal(0)]))
            for slot, group in placed
        ]
        if kind == "bar":
            _add_bars(series, plot, marks, number, len(layout.series))
        else:
            _add_line(series, plot, marks, number)
        if names:
            _add_to_legend(series, plot, kind, number, names[number])
    return finished(svg, layout.notes)


def _add_axes(svg: Element, plot: Plot, layout: Layout) -> None:
    for tick in plot.scale.ticks:
        add(svg, "path", "rule" if tick else "zero", d=f"M{plot.left} {plot.y(tick):.1f}H{plot.right}")
        add(svg, "text", "tick end", plot.scale.label(tick), x=plot.left - GAP // 2, y=plot.y(tick))
    free_from = 0.0
    for slot, key in enumerate(layout.slots):
        x = plot.x(slot)
        if key is CUT:
            add(svg, "path", "cut", d=f"M{x:.1f} {TOP}V{BOTTOM}")
            add(svg, "text", "tick middle", "⋯", x=x, y=BOTTOM + 5)
            continue
        label = shortened(written_key(layout.axis, key), max(WIDEST_LABEL, math.floor(plot.slot_width) - GAP))
        half = text_width(label) / 2
        if max(x - half, 0) >= free_from and (x + half <= WIDTH or not slot):
            add(svg, "path", "zero", d=f"M{x:.1f} {BOTTOM}v4")
            add(svg, "text", "tick middle", label, x=max(x, half), y=BOTTOM + 16)
            free_from = max(x, half) + half + GAP


def _add_line(series: Element, plot: Plot, marks: list[Mark], number: int) -> None:
    filled, path = {mark.slot for mark in marks}, []
    for mark in marks:
        at = f"{plot.x(mark.slot):.1f} {plot.y(mark.group.value):.1f}"
        path.append(f"{'L' if mark.slot - 1 in filled else 'M'}{at}")
        is_alone = not filled & {mark.slot - 1, mark.slot + 1}
        is_shown = is_alone or plot.slot_width >= NARROWEST_MARKED_SLOT
        add(mark.link, "path", "marker" if is_shown else "marker crowded", d=f"M{at}{MARKERS[number]}")
    add(series, "path", "line", d="".join(path))


def _add_bars(series: Element, plot: Plot, marks: list[Mark], number: int, count: int) -> None:
    pattern = add(series, "pattern", id=f"hatching-{number}", width=6, height=6, patternUnits="userSpaceOnUse")
    add(pattern, "rect", "bar", width=6, height=6)
    if HATCHINGS[number]:
        add(pattern, "path", "hatching", d=HATCHINGS[number])
    width = min(0.8 * plot.slot_width / count, float(WIDEST_BAR))
    for mark in marks:
        top, bottom = sorted((plot.y(None), plot.y(mark.group.value)))
        x, height = plot.x(mark.slot) + width * (number - count / 2), max(bottom - top, 1.0)
        add(mark.link, "rect", "hatched", x=x, y=top, width=width, height=height, fill=f"url(#hatching-{number})")


def _add_to_legend(series: Element, plot: Plot, kind: str, number: int, name: str) -> None:
    x, y = plot.right + 2 * GAP, TOP + LEGEND_ROW * number + 4
    if kind == "bar":
        add(series, "rect", x=x, y=y - 6, width=SWATCH, height=12, fill=f"url(#hatching-{number})")
    else:
        add(series, "path", "line", d=f"M{x} {y}h{SWATCH}")
        add(series, "path", "marker", d=f"M{x + SWATCH // 2} {y}{MARKERS[number]}")
    add(series, "text", text=name, x=x + SWATCH + 6, y=y)
