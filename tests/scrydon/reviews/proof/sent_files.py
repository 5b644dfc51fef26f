"""An upload link in the marked world. Whoever is signed out has followed it, and so has another sender."""

from types import SimpleNamespace

from scrydon.collecting import upload_links
from tests.scrydon.collecting.conftest import Sender


def send_through_link(table, admin, run_jobs):
    link, address = upload_links.create(actor=admin, table=table, name="Partner")
    sender, other = Sender(address, run_jobs), Sender(address, run_jobs)

    def uploaded(by, rows, **entries):
        by.upload(f"id,city,code\n{rows}\n")
        if entries:
            by.send(**entries)
        return by.sent

    held = uploaded(sender, "1,a,a", note="zq_sent_note")  # The table has this key.
    waiting = uploaded(other, "70,a,zq_sent_confidential", name="zq_sent_name")
    assert (held.state, waiting.state) == ("held", "waiting")
    unsent = uploaded(sender, "1,a,a\nzq_unsent_own,b,b"), uploaded(other, "71,a,zq_unsent_of_another")
    return SimpleNamespace(
        cookies=sender.client.cookies,
        change=waiting.change,
        arguments={
            "upload_secret": [address.split("/")[-2]],
            "link_id": [link.pk],
            "sent_id": [each.pk for each in (held, *unsent)],
        },
    )
