"""Read files to plain Python, the way a scan goes through them."""

from dataclasses import dataclass, field

from ingest.blocks import Restart
from ingest.input_file import InputFile
from ingest.options import Options
from tests.ingest.checking import with_steps


@dataclass
class Table:
    options: Options
    headers: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    numbers: list = field(default_factory=list)
    rejects: list = field(default_factory=list)
    """Row, code and text."""
    notices: dict = field(default_factory=dict)
    """Counts, by code."""
    skipped: int = 0
    blocks: int = field(default=0, compare=False)


def saved(folder, data, name="data.csv", partial=False):
    path = folder / name
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return InputFile(path, name, partial)


def read(folder, data, name="data.csv", **options):
    return table_of(with_steps([saved(folder, data, name)], Options(**options)))


def table_of(reader):
    try:
        blocks = [block.read() for block in reader.blocks()]
    except Restart as restart:
        return table_of(restart.reader)
    fields = list({each: None for cells in blocks for each in cells.columns})
    table = Table(reader.options, [each.header for each in fields], blocks=len(blocks))
    before = 0
    for cells in blocks:
        columns = [cells.columns[each].to_list() if each in cells.columns else [None] * cells.height for each in fields]
        table.rows += map(list, zip(*columns, strict=True))
        table.numbers += (cells.row_numbers() + before).to_list()
        table.rejects += [(before + each.row, each.problem.code, each.text) for each in cells.rejects]
        table.skipped += cells.skipped
        for notice in cells.notices:
            table.notices[notice.problem.code] = table.notices.get(notice.problem.code, 0) + notice.count
        before += cells.span
    header_rows = table.notices.get("header-joined", int(bool(reader.options.header)))
    assert before == len(table.rows) + len(table.rejects) + table.skipped + header_rows
    return table
