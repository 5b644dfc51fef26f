"""An audit entry's details, in words."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ingest.problems import counted
from scrydon.tables.differences import Difference


def _some(noun: str, told: str) -> Callable[[int], str]:
    return lambda count: f"{counted(count, noun)} {told}" if count else ""


def _listed(told: str) -> Callable[[list[str]], str]:
    return lambda names: f"{told} {', '.join(names)}" if names else ""


def _words(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value).replace("_", " ")


def _filtered(value: int) -> str:
    """An export says whether it was filtered, and a load how many rows its steps dropped."""
    return "filtered" if value is True else _some("row", "dropped by steps")(value)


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
    "new_columns": lambda policy: f"new columns: {policy or 'as the team'}",
    "type_drift": lambda policy: f"type drift: {policy or 'as the team'}",
    "stops_unusual": lambda stops: f"unusual files: {'stopped' if stops == 'True' else 'loaded'}",
    "cause": lambda code: f"cause: {code.replace('-', ' ')}",
    "places": lambda count: f"found in {counted(count, 'place')}" if count else "nothing found",
    "tables": _listed("in"),
    "bytes": partial(counted, noun="byte"),
    "fields": lambda names: _words(_listed("changed")(names)),
    "items": partial(counted, noun="item"),
    "next_due": "next due on {}".format,
    "sha256": "SHA-256 {}".format,
}
"""How to word each detail, in the order of reading, since PostgreSQL does not keep the order of the keys."""
_SAID_OTHERWISE = ("archived", "saved_options", "setting", "before", "after")


def details_in_words(details: Mapping[str, Any]) -> str:
    """Return an entry's details as one line, such as `orders.csv · append · 120 rows loaded`."""
    said = [phrase(details[name]) for name, phrase in _PHRASES.items() if name in details]
    if "after" in details:
        before, after = (_words(v) if isinstance(v, bool) else v for v in (details["before"], details["after"]))
        said.append(f"{_words(details.get('setting', 'role'))} from {before} to {after}")
    others = sorted(details.keys() - {*_PHRASES, *_SAID_OTHERWISE})
    return " · ".join(filter(None, [*said, *(f"{_words(name)}: {details[name]}" for name in others)]))
