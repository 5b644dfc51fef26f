"""Sending email."""

import socketserver
import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django_tasks_db.models import DBTaskResult

from scrydon.accounts import mail


class Conversation(socketserver.StreamRequestHandler):
    """Just enough of SMTP to refuse a connection or to take a message."""

    def handle(self):
        self.server.connections += 1
        if self.server.busy:
            self.wfile.write(b"421 Try again later\r\n")
            return
        self.wfile.write(b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                self.server.messages.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write(b"250 OK\r\n")


@pytest.fixture
def mail_server(settings):
    with socketserver.TCPServer(("127.0.0.1", 0), Conversation) as server:
        server.busy, server.connections, server.messages = True, 0, []
        settings.SENDS_EMAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_message_outlasts_a_mail_server_that_is_busy_for_minutes(mail_server, run_jobs):
    def wait(minutes):
        DBTaskResult.objects.update(run_after=F("run_after") - timedelta(minutes=minutes))
        run_jobs()

    mail.send(to=["owner@example.com"], subject="A change waits", body="Have a look.")
    run_jobs()
    assert mail_server.connections == 1
    for _ in range(10):
        wait(minutes=1)
    assert mail_server.connections == 3
    mail_server.busy = False
    wait(minutes=10)
    assert [b"Have a look." in message for message in mail_server.messages] == [True]
    assert not DBTaskResult.objects.exists()
