"""Drawing an unusual figure beside those of the earlier loads."""

from dataclasses import dataclass

from django import template

from ingest.unusual import UnusualFigure

WIDTH, HEIGHT = 120, 36
_WIDEST_BAR = 24
_FILLED = 0.8
"""The share of its place that a bar fills."""
_LEAST_LENGTH = 1.5
"""A bar for next to nothing is still drawn, so that the picture shows where it stands."""

register = template.Library()


@dataclass(frozen=True)
class Shape:
    """A bar as an SVG path."""

    path: str
    label: str
    is_new: bool


@register.filter
def shapes(figure: UnusualFigure) -> list[Shape]:
    """Return a figure's bars. Periods lie on a line of time, the file's below the others; other bars stand upright."""
    ends = [each for bar in figure.bars for each in (bar.start, bar.end)]
    least, reach = min(ends), (max(ends) - min(ends)) or 1
    step = min(WIDTH / len(figure.bars), _WIDEST_BAR)
    drawn = []
    for place, bar in enumerate(figure.bars):
        low, high = sorted(((bar.start - least) / reach, (bar.end - least) / reach))
        if figure.kind in ("gap", "overlap"):
            width, height = max(WIDTH * (high - low) - 1, _LEAST_LENGTH), _FILLED * HEIGHT / 2
            left, top = min(WIDTH * low, WIDTH - width), HEIGHT / 2 * bar.is_new
        else:
            width, height = _FILLED * step, max(HEIGHT * (high - low), _LEAST_LENGTH)
            left, top = WIDTH - step * (len(figure.bars) - place), min(HEIGHT * (1 - high), HEIGHT - height)
        drawn.append(Shape(f"M{left:.1f} {top:.1f}h{width:.1f}v{height:.1f}h-{width:.1f}z", bar.label, bar.is_new))
    return drawn
