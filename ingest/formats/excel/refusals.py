"""Says why a workbook cannot be read."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

from polars.exceptions import PolarsError
from python_calamine import CalamineError, PasswordError

from ingest import limits, outages
from ingest.problems import Problem, Refusal

_BYTES_PER_CELL = 32
_ALWAYS_READ_CELLS = 10_000_000

_IMPOSSIBLE_DATE = re.compile(r"TimeDelta::\w+ out of bounds|days=\S+ must have magnitude")
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, PolarsError),
    *(EOFError, OSError, LookupError, ValueError, OverflowError, NotImplementedError),
)


@contextmanager
def refuse_if_damaged() -> Iterator[None]:
    """Turn the errors of calamine, zip and XML into a Refusal that says what is wrong with the workbook."""
    try:
        yield
    except BaseException as error:
        # A panic in calamine is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, OSError) and outages.is_disk_full(error):
            raise Refusal(outages.DISK_FULL) from error
        if isinstance(error, PasswordError):
            raise encrypted() from error
        if "Cell limit exceeded" in str(error):
            raise _too_sparse("") from error
        if _IMPOSSIBLE_DATE.search(str(error)):
            message = "A cell is formatted as a date or a time, but holds a number that is too large to be one."
            fix = "Save the workbook as xlsx, or give the cell that shows ##### a number format."
            raise Refusal(Problem("damaged-workbook", message, fix)) from error
        message = "The workbook is cut off or damaged."
        raise Refusal(Problem("damaged-workbook", message, "Download it again, or open it and save a copy.")) from error


def encrypted() -> Refusal:
    """Return the Refusal for a workbook that needs a password."""
    message = "The workbook is encrypted with a password."
    return Refusal(Problem("encrypted-workbook", message, "Open it, and save a copy without the password."))


def not_a_workbook() -> Refusal:
    """Return the Refusal for another kind of document."""
    message = "The file is not a workbook: it may be a text document, slides or an archive."
    return Refusal(Problem("not-a-workbook", message, "Upload the data as a workbook or CSV.", setting="format"))


def enforce_extent(rows: int, columns: int, size: int) -> None:
    """Raise a Refusal if a sheet reaches too far for the workbook's unpacked `size`. calamine holds every cell up to
    the farthest one, empty or not.
    """
    if rows * columns > max(_ALWAYS_READ_CELLS, size):
        raise _too_sparse(f", as far as row {rows:,} and column {columns:,}")
    limits.WORKBOOK_SIZE.enforce(rows * columns * _BYTES_PER_CELL)


def _too_sparse(reach: str) -> Refusal:
    """Return the Refusal for a sheet with stray cells far from its table."""
    message = f"The sheet's cells are spread too widely to be read{reach}."
    message += f" The limit for a mostly empty sheet is {_ALWAYS_READ_CELLS:,} cells."
    fix = "Press Ctrl+End in the sheet to find stray cells far from the table, and delete them."
    return Refusal(Problem("sheet-too-large", message, fix))
