"""The narrower type that a text column almost has."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ingest.inference.evidence import Evidence
from ingest.inference.trials import Trial
from ingest.schema import Edit
from ingest.types import DOUBLE, NUMBERS, TEXTS, TIMESTAMP, Reading


@dataclass(frozen=True)
class Allowance:
    """A way of reading that changes what was written, so that only a person may choose it."""

    edit: Edit
    types: tuple[str, ...]
    sign: str
    """Some value must hold this text for the allowance to be worth trying."""
    cause: str
    """The words that follow "3 values" in the remark."""
    action: str

    def apply(self, reading: Reading) -> Reading:
        kind = DOUBLE if self.edit.percent and reading.type.name == "BIGINT" else reading.type
        return replace(reading, type=kind, spelling=self.edit.spelled(reading.spelling))


ALLOWANCES = (
    Allowance(Edit(percent=True), NUMBERS, "%", "are percentages", "read 12.5% as 0.125"),
    Allowance(Edit(leading_zeros=True), NUMBERS, "", "start with 0 or +", "drop leading zeros and plus signs"),
    Allowance(Edit(rounding=True), ("TIME", "DATETIME", "TIMESTAMP"), ".", "are finer than a microsecond", "round"),
    Allowance(Edit(zone="UTC"), (TIMESTAMP.name,), "", "carry no offset", "take times without an offset as UTC"),
)


def with_allowed(evidence: Evidence, readings: Iterable[Reading]) -> Iterator[Reading]:
    """Yield the readings, and after them each with an allowance that might help."""
    plain = list(readings)
    yield from plain
    for allowance in ALLOWANCES:
        if plain and any(allowance.sign in value for value in evidence.examples):
            yield from (allowance.apply(reading) for reading in plain if reading.type.name in allowance.types)


def nearest(evidence: Evidence, trial: Trial) -> Reading | None:
    """Return the reading that fails the fewest examples, if it fits more than half of the column's first values."""

    def fits_most(reading: Reading) -> bool:
        return reading.type.name not in TEXTS and 2 * sum(value in trial[reading] for value in evidence.first) < len(
            evidence.first
        )

    return min(filter(fits_most, trial), key=lambda reading: len(trial[reading]), default=None)


def allowance_in(reading: Reading) -> Allowance | None:
    """Return the allowance that a reading relies on, if any."""
    return next((each for each in ALLOWANCES if each.edit.spelled(reading.spelling) == reading.spelling), None)


def without_allowance(reading: Reading) -> Reading:
    strict = replace(reading.spelling, percent=False, leading_zeros=False, rounding=False, zone="")
    return replace(reading, spelling=strict)
