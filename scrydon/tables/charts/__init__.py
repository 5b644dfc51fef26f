"""A summary as an SVG chart. Every mark links to its group's rows, and the table beside it holds the same figures."""

from ingest.summaries import Summary
from scrydon.tables.charts.along_axis import chart_along_axis
from scrydon.tables.charts.bar_list import bar_list
from scrydon.tables.charts.drawing import Chart, GroupLink

__all__ = ["KINDS", "Chart", "chart_of", "usual_kind"]

KINDS = {"bar": "Bars", "line": "Line"}


def usual_kind(summary: Summary) -> str:
    """Return the kind of chart that suits the summary: a line for dates, and bars for anything else."""
    return "line" if any(each.period for each in summary.groupings) else "bar"


def chart_of(summary: Summary, page: Summary, kind: str, link: GroupLink) -> Chart:
    """Draw the summary. Bars that are not over time are those of `page`, the groups that the table shows."""
    if kind == usual_kind(summary) == "bar":
        return bar_list(page, len(summary), link)
    return chart_along_axis(summary, kind, link)
