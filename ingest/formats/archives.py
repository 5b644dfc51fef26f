"""Lists the files in a zip or a tar."""

import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple, cast

from ingest import limits
from ingest.formats.content import Content, Layer, Stream, damaged
from ingest.problems import Problem

UNPACK_IT = "Unpack it, and upload the file that it holds."

_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "ods")
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""bzip2 and LZMA members of a zip are unpacked without a bound on memory."""
_MOST_HEADER_BYTES = 16 * 1024


class ArchiveEntry(NamedTuple):
    """A file in an archive."""

    path: str
    size: int
    content: Content
    problem: Problem | None = None
    """Why it cannot be read, which matters only if it is chosen."""


def is_tar(head: bytes) -> bool:
    """Tell whether a file starts with a tar header, whose checksum rules out a coincidence."""
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def zip_entries(content: Content) -> list[ArchiveEntry] | None:
    """Return the files in a zip, or None if the zip is itself a document, as a workbook is."""
    try:
        with content.seekable() as file, zipfile.ZipFile(file) as archive:
            if _DOCUMENT_PARTS & set(archive.namelist()):
                return None
            files = [info for info in archive.infolist() if not info.filename.endswith("/")]
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        if content.extension in _WORKBOOKS:
            return None  # Its reader says what is wrong in a workbook's terms.
        raise damaged("zip") from error
    limits.ARCHIVE_ENTRIES.enforce(len(files))
    return [
        ArchiveEntry(
            info.filename, info.file_size, _inside(content, info.filename, Layer("zip", number)), _zip_problem(info)
        )
        for number, info in enumerate(archive.infolist())
        if not info.filename.endswith("/")
    ]


def _zip_problem(info: zipfile.ZipInfo) -> Problem | None:
    """Return why a zip's file cannot be read, if it cannot."""
    if info.flag_bits & 1:
        return Problem("encrypted-archive", "The zip is encrypted with a password.", UNPACK_IT)
    if info.compress_type not in _ZIP_METHODS:
        return Problem("unknown-compression", "The zip is compressed in a way that cannot be read.", UNPACK_IT)
    return None


def tar_entries(content: Content) -> Iterator[ArchiveEntry]:
    """Yield the files in a tar, as they come. Links are never followed."""
    count = 0
    with content.open() as stream:
        headers = _TarHeaders(stream)
        try:
            with tarfile.TarFile(fileobj=cast(IO[bytes], headers), errors="replace") as archive:
                for count, info in enumerate(archive, 1):
                    limits.ARCHIVE_ENTRIES.enforce(count)
                    if info.isfile() or info.islnk():
                        yield _tar_entry(content, info)
        except (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError) as error:
            if not (content.partial and count):
                raise damaged("tar") from error
        # tarfile takes a cut or a damaged header for the end of the archive, which is really a block of zeros.
        if not content.partial and headers.last_read != bytes(tarfile.BLOCKSIZE):
            raise damaged("tar")
        if content.layers:
            stream.skip(limits.UNPACKED_SIZE.value)  # The compression's checksum comes last.


def _tar_entry(content: Content, info: tarfile.TarInfo) -> ArchiveEntry:
    """Return a tar's file. One whose bytes are not in one piece behind its header cannot be read."""
    path = info.name.removeprefix("./")
    inside = _inside(content, path, Layer("tar", info.offset_data, info.size))
    if info.islnk() or info.issparse():
        message = "The tar archive holds a link or a sparse file in place of the data, which cannot be read."
        return ArchiveEntry(path, max(info.size, 1), inside, Problem("unknown-compression", message, UNPACK_IT))
    return ArchiveEntry(path, info.size, inside)


def _inside(archive: Content, path: str, layer: Layer) -> Content:
    """Return the content of the file at this path of an archive."""
    return replace(archive, name=path.rpartition("/")[2], member=path, layers=(*archive.layers, layer))


class _TarHeaders:
    """Lets tarfile read headers and skip forward between them. A header that would fill the memory is refused."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.tell = stream.tell
        self.last_read = b""

    def seek(self, position: int) -> None:
        if position < self.tell():
            raise damaged("tar")
        self._stream.skip(position - self.tell())

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MOST_HEADER_BYTES:
            raise damaged("tar")
        self.last_read = self._stream.read(size)
        return self.last_read
