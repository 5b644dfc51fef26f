"""Cuts cells out of XML text with a regular expression, where rows have only known attributes and children.

libxml2 writes a checked tree out in one fixed spelling, so a pattern can match that text. This saves making a Python
object for each element.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.sax.saxutils import quoteattr

import msgspec
import numpy as np
from lxml import etree

from ingest.formats.xml.fields import NIL, ElementFields, Member
from ingest.formats.xml.parsing import Element
from ingest.formats.xml.runs import NUL, RowRun

_ESCAPES = {b"&lt;": b"<", b"&gt;": b">", b"&quot;": b'"', b"&apos;": b"'"}
_ESCAPES |= {b"&#13;": b"\r", b"&#10;": b"\n", b"&#9;": b"\t"}
_ESCAPES[b"&amp;"] = b"&"  # Last, so that what it leaves is not taken for another.
_OTHER_REFERENCE = re.compile(b"&(?!%s)" % b"|".join(escape[1:] for escape in _ESCAPES))
_CONTROLS = bytes(range(32)).translate(None, b"\t\n\r")
_FORBIDDEN = ("\ufffe".encode(), "\uffff".encode(), b"]]>")

Prefixes = tuple[tuple[str | None, str], ...]

_MOST_CHARACTERS = 500_000
"""If the skeletons together are longer than this, cells are too unlike each other to gain from templates."""

# The value of xsi:nil says how to read its element, so it belongs to the skeleton.
_VALUE = re.compile(r'[>"]((?<=>)\s*+[^<\s\0][^<\0]*+|(?<==")(?<!:nil=")[^"<\t\n\0]++)')
_GAP = "\1"
"""Where a value was, with the `>` or `"` before it."""
_NAME = r"[\w.:-]++"
_START = rf'<{_NAME}(?: (?!xmlns){_NAME}=(?:{_GAP}|"\w*+)")*+'
_SKELETON = re.compile(rf"(?:(?:{_START}(?: ?/>|>|{_GAP}</{_NAME}>)|</{_NAME}>)\s*+)++")
_STAND_IN = re.compile(r"\{(\d+)\}")


def plain_text(data: bytes) -> bytes | None:
    """Return UTF-8 with the line ends that a parser gives, or None if some of it needs a parser."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return None
    codes = np.frombuffer(data, np.uint8)
    controls = codes[codes < ord(" ")].tobytes()
    if len(controls.translate(None, _CONTROLS)) < len(controls) or (b"&" in data and _OTHER_REFERENCE.search(data)):
        return None
    if any(each[:1] in data and each in data for each in _FORBIDDEN):
        return None
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in controls else data


def unescaped(text: bytes) -> bytes:
    """Return the text with references such as `&amp;` replaced by their characters."""
    if b"&" in text:
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
    return text


def name_pattern(tag: str, prefixes: Prefixes, *, default: bool = True) -> str:
    """Return a pattern for a name as it is written where these prefixes hold. An attribute has no default namespace."""
    name = etree.QName(tag)
    bound = {None: "", "xml": "http://www.w3.org/XML/1998/namespace", **dict(prefixes)}
    for prefix, namespace in (bound if default else bound | {None: ""}).items():
        if namespace == (name.namespace or ""):
            return re.escape(f"{prefix}:{name.localname}" if prefix else name.localname)
    return "(?!)"


class JsonTemplates:
    """Turns nested children, as XML text, into JSON without parsing each of them.

    With its values cut out, a cell leaves a skeleton, and most cells share a few of these. Each skeleton is parsed
    once, with stand-ins for values. The JSON that comes of it is a template for every cell of that skeleton.
    """

    def __init__(self, fields: ElementFields, prefixes: Prefixes) -> None:
        self._fields = fields
        self._namespaces = "".join(f" xmlns{f':{name}' if name else ''}={quoteattr(uri)}" for name, uri in prefixes)
        self._known = {"": ""}
        self._room = _MOST_CHARACTERS

    def filled(self, cells: bytes, *, learn: bool) -> bytes | None:
        """Return each cell's JSON, or None unless each has a template. Both are columns as a RowRun has them.

        A new template adds fields, so only rows that the parser has checked may `learn`.
        """
        parts = _VALUE.split(cells.decode())
        skeletons, values = _GAP.join(parts[::2]).split("\0"), parts[1::2]
        if values and b"&" in cells:
            values = unescaped("\0".join(values).encode()).decode().split("\0")
        if b"&#" in cells and any(map(str.isspace, values)):
            return None
        for skeleton in dict.fromkeys(skeletons):
            if skeleton not in self._known:
                if not learn or self._room < 0 or (template := self._template(skeleton)) is None:
                    return None
                self._known[skeleton] = template
                self._room -= len(skeleton)
        return ("\0".join(map(self._known.__getitem__, skeletons)) % _as_in_json(values)).encode()

    def _template(self, skeleton: str) -> str | None:
        """Return a skeleton's template, or None unless its JSON has each value once, in the order of the XML."""
        if not _SKELETON.fullmatch(skeleton):
            return None
        count = skeleton.count(_GAP)
        marked = skeleton.replace(f"={_GAP}", '="{%d}').replace(_GAP, ">{%d}") % tuple(range(count))
        try:
            row = etree.fromstring(f"<row{self._namespaces}>{marked}</row>")
        except etree.XMLSyntaxError:
            return None
        if (value := self._fields.nested(list(row))) is None:
            return None
        template = msgspec.json.encode(value).decode().replace("%", "%%") if value else ""
        return _STAND_IN.sub("%s", template) if _STAND_IN.findall(template) == list(map(str, range(count))) else None


