"""Whatever is wrong with a request is answered with a list of problems, under the codes that the pages use."""

import logging
from collections.abc import Iterator

from django.core.exceptions import PermissionDenied, RequestDataTooBig, TooManyFieldsSent
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from ingest import outages
from ingest.problems import Problem, Refusal
from scrydon.api.bodies import CUT_OFF
from scrydon.api.responses import as_json
from scrydon.forms import gone
from scrydon.uploads.views import transfer

_DJANGOS = (PermissionDenied, Http404, RequestDataTooBig, TooManyFieldsSent, UnreadablePostError)
HANDLED = (Refusal, HttpError, ValidationError, *_DJANGOS)

_CODES = {
    400: ("unreadable-request", "cut-off"),
    401: ("no-token", "token-expired"),
    403: ("not-allowed", "token-read-only", "token-limited"),
    404: ("not-found", "no-such-team", "no-such-table", "no-such-version"),
    409: (
        *("key-reused", "maybe-a-retry", "stale-check"),
        *("table-changed", "count-changed", "found-changed", "rows-changed", "comments-closed"),
        *("not-waiting", "change-amended", "change-void", "draft-changed", "draft-loaded"),
    ),
    415: ("form-upload",),
    500: ("job-failed",),
    503: ("storage-unavailable", "file-missing", "no-worker", "too-many-queries", "query-interrupted"),
}
STATUSES = transfer.STATUSES | {code: status for status, codes in _CODES.items() for code in codes}

logger = logging.getLogger(__name__)


def refused(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    """Answer an expected error with its problems, under the HTTP status of the first one."""
    problems = list(_problems(error))
    response = as_json({"problems": problems}, STATUSES.get(problems[0].code, 422))
    if response.status_code == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def failed(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    """Answer an outage with its problem, and log it. Any other unexpected error is left to Django."""
    if not isinstance(error, Exception) or not (problem := outages.problem_of(error)):
        raise error
    logger.error(problem.message, exc_info=error)
    return refused(request, Refusal(problem))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Handle every 404 of the site. An address under /api/ that does not exist is answered as an operation would."""
    if request.resolver_match is None and request.path_info.startswith("/api/"):
        return refused(request, exception)
    return gone.not_found(request, exception)


def _problems(error: object) -> Iterator[Problem]:
    match error:
        case Refusal():
            yield from error.problems
        case ValidationError():
            yield from (Problem("wrong-entry", f"{it['msg']}.", setting=_name(it["loc"])) for it in error.errors)
        case AuthenticationError():
            fix = "Create one under API tokens, and send it as Authorization: Bearer TOKEN."
            yield Problem("no-token", "The token is missing, wrong or revoked.", fix)
        case PermissionDenied():
            yield Problem("not-allowed", str(error) or "Your role does not allow this.")
        case Http404():
            yield Problem(
                "not-found", "Nothing was found at this address, or you do not have access to it.", "Check the address."
            )
        case RequestDataTooBig() | TooManyFieldsSent():
            yield Problem("past-a-limit", "The request is too large.", "Send fewer entries at a time.")
        case UnreadablePostError():
            yield CUT_OFF
        case _:
            yield Problem("unreadable-request", "The request's body is not valid JSON.", "Send one JSON object.")


def _name(place: tuple[str | int, ...]) -> str:
    return next(step for step in reversed(place) if isinstance(step, str))
