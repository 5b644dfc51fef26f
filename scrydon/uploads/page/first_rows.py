"""The first rows of the table to be, typed as the edits have them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.utils.safestring import SafeString

from ingest.problems import Problem, Refusal
from ingest.recipe.sources import InputFiles
from ingest.schema import Column
from ingest.types import NUMBERS
from scrydon.governance import DENY, ColumnVisibility, apply_masks
from scrydon.tables.views.grid import cells_of
from scrydon.uploads import previews
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.previews import FirstRows
from scrydon.uploads.state import DraftState


@dataclass(frozen=True)
class RowsPreview:
    """The first rows as HTML, each with its number in the file."""

    columns: Sequence[Column] = ()
    rows: list[tuple[int, SafeString]] = field(default_factory=list)
    withheld: int = 0
    problems: Sequence[Problem] = ()

    numbers = NUMBERS

    @property
    def headings(self) -> list[tuple[str, Column]]:
        """Return each column with its token, by which the page finds the one whose field has the focus."""
        return [(token_of(column.key), column) for column in self.columns]


def preview_rows(state: DraftState, wanted: Sequence[Column], role: str) -> RowsPreview | None:
    """Return the first rows of these columns, through the masks of `role` if one is given.

    The result is None while a worker has yet to read them.
    """
    draft = state.draft
    if not any(column.include for column in wanted):
        return RowsPreview()
    try:
        visibility = ColumnVisibility.as_role(role) if role else ColumnVisibility(())
        first = _first_rows(state, {column.key for column in wanted})
    except Refusal as refusal:
        return RowsPreview(problems=refusal.problems)
    if first is None:
        return None
    level = draft.level
    # While a name is wrong, the rows go by another.
    named = zip(first.columns, first.rows.columns, strict=True)
    sampled = {column.key: replace(column, name=name) for column, name in named}
    columns = [replace(c, name=sampled[c.key].name, type=sampled[c.key].type) for c in wanted if c.key in sampled]
    values = apply_masks(first.rows, columns, visibility, level=level, key=draft.pk.bytes)
    shown = [column for column in columns if visibility.mask(column, level) != DENY]
    cells = [
        cells_of(column, values[column.name], masked=False, misfits=first.misfits[column.name])
        if visibility.in_clear(column, level)
        else cells_of(column, values[column.name], masked=True)
        for column in shown
    ]
    rows = [(number, SafeString("".join(row))) for number, *row in zip(first.numbers, *cells, strict=True)]
    return RowsPreview(shown, rows, withheld=len(columns) - len(shown))


def _first_rows(state: DraftState, keys: set[str]) -> FirstRows | None:
    """Return the first rows. In a text file only these columns are typed, which keeps a wide one quick."""
    draft = state.draft
    if previews.needs_worker(draft):
        return FirstRows.kept(state.check) if state.check else None
    files = InputFiles(draft.input_files)
    recipe = previews.recipe_of(draft, files, state.latest)
    # A column's reading may rest on the other columns, so it is taken from the latest result wherever that still holds.
    known = [each for each in state.proposal.schema.included if each.key in keys and each.key not in state.unchecked]
    return FirstRows.read(draft, files, recipe, known, keys)
