"""The rows of a draft's file as they stand, each with its role, for the File tab.

A request reads the start of a text file itself. A worker reads a workbook, and the end of a long text file, once for
each change of the settings. What it has read lies in the draft's folder, and is removed with the draft's checks.
"""

from contextlib import suppress

import msgspec

from ingest import disk, limits
from ingest.blocks import Reader
from ingest.findings import Findings
from ingest.outline import FileView
from ingest.problems import Refusal
from ingest.recipe.sources import InputFiles
from scrydon.tables.loading import FileCheck
from scrydon.uploads import previews
from scrydon.uploads.models import Draft, views_folder

MOST_SHEETS = 24
SMALL_FILE_BYTES = 20 * limits.MB
"""Up to this size a file is read again for its other sheets and its end. A larger one needs a reason."""
_FILE_NAME = "views"


def view_of(draft: Draft, latest: FileCheck, sheet: str) -> FileView | None:
    """Return the view of a sheet, or with empty text that of a text file. It is None until a worker has made it."""
    with suppress(FileNotFoundError):
        packed = (views_folder(draft.pk, draft.preview_hash) / _FILE_NAME).read_bytes()
        return msgspec.msgpack.decode(packed, type=dict[str, FileView]).get(sheet)
    if previews.needs_worker(draft):
        return None
    files = InputFiles(draft.input_files)
    reader = files.open(previews.recipe_of(draft, files, latest))
    return _view(reader, sheet, to_the_end=False)


def keep(draft: Draft, files: InputFiles, checked: FileCheck) -> None:
    """Make and store the views that a request cannot, unless they are there for these settings. Only a worker may."""
    folder, findings = views_folder(draft.pk, draft.preview_hash), checked.findings
    if (folder / _FILE_NAME).exists() or (reader := files.open(checked.recipe)).view is None:
        return
    is_small, read = draft.size <= SMALL_FILE_BYTES, findings.options.sheet_names
    if read:
        others = [each.value for each in findings.choices.get("sheet", ()) if each.note != "empty"]
        sheets = list(dict.fromkeys([*read, *others]))[:MOST_SHEETS] if is_small else [read[0]]
    elif not (start := reader.view(False)).reaches_end and (is_small or _has_news_after(start, findings)):
        sheets = [""]
    else:
        return
    views = {sheet: _view(reader, sheet, to_the_end=not sheet or sheet in read) for sheet in sheets}
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):  # Another check of the same settings got there first.
        disk.write_once(folder / _FILE_NAME, msgspec.msgpack.encode({k: view for k, view in views.items() if view}))


def _view(reader: Reader, sheet: str, *, to_the_end: bool) -> FileView | None:
    """Return the view of one of the reader's sheets, or None if the settings do not suit that sheet."""
    with suppress(Refusal):
        if reader.open_sheet and sheet and sheet != reader.options.sheet_names[0]:
            reader = reader.open_sheet(sheet)
        return reader.view(to_the_end) if reader.view else None
    return None


def _has_news_after(start: FileView, findings: Findings) -> bool:
    """Tell whether something was left out below the file's start, as a total in its last row is."""
    last_shown = max((row.number for row in start.rows), default=0)
    return any(notice.keep and (notice.problem.row or 0) > last_shown for notice in findings.notices)
