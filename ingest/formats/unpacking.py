"""Finds the one data file in a gzip or a zip."""

import re
import zipfile
from dataclasses import replace

from ingest import limits
from ingest.formats.content import Content, damaged
from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal

GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")

_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "ods")
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_COMPANION = re.compile(r"(^|/)(readme|licen[cs]e)(\.\w+)?$|\.(md|pdf|docx?|rtf|png|jpe?g|gif)$", re.IGNORECASE)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_NAMES_SHOWN = 10


def unpack(source: InputFile) -> Content:
    """Return the content of a file: the file itself, or the data file that is packed in it."""
    source.refuse_if_changed()
    content = Content(source, source.name, source.path.stat().st_size)
    limits.FILE_SIZE.enforce(content.size)
    head = content.head(4)
    if head.startswith(GZIP):
        return replace(content, packing="gzip", name=re.sub(r"(?i)\.gz(ip)?$", "", content.name))
    if not head.startswith(ZIP):
        return content
    try:
        with content.seekable() as file, zipfile.ZipFile(file) as archive:
            if _DOCUMENT_PARTS & set(archive.namelist()):
                return content
            member = _only_data_file(archive.infolist())
            archive.open(member).close()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        if content.extension in _WORKBOOKS:
            return content  # Its reader says what is wrong in a workbook's terms.
        raise damaged("zip") from error
    return replace(content, packing="zip", member=member.filename, name=member.filename.rpartition("/")[2])


def _only_data_file(entries: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    """Return a zip's one data file, ignoring entries such as `__MACOSX/` and `README.md`, or raise a Refusal."""
    files = [entry for entry in entries if not entry.filename.endswith("/") and not _HIDDEN.search(entry.filename)]
    files = [entry for entry in files if not _COMPANION.search(entry.filename)] or files
    if not files:
        raise Refusal(Problem("empty-archive", "The zip is empty.", "Upload the data file itself."))
    if len(files) > 1:
        names = ", ".join(entry.filename for entry in files[:_NAMES_SHOWN]) + " …" * (len(files) > _NAMES_SHOWN)
        message = f"The zip holds several data files: {names}."
        raise Refusal(Problem("several-files-in-archive", message, "Unpack it, and upload the ones that you want."))
    [member] = files
    if member.flag_bits & 1:
        message = "The zip is encrypted with a password."
        raise Refusal(Problem("encrypted-archive", message, "Unpack it, and upload the file that it holds."))
    # bzip2 and LZMA members are unpacked without a bound on memory.
    if member.compress_type not in _METHODS:
        message = "The zip is compressed in a way that cannot be read."
        raise Refusal(Problem("unknown-compression", message, "Unpack it, and upload the file that it holds."))
    limits.UNPACKED_SIZE.enforce(member.file_size)
    return member
