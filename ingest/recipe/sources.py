"""Opening a load's files, and finding which of the table's sources they belong to.

A source is one kind of file that feeds the table. Its recipe gives the settings and the steps by which to read them.
"""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ingest import exports, formats
from ingest.blocks import SAMPLE_BYTES, Field, Reader
from ingest.exports.bad_rows import REASON, as_downloaded, noted_conventions
from ingest.exports.unchanged import read_back
from ingest.formats.unpacking import unpack
from ingest.input_file import InputFile
from ingest.names import fold
from ingest.options import RECORD_SETTINGS, ROW_SETTINGS, WHOLE_DOCUMENT, Options
from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Choices, Recipe, TargetTable
from ingest.recipe.matching import known_headers
from ingest.recipe.memory import ANSWERS, LAYOUT, keys_read_by, kind_of
from ingest.recipe.places import Place
from ingest.recipe.ranges import moved_range, place_in, range_of
from ingest.schema import Schema
from ingest.steps import STEP_SETTINGS, ColumnsIntoRows
from ingest.steps.expand import Expand
from ingest.types import ColumnType

_MOST_LEVELS_TRIED = 8


@dataclass
class InputFiles:
    """The files of one load. Opening them can take long, so each reader or refusal is kept with its settings."""

    members: Sequence[InputFile]
    _readers: dict[Options, Reader] = field(default_factory=dict)
    _refusals: dict[Options, Sequence[Problem]] = field(default_factory=dict)

    def open(self, recipe: Recipe) -> Reader:
        """Return a reader of the files' cells, before any step."""
        if export := recipe.export:
            columns = [(header, ColumnType.parse(kind)) for header, kind in export.columns]
            return read_back(self.members[0], export.format, columns, raw=export.raw)
        settings = _reader_settings(recipe)
        refuse(self._refusals.get(settings, ()))
        if settings not in self._readers:
            try:
                self._readers[settings] = formats.open_files(self.members, settings)
            except Refusal as refusal:
                self._refusals[settings] = refusal.problems
                raise
        reader = self._readers[settings]
        if recipe.own_file == "bad rows":
            reader = as_downloaded(reader)
        return exports.unguarded(reader) if recipe.is_guarded else reader

    def keep_only(self, recipe: Recipe) -> None:
        """Let go of the readers for other settings, since that of a workbook holds a whole sheet."""
        self._readers = {key: each for key, each in self._readers.items() if key == _reader_settings(recipe)}


def _reader_settings(recipe: Recipe) -> Options:
    return recipe.read.with_defaults(**recipe.defaults.given()).without(*STEP_SETTINGS)


class _Sample(NamedTuple):
    """The files' sample under one recipe."""

    recipe: Recipe
    reader: Reader
    fields: list[Field]
    known: int
    """How many of the fields have a header that the table knows."""


def find_source(
    files: InputFiles, table: TargetTable | None, choices: Choices, protects: bool = False, mapped: Iterable[str] = ()
) -> tuple[Recipe, list[Field]]:
    """Return a recipe, as yet without columns, that says how to read the files, and the columns that it gives.

    This is the one place that tells a table's own files from a sender's. `protects` tells whether a new table is
    known to get a masked column. The headers that a person has `mapped` to the table's columns count as known.
    """
    only, *more = files.members
    is_as_it_stands = not (more or only.partial or choices.steps or choices.options.without(*ANSWERS).given())
    if table and is_as_it_stands and (export := table.find_export(only)):
        recipe = Recipe(own_file="export", export=export)
        return recipe, list(files.open(recipe).sample.columns)
    finder = _SourceFinder(files, table or TargetTable(schema=Schema(()), has_uneven_masks=protects), choices, mapped)
    found = finder.settled(finder.as_the_table_knows()) if table else finder.best()
    files.keep_only(found.recipe)
    return replace(found.recipe, detected=found.reader.options), found.fields


