"""Choosing a column's convention where its text can be read in several ways, as `03/04/2024` and `1,234` can.

A convention is one answer to such a doubt: day first, or a decimal comma. `RANKED_EVIDENCE` decides which one wins.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from ingest.column_types import as_text, parse
from ingest.inference import trials
from ingest.inference.clues import Clues
from ingest.inference.evidence import Doubt, Evidence, Guess
from ingest.inference.trials import Trial, chosen_convention, convention, saved_convention
from ingest.options import Options
from ingest.types import STRING, Reading, Spelling

_SAME_DAY_AND_MONTH = Reading(STRING, pattern="^0?(?:" + "|".join(f"{n}[-/.]0?{n}" for n in range(1, 13)) + ")[-/.]")
DATE_WORDS = r"\w*dat(?:e|es|um|o|a)|day|dob|fecha|when"
_BIRTH_WORDS = (
    r"\w*birth\w*|d ?o ?b|born|geb|geburts\w*|geboren|geboorte\w*|naissance|nacimiento|nasc\w+|fodsel\w*|urodzenia"
)
_RECENT_YEARS = 15
_ENOUGH_DISTINCT = 6
"""A field of a date that has so many different values may well be the day."""


@dataclass(frozen=True)
class Ambiguity:
    """A column's best reading, and the best reading under each other convention."""

    evidence: Evidence
    trial: Trial
    clues: Clues
    best: Reading
    kind: str = ""
    """`decimal_mark` or `date_order`, or empty if the best reading needs neither."""
    rivals: tuple[Reading, ...] = ()
    """The readings that the values do not rule out: they fit the same examples, or some that the best does not."""

    @property
    def readings(self) -> tuple[Reading, ...]:
        return self.best, *self.rivals

    def allows(self, name: str) -> bool:
        """Tell whether the values leave the named convention open."""
        return any(convention(reading, self.kind) == name for reading in self.readings)

    @property
    def group(self) -> tuple[str, str]:
        """Columns of one group are written the same way, and so can settle each other."""
        return self.kind, self.best.spelling.date_separator

    @property
    def saved(self) -> str:
        """The convention of the table's earlier loads, or empty text."""
        return saved_convention(self.evidence, self.kind) if self.kind else ""


def find_ambiguity(evidence: Evidence, trial: Trial, enforced: bool, options: Options) -> Ambiguity | None:
    """Return the readings that fit a column, or None if none does. For an enforced type, fitting some is enough."""

    def failures(reading: Reading) -> tuple[int, int]:
        """Count the failures among the first values before all, since the other examples were picked for being odd."""
        failed = trial[reading]
        return sum(value in failed for value in evidence.first) if failed else 0, len(failed)

    clues = Clues(evidence)
    year_first = [reading for reading in trial if reading.spelling.date_order == "ymd"]
    if year_first and not _may_be_year_first(evidence, trial, clues, options):
        trial = {reading: failed for reading, failed in trial.items() if reading not in year_first}
    most_failures = len(evidence.examples) - 1 if enforced else 0
    fitting = sorted((reading for reading, failed in trial.items() if len(failed) <= most_failures), key=failures)
    if not fitting:
        return None
    best = fitting[0]
    kind = next((kind for kind in ("decimal_mark", "date_order") if convention(best, kind)), "")
    best_of_each: dict[str, Reading] = {}
    for reading in fitting if kind else ():
        best_of_each.setdefault(convention(reading, kind), reading)
    others = (reading for name, reading in best_of_each.items() if name and reading != best)
    return Ambiguity(
        evidence, trial, clues, best, kind, tuple(other for other in others if not trial[best] < trial[other])
    )


def _may_be_year_first(evidence: Evidence, trial: Trial, clues: Clues, options: Options) -> bool:
    """Tell whether dates such as `24-03-14` could well have the year first.

    Nearly every `14/03/24` fits that order too, so it takes more: no year may lie ahead, and the first number must
    vary less than the last, as years vary less than days.
    """
    if "ymd" in (chosen_convention(evidence, options, "date_order"), saved_convention(evidence, "date_order")):
        return True
    failures = [(reading.spelling.date_order, len(failed), reading) for reading, failed in trial.items()]
    own, separator = min((count, each.spelling.date_separator) for order, count, each in failures if order == "ymd")
    others = min((count for order, count, _ in failures if order != "ymd"), default=len(evidence.examples))
    saved = evidence.learned.reading.spelling if evidence.learned else Spelling()
    # An order that a person gave has no separator. One that a file showed holds for dates that are laid out alike.
    is_laid_out_as_saved = not saved.date_separator or (saved.century and saved.date_separator == separator)
    if own > others or (saved_convention(evidence, "date_order") and is_laid_out_as_saved):
        return False
    ahead = _years_from(2)
    if own < others:  # Only this order fits, but so it would fit the sort code `40-11-15`.
        return bool(evidence.edit.type) or clues.header_says(DATE_WORDS) or not clues.any_matches(f"{ahead}.*")
    return not clues.any_matches(f"{ahead}.*") and _first_number_varies_like_a_year(clues, separator)


