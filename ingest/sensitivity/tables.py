"""Judging a table as a whole, since what a column means depends on what the rows are.

`bp` is health data where the rows are people, `fbs` is where they are patients, and a medicine is not where they are
products. So three things are asked in turn: are the rows about people, which topics fill the table, and which of the
remaining columns repeat a flagged one. A table of things that has nothing flagged costs one look at its headers.
"""

from collections.abc import Iterator, Mapping, Sequence

from ingest.column_kinds import COLUMN_KINDS
from ingest.sensitivity import clues
from ingest.sensitivity.kinds import KINDS, Suggestion
from ingest.sensitivity.meanings import hints_at_health, kind_beside_others
from ingest.sensitivity.other_subjects import (
    care_of_animals,
    faults_of_things,
    is_about_no_one,
    is_statistics_or_catalogue,
)
from ingest.sensitivity.table_columns import TableColumn
from ingest.sensitivity.twins import find_twins
from ingest.sensitivity.vocabularies import HEALTH, VOCABULARIES

TOPIC_SHARE = 0.2
"""A kind is a topic of a table if this share of the columns, ids and background aside, speaks of it."""
TOPIC_SHARE_WITH_MEASUREMENT = 0.05
"""Less is enough for health if one of them is a measurement, since few other tables record a blood pressure."""
MAIN_TOPIC_SHARE = 0.5
"""It takes this share, and `FEWEST_IN_DOUBT` columns, where no column is sure or the rows may not be people."""
FEWEST_IN_DOUBT = 3

_SPECIAL = frozenset(each.kind for each in VOCABULARIES)
_NOUNS = {each.kind: each.noun for each in VOCABULARIES} | {each.name: each.noun for each in KINDS}
_OF_ONE_PERSON = ("birth-date", "national-id")
_CONTACT_DETAILS = ("personal-name", "email", "phone")
_ASKED_FOR_EQUALITY = ("religion", "sexual-orientation", "politics", "union-membership")
"""Ethnicity is not among these, since most clinical studies record it."""

_Verdict = tuple[TableColumn, str, str]
"""A column, its kind and the reason."""


def judge_table(
    table: Sequence[TableColumn], found: Mapping[str, Suggestion], *, header_alone: bool
) -> dict[str, Suggestion]:
    """Return the suggestions by key, given those `found` for each column by itself.

    With `header_alone`, a column with no values goes by its header.
    """
    kinds = {key: each.kind for key, each in found.items()}
    for column in table:
        column.kind = kinds.get(column.field.key, "")
    has_people = _says(table, "PATIENTS", "OTHER_ROLES", "PEOPLE", "HOMES") or not _SPECIAL.issuperset(kinds.values())
    if not has_people and (not found or is_statistics_or_catalogue(table)):
        return {}
    if is_about_no_one(table):
        return {}
    faults = faults_of_things(table) + care_of_animals(table)
    table = [each for each in table if each not in faults]
    dropped = {each.field.key for each in faults}
    judged = {key: each for key, each in found.items() if key not in dropped}
    for column, kind, reason in _verdicts(table, has_people=has_people, header_alone=header_alone):
        if not column.kind:
            column.kind = kind  # The rules that follow build on it.
            judged[column.field.key] = Suggestion(kind, COLUMN_KINDS[kind].level, reason)
    return judged


def _verdicts(table: Sequence[TableColumn], *, has_people: bool, header_alone: bool) -> Iterator[_Verdict]:
    """Yield what each rule concludes, the surer rules first."""
    is_about_people = has_people and _is_about_people(table)
    if is_about_people or not _is_about_things(table):
        among_people = _among_people(table)
        related = _related(table, among_people)
        topics = _topics(table, among_people, related, is_about_people=is_about_people)
        for column, kind in among_people.items():
            if is_about_people or topics:
                yield column, kind, f"The rows seem to be people, and this column suggests {_NOUNS[kind]}"
    else:
        related, topics = {}, []
    for column in table if has_people else ():
        if not column.kind and (kind := clues.contact_among_things(column)):
            yield column, kind, f"The header suggests {_NOUNS[kind]}, and the values fit"
    yield from _beside_others(table, has_people=has_people, header_alone=header_alone)
    for kind in topics:
        for column in table:
            if kind in related.get(column, ()):
                yield column, kind, f"Several columns hold {_NOUNS[kind]}, and this one seems to belong with them"
    yield from _twins(table)
    yield from _rest_of_records(table, topics, is_about_people=is_about_people)


def _rest_of_records(
    table: Sequence[TableColumn], topics: Sequence[str], *, is_about_people: bool
) -> Iterator[_Verdict]:
    """Yield the columns that tell nothing by themselves, where the rows are payslips or patients."""
    if is_about_people and sum(each.kind == "salary" for each in table) >= FEWEST_IN_DOUBT:
        for column in filter(clues.holds_money, table):
            yield column, "salary", "The rows seem to be payslips, so these amounts are likely to be part of the pay"
    if _are_patients(table, is_topic=HEALTH.kind in topics):
        is_register = any(each.kind in _CONTACT_DETAILS for each in table)
        for column in table:
            is_finding = column.is_finding and not clues.is_administrative(column, is_register=is_register)
            if is_finding or (not column.kind and clues.holds_clinical_words(column)):
                yield column, HEALTH.kind, "The rows seem to be patients, so this is likely to be about their health"


