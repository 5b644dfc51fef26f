"""The rules that people give a column, as data. `ingest.rules` applies them to rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any, Self

import msgspec

from ingest import conditions
from ingest.problems import counted

RULE_LABELS = {
    "allowed": "allowed values",
    "min": "minimum",
    "max": "maximum",
    "pattern": "pattern",
    "unique": "unique",
    "references": "must exist in",
    "condition": "condition",
}
"""Each rule's name in documents and the API, and what screens call it."""
RULE_FIELDS = (*RULE_LABELS, "warn")
"""The fields of `Rules` that a person sets. `Edit` and a document's columns have them under the same names."""
HOLDING_VALUES = ("allowed", "min", "max", "pattern", "condition")
"""The rules that may quote values of cells, and so obey masks and purges."""
TODAY = "today"

_LISTED = 20
_IN_A_PATTERN = re.compile(r"\[(?:\\.|[^]\\])*]|\{[^}]*}|\(\?[a-zA-Z-]*:?|\\[a-zA-Z]|((?:\\\W|[^][{}()|^$*+?\\])+)")
"""A class, a count, flags or an escape, or else captures the plain text between them: `Ann Lee` in `(?i)Ann Lee|Bo`."""
_WORDS = {
    "allowed": "one of {}",
    "min": "at least {}",
    "max": "at most {}",
    "pattern": "matches {}",
    "unique": "unique",
    "references": "exists in {}",
    "condition": "{}",
}


