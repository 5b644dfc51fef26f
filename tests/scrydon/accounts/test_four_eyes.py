"""Who may give which role when a team has four eyes on."""

from datetime import date

import pytest
from django.urls import reverse

from ingest.problems import Refusal
from scrydon.accounts import invitations, members, teams
from scrydon.accounts.models import Role, User
from scrydon.reviews import periodic


def test_an_admin_cannot_make_a_second_account_to_submit_from(team, owner, admin, viewer, client_of):
    invitations.create(team=team, role=Role.ANALYST, actor=admin)
    team.four_eyes = True
    team.save()

    page = client_of(admin).post(reverse("accounts:team"), {"team": team.slug, "role": Role.ANALYST.value})
    assert "only an owner can let someone upload" in page.text
    with pytest.raises(Refusal, match="only an owner"):
        invitations.accept(invitation=team.invitations.get(), actor=User(username="second"))
    assert User.objects.named("second") is None

    membership = team.memberships.get(user=viewer)
    with pytest.raises(Refusal, match="only an owner"):
        members.set_role(membership=membership, role=Role.ANALYST, actor=admin)
    members.set_role(membership=membership, role=Role.ANALYST, actor=owner)
    assert team.role_of(viewer) == Role.ANALYST
    members.set_role(membership=membership, role=Role.VIEWER, actor=admin)
    assert team.role_of(viewer) == Role.VIEWER


def test_an_owners_ways_round_it_are_on_the_agenda_even_when_undone(team, owner, admin):
    teams.update(team=team, actor=owner, four_eyes=True)
    periodic.accept_rest(actor=admin, review=(earlier := periodic.start(actor=admin, team=team)))
    periodic.sign_off(actor=admin, review=earlier, next_due=date.max)

    teams.update(team=team, actor=owner, four_eyes=False, review_policy="never")
    teams.update(team=team, actor=owner, four_eyes=True, review_policy="risky")
    invitations.create(team=team, role=Role.ADMIN, actor=owner)
    invitations.accept(invitation=team.invitations.get(), actor=User(username="second"))
    members.remove(membership=team.memberships.get(user__username="second"), actor=owner)

    agenda = {item.subject: item.lines for item in periodic.start(actor=admin, team=team).items.all()}
    assert {subject: len(lines) for subject, lines in agenda.items()} == {"Finance": 4, "second": 2}
    assert all("by owner" in line for lines in agenda.values() for line in lines)
