"""Proposing rules for a column, from its profile and from other tables. Each is tried on every row first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from ingest import rules
from ingest.column_rules import NO_RULES, TODAY
from ingest.column_types import as_text
from ingest.conditions import KEYWORDS
from ingest.profiles import Profile
from ingest.rule_wording import EMAIL_PATTERN
from ingest.rules import Lookups, Referenced
from ingest.schema import Column
from ingest.types import INTEGERS, NUMBERS, TEXTS

FEWEST_VALUES = 5
"""Fewer values show no habit."""
MOST_BROKEN = 0.1
"""A rule that more than this share of the values break is not proposed. A few exceptions are what it is for."""
MOST_ALLOWED = 12
MOST_TABLES_TRIED = 8
_SAMPLE = 2000
_MOST_RUNS = 9
_FIXED_DIGITS = 5
"""Runs of digits that all have this length or more are taken to be of fixed length, as postcodes are."""
_DATES = ("DATE", "DATETIME", "TIMESTAMP")
_IDENTIFIER_WORDS = {"id", "key", "code", "no", "nr", "number", "ref"}
_SHARE_WORDS = {"percent", "percentage", "pct", "share"}
_RUN = re.compile(r"[0-9]+|[A-Z]+|[a-z]+|.", re.DOTALL)
_BORROWED = ("allowed", "min", "max", "pattern")


@dataclass(frozen=True)
class OtherColumn:
    """A column of another table, which whoever asks for proposals sees in clear."""

    table: str
    column: Column
    values: pl.LazyFrame | None = None
    """If the column identifies its table's rows, and so can be referred to, its values."""


@dataclass(frozen=True, kw_only=True)
class ProposedRule:
    """A rule that a column could have, and what it would do to the rows."""

    column: str
    """The physical name."""
    rule: str
    value: str | bool | tuple[str, ...]
    """What to set the rule's field of `Edit` to."""
    says: str
    reason: str
    rows: int
    broken: int
    """How many of the rows would break it."""
    examples: tuple[str, ...]


@dataclass(frozen=True)
class _Idea:
    rule: str
    value: Any
    reason: str
    referenced: pl.LazyFrame | None = None


def propose(
    rows: pl.LazyFrame,
    column: Column,
    profile: Profile,
    beside: Sequence[Column] = (),
    others: Sequence[OtherColumn] = (),
    *,
    may_list_values: bool = True,
) -> list[ProposedRule]:
    """Return at most one proposal for each rule that the column lacks. A condition may name the columns `beside` it."""
    filled = profile.rows - profile.empty
    found: dict[str, ProposedRule] = {}
    ideas = [*_from_other_tables(column, others)] if filled else []
    if filled >= FEWEST_VALUES:
        ideas += _from_values(rows, column, profile, beside)
    for idea in ideas:
        is_wanted = idea.rule not in (*found, *column.rules.given(), *column.rules.hidden)
        if idea.rule == "allowed":
            is_wanted = is_wanted and may_list_values and "references" not in found and not column.rules.references
        tried = _tried(idea, rows, column, beside, profile.rows) if is_wanted else None
        if tried and tried.broken <= _most_broken(filled, idea):
            found[idea.rule] = tried
    return list(found.values())


def _most_broken(filled: int, idea: _Idea) -> float:
    """Return how many rows may break a rule that is proposed. A short column may have one exception."""
    return filled * MOST_BROKEN / 5 if idea.rule == "unique" else max(filled * MOST_BROKEN, filled >= FEWEST_VALUES)


def _tried(
    idea: _Idea, rows: pl.LazyFrame, column: Column, beside: Sequence[Column], count: int
) -> ProposedRule | None:
    """Return the idea with its effect on every row, or None if it does not suit the column."""
    declared = NO_RULES.edited(**{idea.rule: idea.value})
    named = (replace(each, rules=NO_RULES) for each in beside if idea.rule == "condition" and each.name != column.name)
    if not (judging := rules.column_rules(rules.columns_of_table([replace(column, rules=declared), *named]))):
        return None
    lookups = Lookups(referenced={} if idea.referenced is None else {column.name: Referenced(idea.referenced)})
    breach = next(rules.breaches(judging, rows, lookups), None)
    return ProposedRule(
        column=column.name,
        rule=idea.rule,
        value=idea.value,
        says=declared.in_words(idea.rule),
        reason=idea.reason,
        rows=count,
        broken=breach.count if breach else 0,
        examples=tuple(dict.fromkeys(value for _, value in breach.examples if value is not None)) if breach else (),
    )


def _from_other_tables(column: Column, others: Sequence[OtherColumn]) -> Iterator[_Idea]:
    """Yield references to other tables' keys, the likeliest by name first, and the rules of the column's namesakes."""
    # Small whole numbers are found in almost any table's key, so those need a name that points to it.
    keys = [
        other
        for other in sorted(others, key=lambda other: not _points_to(column, other))
        if other.values is not None
        if (column.type.name in (*TEXTS, *INTEGERS) and _points_to(column, other))
        or (column.type.name in TEXTS and other.column.type.name in TEXTS and not column.primary_key)
    ]
    for other in keys[:MOST_TABLES_TRIED]:
        reason = f"Its values are found in the key of the table {other.table}."
        yield _Idea("references", f"{other.table}.{other.column.name}", reason, other.values)
    for other in [each for each in others if each.column.name.lower() == column.name.lower()][:MOST_TABLES_TRIED]:
        for rule, value in other.column.rules.only(*_BORROWED).given().items():
            yield _Idea(rule, value, f"The column of this name in {other.table} has this rule.")


