"""DATE, TIME, DATETIME and TIMESTAMP."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from itertools import product
from typing import NamedTuple

import polars as pl

from ingest.column_types import zones
from ingest.column_types.date_patterns import MONTH_NAME, MONTHS, date_patterns, format_pattern, patterns
from ingest.column_types.dtypes import dtype
from ingest.column_types.languages import LANGUAGES, fold, language
from ingest.column_types.series import all_null, fill_gaps, null_unless
from ingest.problems import Problem
from ingest.types import DATE, DATETIME, TEMPORAL, TIME, TIMESTAMP, ColumnType, Reading, Spelling

NAMES = TEMPORAL

EIGHT_DIGITS = Reading(DATE, Spelling(date_format="%Y%m%d"))
CENTURIES = ("near", "past", "future")

_FIXED_LAYOUTS = 3
"""So many layouts get the fast parser in one block: enough for summer and winter time, or for optional fractions."""
_FEWEST_FOR_ARITHMETIC = 20_000
_NUMERIC_DATE = re.compile(r"([0-9]{1,2}|[0-9]{4})([-/.]) ?[0-9]{1,2}\2 ?([0-9]{1,4})(?![0-9])")
_THREE_PAIRS = re.compile(r"[0-9]{2}[-/.][0-9]{2}[-/.][0-9]{2}")
_NAMED_DATE = re.compile(rf"(?i)(?<![a-z])(?:{MONTH_NAME})(?![a-z])")
_PLAIN_TIME = "^(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]$"
_DOTTED_TIME = re.compile(r"[0-9][- T][0-9]{1,2}\.[0-9]{2}(?![0-9])")
_FULL_YEAR = re.compile(r"(?<![0-9.,+])(?:19|20)[0-9]{2}(?![0-9])")
_DATE_WITH_A_WORD = re.compile(
    r"(?:\D{2,16}\s)?(?:\d\d?(?=\W{0,2}[^\W\d])\D{3,22}(?:\d\d?,? )?(?:\d{4}|\d\d)"  # 3 févr. 2024
    r"|\d{4}(?:[年년]\s?\d\d?[月월]\s?|\W{1,2}[^\W\d]\D{2,18})\d\d?"  # 2024年2月3日 and 2024. február 3.
    r"|[^\W\d]{3,12}\.? \d\d?, \d{4})"  # febrero 3, 2024
    r"(?:\D{0,22}$|\D{1,22}\d\d?[:.]\d\d)"
)
_LONGEST = 100
_YEARS_AHEAD = {"near": 20, "elapsed": 0}
"""A two-digit year that puts a date further ahead than this is a question. `elapsed` is the probe for birth dates."""
ANY_DAY = date(2000, 1, 1)
"""The day of a time that stands alone."""
_FOUR_DIGIT_YEARS = pl.Series([datetime(1000, 1, 1), datetime.max])
_FIRST_YEAR_OF_1900S = 69
_GROUPS = ("year", "month", "day", "hour", "minute", "second", "fraction", "half", "offset")
_ENGLISH_MONTHS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_DIRECTIVES = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S", "half": "%p"}


class LocalTimes(NamedTuple):
    """Dates and times as they were written, with the offsets from UTC that they carried."""

    local: pl.Series
    """The dates or datetimes, with null where the text does not fit."""
    offset: pl.Series | None
    """There is one offset for each value, or one for all. It is None if no value carries one."""


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    """Read the commonest layouts with a fast parser, and each distinct value that is left by pattern."""
    spelling = reading.spelling
    layouts = patterns(spelling, reading.type == TIME)

    def read_fixed(some: pl.Series) -> pl.Series:
        found = next(
            (fixed for pattern in layouts if (fixed := _read_like_first(some, pattern, spelling.zone)) is not None),
            None,
        )
        return all_null(values.dtype, len(some)) if found is None else _as_type(found, reading)

    def read_any(some: pl.Series, pattern: str) -> pl.Series:
        if not some.str.contains(pattern).any():
            return all_null(values.dtype, len(some))
        return _as_type(_read_by_pattern(some, pattern, spelling), reading)

    def read_distinct(some: pl.Series) -> pl.Series:
        distinct = some.unique()
        typed = all_null(values.dtype, len(distinct))
        for pattern in layouts:
            typed = fill_gaps(typed, distinct, partial(read_any, pattern=pattern))
        return some.replace_strict(distinct, typed, return_dtype=typed.dtype)

    if reading.type == TIME and not spelling.date_format:
        values = null_unless(text, text.str.contains(_PLAIN_TIME))
        return fill_gaps(values, text, read_distinct)
    values = all_null(dtype(reading.type), len(text))
    if ("<year>" in layouts[0]) == (reading.type == TIME):  # A format for the other kind would invent or drop a date.
        return values
    for _ in range(_FIXED_LAYOUTS):
        unread = values.null_count()
        values = fill_gaps(values, text, read_fixed)
        if values.null_count() > unread * 0.9:
            break
    return fill_gaps(values, text, read_distinct)


def _as_type(found: LocalTimes, reading: Reading) -> pl.Series:
    """Return the values in the reading's type, with null where that would drop a time or an offset."""
    if reading.type == TIMESTAMP:
        return _instants(found, reading.spelling.zone)
    local = (
        found.local
        if found.offset is None
        else null_unless(found.local, found.local.is_not_null() & found.offset.is_null())
    )
    if reading.type == TIME:
        return (
            null_unless(local, local.dt.date() == ANY_DAY).dt.to_string("iso").str.slice(11).str.strip_suffix(".000000")
        )
    typed = local.cast(dtype(reading.type))
    if reading.type == DATE and local.dtype != pl.Date:
        return null_unless(typed, typed.cast(local.dtype) == local)
    return _within_calendar(typed) if reading.spelling.rounding else typed


