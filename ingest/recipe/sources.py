"""A table's sources: finding the one that a file belongs to, and remembering what the file showed.

Two files are of one source if they have the same layout, and give the table's columns under the same headers.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from ingest import exports, formats
from ingest.blocks import SAMPLE_BYTES, Field, Reader
from ingest.exports.bad_rows import REASON
from ingest.exports.unchanged import read_back
from ingest.findings import Findings
from ingest.formats.unpacking import unpack
from ingest.input_file import InputFile
from ingest.names import fold
from ingest.options import INFERRED, RECORD_SETTINGS, WHOLE_DOCUMENT, Options
from ingest.problems import Problem, Refusal
from ingest.recipe import Choices, Recipe, TargetTable
from ingest.recipe.matching import known_headers
from ingest.schema import Column, ColumnSpec, Learned, Schema
from ingest.steps import STEP_SETTINGS
from ingest.steps.expand import Expand
from ingest.types import NUMBERS, ColumnType, Reading, Spelling

LAYOUT = ("format", "encoding", "delimiter", "row_delimiter", "quote", "escape", "header", "skip_rows")
ANSWERS = ("date_order", "century", "decimal_mark", "negative_mark", "month_language")
"""Each column keeps its own. Saved for the whole file, they would overrule a later file that contradicts them."""
MOST_SOURCES = 20
_MOST_LEVELS_TRIED = 8
_DOUBTFUL_ORDERS = ("dmy", "mdy", "ymd")


@dataclass
class InputFiles:
    """The files of one load. Opening them can take long, so their reader is kept for as long as the settings stay."""

    members: Sequence[InputFile]
    _readers: dict[Options, Reader] = field(default_factory=dict)

    def open(self, recipe: Recipe) -> Reader:
        """Return a reader of the files' cells, before any step."""
        if export := recipe.export:
            columns = [(header, ColumnType.parse(kind)) for header, kind in export.columns]
            return read_back(self.members[0], export.format, columns, raw=export.raw)
        if (settings := _reader_settings(recipe)) not in self._readers:
            self._readers[settings] = formats.open_files(self.members, settings)
        reader = self._readers[settings]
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
    files: InputFiles, table: TargetTable | None, choices: Choices, protects: bool = False
) -> tuple[Recipe, list[Field]]:
    """Return a recipe, as yet without columns, that says how to read the files, and the columns that it gives.

    This is the one place that tells a table's own files from a sender's. `protects` tells whether a new table is
    known to get a masked column.
    """
    only, *more = files.members
    is_as_it_stands = not (more or only.partial or choices.steps or choices.options.without(*ANSWERS).given())
    if table and is_as_it_stands and (export := table.find_export(only)):
        recipe = Recipe(own_file="export", export=export)
        return recipe, list(files.open(recipe).sample.columns)
    finder = _SourceFinder(files, table or TargetTable(schema=Schema(()), has_uneven_masks=protects), choices)
    found = finder.settled(finder.best()) if table else finder.best()
    files.keep_only(found.recipe)
    return replace(found.recipe, detected=found.reader.options), found.fields


