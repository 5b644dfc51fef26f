"""Advanced settings, and the line that sums them up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.text import get_text_list

from ingest.blocks import Choice, Notice
from ingest.findings import Findings
from ingest.options import GRIDS, INFERRED, SETTINGS, Options, Setting, to_typed
from ingest.outline import CellRange
from ingest.problems import counted
from scrydon.uploads import placing
from scrydon.uploads.state import DraftState

LABELS: dict[Any, str] = {
    True: "On",
    False: "Off",
    "csv": "CSV",
    "text": "Text",
    "json": "JSON",
    "xml": "XML",
    "excel": "Workbook",
    "avro": "Avro",
    "parquet": "Parquet",
    "fill": "Fill them up with empty cells",
    "bad": "Count them as bad rows",
    "titles": "Titles",
    "header-rows": "Further header rows",
    "empty-rows": "Empty rows",
    "margins": "Margins",
    "repeated-headers": "Repeated headers",
    "merged-cells": "Empty cells under a merged label",
    "notes": "Notes",
    "total": "Totals",
    "dmy": "Day first",
    "mdy": "Month first",
    "ymd": "Year first",
    "DR": "Debits (DR) are negative",
    "CR": "Credits (CR) are negative",
    "swap": "Swap day and month back",
    "keep": "Keep them as they are",
    "past": "In the past",
    "future": "In the future",
    ".": "Decimal point",
    ",": "Decimal comma",
}
USUAL_VALUES = {
    "encoding": {
        "utf-8": "Unicode (UTF-8)",
        "utf-16": "Unicode (UTF-16)",
        "windows-1252": "Western European (Windows-1252)",
        "windows-1250": "Central European (Windows-1250)",
        "windows-1251": "Cyrillic (Windows-1251)",
        "shift_jis": "Japanese (Shift JIS)",
        "gb18030": "Chinese (GB 18030)",
    },
    "delimiter": {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Space"},
    "row_delimiter": {"\n": "Unix line end (LF)", "\r\n": "Windows line end (CR LF)", "\r": "Old Mac line end (CR)"},
    "quote": {'"': "Double quote", "'": "Single quote", "": "None"},
    "escape": {'"': "Double quote", "\\": "Backslash", "": "None"},
    "attribute_prefix": {"_": "Underscore", "@": "At sign", "": "None"},
    "member": {"*": "All, as one table"},
    "breaks": {"none": "Never fixed-width"},
}
"""The values that these settings offer by name. Any other can be typed."""
HELP = {
    "encoding": "Change this if accented letters look wrong.",
    "quote": "The quotation mark around cells.",
    "breaks": "Where fixed-width lines are cut, such as 12,33.",
    "member": "For a zip or tar with several data files.",
    "sheet": "Tick several under File to read them as one.",
}
"""These take the place of a setting's own help, where that says how to spell a flag's value."""
LEFT_OUT = {
    "titles-skipped": "title row",
    "repeated-titles-skipped": "title row",
    "repeated-headers-skipped": "repeated header",
    "empty-rows-skipped": "empty row",
    "margins-skipped": "empty column",
    "stray-marks-skipped": "stray mark",
    "notes-skipped": "note",
    "balances-skipped": "balance line",
    "total-skipped": "total row",
    "rows-left-out": "chosen row",
    "summary-skipped": "summary sheet",
    "other-sheets": "other sheet",
}
"""The notices that share one line, which opens to them, and what each of them counts."""
TOLD_IN_THE_FOOTER = ("total-mismatch",)
SHEETS_OFFERED = 4
PICKED = ("sheet", "row_tag")
"""Their choices are all there are. Those of other settings are suggestions."""


@dataclass(frozen=True)
class SettingControl:
    """One setting in Advanced settings, with the value that the person gave and the one in force."""

    name: str
    setting: Setting
    given: Any
    in_force: Any
    found: tuple[Choice, ...]
    typed: str | None
    """A wrong entry."""
    error: str

    @property
    def help(self) -> str:
        return HELP.get(self.name, self.setting.help)

    @property
    def is_about_layout(self) -> bool:
        """Tell whether the setting is particular to a format. The rest fold away, to leave the fields in view."""
        if self.name == "member":
            return bool(self.found or self.error)
        return self.name == "format" or len(self.setting.formats) < len(INFERRED)

    @property
    def is_set(self) -> bool:
        return self.given not in (None, ()) or self.typed is not None

    @property
    def value(self) -> str:
        return self._as_entry(self.given) if self.typed is None else self.typed

    @property
    def detected(self) -> str:
        if self.is_set or self.in_force in (None, ()):
            return ""
        return LABELS[self.in_force] if self._is_worded else self._named(self.in_force)

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Return each value with its label. In a dict, a sheet called "items" would hide the method."""
        if self._is_worded:
            return [(self._as_entry(each), LABELS[each]) for each in self.setting.choices or (True, False)]
        found = {each.value: _described(each) for each in self.found}
        usual = {self._as_entry(value): name for value, name in USUAL_VALUES.get(self.name, {}).items()}
        given = {self.value: self.typed or self._named(self.given)} if self.value and self.is_picked else {}
        offered = found | usual if self.name == "member" else usual or found
        return [*offered.items(), *(each for each in given.items() if each[0] not in offered)]

    @property
    def is_picked(self) -> bool:
        """Tell whether the control is a drop-down list."""
        return self._is_worded or self.takes_others or (self.name in PICKED and bool(self.found))

    @property
    def takes_others(self) -> bool:
        """Tell whether a value that the list lacks can be typed."""
        return self.name in USUAL_VALUES

    @property
    def toggles(self) -> list[tuple[str, bool, str]]:
        """Return each fixed choice's label, whether it is in the list, and the list that a click leaves."""
        chosen = set(self.given)
        return [
            (LABELS.get(each, each.replace("-", " ").capitalize()), each in chosen, "\n".join(sorted(chosen ^ {each})))
            for each in self.setting.choices
        ]

    @property
    def _is_worded(self) -> bool:
        return self.setting.kind == "switch" or (self.setting.kind == "text" and bool(self.setting.choices))

    def _named(self, value: Any) -> str:
        """Return a value as people call it, such as `Tab`."""
        return USUAL_VALUES.get(self.name, {}).get(value) or self._as_entry(value).replace("\n", ", ")

    def _as_entry(self, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, tuple):
            return "\n".join(value)
        if self.setting.kind == "switch":
            return str(value).lower()
        return to_typed(value) if self.setting.kind == "characters" else str(value)


