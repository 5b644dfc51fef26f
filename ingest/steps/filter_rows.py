"""Keep or drop the rows whose cell in one column passes a test."""

import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Annotated, ClassVar, Literal, NamedTuple

import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_types import parse
from ingest.column_types.series import null_unless
from ingest.options import Options
from ingest.problems import Problem, counted
from ingest.steps.cells import StepColumn, is_blank, or_false, text_column
from ingest.steps.fields import about
from ingest.steps.patterns import check_pattern
from ingest.steps.step import IncomingRows, Step, in_sentence
from ingest.types import DOUBLE, ColumnType, Reading, Spelling

Test = Literal[
    "equals", "contains", "starts_with", "ends_with", "matches", "empty", "not_empty",
    "less_than", "at_most", "more_than", "at_least",
]  # fmt: skip
_COMPARISONS: dict[str, Callable[..., pl.Series]] = {
    "less_than": operator.lt,
    "at_most": operator.le,
    "more_than": operator.gt,
    "at_least": operator.ge,
}
_WITHOUT_VALUES = ("empty", "not_empty")
_MOMENT = ColumnType.parse("DATETIME")
_THOUSANDS_MARKS = ".,' "
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_WITH_MARK = {".": " with a decimal point", ",": " with a decimal comma"}
_CLEAN_FIRST = "Mend it in the file, or clean the column in an earlier step."


class _FilterRows(Step, frozen=True):
    """What keeping and dropping rows have in common."""

    column: Annotated[str, about("Column", "The column to test.", "columns")]
    test: Annotated[
        Test,
        about("Test", "Matches takes a regular expression. Comparisons take a number, or a date such as 2026-03-01."),
    ] = "equals"
    values: Annotated[
        tuple[str, ...], about("Values", "A cell passes if it passes for any one of them.", "values", max_length=1000)
    ] = ()

    keeps: ClassVar[bool]

    def __post_init__(self) -> None:
        if bool(self.values) == (self.test in _WITHOUT_VALUES):
            raise ValueError(f"The test {self.test} takes {'no values' if self.values else 'a value'}")
        if self.test in (*_COMPARISONS, "matches") and len(self.values) > 1:
            raise ValueError(f"The test {self.test} takes one value")
        if self.test == "matches":
            check_pattern(self.values[0])

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        verb = self.test.replace("_", " ")
        verb = f"is {verb}" if self.test in (*_COMPARISONS, *_WITHOUT_VALUES) else verb
        what = {0: "", 1: " a given value"}.get(len(self.values), f" one of {counted(len(self.values), 'value')}")
        return f"{'Keep' if self.keeps else 'Drop'} the rows where {in_sentence(self.column)} {verb}{what}."

    def start(self, rows: IncomingRows) -> tuple[Field, str]:
        """Find the column to test, and for a comparison the decimal marks that it may have."""
        field = rows.field(self.column)
        if self.test not in _COMPARISONS:
            return field, ""
        return field, _possible_marks(text_column(rows.reader.sample, field).values, rows.reader.options)

    def apply(self, cells: Cells, carry: tuple[Field, str]) -> tuple[Cells, tuple[Field, str]]:
        """Return the rows that stay. An empty cell passes no test but `empty`, and an unknown one stays, as bad."""
        field, marks = carry
        passes = self._passes(text_column(cells, field), marks).fill_null(False)
        is_unknown = or_false(cells.unknown_in(field), cells.height)
        return cells.filter((passes if self.keeps else ~passes) | is_unknown), carry

    def _passes(self, column: StepColumn, marks: str) -> pl.Series:
        text = column.values
        match self.test:
            case "equals":
                return text.is_in(self.values)
            case "contains":
                return text.str.contains_any(list(self.values))
            case "starts_with":
                return text.str.contains(f"^(?:{'|'.join(map(pl.escape_regex, self.values))})")
            case "ends_with":
                return text.str.contains(f"(?:{'|'.join(map(pl.escape_regex, self.values))})$")
            case "matches":
                return text.str.contains(self.values[0])
            case "empty":
                return is_blank(text)
            case "not_empty":
                return ~is_blank(text)
        return self._compared(column, "." if column.has_numbers else marks)

    def _compared(self, column: StepColumn, marks: str) -> pl.Series:
        """Compare the cells as numbers or as dates. One that is neither stops the load, lest its row be lost."""
        typed = pl.Series(self.values)
        if (number := parse(typed, Reading(DOUBLE)).values.item()) is not None:
            return self._compared_as_numbers(column, marks, number)
        if (moment := parse(typed, Reading(_MOMENT)).values.item()) is None:
            fix = "Write it like 1200.5 or 2026-03-01."
            raise self.refusal(Problem("wrong-step", "The value to compare with is neither a number nor a date.", fix))
        values, misfits = parse(column.values, Reading(_MOMENT))
        self._refuse_any(column, misfits, "it is not a date such as 2026-03-01", _CLEAN_FIRST)
        return _COMPARISONS[self.test](values, moment)

    def _compared_as_numbers(self, column: StepColumn, marks: str, bound: float) -> pl.Series:
        """Compare the cells under each decimal mark that they may have. Where that decides a row, the load stops."""
        if marks == "," and _MAY_BE_THOUSANDS.fullmatch(typed := self.values[0].strip()):
            message = f"The column has decimal commas, so the value to compare with, {typed}, can be read in two ways."
            fix = f"Write {typed.replace('.', '')} for the whole number, or {typed}0 for the fraction."
            raise self.refusal(Problem("wrong-step", message, fix))
        readings = [_numbers(column.values, mark) for mark in marks]
        misfits = reduce(operator.and_, (each.misfits for each in readings))
        self._refuse_any(column, misfits, f"it is not a plain number{_WITH_MARK.get(marks, '')}", _CLEAN_FIRST)
        first, last = (_COMPARISONS[self.test](each.values, bound) for each in (readings[0], readings[-1]))
        fix = "Set the decimal mark in the reading settings."
        self._refuse_any(
            column, first != last, "its comma or point may separate thousands or decimals", fix, "decimal_mark"
        )
        return first.zip_with(first.is_not_null(), last)

    def _refuse_any(
        self, column: StepColumn, where: pl.Series | None, reason: str, fix: str, setting: str | None = None
    ) -> None:
        if where is not None and where.any():
            message, key, value = (
                f"A cell cannot be compared, since {reason}.",
                column.field.key,
                column.values.filter(where)[0],
            )
            raise self.refusal(Problem("step-cannot-compare", message, fix, column=key, value=value, setting=setting))