def _first_number_varies_like_a_year(clues: Clues, separator: str) -> bool:
    """Tell whether the first number varies less than the last. With dashes, as in ISO dates, a tie is enough."""
    firsts, lasts = (clues.count_distinct(start, start + 2, _ENOUGH_DISTINCT) for start in (0, 6))
    if firsts > lasts:
        return False
    if separator == "-" or clues.any_matches(f".{{6}}{_years_from(2)}.*"):
        return True
    recent = _years_from(-_RECENT_YEARS)
    if firsts == lasts or not clues.all_match(f"{recent}.*"):
        return False
    # One day of each month, as in `15/12/23` and `15/01/24`, has no more years than months.
    months = clues.count_distinct(3, 5, _ENOUGH_DISTINCT)
    return months < lasts or not clues.all_match(f".{{6}}{recent}.*")


def _years_from(years_from_now: int) -> str:
    """Return a pattern for the two-digit years from that one up to 99."""
    return "(?:" + "|".join(f"{year:02}" for year in range(date.today().year % 100 + years_from_now, 100)) + ")"


@dataclass(frozen=True)
class FileContext:
    """What the rest of the file says about a column."""

    options: Options
    proved: Mapping[tuple[str, str], Mapping[str, Ambiguity]]
    """For each group of columns, the conventions that some column's values prove, each with such a column."""

    @classmethod
    def of(cls, columns: Iterable[Ambiguity], options: Options) -> "FileContext":
        """Collect what the columns prove. Of several that prove the same, keep one that differs from its table."""
        proved: dict[tuple[str, str], dict[str, Ambiguity]] = {}
        for column in columns:
            if column.kind and not column.rivals and not column.evidence.has_true_numbers:
                name = convention(column.best, column.kind)
                if name not in proved.setdefault(column.group, {}) or name != column.saved:
                    proved[column.group][name] = column
        return cls(options, proved)


def settle(column: Ambiguity, file: FileContext) -> Guess:
    """Return the guess that the strongest evidence gives, with a doubt for whatever it leaves open."""
    guess = _first_to_decide(RANKED_EVIDENCE, column, file) or _ask(column)
    guess = _settle_language(column, _settle_century(column, guess, file), file)
    doubts = (doubt for find in (_currency_doubts, _sign_doubts) for doubt in find(column, guess.reading, file))
    return replace(guess, doubts=(*guess.doubts, *doubts))


def _already_chosen(column: Ambiguity, file: FileContext) -> Guess | None:
    """Follow a person's answer, or the file's own word that these are numbers."""
    return (
        Guess(column.best) if not column.kind or chosen_convention(column.evidence, file.options, column.kind) else None
    )


def _proved_by_a_value(column: Ambiguity, file: FileContext) -> Guess | None:
    """Follow a value that fits only one convention, as `25/03/2024` does. Ask if the table had another."""
    if column.rivals:
        return None
    evidence, kind, best = column.evidence, column.kind, column.best
    name = convention(best, kind)
    others = [failed for reading, failed in column.trial.items() if convention(reading, kind) not in ("", name)]
    proofs = min(others, key=len) - column.trial[best] if others else frozenset()
    proof = min(proofs, key=evidence.examples.__getitem__, default=None)
    if column.saved in ("", name) or not evidence.learned:
        return Guess(best, proof=proof)
    before = evidence.learned.reading
    before = before.spelled(date_order=column.saved) if kind == "date_order" else before
    value = proof or _telling_value(evidence, (best, before)) or next(iter(evidence.examples))
    return Guess(best, doubts=(Doubt(kind, value, (best, before), contradicts=True),))


def _same_either_way(column: Ambiguity, file: FileContext) -> Guess | None:
    """Decide nothing while every value means the same under each convention, as `01/01/2024` does."""
    if _telling_value(column.evidence, column.readings) is not None:
        return None
    return Guess(_preferring(column, column.saved)[0], (_SAME_DAY_AND_MONTH,), either_order=True)


def _values_disagree(column: Ambiguity, file: FileContext) -> Guess | None:
    """Ask if each convention fits values that another does not, as with `25/03/2024` beside `03/25/2024`."""
    return _ask(column) if len({column.trial[reading] for reading in column.readings}) > 1 else None


