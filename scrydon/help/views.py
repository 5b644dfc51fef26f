"""The views that serve the manual's pages and pictures."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.static import serve

from scrydon.help import manual


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    """Show one page of the manual."""
    pages = manual.pages()
    if name not in pages:
        raise Http404
    return render(request, "help/page.html", {"pages": pages, "page": pages[name]})


@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponseBase:
    """Serve one of the manual's pictures."""
    return serve(request, f"{name}.png", document_root=str(settings.DOCS_DIR))
