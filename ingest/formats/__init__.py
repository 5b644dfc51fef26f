"""Files in, blocks of cells out. Each format is a module with `open_reader(content, options) -> Reader`."""

from collections.abc import Sequence

from ingest.blocks import Reader
from ingest.formats.opening import open_file
from ingest.formats.several import as_one, named
from ingest.formats.sheets import sheet_readers
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal


def open_files(sources: Sequence[InputFile], options: Options) -> Reader:
    """Open one file, or several files or sheets of one structure as one."""
    owners: list[InputFile] = []
    readers: list[Reader] = []
    for source in sources:
        try:
            sheets = sheet_readers(open_file(source, options), options)
        except Refusal as refusal:
            raise named(refusal, source.name) if len(sources) > 1 else refusal from None
        owners += [source] * len(sheets)
        readers += sheets
    return as_one(owners, readers)
