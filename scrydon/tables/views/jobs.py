"""The progress of a job, on a page of its own and above its table's tabs, and the way back to its form."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRedirect

from ingest.problems import Problem, Refusal, refuse
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Team
from scrydon.jobs import queue
from scrydon.tables import changes
from scrydon.tables.jobs.handing_over import Caller, StillRunning, called_by
from scrydon.tables.jobs.models import Job, JobStage
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.row_filters import sees_some_rows_only

PATIENCE = timedelta(milliseconds=700)
"""A job that ends within this time is answered as if the request had done it."""
_SEEN_FAILURE = "seen_failed_job"
"""The session's key for the last failure that the person has been shown."""

View = TypeVar("View", bound=Callable[..., HttpResponse])


def shows_progress(view: View) -> View:
    """Have a view lead to the page of its job if that takes long. Nothing after the write is then run in the view."""

    @wraps(view)
    def leading_to_job(request: TeamRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            with called_by(Caller(PATIENCE, _form_of(request) if request.method == "POST" else {})):
                return view(request, *args, **kwargs)
        except StillRunning as running:
            return go_to(request, running.job.get_absolute_url())

    return cast(View, leading_to_job)


def go_to(request: TeamRequest, address: str) -> HttpResponse:
    """Redirect the whole page, also in answer to a request from within it."""
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


@require_GET
@never_cache
def job_page(request: TeamRequest, job_id: UUID) -> HttpResponse:
    """Show a job's progress or why it failed. Once it is done, lead on to what it has made."""
    job = _job(request, job_id)
    if job.stage == JobStage.DONE:
        return go_to(request, _announce_result(request, job))
    if request.htmx:
        return go_to(request, request.path) if job.has_ended else _progress(request, job, request.path)
    context = {"job": job, "shown": _shown(request, job), "poll_url": request.path}
    if job.has_ended and job.actor == request.user:
        request.session[_SEEN_FAILURE] = str(job.pk)
        context |= {"problems": _problems(request, job), "back": _address_of_form(job)}
    return render(request, "tables/job.html", context)


@require_GET
@never_cache
def job_banner(request: TeamRequest, job_id: UUID) -> HttpResponse:
    """Give a job's progress for another page. That page is never left, since the person may be typing in it."""
    return _progress(request, _job(request, job_id), request.path)


def banners(request: TeamRequest, table: Table) -> list[dict[str, Any]]:
    """Return the table's jobs that are under way, and its last one if that is the person's own and failed unseen."""
    jobs = list(table.jobs.exclude(stage=JobStage.DONE).defer("order", "form", "stored_problems"))
    shown = [job for job in jobs if not job.has_ended]
    failed = [job for job in jobs if job.has_ended and job.has_page and job.actor_id == request.user.pk]
    shown += [job for job in failed[-1:] if str(job.pk) != request.session.get(_SEEN_FAILURE)]
    return [_shown(request, job) for job in shown]


def entries_of(request: TeamRequest) -> QueryDict | None:
    """Return what is posted, or what the person had posted for the failed job that they are coming back from."""
    if request.method == "POST":
        return request.POST or None
    job = _failed_job(request)
    return QueryDict(urlencode(job.form["entries"], doseq=True)) if job else None


def refuse_again(request: TeamRequest) -> None:
    """Unless a form is being posted, raise the Refusal of the job whose entries `entries_of` has given."""
    if request.method != "POST":
        job = _failed_job(request)
        raise Refusal(*(_problems(request, job) if job else ()))


def _job(request: TeamRequest, job_id: UUID) -> Job:
    jobs = Job.objects.filter(team__in=Team.objects.with_role(request.user)).defer("order")
    return get_object_or_404(jobs.select_related("actor"), pk=job_id)


def _failed_job(request: TeamRequest) -> Job | None:
    """Return the person's failed job that the address names, if it was sent to this address and still has its form."""
    with suppress(KeyError, ValidationError):
        job = Job.objects.filter(pk=request.GET["job"], actor=request.user, stage=JobStage.FAILED).first()
        return job if job and "entries" in job.form and job.form["page"] == request.path else None
    return None


def _form_of(request: TeamRequest) -> dict[str, Any]:
    """Return the page that a form was sent from, and its entries if it posts to that same page.

    Nothing is percent-encoded, so that an erasure finds a person in it.
    """
    address = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        return {}
    page = urlsplit(address)
    query = [pair for pair in parse_qsl(page.query, keep_blank_values=True) if pair[0] != "job"]
    form: dict[str, Any] = {"page": f"/{page.path.lstrip('/')}", "query": query}
    if form["page"] == request.path:
        form["entries"] = {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
    return form


def _address_of_form(job: Job) -> str:
    """Return the address of the page that a job was sent from, with any filters, or empty text if it is not known."""
    if not job.form:
        return ""
    query = [*map(tuple, job.form["query"]), *([("job", job.pk)] if "entries" in job.form else [])]
    return f"{job.form['page']}?{urlencode(query)}".removesuffix("?")


def _problems(request: TeamRequest, job: Job) -> tuple[Problem, ...]:
    """Return a job's problems under the masks that hold now, which may be stricter than when it failed."""
    try:
        with changes.guarding_values(request.user, job.table):
            refuse(job.problems)
    except Refusal as refusal:
        return refusal.problems
    return ()


def _shown(request: TeamRequest, job: Job) -> dict[str, Any]:
    """Return what the progress bar needs. The size of its steps would tell a filtered reader how large the table is."""
    is_counted = not (job.table and sees_some_rows_only(request.user, job.table))
    is_late = job.stage == JobStage.QUEUED and timezone.now() - job.created_at > queue.LONGEST_WAIT_FOR_A_WORKER
    return {
        "job": job,
        "percent": round(job.progress * 100) if is_counted else 0,
        "lacks_worker": is_late and not queue.is_any_worker_busy(),
    }


def _progress(request: TeamRequest, job: Job, poll_url: str) -> HttpResponse:
    return render(request, "tables/job_progress.html", {"shown": _shown(request, job), "poll_url": poll_url})


def _announce_result(request: TeamRequest, job: Job) -> str:
    """Leave a message that the job is done, and return the address of the page that shows its result."""
    change = Change.objects.visible_to(request.user).light().filter(pk=job.change_id).first() if job.change_id else None
    if change and (change.status != Status.APPLIED or change.fingerprint):
        return change.get_absolute_url()
    messages.success(request, f"Done: {change.summary if change else job}.")
    table = change.table if change else job.table
    return table.get_absolute_url() if table else reverse("tables:list")
