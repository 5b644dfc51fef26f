"""Choosing among the readings of a column, and settling day against month and comma against point."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest.column_types import as_text, parse
from ingest.inference.evidence import Evidence
from ingest.inference.trials import Trial, chosen, saved_side, side
from ingest.options import Options
from ingest.types import STRING, Reading

_SAME_DAY_AND_MONTH = Reading(STRING, pattern="^0?(?:" + "|".join(f"{n}[-/.]0?{n}" for n in range(1, 13)) + ")[-/.]")


@dataclass(frozen=True)
class Doubt:
    kind: str
    value: str
    readings: tuple[Reading, Reading]
    contradicts: bool = False
    """The doubt is between this file and the table that it is going into."""


@dataclass(frozen=True)
class Guess:
    reading: Reading
    probes: tuple[Reading, ...] = ()
    """Readings to try as well, because a value that fails one of them could change the guess."""
    doubts: tuple[Doubt, ...] = ()
    enforced: bool = False
    """A value that does not fit makes a bad row, and not another type."""
    reason: str = ""
    """Why a doubt was settled as it was."""
    proof: str | None = None
    """The value that settled it."""
    either_order: bool = False
    """Every date means the same day first and month first, so the reading's order is no finding."""
    near: Reading | None = None
    """For a text column, the narrower reading that most of its values fit."""


@dataclass(frozen=True)
class Contest:
    """A column's best reading, and the best one that takes the other side."""

    evidence: Evidence
    trial: Trial
    best: Reading
    kind: str = ""
    rival: Reading | None = None

    @property
    def open(self) -> bool:
        """The values do not decide: both readings fit the same ones, or each fits some that the other does not."""
        return self.rival is not None and not self.trial[self.best] < self.trial[self.rival]

    @property
    def group(self) -> tuple[str, str]:
        """Columns of one group are written the same way, and so can settle each other."""
        return self.kind, self.best.spelling.date_separator

    @property
    def saved_side(self) -> str:
        return saved_side(self.evidence, self.kind) if self.kind else ""


def contest(evidence: Evidence, trial: Trial, enforced: bool) -> Contest | None:
    """None if nothing fits. Where the type is enforced, the reading that fits most will do."""

    def failures(reading: Reading) -> tuple[int, int]:
        """The first values count first, since the other witnesses were picked for being odd."""
        failed = trial[reading]
        return sum(value in failed for value in evidence.first) if failed else 0, len(failed)

    most = len(evidence.witnesses) - 1 if enforced else 0
    pool = sorted((reading for reading, failed in trial.items() if len(failed) <= most), key=failures)
    if not pool:
        return None
    kind = next((kind for kind in ("decimal_mark", "date_order") if side(pool[0], kind)), "")
    rivals = (reading for reading in pool if kind and side(reading, kind) not in ("", side(pool[0], kind)))
    return Contest(evidence, trial, pool[0], kind, next(rivals, None))


def sides_shown(contests: Iterable[Contest]) -> dict[tuple[str, str], dict[str, Contest]]:
    """For each group, the sides that some column proves, and a column that does; one that has changed, if any."""
    shown: dict[tuple[str, str], dict[str, Contest]] = {}
    for each in contests:
        if each.kind and not each.open and not each.evidence.numbers:
            taken = side(each.best, each.kind)
            if taken not in shown.setdefault(each.group, {}) or taken != each.saved_side:
                shown[each.group][taken] = each
    return shown


def settle(own: Contest, shown: Mapping[tuple[str, str], Mapping[str, Contest]], options: Options) -> Guess:
    if not own.kind or chosen(own.evidence, options, own.kind):
        guess = Guess(own.best)
    elif own.rival and own.open:
        guess = _from_elsewhere(own, own.rival, shown.get(own.group, {}), options)
    else:
        guess = _from_values(own)
    return replace(guess, doubts=(*guess.doubts, *_other_doubts(own, guess.reading, options)))


def _from_values(own: Contest) -> Guess:
    taken = side(own.best, own.kind)
    others = [failed for reading, failed in own.trial.items() if side(reading, own.kind) not in ("", taken)]
    proofs = min(others, key=len) - own.trial[own.best] if others else frozenset()
    proof = min(proofs, key=own.evidence.witnesses.__getitem__, default=None)
    if own.saved_side in ("", taken) or not own.evidence.learned:
        return Guess(own.best, proof=proof)
    before = own.evidence.learned.reading
    before = _with(before, date_order=own.saved_side) if own.kind == "date_order" else before
    value = proof or _telling_value(own.evidence, own.best, before) or next(iter(own.evidence.witnesses))
    return Guess(own.best, doubts=(Doubt(own.kind, value, (own.best, before), contradicts=True),))


