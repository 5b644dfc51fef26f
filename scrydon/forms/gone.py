"""The answer to a form whose subject was deleted while its page was open."""

from urllib.parse import urlsplit

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import defaults

from scrydon.forms.repeats import ONCE
from scrydon.forms.stale import SHOWN, fingerprint, shown_fingerprints

NOT_TYPED = ("csrfmiddlewaretoken", ONCE, SHOWN, "fingerprint", "next")


class Gone(Http404):
    """What an address named has been removed, and the person may know why. The argument says that in sentences."""


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Handle every 404. A form is told that nothing was done, and gets back what was entered in it.

    The answer is the same for what was deleted and for what the person may not see, unless it is `Gone`.
    """
    if isinstance(exception, Gone):
        # A part of a page cannot show the reason, so the browser is asked to load the whole page again.
        response = render(request, "gone.html", {"reason": str(exception)}, status=404)
        response["HX-Refresh"] = "true"
        return response
    if ONCE not in request.POST:
        return defaults.page_not_found(request, exception)
    context = {"unsent": _entered(request.POST), "back": _page_of_form(request)}
    return render(request, "gone.html", context, status=404)


def _entered(posted: QueryDict) -> dict[str, str]:
    """Return the entries by label, less passwords and the fields that are as the page showed them."""
    shown = shown_fingerprints(posted)
    entered = {}
    for name in posted:
        text = ", ".join(posted.getlist(name)).replace("\r\n", "\n").strip()
        is_untouched = shown.get(name) == fingerprint(True if text == "on" else text)
        if text and not is_untouched and name not in NOT_TYPED and "password" not in name:
            entered[name.replace("_", " ").capitalize()] = text
    return entered


def _page_of_form(request: HttpRequest) -> str:
    """Return the address of the page that the form was on, or empty text if that page is what is gone."""
    address = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(address, request.get_host())
    return address if is_ours and urlsplit(address).path != request.path else ""
