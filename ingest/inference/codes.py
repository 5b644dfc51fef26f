"""Codes that would parse as a number, a date, a time or a boolean, but would lose their meaning as one.

Each rule returns the reason why a column is kept as text, in words that follow "Kept as text:", or None.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ingest.inference.conventions import DATE_WORDS, Ambiguity
from ingest.inference.evidence import PADDED_FRACTION
from ingest.options import Options
from ingest.types import BOOLEAN, DATE, DOUBLE, NUMBERS, TIME

_QUANTITY_WORDS = (
    r"amount|price|cost|total|sum|fee|rate|value|balance|revenue|sales|salary|weight|mass|height|width|length|area|size"
    r"|bytes|score|rating|hours|count|quantity|qty|average|mean|percent|gdp|population|usd|eur|gbp|kg|km|cm"
    r"|\w*preis|betrag|prix|montant|precio|importe"
)
_IDENTIFIER_WORDS = r"\w*code|id|ref|reference|sku|ean|gtin|upc|isbn|imei|iban|account|card|phone|tracking|serial"
_NUMBERING_WORDS = (
    r"version|ver|clause|(?<!cross )section|subsection|paragraph|chapter|wbs|icd|diagnosis|account$|code|kapitel"
)
_BANK_CODE_WORDS = r"sort|routing|branch|bank|part|version|no|nr|number"
_LIST_WORDS = r"list|ids|codes|tags|choices|options|answers|selected|selections|categories|weekdays|channels"
_DURATION_WORDS = (
    r"m?m:ss?|mm ss|min:sec|min sec|duration|length|elapsed|lap|pace|split|runtime|score|ratio|scale|verse|dauer|duree"
    r"|duracion|durata|(?:chip|gun|race|talk|hold|wait|handle|run|playing) time"
)
_COUNTRY_WORDS = r"country|nation\w*|language|lang|locale|land|pays|pais|origin|region|market"

_NUMBERED = r"[0-9]{1,3}(?:[.,](?:[0-9]|[1-9][0-9])?)?"
"""A count has no leading zero, so one value such as `1.05` shows that a column holds quantities."""
_CUT_ID = r"[1-9](?:[.,][0-9]{1,5})?E\+(?:1[1-9]|2[01])"
"""A spreadsheet shows a whole number of twelve digits or more in this way, with six of them at most."""
_LONGEST_LISTED = 20
_RISING_PAIR = "|".join(f"{low},{high}" for high in range(2, _LONGEST_LISTED + 1) for low in range(1, high))
_SHORT_LIST = rf"[0-9]{{1,2}}|[1-9],[1-9]|{_RISING_PAIR}"


@dataclass(frozen=True)
class DecimalMarks:
    """What the file as a whole says about whether `1,3` is a number."""

    has_points: bool
    has_commas: bool
    """Some column has a decimal comma and cannot be lists, as with `12,50`."""
    is_comma_delimited: bool

    @classmethod
    def of(cls, columns: Collection[Ambiguity], options: Options) -> "DecimalMarks":
        sure = (each for each in columns if each.kind == "decimal_mark" and not each.rivals and not may_be_lists(each))
        marks = {each.best.spelling.decimal_mark for each in sure}
        return cls("." in marks, "," in marks, options.delimiter == ",")


def why_codes(column: Ambiguity, marks: DecimalMarks, options: Options) -> str | None:
    """Return why a column's values look like codes, or None if they do not or someone has said what they are."""
    evidence, kind = column.evidence, column.best.type
    if options.convert_codes or evidence.edit.type or evidence.source.type or evidence.has_true_numbers:
        return None
    if kind.name in NUMBERS:
        return _numbering(column) or _cut_ids(column) or _lists(column, marks, options) or _doors(column)
    rule = {BOOLEAN: _norway, DATE: _bank_codes, TIME: _durations}.get(kind)
    return rule(column) if rule and not column.best.spelling.date_format else None


def may_be_lists(column: Ambiguity) -> bool:
    """Tell whether a column of numbers has only values such as `1,3`, so that other columns decide what it is."""
    return column.best.spelling.decimal_mark == "," and column.clues.all_so_far(_SHORT_LIST)


