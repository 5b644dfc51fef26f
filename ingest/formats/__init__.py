"""Files in, blocks of cells out. Each format is a module with `open_reader(content, options) -> Reader`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ingest.blocks import Notice, Reader
from ingest.formats.content import Content
from ingest.formats.likeness import listed
from ingest.formats.opening import open_file
from ingest.formats.several import as_one, named
from ingest.formats.sheets import sheet_readers
from ingest.formats.unpacking import unpack_all
from ingest.formats.wrapping import noted_once
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Problem, Refusal


def open_files(sources: Sequence[InputFile], options: Options) -> Reader:
    """Open one file, or several files or sheets of one structure as one."""
    files: list[InputFile] = []
    readers: list[Reader] = []
    for source in sources:
        with _naming(source.name, among=len(sources)):
            unpacked = unpack_all(source, options.member, partial(_have_same_columns, options))
        choices = {"member": unpacked.choices} if unpacked.choices else {}
        for content in unpacked.contents:
            file = replace(source, name=content.member) if choices else source
            with _naming(file.name, among=len(sources) * len(unpacked.contents)):
                sheets = sheet_readers(open_file(content, options), options)
            if unpacked.ignored and content is unpacked.contents[0]:
                sheets[0] = noted_once(_about_ignored(unpacked.ignored), sheets[0])
            files += [file] * len(sheets)
            readers += (replace(reader, choices={**reader.choices, **choices}) for reader in sheets)
    return as_one(files, readers)


def _have_same_columns(options: Options, one: Content, other: Content) -> bool:
    """Tell whether two files have the same headers, in any order and case."""
    try:
        ours, theirs = (open_file(each, options).sample.columns for each in (one, other))
    except Refusal:  # If it is the data file's, it is raised again when that is read.
        return False
    return {field.key.casefold() for field in ours} == {field.key.casefold() for field in theirs}


def _about_ignored(paths: Sequence[str]) -> Notice:
    """Return the notice that some of an archive's files were not taken for data."""
    message = f"The archive also holds {listed(list(paths))}, which has different columns and was not read."
    return Notice(
        Problem(
            "other-members", message, "To read it instead, choose it under “File in the archive”.", setting="member"
        ),
        len(paths),
    )


@contextmanager
def _naming(file: str, *, among: int) -> Iterator[None]:
    """Put the file's name in any Refusal, unless it is the only file."""
    try:
        yield
    except Refusal as refusal:
        raise named(refusal, file) if among > 1 else refusal from None
