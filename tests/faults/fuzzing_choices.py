"""Made-up steps, rules and fixes for the fuzzer. A new kind of step or rule is made from its declared fields."""

from contextlib import suppress

from msgspec import inspect

from ingest.documents import parse_steps
from ingest.fixes import WHOLE_LINE, Fix
from ingest.problems import Refusal
from ingest.schema import Edit

MOST_TRIES = 50
EDIT_TYPES = {field.name: field.type for field in inspect.type_info(Edit).fields}
PATTERNS = [
    ".*",
    "[0-9]+",
    "(",
    "(a*)*b",
    r"(\w+) (\w+)",
    "(?i)north|south",
    r"\p{Han}+",
    "a{1000}{1000}",
    r"(.)\1",
    "^$",
]
BOUNDS = ["0", "100", "-1.5", "1e30", "1e-30", "today", "2026-06-01", "0001-01-01", "12:00", "2026-01-01T00:00+23:59"]
CONSTANTS = [*BOUNDS[:3], "today", "true", "'North'", "2026-06-01", "'12:00'", "9" * 40, "0." + "1" * 40, "''"]


def value_of(kind, text, headers, chance):
    """Return any value of a declared type, as a document would give it. `text` makes up the texts."""
    match kind:
        case inspect.Metadata(extra={"holds": "columns"}):
            return value_of(kind.type, lambda: chance.choice(headers), headers, chance)
        case inspect.Metadata():
            return value_of(kind.type, text, headers, chance)
        case inspect.UnionType():
            return value_of(chance.choice([t for t in kind.types if t != inspect.NoneType()]), text, headers, chance)
        case inspect.StructType():
            given = (field for field in kind.fields if field.required or chance.random() < 0.5)
            fields = {field.encode_name: value_of(field.type, text, headers, chance) for field in given}
            return fields | ({kind.tag_field: kind.tag} if kind.tag_field else {})
        case inspect.VarTupleType():
            count = max(kind.min_length or 0, chance.choice([0, 1, 1, 1, 2, 2, 3]))
            return [value_of(kind.item_type, text, headers, chance) for _ in range(count)]
        case inspect.LiteralType():
            return chance.choice(kind.values)
        case inspect.BoolType():
            return chance.random() < 0.7
        case inspect.IntType():
            return chance.choice([0, 1, 2, 3, 10**6])
        case inspect.StrType():
            return text()
    raise NotImplementedError(f"The fuzzer cannot make up a {kind} yet.")


def step(kind, headers, cells, chance):
    """Return a step of this kind, which mostly names the file's own columns and values, and mostly is well formed."""
    pools = [cells, cells, headers, [*" ,;|/-.", "new", "other", "A1", "B2"], PATTERNS, BOUNDS]
    declared = inspect.type_info(kind)
    for _ in range(MOST_TRIES):
        made = value_of(declared, lambda: chance.choice(chance.choice(pools)), headers, chance)
        with suppress(Refusal):
            parse_steps([made])
            break
    return made


def condition(names, chance, depth=0):
    def term():
        one, two = (chance.choice(chance.choice([names, names, CONSTANTS])) for _ in range(2))
        return chance.choice([one, one, one, f"{one} {chance.choice('+-*/')} {two}", f"abs({one})", f"length({one})"])

    if depth < 2 and chance.random() < 0.3:
        joint = chance.choice([" and ", " or ", " and not "])
        return joint.join(f"({condition(names, chance, depth + 1)})" for _ in range(2))
    tests = [f"{sign} {term()}" for sign in ("=", "<>", "<", ">=")]
    return f"{term()} {chance.choice([*tests, 'is null', f'in ({term()})', f'between {term()} and {term()}'])}"


def rules(kind, names, cells, chance):
    """Return a column's entries for a rule of this kind. A kind that has no texts of its own here gets the cells."""
    own = {
        "min": BOUNDS,
        "max": BOUNDS,
        "pattern": PATTERNS,
        "references": [f"other.{chance.choice(names)}"],
        "condition": [condition(names, chance)],
    }.get(kind.name, cells)
    value = value_of(EDIT_TYPES[kind.name], lambda: chance.choice(chance.choice([own, own, own, cells])), names, chance)
    return {kind.name: value, "warn": [kind.name] * (chance.random() < 0.2)}


def cell_fixes(row, bad_rows, text, chance):
    keys = [key for key in row.cells if key in row.faults or chance.random() < 0.2]
    return [Fix(row.at, key, row.cells[key], text()) for key in keys]


def fixes_of_all_alike(row, bad_rows, text, chance):
    return [each for fix in cell_fixes(row, bad_rows, text, chance)[:1] for each in bad_rows.fixes_like(fix)]


def line_fixes(row, bad_rows, text, chance):
    cells = (text() or "" for _ in bad_rows.findings.schema.columns)
    return [Fix(row.at, WHOLE_LINE, row.text, (bad_rows.findings.options.delimiter or ",").join(cells))]


def leaving_out(row, bad_rows, text, chance):
    return [Fix(row.at)]


FIXES = (cell_fixes, fixes_of_all_alike, line_fixes, leaving_out)
