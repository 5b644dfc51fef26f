"""Links to the site, for use outside it."""

from django.conf import settings
from django.urls import reverse


def absolute(view: str, *arguments: object) -> str:
    """Return a view's full address. It is built on the configured address, never on a request's Host header."""
    return settings.PUBLIC_URL + reverse(view, args=arguments)
