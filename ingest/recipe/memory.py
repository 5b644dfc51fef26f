"""What a table remembers of each source's files, and what that says about the next file.

If March's file had `13/03/2025`, its source writes the day first, and April's `05/04/2025` needs no question.
`remember` updates a source's recipe after a load, and `learned_of` tells from the recipes how to read a new file.

Two files are of one source if they have the same layout, and give the table's columns under the same headers.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from ingest.blocks import Field
from ingest.exports.bad_rows import REASON
from ingest.findings import Findings
from ingest.names import fold, short_hash
from ingest.options import INFERRED, Options
from ingest.recipe import Recipe, TargetTable
from ingest.recipe.ranges import remembered
from ingest.schema import Column, ColumnSpec, Learned, Schema
from ingest.types import NUMBERS, Reading, Spelling

LAYOUT = ("format", "encoding", "delimiter", "breaks", "row_delimiter", "quote", "escape", "header", "skip_rows")
ANSWERS = ("date_order", "century", "decimal_mark", "negative_mark", "month_language", "edited_export")
"""Each column keeps its own. Saved for the whole file, they would overrule a later file that contradicts them."""
MOST_SOURCES = 20
_DOUBTFUL_ORDERS = ("dmy", "mdy", "ymd")
SPEAKING_FOR_THEMSELVES = ("through a link", "bad rows")
"""The files whose spelling, and the answers about it, settle nothing about the table's other files."""


def kind_of(detected: Options) -> tuple[str | None, ...]:
    """Return the detected settings that tell one kind of file from another."""
    return detected.format, detected.delimiter, detected.row_tag, detected.records_path


def delimited_alike(table: TargetTable, recipe: Recipe) -> list[Recipe]:
    """Return the sources whose files are delimited like this one. Bad rows may have come from any."""
    is_bad_rows = recipe.own_file == "bad rows"
    return [each for each in table.recipes if is_bad_rows or each.detected.delimiter == recipe.detected.delimiter]


def learned_of(table: TargetTable, recipe: Recipe, fields: Sequence[Field]) -> dict[str, Learned]:
    """Return how to read each of the table's columns, by its key: as the table does, and above that as this source.

    If the file may be from either of two sources that write a column differently, neither of them settles it.
    """
    headers, alike = {fold(each.header) for each in fields}, {id(each) for each in delimited_alike(table, recipe)}
    sources = []
    for each in table.recipes:
        specs = {spec.table_key: spec for spec in each.columns if fold(spec.header) in headers}
        sources.append(_Candidate(specs, {spec.table_key: spec for spec in each.columns}, id(each) in alike))

    def learned(column: Column) -> Learned:
        closest = _closest(sources, column.key)
        shown = [(each, spelling) for each in closest if (spelling := each.spelling_of(column.key))]
        marks = {spelling.fraction_mark for _, spelling in shown} - {""}
        spelling = _with_conventions(column.spelling, shown[0][1]) if shown else column.spelling
        if len({each.date_order for _, each in shown} - {""}) > 1:
            spelling = replace(spelling, date_order="", date_separator="")
        is_own_mark = (
            len(marks) == 1 and any(each.is_alike for each, _ in shown) if marks else len(alike) == len(sources)
        )
        # Bad rows keep the spelling of their file, which may have been a workbook with its decimal point.
        # A spreadsheet that saved them with semicolons may have written its own mark.
        if recipe.own_file == "bad rows":
            is_own_mark &= recipe.detected.delimiter != ";" and all(each.detected.delimiter for each in table.recipes)
        if recipe.needs_proof:  # No value can prove these.
            spelling = replace(spelling, negative_mark="", month_language="", century=spelling.century and "near")
        may_widen, is_empty = table.policy.may_widen(column, "type"), column.name in table.never_filled
        return Learned(Reading(column.type, spelling), may_widen, is_empty, is_own_mark)

    return {column.key: learned(column) for column in table.schema.included}


@dataclass(frozen=True)
class _Candidate:
    """A source that a file may be from. Its specs are by the key of the table's column."""

    shared: Mapping[str, ColumnSpec]
    """Those whose header the file has too."""
    specs: Mapping[str, ColumnSpec]
    is_alike: bool
    """It is delimited like the file."""

    def spelling_of(self, key: str) -> Spelling | None:
        spec = self.specs.get(key)
        return spec.learned.reading.spelling if spec and spec.learned else None


def _closest(sources: Sequence[_Candidate], key: str) -> list[_Candidate]:
    """Return the sources that the file most likely is from. Those with the file's header for this column come first.

    They are the ones with most of the file's headers, among the sources delimited like it and among all the others.
    """
    sources = [each for each in sources if key in each.shared] or sources
    most_alike = max((len(each.shared) for each in sources if each.is_alike), default=-1)
    most = max((len(each.shared) for each in sources), default=0)
    alike = [each for each in sources if each.is_alike and len(each.shared) == most_alike]
    return alike + [each for each in sources if len(each.shared) == most > most_alike]


def shows_spelling(recipe: Recipe, findings: Findings) -> bool:
    """Tell whether a file says anything of how the table's files write numbers and dates.

    An export or a DataFrame does not. Nor does an outside sender's file, or a download of bad rows.
    """
    return findings.options.format in INFERRED and recipe.own_file not in ("export", *SPEAKING_FOR_THEMSELVES)


def merged_spelling(saved: Spelling, shown: Spelling) -> Spelling:
    """Return what a file has shown, with what earlier ones settled wherever it happens to show nothing."""
    merged = replace(saved, **{name: value for name, value in asdict(shown).items() if value})
    return _with_conventions(_with_conventions(merged, saved, always=True), shown)


