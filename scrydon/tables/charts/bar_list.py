"""A level bar for each group, between its name and its value."""

from decimal import Decimal

from ingest.summaries import Summary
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
    is_drawn,
    name_of,
    shortened,
    text_width,
)
from scrydon.tables.figures import written_key, written_values

ROW_HEIGHT, BAR_HEIGHT, AXIS_HEIGHT = 24, 16, 22
WIDEST_NAME, WIDEST_VALUE, GAP = 220, 170, 10


def bar_list(page: Summary, all_groups: int, link: GroupLink) -> Chart:
    """Draw a bar for each group of the page. One that is negative runs to the left of zero."""
    groups = page.groups()
    if not (numbers := [group.value for group in groups if group.value is not None and is_drawn(group)]):
        return NOTHING
    scale = Scale.of(numbers, from_zero=True, whole=not page.measure.column)
    room = WIDEST_NAME // len(page.groupings)
    names = [
        " · ".join(shortened(key, room) for key in map(written_key, page.groupings, group.keys)) for group in groups
    ]
    values = written_values(page.measure, [group.value for group in groups])
    shown = [shortened(value or "NULL", WIDEST_VALUE) for value in values]
    left, right = max(map(text_width, names)) + 2 * GAP, WIDTH - max(map(text_width, shown)) - 2 * GAP
    bottom = ROW_HEIGHT * len(groups)

    def x_of(value: Decimal) -> float:
        return left + (right - left) * scale.share(value)

    svg = canvas(page, "bar", bottom + AXIS_HEIGHT)
    for tick in scale.ticks:
        add(svg, "path", "rule" if tick else "zero", d=f"M{x_of(tick):.1f} 0V{bottom}")
        add(svg, "text", "tick middle", scale.label(tick), x=x_of(tick), y=bottom + AXIS_HEIGHT / 2)
    for place, group in enumerate(groups):
        top, middle = ROW_HEIGHT * place, ROW_HEIGHT * (place + 0.5)
        row = add_link(svg, link(group), name_of(page, group), values[place])
        add(row, "rect", "target", y=top, width=WIDTH, height=ROW_HEIGHT)
        add(row, "text", "end null" if None in group.keys else "end", names[place], x=left - GAP, y=middle)
        add(row, "text", "end" if values[place] else "end null", shown[place], x=WIDTH - 2, y=middle)
        if group.value and is_drawn(group):
            start, end = sorted((x_of(Decimal(0)), x_of(group.value)))
            length = max(end - start, 1.0)
            add(row, "rect", "bar series-0", x=start, y=middle - BAR_HEIGHT / 2, width=length, height=BAR_HEIGHT)
    is_all = len(groups) == all_groups
    return finished(svg, [] if is_all else [f"These are the {len(groups)} groups on this page, of {all_groups:,}."])
