"""Regular expressions for dates and times. All use the same group names, so one parser reads them all."""

import re
from functools import cache

from ingest.column_types.languages import language
from ingest.column_types.zones import OFFSET_PATTERN
from ingest.problems import Problem, Refusal
from ingest.types import Spelling

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

MONTH_NAME = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DAY = r"(?P<day>[0-9]{1,2})"
_MONTH = r"(?P<month>[0-9]{1,2})"
_NAMED_MONTH = rf"(?P<month>{MONTH_NAME})"
_YEAR = r"(?P<year>[0-9]{4})"
_SHORT_YEAR = r"(?P<year>[0-9]{2})"
_HOUR = r"(?P<hour>[01]?[0-9]|2[0-3])"
_MINUTE = r"(?P<minute>[0-5][0-9])"
_SECOND = r"(?P<second>[0-5][0-9])"
_FRACTION = r"(?P<fraction>[0-9]+)"
_HALF = r"(?P<half>[ap])\.?m\.?"
_OFFSET = rf"(?P<offset>{OFFSET_PATTERN})"
_TIME = rf"{_HOUR}:{_MINUTE}(?::{_SECOND}(?:[.,]{_FRACTION})?)?(?:\s*{_HALF})?"
_DOTTED_TIME = rf"{_HOUR}\.{_MINUTE}(?:\.{_SECOND}(?:[.,]{_FRACTION})?)?(?:\s*{_HALF})?"
_BEFORE_TIME = r"(?:t|,?\s+(?:(?:at|um|à|às|a las|alle|om|kl\.|klo|в|-)\s)?)"
_YEAR_WORD = r" ?[гrр]\."
"""Russian, Polish and Ukrainian dates may end in the first letter of the word for year."""
_ANY_MONTH_NAME = r"(?P<month>[^\s0-9.,/-]+)"
_ANY_WEEKDAY = r"(?P<weekday>[^\s0-9.,]+)"
"""In other languages any word matches, and the parser then looks it up."""
_WEEKDAY_WORDS = r"(?P<weekday>[^\s0-9.,]+(?: [^\s0-9.,]+)?)"
"""A weekday may be two words, as `Thứ Năm` is."""

_DIRECTIVES = {
    "Y": _YEAR, "y": _SHORT_YEAR, "m": _MONTH, "b": _NAMED_MONTH, "B": _NAMED_MONTH, "d": _DAY, "e": _DAY,
    "H": _HOUR, "I": _HOUR, "M": _MINUTE, "S": _SECOND, "f": _FRACTION, "p": _HALF, "z": _OFFSET, "Z": _OFFSET,
    "a": _WEEKDAY, "A": _WEEKDAY, "%": "%",
}  # fmt: skip
_LETTER_FORMATS = {
    "yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mon": "%b", "mm": "%m", "m": "%m", "dddd": "%A", "ddd": "%a",
    "eeee": "%A", "eee": "%a", "dd": "%d", "d": "%d", "hh24": "%H", "hh12": "%I", "hh": "%H", "h": "%H", "mi": "%M",
    "ssssss": "%f", "sss": "%f", "ss": "%S", "ffffff": "%f", "fff": "%f", "am/pm": "%p", "tt": "%p", "a": "%p",
    "xxx": "%z", "zz": "%z", "z": "%z", "'": "",
}  # fmt: skip
_EXAMPLE_FORMATS = {
    "2006": "%Y", "january": "%B", "jan": "%b", "monday": "%A", "mon": "%a", "z07:00": "%z", "-07:00": "%z",
    "-0700": "%z", "mst": "%Z", "000000": "%f", "000": "%f", "01": "%m", "02": "%d", "03": "%I", "04": "%M",
    "05": "%S", "06": "%y", "15": "%H", "pm": "%p", "1": "%m", "2": "%d", "3": "%I",
}  # fmt: skip


@cache
def patterns(spelling: Spelling, time_alone: bool) -> tuple[str, ...]:
    """Return a pattern for each layout that this spelling admits, commonest first."""
    if spelling.date_format:
        return (f"(?i)^{format_pattern(spelling.date_format)}$",)
    if time_alone:
        return (f"(?i)^{_TIME}$",)
    if spelling.time_separator:  # Oracle writes `15-JAN-24 10.30.00 AM`, and Db2 `2024-01-15-10.30.00`.
        time = rf"(?:-|{_BEFORE_TIME}){_DOTTED_TIME}"
    else:  # A web server's log has `14/Mar/2024:09:30:00`.
        time = f"(?::|{_BEFORE_TIME}){_TIME}" if spelling.date_order == "named" else _BEFORE_TIME + _TIME
    dates = date_patterns(spelling) + ([f"{_YEAR}-{_MONTH}-{_DAY}"] if spelling.iso_too else [])
    if not spelling.times:
        return tuple(f"(?i)^{date}$" for date in dates)
    layouts = [rf"{date}(?:{time}(?:\s*{_OFFSET})?)?" for date in dates]
    if spelling.date_order == "named" and not spelling.month_language:  # As in `Thu Mar 14 09:30:00 CET 2024`.
        layouts.append(rf"{_WEEKDAY} {_NAMED_MONTH} +{_DAY} {_TIME}(?: {_OFFSET})? {_YEAR}")
    return tuple(f"(?i)^{layout}$" for layout in layouts)


