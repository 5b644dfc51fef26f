"""What is searched for, and what counts as finding it.

A cell *is* a value if only case and padding tell them apart. Its row is then the person's. A longer text *mentions* a
value if it has it as whole words. That text may be about somebody else, so only the mention is erased.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import polars as pl

from ingest.column_types import as_text
from ingest.erasing import comparable
from ingest.exports.bad_rows import UNSPLIT
from ingest.problems import Problem, Refusal

MARK, SHORT_MARK = "[erased]", "***"
"""What takes the place of a mention. The short one is no longer than any value, for a column of limited length."""
MOST_VALUES = 10
LONGEST_VALUE = 200
FEWEST_CHARACTERS = 3
FEWEST_DISTINCTIVE_DIGITS = 7
"""A shorter number, such as 1042, is also somebody's order, house or invoice total."""

# `ann@example.com` is not mentioned in `mary.ann@example.com` or `ann@example.com.au`, but is in `ann@example.com.csv`.
_BEFORE = r"(?<![\w@])(?<!\w[-.+])"
_AFTER = r"(?:(?![\w@]|[-.]\w)|(?=\.(?:csv|tsv|txt|xlsx?|ods|jsonl?|xml|parquet|avro|zip|pdf)\b))"
ADDRESS = r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"
"""The pattern of a cell that is an email address."""
_CELL_OF_A_LINE = re.compile(r'[^,;\t|"]+')


