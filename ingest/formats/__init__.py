"""Files in, blocks of cells out. Each format is a module with `open_reader(content, options) -> Reader`."""

from collections.abc import Sequence

from ingest.blocks import Reader
from ingest.formats.opening import open_file
from ingest.formats.several import as_one, named
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal


def open_files(sources: Sequence[InputFile], options: Options) -> Reader:
    """Open one file, or several of one structure as one."""
    readers = []
    for source in sources:
        try:
            readers.append(open_file(source, options))
        except Refusal as refusal:
            raise named(refusal, source.name) if len(sources) > 1 else refusal from None
    return as_one(sources, readers)
