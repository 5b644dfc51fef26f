"""How one schema differs from another, field by field."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ingest.schema import Column
from ingest.types import PLAIN
from scrydon.governance.risks import Classified

PROTECTIVE = ("level", "classification", "masks")
"""The fields that decide who sees what."""
_TYPED = ("header", "display name", "format", "description")
"""The fields whose text comes from a person or a file, and so may quote a cell."""


@dataclass(frozen=True)
class Difference:
    column: str
    """The physical name; empty for the table itself."""
    field: str
    """`added`, `dropped`, or the words for a field."""
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        if self.field in ("added", "dropped"):
            return f"{self.column}: {self.field} ({self.new or self.old})"
        if self.old == self.new:
            return f"{self.column}: {self.field} changed"
        return f"{self.column or 'The table'}: {self.field} {self.old or 'none'} → {self.new or 'none'}"


def differences(before: Classified | None, after: Classified) -> Iterator[Difference]:
    old, new = before.columns if before else {}, after.columns
    if before and before.level != after.level:
        yield Difference("", "level", before.level, after.level)
    for name, column in new.items():
        if name not in old:
            yield Difference(name, "added", new=f"{column.type}, {column.classification}")
        elif column != old[name]:
            was, now = _in_words(old[name]), _in_words(column)
            yield from (Difference(name, field, was[field], now[field]) for field in now if was[field] != now[field])
    yield from (Difference(name, "dropped", old=str(column.type)) for name, column in old.items() if name not in new)


def without_typed_text(found: Iterable[Difference]) -> list[Difference]:
    """For the audit log, which no purge reaches. It says that such a field changed, but not to what."""
    return [Difference(each.column, each.field) if each.field in _TYPED else each for each in found]


def value_of(classified: Classified, column: str, field: str) -> str:
    """Returns a field in the words that a `Difference` has for it."""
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
        "masks": ", ".join(f"{role}: {mask}" for role, mask in sorted(column.masks.items())),
        "drift policy": column.drift,
        "description": column.description,
    }
