"""Who is in a team, and in which role."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import credentials, signals, teams
from scrydon.accounts.models import Invitation, Membership, Role, Team, User
from scrydon.audit.models import Entry


def grantable_by(role: Role) -> list[Role]:
    """Return the roles that someone in this role may give and take away.

    Only owners make admins, or one admin could make a second account and review their own changes.
    """
    if role.is_owner:
        return list(Role)
    return [Role.VIEWER, Role.ANALYST] if role.can_administer else []


def require_power_over(role: Role, team: Team, actor: User | None) -> None:
    """Raise PermissionDenied unless the actor may give and take away this role."""
    teams.require(team, actor, min(holder for holder in Role if role in grantable_by(holder)))


def require_power_to_give(role: Role, team: Team, actor: User | None, before: Role | None = None) -> None:
    """Refuse unless the actor may give this role in the team, to a newcomer or to a member whose role is `before`.

    Under four-eyes, an admin who could make an analyst could submit from that account and approve from their own.
    """
    require_power_over(role, team, actor)
    if team.grants(actor, Role.OWNER):
        return
    if team.four_eyes and role.can_upload:
        message = (
            "In this team every change by an admin needs a second person (four eyes), so only an owner can let "
            "someone upload."
        )
        raise Refusal(Problem("four-eyes", message, "Ask an owner."))
    signals.giving_role.send(Team, team=team, role=role, before=before, actor=actor)


def left_at(user: User, team: Team) -> datetime | None:
    """Return when the person lost the access that joining this team would give back to their old tokens.

    That is when they left this team, or any team if they are in none now.
    """
    removals = Entry.objects.about(user).filter(action="member.removed")
    last = (removals.filter(team=team) if user.memberships.exists() else removals).first()
    return last.at if last else None


@transaction.atomic
def add(*, team: Team, user: User, role: Role, actor: User | None) -> None:
    """Add a person to a team.

    If they are coming back, their old tokens and sessions end now: until now those were kept for the sake of their
    other teams.
    """
    require_power_to_give(role, team, actor)
    if team.role_of(user):
        raise Refusal(Problem("already-a-member", f"{user} is in {team} already.", "Change roles on the Team page."))
    if left := left_at(user, team):
        credentials.end_old_access(user=user, left_at=left)
    team.memberships.create(user=user, role=role)
    audit.record(action="member.added", actor=actor, team=team, subject=user, role=role.slug)


@transaction.atomic
def set_role(*, membership: Membership, role: Role, actor: User | None) -> None:
    """Change a member's role. The team's last owner cannot step down."""
    before = _locked_role(membership)
    require_power_over(max(before, role), membership.team, actor)
    if role == before:
        return
    require_power_to_give(role, membership.team, actor, before)
    _step_down(membership, to=role)
    membership.role = role
    membership.save(update_fields=["role"])
    roles = {"before": before.slug, "after": role.slug}
    audit.record(action="member.role_changed", actor=actor, team=membership.team, subject=membership.user, **roles)


@transaction.atomic
def remove(*, membership: Membership, actor: User | None) -> None:
    """Take a member out of a team, and end their invitations. Anyone but the last owner may remove themselves."""
    role = _locked_role(membership)
    if actor != membership.user:
        require_power_over(role, membership.team, actor)
    _step_down(membership, to=Role.VIEWER)
    if email := membership.user.email:  # Or a second invitation would let them straight back in.
        _lapse(membership.team.invitations.filter(email__iexact=email))
    membership.delete()
    audit.record(action="member.removed", actor=actor, team=membership.team, subject=membership.user, role=role.slug)


def _locked_role(membership: Membership) -> Role:
    """Lock the team and return the member's role,
    so that two owners cannot each leave believing that the other stays.
    """
    role = Team.objects.select_for_update().get(pk=membership.team_id).role_of(membership.user)
    if role is None:
        raise Refusal(Problem("not-a-member", f"{membership.user} has left the team."))
    return role


def _step_down(membership: Membership, to: Role) -> None:
    team = membership.team
    if list(team.members(Role.OWNER)) == [membership.user]:
        raise Refusal(Problem("last-owner", "A team needs an owner.", "Make someone else an owner first."))
    # Or they could come back in through a link of their own making.
    _lapse(team.invitations.filter(invited_by=membership.user).exclude(role__in=grantable_by(to)))


def _lapse(invitations: QuerySet[Invitation]) -> None:
    for invitation in invitations:
        audit.record(action="invitation.lapsed", actor=None, team=invitation.team, subject=invitation)
        invitation.delete()
