"""The narrower type that a text column almost has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter

from ingest.column_types import numbers
from ingest.inference.evidence import Evidence
from ingest.inference.trials import Trial
from ingest.schema import Edit
from ingest.types import DOUBLE, NUMBERS, TEXTS, TIMESTAMP, Reading, Spelling

_REMEMBERED_SPELLINGS = 256
"""The columns of a wide file share a few spellings."""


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
    Allowance(Edit(zone="UTC"), (TIMESTAMP.name,), "", "have no time zone", "read times without a time zone as UTC"),
)


_NUMBER_AND_UNIT = re.compile(
    r"[-+−]?[0-9][0-9.,'’ ]*(?:\s(?P<apart>°?[^\W\d_]{1,8}[23]?(?:/[^\W\d_]{1,4}[23]?)?\.?)"
    r"|(?P<joined>[kmµ]g|g|[kcm]m|m[²³]?|m[lL]|m?s|min|h|lbs?|oz|ft|°[CF]?|[kKMGT]B|k?Wh?|[kMG]?Hz|px|pcs))"
)
"""Any short word may be a unit in `12 kg`. With no space only a usual one is, since `12A` is a flat or a seat."""


def _dropping(unit: str) -> Allowance:
    return Allowance(Edit(unit=unit), NUMBERS, unit, "have a unit", f"drop the unit {unit}")


def _with_unit_dropped(evidence: Evidence) -> Iterator[Reading]:
    """Yield readings as numbers if most of a column's first values have a unit, and all the same one, as in `12 kg`."""
    matches = filter(None, map(_NUMBER_AND_UNIT.fullmatch, evidence.first))
    units = [found["apart"] or found["joined"] for found in matches]
    if len(set(units)) == 1 and 2 * len(units) > len(evidence.first):
        bare = [value.removesuffix(units[0]).rstrip() for value in evidence.plain_examples]
        yield from (_dropping(units[0]).apply(reading) for reading in numbers.candidates(bare, declared=True))


def with_allowed(evidence: Evidence, readings: Iterable[Reading]) -> Iterator[Reading]:
    """Yield the readings, and after them each with an allowance that might help."""
    plain = list(readings)
    yield from plain
    for allowance in ALLOWANCES:
        if plain and any(allowance.sign in value for value in evidence.examples):
            yield from (allowance.apply(reading) for reading in plain if reading.type.name in allowance.types)
    yield from _with_unit_dropped(evidence)


def nearest(evidence: Evidence, trial: Trial) -> Reading | None:
    """Return the reading that fails the fewest examples, if it fits more than half of the column's first values."""

    fitting_most = [
        (len(failed), reading)
        for reading, failed in trial.items()
        if reading.type.name not in TEXTS and 2 * sum(map(failed.__contains__, evidence.first)) < len(evidence.first)
    ]
    return min(fitting_most, key=itemgetter(0))[1] if fitting_most else None


def allowance_in(reading: Reading) -> Allowance | None:
    """Return the allowance that a reading relies on, if any."""
    return _dropping(reading.spelling.unit) if reading.spelling.unit else _allowance_for(reading.spelling)


@lru_cache(_REMEMBERED_SPELLINGS)
def _allowance_for(spelling: Spelling) -> Allowance | None:
    return next((each for each in ALLOWANCES if each.edit.spelled(spelling) == spelling), None)


def without_allowance(reading: Reading) -> Reading:
    strict = replace(reading.spelling, percent=False, leading_zeros=False, rounding=False, zone="", unit="")
    return replace(reading, spelling=strict)
