"""The schema that a load would leave: the file's columns, the suggested levels, and the person's edits on top."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ingest.column_kinds import COLUMN_KINDS, is_more_harmful
from ingest.problems import Problem
from ingest.recipe.drift import Drift, compare
from ingest.schema import LEVELS, NO_EDIT, Column, Edit, Schema
from ingest.sensitivity import Suggestion
from scrydon.accounts.models import Team
from scrydon.governance.levels import after_raising, higher, is_lower
from scrydon.tables.loading.checking import LABELS, FileCheck, Load, labels_of
from scrydon.tables.loading.inheritance import Parents, levels_of_earlier_columns
from scrydon.tables.models import Table
from scrydon.tables.rules.references import with_tables_found
from scrydon.tables.targets import target_of


@dataclass(frozen=True, kw_only=True)
class ProposedSchema:
    """The schema that a load would leave, and what becomes of each suggested level."""

    file: Schema
    """The file's columns, labelled as the table's will be."""
    schema: Schema
    """The table's columns after the load."""
    level: str
    suggestions: dict[str, Suggestion]
    """By key, those that the table does not meet already and that nobody has turned down before."""
    dismissed: dict[str, Suggestion]
    """By physical name, those that this load turns down."""
    raised: dict[str, Suggestion]
    """By physical name, those that raise a column in which the table already holds values."""
    drift: Drift | None = None
    problems: tuple[Problem, ...] = ()
    """Why the steps cannot keep the protection of the columns that they read."""


def propose_schema(team: Team, table: Table | None, load: Load, checked: FileCheck) -> ProposedSchema:
    """Return the schema that loading the checked file would leave in the table, or in a new one."""
    found, target, level = checked.findings.schema, target_of(table), table.level if table else load.level
    labelled = [_labelled(column, load.edits.get(column.key)) for column in found.columns]
    drift = compare(target, checked.recipe, checked.findings, load.edits) if target else None
    filled = target.filled if target else set()
    columns = list(drift.schema.columns if drift else labelled)
    detected = {c.name: checked.suggestions[c.key] for c in found.included if c.key in checked.suggestions}
    suggested = _open_suggestions(table, filled, detected | _of_chosen_kinds(found, load, detected))
    suggested = _with_higher(suggested, _of_team_rules(team, table, filled, found, columns, detected))
    # A level that was chosen for a column's earlier values says nothing about the values that this file brings.
    overruled = filled - _with_chosen_level(found, load)
    floors = _lowest_levels(table, checked, suggested)
    columns = [_at_least(c, floors, overruled) for c in columns]
    columns = _without_outgrown_masks(table, columns, level)
    columns = [_with_kind(column, level, detected.get(column.name)) for column in columns]
    parents = Parents(table, checked, load.edits, columns)
    columns = parents.passed_on(columns, level)
    final = {column.name: column for column in columns if column.include}
    dismissed = {name: it for name, it in suggested.items() if _is_below(final.get(name), level, it)}
    return ProposedSchema(
        file=Schema(tuple(_with_labels_of(c, final.get(c.name)) for c in labelled)),
        schema=_with_tables_found(Schema(tuple(columns)), table, load, checked),
        level=level,
        suggestions={column.key: suggested[column.name] for column in found.included if column.name in suggested},
        dismissed=dismissed,
        raised={name: suggested[name] for name in suggested if name in filled and name not in dismissed},
        drift=drift,
        problems=tuple(parents.header_problems()),
    )


def _with_higher(suggested: Mapping[str, Suggestion], others: Mapping[str, Suggestion]) -> dict[str, Suggestion]:
    """Return the suggestions, with each of the others that is for a further column or asks for a higher level."""
    raising = {
        name: other
        for name, other in others.items()
        if name not in suggested or is_lower(suggested[name].level, other.level)
    }
    return {**suggested, **raising}


def _lowest_levels(table: Table | None, checked: FileCheck, suggested: Mapping[str, Suggestion]) -> dict[str, str]:
    """Return, by physical name, the level that earlier columns or a suggestion call for, whichever is higher."""
    floors = levels_of_earlier_columns(table, checked)
    floors |= {name: higher(each.level, floors.get(name, each.level)) for name, each in suggested.items()}
    return floors


def _with_tables_found(schema: Schema, table: Table | None, load: Load, checked: FileCheck) -> Schema:
    if checked.rule_scope is None:
        return schema
    return with_tables_found(schema, checked.rule_scope.team, table.name if table else load.name)


def _with_chosen_level(file: Schema, load: Load) -> set[str]:
    """Return the physical names of the file's columns for which this load's edits set a level."""
    return {c.name for c in file.included if load.edits.get(c.key, NO_EDIT).classification is not None}


def _without_outgrown_masks(table: Table | None, columns: list[Column], level: str) -> list[Column]:
    """Return the columns without any earlier mask that would keep one open now that the load raises its level."""
    old = table.classified.columns if table else {}
    return [after_raising(old[c.name], level, c, level) if c.name in old and _has_level(c) else c for c in columns]


