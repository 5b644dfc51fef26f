"""A form whose subject was deleted while its page was open."""

from uuid import uuid4

from scrydon.forms.stale import fingerprint


def test_it_gives_back_what_was_typed_and_nothing_else(client_of, owner):
    entries = {"once": "1", "shown": f"level:{fingerprint('internal')}", "level": "internal", "password": "hush-hush"}
    address = f"/tables/{uuid4()}/settings/"
    response = client_of(owner).post(address, entries | {"description": "<b>Mine"}, HTTP_REFERER="//example.org/")
    page = response.content.decode()
    assert response.status_code == 404
    assert "That is no longer there" in page
    assert "&lt;b&gt;Mine" in page
    assert not [text for text in ("internal", "hush-hush", "Go back") if text in page]