@dataclass(frozen=True)
class Search:
    """The values by which one person is known, such as an email address and a customer number."""

    values: tuple[str, ...]
    """Each is as `comparable` gives it."""
    columns: tuple[str, ...] = ()
    """The columns in which a value makes the row the person's, as `email` or `orders.email`. Empty for all."""
    keeps_mentions: bool = False

    @classmethod
    def of(cls, values: Iterable[str], columns: Iterable[str] = (), *, keeps_mentions: bool = False) -> Self:
        """Return the search for what was typed, or raise a Refusal. No refusal quotes a value."""
        typed = dict.fromkeys(comparable(value) for value in values if value.strip())
        chosen = tuple(dict.fromkeys(column.strip().lower() for column in columns if column.strip()))
        if not 1 <= len(typed) <= MOST_VALUES:
            raise _wrong_value(f"Give between 1 and {MOST_VALUES} values, such as an email address.")
        for value in typed:
            is_text = value.replace("\xa0", " ").isprintable() and any(map(str.isalnum, value))
            if len(value) > LONGEST_VALUE or not is_text:
                raise _wrong_value(
                    f"A value is one line of at most {LONGEST_VALUE} characters, with a letter or digit."
                )
            if len(value) < FEWEST_CHARACTERS and not chosen:
                message = "Such a short value would be found in many rows that are not the person's."
                fix = "Name the columns that identify them, or search by a longer value."
                raise Refusal(Problem("value-too-short", message, fix, setting="column"))
        # A file may write é as one character, or as e with an accent.
        forms = (unicodedata.normalize(form, value) for value in typed for form in ("NFC", "NFD"))
        return cls(tuple(dict.fromkeys(forms)), chosen, keeps_mentions)

    def __bool__(self) -> bool:
        return bool(self.values)

    @cached_property
    def distinctive(self) -> "Search":
        """The search for only those values that mean the person wherever they stand."""
        return replace(self, values=tuple(filter(is_distinctive, self.values)))

    def is_chosen(self, table: str, column: str) -> bool:
        """Tell whether a value in this column makes the row the person's."""
        return not self.columns or not {column.lower(), f"{table}.{column}".lower()}.isdisjoint(self.columns)

    def is_value(self, text: str) -> bool:
        """Tell whether the text is one of the values."""
        return comparable(text) in self.values

    def is_in(self, text: str) -> bool:
        """Tell whether the text is one of the values, or mentions one."""
        return self.is_value(text) or self.first_mention(text) is not None

    def is_member_of(self, text: str) -> bool:
        """Tell whether the text is a JSON object or list that has a value, as `{"email": "ann@example.com"}` does."""

        def has(member: object) -> bool:
            if isinstance(member, dict | list):
                return any(map(has, member.values() if isinstance(member, dict) else member))
            return self.distinctive.is_value(str(member))

        with suppress(ValueError, RecursionError):
            return text.lstrip().startswith(("{", "[")) and has(json.loads(text))
        return False

    def first_mention(self, text: str, start: int = 0) -> re.Match[str] | None:
        """Return the first mention from this position on."""
        lowered = text.lower()  # Looking for a word is many times quicker than the pattern is.
        is_possible = any(value.split()[0] in lowered for value in self.values)
        return self._mention.search(text, start) if is_possible else None

    def blanked(self, text: str, mark: str = MARK) -> str:
        """Return the text with the mark in the place of each value."""
        if self.is_value(text):
            return mark
        return self._mention.sub(mark, text) if self.first_mention(text) else text

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        # In lower case, İ is an i and a dot. The pattern ignores case by single letters, so it has to do without that.
        words = (map(re.escape, value.split()) for value in sorted(self.values, key=len, reverse=True))
        either = "|".join(r"\s+".join(each).replace("\u0307", "\u0307?") for each in words)
        return re.compile(f"{_BEFORE}(?:{either}){_AFTER}", re.IGNORECASE)

    def in_column(self, cells: pl.Series) -> tuple[list[str], list[str]]:
        """Return the different cells, as text, that are a value, and those that only mention a distinctive one."""
        likely = self._likely(cells)
        if cells.name == UNSPLIT:
            whole = [line for line in likely if any(map(self.is_value, _CELL_OF_A_LINE.findall(line)))]
            return [*whole, *filter(self.distinctive.is_in, likely)], []
        others = (text for text in likely if cells.dtype == pl.String and not self.is_value(text))
        mentions = [text for text in others if self.distinctive.is_in(text) or self.is_member_of(text)]
        return list(filter(self.is_value, likely)), mentions

    def _likely(self, cells: pl.Series) -> Sequence[str]:
        """Return few enough of a column's cells to look at each, with all that hold a value among them."""
        if cells.dtype == pl.String:
            is_bounded = cells.name != UNSPLIT
            patterns = (
                pl.escape_regex(value.split()[0]).replace("\u0307", "\u0307?").replace("i\u0307?", "(?:i\u0307?|İ)")
                if is_distinctive(value) or not is_bounded
                else rf"^\s*\+?0*{pl.escape_regex(value)}(?:\.0+)?\s*$"
                for value in self.values
            )
            # JSON may write any letter as an escape.
            cells = cells.filter(
                cells.str.contains(f"(?i){'|'.join(patterns)}") | cells.str.contains(r"\u", literal=True)
            )
        elif cells.dtype.is_numeric() and (numbers := [float(each) for each in self.values if _is_number(each)]):
            cells = cells.filter(cells.cast(pl.Float64).is_in(numbers))
        elif cells.dtype.is_temporal() and any(value[0].isdigit() and not _is_number(value) for value in self.values):
            cells = cells.filter(as_text(cells).str.to_lowercase().is_in(self.values))
        else:
            return []
        return as_text(cells.unique()).to_list()


def is_distinctive(value: str) -> bool:
    """Tell whether a value is unlikely to stand anywhere by chance, as a short number does."""
    return len(value) >= (FEWEST_DISTINCTIVE_DIGITS if _is_number(value) else FEWEST_CHARACTERS)


def is_address(value: str) -> bool:
    """Tell whether a value is an email address."""
    return re.match(ADDRESS, value) is not None


def _is_number(value: str) -> bool:
    return re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", value) is not None


def _wrong_value(message: str) -> Refusal:
    return Refusal(Problem("wrong-value", message, setting="values"))
