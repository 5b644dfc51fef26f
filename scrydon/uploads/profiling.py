"""The profiles of a draft's columns. One is made again only if an edit may have changed the column's values.

They quote cells, so those that may serve again lie in the draft's folder, and are removed with the draft's checks.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import msgspec

from ingest import disk, parts, profiles
from ingest.profiles import Profile
from ingest.schema import Column
from ingest.storage import StoragePath
from scrydon.tables.loading import FileCheck
from scrydon.tables.records import digest
from scrydon.uploads.models import Check, views_folder

PROFILED_CELLS = 20_000_000
"""The profiles so far are kept after so many cells, since an edit may stop the work."""


def profile_columns(check: Check, require_wanted: Callable[[], None]) -> dict[str, Profile]:
    """Return the profiles of a finished check's columns, by key. To cancel, raise from `require_wanted`."""
    checked = check.result
    assert checked is not None
    findings, path = checked.findings, views_folder(check.draft_id, check.draft.preview_hash) / "profiles"
    cells = digest(replace(checked.recipe, columns=()), findings.options)

    def mark_of(column: Column) -> str:
        return digest(cells, column.key, findings.reading_of(column), findings.columns[column.key].nulls)

    marks = {column.name: mark_of(column) for column in findings.schema.included}
    known = _kept(path) if _has_every_row(checked) else {}
    missing = [column for column in findings.schema.included if marks[column.name] not in known]
    rows, at_once = parts.read_rows(check.folder, findings), max(PROFILED_CELLS // max(findings.rows, 1), 1)
    for start in range(0, len(missing), at_once):
        require_wanted()
        found = profiles.profile(rows, missing[start : start + at_once], require_wanted)
        known |= {marks[name]: each for name, each in found.items()}
        if _has_every_row(checked):
            _keep(path, {mark: known[mark] for mark in marks.values() if mark in known})
    return {column.key: known[marks[column.name]] for column in findings.schema.included}


def _has_every_row(checked: FileCheck) -> bool:
    """Tell whether the good rows are all those that could be split into cells, so that no edit has chosen them."""
    return checked.unmended is None and not any(cause.key for cause in checked.findings.causes)


def _kept(path: StoragePath) -> dict[str, Profile]:
    with suppress(FileNotFoundError):
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Profile])
    return {}


def _keep(path: StoragePath, by_mark: dict[str, Profile]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with suppress(FileExistsError):  # A superseded check was still at work. Its profiles are as good.
        disk.write_once(path, msgspec.json.encode(by_mark))
