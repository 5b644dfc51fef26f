"""A row passes a test of its cells, such as `end >= start`."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import polars as pl

from ingest import conditions
from ingest.column_types import dtype
from ingest.conditions import COMPARISONS, ConditionError, Name, Node, Value
from ingest.problems import Problem
from ingest.rules import comparing
from ingest.rules.comparing import BOOLEAN, DATE, NUMBER, TEXT, Operand
from ingest.rules.rule import ColumnRule, Lookups, RuledColumn, Violation

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ROUNDING = {"FLOAT": 1e-7}
_DOUBLE_ROUNDING = 1e-15
"""How far a fraction may be from what was written, as a share of its size, with room for the arithmetic on it."""


@dataclass(frozen=True)
class Condition(ColumnRule):
    """The rule that a test of the row is not false. As in SQL, a comparison with an empty cell passes."""

    named: tuple[RuledColumn, ...] = ()
    """The columns that the test names."""

    name = "condition"
    problem = Problem("condition-not-met", "The row does not meet the column's condition.", "Correct one of its cells.")

    @classmethod
    def of(cls, column: RuledColumn, columns: Mapping[str, RuledColumn]) -> Self:
        """Return the column's condition, with those of the columns that it names."""
        names = conditions.names_in(column.rules.condition)
        return cls(column, tuple(each for each in columns.values() if each.name.lower() in names))

    @property
    def columns(self) -> tuple[str, ...]:
        """The physical names of those of its columns that the rows have. The first is the one at fault."""
        return tuple(dict.fromkeys(each.name for each in (self.column, *self.read) if each.is_present))

    @property
    def read(self) -> tuple[RuledColumn, ...]:
        """The columns that the test names."""
        return self.named

    @property
    def absent(self) -> tuple[RuledColumn, ...]:
        """The columns that it reads and the file lacks. They are NULL, except where an upsert leaves them alone."""
        return tuple(each for each in self.read if not each.is_present)

    @property
    def across_rows(self) -> bool:
        """Whether it may need stored rows for its absent columns."""
        return bool(self.absent)

    def breaks(self) -> pl.Expr:
        """Return an expression that is true for the rows that fail the test, wherever on earth it is today."""
        tree, read = conditions.parse(self.column.rules.condition), {each.name.lower(): each for each in self.read}
        has_today = "today" in self.column.rules.condition.lower()
        tests = [_Compiler(read, today).test(tree) for today in comparing.todays()[: 2 if has_today else 1]]
        if not read:
            raise ConditionError("The condition names no column.")
        return ~pl.any_horizontal(tests)

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows that fail the test as they would be stored."""
        key, absent = lookups.upsert_key, [each.name for each in self.absent]
        if not (key and absent):
            rows = rows.with_columns(pl.lit(None, dtype(each.type)).alias(each.name) for each in self.absent)
        elif (stored := lookups.stored_columns(*key, *absent)) is not None:
            rows = rows.join(stored, on=key, how="left", maintain_order="left")
        else:
            return
        yield from self._where(rows, self.breaks())


@dataclass(frozen=True)
class _Compiler:
    """Turns the tree of a condition into a Polars expression. It raises a ConditionError where types do not agree."""

    columns: Mapping[str, RuledColumn]
    today: Operand

    def test(self, node: Node) -> pl.Expr:
        return _require(self.operand(node), BOOLEAN).values

    def operand(self, node: Node) -> Operand:
        if isinstance(node, Name):
            if (column := self.columns.get(node.name)) is None:
                raise unknown_column(node.name)
            return comparing.column_operand(column.name, column.type)
        if isinstance(node, Value):
            return self._constant(node)
        if node.operator in ("and", "or"):
            join = pl.all_horizontal if node.operator == "and" else pl.any_horizontal
            return Operand(join(map(self.test, node.operands)), BOOLEAN)
        operands = [self.operand(each) for each in node.operands]
        if node.operator in COMPARISONS:
            return Operand(comparing.compare(node.operator, *operands), BOOLEAN)
        if node.operator in _ARITHMETIC:
            return _calculate(node.operator, *operands)
        return _function(node.operator, *operands)

    def _constant(self, value: Value) -> Operand:
        if value.kind == "number":
            return comparing.number_operand(Decimal(value.text))
        if value.kind == "text":
            return comparing.text_operand(value.text)
        return self.today if value.kind == "today" else Operand(pl.lit(value.text == "true"), BOOLEAN)


def unknown_column(name: str) -> ConditionError:
    """Return the error for a name in a condition that is no column's."""
    return ConditionError(f"The condition names {name}, which is no column. Use physical names, and 'quotes' for text.")


def _require(operand: Operand, kind: str) -> Operand:
    if operand.kind != kind:
        wanted = "a test, such as end >= start," if kind == BOOLEAN else kind
        raise ConditionError(f"The condition needs {wanted} where it has {operand.kind}.")
    return operand


def _function(name: str, operand: Operand) -> Operand:
    if name == "not":
        return Operand(~_require(operand, BOOLEAN).values, BOOLEAN)
    if name == "is null":
        is_null = operand.values.fill_null("") == "" if operand.kind == TEXT else operand.values.is_null()
        return Operand(is_null, BOOLEAN)
    if name == "length":
        return Operand(_require(operand, TEXT).values.str.len_chars().cast(pl.Int64), NUMBER, "BIGINT")
    values = operand.values.cast(pl.Int128) if _require(operand, NUMBER).is_whole else operand.values
    return Operand(values.abs(), NUMBER, operand.type_name, error=operand.error)


def _calculate(sign: str, left: Operand, right: Operand) -> Operand:
    """Return a sum, difference, product or quotient. Arithmetic on dates is in days, and dividing by 0 gives NULL."""
    calculate = _ARITHMETIC[sign]
    left, right = (comparing.as_day(comparing.read_like(*pair)) for pair in ((left, right), (right, left)))
    if left.kind == DATE and sign == "-" and right.kind == DATE:
        return Operand(left.values.cast(pl.Int64) - right.values.cast(pl.Int64), NUMBER, "BIGINT")
    if left.kind == DATE and sign in "+-" and right.is_whole:
        days = calculate(left.values.cast(pl.Int64), right.values.cast(pl.Int64, strict=False))
        return Operand(days.cast(pl.Int32, strict=False).cast(pl.Date), DATE)
    left, right = _require(left, NUMBER), _require(right, NUMBER)
    if left.is_whole and right.is_whole and sign in "+-":
        return Operand(calculate(left.values.cast(pl.Int128), right.values.cast(pl.Int128)), NUMBER, "BIGINT")
    one, other = left.values.cast(pl.Float64), right.values.cast(pl.Float64)
    if sign == "/":
        other = other.replace(0, None)
        error = 2 * _error_of(left) / other.abs()
    elif sign == "*":
        error = _error_of(left) * other.abs() + _error_of(right) * one.abs()
    else:
        error = _error_of(left) + _error_of(right)
    return Operand(calculate(one, other), NUMBER, "DOUBLE", error=error)


def _error_of(number: Operand) -> pl.Expr:
    if number.error is not None:
        return number.error
    return number.values.cast(pl.Float64).abs() * _ROUNDING.get(number.type_name, _DOUBLE_ROUNDING)
