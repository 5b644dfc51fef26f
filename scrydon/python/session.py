"""Using Django inside someone else's program, without disturbing that program."""

import asyncio
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import connections

from ingest import outages
from ingest.problems import Problem, Refusal
from scrydon import bootstrap

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def in_catalog(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Wrap a function so that it starts Django first, works inside Jupyter, and raises a Refusal for an outage."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        def run() -> Returned:
            _start()
            try:
                return function(*args, **kwargs)
            except Exception as error:
                if problem := outages.problem_of(error):
                    raise Refusal(problem) from error
                raise

        if not _has_event_loop():
            return run()
        with ThreadPoolExecutor(1) as pool:  # Django refuses queries in a thread with a running loop, as Jupyter's is.
            result = pool.submit(run)
            pool.submit(connections.close_all)
        return result.result()

    return call


def _has_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@cache
def _start() -> None:
    if settings.configured and "scrydon.tables" not in settings.INSTALLED_APPS:
        message = "This process runs another Django site, so it cannot open Scrydon's catalog as well."
        raise Refusal(Problem("another-django-site", message, "Use the HTTP API or the command line."))
    before = {name: os.environ.get(name) for name in ("TZ", "DJANGO_SETTINGS_MODULE")}
    try:
        bootstrap.start()
    finally:  # Django moves the whole process to UTC, which would change what the caller's datetime.now() means.
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        if hasattr(time, "tzset"):
            time.tzset()