class _SourceFinder:
    """The search for the source whose recipe reads the files best."""

    def __init__(self, files: InputFiles, table: TargetTable, choices: Choices, mapped: Iterable[str]) -> None:
        self._files, self._table, self._choices = files, table, choices
        self._known = known_headers(table.schema, table.recipes) | set(map(fold, mapped))
        self._is_complete = not any(each.partial for each in files.members)
        self._is_guarded = table.has_exported("csv") and all(map(_has_byte_order_mark, files.members))

    def best(self) -> _Sample:
        """Read the sample by each source's settings, and return the reading in which the table knows most headers."""
        sources = self._table.recipes or (Recipe(),)
        plain = None
        with suppress(Refusal):
            plain = self._read_as(Recipe(read=sources[0].read.without("range", *LAYOUT, *STEP_SETTINGS)))
        if plain and any(each.key == REASON for each in plain.fields):
            read, noted = plain.recipe.read.without(*STEP_SETTINGS), noted_conventions(plain.reader)
            recipe = Recipe(read=read, own_file="bad rows", needs_proof=not noted.follows_table, is_guarded=True)
            return self._read(replace(recipe, defaults=Options().with_defaults(**noted.of_file)))
        readings, refusals = [], []
        for source in sources:
            try:
                readings.append((self._read_in_best_layout(self._with_moved_range(source)), source))
            except Refusal as refusal:
                refusals.append((refusal, source))
        if not readings:
            raise refusals[0][0]
        found, source = max(readings, key=lambda pair: _fit(*pair))
        _, own_headers, is_same_kind = _fit(found, source)
        for asked, other in refusals:
            # Another source must not get round the question, unless the file is evidently one of its own.
            if asked.problems[0].code == "which-rows" and not (is_same_kind and own_headers >= len(other.columns)):
                raise asked
        found = self._unless_edited_export(found, source)
        return found._replace(recipe=replace(found.recipe, place=self._place(found.recipe, source)))

    def _place(self, recipe: Recipe, source: Recipe) -> Place | None:
        """Return what the recipe's range means. One that comes from the source still means what it did."""
        if not recipe.read.range:
            return None
        if source.place and not self._choices.options.range:
            return source.place
        with suppress(Refusal):
            return place_in(self._without_range(recipe), recipe.read.range, is_complete=self._is_complete)
        return None

    def _without_range(self, recipe: Recipe) -> Reader:
        """Return a reader that finds the tables by itself, whichever cells the recipe and the person choose."""
        options = self._choices.over(Choices(options=recipe.read)).options
        return self._files.open(Recipe(read=options.without("range", "header", "skip_rows", *ROW_SETTINGS)))

    def _with_moved_range(self, source: Recipe) -> Recipe:
        """Return the source with its range where this file has the table, unless the person gives a range."""
        if not source.read.range or self._choices.options.range:
            return source

        def at(cells: str | None) -> Recipe:
            return replace(source, read=replace(source.read, range=cells))

        def known_headers(cells: str) -> int:
            with suppress(Refusal):
                return self._read_as(at(cells)).known
            return 0

        whole = self._without_range(source)
        if source.place and self._is_complete and (cells := range_of(source.place, whole)):
            return at(cells)
        return at(moved_range(source.read.range, whole.outline, whole.options, known_headers))

    def _read_in_best_layout(self, source: Recipe) -> _Sample:
        """Read the sample in a source's layout, or in the detected one if that is an export's or gives more headers."""
        automatic, detected = replace(source, read=source.read.without(*LAYOUT)), None
        with suppress(Refusal):
            detected = None if automatic.read == source.read else self._read_with_steps_needed(automatic)
        try:
            saved = self._read_with_steps_needed(source)
        except Refusal:
            if detected and self._is_laid_out_as_export(detected):
                return detected
            raise
        is_better = detected and (detected.known > saved.known or self._is_laid_out_as_export(detected))
        return (
            detected
            if detected and is_better and not _same_layout(detected.reader.options, saved.reader.options)
            else saved
        )

    def _read_with_steps_needed(self, source: Recipe) -> _Sample:
        """Read the sample by a source, but without its steps if the file has what they make, or is another sender's."""
        if not source.all_steps:
            return self._read_as(source)
        bare = self._read_as(Recipe(read=source.read.without(*STEP_SETTINGS)))
        in_file = _headers(bare.fields).difference(map(fold, bare.recipe.made))  # The person's own steps still run.
        if bare.known == len(bare.fields) and in_file & set(map(fold, source.made)):
            return bare._replace(recipe=replace(bare.recipe, has_table_shape=True))
        found = self._read_as(source)
        is_stranger = _headers(found.fields).isdisjoint(fold(spec.header) for spec in source.columns)
        if not (source.steps and is_stranger):
            return found
        without_steps = self._read_as(replace(source, steps=()))
        return without_steps._replace(recipe=replace(without_steps.recipe, problems=found.recipe.problems))

    def _unless_edited_export(self, found: _Sample, source: Recipe) -> _Sample:
        """Return the reading, but with no steps for an export that has been edited. If it may be one, a person says."""
        used, answer = found.reader.options, found.recipe.read.edited_export
        if answer:
            return self._read(
                replace(
                    found.recipe, read=found.recipe.read.without(*STEP_SETTINGS), steps=(), own_file="edited export"
                )
            )
        if answer is None and found.recipe.steps and self._choices.steps is None and self._is_laid_out_as_export(found):
            was_exported = self._is_guarded or (used.format == "excel" and self._table.has_exported("xlsx"))
            if was_exported and not (_same_layout(used, source.detected) and self._is_guarded == source.is_guarded):
                message = (
                    "This file may have been exported from the table and edited. "
                    "If so, the table's steps must not be applied to it again."
                )
                raise Refusal(
                    Problem(
                        "maybe-an-export",
                        message,
                        "Turn “Edited export” on if it was, or off if it was not.",
                        setting="edited_export",
                    )
                )
        return found

    def as_the_table_knows(self) -> _Sample:
        """Return the best reading, from the row at which the table's earlier files say that the columns begin."""
        try:
            return self._as_only_row(self._from_known_header(self.best()))
        except Refusal as refusal:
            first, *more = self._files.members
            if not (more and refusal.problems[0].code == "different-structures"):
                raise
            # `Members,April` and `Members,May` may each have been taken for a header.
            alone = _SourceFinder(InputFiles([first]), self._table, self._choices, self._known).as_the_table_knows()
            if alone.recipe.defaults.skip_rows is None:
                raise
            return self._read(alone.recipe)

    def _as_only_row(self, found: _Sample) -> _Sample:
        """Return the reading without a header, if the file is one line and the table's files have had none."""
        has_had_none = any(each.detected.header is False for each in self._table.recipes)
        if found.known or found.reader.sample.height or not has_had_none or found.recipe.read.header is not None:
            return found
        return self._read(replace(found.recipe, defaults=replace(found.recipe.defaults, header=False)))

    def _from_known_header(self, found: _Sample) -> _Sample:
        """Return the reading from a row that is the table's header, if the layout alone has led to another.

        `Members,April` above `Name,Town` could be a header itself, but the table knows better.
        """
        placed = self._choices.options.given().keys() & {"header", "skip_rows", "range"}
        if placed or not found.reader.view or 2 * found.known > len(found.fields):
            return found
        for row in found.reader.view(False).rows:
            cells = [fold(cell) for cell in row.cells if cell and cell.strip()]
            known = len(self._known.intersection(cells))
            if known > found.known and 2 * known > max(len(cells), len(self._table.schema.included)):
                defaults = replace(found.recipe.defaults, skip_rows=row.number - 1, header=True)
                read = found.recipe.read.without("header", "skip_rows", "range")
                with suppress(Refusal):
                    if (below := self._read(replace(found.recipe, read=read, defaults=defaults))).known > found.known:
                        return below
        return found

    def settled(self, found: _Sample) -> _Sample:
        """Return the reading, unless the table suggests other rows than the file. Then a person has to choose."""
        for setting in ("sheet", *RECORD_SETTINGS):
            if (detected := getattr(found.reader.options, setting)) and not getattr(found.recipe.read, setting):
                rivals = self._rival_sheets(found) if setting == "sheet" else self._rival_records(found, setting)
                if rival := next(rivals, None):
                    message = f"The rows seem to be in {detected!r}, but the table suggests {rival!r}."
                    raise Refusal(
                        Problem(
                            "which-rows",
                            message,
                            "Choose one. Your choice is remembered for later files.",
                            setting=setting,
                        )
                    )
        width = len(self._table.schema.columns)
        if found.reader.options.header is False and len(found.fields) < width:
            # With no header, columns go by their place, so an empty first one must not be taken for a margin.
            whole = self._read_with(found, keep=(*found.recipe.read.keep, "margins"))
            if whole.known == len(whole.fields) == width:
                return whole
        return found

    def _read_as(self, source: Recipe) -> _Sample:
        """Read the sample by a source's recipe, with the person's choices on top."""
        chosen = self._choices.over(Choices(options=source.read, steps=source.steps))
        expected = _expected_headers(source, Recipe(read=chosen.options, steps=chosen.steps or ()))
        recipe = Recipe(read=chosen.options, steps=chosen.steps or (), expected=expected, is_guarded=self._is_guarded)
        return self._read(replace(recipe, earlier=_earlier_keys(source)))

    def _read(self, recipe: Recipe) -> _Sample:
        if self._table.has_uneven_masks:  # In a short row, a masked column's value may stand in a column that is not.
            recipe = replace(recipe, defaults=replace(recipe.defaults, short_rows="bad"))
        unchanged = self._files.open(recipe)
        if lists := self._single_children(unchanged):
            recipe = replace(recipe, defaults=replace(recipe.defaults, lists=lists))
            unchanged = self._files.open(recipe)
        reader = recipe.apply_steps(unchanged, whole_file=False)
        fields, own = list(reader.sample.columns), {each.key for each in unchanged.sample.columns}
        recipe = replace(
            recipe,
            made=tuple(each.header for each in fields if each.key not in own),
            problems=tuple(effect.problem for effect in reader.sample.effects if effect.problem),
        )
        return _Sample(recipe, reader, fields, sum(fold(each.header) in self._known for each in fields))

    def _single_children(self, reader: Reader) -> tuple[str, ...]:
        """Return the children of an XML file's rows that the table has as lists, and that no row of it repeats."""
        known = {name for each in self._table.recipes for name in each.detected.lists}.difference(reader.options.lists)
        headers = {each.header for each in reader.sample.columns} if reader.options.format == "xml" else set()
        return tuple(sorted(path for path in known if path.partition("/")[0] in headers))

    def _read_with(self, found: _Sample, **settings: Any) -> _Sample:
        return self._read(replace(found.recipe, read=replace(found.recipe.read, **settings)))

    def _is_laid_out_as_export(self, plain: _Sample) -> bool:
        """Tell whether the file is as Scrydon writes the table's columns."""
        used, has_encoding = plain.reader.options, any(each.read.encoding for each in self._table.recipes)
        if used.format == "csv" and (used.delimiter, used.skip_rows or 0, used.header) != (",", 0, True):
            return False
        if used.format == "csv" and has_encoding and used.encoding not in ("utf-8", "utf-8-sig"):
            return False
        return used.format != "text" and plain.known == len(plain.fields)

    def _rival_records(self, found: _Sample, setting: str) -> Iterator[str]:
        """Yield other levels of a document that may hold the rows.

        In a file of one order it is the order's lines that repeat, and an empty array gives way to any other.
        """
        detected, offered = getattr(found.reader.options, setting), _offered(found, setting)
        used = dict.fromkeys(getattr(recipe.detected, setting) for recipe in self._table.recipes)
        usual = [each for each in used if each not in (None, detected, WHOLE_DOCUMENT)]
        yield from (each for each in usual if each in offered)
        untried = [each for each in offered[:_MOST_LEVELS_TRIED] if each != detected]
        others = [*usual, *untried] if found.known < len(self._table.schema.columns) else usual
        if not others or not all(map(_is_small, self._files.members)):
            return  # To look through a long document for what it lacks would take minutes.
        for other in others:
            try:
                if self._read_with(found, **{setting: other}).known > found.known or other in usual:
                    yield other
            except Refusal as refusal:
                if other in usual and refusal.problems[0].code == "no-records":
                    yield other

    def _rival_sheets(self, found: _Sample) -> Iterator[str]:
        """Yield the last workbook's sheet, unless the first sheet is a new one with the table's columns."""
        last = next((each for each in self._table.recipes if each.detected.sheet), Recipe())
        if found.recipe.read.all_sheets or not last.detected.sheet:
            return
        usual, detected = last.detected.sheet_names[0], found.reader.options.sheet
        is_next_months = 2 * found.known > len(self._table.schema.included) and detected not in last.sheets
        if usual != detected and usual in _offered(found, "sheet") and not is_next_months:
            yield usual


