"""An admin cannot get round their own row filter or masks by giving a role to a second account."""

import pytest

from ingest.problems import Refusal
from ingest.schema import Edit
from scrydon.accounts import invitations, members
from scrydon.accounts.models import Role, User
from scrydon.tables.schemas import edit_schema


@pytest.fixture
def may_invite(team):
    def attempt(actor, role):
        try:
            return bool(invitations.create(team=team, role=role, actor=actor))
        except Refusal as refusal:
            codes = [each.code for each in refusal.problems]
        assert codes == ["role-sees-more"]
        return False

    return attempt


@pytest.mark.parametrize("is_personal", [False, True])
def test_a_filtered_admin_gives_only_roles_that_get_no_other_rows(only, may_invite, admin, owner, is_personal):
    only(f"person:{admin.username}" if is_personal else "admin", "region=North", "region=West")
    assert (may_invite(admin, Role.VIEWER), may_invite(owner, Role.VIEWER)) == (False, True)
    only("viewer", "region=North")
    only("analyst", "region=South")
    assert (may_invite(admin, Role.VIEWER), may_invite(admin, Role.ANALYST)) == (True, False)


def test_an_invitation_made_before_the_filter_lets_nobody_in(only, team, admin):
    invitations.create(team=team, role=Role.VIEWER, actor=admin, secret="early")
    only("admin", "region=North")
    with pytest.raises(Refusal, match="Only an owner can make someone a viewer"):
        invitations.accept(invitation=invitations.find("early"), actor=User(username="second"))
    assert not User.objects.filter(username="second").exists()


def test_a_role_is_changed_only_if_that_opens_nothing_new(only, team, admin, analyst):
    only("admin", "region=North")
    only("viewer", "region=South")
    membership = team.memberships.get(user=analyst)
    members.set_role(membership=membership, role=Role.VIEWER, actor=admin)
    with pytest.raises(Refusal, match="Only an owner can make someone an analyst"):
        members.set_role(membership=membership, role=Role.ANALYST, actor=admin)
    assert team.role_of(analyst) == Role.VIEWER


def test_the_same_holds_for_a_column_that_a_role_sees_more_of_than_admins(sales, may_invite, admin):
    edit = Edit(classification="restricted", masks={"analyst": "clear"})
    edit_schema(actor=None, table=sales, edits={"amount": edit})
    assert (may_invite(admin, Role.VIEWER), may_invite(admin, Role.ANALYST)) == (True, False)
