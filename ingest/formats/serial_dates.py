"""Reads the serial numbers by which spreadsheets count days, as 45366 stands for 15 March 2024."""

import re
from dataclasses import replace
from datetime import datetime

import polars as pl

from ingest.blocks import Cells, Field, Notice
from ingest.options import Options
from ingest.problems import Problem

EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
LEAP_DAY = 60
"""The serial number of 29 February 1900, a day that only Excel has. calamine gives it as the 28th."""
_LAST_DATE = datetime(9999, 12, 31)
_DATE_HEADER = re.compile(
    r"(?i)date|datum|fecha|дата|日期|日付|\b(?:day|dob|born|due|since|until|month|data)\b|[ _](?:on|at)$"
)
_YEARS_UNDER_A_DATE_HEADER = (datetime(1910, 1, 1), datetime(2100, 1, 1))
_YEARS_UNDER_ANY_HEADER = (datetime(2010, 1, 1), datetime(2035, 1, 1))
_DAY_HEADER = re.compile(
    r"(?:\b|_)(?i:date|dob|born|day)(?:\b|_)|[a-z]Date\b|(?i:datum|fecha|дата|[ _](?:on|at)$)|日期|日付"
)
"""Text files are more often full of amounts and postcodes, so there the header must plainly name a day."""

SERIALS_READ = Problem("serial-dates", "Excel date numbers, such as 45366, are read as the dates that they stand for.")
SERIALS_OFFERED = Problem(
    "may-be-serial-dates",
    "These numbers could be Excel dates that have lost their date format.",
    "If so, read the column as dates.",
    setting="serial_dates",
)


def serials_as_dates(cells: pl.Series, epoch: datetime) -> pl.Series:
    """Return the date of each serial number, such as `2024-03-15` for `45366`, and null for any other cell.

    Excel's calendar is wrong up to 29 February 1900, so a number from before then is no date.
    """
    days = cells.cast(pl.Float64, strict=False)
    least = LEAP_DAY + 1 if epoch.year < 1900 else 0
    days = days.set(~days.is_between(least, (_LAST_DATE - epoch).days).fill_null(False), None)
    moments = ((days * 86_400_000).round().cast(pl.Int64).cast(pl.Duration("ms")) + epoch).cast(pl.Datetime("ms"))
    return moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.3f").str.strip_suffix(".000").str.strip_suffix("T00:00:00")


def could_be_serials(cells: pl.Series, header: str, epoch: datetime) -> bool:
    """Tell whether every value of a column is the serial number of a likely date, as 45366 is under `Order date`."""
    years = _YEARS_UNDER_A_DATE_HEADER if _DATE_HEADER.search(header) else _YEARS_UNDER_ANY_HEADER
    start, end = ((year - epoch).days for year in years)

    def all_fit(some: pl.Series) -> bool:
        return 0 < some.cast(pl.Float64, strict=False).is_between(start, end).sum() == some.count()

    return all_fit(cells.drop_nulls().head(1)) and all_fit(cells)


def is_chosen(column: Field, options: Options) -> bool:
    """Tell whether the settings say that a column's serial numbers are dates."""
    return not {column.key.casefold(), column.header.casefold()}.isdisjoint(map(str.casefold, options.serial_dates))


def offers(sample: Cells, options: Options) -> tuple[Notice, ...]:
    """Return a notice for each column of a text file that may be dates which a spreadsheet saved as serial numbers."""
    return tuple(
        Notice(replace(SERIALS_OFFERED, column=column.label))
        for column, cells in sample.columns.items()
        if _DAY_HEADER.search(column.header)
        and not (options.all_strings or is_chosen(column, options))
        and could_be_serials(cells, column.header, EPOCH_1900)
    )


def with_serials_read(cells: Cells, options: Options) -> Cells:
    """Return a block of a text file with dates for the serial numbers in the chosen columns."""
    columns, notices = dict(cells.columns), list(cells.notices)
    for column, values in cells.columns.items():
        if is_chosen(column, options):
            found = serials_as_dates(values.str.strip_chars().str.replace(r"^(\d{5}),", "${1}."), EPOCH_1900)
            columns[column] = found.fill_null(values)
            if len(rows := cells.row_numbers().filter(found.is_not_null())):
                notices.append(Notice(replace(SERIALS_READ, column=column.label, row=rows[0]), len(rows)))
    return replace(cells, columns=columns, notices=tuple(notices))