def _fit(found: _Sample, source: Recipe) -> tuple[int, int, bool]:
    """Rank a reading by the headers that the table knows, then by those of its own source, and then by its kind."""
    own = {fold(spec.header) for spec in source.columns}
    is_same_kind = kind_of(found.reader.options) == kind_of(source.detected)
    return found.known, sum(fold(each.header) in own for each in found.fields), is_same_kind


def _same_layout(one: Options, other: Options) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in LAYOUT)


def _headers(fields: Sequence[Field]) -> set[str]:
    return {fold(each.header) for each in fields}


def _offered(found: _Sample, setting: str) -> list[str]:
    return [choice.value for choice in found.reader.choices.get(setting, ())]


def _is_small(input_file: InputFile) -> bool:
    return len(unpack(input_file).head(SAMPLE_BYTES + 1)) <= SAMPLE_BYTES


def _has_byte_order_mark(input_file: InputFile) -> bool:
    with input_file.open() as file:
        return file.read(len(BOM_UTF8)) == BOM_UTF8


def _expected_headers(source: Recipe, chosen: Recipe) -> tuple[str, ...]:
    """Return the headers that the source's steps gave for earlier files, and that this file may therefore lack.

    Earlier files say nothing of a column that is expanded for the first time, so this file must have objects in it.
    """
    newly_expanded = tuple(f"{header}." for header in _expanded_by(chosen) - _expanded_by(source))
    headers = (spec.header for spec in source.columns if not f"{spec.header}.".startswith(newly_expanded))
    return tuple(headers) if source.all_steps else ()


def _earlier_keys(source: Recipe) -> tuple[str, ...]:
    """Return the hashed keys by which a step that turns columns into rows tells which of them are new."""
    has_had_a_file = any(spec.lineage for spec in source.columns)
    has_the_step = any(isinstance(step, ColumnsIntoRows) for step in source.steps)
    return tuple(sorted(keys_read_by(source))) if has_had_a_file and has_the_step else ()


def _expanded_by(recipe: Recipe) -> set[str]:
    return {header for step in recipe.all_steps if isinstance(step, Expand) for header in step.columns}
