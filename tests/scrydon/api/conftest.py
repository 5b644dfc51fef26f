"""A client that calls the API with one person's token."""

import json

import pytest
from django.test import Client

from scrydon.accounts import tokens


class ApiClient:
    """Requests with one person's token. Bytes and text are sent as they are, anything else as JSON."""

    def __init__(self, user, **scope):
        secret = tokens.create(name="job", actor=user, **scope)
        self.client = Client(headers={"Authorization": f"Bearer {secret}"})

    def __call__(self, line, body="", *, status=200, **extra):
        method, path = line.split(" ", 1)
        content = body if isinstance(body, str | bytes) else json.dumps(body)
        response = self.client.generic(method, f"/api{path}", content, **extra)
        text = response.getvalue()
        assert response.status_code == status, text
        if status >= 400:
            return [problem["code"] for problem in json.loads(text)["problems"]]
        return json.loads(text) if text and response["Content-Type"].split(";")[0] == "application/json" else text


@pytest.fixture
def api_of(db):
    return ApiClient


@pytest.fixture
def api(api_of, owner):
    return api_of(owner)
