"""Setting up, signing in, joining a team and resetting a password."""

import re

import pytest
from django.test import Client

from scrydon.accounts import credentials, invitations, setup, teams, tokens
from scrydon.accounts.models import Role, Team, User
from scrydon.audit.models import Entry


def sign_in(client, name, password, **fields):
    return client.post("/sign-in/", {"username": name, "password": password, **fields})


def test_pages_need_a_login_and_scripts_are_told_so(client, db):
    assert client.get("/team/").url == "/sign-in/?next=/team/"
    assert client.get("/team/", headers={"HX-Request": "true"}).status_code == 401
    assert client.get("/team/", headers={"Sec-Fetch-Mode": "cors"}).status_code == 401


def test_pages_are_not_cached_framed_or_open_to_inline_scripts(client_of, viewer):
    headers = client_of(viewer).get("/team/").headers
    assert "no-store" in headers["Cache-Control"]
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Frame-Options"] == "DENY"


def test_a_form_from_elsewhere_is_refused_with_a_page(db):
    response = Client(enforce_csrf_checks=True).post("/sign-in/")
    assert (response.status_code, "That page had expired" in response.text) == (403, True)


def test_the_set_up_link_adopts_the_command_lines_team_and_works_once(client, db, password):
    made, link = teams.operator_team(None), setup.link()
    assert client.get("/set-up/guess/").status_code == 404
    client.post(link, {"username": "First", "password": password, "team_name": "Finance"})
    team = Team.objects.get()
    assert (team, team.name, team.role_of(User.objects.named("first"))) == (made, "Finance", Role.OWNER)
    assert teams.operator_team("Finance") == teams.operator_team(made.slug) == made
    assert setup.link() is None
    assert Client().post(link, {"username": "second", "password": password, "team_name": "X"}).status_code == 404


@pytest.mark.parametrize(
    ("wrong", "message"),
    [({"password": "password"}, "too common"), ({"username": "a b"}, "valid username"), ({"team_name": "?"}, "letter")],
)
def test_a_faulty_set_up_makes_nothing(client, db, password, wrong, message):
    response = client.post(setup.link(), {"username": "first", "password": password, "team_name": "Finance"} | wrong)
    assert message in response.text
    assert not User.objects.exists()
    assert not Team.objects.exists()


def test_signing_in_ignores_case_stays_on_the_site_and_is_audited(client, team, viewer, password):
    assert sign_in(client, " Viewer", password, next="https://elsewhere.example/").url == "/"
    assert Entry.objects.filter(action="account.signed_in", team=team, actor=viewer).count() == 1


def test_guessing_locks_that_account_alone_until_a_reset(client, settings, viewer, analyst, password):
    for attempt in range(settings.AXES_FAILURE_LIMIT):
        sign_in(client, "VIEWER" if attempt % 2 else "viewer", "wrong")
    locked = sign_in(client, "viewer", password)
    assert (locked.status_code, "Too many attempts" in locked.text) == (429, True)
    assert sign_in(Client(), "analyst", password).status_code == 302
    client.post(credentials.issue_reset_link(user=viewer), {"new_password": "another long one"})
    assert sign_in(Client(), "viewer", "another long one").status_code == 302


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(client, client_of, viewer):
    earlier, secret = client_of(viewer), tokens.create(name="script", actor=viewer)
    link = credentials.issue_reset_link(user=viewer)
    assert client.post(link, {"new_password": "another long one"}).status_code == 302
    assert Client().get(link).status_code == 404
    assert earlier.get("/team/").status_code == 302
    assert tokens.use(secret) is None


def test_a_reset_is_emailed_once_and_does_not_reveal_accounts(client, settings, viewer, run_jobs, mailoutbox):
    assert "reset-link" in client.get("/password/").text
    settings.SENDS_EMAIL = True
    addresses = ["Viewer@example.com", "viewer@example.com", "nobody@example.com"]
    assert {client.post("/password/", {"email": address}).url for address in addresses} == {"/sign-in/"}
    run_jobs()
    [message] = mailoutbox
    assert message.to == [viewer.email]
    assert "Choose a new password" in client.get(re.search(r"http\S+", message.body)[0]).text


def test_changing_password_or_email_needs_the_current_password(client_of, viewer, password):
    client, elsewhere = client_of(viewer), client_of(viewer)
    for current, email in [("wrong", "viewer@example.com"), (password, "new@example.com")]:
        client.post("/account/", {"form": "email", "email-email": "new@example.com", "email-current_password": current})
        client.post("/account/", {"form": "password", "new_password": "another long one", "current_password": current})
        viewer.refresh_from_db()
        assert (viewer.email, viewer.check_password("another long one")) == (email, current == password)
    assert (client.get("/team/").status_code, elsewhere.get("/team/").status_code) == (200, 302)


def test_a_token_is_shown_once_stored_hashed_and_revocable_by_its_owner(client_of, viewer, owner):
    client = client_of(viewer)
    secret = re.search(r'value="(scrydon_.+?)"', client.post("/account/tokens/", {"name": "Nightly"}).text)[1]
    assert secret not in client.get("/account/tokens/").text
    assert secret not in str([*viewer.tokens.values(), *Entry.objects.values()])
    assert (tokens.use(secret).user, tokens.use(secret[:-1])) == (viewer, None)
    revoke = f"/account/tokens/{viewer.tokens.get().pk}/revoke/"
    assert client_of(owner).post(revoke).status_code == 404
    client.post(revoke)
    assert tokens.use(secret) is None


@pytest.mark.parametrize(
    "text", ["", "\0", "x" * 1000, "ﬃ" * 150, "-1", "9" * 30, "<script>\r\n"], ids=lambda text: ascii(text[:9])
)
def test_odd_input_to_any_form_is_no_server_error(client, client_of, settings, owner, text):
    settings.SENDS_EMAIL = True
    fields = ["username", "email", "name", "team_name", "role", "team", "form", "new_password", "current_password"]
    data = dict.fromkeys(fields, text) | {"password": "a long enough one"}
    join = invitations.create(team=owner.memberships.get().team, role=Role.VIEWER, actor=owner)
    for path in ["/sign-in/", "/password/", f"/password/{'9' * 30}/a-b/", join]:
        assert client.post(path, data).status_code < 500
    for path in ["/account/", "/account/tokens/", "/team/", "/team/policies/", "/teams/new/", "/teams/switch/"]:
        assert client_of(owner).post(path, data | {"team": "finance"}).status_code < 500
