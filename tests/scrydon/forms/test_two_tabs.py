"""A page that was left open undoes nothing that was done in the meantime."""

import pytest

from scrydon.accounts import teams
from scrydon.accounts.models import Role
from scrydon.tables.models import Table


def fresh(table):
    return Table.objects.get(pk=table.pk)


def test_an_old_policies_page_leaves_four_eyes_on(tab, owner, team):
    old = tab(owner, "accounts:policies")
    tab(owner, "accounts:policies").press("Save", four_eyes="on")
    assert "are saved" in old.press("Save", name="Accounts").text
    team.refresh_from_db()
    assert (team.name, team.four_eyes) == ("Accounts", True)


def test_a_policy_that_both_changed_is_refused_and_stays_typed(tab, owner, team):
    old = tab(owner, "accounts:policies")
    tab(owner, "accounts:policies").press("Save", name="Treasury", four_eyes="on")
    refused = old.press("Save", name="Accounts")
    assert "“Treasury”" in refused.errors[0]
    refused.press("Save")
    team.refresh_from_db()
    assert (team.name, team.four_eyes) == ("Accounts", True)


def test_an_old_members_page_does_not_undo_a_new_role(tab, owner, admin, team):
    old = tab(owner, "accounts:team")
    tab(owner, "accounts:team").press("Set role of admin", role=Role.VIEWER.value)
    assert "has changed" in old.press("Set role of admin").errors[0]
    assert team.role_of(admin) == Role.VIEWER


def test_an_old_account_page_does_not_bring_back_an_address(tab, owner, password):
    old, sent = tab(owner, "accounts:account"), {"form": "email", "email-current_password": password}
    tab(owner, "accounts:account").press("Save email", **sent, **{"email-email": "new@example.com"})
    old.press("Save email", **sent)
    owner.refresh_from_db()
    assert owner.email == "new@example.com"


def test_an_old_key_form_does_not_undo_a_new_key(tab, owner, people):
    old = tab(owner, "tables:key", people)
    tab(owner, "tables:key", people).press("Save", primary_key=["id", "pay"])
    old.press("Save")
    assert fresh(people).schema.primary_key == ("id", "pay")
    assert "“id, pay”" in old.press("Save", primary_key=["pay"]).errors[0]
    assert fresh(people).schema.primary_key == ("id", "pay")


@pytest.mark.parametrize("entries", [{}, {"level": "public"}])
def test_an_old_access_page_does_not_lower_the_level(tab, owner, people, entries):
    old = tab(owner, "tables:access", people)
    tab(owner, "tables:access", people).press("Set level", level="restricted")
    assert old.press("Set level", **entries).errors
    assert fresh(people).level == "restricted"


@pytest.mark.parametrize("page", [("tables:settings",), ("tables:column", "city")])
def test_a_description_does_not_replace_one_that_was_never_seen(tab, owner, admin, people, page):
    old = tab(owner, page[0], people, *page[1:])
    tab(admin, page[0], people, *page[1:]).press("Save", description="Theirs")
    refused = old.press("Save", description="Mine")
    assert "“Theirs”" in refused.errors[0]
    assert refused.texts("//textarea[@name='description']") == ["Mine"]


def test_a_restore_or_purge_is_refused_after_a_version_that_was_never_seen(tab, owner, people):
    tab(owner, "tables:column", people, "city").press("Save", description="First")
    history, purge = tab(owner, "tables:history", people), tab(owner, "tables:purge", people)
    column = tab(owner, "tables:column", people, "city")
    tab(owner, "tables:column", people, "city").press("Save", description="Second")
    assert "has changed" in history.press("Restore version 1").errors[0]
    assert "has changed" in column.press("Drop the column").errors[0]
    assert "has changed" in purge.press("Purge the table for good", name=people.name).text
    assert fresh(people).current.number == 3


def test_links_and_forms_keep_to_the_team_on_their_page(tab, owner, team):
    log, members = tab(owner, "reviews:audit"), tab(owner, "accounts:team")
    policies, governance = tab(owner, "accounts:policies"), tab(owner, "reviews:governance")
    other = teams.create(name="Sales", actor=owner)
    actions = [
        lambda: log.follow("CSV"),
        lambda: log.press("Filter"),
        lambda: log.follow("Overview"),
        lambda: governance.press("Search"),
        lambda: governance.press("Start a review"),
        lambda: members.follow("Policies"),
        lambda: members.press("Create link"),
        lambda: members.press("Set role of owner"),
        lambda: policies.press("Save"),
    ]
    for number, act in enumerate(actions):
        log.client.post("/teams/switch/", {"team": other.slug})
        assert act().response.wsgi_request.team == team, number