def _instants(found: LocalTimes, zone: str) -> pl.Series:
    """Return the values in UTC. Those with no offset are in the zone, or are null if there is none."""
    local = found.local.cast(dtype(DATETIME))
    utc = all_null(local.dtype, len(local)) if found.offset is None else local - found.offset
    if zone:
        utc = utc.fill_null(zones.in_utc(local, zone))
    return _within_calendar(utc).dt.replace_time_zone("UTC")


def _within_calendar(values: pl.Series) -> pl.Series:
    return null_unless(values, values.is_between(datetime.min, datetime.max))


def _read_by_pattern(text: pl.Series, pattern: str, spelling: Spelling) -> LocalTimes:
    """Read the values that match a pattern, by taking each apart."""
    groups = text.str.extract_groups(pattern).struct.unnest()
    absent = {name: pl.lit(None, pl.String) for name in _GROUPS if name not in groups.columns}
    groups = groups.with_columns(**absent)
    if "year" in absent:
        day: pl.Expr = pl.when(pl.col("hour").is_not_null()).then(ANY_DAY)
    else:
        groups, day = _with_month_numbers(groups, spelling.month_language), _day(spelling)
    moment = day.cast(pl.Datetime("us"))
    local = groups.select(moment if "hour" in absent else moment + _time_of_day(spelling)).to_series()
    if not (written := groups["offset"]).count():
        return LocalTimes(local, None)
    offset = zones.offsets(local, written, spelling.zone)
    return LocalTimes(null_unless(local, written.is_null() | offset.is_not_null()), offset)


def _with_month_numbers(groups: pl.DataFrame, code: str) -> pl.DataFrame:
    """Replace month names by numbers. The month is null where it, or the weekday, is no word of the language."""
    numbers = {name: _month_number(name, code) for name in groups["month"].drop_nulls().unique()}
    month = groups["month"].replace_strict(numbers, default=None, return_dtype=pl.String)
    if "weekday" in groups.columns:
        unknown = [
            name for name in groups["weekday"].drop_nulls().unique() if fold(name) not in language(code).weekdays
        ]
        month = null_unless(month, ~groups["weekday"].is_in(unknown).fill_null(False))
    return groups.with_columns(month=month)


def _month_number(name: str, code: str) -> str | None:
    if name.isdigit():
        return name
    number = language(code).months.get(fold(name)) if code else _ENGLISH_MONTHS.get(name[:3].lower())
    return str(number) if number else None


def _number(group: str) -> pl.Expr:
    return pl.col(group).cast(pl.Int64).fill_null(0)


def _day(spelling: Spelling) -> pl.Expr:
    year, month = pl.col("year"), pl.col("month")
    short = year.str.len_bytes() == 2
    if spelling.century:
        year = (
            pl.when(~short)
            .then(year)
            .when(_number("year") < _FIRST_YEAR_OF_1900S)
            .then("20" + year)
            .otherwise("19" + year)
        )
    written = pl.concat_str(year, month.str.zfill(2), pl.col("day").fill_null("1").str.zfill(2), separator="-")
    day = pl.when((year.str.len_bytes() == 4) & (year != "0000")).then(written.str.to_date("%Y-%m-%d", strict=False))
    today = pl.lit(date.today())
    if spelling.century in _YEARS_AHEAD:
        return pl.when(~short | (day <= today.dt.offset_by(f"{_YEARS_AHEAD[spelling.century]}y"))).then(day)
    if spelling.century == "past":
        return pl.when(short & (day > today)).then(day.dt.offset_by("-100y")).otherwise(day)
    return day


