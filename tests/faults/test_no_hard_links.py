"""A data folder on a file system without hard links is refused by name, before anyone uploads."""

import errno
import os
import pathlib

import pytest

from ingest.problems import Refusal
from scrydon import home
from scrydon.jobs import storage
from scrydon.tables.models import Change, Table
from tests.scrydon.tables.conftest import load, write_files

__all__ = ["load", "write_files"]


def test_a_new_folder_a_server_and_a_load_each_say_so(load, settings, monkeypatch, tmp_path):
    storage.require_hard_links()
    assert list(settings.STORAGE_ROOT.iterdir()) == []

    def link(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))  # As link(2) says for such a file system.

    monkeypatch.setattr(os, "link", link)
    monkeypatch.setattr(pathlib.Path, "hardlink_to", link)
    monkeypatch.setenv("SCRYDON_HOME", str(tmp_path / "new"))
    for attempt in (home.prepare, storage.require_hard_links, lambda: load("id\n1\n")):
        with pytest.raises(Refusal, match="has no hard links"):
            attempt()
    assert (Table.objects.count(), Change.objects.count()) == (0, 0)
