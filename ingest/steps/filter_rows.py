"""Keep or drop the rows whose cell in one column passes a test."""

import operator
from typing import Annotated, ClassVar, Literal

import polars as pl

from ingest.blocks import Cells, Field
from ingest.column_types import parse
from ingest.problems import Problem, counted
from ingest.steps.cells import StepColumn, is_blank, or_false, text_column
from ingest.steps.fields import about
from ingest.steps.patterns import check_pattern
from ingest.steps.step import IncomingRows, Step
from ingest.types import DOUBLE, ColumnType, Reading, Spelling

Test = Literal[
    "equals", "contains", "starts_with", "ends_with", "matches", "empty", "not_empty",
    "less_than", "at_most", "more_than", "at_least",
]  # fmt: skip
_COMPARISONS = {"less_than": operator.lt, "at_most": operator.le, "more_than": operator.gt, "at_least": operator.ge}
_WITHOUT_VALUES = ("empty", "not_empty")
_MOMENT = ColumnType.parse("DATETIME")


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
        return f"{'Keep' if self.keeps else 'Drop'} the rows where {self.column} {verb}{what}."

    def start(self, rows: IncomingRows) -> tuple[Field, str]:
        """Find the column to test, and the file's decimal mark."""
        return rows.field(self.column), rows.reader.options.decimal_mark or "."

    def apply(self, cells: Cells, carry: tuple[Field, str]) -> tuple[Cells, tuple[Field, str]]:
        """Return the rows that stay. An empty cell passes no test but `empty`, and an unknown one stays, as bad."""
        field, decimal_mark = carry
        passes = self._passes(text_column(cells, field), decimal_mark).fill_null(False)
        is_unknown = or_false(cells.unknown_in(field), cells.height)
        return cells.filter((passes if self.keeps else ~passes) | is_unknown), carry

    def _passes(self, column: StepColumn, decimal_mark: str) -> pl.Series:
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
        return self._compared(column, "." if column.has_numbers else decimal_mark)

    def _compared(self, column: StepColumn, decimal_mark: str) -> pl.Series:
        """Compare the cells as numbers or as dates. One that is neither stops the load, lest its row be lost."""
        for kind, spelling in ((DOUBLE, Spelling(decimal_mark=decimal_mark)), (_MOMENT, Spelling())):
            if (bound := parse(pl.Series(self.values), Reading(kind)).values.item()) is None:
                continue
            values, misfits = parse(column.values, Reading(kind, spelling))
            if misfits is not None and misfits.any():
                message = (
                    f"A cell cannot be compared, since it is not a plain {'number' if kind == DOUBLE else 'date'}."
                )
                fix = "Clean the column in an earlier step, or set the decimal mark."
                value = column.values.filter(misfits)[0]
                raise self.refusal(Problem("step-cannot-compare", message, fix, column=column.field.key, value=value))
            passes: pl.Series = _COMPARISONS[self.test](values, bound)
            return passes
        fix = "Write it like 1200.5 or 2026-03-01."
        raise self.refusal(Problem("wrong-step", "The value to compare with is neither a number nor a date.", fix))


class KeepRows(_FilterRows, frozen=True, tag="keep_rows"):
    """The step that keeps only the rows that pass a test."""

    title = "Keep rows"
    keeps = True


class DropRows(_FilterRows, frozen=True, tag="drop_rows"):
    """The step that drops the rows that pass a test."""

    title = "Drop rows"
    keeps = False
