"""The guesses for all the columns of one file, kept up to date as evidence comes in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ingest import limits
from ingest.blocks import Field
from ingest.column_types.numbers import decimal_for
from ingest.findings import Misfit
from ingest.inference import codes, near_misses, trials
from ingest.inference.conventions import Ambiguity, FileContext, find_ambiguity, settle
from ingest.inference.evidence import Evidence, Guess
from ingest.options import Options
from ingest.schema import NO_EDIT, ColumnSpec
from ingest.types import (
    DATE,
    DATETIME,
    DOUBLE,
    FLOAT,
    INTEGERS,
    NUMBERS,
    STRING,
    TEXTS,
    ColumnType,
    Reading,
    Spelling,
    decimal,
)

NO_VALUE = Reading(STRING, pattern="^$")
"""The probe of a column that has been empty so far: any value fails it."""
_BIGINT_DIGITS = 19


class Inference:
    """The evidence and the guess for each column. With `explain`, it also looks for types to offer."""

    def __init__(self, options: Options, columns: Mapping[str, ColumnSpec], explain: bool = False) -> None:
        self.options = options
        self.columns = columns
        self.explain = explain
        self.evidence: dict[str, Evidence] = {}
        self._trials: dict[str, trials.Trial] = {}
        self._ambiguities: dict[str, Ambiguity | None] = {}
        self._why_codes: dict[str, str | None] = {}
        self._guesses: dict[str, Guess] = {}
        self._evidence_used: dict[str, tuple[int, bool, bool]] = {}
        self._columns_to_infer = {name.strip().casefold() for name in options.infer_columns}

    def evidence_for(self, field: Field) -> Evidence:
        """Return a column's evidence, which starts empty when the column is first seen."""
        if field.key not in self.evidence:
            limits.COLUMNS.enforce(len(self.evidence) + 1)
            spec = self.columns.get(field.key) or ColumnSpec(key=field.key, header=field.header)
            edit = spec.declared or NO_EDIT
            saved = spec.learned.reading.spelling.null_words if spec.learned else ()
            words = (saved if edit.null_words is None else edit.null_words) + self.options.null_words
            numbers = field.type is not None and field.type.name in NUMBERS
            self.evidence[field.key] = Evidence(field, spec, tuple(dict.fromkeys(words)), numbers)
        return self.evidence[field.key]

    def add_misfits(self, evidence: Evidence, found: Sequence[Misfit]) -> None:
        """Add values that an enforced type turned away. Junk must not crowd out one that another reading would take."""
        evidence.add(found, decisive=False)
        if others := evidence.not_kept(found):
            rest = replace(evidence, examples=others)
            (trial,) = trials.run(
                [(rest, trials.candidates(rest, self.options, self._given_type(rest), generous=True))]
            )
            readable = (value for value in others if any(value not in failed for failed in trial.values()))
            evidence.add(rest.earliest(readable), decisive=True)

    def guesses(self) -> dict[str, Guess]:
        """Return the guesses by key, in the columns' order. It is the same object until the evidence changes."""
        state = {key: (len(each.examples), each.has_true_numbers, each.is_blank) for key, each in self.evidence.items()}
        changed = [self.evidence[key] for key in state if state[key] != self._evidence_used.get(key)]
        if not changed:
            return self._guesses
        self._evidence_used = state
        self._try_readings(changed)
        fitting = filter(None, self._ambiguities.values())
        undecided = [column.evidence for column in fitting if column.rivals or codes.may_be_lists(column)]
        fresh = self._guess_again({evidence.source.key: evidence for evidence in (*changed, *undecided)})
        self._guesses = self._guesses | fresh | self._with_near_misses(fresh)
        return self._guesses

    def _try_readings(self, columns: list[Evidence]) -> None:
        """Find the readings that fit each of these columns' examples."""
        types = [self._given_type(evidence) for evidence in columns]
        work = [
            (evidence, trials.candidates(evidence, self.options, kind, generous=bool(kind)))
            if kind is None or kind != evidence.source.type
            else (evidence, iter(()))
            for evidence, kind in zip(columns, types, strict=True)
        ]
        for evidence, kind, trial in zip(columns, types, trials.run(work), strict=True):
            self._trials[evidence.source.key] = trial
            self._ambiguities[evidence.source.key] = find_ambiguity(evidence, trial, bool(kind), self.options)

    def _guess_again(self, columns: Mapping[str, Evidence]) -> dict[str, Guess]:
        """Make a new guess for each of these columns, and widen its table's type where the values need that."""
        natural = self._settle(columns)
        wider = _widened([(columns[key], guess.reading) for key, guess in natural.items() if not guess.why_codes])
        return {
            key: _guess(each, wider.get(key) or self._given_type(each), natural.get(key))
            for key, each in columns.items()
        }

    def _settle(self, keys: Iterable[str]) -> dict[str, Guess]:
        """Return what the values of these columns suggest. A column that no type fits is left out."""
        fitting = {key: column for key, column in self._ambiguities.items() if column}
        wanted = {key: fitting[key] for key in keys if key in fitting}
        marks = codes.DecimalMarks.of(fitting.values(), self.options)
        self._why_codes |= {key: codes.why_codes(column, marks, self.options) for key, column in wanted.items()}
        file = FileContext.of((column for key, column in fitting.items() if not self._why_codes[key]), self.options)
        guesses = {}
        for key, column in wanted.items():
            guess = replace(settle(column, file), why_codes=self._why_codes[key] or "")
            guesses[key] = replace(guess, probes=(*guess.probes, *column.clues.probes))
        return guesses

    def _given_type(self, evidence: Evidence) -> ColumnType | None:
        """Return the type to enforce, if any: the person's choice, then the table's, then the file's own."""
        edit, saved = evidence.edit, evidence.learned
        if edit.type:
            return edit.type
        if saved and not (saved.is_empty and saved.may_widen):
            return saved.reading.type
        left_out = self._columns_to_infer and self._columns_to_infer.isdisjoint(
            map(str.casefold, (evidence.source.key, evidence.source.header))
        )
        return STRING if self.options.all_strings or left_out else evidence.source.type

    def _with_near_misses(self, guesses: dict[str, Guess]) -> dict[str, Guess]:
        """Return the guesses of those text columns that almost have a narrower type, with that type noted."""
        texts = [
            self.evidence[key]
            for key, guess in guesses.items()
            if guess.reading.type.name in TEXTS and not (guess.enforced or guess.probes or guess.why_codes)
        ]
        tried = [self._trials[each.source.key] for each in texts]
        if self.explain:
            offered = ((each, trials.candidates(each, self.options, None, generous=True)) for each in texts)
            tried = trials.run([(each, near_misses.with_allowed(each, readings)) for each, readings in offered])
        return {
            each.source.key: replace(guesses[each.source.key], near=near.spelled(null_words=each.null_words))
            for each, trial in zip(texts, tried, strict=True)
            if (near := near_misses.nearest(each, trial))
        }


