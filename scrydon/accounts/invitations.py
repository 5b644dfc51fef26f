"""Joining a team by a link that works once."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import links, mail, members
from scrydon.accounts.models import Invitation, Role, Team, User
from scrydon.accounts.tokens import digest

LIFETIME = timedelta(days=7)


@transaction.atomic
def create(*, team: Team, role: Role, email: str = "", actor: User, secret: str = "") -> str:
    """Make an invitation and return its link, which is not stored. A form passes `secret` from `secret_for`."""
    members.require_power_to_give(role, team, actor)
    secret = secret or secrets.token_urlsafe(32)
    invitation = team.invitations.create(
        role=role, email=email, digest=digest(secret), invited_by=actor, expires_at=timezone.now() + LIFETIME
    )
    audit.record(action="invitation.created", actor=actor, team=team, subject=invitation, role=role.slug)
    link = link_with(secret)
    body = f"{actor} invited you to join {team} as {role.slug}. The link works once, for a week:\n\n{link}\n"
    mail.send(to=[email], subject=f"Join {team} on Scrydon", body=body)
    return link


def link_with(secret: str) -> str:
    """Return the link of the invitation that has this secret."""
    return links.absolute("accounts:join", secret)


def find(secret: str) -> Invitation | None:
    """Return the invitation that has this secret, or None if it has been used, withdrawn or has expired."""
    return Invitation.objects.open().select_related("team", "invited_by").filter(digest=digest(secret)).first()


@transaction.atomic
def accept(*, invitation: Invitation, actor: User) -> None:
    """Use up an invitation, and add the actor to its team. The actor may be a new account, which is then saved."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refusal(Problem("link-used", "This link has just been used.", "Ask for a new one."))
    if actor.pk is None:
        actor.save()
    members.add(team=invitation.team, user=actor, role=Role(invitation.role), actor=invitation.invited_by)


@transaction.atomic
def withdraw(*, invitation: Invitation, actor: User | None) -> None:
    """Delete an invitation, so that its link no longer works."""
    members.require_power_over(Role(invitation.role), invitation.team, actor)
    audit.record(action="invitation.withdrawn", actor=actor, team=invitation.team, subject=invitation)
    invitation.delete()
