"""The first rows of the table to be, typed as the edits have them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl
from django.utils.safestring import SafeString

from ingest.column_types import parse
from ingest.fixes import RowId
from ingest.problems import Problem, Refusal
from ingest.recipe.sources import InputFiles
from ingest.schema import Column
from ingest.types import NUMBERS
from scrydon.governance import DENY, ColumnVisibility, apply_masks
from scrydon.tables.blocking import Blocklist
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
    level, first = draft.level, _without_erased(_with_fixes(first, state), state)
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


def _with_fixes(first: FirstRows, state: DraftState) -> FirstRows:
    """Return the first rows with the values that were typed over theirs, and without those that are left out."""
    applied = state.checked.applied_fixes if state.all_rows_checked else []
    places: Counter[int] = Counter()
    positions: dict[RowId, int] = {}
    for position, number in enumerate(first.numbers):
        positions[RowId(number, places[number])] = position
        places[number] += 1
    if not (fixes := [fix for fix in applied if fix.at in positions]):
        return first
    rows, misfits = first.rows, first.misfits
    for column, name in zip(first.columns, rows.columns, strict=True):
        if own := [fix for fix in fixes if fix.key == column.key]:
            at, typed = [positions[fix.at] for fix in own], pl.Series([fix.new for fix in own], dtype=pl.String)
            values, failed = parse(typed, state.findings.reading_of(column))
            still_wrong = typed.clear(len(own)) if failed is None else typed.set(~failed, None)
            picks = pl.int_range(rows.height, eager=True).scatter(at, [rows.height + n for n in range(len(own))])
            rows = rows.with_columns(pl.concat([rows[name], values]).gather(picks))
            misfits = misfits.with_columns(pl.concat([misfits[name], still_wrong]).gather(picks))
    left_out = {positions[fix.at] for fix in fixes if fix.leaves_row_out}
    kept = pl.Series([position not in left_out for position in range(rows.height)])
    return _only(first._replace(rows=rows, misfits=misfits), kept)


def _without_erased(first: FirstRows, state: DraftState) -> FirstRows:
    """Return the first rows without those of erased people, which are never stored."""
    if not state.latest.findings.erased:
        return first
    blocked = Blocklist.of(state.draft.team_id)
    return _only(first, ~(blocked.matches(first.rows) | blocked.matches(first.misfits)))


def _only(first: FirstRows, kept: pl.Series) -> FirstRows:
    numbers = pl.Series(first.numbers).filter(kept).to_list()
    return FirstRows(first.columns, first.rows.filter(kept), first.misfits.filter(kept), numbers)


def _first_rows(state: DraftState, keys: set[str]) -> FirstRows | None:
    """Return the first rows. In a text file only these columns are typed, which keeps a wide one quick."""
    draft = state.draft
    if previews.needs_worker(draft):
        return FirstRows.kept(state.check) if state.check else None
    if state.latest.findings.erased:  # Any column may be the one that tells whose row it is.
        keys = keys | {column.key for column in state.findings.schema.included}
    files = InputFiles(draft.input_files)
    recipe = previews.recipe_of(draft, files, state.latest)
    # A column's reading may rest on the other columns, so it is taken from the latest result wherever that still holds.
    known = [each for each in state.proposal.schema.included if each.key in keys and each.key not in state.unchecked]
    return FirstRows.read(draft, files, recipe, known, keys)
