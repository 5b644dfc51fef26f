"""Finds the records of a JSON file, which are at its top level or in an array inside a wrapper object."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ingest import limits
from ingest.blocks import SAMPLE_BYTES, Choice, Notice
from ingest.formats.content import Content
from ingest.formats.json.cursor import BrokenRecord, Cursor, RecordRun
from ingest.formats.json.lenient import Syntax
from ingest.options import WHOLE_DOCUMENT
from ingest.problems import Problem, Refusal

_MOST_ARRAYS = 200

_LINE_EXTENSIONS = ("jsonl", "ndjson")


@dataclass
class ArrayInfo:
    """What is known of one array inside the wrapper object."""

    depth: int
    opener: bytes
    """The first byte of its first element."""
    count: int = 0


class JsonDocument:
    """One pass over a JSON file, which notes the arrays that it meets on the way."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.arrays: dict[str, ArrayInfo] = {}
        self.several = False
        """Whether something follows the first value."""
        self.finished = False
        self.found = False
        """Whether the path that was asked for exists."""
        self._cut_off = False

    def top_level(self, *, unpack: bool) -> Iterator[RecordRun]:
        """Yield the file's values one after another. With `unpack`, an array gives its elements."""
        while unpack and self.cursor.peek() == b"[":
            yield from self._elements()
        for run in self.cursor.runs(in_array=False):
            if not (isinstance(run, BrokenRecord) and run.cut_off and self.cursor.partial):
                yield run

    def at(self, path: str) -> Iterator[RecordRun]:
        """Yield the records at this path, in each object of the file."""
        while first := self.cursor.peek():
            if first != b"{":
                raise self.cursor.fault() if self.found else no_such_path(self)
            yield from (run for place, run in self._members((), path) if place == path)
            self.several = self.several or bool(self.cursor.peek())
        self.finished = True

    def survey(self) -> None:
        """Note the first object's arrays, reading all of it or a sample's worth once an array of objects is found."""
        for _ in self._members((), None):
            if self.cursor.position > SAMPLE_BYTES and self.candidates():
                return
        self.several = bool(self.cursor.peek())
        self.finished = not (self.cursor.partial or self._cut_off)

    def candidates(self) -> dict[str, ArrayInfo]:
        """Return the arrays of objects, by their paths."""
        return {path: array for path, array in self.arrays.items() if array.opener == b"{"}

    def records_path(self) -> str:
        """Return the path of the one array of objects that the file wraps: `data` in `{"data": [{…}]}`.

        Smaller arrays that lie deeper do not count.
        """
        candidates = self.candidates()
        if self.several or not candidates:
            return WHOLE_DOCUMENT
        path, nearest = min(candidates.items(), key=lambda item: item[1].depth)
        others = (other for other in candidates.values() if other is not nearest)
        alone = all(other.depth > nearest.depth and other.count <= nearest.count for other in others)
        return path if alone else WHOLE_DOCUMENT

    def choices(self) -> tuple[Choice, ...]:
        """Return the paths that the person can choose from."""
        exact = self.finished and not self.several
        arrays = (Choice(path, array.count if exact else None) for path, array in self.arrays.items())
        return (Choice(WHOLE_DOCUMENT, note="The whole document"), *arrays)

    def _members(self, keys: tuple[str, ...], wanted: str | None) -> Iterator[tuple[str, RecordRun]]:
        """Yield the values inside the object at the cursor, each with its path."""
        cursor = self.cursor
        limits.NESTING.enforce(len(keys))
        cursor.step()
        while cursor.peek() != b"}":
            if (key := cursor.key()) is None or not (first := cursor.peek()):
                yield from self._stop(wanted)
                return
            path = ".".join((*keys, key))
            self.found = self.found or path == wanted
            if first == b"[":
                for run in self._elements():
                    self._note(path, len(keys), run)
                    yield path, run
            elif first == b"{" and path != wanted:
                yield from self._members((*keys, key), wanted)
            else:
                run = cursor.one(in_array=True)
                if isinstance(run, BrokenRecord):
                    yield from self._stop(wanted)
                    return
                if run != [b"null"]:
                    yield path, run
        cursor.step()

    def _elements(self) -> Iterator[RecordRun]:
        """Yield the elements of the array at the cursor, and a broken record if the file ends inside it."""
        cursor = self.cursor
        cursor.step()
        for run in cursor.runs(in_array=True):
            self._cut_off = isinstance(run, BrokenRecord) and run.cut_off
            if not (self._cut_off and cursor.partial):
                yield run
        if cursor.peek():
            cursor.step()
        elif not self._cut_off and not cursor.partial:
            self._cut_off = True
            yield BrokenRecord(b"", cursor.line(), cut_off=True)

    def _stop(self, wanted: str | None) -> Iterator[tuple[str, RecordRun]]:
        """Raise a Refusal for a broken wrapper, unless the file merely ends early, and still gives its rows."""
        fault = self.cursor.fault()
        if not (rest := self.cursor.rest()):
            raise fault
        if not self._cut_off and not self.cursor.partial and wanted is not None:
            if not self.found:
                raise fault
            yield wanted, rest
        self._cut_off = True

    def _note(self, path: str, depth: int, run: RecordRun) -> None:
        """Count a run of elements towards the array at this path."""
        if path not in self.arrays and len(self.arrays) < _MOST_ARRAYS:
            self.arrays[path] = ArrayInfo(depth, first_byte(run))
        if path in self.arrays:
            self.arrays[path].count += 1 if isinstance(run, BrokenRecord) else len(run)


