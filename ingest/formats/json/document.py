"""Finds the records of a JSON file, which are at its top level or inside a wrapper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import msgspec

from ingest import limits
from ingest.blocks import SAMPLE_BYTES, Choice, Notice
from ingest.formats.content import Content
from ingest.formats.json import shapes
from ingest.formats.json.cursor import BrokenRecord, Cursor, RecordRun
from ingest.formats.json.lenient import Syntax
from ingest.formats.json.shapes import ObjectShape
from ingest.options import WHOLE_DOCUMENT
from ingest.problems import Problem, Refusal

_MOST_ARRAYS = 200
_LONGEST_FIRST_RECORD = 256 * 1024
_KEYED_RUN = 100
_EACH_MEMBER = "*"
"""As the last key of a path, it makes a record of each member of an object."""
_SECOND_ELEMENT = "[1]"
"""The path of the records in `[{"page": 1}, [{…}, {…}]]`."""

_LINE_EXTENSIONS = ("jsonl", "ndjson")


@dataclass
class ArrayInfo:
    """What is known of one array inside the wrapper object."""

    depth: int
    opener: bytes
    """The first byte of its first element."""
    count: int = 0
    first: bytes = b""
    """Its first element, if that is sound and not very long."""
    names: list[str | None] = field(default_factory=list)
    """The name in each element, if the array's key is one such as `columns`."""


