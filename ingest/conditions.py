"""Parsing a condition over a row, such as `end >= start`, into a tree. No part of it is ever run as code.

The language is a small part of SQL's: comparisons, `and`, `or`, `not`, `is null`, `in`, `between`, arithmetic,
`abs`, `length` and `today`. `ingest.rules.condition` turns a tree into a Polars expression.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

LONGEST = 500
DEEPEST = 20
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
FUNCTIONS = ("abs", "length")
KEYWORDS = ("and", "or", "not", "is", "null", "in", "between", "true", "false", "today")
"""A column with one of these names needs double quotes."""

_SYNONYMS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">="}
_COMPARISON_WORDS = {
    "=": "equals",
    "<>": "differs from",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
_TOKEN = re.compile(
    r"""\s*(?:(?P<date>[0-9]{4}-[0-9]{1,2}-[0-9]{1,2})|(?P<number>[0-9]+(?:\.[0-9]+)?)|(?P<word>\w+)"""
    r"""|'(?P<text>(?:[^']|'')*+)'|"(?P<name>[^"]+)"|(?P<sign>[<>=!]=|<>|[-+*/(),<>=≠≤≥]))"""
)


class ConditionError(ValueError):
    """A condition cannot be read, or does not suit its columns. The message quotes none of its values."""


@dataclass(frozen=True)
class Name:
    """A column, by its physical name in lower case."""

    name: str


@dataclass(frozen=True)
class Value:
    """A constant. Text stands for a date or a time where it is compared with one."""

    kind: Literal["number", "text", "boolean", "today"]
    text: str


@dataclass(frozen=True)
class Operation:
    """One of `COMPARISONS` or `FUNCTIONS`, `and`, `or`, `not`, `is null`, `+`, `-`, `*` or `/`, with its operands.

    `in` and `between` are written out as comparisons, and `-x` as `0 - x`.
    """

    operator: str
    operands: tuple["Node", ...]


Node = Name | Value | Operation


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """Return the tree of a condition, or raise a ConditionError."""
    if len(text) > LONGEST:
        raise ConditionError(f"The condition is longer than {LONGEST} characters.")
    parser = _Parser(text.replace("‘", "'").replace("’", "'"))
    tree = parser.either()
    parser.expect("end", "“and”, “or” or nothing more")
    return tree


def names_in(text: str) -> tuple[str, ...]:
    """Return the names of the columns that a condition reads, in lower case. One that cannot be read has none."""
    return tuple(dict.fromkeys(each.name for each in _leaves(text) if isinstance(each, Name)))


def values_in(text: str) -> set[str]:
    """Return the numbers and texts that a condition quotes."""
    return {each.text for each in _leaves(text) if isinstance(each, Value) and each.kind in ("number", "text")}


def _leaves(text: str) -> list[Name | Value]:
    def walk(node: Node) -> Iterator[Name | Value]:
        if isinstance(node, Operation):
            for operand in node.operands:
                yield from walk(operand)
        else:
            yield node

    try:
        return list(walk(parse(text))) if text else []
    except ConditionError:
        return []


def in_words(text: str, labels: Mapping[str, str]) -> str:
    """Return a condition for a reader who knows its columns by their labels, which are given by lower-case name.

    So `end_date >= start_date` becomes `“End Date” is at least “Start Date”`.
    """

    def reworded(token: re.Match[str]) -> str:
        name, sign = (token["word"] or token["name"] or "").lower(), _SYNONYMS.get(token["sign"], token["sign"])
        is_call = text[token.end() :].lstrip().startswith("(")
        if token["word"] and name in KEYWORDS:
            return token[0].lower().replace("null", "empty")
        if name in labels and not is_call:
            return f" “{labels[name]}”"
        return f" {_COMPARISON_WORDS[sign]} " if sign in _COMPARISON_WORDS else token[0]

    return " ".join(_TOKEN.sub(reworded, text.replace("‘", "'").replace("’", "'")).split()).replace("( ", "(")


def includes(text: str, other: str) -> bool:
    """Tell whether a condition is the other one with nothing but `and`s added, and so is at least as strict."""

    def parts(node: Node) -> set[Node]:
        is_and = isinstance(node, Operation) and node.operator == "and"
        return set().union(*map(parts, node.operands)) if is_and and isinstance(node, Operation) else {node}

    try:
        return parts(parse(other)) <= parts(parse(text))
    except ConditionError:
        return False


@dataclass(frozen=True)
class _Token:
    kind: str
    """A keyword or a sign itself, or else `name`, `number`, `text` or `end`."""
    text: str
    place: int


