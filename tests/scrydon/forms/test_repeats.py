"""A form that is sent twice does its work once, and both answers say so."""

import copy
from urllib.parse import urlsplit

import pytest
from django.test import Client

from scrydon.accounts import credentials, invitations, setup, tokens
from scrydon.accounts.models import Role, Team
from scrydon.forms.models import Submission
from tests.scrydon.tables.pages.conftest import VisitedPage


def secret_on(page):
    return page.tree.get_element_by_id("secret").value


def press_again_after_a_lost_answer(link, label, **entries):
    client = Client()
    page = VisitedPage(client, client.get(urlsplit(link).path))
    cookies = copy.deepcopy(client.cookies)
    page.press(label, **entries)
    client.cookies = cookies
    return page.press(label, **entries)


def test_a_repeat_shows_the_same_token_and_the_secret_is_not_stored(tab, analyst):
    page = tab(analyst, "accounts:tokens")
    first, second = (secret_on(page.press("Create token", name="nightly")) for _ in range(2))
    assert (first, analyst.tokens.count()) == (second, 1)
    assert tokens.use(second).user == analyst
    assert first.removeprefix("scrydon_") not in str(list(Submission.objects.values()))
    assert secret_on(tab(analyst, "accounts:tokens").press("Create token", name="nightly")) != first


def test_a_repeat_does_not_bring_a_revoked_token_back(tab, analyst):
    page = tab(analyst, "accounts:tokens")
    page.press("Create token", name="nightly").press("Revoke nightly")
    assert "has since been revoked" in page.press("Create token", name="nightly").text
    assert not analyst.tokens.exists()


def test_a_refused_form_is_refused_again(tab, analyst):
    page = tab(analyst, "accounts:tokens")
    assert [page.press("Create token", name="").errors for _ in range(2)] == [["This field is required."]] * 2


def test_a_repeat_shows_the_same_invitation(tab, owner, team):
    page = tab(owner, "accounts:team")
    first, second = (secret_on(page.press("Create link")) for _ in range(2))
    assert (first, team.invitations.count()) == (second, 1)


def test_a_repeated_join_signs_the_new_member_in(owner, team, password):
    link = invitations.create(team=team, role=Role.ANALYST, actor=owner)
    page = press_again_after_a_lost_answer(link, "Create account and join", username="new", password=password)
    assert (page.status, page.address, page.response.wsgi_request.user.username) == (200, "/", "new")


@pytest.mark.django_db
def test_a_repeated_set_up_signs_the_owner_in(password):
    entries = {"username": "first", "password": password, "team_name": "Finance"}
    page = press_again_after_a_lost_answer(setup.link(), "Create account", **entries)
    assert (page.address, page.response.wsgi_request.user.username) == ("/", "first")


def test_a_repeated_password_reset_signs_the_person_in(analyst):
    link = credentials.issue_reset_link(user=analyst)
    page = press_again_after_a_lost_answer(link, "Save and sign in", new_password="another long phrase")
    assert (page.address, page.response.wsgi_request.user) == ("/", analyst)


def test_a_repeat_is_not_reported_as_a_failure(tab, owner, viewer):
    new_team, members = tab(owner, "accounts:new_team"), tab(owner, "accounts:team")
    for _ in range(2):
        for answer in (members.press("Remove viewer"), new_team.press("Create team", team_name="Sales")):
            assert (answer.status, answer.errors) == (200, [])
    assert Team.objects.filter(name="Sales").count() == 1
