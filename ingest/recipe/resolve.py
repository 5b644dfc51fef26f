"""Making the recipe to run, by the one rule of precedence.

A person's choices come first, then a schema document, then the recipe of the file's source, then the table's schema.
Whatever none of them says is detected in the file.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ingest.blocks import Field
from ingest.exports.bad_rows import REASON, noted_conventions
from ingest.names import pair_names, physical_names
from ingest.problems import Problem, Refusal
from ingest.recipe import Choices, Recipe, TargetTable
from ingest.recipe.answers import disagreements, with_inherited
from ingest.recipe.matching import ColumnMatch, match_columns
from ingest.recipe.memory import delimited_alike, learned_of, left_out_of, lineage_of
from ingest.recipe.sources import InputFiles, find_source
from ingest.schema import NO_EDIT, Column, ColumnSpec, Edit, Edits
from ingest.store.checks import missing_column

if TYPE_CHECKING:
    from ingest.documents import Document

SomeChoices = TypeVar("SomeChoices", bound=Choices)


@dataclass(frozen=True, kw_only=True)
class NamedColumns:
    """Choices from someone who types the columns' headers or physical names, in any case, instead of picking them."""

    primary_key: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    """From a column of the file to one of the table."""


def resolve(
    files: InputFiles,
    table: TargetTable | None,
    choices: Choices,
    document: "Document | None" = None,
    named: NamedColumns | None = None,
) -> Recipe:
    """Return the recipe for these files. It reads no more than their sample."""
    declared = [*choices.edits.values(), *(column.edit for column in (document.columns if document else ()))]
    protects = any(edit.classification in ("confidential", "restricted") or edit.masks for edit in declared)
    named = named or NamedColumns()
    recipe, fields = find_source(files, table, over_document(choices, document, None), protects, named.mapping)
    choices = over_document(choices, document, fields)
    choices = _over_note(choices, files, recipe, fields) if recipe.own_file == "bad rows" else choices
    choices = choices.edited(_mapping_edits(named, fields, table))
    match = _match(recipe, fields, table, choices.edits)
    choices = choices.edited(_key_and_leave_out_edits(named, fields, match, choices.edits))
    return _with_specs(recipe, fields, table, choices.edits, match)


def over_document(choices: SomeChoices, document: "Document | None", fields: Sequence[Field] | None) -> SomeChoices:
    """Return the choices, with what the document says wherever they say nothing. Its columns need the file's fields."""
    if document is None:
        return choices
    edits = {} if fields is None else document.edits(fields)
    return choices.over(Choices(options=document.options, steps=document.steps, edits=edits))


def _over_note(choices: Choices, files: InputFiles, recipe: Recipe, fields: Sequence[Field]) -> Choices:
    """Return the choices, with what a download of bad rows says of single columns wherever they say nothing."""
    noted, chosen = noted_conventions(files.open(recipe)).by_header, choices.options.given()
    edits: dict[str, Edit] = {}
    for each in fields:
        said: dict[str, Any] = {name: value for name, value in noted.get(each.header, {}).items() if name not in chosen}
        edits |= {each.key: Edit(**said)} if said else {}
    return choices.over(Choices(edits=edits))


def with_columns(recipe: Recipe, fields: Sequence[Field], table: TargetTable | None) -> Recipe:
    """Return the recipe for a file that has turned out to have these columns."""
    return _with_specs(recipe, fields, table, recipe.edits, _match(recipe, fields, table, recipe.edits))


def _match(recipe: Recipe, fields: Sequence[Field], table: TargetTable | None, edits: Edits) -> ColumnMatch:
    if table is None:
        return ColumnMatch({}, set(), [])
    likely = delimited_alike(table, recipe)
    others = [each for each in table.recipes if not any(each is one for one in likely)]
    mapping = {key: edit.name for key, edit in edits.items() if edit.name}
    return match_columns(table.schema, fields, mapping, likely, others)


def _with_specs(
    recipe: Recipe, fields: Sequence[Field], table: TargetTable | None, edits: Edits, match: ColumnMatch
) -> Recipe:
    parents = {each.key: each.made_from for each in fields}
    differing, edits = list(disagreements(edits, parents)), with_inherited(edits, parents)
    specs = {each.key: ColumnSpec(key=each.key, header=each.header) for each in fields}
    expected = {key: ColumnSpec(key=key, header=key, is_in_file=False) for key in edits}
    if table:
        headers = {match.columns[each.key].key: each.header for each in fields if each.key in match.columns}
        recipe = replace(recipe, left_out=left_out_of(table, headers))
        specs |= _specs_for_table(recipe, fields, table, edits, match)
    if REASON in specs:
        specs[REASON] = replace(specs[REASON], include=False)
    specs |= {key: spec for key, spec in expected.items() if key not in specs}
    if recipe.needs_proof:
        specs = {key: replace(spec, needs_proof=True) for key, spec in specs.items()}
    columns = tuple(spec.edited(edits.get(key)) for key, spec in specs.items())
    problems = match.doubts or differing or list(_objections(columns, table) if table else ())
    # A step's column that the sample lacks may yet come later in the file. But it is the likely cause of any problem.
    return replace(recipe, columns=columns, problems=(*recipe.problems, *problems) if problems else ())