def _with_conventions(spelling: Spelling, other: Spelling, always: bool = False) -> Spelling:
    """Return the spelling with the other's decimal mark and date order, where the other has shown them."""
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
        read=remembered(recipe.read, recipe.place).without(*ANSWERS),
        place=recipe.place,
        steps=recipe.steps,
        made=recipe.made,
        is_guarded=recipe.is_guarded and bool(recipe.steps),  # A person has said that such a file is no export.
        detected=findings.options.without(*ANSWERS),
        sheets=tuple(choice.value for choice in findings.choices.get("sheet", ()) if choice.note != "empty"),
        per_cent=tuple(findings.per_cent),
        left_out=_newly_left_out(recipe, schema),
        declined=recipe.declined,
        columns=tuple(
            ColumnSpec(
                key=c.key,
                header=c.header,
                table_key=keys[c.name],
                learned=_conventions_in(c, recipe, findings),
                lineage=lineage_of(findings.columns[c.key].made_from or ()),
            )
            for c in findings.schema.included
            if c.name in keys
        ),
    )
    candidates = (each for each in recipes if not (recipe.has_table_shape and each.all_steps))
    former = next((each for each in candidates if is_same_source(each, new)), None)
    others = (each for each in recipes if each is not former)
    return (_with_what_was_known(new, former), *others)[:MOST_SOURCES]


def _with_what_was_known(new: Recipe, former: Recipe | None) -> Recipe:
    """Return a file's recipe, with what its source's earlier files showed and this one does not."""
    specs = {spec.table_key: spec for spec in former.columns} if former else {}
    for spec in new.columns:  # They take this file's order, which is what tells repeated headers apart.
        earlier = specs.pop(spec.table_key).learned if spec.table_key in specs else None
        specs[spec.table_key] = replace(spec, learned=spec.learned or earlier)
    if former and former.detected.lists:  # A list stays one through a file that lacks it.
        new = replace(
            new, detected=replace(new.detected, lists=tuple(sorted({*former.detected.lists, *new.detected.lists})))
        )
    per_cent = tuple(sorted({*new.per_cent, *(former.per_cent if former else ())}))
    columns = [specs.pop(spec.table_key) for spec in new.columns]
    return replace(
        new,
        columns=(*columns, *specs.values()),
        per_cent=per_cent,
        left_out=tuple(sorted({*new.left_out, *(former.left_out if former else ())})),
        declined=tuple(sorted({*new.declined, *(former.declined if former else ())})),
    )


def _newly_left_out(recipe: Recipe, schema: Schema) -> tuple[str, ...]:
    """Return the hashed keys of the columns that a person left out, and that the table has no record of."""
    recorded = {column.key for column in schema.columns}
    specs = (spec for spec in recipe.columns if spec.is_in_file and not spec.table_key and spec.key not in recorded)
    return lineage_of(spec.key for spec in specs if spec.declared and spec.declared.include is False)


def left_out_of(table: TargetTable, headers: Mapping[str, str]) -> tuple[str, ...]:
    """Return the hashed keys of the columns that are left out of the files of the source with these headers."""
    own = (each for each in table.recipes if each.left_out and _has_headers(each, headers))
    return next((each.left_out for each in own), ()) if headers else ()


def unmapped_keys(recipe: Recipe) -> set[str]:
    """Return the keys of the file's columns that its table does not know, and that nobody has left out before."""
    keys = {spec.key for spec in recipe.columns if spec.is_in_file and not spec.table_key} - {REASON}
    return {key for key in keys if lineage_of([key])[0] not in recipe.left_out} if recipe.left_out else keys


def pair_mark(key: str, name: str) -> str:
    """Return a short hash of a file's column together with the physical name of a table's."""
    return lineage_of([f"{fold(key)}={name}"])[0]


def lineage_of(keys: Iterable[str]) -> tuple[str, ...]:
    """Return a short hash of each column's key. A step may turn headers into values, which a recipe is not to keep."""
    return tuple(sorted(set(map(short_hash, keys))))


def keys_read_by(source: Recipe) -> set[str]:
    """Return the hashed keys of the columns that the source's last file had, before and after its steps."""
    return {each for spec in source.columns for each in (short_hash(spec.key), *spec.lineage)}


def replaced_recipe(before: Sequence[Recipe], after: Sequence[Recipe]) -> Recipe | None:
    """Return the recipe of the source that `remember` has brought up to date, or None if the source is new."""
    return next((each for each in before if each not in after[1:] and is_same_source(each, after[0])), None)


def written_as_before(before: Sequence[Recipe], after: Sequence[Recipe]) -> set[str]:
    """Return the keys of the table's columns that the last file wrote just as its own source had before."""
    if not after:
        return set()
    former = next((each for each in before if is_same_source(each, after[0])), None)
    then = {spec.table_key: spec.learned for spec in former.columns} if former else {}
    return {spec.table_key for spec in after[0].columns if spec.learned and spec.learned == then.get(spec.table_key)}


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


def is_same_source(saved: Recipe, new: Recipe) -> bool:
    """Tell whether two recipes are for files of one layout that give the table's columns under the same headers."""
    same_layout = all(getattr(saved.read, name) == getattr(new.read, name) for name in LAYOUT)
    same_headers = _has_headers(saved, {spec.table_key: spec.header for spec in new.columns})
    return same_layout and same_headers and kind_of(saved.detected) == kind_of(new.detected)


def _has_headers(source: Recipe, headers: Mapping[str, str]) -> bool:
    """Tell whether the source has no other header for any of these columns of the table."""
    return all(fold(headers.get(spec.table_key, spec.header)) == fold(spec.header) for spec in source.columns)
