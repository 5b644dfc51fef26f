"""A recipe's steps as one reader may see them. The values in a step are masked like the cells of its columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from ingest.problems import Problem, Refusal
from ingest.recipe import Recipe
from ingest.recipe.memory import lineage_of
from ingest.schema import Column
from ingest.steps import Step
from ingest.steps.fields import fields_of
from ingest.types import STRING
from scrydon.accounts.models import User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import RESTRICTED, under
from scrydon.governance.masks import CLEAR, DENY, REDACTED
from scrydon.tables.models import RecipeVersion, Table
from scrydon.tables.row_filters import visibility_in

WOULD_REVEAL = Problem(
    "step-would-reveal",
    "One of this table's steps writes values into the file that are masked for you.",
    "Ask an admin or an owner to load the file, or remove the step.",
)
_UNKNOWN = Column(key="", header="", name="", display_name="", type=STRING, classification=RESTRICTED)
"""Stands for a column that the table leaves out. It has no level, so its values count as restricted."""


@dataclass(frozen=True)
class ShownStep:
    """One step, through a reader's masks."""

    sentence: str
    step: Step | None
    """The step itself, unless it holds a value or names a column that is hidden from the reader."""
    values: tuple[tuple[str, str], ...] = ()
    """The label and the text of each field that holds values."""

    def __str__(self) -> str:
        return " ".join([self.sentence, *(f"{label}: {text}." for label, text in self.values)])


def shown_steps(recipe: Recipe, columns: Sequence[Column], visibility: ColumnVisibility) -> list[ShownStep]:
    """Return the steps of a remembered recipe. `columns` are the table's, each already under the table's level."""
    by_key = {column.key: column for column in columns}

    def masks_of(header: str) -> set[str]:
        """Return the reader's masks of the columns that get their values from the one with this header."""
        (name,) = lineage_of([header])
        specs = (spec for spec in recipe.columns if name in (*spec.lineage, *lineage_of([spec.key])))
        return {visibility.mask(by_key.get(spec.table_key, _UNKNOWN)) for spec in specs}

    def shown(step: Step) -> ShownStep:
        read, made = (list(map(masks_of, step.headers(holds))) for holds in ("columns", "headers"))
        masks = set[str]().union(*read, *made)
        if DENY in masks:
            return ShownStep("A step on a column that is withheld from you.", None)
        is_left_out = not all(read) or not masks
        if step.held_values() and (
            visibility.is_filtered or masks - {CLEAR} or (is_left_out and not visibility.in_clear(_UNKNOWN))
        ):
            return ShownStep(step.describe(), None, tuple((label, REDACTED) for label, _ in _values(step)))
        return shown_whole(step)

    return list(map(shown, recipe.steps))


def shown_whole(step: Step) -> ShownStep:
    """Return a step as it is shown to someone from whom nothing in it is hidden."""
    return ShownStep(step.describe(), step, _values(step))


def hidden_steps(table: Table | None, reader: User | None) -> dict[Step, ShownStep]:
    """Return those of a table's steps that the reader may not see whole, under the masks that it has now."""
    return _hidden_from(visibility_in(table, reader), table) if table else {}


def _hidden_from(visibility: ColumnVisibility, table: Table) -> dict[Step, ShownStep]:
    columns = [under(column, table.level) for column in table.schema.included]
    return hidden_among(table.recipes, table.recipe_versions.iterator(), columns, visibility)


def refuse_revealing_steps(steps: Iterable[Step], table: Table | None, uploader: User | None) -> None:
    """Raise a Refusal if one of the table's steps would write into a person's file a value that is masked for them.

    People see their own files in clear, so they could read the value there. Whoever added the step knows it already.
    A row filter is no reason to refuse: what a step writes into a person's own rows is theirs to read.
    """
    if table is None or uploader is None or not (inserting := [step for step in steps if step.inserted_texts()]):
        return
    hidden = _hidden_from(ColumnVisibility.of(uploader, table.team), table)
    if any(step in hidden and _author_of(step, table) != uploader.pk for step in inserting):
        raise Refusal(WOULD_REVEAL)


def _author_of(step: Step, table: Table) -> int | None:
    """Return the id of the person whose change first brought the step, or None if a purge has made that unknown."""
    history = table.recipe_versions.order_by("id").iterator()
    first = next(each for each in history if any(step in recipe.steps for recipe in each.recipes))
    version = first.versions.select_related("change").earliest("number")
    is_after_purge = table.versions.filter(number=version.number - 1, purged=True).exists()
    return None if is_after_purge else version.change.author_id


def hidden_among(
    recipes: Sequence[Recipe], history: Iterable[RecipeVersion], columns: Sequence[Column], visibility: ColumnVisibility
) -> dict[Step, ShownStep]:
    """Return the steps of these recipes that the reader may not see whole, each with what they see instead.

    The steps in the table's `history` count too, since a draft may have taken one over before the table gave it up.
    """

    def hidden_in(some: Iterable[Recipe]) -> dict[Step, ShownStep]:
        pairs = (zip(each.steps, shown_steps(each, columns, visibility), strict=True) for each in some)
        return {step: shown for each in pairs for step, shown in each if shown.step is None}

    present = {step for recipe in recipes for step in recipe.steps}
    former = hidden_in(each for version in history for each in version.recipes if not present.issuperset(each.steps))
    return {step: shown for step, shown in former.items() if step not in present} | hidden_in(recipes)


def _values(step: Step) -> tuple[tuple[str, str], ...]:
    held = ((each.label, getattr(step, each.name)) for each in fields_of(type(step)) if each.holds == "values")
    return tuple((label, _as_text(value)) for label, value in held if value)


def _as_text(held: object) -> str:
    """Return a value in quotes, a list of values, or a group of spellings as `"USA" ← "usa", "U.S.A."`."""
    if isinstance(held, tuple):
        return (", " if all(isinstance(each, str) for each in held) else "; ").join(map(_as_text, held))
    if isinstance(held, msgspec.Struct):
        return " ← ".join(map(_as_text, msgspec.structs.astuple(held)))
    return f'"{held}"'
