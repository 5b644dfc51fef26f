"""Small parts of the tables' pages."""

from django import template
from django.forms import BoundField
from django.http import QueryDict
from django.utils.html import format_html_join

from ingest.options import SETTINGS, Options, to_typed
from scrydon.accounts.models import User
from scrydon.tables.models import Table

register = template.Library()


@register.simple_tag
def carry(given: QueryDict, *but: str) -> str:
    """Return the address's parameters as hidden inputs, since a GET form replaces them all."""
    kept = ((name, value) for name, values in given.lists() if name not in but for value in values)
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', kept)


@register.simple_tag
def page_address(given: QueryDict, parameter: str, number: int) -> str:
    """Return the query string with one parameter set to another page's number."""
    address = given.copy()
    address[parameter] = str(number)
    return f"?{address.urlencode()}"


@register.filter
def rows_for(table: Table, reader: User) -> int:
    """Return how many of the table's rows the reader gets."""
    from scrydon.tables.row_filters import RowVisibility  # It brings Polars, which starting Django must not.

    return RowVisibility.of(reader, table).count()


@register.filter
def labelled(field: BoundField, label: str) -> str:
    """Render a form's control that has no label beside it, with a label for screen readers."""
    return field.as_widget(attrs={"aria-label": label})


@register.filter
def in_words(options: Options) -> list[tuple[str, str]]:
    """Return the label and the value, in words, of each setting that is set."""
    return [(SETTINGS[name].label, _spelled(name, value)) for name, value in options.given().items()]


def _spelled(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ", ".join(value)
    return to_typed(str(value)) if SETTINGS[name].kind == "characters" else str(value)
