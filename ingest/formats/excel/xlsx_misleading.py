"""Finds the cells of an xlsx sheet whose stored value would mislead: uncalculated zeros, and raised digits."""

import re

import polars as pl

from ingest.formats.excel.raised_text import SUPERSCRIPT, read_raised, runs_of
from ingest.formats.excel.sheet import FOOTNOTE, UNSAVED, Sheet
from ingest.formats.excel.xlsx_markup import CELL, FORMULA, column_of, matches, with_positions

_ZERO_FORMULA = rf"{CELL}>\s*{FORMULA}<v>0</v>"
_CALCULATED_FORMULA = rf"{FORMULA}<v>(?:[^0<]|0[^<])"
_ARRAY_FORMULA = r'\sref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"'
_SHARED_STRING = rf'{CELL}\st="s"[^>]*>\s*<v>[0-9]+</v>'
_INLINE_RUNS = rf"{CELL}>\s*<is>\s*<r>(?s:.*?)</is>"


class MisleadingCells:
    """The misleading cells that have been found in a sheet's XML, to be corrected in the sheet that calamine reads.

    A library such as XlsxWriter saves 0 for every formula, and asks for the workbook to be calculated on opening. Such
    a zero is no result. One formula with another value shows that the sheet was calculated, and its zeros are true.
    """

    def __init__(self, raised_strings: dict[str, str], asks_to_be_calculated: bool) -> None:
        self._raised_strings = raised_strings
        self._raised: list[pl.DataFrame] = []
        self._may_be_uncalculated = asks_to_be_calculated
        self._zeros: list[pl.Series] = []

    def gather(self, markup: pl.Series) -> None:
        """Search the next piece of the sheet's XML."""
        if self._may_be_uncalculated and markup.str.contains("<f", literal=True).item():
            self._may_be_uncalculated = not markup.str.contains(_CALCULATED_FORMULA).item()
            self._zeros.append(matches(markup, _ZERO_FORMULA))
        if self._raised_strings:
            found = matches(markup, _SHARED_STRING)
            runs = found.str.extract("<v>([0-9]+)").replace_strict(self._raised_strings, default=None)
            self._raised.append(with_positions(found.filter(runs.is_not_null())).with_columns(markup=runs.drop_nulls()))
        if markup.str.contains("superscript", literal=True).item():
            found = matches(markup, _INLINE_RUNS)
            self._raised.append(with_positions(found.filter(found.str.contains(SUPERSCRIPT))))

    def applied_to(self, sheet: Sheet) -> Sheet:
        """Correct the sheet's misleading cells, mark those that deserve a notice, and return it."""
        if self._may_be_uncalculated and self._zeros:
            zeros = _with_array_cells(with_positions(pl.concat(self._zeros)), sheet)
            sheet.overwrite(zeros.with_columns(text=pl.lit(None, pl.String)))
            sheet.mark(UNSAVED, zeros)
        if self._raised:
            cells = pl.concat(self._raised)
            readings = [(markup, *read_raised(runs_of(markup))) for markup in cells["markup"].unique()]
            schema = {"markup": pl.String, "text": pl.String, "had_footnote": pl.Boolean}
            cells = cells.join(pl.DataFrame(readings, schema, orient="row"), on="markup").drop_nulls("text")
            sheet.overwrite(cells)
            sheet.mark(FOOTNOTE, cells.filter("had_footnote"))
        return sheet


def _with_array_cells(formulas: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """Return the places of the formulas, and of the zeros in the other cells that an array formula among them fills."""
    places = [formulas.select("row", "column")]
    for markup in formulas["markup"].filter(formulas["markup"].str.contains('t="array"', literal=True)):
        if area := re.search(_ARRAY_FORMULA, markup):
            top, bottom = max(int(area[2]) - 1, 0), int(area[4])
            for position in range(column_of(area[1]), min(column_of(area[3]) + 1, len(sheet.columns))):
                rows = (sheet.columns[position][top:bottom] == "0").arg_true().cast(pl.Int64) + top
                places.append(rows.to_frame("row").with_columns(column=pl.lit(position, pl.Int64)))
    return pl.concat(places).unique()
