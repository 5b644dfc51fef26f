"""How one schema differs from another, field by field."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from dataclasses import field as dataclass_field

from ingest.column_kinds import label_of
from ingest.column_rules import NO_RULES, RULE_LABELS, Rules
from ingest.schema import Column
from ingest.types import PLAIN
from scrydon.governance.levels import MASKED_ROLES
from scrydon.governance.masks import MASKS, mask_in_sentence
from scrydon.governance.risks import Classified

_LABELS = {
    "nullable": "can be empty",
    "key": "in the primary key",
    "classification": "level",
    "kind": "kind of data",
    "drift policy": "if a later file does not fit",
}
MASK_FIELDS = {f"mask for {role}s": role for role in MASKED_ROLES}
"""Each role's mask is a field of its own. Its value is a key of `MASKS`, or empty text for the level's usual mask."""
PROTECTIVE = ("level", "classification", *MASK_FIELDS)
"""These fields decide who sees what."""
_TYPED = ("header", "display name", "format", "description")
"""The text of these fields comes from a person or a file, and so may quote a cell."""

_VALUE_LABELS = {
    "drift policy": {"": "as for the table", "widen": "widen the type", "reject": "keep the type"},
    **dict.fromkeys(MASK_FIELDS, {"": "as for its level"} | {mask: mask_in_sentence(mask) for mask in MASKS}),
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
    known_as: str = dataclass_field(default="", compare=False)
    """What people called the column at the time, if that is not its physical name."""

    @property
    def shown_name(self) -> str:
        """The column's name as the pages say it, or empty text for the table itself."""
        return self.known_as or self.column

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
        """Return a stored value of this field as it is shown, such as `keyed hash` for `hash`."""
        return _VALUE_LABELS.get(self.field, {}).get(value, value or "none")

    @property
    def in_words(self) -> str:
        """The difference as a line on a page."""
        return self._line(self.shown_name)

    def __str__(self) -> str:
        """Return the difference as a line for scripts and the audit log, which know a column by its physical name."""
        return self._line(self.column)

    def _line(self, name: str) -> str:
        if self.field in ("added", "dropped"):
            return f"{name}: {self.field} ({self.new or self.old})"
        if self.old == self.new:
            return f"{name}: {self.label} changed"
        return f"{name or 'The table'}: {self.label} {self.old_label} → {self.new_label}"


def differences(before: Classified | None, after: Classified) -> Iterator[Difference]:
    """Yield the differences between two schemas. With no schema `before`, every column is added."""
    old, new = before.columns if before else {}, after.columns
    if before and before.level != after.level:
        yield Difference("", "level", before.level, after.level)
    for name in dict.fromkeys([*new, *old]):
        was, now = old.get(name), new.get(name)
        if was != now:
            shown_name = (was or new[name]).shown_name
            for field, old_value, new_value in _of_column(was, now):
                yield Difference(name, field, old_value, new_value, "" if shown_name == name else shown_name)


def _of_column(old: Column | None, new: Column | None) -> Iterator[tuple[str, str, str]]:
    """Yield each field in which a column differs, with its old and its new value."""
    if old and new:
        was, now = _stored_values(old), _stored_values(new)
        yield from ((field, was[field], now[field]) for field in now if was[field] != now[field])
    elif new:
        yield "added", "", f"{new.type}, {new.classification}"
    elif old:
        yield "dropped", str(old.type), ""
    if new and new.rules != (rules := old.rules if old else NO_RULES):
        yield from _of_rules(rules, new.rules)


def _of_rules(old: Rules, new: Rules) -> Iterator[tuple[str, str, str]]:
    """Yield how a column's rules differ, without their values. `reading.rules` adds those for who may see them."""

    def state(rules: Rules, name: str, word: str) -> str:
        return word + (" (warns)" if name in rules.warn else "") if getattr(rules, name) else ""

    loosened = set(new.loosened_from(old))
    for name in new.changed_from(old):
        is_altered = getattr(old, name) and new.differs_in(old, name)
        word = "set" if not is_altered else "loosened" if name in loosened else "tightened"
        yield RULE_LABELS[name], state(old, name, "set"), state(new, name, word)


def for_audit_log(found: Iterable[Difference]) -> list[dict[str, str]]:
    """Return the differences as plain data without any text that may quote a cell, since no purge reaches the log."""
    safe = (Difference(each.column, each.field) if each.field in _TYPED else each for each in found)
    return [{"column": each.column, "field": each.field, "old": each.old, "new": each.new} for each in safe]


def value_of(classified: Classified, column: str, field: str) -> str:
    """Return the value of a column's field, as a `Difference` stores it."""
    return _stored_values(classified.columns[column])[field] if column else classified.level


def _stored_values(column: Column) -> dict[str, str]:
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
        **{field: column.masks.get(role, "") for field, role in MASK_FIELDS.items()},
        "drift policy": column.drift,
        "description": column.description,
    }
