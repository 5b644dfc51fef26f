"""The less used controls of a column, which show when its row in the Fields tab is opened."""

from collections.abc import Iterator
from dataclasses import dataclass

from ingest.column_kinds import NO_KIND
from ingest.options import SETTINGS
from ingest.schema import NO_EDIT, Column, Edit
from ingest.types import NUMBERS, TEMPORAL
from scrydon.governance import ColumnVisibility, higher
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables.forms.choices import COLUMN_DRIFT, KIND_CHOICES, NOT_PERSONAL, mask_choices
from scrydon.uploads.page.settings import LABELS
from scrydon.uploads.state import DraftState


def choices_in_words(edit: Edit) -> dict[str, str]:
    """Describe the choices that change what values mean and would otherwise be out of sight, by field of `Edit`."""
    words = {
        "date_order": LABELS.get(edit.date_order, "").lower(),
        "century": edit.century and f"two-digit years {LABELS.get(edit.century, '').lower()}",
        "decimal_mark": LABELS.get(edit.decimal_mark, "").lower(),
        "currency": edit.currency and f"amounts in {edit.currency}",
        "unit": edit.unit and f"to drop the unit {edit.unit}",
        "negative_mark": edit.negative_mark and f"{edit.negative_mark} as negative",
        "month_language": edit.month_language and f"month names in the language {edit.month_language}",
        "zone": edit.zone and f"the zone {edit.zone}",
        "null_words": edit.null_words and f"NULL for {', '.join(edit.null_words)}",
        "rounding": edit.rounding and "rounding",
        "leading_zeros": edit.leading_zeros and "to drop leading zeros",
        "percent": edit.percent and "to read 12.5% as 0.125",
    }
    return {name: each for name, each in words.items() if each and isinstance(each, str)}


@dataclass(frozen=True)
class DetailSelect:
    """A drop-down list among a column's details."""

    name: str
    label: str
    value: object
    choices: dict[str, str]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Return the choices as a list. Given a dict, a template would take a column called "items" for the method."""
        return list(self.choices.items())


@dataclass(frozen=True)
class ColumnDetails:
    """The controls that the opened row of one column shows."""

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
    def selects(self) -> list[DetailSelect]:
        return list(self._selects())

    @property
    def masks(self) -> list[DetailSelect]:
        """Return a drop-down list of masks for each role that can be masked."""
        level = higher(self.column.classification, self.state.draft.level)
        return [
            DetailSelect(
                f"mask_{role}",
                f"Mask for {role}s",
                self.column.masks.get(role, ""),
                mask_choices(level, role),
            )
            for role in MASKED_ROLES
        ]

    def _selects(self) -> Iterator[DetailSelect]:
        """Yield the drop-down lists that suit the column's type, and its table if there is one."""
        draft, name = self.state.draft, self.column.type.name
        edit = self.state.edits.get(self.column.key, NO_EDIT)
        detected_kind = "" if edit.kind is not None else self.column.kind_label
        kinds = {"": f"Automatic: {detected_kind}" if detected_kind else "Automatic", NO_KIND: NOT_PERSONAL}
        yield DetailSelect(
            "kind", "Kind of data", NO_KIND if edit.kind == "" else edit.kind or "", kinds | KIND_CHOICES
        )
        if table := draft.table:
            known = ColumnVisibility.of(draft.uploader, table.team).columns(table.schema.included, table.level)
            choices = {"": "The column with its header, or a new one"} | {each.name: each.name for each in known}
            yield DetailSelect("name", "Load into", edit.name or "", choices)
        dated = name in TEMPORAL and name != "TIME"
        settings = ["decimal_mark"] if self.is_number else ["date_order", "century"] if dated else []
        if self.is_number and self.column.spelling.negative_mark:
            settings.append("negative_mark")
        for setting in settings:
            detected = LABELS.get(getattr(self.column.spelling, setting)) if not getattr(edit, setting) else None
            choices = {"": f"Automatic: {detected.lower()}" if detected else "Automatic"}
            choices |= {each: LABELS[each] for each in SETTINGS[setting].choices}
            yield DetailSelect(setting, SETTINGS[setting].label, getattr(edit, setting) or "", choices)
        yield DetailSelect("drift", "If a later file does not fit", self.column.drift, COLUMN_DRIFT)
