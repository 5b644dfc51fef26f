"""What one reader sees, and the function that every value passes on its way to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Self, TypeVar

import polars as pl

from ingest.column_rules import HOLDING_VALUES, NO_RULES, RuleWarning
from ingest.conditions import names_in
from ingest.options import Options
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.types import PLAIN, STRING
from scrydon.governance.levels import AUDIENCES, OUTSIDER, PUBLIC, mask_for
from scrydon.governance.masks import CLEAR, DENY, masked, stricter

if TYPE_CHECKING:
    from scrydon.accounts.models import Team, User

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


@dataclass(frozen=True)
class ColumnVisibility:
    """What one reader sees of a team's columns. In each method, `level` is that of the columns' table."""

    roles: tuple[str, ...]
    """The reader gets the strictest mask of these roles. The operator has none, and sees everything."""
    is_filtered: bool = False
    """The reader gets only some of the table's rows. The values in its steps and rules may come from the others."""

    @classmethod
    def of(cls, actor: "User | None", team: "Team") -> Self:
        """Return the visibility of a person in a team, or with None that of the operator."""
        if actor is None:
            return cls(())
        role = team.role_of(actor)
        return cls((role.slug if role else OUTSIDER,))

    @classmethod
    def as_role(cls, role: str) -> Self:
        """Return the visibility of anyone who has this role."""
        return cls(()).viewing_as(role)

    def viewing_as(self, role: str) -> Self:
        """Return what that role sees, but never more than this reader does."""
        if role not in AUDIENCES:
            raise Refusal(Problem("unknown-role", f"View as one of {', '.join(AUDIENCES)}.", setting="view_as"))
        return replace(self, roles=(*self.roles, role))

    @property
    def is_outside(self) -> bool:
        """Tell whether the reader is outside the team, or is viewing as someone who is."""
        return OUTSIDER in self.roles

    def mask(self, column: Column, level: str = PUBLIC) -> str:
        """Return the mask through which the reader sees the column."""
        return reduce(stricter, (mask_for(column, level, role) for role in self.roles), CLEAR)

    def in_clear(self, column: Column, level: str = PUBLIC) -> bool:
        """Tell whether the reader sees the column with no mask."""
        return self.mask(column, level) == CLEAR

    def columns(self, columns: Iterable[Column], level: str = PUBLIC) -> tuple[Column, ...]:
        """Return the columns that are not withheld, each with the type that its mask gives it."""
        columns = tuple(columns)
        return tuple(
            column if mask == CLEAR else replace(column, type=STRING, spelling=PLAIN, nullable=True, rules=NO_RULES)
            for column in self.with_rules_masked(columns, columns, level)
            if (mask := self.mask(column, level)) != DENY
        )

    def with_rules_masked(
        self, columns: Iterable[Column], protected: Sequence[Column], level: str = PUBLIC
    ) -> tuple[Column, ...]:
        """Return the columns without the rules that may quote a value which is hidden from the reader.

        `protected` holds all the table's columns, under the protection that is in force. Someone outside the team
        is not told of a reference either, since it names another of its tables.
        """
        columns = tuple(columns)
        if not any(column.rules for column in columns):
            return columns
        masked = {column.name.lower() for column in protected if not self.in_clear(column, level)}

        def shown(column: Column) -> Column:
            hidden = ["references"] if self.is_outside else []
            if self.is_filtered or column.name.lower() in masked:
                hidden += HOLDING_VALUES
            elif not masked.isdisjoint(names_in(column.rules.condition)):
                hidden.append("condition")
            return replace(column, rules=column.rules.hiding(*hidden))

        return tuple(shown(column) if column.rules else column for column in columns)

    def warnings(self, warnings: Iterable[RuleWarning], protected: Sequence[Column]) -> list[RuleWarning]:
        """Return the warnings that count nothing masked. `protected` is as in `with_rules_masked`."""
        shown = {c.name: c.rules for c in self.with_rules_masked(protected, protected) if self.in_clear(c)}
        is_all_clear = len(shown) == len(protected)  # After a purge, it is not known which columns a condition read.
        return [
            each
            for each in warnings
            if each.column in shown and (is_all_clear or each.rule != "condition" or shown[each.column].condition)
        ]

    def withheld(self, columns: Iterable[Column], level: str = PUBLIC) -> set[str]:
        """Return the physical names of the columns that the reader may not know of."""
        return {column.name for column in columns if self.mask(column, level) == DENY}

    def problems(self, problems: Iterable[Problem], columns: Iterable[Column], level: str = PUBLIC) -> list[Problem]:
        """Return problems about stored values without the rows, values and names that are hidden from the reader."""
        masks = {name: mask for c in columns if (mask := self.mask(c, level)) != CLEAR for name in (c.name, c.key)}
        return [_guarded(problem, masks.get(problem.column or "", CLEAR)) for problem in problems]


def apply_masks(
    frame: Frame, columns: Sequence[Column], visibility: ColumnVisibility, *, level: str = PUBLIC, key: bytes
) -> Frame:
    """Return the frame's columns, by physical name, as the reader sees them. Any other column is left out."""
    masks = {column.name: visibility.mask(column, level) for column in columns}
    shown = {name: mask for name, mask in masks.items() if mask != DENY}
    return frame.with_columns(masked(name, mask, key) for name, mask in shown.items() if mask != CLEAR).select(*shown)


def without_names(options: Options) -> Options:
    """Return the settings without those that name columns, since a column may be withheld from a reader."""
    return replace(options, infer_columns=(), expand=(), lists=(), file_name_column=None, sheet_name_column=None)


def _guarded(problem: Problem, mask: str) -> Problem:
    if mask == CLEAR:
        return problem
    if mask == DENY:
        return Problem(
            "withheld-column", "This affects a column that is withheld from you.", "Ask an owner to do this."
        )
    if problem.code == "open-question":  # Its fix spells out what the value would mean.
        problem = replace(problem, fix="Ask someone who sees the column unmasked.")
    return replace(problem, row=None, value=None)