def _is_about_things(table: Sequence[TableColumn]) -> bool:
    """Tell whether the rows seem to be goods, machines, animals, sales or places."""
    is_place_first = any(each.says("PLACES") for each in table[:2]) and not any(each.is_identifier for each in table)
    return is_place_first or any(each.says("THINGS", "PRODUCTS", "FOODS") and not each.kind for each in table)


def _is_about_people(table: Sequence[TableColumn]) -> bool:
    """Tell whether each row describes a person. One that only names somebody, as an order does, does not."""
    kinds = {each.kind for each in table}
    if _names_patients(table) or not kinds.isdisjoint(_OF_ONE_PERSON):
        return True
    has_special = not kinds.isdisjoint(_SPECIAL)
    is_described = any(each.says("TRAITS", "SUBJECTS") and not each.is_amount for each in table)
    if any(each.says("THINGS", "PRODUCTS") and not each.kind for each in table):
        return _is_about_people_despite_things(table, is_described=is_described)
    if not kinds.isdisjoint(_CONTACT_DETAILS):
        return True
    if any(each.is_count for each in table):
        return False
    if is_described or any(each.says("OTHER_ROLES") and not each.is_amount for each in table):
        return True
    return not _is_about_things(table) and (has_special or ("salary" in kinds and _says(table, "AGES")))


def _is_about_people_despite_things(table: Sequence[TableColumn], *, is_described: bool) -> bool:
    """Tell whether rows that speak of orders or goods say more of a person than those need."""
    kinds = {each.kind for each in table}
    if "personal-name" in kinds and sum(map(_tells_of_a_person, table)) > 1:
        return True
    is_private = not kinds.isdisjoint(_SPECIAL) and _says(table, "AGES")
    return is_described and (is_private or not kinds.isdisjoint((*_CONTACT_DETAILS, "salary")))


def _tells_of_a_person(column: TableColumn) -> bool:
    """Tell whether a column holds what no order or ticket needs of the person whom it names."""
    kinds = [column.kind] if column.kind else clues.plainly_named_kinds(column)
    is_private = any(kind in _SPECIAL or kind in _OF_ONE_PERSON for kind in kinds)
    return column.says("AGES") or (is_private and not column.says("AILMENTS"))


def _names_patients(table: Sequence[TableColumn]) -> bool:
    """Tell whether a column says which patient a row is about. A hospital's staff list speaks of patients too."""
    if table and table[0].says("OTHER_ROLES") and table[0].is_identifier:
        return False
    return any(
        each.is_called_id
        or each.kind == "personal-name"
        or each.words in (["patient"], ["mrn"])
        or (each.is_identifier and len(each.words) == 1)
        for each in table
        if each.says("PATIENTS")
    )


def _among_people(table: Sequence[TableColumn]) -> dict[TableColumn, str]:
    """Return the kinds that columns without one hold if the rows are about people."""
    are_described = _says(table, "AGES", "TRAITS") or any(each.kind in (*_SPECIAL, *_OF_ONE_PERSON) for each in table)
    if _says(table, "SUBJECTS") and any(each.kind == "personal-name" for each in table):
        are_described = True
    is_contest = _says(table, "CONTESTS")
    return {
        each: kind
        for each in table
        if not (each.kind or ("race" in each.words and (is_contest or not each.is_coded)))
        if (kind := clues.kind_among_people(each, are_described=are_described))
    }


def _related(table: Sequence[TableColumn], among_people: Mapping[TableColumn, str]) -> dict[TableColumn, list[str]]:
    """Return the kinds to whose field each of the remaining columns may belong."""
    related = {each: clues.related_kinds(each) for each in table if not (each.kind or each in among_people)}
    kinds = {*among_people.values(), *(each.kind for each in table)}
    if HEALTH.kind in kinds or any(HEALTH.kind in each for each in related.values()):
        # The `grade` and `status` of a pupil with an allergy are not those of a tumour.
        is_register = _says(table, "OTHER_ROLES") or not kinds.isdisjoint(_CONTACT_DETAILS)
        for column, theirs in related.items():
            if _may_be_clinical(column, is_register=is_register):
                theirs.append(HEALTH.kind)
    for column, theirs in related.items() if "politics" in kinds else ():
        if column.is_finding and clues.holds_stances(column):
            theirs.append("politics")
    return related


