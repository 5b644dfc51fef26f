"""Reads JSON as people write it, with comments or single quotes: finds where a value ends, and makes it strict."""

import re
from dataclasses import dataclass, replace

import msgspec

from ingest import limits

STRING = rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
SINGLE_QUOTED = rb"'[^'\\\n]*+(?:\\.[^'\\\n]*+)*+'"
COMMENT = rb"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_WORD = rb"""[^\s"'/\[\]{},:]++"""
_QUOTED_OR_COMMENT = rb"|".join([STRING, SINGLE_QUOTED, COMMENT])


def _bracketed(levels: int) -> bytes:
    """Return a pattern for an object or array that is nested at most `levels` deep."""
    inner = b"|" + _bracketed(levels - 1) if levels > 1 else b""
    return rb"""[\[{](?:[^"'/\[\]{}]++|(?>%s)%s)*+[\]}]""" % (_QUOTED_OR_COMMENT, inner)


BRACKETED = _bracketed(8)
"""Most objects and arrays, in one match. Deeper ones are measured token by token."""

_USUAL_VALUE_BYTES = 4096
_SCALAR = rb"(?:%s|%s|%s)(?=[ \t]*+(?:[,\]}\r\n]|/[/*]|\Z))" % (STRING, SINGLE_QUOTED, _WORD)
_VALUE = re.compile(BRACKETED + b"|" + _SCALAR)
_FLAT = rb"""[^\s"'/\[\]{}](?:[^"'/\[\]{}]++|%s|%s)*+""" % (STRING, SINGLE_QUOTED)
"""All up to the next bracket, comment or unclosed string. Only its last character says what may follow."""
_TOKEN = re.compile(rb"""%s|%s|["'][^\n]*+|\S""" % (_QUOTED_OR_COMMENT, _FLAT))
_CLOSED = re.compile(STRING + b"|" + SINGLE_QUOTED)
_TRAILING_COMMA = rb",(?=(?:\s|%s)*+[\]}])" % COMMENT
_LOOSE = re.compile(rb"%s|%s|-?Infinity|NaN|True|False|None" % (_QUOTED_OR_COMMENT, _TRAILING_COMMA))
_IN_STRING = re.compile(rb'\\.|["\x00-\x1f]')
_STRICT_SPELLING = {b",": b" ", b"True": b"true", b"False": b"false", b"None": b"null", b"\\'": b"'", b'"': b'\\"'}
_ANY_VALUE = msgspec.json.Decoder(msgspec.Raw)


@dataclass(frozen=True)
class Extent:
    """How far an object or array reaches, and whether it closes."""

    end: int
    """Where the value ends or, if it is not `closed`, where that became plain."""
    closed: bool
    seen: int
    """How far the text was looked at."""
    interrupted: bool = False
    """Another object starts where this one's next key should."""


@dataclass(frozen=True)
class Syntax:
    """The departures from strict JSON that are allowed.

    These are always read: trailing commas, a raw tab in a string, and Python's True, False, None, NaN and Infinity.
    """

    single_quotes: bool = True
    comments: bool = True
    multiline: bool = True

    def strict(self, text: bytes) -> bytes | None:
        """Return the value as strict JSON, or None if it is not one value."""
        if is_json(text):
            return text
        text = _LOOSE.sub(self._respell, text)
        return text if is_json(text) else None

    def respelled(self, text: bytes) -> bytes:
        """Respell text that may have been cut anywhere. Comments stay, since half of one would pass for a whole one."""
        return _LOOSE.sub(replace(self, comments=False)._respell, text)

    def _respell(self, match: re.Match[bytes]) -> bytes:
        """Return the strict spelling of one token, such as `true` for `True`."""
        token = match[0]
        if token.startswith(b"/"):
            return b" " if self.comments else token
        if token.startswith(b"'") and not self.single_quotes:
            return token
        if token.startswith((b'"', b"'")):
            return b'"%s"' % _IN_STRING.sub(_escape, token[1:-1])
        return _STRICT_SPELLING.get(token) or b'"%s"' % token


def _escape(match: re.Match[bytes]) -> bytes:
    """Return a character or escape as strict JSON writes it inside a string."""
    found = match[0]
    return _STRICT_SPELLING.get(found) or (found if len(found) > 1 else b"\\u%04x" % found[0])


def is_json(text: bytes) -> bool:
    """Tell whether the text is one value of strict JSON."""
    try:
        _ANY_VALUE.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def is_unfinished(text: bytes) -> bool:
    """Tell whether the text is strict JSON as far as it goes, but ends within its first value."""
    try:
        _ANY_VALUE.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def likely_end(data: bytes, start: int) -> int | None:
    """Return where an ordinary value ends. The answer holds only if the text up to there proves to be valid."""
    near = data[start : start + _USUAL_VALUE_BYTES]
    if (found := _VALUE.match(near)) and found.end() < len(near):
        return start + found.end()
    # For a record that lacks its closing bracket, the pattern would search through all that follow.
    if near.startswith((b"{", b"[")) and measure(near, 0).seen < len(near):
        return None
    found = _VALUE.match(data, start)
    return found.end() if found else None


def measure(data: bytes, start: int) -> Extent:
    """Follow the brackets of an object or array until they close, or until something shows that they never will."""
    awaited = bytearray()
    previous, deepest = b"", limits.NESTING.value + 1
    for match in _TOKEN.finditer(data, start):
        token = match[0]
        if _is_misplaced(token, previous, bytes(awaited[-1:])):
            return Extent(match.start(), False, match.end(), interrupted=awaited + previous + token == b"},{")
        if token in (b"{", b"["):
            awaited += b"}" if token == b"{" else b"]"
            if len(awaited) > deepest:
                limits.NESTING.enforce(len(awaited))
        elif token in (b"}", b"]"):
            awaited.pop()
            if not awaited:
                return Extent(match.end(), True, match.end())
        if not token.startswith((b"//", b"/*")):
            previous = token.rstrip()[-1:]
    return Extent(len(data), False, len(data))


def _is_misplaced(token: bytes, previous: bytes, awaited: bytes) -> bool:
    """Tell whether a token shows that the value is broken, as the second brace does in `{"a": 1, {`."""
    if token in (b"{", b"["):
        return bool(awaited) and previous not in ((b":",) if awaited == b"}" else (b"[", b","))
    if token in (b"}", b"]"):
        return token != awaited
    return token.startswith((b'"', b"'")) and not _CLOSED.fullmatch(token)
