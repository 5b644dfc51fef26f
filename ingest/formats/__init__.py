"""Files in, blocks of cells out. Each format is a module with `open_reader(content, options) -> Reader`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ingest.blocks import Reader
from ingest.formats.opening import open_file
from ingest.formats.several import as_one, named
from ingest.formats.sheets import sheet_readers
from ingest.formats.unpacking import unpack_all
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal


def open_files(sources: Sequence[InputFile], options: Options) -> Reader:
    """Open one file, or several files or sheets of one structure as one."""
    files: list[InputFile] = []
    readers: list[Reader] = []
    for source in sources:
        with _naming(source.name, among=len(sources)):
            unpacked = unpack_all(source, options.member)
        choices = {"member": unpacked.choices} if unpacked.choices else {}
        for content in unpacked.contents:
            file = replace(source, name=content.member) if choices else source
            with _naming(file.name, among=len(sources) * len(unpacked.contents)):
                sheets = sheet_readers(open_file(content, options), options)
            files += [file] * len(sheets)
            readers += (replace(reader, choices={**reader.choices, **choices}) for reader in sheets)
    return as_one(files, readers)


@contextmanager
def _naming(file: str, *, among: int) -> Iterator[None]:
    """Put the file's name in any Refusal, unless it is the only file."""
    try:
        yield
    except Refusal as refusal:
        raise named(refusal, file) if among > 1 else refusal from None
