"""The column types, and the ways in which a file can spell their values."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from ingest.problems import Problem, Refusal

MAX_PRECISION = 38
TYPE_KEY = "scrydon.type"
"""In Delta and Parquet metadata, names a type that those formats lack."""

INTEGERS = ("SMALLINT", "INT", "BIGINT")
NUMBERS = (*INTEGERS, "FLOAT", "DOUBLE", "DECIMAL")
TEMPORAL = ("DATE", "TIME", "DATETIME", "TIMESTAMP")
NESTED = ("JSON", "ARRAY", "OBJECT")
TEXTS = ("STRING", "VARCHAR")
TYPE_NAMES = ("BOOLEAN", *NUMBERS, *TEMPORAL, *NESTED, *TEXTS, "BINARY")

ALIASES = {
    "BOOL": "BOOLEAN",
    "SHORT": "SMALLINT",
    "INTEGER": "INT",
    "LONG": "BIGINT",
    "NUMBER": "DOUBLE",
    "DATE_TIME": "DATETIME",
    "DATETIMENTZ": "DATETIME",
    "DATETIMETZ": "TIMESTAMP",
    "DATETIMELTZ": "TIMESTAMP",
    "VARIANT": "JSON",
    "LIST": "ARRAY",
    "MAP": "OBJECT",
    "TEXT": "STRING",
    "BYTES": "BINARY",
}


@dataclass(frozen=True)
class ColumnType:
    """A column's type, with the precision and scale of a DECIMAL or the length of a VARCHAR."""

    name: str
    precision: int = 0
    scale: int = 0
    length: int = 0

    def __post_init__(self) -> None:
        if self.name not in TYPE_NAMES:
            raise _unknown(self.name)
        if self.name == "DECIMAL" and not 1 <= self.precision <= MAX_PRECISION:
            raise _wrong("precision", f"The precision of a DECIMAL is 1 to {MAX_PRECISION} digits.")
        if self.name == "DECIMAL" and not 0 <= self.scale <= self.precision:
            raise _wrong("scale", f"The scale of a DECIMAL is 0 to its precision, here {self.precision}.")
        if self.name == "VARCHAR" and self.length < 1:
            raise _wrong("length", "The length of a VARCHAR is 1 or more.")

    def __str__(self) -> str:
        if self.name == "DECIMAL":
            return f"DECIMAL({self.precision},{self.scale})"
        return f"VARCHAR({self.length})" if self.name == "VARCHAR" else self.name

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the type that text such as `decimal(9, 2)` or `INTEGER` names, or raise a Refusal."""
        found = re.fullmatch(r"(\w+)(?:\((-?\d{1,9})(?:,(-?\d{1,9}))?\))?", "".join(text.upper().split()))
        if not found:
            raise _unknown(text)
        name, first, second = ALIASES.get(found[1], found[1]), found[2], found[3]
        if name == "DECIMAL":
            return cls(name, precision=int(first or 0), scale=int(second or 0))
        if name == "VARCHAR" and not second:
            return cls(name, length=int(first or 0))
        if first or name not in TYPE_NAMES:
            raise _unknown(text)
        return cls(name)


def _unknown(name: str) -> Refusal:
    return Refusal(
        Problem("unknown-type", f"{name!r} is not a type.", f"Use one of {', '.join(TYPE_NAMES)}.", setting="type")
    )


def _wrong(setting: str, message: str) -> Refusal:
    return Refusal(Problem("wrong-type-size", message, setting=setting))


def decimal(precision: int, scale: int) -> ColumnType:
    """Return the DECIMAL type with `precision` digits, of which `scale` follow the decimal mark."""
    return ColumnType("DECIMAL", precision, scale)


BOOLEAN = ColumnType("BOOLEAN")
SMALLINT = ColumnType("SMALLINT")
INT = ColumnType("INT")
BIGINT = ColumnType("BIGINT")
FLOAT = ColumnType("FLOAT")
DOUBLE = ColumnType("DOUBLE")
DATE = ColumnType("DATE")
TIME = ColumnType("TIME")
DATETIME = ColumnType("DATETIME")
TIMESTAMP = ColumnType("TIMESTAMP")
JSON = ColumnType("JSON")
STRING = ColumnType("STRING")
BINARY = ColumnType("BINARY")


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """How a column's values are written. The default reads the plain spelling that Scrydon itself writes."""

    decimal_mark: str = "."
    """The mark before a fraction. It is empty if no value has one."""
    thousands_mark: str = ""
    currency: str = ""
    unit: str = ""
    """A unit that may follow a number and is dropped, as `kg` in `12 kg`."""
    negative_mark: str = ""
    """For amounts that are followed by CR or DR: which of the two makes them negative."""
    dash_for_zero: bool = False
    """A dash stands for no cents, as in `45.-`."""
    exponent: bool = True
    percent: bool = False
    leading_zeros: bool = False
    """Read 007 as 7."""
    letters: bool = True
    """Read Y, N, T and F as booleans."""
    times: bool = True
    """A date may be followed by a time, which for a DATE has to be midnight."""
    date_order: str = ""
    """This is `dmy`, `mdy`, `ymd` for `24-03-14`, `named` for month names, or empty if a four-digit year is first."""
    month_language: str = ""
    """The language of named dates, such as `fr`. It is empty for English."""
    time_separator: str = ""
    """A point, where times are written as `10.30.00`. It is empty for a colon."""
    date_separator: str = ""
    iso_too: bool = False
    """ISO dates stand among the others, as a workbook's true date cells do among typed ones."""
    date_format: str = ""
    century: str = ""
    """For two-digit years: `past`, `future`, or `near` while none lies far ahead. Empty: four digits only."""
    zone: str = ""
    """The time zone of TIMESTAMP values that have no time zone."""
    rounding: bool = False
    null_words: tuple[str, ...] = ()
    """The words that mean NULL besides the usual ones. These count in text columns too."""

    @property
    def fraction_mark(self) -> str:
        """The decimal mark, written or implied by the thousands mark."""
        return self.decimal_mark or {".": ",", ",": "."}.get(self.thousands_mark, "")


PLAIN = Spelling()


@dataclass(frozen=True)
class Reading:
    """One way to read a column: all that a parser needs."""

    type: ColumnType
    spelling: Spelling = PLAIN
    pattern: str = ""
    """A regular expression that a value has to match as well. Only inference sets it."""
    unless: str = ""
    """A regular expression that a value must not match. Only inference sets it."""
    is_empty: bool = False
    """The column has no values: a cell that is blank or says NULL is null, and any other does not fit."""

    def spelled(self, **changes: Any) -> Self:
        """Return the reading with these fields of its spelling changed."""
        return replace(self, spelling=replace(self.spelling, **changes))
