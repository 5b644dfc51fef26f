"""Noticing the kinds that have no shape, and show only in what words mean: the special categories, and a plain `Name`.

A column is judged by its header and a few dozen values, so the cost does not grow with the rows.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import polars as pl

from ingest.column_kinds import COLUMN_KINDS
from ingest.sensitivity import vocabularies
from ingest.sensitivity.given_names import ALL_GIVEN_NAMES, NOT_OF_PEOPLE, TITLES
from ingest.sensitivity.kinds import Suggestion
from ingest.sensitivity.vocabularies import DISABILITY, ETHNICITY, HEALTH, VOCABULARIES, Vocabulary
from ingest.sensitivity.words import LOOKED_AT_LENGTH, TermIndex, words_of, words_of_header

WEIGHED_VALUES = 60
GLANCED_VALUES = 8
"""Under a header that says nothing, more values are weighed only if one of this many holds a term."""
WORDS_OF_A_VALUE = 12
FITTING_SHARE = 0.5
TELLING_SHARE = 0.25
"""Where the header says nothing, the share of values that must hold a term which is not vague."""
MENTIONING_SHARE = 0.15
FEWEST_VAGUE_TERMS = 3
GIVEN_NAME_SHARE = 0.2
REMEMBERED = 10_000
_REMEMBERED_HEIGHTS = 32

_YES_AND_NO = frozenset(vocabularies.YES_AND_NO.split())
_FLAGS = _YES_AND_NO | {"0", "1", "true", "false", "positive", "negative"}
_NO_ANSWER = frozenset(vocabularies.NO_ANSWER.split())
_COMMON_DIAGNOSES = frozenset(vocabularies.COMMON_DIAGNOSES.split())
_DIAGNOSIS_CODE = re.compile(r"([A-Z][0-9]{2})(\.[0-9][0-9A-Z]{0,3}|[0-9]{1,2})?")
_LETTER = re.compile(r"[A-Za-z]")
_NAME_HEADERS = frozenset({"name", "names", "nom", "nombre", "nome", "naam", "namn", "navn", "nimi"})
_NAME_WITH_INITIALS = re.compile(r"(?:[A-Z]\. ?){1,3} ?(?:[a-z]{2,3} )*[A-Z][^ ]+|[A-Z][^ ]+,? (?:[A-Z]\. ?){1,3}")
_MOST_WORDS_OF_A_NAME = 6


def names_special_category(header: str) -> bool:
    """Tell whether a header names a special category whatever its values are, as `Religion` does."""
    return any((each, "headers") in _in_header(header) for each in _possible_under(header))


def is_worth_weighing(header: str, column: pl.Series, count: int) -> bool:
    """Tell from this many values whether a column may hold any of these kinds. Most columns cost no more than this."""
    if _in_header(header):
        return names_special_category(header) or any(
            _plain(each) in _FLAGS or _in_value(each) for each in spread_of(column, count)
        )
    if column.dtype != pl.String:
        return False
    words = set(filter(_LETTER.search, spread_of(column, count)))
    return any(map(_in_value, words)) or (is_plain_name(header) and any(map(is_personal_name, words)))


def suggest_by_meaning(header: str, column: pl.Series, *, header_alone: bool) -> Suggestion | None:
    """Return what a column's words suggest. With `header_alone`, a column with no values goes by its header."""
    is_name = is_plain_name(header)
    if not (is_name or _in_header(header) or is_worth_weighing(header, column, GLANCED_VALUES)):
        return None
    answers = answers_in(column, WEIGHED_VALUES)
    for vocabulary in _possible_under(header):
        if reason := next(_reasons(vocabulary, header, answers, header_alone or bool(answers)), None):
            return _suggestion(vocabulary.kind, reason)
    if is_name and answers and sum(map(is_personal_name, set(answers))) >= GIVEN_NAME_SHARE * len(set(answers)):
        return _suggestion("personal-name", "The header suggests names, and the values look like those of people")
    return None


def kind_beside_others(header: str) -> Vocabulary | None:
    """Return what a vague header such as `Treatment` or `Race` names in a table that has such data already."""
    return next((each for each in _possible_under(header) if (each, "beside_others") in _in_header(header)), None)


def kinds_of_terms_in(header: str) -> list[str]:
    """Return the kinds of which a header holds a telling value, as `UNISON subs` and `Insulin units` do."""
    return [each.kind for each in VOCABULARIES if (each, "terms") in _in_header(header)]


