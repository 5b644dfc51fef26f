"""Keeps rows that fit a known pattern from the parser, since text that fits the pattern is well formed.

The parser still gets the first row of each stretch, which proves that the stretch stands between rows and not in a
comment, say. It gets the last row too, which makes it let go of the first.
"""

import re
from collections.abc import Iterator

from ingest.formats.content import Content
from ingest.formats.counting import occurrences
from ingest.formats.xml.parsing import Element
from ingest.formats.xml.row_pattern import RowPattern
from ingest.formats.xml.runs import RowRun

_DECLARATION = rb"""<\?xml\s+version\s*=\s*\S+?(?:\s+encoding\s*=\s*.utf-8.)?(?:\s+standalone[^>]*?)?\s*\?>"""
_IS_UTF8 = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:%s|<[^?\0])" % _DECLARATION, re.IGNORECASE)
_HEAD_BYTES = 200


class FastPath:
    """Cuts the cells of regular rows straight from the file's text, and gives the parser only the rest."""

    def __init__(self, content: Content) -> None:
        self._is_utf8 = bool(_IS_UTF8.match(content.head(_HEAD_BYTES)))
        self._after: tuple[Element, RowPattern] | None = None
        self.bypassed: RowRun | None = None
        """The rows that were left out of the last piece. They follow those that the tree gives."""

    @property
    def is_active(self) -> bool:
        """Tell whether the latest rows fitted a pattern, so that the next ones may go round the parser."""
        return self._after is not None

    def follow(self, parent: Element | None, row_pattern: RowPattern | None) -> None:
        """Note the pattern of the latest rows. None is used with a DTD, which could change what the same text means."""
        self._after = None
        if self._is_utf8 and row_pattern and parent is not None and not _has_dtd(parent):
            self._after = parent, row_pattern

    def pieces(self, data: bytes) -> Iterator[bytes]:
        """Yield the parts of `data` that the parser is to have.

        Each must be in the tree before the next is asked for.
        """
        if not self._after or not (starts := _outer_starts(data, self._after[1].opening)):
            yield data
            return
        (parent, row_pattern), (first, second, last, end) = self._after, starts
        if not (run := row_pattern.written_rows(data[first:end])):
            yield data
            return
        yield data[:first]
        before = _last_child(parent)
        yield data[first:second]
        if _last_child(parent) in (before, None):
            yield data[second:]
            return
        self.bypassed = run.inner() if run.height > 2 else None
        yield b"\n" * occurrences(data[second:last], b"\n") + data[last:end]  # Faults are still named by their line.
        self.bypassed = None
        yield data[end:]


def _has_dtd(element: Element) -> bool:
    """Tell whether the element's document declares a document type."""
    return bool(element.getroottree().docinfo.doctype)  # type: ignore[attr-defined]


def _last_child(parent: Element) -> Element | None:
    """Return an element's last child, if it has any."""
    return parent[-1] if len(parent) else None


def _outer_starts(data: bytes, opening: bytes) -> list[int]:
    """Return where the first two rows and the last two seem to start, or nothing if there are fewer than four."""
    forwards, backwards = re.compile(opening), re.compile(rb"(?s:.*)(%s)" % opening)
    first = forwards.search(data)
    second = first and forwards.search(data, first.end())
    end = second and backwards.match(data, second.end())
    last = second and end and backwards.match(data, second.end(), end.start(1))
    return [first.start(), second.start(), last.start(1), end.start(1)] if first and second and last and end else []
