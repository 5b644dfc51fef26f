"""How pages name a file's columns."""

from django import template

from ingest.steps.step import as_heading

register = template.Library()


@register.filter
def heading(header: str | None) -> str:
    """Return a column's header, or for a column that has none, words such as "The unnamed column"."""
    return as_heading(header or "")
