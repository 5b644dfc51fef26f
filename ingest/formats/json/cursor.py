"""Takes records from a stream of JSON text: many at once where they are strict JSON, and otherwise one by one.

A `gap` is the text just before a record, such as a comma or a line end with its indentation.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import msgspec
import numpy as np

from ingest import blocks
from ingest.formats.content import Content
from ingest.formats.counting import occurrences
from ingest.formats.decoding import utf8_chunks
from ingest.formats.json import lenient, values
from ingest.formats.records import enforce_record_size
from ingest.problems import Problem, Refusal

LOOKAHEAD = 4096
"""Nothing is decided nearer than this to the end of the buffer, so no result depends on where the buffer ends."""

_OPENING = re.compile(rb"""\{\s*+(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')|[\[{]|""")
_LEAD = re.compile(rb"(?:\n[ \t,]*+|,[ \t]*+|)\Z")
_ENDS_INNER_ARRAY = re.compile(rb"(?:%s[\s,]*+)++\]\s*+[,}\]]" % lenient.BRACKETED)
_LINE = re.compile(rb"[^\n]*+")
_ELEMENT = re.compile(rb"""(?:%s|["'][^\n]*+|.)[^\n,\]]*+""" % lenient.STRING)

_RUN_BYTES = 256 * 1024
_MOST_LOOKS = 16
"""How often the text may be gone over again, on average, in search of the ends of broken records."""
# Files that were joined end to end keep their byte order marks, and pasted text its Markdown fence.
_FILLER = rb"[\s,]++|\xef\xbb\xbf|```[\w-]*+"
_GAP = re.compile(rb"(?:%s)*+" % _FILLER)
_GAP_WITH_COMMENTS = re.compile(rb"(?:%s|%s)*+" % (_FILLER, lenient.COMMENT))
_KEY = re.compile(rb"(%s|%s)(?:\s|%s)*+:" % (lenient.STRING, lenient.SINGLE_QUOTED, lenient.COMMENT))
_STRICT_STRING = rb'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4})*+"'
_STRICT_SCALAR = rb"%s|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?|true|false|null" % _STRICT_STRING
_MEMBERS = rb"(?:\s*+,\s*+%s\s*+:\s*+(?:%s)(?=,))*+"
_VALUES = msgspec.json.Decoder(msgspec.Raw)


class Buffer:
    """The part of a file's text that is in memory, and the place in it that has been reached."""

    def __init__(self, content: Content, chunk_bytes: int) -> None:
        self.data, self.at = b"", 0
        self.progress = 0.0
        self._chunks, self._chunk_bytes = utf8_chunks(content, chunk_bytes), chunk_bytes
        self._ended = False
        self._dropped = self._counted = 0
        self._line = 1

    @property
    def position(self) -> int:
        """Return the place that has been reached, counted from the start of the file."""
        return self._dropped + self.at

    def line(self) -> int:
        """Return the number of the line that has been reached."""
        self._line += occurrences(self.data[self._counted : self.at], b"\n")
        self._counted = self.at
        return self._line

    def has_seen(self, place: int) -> bool:
        """Tell whether enough text follows this place to decide what stands there."""
        return self._ended or place + LOOKAHEAD <= len(self.data)

    def read_more(self) -> None:
        """Read until the text ahead has at least doubled, so that a long record takes few attempts."""
        self.line()
        pieces = [self.data[self.at :]]
        enforce_record_size(len(pieces[0]) - self._chunk_bytes - LOOKAHEAD)
        wanted = len(pieces[0]) + 1
        while wanted > 0:
            if (chunk := next(self._chunks, None)) is None:
                self._ended = True
                break
            pieces.append(chunk.data)
            wanted -= len(chunk.data)
            self.progress = chunk.progress
        self._dropped += self.at
        self.data, self.at, self._counted = b"".join(pieces), 0, 0


def later_start(data: bytes, start: int, stop: int, gap: bytes) -> int | None:
    """Guess where a later record starts: the last place before `stop` that begins as the record at `start` does."""
    lead, opening = _lead(gap), _opening(data, start)
    mark = lead + (opening[:1] if lead.startswith(b"\n") else opening)
    cut = data.rfind(mark, start + 1, stop) if lead else -1
    while cut > 0 and _ENDS_INNER_ARRAY.match(data, cut + len(lead), cut + LOOKAHEAD):
        cut = data.rfind(mark, start + 1, cut)
    return cut + len(lead) if cut > 0 else None


def record_at(
    data: bytes, start: int, gap: bytes, syntax: lenient.Syntax, *, in_array: bool
) -> tuple[int, int, bytes | None]:
    """Return where the record at `start` ends, how far the text was read to know that, and the record as strict JSON,
    or None if it is broken.
    """
    stop = len(data) if syntax.multiline else end_of(_LINE, data, start)
    end = lenient.likely_end(data, start)
    if end and end <= stop and (record := syntax.strict(data[start:end])):
        return end, end, record
    if data[start] not in b"[{":
        end = end_of(_ELEMENT if in_array else _LINE, data, start)
        return end, end, None
    extent = lenient.measure(data, start)
    if extent.closed and extent.end <= stop:
        return extent.end, extent.seen, syntax.strict(data[start : extent.end])
    end = _end_of_unclosed(data, start, gap, extent) if syntax.multiline else stop
    return end, max(end, extent.seen), None


def end_of(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    """Return where the pattern's match at `start` ends, or `start` if it does not match."""
    found = pattern.match(data, start)
    return found.end() if found else start


def _end_of_unclosed(data: bytes, start: int, gap: bytes, extent: lenient.Extent) -> int:
    """Return where a record that never closes is taken to end: at the next thing that begins as it did."""
    lead, opening = _lead(gap), _opening(data, start)
    stop = extent.end if extent.interrupted or data.startswith(opening, extent.end) else len(data)
    if lead.startswith(b"\n"):
        line = re.compile(rb"\n[ \t,]{0,%d}%s" % (len(lead) - 1, re.escape(opening[:1]))).search(data, start, stop)
        return line.start() if line else stop
    for found in re.compile(rb"[,\n]\s*+(%s)" % re.escape(opening)).finditer(data, start, stop):
        if not _ENDS_INNER_ARRAY.match(data, found.start(1), found.start(1) + LOOKAHEAD):
            return found.start()
    return stop


def _lead(gap: bytes) -> bytes:
    """Return what leads up to a record: a line end with its indentation, or a comma."""
    found = _LEAD.search(gap)
    return found[0] if found else b""


def _opening(data: bytes, start: int) -> bytes:
    """Return a record's bracket and first key, such as `{"id"`."""
    return data[start : end_of(_OPENING, data, start)]


@dataclass(frozen=True)
class BrokenRecord:
    """A record that is not valid JSON."""

    text: bytes
    line: int
    cut_off: bool


class SoundRecords(list[msgspec.Raw]):
    """Records that were parsed together. They are joined only once, since that takes a step for each."""

    @cached_property
    def text(self) -> bytes:
        """Return the records with commas between them."""
        return b",".join(self)


def joined(records: Sequence[bytes | msgspec.Raw]) -> bytes:
    """Return the records with commas between them."""
    return records.text if isinstance(records, SoundRecords) else b",".join(records)


RecordRun = Sequence[bytes | msgspec.Raw] | BrokenRecord
"""Records that follow one another, each as strict JSON; or a broken one."""


class Cursor(Buffer):
    """A place in a JSON file, from which keys and records are taken."""

    def __init__(self, content: Content, syntax: lenient.Syntax) -> None:
        self.syntax, self.partial = syntax, content.partial
        self._widest = self._window = min(blocks.BLOCK_BYTES, _RUN_BYTES)
        super().__init__(content, self._widest)
        self._looked_past = self._not_strict_until = 0
        self._gap = b"\n"
        self._loose = False
        """Whether the last record that was taken alone was not strict JSON, and so the next ones may not be."""

    def fault(self) -> Refusal:
        """Return the Refusal for JSON that cannot be read on from here."""
        message = f"The JSON is broken or cut off at line {self.line():,}, so the rest cannot be read."
        return Refusal(Problem("broken-json", message, "Correct that line, or export the file again."))

    def peek(self) -> bytes:
        """Skip white space, commas and comments, and return the next byte, or nothing at the end of the file."""
        pattern = _GAP_WITH_COMMENTS if self.syntax.comments else _GAP
        while not self.has_seen(end := end_of(pattern, self.data, self.at)):
            self.read_more()
        if end > self.at:
            self._gap, self.at = self.data[max(self.at, end - 200) : end], end
        return self.data[end : end + 1]

    def step(self) -> None:
        """Move past one byte, such as a bracket."""
        self.at += 1
        self._gap = b""

    def key(self) -> str | None:
        """Take a key and its colon, if they come next."""
        found = _KEY.match(self.data, self.at, self.at + LOOKAHEAD)
        if not found or not (text := self.syntax.strict(found[1])):
            return None
        self.at = found.end()
        return msgspec.json.decode(text, type=str)

    def skip_members(self, brackets: bytes) -> bool:
        """Move past some of an object's next members, and tell whether there were any.

        They are short, and are strict scalars or open with one of the `brackets`. What is inside those is not checked.
        """
        if not self.has_seen(self.at):
            self.read_more()
        start, found = self.at, _members(brackets).match(self.data, self.at, self.at + LOOKAHEAD)
        self.at = found.end() if found else start
        return self.at > start

    def take_object_members(self) -> list[tuple[bytes, bytes]]:
        """Take many of an object's next members at once, if they are objects in strict JSON. Keys keep their quotes."""
        if self.position < self._not_strict_until or not self.syntax.multiline:
            return []
        members, end = [], self.at
        while found := _object_member().match(self.data, end, self.at + self._widest):
            members.append((found[1], found[2]))
            end = found.end()
        if not lenient.is_json(b'{"":0%s}' % self.data[self.at : end]):
            self._not_strict_until = self.position + end - self.at
            return []
        self.at = end
        return members

    def rest(self) -> BrokenRecord | None:
        """Take what is left of the file, if that is no more than a part of one line."""
        text = self.data[self.at : self.at + LOOKAHEAD]
        if len(text) == LOOKAHEAD or b"\n" in text.rstrip():
            return None
        line = self.line()
        self.at += len(text)
        return BrokenRecord(text, line, cut_off=True)

    def runs(self, *, in_array: bool) -> Iterator[RecordRun]:
        """Yield the records up to the end of the file, or up to the array's closing bracket, which is left unread."""
        while self.peek() not in (b"", b"]" if in_array else b""):
            if records := self._take_many():
                self._window = min(self._widest, self._window * 2)
                yield records
            else:
                self._window //= 4
                start = self.position
                record = self.one(in_array=in_array)
                self._window += self.position - start
                yield record

    def _take_many(self) -> Sequence[msgspec.Raw]:
        """Take many records at once by guessing where a later one starts.

        If all the text before that parses as whole values, the guess was right.
        """
        while not self.has_seen(self.at + self._window):
            self.read_more()
        data, start = self.data, self.at
        if not (later := later_start(data, start, start + self._window, self._gap)):
            return ()
        text = data[start:later].rstrip(b", \t\r\n")
        records = _parse(
            self.syntax.respelled(text) if self._loose else text, commas=b"," in data[start + len(text) : later]
        )
        if not records or (not self.syntax.multiline and b"\n" in joined(records)):
            return ()
        self.at += len(text)
        return records

    def one(self, *, in_array: bool) -> RecordRun:
        """Take one record, however it is written."""
        while True:
            end, seen, record = record_at(self.data, self.at, self._gap, self.syntax, in_array=in_array)
            if self.has_seen(seen):
                break
            self.read_more()
            while not self._ended and lenient.is_unfinished(self.data[self.at :]):  # Far quicker than `record_at`.
                self.read_more()
        self._looked_past += seen - end
        if self._looked_past > _MOST_LOOKS * max(self.position, blocks.SAMPLE_BYTES):
            raise self.fault()
        text, line = self.data[self.at : end].rstrip(b", \t\r\n"), 0 if record else self.line()
        self.at += len(text) or 1
        self._loose = record not in (text, None)
        return [record] if record else BrokenRecord(text, line, cut_off=seen == len(self.data) == end)


@cache
def _members(brackets: bytes) -> re.Pattern[bytes]:
    nested = b"|(?=[%s])%s" % (re.escape(brackets), lenient.BRACKETED) if brackets else b""
    return re.compile(_MEMBERS % (_STRICT_STRING, _STRICT_SCALAR + nested))


@cache
def _object_member() -> re.Pattern[bytes]:
    return re.compile(rb"\s*+,\s*+(%s)\s*+:\s*+(?=\{)(%s)" % (_STRICT_STRING, lenient.BRACKETED))


def _parse(text: bytes, *, commas: bool) -> Sequence[msgspec.Raw]:
    """Return the values in the text, or none unless all of it is strict JSON."""
    try:
        if commas:
            return SoundRecords(values.elements_of(b"[%s]" % text))
        run = SoundRecords(_VALUES.decode_lines(text))
    except (msgspec.DecodeError, RecursionError):
        return ()
    # Without commas, msgspec reads `1-2` as two numbers.
    last_bytes = np.frombuffer(run.text, np.uint8)[np.cumsum(np.fromiter(map(len, run), np.int64, len(run)) + 1) - 2]
    return () if last_bytes.tobytes().strip(b"]}") else run
