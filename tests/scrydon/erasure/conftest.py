"""Fixtures that erase a person, and that look for what is left of them."""

import io
import zipfile

import polars as pl
import pytest
from django.apps import apps
from django.db import connection

from scrydon.erasure import erasing, finding
from scrydon.erasure.search import Search
from tests.scrydon.api.conftest import api_of  # noqa: F401
from tests.scrydon.collecting.conftest import browser_of, sender_to  # noqa: F401
from tests.scrydon.tables.conftest import load, refused, rows, write_files  # noqa: F401
from tests.scrydon.uploads.conftest import upload  # noqa: F401

ANN = "ann.zqzqzqlee@example.com"


@pytest.fixture
def find(team):
    return lambda *values, **more: finding.find(actor=None, team=team, search=Search.of(values, **more))


@pytest.fixture
def erase(transactional_db, team, run_jobs):
    """An erasure finishes only once it has cleared the catalog's free pages, which no transaction may surround."""

    def run(*values, many=False, **more):
        erasure = erasing.erase(actor=None, team=team, search=Search.of(values, **more), many=many)
        run_jobs()
        erasure.refresh_from_db()
        assert erasure.finished_at
        return erasure

    return run


def files_below(folder):
    for path in folder.iterdir():
        yield from files_below(path) if path.is_dir() else [path]


def decoded(content):
    if content.startswith(b"PAR1"):
        return content + str(pl.read_parquet(io.BytesIO(content)).rows()).encode()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return content


def traces(settings, marker):
    """The files and the models that hold the marker. SQLite's file is searched byte by byte, free pages and all."""
    files = [*files_below(settings.STORAGE_ROOT), *settings.HOME.glob("*.sqlite3*")]
    found = {str(path) for path in files if marker.encode() in decoded(path.read_bytes()).lower()}
    stored = set(connection.introspection.table_names())
    models = (model for model in apps.get_models() if model._meta.db_table in stored)
    return found | {model.__name__ for model in models if marker in str(list(model.objects.values_list())).lower()}