@dataclass
class SettingsPanel:
    """Advanced settings, the line that sums them up, and the notices under it."""

    state: DraftState

    @cached_property
    def in_force(self) -> Options:
        draft = self.state.draft
        known = self.state.latest.findings.options.given() if draft.preview else {}
        return draft.load.options.with_defaults(**known)

    @cached_property
    def controls(self) -> list[SettingControl]:
        """Return the controls for the file's format, and any other that is set."""
        draft = self.state.draft
        found = self.state.latest.findings.choices if draft.preview else {}
        typed = {
            name: text for each in draft.mistakes if not each.problem.column for name, text in each.entries.items()
        }
        # A question has its own place on the page, and is no wrong setting.
        mistakes = (each for each in self.state.obstacles if each.column is None and each.code != "open-question")
        errors = {problem.setting: problem.message for problem in mistakes}
        controls = (
            SettingControl(
                name=name,
                setting=setting,
                given=getattr(draft.load.options, name),
                in_force=getattr(self.in_force, name) if self.state.readable else None,
                found=found.get(name, ()),
                typed=typed.get(name),
                error=errors.get(name, ""),
            )
            for name, setting in SETTINGS.items()
        )
        wrong = (SETTINGS[name].formats[0] for name in errors if name in SETTINGS)
        format = self.in_force.format or next(wrong, "csv")  # A file that was never read has none.
        return [each for each in controls if each.is_set or format in each.setting.formats]

    @property
    def set_count(self) -> int:
        return sum(control.is_set for control in self.controls)

    @property
    def values_are_set(self) -> bool:
        return any(control.is_set and not control.is_about_layout for control in self.controls)

    @property
    def has_error(self) -> bool:
        return any(control.error for control in self.controls)

    @property
    def summary(self) -> list[str]:
        return list(filter(None, _summary_parts(self.in_force, self.state.findings))) if self.state.readable else []

    @property
    def other_sheets(self) -> list[tuple[str, str]]:
        """Return the largest sheets that are not read, each with its description."""
        read, sheets = self.in_force.sheet_names, self.state.findings.choices.get("sheet", ())
        others = [each for each in sheets if each.value not in read and each.note != "empty"]
        others.sort(key=lambda each: -(each.count or 0))
        return [(each.value, _described(each)) for each in others[:SHEETS_OFFERED]]

    @property
    def likely_encodings(self) -> tuple[Choice, ...]:
        """Return the encodings to choose from by eye, each with a word of the file as its note."""
        return self.state.findings.choices.get("encoding", ())

    @property
    def serial_dates(self) -> str:
        """Return the columns whose serial numbers are read as dates, as an entry to which another can be added."""
        return "".join(f"{header}\n" for header in self.in_force.serial_dates)

    @property
    def sheets_to_join(self) -> str:
        """Name the sheets that have the same columns as the one sheet that is read, or return empty text."""
        findings = self.state.findings if self.state.readable else None
        alike = placing.sheets_alike(findings) if findings and len(findings.options.sheet_names) == 1 else []
        return _listed(tuple(alike))

    @property
    def notices(self) -> list[tuple[Notice, str]]:
        """Return the notices that stay in view."""
        return [(notice, keep) for notice, keep in self._all_notices if notice.problem.code not in LEFT_OUT]

    @property
    def left_out(self) -> list[tuple[Notice, str]]:
        """Return the notices about what stands around the table and is not loaded, such as titles and totals."""
        return [(notice, keep) for notice, keep in self._all_notices if notice.problem.code in LEFT_OUT]

    @property
    def left_out_in_words(self) -> str:
        """Sum up those notices, as in `2 title rows, 4 total rows and 1 other sheet`."""
        counts = dict.fromkeys(LEFT_OUT.values(), 0)
        for notice, _ in self.left_out:
            counts[LEFT_OUT[notice.problem.code]] += notice.count
        return str(get_text_list([counted(count, noun) for noun, count in counts.items() if count], "and"))

    @cached_property
    def _all_notices(self) -> list[tuple[Notice, str]]:
        """Return each notice, with the value of `keep` that keeps its rows."""
        kept = self.state.draft.load.options.keep
        notices = self.state.findings.notices if self.state.readable else ()
        return [
            (notice, "\n".join([*kept, notice.keep]))
            for notice in notices
            if notice.problem.code not in TOLD_IN_THE_FOOTER
        ]


