"""Changes that only confirm suggestions are approved together, and what waits for an owner is on their Home."""

from ingest.schema import Edit
from scrydon.accounts import teams, tokens
from scrydon.audit.models import Entry
from scrydon.retention.models import Retention
from scrydon.reviews import comments, periodic, together
from scrydon.tables import deciding
from scrydon.tables.models import Change, Status

CONTACTS = "email,city,seen\nann@example.com,Oslo,2024-01-31\nbo@example.com,Bergen,2024-02-01\n"


def test_only_changes_that_keep_the_suggestions_and_ask_no_more_are_offered(load, team, analyst, admin, owner):
    plain = load(CONTACTS, analyst, name="plain")
    load("city\nAlta\n", name="towns")
    new_column = load(CONTACTS, analyst, name="towns")
    load(CONTACTS, name="stored")
    others = {
        "dismissed": {"edits": {"email": Edit(classification="internal")}},
        "own_level": {"edits": {"city": Edit(classification="confidential")}},
        "opened": {"edits": {"email": Edit(masks={"viewer": "clear"})}},
        "public": {"level": "public"},
        "stored": {"mode": "replace"},
    }
    assert {load(CONTACTS, analyst, name=name, **more).status for name, more in others.items()} == {Status.WAITING}
    comments.add(actor=owner, change=load(CONTACTS, analyst, name="discussed"), text="Why?")

    assert together.confirming_suggestions(admin) == [plain, new_column]
    assert together.confirming_suggestions(analyst) == []
    teams.update(team=team, actor=owner, review_policy="always")
    assert together.confirming_suggestions(admin) == []


def test_each_is_recorded_by_itself_and_bound_to_what_was_shown(load, analyst, admin, owner, client_of):
    first, amended, last = (load(CONTACTS, analyst, name=name) for name in ("first", "amended", "last"))
    risky = load(CONTACTS, analyst, name="risky", level="public")
    client = client_of(admin)
    assert "3 of these only ask you to confirm" in client.get("/reviews/").text
    ticked = [f"{each.pk}:{each.fingerprint}" for each in (first, amended, last, risky)]
    assert [each in client.get("/reviews/together/").text for each in ticked] == [True, True, True, False]
    deciding.amend(actor=owner, change=amended, fingerprint=amended.fingerprint, edits={"city": Edit(description="x")})

    page = client.post("/reviews/together/", {"change": ticked}, follow=True).text

    assert all(told in page for told in ("applied: 2 changes", "was amended after you opened it", "asks for more than"))
    approvals = Entry.objects.filter(action="change.approved", actor=admin)
    assert sorted(approvals.values_list("subject", flat=True)) == ["New table: first", "New table: last"]
    assert set(Change.objects.waiting()) == {amended, risky}


def test_the_api_approves_together_and_can_be_repeated(load, analyst, admin, client):
    load(CONTACTS, analyst)
    headers = {"Authorization": f"Bearer {tokens.create(name='t', actor=admin)}"}
    (listed,) = client.get("/api/approvals", headers=headers).json()
    body = {"fingerprints": {listed["id"]: listed["fingerprint"]}}
    for _ in range(2):
        (result,) = client.post("/api/approvals", body, "application/json", headers=headers).json()
        assert (result["status"], result["problems"]) == ("applied", [])


def test_home_tells_an_owner_of_the_items_that_admins_cannot_decide(people, team, admin, owner, client_of):
    review, told = periodic.start(actor=admin, team=team), "1 item that only an owner can decide"
    assert [told in client_of(each).get("/").text for each in (owner, admin)] == [True, False]
    periodic.accept_rest(actor=owner, review=review)
    assert told not in client_of(owner).get("/").text


def test_personal_data_with_no_time_limit_is_on_the_agenda(load, team, admin):
    load("city\nAlta\n", name="towns")
    load(CONTACTS, name="unlimited")
    Retention.objects.create(table=load(CONTACTS, name="limited").table, rows_for="100 years", date_column="seen")
    assert [item.subject for item in periodic.start(actor=admin, team=team).items.filter(topic="kept")] == ["unlimited"]
