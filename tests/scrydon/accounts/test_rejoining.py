"""Nothing that a person held when they left a team opens it again once they are back."""

import pytest
from django.test import Client

from scrydon.accounts import credentials, invitations, members, tokens
from scrydon.accounts.models import Role
from scrydon.audit.models import Entry


def teams_of(secret):
    response = Client().get("/api/teams", headers={"Authorization": f"Bearer {secret}"})
    return sorted(each["team"] for each in response.json()) if response.status_code == 200 else response.status_code


@pytest.fixture
def remove(team, owner):
    return lambda user: members.remove(membership=team.memberships.get(user=user), actor=owner)


def test_old_tokens_sessions_and_reset_links_stay_dead(team, owner, analyst, client_of, remove):
    lost_laptop, joining = client_of(analyst), client_of(analyst)
    secret, reset_link = tokens.create(name="old", actor=analyst), credentials.issue_reset_link(user=analyst)
    assert Client().get(reset_link).status_code == 200
    remove(analyst)
    link = invitations.create(team=team, role=Role.ANALYST, actor=owner)
    assert "revokes the API tokens" in joining.get(link).text
    joining.post(link)
    assert teams_of(secret) == 401
    assert Client().get(reset_link).status_code == 404
    assert (lost_laptop.get("/").status_code, joining.get("/").status_code) == (302, 200)
    analyst.refresh_from_db()
    assert Client().get(credentials.issue_reset_link(user=analyst)).status_code == 200


def test_a_token_serves_its_other_teams_until_its_holder_comes_back(team, other_team, analyst, remove):
    old = tokens.create(name="old", actor=analyst)
    members.add(team=other_team, user=analyst, role=Role.VIEWER, actor=None)
    remove(analyst)
    new = tokens.create(name="new", actor=analyst)
    assert teams_of(old) == ["marketing"]
    members.add(team=team, user=analyst, role=Role.VIEWER, actor=None)
    assert (teams_of(old), teams_of(new)) == (401, ["finance", "marketing"])


def test_joining_another_team_does_not_revive_a_token(other_team, analyst, remove):
    secret = tokens.create(name="old", actor=analyst)
    remove(analyst)
    members.add(team=other_team, user=analyst, role=Role.VIEWER, actor=None)
    assert teams_of(secret) == 401


def test_invitations_to_and_from_someone_who_leaves_lapse_on_the_record(team, owner, admin, remove):
    invitations.create(team=team, role=Role.ADMIN, email=admin.email.upper(), actor=owner)
    invitations.create(team=team, role=Role.VIEWER, actor=admin)
    invitations.create(team=team, role=Role.VIEWER, email="new@example.com", actor=owner)
    remove(admin)
    assert [invitation.email for invitation in team.invitations.all()] == ["new@example.com"]
    assert Entry.objects.filter(action="invitation.lapsed", team=team).count() == 2