class _SourceFinder:
    """The search for the source whose recipe reads the files best."""

    def __init__(self, files: InputFiles, table: TargetTable, choices: Choices) -> None:
        self._files, self._table, self._choices = files, table, choices
        self._known = known_headers(table.schema, table.recipes)
        self._is_guarded = table.has_exported_csv() and all(map(_has_byte_order_mark, files.members))

    def best(self) -> _Sample:
        """Read the sample by each source's settings, and return the reading in which the table knows most headers."""
        sources = self._table.recipes or (Recipe(),)
        readings, refusals = [], []
        for source in sources:
            try:
                readings.append((self._read_as(source), source))
            except Refusal as refusal:
                refusals.append(refusal)
        with suppress(Refusal):
            plain = self._read_as(Recipe(read=sources[0].read.without(*LAYOUT, *STEP_SETTINGS)))
            if any(each.key == REASON for each in plain.fields):
                return self._read(
                    Recipe(read=plain.recipe.read.without(*STEP_SETTINGS), own_file="bad rows", is_guarded=True)
                )
            if self._is_laid_out_as_export(plain) and not any(_same_layout(plain, each) for each, _ in readings):
                return plain._replace(recipe=replace(plain.recipe, own_file="table layout"))
        if not readings:
            raise refusals[0]
        return max(readings, key=lambda pair: _fit(*pair))[0]

    def settled(self, found: _Sample) -> _Sample:
        """Return the reading, unless the table suggests other rows than the file. Then a person has to choose."""
        for setting in ("sheet", *RECORD_SETTINGS):
            if (detected := getattr(found.reader.options, setting)) and not getattr(found.recipe.read, setting):
                rivals = self._rival_sheets(found) if setting == "sheet" else self._rival_records(found, setting)
                if rival := next(rivals, None):
                    message = f"The rows seem to be in {detected!r}, but the table suggests {rival!r}."
                    raise Refusal(Problem("which-rows", message, "Choose one. It is remembered.", setting=setting))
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
        return self._read(recipe)

    def _read(self, recipe: Recipe) -> _Sample:
        if self._table.has_uneven_masks:  # In a short row, a masked column's value may stand in a column that is not.
            recipe = replace(recipe, defaults=Options(short_rows="bad"))
        reader = recipe.apply_steps(self._files.open(recipe), whole_file=False)
        fields = list(reader.sample.columns)
        return _Sample(recipe, reader, fields, sum(fold(each.header) in self._known for each in fields))

    def _read_with(self, found: _Sample, **settings: Any) -> _Sample:
        return self._read(replace(found.recipe, read=replace(found.recipe.read, **settings)))

    def _is_laid_out_as_export(self, plain: _Sample) -> bool:
        """Tell whether the file, read with no saved layout or step, is as Scrydon writes the table's columns."""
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
    is_same_kind = _kind(found.reader.options) == _kind(source.detected)
    return found.known, sum(fold(each.header) in own for each in found.fields), is_same_kind


def _same_layout(one: _Sample, other: _Sample) -> bool:
    return all(getattr(one.reader.options, name) == getattr(other.reader.options, name) for name in LAYOUT)


def _kind(detected: Options) -> tuple[str | None, ...]:
    return detected.format, detected.delimiter, detected.row_tag, detected.records_path


def _offered(found: _Sample, setting: str) -> list[str]:
    return [choice.value for choice in found.reader.choices.get(setting, ())]


def _is_small(input_file: InputFile) -> bool:
    return len(unpack(input_file).head(SAMPLE_BYTES + 1)) <= SAMPLE_BYTES


def _has_byte_order_mark(input_file: InputFile) -> bool:
    with input_file.open() as file:
        return file.read(len(BOM_UTF8)) == BOM_UTF8


def likely_sources(table: TargetTable, recipe: Recipe) -> list[Recipe]:
    """Return the sources whose files are delimited like this one. Bad rows may have come from any."""
    is_alike = (each.detected.delimiter == recipe.detected.delimiter for each in table.recipes)
    return [each for each, alike in zip(table.recipes, is_alike, strict=True) if alike or recipe.own_file == "bad rows"]


def learned_of(table: TargetTable, recipe: Recipe, fields: Sequence[Field]) -> dict[str, Learned]:
    """Return how to read each of the table's columns, by its key: as the table does, and above that as this source."""
    headers, likely = {fold(each.header) for each in fields}, likely_sources(table, recipe)
    overlaps = [sum(fold(spec.header) in headers for spec in each.columns) for each in likely]
    closest = [each for each, overlap in zip(likely, overlaps, strict=True) if overlap == max(overlaps)]
    shown = [{spec.table_key: spec.learned.reading for spec in each.columns if spec.learned} for each in closest]
    is_only_kind = len(likely) == len(table.recipes)

    def learned(column: Column) -> Learned:
        own = [each[column.key].spelling for each in shown if column.key in each]
        marks = {spelling.fraction_mark for spelling in own} - {""}
        spelling = _with_conventions(column.spelling, own[0]) if own else column.spelling
        is_own_mark = len(marks) == 1 or (is_only_kind and not marks)
        may_widen, is_empty = table.policy.may_widen(column, "type"), column.name in table.never_filled
        return Learned(Reading(column.type, spelling), may_widen, is_empty, is_own_mark)

    return {column.key: learned(column) for column in table.schema.included}


def shows_spelling(recipe: Recipe, findings: Findings) -> bool:
    """Tell whether a file says anything of how numbers and dates are written. An export or a DataFrame does not."""
    return findings.options.format in INFERRED and recipe.own_file != "export"


