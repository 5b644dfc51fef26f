"""Time zones, and the offsets from UTC that follow a time: `+01:00`, `GMT-5`, `CET` or `Europe/Paris`."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

from ingest.problems import Problem, Refusal

_NUMERIC = r"(?:(?:utc|gmt) ?)?[-+](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?|(?:utc|gmt) ?[-+][0-9](?::[0-5][0-9])?"
_COMMENT = r"\[[-+/_a-z0-9]+\]| \([ a-z]+\)| [a-z]{3,4}"
"""Java, JavaScript and Go repeat the zone by name after its offset."""
OFFSET_PATTERN = rf"(?:{_NUMERIC})(?:{_COMMENT})?|z|[a-z]{{3,4}}|[a-z]+/[-+/_a-z0-9]+"

_HOURS_AND_MINUTES = re.compile(r"(?i)(?:utc|gmt)? ?([-+])([0-9]{1,2}):?([0-9]{2})?")
_NAMES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "MDT", -5: "EST", -4: "EDT", -3: "BRT",
    0: "Z UTC GMT WET", 1: "CET MEZ WEST WAT", 2: "CEST MESZ EET SAST CAT", 3: "EEST EAT", 5: "PKT", 7: "WIB",
    8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
"""The abbreviations with one meaning in common use. CST, IST, BST and AST each have several, and so are not here."""
_ABBREVIATIONS = {name: timedelta(hours=hours) for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
_DURATION = pl.Duration("us")


def fixed_offset(written: str, zone: str) -> timedelta | None:
    """Return the offset that a number or an abbreviation stands for, or None if it is neither.

    An abbreviation that the column's chosen `zone` uses has that zone's meaning, as CST has in America/Chicago.
    """
    if found := _HOURS_AND_MINUTES.match(written):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return -offset if found[1] == "-" else offset
    return _abbreviations_in(zone).get(written.upper())


def offsets(local: pl.Series, written: pl.Series, zone: str) -> pl.Series:
    """Return the offset of each local time, with null where what is written names none."""
    fixed = {text: fixed_offset(text, zone) for text in written.drop_nulls().unique()}
    found = written.replace_strict(fixed, default=None, return_dtype=_DURATION)
    for text in (text for text in fixed if "/" in text and text.lower() in _zones_by_lower_case()):
        rows = (written == text).arg_true()
        found.scatter(rows, local.gather(rows) - in_utc(local.gather(rows), _zones_by_lower_case()[text.lower()]))
    return found


def in_utc(local: pl.Series, zone: str) -> pl.Series:
    """Return the times in UTC. An hour that a clock change repeats or skips names no single instant, and is null."""
    zoned = local.dt.replace_time_zone(check_zone(zone), ambiguous="null", non_existent="null")
    return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)


def check_zone(zone: str) -> str:
    """Return the name of a time zone, or refuse it if there is no such zone."""
    if zone != "UTC" and _zones_by_lower_case().get(zone.lower()) != zone:
        fix = "Use a name such as UTC or Europe/Paris."
        raise Refusal(Problem("unknown-zone", f"{zone!r} is not a time zone.", fix, setting="zone"))
    return zone


@cache
def _zones_by_lower_case() -> dict[str, str]:
    # The two that are left out are files among the zones that name no place.
    return {name.lower(): name for name in available_timezones() - {"Factory", "localtime"}}


@cache
def _abbreviations_in(zone: str) -> dict[str, timedelta]:
    """Return the usual abbreviations, and over them those of the zone's winter and summer time."""
    seasons = [datetime(2025, month, 1, tzinfo=ZoneInfo(check_zone(zone))) for month in (1, 7)] if zone else []
    return _ABBREVIATIONS | {day.tzname() or "": day.utcoffset() or timedelta() for day in seasons}
