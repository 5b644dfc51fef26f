"""Judging a table as a whole, since what a column means depends on what the rows are.

`rh` is health data where the rows are patients, and a medicine is not where they are products. Nothing is looked up
unless some column by itself seems to be of a special category.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from ingest.blocks import Field
from ingest.column_kinds import COLUMN_KINDS
from ingest.sensitivity import table_words
from ingest.sensitivity.kinds import Suggestion
from ingest.sensitivity.meanings import WEIGHED_VALUES, answers_in, hints_at_health, kind_beside_others
from ingest.sensitivity.vocabularies import HEALTH, VOCABULARIES
from ingest.sensitivity.words import TermIndex, words_of_header

CLINICAL_SHARE = 0.2
"""People are taken for patients if this share of the columns, ids and background aside, speaks of health."""
CLINICAL_SHARE_WITH_MEASUREMENT = 0.05
"""Less is enough if one of them is a measurement, since few other tables record a blood pressure."""
DISTINCT_SHARE = 0.8
MOST_CODES = 12

_SPECIAL = frozenset(each.kind for each in VOCABULARIES)
_IDENTIFIERS = frozenset(table_words.IDENTIFIERS.split())
_COUNTS = frozenset(table_words.COUNTS.split())
_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)*%?")
_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]+%?")
_DATE_OR_TIME = re.compile(r"[0-9]{1,4}([-/.])(?:[0-9]{1,2}|[A-Za-z]{3})\1[0-9]{1,4}\b|[0-9]{1,2}:[0-9]{2}\b")
_SERIAL_NUMBER = re.compile(r"[0-9]{5,}|(?=.*[A-Za-z])(?=.*[0-9])[\w-]{4,}|[0-9]+-[0-9-]{4,}")


@dataclass(frozen=True)
class _Column:
    """A column's header, some of its values, and the kind that it seems to hold by itself, if any."""

    field: Field
    words: list[str]
    lists: frozenset[object]
    """The names of the lists in `table_words` that the header has a word of."""
    values: list[str]
    kind: str

    def says(self, *lists: str) -> bool:
        """Tell whether the header has a word of any of these lists."""
        return not self.lists.isdisjoint(lists)

    def mostly(self, shape: re.Pattern[str]) -> bool:
        """Tell whether over half of the values have this shape."""
        return 2 * sum(bool(shape.fullmatch(each)) for each in self.values) > len(self.values)

    @property
    def is_distinct(self) -> bool:
        """Whether hardly any value comes twice."""
        return len(set(self.values)) > DISTINCT_SHARE * len(self.values)

    @property
    def is_identifier(self) -> bool:
        """Whether the header or the values are those of an id."""
        return not _IDENTIFIERS.isdisjoint(self.words[-1:]) or (self.is_distinct and self.mostly(_SERIAL_NUMBER))

    @property
    def is_date(self) -> bool:
        """Whether the values are dates or times."""
        return 2 * sum(bool(_DATE_OR_TIME.match(each)) for each in self.values) > len(self.values)

    @property
    def is_count(self) -> bool:
        """Whether the values say how many people a row stands for."""
        is_plain = _COUNTS.issuperset(self.words) and self.words not in ([], ["total"], ["rate"])
        return (self.says("STATISTICS") or (is_plain and not self.is_identifier)) and self.mostly(_NUMBER)

    @property
    def is_finding(self) -> bool:
        """Whether the column says something of its row beyond who, where, when and at what cost."""
        is_background = self.says("PEOPLE", "OTHER_ROLES", "NAMES", "HOMES", "PLACES", "BACKGROUND") or self.words == [
            "patient"
        ]
        return bool(self.values) and not (self.kind or is_background or self.is_identifier or self.is_date)


