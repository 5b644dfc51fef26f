"""Columns that are read again straight from a file's bytes are those that its reader gave."""

import gzip
import random

import pytest

from ingest import blocks, formats
from ingest.formats.delimited import splitting
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.verbatim import text_of

STRICT = ["1", "é", "", '""', '"a,b"', '"a ""b"""', '"x\ny"', '"x\r\ny"', " a ", "\ufeffa", "x\x9c", "#", "NA", "\\"]
ODD = ['a"b', '="007"', ' "a"', "a\rb", "a,b", "a\n", "\n\n", '"a"b', "\udcff"]


@pytest.mark.parametrize("seed", range(8))
def test_a_block_that_says_where_it_is_can_be_read_from_there(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    monkeypatch.setattr(splitting, "SMALL_BYTES", 0)
    chance = random.Random(seed)
    cells = [[chance.choice(ODD if chance.random() < 0.002 else STRICT) for _ in range(3)] for _ in range(900)]
    rows = ["a,b,n,c", *(f"{a},{b},{n},{c}" for n, (a, b, c) in enumerate(cells))]
    text = "\ufeff" * (seed % 2) + chance.choice(["\n", "\r\n"]).join(rows) + chance.choice(["", "\n"])
    data, is_packed = text.encode(errors="surrogateescape"), seed == 0
    (path := tmp_path / "a.csv").write_bytes(gzip.compress(data) if is_packed else data)
    file = InputFile.at(path)

    reader = formats.open_files([file], Options(delimiter=",", header=True, encoding="utf-8", escape='"'))
    located = [(block, text) for each in reader.blocks() if (text := text_of(block := each.read()))]
    assert bool(located) != is_packed
    for block, text in located:
        fields = chance.sample(list(block.columns), chance.randint(1, 4))
        again = text.read(file, fields)
        assert (again.height, again.span) == (block.height, block.span)
        assert [again.columns[each].to_list() for each in fields] == [block.columns[each].to_list() for each in fields]
