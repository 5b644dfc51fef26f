"""Month names, weekdays and date layouts of languages other than English, from the CLDR data that Babel ships.

Babel is imported, and its data loaded, only once a column looks like dates that English does not explain.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

LANGUAGES = (
    *("de", "fr", "es", "it", "pt", "nl", "pl", "ru", "uk", "cs", "sk", "hr", "sl", "ro", "hu", "bg", "el", "tr"),
    *("sv", "da", "nb", "fi", "et", "lv", "lt", "id", "vi", "ja", "zh", "ko", "hi", "ar", "he"),
)
"""Thai and Persian are left out, because their dates count the years of other calendars."""

_SHORTEST_NAME = 3
_NOT_IN_CLDR = {"de": {"mrz": 3}}
"""Windows, and so Excel, shortens März in its own way."""


@dataclass(frozen=True)
class Language:
    """How one language writes dates. All its words are folded."""

    months: dict[str, int]
    weekdays: frozenset[str]
    layouts: tuple[str, ...]
    """Regular expressions with the places `<day>`, `<month>`, `<month_name>`, `<year>` and `<weekday>` to fill in."""
    words: frozenset[str]
    """A date in this language holds one of these: a month's name, or the word beside its number, such as `月`."""


def fold(word: str) -> str:
    """Return a word without its case and accents, so that `AOUT` is `août` and `MAYIS` is `Mayıs`."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).rstrip(".")


def _words_in(text: str) -> set[str]:
    """Return the folded words of a text, without its numbers."""
    return set(map(fold, re.findall(r"[^\s0-9.,/-]+", text)))


@cache
def language(code: str) -> Language:
    """Return what CLDR says of one of the `LANGUAGES`."""
    from babel import Locale

    locale = Locale(code)
    forms = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    names = [(fold(name), number) for context, width in forms for number, name in locale.months[context][width].items()]
    months = _with_short_forms({name: number for name, number in names if not re.search("[0-9]", name)})
    months |= _NOT_IN_CLDR.get(code, {})
    weekdays = frozenset(fold(name) for context, width in forms for name in locale.days[context][width].values())
    march = {3: locale.months["format"]["abbreviated"][3], 4: locale.months["format"]["wide"][3]}
    layouts = [_layout(locale.date_formats[length].pattern, march) for length in ("long", "medium", "full")]
    beside_number = _words_in(march[3]) | _words_in(march[4]) if "3" in march[3] else set()
    return Language(months, weekdays, tuple(dict.fromkeys(filter(None, layouts))), frozenset({*months, *beside_number}))


def _with_short_forms(months: dict[str, int]) -> dict[str, int]:
    """Add the first three letters of each name where they fit one month only, since databases write `15-FÉV-24`."""
    meanings = defaultdict(set)
    for name, number in months.items():
        meanings[name[:_SHORTEST_NAME]].add(number)
    return {start: min(numbers) for start, numbers in meanings.items() if len(numbers) == 1} | months


def _layout(cldr_pattern: str, march: dict[int, str]) -> str:
    """Turn a pattern such as `d 'de' MMMM 'de' y` into a layout. One of only numbers, which no word marks, is empty.

    `march` holds the name of March for `MMM` and for `MMMM`. Where that is a number and a word, so is the layout.
    """
    from babel.dates import tokenize_pattern

    parts, has_word = [], False
    for _, token in tokenize_pattern(cldr_pattern):
        if isinstance(token, str):
            parts.append(_literal(token))
            has_word |= any(map(str.isalpha, token))
        elif token[0] == "M" and token[1] in march:
            before, number, after = march[token[1]].partition("3")
            parts.append(f"{_literal(before)}<month>{_literal(after)}" if number else r"<month_name>\.?")
            has_word = True
        else:
            parts.append({"d": "<day>", "M": "<month>", "y": "<year>"}.get(token[0], r"<weekday>\.?"))
    return "".join(parts) if has_word else ""


def _literal(text: str) -> str:
    """Return a pattern for the fixed text of a layout, in which people vary the spaces, points and commas."""
    pieces = re.findall(r"[.,]|[^\s.,]+", text)
    return r"\s*" + "".join(re.escape(piece) + (r"?\s*" if piece in ".," else r"\s*") for piece in pieces)
