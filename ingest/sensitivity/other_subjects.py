"""Telling that a table is about groups or things, so that a `Diagnosis` or a `Religion` in it is nobody's.

Dropping a flag wrongly would show a person's data to every viewer. So each rule needs evidence of what the rows are,
and the lack of a person is never enough by itself.
"""

from collections.abc import Sequence

from ingest.sensitivity.meanings import holds_health_term, kinds_in_words
from ingest.sensitivity.table_columns import FRACTION, NUMBER, TableColumn
from ingest.sensitivity.vocabularies import HEALTH, VOCABULARIES

FEWEST_GROUPS = 20
"""In fewer rows, people who each live in another place would pass for the places."""
FEWEST_CLUES = 2
MANY_CLUES = 3
"""It takes this many headers to show that the rows are things where they also name a person."""

_OF_GROUPS = frozenset({"", "salary", *(each.kind for each in VOCABULARIES)})


def is_about_no_one(table: Sequence[TableColumn]) -> bool:
    """Tell whether the rows are plainly groups or things, even if they have an id, an age or a gender."""
    kinds = {each.kind for each in table}
    if kinds <= {"", "salary"} and _are_accounts(table):
        return True
    if any(map(_may_be_who, table)):
        return False
    if not kinds <= _OF_GROUPS or _has_clues(table, "ANIMALS"):
        return _are_animals(table)
    return _are_groups(table) or (kinds - {""} == {HEALTH.kind} and _are_things(table))


def is_statistics_or_catalogue(table: Sequence[TableColumn]) -> bool:
    """Tell whether rows that name nobody are plainly groups or goods. In doubt they are not, and stay protected.

    Any id but that of a place or a product may be a person's, and so may any other column that tells the rows apart.
    Goods with a date may be somebody's purchases.
    """
    others = [each for each in table if not (each.is_count or each.says("PLACES", "PRODUCTS"))]
    if any(each.says("FOODS") for each in table) and not any(each.is_date for each in table):
        return True
    if any(each.is_identifier or not each.values for each in others):
        return False
    unexplained = [each for each in others if not (each.kind or each.is_date or each.mostly(FRACTION))]
    if any(map(_tells_rows_apart, unexplained)):
        return False
    return any(each.is_count for each in table) or _is_catalogue(table)


def _is_catalogue(table: Sequence[TableColumn]) -> bool:
    is_about_goods = all(each.kind in ("", HEALTH.kind) and not each.is_date for each in table)
    return is_about_goods and any(each.says("PRODUCTS") for each in table)


def _tells_rows_apart(column: TableColumn) -> bool:
    return column.says("NAMES") or column.is_distinct or not column.is_coded


def faults_of_things(table: Sequence[TableColumn]) -> list[TableColumn]:
    """Return the columns such as `Symptom` that tell what is wrong with a machine or a plant, whoever reported it."""
    ailments = [each for each in table if each.says("AILMENTS") and each.kind in ("", HEALTH.kind)]
    if not ailments or not (
        _has_clues(table, "MACHINES", fewest=MANY_CLUES) or _has_clues(table, "PLANTS", fewest=MANY_CLUES)
    ):
        return []
    if any(each.says("PATIENTS", "TRAITS", "AGES") or HEALTH.kind in kinds_in_words(each.values) for each in table):
        return []
    if any(each.kind == HEALTH.kind and each not in ailments for each in table):
        return []
    return [each for each in ailments if each.values and not any(map(holds_health_term, each.values))]


def care_of_animals(table: Sequence[TableColumn]) -> list[TableColumn]:
    """Return the columns such as `Vaccination` that tell of an animal's health, beside the name of its owner."""
    if not _has_clues(table, "ANIMALS", fewest=MANY_CLUES) or any(each.says("HURT_BY_ANIMALS") for each in table):
        return []
    if not any(each.says("OWNERS") for each in table):  # A care home may list the pets of its residents.
        return []
    care = (each for each in table if each.says("AILMENTS", "ANIMAL_CARE") and each.kind in ("", HEALTH.kind))
    return [each for each in care if not each.says("PEOPLE", "OTHER_ROLES")]


