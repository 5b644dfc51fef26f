"""How one schema differs from another, field by field."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ingest.column_kinds import label_of
from ingest.column_rules import NO_RULES, RULE_LABELS, Rules
from ingest.schema import Column
from ingest.types import PLAIN
from scrydon.governance.risks import Classified

_LABELS = {"nullable": "can be empty", "classification": "level", "drift policy": "if a later file does not fit"}
PROTECTIVE = ("level", "classification", "masks")
"""These fields decide who sees what."""
_TYPED = ("header", "display name", "format", "description")
"""The text of these fields comes from a person or a file, and so may quote a cell."""


@dataclass(frozen=True)
class Difference:
    """One field of a column, or of the table, that has another value in the later of two schemas."""

    column: str
    """The column's physical name, or empty text for the table itself."""
    field: str
    """The field's name in words, or `added` or `dropped` for a whole column."""
    old: str = ""
    new: str = ""

    @property
    def label(self) -> str:
        """The field's name as the pages say it."""
        return _LABELS.get(self.field, self.field)

    def __str__(self) -> str:
        if self.field in ("added", "dropped"):
            return f"{self.column}: {self.field} ({self.new or self.old})"
        if self.old == self.new:
            return f"{self.column}: {self.label} changed"
        return f"{self.column or 'The table'}: {self.label} {self.old or 'none'} → {self.new or 'none'}"


def differences(before: Classified | None, after: Classified) -> Iterator[Difference]:
    """Yield the differences between two schemas. With no schema `before`, every column is added."""
    old, new = before.columns if before else {}, after.columns
    if before and before.level != after.level:
        yield Difference("", "level", before.level, after.level)
    for name, column in new.items():
        if name not in old:
            yield Difference(name, "added", new=f"{column.type}, {column.classification}")
        elif column != old[name]:
            was, now = _in_words(old[name]), _in_words(column)
            yield from (Difference(name, field, was[field], now[field]) for field in now if was[field] != now[field])
        if column.rules != (rules := old[name].rules if name in old else NO_RULES):
            yield from _of_rules(name, rules, column.rules)
    yield from (Difference(name, "dropped", old=str(column.type)) for name, column in old.items() if name not in new)


def _of_rules(column: str, old: Rules, new: Rules) -> Iterator[Difference]:
    """Yield how a column's rules differ, without their values. `reading.rules` adds those for who may see them."""

    def state(rules: Rules, name: str, word: str) -> str:
        return word + (" (warns)" if name in rules.warn else "") if getattr(rules, name) else ""

    loosened = set(new.loosened_from(old))
    for name in new.changed_from(old):
        is_altered = getattr(old, name) and new.differs_in(old, name)
        word = "set" if not is_altered else "loosened" if name in loosened else "tightened"
        yield Difference(column, RULE_LABELS[name], state(old, name, "set"), state(new, name, word))


def without_typed_text(found: Iterable[Difference]) -> list[Difference]:
    """Return the differences without any text that may quote a cell, for the audit log, which no purge reaches."""
    return [Difference(each.column, each.field) if each.field in _TYPED else each for each in found]


def value_of(classified: Classified, column: str, field: str) -> str:
    """Return the value of a column's field, in the words that a `Difference` has for it."""
    return _in_words(classified.columns[column])[field] if column else classified.level


def _in_words(column: Column) -> dict[str, str]:
    unusual = {name: value for name, value in vars(column.spelling).items() if value and value != getattr(PLAIN, name)}
    spelling = {name.replace("_", " "): value for name, value in unusual.items()}
    return {
        "header": column.header,
        "display name": column.display_name,
        "type": str(column.type),
        "format": "; ".join(name if value is True else f"{name} {value!r}" for name, value in spelling.items()),
        "nullable": "yes" if column.nullable else "no",
        "key": "yes" if column.primary_key else "no",
        "classification": column.classification,
        "kind": label_of(column.kind),
        "masks": ", ".join(f"{role}: {mask}" for role, mask in sorted(column.masks.items())),
        "drift policy": column.drift,
        "description": column.description,
    }
