"""Precision and recall of the sensitive-data detector: python -m benchmarks.sensitivity.measure"""

import random
import string
from collections import Counter

import polars as pl
from stdnum import iban, luhn

from benchmarks.sensitivity import columns, record_columns, schema_columns, special_columns
from ingest.blocks import Field
from ingest.sensitivity import suggest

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


def kind_found(header: str, patterns: str) -> str | None:
    """Return the kind that the detector suggests for a made-up column, or None."""
    chance = random.Random(header)
    values = pl.Series([made_up(patterns, chance) for _ in range(ROWS)])
    suggestion = suggest({Field(header, header): values}).get(header)
    return suggestion.kind if suggestion else None


def report(sensitive: dict[str, list[tuple[str, str]]], harmless: list[tuple[str, str]]) -> None:
    """Print the detector's precision and recall on one set of labelled columns."""
    results = [
        (kind, header, kind_found(header, values)) for kind, each in sensitive.items() for header, values in each
    ]
    false_alarms = [(header, found) for header, values in harmless if (found := kind_found(header, values))]
    noticed = Counter(kind for kind, _, found in results if found == kind)
    wrongly = Counter([found for _, found in false_alarms] + [found for kind, _, found in results if found != kind])
    print("| Kind | Columns | Noticed | Wrongly flagged as this |\n| --- | --- | --- | --- |")
    for kind, each in sensitive.items():
        print(f"| {kind} | {len(each)} | {noticed[kind]} | {wrongly[kind]} |")
    right, flagged = noticed.total(), noticed.total() + wrongly.total() - wrongly[None]
    print(f"\n{len(results)} sensitive and {len(harmless)} harmless columns")
    print(f"Precision {right}/{flagged} = {right / flagged:.0%}")
    print(f"Recall {right}/{len(results)} = {right / len(results):.0%}")
    print("Missed:", ", ".join(header for kind, header, found in results if found != kind))
    print("False alarms:", ", ".join(f"{header} ({found})" for header, found in false_alarms))


def main() -> None:
    """Print the figures for each set of labelled columns."""
    for each in (columns, special_columns, schema_columns, record_columns):
        print(f"\n## {each.__name__}\n")
        report(each.SENSITIVE, each.HARMLESS)


if __name__ == "__main__":
    main()
