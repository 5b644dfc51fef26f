"""The kinds that a column may hold if its rows are about people. By itself, none of these clues is enough."""

import re
from collections.abc import Iterator
from functools import cache

import polars as pl

from ingest.sensitivity import table_words, topic_words
from ingest.sensitivity.kinds import KINDS, SensitiveKind, kinds_ruled_out_by, tells_about
from ingest.sensitivity.meanings import (
    GIVEN_NAME_SHARE,
    could_be_name,
    hints_at_health,
    holds_term,
    is_personal_name,
    is_plain_name,
    is_ruled_out,
    is_yes_or_no,
    kinds_in_words,
    kinds_of_terms_in,
    may_speak_of_health,
    names_health,
)
from ingest.sensitivity.table_columns import TableColumn
from ingest.sensitivity.words import TermIndex, words_of

FEWEST_NAMES = 8
"""Fewer different values under `manager` or `parent` are more likely a choice of answers, unless full names."""
FEWEST_AMOUNTS = 3
GLANCED_TESTS = 4

_SHAPED = {kind.name: kind for kind in KINDS}
_EVERYDAY = frozenset(topic_words.EVERYDAY.split())
_FILLERS = frozenset(f"{topic_words.FILLERS} {table_words.CODE_OR_LABEL}".split())
_ROLES = frozenset(table_words.NAMED_BY_ROLE.split())
_NOT_MONEY = frozenset(topic_words.NOT_MONEY.split())
_IDENTITIES = ("religion", "ethnicity")
"""Amounts under one of their values, such as `Muslim`, count people."""
_MONEY = re.compile(r"[^0-9]{0,2}[0-9][0-9 ,.]*[.,][0-9]{2}(?: ?[^0-9]{1,3})?")
_LOCAL_PHONE = re.compile(r"(?=(?:\D*\d){10,12}$)\(?0[1-9][0-9]{0,3}\)?(?:[ /-][0-9]{2,8}){1,4}|0[67][0-9]{8,9}")
_SECTION_504 = re.compile(r"(?i)(?:section[ _]?)?504(?:[ _]?(?:plan|status|flag))?")
"""The US law on pupils with disabilities. The lists of words cannot hold a number."""
_ABBREVIATION = re.compile(r"(?<![A-Za-z])[A-Z]{2}|^[a-z]{2,3}[0-9]*$")
_WITH_DIGIT = re.compile(r".*[0-9].*")
_BLOOD_PRESSURE = re.compile(r"(?:[89][0-9]|1[0-9]{2}) ?/ ?(?:[4-9][0-9]|1[01][0-9])(?: ?mm ?Hg)?")


def kind_among_people(column: TableColumn, *, are_described: bool) -> str:
    """Return the kind that a column holds if its rows are about people, or empty text.

    They `are_described` if the table gives their age, their sex or the like.
    """
    return next(_kinds_among_people(column, are_described=are_described), "")


def _kinds_among_people(column: TableColumn, *, are_described: bool) -> Iterator[str]:
    said = _index().find(column.words)
    for kind in topic_words.OF_PEOPLE:
        if (term := said.get((kind, "of people"))) and _fits(column, kind):
            is_whole_header = _FILLERS.union(_EVERYDAY, term.split("_")).issuperset(column.words)
            if term not in _EVERYDAY or (are_described and is_whole_header):
                yield kind
    if _SECTION_504.fullmatch(column.field.header) and column.values:
        yield "disability"
    if "issues" in said and holds_stances(column):
        yield "politics"
    if (_is_whole_role(column) or _has_known_names(column)) and _holds_names(column):
        yield "personal-name"
    if not column.says("STAFF", "ORGANISATIONS"):  # A `Diabetes nurse` is not ill.
        yield from (kind for kind in kinds_of_terms_in(column.field.header) if _fits(column, kind))
    yield from _kinds_in_values(column)


