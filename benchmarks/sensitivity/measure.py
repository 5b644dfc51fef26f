"""Precision and recall of the sensitive-data detector: python -m benchmarks.sensitivity.measure"""

import random
import string
from collections import Counter
from collections.abc import Collection

import polars as pl
from stdnum import iban, luhn

from benchmarks.sensitivity import (
    columns,
    held_back_tables,
    record_columns,
    schema_columns,
    special_columns,
    whole_tables,
)
from ingest.blocks import Field
from ingest.column_kinds import COLUMN_KINDS
from ingest.sensitivity import suggest
from ingest.sensitivity.vocabularies import VOCABULARIES

ROWS = 200
ALPHABETS = {
    "#": string.digits,
    "^": string.ascii_uppercase,
    "%": string.ascii_letters + string.digits,
    "~": "0123456789abcdef",
}


def made_up(patterns: str, chance: random.Random) -> str:
    """Return a random value of one of the patterns, such as `###-##-####`,
    with a valid check digit if it asks for one.
    """
    pattern, _, check = chance.choice(patterns.split("|")).partition("{")
    value = "".join(chance.choice(ALPHABETS.get(character, character)) for character in pattern)
    if check == "luhn}":
        return value[:-1] + luhn.calc_check_digit("".join(filter(str.isdigit, value[:-1])))
    return value[:2] + iban.calc_check_digits(value) + value[4:] if check else value


Result = tuple[str | None, str, str | None]
"""A column's true kind, its header, and the kind that was suggested."""


def kinds_found(table: dict[str, str]) -> dict[str, str]:
    """Return the kinds that the detector suggests for a made-up table, by header."""
    sample: dict[Field, pl.Series] = {}
    for header, patterns in table.items():
        if patterns.startswith("="):
            other, _, own = patterns[1:].partition(":")
            values = sample[Field(other, other)].replace(table[other].split("|"), own.split("|"))
        else:
            chance = random.Random(header)
            values = pl.Series([made_up(patterns, chance) for _ in range(ROWS)])
        sample[Field(header, header)] = values
    return {header: suggestion.kind for header, suggestion in suggest(sample).items()}


def judged_alone(sensitive: dict[str, list[tuple[str, str]]], harmless: list[tuple[str, str]]) -> list[Result]:
    """Return the results for columns that are each a table of their own."""
    return [
        (kind, header, kinds_found({header: patterns}).get(header))
        for kind, each in [*sensitive.items(), (None, harmless)]
        for header, patterns in each
    ]


def judged_together(table: dict[str | None, dict[str, str]], counted: Collection[str]) -> list[Result]:
    """Return the results for the columns of one table. A suggestion is ignored unless its kind is `counted`."""
    found = kinds_found({header: patterns for each in table.values() for header, patterns in each.items()})
    kinds = {header: kind for header, kind in found.items() if kind in counted}
    return [(kind, header, kinds.get(header)) for kind, each in table.items() for header in each]


def report(all_results: list[Result]) -> None:
    """Print the detector's precision and recall on one set of labelled columns."""
    results = [(kind, header, found) for kind, header, found in all_results if kind]
    false_alarms = [(header, found) for kind, header, found in all_results if found and not kind]
    noticed = Counter(kind for kind, _, found in results if found == kind)
    wrongly = Counter([found for _, found in false_alarms] + [found for kind, _, found in results if found != kind])
    print("| Kind | Columns | Noticed | Wrongly flagged as this |\n| --- | --- | --- | --- |")
    for kind, count in Counter(kind for kind, _, _ in results).items():
        print(f"| {kind} | {count} | {noticed[kind]} | {wrongly[kind]} |")
    right, flagged = noticed.total(), noticed.total() + wrongly.total() - wrongly[None]
    print(f"\n{len(results)} sensitive and {len(all_results) - len(results)} harmless columns")
    print(f"Precision {right}/{flagged} = {right / flagged:.0%}")
    print(f"Recall {right}/{len(results)} = {right / len(results):.0%}")
    print("Missed:", ", ".join(header for kind, header, found in results if found != kind))
    print("False alarms:", ", ".join(f"{header} ({found})" for header, found in false_alarms))


def main() -> None:
    """Print the figures for each set of labelled columns."""
    for each in (columns, special_columns, schema_columns, record_columns):
        print(f"\n## {each.__name__}\n")
        report(judged_alone(each.SENSITIVE, each.HARMLESS))
    for tables, counted in ((whole_tables, {each.kind for each in VOCABULARIES}), (held_back_tables, COLUMN_KINDS)):
        print(f"\n## {tables.__name__}\n")
        report([result for table in tables.TABLES.values() for result in judged_together(table, counted)])


if __name__ == "__main__":
    main()
