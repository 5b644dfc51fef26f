"""A schema, and the edits that a person lays over a proposed one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ingest.column_kinds import COLUMN_KINDS, NO_KIND, label_of
from ingest.column_rules import HOLDING_VALUES, NO_RULES, RULE_FIELDS, Rules
from ingest.names import MAX_LENGTH, name_problem, physical_name
from ingest.problems import Problem, Refusal
from ingest.types import NUMBERS, PLAIN, ColumnType, Reading, Spelling

LEVELS = ("public", "internal", "confidential", "restricted")
DRIFT_CHOICES = {"new_columns": ("add", "drop", "reject"), "types": ("widen", "reject")}


@dataclass(frozen=True, kw_only=True)
class Column:
    """A column of a table, or of a proposed one: its names, type and protection."""

    key: str
    """The key of the file's column: its header, made unique."""
    header: str
    name: str
    display_name: str
    type: ColumnType
    spelling: Spelling = PLAIN
    nullable: bool = True
    include: bool = True
    primary_key: bool = False
    classification: str = "internal"
    kind: str = ""
    """The kind of personal or secret data that it holds, as `COLUMN_KINDS` names it, or empty text for none."""
    masks: dict[str, str] = field(default_factory=dict)
    """The mask for each role that does not get the classification's usual one."""
    drift: str = ""
    """The column's own policy for values that no longer fit: `widen` or `reject`."""
    description: str = ""
    rules: Rules = NO_RULES
    """They may quote values, so readers get them through `ColumnVisibility.with_rules_masked`."""
    declared: frozenset[str] = frozenset()
    """The fields that a person set. They are enforced, and never change by themselves."""

    @property
    def reading(self) -> Reading:
        """The column's type together with its spelling."""
        return Reading(self.type, self.spelling)

    @property
    def label(self) -> str:
        """What messages about a file call the column: its header, or its key if it has none."""
        return self.header or self.key

    @property
    def shown_name(self) -> str:
        """What messages about a table call the column: its display name, such as `Full Name`.

        The physical name is added unless it follows from that, as in `Notes (ssn)`, so no column can pass for another.
        """
        name = " ".join(self.display_name.split())
        if not name or name == self.name or len(name) > MAX_LENGTH:
            return self.name
        return name if physical_name(name).lower() == self.name.lower() else f"{name} ({self.name})"

    @property
    def kind_label(self) -> str:
        """What the column's kind is called on a page."""
        return label_of(self.kind)

    def without_rule_values(self) -> "Column":
        """Return the column without anything in its rules that may quote a cell."""
        return replace(self, rules=self.rules.hiding(*HOLDING_VALUES)) if self.rules else self

    def matches(self, wanted: str) -> bool:
        """Tell whether a search for this text finds the column by any of its names."""
        return any(wanted.casefold() in text.casefold() for text in (self.header, self.display_name, self.name))


@dataclass(frozen=True)
class Schema:
    """The columns of a table in order, including those that are left out of it."""

    columns: tuple[Column, ...]

    @property
    def included(self) -> tuple[Column, ...]:
        """The columns that the table stores."""
        return tuple(column for column in self.columns if column.include)

    @property
    def primary_key(self) -> tuple[str, ...]:
        """The physical names of the primary key's columns."""
        return tuple(column.name for column in self.included if column.primary_key)

    def without_rule_values(self) -> "Schema":
        """Return the schema as it is kept once the values of its time are erased."""
        return Schema(tuple(column.without_rule_values() for column in self.columns))

    def problems(self) -> Iterator[Problem]:
        """Yield what keeps this schema from making a table.

        A problem's `column` is a key, and its `setting` a field.
        """
        if not self.included:
            yield Problem("no-columns", "No column is included.", "Include at least one.")
        uses = Counter(column.name.lower() for column in self.included)
        for column in self.included:
            faults = {
                "name": name_problem(column.name)
                or (uses[column.name.lower()] > 1 and "Another column has this name."),
                "nullable": column.primary_key and column.nullable and "A key column cannot allow empty cells.",
                "classification": column.classification not in LEVELS and f"Choose one of {', '.join(LEVELS)}.",
                "kind": column.kind not in ("", *COLUMN_KINDS)
                and f"There is no kind “{column.kind}”. Choose {NO_KIND}, or one of {', '.join(COLUMN_KINDS)}.",
            }
            for setting, message in faults.items():
                if message:
                    yield Problem("wrong-field", message, column=column.key, setting=setting)