class _Numbers(NamedTuple):
    values: pl.Series
    misfits: pl.Series


def _numbers(text: pl.Series, decimal_mark: str) -> _Numbers:
    """Read the cells as numbers with this decimal mark, and with any thousands mark or none."""
    values, misfits = parse(text, Reading(DOUBLE, Spelling(decimal_mark=decimal_mark)))
    for mark in _THOUSANDS_MARKS.replace(decimal_mark, ""):
        if misfits is None:
            break
        more = parse(
            null_unless(text, misfits), Reading(DOUBLE, Spelling(decimal_mark=decimal_mark, thousands_mark=mark))
        )
        values, misfits = more.values.zip_with(misfits, values), more.misfits
    return _Numbers(values, or_false(misfits, len(text)))


def _possible_marks(sample: pl.Series, options: Options) -> str:
    """Return the decimal marks that a column may have: the one that is set, or that its first rows prove, or both."""
    if options.decimal_mark:
        return options.decimal_mark
    not_point, not_comma = (_numbers(sample, mark).misfits for mark in ".,")
    proves_point, proves_comma = (not_comma & ~not_point).any(), (not_point & ~not_comma).any()
    if proves_point or proves_comma:
        return "." if proves_point else ","
    # Between commas, 1.234 is a fraction, unless it stands beside a number such as 950.
    is_usual = options.delimiter == "," and not sample.str.contains(r"^\s*-?[1-9][0-9]*\s*$").any()
    return "." if is_usual else ".,"


class KeepRows(_FilterRows, frozen=True, tag="keep_rows"):
    """The step that keeps only the rows that pass a test."""

    title = "Keep rows"
    keeps = True


class DropRows(_FilterRows, frozen=True, tag="drop_rows"):
    """The step that drops the rows that pass a test."""

    title = "Drop rows"
    keeps = False
