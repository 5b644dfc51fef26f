"""Opens an XML file: reads a sample now, and gives its blocks on demand."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from ingest import blocks
from ingest.blocks import Block, Cells, Choice, Notice, Reader, Restart
from ingest.formats.content import Content
from ingest.formats.records import block_rows, no_records
from ingest.formats.xml.fields import ElementFields, Member
from ingest.formats.xml.outline import Level, XmlOutline
from ingest.formats.xml.parents import ParentValues
from ingest.formats.xml.parsing import parse_in_pieces
from ingest.formats.xml.rows import DocumentPass, as_cells
from ingest.formats.xml.runs import RowRun
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Problem, Refusal

_OUTLINE_BYTES = blocks.SAMPLE_BYTES // 16
"""Counting every element is slow, and the rest of the file corrects a wrong choice."""


@dataclass(frozen=True)
class _RowSettings:
    """Which element of a file is the row, and what is known so far of its fields."""

    content: Content
    options: Options
    row: Level
    fields: ElementFields
    choices: tuple[Choice, ...]
    parents: ParentValues | None = None
    """The values around the rows in the whole file, once they have been read."""

    def read_parents(self, up_to: int | None = None) -> ParentValues | None:
        """Return the values around the rows, or None if the rows are not to have them."""
        if self.parents or not self.options.parent_fields:
            return self.parents
        return ParentValues.read(self.content, self.row, self.options, up_to)

    def start(self) -> DocumentPass:
        """Begin a new pass over the file."""
        return DocumentPass(self.content, self.row, self.fields)


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of an XML file."""
    options = options.with_defaults(attributes=True, attribute_prefix="_")
    outline, finished = _survey(content, _wanted(options))
    choices = _choices(outline, finished)
    row = outline.choose(_wanted(options))
    if row is None and not content.partial:
        fix = f"Choose one of: {', '.join(choice.value for choice in choices)}."
        raise Refusal(Problem("no-such-tag", "The file has no element with the row tag.", fix, setting="row_tag"))
    return _reader(_RowSettings(content, options, row or Level(1, "row"), _new_fields(options), choices))


def _wanted(options: Options) -> str | None:
    """Return the row tag that the person gave, without brackets or a prefix: `item` for `<ns:item>`."""
    return (options.row_tag or "").strip("<>/ ").rpartition(":")[2] or None


def _new_fields(options: Options) -> ElementFields:
    """Return the fields of a row before any row has been read."""
    return ElementFields(options.attribute_prefix or "", bool(options.attributes))


def _survey(content: Content, wanted: str | None) -> tuple[XmlOutline, bool]:
    """Count the elements at the start, going on for as long as none of them repeats."""
    outline, finished = XmlOutline(), False
    for tree in parse_in_pieces(content):
        finished = tree.finished
        deque(outline.take(tree), maxlen=0)
        if tree.position > _OUTLINE_BYTES and tree.progress < 1 and outline.nearest(wanted):
            break
    return outline, finished


def _choices(outline: XmlOutline, finished: bool) -> tuple[Choice, ...]:
    """Return the tags that the person can choose as the row."""
    note = "" if finished else "at the start of the file"
    names = dict.fromkeys(level.name for level in sorted(outline.repeating | outline.parents))
    levels = (level for name in names if (level := outline.choose(name)))
    return tuple(Choice(level.name, outline.counts[level], note) for level in levels)


def _reader(settings: _RowSettings) -> Reader:
    """Read the sample, again if a row changes how earlier ones are read, and return the reader."""
    sample = settings.start()
    runs: list[RowRun] = []
    height, most = 0, settings.options.sample_rows or DEFAULT_SAMPLE_ROWS
    for run in sample.runs():
        runs.append(run)
        height += run.height
        most = min(most, blocks.BLOCK_CELLS // 2 // max(len(sample.fields.names), 1))
        if height > most or sample.position > blocks.SAMPLE_BYTES or (sample.revised and len(runs) == 1):
            break
    sample.fields.read_as_lists(settings.options.lists)
    settings = replace(settings, fields=sample.fields)
    if sample.revised:
        return _reader(settings)
    if sample.finished and not sample.fields.names:
        raise no_records()
    parents = settings.read_parents(up_to=sample.position)
    most = min(most, block_rows(len(parents.columns))) if parents else most
    return Reader(
        options=replace(settings.options, row_tag=settings.row.name, lists=sample.fields.lists),
        sample=_cells(runs, min(height, most), sample.fields.names, parents, 0, sample.left_out(parents)),
        blocks=partial(_blocks, settings, parents),
        choices={"row_tag": settings.choices},
    )


def _cells(
    runs: list[RowRun],
    height: int,
    names: dict[Member, str],
    parents: ParentValues | None,
    first_row: int,
    notices: tuple[Notice, ...] = (),
) -> Cells:
    cells = as_cells(runs, height, names, notices)
    return parents.added_to(cells, first_row) if parents else cells


def _blocks(settings: _RowSettings, parents_in_sample: ParentValues | None) -> Iterator[Block]:
    """Yield the blocks, and restart at the end if later rows changed the row tag or how earlier rows are read."""
    whole, parents = settings.start(), settings.read_parents()
    if parents and parents_in_sample and list(parents.columns) != list(parents_in_sample.columns):
        raise Restart(_reader(replace(settings, parents=parents)))
    runs: list[RowRun] = []
    names: dict[Member, str] = {}  # The columns of `runs`. The next run may bring thousands more.
    start = height = first_row = 0
    for run in whole.runs():
        is_full = height + run.height > block_rows(len(whole.fields.names) + len(parents.columns if parents else ()))
        if runs and (is_full or whole.position - start >= blocks.BLOCK_BYTES):
            if not whole.revised:
                yield Block(partial(_cells, runs, height, names, parents, first_row), whole.progress)
            runs, start, first_row, height = [], whole.position, first_row + height, 0
        runs.append(run)
        height += run.height
        names = dict(whole.fields.names) if len(names) < len(whole.fields.names) else names
    if whole.revised or _better_row(settings, whole):
        raise Restart(_reader(_corrected(settings, whole)))
    yield Block(partial(_cells, runs, height, whole.fields.names, parents, first_row, whole.left_out(parents)), 1.0)


def _better_row(settings: _RowSettings, whole: DocumentPass) -> Level | None:
    """Return the element that the whole file shows to be the row, if it is not the one being read."""
    row = whole.outline.nearest(_wanted(settings.options))
    return row if row != settings.row else None


def _corrected(settings: _RowSettings, whole: DocumentPass) -> _RowSettings:
    """Return the row element and the fields that the whole file bears out."""
    if row := _better_row(settings, whole):
        found = Choice(row.name, whole.outline.counts[row])
        choices = (found, *(choice for choice in settings.choices if choice.value != row.name))
        settings = replace(settings, row=row, fields=_new_fields(settings.options), choices=choices, parents=None)
        whole = settings.start()
        deque(whole.runs(), maxlen=0)
    return replace(settings, fields=whole.fields)