def _are_accounts(table: Sequence[TableColumn]) -> bool:
    """Tell whether the rows are lines of a budget, whose `Salaries` are those of a whole department."""
    if not _has_clues(table, "ACCOUNTS") or any(each.kind and not each.says("PAY_BILLS") for each in table):
        return False
    # `Staff travel` over amounts is one more heading.
    labels = [each for each in table if not (each.is_amount or each.says("ACCOUNTS"))]
    return not any(
        _may_be_who(each) or each.says("AGES", "TRAITS") or _is_key_of_something_else(each) for each in labels
    )


def _may_be_who(column: TableColumn) -> bool:
    """Tell whether a column may point to a person. `Pupils` over amounts only counts them."""
    is_role = column.says("PATIENTS", "OTHER_ROLES", "SUBJECTS", "PEOPLE") and not column.says("AGES", "TRAITS")
    is_counted = column.says("MANY_PEOPLE", "SIZES", "STATISTICS") and not column.is_called_id
    return is_role and not (is_counted and column.mostly(NUMBER) and not column.is_coded)


def _are_groups(table: Sequence[TableColumn]) -> bool:
    """Tell whether each row is a place or an organisation with a size of its own.

    Where people are listed with the population of their county, the sizes repeat.
    """
    if not any(each.says("PLACES", "ORGANISATIONS") for each in table[:3]):
        return False
    if any((each.says("AGES") and not each.says("AVERAGES")) or _is_key_of_something_else(each) for each in table):
        return False
    lists = ("STATISTICS", "SIZES") if any(map(_may_single_out, table)) else ("STATISTICS", "SIZES", "TALLIES")
    sizes = (each for each in table if each.says(*lists) and each.mostly(NUMBER))
    return any(len(each.values) >= FEWEST_GROUPS and each.is_distinct for each in sizes)


def _may_single_out(column: TableColumn) -> bool:
    """Tell whether a column holds homes, or whole numbers that its header does not explain and that may be ids."""
    is_explained = column.is_background or column.says("TALLIES", "THINGS", "PRODUCTS", "ORGANISATIONS")
    return column.says("HOMES") or (not is_explained and column.mostly(NUMBER) and not column.mostly(FRACTION))


def _is_key_of_something_else(column: TableColumn) -> bool:
    is_key = column.is_called_id or column.says("NAMES") or (column.is_identifier and not column.mostly(NUMBER))
    is_explained = column.says("PLACES", "ORGANISATIONS", "PRODUCTS", "STATISTICS", "SIZES")
    return is_key and not column.mostly(FRACTION) and not is_explained


def _are_animals(table: Sequence[TableColumn]) -> bool:
    """Tell whether a herd or a kennel is listed without its keepers. Animals have one name, and people two."""
    return _has_clues(table, "ANIMALS") and all(
        each.kind in ("", HEALTH.kind, "birth-date")
        or (each.kind == "personal-name" and each.words == ["name"] and not any(" " in name for name in each.values))
        for each in table
    )


def _are_things(table: Sequence[TableColumn]) -> bool:
    """Tell whether several headers describe one sort of thing that has a diagnosis, a disease or a dose."""
    is_stock = _has_clues(table, "STOCK", "PRODUCTS") and _has_clues(table, "STOCK", fewest=1)
    if is_stock and any(each.is_date for each in table):
        # With a date and an id of something else, the rows may be what somebody was given.
        is_stock = not any(each.is_called_id and not each.says("PRODUCTS", "STOCK") for each in table)
    if is_stock or _has_clues(table, "SAMPLES_OF_NATURE"):
        return not any(each.says("AGES", "TRAITS", "HOMES") for each in table)
    if _has_clues(table, "DISHES", "FOODS") and _has_clues(table, "DISHES", fewest=1):
        return not any(each.says("AGES", "TRAITS", "HOMES") or each.is_date or each.is_identifier for each in table)
    return _are_machines_or_plants(table)


def _are_machines_or_plants(table: Sequence[TableColumn]) -> bool:
    if not (_has_clues(table, "MACHINES") or _has_clues(table, "PLANTS")):
        return False
    # The owner of a car may be in the table without a name, and then the words are those of human illness.
    return not any(
        each.says("TRAITS") or (each.kind and (not each.says("AILMENTS") or HEALTH.kind in kinds_in_words(each.values)))
        for each in table
    )


def _has_clues(table: Sequence[TableColumn], *lists: str, fewest: int = FEWEST_CLUES) -> bool:
    return len({tuple(each.words) for each in table if each.says(*lists)}) >= fewest