def _as_in_json(values: Sequence[str]) -> tuple[str, ...]:
    """Escape the values for JSON in one call, joined by a character that XML forbids and JSON does not escape."""
    return tuple(msgspec.json.encode("\uffff".join(values)).decode()[1:-1].split("\uffff")) if values else ()


@dataclass(frozen=True)
class RowPattern:
    """The attributes and children of the rows under one parent, in their order. A missing cell is empty text."""

    row: str
    members: tuple[Member, ...]
    nested: frozenset[str]
    """The children that are JSON."""
    prefixes: Prefixes
    templates: JsonTemplates

    @property
    def opening(self) -> bytes:
        """Return a regular expression for the start of a row."""
        return f"<{name_pattern(self.row, self.prefixes)}[ />]".encode()

    def parsed_rows(self, rows: list[Element]) -> RowRun | None:
        """Return the cells of parsed rows, or None unless every row fits the pattern."""
        parent = rows[0].getparent()
        if parent is None or len(rows) < len(parent) - 1:
            return None
        text = etree.tostring(parent, encoding="utf-8", with_tail=False)
        return self._cut(text[text.index(b"<", 1) :], len(rows))

    def written_rows(self, data: bytes) -> RowRun | None:
        """Return the cells of UTF-8 that no parser has checked, or None unless it is well-formed rows that fit."""
        run = self._cut(text, None) if (text := plain_text(data)) else None
        # The caller tells rows by their opening, so none may stand inside another.
        return None if run and self.nested and len(re.findall(self.opening, data)) != run.height else run

    def _cut(self, text: bytes, parsed_rows: int | None) -> RowRun | None:
        """Cut the cells out of the text, or return None unless every row fits the pattern."""
        pattern, groups = _pattern(self.row, self.members, self.nested, self.prefixes)
        # For each match this gives the text before it, which is empty, and then its groups.
        parts, stride = pattern.split(text, parsed_rows or 0), pattern.groups + 1
        height = len(parts) // stride
        if not groups or parts[-2] or height < (parsed_rows or 0):
            return None
        columns: dict[Member, bytes] = {}
        for place, member in enumerate(groups, 1):
            cells = _joined(parts[place::stride])
            column = (
                self.templates.filled(cells, learn=bool(parsed_rows)) if member in self.nested else unescaped(cells)
            )
            if column is None:
                return None
            columns[member] = column
        return RowRun(height, columns)


def _joined(cells: list[bytes]) -> bytes:
    """Return the cells as a column of a RowRun. Where a row lacks the member, its group is None."""
    try:
        return NUL.join(cells)
    except TypeError:
        return NUL.join([cell or b"" for cell in cells])


@lru_cache(maxsize=16)
def _pattern(
    row: str, members: tuple[Member, ...], nested: frozenset[str], prefixes: Prefixes
) -> tuple[re.Pattern[bytes], list[Member]]:
    """Return the regular expression for a row, and the member of each group.

    Its last group takes all the text that is left at the first thing that does not fit.
    """
    groups: list[Member] = []

    def attributes(child: str) -> str:
        own = [member for member in members if isinstance(member, tuple) and member[0] == child and member[1]]
        groups.extend(own)
        return "".join(f'(?: {name_pattern(name, prefixes, default=False)}="([^"<\t\n]*+)"|)' for _, name in own)

    row = name_pattern(row, prefixes)
    body = f"<{row}{attributes('')}(?: ?/>|>\\s*+"
    nil = f'(?: {name_pattern(NIL, prefixes, default=False)}="true")?'
    for child in members:
        if isinstance(child, str):
            name = name_pattern(child, prefixes)
            if child in nested:  # Only its end is found here. Its template vouches for what is inside.
                rest = f"[^<]*+(?:<(?!/{name}>)[^<]*+)*+</{name}>"
                body += f"((?:<{name}(?=[ />])(?:[^<>]*+(?<=/)>|{rest})\\s*+)*+)"
            else:
                body += f"(?:<{name}{attributes(child)}(?:>([^<]*+)</{name}>|{nil} ?/>)\\s*+|)"
            groups.append(child)
    return re.compile(f"{body}</{row}>)\\s*+|(.+)".encode(), re.DOTALL), groups
