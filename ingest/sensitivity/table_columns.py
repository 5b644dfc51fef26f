"""What one column adds to the picture of its table: whether it is an id, a date, a count, background or a finding."""

import re
from functools import cache, cached_property

import polars as pl

from ingest.blocks import Field
from ingest.sensitivity import table_words
from ingest.sensitivity.meanings import GLANCED_VALUES, WEIGHED_VALUES, answers_in, spread_of
from ingest.sensitivity.words import TermIndex, words_of_header

DISTINCT_SHARE = 0.8
MOST_CODES = 12

NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)*%?")
FRACTION = re.compile(r"-?[0-9]+[.,][0-9]+%?")

_IDENTIFIERS = frozenset(table_words.IDENTIFIERS.split())
_COUNTS = frozenset(table_words.COUNTS.split())
_DATE_OR_TIME = re.compile(r"[0-9]{1,4}([-/.])(?:[0-9]{1,2}|[A-Za-z]{3})\1[0-9]{1,4}\b|[0-9]{1,2}:[0-9]{2}\b")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER_SIGN = re.compile(r"#$|^[Nn]\.?[º°]|№")
_SERIAL_NUMBER = re.compile(r"[0-9]{5,}|(?=.*[A-Za-z])(?=.*[0-9])[\w-]{4,}|[0-9]+-[0-9-]{4,}")


class TableColumn:
    """A column's header, its sample, and the kind that it seems to hold so far, if any.

    The values are read only when a rule asks for them, so most columns cost no more than a look at the header.
    """

    def __init__(self, field: Field, sample: pl.Series) -> None:
        self.field, self.sample, self.kind = field, sample, ""
        self.words = words_of_header(field.header)
        self._lists = frozenset(_index().find(self.words))

    def says(self, *lists: str) -> bool:
        """Tell whether the header has a word of any of these lists in `table_words`."""
        return not self._lists.isdisjoint(lists)

    def mostly(self, shape: re.Pattern[str]) -> bool:
        """Tell whether over half of the values have this shape."""
        return 2 * sum(bool(shape.fullmatch(each)) for each in self.values) > len(self.values)

    @cached_property
    def values(self) -> list[str]:
        """Some values from all over the sample, as text."""
        return answers_in(self.sample, WEIGHED_VALUES)

    @cached_property
    def glance(self) -> list[str]:
        """A few different values of a text column, which show whether a rule need look at more."""
        return list(dict.fromkeys(spread_of(self.sample, 2 * GLANCED_VALUES))) if self.sample.dtype == pl.String else []

    @cached_property
    def glanced_words(self) -> list[str]:
        """Those of them that have a letter."""
        return list(filter(_LETTER.search, self.glance))

    @property
    def is_distinct(self) -> bool:
        """Whether hardly any value comes twice."""
        return len(set(self.values)) > DISTINCT_SHARE * len(self.values)

    @property
    def is_coded(self) -> bool:
        """Whether the values are a few answers or codes."""
        return len(set(self.values)) <= MOST_CODES and not self.is_date

    @property
    def is_amount(self) -> bool:
        """Whether the values are measurements or counts, and neither codes nor ids."""
        return self.mostly(NUMBER) and not (self.is_coded or self.is_identifier)

    @cached_property
    def is_identifier(self) -> bool:
        """Whether the header or the values are those of an id."""
        if self.is_called_id:
            return True
        is_numbered = _NUMBER_SIGN.search(self.field.header) is not None
        return self.is_distinct and (is_numbered or self.mostly(_SERIAL_NUMBER)) and not self.is_date

    @property
    def is_called_id(self) -> bool:
        """Whether the header is that of an id."""
        return not _IDENTIFIERS.isdisjoint(self.words[-1:])

    @cached_property
    def is_date(self) -> bool:
        """Whether the values are dates or times."""
        return 2 * sum(bool(_DATE_OR_TIME.match(each)) for each in self.values) > len(self.values)

    @property
    def is_count(self) -> bool:
        """Whether the values say how many people a row stands for."""
        is_plain = _COUNTS.issuperset(self.words) and self.words not in ([], ["total"], ["rate"])
        return (self.says("STATISTICS") or (is_plain and not self.is_identifier)) and self.mostly(NUMBER)

    @property
    def is_background(self) -> bool:
        """Whether the header says who, where, when or at what cost."""
        is_who = self.says("PEOPLE", "OTHER_ROLES", "NAMES") or (self.says("PATIENTS") and len(self.words) == 1)
        return is_who or self.says("HOMES", "PLACES", "BACKGROUND")

    @property
    def is_finding(self) -> bool:
        """Whether the column has no kind yet, and is neither background nor an id nor a date."""
        return not (self.kind or self.is_background or not self.values or self.is_identifier or self.is_date)


@cache
def _index() -> TermIndex:
    return TermIndex((name, words) for name, words in vars(table_words).items() if name.isupper())
