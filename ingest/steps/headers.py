"""What a header says about its column: whether it is a value, such as a month, or the name of a measure."""

import re

_MONTH = (
    r"(?:jan(?:uary?|vier)?|feb(?:ruary?|rero)?|mar(?:ch|s|zo)?|apr(?:il)?|ma[yi]o?|jun[ei]?o?|jul[yi]?o?|aug(?:ust)?"
    r"|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre)?|de[cz](?:ember)?"
    r"|märz|mär|mrz|février|avril|juin|juillet|août|décembre|enero|abril|agosto|diciembre)\.?"
)
_YEAR = r"(?:1[89]|20)\d\d"
_SHORT_YEAR = rf"(?:{_YEAR}|'?\d\d)"
_PERIODS = {
    "Month": rf"{_MONTH}(?:[-_/ ]*{_SHORT_YEAR})?|{_YEAR}[-_/ ]*(?:{_MONTH}|m\d\d?)|{_YEAR}[-_/.]?(?:0[1-9]|1[0-2])"
    rf"|\d\d?[-/.]{_YEAR}",
    "Year": rf"(?:fy|cy|x|y|yr|year)?[ _]?{_YEAR}(?:\.0|[-–/]{_SHORT_YEAR})?(?: ?[a-z*]| ?[(\[].*[)\]])?|fy ?\d\d",
    "Quarter": rf"(?:(?:fy)?{_SHORT_YEAR}[-_ ]*)?(?:(?:q|qtr|quarter) ?[1-4]|[1-4]q)(?:[-_/ ]*(?:fy)?{_SHORT_YEAR})?",
    "Week": r"(?:w|wk|week|cw|kw)[ _]?\d\d?",
    "Day": r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?",
    "Date": rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?:[t ][\d:.]+)?|\d\d?[- ]{_MONTH}(?:[- ]{_SHORT_YEAR})?"
    rf"|{_MONTH} \d\d?,? {_YEAR}",
    "Time": r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?|\d\d? ?[ap]m",
}
_PERIOD = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PERIODS.items())
"""It is compiled when it is first used, since that takes a while and most loads have no use for it."""
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:st|nd|rd|th)?")
_MONTH_WORD = re.compile(rf"(?<![^\W_]){_MONTH}(?![^\W\d_])")
_BAND = re.compile(r"(?:[<>≤≥=$€£ +%#k\-–]|to|under|over|and|or|more|less|than|years?)+")
_MEASURE = re.compile(
    r"[%\[(°/]|\b(?:total|sum|count|number|no|num|amount|average|avg|mean|median|min|max|minimum|maximum|std|rate|ratio"
    r"|per|percent|percentage|price|cost|costs|value|name|id|date|time|type|age|size|weight|height|width|length|depth"
    r"|area|population|income|revenue|profit|sales|tax|net|gross|qty|quantity|code|status|score|rank|high|low|year"
    r"|speed|capacity|power|temperature|gender|address|phone|email|description|title|balance|debit|credit"
    r"|budget|actual|variance|margin|discount|stock|units|hours|latitude|longitude|lat|lon|x|y|z)\b"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+|[#%]")
_CATEGORIES = {"account", "category", "product", "department", "region", "country", "customer", "team", "project"}
_PERIOD_NAMES = {"month", "year", "quarter", "week", "day", "date", "time", "period"}


def period_of(header: str) -> str:
    """Return the kind of period that a header is, such as `Month` for `Jan 2026`, or empty text."""
    found = re.fullmatch(_PERIOD, header, re.IGNORECASE)
    return (found and found.lastgroup) or ""


def names_period(header: str) -> bool:
    """Tell whether a header is a word such as `Month` or `Fiscal year`."""
    return any(word.removesuffix("s") in _PERIOD_NAMES for word in words_of(header)[-1:])


def names_category(header: str) -> bool:
    """Tell whether a header says that its rows are things of one sort, as `Account` and `Product name` do."""
    return not _CATEGORIES.isdisjoint(words_of(header))


def series_of(header: str) -> str:
    """Return what a header shares with the others of its series, or empty text if it can belong to none.

    That is `Month` for `Jan`, `#` for a number or a band such as `10-19`, and `sales #` for `Sales 7` or `Sales May`.
    """
    if period := period_of(header):
        return period
    if (masked := without_numbers(header)) == header.casefold():
        return ""
    return "#" if _BAND.fullmatch(masked) else masked


def without_numbers(header: str) -> str:
    """Return a header in lower case, with `#` for each number and each month."""
    return _NUMBER.sub("#", _MONTH_WORD.sub("0", header.casefold()))


def names_measure(header: str) -> bool:
    """Tell whether a text has a unit or a word that names of columns often have, as `Weight (kg)` has both."""
    return bool(_MEASURE.search(header.casefold().replace("_", " ")))


def words_of(header: str) -> list[str]:
    """Return the words and numbers of a header in lower case. `netCost_2` has three."""
    return [word.casefold() for word in _WORD.findall(header)]


def cuts_of(header: str) -> list[tuple[str, str]]:
    """Return each way to cut a header in two between its words, without the punctuation at the cut."""
    starts = [word.start() for word in _WORD.finditer(header)][1:]
    return [(header[:start].rstrip(" _-.:/,"), header[start:]) for start in starts]
