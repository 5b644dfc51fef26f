"""Splitting headers and values into words, and looking those up in lists of terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from anyascii import anyascii

LOOKED_AT_LENGTH = 200
LONGEST_PHRASE = 3
SHORTEST_STEM = 4
SHORTEST_START = 2
"""The letters that must come before an ending, so that `*april` finds enalapril and not the month."""
SHORTEST_JOINED = 7
"""A phrase of this many letters is also found without its gaps, as in `BLOODTYPE`. Shorter ones may be other words."""

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_FIRST_OF_OTHER_SCRIPTS = "\u0370"
_LONGER_WORD = re.compile(r"[A-Za-z]{5,}")
_WORD = re.compile(r"[a-z]+")


def words_of(text: str) -> list[str]:
    """Return the words at the start of a text, in lower-case ASCII."""
    return _WORD.findall(_in_ascii(text).lower())


def words_of_header(header: str) -> list[str]:
    """Return the words of a header, in which `birthDate` is two and a short one such as `eGFR` is one."""
    return words_of(_LONGER_WORD.sub(lambda word: _CAMEL_CASE_JOINT.sub(" ", word[0]), _in_ascii(header)))


def _in_ascii(text: str) -> str:
    """Return the start of a text in ASCII, with the known words of other scripts in English."""
    text = text[:LOOKED_AT_LENGTH]
    if text.isascii():
        return text
    if any(each >= _FIRST_OF_OTHER_SCRIPTS and each.isalpha() for each in text):
        from ingest.sensitivity.other_scripts import translated

        text = translated(text)
    return anyascii(text)


class TermIndex:
    """Lists of terms, written as `vocabularies` describes, each under a label.

    A look-up takes no longer with more terms, and nothing has to be compiled, as a pattern of them all would.
    """

    def __init__(self, lists: Iterable[tuple[object, str]]) -> None:
        self._labels: dict[str, list[object]] = defaultdict(list)
        for label, terms in lists:
            for term in terms.split():
                self._labels[term].append(label)
                if "_" in term and len(joined := term.replace("_", "")) >= SHORTEST_JOINED:
                    self._labels[joined].append(label)
        self._phrase_starts = {term.partition("_")[0] for term in self._labels if "_" in term}
        self._stem_starts = {term[:SHORTEST_STEM] for term in self._labels if term.endswith("*")}
        self._stem_ends = {term[-SHORTEST_STEM:] for term in self._labels if term.startswith("*")}

    def find(self, words: Sequence[str]) -> dict[object, str]:
        """Return the label of each list that has a term among the words, with the first and longest match."""
        found: dict[object, str] = {}
        for place, word in enumerate(words):
            longest = LONGEST_PHRASE if word in self._phrase_starts else 1
            for length in range(longest, 0, -1):
                phrase = "_".join(words[place : place + length])
                for term in self._terms_for(phrase):
                    for label in self._labels.get(term, ()):
                        found.setdefault(label, phrase)
        return found

    def _terms_for(self, phrase: str) -> Iterator[str]:
        yield phrase
        if phrase[:SHORTEST_STEM] in self._stem_starts:
            yield from (f"{phrase[:length]}*" for length in range(SHORTEST_STEM, len(phrase) + 1))
        if phrase[-SHORTEST_STEM:] in self._stem_ends and "_" not in phrase:
            yield from (f"*{phrase[start:]}" for start in range(SHORTEST_START, len(phrase) - SHORTEST_STEM + 1))
