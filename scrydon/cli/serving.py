"""The commands `scrydon serve` and `scrydon worker`."""

import signal
import threading
from contextlib import nullcontext, suppress

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8000,
    type=click.IntRange(0, 65535),
    show_default=True,
    help="The port to listen on. 0 picks a free one.",
)
@click.option("--no-worker", is_flag=True, help="Leave background jobs to `scrydon worker`.")
def serve(host: str, port: int, no_worker: bool) -> None:
    """Run the web app and its worker."""
    from django.conf import settings

    from scrydon import bootstrap, server

    port = server.claim(host, port)
    bootstrap.start()
    from scrydon.accounts import setup
    from scrydon.jobs import storage, supervisor

    storage.require_hard_links()
    greeting = f"Scrydon is running at {settings.PUBLIC_URL}/ with its data in {settings.HOME}"
    if link := setup.link():
        greeting += f"\nCreate the owner's account with this link, which works once:\n\n  {link}\n"
    with nullcontext() if no_worker else supervisor.running():
        server.run(host, port, on_ready=lambda: click.echo(greeting))


@click.command()
def worker() -> None:
    """Run background jobs, beside `scrydon serve --no-worker`."""
    from scrydon import bootstrap

    bootstrap.start()
    from scrydon.jobs import storage, supervisor

    storage.require_hard_links()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), supervisor.running():
        click.echo("Scrydon's worker is running.")
        threading.Event().wait()
