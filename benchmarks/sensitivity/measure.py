"""Precision and recall of the sensitive-data detector: python -m benchmarks.sensitivity.measure"""

import random
import string
from collections import Counter

import polars as pl
from stdnum import iban, luhn

from benchmarks.sensitivity.columns import HARMLESS, SENSITIVE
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


def main() -> None:
    """Print the detector's precision and recall on the labelled columns."""
    results = [
        (kind, header, kind_found(header, values)) for kind, each in SENSITIVE.items() for header, values in each
    ]
    false_alarms = [(header, found) for header, values in HARMLESS if (found := kind_found(header, values))]
    noticed = Counter(kind for kind, _, found in results if found == kind)
    wrongly = Counter([found for _, found in false_alarms] + [found for kind, _, found in results if found != kind])
    print("| Kind | Columns | Noticed | Wrongly flagged as this |\n| --- | --- | --- | --- |")
    for kind, columns in SENSITIVE.items():
        print(f"| {kind} | {len(columns)} | {noticed[kind]} | {wrongly[kind]} |")
    right, flagged = noticed.total(), noticed.total() + wrongly.total() - wrongly[None]
    print(f"\n{len(results)} sensitive and {len(HARMLESS)} harmless columns")
    print(f"Precision {right}/{flagged} = {right / flagged:.0%}")
    print(f"Recall {right}/{len(results)} = {right / len(results):.0%}")
    print("Missed:", ", ".join(header for kind, header, found in results if found != kind))
    print("False alarms:", ", ".join(f"{header} ({found})" for header, found in false_alarms))


if __name__ == "__main__":
    main()
