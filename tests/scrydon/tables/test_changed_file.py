"""A file that changes while it is being loaded stores nothing."""

import os

import pytest

from ingest import blocks
from ingest.input_file import InputFile
from ingest.problems import Refusal
from scrydon.tables.loading import Load, load_files
from scrydon.tables.models import Change, Table


@pytest.mark.parametrize("block_bytes", [10_000, blocks.BLOCK_BYTES], ids=["half-read", "all-read"])
def test_a_file_that_is_cut_during_its_load_stores_nothing_and_loads_once_it_is_whole(
    team, tmp_path, monkeypatch, block_bytes
):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    path, text = tmp_path / "a.csv", "a,b\n" + "1,2\n" * 30_000

    def load(progress=None):
        path.write_text(text)
        return load_files(actor=None, team=team, files=[InputFile.at(path)], load=Load(name="t"), progress=progress)

    with pytest.raises(Refusal, match="changed while it was being read"):
        load(lambda _: os.truncate(path, len(text) // 2))
    assert (Table.objects.count(), Change.objects.count()) == (0, 0)
    assert load().change.version.rows == 30_000
