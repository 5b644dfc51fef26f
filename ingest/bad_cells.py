"""Bad rows cell by cell, as a person needs them in order to mend them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from ingest import parts
from ingest.blocks import UNKNOWN_CELL
from ingest.findings import Cause, Findings
from ingest.fixes import MOST_FIXES, WHOLE_LINE, Fix, RowId
from ingest.storage import StoragePath

if TYPE_CHECKING:
    from ingest.typed_lines import LineFormat


@dataclass(frozen=True)
class BadRow:
    """A bad row, whole."""

    at: RowId
    source: str
    """The file or sheet, where several are read as one."""
    cells: dict[str, str | None]
    """The cells as they are written, by key. There are none if the row could not be split."""
    text: str | None
    """The text of a row that could not be split."""
    faults: dict[str, str]
    """What is wrong with each faulty cell, by key. The key is empty for a row that could not be split."""
    moved: dict[str, tuple[int, str]]
    """For each faulty cell that a step has moved, the row and the header that it has in the file."""

    line_format: "LineFormat | None" = None
    """For a row that could not be split, how to split a line that is typed over it, if that can be done."""

    @property
    def unknown(self) -> list[str]:
        """The keys of the cells whose value a step could not tell. The row stays bad until each is typed over."""
        return [key for key, message in self.faults.items() if message == UNKNOWN_CELL.message]

    def has(self, fix: Fix) -> bool:
        """Tell whether the row has the fix's old value in the fix's column."""
        if self.line_format:
            return fix.key == WHOLE_LINE and self.text == fix.old
        return fix.key in self.cells and self.cells[fix.key] == fix.old

    def typed_over(self, fix: Fix) -> "BadRow":
        """Return the row with the new value of a fix that it `has`. Raise a Refusal for a line that does not fit."""
        if self.line_format:
            cells = self.line_format.cells(fix.new or "", self.at.row)
            return replace(self, cells=cells, text=None, faults={}, line_format=None)
        faults = {key: message for key, message in self.faults.items() if key != fix.key}
        return replace(self, cells=self.cells | {fix.key: fix.new}, faults=faults)


@dataclass(frozen=True)
class BadRows:
    """The bad rows that a check left in its folder, except those in `without`."""

    folder: StoragePath
    findings: Findings
    without: Collection[RowId] = ()
    may_retype_lines: bool = True
    """False for someone who may not see the text of a row that could not be split."""

    def count(self) -> int:
        """Return the number of rows. It is less than the findings say once some have been erased from the files."""
        count: int = self._problems().select(parts.ROW_ID).unique().select(pl.len()).collect(engine="streaming").item()
        return count

    def page(self, offset: int, limit: int, cause: Cause | None = None) -> list[BadRow]:
        """Return some of the rows, in the file's order. With a cause, only those that are bad for it count."""
        problems = self._problems()
        if cause:
            problems = problems.filter(pl.col("code") == cause.first.code, pl.col("key") == cause.key)
        enough = problems.head((offset + limit) * max(len(self.findings.causes), 1))
        return self.named(_ids(enough.select(parts.ROW_ID).unique(maintain_order=True).slice(offset, limit)))

    def named(self, ids: Collection[RowId]) -> list[BadRow]:
        """Return those of these rows that are bad, in the file's order."""
        from ingest.typed_lines import LineFormat

        if not ids:
            return []
        last = max((each.origin, each.row) for each in ids)
        near = tuple(part for part in self.findings.parts if (part.origin.index, part.first_row) <= last)
        findings, keys = replace(self.findings, parts=near), [column.key for column in self.findings.schema.columns]
        faults: dict[RowId, dict[str, str]] = {}
        moved: dict[RowId, dict[str, tuple[int, str]]] = defaultdict(dict)
        headers = {column.key: column.header for column in findings.schema.columns}
        problems = parts.only_rows(replace(self, findings=findings)._problems(), ids)
        for each in problems.collect().iter_rows(named=True):
            faults.setdefault(_id_of(each), {})[each["key"]] = each["message"]
            if (each["cell_row"], each["column"]) != (each["row"], headers.get(each["key"])):
                moved[_id_of(each)][each["key"]] = each["cell_row"], each["column"]
        rows = parts.only_rows(parts.read_bad_rows(self.folder, findings), faults).collect()
        return [
            BadRow(
                at,
                each["source"],
                dict(zip(keys, each["cells"] or (), strict=False)),
                each["text"],
                faults[at],
                moved[at],
                LineFormat.of(self.findings, each["text"]) if each["text"] and self.may_retype_lines else None,
            )
            for each in rows.iter_rows(named=True)
            for at in [_id_of(each)]
        ]

    def numbered(self, rows: Collection[int]) -> list[BadRow]:
        """Return the bad rows that have these numbers. Several files, or a step, can give one number to several."""
        return self.named(set(_ids(self._problems().filter(pl.col("row").is_in(list(rows))).select(parts.ROW_ID))))

    def fixes_like(self, fix: Fix) -> list[Fix]:
        """Return the same fix for each faulty cell of its column that has its old value, up to one past the limit."""
        alike = self._problems().filter(pl.col("key") == fix.key, pl.col("value").eq_missing(fix.old))
        return [replace(fix, at=at) for at in _ids(alike.select(parts.ROW_ID).head(MOST_FIXES + 1))]

    def count_like(self, fixes: Iterable[Fix]) -> dict[tuple[str, str | None], int]:
        """Return how many faulty cells have the column and the old value of each fix, by that key and value."""
        wanted = pl.LazyFrame(
            list({(fix.key, fix.old) for fix in fixes}), {"key": pl.String, "value": pl.String}, orient="row"
        )
        alike = self._problems().join(wanted, on=["key", "value"], how="semi", nulls_equal=True)
        return {(key, value): count for key, value, count in alike.group_by("key", "value").len().collect().rows()}

    def _problems(self) -> pl.LazyFrame:
        problems = parts.read_problems(self.folder, self.findings).with_columns(pl.col("key").fill_null(""))
        return parts.without_rows(problems, self.without)


def _ids(rows: pl.LazyFrame) -> list[RowId]:
    return [_id_of(each) for each in rows.collect(engine="streaming").iter_rows(named=True)]


def _id_of(row: dict[str, int]) -> RowId:
    return RowId(row["row"], row["place"], row["origin"])
