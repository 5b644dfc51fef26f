"""Tells what kind of workbook a file is, and refuses one that is encrypted or would fill the memory."""

import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

from ingest import limits
from ingest.formats.content import Content
from ingest.formats.decoding import guess_encoding
from ingest.formats.detection import markup_kind
from ingest.formats.excel.ods import Ods
from ingest.formats.excel.refusals import encrypted, not_a_workbook
from ingest.formats.excel.workbook import Workbook
from ingest.formats.excel.xls import Xls
from ingest.formats.excel.xlsx import SHARED_STRINGS, Xlsx
from ingest.formats.excel.xlsx_strings import longest_string
from ingest.formats.unpacking import ZIP
from ingest.problems import Problem, Refusal

_COMPOUND = b"\xd0\xcf"
_MARKUP_HEAD_BYTES = 64 * 1024
_MANIFEST = "meta-inf/manifest.xml"
_LONG_SHARED_TEXT = 2000  # Each cell that names it gets a copy. Shorter ones cannot outgrow the trial's allowance.

BYTES_PER_BYTE = 80
_ALWAYS_ALLOWED = 500 * limits.MB
_PANICKED = 3
_PROGRAM = f"""
import contextlib, io, resource, sys
from python_calamine import CalamineWorkbook
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with contextlib.suppress(ValueError):  # A lower cap is in force.
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
try:
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    for name in book.sheet_names:
        with contextlib.suppress(Exception):
            book.get_sheet_by_name(name, load_merged_cells=False)
except Exception:
    pass  # The real reading meets it too, and names it.
except BaseException:
    sys.exit({_PANICKED})
"""


def open_workbook(content: Content, *, stored_values: bool = False) -> Workbook:
    """Read a workbook's bytes, and open it as the kind that they show. `stored_values` is the setting of that name."""
    limits.WORKBOOK_SIZE.enforce(content.size)
    with content.open() as stream:
        whole = BytesIO()
        while piece := stream.read(limits.MB):
            limits.WORKBOOK_SIZE.enforce(stream.tell())
            whole.write(piece)
    data = whole.getvalue()
    if data.startswith(ZIP):
        return _open_zipped(data, stored_values)
    return _open_compound(data, stored_values) if data.startswith(_COMPOUND) else _open_markup(content, data)


def _open_markup(content: Content, data: bytes) -> Workbook:
    """Open a web page, a web archive or Excel 2003 XML. Their parser is imported only now, since it takes a while."""
    from ingest.formats.excel.html import open_html
    from ingest.formats.excel.xml_2003 import open_xml_2003

    head = data[:_MARKUP_HEAD_BYTES]
    kind = markup_kind(head.decode(guess_encoding(head).encoding or "utf-8", "replace").removeprefix("\ufeff"))
    if kind is None:
        raise not_a_workbook()
    if kind == "xml 2003":
        return open_xml_2003(content, len(data))
    return open_html(data, is_archive=kind == "web archive")


def _open_zipped(data: bytes, stored_values: bool) -> Workbook:
    """Open a workbook that is a zip: xlsx, xlsm, xlsb or ods."""
    archive = ZipFile(BytesIO(data))
    size = sum(entry.file_size for entry in archive.infolist())
    limits.WORKBOOK_SIZE.enforce(size)
    parts = {name.lower().replace("\\", "/").lstrip("/"): name for name in archive.namelist()}
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise encrypted()
    if _MANIFEST in parts and b"encryption-data" in archive.read(parts[_MANIFEST]):
        raise encrypted()
    if "xl/workbook.xml" in parts:
        strings = archive.read(parts[SHARED_STRINGS]) if SHARED_STRINGS in parts else b""
        if longest_string(strings) > _LONG_SHARED_TEXT:
            refuse_if_blows_up(data, size)
        return Xlsx(data, size, parts, strings, stored_values=stored_values)
    is_ods = "mimetype" in parts and b"spreadsheet" in archive.read(parts["mimetype"])
    if not is_ods and not any(part.endswith(("workbook.bin", "workbook.xml")) for part in parts):
        raise not_a_workbook()
    refuse_if_blows_up(data, size)
    return Ods(data, size, stored_values=stored_values) if is_ods else Xls(data, size)


def _open_compound(data: bytes, stored_values: bool) -> Workbook:
    """Open an xls workbook.

    Its container also wraps encrypted xlsx and Word documents, which its streams' names reveal.
    """

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise encrypted()
    is_document = any(map(has, ("WordDocument", "PowerPoint Document", "__properties_version1.0")))
    if is_document and not has("Workbook"):
        raise not_a_workbook()
    refuse_if_blows_up(data, len(data))
    return Xls(data, len(data), stored_values=stored_values)


def refuse_if_blows_up(data: bytes, size: int) -> None:
    """Read the workbook in a process of its own, and raise a Refusal if it needs more memory than its unpacked `size`
    warrants.

    calamine spells out every repeated cell and every gap before anything can be counted, so a kilobyte can ask for
    gigabytes, and Rust ends the process that cannot have them.
    """
    command = [sys.executable, "-P", "-c", _PROGRAM, str(_ALWAYS_ALLOWED + BYTES_PER_BYTE * size)]
    status = subprocess.run(command, input=data, capture_output=True, check=False).returncode
    if status == _PANICKED:
        raise ValueError("calamine panicked")
    if status < 0:
        message = "The workbook cannot be read. It is damaged, or its cells are spread too widely."
        fix = "Press Ctrl+End in each sheet to find stray cells and delete them, or save the table as CSV."
        raise Refusal(Problem("workbook-blows-up", message, fix))