def _only_proof_will_do(column: Ambiguity, file: FileContext) -> Guess | None:
    """Ask about a download of bad rows whose note does not say. Its commas and its table tell nothing of its file."""
    return _ask(column) if column.evidence.spec.needs_proof else None


def _earlier_loads(column: Ambiguity, file: FileContext) -> Guess | None:
    """Follow the table's earlier loads, but ask if there are signs that this file is written in another way."""
    if not column.saved:
        return None
    proved = file.proved.get(column.group, {})
    another_has_changed = any(name not in (column.saved, other.saved) for name, other in proved.items())
    if another_has_changed or not column.allows(column.saved):
        return _ask(column)
    if _mark_may_be_foreign(column, file) or _dates_are_laid_out_anew(column):
        return _ask(column)
    return _take(column, column.saved, "as in the files loaded earlier")


def _another_column(column: Ambiguity, file: FileContext) -> Guess | None:
    """Follow the other columns that are written the same way, if all that prove a convention agree."""
    proved = file.proved.get(column.group, {})
    if len(proved) != 1:
        return None
    ((name, other),) = proved.items()
    header = other.evidence.source.header
    like = f"like the column {header}" if header else "like a column that has no header"
    return _take(column, name, like) if column.allows(name) else None


def _points_look_like_thousands(column: Ambiguity, file: FileContext) -> Guess | None:
    """Ask about `3.000` beside `61`, since whatever writes three as 3.000 would write 61.000.

    Ask too about `1.234` beside `950`, where only the values of four digits would have a point, and about `€2.500`.
    """
    if column.kind != "decimal_mark" or not _doubt_is_about_a_point(column):
        return None
    clues = column.clues
    is_padded = clues.any_matches(r".*[0-9]\.[0-9]{2}0[^0-9]*")
    if is_padded and column.best.spelling.currency:
        return _ask(column)
    whole = "[1-9][0-9]*" if is_padded else "[1-9][0-9]{2}"
    return _ask(column) if clues.any_matches(f"[^0-9]*{whole}[^0-9]*") else None


def _comma_delimiter(column: Ambiguity, file: FileContext) -> Guess | None:
    """Take a decimal point in a comma-delimited file, since those who write a decimal comma use another delimiter."""
    if column.kind != "decimal_mark" or file.options.delimiter != ",":
        return None
    return _take(column, ".", "as is usual in a comma-delimited file")


def _point_by_default(column: Ambiguity, file: FileContext) -> Guess | None:
    """Take the point of `1.234` as a decimal point, except between semicolons."""
    if column.kind != "decimal_mark" or not _doubt_is_about_a_point(column):
        return None
    if (file.options.delimiter or "").strip() == ";":
        return None
    return _take(column, ".", "as nothing in the file says otherwise")


Judge = Callable[[Ambiguity, FileContext], Guess | None]

_EVIDENCE_IN_THE_FILE: tuple[Judge, ...] = (
    _another_column,
    _points_look_like_thousands,
    _comma_delimiter,
    _point_by_default,
)
RANKED_EVIDENCE: tuple[Judge, ...] = (
    _already_chosen,
    _proved_by_a_value,
    _same_either_way,
    _values_disagree,
    _only_proof_will_do,
    _earlier_loads,
    *_EVIDENCE_IN_THE_FILE,
)
"""What decides a decimal mark or a date order, strongest first. If none of it does, the person is asked."""


def _first_to_decide(judges: Sequence[Judge], column: Ambiguity, file: FileContext) -> Guess | None:
    return next((guess for judge in judges if (guess := judge(column, file))), None)


def _take(column: Ambiguity, name: str, reason: str) -> Guess:
    """Read the column by the named convention. Its rivals stay as probes, since a later value may prove the point."""
    reading, *others = _preferring(column, name)
    return Guess(reading, tuple(others), reason=reason)


def _ask(column: Ambiguity) -> Guess:
    value = _telling_value(column.evidence, column.readings) or ""
    return Guess(column.best, column.rivals, (Doubt(column.kind, value, column.readings),))


def _preferring(column: Ambiguity, name: str) -> list[Reading]:
    """Return the column's readings, with the one that follows the named convention first."""
    return sorted(column.readings, key=lambda reading: convention(reading, column.kind) != name)


def _doubt_is_about_a_point(column: Ambiguity) -> bool:
    return bool(re.search(r"\d[.．]\d", _telling_value(column.evidence, column.readings) or ""))


