"""Reads xls and xlsb, whose times and earliest dates calamine alters.

A sheet that has any is read a second time, without its number formats, to get the numbers that it stores.
"""

import re
from io import BytesIO
from zipfile import ZipFile

import polars as pl

from ingest.formats.excel.cell_text import duration_text, from_days, leap_day_text
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.workbook import Workbook
from ingest.formats.serial_dates import EPOCH_1904, LEAP_DAY
from ingest.formats.unpacking import ZIP

# The XF records of an xls stand in a row: type, length, font, number format, and 16 more bytes (12 before Excel 97).
_STYLES = re.compile(rb"(?:\xe0\x00\x14\x00.{20}){2,}|(?:\xe0\x00\x10\x00.{16}){2,}", re.DOTALL)
# The lowest bit of the first Date1904 record of an xls, or WbProp record of an xlsb, is set in the 1904 date system.
_XLS_DATE_SYSTEM = re.compile(rb"\x22\x00\x02\x00([\x00\x01])\x00")
_XLSB_DATE_SYSTEM = re.compile(rb"\x99\x01[\x0c-\x7f](.)", re.DOTALL)
_DAY_BEFORE_LEAP_DAY = "1900-02-28"
_LONGEST_DURATION = 1000
"""A value of this many days or more is a date, even among times of day."""


class Xls(Workbook):
    """An xls or xlsb workbook."""

    @property
    def lists_merged_cells(self) -> bool:
        """Tell whether this is an xls, since looking for merged ranges fails in an xlsb that ends early."""
        return not self.data.startswith(ZIP)

    def read(self, name: str) -> Sheet:
        """Return a whole sheet, with its durations and early dates as the workbook shows them."""
        sheet = super().read(name)
        if _counts_from_1904(self.data):
            sheet.epoch = EPOCH_1904
        leap_days = {
            position
            for position, cells in enumerate(sheet.columns)
            if cells.str.starts_with(_DAY_BEFORE_LEAP_DAY).any()
        }
        if sheet.times or leap_days:
            stored = Workbook(_unformatted(self.data), self.size).read(name)
            for position in {*sheet.times, *leap_days}:
                _restore_times(sheet, position, stored.columns[position])
        if not self.data.startswith(ZIP) and not self.stored_values:
            from ingest.formats.excel.xls_formats import apply_formats  # Other workbooks need not wait for xlrd.

            apply_formats(sheet, self.data, name)
        return sheet


def _counts_from_1904(data: bytes) -> bool:
    """Tell whether a workbook uses the 1904 date system."""
    if data.startswith(ZIP):
        with ZipFile(BytesIO(data)) as archive:
            parts = [archive.read(name) for name in archive.namelist() if name.lower().endswith("workbook.bin")]
        found = _XLSB_DATE_SYSTEM.search(b"".join(parts))
    else:
        found = _XLS_DATE_SYSTEM.search(data)
    return bool(found and found[1][0] & 1)


def _restore_times(sheet: Sheet, position: int, stored: pl.Series) -> None:
    """Correct one column's times and early dates from the numbers that are stored for them."""
    cells, days = sheet.columns[position], stored.cast(pl.Float64, strict=False)
    dated = cells.str.contains(r"^\d{4}-\d\d-\d\d") & days.is_not_null()
    if position in sheet.times:
        # calamine gives any date or time below 1 as a time of day: 1 June 1850 as midnight, and -6:00 as 18:00.
        rows = pl.Series(sheet.times[position])
        lost = rows.filter(~(days.gather(rows) >= 0).fill_null(False))
        cells.scatter(lost, stored.gather(lost))
        sheet.negative_dates |= dict.fromkeys(lost, position)
    if position in sheet.times and (days.filter(dated) < _LONGEST_DURATION).all():
        wrong, format_cells = dated, duration_text  # Among times of day, noon on 1 January 1900 is 36 hours.
    else:
        wrong, format_cells = dated & cells.str.starts_with(_DAY_BEFORE_LEAP_DAY) & (days >= LEAP_DAY), leap_day_text
    cells.scatter(wrong.arg_true(), from_days(format_cells, stored.filter(wrong)))


def _unformatted(data: bytes) -> bytes:
    """Return a copy of the workbook without number formats, in which calamine takes no number for a date."""
    if not data.startswith(ZIP):
        return _STYLES.sub(_as_general, data)
    copy = BytesIO()
    with ZipFile(BytesIO(data)) as archive, ZipFile(copy, "w") as plain:
        for name in archive.namelist():
            if not name.lower().endswith("styles.bin"):
                plain.writestr(name, archive.read(name))
    return copy.getvalue()


def _as_general(styles: re.Match[bytes]) -> bytes:
    """Return the style records of an xls file with each number format set to General."""
    records, size = styles[0], 4 + styles[0][2]
    return b"".join(records[at : at + 6] + b"\0\0" + records[at + 8 : at + size] for at in range(0, len(records), size))