def _summary_parts(options: Options, findings: Findings) -> Iterator[str | None]:
    """Yield the phrases of the line that sums up how the file is read."""
    yield LABELS.get(options.format)
    yield options.encoding and (options.encoding.upper() if options.encoding[0] == "u" else options.encoding.title())
    if options.delimiter:
        yield USUAL_VALUES["delimiter"].get(options.delimiter, "").lower() or f"delimiter {to_typed(options.delimiter)}"
    elif options.breaks:
        yield "fixed width"
    if sheets := options.sheet_names:
        yield f"{'sheets' if len(sheets) > 1 else 'sheet'} {_listed(sheets)}"
    yield options.row_tag and f"a row for each <{options.row_tag}>"
    yield options.records_path and f"records at {options.records_path}"
    if options.format in GRIDS:
        area = CellRange.parse(findings.outline.range)
        if area and (options.range or len(findings.outline.tables) > 1) and len(options.sheet_names) < 2:
            yield str(area)
        header_row = (area.top if area else options.skip_rows or 0) + 1
        yield f"header on row {header_row:,}" if options.header else "no header"


def _listed(names: tuple[str, ...]) -> str:
    """Return a few names as in `North and South`, and the first and last of many."""
    return (
        f"{names[0]} to {names[-1]} ({len(names):,})"
        if len(names) > SHEETS_OFFERED
        else str(get_text_list(list(names), "and"))
    )


def _described(choice: Choice) -> str:
    about = ", ".join(filter(None, ["" if choice.count is None else counted(choice.count, "row"), choice.note]))
    return f"{choice.value} ({about})" if about else choice.value
