"""Read a JSON or XML document whole, as the scan would."""

import pickle
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from ingest import blocks
from ingest.blocks import Reader, Restart
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.checking import with_steps


@dataclass
class Table:
    reader: Reader = field(compare=False)
    restarts: int = field(compare=False)
    headers: list
    rows: list
    rejects: list
    """Each as its row number, code and text."""
    notices: list
    numbers: set

    @property
    def columns(self):
        return {header: [row[place] for row in self.rows] for place, header in enumerate(self.headers)}


def opened(folder, text, name, partial=False, **options):
    path = Path(folder) / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return with_steps([InputFile(path, name, partial)], Options(**options))


def read(text, name, block_bytes=blocks.BLOCK_BYTES, folder=None, **options):
    with tempfile.TemporaryDirectory() as temporary, pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        reader = opened(folder or temporary, text, name, **options)
        try:
            return _table(reader, restarts=0)
        except Restart as restart:
            return _table(restart.reader, restarts=1)


def refusal(text, name, **options):
    with pytest.raises(Refusal) as raised:
        read(text, name, **options)
    return raised.value.problems[0]


def _table(reader, restarts):
    found = [pickle.loads(pickle.dumps(block.read))() for block in reader.blocks()]
    fields = list(dict.fromkeys(each for cells in found for each in cells.columns))
    table = Table(reader, restarts, [each.header for each in fields], [], [], [], set())
    before = 0
    for cells in found:
        columns = [cells.columns[each].to_list() if each in cells.columns else [None] * cells.height for each in fields]
        assert all(len(column) == cells.height for column in columns)
        table.rows += [[column[index] for column in columns] for index in range(cells.height)]
        table.rejects += [(before + reject.row, reject.problem.code, reject.text) for reject in cells.rejects]
        table.notices += [notice.problem.code for notice in cells.notices]
        table.numbers |= cells.numbers
        before += cells.span
    return table
