"""A data folder on a file system without hard links is refused by name, before anyone uploads. A backup needs none."""

import errno
import os
import pathlib

import pytest
from django.utils import timezone

from ingest.problems import Refusal
from scrydon import home
from scrydon.jobs import storage
from scrydon.tables.models import Change, Table
from scrydon.upkeep import manifest
from tests.scrydon.tables.conftest import load, write_files

__all__ = ["load", "write_files"]


def link(*_):
    raise OSError(errno.EPERM, os.strerror(errno.EPERM))  # As link(2) says for such a file system.


def test_a_new_folder_a_server_and_a_load_each_say_so(load, settings, monkeypatch, tmp_path):
    storage.require_hard_links()
    assert list(settings.STORAGE_ROOT.iterdir()) == []

    monkeypatch.setattr(os, "link", link)
    monkeypatch.setattr(pathlib.Path, "hardlink_to", link)
    monkeypatch.setenv("SCRYDON_HOME", str(tmp_path / "new"))
    for attempt in (home.prepare, storage.require_hard_links, lambda: load("id\n1\n")):
        with pytest.raises(Refusal, match="has no hard links"):
            attempt()
    assert (Table.objects.count(), Change.objects.count()) == (0, 0)


def test_a_backup_can_be_finished_there(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "link", link)
    manifest.write(tmp_path, written := manifest.Manifest(timezone.now(), "sqlite", {}))
    assert manifest.verified(tmp_path) == written
