"""How one schema differs from another, field by field."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ingest.column_kinds import label_of
from ingest.column_rules import NO_RULES, RULE_LABELS, Rules
from ingest.schema import Column
from ingest.types import PLAIN
from scrydon.governance.masks import MASKS, mask_in_sentence
from scrydon.governance.risks import Classified

_LABELS = {"nullable": "can be empty", "classification": "level", "drift policy": "if a later file does not fit"}
PROTECTIVE = ("level", "classification", "masks")
"""These fields decide who sees what."""
_TYPED = ("header", "display name", "format", "description")
"""The text of these fields comes from a person or a file, and so may quote a cell."""

_ROLE_AND_MASK = re.compile(rf"(\w+): ({'|'.join(MASKS)})\b")
_VALUE_LABELS = {
    "drift policy": {"": "as for the table", "widen": "widen the type", "reject": "keep the type"},
    "masks": {"": "as for its level"},
}


@dataclass(frozen=True)
class Difference:
    """One field of a column, or of the table, that has another value in the later of two schemas.

    `field`, `old` and `new` are stored and compared, so their spelling is fixed. People are shown `label`, `old_label`
    and `new_label`.
    """

    column: str
    """The column's physical name, or empty text for the table itself."""
    field: str
    """The field's name, or `added` or `dropped` for a whole column."""
    old: str = ""
    new: str = ""

    @property
    def label(self) -> str:
        """The field's name as the pages say it."""
        return _LABELS.get(self.field, self.field)

    @property
    def old_label(self) -> str:
        """The earlier value as it is shown."""
        return self.label_of_value(self.old)

    @property
    def new_label(self) -> str:
        """The later value as it is shown."""
        return self.label_of_value(self.new)

    def label_of_value(self, value: str) -> str:
        """Return a stored value of this field as it is shown, such as `keyed hash for viewers` for `viewer: hash`."""
        if self.field == "masks" and value:
            return _ROLE_AND_MASK.sub(lambda pair: f"{mask_in_sentence(pair[2])} for {pair[1]}s", value)
        return _VALUE_LABELS.get(self.field, {}).get(value, value or "none")

    def __str__(self) -> str:
        if self.field in ("added", "dropped"):
            return f"{self.column}: {self.field} ({self.new or self.old})"
        if self.old == self.new:
            return f"{self.column}: {self.label} changed"
        return f"{self.column or 'The table'}: {self.label} {self.old_label} → {self.new_label}"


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
    """Return the value of a column's field, as a `Difference` stores it."""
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
