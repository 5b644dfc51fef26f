"""The command group `scrydon user`, which manages accounts."""

import sys

import click
from django.db import transaction

from ingest.problems import Problem, Refusal
from scrydon import bootstrap


@click.group()
def user() -> None:
    """Add people, and let them back in."""


@user.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["viewer", "analyst", "admin", "owner"], case_sensitive=False))
@click.option("--email", default="", help="For review notices and password resets.")
@click.option("--team", help="The team, where there are several.")
def add(name: str, role: str, email: str, team: str | None) -> None:
    """Add a person to a team. For a new account, asks for a password or reads one line of standard input."""
    bootstrap.start()
    from scrydon.accounts import forms, members, teams
    from scrydon.accounts.models import Role, User

    person = User.objects.named(name)
    is_new = person is None
    if person is None:
        form = forms.NewUserForm({"username": name, "email": email, "password": _read_password()})
        if not form.is_valid():
            faults = [f"{field.label}: {error}" for field in form for error in field.errors]
            raise Refusal(*(Problem("bad-account", fault) for fault in faults))
        person = form.user()
    with transaction.atomic():
        person.save()
        joined = teams.operator_team(team)
        members.add(team=joined, user=person, role=Role[role.upper()], actor=None)
    note = "" if is_new else " The account existed, and keeps its password and email."
    click.echo(f"Added {person} to {joined.slug} as {role}.{note}")


@user.command("reset-link")
@click.argument("name")
def reset_link(name: str) -> None:
    """Print a link with which a person can choose a new password."""
    bootstrap.start()
    from scrydon.accounts import credentials
    from scrydon.accounts.models import User

    if not (person := User.objects.named(name)):
        raise Refusal(Problem("no-such-user", f"There is no account called {name!r}.", "The Team page lists them."))
    click.echo(credentials.issue_reset_link(user=person))


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
