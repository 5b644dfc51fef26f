"""Parses an XML document into a tree that grows piece by piece. Nothing outside the file is ever read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from lxml import etree

from ingest import blocks
from ingest.formats.content import Content
from ingest.formats.detection import empty_file
from ingest.problems import Problem, Refusal

Element: TypeAlias = etree._Element

_PIECE_BYTES = 64 * 1024
_PIECES_PER_STRETCH = 8
_ROOT_SEARCH_BYTES = 1024
_FEWEST_FIRST_BYTES = 64
_ERRORS: Any = etree.ErrorTypes
_SPACE_AT_START = re.compile(rb"\A(?:\xef\xbb\xbf)?\s+(?=<\?xml)")


@dataclass(frozen=True)
class PartialTree:
    """The tree as far as the document has been parsed."""

    root: Element
    """Each element's last child may still be open. The caller removes what it is done with."""
    position: int
    progress: float
    finished: bool


class InputFilter(Protocol):
    """Chooses which of the file's bytes the parser gets, so that rows which need no parser can go round it."""

    @property
    def is_active(self) -> bool:
        """Tell whether any bytes are likely to be kept from the parser."""

    def pieces(self, data: bytes) -> Iterator[bytes]:
        """Yield the parts of `data` that the parser is to have."""


class _EmptyResolver(etree.Resolver):
    """Gives every external DTD as empty. `load_dtd=False` does not stop libxml2 from reading one off the disk."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        """Return empty text, whatever was asked for."""
        return self.resolve_string("", context, base_url=None)


def parse_in_pieces(content: Content, input_filter: InputFilter | None = None) -> Iterator[PartialTree]:
    """Yield the tree after each piece of the document has been parsed."""
    # Events cost a Python object each, so only the root's is asked for.
    tag = next((tree.root.tag for tree in _parse(content, None, _ROOT_SEARCH_BYTES)), None)
    if tag is not None:
        yield from _parse(content, tag, min(blocks.BLOCK_BYTES, _PIECE_BYTES), input_filter)


def _parse(
    content: Content, tag: str | None, size: int, input_filter: InputFilter | None = None
) -> Iterator[PartialTree]:
    """Feed the parser `size` bytes at a time, and yield the tree after each. `tag` is the root's, if it is known."""
    # huge_tree lifts libxml2's limits on text and depth in favour of ours. Its guard against entity bombs stays.
    parser: Any = etree.XMLPullParser(
        events=("start",),
        tag=tag,
        resolve_entities="internal",  # type: ignore[arg-type]
        attribute_defaults=True,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    parser.resolvers.add(_EmptyResolver())
    root = None
    with content.open() as stream:
        if not (data := _SPACE_AT_START.sub(b"", stream.read(max(size, _FEWEST_FIRST_BYTES)))):
            raise empty_file()
        while data or not content.partial:
            for piece in filter(None, input_filter.pieces(data)) if input_filter and data else [data]:
                _feed(parser, piece)
                for _, element in parser.read_events():
                    root = element if root is None else root
                if root is not None:
                    yield PartialTree(root, stream.tell(), stream.progress, finished=not data)
            if not data:
                return
            data = stream.read(size * _PIECES_PER_STRETCH if input_filter and input_filter.is_active else size)


def _feed(parser: Any, data: bytes) -> None:
    """Parse more of the document, or end it if `data` is empty. Any fault raises a Refusal."""
    try:
        if data:
            parser.feed(data)
        else:
            parser.close()
    except etree.XMLSyntaxError as error:
        raise Refusal(_problem(error.code, error.lineno or 1, at_end=not data)) from None  # type: ignore[attr-defined]
    # The parser goes on after some faults, such as an unknown entity, and leaves out what it could not read.
    for fault in parser.feed_error_log.filter_from_errors():
        raise Refusal(_problem(fault.type, fault.line, at_end=False))


def _problem(code: int, line: int, *, at_end: bool) -> Problem:
    """Return what to tell the person about a parser's error.

    Its own words are not passed on, since they can quote a cell.
    """
    if code in (_ERRORS.ERR_UNDECLARED_ENTITY, _ERRORS.WAR_UNDECLARED_ENTITY, _ERRORS.ERR_ENTITY_IS_EXTERNAL):
        message = f"Line {line:,} uses an entity that is external or not declared. External files are never fetched."
        return Problem("external-entity", message, "Write the text itself in its place.")
    if code in (_ERRORS.ERR_RESOURCE_LIMIT, _ERRORS.ERR_ENTITY_LOOP):
        message = "The XML's entities expand, or its elements nest, past a safe limit."
        return Problem("xml-blows-up", message, "Export it again without entities or deep nesting.")
    if code in (_ERRORS.ERR_INVALID_ENCODING, _ERRORS.ERR_UNSUPPORTED_ENCODING):
        message = f"Line {line:,} is not in the encoding that the XML declares, which is UTF-8 if it names none."
        return Problem("wrong-encoding", message, "Name the right encoding in the first line, or save it as UTF-8.")
    causes = {
        _ERRORS.ERR_TAG_NAME_MISMATCH: "a closing tag does not match the tag that is open",
        _ERRORS.ERR_DOCUMENT_END: "more follows after the root element has closed",
        _ERRORS.ERR_ENTITYREF_SEMICOL_MISSING: "an & is not written as &amp;",
        _ERRORS.ERR_NAME_REQUIRED: "an & or a < in text is not written as &amp; or &lt;",
        _ERRORS.ERR_INVALID_CHAR: "it has a character that XML does not allow",
        _ERRORS.ERR_ATTRIBUTE_REDEFINED: "an attribute is given twice",
        _ERRORS.NS_ERR_UNDEFINED_NAMESPACE: "a namespace prefix is not declared",
    }
    if at_end and code not in causes:
        message = f"The XML is cut off: it ends at line {line:,} before its elements are closed."
        return Problem("cut-off-xml", message, "Download or export it again.")
    message = f"The XML is not well formed at line {line:,}{': ' + causes[code] if code in causes else ''}."
    return Problem("broken-xml", message, "Correct that line, or export the file again.")


def local_name(tag: str) -> str:
    """Return a tag without its namespace."""
    return tag.rpartition("}")[2]
