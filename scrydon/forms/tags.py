"""The hidden inputs of the rule for forms. Every template can use these tags without loading them."""

from uuid import uuid4

from django import template
from django.utils.html import format_html

from scrydon.forms.repeats import ONCE
from scrydon.forms.stale import SHOWN, EditForm, fingerprint

register = template.Library()
HIDDEN_INPUT = '<input type="hidden" name="{}" value="{}">'


@register.simple_tag
def once() -> str:
    """Set this drawing of a form apart from every other, so that a repeat of it can be recognised."""
    return format_html(HIDDEN_INPUT, ONCE, uuid4())


@register.simple_tag
def shown(subject: object, form: str = "") -> str:
    """Record what the page shows: the stored values of an `EditForm`, or any value for `require_as_shown`.

    `form` is the id of the HTML form that the input belongs to, if it stands outside it.
    """
    value = subject.fingerprints if isinstance(subject, EditForm) else fingerprint(subject)
    if form:
        return format_html('<input type="hidden" name="{}" value="{}" form="{}">', SHOWN, value, form)
    return format_html(HIDDEN_INPUT, SHOWN, value)
