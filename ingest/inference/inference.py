"""The guesses for all the columns of one file, kept up to date as evidence comes in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ingest import limits
from ingest.blocks import Field
from ingest.findings import Misfit
from ingest.inference import near_misses, trials
from ingest.inference.evidence import Evidence
from ingest.inference.guesses import Contest, Guess, contest, settle, sides_shown
from ingest.inference.widening import widened
from ingest.options import Options
from ingest.schema import NO_EDIT, ColumnSpec
from ingest.types import NUMBERS, STRING, TEXTS, ColumnType, Reading, Spelling

NO_VALUE = Reading(STRING, pattern="^$")
"""The probe of a column that has been empty so far: any value fails it."""


class Inference:
    def __init__(self, options: Options, columns: Mapping[str, ColumnSpec], explain: bool = False) -> None:
        self.options = options
        self.columns = columns
        self.explain = explain
        self.evidence: dict[str, Evidence] = {}
        self._contests: dict[str, Contest | None] = {}
        self._guesses: dict[str, Guess] = {}
        self._seen: dict[str, tuple[int, bool]] = {}
        self._only = {name.strip().casefold() for name in options.infer_columns}

    def evidence_for(self, field: Field) -> Evidence:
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
        """Values that an enforced type turned away. Junk must not crowd out one that another reading would take."""
        evidence.add(found, decisive=False)
        if others := evidence.passed_over(found):
            rest = replace(evidence, witnesses=others)
            (trial,) = trials.run(
                [(rest, trials.candidates(rest, self.options, self._given_type(rest), generous=True))]
            )
            readable = (value for value in others if any(value not in failed for failed in trial.values()))
            evidence.add(rest.examples(readable), decisive=True)

    def guesses(self) -> dict[str, Guess]:
        """By key, in the order that the columns were first seen."""
        state = {key: (len(each.witnesses), each.numbers) for key, each in self.evidence.items()}
        changed = [self.evidence[key] for key in state if state[key] != self._seen.get(key)]
        if not changed:
            return self._guesses
        self._seen = state
        self._hold_contests(changed)
        shown = sides_shown(filter(None, self._contests.values()))
        undecided = [own.evidence for own in self._contests.values() if own and own.open]
        again = {evidence.source.key: evidence for evidence in (*changed, *undecided)}
        natural = {key: settle(own, shown, self.options) for key in again if (own := self._contests[key])}
        wider = widened(
            [
                (each, saved.reading.type, natural[key].reading)
                for key, each in again.items()
                if (saved := each.learned)
                and saved.may_widen
                and not (saved.is_empty or each.edit.type)
                and key in natural
            ]
        )
        fresh = {
            key: _guess(each, wider.get(key) or self._given_type(each), natural.get(key)) for key, each in again.items()
        }
        fresh |= self._with_near_misses(fresh)
        self._guesses = self._guesses | fresh
        return self._guesses

    def _hold_contests(self, columns: list[Evidence]) -> None:
        types = [self._given_type(evidence) for evidence in columns]
        work = [
            (evidence, trials.candidates(evidence, self.options, kind, generous=bool(kind)))
            if kind is None or kind != evidence.source.type
            else (evidence, iter(()))
            for evidence, kind in zip(columns, types, strict=True)
        ]
        for evidence, kind, trial in zip(columns, types, trials.run(work), strict=True):
            self._contests[evidence.source.key] = contest(evidence, trial, enforced=bool(kind))

    def _given_type(self, evidence: Evidence) -> ColumnType | None:
        """Declared beats inferred: the person's choice, then the table's, then the file's own."""
        edit, saved = evidence.edit, evidence.learned
        if edit.type:
            return edit.type
        if saved and not (saved.is_empty and saved.may_widen):
            return saved.reading.type
        left_out = self._only and self._only.isdisjoint(
            map(str.casefold, (evidence.source.key, evidence.source.header))
        )
        return STRING if self.options.all_strings or left_out else evidence.source.type

    def _with_near_misses(self, guesses: dict[str, Guess]) -> dict[str, Guess]:
        texts = [
            self.evidence[key]
            for key, guess in guesses.items()
            if guess.reading.type.name in TEXTS and not guess.enforced and not guess.probes
        ]
        work = [(each, trials.candidates(each, self.options, None, generous=self.explain)) for each in texts]
        if self.explain:
            work = [(each, near_misses.with_allowed(each, readings)) for each, readings in work]
        return {
            each.source.key: replace(guesses[each.source.key], near=_with_null_words(near, each))
            for each, trial in zip(texts, trials.run(work), strict=True)
            if (near := near_misses.nearest(each, trial))
        }


def _guess(evidence: Evidence, kind: ColumnType | None, natural: Guess | None) -> Guess:
    """`kind` is the type to enforce, if any, and `natural` what the values alone suggest."""
    if kind is None:
        guess = natural or Guess(Reading(STRING), () if evidence.witnesses else (NO_VALUE,))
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
    reading, *probes = (_with_null_words(each, evidence) for each in (guess.reading, *guess.probes))
    return replace(guess, reading=reading, probes=tuple(probes))


def _with_null_words(reading: Reading, evidence: Evidence) -> Reading:
    return replace(reading, spelling=replace(reading.spelling, null_words=evidence.null_words))
