"""Fixtures for the tests that need other servers."""

import os
import sys
import uuid

import pytest
import requests

from scrydon import environment
from tests.cluster.programs import free_port, running


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The variables that lead to it. They leave a client nothing to look up elsewhere."""
    port = free_port()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    with running(command, tmp_path_factory.mktemp("s3") / "log", port, env=variables):
        yield variables


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The storage root in an empty bucket. Programs that the test starts are configured for it too."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    name = uuid.uuid4().hex
    for variable, value in (s3_server | {"SCRYDON_STORAGE_URL": f"s3://{name}/scrydon"}).items():
        monkeypatch.setenv(variable, value)
    requests.put(f"{s3_server['AWS_ENDPOINT_URL']}/{name}").raise_for_status()
    return environment.storage_root(None)