def _tokens(text: str) -> Iterator[_Token]:
    at = 0
    while text[at:].strip():
        place = len(text) - len(text[at:].lstrip()) + 1
        if not (found := _TOKEN.match(text, at)):
            raise ConditionError(f"The condition cannot be read from character {place} on.")
        kind, at = found.lastgroup or "", found.end()
        written = found[kind]
        if kind == "sign":
            kind = _SYNONYMS.get(written, written)
        elif kind == "word":
            kind = written.lower() if written.lower() in KEYWORDS else "name"
        # A date without quotes would otherwise be a subtraction.
        yield _Token("text" if kind == "date" else kind, written.replace("''", "'"), place)
    yield _Token("end", "", len(text) + 1)


class _Parser:
    """A recursive-descent parser. Each method reads what binds more tightly than the one before it."""

    def __init__(self, text: str) -> None:
        self._tokens, self._at, self._depth = list(_tokens(text)), 0, 0

    def take(self, *kinds: str) -> _Token | None:
        token = self._tokens[self._at]
        if token.kind not in kinds:
            return None
        self._at += token.kind != "end"
        return token

    def expect(self, kind: str, wanted: str) -> _Token:
        if token := self.take(kind):
            return token
        found = self._tokens[self._at]
        if found.kind == "name" and self._at and self._tokens[self._at - 1].kind == "name":
            raise ConditionError(
                f"The condition has two names in a row at character {found.place}. "
                "Use a column's physical name, which has no spaces: end_date for End Date."
            )
        where = "at its end" if found.kind == "end" else f"at character {found.place}"
        raise ConditionError(f"The condition needs {wanted} {where}.")

    def either(self) -> Node:
        return self._joined("or", lambda: self._joined("and", self._negation))

    def _joined(self, word: str, read: Callable[[], Node]) -> Node:
        operands = [read()]
        while self.take(word):
            operands.append(read())
        return Operation(word, tuple(operands)) if len(operands) > 1 else operands[0]

    def _nested(self, read: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > DEEPEST:
            raise ConditionError(
                f"The condition has more than {DEEPEST} levels of brackets or signs inside each other."
            )
        node = read()
        self._depth -= 1
        return node

    def _negation(self) -> Node:
        return Operation("not", (self._nested(self._negation),)) if self.take("not") else self._comparison()

    def _comparison(self) -> Node:
        left = self._sum()
        if sign := self.take(*COMPARISONS):
            return Operation(sign.kind, (left, self._sum()))
        asks_for_null, is_negated = self.take("is"), self.take("not")
        if asks_for_null:
            self.expect("null", "“null”")
            test = Operation("is null", (left,))
        elif self.take("between"):
            low, _, high = self._sum(), self.expect("and", "“and”"), self._sum()
            test = Operation("and", (Operation(">=", (self._plain(left), low)), Operation("<=", (left, high))))
        elif is_negated or self._tokens[self._at].kind == "in":
            self.expect("in", "“in” or “between”")
            test = Operation("or", tuple(Operation("=", (self._plain(left), each)) for each in self._list()))
        else:
            return left
        return Operation("not", (test,)) if is_negated else test

    def _plain(self, node: Node) -> Node:
        """Refuse a test before `in` or `between`. They repeat their left side, so nested ones would multiply."""
        if isinstance(node, Operation):
            if node.operator not in (*"+-*/", *FUNCTIONS):
                raise ConditionError("The condition needs a column or a value before “in” and “between”.")
            for operand in node.operands:
                self._plain(operand)
        return node

    def _list(self) -> list[Node]:
        self.expect("(", "an opening bracket")
        values = [self._factor()]
        while self.take(","):
            values.append(self._factor())
        self.expect(")", "a closing bracket")
        return values

    def _sum(self) -> Node:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._factor))

    def _chain(self, signs: tuple[str, str], read: Callable[[], Node]) -> Node:
        node = read()
        for _ in range(DEEPEST):
            if not (sign := self.take(*signs)):
                return node
            node = Operation(sign.kind, (node, read()))
        raise ConditionError(f"The condition has more than {DEEPEST} terms in one sum or product.")

    def _factor(self) -> Node:
        if self.take("-"):
            if number := self.take("number"):
                return Value("number", f"-{number.text}")
            return Operation("-", (Value("number", "0"), self._nested(self._factor)))
        if self.take("("):
            return self._bracketed()
        if token := self.take("number", "text"):
            return Value("number" if token.kind == "number" else "text", token.text)
        if token := self.take("true", "false", "today"):
            return Value("today" if token.kind == "today" else "boolean", token.kind)
        if self.take("null"):
            raise ConditionError("To test for an empty cell, write “is null” or “is not null”.")
        name = self.expect("name", "a column or a value").text.lower()
        return Operation(name, (self._bracketed(),)) if name in FUNCTIONS and self.take("(") else Name(name)

    def _bracketed(self) -> Node:
        node = self._nested(self.either)
        self.expect(")", "a closing bracket")
        return node
