"""The less used fields of a column, which show when its row is opened."""

from collections.abc import Iterator
from dataclasses import dataclass

from ingest.options import SETTINGS
from ingest.schema import NO_EDIT, Column, Edit
from ingest.types import NUMBERS, TEMPORAL
from scrydon.governance import ColumnVisibility, higher
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables.forms.choices import COLUMN_DRIFT, mask_choices
from scrydon.uploads.page.settings import WORDS
from scrydon.uploads.state import DraftState


def choices_in_words(edit: Edit) -> dict[str, str]:
    """By field, the choices that change what values mean, and would otherwise be out of sight."""
    words = {
        "date_order": WORDS.get(edit.date_order, "").lower(),
        "century": edit.century and f"two-digit years {WORDS.get(edit.century, '').lower()}",
        "decimal_mark": WORDS.get(edit.decimal_mark, "").lower(),
        "currency": edit.currency and f"amounts in {edit.currency}",
        "zone": edit.zone and f"the zone {edit.zone}",
        "null_words": edit.null_words and f"NULL for {', '.join(edit.null_words)}",
        "rounding": edit.rounding and "rounding",
        "leading_zeros": edit.leading_zeros and "to drop leading zeros",
        "percent": edit.percent and "to read 12.5% as 0.125",
    }
    return {name: each for name, each in words.items() if each and isinstance(each, str)}


@dataclass(frozen=True)
class Select:
    name: str
    label: str
    value: object
    choices: dict[str, str]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """A template would take a column called "items" for the method."""
        return list(self.choices.items())


@dataclass(frozen=True)
class Details:
    state: DraftState
    column: Column

    @property
    def is_number(self) -> bool:
        return self.column.type.name in NUMBERS

    @property
    def may_round(self) -> bool:
        return self.column.type.name in ("DECIMAL", "FLOAT", "DOUBLE", "TIME", "DATETIME", "TIMESTAMP")

    @property
    def null_words(self) -> str:
        return "\n".join(self.column.spelling.null_words)

    @property
    def selects(self) -> list[Select]:
        return list(self._selects())

    @property
    def masks(self) -> list[Select]:
        level = higher(self.column.classification, self.state.draft.level)
        return [
            Select(
                f"mask_{role}",
                f"Mask for {role}s",
                self.column.masks.get(role, ""),
                mask_choices(level, role),
            )
            for role in MASKED_ROLES
        ]

    def _selects(self) -> Iterator[Select]:
        draft, name = self.state.draft, self.column.type.name
        edit = draft.load.edits.get(self.column.key, NO_EDIT)
        if table := draft.table:
            known = ColumnVisibility.of(draft.uploader, table.team).columns(table.schema.included, table.level)
            choices = {"": "The column with its header, or a new one"} | {each.name: each.name for each in known}
            yield Select("name", "Load into", edit.name or "", choices)
        dated = name in TEMPORAL and name != "TIME"
        for setting in ("decimal_mark",) if self.is_number else ("date_order", "century") if dated else ():
            detected = WORDS.get(getattr(self.column.spelling, setting)) if not getattr(edit, setting) else None
            choices = {"": f"Automatic: {detected.lower()}" if detected else "Automatic"}
            choices |= {each: WORDS[each] for each in SETTINGS[setting].choices}
            yield Select(setting, SETTINGS[setting].label, getattr(edit, setting) or "", choices)
        yield Select("drift", "If a later file does not fit", self.column.drift, COLUMN_DRIFT)