def contact_among_things(column: TableColumn) -> str:
    """Return the kind of a column that gives a name or a phone number, whatever the rows are, or empty text."""
    if column.says("NAMED_BY_ROLE") and _is_whole_role(column) and _holds_names(column):
        return "personal-name" if any(" " in each and is_personal_name(each) for each in column.values) else ""
    return "phone" if "phone" in plainly_named_kinds(column) else ""


def plainly_named_kinds(column: TableColumn) -> list[str]:
    """Return the kinds that the header names with a word that is hardly ever used of things."""
    said = _index().find(column.words)
    terms = {kind: said.get((kind, "of people")) for kind in topic_words.OF_PEOPLE}
    return [kind for kind, term in terms.items() if term and term not in _EVERYDAY and _fits(column, kind)]


def _kinds_in_values(column: TableColumn) -> Iterator[str]:
    if _holds_local_phone_numbers(column):
        yield "phone"
    if not column.glance or column.is_background:
        return
    if any(map(holds_term, column.glanced_words)):
        yield from (kind for kind in kinds_in_words(column.values) if not is_ruled_out(kind, column.field.header))
    if _BLOOD_PRESSURE.fullmatch(column.glance[0]) and column.mostly(_BLOOD_PRESSURE):
        yield "health"
    if any(map(names_health, column.glanced_words[:GLANCED_TESTS])) and _names_tests(column):
        yield "health"


def related_kinds(column: TableColumn) -> list[str]:
    """Return the kinds to whose field a word of the header belongs."""
    said = _index().find(column.words)
    named = (kind for kind in topic_words.OF_PEOPLE if (kind, "related") in said or (kind, "of people") in said)
    kinds = (kind for kind in named if _fits(column, kind))
    return [kind for kind in kinds if kind != "health" or column.is_finding]


def is_also_clinical(column: TableColumn) -> bool:
    """Tell whether the header is one that clinics share with many others, as `weight` and `stage` are."""
    return "also clinical" in _index().find(column.words)


def holds_stances(column: TableColumn) -> bool:
    """Tell whether the values take sides, as `Favour` and `Oppose` do."""
    return _has_several(column, "stances")


def holds_clinical_words(column: TableColumn) -> bool:
    """Tell whether the values name tests, procedures or the departments of a hospital."""
    return _has_several(column, "clinical") or _names_tests(column)


def holds_office_words(column: TableColumn) -> bool:
    """Tell whether most values say what became of a booking or how it was held, as `Attended` and `Video` do."""
    different = set(column.values)
    count = sum("office" in _index().find(words_of(each)) for each in different)
    return 2 * count > len(different) and not any(map(may_speak_of_health, different))


def is_administrative(column: TableColumn, *, is_register: bool) -> bool:
    """Tell whether a column in a table of patients serves the office, and tells nothing of their health.

    A register names its patients. Unlike the data of a study, it is full of short lists such as rooms and teams.
    """
    if holds_office_words(column):
        return True
    if is_also_clinical(column) or hints_at_health(column.field.header) or related_kinds(column):
        return False
    if any(may_speak_of_health(each) or "gradings" in _index().find(words_of(each)) for each in set(column.values)):
        return False
    if "case notes" in _index().find(column.words):
        return False
    if column.says("ADMINISTRATION") or (column.words == ["total"] and column.mostly(_MONEY)):
        return True
    return is_register and _is_list_of_labels(column)


def _is_list_of_labels(column: TableColumn) -> bool:
    """Tell whether a column offers a few choices in words, under a header that is no abbreviation."""
    if not column.is_coded or column.mostly(_WITH_DIGIT) or any(map(is_yes_or_no, column.values)):
        return False
    return not _ABBREVIATION.search(column.field.header)


def holds_money(column: TableColumn) -> bool:
    """Tell whether a column without a kind holds amounts with cents, under a header that allows them to be pay."""
    return column.is_finding and column.mostly(_MONEY) and _fits(column, "salary")


def _holds_local_phone_numbers(column: TableColumn) -> bool:
    """Tell whether the values are dialled with a leading zero and are mobile numbers or written in groups."""
    if not any(map(_LOCAL_PHONE.fullmatch, column.glance[:GLANCED_TESTS])):
        return False
    return column.mostly(_LOCAL_PHONE) and _fits(column, "phone")