def _time_of_day(spelling: Spelling) -> pl.Expr:
    hour, half = _number("hour"), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).when(hour.is_between(1, 12)).then(hour % 12 + 12 * (half == "p"))
    fraction = pl.col("fraction").fill_null("")
    tenths_of_microseconds = fraction.str.head(7).str.pad_end(7, "0").cast(pl.Int64)
    microseconds = (tenths_of_microseconds + 5) // 10
    if not spelling.rounding:
        microseconds = pl.when(~fraction.str.contains("^.{6}0*[1-9]")).then(microseconds)
    seconds = hour * 3600 + _number("minute") * 60 + _number("second")
    return (seconds * 1_000_000 + microseconds).cast(pl.Duration("us"))


def _read_like_first(text: pl.Series, pattern: str, zone: str) -> LocalTimes | None:
    """Read the values that are laid out like the first by its layout, which is several times as fast as by pattern.

    Return None where it would not be faster, or could read the layout in another way.
    """
    first = text.first(ignore_nulls=True)
    found = re.match(pattern, first) if isinstance(first, str) else None
    if not found or not (layout := _strptime_format(found)):
        return None
    groups = found.groupdict()
    offset = zones.fixed_offset(groups["offset"], zone) if groups.get("offset") else None
    if groups.get("offset") and offset is None:
        return None
    padded = all(len(groups.get(name) or "00") == 2 for name in ("month", "day", "hour"))
    if padded and "%I" not in layout and len(text) >= _FEWEST_FOR_ARITHMETIC:
        from ingest.column_types import fixed_dates

        local = fixed_dates.read(text, found)
    elif padded:
        shape = re.sub("[0-9]", "[0-9]", re.sub("[AaPp](?=[Mm])", "[AaPp]", pl.escape_regex(found[0])))
        local = _read_with_format(text, layout, text.str.contains(f"^{shape}$"))
    elif groups.get("hour"):
        local = _read_with_format(text, layout, text.str.contains(pattern))
    else:
        return None
    return LocalTimes(local, None if offset is None else pl.Series([offset], dtype=pl.Duration("us")))


def _read_with_format(text: pl.Series, layout: str, fits: pl.Series) -> pl.Series:
    """Read with Polars' parser the values whose shape `fits`. Alone, it takes stray spaces, any year and second 60."""
    if "%M" in layout:
        local = text.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
    else:
        local = text.str.to_date(layout, strict=False, cache=False)
    if "%S" in layout:
        sixty = layout[layout.index("%S") - 1] + "60"
        fits &= ~(text.str.ends_with(sixty) if layout.endswith("%S") else text.str.contains(sixty, literal=True))
    least, most = _FOUR_DIGIT_YEARS.cast(local.dtype).to_physical()
    return null_unless(local, fits & (local.to_physical() >= least) & (local.to_physical() <= most))


def _strptime_format(found: re.Match[str]) -> str | None:
    """Return the format of a matched value, such as `%d/%m/%Y`, or None if Polars cannot be trusted with it."""
    groups = {name: value for name, value in found.groupdict().items() if value and name != "offset"}
    if len(groups.get("year", "")) != 4 or "day" not in groups or "%" in found[0] or not found[0].isascii():
        return None
    if ("hour" in groups) != ("minute" in groups) or not groups["month"].isdigit():
        return None
    directives = _DIRECTIVES | ({"hour": "%I"} if "half" in groups else {})
    layout = found[0]
    for name in sorted(groups, key=found.start, reverse=True):
        start, end = found.span(name)
        if name == "fraction" and end - start not in (3, 6):
            return None
        if name == "half" and layout[end : end + 1].lower() != "m":
            return None
        layout = layout[:start] + directives.get(name, f"%{end - start}f") + layout[end + (name == "half") :]
    return layout if layout.count("%S") == len(re.findall("[:.]%S", layout)) else None


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    """Yield a reading for each type and each way of writing a date that the values show."""
    has_eight_digits = declared and any(len(value) == 8 and value.isdigit() for value in values)
    values = [value for value in values if len(value) <= _LONGEST and not value.replace(".", "", 1).isdigit()]
    time_separators = [""] if any(":" in value for value in values) else []
    time_separators += ["."] if any(map(_DOTTED_TIME.search, values)) else []
    spellings = list(_date_spellings(values))
    yield from (Reading(DATE, replace(spelling, times=False)) for spelling in spellings)
    for kind, separator, spelling in product((DATETIME, TIMESTAMP), time_separators, spellings):
        yield Reading(kind, replace(spelling, time_separator=separator))
    if any(value[:1].isdigit() and ":" in value[:3] for value in values):
        yield Reading(TIME)
    if has_eight_digits:
        yield EIGHT_DIGITS