def _guess(evidence: Evidence, kind: ColumnType | None, natural: Guess | None) -> Guess:
    """Return a column's guess, where `kind` is the type to enforce, if any, and `natural` what its values suggest."""
    if kind is None and evidence.is_blank:
        guess = Guess(Reading(STRING, is_empty=True))
    elif kind is None and natural and natural.why_codes:
        guess = Guess(Reading(STRING), natural.probes, why_codes=natural.why_codes, near=natural.reading)
    elif kind is None:
        guess = natural or Guess(Reading(STRING), () if evidence.examples else (NO_VALUE,))
        if guess.reading.type == STRING and guess.reading.pattern:
            guess = Guess(Reading(STRING), (guess.reading,))
    elif natural:
        guess = replace(natural, reading=Reading(kind, natural.reading.spelling), enforced=True)
    else:
        # With no decimal mark yet, the first fraction fails and becomes evidence, and is not taken on trust.
        unproved = kind.name in NUMBERS and kind != evidence.source.type
        spelling = Spelling(decimal_mark="" if unproved else ".", date_format=evidence.edit.date_format or "")
        guess = Guess(Reading(kind, trials.with_allowances(spelling, evidence)), enforced=True)
    if not evidence.null_words:
        return guess
    reading, *probes = (each.spelled(null_words=evidence.null_words) for each in (guess.reading, *guess.probes))
    near = guess.near and guess.near.spelled(null_words=evidence.null_words)
    return replace(guess, reading=reading, probes=tuple(probes), near=near)


def _widened(columns: Sequence[tuple[Evidence, Reading]]) -> dict[str, ColumnType]:
    """Return by key the narrowest type that takes the most values, for the columns whose saved type may widen."""
    work = []
    for evidence, natural in columns:
        learned = evidence.learned
        if not learned or not learned.may_widen or learned.is_empty or evidence.edit.type:
            continue
        if (saved := learned.reading.type) != natural.type:
            kinds = filter(None, (saved, *_wider_types(evidence, saved, natural)))
            work.append((evidence, [Reading(kind, natural.spelling) for kind in kinds]))
    return {
        evidence.source.key: min(trial, key=lambda reading: len(trial[reading])).type
        for (evidence, _), trial in zip(work, trials.run(work), strict=True)
    }


def _wider_types(evidence: Evidence, saved: ColumnType, natural: Reading) -> Iterator[ColumnType | None]:
    """Yield the types that a saved type may become without loss, narrowest first.

    A key of whole numbers never becomes DOUBLE, since `4.01235E+12` among them is an id that has lost its digits.
    """
    if saved.name in INTEGERS:
        yield from map(ColumnType, INTEGERS[INTEGERS.index(saved.name) + 1 :])
    if saved.name in INTEGERS and natural.type.name == "DECIMAL":
        yield decimal_for(list(evidence.examples), natural.spelling, decimal(_BIGINT_DIGITS, 0))
    elif saved.name == "DECIMAL":
        yield decimal_for(list(evidence.examples), natural.spelling, saved)
    elif saved == FLOAT or (saved.name in INTEGERS and natural.type == DOUBLE and not evidence.spec.primary_key):
        yield DOUBLE
    elif saved == DATE:
        yield DATETIME
