"""Moving a person's answers, such as a column's decimal mark, to the right columns when a draft's steps change.

`ingest.recipe.answers` passes an answer on to the columns that a step makes. This module revises the draft's edits.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ingest.findings import Findings
from ingest.recipe.answers import CARRIED, Parents, answers_in
from ingest.schema import NO_EDIT, Edit, Edits
from ingest.steps import Step


def parents_in(findings: Findings) -> Parents:
    """Return the keys of the columns that each column's values come from."""
    return {key: found.made_from for key, found in findings.columns.items()}


def after_step_change(edits: Edits, parents: Parents, before: Sequence[Step], after: Sequence[Step]) -> dict[str, Edit]:
    """Return the edits as they should be once the steps have changed.

    A column that a step now gives another header keeps its edits. One that is no longer made hands its answers back to
    the columns whose cells it held, unless those went into other columns too, as the pieces of a split cell do.
    """
    found = dict(edits)
    still_made = {header for step in after for header in step.headers("headers")}
    renamed = _renamed(before, after)
    for key in {header for step in before for header in step.headers("headers")} & edits.keys() - still_made:
        if (made_from := parents.get(key)) is None:
            continue  # The step could not be applied, and the header may be one of the file's own.
        own = set(made_from) - {key}
        if key in renamed and renamed[key] not in parents:
            found[renamed[key]] = found.pop(key)
        elif own and all(own.isdisjoint(others or ()) for other, others in parents.items() if other != key):
            found |= {parent: found.get(parent, NO_EDIT) | answers_in(edits[key]) for parent in own}
            found[key] = without_answers(edits[key])
    return {key: edit for key, edit in found.items() if edit.given()}


def _renamed(before: Sequence[Step], after: Sequence[Step]) -> dict[str, str]:
    """Return the new header for each old one, where a step differs from its former self only in those it gives."""
    found: dict[str, str] = {}
    for old, new in zip(before, after, strict=True) if len(before) == len(after) else ():
        headers, new_headers = old.headers("headers"), new.headers("headers")
        is_alike = type(old) is type(new) and old.headers("columns") == new.headers("columns")
        if is_alike and len(headers) == len(new_headers):
            found |= {one: other for one, other in zip(headers, new_headers, strict=True) if other not in headers}
    return found


def without_answers(edit: Edit, names: Collection[str] = CARRIED) -> Edit:
    """Return the edit less those of the named fields that a step would pass on."""
    return replace(edit, **dict.fromkeys(CARRIED.keys() & set(names)))


def taken_back(edits: Edits, parents: Parents, keys: Collection[str], names: Collection[str]) -> dict[str, Edit]:
    """Return the edits without the named answers that these columns have from columns which the steps used up."""
    used_up = {parent for key in keys for parent in parents.get(key) or () if parent not in parents}
    return {key: without_answers(edit, names) if key in used_up else edit for key, edit in edits.items()}
