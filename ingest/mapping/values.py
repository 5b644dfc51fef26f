"""How alike two columns' sample values are."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from statistics import mean, median

from ingest.mapping.samples import ColumnSample
from ingest.types import NUMBERS, TEXTS

_DAYS = ("DATE", "DATETIME", "TIMESTAMP")
_MOST = 0.8
"""A column has a form if this share of its values has it."""
_SHARED = 0.5
_LEAST_TELLING_DIGITS = 4
"""Shorter numbers are shared by chance."""
_NEAR_SIZE, _FAR_SIZE = 3, 30
"""Typical numbers are near each other within the first factor, and far apart beyond the second."""
_NEAR_YEARS, _FAR_YEARS = 3, 15
_NEAR_LENGTH, _FAR_LENGTH = 1.6, 3
_REPEATS_OF_A_CATEGORY = 3


class Values(Enum):
    """How two columns' values stand to each other."""

    SHARED = "many are the very same"
    SAME_FORM = "`INV-1043` and `INV-2210`, or two e-mail addresses"
    SIMILAR = "numbers of one size, dates of one time, or words of one length"
    UNKNOWN = "nothing speaks for or against"
    UNLIKE = "`INV-1043` and `SKU-77`, 5 and 50,000, or other categories"
    OTHER_TYPE = "words and numbers"


TELLING = (Values.SHARED, Values.SAME_FORM)
"""These say which column it is, and not merely what kind of value it holds."""


class ValueSummary:
    """What is compared of a column's values. Each part is worked out once, when it is first needed."""

    def __init__(self, sample: ColumnSample) -> None:
        self._values = sample.values
        name = sample.type.name if sample.type else ""
        self.kind = "number" if name in NUMBERS else "day" if name in _DAYS else "text" if name in TEXTS else name

    @cached_property
    def distinct(self) -> set[str]:
        """The distinct values, whatever their case."""
        return {value.casefold() for value in self._values}

    @property
    def is_category(self) -> bool:
        """Whether the column repeats a few values. Just one, such as the sender or the month, differs by file."""
        return 1 < len(self.distinct) <= len(self._values) / _REPEATS_OF_A_CATEGORY

    @cached_property
    def form(self) -> str:
        """The form of a code, such as `inv-9` for `INV-1043`, or `a-9` if its letters vary. Words have none."""
        forms = ["@" if "@" in value else re.sub("[0-9]+", "9", value) for value in self.distinct]
        form = _usual(forms) or _usual(re.sub(r"[^\W\d]+", "a", each) for each in forms)
        return form if "9" in form or form == "@" else ""

    @property
    def is_words(self) -> bool:
        """Whether hardly any value has a digit or is an address."""
        return sum(not re.search("[0-9@]", value) for value in self.distinct) >= _MOST * len(self.distinct)

    @cached_property
    def length(self) -> float:
        """The mean length of the values as text."""
        return mean(map(len, self._values))

    @cached_property
    def typical(self) -> float:
        """The typical year of a column of days, or size of a column of numbers. It is 0 if there is none."""
        if self.kind == "day":
            return median([int(value[:4]) for value in self._values if value[:4].isdigit()] or [0])
        return median([size for value in self._values if 0 < (size := abs(float(value))) < math.inf] or [0])

    @cached_property
    def has_fractions(self) -> bool:
        """Whether any number is not whole."""
        return self.kind == "number" and not all(float(value).is_integer() for value in self._values)


def compare_values(file: ValueSummary, table: ValueSummary) -> Values:
    """Tell how a file's column stands to a table's. Where that has no values to show, only its type speaks."""
    if file.kind and table.kind not in ("", "text", file.kind):
        return Values.OTHER_TYPE
    if not (file.distinct and table.distinct):
        return Values.UNKNOWN
    if table.kind == "text":
        return _compare_text(file, table)
    if table.kind == "number":
        return _compare_numbers(file, table)
    if table.kind == "day":
        return _by_distance(abs(file.typical - table.typical), _NEAR_YEARS, _FAR_YEARS)
    return Values.SIMILAR


def _compare_text(file: ValueSummary, table: ValueSummary) -> Values:
    if _share_values(file.distinct, table.distinct):
        return Values.SHARED
    if file.form and file.form == table.form:
        return Values.SIMILAR if file.form == "9" else Values.SAME_FORM
    if file.kind != "text" and table.is_words:
        return Values.OTHER_TYPE
    if (file.form and (table.form or table.is_words)) or (table.form and file.is_words):
        return Values.UNLIKE
    if file.is_category and table.is_category and file.distinct.isdisjoint(table.distinct):
        return Values.UNLIKE
    return _by_distance(_factor(file.length, table.length), _NEAR_LENGTH, _FAR_LENGTH)


def _compare_numbers(file: ValueSummary, table: ValueSummary) -> Values:
    ours, theirs = ({v for v in each.distinct if len(v) >= _LEAST_TELLING_DIGITS} for each in (file, table))
    if _share_values(ours, theirs):
        return Values.SHARED
    if not (file.typical and table.typical):
        return Values.UNKNOWN
    found = _by_distance(_factor(file.typical, table.typical), _NEAR_SIZE, _FAR_SIZE)
    return Values.UNKNOWN if found is Values.SIMILAR and file.has_fractions != table.has_fractions else found


def _share_values(ours: set[str], theirs: set[str]) -> bool:
    """Tell whether half of the values of the side that has fewer are also on the other, and not just one of several."""
    fewer = min(len(ours), len(theirs))
    return fewer > 0 and len(ours & theirs) >= max(_SHARED * fewer, min(fewer, 2))


def _factor(one: float, other: float) -> float:
    return max(one, other) / min(one, other)


def _by_distance(distance: float, near: float, far: float) -> Values:
    return Values.SIMILAR if distance <= near else Values.UNLIKE if distance > far else Values.UNKNOWN


def _usual(forms: Iterable[str]) -> str:
    """Return the form that most values have, or empty text if there is none."""
    counts = Counter(forms)
    return next((form for form, count in counts.items() if count >= _MOST * counts.total()), "")
