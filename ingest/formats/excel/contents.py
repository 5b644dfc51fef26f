"""Lists the tables on every sheet of a workbook, and tells a cover or contents sheet from a sheet of data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ingest.formats.excel.refusals import refuse_if_damaged
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.sheet_table import SheetTable
from ingest.formats.excel.workbook import Workbook
from ingest.layout import Layout
from ingest.layout.kinds import is_typed
from ingest.options import Options
from ingest.outline import FoundTable
from ingest.problems import Refusal

_FRONT_NAME = re.compile(
    r"(?i)[\W\d_]*(cover|front|title|(table of )?contents?|toc|index|read ?me|about|intro(duction)?|notes?"
    r"|info(rmation)?|instructions?|metadata|definitions|disclaimer|legend|inhalt\w*|deckblatt|sommaire|índice"
    r"|portada|inhoud|目次)([ _]?(sheet|page))?[\W\d_]*"
)
_MOST_FRONT_ROWS = 100
_MOST_COVER_ROWS = 12
_MOST_SURVEYED_BYTES = 100 * 1024 * 1024
"""Each sheet that is looked at may cost as much as the whole workbook, since its texts are shared by all sheets."""
_FEWEST_SURVEYED_SHEETS = 3


@dataclass(frozen=True)
class _SheetSummary:
    tables: tuple[FoundTable, ...]
    is_front_matter: bool


class Contents:
    """The sheets that have data. Each is surveyed once, when it is first asked about."""

    def __init__(self, workbook: Workbook, options: Options) -> None:
        self.workbook = workbook
        self.filled = [name for name in workbook.sheets if workbook.has_data(name)]
        self._options = Options(keep=options.keep)
        self._summaries: dict[str, _SheetSummary] = {}
        self._held: tuple[str, Sheet, bool] | None = None

    def start_of(self, name: str) -> tuple[Sheet, bool]:
        """Return a sheet, or the first rows of a long one, and whether it is whole. The last one is kept."""
        if self._held is None or self._held[0] != name:
            with refuse_if_damaged():
                start = self.workbook.read_start(name)
                self._held = name, start or self.workbook.read(name), start is None
        return self._held[1:]

    @cached_property
    def likeliest(self) -> str:
        """Return the first visible sheet that is no cover or list of contents, if there is such a sheet."""
        visible = [name for name in self.filled if self.workbook.sheets[name]] or self.filled
        if len(visible) == 1:
            return visible[0]
        return next((name for name in visible if not self._summary(name).is_front_matter), visible[0])

    def tables(self, name: str, own: Sequence[FoundTable]) -> tuple[FoundTable, ...]:
        """Return the tables of every sheet, the likeliest first, given those of the sheet that is read."""
        most = max(_FEWEST_SURVEYED_SHEETS, _MOST_SURVEYED_BYTES // max(self.workbook.size, 1))
        summaries = {}
        for count, other in enumerate(self.filled):
            if other == name:
                summaries[other] = _SheetSummary(tuple(own), is_front_matter=False)
            elif count < most or other in self._summaries:
                summaries[other] = self._summary(other)
            else:
                summaries[other] = _unread(other)
        self._held = None

        def rank(sheet: str) -> tuple[bool, bool, bool]:
            return sheet != self.likeliest, summaries[sheet].is_front_matter, not self.workbook.sheets[sheet]

        return tuple(table for sheet in sorted(summaries, key=rank) for table in summaries[sheet].tables)

    def _summary(self, name: str) -> _SheetSummary:
        if name not in self._summaries:
            try:
                sheet, is_whole = self.start_of(name)
                table = SheetTable.of(sheet, self._options, self.workbook.declared_tables(name), is_whole=is_whole)
            except Refusal:  # It is told if the sheet is chosen, and must not keep another from being read.
                self._summaries[name] = _unread(name)
            else:
                is_front, found = self._is_front_matter(name, table), table.found.outline(name).tables
                tables = tuple(replace(each, is_read=False, is_front_matter=is_front) for each in found)
                self._summaries[name] = _SheetSummary(tables, is_front)
        return self._summaries[name]

    def _is_front_matter(self, name: str, table: SheetTable) -> bool:
        """Tell whether a sheet is a cover, a list of contents or a page of notes."""
        layout, rows = table.layout, table.found.table.found.rows
        if rows is None or rows > _MOST_FRONT_ROWS or self.workbook.declared_tables(name):
            return False
        typed = sum(map(is_typed, layout.kinds))
        if _FRONT_NAME.fullmatch(name):
            return typed < 2 or rows <= 1
        texts = [cell.casefold() for column in table.sheet.columns for cell in column.drop_nulls()]
        return (not layout.amounts and typed < 2 and self._names_other_sheets(name, texts)) or _is_cover(
            layout, rows, texts
        )

    def _names_other_sheets(self, name: str, texts: list[str]) -> bool:
        """Tell whether a sheet's texts name most other sheets, as a list of contents does."""
        others = {other.casefold() for other in self.filled if other != name}
        named = {other for other in others if any(re.match(rf"{re.escape(other)}\b", text) for text in texts)}
        return 2 * len(named) > len(others)


def _is_cover(layout: Layout, rows: int, texts: list[str]) -> bool:
    """Tell whether a sheet has only phrases, or a title and a few lines such as `Prepared by, Finance`."""
    has_values = any(map(is_typed, layout.kinds))
    if layout.full <= 1:
        return not has_values and 2 * sum(" " in text for text in texts) >= len(texts)
    has_title = bool(layout.titles) or not layout.header_rows or not all(each.header for each in layout.fields)
    is_pairs = len(layout.columns) == 2 and has_title and not (has_values and layout.header_rows)
    return is_pairs and rows <= _MOST_COVER_ROWS


def _unread(name: str) -> _SheetSummary:
    return _SheetSummary((FoundTable(sheet=name, range="", rows=None, columns=0),), is_front_matter=False)
