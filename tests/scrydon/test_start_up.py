import json
import logging
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from ingest.problems import Refusal
from scrydon import environment, home, server
from scrydon.logs import JsonFormatter

MANAGE = Path(__file__).parents[2] / "manage.py"


def test_processes_that_start_at_once_share_one_catalog_and_key(tmp_path):
    code = (
        "from scrydon import bootstrap; bootstrap.start(); bootstrap.start()\n"
        "from django.conf import settings; from scrydon.accounts.teams import operator_team\n"
        "print(operator_team(None).pk, settings.SECRET_KEY)"
    )
    variables = os.environ | {"SCRYDON_HOME": str(tmp_path / "new")}
    started = [subprocess.Popen([sys.executable, "-c", code], env=variables, stdout=subprocess.PIPE) for _ in range(3)]
    assert len({process.communicate()[0] for process in started}) == 1
    assert [process.returncode for process in started] == [0, 0, 0]


def test_the_production_configuration_passes_djangos_deployment_checks():
    variables = {"SCRYDON_PUBLIC_URL": "https://scrydon.example.com", "DJANGO_SETTINGS_MODULE": "scrydon.settings"}
    command = [sys.executable, MANAGE, "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_data_folder_is_closed_to_others_unless_it_is_shared(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRYDON_HOME", str(tmp_path))
    tmp_path.chmod(0o1777)
    with pytest.raises(Refusal, match="shared with other users"):
        home.prepare()
    tmp_path.chmod(0o755)
    assert stat.S_IMODE(home.prepare().stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("variable", "value", "read", "fix"),
    [
        ("SCRYDON_PUBLIC_URL", "http://scrydon.example.com", environment.public_url, "TLS"),
        ("SCRYDON_PUBLIC_URL", "scrydon.example.com", environment.public_url, "https://"),
        ("SCRYDON_PUBLIC_URL", "https://example.com/scrydon", environment.public_url, "a host and a port"),
        ("SCRYDON_PUBLIC_URL", "", lambda: server.claim("0.0.0.0", 0), "SCRYDON_PUBLIC_URL"),
        ("SCRYDON_SMTP_URL", "smtp://mail:port", environment.smtp_url, "smtp://"),
        ("SCRYDON_SECRET_KEY", "secret", lambda: environment.secret_key(Path()), "random characters"),
        ("DATABASE_URL", "mysql://host/scrydon", lambda: environment.database(Path()), "postgresql://"),
        ("SCRYDON_HOME", __file__, home.prepare, "SCRYDON_HOME"),
    ],
)
def test_a_wrong_or_unsafe_configuration_names_its_fix(monkeypatch, variable, value, read, fix):
    monkeypatch.setenv(variable, value)
    with pytest.raises(Refusal, match=fix):
        read()


def test_logs_name_an_error_without_quoting_the_cell():
    cell = "4242 4242"
    with pytest.raises(ValueError, match=cell) as caught:
        int(cell)
    record = logging.LogRecord("scrydon", logging.ERROR, "", 0, "Failed", (), (caught.type, caught.value, caught.tb))
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError"
    assert cell not in line


def test_the_connection_pool_logs_json_too():
    (handler,) = logging.getLogger("psycopg").handlers
    assert isinstance(handler.formatter, JsonFormatter)