def first_byte(run: RecordRun) -> bytes:
    """Return the first byte of a run's first record, which tells its kind."""
    return bytes(memoryview(run.text if isinstance(run, BrokenRecord) else run[0])[:1])


def no_such_path(document: JsonDocument) -> Refusal:
    """Return the Refusal for a path to the records that the file does not have."""
    paths = ", ".join(choice.value for choice in document.choices())
    message = "The file has nothing at the path to the records."
    return Refusal(Problem("no-such-path", message, f"Choose one of: {paths}.", setting="records_path"))


class RecordsMoved(Exception):
    """Raised when the rest of the file shows that the records are not where its start suggested."""

    def __init__(self, records: "RecordSource") -> None:
        self.records = records


@dataclass(frozen=True)
class RecordSource:
    """Where a file's records are, and how to read them from the start."""

    content: Content
    syntax: Syntax
    path: str = WHOLE_DOCUMENT
    unpack: bool = True
    """Whether an array at the top is a list of records, rather than one."""
    provisional: bool = False
    """The path was chosen before the end of the wrapper was seen."""
    choices: tuple[Choice, ...] = ()
    notices: tuple[Notice, ...] = ()

    def start(self) -> JsonDocument:
        """Begin a new pass over the file."""
        return JsonDocument(Cursor(self.content, self.syntax))

    def runs(self, document: JsonDocument) -> Iterator[RecordRun]:
        """Yield every record, and raise RecordsMoved if a provisional path turns out to be wrong."""
        if self.path == WHOLE_DOCUMENT:
            yield from document.top_level(unpack=self.unpack)
            return
        for run in document.at(self.path):
            if self.provisional and document.several:
                break
            yield run
        if not document.found and not self.content.partial:
            raise no_such_path(document)
        if self.provisional and document.records_path() != self.path:
            raise RecordsMoved(_with_detected_path(replace(self, provisional=False), document))


def find_records(content: Content, syntax: Syntax, given_path: str | None) -> RecordSource:
    """Decide from the start of a file where its records are, unless the person has given the path."""
    records = RecordSource(content, syntax)
    document = records.start()
    first = document.cursor.peek()
    if first == b"[":
        records = replace(records, unpack=not _is_one_of_several_rows(document))
    understood = first == b"{" and _survey(document)
    if given_path:
        path = re.sub(r"^\$\.|\[\*?\]$", "", given_path)
        return replace(records, path=path, choices=document.choices(), notices=_unwrapped_notices(path))
    # A first record that breaks off inside an array looks like a wrapper that was cut off.
    if not understood or (content.extension in _LINE_EXTENSIONS and not document.finished):
        return replace(records, choices=document.choices())
    return _with_detected_path(replace(records, provisional=not document.finished), document)


def _survey(document: JsonDocument) -> bool:
    """Note the arrays in the first object, and tell whether that object could be read."""
    try:
        document.survey()
    except Refusal as refusal:
        if refusal.problems[0].code != "broken-json":
            raise
        return False
    return True


def _with_detected_path(records: RecordSource, document: JsonDocument) -> RecordSource:
    """Return the source with the path that the document suggests, and the notices about it."""
    path = document.records_path()
    notices = _unwrapped_notices(path)
    if path == WHOLE_DOCUMENT and not document.several and (candidates := document.candidates()):
        message = "The document holds several arrays of objects, so it is read as one row."
        fix = f"For a row per element, set the path to the records to one of: {', '.join(candidates)}."
        notices = (Notice(Problem("several-arrays", message, fix, setting="records_path")),)
    return replace(records, path=path, choices=document.choices(), notices=notices)


def _unwrapped_notices(path: str) -> tuple[Notice, ...]:
    """Return the notice that the document outside this path is left out, if any of it is."""
    message = f"The rows are read from {path!r}; the rest of the document is left out."
    fix = f"To read the whole document instead, set the path to the records to {WHOLE_DOCUMENT}."
    return (
        () if path == WHOLE_DOCUMENT else (Notice(Problem("records-unwrapped", message, fix, setting="records_path")),)
    )


def _is_one_of_several_rows(document: JsonDocument) -> bool:
    """Tell whether the array at the start is a row, as `[1, "a"]` is when `[2, "b"]` follows it."""
    cursor = document.cursor
    cursor.step()
    plain = False
    for run in cursor.runs(in_array=True):
        plain = plain or first_byte(run) not in (b"{", b"[")
        if not plain or cursor.position > SAMPLE_BYTES:
            return False
    cursor.step()
    return plain and cursor.peek() == b"["