@dataclass(frozen=True, kw_only=True)
class Edit:
    """A person's choices for one column; `None` leaves a field as proposed.

    The fields are those of Column, Spelling and Rules. An empty value, such as `min=""`, removes a rule.
    """

    include: bool | None = None
    name: str | None = None
    display_name: str | None = None
    type: ColumnType | None = None
    nullable: bool | None = None
    primary_key: bool | None = None
    classification: str | None = None
    kind: str | None = None
    masks: dict[str, str] | None = None
    drift: str | None = None
    description: str | None = None

    decimal_mark: str | None = None
    currency: str | None = None
    unit: str | None = None
    negative_mark: str | None = None
    percent: bool | None = None
    leading_zeros: bool | None = None
    date_order: str | None = None
    date_format: str | None = None
    century: str | None = None
    month_language: str | None = None
    zone: str | None = None
    rounding: bool | None = None
    null_words: tuple[str, ...] | None = None

    allowed: tuple[str, ...] | None = None
    min: str | None = None
    max: str | None = None
    pattern: str | None = None
    unique: bool | None = None
    references: str | None = None
    condition: str | None = None
    warn: tuple[str, ...] | None = None

    @classmethod
    def keeping(cls, reading: Reading) -> "Edit":
        """Return the edit that holds a column to what this reading has settled, such as its decimal mark."""
        spelling = reading.spelling
        return cls(
            date_order=spelling.date_order if spelling.date_order in ("dmy", "mdy", "ymd") else None,
            decimal_mark=(spelling.fraction_mark or None) if reading.type.name in NUMBERS else None,
            century=spelling.century if spelling.century in ("past", "future") else None,
            negative_mark=spelling.negative_mark or None,
            month_language=spelling.month_language or None,
        )

    def given(self) -> dict[str, Any]:
        """Return the fields that the person has set, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __or__(self, newer: "Edit") -> "Edit":
        return replace(self, **newer.given())

    def spelled(self, spelling: Spelling) -> Spelling:
        """Return the spelling with this edit's choices laid over it."""
        chosen = {name: value for name, value in self.given().items() if name in _SPELLING_FIELDS}
        return replace(spelling, **chosen) if chosen else spelling

    def ruled(self, rules: Rules) -> Rules:
        """Return the rules with this edit's choices laid over them."""
        chosen = {name: value for name in RULE_FIELDS if (value := getattr(self, name)) is not None}
        return rules.edited(**chosen) if chosen else rules

    def apply(self, column: Column) -> Column:
        """Return the column with this edit laid over it. No row is read: only a check shows the effect on them."""
        chosen = self.given()
        own = {
            name: value for name, value in chosen.items() if name not in _SPELLING_FIELDS and name not in RULE_FIELDS
        }
        if self.kind == NO_KIND:
            own["kind"] = ""
        if self.primary_key:
            own.setdefault("nullable", False)
        declared = frozenset(chosen).difference(RULE_FIELDS)  # Nothing but a person ever sets a rule.
        spelling, rules = self.spelled(column.spelling), self.ruled(column.rules)
        return replace(column, **own, spelling=spelling, rules=rules, declared=declared)


NO_EDIT = Edit()


@dataclass(frozen=True)
class DriftPolicy:
    """What may change by itself when a file differs from its table. By default columns are added and types widen.

    An empty field leaves the choice to the wider policy, as a table's does to its team's.
    """

    new_columns: str = ""
    types: str = ""

    def __post_init__(self) -> None:
        for setting, choices in DRIFT_CHOICES.items():
            if getattr(self, setting) not in ("", *choices):
                raise Refusal(Problem("wrong-policy", f"Choose one of {', '.join(choices)}.", setting=setting))

    def __or__(self, narrower: "DriftPolicy") -> "DriftPolicy":
        return DriftPolicy(narrower.new_columns or self.new_columns, narrower.types or self.types)

    def may_widen(self, column: Column, field: str) -> bool:
        """Tell whether a column's `type` or `nullable` may give way to a file. What a person set never does."""
        return (column.drift or self.types) != "reject" and field not in column.declared


@dataclass(frozen=True)
class Learned:
    """What a table's earlier files showed of a column. It ranks below a person's edit."""

    reading: Reading
    may_widen: bool = False
    is_empty: bool = False
    """The column has never held a value, so with `may_widen` it takes its first real type."""
    is_own_mark: bool = True
    """The decimal mark was shown by files of this kind. One that others showed may come from another country."""


@dataclass(frozen=True, kw_only=True)
class ColumnSpec:
    """How one column of a file is to be read. A field that is None is left to the file's values."""

    key: str
    header: str
    name: str | None = None
    include: bool = True
    nullable: bool | None = None
    primary_key: bool = False
    table_key: str = ""
    """The key of the table's column that it was matched to, if any."""
    is_mapped: bool = False
    """A person chose that column, which the header alone would not have matched."""
    is_in_file: bool = True
    """False for a column that is only expected. A JSON key may first appear after the sample."""
    needs_proof: bool = False
    """Only its values or a person's word can settle its decimal mark or date order, as in a download of bad rows."""
    declared: Edit | None = None
    learned: Learned | None = None
    rules: Rules = NO_RULES
    """The rules of the table's column, with the declared ones on top. A remembered recipe has none."""
    lineage: tuple[str, ...] = ()
    """In a remembered recipe, the columns that steps made this one from, as `memory.lineage_of` names them."""

    def reads_like(self, other: "ColumnSpec") -> bool:
        """Tell whether both read a column in the same way, whether it was found in the file or only expected."""
        return replace(other, header=self.header, is_in_file=self.is_in_file) == self

    def edited(self, edit: Edit | None) -> "ColumnSpec":
        """Return the spec with a person's edit laid over it. A column of the table keeps its physical name."""
        if edit is None:
            return self
        return replace(
            self,
            declared=edit,
            rules=edit.ruled(self.rules),
            name=self.name if self.learned or edit.name is None else edit.name,
            include=self.include if edit.include is None else edit.include,
            nullable=(False if edit.primary_key else self.nullable) if edit.nullable is None else edit.nullable,
            primary_key=self.primary_key if edit.primary_key is None else edit.primary_key,
        )


Edits = Mapping[str, Edit]
"""The edits by column key, which is why they still apply when the file is read with other settings."""

_SPELLING_FIELDS = {each.name for each in fields(Spelling)}
