"""The health check, for load balancers and monitors."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from scrydon.jobs import queue


@login_not_required
@require_safe
def report(request: HttpRequest) -> JsonResponse:
    """Answer whether the catalog can be reached, and how long the oldest due job has waited."""
    try:
        waited = queue.longest_wait()
    except DatabaseError:
        return JsonResponse({"status": "catalog-unavailable"}, status=503)
    return JsonResponse({"status": "ok", "longest_job_wait_seconds": round(waited.total_seconds())})
