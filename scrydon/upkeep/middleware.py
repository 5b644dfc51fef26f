"""Answering a request that has met a full disk or a bucket that is down."""

import logging

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from ingest import outages

logger = logging.getLogger(__name__)


class OutageMiddleware(MiddlewareMixin):
    """Middleware that explains an outage. Any request can meet one, so it is answered here and not in each view."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Answer an outage with a page or with JSON, and leave any other error to Django."""
        if not (problem := outages.problem_of(error)):
            return None
        logger.error(problem.message, exc_info=error)
        status = 507 if problem == outages.DISK_FULL else 503
        if "text/html" in request.headers.get("Accept", ""):
            return render(request, f"{status}.html", {"problem": problem}, status=status)
        return JsonResponse({"code": problem.code, "message": str(problem)}, status=status)
