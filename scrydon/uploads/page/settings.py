"""Advanced settings, and the line that sums them up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ingest.blocks import Choice, Notice
from ingest.options import GRIDS, INFERRED, SETTINGS, Options, Setting, to_typed
from ingest.problems import counted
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
    "fill": "Fill them up with NULL",
    "bad": "Count them as bad rows",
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
DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
SUGGESTED = {
    "encoding": ("utf-8", "windows-1252", "windows-1250", "windows-1251", "utf-16", "shift_jis", "gb18030"),
    "delimiter": tuple(map(to_typed, DELIMITERS)),
    "row_delimiter": ("lf", "crlf", "cr"),
    "quote": ('"', "'", "none"),
    "attribute_prefix": ("_", "@", "none"),
    "escape": ('"', "\\"),
}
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
        """Here an empty control means automatic, so nothing has to be spelled out."""
        if self.name == "attribute_prefix":
            return f"{self.setting.help} Type “none” for nothing."
        return self.setting.help.replace("empty for nothing", "“none” for nothing")

    @property
    def is_about_layout(self) -> bool:
        """Tell whether the setting is particular to a format. The rest fold away, to leave the fields in view."""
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
        return LABELS[self.in_force] if self._is_worded else self._as_entry(self.in_force)

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Return each value with its label. In a dict, a sheet called "items" would hide the method."""
        if self._is_worded:
            return [(self._as_entry(each), LABELS[each]) for each in self.setting.choices or (True, False)]
        found = {each.value: _described(each) for each in self.found}
        given = {self.value: self.value} if self.value and self.is_picked else {}
        return list((given | (found or dict.fromkeys(SUGGESTED.get(self.name, ()), ""))).items())

    @property
    def is_picked(self) -> bool:
        return self._is_worded or (self.name in PICKED and bool(self.found))

    @property
    def toggles(self) -> list[tuple[str, bool, str]]:
        """For a list of fixed choices: each, whether it is in the list, and the list that a click leaves."""
        chosen = set(self.given)
        return [(each, each in chosen, "\n".join(sorted(chosen ^ {each}))) for each in self.setting.choices]

    @property
    def _is_worded(self) -> bool:
        return self.setting.kind == "switch" or (self.setting.kind == "text" and bool(self.setting.choices))

    def _as_entry(self, value: Any) -> str:
        if value is None:
            return ""
        if self.setting.kind == "list":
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
        errors = {problem.setting: problem.message for problem in self.state.obstacles if problem.column is None}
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
        return list(filter(None, _summary_parts(self.in_force))) if self.state.readable else []

    @property
    def other_sheets(self) -> list[tuple[str, str]]:
        """The largest, each with its description."""
        others = [each for each in self.state.findings.choices.get("sheet", ()) if each.value != self.in_force.sheet]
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
    def notices(self) -> list[tuple[Notice, str]]:
        """Return each notice, with the value of `keep` that keeps its rows."""
        kept = self.state.draft.load.options.keep
        notices = self.state.findings.notices if self.state.readable else ()
        return [(notice, "\n".join([*kept, notice.keep])) for notice in notices]


def _summary_parts(options: Options) -> Iterator[str | None]:
    """Yield the phrases of the line that sums up how the file is read."""
    yield LABELS.get(options.format)
    yield options.encoding and (options.encoding.upper() if options.encoding[0] == "u" else options.encoding.title())
    yield options.delimiter and DELIMITERS.get(options.delimiter, f"delimiter {to_typed(options.delimiter)}")
    yield (options.sheet and f"sheet{'s' * (len(options.sheet_names) > 1)} {', '.join(options.sheet_names)}") or None
    yield options.row_tag and f"a row for each <{options.row_tag}>"
    yield options.records_path and f"records at {options.records_path}"
    if options.format in GRIDS:
        yield f"header on row {(options.skip_rows or 0) + 1:,}" if options.header else "no header"


def _described(choice: Choice) -> str:
    about = ", ".join(filter(None, ["" if choice.count is None else counted(choice.count, "row"), choice.note]))
    return f"{choice.value} ({about})" if about else choice.value