def _date_spellings(values: Sequence[str]) -> Iterator[Spelling]:
    """Yield each date order that some value may be in, and with it each century if some year has two digits."""
    separators: dict[str, str] = {}
    has_short_years = False
    for value in values:
        if found := _NUMERIC_DATE.match(value):
            separators = dict.fromkeys(_orders_of(found), found[2]) | separators
            has_short_years |= len(found[1]) < 4 and len(found[3]) == 2
        elif not value.isalpha() and _NAMED_DATE.search(value):
            separators.setdefault("named", "")
            has_short_years |= not _FULL_YEAR.search(value)
    spellings = [Spelling(date_order=order, date_separator=mark) for order, mark in sorted(separators.items())]
    if codes := _languages_of(values):
        spellings += [Spelling(date_order="named", month_language=code) for code in codes]
        has_short_years |= not all(map(_FULL_YEAR.search, values))
    for spelling in spellings:
        if spelling.date_order != "ymd":
            yield spelling
        if spelling.date_order and has_short_years:
            yield from (replace(spelling, century=century) for century in CENTURIES)


def _orders_of(numeric_date: re.Match[str]) -> list[str]:
    """Return the orders that a date may be in, going by the lengths of its numbers."""
    if len(numeric_date[1]) == 4:
        return [""]
    return ["dmy", "mdy", "ymd"] if _THREE_PAIRS.fullmatch(numeric_date[0]) else ["dmy", "mdy"]


def _languages_of(values: Sequence[str]) -> list[str]:
    """Return the languages that read the most of the values, if these look like dates that English cannot all read.

    Languages that agree on every value count as one. They can disagree: `listopada` is Polish for November, and
    Croatian for October.
    """
    dates = list(filter(_DATE_WITH_A_WORD.match, values))
    if 2 * len(dates) <= len(values) or all(_months_in(dates, "")):
        return []
    text = fold(" ".join(dates))
    months = {code: _months_in(dates, code) for code in LANGUAGES if any(word in text for word in language(code).words)}
    fewest_unread = min((each.count(None) for each in months.values()), default=0)
    best = [code for code, each in months.items() if each.count(None) == fewest_unread < len(dates)]
    return best if len({months[code] for code in best}) > 1 else best[:1]


def _months_in(dates: Sequence[str], code: str) -> tuple[str | None, ...]:
    """Return the month of each date in this language, or None where it has no such word or layout."""
    spelling = Spelling(date_order="named", month_language=code, century="near")
    layouts = [re.compile(rf"(?i){pattern}(?=$|[-:,\s]|t[0-9])(?!\s\D+$)") for pattern in date_patterns(spelling)]

    def month(text: str) -> str | None:
        for found in filter(None, (layout.match(text) for layout in layouts)):
            weekday = found.groupdict().get("weekday")
            if (not weekday or fold(weekday) in language(code).weekdays) and _month_number(found["month"], code):
                return _month_number(found["month"], code)
        return None

    return tuple(map(month, dates))


def readings_for_format(date_format: str) -> list[Reading]:
    """Return the readings for a format that a person wrote."""
    pattern = format_pattern(date_format)
    kind = TIMESTAMP if "<offset>" in pattern else DATETIME if "<hour>" in pattern else DATE
    centuries = CENTURIES if "<year>[0-9]{2}" in pattern else ("",)
    spellings = [Spelling(date_format=date_format, century=century) for century in centuries]
    return [Reading(kind if "<year>" in pattern else TIME, spelling) for spelling in spellings]


def complaint(column_type: ColumnType) -> Problem:
    noun = {"DATE": "a date", "TIME": "a time of day", "DATETIME": "a date and time without a time zone"}
    message = f"Not {noun.get(column_type.name, 'a date and time with a time zone')} in the column's format."
    way = {
        "DATETIME": "choose TIMESTAMP if the values have time zones",
        "TIMESTAMP": "set the time zone for values that have none",
    }
    ways = ", ".join(filter(None, ["Correct the cell", "give a date format", way.get(column_type.name)]))
    return Problem("not-a-date", message, f"{ways}, or change the column's type to STRING (text).")
