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
from lxml import etree

from ingest.formats.xml.fields import NIL, ElementFields, Member
from ingest.formats.xml.parsing import Element

_ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&#13;": "\r", "&#10;": "\n", "&#9;": "\t"}
_ESCAPES["&amp;"] = "&"  # Last, so that what it leaves is not taken for another.
_OTHER_REFERENCE = re.compile(f"&(?!{'|'.join(escape[1:] for escape in _ESCAPES)})")
_CONTROLS = bytes(range(32)).translate(None, b"\t\n\r")
_FORBIDDEN = ("\ufffe", "\uffff", "]]>")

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

CellsByMember = dict[Member, Sequence[str]]


def plain_text(data: bytes) -> str | None:
    """Decode UTF-8 with the line ends that a parser gives, or return None if some of it needs a parser."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    if len(data.translate(None, _CONTROLS)) < len(data) or ("&" in text and _OTHER_REFERENCE.search(text)):
        return None
    if any(each[0] in text and each in text for each in _FORBIDDEN):
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def unescaped(cells: Sequence[str]) -> Sequence[str]:
    """Return the cells with references such as `&amp;` replaced by their characters."""
    if "&" not in (text := "\0".join(cells)):
        return cells
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    return text.split("\0")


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

    def filled(self, cells: Sequence[str], *, learn: bool) -> list[str] | None:
        """Return each cell's JSON, or None unless each has a template.

        A new template adds fields, so only rows that the parser has checked may `learn`.
        """
        text = "\0".join(cells)
        parts = _VALUE.split(text)
        skeletons, values = _GAP.join(parts[::2]).split("\0"), unescaped(parts[1::2])
        if "&#" in text and any(map(str.isspace, values)):
            return None
        for skeleton in dict.fromkeys(skeletons):
            if skeleton not in self._known:
                if not learn or self._room < 0 or (template := self._template(skeleton)) is None:
                    return None
                self._known[skeleton] = template
                self._room -= len(skeleton)
        return ("\0".join(map(self._known.__getitem__, skeletons)) % _as_in_json(values)).split("\0")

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

    def columns(self, rows: list[Element]) -> CellsByMember:
        """Return the cells of parsed rows, or nothing unless every row fits the pattern."""
        parent = rows[0].getparent()
        if parent is None or len(rows) < len(parent) - 1:
            return {}
        text = etree.tostring(parent, encoding="unicode", with_tail=False)
        return self._columns(text[text.index("<", 1) :], len(rows))

    def written_columns(self, data: bytes) -> CellsByMember:
        """Return the cells of UTF-8 that no parser has checked, or nothing unless it is well-formed rows that fit."""
        columns = self._columns(text, None) if (text := plain_text(data)) else {}
        # The caller tells rows by their opening, so none may stand inside another.
        if self.nested and len(re.findall(self.opening, data)) != max(map(len, columns.values()), default=0):
            return {}
        return columns

    def _columns(self, text: str, parsed_rows: int | None) -> CellsByMember:
        """Cut the cells out of the text, or return nothing unless every row fits the pattern."""
        pattern, groups = _pattern(self.row, self.members, self.nested, self.prefixes)
        found = pattern.findall(text)[:parsed_rows]
        if not groups or found[-1][-1] or len(found) < (parsed_rows or 0):
            return {}
        columns: CellsByMember = {}
        for member, cells in zip(groups, zip(*found, strict=True), strict=False):
            if member not in self.nested:
                columns[member] = unescaped(cells) if "&" in text else cells
            elif filled := self.templates.filled(cells, learn=bool(parsed_rows)):
                columns[member] = filled
            else:
                return {}
        return columns


@lru_cache(maxsize=16)
def _pattern(
    row: str, members: tuple[Member, ...], nested: frozenset[str], prefixes: Prefixes
) -> tuple[re.Pattern[str], list[Member]]:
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
    return re.compile(f"{body}</{row}>)\\s*+|(.+)", re.DOTALL), groups