def _kind_of(column: Column, detected: Suggestion | None) -> str:
    """Return the kind that a person chose for the column, or else the more harmful of its own and the detected one."""
    is_news = detected and "kind" not in column.declared and is_more_harmful(detected.kind, than=column.kind)
    return detected.kind if detected and is_news else column.kind


def _with_kind(column: Column, level: str, detected: Suggestion | None) -> Column:
    """Return the column with the detected kind. To keep it below the suggested level is to turn down the kind too."""
    if detected is None or not column.include or _is_below(column, level, detected):
        return column
    return replace(column, kind=_kind_of(column, detected))


def _of_chosen_kinds(file: Schema, load: Load, detected: Mapping[str, Suggestion]) -> dict[str, Suggestion]:
    """Return, by physical name, the level that suits each kind which this load's edits set, if it is higher."""
    chosen = {c.name: kind for c in file.included if (kind := load.edits.get(c.key, NO_EDIT).kind) in COLUMN_KINDS}
    return {
        name: Suggestion(kind, COLUMN_KINDS[kind].level, f"Its kind is “{COLUMN_KINDS[kind].label}”")
        for name, kind in chosen.items()
        if name not in detected or is_lower(detected[name].level, COLUMN_KINDS[kind].level)
    }


def _of_team_rules(
    team: Team,
    table: Table | None,
    filled: set[str],
    file: Schema,
    columns: list[Column],
    detected: Mapping[str, Suggestion],
) -> dict[str, Suggestion]:
    """Return, by physical name, the levels that the team's rules ask of the file's columns.

    They are suggestions like the detector's, so that to stay below one needs review and is on record.
    """
    rules = sorted(team.level_rules.all(), key=lambda rule: LEVELS.index(rule.level), reverse=True)
    if not rules:
        return {}
    in_file, dismissed = {column.name: column for column in file.included}, table.dismissed if table else {}
    ruled = {}
    for column in (each for each in columns if each.include and each.name in in_file):
        name = column.name
        kind = column.kind if name in dismissed else _kind_of(column, detected.get(name))
        if rule := next(
            (each for each in rules if each.covers(column, kind) or each.covers(in_file[name], kind)), None
        ):
            suggestion = Suggestion(kind, rule.level, f"The team’s rule is that {rule}")
            is_dismissed = name in dismissed and dismissed[name].reason == suggestion.reason
            if not is_dismissed and not (table and name in filled and _is_settled(table, name, rule.level)):
                ruled[name] = suggestion
    return ruled


def _open_suggestions(table: Table | None, filled: set[str], suggested: dict[str, Suggestion]) -> dict[str, Suggestion]:
    """Return, by physical name, the suggestions that are news to the table, so that nobody is asked the same twice."""
    if table is None or not suggested:
        return suggested
    dismissed = table.dismissed

    def is_open(name: str, suggestion: Suggestion) -> bool:
        if name in dismissed and not is_more_harmful(suggestion.kind, than=dismissed[name].kind):
            return False
        return name not in filled or not _is_settled(table, name, suggestion.level)

    return {name: suggestion for name, suggestion in suggested.items() if is_open(name, suggestion)}


def _is_settled(table: Table, name: str, level: str) -> bool:
    """Tell whether one of the table's columns has this level already, or has had it taken away."""
    column = next(each for each in table.schema.columns if each.include and each.name == name)
    return not is_lower(higher(column.classification, table.level), level) or _was_lowered_from(table, name, level)


def _was_lowered_from(table: Table, name: str, level: str) -> bool:
    """Tell whether a person has lowered the column from this level or above, which is to turn the level down."""
    return any(
        not is_lower(each.old, level) and is_lower(each.new, level)
        for version in table.schema_versions.only("diff", "table")
        for each in version.differences
        if (each.column, each.field) == (name, "classification")
    )


def _labelled(column: Column, edit: Edit | None) -> Column:
    if edit is None:
        return column
    labelled = labels_of(edit).apply(column)
    return replace(labelled, declared=column.declared | labelled.declared)


def _at_least(column: Column, levels: Mapping[str, str], overruled: set[str]) -> Column:
    """Raise the column to the level for it, unless a person chose its level and it is not among the `overruled`."""
    is_chosen = "classification" in column.declared and column.name not in overruled
    if not column.include or column.name not in levels or is_chosen:
        return column
    return replace(column, classification=higher(column.classification, levels[column.name]))


def _with_labels_of(column: Column, model: Column | None) -> Column:
    if model is None or model is column or not column.include:
        return column
    return replace(column, **{name: getattr(model, name) for name in LABELS})


def _has_level(column: Column) -> bool:
    """Tell whether the column is included and its level exists. The schema's own check reports one that does not."""
    return column.include and column.classification in LEVELS


def _is_below(column: Column | None, level: str, suggestion: Suggestion) -> bool:
    is_known = column is not None and _has_level(column) and level in LEVELS
    return bool(column and is_known and is_lower(higher(column.classification, level), suggestion.level))
