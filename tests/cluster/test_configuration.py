"""The environment variables that name other servers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ingest.problems import Refusal
from scrydon import environment
from scrydon.accounts import credentials

CLIENT = {"SCRYDON_OIDC_CLIENT_ID": "scrydon", "SCRYDON_OIDC_CLIENT_SECRET": "testing"}
SETTINGS = (lambda: environment.storage_root(Path()), environment.dask_scheduler, environment.oidc_provider)


@pytest.mark.parametrize(
    ("variables", "fix"),
    [
        ({"SCRYDON_STORAGE_URL": "/mnt/tables"}, "s3://bucket/scrydon"),
        ({"SCRYDON_STORAGE_URL": "s3://bucket"}, "a bucket and a folder"),
        ({"SCRYDON_STORAGE_URL": "s3://bucket/a/../b"}, "a bucket and a folder"),
        ({"SCRYDON_STORAGE_URL": "s3://bucket/a", "DATABASE_URL": "postgresql:///a"}, "SCRYDON_SECRET_KEY"),
        ({"SCRYDON_DASK_SCHEDULER": "tcp://scheduler.invalid:8786"}, "tls://"),
        ({"SCRYDON_OIDC_ISSUER": "http://login.invalid"}, "https://"),
        ({"SCRYDON_OIDC_ISSUER": "https://login.invalid"}, "SCRYDON_OIDC_CLIENT_ID"),
        (CLIENT | {"SCRYDON_OIDC_ISSUER": "https://login.microsoftonline.invalid/common/v2.0"}, "TENANT-ID"),
    ],
)
def test_a_wrong_or_unsafe_setting_names_its_fix(monkeypatch, variables, fix):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(Refusal, match=fix):
        [read() for read in SETTINGS]


def test_one_machine_imports_none_of_the_extras(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    code = """
import sys
from scrydon.cli import main
main("load t.csv --table t".split(), standalone_mode=False)
assert not {"numpy", "scrydon.tables.reading"} & set(sys.modules), "A small load imports what only the pages need."
import scrydon.urls
assert not {"allauth", "boto3", "distributed", "obstore", "psycopg"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"SCRYDON_HOME": "home"}, check=True)


def test_an_account_of_single_sign_on_cannot_give_itself_a_password(viewer, admin, settings, mailoutbox, run_jobs):
    settings.SENDS_EMAIL = True
    viewer.set_unusable_password()
    viewer.save()
    for each in (viewer, admin):
        credentials.email_reset_links(email=each.email)
    run_jobs()
    assert [message.to for message in mailoutbox] == [[admin.email]]
