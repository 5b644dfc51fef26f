"""The remarks on a column: why it has its type, what kept it from a narrower one, and the remedies."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ingest.column_types.numbers import EXPONENT_LIKE_CODES, MONEY_PRECISION, decimal_for
from ingest.column_types.temporal import EIGHT_DIGITS
from ingest.findings import Offer, Remark
from ingest.inference import Evidence, Guess, near_misses, trials
from ingest.pipeline.block import ColumnTally
from ingest.problems import counted
from ingest.schema import Edit
from ingest.types import (
    BIGINT,
    BOOLEAN,
    DATE,
    DATETIME,
    DOUBLE,
    MAX_PRECISION,
    NUMBERS,
    STRING,
    TEXTS,
    TIMESTAMP,
    ColumnType,
    Reading,
    decimal,
)

_KINDS = {
    "BOOLEAN": "true or false",
    "BIGINT": "whole numbers",
    "DOUBLE": "numbers",
    "DECIMAL": "numbers",
    "DATE": "dates",
    "TIME": "times",
    "DATETIME": "dates and times",
    "TIMESTAMP": "dates and times",
    "JSON": "JSON",
}
_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_MARKS = {".": "A point", ",": "A comma", " ": "A space", "'": "An apostrophe"}
_STAND_IN = re.compile(r"[^\w]{1,4}|[-/.: 0]{8,}|(?i:n\.?a\.?|n\.?/?d\.?|unknown|missing|#\w+[!?]|#DIV/0!)")
"""Text that people write where they have no value, such as `-`, `n.a.`, `0000-00-00` or `#REF!`."""
_MOST_STAND_INS = 3


def offer_probes(evidence: Evidence, guess: Guess, explain: bool) -> frozenset[Reading]:
    """Return the other readings that a remark may offer. They are tried on every row, so that no offer disappoints."""
    if guess.near:
        return frozenset({guess.near, near_misses.without_allowance(guess.near)})
    other = _other_reading(evidence, guess) if explain else None
    return frozenset([other] if other else [])


def _other_reading(evidence: Evidence, guess: Guess) -> Reading | None:
    """Return what a column of numbers may really be, going by its first values, as 20240131 may be a date."""
    if guess.enforced or guess.doubts or not evidence.first:
        return None
    if guess.reading.type == BIGINT and set(evidence.first) <= {"0", "1"}:
        return Reading(BOOLEAN, guess.reading.spelling)
    if guess.reading.type == BIGINT and all(re.fullmatch("(19|20)[0-9]{6}", value) for value in evidence.first):
        return EIGHT_DIGITS
    if scale := _steady_scale(evidence, guess):
        mark = guess.reading.spelling.decimal_mark
        return Reading(STRING, guess.reading.spelling, rf"^[^eE]*[{mark}][0-9]{{{scale}}}[^0-9eE]*$")
    return None


def _steady_scale(evidence: Evidence, guess: Guess) -> int | None:
    """Return the number of decimal places, if the column's first values all have the same."""
    mark = guess.reading.spelling.decimal_mark
    if guess.reading.type != DOUBLE or not mark or guess.reading.spelling.percent:
        return None
    scales = {len(value.partition(mark)[2].rstrip(")- ")) for value in evidence.first}
    return min(scales) if len(scales) == 1 and min(scales) < MAX_PRECISION // 2 else None


def remarks(evidence: Evidence, guess: Guess, total: ColumnTally) -> Iterator[Remark]:
    """Yield all that there is to say about one column, the most pressing first."""
    if total.failed(guess.reading):
        yield _misfits(evidence, guess.reading, total)
    if guess.near and guess.why_codes and not total.failed(guess.near):
        yield Remark(f"Kept as text: {guess.why_codes}.", offers=(_use(guess.near.type),))
    elif guess.near:
        yield _near_miss(evidence, guess.near, total)
    elif guess.reading.type == STRING and not guess.enforced:
        yield from _why_text(evidence, guess, total)
    if not guess.doubts and (how := _how_read(guess)):
        yield Remark(how, evidence.earliest([guess.proof] if guess.proof else []))
    if (other := _other_reading(evidence, guess)) and not total.failed(other):
        yield from _offer_other(evidence, guess, other, total)
    if total.null_words and guess.reading.type.name not in TEXTS:
        yield Remark(f"{counted(total.null_words, 'cell')} with a word such as NA or null will be loaded as empty.")


def _how_read(guess: Guess) -> str:
    kind, spelling = guess.reading.type, guess.reading.spelling
    because = f", {guess.reason}" if guess.reason else ""
    if spelling.date_order in _ORDERS and not guess.either_order:
        return f"{_ORDERS[spelling.date_order]}{because}."
    if kind.name not in NUMBERS:
        return "Stored in UTC." if kind == TIMESTAMP else ""
    said = [f"Amounts in {spelling.currency}."] if spelling.currency else []
    if spelling.unit:
        said.append(f"Measured in {spelling.unit}.")
    if spelling.negative_mark:
        said.append(f"Amounts marked {spelling.negative_mark} are negative.")
    if spelling.decimal_mark == "," or (spelling.decimal_mark and because):
        said.append(f"{_MARKS[spelling.decimal_mark]} is the decimal mark{because}.")
    elif spelling.thousands_mark:
        said.append(f"{_MARKS[spelling.thousands_mark]} separates thousands{because}.")
    if kind.precision == MAX_PRECISION and not guess.enforced:
        said.append(f"Some values have more digits than {DOUBLE if kind.scale else BIGINT} holds.")
    return " ".join(said)


