"""A published copy loses the person too, or the certificate says that it has not."""

from scrydon.accounts.models import Role
from scrydon.publishing import publications
from tests.scrydon.erasure.conftest import ANN
from tests.scrydon.publishing.test_publishing import there  # noqa: F401


def test_a_copy_is_filled_again_or_named_as_beyond_reach(there, load, erase, owner, run_jobs, monkeypatch):  # noqa: F811
    table = load(f"id,email\n1,{ANN}\n2,bo@example.com\n3,cy@example.com\n").table
    publications.start(actor=owner, table=table, destination="warehouse", name="people", role=Role.OWNER)
    run_jobs()

    assert "published copy" not in " ".join(erase(ANN).not_reached)
    assert there("SELECT id FROM people ORDER BY id") == [(2,), (3,)]

    monkeypatch.setenv("SCRYDON_DESTINATIONS", "")
    assert "The published copy people in warehouse could not be emptied" in erase("bo@example.com").not_reached[0]