def judge_table(
    columns: Mapping[Field, pl.Series], found: Mapping[str, Suggestion], *, header_alone: bool
) -> dict[str, Suggestion]:
    """Return the suggestions by key, given those `found` for each column by itself.

    With `header_alone`, a column with no values goes by its header.
    """
    special = {each.kind for each in found.values()} & _SPECIAL
    if not special:
        return dict(found)
    table = [_column(field, values, found.get(field.key)) for field, values in columns.items()]
    has_people = any(each.says("PATIENTS", "OTHER_ROLES", "PEOPLE", "HOMES") for each in table) or any(
        each.kind not in _SPECIAL for each in found.values()
    )
    if not has_people and _is_statistics_or_catalogue(table):
        return {}
    judged = dict(found)
    is_clinical = HEALTH.kind in special and _is_clinical(table, has_people=has_people)
    for column in table:
        if column.kind or not (column.values or header_alone):
            continue
        named = kind_beside_others(column.field.header)
        if named is HEALTH and HEALTH.kind in special:
            kind, reason = HEALTH.kind, "The header suggests health data, which other columns hold too"
        elif named and named is not HEALTH and has_people and _is_coded(column):
            kind, reason = (
                named.kind,
                f"The header suggests {named.noun}, and the table holds other such data about people",
            )
        elif is_clinical and column.is_finding:
            kind, reason = HEALTH.kind, "The rows seem to be patients, so this is likely to be about their health"
        else:
            continue
        judged[column.field.key] = Suggestion(kind, COLUMN_KINDS[kind].level, reason)
    return judged


def _is_statistics_or_catalogue(table: Sequence[_Column]) -> bool:
    """Tell whether rows that name nobody are plainly groups or goods. In doubt they are not, and stay protected.

    Any id but that of a place or a product may be a person's, and so may any other column that tells the rows apart.
    Goods with a date may be somebody's purchases.
    """
    others = [each for each in table if not (each.is_count or each.says("PLACES", "PRODUCTS"))]
    if any(each.is_identifier or not each.values for each in others):
        return False
    unexplained = [each for each in others if not (each.kind or each.is_date or each.mostly(_FRACTION))]
    if any(each.says("NAMES") or each.is_distinct or not _is_coded(each) for each in unexplained):
        return False
    if any(each.is_count for each in table):
        return True
    is_about_goods = all(each.kind in ("", HEALTH.kind) and not each.is_date for each in table)
    return is_about_goods and any(each.says("PRODUCTS") for each in table)


def _is_clinical(table: Sequence[_Column], *, has_people: bool) -> bool:
    """Tell whether a table with health data is about its people's health, as a staff list with allergies is not."""
    if table[0].says("OTHER_ROLES") and table[0].is_identifier:  # A hospital's staff list speaks of patients too.
        return False
    if any(each.says("PATIENTS") for each in table):
        return True
    if not has_people or any(each.says("OTHER_ROLES") or each.is_count for each in table):
        return False
    health = [each for each in table if each.kind == HEALTH.kind]
    findings = [each for each in table if each.is_finding]
    clinical = len(health) + sum(hints_at_health(each.field.header) for each in findings)
    share = clinical / (len(health) + len(findings)) if health else 0
    if any(each.mostly(_NUMBER) and not _is_coded(each) for each in health):
        return share >= CLINICAL_SHARE_WITH_MEASUREMENT
    return clinical > 1 and share >= CLINICAL_SHARE


def _is_coded(column: _Column) -> bool:
    return len(set(column.values)) <= MOST_CODES and not column.is_date


def _column(field: Field, values: pl.Series, found: Suggestion | None) -> _Column:
    words = words_of_header(field.header)
    lists = frozenset(_index().find(words))
    return _Column(field, words, lists, answers_in(values, WEIGHED_VALUES), found.kind if found else "")


@cache
def _index() -> TermIndex:
    names = ("PATIENTS", "OTHER_ROLES", "PEOPLE", "NAMES", "HOMES", "PLACES", "BACKGROUND", "STATISTICS", "PRODUCTS")
    return TermIndex((name, getattr(table_words, name)) for name in names)
