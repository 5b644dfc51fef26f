"""The settings for reading a file. The form, the flags and the API are all generated from this one list."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from ingest.outline import CellRange, parse_rows
from ingest.problems import Problem, Refusal

DELIMITED = ("csv", "text")
JSON = ("json",)
XML = ("xml",)
EXCEL = ("excel",)
GRIDS = DELIMITED + EXCEL
INFERRED = GRIDS + JSON + XML
FORMATS = (*INFERRED, "avro", "parquet")

DEFAULT_SAMPLE_ROWS = 10_000
_MOST_ROWS = 10**9
_MOST_BREAK_DIGITS = 6
RECORD_SETTINGS = ("records_path", "row_tag")
SELECTIONS = ("member", "sheet", *RECORD_SETTINGS)
"""With another of these, the same file gives other rows."""
ROW_SETTINGS = ("keep_rows", "leave_out_rows")
"""These name rows of one file by their numbers, so a table does not remember them."""
WHOLE_DOCUMENT = "$"
SKIPPABLE = ("titles", "header-rows", "empty-rows", "margins", "repeated-headers", "notes", "total", "merged-cells")

SettingKind = Literal["text", "characters", "number", "switch", "list", "names"]


@dataclass(frozen=True)
class Setting:
    """What the form, the flags and the API need to know about one field of `Options`."""

    label: str
    help: str
    formats: tuple[str, ...]
    kind: SettingKind = "text"
    """`characters` is text in which people type a tab or a line end as `\\t`, `\\n` or `\\r`.

    `names` is one name as text, or several as a list.
    """
    choices: tuple[str, ...] = ()
    flag: str = ""
    """The command line's name for it, where that is not the field's own."""


def _setting(label: str, help: str, formats: tuple[str, ...], kind: SettingKind = "text", **more: Any) -> Any:
    return field(
        default=() if kind == "list" else None, metadata={"setting": Setting(label, help, formats, kind, **more)}
    )


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings for reading a file. One that is `None`, or an empty list, is detected from the file."""

    format: str | None = _setting("Format", "Detected from the file's contents.", FORMATS, choices=FORMATS)
    member: str | None = _setting(
        "File in the archive", "The file's name, or * to read all the files as one table.", FORMATS
    )
    encoding: str | None = _setting("Encoding", "Such as utf-8 or windows-1252.", DELIMITED + JSON)
    delimiter: str | None = _setting(
        "Column delimiter", "What separates the cells, such as a comma or a semicolon.", DELIMITED, "characters"
    )
    breaks: str | None = _setting(
        "Column breaks",
        "Where the columns of fixed-width text are cut, such as 12,33. Write none if the text is not fixed-width.",
        DELIMITED,
    )
    row_delimiter: str | None = _setting("Row delimiter", "The characters that end a row.", DELIMITED, "characters")
    quote: str | None = _setting(
        "Quote", "The quotation mark around cells. Leave it empty if there is none.", DELIMITED, "characters"
    )
    escape: str | None = _setting(
        "Escape character", "The character before a quotation mark that is part of a value.", DELIMITED, "characters"
    )
    multiline: bool | None = _setting(
        "Records may span lines", "Turn this off to read every line as a row of its own.", DELIMITED + JSON, "switch"
    )
    sheet: str | tuple[str, ...] | None = _setting(
        "Sheet", "Several sheets with the same columns are read as one table.", EXCEL, "names"
    )
    all_sheets: bool | None = _setting("All sheets", "Read every sheet with the same columns.", EXCEL, "switch")
    sheet_name_column: str | None = _setting("Column for the sheet's name", "Adds a column with this header.", EXCEL)
    range: str | None = _setting(
        "Range", "The table's cells, such as A3:F20. Write A3:F to read to the last row.", GRIDS
    )
    header: bool | None = _setting("First row is header", "Turn this off if the first row is data.", GRIDS, "switch")
    skip_rows: int | None = _setting("Rows to skip", "The number of rows above the header.", GRIDS, "number")
    keep: tuple[str, ...] = _setting(
        "Keep", "Read these as data, instead of leaving them out.", GRIDS, "list", choices=SKIPPABLE
    )
    keep_rows: tuple[str, ...] = _setting(
        "Rows to keep",
        "Rows to read as data even if they look like totals or notes, such as 7 or 7-9.",
        GRIDS,
        "list",
        flag="keep-row",
    )
    leave_out_rows: tuple[str, ...] = _setting(
        "Rows to leave out", "Rows that should not be read, such as 7 or 7-9.", GRIDS, "list", flag="leave-out-row"
    )
    short_rows: str | None = _setting(
        "Short rows",
        "Rows with too few cells can be filled up with empty cells, or counted as bad rows.",
        DELIMITED,
        choices=("fill", "bad"),
    )
    stored_values: bool | None = _setting(
        "Stored values only", "Ignore any currency, Dr or Cr that is only in a cell's number format.", EXCEL, "switch"
    )
    serial_dates: tuple[str, ...] = _setting(
        "Serial numbers as dates", "Columns in which 45366 means 15 March 2024.", DELIMITED + EXCEL, "list"
    )
    swapped_dates: str | None = _setting(
        "Half-converted dates",
        "Whether to undo it where Excel has swapped day and month.",
        EXCEL,
        choices=("swap", "keep"),
    )
    records_path: str | None = _setting(
        "Path to the records", "Where the rows are, such as data.orders. Write $ for the whole document.", JSON
    )
    convert_times: bool | None = _setting(
        "Convert time text", "Turn this off to keep dates and times as text.", JSON, "switch"
    )
    unwrap_values: bool | None = _setting(
        "Unwrap values", "Read the value inside a wrapper such as $date or /Date()/.", JSON, "switch"
    )
    single_quotes: bool | None = _setting(
        "Allow single quotes", "Accept 'single quotes' around keys and text.", JSON, "switch"
    )
    comments: bool | None = _setting("Filter comments", "Skip comments written with // or /* */.", JSON, "switch")
    row_tag: str | None = _setting("Row tag", "The XML element that holds one row.", XML)
    attributes: bool | None = _setting(
        "Attributes as fields", "Turn this off to leave XML attributes out.", XML, "switch"
    )
    attribute_prefix: str | None = _setting(
        "Attribute prefix", "Text to put before each attribute's name.", XML, "characters"
    )
    parent_fields: bool | None = _setting(
        "Values around the rows",
        "Give each row the values of the XML elements that it is in, such as its order's id.",
        XML,
        "switch",
    )
    lists: tuple[str, ...] = _setting(
        "Lists", "XML elements to read as lists, even if no row has more than one.", XML, "list", flag="list"
    )
    expand: tuple[str, ...] = _setting(
        "Expand", "Columns of objects to split into one column per key.", JSON + XML, "list"
    )
    null_words: tuple[str, ...] = _setting(
        "Null words", "More words to read as an empty cell, in every column.", INFERRED, "list", flag="null-word"
    )
    date_order: str | None = _setting(
        "Date order", "How to read 03/04/2024 or 24-03-14.", INFERRED, choices=("dmy", "mdy", "ymd")
    )
    century: str | None = _setting("Century", "How to read a two-digit year.", INFERRED, choices=("past", "future"))
    decimal_mark: str | None = _setting("Decimal mark", "How to read 1,234 and 1.234.", INFERRED, choices=(".", ","))
    currency: str | None = _setting(
        "Currency", "The currency symbol to accept, if the table's earlier files had a different one.", INFERRED
    )
    negative_mark: str | None = _setting(
        "Negative amounts", "Which of DR and CR makes an amount negative.", INFERRED, choices=("DR", "CR")
    )
    month_language: str | None = _setting(
        "Language of months",
        "A language code such as pl or hr. "
        "It is needed only where a month's name differs in meaning between languages.",
        INFERRED,
    )
    convert_codes: bool | None = _setting(
        "Convert codes", "Read values that look like codes, such as 1.10, as numbers or dates too.", INFERRED, "switch"
    )
    date_formats: tuple[str, ...] = _setting(
        "Extra date formats", "As %d/%m/%Y, DD/MM/YYYY or 02/01/2006.", INFERRED, "list", flag="date-format"
    )
    infer_columns: tuple[str, ...] = _setting(
        "Columns to infer",
        "Detect the types of these columns only. The others stay text.",
        INFERRED,
        "list",
        flag="infer-column",
    )
    all_strings: bool | None = _setting(
        "Read everything as text", "Do not detect numbers, dates or other types.", FORMATS, "switch"
    )
    edited_export: bool | None = _setting(
        "Edited export",
        "Turn this on if the file was exported from this table, so that the steps are not applied again.",
        GRIDS,
        "switch",
    )
    sample_rows: int | None = _setting(
        "Sample rows", "How many rows the preview uses. Every row is still checked.", FORMATS, "number"
    )
    file_name_column: str | None = _setting("Column for the file's name", "Adds a column with this header.", FORMATS)

    def __post_init__(self) -> None:
        if not isinstance(self.sheet, str | None):  # One sheet is always text, so that equal settings compare equal.
            names = tuple(dict.fromkeys(self.sheet))
            object.__setattr__(self, "sheet", names if len(names) > 1 else next(iter(names), None))
        for name, value in self.given().items():
            setting = SETTINGS[name]
            if setting.kind == "list":  # Callers in Python write a list, or one bare word.
                value = (value,) if isinstance(value, str) else tuple(value)
                object.__setattr__(self, name, value)
            if setting.choices and not set(value if setting.kind == "list" else [value]) <= set(setting.choices):
                raise wrong_setting(name, f"must be one of {', '.join(map(repr, setting.choices))}")
            least = 1 if name == "sample_rows" else 0
            if setting.kind == "number" and not least <= value <= _MOST_ROWS:
                raise wrong_setting(name, f"must be from {least} to {_MOST_ROWS:,}")
        self._validate_places()

    def _validate_places(self) -> None:
        """Raise a Refusal unless the settings that name cells and rows can be understood."""
        if self.range is not None and not CellRange.parse(self.range):
            raise wrong_setting("range", "must run from the top left to the bottom right, as A3:F20 or A3:F")
        for name in ROW_SETTINGS:
            if not all(parse_rows(str(rows).rpartition("!")[2]) for rows in getattr(self, name)):
                raise wrong_setting(name, "must be row numbers, as 7, 7-9 or North!7")
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))

    @property
    def sheet_names(self) -> tuple[str, ...]:
        """Return the sheets that are named, whether there are none, one or several."""
        return (self.sheet,) if isinstance(self.sheet, str) else self.sheet or ()

    def for_sheet(self, sheet: str) -> Self:
        """Return the settings for one sheet. A row such as `North!7` is row 7 there, and no row of any other sheet."""

        def own(entries: tuple[str, ...]) -> tuple[str, ...]:
            parted = (entry.rpartition("!") for entry in entries)
            return tuple(rows for name, _, rows in parted if name.casefold() in ("", sheet.casefold()))

        return replace(self, keep_rows=own(self.keep_rows), leave_out_rows=own(self.leave_out_rows))

    def given(self) -> dict[str, Any]:
        """Return the settings that are not automatic, by name."""
        return {name: value for name in SETTINGS if (value := getattr(self, name)) not in (None, ())}

    def without(self, *names: str) -> Self:
        """Return the settings with these ones automatic again."""
        return type(self)(**{name: value for name, value in self.given().items() if name not in names})

    def with_defaults(self, **detected: Any) -> Self:
        """Return the settings with these values in place of those that are still automatic."""
        return replace(self, **(detected | self.given()))


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Options)}

