"""Several files or sheets of one structure, read as one."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from ingest.blocks import Block, Cells, Field, Origin, Reader
from ingest.formats.likeness import ONE_AT_A_TIME, compare
from ingest.formats.wrapping import restarting_within
from ingest.input_file import InputFile
from ingest.outline import Total
from ingest.problems import Problem, Refusal


@dataclass(frozen=True)
class _Label:
    """What makes one file's cells part of the whole."""

    source: InputFile
    origin: Origin
    several: bool
    fields: dict[str, Field]
    """The first file's, by folded key."""
    rejoin: Callable[[Reader], Reader] | None
    """Joins a new reader of this file to those of the other files. It stays behind if a block is sent elsewhere."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"rejoin": None}

    def __call__(self, read: Callable[[], Cells]) -> Cells:
        with self.naming(), restarting_within(self._alone):
            cells = read()
        columns = {self._as_first(field, cells): values for field, values in cells.columns.items()}
        numbers = {self._as_first(field, cells).key for field in cells.columns if field.key in cells.numbers}
        return replace(cells, columns=columns, numbers=frozenset(numbers), origin=self.origin)

    @contextmanager
    def naming(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise named(refusal, str(self.origin)) if self.several else refusal from None

    def _alone(self, reader: Reader) -> Reader:
        """A block may be read on another machine, where the other files' readers are not."""
        if self.rejoin and all(field.type is None for field in reader.sample.columns):
            return self.rejoin(reader)
        if self.several:
            message = (
                "Its later rows have a different structure from its first rows, so it cannot be read together "
                "with other files."
            )
            raise Refusal(Problem("different-structures", message, ONE_AT_A_TIME))
        return as_one([self.source], [reader])

    def _as_first(self, field: Field, cells: Cells) -> Field:
        first = self.fields.get(field.key.casefold(), field)
        return field if first.key != field.key and first in cells.columns else first


def as_one(sources: Sequence[InputFile], readers: Sequence[Reader]) -> Reader:
    """Join the readers. A workbook is in `sources` once for each of its sheets that is read.

    The first reader gives the sample and the settings that are shown, but each is read by its own settings.
    """
    first, origins = readers[0], _origins(sources, readers)
    compare([(str(origin), reader) for origin, reader in zip(origins, readers, strict=True)])
    fields = _shared_fields(readers) if len(readers) > 1 else {}
    several = len(sources) > 1

    def with_other(number: int, reader: Reader) -> Reader:
        return as_one(sources, [*readers[:number], reader, *readers[number + 1 :]])

    def label_of(number: int, source: InputFile) -> _Label:
        return _Label(source, origins[number], several, fields, partial(with_other, number))

    labels = [label_of(number, source) for number, source in enumerate(sources)]

    def blocks() -> Iterator[Block]:
        sizes = [max(1, source.size) for source in sources]
        done, total = 0, sum(sizes)
        for number, (reader, label, size) in enumerate(zip(readers, labels, sizes, strict=True)):
            with restarting_within(partial(with_other, number)), label.naming():
                for block in reader.blocks():
                    yield Block(partial(label, block.read), (done + block.progress * size) / total)
            done += size

    sheets = tuple(each.sheet for each, source in zip(origins, sources, strict=True) if source is sources[0])
    options = replace(first.options, sheet=sheets) if first.options.sheet else first.options
    outline = replace(first.outline, totals=_joined_totals(origins, readers)) if several else first.outline
    return replace(
        first,
        options=options,
        outline=outline,
        sample=labels[0](lambda: first.sample),
        blocks=blocks,
        members=tuple(readers),
    )


def _joined_totals(origins: Sequence[Origin], readers: Sequence[Reader]) -> tuple[Total, ...]:
    """Return the totals of all the readers. A grand total proves a column only if every reader's proves it."""
    proven = [
        {key for total in reader.outline.totals if total.is_grand and not total.differs for key in total.adds_up}
        for reader in readers
    ]
    everywhere = set.intersection(*proven)
    totals = []
    for origin, reader in zip(origins, readers, strict=True):
        for total in reader.outline.totals:
            shared = tuple(key for key in total.adds_up if key in everywhere)
            proof = replace(total, adds_up=shared) if total.is_grand and shared else replace(total, is_grand=False)
            totals.append(replace(proof, sheet=origin.sheet, source=str(origin)))
    return tuple(totals)


def _origins(sources: Sequence[InputFile], readers: Sequence[Reader]) -> list[Origin]:
    """Return each reader's origin. It shows the file if there are several, and the sheet if its file gives several."""
    sheet_counts = Counter(map(id, sources))
    return [
        Origin(
            file=source.name,
            sheet=next(iter(reader.options.sheet_names), ""),
            index=index,
            is_shown=len(sheet_counts) > 1,
            is_sheet_shown=sheet_counts[id(source)] > 1,
        )
        for index, (source, reader) in enumerate(zip(sources, readers, strict=True))
    ]


def named(refusal: Refusal, file: str) -> Refusal:
    return Refusal(*(replace(problem, message=f"{file}: {problem.message}") for problem in refusal.problems))


def _shared_fields(readers: Sequence[Reader]) -> dict[str, Field]:
    """Headers that differ between files only in case are one column, unless some file has both."""
    shared: dict[str, Field] = {}
    clashing = set()
    for reader in readers:
        seen = set()
        for field in reader.sample.columns:
            key = field.key.casefold()
            if key in seen:
                clashing.add(key)
            seen.add(key)
            known = shared.setdefault(key, field)
            shared[key] = replace(known, nullable=known.nullable or field.nullable)
    return {key: field for key, field in shared.items() if key not in clashing}
