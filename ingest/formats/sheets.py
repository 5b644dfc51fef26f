"""Chooses the sheets of a workbook that are read as one table."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from ingest.blocks import Cells, Notice, Reader
from ingest.formats.likeness import listed
from ingest.formats.summaries import summary_sheets
from ingest.formats.wrapping import transformed
from ingest.options import ROW_SETTINGS, Options, wrong_setting
from ingest.problems import Problem, Refusal

OTHER_SHEETS = "other-sheets"


def sheet_readers(first: Reader, options: Options) -> list[Reader]:
    """Return a reader for each sheet that the settings ask for. `first` reads the first named, or the likeliest."""
    readers = _chosen_readers(first, options)
    read = {"", *(name.casefold() for reader in readers for name in reader.options.sheet_names)}
    for setting in ROW_SETTINGS:
        if any(entry.rpartition("!")[0].casefold() not in read for entry in getattr(options, setting)):
            raise wrong_setting(setting, "must name only sheets that are read")
    return readers


def _chosen_readers(first: Reader, options: Options) -> list[Reader]:
    """Return the readers of the named sheets, or of all that are alike, with one notice about the rest."""
    if first.open_sheet is None:
        return [first]
    summaries: list[str] = []
    if len(options.sheet_names) > 1:
        # Two names may differ only in case, and a sheet must not be read twice.
        named = [first, *map(first.open_sheet, options.sheet_names[1:])]
        readers = list({reader.options.sheet: reader for reader in named}.values())
    elif options.all_sheets and not options.sheet:
        readers = _sheets_like(first)
        summaries = summary_sheets(readers)
        readers = [reader for reader in readers if reader.options.sheet not in summaries]
    else:
        return [first]
    read = {name for reader in readers for name in reader.options.sheet_names}.union(summaries)
    unread = [each.value for each in first.choices["sheet"] if each.note != "empty" and each.value not in read]
    notices = tuple(_about_unread_sheets(unread, summaries))
    return [transformed(each, partial(_with_notices, notices if each is readers[0] else ())) for each in readers]


def shares_most_headers(one: Collection[str], other: Collection[str]) -> bool:
    """Tell whether two tables are meant to be alike, as North and South are and a cover sheet is not."""
    ours, theirs = ({header.casefold() for header in each} for each in (one, other))
    return 2 * len(ours & theirs) >= len(ours)


def _sheets_like(first: Reader) -> list[Reader]:
    """Return the readers of the visible sheets that share most headers with the first, in the workbook's order.

    One whose columns differ a little is among them, so that the difference is refused and its rows are not lost.
    """
    assert first.open_sheet is not None
    readers, headers = [], [field.key for field in first.sample.columns]
    for choice in first.choices["sheet"]:
        if choice.value == first.options.sheet:
            readers.append(first)
        elif choice.note not in ("empty", "hidden"):
            try:
                reader = first.open_sheet(choice.value)
            except Refusal:
                # A range or rows to skip may leave nothing of a cover sheet, which is no fault.
                if _is_as_wide(first, choice.value):
                    raise
                continue
            if shares_most_headers(headers, [field.key for field in reader.sample.columns]):
                readers.append(reader)
    return readers


def _is_as_wide(first: Reader, sheet: str) -> bool:
    """Tell whether a sheet may have a table with as many columns as one on the first sheet has."""
    tables = first.outline.tables
    widths = {table.columns for table in tables if table.sheet == first.options.sheet}
    return any(table.columns in widths or not table.range for table in tables if table.sheet == sheet)


def _about_unread_sheets(unread: list[str], summaries: list[str]) -> Iterator[Notice]:
    """Yield the notices about the sheets that are not read."""
    if summaries:
        message = f"The amounts in {listed(summaries)} are the sums of other sheets, so they are not read."
        problem = Problem("summary-skipped", message, "To read them too, choose the sheets yourself.", setting="sheet")
        yield Notice(problem, len(summaries))
    if unread:
        message = f"There is also data in {listed(unread)}, which is not read."
        yield Notice(
            Problem(OTHER_SHEETS, message, "To read other sheets, choose the sheets yourself.", setting="sheet"),
            len(unread),
        )


def _with_notices(about_sheets: tuple[Notice, ...], cells: Cells) -> Cells:
    """Replace a sheet's own notice about the other sheets, some of which are read too, by these."""
    others = tuple(notice for notice in cells.notices if notice.problem.code != OTHER_SHEETS)
    return replace(cells, notices=(*about_sheets, *others)) if len(others) < len(cells.notices) else cells