def hints_at_health(header: str) -> bool:
    """Tell whether a header has a word that is used of health, though not only of that, as `stroke` is."""
    return any((HEALTH, name) in _in_header(header) for name in ("questions", "terms", "beside_others"))


def is_ruled_out(kind: str, header: str) -> bool:
    """Tell whether a header is about something other than a special category that it seems to name."""
    return any(each.kind == kind for each in VOCABULARIES) and all(
        each.kind != kind for each in _possible_under(header)
    )


def kinds_in_words(answers: list[str]) -> Iterator[str]:
    """Yield the kinds that values show if they are known to be about people. That takes less than it does otherwise.

    Vague terms such as `flu` and `stress` are then enough, and so are notes of which only some hold a telling one.
    """
    found = [_in_value(each) for each in answers]
    for vocabulary in VOCABULARIES if any(found) else ():
        telling = [each.get((vocabulary, "terms")) for each in found]
        fitting = [term or each.get((vocabulary, "vague_terms")) for term, each in zip(telling, found, strict=True)]
        # Codes of shelves and colours of shirts are vague terms too.
        words = {each for each in fitting if each and each.islower() and vocabulary is not ETHNICITY}
        is_vague = len(words) >= FEWEST_VAGUE_TERMS and _share(fitting) >= FITTING_SHARE
        is_mentioned = vocabulary in (HEALTH, DISABILITY) and _share(telling) >= MENTIONING_SHARE
        is_told = is_mentioned or _share(telling) >= FITTING_SHARE
        if is_vague or (is_told and len(set(filter(None, telling))) > 1):
            yield vocabulary.kind


def names_health(value: str) -> bool:
    """Tell whether a value would name health data if it were a header, as `Glucose` in a column of tests would."""
    return (HEALTH, "headers") in _header_index().find(words_of(value)[:WORDS_OF_A_VALUE])


def holds_health_term(value: str) -> bool:
    """Tell whether a value names a human illness or a medicine."""
    return (HEALTH, "terms") in _in_value(value)


def may_speak_of_health(value: str) -> bool:
    """Tell whether a value has any word for an illness or its treatment, however vague."""
    return not _in_value(value).keys().isdisjoint({(HEALTH, "terms"), (HEALTH, "vague_terms")})


def is_yes_or_no(value: str) -> bool:
    """Tell whether a value answers a question, as `yes`, `0` and `negative` do."""
    return _plain(value) in _FLAGS


def holds_term(value: str) -> bool:
    """Tell whether a value has a term of any special category, however vague."""
    return bool(_LETTER.search(value) and _in_value(value))


def could_be_name(value: str) -> bool:
    """Tell whether nothing in a value speaks against its being a person's name."""
    words = words_of(value)
    if not 0 < len(words) <= _MOST_WORDS_OF_A_NAME or any(map(str.isdigit, value)):
        return False
    return NOT_OF_PEOPLE.isdisjoint(words)


def answers_in(column: pl.Series, count: int) -> list[str]:
    """Return up to this many values from all over the column, without those such as `Unknown` that say nothing."""
    return [each for each in spread_of(column, count) if each and _plain(each) not in _NO_ANSWER]


def _reasons(vocabulary: Vocabulary, header: str, answers: list[str], header_counts: bool) -> Iterator[str]:
    """Yield each reason to think that a column holds the vocabulary's kind. None of them quotes a value."""
    said, noun = _in_header(header), vocabulary.noun
    if (vocabulary, "headers") in said and header_counts:
        yield f"The header suggests {noun}"
    if not answers:
        return
    plain = [_plain(each) for each in answers]
    if _are_yes_or_no(vocabulary, header, plain):
        yield f"The header suggests {noun}, and the values are yes or no"
    found = [_in_value(each) for each in answers]
    telling = [each.get((vocabulary, "terms")) for each in found]
    fitting = [term or each.get((vocabulary, "vague_terms")) for term, each in zip(telling, found, strict=True)]
    if (vocabulary, "hints") in said:
        coded = _with_codes(vocabulary, fitting, plain)
        is_varied = len(set(filter(None, coded))) > 1
        if _share(coded) >= FITTING_SHARE and (any(telling) or (is_varied and len(words_of_header(header)) <= 2)):
            yield f"The header suggests {noun}, and the values fit"
    is_varied = len(set(filter(None, fitting))) >= vocabulary.fewest_terms
    if is_varied and _share(fitting) >= FITTING_SHARE and _share(telling) >= TELLING_SHARE:
        yield f"The values look like {noun}"


