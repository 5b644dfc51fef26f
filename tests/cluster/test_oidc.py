"""Against a real server and a real provider, which signs in whomever it is told to."""

import re
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from tests.cluster.people import Person
from tests.cluster.programs import free_port, running
from tests.servers import Server

PASSWORD = "correct horse battery"
NO_TEAM = "You are not in any team"


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    port = free_port()
    command = [sys.executable, Path(__file__).with_name("oidc_provider.py"), port]
    with running(command, tmp_path_factory.mktemp("provider") / "log", port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def server(issuer, tmp_path_factory):
    client = {"SCRYDON_OIDC_CLIENT_ID": "scrydon", "SCRYDON_OIDC_CLIENT_SECRET": "testing"}
    with Server(tmp_path_factory.mktemp("oidc"), "--no-worker", SCRYDON_OIDC_ISSUER=issuer, **client) as server:
        server.scrydon("user", "add", "ada", "--role=owner", "--email=ada@example.com", "--team=lab", input=PASSWORD)
        yield server


def arrive(server, person, subject, next="/account/"):
    at_provider = person.get(f"{server.url}/oidc/", params={"next": next})
    assert parse_qs(urlsplit(at_provider.url).query)["code_challenge_method"] == ["S256"]
    return person.post(at_provider.url, {"sub": subject})


def invitation(server):
    page = Person().sign_in(server, "ada", PASSWORD).post(f"{server.url}/team/", {"role": 1, "team": "lab"})
    return re.search(r"/join/[\w-]+/", page.text)[0]


def test_a_matching_name_or_email_opens_no_account_and_no_team(server, issuer):
    for subject, verified in [("first", True), ("second", False)]:
        claims = {"preferred_username": "Ada", "email": "ada@example.com", "email_verified": verified}
        requests.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
        for _ in range(2):
            assert NO_TEAM in arrive(server, Person(), subject).text
    code = """
from scrydon.accounts.models import User
for user in User.objects.filter(username__startswith="ada-").order_by("pk"):
    print(user, user.email or "-", user.has_usable_password(), user.memberships.count())"""
    assert server.python(code).splitlines() == ["ada-2 ada@example.com False 0", "ada-3 - False 0"]


def test_an_invitation_gives_a_newcomer_a_team_and_nobody_else_can_connect_their_identity(server):
    link, person = invitation(server), Person()
    assert "Use single sign-on" in person.get(f"{server.url}/sign-in/").text
    assert "Join as" in arrive(server, person, "grace@example.com", next=link).text
    person.post(server.url + link)
    assert "has no password" in arrive(server, Person(), "grace@example.com").text

    ada = Person().sign_in(server, "ada", PASSWORD)
    at_provider = ada.post(f"{server.url}/oidc/connect/", {"current_password": PASSWORD})
    assert "already signs in to another account" in ada.post(at_provider.url, {"sub": "grace@example.com"}).text


def test_an_account_is_connected_only_with_its_password(server):
    assert NO_TEAM in arrive(server, Person(), "lovelace").text
    ada = Person().sign_in(server, "ada", PASSWORD)
    assert "not your password" in ada.post(f"{server.url}/oidc/connect/", {"current_password": "wrong"}).text
    at_provider = ada.post(f"{server.url}/oidc/connect/", {"current_password": PASSWORD})
    assert "You can now sign in to this account" in ada.post(at_provider.url, {"sub": "lovelace"}).text
    assert 'value="ada@example.com"' in arrive(server, Person(), "lovelace").text


def test_an_answer_that_is_refused_or_meant_for_another_browser_signs_nobody_in(server):
    person = Person()
    refused = person.post(person.get(f"{server.url}/oidc/").url, {"action": "deny"})
    answer = person.post(person.get(f"{server.url}/oidc/").url, {"sub": "first"}, allow_redirects=False)
    for page in (refused, Person().get(answer.headers["Location"])):
        assert (page.url, "did not work" in page.text) == (f"{server.url}/sign-in/", True)
    assert "The provider refused (access_denied)" in server.log


def test_people_from_entra_id_get_their_name_and_address(server, issuer):
    for subject, claims in [
        ("entra-1", {"preferred_username": "Lin@example.com", "email": "lin@example.com"}),
        ("entra-2", {"name": "Lin Wu"}),
        ("entra-3", {"name": "Lin Bo"}),
        ("entra-3", {"name": "Lin Bo", "email": "bo@example.com"}),
    ]:
        requests.put(f"{issuer}/users/{subject}", json=claims).raise_for_status()
        assert NO_TEAM in arrive(server, Person(), subject).text
    code = """
from scrydon.accounts.models import User
for user in User.objects.filter(username__startswith="lin").order_by("pk"):
    print(user, user.email or "-")"""
    assert server.python(code).splitlines() == ["lin@example.com lin@example.com", "lin-wu -", "lin-bo bo@example.com"]


@pytest.mark.parametrize(
    ("subject", "logged"),
    [
        ("mixed-up", "is about another person than the provider's UserInfo"),
        ("expired-secret", "(invalid_client, AADSTS7000222). SCRYDON_OIDC_CLIENT_SECRET may be wrong or expired"),
        ("other-tenant", "SCRYDON_OIDC_ISSUER must name one tenant"),
    ],
)
def test_a_faulty_answer_signs_nobody_in_and_the_log_says_why(server, subject, logged):
    page = arrive(server, Person(), subject)
    assert (page.url, "did not work" in page.text) == (f"{server.url}/sign-in/", True)
    assert logged in server.log
    assert "Grace" not in server.log
