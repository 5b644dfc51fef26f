"""A recipe says how a file becomes a table: how to read it, which steps to apply, and what becomes of each column.

A table keeps one recipe for each source, that is, for each kind of file that feeds it. `sources` finds the source of a
file, `resolve` makes the recipe to run from that and from a person's choices, and `drift` compares the result with the
table. This module has the data that they share.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from ingest.blocks import Reader
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Problem
from ingest.recipe.places import Place
from ingest.schema import NO_EDIT, ColumnSpec, DriftPolicy, Edit, Schema
from ingest.steps import STEP_SETTINGS, AnyStep, steps_in_settings
from ingest.steps.running import with_steps


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a person says about reading a file."""

    options: Options = field(default_factory=Options)
    steps: tuple[AnyStep, ...] | None = None
    """None leaves the steps as the file's source has them."""
    edits: dict[str, Edit] = field(default_factory=dict)
    """By column key. An edit that gives the name of one of the table's columns maps the file's column to it."""

    def edited(self, edits: dict[str, Edit]) -> Self:
        """Return these choices with more edits laid over them."""
        return replace(self, edits=self.edits | {key: self.edits.get(key, NO_EDIT) | new for key, new in edits.items()})

    def over(self, lower: "Choices") -> Self:
        """Return these choices, with the `lower` ones wherever these say nothing."""
        # A sheet's name outranks `all_sheets`, but not one that comes from below.
        below = lower.options.without("sheet") if self.options.all_sheets else lower.options
        options = self.options.with_defaults(**below.given())
        steps = lower.steps if self.steps is None else self.steps
        return replace(self, options=options, steps=steps, edits=lower.edits).edited(self.edits)

    def without(self, lower: "Choices") -> Self:
        """Return these choices less all that they merely have from the `lower` ones. This undoes `over`."""
        options = self.options.without(
            *(n for n, value in lower.options.given().items() if getattr(self.options, n) == value)
        )
        theirs = {key: edit.given().items() for key, edit in lower.edits.items()}
        own = {
            key: dict(each for each in edit.given().items() if each not in theirs.get(key, ()))
            for key, edit in self.edits.items()
        }
        edits = {key: Edit(**given) for key, given in own.items() if given}
        return replace(self, options=options, steps=None if self.steps == lower.steps else self.steps, edits=edits)


@dataclass(frozen=True)
class KnownExport:
    """A file that the table gave out."""

    format: str
    raw: bool
    columns: tuple[tuple[str, str], ...]
    """The header and the type of each."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How one file becomes a table: its settings, its steps and a spec for each column."""

    read: Options = field(default_factory=Options)
    """The reading settings that a person set. The others are detected afresh in each file."""
    defaults: Options = field(default_factory=Options)
    """The settings that the table calls for where a person has set none. They are not remembered."""
    steps: tuple[AnyStep, ...] = ()
    columns: tuple[ColumnSpec, ...] = ()

    detected: Options = field(default_factory=Options)
    """All the settings that were in force for the source's last file."""
    place: Place | None = None
    """What the range in `read` meant when a person gave it."""
    sheets: tuple[str, ...] = ()
    """The sheets of the source's last file that were not empty."""
    expected: tuple[str, ...] = ()
    """The headers that the steps gave for earlier files."""
    earlier: tuple[str, ...] = ()
    """The hashed keys of the columns of the source's last file, if a step turned some of them into rows."""
    made: tuple[str, ...] = ()
    """The headers that the steps give, and that the file itself lacks."""
    per_cent: tuple[str, ...] = ()
    """The physical names of the columns that the source's files have shown as per cent."""
    left_out: tuple[str, ...] = ()
    """The source's columns that a person kept out of the table, as `memory.lineage_of` names them."""
    declined: tuple[str, ...] = ()
    """The suggested mappings that a person said no to, as `memory.pair_mark` names them."""

    own_file: Literal["", "export", "edited export", "bad rows", "through a link"] = ""
    """Set if the file is no source's, and so is not remembered: the table gave it out, or asked for it by a link."""
    needs_proof: bool = False
    """The rows may be from any of the table's files, so neither the table nor the delimiter says how to read them."""
    has_table_shape: bool = False
    """The file has the columns that its source's steps would make, so it is read without them."""
    export: KnownExport | None = None
    is_guarded: bool = False
    """An apostrophe before a formula was put there by an export, and is no part of the value."""
    problems: tuple[Problem, ...] = ()
    """Why the file's columns do not suit the table. Such a recipe can only be run on the sample."""

    @property
    def by_key(self) -> dict[str, ColumnSpec]:
        """The columns' specs, by key."""
        return {spec.key: spec for spec in self.columns}

    @property
    def keys_in_file(self) -> set[str]:
        """The keys of the columns that the file has, without those that are only expected."""
        return {spec.key for spec in self.columns if spec.is_in_file}

    def lacks_columns_of(self, schema: Schema) -> bool:
        """Tell whether the table has a column that none of the file's goes into."""
        matched = {spec.table_key for spec in self.columns if spec.is_in_file}
        return any(column.key not in matched for column in schema.included)

    @property
    def primary_key(self) -> tuple[ColumnSpec, ...]:
        """The columns of the primary key."""
        return tuple(spec for spec in self.columns if spec.primary_key and (spec.is_in_file or not spec.table_key))

    @property
    def edits(self) -> dict[str, Edit]:
        """What a person declared, by column key."""
        return {spec.key: spec.declared for spec in self.columns if spec.declared}

    @property
    def all_steps(self) -> list[AnyStep]:
        """The steps in the order in which they run, beginning with those that settings stand for."""
        return [*steps_in_settings(self.read), *self.steps]

    def apply_steps(self, reader: Reader, *, whole_file: bool) -> Reader:
        """Return a reader of what the steps make. Its settings include those that stand for steps."""
        options = replace(reader.options, **{name: getattr(self.read, name) for name in STEP_SETTINGS})
        reader = replace(reader, options=options)
        return with_steps(reader, self.all_steps, whole_file=whole_file, expected=self.expected, earlier=self.earlier)


@dataclass(frozen=True, kw_only=True)
class TargetTable:
    """What the engine needs to know of the table that a file is going into."""

    schema: Schema
    recipes: tuple[Recipe, ...] = ()
    """One for each source, the most recently used first."""
    policy: DriftPolicy = field(default_factory=DriftPolicy)
    never_filled: Collection[str] = ()
    """The physical names of the columns that have never held a value."""
    has_uneven_masks: bool = False
    """Somebody sees less of one column than of another."""
    find_export: Callable[[InputFile], KnownExport | None] = lambda _: None
    has_exported: Callable[[str], bool] = lambda _: False
    """Tells whether the table has given out a file in this format, other than a raw CSV file."""

    @cached_property
    def filled(self) -> set[str]:
        """The physical names of the columns that have held a value."""
        return {column.name for column in self.schema.included}.difference(self.never_filled)