def _why_text(evidence: Evidence, guess: Guess, total: ColumnTally) -> Iterator[Remark]:
    if not total.filled:
        yield Remark("Every row is blank or says NULL." if guess.reading.is_empty else "Empty in every row.")
    elif any(probe.pattern == EXPONENT_LIKE_CODES.pattern for probe in guess.probes):
        yield Remark("Kept as text: these look like codes, not numbers in scientific notation.", offers=(_use(DOUBLE),))
    if words := sorted(total.words_as_text):
        offer = _as_null(evidence, words, ", ")
        yield Remark("In a text column, words such as NA and None are kept as written.", offers=(offer,))


def _offer_other(evidence: Evidence, guess: Guess, other: Reading, total: ColumnTally) -> Iterator[Remark]:
    if other.type == BOOLEAN:
        yield Remark("Every value is 0 or 1.", offers=(_use(BOOLEAN),))
    elif other.type == DATE:
        yield Remark("Every value could be a date, year first.", offers=(_use(DATE),))
    elif scale := _steady_scale(evidence, guess):
        digits = len(f"{total.magnitude:.0f}") + scale
        # Parquet stores 9 and 18 digits in 4 and 8 bytes, so the room to spare is free.
        if precision := next((size for size in (9, MONEY_PRECISION, MAX_PRECISION) if digits <= size), None):
            yield Remark(
                f"Every value has {counted(scale, 'decimal place')}.", offers=(_use(decimal(precision, scale)),)
            )


def _near_miss(evidence: Evidence, near: Reading, total: ColumnTally) -> Remark:
    failed, strict = total.failed(near), near_misses.without_allowance(near)
    allowance = near_misses.allowance_in(near)
    edit = Edit(type=near.type) | (allowance.edit if allowance else Edit())
    label = f"Use {near.type}" + (f", {allowance.action}" if allowance else "")
    offers = [Offer(label + (f", set {counted(failed, 'row')} aside" if failed else ""), edit, sets_aside=failed > 0)]
    if allowance:
        count = total.failed(strict) - failed
        return Remark(f"Kept as text: {_values(count, allowance.cause)}.", total.examples(strict), tuple(offers))
    if not failed:
        return Remark(f"Kept as text, though every value could be {_KINDS[near.type.name]}.", offers=tuple(offers))
    has_stand_in = any(map(_STAND_IN.fullmatch, evidence.examples))
    words = sorted(trials.run([(evidence, [near])])[0][near]) if has_stand_in else []
    if 0 < len(words) <= _MOST_STAND_INS and all(map(_STAND_IN.fullmatch, words)):
        offers.insert(0, _as_null(evidence, words))
    return Remark(nearly(near, failed), total.examples(near), tuple(offers), needs_attention=2 * failed < total.filled)


def nearly(near: Reading, failed: int) -> str:
    """Return a sentence that says how many values keep a text column from a narrower type."""
    return f"The column holds {_KINDS[near.type.name]}, except for {counted(failed, 'value')}."


def _misfits(evidence: Evidence, reading: Reading, total: ColumnTally) -> Remark:
    """Say how many values an enforced type turns away, and offer the edits that would mend all or some of them."""
    offers = {_use(kind): Reading(kind, reading.spelling) for kind in _roomier(evidence, reading, total)}
    if reading.type.name in NUMBERS:
        offers[Offer(f"Round to {reading.type}", Edit(rounding=True))] = _spelled(reading, Edit(rounding=True))
    for each in near_misses.ALLOWANCES:
        if reading.type.name in each.types:
            offers[Offer(each.action[0].upper() + each.action[1:], each.edit)] = _spelled(reading, each.edit)
    (trial,) = trials.run([(evidence, [reading, *offers.values()])])
    helpful = [offer for offer, other in offers.items() if trial[other] < trial[reading]]
    if 0 < len(words := sorted(filter(_STAND_IN.fullmatch, trial[reading]))) <= _MOST_STAND_INS:
        helpful.append(_as_null(evidence, words))
    message = f"{counted(total.failed(reading), 'value')} would not fit {reading.type}."
    if helpful and helpful[0].edit.type and not trial[offers[helpful[0]]]:
        message += f" {helpful[0].edit.type} would hold them all."
    return Remark(message, total.examples(reading), tuple(helpful), needs_attention=True)


def _roomier(evidence: Evidence, reading: Reading, total: ColumnTally) -> list[ColumnType]:
    kind, values = reading.type, list(evidence.examples)
    if kind.name == "DECIMAL":
        return list(filter(None, [decimal_for(values, reading.spelling, kind)]))
    if kind.name == "VARCHAR":
        return [replace(kind, length=max(kind.length, int(total.magnitude)))]
    if kind.name in NUMBERS:
        return [DOUBLE if reading.spelling.decimal_mark else BIGINT]
    return [DATETIME] if kind == DATE else []


def _spelled(reading: Reading, edit: Edit) -> Reading:
    return replace(reading, spelling=edit.spelled(reading.spelling))


def _use(kind: ColumnType) -> Offer:
    return Offer(f"Use {kind}", Edit(type=kind))


def _as_null(evidence: Evidence, words: list[str], joiner: str = " and ") -> Offer:
    return Offer(f"Treat {joiner.join(words)} as NULL", Edit(null_words=(*evidence.null_words, *words)))


def _values(count: int, cause: str) -> str:
    verb, _, rest = cause.partition(" ")
    singular = {"are": "is", "have": "has", "start": "starts"}[verb]
    return f"{counted(count, 'value')} {singular if count == 1 else verb} {rest}"
