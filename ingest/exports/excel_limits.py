"""What a worksheet cannot hold."""

from datetime import date

from ingest.problems import Problem, Refusal

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
EXACT_DIGITS = 15
FIRST_DATE = date(1900, 3, 1)
"""Excel has no dates before 1900, and takes that year for a leap year."""


def check_rows(rows: int) -> None:
    """Raise a Refusal if a sheet cannot hold this many rows below its header."""
    if rows >= MAX_ROWS:
        message = f"An Excel sheet holds {MAX_ROWS - 1:,} rows below its header, and there are more."
        raise Refusal(Problem("too-many-rows-for-excel", message, "Filter the rows, or export as CSV or Parquet."))


def check_length(text: str, *, row: int, column: str) -> None:
    """Raise a Refusal if a cell cannot hold the text."""
    # Excel counts a character beyond the basic plane, such as an emoji, as two.
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
        message = f"An Excel cell holds {MAX_CELL_LENGTH:,} characters, and this one needs more."
        raise Refusal(Problem("too-long-for-excel", message, "Export as CSV or Parquet.", row=row, column=column))
