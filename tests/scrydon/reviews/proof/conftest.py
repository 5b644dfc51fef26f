"""The marked world, its people, and a browser for each of them."""

import logging

import pytest
from django.test import Client

from tests.scrydon.reviews.proof.world import build


@pytest.fixture
def people(team, owner, admin, analyst, viewer, outsider, make_member):
    found = (owner, admin, analyst, viewer, outsider, make_member("uploader", team, "analyst"))
    return {user.username: user for user in found}


@pytest.fixture
def world(settings, caplog, team, people, load, run_jobs):
    settings.SENDS_EMAIL = True
    caplog.set_level(logging.INFO, "django")
    return build(team, people, load, run_jobs)


@pytest.fixture
def browser_of(world, people, client_of):
    def sign_in(person):
        client = client_of(people[person]) if person in people else Client()
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.tokens.get(person)}"
        client.link_secret = world.links.get(person, "wrong")
        if person == "signed out":
            client.cookies.update(world.sender_cookies)
        client.raise_request_exception = False
        return client

    return sign_in