def _points_to(column: Column, other: OtherColumn) -> bool:
    """Tell whether a name points to a table's key, as `plan` and `plan_id` do to that of `plans`, or `sku` to `sku`."""
    words, key = _words(column.name) - _IDENTIFIER_WORDS, _words(other.column.name) - _IDENTIFIER_WORDS
    return bool(words) and (_words(other.table) <= words or words == key)


def _words(name: str) -> set[str]:
    """Return the words of a name, each without a plural's ending."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return {re.sub(r"ies$", "y", word.lower()).removesuffix("s") for word in words}


def _from_values(rows: pl.LazyFrame, column: Column, profile: Profile, beside: Sequence[Column]) -> Iterator[_Idea]:
    kind, words = column.type.name, _words(column.name)
    is_identifier, is_whole_key = column.primary_key or bool(words & _IDENTIFIER_WORDS), _is_whole_key(column, beside)
    may_be_unique = not is_whole_key and profile.distinct >= (1 - MOST_BROKEN) * (profile.rows - profile.empty)
    if kind in TEXTS:
        sample = as_text(rows.select(column.name).drop_nulls().head(_SAMPLE).collect().to_series()).to_list()
        if allowed := _repeated_values(rows, column, profile):
            yield _Idea("allowed", allowed, "These are the values that occur more than once.")
        elif pattern := _pattern_of(sample):
            yield _Idea("pattern", pattern, "Its values have this form.")
        is_identifier = is_identifier or bool(not allowed and _pattern_of(sample))
    if may_be_unique and is_identifier and kind in (*TEXTS, *INTEGERS):
        yield _Idea("unique", True, "Its values seem to identify the rows.")
    if kind in NUMBERS and not is_identifier:
        yield _Idea("min", "0", "Its values are seldom or never negative.")
        for most in ("1", "100") if words & _SHARE_WORDS else ():
            yield _Idea("max", most, "It seems to be a percentage or a proportion.")
    if kind in _DATES:
        yield _Idea("max", TODAY, "Its dates lie in the past.")
        earlier = [each for each in beside[: _place(column, beside)] if each.type.name in _DATES]
        for other in earlier[-1:]:
            yield _Idea("condition", f"{_in_condition(column)} >= {_in_condition(other)}", f"It follows {other.name}.")


def _is_whole_key(column: Column, beside: Sequence[Column]) -> bool:
    return column.primary_key and not any(each.primary_key and each.name != column.name for each in beside)


def _place(column: Column, beside: Sequence[Column]) -> int:
    return next((place for place, each in enumerate(beside) if each.name == column.name), 0)


def _in_condition(column: Column) -> str:
    return f'"{column.name}"' if column.name.lower() in KEYWORDS else column.name


def _repeated_values(rows: pl.LazyFrame, column: Column, profile: Profile) -> tuple[str, ...]:
    """Return the few values that make up a column. A lone one, or a rarer spelling such as `BASIC`, may be a slip."""
    if profile.distinct > 3 * MOST_ALLOWED:
        return ()
    counts = rows.group_by(pl.col(column.name).alias("value")).len().drop_nulls().collect(engine="streaming")
    commonest: dict[str, str] = {}
    for value, count in counts.sort("len", "value", descending=[True, False]).iter_rows():
        if count > 1 and value.strip():
            commonest.setdefault(value.strip().casefold(), value)
    return tuple(sorted(commonest.values())) if 1 < len(commonest) <= MOST_ALLOWED else ()


def _pattern_of(sample: Sequence[str]) -> str:
    """Return the form that nearly all values share, such as `C-[0-9]+` for `C-7` and `C-1042`, or empty text."""
    short, enough = [value for value in sample if len(value) <= 254], (1 - 2 * MOST_BROKEN) * len(sample)
    if sample and sum(value.count("@") == 1 for value in short) >= enough:
        return EMAIL_PATTERN
    runs = [found for value in short if 0 < len(found := _RUN.findall(value)) <= _MOST_RUNS]
    shapes = Counter(tuple(map(_class_of, each)) for each in runs)
    shape, count = shapes.most_common(1)[0] if shapes else ((), 0)
    is_prose = " " in shape and "[a-z]" in shape
    if count < enough or "[0-9]" not in shape or is_prose:
        return ""
    alike = (each for each in runs if tuple(map(_class_of, each)) == shape)
    return "".join(map(_run_pattern, shape, zip(*alike, strict=True)))


def _class_of(run: str) -> str:
    return next((each for each in ("[0-9]", "[A-Z]", "[a-z]") if re.match(each, run)), run)


def _run_pattern(kind: str, runs: Sequence[str]) -> str:
    """Return the pattern for one run of digits, of letters or of a sign, given that run in each value."""
    if kind != "[0-9]" and len(set(runs)) == 1:
        return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", runs[0])
    length, *other_lengths = {len(run) for run in runs}
    is_fixed = kind != "[0-9]" or length >= _FIXED_DIGITS or (length > 1 and any(run[0] == "0" for run in runs))
    return f"{kind}{{{length}}}" if is_fixed and not other_lengths else f"{kind}+"
