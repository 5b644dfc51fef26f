"""No way round a mask: every URL, as every kind of person, gives exactly the markers that they are entitled to."""

import re
import shutil
from contextlib import nullcontext

import pytest
from django.core import mail
from django_tasks_db.models import DBTaskResult

from scrydon.audit.models import Entry
from tests.scrydon.reviews.proof import walking
from tests.scrydon.reviews.proof.visits import VISITS
from tests.scrydon.reviews.proof.world import ENTITLED, FIRST_NAME, LAST_NAME, PEOPLE, WITHHELD

MARKER = re.compile("|".join(ENTITLED))
NAMES = {WITHHELD, FIRST_NAME, LAST_NAME, "zq_table_name"}


def test_every_url_is_visited():
    assert {name for name, _ in walking.routes()} == set(VISITS), "Give each URL a line in visits.py."


@pytest.mark.parametrize("person", PEOPLE)
def test_a_person_gets_their_own_markers_and_no_others(person, world, browser_of, settings, tmp_path, caplog):
    client, pristine = browser_of(person), shutil.copytree(settings.STORAGE_ROOT, tmp_path / "pristine")
    seen, audited, queued, broken = {}, set(), set(), []
    for name, method, url, body in walking.requests(world):
        with nullcontext() if method == "GET" else walking.undone(client, pristine):
            status, text = walking.answer(client, method, url, body)
            if method != "GET":
                audited.update(map(str, Entry.objects.values_list("subject", "details")[:5]))
                queued.update(map(str, DBTaskResult.objects.values_list("args_kwargs")))  # Such as email.
        if status in (405, 500):
            broken.append(f"{status} {method} {url}")
        for marker in set(MARKER.findall(text)) - set(MARKER.findall(url)):
            seen.setdefault(marker, []).append(f"{method} {name} {url}")

    entitled = {marker for marker, people in ENTITLED.items() if person in people}
    leaks = [f"{marker} in {place}" for marker in seen.keys() - entitled for place in seen[marker]]
    assert not leaks, "\n".join(leaks)
    assert set(seen) == entitled
    assert broken == []

    audited.update(map(str, Entry.objects.values_list("subject", "details")))
    emails = [(each.subject, each.body) for each in mail.outbox]
    logged = [f"{record.getMessage()} {record.exc_info}" for record in (*caplog.get_records("setup"), *caplog.records)]
    assert emails
    assert logged
    assert set(MARKER.findall(str([audited, queued, emails, logged]))) <= NAMES


def test_a_right_guess_gets_the_same_answer_as_a_wrong_one(world, browser_of):
    table = f"/tables/{world.arguments['table_id'][0]}"
    guesses = {
        f"{table}/?column=code&test=eq&value={{}}": "zq_stored_confidential",
        f"{table}/export/csv/?column=code&test=contains&value={{}}": "zq_stored_conf",
        f"{table}/?sort={{}}": WITHHELD,
        f"{table}/columns/{{}}/": WITHHELD,
        "/tables/?q={}": WITHHELD,
        "/api/tables?search={}": WITHHELD,
        "/api/teams/finance/tables/people/rows?where=code={}": "zq_stored_confidential",
        "/api/teams/finance/tables/people/rows?where={}~zq": WITHHELD,
    }

    def answer(client, url, guess):
        response = client.get(url.format(guess), follow=True)
        text = re.sub(r'name="(csrfmiddlewaretoken|once)" value="[^"]*"', "", response.getvalue().decode())
        return response.status_code, text.replace(guess, "")

    for client in map(browser_of, ("outsider", "viewer", "analyst")):
        for url, right in guesses.items():
            assert answer(client, url, right) == answer(client, url, "zq_wrong"), url