def _are_yes_or_no(vocabulary: Vocabulary, header: str, plain: list[str]) -> bool:
    """Tell whether the header asks about the vocabulary's kind, and most of the values answer with yes or no."""
    said = _in_header(header)
    # `Asthma` over 0 and 1 is about each person. `disabled` over those is more often about an account.
    is_question = (vocabulary, "questions") in said
    takes_flags = (vocabulary, "terms") in said or (is_question and vocabulary is HEALTH)
    replies = _FLAGS if takes_flags else _YES_AND_NO if is_question else ()
    has_counts = any(each not in replies and not each[0].isalpha() for each in plain)
    return sum(each in replies for each in plain) > FITTING_SHARE * len(plain) and not has_counts


def _with_codes(vocabulary: Vocabulary, terms: list[str | None], plain: list[str]) -> list[str | None]:
    """Return for each value the term that it holds, or else the value itself if it is one of the vocabulary's codes."""
    codes = vocabulary.codes.split()
    return [term or (each if each in codes else None) for term, each in zip(terms, plain, strict=True)]


def is_personal_name(value: str) -> bool:
    """Tell whether a value under `Name` is a person's, as `BERG, ANNA M` and `A. Berg` are and `St Anna` is not."""
    if not could_be_name(value):
        return False
    words = words_of(value)
    has_title = len(words) > 1 and words[0] in TITLES
    return has_title or not ALL_GIVEN_NAMES.isdisjoint(words) or bool(_NAME_WITH_INITIALS.fullmatch(value))


def spread_of(column: pl.Series, count: int) -> list[str]:
    """Return up to this many values as text, from all over the column."""
    if (dtype := column.dtype).is_nested() or dtype == pl.Binary:
        return []
    values = column.drop_nulls() if 2 * column.null_count() > len(column) else column
    picked = values if len(values) <= count else values[_places(len(values), count)]
    return [str(each)[:LOOKED_AT_LENGTH].strip() for each in picked.to_list() if each is not None]


@lru_cache(_REMEMBERED_HEIGHTS)
def _places(height: int, count: int) -> pl.Series:
    """Return multiples of the golden ratio, which spread evenly and never keep step with rows that take turns."""
    return pl.Series([int(n * 0.618034 % 1 * height) for n in range(count)], dtype=pl.UInt32)


@lru_cache(REMEMBERED)
def is_plain_name(header: str) -> bool:
    """Tell whether a header is `Name`, or starts with that word as `nome_mae` and `Nom du salarié` do."""
    return not _NAME_HEADERS.isdisjoint(words_of_header(header)[:1])


@lru_cache(REMEMBERED)
def _in_header(header: str) -> dict[object, str]:
    return _header_index().find(words_of_header(header))


def _possible_under(header: str) -> list[Vocabulary]:
    said = _in_header(header)
    return [] if "groups" in said else [each for each in VOCABULARIES if not _is_about_something_else(each, said)]


def _is_about_something_else(vocabulary: Vocabulary, said: dict[object, str]) -> bool:
    """Tell whether a word rules a kind out. One that is part of the kind's name, as in `access_needs`, does not."""
    word = said.get((vocabulary, "unless"))
    return word is not None and word not in said.get((vocabulary, "headers"), "").split("_")


def _in_value(value: str) -> dict[object, str]:
    """Return the term that a value holds of each list. Values are not cached, so that none outlasts its load."""
    if code := _DIAGNOSIS_CODE.fullmatch(value):
        is_telling = code[1] in _COMMON_DIAGNOSES and "." in value
        return {(HEALTH, "terms" if is_telling else "vague_terms"): code[1]}
    return _value_index().find(words_of(value)[:WORDS_OF_A_VALUE])


@cache
def _header_index() -> TermIndex:
    lists = _lists("headers", "hints", "questions", "unless", "terms", "beside_others")
    return TermIndex([*lists, ("groups", vocabularies.ABOUT_GROUPS)])


@cache
def _value_index() -> TermIndex:
    return TermIndex(_lists("terms", "vague_terms"))


def _lists(*names: str) -> list[tuple[object, str]]:
    return [((each, name), getattr(each, name)) for each in VOCABULARIES for name in names]


def _plain(value: str) -> str:
    return "_".join(words_of(value)) or value


def _share(terms: list[str | None]) -> float:
    return sum(map(bool, terms)) / len(terms)


def _suggestion(kind: str, reason: str) -> Suggestion:
    return Suggestion(kind, COLUMN_KINDS[kind].level, reason)