class Rules(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rules of one column. An empty field is no rule, and an empty cell breaks none but a condition.

    A row that breaks a rule is a bad row, unless the rule is named in `warn`. Then it is loaded, and counted.
    Values are text in the plain spelling of an export, such as `1234.5` and `2024-03-01`, whatever the column's type.
    """

    allowed: tuple[str, ...] = ()
    min: str = ""
    max: str = ""
    """The bounds themselves are allowed. One on dates may be `today`, and a day stands for all of its moments."""
    pattern: str = ""
    """A regular expression that the whole value must match."""
    unique: bool = False
    references: str = ""
    """The column of a table of the same team in which each value must exist, as in `plans.code`."""
    condition: str = ""
    """A test of the whole row, as in `end >= start`. This column's cell is the one at fault if the test is false."""
    warn: tuple[str, ...] = ()
    """The names of the rules that only warn."""

    referenced_table: str = ""
    """The id of the table that `references` meant when it was set, so that the rule outlasts a renaming."""
    hidden: tuple[str, ...] = ()
    """In a reader's copy or a purged schema, the names of the rules whose fields have been emptied."""

    def __bool__(self) -> bool:
        return bool(self.allowed or self.min or self.max or self.pattern or self.unique) or bool(
            self.references or self.condition or self.hidden
        )

    def given(self) -> dict[str, Any]:
        """Return the rules that are set, by name."""
        return {name: value for name in RULE_LABELS if (value := getattr(self, name))}

    def edited(self, **changes: Any) -> Self:
        """Return the rules with these fields changed. A rule that is removed no longer counts among the warnings."""
        if changes.get("references", self.references) != self.references:
            changes.setdefault("referenced_table", "")
        new = msgspec.structs.replace(self, **changes)
        kept = (name for name in RULE_LABELS if name in new.warn and (getattr(new, name) or name in new.hidden))
        return msgspec.structs.replace(new, warn=tuple(kept))

    def only(self, *names: str) -> Self:
        """Return just the named rules."""
        return self.edited(**{name: getattr(NO_RULES, name) for name in self.given() if name not in names})

    def hiding(self, *names: str) -> Self:
        """Return the rules with the named ones emptied, and listed in `hidden` instead."""
        emptied = {name: getattr(NO_RULES, name) for name in self.given() if name in names}
        changes = emptied | ({"referenced_table": ""} if "references" in emptied else {})
        return msgspec.structs.replace(self, **changes, hidden=(*self.hidden, *emptied))

    @property
    def referenced(self) -> tuple[str, str]:
        """The name of the table and that of the column in `references`."""
        table, _, column = self.references.rpartition(".")
        return table, column

    @property
    def has_empty_range(self) -> bool:
        """Whether the minimum is above the maximum."""
        with suppress(TypeError):
            return bool(read_bound(self.min) > read_bound(self.max))
        return False

    def in_words(self, name: str) -> str:
        """Return what one rule asks of a value, such as `at least 0`. This quotes the rule's values."""
        if name in self.hidden:
            return f"{RULE_LABELS[name]} (hidden)"
        return _WORDS[name].format(self.value_in_words(name))

    def value_in_words(self, name: str) -> str:
        """Return the value of one rule as text, such as `S, M, L`. A long list is cut short."""
        if name != "allowed":
            return "yes" if (value := getattr(self, name)) is True else value or ""
        listed, more = self.allowed[:_LISTED], len(self.allowed) - _LISTED
        quoted = (f"“{each}”" if "," in each or each != each.strip() else each for each in listed)
        return ", ".join(quoted) + (f" and {more:,} more" if more > 0 else "")

    def quoted_by(self, name: str) -> set[str]:
        """Return the texts in one of `HOLDING_VALUES` that could be the value of a cell."""
        if name == "condition":
            return conditions.values_in(self.condition)
        if name == "pattern":
            texts = {re.sub(r"\\(\W)", r"\1", each) for each in _IN_A_PATTERN.findall(self.pattern)}
            return {*texts, *(each.strip(".") for each in texts)} - {""}
        return set(self.allowed) if name == "allowed" else {getattr(self, name)} - {""}

    def differs_in(self, other: "Rules", name: str) -> bool:
        """Tell whether the two ask different things in one rule. The name of a referenced table does not count."""
        if name == "references" and self.referenced_table and other.referenced_table:
            return (self.referenced_table, self.referenced[1]) != (other.referenced_table, other.referenced[1])
        if name == "allowed":
            return set(self.allowed) != set(other.allowed)
        return bool(getattr(self, name) != getattr(other, name))

    def changed_from(self, old: "Rules") -> list[str]:
        """Return the names of the rules that were added, removed or changed, if only in whether they warn."""
        return [n for n in RULE_LABELS if self.differs_in(old, n) or (n in self.warn) != (n in old.warn)]

    def loosened_from(self, old: "Rules") -> Iterator[str]:
        """Yield the names of the rules that may now let a row pass which they stopped or warned of before."""
        for name in old.given():
            only_warns_now = name in self.warn and name not in old.warn
            if only_warns_now or (self.differs_in(old, name) and not self._is_stricter(old, name)):
                yield name

    def tightened_from(self, old: "Rules") -> Iterator[str]:
        """Yield the names of the rules that a row which passed before may break now."""
        for name in self.given():
            only_warned = name in old.warn and name not in self.warn
            if only_warned or (self.differs_in(old, name) and not old._is_stricter(self, name)):
                yield name

    def _is_stricter(self, old: "Rules", name: str) -> bool:
        if not getattr(self, name):
            return False
        if name == "allowed":
            return set(self.allowed) <= set(old.allowed)
        if name == "condition":
            return conditions.includes(self.condition, old.condition)
        if name in ("min", "max"):
            was, now = read_bound(getattr(old, name)), read_bound(getattr(self, name))
            with suppress(TypeError):  # Bounds of two kinds, such as a date and `today`, have no lasting order.
                return bool(now >= was if name == "min" else now <= was)
        return False


NO_RULES = Rules()


@dataclass(frozen=True)
class RuleWarning:
    """How many of the good rows break a rule that only warns. It holds no value, so a receipt can keep it."""

    column: str
    """The physical name of the column that has the rule."""
    rule: str
    count: int

    def __str__(self) -> str:
        verb = "breaks" if self.count == 1 else "break"
        return f"{counted(self.count, 'row')} {verb} the rule “{RULE_LABELS[self.rule]}” of {self.column}."


def listed_values(text: str) -> tuple[str, ...]:
    """Return the allowed values that are typed on a line each, or all on one line as in `S, M, "Hull, UK"`.

    Semicolons count before commas, as in `1,5; 2,5`. Spaces around a value are taken for slips.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) == 1 and len(lines[0]) <= csv.field_size_limit():
        line = re.sub("“([^”]*)”", r'"\1"', lines[0])
        delimiter = ";" if ";" in re.sub('"[^"]*"', "", line) else ","
        lines = [each.strip() for each in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    return tuple(dict.fromkeys(filter(None, lines)))


def as_typed_list(values: Sequence[str]) -> str:
    """Return allowed values as the text that `listed_values` reads back."""
    text = "\n".join(values)
    return '"' + text.replace('"', '""') + '"' if len(values) == 1 and listed_values(text) != (text,) else text


def as_written(value: Any) -> Any:
    """Return a number, a boolean or a date from JSON or Python as a rule holds it, as text. A list stays a list."""
    if isinstance(value, list | tuple):
        return [as_written(each) for each in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).lower() if isinstance(value, int | float | Decimal) else value


def read_bound(text: str) -> Any:
    """Return a minimum or maximum as a Decimal, a date, a datetime, a time or `TODAY`, or None if it is none."""
    if text.lower() == TODAY:
        return TODAY
    with suppress(InvalidOperation):
        number = Decimal(text)
        return number if number.is_finite() and abs(number.adjusted()) < 300 else None
    for kind in (date, datetime, time):
        with suppress(ValueError):
            return kind.fromisoformat(text)
    return None
