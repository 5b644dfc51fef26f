"""Making a token with a scope and an expiry, and the warning before it expires."""

from datetime import timedelta

from django.core import mail
from django.utils import timezone

from scrydon.accounts import tasks, tokens
from tests.scrydon.forms.conftest import tab
from tests.scrydon.tables.conftest import load, people, write_files

__all__ = ["load", "people", "tab", "write_files"]


def test_the_form_gives_a_token_its_scope_and_the_list_shows_it(tab, analyst, outsider, people):
    page = tab(analyst, "accounts:tokens")
    page.press("Create token", name="Usual")
    made = page.press("Create token", name="Report", read_only="true", lifetime="", table_ids=[str(people.pk)])
    usual, report = analyst.tokens.order_by("pk")
    assert (usual.read_only, usual.table_scope, (usual.expires_at - timezone.now()).days) == (False, None, 364)
    assert (report.read_only, report.table_scope, report.expires_at) == (True, {people.pk}, None)
    assert "Only reads people." in made.text
    assert "Reads and writes all your tables." in made.text

    refused = tab(outsider, "accounts:tokens").press("Create token", name="Other", table_ids=[str(people.pk)])
    assert (refused.status, len(refused.errors), outsider.tokens.count()) == (422, 1, 0)


def test_the_owner_of_a_token_in_use_is_warned_once_before_it_expires(analyst, settings, run_jobs):
    settings.SENDS_EMAIL = True
    tokens.create(name="Unused", actor=analyst, lifetime=timedelta(days=1))
    for name, days in [("Nightly", 4), ("Later", 30)]:
        tokens.use(tokens.create(name=name, actor=analyst, lifetime=timedelta(days=days)))
    tasks.warn_of_expiring_tokens()
    tasks.warn_of_expiring_tokens()
    run_jobs()
    assert [(each.to, "“Nightly” expires on" in each.body) for each in mail.outbox] == [([analyst.email], True)]