class JsonDocument:
    """One pass over a JSON file, which notes the arrays that it meets on the way."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.arrays: dict[str, ArrayInfo] = {}
        self.keyed: dict[str, ObjectShape] = {}
        """The objects that may hold records keyed by their ids, by the path of those records."""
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

    def at(self, path: str, keyed: ObjectShape | None = None) -> Iterator[RecordRun]:
        """Yield the records at this path, in each value of the file. `keyed` describes records that are keyed by id."""
        self.keyed = {path: keyed} if keyed else {}
        while first := self.cursor.peek():
            if first == b"[" and path == _SECOND_ELEMENT:
                yield from self._after_paging_object()
            elif first == b"{":
                yield from (run for place, run in self._members((), path, ObjectShape()) if place == path)
            else:
                raise self.cursor.fault() if self.found else no_such_path(self)
            self.several = self.several or bool(self.cursor.peek())
        self.finished = True

    def survey(self) -> None:
        """Note the first object's arrays, reading all of it or a sample's worth once some records are found."""
        next_look = SAMPLE_BYTES
        for _ in self._members((), None, ObjectShape()):
            if self.cursor.position > next_look:
                if self._has_records():
                    return
                next_look = self.cursor.position + SAMPLE_BYTES
        self.several = bool(self.cursor.peek())
        self.finished = not (self.cursor.partial or self._cut_off)

    def candidates(self) -> dict[str, ArrayInfo]:
        """Return the arrays of objects, and of rows whose columns are listed, by path. Such a list is not one."""
        lists = {path: found for path in self.arrays if (found := self.column_list(path))}
        return {
            path: array
            for path, array in self.arrays.items()
            if (array.opener == b"{" or path in lists) and not any(array is each for each in lists.values())
        }

    def column_list(self, path: str) -> ArrayInfo | None:
        """Return the array that names the columns of the records at this path, as `columns` does for `rows`."""
        if not (records := self.arrays.get(path)):
            return None
        lists = [each for each in self.arrays.values() if each.names and each is not records]
        fitting = (each for each in lists if shapes.describes(each.names, records.first))
        # The nearest list comes first, since each of several results may have its own.
        places = {id(each): other for other, each in self.arrays.items()}
        parent = path.rpartition(".")[0]
        return min(fitting, key=lambda each: places[id(each)].rpartition(".")[0] != parent, default=None)

    def _has_records(self) -> bool:
        """Tell whether any records have been seen. A list of columns may still be waiting for its rows."""
        if any(array.opener == b"{" and not array.names for array in self.arrays.values()):
            return True
        if any(shape.holds_records for shape in self.keyed.values()):
            return True
        return any(array.names for array in self.arrays.values()) and bool(self.candidates())

    def _keyed_path(self) -> str | None:
        """Return the path of the records that are keyed by id, if the document has no other records outside them."""
        paths = [path for path, shape in self.keyed.items() if shape.holds_records]
        if not paths:
            return None
        outermost = min(paths, key=len)
        inside = outermost.removesuffix(_EACH_MEMBER)
        return outermost if all(path.startswith(inside) for path in (*paths, *self.candidates())) else None

    def records_path(self) -> str:
        """Return the path of the one array of objects that the file wraps: `data` in `{"data": [{…}]}`.

        Smaller arrays that lie deeper do not count.
        """
        candidates = self.candidates()
        if not self.several and (keyed := self._keyed_path()):
            return keyed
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
        keyed = (
            Choice(path, shape.count if exact else None) for path, shape in self.keyed.items() if shape.holds_records
        )
        return (Choice(WHOLE_DOCUMENT, note="The whole document"), *keyed, *arrays)

    def _members(
        self, keys: tuple[str, ...], wanted: str | None, shape: ObjectShape
    ) -> Iterator[tuple[str, RecordRun]]:
        """Yield the values inside the object at the cursor, each with its path, and note them in its `shape`."""
        cursor = self.cursor
        limits.NESTING.enforce(len(keys))
        cursor.step()
        each_member = ".".join((*keys, _EACH_MEMBER))
        if wanted == each_member:
            yield from self._keyed_records(each_member)
            return
        while cursor.peek() != b"}":
            if (key := cursor.key()) is None or not (first := cursor.peek()):
                yield from self._stop(wanted)
                return
            path = ".".join((*keys, key))
            self.found = self.found or path == wanted
            member = ObjectShape() if first == b"{" else None
            if first == b"[":
                for run in self._elements():
                    self._note(path, len(keys), run)
                    yield path, run
            elif member and path != wanted:
                yield from self._members((*keys, key), wanted, member)
            else:
                run = cursor.one(in_array=True)
                if isinstance(run, BrokenRecord):
                    yield from self._stop(wanted)
                    return
                if run != [b"null"]:
                    yield path, run
            shape.add(key, member)
            self._note_keyed(each_member, shape)
            while wanted is None and shape.is_settled and cursor.skip_members(self._brackets_to_skip(shape)):
                yield each_member, []  # So that the survey can stop.
        cursor.step()

    def _brackets_to_skip(self, shape: ObjectShape) -> bytes:
        """Return the opening brackets of the short members from which a survey would learn as little as from scalars.

        Among more objects than a row could hold, a short one is not where the file keeps its records.
        """
        arrays = b"[" if len(self.arrays) >= _MOST_ARRAYS else b""
        return arrays + (b"{" if shape.objects > limits.COLUMNS.value else b"")

    def _note_keyed(self, path: str, shape: ObjectShape) -> None:
        """Note an object that holds records keyed by id. Such objects inside its records are only parts of them."""
        if path not in self.keyed and shape.holds_records:
            inside = path.removesuffix(_EACH_MEMBER)
            self.keyed = {other: each for other, each in self.keyed.items() if not other.startswith(inside)}
            if len(self.keyed) < _MOST_ARRAYS:
                self.keyed[path] = shape

    def _keyed_records(self, path: str) -> Iterator[tuple[str, RecordRun]]:
        """Yield each member of the object that the cursor is in as a record, with its key as the first field."""
        cursor, header = self.cursor, msgspec.json.encode(self.keyed.get(path, ObjectShape()).key_header)
        self.found = True
        records: list[bytes] = []
        while cursor.peek() != b"}":
            key = cursor.key()
            run = cursor.one(in_array=True) if key is not None and cursor.peek() else None
            if key is None or run is None or isinstance(run, BrokenRecord):
                yield from [(path, records)] if records else []
                yield from self._stop(path)
                return
            for member in ((msgspec.json.encode(key), bytes(run[0])), *cursor.take_object_members()):
                records.append(shapes.with_key(header, *member))
                if len(records) == _KEYED_RUN or len(records[-1]) > SAMPLE_BYTES // _KEYED_RUN:
                    yield path, records
                    records = []
        yield from [(path, records)] if records else []
        cursor.step()

    def enter_page(self) -> bool:
        """Move past the start of `[{"page": 1}, [`, up to the inner array, and tell whether the text is like that."""
        self.cursor.step()
        is_object = self.cursor.peek() == b"{" and not isinstance(self.cursor.one(in_array=True), BrokenRecord)
        return is_object and self.cursor.peek() == b"["

    def _after_paging_object(self) -> Iterator[RecordRun]:
        """Yield the elements of the array that follows a paging object, and whatever else follows it."""
        if not self.enter_page():
            raise self.cursor.fault() if self.found else no_such_path(self)
        self.found = True
        yield from self._elements()
        if not self._cut_off:
            yield from self._rest_of_array()

    def _elements(self) -> Iterator[RecordRun]:
        """Yield the elements of the array at the cursor, and a broken record if the file ends inside it."""
        self.cursor.step()
        yield from self._rest_of_array()

    def _rest_of_array(self) -> Iterator[RecordRun]:
        """Yield the remaining elements of the array that the cursor is in."""
        cursor = self.cursor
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
        is_broken, elements = isinstance(run, BrokenRecord), () if isinstance(run, BrokenRecord) else run
        if path not in self.arrays and len(self.arrays) < _MOST_ARRAYS:
            first = bytes(elements[0]) if elements and len(elements[0]) <= _LONGEST_FIRST_RECORD else b""
            self.arrays[path] = ArrayInfo(depth, first_byte(run), first=first)
        if array := self.arrays.get(path):
            array.count += 1 if is_broken else len(elements)
            if shapes.COLUMN_LIST.fullmatch(path.rpartition(".")[2]):
                is_short = array.count <= limits.COLUMNS.value
                array.names = array.names + [shapes.column_name(bytes(each)) for each in elements] if is_short else []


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
    keyed: ObjectShape | None = None
    """The object that holds the records, if they are keyed by id."""
    header: bytes = b""
    """The columns' names as a JSON array, if the records are arrays and the document lists their columns."""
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
        if self.header:
            yield [self.header]
        for run in document.at(self.path, self.keyed):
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
        if given_path in (None, "", _SECOND_ELEMENT) and _has_paging_object(records.start()):
            choices = (*document.choices(), Choice(_SECOND_ELEMENT))
            return replace(records, path=_SECOND_ELEMENT, choices=choices, notices=_unwrapped_notices(_SECOND_ELEMENT))
    understood = first == b"{" and _survey(document)
    if given_path:
        path = re.sub(r"^\$\.|\[\*?\]$", "", given_path)
        return _at_path(records, document, path, _unwrapped_notices(path))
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
    return _at_path(records, document, path, notices)


def _at_path(records: RecordSource, document: JsonDocument, path: str, notices: tuple[Notice, ...]) -> RecordSource:
    """Return the source of the records at this path, with what the document says of their keys or columns."""
    columns = document.column_list(path)
    header = msgspec.json.encode(columns.names) if columns and document.arrays[path].opener == b"[" else b""
    keyed = document.keyed.get(path)
    return replace(records, path=path, keyed=keyed, header=header, choices=document.choices(), notices=notices)


def _has_paging_object(document: JsonDocument) -> bool:
    """Tell whether the file is an array of one object and then an array of objects."""
    cursor = document.cursor
    if not cursor.peek() or not document.enter_page():
        return False
    cursor.step()
    return cursor.peek() == b"{"


def _unwrapped_notices(path: str) -> tuple[Notice, ...]:
    """Return the notice that the document outside this path is left out, if any of it is."""
    message = f"The rows are read from {path!r}; the rest of the document is left out."
    if path == _EACH_MEMBER:
        message = "Each entry of the document is read as a row, with its key in the first column."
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