def _numbering(column: Ambiguity) -> str | None:
    """Find clauses and versions: `1.10` beside `1.1` or `1.9`, or any `1.2` under a header such as Version."""
    clues = column.clues
    if column.best.type != DOUBLE or not column.best.spelling.decimal_mark or clues.header_says(_QUANTITY_WORDS):
        return None
    if clues.header_says(_NUMBERING_WORDS) and clues.all_match(r"[0-9]{1,6}(?:\.[0-9]{0,3})?"):
        return "the header suggests a numbering, and as numbers 1.1 and 1.10 would be the same"
    # Each open question costs a probe on every row, so the one that is likeliest to end the matter comes first.
    may_be_numbered = clues.all_so_far if clues.all_so_far("[0-9]+(?:[.,][0-9]?)?") else clues.all_match
    if not (may_be_numbered(_NUMBERED) and clues.any_matches(PADDED_FRACTION) and clues.any_matches("[0-9]+[.,][1-9]")):
        return None
    padded = sorted(filter(re.compile(PADDED_FRACTION).fullmatch, clues.values))
    twins = [value[:-1] for value in padded] + [value[:-2] + "9" for value in padded if value.endswith("10")]
    if clues.any_matches("|".join(map(re.escape, twins))):
        return "these look like a numbering, and as numbers 1.1 and 1.10 would be the same"
    clues.watch_for(PADDED_FRACTION)
    return None


def _cut_ids(column: Ambiguity) -> str | None:
    """Find ids that a spreadsheet cut to `4.01234E+12`. Stored as a number, that would invent the missing digits."""
    clues = column.clues
    if column.best.type != DOUBLE or not column.best.spelling.exponent:
        return None
    if clues.header_says(_IDENTIFIER_WORDS):
        is_cut = clues.all_match(r"[0-9]+|[1-9](?:[.,][0-9]+)?[eE]\+[0-9]+")
    else:
        is_cut = not clues.header_says(_QUANTITY_WORDS) and clues.all_match(f"[0-9]+|{_CUT_ID}")
        is_cut = is_cut and clues.any_matches(r"[0-9]{7,}|[1-9][.,][0-9]{4,5}E.*")
    return (
        "these look like long ids that a spreadsheet has cut short, so their last digits are lost" if is_cut else None
    )


def _lists(column: Ambiguity, marks: DecimalMarks, options: Options) -> str | None:
    """Find lists such as `1,3`: under a header such as Choices, or in a file whose numbers have no decimal comma."""
    clues, spelling = column.clues, column.best.spelling
    if "," not in (spelling.decimal_mark, spelling.thousands_mark):
        return None
    if "," in (options.decimal_mark, column.evidence.edit.decimal_mark, column.saved):
        return None
    if clues.header_says(f"(?:{_LIST_WORDS})$") and not clues.header_says(_QUANTITY_WORDS):
        is_list = clues.all_match("[1-9][0-9]*(?:,[1-9][0-9]*)*")
    elif not clues.all_match(_SHORT_LIST) or marks.has_commas or clues.header_says(_QUANTITY_WORDS):
        is_list = False
    else:  # With nothing but the delimiter to go by, `1,5` and `2,5` are more likely halves.
        is_list = marks.has_points or (
            marks.is_comma_delimited and clues.all_match(f"[0-9]+|{_RISING_PAIR}") and clues.any_matches(".*,[^5]+")
        )
    return "these look like lists of numbers" if is_list else None


def _doors(column: Ambiguity) -> str | None:
    """Find `4DR` and `2 Dr`, which count the doors of a car and are no debits."""
    is_code = column.best.spelling.negative_mark and column.clues.all_match("[0-9] ?(?i:dr)")
    return "these look like codes, not amounts" if is_code else None


def _norway(column: Ambiguity) -> str | None:
    """Find a column of nothing but `NO`, or of `no` under a header such as Language."""
    is_code = column.clues.all_match("(?i:no)" if column.clues.header_says(_COUNTRY_WORDS) else "NO")
    return "the column has NO but never YES, so NO may mean Norway" if is_code else None


def _bank_codes(column: Ambiguity) -> str | None:
    """Find `20-11-15` under a header such as Sort code, and `2024.1.5` under Version."""
    clues, spelling = column.clues, column.best.spelling
    is_short = spelling.century and spelling.date_order != "named"
    if not (is_short or (spelling.date_separator == "." and not spelling.date_order)) or clues.header_says(DATE_WORDS):
        return None
    is_code = clues.header_says(f"sort ?codes?|(?:{_IDENTIFIER_WORDS}|{_BANK_CODE_WORDS})$")
    return "the header suggests codes, not dates" if is_code else None


def _durations(column: Ambiguity) -> str | None:
    """Find `3:45` under a header such as Length (mm:ss), which as a time of day would be a quarter to four."""
    clues = column.clues
    if not clues.header_says(_DURATION_WORDS) or clues.header_says("h?h:mm(?::ss)?|start|end"):
        return None
    return "the header suggests that these are not times of day" if clues.any_matches("[0-9]+:[0-9]+") else None
