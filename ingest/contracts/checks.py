"""Rules as the tests of CHECK constraints. No test may refuse a row that Scrydon loads, so some rules have none."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from ingest import conditions, portable_rules
from ingest.column_rules import read_bound
from ingest.conditions import COMPARISONS, Name, Node, Operation, Value
from ingest.contracts.engines import ENGINES
from ingest.contracts.quoting import literal, without_controls
from ingest.schema import Column
from ingest.types import BIGINT, BOOLEAN, DATE, INTEGERS, NESTED, NUMBERS, STRING, TEMPORAL, TEXTS, ColumnType, decimal

RULES = ("allowed", "min", "max", "pattern", "condition")
_FLOATS = ("FLOAT", "DOUBLE")
_FRACTION = decimal(38, 10)
"""This stands for any exact number with a fraction."""


class _NoTest(Exception):
    """The engine cannot test the rule, or would judge some rows otherwise than Scrydon does."""


@dataclass(frozen=True)
class _Term:
    sql: str
    type: ColumnType
    constant: str | None = None
    """A constant as it was written. It takes the type of what it is compared with."""


@dataclass(frozen=True)
class Checks:
    """Writes the tests of one table's rules for one engine. `quoted` has each column's name there."""

    engine: str
    columns: Mapping[str, Column]
    """By physical name in lower case."""
    quoted: Mapping[str, str]

    def test(self, column: Column, rule: str) -> str | None:
        """Return the SQL that is false for a row that breaks one of `RULES`, or None if there is none."""
        try:
            if rule == "condition":
                return self._term(conditions.parse(column.rules.condition)).sql
            if rule in ("min", "max"):
                return self._bound(column, rule)
            return self._allowed(column) if rule == "allowed" else self._pattern(column)
        except (_NoTest, conditions.ConditionError):
            return None

    def _allowed(self, column: Column) -> str:
        if (values := portable_rules.allowed_text(column)) is None:
            raise _NoTest
        values += [""] * (column.type.name in TEXTS)
        return f"{self.quoted[column.name]} IN ({', '.join(self._constant(each, column.type) for each in values)})"

    def _bound(self, column: Column, rule: str) -> str:
        if (bound := portable_rules.bound(column, rule)) is None:
            raise _NoTest
        limit = self._constant(portable_rules.spell(bound), column.type)
        return f"{self.quoted[column.name]} {'>=' if rule == 'min' else '<='} {limit}"

    def _pattern(self, column: Column) -> str:
        if (pattern := portable_rules.common_pattern(column)) is None:
            raise _NoTest
        name, whole = self.quoted[column.name], self._constant(f"^({pattern})$", STRING)
        return f"{name} = '' OR {ENGINES[self.engine].matches.format(text=name, pattern=whole)}"

    def _constant(self, text: str, kind: ColumnType) -> str:
        if without_controls(text, self.engine) != text:
            raise _NoTest
        if kind.name in NUMBERS and kind.name != "FLOAT" and isinstance(number := read_bound(text), Decimal):
            return f"{number:f}"
        quoted = literal(text, self.engine)
        return quoted if kind.name in TEXTS else self._cast(quoted, kind)

    def _cast(self, sql: str, kind: ColumnType) -> str:
        return f"CAST({sql} AS {ENGINES[self.engine].type_of(kind)})"

    def _term(self, node: Node) -> _Term:
        if isinstance(node, Name):
            column = self.columns.get(node.name)
            if column is None or column.type.name in (*NESTED, "BINARY"):
                raise _NoTest
            return _Term(self.quoted[column.name], column.type)
        if isinstance(node, Value):
            return self._value(node)
        terms = [self._term(each) for each in node.operands]
        if node.operator in COMPARISONS:
            return self._comparison(node.operator, *terms)
        return self._arithmetic(node.operator, *terms) if node.operator in "+-*/" else self._function(node, terms)

    def _value(self, value: Value) -> _Term:
        if value.kind == "today":  # A CHECK must give the same answer every day.
            raise _NoTest
        if value.kind == "boolean":
            return _Term(value.text.upper(), BOOLEAN)
        kind = STRING if value.kind == "text" else _FRACTION if "." in value.text else BIGINT
        return _Term(self._constant(value.text, kind), kind, value.text)

    def _function(self, node: Operation, terms: list[_Term]) -> _Term:
        first = terms[0]
        if node.operator in ("and", "or"):
            return _Term(f"({f' {node.operator.upper()} '.join(each.sql for each in terms)})", BOOLEAN)
        if node.operator == "not":
            return _Term(f"(NOT {first.sql})", BOOLEAN)
        if node.operator == "is null":
            value = f"NULLIF({first.sql}, '')" if first.type.name in TEXTS else first.sql
            return _Term(f"({value} IS NULL)", BOOLEAN)
        return _Term(f"{node.operator.upper()}({first.sql})", BIGINT if node.operator == "length" else first.type)

    def _comparison(self, sign: str, left: _Term, right: _Term) -> _Term:
        left, right = self._like(left, right), self._like(right, left)
        kinds = {left.type.name, right.type.name}
        if "DATE" in kinds:
            left, right = self._day(left), self._day(right)
        elif (kinds <= set(TEXTS) and sign not in ("=", "<>")) or ("FLOAT" in kinds and len(kinds) > 1):
            raise _NoTest  # Engines sort text by a language's rules, and widen a FLOAT where Scrydon narrows.
        return _Term(f"({left.sql} {sign} {right.sql})", BOOLEAN)

    def _like(self, term: _Term, other: _Term) -> _Term:
        """Return a constant as the date, time or FLOAT that it means beside the other term."""
        if term.constant is None or other.type.name not in (*TEMPORAL, "FLOAT"):
            return term
        if (value := read_bound(term.constant)) is None or isinstance(value, str):
            raise _NoTest
        kind = other.type
        if isinstance(value, datetime):
            value = value.replace(tzinfo=value.tzinfo or UTC) if kind.name == "TIMESTAMP" else value
            value = value.date() if kind == DATE else value
        elif isinstance(value, date):
            kind = DATE
        return _Term(self._constant(portable_rules.spell(value), kind), kind)

    def _day(self, term: _Term) -> _Term:
        if term.type.name == "TIMESTAMP":  # Its day depends on the session's time zone.
            raise _NoTest
        return _Term(self._cast(term.sql, DATE), DATE) if term.type.name == "DATETIME" else term

    def _arithmetic(self, sign: str, left: _Term, right: _Term) -> _Term:
        left, right = self._day(left), self._day(right)
        kinds = {left.type.name, right.type.name}
        if left.type == DATE and right.type == DATE and sign == "-":
            return _Term(ENGINES[self.engine].days_between.format(later=left.sql, earlier=right.sql), BIGINT)
        if left.type == DATE and right.type.name in INTEGERS and sign in "+-":
            return _Term(f"({left.sql} {sign} CAST({right.sql} AS INT))", DATE)
        # Scrydon allows for the rounding of fractions, and an engine would not.
        if sign == "/" or not kinds <= set(NUMBERS) - set(_FLOATS):
            raise _NoTest
        wide = self._cast(left.sql, BIGINT) if left.type.name in ("SMALLINT", "INT") else left.sql
        return _Term(f"({wide} {sign} {right.sql})", BIGINT if kinds <= set(INTEGERS) else _FRACTION)