def _specs_for_table(
    recipe: Recipe, fields: Sequence[Field], table: TargetTable, edits: Edits, match: ColumnMatch
) -> dict[str, ColumnSpec]:
    """Return a spec for each of the file's columns, new or known, and for each of the table's that the file lacks."""
    headers = {each.key: each.header for each in fields}
    known = {key: column for key, column in match.columns.items() if not _is_taken_in(column, edits.get(key))}
    specs = _new_specs([each for each in fields if each.key not in known], table, match, recipe.left_out)
    matched = {column.key for column in known.values()}
    absent = {c.key: c for c in table.schema.columns if c.key not in matched and c.key not in headers}
    learned = learned_of(table, recipe, fields)
    for key, column in (known | absent).items():
        spec = replace(_known_spec(key, column, table), learned=learned.get(column.key), is_mapped=key in match.mapped)
        specs[key] = replace(spec, header=headers[key]) if key in known else replace(spec, is_in_file=False)
    return specs


def _is_taken_in(column: Column, edit: Edit | None) -> bool:
    """Tell whether a person includes a column that the table leaves out, which makes it a new column."""
    return not column.include and bool((edit or NO_EDIT).include)


def _known_spec(key: str, column: Column, table: TargetTable) -> ColumnSpec:
    spec = ColumnSpec(key=key, header=column.header, table_key=column.key, include=column.include)
    if not column.include:
        return spec
    is_required = column.primary_key or not (column.nullable or table.policy.may_widen(column, "nullable"))
    nullable = False if is_required else None
    return replace(spec, name=column.name, nullable=nullable, primary_key=column.primary_key, rules=column.rules)


def _new_specs(
    fields: Sequence[Field], table: TargetTable, match: ColumnMatch, left_out: Sequence[str]
) -> dict[str, ColumnSpec]:
    """Return the specs of columns that are new to the table. They are nullable, since its stored rows lack them."""
    names = physical_names((each.header for each in fields), taken=(column.name for column in table.schema.included))
    return {
        each.key: ColumnSpec(
            key=each.key,
            header=each.header,
            name=name,
            include=table.policy.new_columns != "drop" and lineage_of([each.key])[0] not in left_out,
            nullable=True,
            table_key=match.columns[each.key].key if each.key in match.columns else "",
        )
        for each, name in zip(fields, names, strict=True)
    }


def _objections(specs: Sequence[ColumnSpec], table: TargetTable) -> Iterator[Problem]:
    """Yield the reasons why a file with these columns cannot go into the table."""
    in_file = [spec for spec in specs if spec.is_in_file]
    used = {spec.name for spec in in_file if spec.learned and spec.include}
    if not used:
        fix = "Check that it is the right file and that its header was found, or map its columns to the table's."
        yield Problem("no-matching-column", "None of the file's columns is a column of this table.", fix)
        return
    yield from (missing_column(each) for each in table.schema.included if each.primary_key and each.name not in used)
    for spec in in_file if table.policy.new_columns == "reject" else ():
        if spec.include and not spec.learned:
            fix = "Leave it out, map it to one of the table's columns, or allow new columns in the table's settings."
            yield Problem("new-column-rejected", "This table is set to refuse new columns.", fix, column=spec.key)


def _mapping_edits(named: NamedColumns, fields: Sequence[Field], table: TargetTable | None) -> dict[str, Edit]:
    stored = [(column.name, column.name) for column in table.schema.included] if table else []
    edits = {}
    for header, name in named.mapping.items():
        key = _key_named(header, fields, {}, "mapping")
        if not (found := pair_names([(name, name)], stored)):
            raise Refusal(Problem("unknown-column", "The table has no such column.", "Check its name.", column=name))
        edits[key] = Edit(name=found[name])
    return edits


def _key_and_leave_out_edits(
    named: NamedColumns, fields: Sequence[Field], match: ColumnMatch, edits: Edits
) -> dict[str, Edit]:
    names = {key: column.name for key, column in match.columns.items()}
    names |= {key: edit.name for key, edit in edits.items() if edit.name}
    chosen = {_key_named(name, fields, names, "leave_out"): Edit(include=False) for name in named.leave_out}
    if not named.primary_key:
        return chosen
    former = [key for key, column in match.columns.items() if column.primary_key]
    former += [key for key, edit in edits.items() if edit.primary_key]
    key = {
        _key_named(name, fields, names, "primary_key"): Edit(primary_key=True, nullable=False)
        for name in named.primary_key
    }
    return Choices(edits=chosen).edited(dict.fromkeys(former, Edit(primary_key=False)) | key).edits


def _key_named(name: str, fields: Sequence[Field], names: Mapping[str, str], setting: str) -> str:
    """Return the key of the column that has this name in the table, as its header, or as derived from its header."""
    keys = [each.key for each in fields]
    derived = physical_names(each.header for each in fields)
    for naming in (names.items(), zip(keys, keys, strict=True), zip(keys, derived, strict=True)):
        if found := pair_names([(name, name)], naming):
            return found[name]
    fix = "Give its header or its physical name."
    raise Refusal(Problem("unknown-column", "The file has no such column.", fix, column=name, setting=setting))