def date_patterns(spelling: Spelling) -> list[str]:
    """Return the patterns of the dates that this spelling admits, without any time."""
    year = r"(?P<year>[0-9]{4}|[0-9]{2})" if spelling.century else _YEAR
    if spelling.date_order == "named":
        return _named_dates(spelling.month_language, year)
    if not spelling.date_order:
        return [f"{_YEAR}-{_MONTH}-{_DAY}", f"{_YEAR}/{_MONTH}/{_DAY}", rf"{_YEAR}\. ?{_MONTH}\. ?{_DAY}\.?"]
    if spelling.date_order == "ymd":
        return [_padded(f"{_SHORT_YEAR}{mark}{_MONTH}{mark}{_DAY}") for mark in ("-", "/", r"\.")]
    first, second = (_DAY, _MONTH) if spelling.date_order == "dmy" else (_MONTH, _DAY)
    dates = [f"{first}{mark} ?{second}{mark}{year}" for mark in "/-"]  # Some programs pad with a space: 12/ 3/2024.
    dotted = [rf"{first}\. ?{second}\. ?{_YEAR}(?:{_YEAR_WORD}|\.)?"]
    if spelling.century:  # 1.2.10 is a version, so a dotted date with a short year needs its padding.
        dotted.append(_padded(rf"{first}\.{second}\.{_SHORT_YEAR}"))
    if spelling.date_separator == ".":
        return dotted + dates
    return dates + dotted if spelling.date_order == "dmy" else dates


def _named_dates(code: str, year: str) -> list[str]:
    """Return the layouts that programs use in any language, and then the language's own. No code means English."""
    month, weekday = (_ANY_MONTH_NAME, _ANY_WEEKDAY) if code else (_NAMED_MONTH, _WEEKDAY)
    start, day = rf"(?:{weekday}\.?,?\s+)?", _DAY + ("(?:er|º)?" if code else "(?:st|nd|rd|th)?")
    usual = [
        rf"{start}{day}(?:\.?\s+(?:of\s)?|[-/.]){month}(?:\.?,?\s+|\.?[-/]|\.){year}"
        + (f"(?:{_YEAR_WORD})?" if code else ""),
        rf"{start}{month}(?:\.?\s+|[-/]){day}(?:,\s*|\s+|[-/]){year}",
        rf"{_YEAR}[-/ ]{month}[-/ ]{_DAY}",
        _padded(f"{_DAY}{month}{_YEAR}"),
    ]
    places = {"day": day, "month": _MONTH, "month_name": month, "year": _YEAR, "weekday": _WEEKDAY_WORDS}
    own = [re.sub(r"<(\w+)>", lambda place: places[place[1]], each) for each in language(code).layouts] if code else []
    return usual + own


def _padded(pattern: str) -> str:
    """Return the pattern with two digits required of the day and the month."""
    return pattern.replace("{1,2}", "{2}")


@cache
def format_pattern(date_format: str) -> str:
    """Return the pattern for a format written as `%d/%m/%Y`, `DD/MM/YYYY` or `02/01/2006`, or refuse it."""
    pieces = re.findall(r"%-?.|[^%]+|%", _as_directives(date_format), re.DOTALL)
    if any(piece[0] == "%" and piece[-1] not in _DIRECTIVES for piece in pieces):
        raise _wrong_format(date_format)
    parts = [_DIRECTIVES[piece[-1]] if piece[0] == "%" else re.escape(piece) for piece in pieces]
    if re.search(r"%-?[mde]%|%[Yy]%[md]", "".join(pieces)):  # Unpadded, 1 11 and 11 1 would be one text.
        parts = list(map(_padded, parts))
    groups = re.findall(r"\(\?P<(\w+)>", pattern := "".join(parts))
    has_date = {"year", "month"} <= set(groups)
    has_only_time = "hour" in groups and {"year", "month", "day"}.isdisjoint(groups)
    if len(groups) > len(set(groups)) or not (has_date or has_only_time):
        raise _wrong_format(date_format)
    return pattern


@cache
def order_in(date_format: str) -> str:
    """Return `dmy` or `mdy` for a format that begins with day and month as numbers, and otherwise empty text."""
    start = re.match(r"\W*%-?([dem])\W*%-?([dem])", _as_directives(date_format))
    return "" if not start else "mdy" if start[1] == "m" else "dmy"


def _as_directives(date_format: str) -> str:
    """Rewrite a format such as `DD/MM/YYYY` or `02/01/2006` as `%d/%m/%Y`."""
    if "%" in date_format:
        return date_format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%:z", "%z")
    tokens = _EXAMPLE_FORMATS if re.search("06|04", date_format) else _LETTER_FORMATS
    written = re.sub("|".join(map(re.escape, tokens)), lambda found: tokens[found[0].lower()], date_format, flags=re.I)
    return re.sub(r"(%[HI].?)%m", r"\1%M", written)  # MM after an hour is minutes.


def _wrong_format(date_format: str) -> Refusal:
    fix = "Write it as %d/%m/%Y, DD/MM/YYYY or 02/01/2006."
    return Refusal(Problem("wrong-date-format", f"{date_format!r} is not a date format.", fix, setting="date_format"))
