"""A team's members, invitations and policies. Each form names its team, since another tab may have switched."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.forms import model_to_dict
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from ingest.problems import Refusal
from scrydon.accounts import forms, invitations, members, teams
from scrydon.accounts.middleware import CURRENT_TEAM, TeamRequest
from scrydon.accounts.models import Invitation, Membership, Role
from scrydon.forms.repeats import secret_for, status_of, when_repeated
from scrydon.forms.stale import require_as_shown


def _show_invitation_again(request: TeamRequest) -> HttpResponse:
    secret = secret_for(request)
    if invitations.find(secret):
        return _members_page(request, _invitation_form(request), invitations.link_with(secret))
    messages.warning(request, "You already made an invitation with this form, and it has since been used or withdrawn.")
    return _members_page(request, _invitation_form(request))


@when_repeated(_show_invitation_again)
def member_list(request: TeamRequest) -> HttpResponse:
    """List the team's members and invitations, and make an invitation when the form is sent."""
    form = _invitation_form(request, request.POST or None)
    if form.is_valid():  # Shown without a redirect, which would mean keeping the secret somewhere.
        with forms.showing_refusal(form, "role"):
            secret = secret_for(request)
            link = invitations.create(team=request.team, actor=request.user, secret=secret, **form.cleaned_data)
            return _members_page(request, _invitation_form(request), link)
    return _members_page(request, form)


def _invitation_form(request: TeamRequest, data: QueryDict | None = None) -> forms.InvitationForm:
    return forms.InvitationForm(members.grantable_by(request.role), data)


def _members_page(request: TeamRequest, form: forms.InvitationForm, link: str | None = None) -> HttpResponse:
    team, grantable = request.team, members.grantable_by(request.role)
    context = {
        "team": team,
        "memberships": team.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": team.invitations.open().filter(role__in=grantable).select_related("invited_by").order_by("pk"),
        "grantable": grantable,
        "form": form,
        "link": link,
    }
    return render(request, "accounts/members.html", context, status=status_of(form))


def policies(request: TeamRequest) -> HttpResponse:
    """Show and save the team's name and policies."""
    team = request.team
    team.refresh_from_db()  # It was read before this form's turn came.
    form = forms.TeamForm(request.POST or None, initial=model_to_dict(team))
    if form.is_valid():
        with forms.showing_refusal(form, "name"):
            teams.update(team=team, actor=request.user, **form.changes)
            messages.success(request, "The team’s settings are saved.")
            return redirect("accounts:policies")
    return render(request, "accounts/policies.html", {"team": team, "form": form}, status=status_of(form))


@require_POST
def set_role(request: TeamRequest, membership_id: int) -> HttpResponse:
    """Change a member's role, unless it has changed since the page was opened."""
    membership, form = _membership(request, membership_id), forms.RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    with _reporting(request, f"{membership.user} is now {form.cleaned_data['role'].slug}."):
        _require_role_as_shown(request, membership)
        members.set_role(membership=membership, role=form.cleaned_data["role"], actor=request.user)
    return redirect("accounts:team")


@require_POST
def remove_member(request: TeamRequest, membership_id: int) -> HttpResponse:
    """Remove a member, unless their role has changed since the page was opened."""
    membership = _membership(request, membership_id)
    with _reporting(request, f"{membership.user} is no longer in {membership.team}."):
        _require_role_as_shown(request, membership)
        members.remove(membership=membership, actor=request.user)
    return redirect("accounts:team")


@require_POST
def withdraw_invitation(request: TeamRequest, invitation_id: int) -> HttpResponse:
    """Withdraw an invitation to one of the person's teams."""
    invitation = get_object_or_404(Invitation, pk=invitation_id, team__in=request.teams)
    with _reporting(request, "The invitation is withdrawn."):
        invitations.withdraw(invitation=invitation, actor=request.user)
    return redirect("accounts:team")


@require_POST
def switch(request: TeamRequest) -> HttpResponse:
    """Make another of the person's teams the current one."""
    team = next((team for team in request.teams if team.slug == request.POST.get("team")), None)
    if team is None:
        raise Http404
    request.session[CURRENT_TEAM] = team.pk
    return redirect("/")


def new(request: TeamRequest) -> HttpResponse:
    """Create a team, and make it the current one."""
    form = forms.NewTeamForm(request.POST or None)
    if form.is_valid():
        with forms.showing_refusal(form, "team_name"):
            request.session[CURRENT_TEAM] = teams.create(name=form.cleaned_data["team_name"], actor=request.user).pk
            return redirect("accounts:team")
    return render(request, "accounts/new_team.html", {"form": form})


def _require_role_as_shown(request: TeamRequest, membership: Membership) -> None:
    message = f"The role of {membership.user} has changed to {Role(membership.role).slug} since you opened the page."
    require_as_shown(request.POST, membership.role, message)


def _membership(request: TeamRequest, membership_id: int) -> Membership:
    return get_object_or_404(Membership, pk=membership_id, team__in=request.teams)


@contextmanager
def _reporting(request: TeamRequest, success: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
