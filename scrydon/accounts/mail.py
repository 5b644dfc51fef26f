"""Plain-text email, sent by the worker so that a slow mail server holds up no page."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail

from scrydon.jobs import queue

RETRY_AFTER = tuple(timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 30, 120))
"""A mail server that is restarting, busy or greylisting refuses for minutes at a time."""


def send(*, to: Iterable[str], subject: str, body: str) -> None:
    """Send each address a message of its own, if SMTP is configured. Blank addresses are passed over."""
    if settings.SENDS_EMAIL:
        for address in filter(None, to):
            queue.enqueue(deliver, retry_after=RETRY_AFTER, to=address, subject=" ".join(subject.split()), body=body)


def deliver(*, to: str, subject: str, body: str) -> None:
    """Hand one message to the mail server. This is the job that `send` queues."""
    send_mail(subject, body, None, [to])