def _from_elsewhere(own: Contest, rival: Reading, shown: Mapping[str, Contest], options: Options) -> Guess:
    value = _telling_value(own.evidence, own.best, rival)
    if value is None:
        reading = rival if side(rival, own.kind) == own.saved_side else own.best
        return Guess(reading, (_SAME_DAY_AND_MONTH,), either_order=True)
    split = own.trial[own.best] != own.trial[rival]
    taken, reason = ("", "") if split else _side_elsewhere(own, value, shown, options)
    first, second = (rival, own.best) if side(rival, own.kind) == taken else (own.best, rival)
    doubts = () if taken else (Doubt(own.kind, value, (first, second)),)
    return Guess(first, (second,), doubts, reason=reason)


def _side_elsewhere(own: Contest, value: str, shown: Mapping[str, Contest], options: Options) -> tuple[str, str]:
    alone = _side_in_file(own, value, shown, options)
    if not (saved := own.saved_side):
        return alone
    changed = any(taken not in (saved, other.saved_side) for taken, other in shown.items())
    foreign = own.kind == "decimal_mark" and alone[0] != saved and _saved_elsewhere(own, value, options)
    return ("", "") if changed or foreign or _dots_differ(own) else (saved, "as in the table's earlier loads")


def _side_in_file(own: Contest, value: str, shown: Mapping[str, Contest], options: Options) -> tuple[str, str]:
    if len(shown) == 1:
        ((taken, other),) = shown.items()
        return taken, f"like the column {other.evidence.source.header}"
    if own.kind != "decimal_mark":
        return "", ""
    if options.delimiter == ",":
        return ".", "as is usual in a comma-delimited file"
    if "." not in value or (options.delimiter or "").strip() == ";" or _padded_among_whole(own.evidence.first):
        return "", ""
    return ".", "as nothing in the file says otherwise"


def _padded_among_whole(values: Sequence[str]) -> bool:
    """Whatever writes two and a half as 2.500 would write twelve as 12.000."""
    padded = any(re.search(r"\.[0-9]{2}0", value) for value in values)
    return padded and any("." not in value and re.search("[1-9]", value) for value in values)


def _saved_elsewhere(own: Contest, value: str, options: Options) -> bool:
    """Whether this file is of another kind than those that showed the column's decimal mark."""
    saved = own.evidence.learned
    if saved and not saved.is_own_mark:
        return True
    return "." in value and options.delimiter == ","


def _dots_differ(own: Contest) -> bool:
    """Dotted dates and others come from different countries, so the order of one says nothing of the other."""
    saved = own.evidence.learned
    separators = {own.best.spelling.date_separator, saved.reading.spelling.date_separator if saved else ""}
    return "." in separators and not separators <= {".", ""}


def _other_doubts(own: Contest, reading: Reading, options: Options) -> Iterable[Doubt]:
    evidence = own.evidence
    if reading.spelling.century in ("past", "future") and not chosen(evidence, options, "century"):
        past, future, near = (_with(reading, century=century) for century in ("past", "future", "near"))
        far_ahead = own.trial.get(near, frozenset()) - own.trial[reading]
        yield Doubt("century", min(far_ahead or evidence.witnesses), (past, future))
    saved = saved_side(evidence, "currency")
    if saved and not chosen(evidence, options, "currency"):
        for other in own.trial:
            values = [value for value in evidence.witnesses if other.spelling.currency in value]
            if other.spelling.currency not in ("", saved):
                readings = _with(reading, currency=other.spelling.currency), _with(reading, currency=saved)
                yield Doubt("currency", values[0], readings, contradicts=True)
                return


def _with(reading: Reading, **changes: str) -> Reading:
    return replace(reading, spelling=replace(reading.spelling, **changes))  # type: ignore[arg-type]


def _telling_value(evidence: Evidence, one: Reading, other: Reading) -> str | None:
    """The first witness that means something else in each reading."""
    text = pl.Series(list(evidence.witnesses), dtype=pl.String)
    meanings = [as_text(parse(text, reading).values).str.replace(r"\.0+$", "") for reading in (one, other)]
    telling = text.filter(meanings[0].ne_missing(meanings[1]))
    return telling[0] if len(telling) else None