def _may_be_clinical(column: TableColumn, *, is_register: bool) -> bool:
    """Tell whether a header that clinics share with others, such as `status`, counts beside a better clue."""
    is_hinted = clues.is_also_clinical(column) or hints_at_health(column.field.header)
    if not (is_hinted and column.is_finding):
        return False
    return column.is_amount or not (is_register or clues.holds_office_words(column))


def _topics(
    table: Sequence[TableColumn],
    among_people: Mapping[TableColumn, str],
    related: Mapping[TableColumn, Sequence[str]],
    *,
    is_about_people: bool,
) -> list[str]:
    """Return the kinds that so many columns speak of that the table is about them, the one with most columns first."""
    kinds = {each: among_people.get(each, each.kind) for each in table}
    counts = {}
    for kind in sorted({*kinds.values(), *(kind for each in related.values() for kind in each)} - {""}):
        sure = [each for each in table if kinds[each] == kind]
        vague = [each for each, theirs in related.items() if kind in theirs]
        count = len({tuple(each.words) for each in (*sure, *vague)})  # `dx1` and `dx2` are one clue.
        least = _least_share(kind, table, sure, count, is_about_people=is_about_people)
        if least is not None:
            others = {each for each in table if each.is_finding and not kinds[each]}.difference(vague)
            if len(sure) + len(vague) >= least * (len(sure) + len(vague) + len(others)):
                counts[kind] = count
    return sorted(counts, key=counts.__getitem__, reverse=True)


def _least_share(
    kind: str, table: Sequence[TableColumn], sure: Sequence[TableColumn], count: int, *, is_about_people: bool
) -> float | None:
    """Return the share of a table that this many clues must make up for a topic, or None if no share is enough."""
    has_roles = _says(table, "OTHER_ROLES")
    if kind == "criminal-record" and _says(table, "ACCUSED"):
        return 0
    if count < 2:
        return None
    if kind == "salary":
        return 0 if is_about_people and _says(table, "STAFF") else None
    if sure and is_about_people:
        return TOPIC_SHARE if count >= FEWEST_IN_DOUBT or len(sure) > 1 or not has_roles else None
    if kind == HEALTH.kind and _says(table, "AGES", "TRAITS", "SUBJECTS") and not has_roles:
        return TOPIC_SHARE
    return MAIN_TOPIC_SHARE if sure and count >= FEWEST_IN_DOUBT else None


def _beside_others(table: Sequence[TableColumn], *, has_people: bool, header_alone: bool) -> Iterator[_Verdict]:
    """Yield the columns whose vague header counts because another column is of a special category."""
    special = {each.kind for each in table} & _SPECIAL
    for column in table if special else ():
        named = kind_beside_others(column.field.header)
        if named is None or column.kind or column.is_date or not (column.values or header_alone):
            continue
        if "race" in column.words and _says(table, "CONTESTS"):
            continue
        if named is HEALTH and HEALTH.kind in special:
            yield column, HEALTH.kind, "The header suggests health data, which other columns hold too"
        elif named is not HEALTH and has_people and column.is_coded:
            reason = f"The header suggests {named.noun}, and the table holds other such data about people"
            yield column, named.kind, reason


def _twins(table: Sequence[TableColumn]) -> Iterator[_Verdict]:
    if flagged := [each for each in table if each.kind in _SPECIAL]:
        for column, other in find_twins(table, flagged):
            yield column, other.kind, f"It seems to say the same as a column that holds {_NOUNS[other.kind]}"


def _are_patients(table: Sequence[TableColumn], *, is_topic: bool) -> bool:
    """Tell whether a table is about its people's health, as a staff list with allergies is not."""
    if _names_patients(table):
        return True
    health = [each for each in table if each.kind == HEALTH.kind]
    if not health or any(each.is_count for each in table):
        return False
    share = len(health) / (len(health) + sum(each.is_finding for each in table))
    is_measured = any(each.is_amount for each in health)
    if _is_kept_for_another_reason(table, is_measured=is_measured):
        return len(health) > FEWEST_IN_DOUBT and share >= MAIN_TOPIC_SHARE
    if is_topic or _says(table, "PATIENTS"):
        return True
    if not _is_about_people(table):
        return False
    if is_measured:
        return share >= TOPIC_SHARE_WITH_MEASUREMENT
    return _says(table, "AGES") and _says(table, "TRAITS") and share >= TOPIC_SHARE


def _is_kept_for_another_reason(table: Sequence[TableColumn], *, is_measured: bool) -> bool:
    """Tell whether a table with health data is a list of staff, a register of members or an equality survey."""
    kinds = {each.kind for each in table}
    if _says(table, "OTHER_ROLES") or "salary" in kinds:
        return True
    is_survey = sum(each.kind in _ASKED_FOR_EQUALITY for each in table) >= sum(
        each.kind == HEALTH.kind for each in table
    )
    return (is_survey or not kinds.isdisjoint(_CONTACT_DETAILS)) and not (is_measured or _says(table, "PATIENTS"))


def _says(table: Sequence[TableColumn], *lists: str) -> bool:
    return any(each.says(*lists) for each in table)
