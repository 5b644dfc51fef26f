"""A form that is sent twice, by a double click, a reload or a retry, does its work once.

`{% once %}` gives each drawing of a form a random value. When the same drawing arrives again with the same entries, the
view is not called: the person is sent where the first answer led. A form that was refused is simply tried again.
"""

import json
import logging
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, TypeVar

from django.db import DatabaseError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from scrydon.forms.models import Submission
from scrydon.locks import locked

logger = logging.getLogger(__name__)
View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=View)
ONCE = "once"


def submission_key(request: HttpRequest) -> str:
    """Return a key that is the same for each repeat of this submission, or "" if the form has no `{% once %}`."""
    if not request.POST.get(ONCE):
        return ""
    entries = sorted(entry for entry in request.POST.lists() if entry[0] != "csrfmiddlewaretoken")
    files = sorted((name, file.name, file.size) for name, sent in request.FILES.lists() for file in sent)
    return _keyed_hash(request.get_full_path(), entries, files)


def secret_for(request: HttpRequest) -> str:
    """Return a new secret, such as an API token's, which is the same for each repeat of this submission.

    After a double click the browser shows only the second answer, which must therefore hold the secret too. It is not
    stored: working it out takes the random value that only that browser has.
    """
    submission = _progress(request).submission
    return _keyed_hash(submission_key(request), submission.salt) if submission else secrets.token_hex(32)


def when_repeated(answer: View) -> Callable[[AnyView], AnyView]:
    """Return a view its own answer to a repeat. It needs one if it succeeds with a page rather than a redirect.

    `answer` takes the view's arguments. Such a view must refuse with an error status, since 200 counts as success.
    """

    def decorate(view: AnyView) -> AnyView:
        view.when_repeated = answer  # type: ignore[attr-defined]
        return view

    return decorate


def status_of(form: BaseForm) -> int:
    """Return the HTTP status for a page that shows this form: 422 if it was sent and refused, and otherwise 200."""
    return 422 if form.errors else 200


@dataclass
class _Progress:
    """What the middleware knows about one request, between calling the view and sending the answer."""

    locks: ExitStack = field(default_factory=ExitStack)
    submission: Submission | None = None
    is_first: bool = False
    may_succeed_with_page: bool = False


class RepeatMiddleware:
    """Handles the forms sent to one address one at a time, and answers a repeat without calling the view.

    Taking turns also means that no second person's form is saved between a view's check in `stale` and its write.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        progress = _progress(request)
        with progress.locks:
            response = self.get_response(request)
            succeeded = response.status_code == 302 or (response.status_code == 200 and progress.may_succeed_with_page)
            if progress.submission and progress.is_first and succeeded:
                _remember(progress.submission, response)
        return response

    def process_view(
        self, request: HttpRequest, view: View, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> HttpResponseBase | None:
        """Wait for this address's turn, and answer at once if the form has already gone through."""
        # The API is exempt from the CSRF check, and reading `request.POST` would use up its streamed body.
        if request.method != "POST" or getattr(view, "csrf_exempt", False) or not (key := submission_key(request)):
            return None
        progress, own_answer = _progress(request), getattr(view, "when_repeated", None)
        # Three hexadecimal digits keep the number of lock files small, and unrelated addresses seldom share a lock.
        progress.locks.enter_context(locked(f"form-{_hash(request.path)[:3]}"))
        if earlier := Submission.objects.filter(pk=_hash(key)).first():
            progress.submission = earlier
            return own_answer(request, *args, **kwargs) if own_answer else HttpResponseRedirect(earlier.location)
        progress.submission = Submission(pk=_hash(key), salt=secrets.token_hex(32))
        progress.is_first, progress.may_succeed_with_page = True, own_answer is not None
        return None


def _progress(request: HttpRequest) -> _Progress:
    progress: _Progress = vars(request).setdefault("_form_progress", _Progress())
    return progress


def _remember(submission: Submission, response: HttpResponseBase) -> None:
    submission.location = response.get("Location", "")
    try:
        submission.save(force_insert=True)
    except DatabaseError:  # The work is done, so the person must not be told that it failed.
        logger.exception("A form that went through could not be remembered.")


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _keyed_hash(*parts: object) -> str:
    """Hash with the site's secret key, because a form's entries may include a password."""
    return salted_hmac("scrydon.forms.repeats", json.dumps(parts), algorithm="sha256").hexdigest()