_SPELLED = {"\t": r"\t", "\n": r"\n", "\r": r"\r"}
_NAMED = {"tab": "\t", "space": " ", "lf": "\n", "crlf": "\r\n", "cr": "\r", "none": ""}


def from_typed(text: str) -> str:
    """Return the characters that a person means by a word such as `tab` or `CRLF`, or by a backslash escape."""
    for character, spelled in _SPELLED.items():
        text = text.replace(spelled, character)
    return _NAMED.get(text.lower(), text)


def to_typed(characters: str) -> str:
    """Return the characters as a person would type them. This undoes `from_typed`."""
    names = {named: name for name, named in _NAMED.items()}
    return names.get(characters) or characters.translate(str.maketrans(_SPELLED))


def parse_breaks(text: str) -> tuple[int, ...]:
    """Return the number of characters before each column but the first: (12, 33) for `12,33`, and () for `none`."""
    words = from_typed(text.strip()).replace(",", " ").split()
    if not all(word.isdecimal() and len(word) <= _MOST_BREAK_DIGITS and int(word) for word in words):
        raise wrong_setting("breaks", "must be numbers of characters from the start of the line, such as 12,33")
    return tuple(sorted(set(map(int, words))))


def wrong_setting(name: str, complaint: str) -> Refusal:
    """Return a Refusal that names a setting by its label. `complaint` is the rest of the sentence."""
    return Refusal(Problem("wrong-setting", f"{SETTINGS[name].label} {complaint}.", setting=name))