def _has_known_names(column: TableColumn) -> bool:
    """Tell whether enough values hold a given name, whatever the header calls these people."""
    if column.says("PLACES", "HOMES", "ORGANISATIONS", "THINGS", "PRODUCTS"):
        return False
    if not any(map(is_personal_name, column.glanced_words)):
        return False
    different = set(column.values)
    return sum(map(is_personal_name, different)) >= GIVEN_NAME_SHARE * len(different)


def _names_tests(column: TableColumn) -> bool:
    different = set(column.values)
    return sum(map(names_health, different)) >= max(2, len(different) / 3)


def _has_several(column: TableColumn, label: str) -> bool:
    different = set(column.values)
    count = sum(label in _index().find(words_of(each)) for each in different)
    return count > 1 and 3 * count >= len(different)


def _fits(column: TableColumn, kind: str) -> bool:
    """Tell whether the rest of the header and the values allow the kind that one word suggests."""
    header = column.field.header
    if not column.values or column.is_count or is_ruled_out(kind, header):
        return False
    if (shaped := _SHAPED.get(kind)) is None:
        is_serial = column.is_identifier and not column.is_coded and kind != "biometric"
        is_head_count = kind in _IDENTITIES and kind in kinds_of_terms_in(header) and column.is_amount
        return not (is_serial or is_head_count or column.says("ABOUT_SERVICES"))
    return _fits_shape(column, shaped)


def _fits_shape(column: TableColumn, shaped: SensitiveKind) -> bool:
    """Tell whether the header and the values allow a kind whose values have a shape."""
    header, kind = column.field.header, shaped.name
    if shaped in kinds_ruled_out_by(header) or tells_about(header):
        return False
    if kind == "salary":
        is_amount = len(set(column.values)) >= FEWEST_AMOUNTS and not column.is_date
        if not is_amount or not _NOT_MONEY.isdisjoint(column.words):
            return False
    elif kind not in ("birth-date", "iban") and (column.is_date or (kind == "phone" and column.words[-1] == "id")):
        return False
    if kind == "street-address" and (column.says("ADDRESS_PARTS") or {"address", "street"}.issubset(column.words)):
        return True
    return 2 * int(pl.Series(column.values).str.contains(shaped.plausible).sum()) > len(column.values)


def _is_whole_role(column: TableColumn) -> bool:
    """Tell whether a header is `Name`, or ends in a role as `line_manager` does and `manager_level` does not."""
    if is_plain_name(column.field.header):
        return len(column.words) == 1 or column.says("NAMED_BY_ROLE", "PEOPLE")
    words = column.words[:-1] if column.words[-1:] == ["name"] else column.words
    return any("_".join(words[start:]) in _ROLES for start in range(len(words)))


def _holds_names(column: TableColumn) -> bool:
    if _SHAPED["personal-name"] in kinds_ruled_out_by(column.field.header):
        return False
    names = {each for each in column.values if could_be_name(each) and not each[0].islower()}
    is_small_team = len(names) > 1 and all(" " in each for each in names) and any(map(is_personal_name, names))
    return (len(names) >= FEWEST_NAMES or is_small_team) and 2 * len(names) > len(set(column.values))


@cache
def _index() -> TermIndex:
    return TermIndex(
        [
            *(((kind, "of people"), words) for kind, words in topic_words.OF_PEOPLE.items()),
            *(((kind, "related"), words) for kind, words in topic_words.RELATED.items()),
            ("also clinical", topic_words.ALSO_CLINICAL),
            ("issues", topic_words.ISSUES),
            ("stances", topic_words.STANCES),
            ("clinical", topic_words.CLINICAL_VALUES),
            ("case notes", topic_words.CASE_NOTES),
            ("gradings", topic_words.GRADINGS),
            ("office", topic_words.OFFICE_VALUES),
        ]
    )
