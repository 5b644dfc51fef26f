"""A quick look at what a cell holds. It tells labels from data; the types are inferred elsewhere."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

EMPTY, TEXT, NUMBER, DATE = "", "text", "number", "date"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d(?::?\d\d)?))?"
_DAY = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-\d\d|(?:\d\d?[- ])?{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
_DIGITS = r"(?:\d{1,3}(?:[,.'’\s]\d{3}|,\d\d(?=,\d\d))+|\d+)(?:[.,]\d*)?|[.,]\d+"
_KINDS = re.compile(
    r"(?P<null>null|nil|na|#?n/a|nan|none|\\n|[-–?.]+)"
    rf"|(?P<number>[-+−(]?(?:[$€£¥] ?)?-?(?:{_DIGITS})(?:e[-+]?\d+)?(?: ?[%$€£¥]| (?:eur|usd|gbp|chf))?[-)]?)"
    rf"|(?P<date>(?:{_DAY})(?:[t ]{_CLOCK})?|{_CLOCK})"
    r"|(?P<switch>true|false|yes|no)"
    r"|(?P<address>[\w.+-]+@[\w-]+\.[\w.-]+|https?://[^\s,;|]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\d{1,3}(?:\.\d{1,3}){3})",
    re.IGNORECASE,
)
_COLUMN_NAME = re.compile(
    r"(?i)(?:\w+[ _-])?(?:name|id|e-?mail|address|code|number|sku|item|product|city|town|country|type|status|title"
    r"|category|description|date|value|amount|key|url|phone|role|user|customer|company|department|tag|note)(?:e?s)?"
)
_RULE = re.compile(r"[-=_+|:\s]*")
_LONGEST = 200
_TYPED_SHARE = 0.8


def kind_of(cell: str) -> str:
    """Return the kind of a stripped cell. A word that stands for NULL is EMPTY."""
    if not cell:
        return EMPTY
    if cell.isdecimal():
        return NUMBER
    found = _KINDS.fullmatch(cell) if len(cell) <= _LONGEST else None
    kind = found.lastgroup if found else None
    return EMPTY if kind == "null" else kind or TEXT


def is_typed(kind: str) -> bool:
    """Tell whether cells of this kind are evidently values, as numbers and dates are."""
    return kind not in (EMPTY, TEXT)


def is_column_name(cell: str) -> bool:
    """Tell whether the cell is a usual name for a column. Where all is text, nothing else tells a header."""
    return bool(_COLUMN_NAME.fullmatch(cell.strip()))


def is_rule(row: Sequence[str]) -> bool:
    """Tell whether the row is a line drawn under a header or around a table, such as `----+----`."""
    return all(map(_RULE.fullmatch, row)) and any(line in cell for cell in row for line in ("---", "===", "___"))


def column_kinds(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the kind that nearly all of each column's cells have, or else TEXT."""
    kinds = []
    for column in zip_longest(*rows, fillvalue=""):
        seen = Counter(filter(None, map(kind_of, column)))
        kind, count = seen.most_common(1)[0] if seen else (EMPTY, 0)
        kinds.append(kind if count >= _TYPED_SHARE * seen.total() else TEXT)
    return kinds
