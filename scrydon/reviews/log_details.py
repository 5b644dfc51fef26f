"""An audit entry's details, in words."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ingest.column_rules import RULE_LABELS
from ingest.options import SETTINGS
from ingest.problems import counted
from scrydon.accounts.forms import TeamForm
from scrydon.tables.differences import Difference

_EDITED = {
    **{name: setting.label.lower() for name, setting in SETTINGS.items()},
    **{name: f"the rule “{label}”" for name, label in RULE_LABELS.items()},
    "accept": "which doubts are accepted",
    "again": "whether to load the file again",
    "classification": "level",
    "declined": "declined matches",
    "drift": "what happens if a later file does not fit",
    "include": "which columns are included",
    "kind": "kind of data",
    "nullable": "which columns can be empty",
    "replaces": "which load is replaced",
    "skip_erased": "whether erased people are left out",
    "skip_existing": "whether rows that the table has are left out",
    "warn": "which rules only warn",
    "where": "which rows are replaced",
    "zone": "time zone",
}
"""What was edited in an upload, for each field whose name does not say it."""
_CAUSES = {
    "copy-not-emptied": "the copy could not be emptied",
    "copy-not-found": "the copy was not found",
    "destination-unreachable": "the destination could not be reached",
    "engine-cannot-hold": "PostgreSQL cannot hold the table as it is",
    "no-such-destination": "the destination is not configured",
    "not-our-table": "another table there has its name",
    "nothing-to-export": "every column is withheld from its role",
    "publisher-gone": "its publisher is no longer an admin",
}
"""Why publishing failed, by the code of its problem."""


def _some(noun: str, told: str) -> Callable[[int], str]:
    return lambda count: f"{counted(count, noun)} {told}" if count else ""


def _listed(told: str) -> Callable[[list[str]], str]:
    return lambda names: f"{told} {', '.join(names)}" if names else ""


def _words(value: object) -> str:
    return str(value).replace("_", " ")


def _filtered(value: int) -> str:
    """An export says whether it was filtered, and a load how many rows its steps dropped."""
    return "filtered" if value is True else _some("row", "dropped by steps")(value)


def _edited(fields: list[str]) -> str:
    return _listed("changed")([_EDITED.get(name) or _words(name) for name in fields])


def _chosen(setting: str, value: object) -> object:
    """Return a value of one of the team's settings as its control shows it."""
    choices = getattr(TeamForm.base_fields[setting], "choices", ())
    return ({True: "On", False: "Off"} | dict(choices)).get(value, value)


def _of_table(setting: str) -> Callable[[str], str]:
    """Word a setting of the team that a table can override."""
    label = TeamForm.base_fields[setting].label
    return lambda value: f"{label}: {_chosen(setting, value) if value else 'as for the team'}".lower()


def team_setting_in_words(details: Mapping[str, Any]) -> str:
    """Say how a setting of the team changed, in the words of the page on which that is done."""
    setting = details["setting"]
    before, after = (_chosen(setting, details[at]) for at in ("before", "after"))
    return f"{TeamForm.base_fields[setting].label} — changed from “{before}” to “{after}”"


_PHRASES: dict[str, Callable[[Any], str]] = {
    "file_name": str,
    "row_filter": str,
    "mode": str,
    "rows_loaded": lambda count: f"{counted(count, 'row')} loaded",
    "bad_rows": _some("bad row", "set aside"),
    "skipped": _some("row", "left out as titles, totals and the like"),
    "existing": _some("row", "already in the table"),
    "erased": _some("row", "of an erased person left out"),
    "added": _some("row", "made by steps"),
    "fixed": _some("cell", "typed over"),
    "left_out": _some("bad row", "left out"),
    "is_partial": lambda _: "only some rows replaced",
    "replaces": "replaces the load of version {}".format,
    "mends": "mends bad rows of version {}".format,
    "is_download_of_bad_rows": lambda _: "from a download of bad rows",
    "is_export": lambda _: "from the table’s own export",
    "expired_rows": _some("row", "erased"),
    "expired_earlier_rows": _some("row", "erased from earlier versions"),
    "expired_bad_rows": _some("bad row", "erased"),
    "expired_versions": _some("earlier version", "erased"),
    "operations": _listed("its operations:"),
    "new_files": _some("file", "of added or changed rows"),
    "kept_rows": _some("row", "kept for the operator"),
    "lost_files": _some("unreadable file", "deleted"),
    "removed_rules": _some("rule", "removed for quoting a purged value"),
    "cutoff": lambda day: f"rows kept from {day} on" if day else "",
    "rows_for": lambda period: f"rows kept for {period}" if period else "rows kept with no limit",
    "date_column": lambda name: f"by the date in {name}" if name else "",
    "version_days": lambda days: f"earlier versions kept {'for ' + counted(days, 'day') if days else 'with no limit'}",
    "version": "version {}".format,
    "rows": lambda count: f"{counted(count, 'row')} in all",
    "differences": lambda found: " · ".join(str(Difference(**each)) for each in found),
    "withheld_differences": _some("withheld column", "changed"),
    "amended_by": _listed("amended by"),
    "rule": str,
    "legal_basis": lambda basis: f"legal basis: {basis.replace('-', ' ') or 'not stated'}",
    "item": str,
    "decision": lambda decision: _words(decision or "left open"),
    "by_query": lambda _: "by an SQL query",
    "format": "as {}".format,
    "filtered": _filtered,
    "confidential_columns": _listed("unmasked:"),
    "withheld_columns": _some("withheld column", "unmasked"),
    "restricted_columns": _some("restricted column", "unmasked"),
    "destination": "to {}".format,
    "name": "named {}".format,
    "role": "as {}".format,
    "responsible": "to {}".format,
    "new_columns": _of_table("new_columns"),
    "type_drift": _of_table("type_drift"),
    "stops_unusual": lambda stops: f"unusual files: {'stopped' if stops == 'True' else 'loaded'}",
    "cause": lambda code: _CAUSES.get(code, ""),
    "places": lambda count: f"found in {counted(count, 'place')}" if count else "nothing found",
    "tables": _listed("in"),
    "bytes": partial(counted, noun="byte"),
    "fields": _edited,
    "items": partial(counted, noun="item"),
    "next_due": "next due on {}".format,
    "sha256": "SHA-256 {}".format,
}
"""How to word each detail, in the order of reading, since PostgreSQL does not keep the order of the keys."""
_SAID_OTHERWISE = ("archived", "saved_options", "setting", "before", "after")


def details_in_words(details: Mapping[str, Any]) -> str:
    """Return an entry's details as one line, such as `orders.csv · append · 120 rows loaded`."""
    said = [phrase(details[name]) for name, phrase in _PHRASES.items() if name in details]
    if "setting" in details:
        said.append(team_setting_in_words(details))
    elif "after" in details:
        said.append(f"role from {details['before']} to {details['after']}")
    others = sorted(details.keys() - {*_PHRASES, *_SAID_OTHERWISE})
    return " · ".join(filter(None, [*said, *(f"{_words(name)}: {details[name]}" for name in others)]))