def _mark_may_be_foreign(column: Ambiguity, file: FileContext) -> bool:
    """Tell whether the saved decimal mark came from another kind of file, and this file does not suggest it too."""
    learned = column.evidence.learned
    if column.kind != "decimal_mark" or not learned:
        return False
    by_itself = _first_to_decide(_EVIDENCE_IN_THE_FILE, column, file)
    if by_itself and not by_itself.doubts and convention(by_itself.reading, column.kind) == column.saved:
        return False
    is_new_point = learned.reading.spelling.thousands_mark != "." and column.saved == ","
    return not learned.is_own_mark or (
        file.options.delimiter == "," and is_new_point and _doubt_is_about_a_point(column)
    )


def _dates_are_laid_out_anew(column: Ambiguity) -> bool:
    """Tell whether the table's date order says nothing of this file's.

    `25.03.2024` and `03/04/2024` come from different countries, and `24-03-14` need not be ordered like `25/03/2024`.
    """
    learned = column.evidence.learned
    separators = {column.best.spelling.date_separator, learned.reading.spelling.date_separator if learned else ""} - {
        ""
    }
    if column.kind == "date_order" and column.allows("ymd"):
        return column.saved != "ymd" or len(separators) > 1
    return "." in separators and len(separators) > 1


def _settle_century(column: Ambiguity, guess: Guess, file: FileContext) -> Guess:
    """Ask about a two-digit year that would lie far ahead, as in `14/03/55`, or ahead at all in a birth date."""
    evidence, reading = column.evidence, guess.reading
    if not reading.spelling.century or chosen_convention(evidence, file.options, "century"):
        return guess
    is_birth = column.clues.header_says(_BIRTH_WORDS)
    if reading.spelling.century == "near" and not is_birth:
        return guess
    past, future, strict = (reading.spelled(century=c) for c in ("past", "future", "elapsed" if is_birth else "near"))
    (trial,) = trials.run([(evidence, [strict, future])])
    if not (ahead := trial[strict] - trial[future]) and reading.spelling.century == "near":
        return replace(guess, probes=(*guess.probes, strict))
    return replace(
        guess, reading=past, doubts=(*guess.doubts, Doubt("century", min(ahead or evidence.examples), (past, future)))
    )


def _settle_language(column: Ambiguity, guess: Guess, file: FileContext) -> Guess:
    """Ask about `3 listopada 2024`, which is in November if it is Polish and in October if it is Croatian."""
    evidence, reading = column.evidence, guess.reading
    if not reading.spelling.month_language:
        return guess
    fitting = (each for each, failed in column.trial.items() if failed == column.trial[column.best])
    codes = dict.fromkeys(filter(None, (each.spelling.month_language for each in fitting)))
    readings = {code: reading.spelled(month_language=code) for code in codes}
    if len(readings) < 2 or (value := _telling_value(evidence, list(readings.values()))) is None:
        return guess
    known = chosen_convention(evidence, file.options, "month_language") or saved_convention(evidence, "month_language")
    doubts = () if known in readings else (Doubt("month_language", value, tuple(readings.values())),)
    reading = readings.pop(known if known in readings else reading.spelling.month_language)
    return replace(guess, reading=reading, probes=(*guess.probes, *readings.values()), doubts=(*guess.doubts, *doubts))


def _currency_doubts(column: Ambiguity, reading: Reading, file: FileContext) -> Iterator[Doubt]:
    """Ask about `€2.00` in a column that has held dollars."""
    saved = saved_convention(column.evidence, "currency")
    if not saved or chosen_convention(column.evidence, file.options, "currency"):
        return
    symbols = (other.spelling.currency for other in column.trial)
    if symbol := next((symbol for symbol in symbols if symbol.rstrip(".") not in ("", saved.rstrip("."))), ""):
        value = next(value for value in column.evidence.plain_examples if symbol.rstrip(".") in value)
        readings = reading.spelled(currency=symbol), reading.spelled(currency=saved)
        yield Doubt("currency", value, readings, contradicts=True)


def _sign_doubts(column: Ambiguity, reading: Reading, file: FileContext) -> Iterator[Doubt]:
    """Ask about `500.00 DR`, since a bank statement and a ledger give DR and CR opposite signs."""
    if reading.spelling.negative_mark and not chosen_convention(column.evidence, file.options, "negative_mark"):
        readings = reading.spelled(negative_mark="DR"), reading.spelled(negative_mark="CR")
        value = _telling_value(column.evidence, readings) or next(iter(column.evidence.examples))
        yield Doubt("negative_mark", value, readings)


def _telling_value(evidence: Evidence, readings: Sequence[Reading]) -> str | None:
    """Return the first example whose meaning depends on which of the readings is taken."""
    text = pl.Series(list(evidence.examples), dtype=pl.String)
    meanings = [as_text(parse(text, reading).values).str.replace(r"\.0+$", "").to_list() for reading in readings]
    return next((value for value, *each in zip(evidence.examples, *meanings, strict=True) if len(set(each)) > 1), None)
