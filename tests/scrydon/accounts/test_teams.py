"""A team's members, roles and policies."""

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from ingest.problems import Refusal
from scrydon.accounts import invitations, members, teams, tokens
from scrydon.accounts.models import Role, Team, User
from scrydon.audit.models import Entry

POLICIES = {"name": "Finance", "review_policy": "never", "new_columns": "add", "type_drift": "widen"}


def member_url(user, action):
    return f"/team/members/{user.memberships.get().pk}/{action}/"


def test_roles_are_per_team(team, other_team, admin):
    other_team.memberships.create(user=admin, role=Role.VIEWER)
    assert (team.role_of(admin), other_team.role_of(admin)) == (Role.ADMIN, Role.VIEWER)
    assert list(Team.objects.with_role(admin, Role.ANALYST)) == [team]


def test_the_operator_must_name_one_of_several_teams(team, other_team):
    assert teams.operator_team("MARKETING") == other_team
    for name in (None, "sales"):
        with pytest.raises(Refusal, match="finance, marketing"):
            teams.operator_team(name)


def test_only_an_owner_changes_policies_and_it_is_audited(client_of, team, owner, admin, outsider):
    assert client_of(admin).post("/team/policies/?team=finance", POLICIES).status_code == 403
    assert client_of(outsider).post("/team/policies/?team=finance", POLICIES).status_code == 404
    assert Team.objects.get(pk=team.pk).review_policy == "risky"
    client_of(owner).post("/team/policies/?team=finance", POLICIES)
    entry = Entry.objects.get(action="team.changed")
    assert entry.details == {"setting": "review_policy", "before": "risky", "after": "never"}


def test_a_form_acts_on_the_team_that_it_showed(client_of, team, other_team, owner):
    other_team.memberships.create(user=owner, role=Role.OWNER)
    client = client_of(owner)
    client.post("/teams/switch/", {"team": "marketing"})
    assert "<h1>Marketing</h1>" in client.get("/team/").text
    client.post("/team/policies/?team=finance", POLICIES)
    assert dict(Team.objects.values_list("slug", "review_policy")) == {"finance": "never", "marketing": "risky"}


def test_only_an_owner_creates_a_team_and_its_name_stays_text(client_of, owner, admin):
    assert client_of(admin).post("/teams/new/", {"team_name": "Mine"}).status_code == 403
    assert "Another team has that name" in client_of(owner).post("/teams/new/", {"team_name": "finance"}).text
    page = client_of(owner).post("/teams/new/", {"team_name": "<b>Größe</b>"}, follow=True)
    assert "<h1>&lt;b&gt;Größe&lt;/b&gt;</h1>" in page.text


def test_an_admin_manages_viewers_and_analysts_only(client_of, team, owner, admin, viewer, outsider):
    client = client_of(admin)
    for user, role in [(admin, Role.OWNER), (viewer, Role.ADMIN), (owner, Role.VIEWER)]:
        assert client.post(member_url(user, "role"), {"role": role.value}).status_code == 403
    assert client.post(member_url(owner, "remove")).status_code == 403
    assert client.post("/team/", {"team": "finance", "role": Role.ADMIN.value}).status_code == 403
    assert client.post(member_url(outsider, "remove")).status_code == 404
    assert client.post(member_url(viewer, "role"), {"role": "9"}).status_code == 400
    client.post(member_url(viewer, "role"), {"role": Role.ANALYST.value})
    assert team.role_of(viewer) == Role.ANALYST


def test_the_last_owner_stays(client_of, team, owner, admin):
    client = client_of(owner)
    for action in ("remove", "role"):
        page = client.post(member_url(owner, action), {"role": Role.ADMIN.value}, follow=True)
        assert "A team needs an owner" in page.text
    client.post(member_url(admin, "role"), {"role": Role.OWNER.value})
    client.post(member_url(owner, "remove"))
    assert list(team.members()) == [admin]


def test_removal_ends_sessions_tokens_and_the_persons_invitations(client_of, team, owner, admin):
    client, secret = client_of(admin), tokens.create(name="script", actor=admin)
    link = invitations.create(team=team, role=Role.ANALYST, actor=admin)
    members.remove(membership=admin.memberships.get(), actor=owner)
    assert "not in any team" in client.get("/team/").text
    assert tokens.use(secret) is None
    assert client.post(link).status_code == 404


def test_an_invitation_makes_one_member(client, team, admin, analyst, password):
    with pytest.raises(PermissionDenied):
        invitations.create(team=team, role=Role.VIEWER, actor=analyst)
    link = invitations.create(team=team, role=Role.ANALYST, actor=admin)
    assert "is taken" in client.post(link, {"username": "ADMIN", "password": password}).text
    client.post(link, {"username": "newcomer", "password": password})
    assert team.role_of(User.objects.named("newcomer")) == Role.ANALYST
    assert Client().post(link, {"username": "second", "password": password}).status_code == 404


def test_an_account_joins_a_second_team_but_a_member_cannot_use_the_link(client_of, team, owner, viewer, outsider):
    link = invitations.create(team=team, role=Role.ADMIN, actor=owner)
    assert "already" in client_of(viewer).post(link).text
    client = client_of(outsider)
    client.post(link)
    assert (team.role_of(viewer), team.role_of(outsider)) == (Role.VIEWER, Role.ADMIN)
    assert "<h1>Finance</h1>" in client.get("/team/").text


def test_withdrawn_and_expired_invitations_are_dead(client, client_of, team, owner):
    links = [invitations.create(team=team, role=Role.VIEWER, actor=owner) for _ in range(2)]
    client_of(owner).post(f"/team/invitations/{team.invitations.earliest('pk').pk}/withdraw/")
    assert [client.get(link).status_code for link in links] == [404, 200]
    team.invitations.update(expires_at=timezone.now())
    assert client.get(links[1]).status_code == 404
