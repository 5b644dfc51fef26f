"""Drawing a column's profile."""

import math

from django import template

from ingest.profiles import Profile

BAR_HEIGHT = 16

register = template.Library()


@register.filter
def bars(profile: Profile) -> str:
    """Return the histogram as an SVG path, with a unit of width for each bin."""
    heights = (math.ceil(BAR_HEIGHT * count / max(*profile.histogram, 1)) for count in profile.histogram)
    return "".join(f"M{place} {BAR_HEIGHT}v-{height}h.8v{height}z" for place, height in enumerate(heights))


@register.filter
def empty_share(profile: Profile) -> str:
    """Return the percentage of empty cells, rounded down so that only a wholly empty column is 100%."""
    share = 100 * profile.empty_share
    return "<1%" if 0 < share < 1 else f"{math.floor(share)}%"