def merged_spelling(saved: Spelling, shown: Spelling) -> Spelling:
    """Return what a file has shown, with what earlier ones settled wherever it happens to show nothing."""
    merged = replace(saved, **{name: value for name, value in asdict(shown).items() if value})
    return _with_conventions(_with_conventions(merged, saved, always=True), shown)


def _with_conventions(spelling: Spelling, other: Spelling, always: bool = False) -> Spelling:
    """Return the spelling with the other's marks and date order, unless only the first has taken a side."""
    if always or other.fraction_mark or not spelling.fraction_mark:
        spelling = replace(spelling, decimal_mark=other.decimal_mark, thousands_mark=other.thousands_mark)
    if always or other.date_order in _DOUBTFUL_ORDERS or spelling.date_order not in _DOUBTFUL_ORDERS:
        spelling = replace(spelling, date_order=other.date_order, date_separator=other.date_separator)
    return spelling


def remember(recipes: Sequence[Recipe], recipe: Recipe, findings: Findings, schema: Schema) -> tuple[Recipe, ...]:
    """Return a table's recipes after a load. `schema` is the one that the load leaves."""
    if recipe.own_file:
        return tuple(recipes)
    keys = {column.name: column.key for column in schema.included}
    new = Recipe(
        read=recipe.read.without(*ANSWERS),
        steps=recipe.steps,
        detected=findings.options.without(*ANSWERS),
        sheets=tuple(choice.value for choice in findings.choices.get("sheet", ()) if choice.note != "empty"),
        columns=tuple(
            ColumnSpec(key=c.key, header=c.header, table_key=keys[c.name], learned=_conventions_in(c, recipe, findings))
            for c in findings.schema.included
            if c.name in keys
        ),
    )
    former = next((each for each in recipes if _is_same_source(each, new)), None)
    specs = {spec.table_key: spec for spec in former.columns} if former else {}
    for spec in new.columns:
        earlier = specs[spec.table_key].learned if spec.table_key in specs else None
        specs[spec.table_key] = replace(spec, learned=spec.learned or earlier)
    others = (each for each in recipes if each is not former)
    return (replace(new, columns=tuple(specs.values())), *others)[:MOST_SOURCES]


def after_schema_edit(recipes: Sequence[Recipe], before: Schema, after: Schema) -> tuple[Recipe, ...]:
    """Return the recipes without what they had learned of the columns whose type or spelling a person has changed."""
    readings = {column.key: column.reading for column in after.columns}
    changed = {column.key for column in before.columns if readings.get(column.key) != column.reading}
    return tuple(
        replace(each, columns=tuple(replace(c, learned=None) if c.table_key in changed else c for c in each.columns))
        for each in recipes
    )


def _conventions_in(column: Column, recipe: Recipe, findings: Findings) -> Learned | None:
    """Return the column's reading, if the file has shown a decimal mark or a date order in it."""
    has_mark = column.type.name in NUMBERS and column.spelling.fraction_mark
    has_values = findings.columns[column.key].nulls < findings.rows
    takes_a_side = has_mark or column.spelling.date_order in _DOUBTFUL_ORDERS
    return Learned(column.reading) if takes_a_side and has_values and shows_spelling(recipe, findings) else None


def _is_same_source(saved: Recipe, new: Recipe) -> bool:
    headers = {spec.table_key: fold(spec.header) for spec in saved.columns}
    same_layout = all(getattr(saved.read, name) == getattr(new.read, name) for name in LAYOUT)
    same_headers = all(headers.get(spec.table_key, fold(spec.header)) == fold(spec.header) for spec in new.columns)
    return same_layout and same_headers and _kind(saved.detected) == _kind(new.detected)


def _expected_headers(source: Recipe, chosen: Recipe) -> tuple[str, ...]:
    """Return the headers that the source's steps gave for earlier files, and that this file may therefore lack.

    Earlier files say nothing of a column that is expanded for the first time, so this file must have objects in it.
    """
    newly_expanded = tuple(f"{header}." for header in _expanded_by(chosen) - _expanded_by(source))
    headers = (spec.header for spec in source.columns if not f"{spec.header}.".startswith(newly_expanded))
    return tuple(headers) if source.all_steps else ()


def _expanded_by(recipe: Recipe) -> set[str]:
    return {header for step in recipe.all_steps if isinstance(step, Expand) for header in step.columns}
