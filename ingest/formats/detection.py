"""Tells a file's format from its content. The extension only settles what the content leaves open."""

import re
from typing import Literal

from ingest.formats.content import Content
from ingest.formats.unpacking import ZIP
from ingest.options import Options
from ingest.problems import Problem, Refusal

_LOOK_BYTES = 64 * 1024
_MOST_ZERO_SHARE = 0.9
_MOST_KINDS_OF_CONTROL = 3
_CHARACTERS_PER_CONTROL = 50
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OTHER_KINDS = {
    rb"%PDF-\d": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": "a picture",
    rb"\{\\rtf": "a Word document",
    rb"SQLite format 3\0": "a SQLite database",
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]|"
    rb"\x1f\x8b": "an archive that cannot be opened",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_COMMENTS = r"(?:\s|//[^\n]*+|/\*.*?\*/|```[\w-]*+)*+"
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_JSON_OBJECT = re.compile(rf"{_COMMENTS}\{{{_COMMENTS}(?:\}}(?![ \t]*[,;|])|(?:{_STRING})\s*:|\Z)", re.DOTALL)
_JSON_ARRAY = re.compile(
    rf"{_COMMENTS}\[{_COMMENTS}(?:[\[{{\]]|\Z|(?:{_STRING}|-?\d[\d.eE+-]*|true|false|null){_COMMENTS}(?:,|\]|\Z))",
    re.DOTALL,
)
# A first cell in brackets, with more cells after it: `[2024],[2025]` or `[1] "a"`.
_BRACKETED_CELL = re.compile(r"\s*\[[^\[\]{}\n\"']*\][ \t]*[^\s\[/]")
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[^\W\d][\w.:-]*(?:\s+[\w.:-]+\s*=|\s*/?>\s*(?:<|\Z)|>[^<]*</))")
_HTML = re.compile(r"\s*(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html[\s>])", re.IGNORECASE | re.DOTALL)
_HTML_TAG = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:table|meta|style|head|body|div|html|h[1-6]|p|b|br|center|font|title"
    r"|link|script|span|form|!doctype\s+html)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_HTML_ROW = re.compile(r"<tr\b[^<>]*+>\s*+<t[dh][\s>]", re.IGNORECASE)
_XML_2003 = re.compile(r"\s*(?:<[?!][^>]*+>\s*)*+<(?:\w+:)?Workbook\b[^>]*office:spreadsheet")
_WEB_ARCHIVE = re.compile(r"\s*(?:[\w-]++:.*+\n|[ \t].*+\n){0,20}?Content-Type:\s*multipart/related", re.IGNORECASE)
_FENCE_AMONG_PROSE = re.compile(r'(?i)(?:[^"\n]*+\n){0,20}?(?:```|~~~) ?json')
_JSON_EXTENSIONS = ("json", "jsonl", "ndjson", "geojson", "json5")


def binary_format(content: Content, head: bytes) -> str | None:
    """Return the format that the first bytes announce, such as `PAR1` for Parquet. A PDF or picture is refused."""
    if head.startswith((b"PAR1", b"PARE")) and (content.extension == "parquet" or re.search(rb"[\0\x15]", head[:64])):
        return "parquet"
    if head.startswith(b"Obj\x01"):
        return "avro"
    if head.startswith((_COMPOUND_FILE, *ZIP)):
        return "excel"
    for start, kind in _OTHER_KINDS.items():
        if re.match(start, head, re.DOTALL):
            raise _not_data(f"The file is {kind}, not a table of data.")
    return None


def text_format(content: Content, head: bytes, encoding: str, options: Options) -> str:
    """Return the format of a text file: XML if it starts as `<a>` does, JSON as `{"a":` does, and else CSV or text."""
    text = head[:_LOOK_BYTES].decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
    if not text.strip() and len(head) <= _LOOK_BYTES:
        raise empty_file()
    if _is_binary(text, options):
        raise _not_data("The file is binary: it is not text, nor any format that can be read.")
    if options.format:
        return options.format
    if markup_kind(text):
        return "excel"
    if _XML.match(text) or (content.extension == "xml" and text.lstrip().startswith("<")):
        return "xml"
    if _JSON_OBJECT.match(text) or (_JSON_ARRAY.match(text) and not _BRACKETED_CELL.match(text)):
        return "json"
    if content.extension in _JSON_EXTENSIONS and re.match(rf"{_COMMENTS}[\[{{]|[^,;|\t]*\Z", text, re.DOTALL):
        return "json"
    if _FENCE_AMONG_PROSE.match(text) and content.extension not in ("csv", "tsv"):
        message = "The file has JSON in a Markdown fence, among other text."
        raise Refusal(Problem("unknown-format", message, "Save only what is inside the fence."))
    return "text" if content.extension in ("txt", "text", "dat", "psv", "log") else "csv"


def markup_kind(text: str) -> Literal["html", "web archive", "xml 2003"] | None:
    """Return the kind of markup that holds sheets, if the text starts as one. Many systems save these as `.xls`."""
    if _XML_2003.match(text):
        return "xml 2003"
    if _HTML.match(text) or (_HTML_TAG.match(text) and _HTML_ROW.search(text)):
        return "html"
    return "web archive" if _WEB_ARCHIVE.match(text) else None


def _is_binary(text: str, options: Options) -> bool:
    """Tell whether many characters are control characters. One kind does not count, since it may be the delimiter."""
    controls = _CONTROL.findall(text)
    kinds = set(controls) - {"\ufffd", *(options.delimiter or ""), *(options.row_delimiter or "")}
    if kinds == {"\0"}:
        return controls.count("\0") > len(text) * _MOST_ZERO_SHARE
    return len(kinds) > _MOST_KINDS_OF_CONTROL and len(controls) > len(text) / _CHARACTERS_PER_CONTROL


def empty_file() -> Refusal:
    """Return the Refusal for a file with nothing in it."""
    return Refusal(Problem("empty-file", "The file is empty.", "Check that it was saved or exported whole."))


def _not_data(message: str) -> Refusal:
    """Return the Refusal for a file that is in none of the formats."""
    fix = "Upload the data as CSV, text, JSON, XML, Excel, Parquet or Avro."
    return Refusal(Problem("unknown-format", message, fix))
